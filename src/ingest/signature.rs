//! Tells the data formats apart by their first bytes.

use serde::de::IgnoredAny;

/// A CSV header may start with `PAR1` too, but no control character follows it there.
pub(super) fn is_parquet(start: &[u8]) -> bool {
    matches!(start, [b'P', b'A', b'R', b'1', next @ ..0x20, ..] if !next.is_ascii_whitespace())
}

/// Whether a zip archive starts with the members of an Office file. Writers order them freely.
pub(super) fn is_workbook(start: &[u8]) -> bool {
    const MEMBERS: [&[u8]; 4] = [b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/"];
    const NAME_OFFSET: usize = 30;
    let name = start.get(NAME_OFFSET..).unwrap_or_default();
    start.starts_with(b"PK\x03\x04") && MEMBERS.iter().any(|member| name.starts_with(member))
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
