//! Writes nearly unique text by row. It sorts hashes, and compares texts only where those are equal.

use fsst::Compressor;

use super::symbols::{Sample, Symbols};
use super::{GROUP_ROWS, bucket_of, hash_of, key_of};
use crate::Kind;
use crate::index::layout::column::{Arrangement, write_column};
use crate::index::layout::parallel::sort_rows;
use crate::index::layout::{Provenance, SetsWriter};
use crate::index::sets::{TILE_ROWS, TILE_WORDS, first_row, tiles};
use crate::store::{Packed, RecordWriter, make_room};
use crate::sys::threads;

pub(super) fn buckets_for(valued: usize) -> u32 {
    const ROWS_PER_BUCKET: usize = 8;
    (valued / ROWS_PER_BUCKET + 1) as u32
}

/// Whether `distinct` texts, which `valued` of all `rows` have, are better stored by row.
pub(in crate::index) fn suits_text_column(distinct: u64, valued: u64, rows: u32) -> bool {
    /// A dictionary of this size costs little.
    const FEW_VALUES: u64 = 4096;
    // A row without a value takes two bytes here, and none in a dictionary.
    distinct > FEW_VALUES && 2 * distinct > valued && 16 * distinct > rows.into()
}

/// The column's record, unless its texts turn out not to [suit](suits_text_column) one.
///
/// `text` is empty for a row without a value. Among the rows of one value, the lowest `precedence`
/// gives the usual spelling. The symbols are trained anew, so they keep nothing of a deleted text.
pub(in crate::index) fn write_text_column<'t>(
    kind: Kind,
    provenance: Provenance,
    rows: u32,
    text: impl Fn(u32) -> &'t str + Sync,
    precedence: impl Fn(u32) -> u64 + Sync,
) -> Option<Vec<u8>> {
    let (hashes, present) = hash_rows(kind, rows, &text);
    let valued = (0..rows).filter(|&row| present[row as usize / 64] >> (row % 64) & 1 == 1);
    let len: usize = present.iter().map(|word| word.count_ones() as usize).sum();
    let buckets = buckets_for(len);
    let (order, partitions) = sort_rows(
        valued,
        |row| hashes[row as usize].into(),
        |entries| {
            let settle = |tied: &mut _| sort_tied(tied, kind, &text, &precedence);
            let distinct = entries.chunk_by_mut(|a, b| a.0 == b.0).map(settle).sum::<u64>();
            (distinct, bucket_sizes(entries, buckets))
        },
    );
    let distinct = partitions.iter().map(|(distinct, _)| distinct).sum();
    if !suits_text_column(distinct, order.len() as u64, rows) {
        return None;
    }
    let bucket_ends = bucket_ends(partitions.into_iter().flat_map(|(_, sizes)| sizes), buckets);
    drop(hashes);

    let mut sample = Sample::default();
    _ = order.iter().try_for_each(|&row| sample.add(text(row)));
    let compressor = sample.train();
    let compressed = threads::map(tiles(rows).len(), tiles(rows), |tile| {
        CompressedTile::of((first_row(tile)..rows).take(TILE_ROWS).map(&text), &compressor)
    });

    let mut sets = SetsWriter::default();
    sets.push_words(&present);
    Some(write_column(kind, Arrangement::ByRow, sets, |record| {
        record.number(distinct);
        Symbols::write(record, &compressor);
        write_tiles(record, compressed);
        Packed::write(record, order.iter().map(|&row| row.into()));
        Packed::write(record, bucket_ends.iter().map(|&end| end.into()));
        provenance.write(record);
    }))
}

