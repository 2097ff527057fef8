//! Adds typed batches, whose columns keep their types.

use std::fs::File;

use super::Problem;
use super::collect::{Collector, Layout};
use super::column::RawColumn;
use super::error::Fault;
use super::task::{IdColumn, add_ids};
use super::typed_column::print;
use crate::arrow::{ColumnarError, ParquetFooter, StreamReader};
use crate::batch::{Batch, Column, Ids, Values};
use crate::index::write::stage::{self, Profiles};
use crate::io::source::RecordBatches;
use crate::sys::threads;
use crate::{IndexError, TagIndex};

/// Enough that a thread's share of them outweighs waking it.
const BATCHES_AT_ONCE: usize = 4;

/// A source whose columns have types.
pub(super) enum Typed<'s> {
    Parquet(File),
    Arrow(RecordBatches<'s>),
}

pub(super) type Batches<'s> = dyn Iterator<Item = Result<Batch, ColumnarError>> + Send + 's;

/// One thread's share of a round, in which some batches are added and the next are decoded.
enum Task<'a, 'c> {
    Decode(&'a mut Batches<'a>, &'a mut Vec<Result<Batch, ColumnarError>>),
    Ids(&'a mut Profiles),
    Column(usize, &'c mut RawColumn),
}

/// A batch, with the record number of its first row and each row's number in its file.
pub(super) struct Numbered {
    batch: Batch,
    pub(super) first: u32,
    pub(super) lines: Vec<u64>,
}

impl Collector<'_> {
    /// Adds a source's rows. Their numbers, from 1, stand for lines.
    pub(super) fn read_typed(
        &mut self,
        name: &str,
        source: Typed,
        mut report_rows: impl FnMut(u64) -> Result<(), Problem>,
    ) -> Result<(), Fault> {
        let mut reader = self.open_typed(name, source)?;
        let mut decoded = Vec::from_iter(reader.next());
        let Some(Ok(first)) = decoded.first() else {
            return decoded.into_iter().try_for_each(|it| it.map(drop).map_err(locate));
        };
        let headers = Vec::from_iter(first.columns().iter().map(|column| column.name().to_owned()));
        let mut layout = self.begin(name, &headers)?;
        if let Some(id) = &mut layout.id {
            id.is_typed = true;
        }
        let mut next_line = 1;
        while !decoded.is_empty() {
            let rows = decoded.iter().flatten().map(Batch::len).sum();
            self.make_room(rows, rows * headers.len())?;
            let (mut batches, mut first) = (Vec::new(), self.rows());
            for batch in decoded.drain(..) {
                let batch = batch.map_err(locate)?;
                let lines = Vec::from_iter(next_line..next_line + batch.len() as u64);
                next_line += batch.len() as u64;
                let (batch, lines) = self.keep_rows_with_ids(&layout, batch, lines);
                if first + lines.len() as u64 > TagIndex::MAX_PROFILES {
                    return Err(Problem::from(IndexError::TooManyProfiles).into());
                }
                for (record, &line) in (first as u32..).zip(&lines) {
                    self.lines.push(record, line);
                }
                let len = lines.len() as u64;
                batches.push(Numbered { batch, first: first as u32, lines });
                first += len;
            }
            self.add_round(&layout, &batches, &mut reader, &mut decoded)?;
            report_rows(self.rows_read())?;
        }
        self.forget_pages();
        Ok(())
    }

    /// The batches of `source`, in which a column that is not wanted holds only missing values.
    fn open_typed<'s>(
        &mut self,
        name: &str,
        source: Typed<'s>,
    ) -> Result<Box<Batches<'s>>, Problem> {
        let wants = |name: &str| self.roles.may_use(name) || self.roles.uses_within(name);
        Ok(match source {
            Typed::Parquet(file) => {
                let footer = ParquetFooter::read(file, &wants)?;
                if self.runs.is_none() {
                    return Ok(Box::new(footer.into_reader()?));
                }
                // The pages must fit before the rows can be measured.
                let pages = footer.page_bytes()?;
                self.make_room_for_pages(name, pages)?;
                let row_sizes = footer.row_sizes()?;
                let held = pages.saturating_add(row_sizes.least_bytes());
                let batch_bytes = self.make_room_for_pages(name, held)?;
                Box::new(footer.into_reader_within(&row_sizes, batch_bytes)?)
            }
            Typed::Arrow(stream) => {
                Box::new(StreamReader::open(stream, &wants)?.ok_or(Problem::Empty)?)
            }
        })
    }

