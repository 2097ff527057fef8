//! Tells formats apart by their first bytes.

use std::fmt;

use serde::de::IgnoredAny;

use crate::FileKind;

/// How many bytes the functions here should be given.
pub(super) const START_BYTES: u64 = 4096;

/// A CSV header may start with `PAR1` too, but no control character follows it there.
pub(super) fn is_parquet(start: &[u8]) -> bool {
    matches!(start, [b'P', b'A', b'R', b'1', next @ ..0x20, ..] if !next.is_ascii_whitespace())
}

/// Whether text is meant as JSON, unlike the CSV lines `[id],[name]` and `{5f0c-77},Ada`.
pub(super) fn is_json(start: &[u8]) -> bool {
    // JSON has no comments or code fences, but under one it is still best explained as JSON.
    let is_remark =
        |line: &&[u8]| [&b"#"[..], b"//", b"```"].iter().any(|mark| line.starts_with(mark));
    let remarks = start.split_inclusive(|&byte| byte == b'\n').take_while(is_remark);
    let start = start[remarks.map(<[u8]>::len).sum()..].trim_ascii_start();
    let Some((first, rest)) = start.split_first() else { return false };
    match (first, rest.trim_ascii_start().first()) {
        // A single quote is not JSON, but it is JSON's error that explains such a file.
        (b'{', Some(b'"' | b'\'' | b'}')) | (b'[', Some(b'{')) => true,
        (b'{' | b'[', _) => {
            let line = memchr::memchr(b'\n', start).map_or(start, |end| &start[..end]);
            serde_json::from_slice::<IgnoredAny>(line).err().is_none_or(|error| error.is_eof())
        }
        _ => false,
    }
}

/// A kind of file that cannot be read as data. It prints as what the file is and what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OtherFormat(Other);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Other {
    Ours(FileKind),
    Foreign { noun: &'static str, advice: &'static str },
}

impl OtherFormat {
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        const SAVE: &str = "save the sheet as CSV";
        const UNPACK: &str = "unpack it first, or into a pipe";
        const EXPORT: &str = "export the table as CSV, JSON Lines or Parquet";
        const GIVE: &str = "give CSV, JSON or Parquet";
        if let Ok(kind) = FileKind::of(start) {
            return Some(Self(Other::Ours(kind)));
        }
        let at =
            |offset: usize, magic: &[u8]| start.get(offset..offset + magic.len()) == Some(magic);
        let starts = |magic: &[u8]| start.starts_with(magic);
        let holds = |name: &[u8]| memchr::memmem::find(start, name).is_some();
        let is_zip = starts(b"PK\x03\x04");
        let known = [
            (is_zip && holds(b"opendocument.spreadsheet"), "an OpenDocument spreadsheet", SAVE),
            (
                is_zip && (holds(b"xl/") || holds(b"[Content_Types]")),
                "an Excel workbook or another Office file",
                SAVE,
            ),
            (is_zip, "a zip archive", UNPACK),
            (starts(b"\xd0\xcf\x11\xe0\xa1\xb1"), "an Excel workbook or another Office file", SAVE),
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
            (starts(b"<?xml "), "an XML document", GIVE),
            (
                starts(b"<!DOCTYPE ") || starts(b"<!doctype ") || starts(b"<html"),
                "a web page",
                GIVE,
            ),
            (starts(b"%PDF-"), "a PDF document", GIVE),
            (starts(b"\x89PNG") || starts(b"\xff\xd8\xff"), "an image", GIVE),
        ];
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
