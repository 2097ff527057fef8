//! Sorts the rows so that profiles with the same values stand together, which lengthens the runs.

use crate::FileError;
use crate::index::layout::{
    IdsWriter, IndexFile, IndexWriter, Overview, Storage, StoredSet, memory,
};
use crate::index::sets::Set;
use crate::index::write::combine::{self, Moves, Part, Role, TagChanges};
use crate::index::write::encode::all_rows;
use crate::index::write::log::{LogPart, combine_logs};
use crate::index::{IndexError, TagIndex};
use crate::value::Shape;

/// A sort key holds the digits above a row number.
const KEY_BITS: u32 = u128::BITS - u32::BITS;

/// A column with more values than this gains little, and would use up the key.
const MOST_VALUES: u64 = 4096;

/// A number is sorted by this many of its highest bits.
const NUMBER_BITS: usize = 8;

impl TagIndex {
    /// The same profiles with their rows sorted by value, which makes the sets smaller and queries
    /// faster. Answers stay the same, and only the order of listings changes.
    ///
    /// The id map grows by about 6 bytes a profile if the ids were consecutive. Profiles that are
    /// added later go at the end. It takes a sort of the rows, at 16 bytes each.
    ///
    /// # Errors
    ///
    /// If the file is damaged, or memory is short.
    pub fn cluster(&self) -> Result<Self, IndexError> {
        let file = &*self.file;
        memory::require(&[file], size_of::<u128>() + size_of::<u32>())?;
        let (map, mut ids) = (file.ids()?, IdsWriter::default());
        let mut moves = vec![Moves::NOWHERE; file.rows() as usize];
        for (old, new) in sorted_rows(file)?.zip(0..) {
            moves[old as usize] = new;
            ids.push(Some(&map.id(old)?));
        }
        let rows = file.profiles();
        let overview = Overview { rows, clustered: true, ..file.overview().clone() };
        let parts = [Part { file, moves: Moves::of(moves), role: Role::Edited }];
        let log = combine_logs(&LogPart::all_of(&parts), rows, self.time_zone(), None)?;
        let mut writer =
            IndexWriter::new(&overview, &all_rows(rows), file.input_option_bytes()?, log)?;
        writer.ids_from(ids);
        let targets = combine::targets(&parts, self.time_zone(), |_, _| true)?;
        combine::finish(writer, rows, targets, &TagChanges::default(), |_| Ok(()))
    }

    /// Whether the rows were sorted by [`cluster`](Self::cluster).
    pub fn is_clustered(&self) -> bool {
        self.file.overview().clustered
    }
}

/// One place of the sort key. A row's digit is the sum of the weights of the sets that it is in.
struct Digit<'a> {
    sets: Vec<(StoredSet<'a>, u16)>,
    radix: u16,
    /// The share of the rows that its typical set has. Dense sets gain most from long runs.
    density: f64,
}

fn sorted_rows(file: &IndexFile) -> Result<impl Iterator<Item = u32>, FileError> {
    let mut digits = digits(file)?;
    digits.sort_by(|a, b| b.density.total_cmp(&a.density));
    let (mut keys, mut room) = (vec![0_u128; file.rows() as usize], 1_u128 << KEY_BITS);
    let mut values = vec![0_u16; keys.len()];
    for Digit { sets, radix, .. } in digits {
        room /= u128::from(radix);
        if room == 0 {
            break;
        }
        for (set, weight) in sets {
            let add = |row| values[row as usize] = (values[row as usize] + weight).min(radix - 1);
            set.load_once(file)?.for_each(add);
        }
        for (key, value) in keys.iter_mut().zip(&mut values) {
            // Every other group counts down, so that its first run continues the last one before it.
            let digit = if *key & 1 == 0 { *value } else { radix - 1 - *value };
            (*key, *value) = (*key * u128::from(radix) + u128::from(digit), 0);
        }
    }
    let mut kept = 0;
    Set::for_each(&file.live()?.load(file)?, |row| {
        keys[kept] = keys[row as usize] << u32::BITS | u128::from(row);
        kept += 1;
    });
    keys.truncate(kept);
    keys.sort_unstable();
    Ok(keys.into_iter().map(|key| key as u32))
}

fn digits(file: &IndexFile) -> Result<Vec<Digit<'_>>, FileError> {
    let mut digits = Vec::new();
    for column in file.catalogue()?.columns() {
        let column = column?;
        // A missing value gets a digit of its own only if there is one.
        let first = u16::from(column.present()?.len() < file.profiles());
        match column.storage {
            Storage::Slices(slices) => {
                let highest = slices.bits().skip(slices.bits().len().saturating_sub(NUMBER_BITS));
                let mut sets = Vec::new();
                for (set, bit) in highest.zip(0..) {
                    sets.push((set?, 1 << bit));
                }
                let values = 1 << sets.len();
                sets.push((column.present()?, first));
                digits.push(Digit {
                    sets,
                    radix: values + first,
                    density: 1.0 / f64::from(values),
                });
            }
            Storage::Dictionary(values) if column.shape != Shape::One => {
                for place in 0..values.len() {
                    let set = values.members(place)?;
                    let share = f64::from(set.len()) / f64::from(file.profiles());
                    let density = share.min(1.0 - share);
                    let is_common = density * MOST_VALUES as f64 > 1.0;
                    digits.extend(is_common.then(|| Digit {
                        sets: vec![(set, 1)],
                        radix: 2,
                        density,
                    }));
                }
            }
            Storage::Dictionary(values) if values.len() <= MOST_VALUES => {
                let sets = (0..values.len())
                    .map(|place| Ok((values.members(place)?, place as u16 + first)));
                let sets = sets.collect::<Result<_, FileError>>()?;
                let radix = values.len() as u16 + first;
                digits.push(Digit { sets, radix, density: 1.0 / f64::from(radix) });
            }
            Storage::Dictionary(_) | Storage::Texts(_) => {}
        }
    }
    digits.retain(|digit| digit.radix > 1);
    Ok(digits)
}
