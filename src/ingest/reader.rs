//! Drives sources through their parser into an index.

use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fmt};

use super::collect::Collector;
use super::csv::{BLOCKS_AT_ONCE, CsvReader};
use super::dialect::Dialect;
use super::error::Fault;
use super::held::Held;
use super::json;
use super::records::Records;
use super::source::{Content, Text};
use super::spool::{PartOptions, Runs, Spool};
use super::update::{Mode, Update};
use super::{Delimiter, Encoding, IngestError, Location, Options, Problem, Summary, Warning};
use super::{header, workbook};
use crate::dataset::Destination;
use crate::index::{Cancellation, Editable, IndexError};
use crate::sys::progress::{Progress, Stage};
use crate::{Dataset, Source, TagIndex};

/// Reads data files into a new index, or as changes to one.
///
/// ```no_run
/// use ewah::ingest::{Options, Reader};
///
/// let (index, summary) = Reader::new(&Options::new().id("user"))
///     .on_progress(|progress| eprintln!("{} rows", progress.rows))
///     .read(["january.csv", "february.csv"])?;
/// summary.warnings.iter().for_each(|warning| eprintln!("{warning}"));
/// index.save("profiles.ewi")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Reader<'a> {
    options: &'a Options,
    report: Box<dyn FnMut(Progress) + 'a>,
    progress: Progress,
    cancellation: Cancellation,
}

impl<'a> Reader<'a> {
    /// A reader that follows `options`.
    pub fn new(options: &'a Options) -> Self {
        let (progress, cancellation) = (Progress::default(), Cancellation::NEVER);
        Self { options, report: Box::new(|_| ()), progress, cancellation }
    }

    /// Calls `report` after each block of input, and when the stage changes.
    pub fn on_progress(mut self, report: impl FnMut(Progress) + 'a) -> Self {
        self.report = Box::new(report);
        self
    }

    /// Lets a token or its deadline stop the reader, which looks at it after each block of input.
    /// What has been read to its end is indexed to the end, or to the end of a dataset's part.
    pub fn cancellation(mut self, cancellation: &Cancellation) -> Self {
        self.cancellation = cancellation.clone();
        self
    }

