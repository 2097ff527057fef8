//! Counts combinations of one-valued axes by decoding each tile once.
//!
//! Each axis gives each member a code. The codes are the digits of one number, the member's cell.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::axis::{Axis, Form, Key};
use super::bin_table::BinTable;
use super::bins::Bins;
use super::total::Total;
use crate::index::eval::{Mask, Node, TileDecoder, threads_for};
use crate::index::plan::Numbers;
use crate::index::sets::Set;
use crate::index::{Cancellation, Cancelled, IndexError};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use crate::value::domain::Domain;

/// How one axis gives its codes.
enum Coder<'a> {
    /// The code is the stored number.
    Stored(&'a Numbers<'a>),
    /// The code is the position of the stored number's bin.
    Binned(&'a Numbers<'a>, BinTable),
    /// The code is the position of the member's set, counted from 1, or 0 if it has no value.
    Sets(Vec<Set<'a>>, Vec<Key>),
}

/// Axes that are ready to be decoded.
pub(super) struct Coders<'a> {
    /// Each with the number of its codes.
    coders: Vec<(Coder<'a>, u64)>,
    cells: u64,
    /// The members that have a value of every number, unless that is all of them.
    valued: Option<Mask>,
}

impl<'a> Coders<'a> {
    /// `None` if there are too many bins to give each a code.
    pub(super) fn new(
        axes: &'a [Axis<'a>],
        members: &Mask,
        cancellation: &Cancellation,
    ) -> Result<Option<Self>, IndexError> {
        let (mut coders, mut cells, mut present) = (Vec::new(), 1_u64, Vec::new());
        for axis in axes {
            let Some(coder) = Coder::new(axis, members, cancellation)? else { return Ok(None) };
            let Some(codes) = coder.codes() else { return Ok(None) };
            let Some(product) = cells.checked_mul(codes) else { return Ok(None) };
            if let Form::Numbers(numbers, _) = &axis.form
                && !numbers.is_complete
            {
                present.push(numbers.present.clone());
            }
            coders.push((coder, codes));
            cells = product;
        }
        let narrow = || members.try_narrow(&Node::and(present.iter().cloned()), cancellation);
        let valued = if present.is_empty() { None } else { Some(narrow()?) };
        Ok(Some(Self { coders, cells, valued }))
    }

    /// Calls `visit` with the keys and the count of each combination that `members` have.
    pub(super) fn count(
        &self,
        members: &Mask,
        cancellation: &Cancellation,
        mut visit: impl FnMut(&[Key], u32),
    ) -> Result<(), Cancelled> {
        let members = self.valued.as_ref().unwrap_or(members);
        // A tile takes about as long as reading eight slices, for each axis.
        let most = threads_for(8 * members.bytes() * self.coders.len());
        let most = most.min(Counts::most_threads(self.cells, members.len()));
        let by_thread = threads::share(most, members.filled_tiles(), |tiles| {
            let (mut counts, mut cells) = (Counts::new(self.cells, members.len()), Vec::new());
            for (tile, rows) in tiles {
                cancellation.check()?;
                let mut decoder = TileDecoder::new(rows, Cpu::best());
                self.find_cells(tile, &mut decoder, &mut cells);
                counts.add_each(&cells);
            }
            Ok(counts)
        });
        let by_thread = by_thread.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut keys = vec![0; self.coders.len()];
        Counts::total(by_thread).for_each(|cell, count| {
            if self.keys_of(cell, &mut keys).is_some() {
                visit(&keys, count);
            }
        });
        Ok(())
    }

    /// Calls `visit` with the keys of each combination that `members` have, and each thread's total
    /// of `numbers` there. All of them must have a value of it.
    pub(super) fn add_up(
        &self,
        members: &Mask,
        numbers: &Numbers<'_>,
        cancellation: &Cancellation,
        mut visit: impl FnMut(&[Key], &Total),
    ) -> Result<(), Cancelled> {
        /// The cells from here on are kept in a map, since most are empty.
        const ARRAY_CELLS: u64 = 1 << 15;
        let members = self.valued.as_ref().unwrap_or(members);
        let most = threads_for(8 * members.bytes() * (self.coders.len() + 1));
        let by_thread = threads::share(most, members.filled_tiles(), |tiles| {
            let mut array = vec![Total::default(); self.cells.min(ARRAY_CELLS) as usize];
            let (mut map, mut cells) = (HashMap::<u64, Total>::default(), Vec::new());
            for (tile, rows) in tiles {
                cancellation.check()?;
                let mut decoder = TileDecoder::new(rows, Cpu::best());
                self.find_cells(tile, &mut decoder, &mut cells);
                numbers.slices.tile(tile, Cpu::best()).decode(&mut decoder);
                for (&cell, &stored) in cells.iter().zip(decoder.numbers()) {
                    if cell < ARRAY_CELLS {
                        array[cell as usize].add(numbers, stored);
                    } else {
                        map.entry(cell).or_default().add(numbers, stored);
                    }
                }
            }
            Ok((0..).zip(array).chain(map))
        });
        let mut keys = vec![0; self.coders.len()];
        for totals in by_thread {
            for (cell, total) in totals? {
                if !total.is_empty() && self.keys_of(cell, &mut keys).is_some() {
                    visit(&keys, &total);
                }
            }
        }
        Ok(())
    }

    /// Sets `cells` to those of the decoder's members.
    fn find_cells(&self, tile: u32, decoder: &mut TileDecoder, cells: &mut Vec<u64>) {
        cells.clear();
        for (coder, codes) in &self.coders {
            coder.append_digits(*codes, tile, decoder, cells);
        }
    }

    /// `None` if the cell's members lack a value.
    fn keys_of(&self, mut cell: u64, keys: &mut [Key]) -> Option<()> {
        for ((coder, codes), key) in self.coders.iter().zip(keys).rev() {
            *key = coder.key(cell % codes)?;
            cell /= codes;
        }
        Some(())
    }
}

