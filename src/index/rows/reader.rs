//! Reads one column of the rows.

use std::sync::Arc;

use super::cells::{Cells, Code, MISSING, code_count, spelling};
use super::fields::{Field, Origin};
use super::window::Window;
use crate::batch::{Column, TextValues, Values, Zoning};
use crate::index::IndexError;
use crate::index::layout::{Dictionary, IndexFile, Owners, Storage, TextColumn};
use crate::index::sets::tiles;
use crate::store::Damage;
use crate::value::Shape;
use crate::value::domain::{Domain, key_float};
use crate::{Date, FileError, Time};

/// Decoding a dictionary takes a pass over its values, so it covers this many rows for each.
const ROWS_A_VALUE: u64 = 4;

/// Reads a column in one part.
pub(super) struct ColumnReader {
    field: Field,
    /// The rows that `cells` are of.
    window: Arc<Window>,
    cells: Cells,
}

impl ColumnReader {
    pub(super) fn new(field: &Field) -> Self {
        Self { field: field.clone(), window: Arc::default(), cells: Cells::Keys(Vec::new()) }
    }

    /// Gets ready to read the rows of `window`. Unless it `is_last`, later rows may be wanted too.
    pub(super) fn decode(
        &mut self,
        file: &IndexFile,
        window: &Arc<Window>,
        is_last: bool,
    ) -> Result<(), IndexError> {
        let mut window = Arc::clone(window);
        self.cells = match &self.field.origin {
            Origin::Ids { .. } => return Ok(()),
            Origin::Measure(source) => Cells::of_measure(&source.numbers(file)?, &window),
            Origin::Tag(key) => Cells::of_tag(file, key, &window)?,
            Origin::Attribute(key) => {
                let Some(column) = file.catalogue()?.find(key)? else { return Ok(()) };
                match &column.storage {
                    Storage::Texts(_) => return Ok(()),
                    Storage::Slices(slices) => Cells::of_numbers(file, &column, slices, &window)?,
                    Storage::Dictionary(values) => {
                        if window.len() > 0 && self.window.covers(&window.tiles()) {
                            return Ok(());
                        }
                        if !is_last && let Some(ahead) = look_ahead(file, values, &window) {
                            window = Arc::new(ahead);
                        }
                        match column.shape {
                            Shape::One => Cells::of_values(file, values, &window)?,
                            Shape::List | Shape::Tags => Cells::of_lists(file, values, &window)?,
                        }
                    }
                }
            }
        };
        self.window = window;
        Ok(())
    }

    /// `rows` are among those that were last [decoded](Self::decode).
    pub(super) fn read(
        &self,
        file: &IndexFile,
        host: Option<&IndexFile>,
        rows: &[u32],
    ) -> Result<Column, FileError> {
        let name = &self.field.name;
        let column = match &self.field.origin {
            &Origin::Ids { are_text }
                if let Some(host) = host
                    && let Some(log) = host.log() =>
            {
                let profiles = owners_of(log.owners()?, rows);
                return Ok(Column::new(name, ids(host, &profiles, are_text)?));
            }
            &Origin::Ids { are_text } => return Ok(Column::new(name, ids(file, rows, are_text)?)),
            Origin::Attribute(key) => match file.catalogue()?.find(key)? {
                Some(column) => Some(column),
                // Only other parts have saved tags.
                None => {
                    let (items, ends) = (Values::Texts(TextValues::default()), vec![0; rows.len()]);
                    return Ok(Column::lists(name, items, ends).expect("the lists are empty"));
                }
            },
            Origin::Tag(_) | Origin::Measure(_) => None,
        };
        let slots = rows.iter().map(|&row| self.window.slot(row));
        match (&self.cells, column.map(|column| column.storage)) {
            (_, Some(Storage::Texts(texts))) => Ok(Column::new(name, texts_by_row(&texts, rows)?)),
            (Cells::Keys(keys), storage) => {
                let domain = match (storage, &self.field.origin) {
                    (Some(Storage::Slices(slices)), _) => slices.domain,
                    (_, Origin::Measure(source)) if let Some(domain) = source.domain => domain,
                    _ => Domain::Flag,
                };
                let region = column.map_or(file.container().whole(), |column| column.region);
                let values = numbers(domain, slots.map(|slot| keys[slot]));
                Ok(Column::new(name, values.ok_or_else(|| region.damaged(Damage::Range))?))
            }
            (Cells::Codes(codes), Some(Storage::Dictionary(values))) => {
                let codes = Vec::from_iter(slots.map(|slot| codes[slot]));
                Ok(Column::new(name, texts(&values, &codes)?))
            }
            (Cells::Lists { items, bounds }, Some(Storage::Dictionary(values))) => {
                let (mut codes, mut ends) = (Vec::new(), Vec::with_capacity(rows.len()));
                for slot in slots {
                    codes.extend_from_slice(&items[bounds[slot]..bounds[slot + 1]]);
                    ends.push(codes.len());
                }
                let items = match values.domain() {
                    Some(domain) => {
                        let keys =
                            look_up(&values, &codes, |code| values.number(u64::from(code - 1)))?;
                        numbers(domain, keys.into_iter()).expect("each key was read as a value")
                    }
                    None => texts(&values, &codes)?,
                };
                Ok(Column::lists(name, items, ends).expect("the ends count the items"))
            }
            _ => unreachable!("only a dictionary is decoded into codes"),
        }
    }
}

