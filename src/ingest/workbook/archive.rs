//! Takes in a workbook's zip archive, and bounds what it can cost.

use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;

use crate::ingest::{Problem, TableProblem};

const MAX_BYTES: u64 = 1 << 30;

/// Sheets shrink about tenfold, and deflate allows a thousandfold.
const MAX_RATIO: u64 = 100;
const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;

/// All of `input`, since an archive is read from its end.
pub(super) fn load(input: impl Read) -> Result<Vec<u8>, Problem> {
    let mut archive = Vec::new();
    if input.take(MAX_BYTES + 1).read_to_end(&mut archive)? as u64 > MAX_BYTES || is_bomb(&archive)
    {
        return Err(TableProblem::WorkbookTooLarge.into());
    }
    Ok(archive)
}

/// The most bytes of text that a sheet's cells may take from the workbook's table of shared strings.
pub(super) fn allowed_text(archive: &[u8]) -> u64 {
    ALWAYS_ALLOWED_BYTES + 10 * MAX_RATIO * archive.len() as u64
}

/// The sizes that an archive declares may be false, so this inflates whatever could be a member.
fn is_bomb(archive: &[u8]) -> bool {
    let mut allowed = ALWAYS_ALLOWED_BYTES + MAX_RATIO * archive.len() as u64;
    for start in memchr::memmem::find_iter(archive, b"PK\x03\x04") {
        let Some(data) = member_data(&archive[start..]) else { continue };
        let mut decoder = DeflateDecoder::new(data);
        // Damage is for the workbook's parser to report.
        let _ = io::copy(&mut decoder.by_ref().take(allowed), &mut io::sink());
        allowed = allowed.saturating_sub(decoder.total_in() + decoder.total_out());
        if allowed == 0 {
            return true;
        }
    }
    false
}

/// What follows the local file header that `member` starts with, and its name and extra field.
fn member_data(member: &[u8]) -> Option<&[u8]> {
    const HEADER_BYTES: usize = 30;
    let header = member.first_chunk::<HEADER_BYTES>()?;
    let length_at = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    member.get(HEADER_BYTES + length_at(26) + length_at(28)..)
}
