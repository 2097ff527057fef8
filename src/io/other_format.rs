//! Knows by their first bytes the files that would be misread.

use std::fmt;

use crate::FileKind;

/// How many bytes tell a file's format.
pub(crate) const START_BYTES: u64 = 4096;

/// A kind of file that cannot be read as data. It prints as what the file is and what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OtherFormat(Other);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Other {
    Ours(FileKind),
    Foreign { noun: &'static str, advice: &'static str },
}

impl OtherFormat {
    /// Also knows the formats that may pass for lines of text, but hold no table.
    #[cfg(feature = "ingest")]
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        const GIVE: &str = "give CSV, JSON, Parquet or an .xlsx workbook";
        let starts = |magic: &[u8]| start.starts_with(magic);
        let is_page = starts(b"<!DOCTYPE ") || starts(b"<!doctype ") || starts(b"<html");
        Self::binary(start).or_else(|| {
            Self::first([
                (starts(b"<?xml "), "an XML document", GIVE),
                (is_page, "a web page", GIVE),
                (starts(b"%PDF-"), "a PDF document", GIVE),
                (starts(b"\x89PNG") || starts(b"\xff\xd8\xff"), "an image", GIVE),
            ])
        })
    }

    /// Knows archives, workbooks, databases and our own files.
    pub(crate) fn binary(start: &[u8]) -> Option<Self> {
        const SAVE: &str = "save the sheet as CSV";
        const UNPACK: &str = "unpack it first, or into a pipe";
        const EXPORT: &str = "export the table as CSV, JSON Lines or Parquet";
        if let Ok(kind) = FileKind::of(start) {
            return Some(Self(Other::Ours(kind)));
        }
        let at =
            |offset: usize, magic: &[u8]| start.get(offset..offset + magic.len()) == Some(magic);
        let starts = |magic: &[u8]| start.starts_with(magic);
        let holds = |name: &[u8]| memchr::memmem::find(start, name).is_some();
        let is_zip = starts(b"PK\x03\x04");
        Self::first([
            (is_zip && holds(b"opendocument.spreadsheet"), "an OpenDocument spreadsheet", SAVE),
            (
                is_zip && (holds(b"xl/") || holds(b"[Content_Types]")),
                "an Excel workbook or another Office file",
                SAVE,
            ),
            (is_zip, "a zip archive", UNPACK),
            (
                starts(b"\xd0\xcf\x11\xe0\xa1\xb1"),
                "an Excel workbook in the old format or with a password, or another Office file",
                "save it without a password, as .xlsx or CSV",
            ),
            (at(257, b"ustar\0") || at(257, b"ustar  \0"), "a tar archive", UNPACK),
            (starts(b"7z\xbc\xaf\x27\x1c"), "a 7z archive", UNPACK),
            (starts(b"Rar!\x1a\x07"), "a RAR archive", UNPACK),
            (starts(b"BZh") && at(4, b"1AY&SY"), "a bzip2 file", UNPACK),
            (starts(b"\xfd7zXZ\0"), "an xz file", UNPACK),
            (starts(b"\x04\x22\x4d\x18"), "an LZ4 file", UNPACK),
            (
                starts(b"\x1f\x8b\x08") || starts(b"\x28\xb5\x2f\xfd"),
                "a file compressed twice",
                UNPACK,
            ),
            (starts(b"SQLite format 3\0"), "an SQLite database", EXPORT),
            (at(8, b"DUCK") && at(16, b"\0\0\0\0"), "a DuckDB database", EXPORT),
            (starts(b"ARROW1\0\0"), "an Arrow file", EXPORT),
            (starts(b"Obj\x01"), "an Avro file", EXPORT),
        ])
    }

    /// The first that matches, of formats with a noun and advice.
    fn first(known: impl IntoIterator<Item = (bool, &'static str, &'static str)>) -> Option<Self> {
        let (_, noun, advice) = known.into_iter().find(|&(matches, ..)| matches)?;
        Some(Self(Other::Foreign { noun, advice }))
    }
}

impl fmt::Display for OtherFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Other::Ours(kind) => {
                write!(f, "{kind:#} written by ewah, not a data file; `ewah info` describes it")
            }
            Other::Foreign { noun, advice } => {
                write!(f, "{noun}, which ewah does not read; {advice}")
            }
        }
    }
}
