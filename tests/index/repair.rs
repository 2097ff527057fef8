//! Makes altered bytes pass their checksums, so that the checks behind those are reached.

/// Rewrites the covered length and every checksum to suit the bytes and their length.
pub fn repair(file: &mut [u8]) {
    const BLOCK: usize = 1 << 16;
    let covered = file.len().saturating_sub(4 * file.len().div_ceil(BLOCK + 4));
    if covered < 32 {
        return;
    }
    let (body, checksums) = file.split_at_mut(covered);
    body[16..24].copy_from_slice(&(covered as u64).to_le_bytes());
    let header = crc32fast::hash(&body[..28]);
    body[28..32].copy_from_slice(&header.to_le_bytes());
    for (block, checksum) in body.chunks(BLOCK).zip(checksums.as_chunks_mut().0) {
        *checksum = crc32fast::hash(block).to_le_bytes();
    }
}
