//! Reads JSON objects as records, whether they stand one to a line or in an array.

mod object;
mod window;

use std::io::Read;

use super::error::Fault;
use super::records::Records;
use super::{Encoding, MAX_RECORD_BYTES, Problem};
use object::Object;
use window::Window;

pub(super) fn read(
    input: impl Read,
    encoding: Option<Encoding>,
    records: &mut Records,
) -> Result<(), Fault> {
    let mut window = Window::new(input);
    // The line of the bracket that opened the array that we are in.
    let mut array = None;
    while let Some(byte) = window.next_byte()? {
        match (byte, array) {
            (b'{', _) => {
                let length = read_object(&mut window, encoding, records)?;
                window.advance(length);
                continue;
            }
            (b'[', None) => array = Some(window.line()),
            (b']', Some(_)) => array = None,
            (b',' | b' ' | b'\t' | b'\r' | b'\n', _) => {}
            _ => {
                let value = window.excerpt(0);
                return Err(Problem::NotAnObject { value }.on_line(window.line()));
            }
        }
        window.advance(1);
    }
    array.map_or(Ok(()), |line| Err(Problem::UnclosedArray.on_line(line)))
}

/// Adds the object that `window` starts with, and returns its length.
fn read_object(
    window: &mut Window<impl Read>,
    encoding: Option<Encoding>,
    records: &mut Records,
) -> Result<usize, Fault> {
    let undecodable = |window: &Window<_>, offset| {
        let encoding = encoding.map_or("UTF-8", |encoding| encoding.0.name());
        Problem::Undecodable { encoding }.on_line(window.position(offset).0)
    };
    let error = loop {
        let bytes = window.bytes();
        let bytes = &bytes[..bytes.len().min(MAX_RECORD_BYTES)];
        let is_full = bytes.len() == MAX_RECORD_BYTES;
        let error = match Object::starting(bytes) {
            Ok((object, length)) => {
                // A decoder reports bad bytes only by putting this character in their place.
                let replaced = |_| memchr::memmem::find(&bytes[..length], "\u{fffd}".as_bytes());
                if let Some(offset) = encoding.and_then(replaced) {
                    return Err(undecodable(window, offset));
                }
                records.add(window.line(), |records| object.push_to(records))?;
                return Ok(length);
            }
            Err(error) => error,
        };
        if is_full && error.is_eof() {
            return Err(Problem::RecordTooLong.on_line(window.line()));
        }
        // An object that is cut inside a number or a character looks malformed, not unfinished.
        if is_full || !window.grow()? {
            break error;
        }
    };

    let bytes = window.bytes();
    let earlier_lines =
        bytes.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    let end = (earlier_lines.map(<[u8]>::len).sum::<usize>() + error.column()).min(bytes.len());
    if let Err(invalid) = str::from_utf8(bytes)
        && invalid.valid_up_to() < end
        && !error.is_eof()
    {
        return Err(undecodable(window, invalid.valid_up_to()));
    }
    let offset = bytes[..end].trim_ascii_end().len().saturating_sub(1);
    let (line, byte) = window.position(offset);
    let (cause, near) = (object::cause(&error), window.excerpt(offset));
    Err(Problem::BadJson { cause, line, byte, near }.on_line(window.line()))
}