    fn keep_rows_with_ids(
        &mut self,
        layout: &Layout,
        batch: Batch,
        lines: Vec<u64>,
    ) -> (Batch, Vec<u64>) {
        let Some(id) = layout.id.as_ref().filter(|_| self.options.skip_missing_ids) else {
            return (batch, lines);
        };
        let ids = print(&batch.columns()[id.position], &lines).0;
        let (mut rows, mut kept_lines) = (Vec::new(), Vec::new());
        for (row, (cell, line)) in ids.column(0).zip(lines).enumerate() {
            if id.is_missing(cell) {
                self.count_without_id(line);
            } else {
                rows.push(row);
                kept_lines.push(line);
            }
        }
        (if rows.len() == batch.len() { batch } else { take(&batch, &rows) }, kept_lines)
    }

    /// Of several faults it returns that of the first batch, and within it of the first column.
    fn add_round(
        &mut self,
        layout: &Layout,
        batches: &[Numbered],
        reader: &mut Batches,
        decoded: &mut Vec<Result<Batch, ColumnarError>>,
    ) -> Result<(), Fault> {
        let (held, ahead) = (self.held, self.blocks_ahead(BATCHES_AT_ONCE));
        let columns = layout.pick(&mut self.columns).into_iter();
        let mut tasks = vec![Task::Decode(reader, decoded), Task::Ids(&mut self.profiles)];
        tasks.extend(columns.map(|(position, column)| Task::Column(position, column)));
        let cells = batches.iter().map(|it| it.lines.len()).sum();
        let most = stage::threads_for_cells(tasks.iter().map(|_| cells));
        let faults = threads::map(most, tasks.into_iter(), |mut task| {
            if let Task::Decode(reader, decoded) = task {
                decoded.extend(reader.take(ahead));
                return None;
            }
            batches.iter().enumerate().find_map(|(number, numbered)| {
                let added = match &mut task {
                    Task::Ids(profiles) => add_typed_ids(profiles, numbered, layout.id.as_ref()),
                    Task::Column(position, column) => {
                        let values = &numbered.batch.columns()[*position];
                        column.append(values, numbered, held.kind(&column.name))
                    }
                    Task::Decode(..) => Ok(()),
                };
                Some((number, added.err()?))
            })
        });
        let earliest = faults.into_iter().flatten().min_by_key(|&(number, _)| number);
        earliest.map_or(Ok(()), |(_, fault)| Err(fault))
    }
}

fn locate(error: ColumnarError) -> Fault {
    match error.row() {
        Some(row) => Problem::from(error).on_line(row),
        None => error.into(),
    }
}

fn add_typed_ids(
    profiles: &mut Profiles,
    rows: &Numbered,
    id: Option<&IdColumn>,
) -> Result<(), Fault> {
    let Some(id) = id else {
        let next = u64::from(rows.first) + 1;
        return Ok(profiles.push_range(next..next + rows.lines.len() as u64)?);
    };
    let column = &rows.batch.columns()[id.position];
    // Text may need the rules for missing ids, and floats those for rounded ones.
    let is_plain = id.options.nulls.is_empty() && !matches!(column.values(), Values::Texts(_));
    if is_plain && let Ok(ids) = Ids::of(column) {
        return Ok(profiles.append(ids).map(drop)?);
    }
    add_ids(profiles, &print(column, &rows.lines).0, &IdColumn { position: 0, ..id.clone() })
}

/// Some of the rows of `batch`.
fn take(batch: &Batch, rows: &[usize]) -> Batch {
    fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
        positions.iter().map(|&position| values[position]).collect()
    }
    let take_column = |column: &Column| {
        let (mut at, mut ends) = (Vec::new(), Vec::new());
        for &row in rows {
            at.extend(column.positions(row));
            ends.push(at.len());
        }
        let values = match column.values() {
            Values::Flags(values) => Values::Flags(pick(values, &at)),
            Values::Ints(values) => Values::Ints(pick(values, &at)),
            Values::Unsigned(values) => Values::Unsigned(pick(values, &at)),
            &Values::Decimals { ref units, scale } => {
                Values::Decimals { units: pick(units, &at), scale }
            }
            Values::Floats(values) => Values::Floats(pick(values, &at)),
            Values::Dates(values) => Values::Dates(pick(values, &at)),
            Values::Times(values, zoning) => Values::Times(pick(values, &at), *zoning),
            Values::Texts(texts) => Values::Texts(at.iter().map(|&at| texts.get(at)).collect()),
            Values::Missing(_) => Values::Missing(at.len()),
        };
        match column.list_ends() {
            Some(_) => {
                Column::lists(column.name(), values, ends).expect("the ends count the items")
            }
            None => Column::new(column.name(), values),
        }
    };
    Batch::new(batch.columns().iter().map(take_column).collect()).expect("each has those rows")
}
