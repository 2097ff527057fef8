use ewah::filter::FilterFile;
use ewah::index::{Attribute, Selection};
use ewah::ingest::Options;
use ewah::{Bitmap, FileKind, InstructionSet, Query, TagIndex, Value, tag};

use super::describe;
use crate::failure::{Result, Usage};
use crate::index_file;
use crate::input::Input;
use crate::input_options::InputOptions;
use crate::output::{self, Cell, Heading, Output};

/// Describe an index, a filter or a bitmap file, and the vector instructions in use
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah info profiles.ewi")]
pub struct Info {
    /// An index, a filter, a bitmap in the ewah format, or a data file to index on the fly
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
        let index = opened.index_or_build(&self.options)?;
        // CSV holds one table.
        if output.is_csv() {
            return list_attributes(&index, output);
        }
        output.facts(program.into_iter().chain([
            ("format version", Cell::Count(index.format_version().into())),
            ("size", Cell::Bytes(index.as_bytes().len() as u64)),
            ("profiles", index.len().into()),
            ("clustered", Cell::Value(index.is_clustered().into())),
            ("id column", index.id_name().map(Cell::text).into()),
            ("input options", Options::stored_in(&index)?.map(Cell::text).into()),
            ("id map", Cell::Bytes(index.id_map_size())),
            ("tags", Cell::Count(index.tags()?.len() as u64)),
            ("saved tags", saved_tags(&index, output.is_terminal())?),
        ]))?;
        output.text("\n")?;
        list_attributes(&index, output)
    }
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
fn saved_tags(index: &TagIndex, is_terminal: bool) -> Result<Cell> {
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

fn list_attributes(index: &TagIndex, output: &mut Output) -> Result {
    use Heading::{Left, Right};
    let headings = [
        Left("attribute"),
        Left("kind"),
        Right("profiles"),
        Right("values"),
        Right("size"),
        Right("missing"),
        Right("min"),
        Right("max"),
        Left("commonest"),
    ];
    let (everyone, is_terminal) = (index.select(Query::everyone())?, output.is_terminal());
    let attributes = index.attributes()?;
    let rows = attributes.iter().map(|attribute| attribute_row(attribute, &everyone, is_terminal));
    output.table(&headings, rows)
}

fn attribute_row(
    attribute: &Attribute,
    everyone: &Selection,
    is_terminal: bool,
) -> Result<[Cell; 9]> {
    const COMMONEST: usize = 3;
    let (summary, profiles) = (everyone.summary(attribute.name())?, everyone.count());
    let missing = (profiles > 0).then(|| Cell::Share(summary.missing as f64 / profiles as f64));
    let (min, max) = summary.range.unzip();
    let mut commonest = Vec::new();
    for (value, count) in summary.commonest.iter().take(COMMONEST) {
        let value = if is_terminal { shortened(value) } else { value.to_string() };
        commonest.push(format!("{value} ({count})"));
    }
    Ok([
        Cell::text(attribute.name()),
        Cell::text(describe(attribute.kind(), attribute.shape())),
        attribute.profiles().into(),
        attribute.distinct_values().into(),
        Cell::Bytes(attribute.size_in_bytes()),
        missing.into(),
        min.into(),
        max.into(),
        joined(&commonest),
    ])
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
