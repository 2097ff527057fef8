//! Reads gzip and zstd as if they were not compressed.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

const BUFFER_BYTES: usize = 64 << 10;

/// The bytes of `input`, decompressed if they start as gzip or zstd does.
///
/// Members or frames that follow each other are joined. Reading fails if the data is cut short or
/// does not match its checksum.
pub(crate) fn decompress<'a>(
    input: impl Read + Send + 'a,
) -> io::Result<Box<dyn Read + Send + 'a>> {
    let input = peek_line(input, 4)?;
    let buffered = |input| BufReader::with_capacity(BUFFER_BYTES, input);
    Ok(match peeked(&input) {
        [0x1f, 0x8b, 8, ..] => {
            Box::new(Decoder { format: "gzip", inner: MultiGzDecoder::new(buffered(input)) })
        }
        // The second is a skippable frame, with which `pzstd` starts.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Box::new(Decoder {
            format: "zstd",
            inner: zstd::Decoder::with_buffer(buffered(input))?,
        }),
        _ => Box::new(input),
    })
}

/// A reader whose first bytes can be looked at, and are still to be read. A pipe cannot be rewound,
/// so they are kept.
pub(crate) type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

/// Reads ahead by `count` bytes, or to the end.
#[cfg(feature = "ingest")]
pub(crate) fn peek<R: Read>(mut input: R, count: u64) -> io::Result<Peeked<R>> {
    let mut start = Vec::new();
    input.by_ref().take(count).read_to_end(&mut start)?;
    Ok(Cursor::new(start).chain(input))
}

/// Reads ahead by up to `count` bytes, but waits for none after a line end: whoever wrote that line
/// may be waiting for its answer.
pub(crate) fn peek_line<R: Read>(mut input: R, count: u64) -> io::Result<Peeked<R>> {
    let (mut ahead, mut start) = (BufReader::new(input.by_ref().take(count)), Vec::new());
    ahead.read_until(b'\n', &mut start)?;
    start.extend_from_slice(ahead.buffer());
    Ok(Cursor::new(start).chain(input))
}

/// The bytes that were read ahead.
pub(crate) fn peeked<R>(input: &Peeked<R>) -> &[u8] {
    input.get_ref().0.get_ref()
}

/// Says what a decoder's terse errors mean.
struct Decoder<R> {
    format: &'static str,
    inner: R,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the {format} data is cut short or damaged ({cause}); copy the file again, or compress it with \
     the default settings"
)]
struct Damaged {
    format: &'static str,
    cause: io::Error,
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|cause| match cause.raw_os_error() {
            None if cause.kind() != io::ErrorKind::Interrupted => {
                io::Error::new(io::ErrorKind::InvalidData, Damaged { format: self.format, cause })
            }
            _ => cause,
        })
    }
}