impl<'a> Coder<'a> {
    fn new(
        axis: &'a Axis<'a>,
        members: &Mask,
        cancellation: &Cancellation,
    ) -> Result<Option<Self>, IndexError> {
        Ok(match &axis.form {
            Form::Numbers(numbers, bins) if bins.is_each_value() => Some(Self::Stored(numbers)),
            Form::Numbers(numbers, bins) => bin_table(numbers, bins, members, cancellation)?
                .map(|table| Self::Binned(numbers, table)),
            Form::Values(values) => {
                let mut keyed = Vec::new();
                for position in 0..values.len() {
                    let set = values.members(position)?;
                    cancellation.check_before_set(position, set.len())?;
                    keyed.push((set.len(), set.load(axis.file)?, position as Key));
                }
                // Small codes have fewer bits and bytes to write, so the large sets get them.
                keyed.sort_by_key(|&(len, ..)| Reverse(len));
                let (sets, keys) = keyed.into_iter().map(|(_, set, key)| (set, key)).unzip();
                Some(Self::Sets(sets, keys))
            }
            Form::Ranges(..) => None,
        })
    }

    fn codes(&self) -> Option<u64> {
        match self {
            Self::Stored(numbers) => 1_u64.checked_shl(numbers.bits.len() as u32),
            Self::Binned(_, table) => Some(table.keys.len() as u64),
            Self::Sets(sets, _) => Some(sets.len() as u64 + 1),
        }
    }

    fn key(&self, code: u64) -> Option<Key> {
        match self {
            Self::Stored(numbers) => Some(numbers.scale.key(code)),
            Self::Binned(_, table) => Some(table.keys[code as usize]),
            Self::Sets(_, keys) => Some(keys[code.checked_sub(1)? as usize]),
        }
    }

