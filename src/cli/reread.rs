//! Reads an input more than once, even if it is a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use ewah::Source;

use crate::cli::failure::{Failure, Result};
use crate::cli::input::Input;

/// An input that can be read from its start again.
pub struct Rereadable<'a> {
    input: &'a Input,
    pipe: Option<CopiedPipe>,
}

/// Gives what is left of the copy, and then copies more as it is asked for. So bad or endless input
/// fails as early as it would without a copy.
struct CopiedPipe {
    pipe: Box<dyn Read + Send>,
    /// It has no name, so it goes however the command ends.
    copy: File,
    is_in_copy: bool,
    has_ended: bool,
}

impl<'a> Rereadable<'a> {
    /// A pipe is copied only if it `may_be_reread`.
    pub fn open(input: &'a Input, may_be_reread: bool) -> Result<Self> {
        if !may_be_reread || !input.is_stream() {
            return Ok(Self { input, pipe: None });
        }
        let pipe = input.open()?;
        let copy = tempfile::tempfile().map_err(|error| Failure::at(input, not_copied(error)))?;
        Ok(Self {
            input,
            pipe: Some(CopiedPipe { pipe, copy, is_in_copy: true, has_ended: false }),
        })
    }

    /// The input from its start.
    pub fn source(&mut self) -> Result<Source<'_>> {
        let Some(pipe) = &mut self.pipe else { return self.input.source() };
        pipe.copy.rewind().map_err(|error| Failure::at(self.input, not_copied(error)))?;
        pipe.is_in_copy = true;
        Ok(Source::reader(self.input.to_string(), pipe))
    }
}

impl Read for CopiedPipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        if self.is_in_copy {
            match self.copy.read(buffer)? {
                0 => self.is_in_copy = false,
                count => return Ok(count),
            }
        }
        // A terminal would wait for more after its end.
        if self.has_ended {
            return Ok(0);
        }
        let count = self.pipe.read(buffer)?;
        self.has_ended = count == 0;
        self.copy.write_all(&buffer[..count]).map_err(not_copied)?;
        Ok(count)
    }
}

fn not_copied(cause: io::Error) -> io::Error {
    let message = format!(
        "cannot keep a copy to read again: {cause}; give a file, or set TMPDIR to a folder with room"
    );
    io::Error::new(cause.kind(), message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_starts_again_however_much_of_it_was_read() {
        let text = "0123456789";
        let (pipe, copy) = (Box::new(text.as_bytes()), tempfile::tempfile().unwrap());
        let pipe = Some(CopiedPipe { pipe, copy, is_in_copy: true, has_ended: false });
        let mut input = Rereadable { input: &Input::Stdin, pipe };
        for length in [3, 0, 2, 7, 99, 4, 99] {
            drop(input.source().unwrap());
            let mut read = String::new();
            input.pipe.as_mut().unwrap().take(length).read_to_string(&mut read).unwrap();
            assert_eq!(read, text[..text.len().min(length as usize)]);
        }
    }
}
