//! Estimates whether a facet is quicker by decoding or by passes over its sets.
//!
//! Costs are rough guesses in nanoseconds for AVX2. Only their ratios matter, and no answer
//! depends on them.

use super::axis::{Axis, Form};
use crate::FileError;
use crate::index::eval::Mask;
use crate::index::layout::Dictionary;
use crate::index::sets::tiles;

/// Reading one tile of a dense set or a slice, and combining it with another.
const DENSE_TILE: f64 = 700.0;
/// Finding a set's part of a tile.
const SEEK: f64 = 30.0;
/// Testing whether a listed row is a member, and writing its code.
const PROBE: f64 = 1.2;
const SCATTER: f64 = 0.8;
/// Laying out a byte for each row of a tile, or listing the tile's members.
const PLANE: f64 = 3000.0;
/// Decoding one member for one axis, and counting it.
const DECODE: f64 = 2.0;
/// Counting one member in a hash table.
const HASH: f64 = 20.0;

/// What reading one axis for an audience takes.
#[derive(Clone, Copy)]
struct Costs {
    /// One pass that counts each bin, apart from what it spends on each member.
    pass: f64,
    pass_for_member: f64,
    decoding: f64,
}

/// Whether to decode `axes`, which are sorted by their bins. The other way takes `passes` over the
/// last, or if that is `None`, goes member by member.
pub(super) fn is_decoding_quicker(
    axes: &[(usize, &Axis<'_>)],
    passes: Option<u64>,
    members: &Mask,
    top: Option<usize>,
) -> Result<bool, FileError> {
    let (count, filled) = (f64::from(members.len()), members.filled_tiles().count() as f64);
    let mut costs = Vec::new();
    for (_, axis) in axes {
        costs.push(match &axis.form {
            Form::Numbers(numbers, _) => of_slices(numbers.bits.len(), count, filled),
            Form::Values(values) if axis.is_one_valued && values.len() <= u16::MAX.into() => {
                of_sets(axis, values, members, top.filter(|_| passes.is_some()))?
            }
            Form::Values(_) | Form::Ranges(..) => return Ok(false),
        });
    }
    let decoding =
        PLANE * filled + costs.iter().map(|it| it.decoding + DECODE * count).sum::<f64>();
    let other = match (passes, &costs[..]) {
        (Some(_), [only]) => only.pass + only.pass_for_member * count,
        (Some(passes), [.., finest]) => {
            passes as f64 * (2.0 * DENSE_TILE * filled + finest.pass)
                + finest.pass_for_member * count
        }
        _ => costs.iter().map(|it| it.pass + 2.0 * HASH * count).sum(),
    };
    Ok(decoding < other)
}

fn of_slices(depth: usize, members: f64, filled: f64) -> Costs {
    let reading = depth as f64 * DENSE_TILE * filled;
    let decoding = reading + depth.div_ceil(8) as f64 * PLANE * filled;
    // A few slices are counted by splitting the members in two by each.
    let splitting = 2_f64.powi(depth as i32) * DENSE_TILE / 2.0 * filled;
    if splitting < PLANE * filled + DECODE * members {
        Costs { pass: reading + splitting, pass_for_member: 0.0, decoding }
    } else {
        Costs { pass: decoding + PLANE * filled, pass_for_member: HASH, decoding }
    }
}

/// It looks at the sets' lengths, and reads none.
fn of_sets(
    axis: &Axis<'_>,
    values: &Dictionary<'_>,
    members: &Mask,
    top: Option<usize>,
) -> Result<Costs, FileError> {
    /// A set with more than one in this many rows is stored as bits.
    const DENSE: f64 = 24.0;
    let (rows, filled) = (f64::from(axis.file.rows()), members.filled_tiles().count() as f64);
    let all_tiles = tiles(axis.file.rows()).len() as f64;
    let mut lens = Vec::new();
    for position in 0..values.len() {
        lens.push(f64::from(values.members(position)?.len()));
    }
    // Sets of long runs are smaller and quicker than their lengths suggest.
    let plain_bytes: f64 = lens.iter().map(|&len| (2.0 * len).min(2.0 * rows / DENSE)).sum();
    let packing = (values.bytes() as f64 / plain_bytes).min(1.0);
    let reading = |len: f64, listed_row: f64| {
        let tile = if len * DENSE > rows { DENSE_TILE } else { listed_row * len / all_tiles };
        packing * tile * filled
    };
    // A pass skips the sets that are smaller than the counts it has found.
    let mut to_beat = 0.0;
    if let Some(top) = top.filter(|&top| top < lens.len()) {
        let share = f64::from(members.len()) / f64::from(axis.file.profiles());
        to_beat = share * *lens.select_nth_unstable_by(top, |a, b| b.total_cmp(a)).1;
    }
    let planes = if lens.len() > u8::MAX.into() { 2.0 } else { 1.0 };
    let (mut pass, mut decoding) = (0.0, planes * PLANE * filled);
    for len in lens {
        decoding += planes * SEEK * filled + reading(len, planes * SCATTER);
        if len > to_beat {
            pass += (SEEK * filled).min(PROBE * len) + reading(len, PROBE);
        }
    }
    Ok(Costs { pass, pass_for_member: 0.0, decoding })
}
