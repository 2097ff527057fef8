use ewah::filter::FilterFile;
use ewah::index::{Attribute, LogSummary, Summary};
use ewah::ingest::Options;
use ewah::{Bitmap, Dataset, FileKind, InstructionSet, Query, Value, tag};

use super::describe;
use crate::cli::failure::{Result, Usage};
use crate::cli::index_file;
use crate::cli::input::Input;
use crate::cli::input_options::InputOptions;
use crate::cli::output::{self, Cell, Heading, Output};

/// Describe an index, a dataset, a filter or a bitmap file, and the vector instructions in use
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah info profiles.ewi")]
pub struct Info {
    /// An index, a dataset, a filter, a bitmap in the ewah format, or a data file to index on the fly
    file: Option<Input>,
    #[command(flatten)]
    options: InputOptions,
}

impl Info {
    pub fn run(self, output: &mut Output) -> Result {
        let program = [
            ("ewah", Cell::text(env!("CARGO_PKG_VERSION"))),
            ("instruction set", Cell::text(InstructionSet::in_use())),
        ];
        let Some(file) = &self.file else { return output.facts(program) };
        let opened = index_file::open(file)?;
        if let Some(kind @ (FileKind::Bitmap | FileKind::Filter)) = opened.kind {
            if self.options.to_options()? != Options::new() {
                return Err(Usage::OptionsForOther(file.to_string(), kind).into());
            }
            let facts = match kind {
                FileKind::Filter => Vec::from(filter_facts(&opened.filter()?)),
                _ => Vec::from(bitmap_facts(&opened.bitmap()?)),
            };
            return output.facts(program.into_iter().chain(facts));
        }
        let index = opened.index_or_build(&self.options)?.load()?;
        // CSV holds one table.
        if output.is_csv() {
            return list_attributes(&index, output);
        }
        let log = index.log_summary()?;
        let log_facts = log.as_ref().map(|log| log_facts(&index, log)).transpose()?;
        let facts = [
            ("format version", Cell::Count(index.format_version().into())),
            ("size", Cell::Bytes(index.size_in_bytes())),
            ("profiles", index.len().into()),
            ("clustered", Cell::Value(index.is_clustered().into())),
            ("id column", index.id_name().map(Cell::text).into()),
            ("input options", Options::stored_in(&index)?.map(Cell::text).into()),
            ("id map", Cell::Bytes(index.id_map_size()?)),
            ("tags", Cell::Count(index.tags()?.len() as u64)),
            ("saved tags", saved_tags(&index, output.is_terminal())?),
        ];
        let parts = Cell::Count(index.part_count() as u64);
        let dataset_facts = index.version().map(|it| [("parts", parts), ("version", it.into())]);
        let facts = program.into_iter().chain(facts).chain(dataset_facts.into_iter().flatten());
        output.facts(facts.chain(log_facts.into_iter().flatten()))?;
        if log.is_none() || !index.attributes()?.is_empty() {
            output.text("\n")?;
            list_attributes(&index, output)?;
        }
        let Some(log) = log else { return Ok(()) };
        output.text("\n")?;
        let is_terminal = output.is_terminal();
        let rows = (log.columns.iter())
            .map(|(column, summary)| Ok(column_row(column, summary, log.events, is_terminal)));
        output.table(&headings("event_column", "events"), rows)
    }
}