    /// Makes each member's code the lowest digit of its cell. The first axis finds `cells` empty.
    fn append_digits(
        &self,
        codes: u64,
        tile: u32,
        decoder: &mut TileDecoder,
        cells: &mut Vec<u64>,
    ) {
        fn append(cells: &mut Vec<u64>, codes: u64, digits: impl ExactSizeIterator<Item = u64>) {
            Cpu::best().run(
                #[inline(always)]
                || {
                    cells.resize(digits.len(), 0);
                    for (cell, digit) in cells.iter_mut().zip(digits) {
                        *cell = *cell * codes + digit;
                    }
                },
            );
        }
        match self {
            Self::Stored(numbers) => {
                numbers.slices.tile(tile, Cpu::best()).decode(decoder);
                append(cells, codes, decoder.numbers().iter().copied());
            }
            Self::Binned(numbers, table) => {
                numbers.slices.tile(tile, Cpu::best()).decode(decoder);
                append(cells, codes, decoder.numbers().iter().map(|&it| table.position(it)));
            }
            Self::Sets(sets, _) => {
                decoder.read_sets(sets, tile);
                // In a damaged file, a row can be in several sets.
                append(cells, codes, decoder.numbers().iter().map(|&code| code.min(codes - 1)));
            }
        }
    }
}

/// `None` if making the table would take longer than working out each member's bin.
fn bin_table(
    numbers: &Numbers<'_>,
    bins: &Bins,
    members: &Mask,
    cancellation: &Cancellation,
) -> Result<Option<BinTable>, Cancelled> {
    /// Finding where a bin ends costs about as much as the bins of this many members.
    const MEMBERS_A_BIN: usize = 32;
    let (scale, depth) = (numbers.scale, numbers.bits.len());
    let Some((_, mut last)) = scale.stored(scale.base.into(), i64::MAX.into(), depth) else {
        return Ok(None);
    };
    // The floats that the slices could hold reach far beyond those that they do.
    if numbers.domain == Domain::Float {
        let mut largest = None;
        for (tile, rows) in members.filled_tiles() {
            cancellation.check()?;
            largest = largest.max(numbers.slices.tile(tile, Cpu::best()).largest(rows));
        }
        last = last.min(largest.unwrap_or(0));
    }
    let most = members.len() as usize / MEMBERS_A_BIN;
    Ok(BinTable::new(last, most, |stored| bins.of(scale.key(stored))))
}

/// How many members each cell has.
enum Counts {
    Array(Vec<u32>),
    /// For when most cells are empty.
    Map(HashMap<u64, u32>),
}

impl Counts {
    fn fit_array(cells: u64, members: u32) -> bool {
        cells <= (8 * u64::from(members)).min(1 << 22)
    }

    /// A thread must have more members to count than cells to clear and add up.
    fn most_threads(cells: u64, members: u32) -> usize {
        if Self::fit_array(cells, members) { members as usize / cells as usize } else { usize::MAX }
    }

    fn new(cells: u64, members: u32) -> Self {
        if Self::fit_array(cells, members) {
            Self::Array(vec![0; cells as usize])
        } else {
            Self::Map(HashMap::default())
        }
    }

    fn add_each(&mut self, cells: &[u64]) {
        match self {
            Self::Array(counts) => {
                let counts = counts.as_mut_slice();
                for &cell in cells {
                    counts[cell as usize] += 1;
                }
            }
            Self::Map(counts) => {
                for &cell in cells {
                    *counts.entry(cell).or_default() += 1;
                }
            }
        }
    }

    fn total(mut parts: Vec<Self>) -> Self {
        let mut total = parts.pop().expect("the calling thread has a part");
        for part in parts {
            part.for_each(|cell, count| match &mut total {
                Self::Array(counts) => counts[cell as usize] += count,
                Self::Map(counts) => *counts.entry(cell).or_default() += count,
            });
        }
        total
    }

    /// Calls `visit` with each cell that has members, and how many.
    fn for_each(self, mut visit: impl FnMut(u64, u32)) {
        match self {
            Self::Array(counts) => {
                for (cell, count) in (0..).zip(counts).filter(|&(_, count)| count > 0) {
                    visit(cell, count);
                }
            }
            Self::Map(counts) => {
                for (cell, count) in counts {
                    visit(cell, count);
                }
            }
        }
    }
}
