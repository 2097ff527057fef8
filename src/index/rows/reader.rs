//! Reads one column of the rows.

use std::sync::Arc;

use super::cells::{Cells, Code, MISSING, code_count, spelling};
use super::window::Window;
use crate::batch::{Column, TextValues, Values, Zoning};
use crate::index::layout::{Dictionary, IndexFile, Owners, Storage, TextColumn};
use crate::index::plan::{Measured, unknown_column, unknown_name};
use crate::index::sets::tiles;
use crate::index::{IndexError, Selection};
use crate::store::Damage;
use crate::value::Shape;
use crate::value::domain::{Domain, key_float};
use crate::value::text::fold;
use crate::{Date, FileError, Time};

/// Decoding a dictionary takes a pass over its values, so it covers this many rows for each.
const ROWS_A_VALUE: u64 = 4;

pub(super) struct ColumnReader {
    name: String,
    source: Source,
    /// The members' values, if the source is a measure.
    measured: Option<Measured>,
    /// The rows that `cells` are of.
    window: Arc<Window>,
    cells: Cells,
}

#[derive(Clone, PartialEq, Eq)]
enum Source {
    Ids,
    /// By its number in the catalogue.
    Attribute(u64),
    /// By its folded name.
    Tag(String),
    Measure,
}

impl ColumnReader {
    /// For the id, and then each of the `chosen` names or else every attribute. If `file` is the
    /// table of a `host`'s events, the id is the host's.
    pub(super) fn all(
        members: &Selection,
        host: Option<&IndexFile>,
        chosen: Option<&[String]>,
    ) -> Result<Vec<Self>, IndexError> {
        let file = members.file();
        let schema = file.schema()?;
        let id = host.map(IndexFile::schema).transpose()?.map_or(schema.id, |host| host.id);
        let mut known = vec![(id.name, Source::Ids)];
        for (attribute, number) in schema.attributes.into_iter().zip(0..) {
            known.push((attribute.name, Source::Attribute(number)));
        }
        let columns = match chosen {
            Some(names) => choose(file, host, &known, names)?,
            None => known,
        };
        let reader = |(name, source): (String, Source)| {
            let measured = if source == Source::Measure { members.measured(&name)? } else { None };
            let (window, cells) = (Arc::default(), Cells::Keys(Vec::new()));
            Ok(Self { name, source, measured, window, cells })
        };
        columns.into_iter().map(reader).collect()
    }

    /// Gets ready to read the rows of `window`. Unless it `is_last`, later rows may be wanted too.
    pub(super) fn decode(
        &mut self,
        file: &IndexFile,
        window: &Arc<Window>,
        is_last: bool,
    ) -> Result<(), FileError> {
        let mut window = Arc::clone(window);
        self.cells = match &self.source {
            Source::Ids => return Ok(()),
            Source::Measure => {
                let measured = self.measured.as_ref().expect("its values were worked out");
                Cells::of_measure(&measured.numbers(file), &window)
            }
            Source::Tag(key) => Cells::of_tag(file, key, &window)?,
            Source::Attribute(number) => {
                let column = file.catalogue()?.column(*number)?;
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
        let column = match self.source {
            Source::Ids
                if let Some(host) = host
                    && let Some(log) = host.log() =>
            {
                let profiles = owners_of(log.owners()?, rows);
                return Ok(Column::new(&self.name, ids(host, &profiles)?));
            }
            Source::Ids => return Ok(Column::new(&self.name, ids(file, rows)?)),
            Source::Attribute(number) => Some(file.catalogue()?.column(number)?),
            Source::Tag(_) | Source::Measure => None,
        };
        let slots = rows.iter().map(|&row| self.window.slot(row));
        match (&self.cells, column.map(|column| column.storage)) {
            (_, Some(Storage::Texts(texts))) => {
                Ok(Column::new(&self.name, texts_by_row(&texts, rows)?))
            }
            (Cells::Keys(keys), storage) => {
                let domain = match storage {
                    Some(Storage::Slices(slices)) => slices.domain,
                    _ => self.measured.as_ref().map_or(Domain::Flag, Measured::domain),
                };
                let region = column.map_or(file.container().whole(), |column| column.region);
                let values = numbers(domain, slots.map(|slot| keys[slot]));
                Ok(Column::new(&self.name, values.ok_or_else(|| region.damaged(Damage::Range))?))
            }
            (Cells::Codes(codes), Some(Storage::Dictionary(values))) => {
                let codes = Vec::from_iter(slots.map(|slot| codes[slot]));
                Ok(Column::new(&self.name, texts(&values, &codes)?))
            }
            (Cells::Lists { items, bounds }, Some(Storage::Dictionary(values))) => {
                let (mut codes, mut ends) = (Vec::new(), Vec::with_capacity(rows.len()));
                for slot in slots {
                    codes.extend_from_slice(&items[bounds[slot]..bounds[slot + 1]]);
                    ends.push(codes.len());
                }
                let is_text = values.kind().is_text();
                let items = if is_text { texts(&values, &codes)? } else { dates(&values, &codes)? };
                Ok(Column::lists(&self.name, items, ends).expect("the ends count the items"))
            }
            _ => unreachable!("only a dictionary is decoded into codes"),
        }
    }
}

/// The id, and the columns that `names` stand for.
fn choose(
    file: &IndexFile,
    host: Option<&IndexFile>,
    known: &[(String, Source)],
    names: &[String],
) -> Result<Vec<(String, Source)>, IndexError> {
    let mut by_key = foldhash::HashMap::default();
    for column in known {
        by_key.insert(fold(&column.0), column);
    }
    by_key.entry("@id".into()).or_insert(&known[0]);
    let mut columns = vec![known[0].clone()];
    for name in names {
        let key = fold(name);
        let column = match by_key.get(&key) {
            Some(&column) => column.clone(),
            None => match file.catalogue()?.tag(&key).next().transpose()? {
                Some((tags, tag)) => (tags.spelling(tag)?.into(), Source::Tag(key.to_string())),
                None if let Some(host) = host => {
                    return Err(unknown_column(host, file, name)?.into());
                }
                None if Measured::is_named(file, name)? => (name.clone(), Source::Measure),
                None => return Err(unknown_name(file, name)?.into()),
            },
        };
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    Ok(columns)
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

fn ids(file: &IndexFile, rows: &[u32]) -> Result<Values, FileError> {
    let map = file.ids()?;
    let Some(texts) = map.texts() else {
        let numbers = map.numbers(rows)?.into_iter().flatten();
        return Ok(Values::Unsigned(numbers.map(Some).collect()));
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

fn dates(values: &Dictionary<'_>, codes: &[Code]) -> Result<Values, FileError> {
    look_up(values, codes, |code| values.date(u64::from(code - 1))).map(Values::Dates)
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
