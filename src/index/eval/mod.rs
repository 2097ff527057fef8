//! Evaluates a whole expression one tile of rows at a time.
//!
//! A tile's operands and partial results stay in the first-level cache, and no bitmap is built on
//! the way. Dense operands are read in place, several in one pass; once a sparse one leaves few
//! candidates, the rest are only probed there. Operands of long runs come first, and the others
//! are unpacked only where those leave rows.

mod block;
mod bucket;
mod chain;
mod conjunction;
mod counter;
mod decode;
mod float_sum;
mod kernels;
mod mask;
mod mean;
mod measure;
mod node;
mod operands;
mod order;
mod scan;
mod set_tiles;
mod slices;
mod stored;
mod threshold;
mod tile;
mod window;

use std::ops::Range;

pub(super) use bucket::BucketTest;
pub(super) use chain::Chain;
pub(super) use decode::TileDecoder;
pub(super) use float_sum::FloatSum;
pub(super) use mask::Mask;
pub(super) use mean::{nearest_mean, quotient};
pub(super) use measure::{Formula, Items, MeasureTest, Measurer};
pub(super) use node::Node;
pub(super) use operands::{Junction, Operands};
pub(super) use order::Precedence;
pub(super) use scan::{EventBatch, EventScan};
pub(super) use slices::SliceSets;
pub(super) use threshold::Side;
pub(super) use tile::Tile;

use crate::index::sets::TILE_WORDS;

pub(super) type Words = [u64; TILE_WORDS];
/// The same 8 KiB, as room for offsets.
type Offsets = [u16; TILE_WORDS * 4];

/// `tiles`, in the portions that threads take. They are long enough for prefetching to pay.
pub(super) fn stretches(tiles: Range<u32>) -> impl Iterator<Item = Range<u32>> + Send {
    const STRETCH: u32 = 8;
    let end = tiles.end;
    tiles.step_by(STRETCH as usize).map(move |start| start..end.min(start + STRETCH))
}

/// The most threads worth using to read `bytes`. A mebibyte takes about 100 µs, which is longer
/// than a thread usually takes to wake.
pub(super) fn threads_for(bytes: usize) -> usize {
    bytes >> 20
}