    /// Indexes `sources` as one table, matching their columns by name.
    ///
    /// It makes one pass, and holds each column's distinct texts and one to four bytes a cell.
    ///
    /// # Errors
    ///
    /// If a source cannot be read, is malformed or does not suit the options. A bad row is never
    /// skipped. Titles, totals and empty rows are, with a [warning](Summary::warnings).
    pub fn read<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
    ) -> Result<(TagIndex, Summary), IngestError> {
        let Self { options: given, report, progress, cancellation } = self;
        let options = given.completed()?;
        let held = Held::nothing(&options);
        Reader { options: &options, report, progress, cancellation }
            .collect(given, &held, None, sources)?
            .build()
    }

    /// As [`read`](Self::read), for input of any size: it builds a dataset within a budget of memory.
    ///
    /// Kinds are inferred over all the input, and the answers, the summary and the errors are those
    /// of one index. Only the warning about spellings that became one value may differ: in a column
    /// with very many values, it finds just those that stand near each other.
    ///
    /// It makes one pass. What does not fit in memory goes to a temporary file, which takes a few
    /// bytes for each cell, and the text of those that are nearly unique.
    ///
    /// ```
    /// use ewah::Source;
    /// use ewah::dataset::Destination;
    /// use ewah::ingest::{Options, PartOptions, Reader};
    ///
    /// let csv = Source::reader("people", "user,age\n1001,31\n1002,45\n1003,NA\n".as_bytes());
    /// let parts = PartOptions::new().parts(2.try_into()?).memory(64 << 20);
    /// let (dataset, summary) =
    ///     Reader::new(&Options::new().id("user")).read_parts([csv], &parts, &Destination::memory())?;
    ///
    /// assert_eq!((dataset.part_count(), dataset.len()), (2, 3));
    /// assert_eq!(summary.columns[0].kind, ewah::Kind::Int);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), and a [`PartProblem`](super::PartProblem) if the memory or the
    /// disk is too small.
    pub fn read_parts<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        parts: &PartOptions,
        destination: &Destination,
    ) -> Result<(Dataset, Summary), IngestError> {
        self.spool(sources, parts)?.build(destination)
    }

    /// The first half of [`read_parts`](Self::read_parts), which reads `sources` to their end. The
    /// [second](Spool::build) can then be repeated, as [`Dataset::save_with`] may need.
    ///
    /// # Errors
    ///
    /// As for [`read_parts`](Self::read_parts), except for those of [`Spool::build`].
    pub fn spool<'s>(
        self,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        parts: &PartOptions,
    ) -> Result<Spool, IngestError> {
        let Self { options: given, report, progress, cancellation } = self;
        let options = given.completed()?;
        let (held, runs) = (Held::nothing(&options), Runs::new(parts, options.id_matching())?);
        let reader =
            Reader { options: &options, report, progress, cancellation: cancellation.clone() };
        Spool::new(reader.collect(given, &held, Some(runs), sources)?, cancellation)
    }

    /// A new snapshot of `index`, with the profiles of `sources` added or changed.
    ///
    /// A column that a row has replaces the profile's value, list or tags, and an empty cell clears
    /// them. Other attributes stay. Without an id column, rows are numbered on from the highest
    /// number ever used. The sources are read with the options [stored](Options::stored_in) in
    /// `index`, which the reader's own add to or override.
    ///
    /// With [`Options::events`] the rows are added to the log instead, and are read as its earlier
    /// ones were.
    ///
    /// It takes one pass over the sources and the attributes that they have, and copies the rest.
    /// `index` may be a [`Dataset`], of which only the parts that change are written anew.
    ///
    /// ```
    /// use ewah::Source;
    /// use ewah::ingest::{Options, Reader};
    ///
    /// let csv = |text: &'static str| [Source::reader("people", text.as_bytes())];
    /// let (old, _) = Reader::new(&Options::new().id("user")).read(csv("user,age,city\n7,31,Oslo"))?;
    /// let (new, _) = Reader::new(&Options::new()).update(&old, csv("user,age\n7,32\n8,45"))?;
    ///
    /// assert_eq!(new.select("age = 32 AND city = Oslo")?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), and if no kind holds a column's old and new values without loss.
    /// Also if a list of dates would lose items, since such a list is usually a history:
    /// [`append`](Self::append) adds to it, and [`replace`](Self::replace) rewrites it.
    pub fn update<'s, T: Editable + Into<Dataset>>(
        self,
        index: &T,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
    ) -> Result<(T, Summary), IngestError> {
        self.change(index, sources, Mode::Update)
    }

    /// As [`update`](Self::update), but a list of dates may lose items too.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), and if no kind holds a column's old and new values without loss.
    pub fn replace<'s, T: Editable + Into<Dataset>>(
        self,
        index: &T,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
    ) -> Result<(T, Summary), IngestError> {
        self.change(index, sources, Mode::Replace)
    }

    /// As [`update`](Self::update), but lists and tags keep their items and gain the new ones.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn append<'s, T: Editable + Into<Dataset>>(
        self,
        index: &T,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
    ) -> Result<(T, Summary), IngestError> {
        self.change(index, sources, Mode::Append)
    }

    fn change<'s, T: Editable + Into<Dataset>>(
        self,
        index: &T,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
        mode: Mode,
    ) -> Result<(T, Summary), IngestError> {
        let Self { options: given, report, progress, cancellation } = self;
        let update = Update::new(index, given)?;
        let reader = Reader { options: &update.options, report, progress, cancellation };
        update.finish(reader.collect(given, &update.held, None, sources)?, mode)
    }

    /// Reads all `sources`, in which every column that is named by `given` must occur.
    pub(super) fn collect<'c, 's>(
        mut self,
        given: &'c Options,
        held: &'c Held,
        runs: Option<Runs>,
        sources: impl IntoIterator<Item = impl Into<Source<'s>>>,
    ) -> Result<Collector<'c>, IngestError>
    where
        'a: 'c,
    {
        let mut collector = Collector::new(self.options, given, held)?;
        collector.runs = runs;
        let sources = expand(sources.into_iter().map(Into::into))?;
        let last = sources.len().checked_sub(1).ok_or(Problem::Empty)?;
        self.progress.total_bytes = total_size(&sources)?;
        for (place, source) in sources.into_iter().enumerate() {
            let name = source.name.clone();
            collector.partitions = source.partitions();
            self.read_source(source, place == last, &mut collector)
                .map_err(|fault| fault.in_source(&name))?;
            collector.end_source()?;
        }
        (self.report)(Progress { stage: Stage::Indexing, ..self.progress });
        Ok(collector)
    }

    fn read_source(
        &mut self,
        source: Source,
        is_last: bool,
        collector: &mut Collector,
    ) -> Result<(), Fault> {
        let name = source.name.clone();
        let consumed = AtomicU64::new(self.progress.bytes);
        let temp_dir = collector.runs.as_ref().map_or_else(env::temp_dir, Runs::folder);
        match source.open(self.options, &consumed, &temp_dir)? {
            Content::Csv(text, encoding) => {
                self.read_csv(name.clone(), text, encoding, &consumed, is_last, collector)
            }
            Content::Json(text, encoding) => {
                let read = |records: &mut Records| json::read(text, encoding, records);
                self.read_records(&name, read, &consumed, is_last, collector)
            }
            Content::Workbook(bytes) => {
                let (options, mut warnings) = (self.options, Vec::new());
                let read = |records: &mut Records| {
                    workbook::read(bytes, &name, options, records, &mut warnings)
                };
                self.read_records(&name, read, &consumed, is_last, collector)?;
                collector.warnings.append(&mut warnings);
                Ok(())
            }
            #[cfg(feature = "parquet")]
            Content::Typed(source) => {
                collector.read_typed(&name, source, |rows| self.advance(rows, &consumed))?;
                if is_last { Ok(collector.check_names()?) } else { Ok(()) }
            }
        }
    }

    fn advance(&mut self, rows: u64, consumed: &AtomicU64) -> Result<(), Problem> {
        (self.progress.rows, self.progress.bytes) = (rows, consumed.load(Ordering::Relaxed));
        (self.report)(self.progress);
        Ok(self.cancellation.check().map_err(IndexError::from)?)
    }

    fn read_records(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Records) -> Result<(), Fault>,
        consumed: &AtomicU64,
        is_last: bool,
        collector: &mut Collector,
    ) -> Result<(), Fault> {
        let mut report_rows = |rows| self.advance(rows, consumed);
        let mut records = Records::new(name, collector, &mut report_rows)?;
        read(&mut records)?;
        records.finish()?;
        if is_last {
            // Only now, since the last record may be the first to have a key.
            collector.check_names()?;
        }
        Ok(())
    }

    fn read_csv(
        &mut self,
        name: String,
        text: Text,
        encoding: Option<Encoding>,
        consumed: &AtomicU64,
        is_last: bool,
        collector: &mut Collector,
    ) -> Result<(), Fault> {
        let (dialect, text) = Dialect::sniff(text, self.options)?;
        collector.warnings.extend(dialect.head.warning(&name));
        let delimiter = dialect.syntax.delimiter;
        let (mut csv, headers) = CsvReader::open(text, dialect, encoding, self.options)?;
        let rows = csv.read()?;
        let names = match headers {
            Some(headers) => headers,
            None if rows.lines.is_empty() => return Err(Problem::Empty.into()),
            None => (0..rows.width).map(header::numbered).collect(),
        };
        let layout = collector.begin(&name, &names)?;
        if delimiter == Delimiter::SEMICOLON {
            collector.mark_semicolons(&layout);
        }
        if is_last {
            // Now rather than at the end, so that a slip does not cost the reading of a large file.
            collector.check_names()?;
        }
        let (mut blocks, mut has_rows) = (vec![rows], true);
        while has_rows {
            collector.add_blocks(&layout, &blocks)?;
            has_rows = csv.read_many(&mut blocks, collector.blocks_ahead(BLOCKS_AT_ONCE))?;
            self.advance(collector.rows_read(), consumed)?;
        }
        if let Some((line, count)) = csv.empty_rows() {
            let first = Location { source: name, line: Some(line) };
            collector.warnings.push(Warning::EmptyRows { count, first });
        }
        Ok(())
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("options", self.options).finish_non_exhaustive()
    }
}

/// The sources, with the data files of each folder in its place.
fn expand<'s>(sources: impl Iterator<Item = Source<'s>>) -> Result<Vec<Source<'s>>, IngestError> {
    let mut files = Vec::new();
    for source in sources {
        let name = source.name.clone();
        files.extend(source.expand().map_err(|error| Fault::from(error).in_source(&name))?);
    }
    Ok(files)
}

/// Also finds a file that is not there before any is read.
fn total_size(sources: &[Source]) -> Result<Option<u64>, IngestError> {
    sources.iter().try_fold(Some(0), |total: Option<u64>, source| {
        let size = source.size().map_err(|error| Fault::from(error).in_source(&source.name))?;
        Ok(total.zip(size).map(|(total, size)| total + size))
    })
}
