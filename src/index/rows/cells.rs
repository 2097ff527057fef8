//! Turns a column's sets into a cell for each slot of a window.

use super::window::Window;
use crate::FileError;
use crate::index::eval::{Node, SliceSets};
use crate::index::layout::{Column, Dictionary, IndexFile, Slices};
use crate::index::plan::Numbers;
use crate::index::sets::{Scale, first_row};
use crate::store::Damage;
use crate::sys::simd::Cpu;

/// Stands for a value of a dictionary as it was spelled: from 1 its values, then its variants.
pub(super) type Code = u32;

pub(super) const MISSING: Code = 0;

/// By slot.
pub(super) enum Cells {
    /// The keys of numbers, flags, dates or times.
    Keys(Vec<Option<i64>>),
    Codes(Vec<Code>),
    /// The items of slot `i` are from `bounds[i]` up to `bounds[i + 1]`.
    Lists {
        items: Vec<Code>,
        bounds: Vec<usize>,
    },
}

impl Cells {
    pub(super) fn of_numbers(
        file: &IndexFile,
        column: &Column<'_>,
        slices: &Slices<'_>,
        window: &Window,
    ) -> Result<Self, FileError> {
        let present = Node::set(column.present()?.load(file)?, file.rows());
        Ok(Self::of_slices(&present, &slices.load(file)?, slices.scale, window))
    }

    pub(super) fn of_measure(numbers: &Numbers<'_>, window: &Window) -> Self {
        Self::of_slices(&numbers.present, &numbers.slices, numbers.scale, window)
    }

    fn of_slices(present: &Node<'_>, bits: &SliceSets<'_>, scale: Scale, window: &Window) -> Self {
        let (mut keys, cpu) = (vec![None; window.len()], Cpu::best());
        for (tile, wanted) in window.filled_tiles() {
            let mut valued = *present.tile(tile, cpu).into_dense(cpu);
            for (valued, wanted) in valued.iter_mut().zip(wanted) {
                *valued &= wanted;
            }
            bits.tile(tile, cpu).for_each(&valued, |offset, stored| {
                keys[window.slot(first_row(tile) + offset)] = Some(scale.key(stored));
            });
        }
        Self::Keys(keys)
    }

    /// Flags that say who has the tag whose name folds to `key`.
    pub(super) fn of_tag(file: &IndexFile, key: &str, window: &Window) -> Result<Self, FileError> {
        let mut keys = vec![Some(0); window.len()];
        for found in file.catalogue()?.tag(key) {
            let (tags, tag) = found?;
            window.for_each_slot_in(&tags.members(tag)?.load(file)?, |slot| keys[slot] = Some(1));
        }
        Ok(Self::Keys(keys))
    }

    pub(super) fn of_values(
        file: &IndexFile,
        values: &Dictionary<'_>,
        window: &Window,
    ) -> Result<Self, FileError> {
        let mut codes = vec![MISSING; window.len()];
        for_each_cell(file, values, window, |slot, code| codes[slot] = code)?;
        Ok(Self::Codes(codes))
    }

    pub(super) fn of_lists(
        file: &IndexFile,
        values: &Dictionary<'_>,
        window: &Window,
    ) -> Result<Self, FileError> {
        // A counting sort. Each bound starts as its list's end, and filling moves it to the start.
        let (mut cells, mut bounds) = (Vec::new(), vec![0; window.len() + 1]);
        for_each_cell(file, values, window, |slot, code| {
            cells.push((slot as u32, code));
            bounds[slot] += 1;
        })?;
        for slot in 1..bounds.len() {
            bounds[slot] += bounds[slot - 1];
        }
        let mut items = vec![MISSING; cells.len()];
        for &(slot, code) in cells.iter().rev() {
            bounds[slot as usize] -= 1;
            items[bounds[slot as usize]] = code;
        }
        Ok(Self::Lists { items, bounds })
    }
}

/// The number of codes, that of a missing value included.
pub(super) fn code_count(values: &Dictionary<'_>) -> u64 {
    1 + values.len() + values.variant_count()
}

/// The text of a code that is not [`MISSING`].
#[inline]
pub(super) fn spelling<'a>(values: &Dictionary<'a>, code: Code) -> Result<&'a str, FileError> {
    let position = u64::from(code - 1);
    match position.checked_sub(values.len()) {
        None => values.spelling(position),
        Some(variant) => Ok(values.variant(variant)?.spelling),
    }
}

/// Calls `visit` with a slot and a code for each value of each row, value by value.
#[inline]
fn for_each_cell(
    file: &IndexFile,
    values: &Dictionary<'_>,
    window: &Window,
    mut visit: impl FnMut(usize, Code),
) -> Result<(), FileError> {
    if window.len() == 0 {
        return Ok(());
    }
    file.container().whole().require(code_count(values) <= Code::MAX.into(), Damage::Range)?;
    let mut variants = (0..values.variant_count()).map(|position| {
        values.variant(position).map(|variant| (variant, (1 + values.len() + position) as Code))
    });
    let mut next_variant = variants.next().transpose()?;
    // The slots that spell the current value in another way, descending, with their codes.
    let mut respelled = Vec::new();
    for value in 0..values.len() {
        while let Some((variant, code)) = next_variant.take_if(|(it, _)| it.value == value) {
            let members = variant.members.load(file)?;
            window.for_each_slot_in(&members, |slot| respelled.push((slot, code)));
            next_variant = variants.next().transpose()?;
        }
        respelled.sort_by(|a, b| b.cmp(a));
        window.for_each_slot_in(&values.members(value)?.load(file)?, |slot| {
            let variant = respelled.pop_if(|&mut (other, _)| other == slot);
            visit(slot, variant.map_or(value as Code + 1, |(_, code)| code));
        });
        respelled.clear();
    }
    Ok(())
}