/// For each row, the hash of its key, and a bit that tells whether it has a value.
fn hash_rows<'t>(
    kind: Kind,
    rows: u32,
    text: &(impl Fn(u32) -> &'t str + Sync),
) -> (Vec<u32>, Vec<u64>) {
    let (mut hashes, mut present) = (vec![0; rows as usize], vec![0; rows.div_ceil(64) as usize]);
    let outputs = hashes.chunks_mut(TILE_ROWS).zip(present.chunks_mut(TILE_WORDS));
    threads::map(tiles(rows).len(), tiles(rows).zip(outputs), |(tile, (hashes, present))| {
        for (offset, hash) in hashes.iter_mut().enumerate() {
            let text = text(first_row(tile) + offset as u32);
            *hash = hash_of(&key_of(kind, text));
            present[offset / 64] |= u64::from(!text.is_empty()) << (offset % 64);
        }
    });
    (hashes, present)
}

/// Orders ascending rows that have one hash, and tells how many values they have.
pub(super) fn sort_tied<'t>(
    tied: &mut [(u64, u32)],
    kind: Kind,
    text: impl Fn(u32) -> &'t str,
    precedence: impl Fn(u32) -> u64,
) -> u64 {
    if tied.len() == 1 {
        return 1;
    }
    let mut keyed = Vec::from_iter(tied.iter().map(|&(_, row)| (key_of(kind, text(row)), row)));
    keyed.sort_unstable();
    let mut values = 0;
    for rows in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
        let usual = rows.iter().map(|&(_, row)| row).min_by_key(|&row| precedence(row)).map(&text);
        rows.sort_by_key(|&(_, row)| (Some(text(row)) != usual, text(row)));
        values += 1;
    }
    for (entry, (_, row)) in tied.iter_mut().zip(keyed) {
        entry.1 = row;
    }
    values
}

/// Each bucket that some of `entries` are in, with how many. Their hashes ascend.
fn bucket_sizes(entries: &[(u64, u32)], buckets: u32) -> Vec<(u32, u32)> {
    let bucket = |entry: &(u64, u32)| bucket_of(entry.0 as u32, buckets);
    let runs = entries.chunk_by(|a, b| bucket(a) == bucket(b));
    runs.map(|run| (bucket(&run[0]), run.len() as u32)).collect()
}

/// A bucket may be in `sizes` several times.
fn bucket_ends(sizes: impl Iterator<Item = (u32, u32)>, buckets: u32) -> Vec<u32> {
    let mut ends = vec![0; buckets as usize];
    for (bucket, size) in sizes {
        ends[bucket as usize] += size;
    }
    for bucket in 1..ends.len() {
        ends[bucket] += ends[bucket - 1];
    }
    ends
}

#[derive(Default)]
pub(super) struct CompressedTile {
    pub(super) codes: Vec<u8>,
    /// Each counts from the start of its group.
    pub(super) row_ends: Vec<u64>,
}

impl CompressedTile {
    pub(super) fn of<'t>(texts: impl Iterator<Item = &'t str>, compressor: &Compressor) -> Self {
        let (mut tile, mut group_start) = (Self::default(), 0);
        for (text, offset) in texts.zip(0..) {
            if offset % GROUP_ROWS == 0 {
                group_start = tile.codes.len();
            }
            tile.codes.extend_from_slice(&compressor.compress(text.as_bytes()));
            tile.row_ends.push((tile.codes.len() - group_start) as u64);
        }
        tile.codes.shrink_to_fit();
        tile
    }
}

fn write_tiles(record: &mut RecordWriter, mut tiles: Vec<CompressedTile>) {
    record.part(|out| {
        make_room(out, tiles.iter().map(|tile| tile.codes.len()).sum());
        for tile in &mut tiles {
            out.extend_from_slice(&std::mem::take(&mut tile.codes));
        }
    });
    let groups = tiles.iter().flat_map(|tile| tile.row_ends.chunks(GROUP_ROWS as usize));
    let group_ends = groups.scan(0, |end, row_ends| {
        *end += row_ends.last()?;
        Some(*end)
    });
    Packed::write(record, group_ends);
    Packed::write(record, tiles.iter().flat_map(|tile| tile.row_ends.iter().copied()));
}