/// A longer window from the same start, if `window` is too short to repay a pass over `values`.
fn look_ahead(file: &IndexFile, values: &Dictionary<'_>, window: &Window) -> Option<Window> {
    let rows = u32::try_from(ROWS_A_VALUE * values.len()).unwrap_or(u32::MAX);
    let (start, end) = (window.tiles().start, window.tiles().end);
    let later_end = (start + tiles(rows).end).min(tiles(file.rows()).end);
    (later_end > end).then(|| Window::of_tiles(start..later_end))
}

/// The row of each event's profile.
fn owners_of(owners: &Owners, events: &[u32]) -> Vec<u32> {
    let mut profiles = Vec::with_capacity(events.len());
    for own in events.chunk_by(|&a, &b| owners.owner_rank(a) == owners.owner_rank(b)) {
        profiles.resize(profiles.len() + own.len(), owners.profile_of(own[0]));
    }
    profiles
}

fn ids(file: &IndexFile, rows: &[u32], are_text: bool) -> Result<Values, FileError> {
    let map = file.ids()?;
    let Some(texts) = map.texts() else {
        let numbers = map.numbers(rows)?.into_iter().flatten();
        return Ok(if are_text {
            Values::Texts(numbers.map(|number| Some(number.to_string())).collect())
        } else {
            Values::Unsigned(numbers.map(Some).collect())
        });
    };
    let mut ids = TextValues::default();
    for &row in rows {
        ids.push(Some(texts.text(row.into())?));
    }
    Ok(Values::Texts(ids))
}

fn texts_by_row(column: &TextColumn<'_>, rows: &[u32]) -> Result<Values, FileError> {
    let (mut reader, mut texts) = (column.reader()?, TextValues::default());
    for &row in rows {
        texts.push(Some(reader.text(row)?).filter(|text| !text.is_empty()));
    }
    Ok(Values::Texts(texts))
}

/// `None` if a key is out of its domain's range.
fn numbers(domain: Domain, keys: impl ExactSizeIterator<Item = Option<i64>>) -> Option<Values> {
    fn each<T>(
        keys: impl ExactSizeIterator<Item = Option<i64>>,
        value: impl Fn(i64) -> Option<T>,
    ) -> Option<Vec<Option<T>>> {
        let mut values = Vec::with_capacity(keys.len());
        for key in keys {
            values.push(match key {
                Some(key) => Some(value(key)?),
                None => None,
            });
        }
        Some(values)
    }
    Some(match domain {
        Domain::Flag => Values::Flags(each(keys, |key| matches!(key, 0 | 1).then_some(key == 1))?),
        Domain::Int => Values::Ints(keys.collect()),
        Domain::Decimal(scale) => {
            Values::Decimals { units: each(keys, |key| Some(key.into()))?, scale }
        }
        Domain::Float => {
            Values::Floats(each(keys, |key| Some(key_float(key)).filter(|it| !it.is_nan()))?)
        }
        Domain::Date => Values::Dates(each(keys, Date::from_unix_days)?),
        Domain::Time => Values::Times(each(keys, Time::from_unix_micros)?, Zoning::Utc),
    })
}

fn texts(values: &Dictionary<'_>, codes: &[Code]) -> Result<Values, FileError> {
    let texts = look_up(values, codes, |code| spelling(values, code))?;
    Ok(Values::Texts(texts.into_iter().collect()))
}

/// The value of each code. Where codes must repeat, each is read from the file once.
fn look_up<T: Copy>(
    values: &Dictionary<'_>,
    codes: &[Code],
    read: impl Fn(Code) -> Result<T, FileError>,
) -> Result<Vec<Option<T>>, FileError> {
    let read = |code| if code == MISSING { Ok(None) } else { read(code).map(Some) };
    if code_count(values) > codes.len() as u64 {
        return codes.iter().map(|&code| read(code)).collect();
    }
    let all = (0..code_count(values) as Code).map(read).collect::<Result<Vec<_>, _>>()?;
    Ok(codes.iter().map(|&code| all[code as usize]).collect())
}
