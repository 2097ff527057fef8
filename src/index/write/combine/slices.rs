//! Combines columns of numbers.

use super::rows::RowBits;
use super::{Moves, Piece};
use crate::index::IndexError;
use crate::index::eval::Mask;
use crate::index::layout::{Provenance, SetsWriter, Slices, write_slices};
use crate::index::sets::first_row;
use crate::index::write::encode::Spread;
use crate::index::write::rounds::any;
use crate::sys::bits::ones;
use crate::sys::simd::Cpu;
use crate::value::domain::Domain;
use crate::{Damage, FileError};

/// `sources` are not empty, and their kinds widen to one.
pub(super) fn combine(
    sources: &[(&Piece<'_>, Slices<'_>)],
    provenance: Provenance,
    rows: u32,
) -> Result<Vec<u8>, IndexError> {
    let domains = sources.iter().map(|(_, slices)| slices.domain);
    let combine = |domain| combine_in(domain, sources, provenance, rows);
    if provenance.is_declared { combine(widest(domains)) } else { in_widest(domains, combine) }
}

pub(super) fn combine_in(
    domain: Domain,
    sources: &[(&Piece<'_>, Slices<'_>)],
    provenance: Provenance,
    rows: u32,
) -> Result<Vec<u8>, IndexError> {
    let filled = || sources.iter().filter(|(piece, _)| piece.has_values());
    let mut spread = None;
    let mut include = |key| spread.get_or_insert(Spread::of(key)).add(key);
    for (piece, slices) in filled() {
        if slices.domain == domain {
            // Every key is the first of these plus a multiple of their difference.
            (0..=slices.bits().len().min(1) as u64)
                .for_each(|stored| include(slices.scale.key(stored)));
        } else {
            for_each_key(piece, slices, &piece.kept(), domain, |_, key| include(key))?;
        }
    }
    let mut scale = spread.unwrap_or(Spread::of(0)).scale();

    let (mut present, mut bits) = (RowBits::new(rows), Vec::new());
    let reach = |bits: &mut Vec<_>, depth: usize| {
        bits.resize_with(depth.max(bits.len()), || RowBits::new(rows));
    };
    for (piece, slices) in filled() {
        present.add(piece, &piece.present);
        if (slices.domain, slices.scale) == (domain, scale) {
            reach(&mut bits, slices.bits().len());
            for (bit, set) in bits.iter_mut().zip(slices.bits()) {
                bit.add(piece, &set?.load_once(piece.part.file)?);
            }
            continue;
        }
        for_each_key(piece, slices, &piece.kept(), domain, |row, key| {
            let stored = key.abs_diff(scale.base) / scale.step;
            reach(&mut bits, (u64::BITS - stored.leading_zeros()) as usize);
            ones(&[stored]).for_each(|bit| bits[bit as usize].insert(row));
        })?;
    }
    // The base is a value in plain sight, so it must go with the last row that has it.
    let holders = filled().filter(|(_, it)| (it.domain, it.scale.base) == (domain, scale.base));
    if any(holders, |(piece, slices)| may_lose_base(piece, slices))? {
        let smallest = subtract_smallest(&present, &mut bits);
        scale.base = smallest.map_or(0, |smallest| scale.key(smallest));
    }
    while bits.pop_if(|bit| bit.0.iter().all(|&word| word == 0)).is_some() {}
    // Beside a single value, the step would be the distance to one that is gone.
    if bits.is_empty() {
        scale.step = 1;
    }
    let mut sets = SetsWriter::default();
    [present].into_iter().chain(bits).for_each(|set| sets.push_words(&set.0));
    Ok(write_slices(domain, scale, provenance, sets))
}