fn log_facts(index: &Dataset, log: &LogSummary) -> Result<[(&'static str, Cell); 7]> {
    let (time, event_id) = index.schema()?.events.map(|it| (it.time, it.event_id)).unzip();
    let (first, last) = log.span.clone().unzip();
    Ok([
        ("events", log.events.into()),
        ("profiles with events", log.profiles.into()),
        ("first event", first.into()),
        ("last event", last.into()),
        ("time column", time.map(Cell::text).into()),
        ("event id column", event_id.flatten().map(Cell::text).into()),
        ("event options", Options::stored_for_events(index)?.map(Cell::text).into()),
    ])
}

fn bitmap_facts(bitmap: &Bitmap) -> [(&'static str, Cell); 5] {
    [
        ("kind", Cell::text(FileKind::Bitmap)),
        ("members", bitmap.len().into()),
        ("smallest", bitmap.min().into()),
        ("largest", bitmap.max().into()),
        ("size in memory", Cell::Bytes(bitmap.size_in_bytes() as u64)),
    ]
}

fn filter_facts(filter: &FilterFile) -> [(&'static str, Cell); 7] {
    [
        ("kind", Cell::text(FileKind::Filter)),
        ("filter", Cell::text(filter.kind())),
        ("format version", Cell::Count(filter.format_version().into())),
        ("size", Cell::Bytes(filter.as_bytes().len() as u64)),
        ("keys", filter.len().into()),
        ("capacity", filter.capacity().into()),
        ("rate", Cell::Value(Value::Float(filter.rate()))),
    ]
}

/// The names as a query spells them. A terminal gets only the first few.
fn saved_tags(index: &Dataset, is_terminal: bool) -> Result<Cell> {
    const MOST_ON_TERMINAL: usize = 20;
    let tags = index.saved_tags()?;
    let shown = if is_terminal { tags.len().min(MOST_ON_TERMINAL) } else { tags.len() };
    let mut names = Vec::from_iter(tags[..shown].iter().map(|&name| tag(name).to_string()));
    if shown < tags.len() {
        let others = output::counted((tags.len() - shown) as u64, "other");
        names.push(format!("and {others}, which --json lists"));
    }
    Ok(joined(&names))
}

fn headings(column: &'static str, rows: &'static str) -> [Heading<'static>; 9] {
    use Heading::{Left, Right};
    [
        Left(column),
        Left("kind"),
        Right(rows),
        Right("values"),
        Right("size"),
        Right("missing"),
        Right("min"),
        Right("max"),
        Left("commonest"),
    ]
}

fn list_attributes(index: &Dataset, output: &mut Output) -> Result {
    let (everyone, is_terminal) = (index.select(Query::everyone())?, output.is_terminal());
    let attributes = index.attributes()?;
    let rows = attributes.iter().map(|attribute| {
        Ok(column_row(attribute, &everyone.summary(attribute.name())?, index.len(), is_terminal))
    });
    output.table(&headings("attribute", "profiles"), rows)
}

/// `rows` is the number of all profiles, or of all events.
fn column_row(attribute: &Attribute, summary: &Summary, rows: u64, is_terminal: bool) -> [Cell; 9] {
    const COMMONEST: usize = 3;
    let missing = (rows > 0).then(|| Cell::Share(summary.missing as f64 / rows as f64));
    let (min, max) = summary.range.clone().unzip();
    let mut commonest = Vec::new();
    for (value, count) in summary.commonest.iter().take(COMMONEST) {
        let value = if is_terminal { shortened(value) } else { value.to_string() };
        commonest.push(format!("{value} ({count})"));
    }
    [
        Cell::text(attribute.name()),
        Cell::text(describe(attribute.kind(), attribute.shape())),
        attribute.profiles().into(),
        attribute.distinct_values().into(),
        Cell::Bytes(attribute.size_in_bytes()),
        missing.into(),
        min.into(),
        max.into(),
        joined(&commonest),
    ]
}

fn shortened(value: &Value) -> String {
    const MOST_CHARACTERS: usize = 24;
    match value {
        Value::Text(text) if text.chars().nth(MOST_CHARACTERS).is_some() => {
            text.chars().take(MOST_CHARACTERS - 1).chain(['…']).collect()
        }
        _ => value.to_string(),
    }
}

fn joined(items: &[String]) -> Cell {
    if items.is_empty() { Cell::Missing } else { Cell::text(items.join(", ")) }
}
