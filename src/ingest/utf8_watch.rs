//! Notices UTF-8 that is read in another encoding, whose decoder would mostly garble it in silence.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use encoding_rs::{UTF_16BE, UTF_16LE};

use super::Encoding;

/// The highest byte of a source, if all of it is UTF-8 text, and otherwise 0.
#[derive(Default)]
pub(super) struct Utf8Watch(AtomicU8);

/// How much speaks for UTF-8.
#[derive(PartialEq, Eq)]
pub(super) enum Evidence {
    /// Chance could explain it: `女` in GBK is also a letter of two bytes in UTF-8.
    Weak,
    Strong,
}

impl Utf8Watch {
    /// The bytes of `inner`, watched as they pass.
    pub(super) fn over<R: Read>(&self, inner: R) -> impl Read {
        Watched { inner, watch: self, unchecked: Some(Vec::new()) }
    }

    /// Once the source is read: whether it is UTF-8 too, and means something else that way.
    pub(super) fn evidence_against(&self, encoding: Encoding) -> Option<Evidence> {
        match self.0.load(Relaxed) {
            0 => None,
            _ if [UTF_16LE, UTF_16BE].contains(&encoding.0) => Some(Evidence::Strong),
            1..0x80 => None,
            0x80..0xe0 if !encoding.0.is_single_byte() => Some(Evidence::Weak),
            _ => Some(Evidence::Strong),
        }
    }
}

struct Watched<'a, R> {
    inner: R,
    watch: &'a Utf8Watch,
    /// The start of a character that the last read cut. `None` once the bytes are not UTF-8.
    unchecked: Option<Vec<u8>>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let Some(mut bytes) = self.unchecked.take() else { return Ok(count) };
        bytes.extend_from_slice(&buffer[..count]);
        let may_go_on = count > 0 || buffer.is_empty();
        let valid = match str::from_utf8(&bytes) {
            Ok(text) => Some(text.len()),
            Err(error) => (error.error_len().is_none() && may_go_on).then(|| error.valid_up_to()),
        };
        // ASCII in UTF-16 is valid UTF-8, but has NULs.
        let Some(valid) = valid.filter(|_| !bytes.contains(&0)) else {
            self.watch.0.store(0, Relaxed);
            return Ok(count);
        };
        self.watch.0.fetch_max(bytes.drain(..valid).max().unwrap_or(0), Relaxed);
        self.unchecked = Some(bytes);
        Ok(count)
    }
}