/// False if it is quick to see that no row with the stored number 0 is left behind.
fn may_lose_base(piece: &Piece<'_>, slices: &Slices<'_>) -> Result<bool, FileError> {
    const MOST_PROBED: u32 = 1 << 12;
    if !matches!(piece.part.moves, Moves::Stay) || piece.lost.len() > MOST_PROBED {
        return Ok(true);
    }
    let mut zeros = Vec::from_iter(piece.lost.rows_after(0));
    for bit in slices.bits() {
        if zeros.is_empty() {
            break;
        }
        let bit = bit?.load(piece.part.file)?;
        zeros.retain(|&row| !bit.contains(row));
    }
    Ok(!zeros.is_empty())
}

/// Subtracts the smallest number of the `present` rows from all of them, and returns it.
fn subtract_smallest(present: &RowBits, bits: &mut [RowBits]) -> Option<u64> {
    let mut smallest = None::<u64>;
    for (word, &rows) in present.0.iter().enumerate().filter(|(_, rows)| **rows != 0) {
        let (mut candidates, mut number) = (rows, 0);
        for bit in bits.iter().rev() {
            let lower = candidates & !bit.0[word];
            number = number << 1 | u64::from(lower == 0);
            candidates = if lower == 0 { candidates } else { lower };
        }
        if number == 0 {
            return Some(0);
        }
        smallest = Some(smallest.map_or(number, |smallest| smallest.min(number)));
    }
    let (smallest, mut borrows) = (smallest?, vec![0; present.0.len()]);
    for (position, bit) in bits.iter_mut().enumerate() {
        let is_set = (smallest >> position & 1).wrapping_neg();
        for ((word, borrow), rows) in bit.0.iter_mut().zip(&mut borrows).zip(&present.0) {
            let taken = is_set & rows;
            (*word, *borrow) =
                (*word ^ taken ^ *borrow, !*word & (taken | *borrow) | taken & *borrow);
        }
    }
    Some(smallest)
}

/// Calls `convert` with the widest of `domains`. Decimals that outgrow 64 bits there are tried as
/// floats, which is what one build would make them.
pub(super) fn in_widest<T>(
    domains: impl Iterator<Item = Domain>,
    convert: impl Fn(Domain) -> Result<T, IndexError>,
) -> Result<T, IndexError> {
    match widest(domains) {
        domain @ Domain::Decimal(_) => convert(domain).or_else(|_| convert(Domain::Float)),
        domain => convert(domain),
    }
}

fn widest(domains: impl Iterator<Item = Domain>) -> Domain {
    domains.reduce(|widest, other| widest.widen(other).unwrap_or(widest)).unwrap_or(Domain::Flag)
}

/// Calls `visit` with the new row of each of `rows`, and its value as a key of `domain`.
pub(super) fn for_each_key(
    piece: &Piece<'_>,
    slices: &Slices<'_>,
    rows: &Mask,
    domain: Domain,
    mut visit: impl FnMut(u32, i64),
) -> Result<(), IndexError> {
    let mut misfit = None;
    for_each_stored(piece, slices, rows, |row, key| {
        match (piece.part.moves.apply(row), piece.convert(key, slices.domain, domain)) {
            (Some(row), Some(key)) => visit(row, key),
            (Some(_), None) => misfit = misfit.or(Some((row, key))),
            (None, _) => {}
        }
    })?;
    let Some((row, key)) = misfit else { return Ok(()) };
    let value = slices.domain.value(key);
    let value = value.ok_or_else(|| piece.column.region.damaged(Damage::Range))?;
    let id = piece.part.file.ids()?.id(row)?;
    Err(piece.blame(IndexError::misfit(piece.column.name, domain.kind(), id, value)))
}

/// Calls `visit` with each of `rows`, where it stands in the part, and its key as stored.
pub(super) fn for_each_stored(
    piece: &Piece<'_>,
    slices: &Slices<'_>,
    rows: &Mask,
    mut visit: impl FnMut(u32, i64),
) -> Result<(), FileError> {
    let bits = slices.load(piece.part.file)?;
    for (tile, words) in rows.filled_tiles() {
        bits.tile(tile, Cpu::best()).for_each(words, |offset, stored| {
            visit(first_row(tile) + offset, slices.scale.key(stored));
        });
    }
    Ok(())
}
