//! Rows of totals at the end of a table.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::column::RawColumn;
use super::location::LineMap;
use super::scalar::is_placeholder;
use super::{IngestError, NotationError, Problem, numerals};
use crate::index::write::stage::{IdList, Profiles};
use crate::value::text::{fold, trim};

/// The label of a total among the rows is looked for in the id, and in this many columns.
pub(super) const LABELLED_COLUMNS: usize = 2;

/// What a source's last row is. It parses from `keep` or `skip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastRow {
    /// It is a profile.
    Keep,
    /// It is left out.
    Skip,
}

impl FromStr for LastRow {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "keep" => Ok(Self::Keep),
            "skip" => Ok(Self::Skip),
            _ => Err(NotationError::LastRow),
        }
    }
}

impl fmt::Display for LastRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Keep => "keep",
            Self::Skip => "skip",
        })
    }
}

/// How plainly a cell says that its row sums up the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// `Total`, or `Grand Totals (2 records)`.
    Plain,
    /// `Total spend`, but also `Total Recall`.
    Leading,
}

/// The first cell that is filled.
pub(super) fn first_filled<'a>(row: impl IntoIterator<Item = &'a str>) -> &'a str {
    row.into_iter().map(str::trim).find(|cell| !cell.is_empty()).unwrap_or_default()
}

pub(super) fn label(cell: &str) -> Option<Label> {
    const LABELS: [&str; 18] = [
        "total",
        "totals",
        "grand total",
        "grand totals",
        "subtotal",
        "sum",
        "summe",
        "gesamt",
        "gesamtergebnis",
        "total général",
        "total general",
        "totale",
        "totaal",
        "итого",
        "合计",
        "总计",
        "合計",
        "總計",
    ];
    const STARTS: [u32; LABELS.len()] = {
        let (mut starts, mut label) = ([0; LABELS.len()], 0);
        while label < LABELS.len() {
            starts[label] = first_letters(LABELS[label].as_bytes());
            label += 1;
        }
        starts
    };
    const fn first_letters(text: &[u8]) -> u32 {
        u32::from_le_bytes([text[0], text[1], text[2], 0])
    }
    // Most cells are told by their first letters, which spares folding them.
    let cell = trim(cell);
    let start = cell.as_bytes().first_chunk::<3>()?.map(|byte| byte.to_ascii_lowercase());
    let may_match = !start.is_ascii() || STARTS.contains(&first_letters(&start));
    if cell.len() > 64 || !may_match {
        return None;
    }
    let cell = fold(cell);
    let words = cell.split([':', '：', '(']).next().unwrap_or_default().trim_end();
    if LABELS.contains(&words) {
        return Some(Label::Plain);
    }
    let leads = |label: &&str| words.strip_prefix(label).is_some_and(|rest| rest.starts_with(' '));
    LABELS.iter().any(leads).then_some(Label::Leading)
}

pub(super) fn is_plain_label(cell: &str) -> bool {
    label(cell) == Some(Label::Plain)
}

/// What a labelled last row is, if its cells show that. `is_sum` takes a cell and its position.
pub(super) fn judge(row: &[&str], is_sum: impl Fn(usize, &str) -> Option<bool>) -> Option<LastRow> {
    let filled = row.iter().map(|cell| cell.trim()).enumerate().filter(|(_, it)| !it.is_empty());
    let others = filled.skip(1).filter(|(_, cell)| !is_placeholder(cell));
    let (numbers, words): (Vec<_>, Vec<_>) =
        others.partition(|(_, it)| it.contains(char::is_numeric));
    // `Total,Paris` names a company, and a file of one column has nothing to sum.
    let is_profile = numbers.is_empty() && (!words.is_empty() || row.len() == 1);
    let mut checks = numbers.into_iter().filter_map(|(at, cell)| is_sum(at, cell)).peekable();
    if checks.peek().is_some() && checks.all(|agrees| agrees) {
        Some(LastRow::Skip)
    } else if is_profile || label(first_filled(row.iter().copied())) != Some(Label::Plain) {
        Some(LastRow::Keep)
    } else {
        None
    }
}

/// Refuses a row of totals that is not the last of its source, as in joined files or above a footer.
/// `starts` has each source's first record.
pub(super) fn check_among_rows(
    profiles: &Profiles,
    columns: &[RawColumn],
    starts: &[u64],
    lines: &LineMap,
) -> Result<(), IngestError> {
    let mut labelled = Vec::new();
    if let IdList::Texts(ids) = &profiles.ids
        && let Some(row) = ids.texts().iter().position(is_plain_label)
        && let Some(record) = profiles.rows.iter().position(|other| other as usize == row)
    {
        labelled.push((record as u32, ids.texts().get(row as u32)));
    }
    for column in columns.iter().take(LABELLED_COLUMNS) {
        labelled.extend(column.first_cells(is_plain_label).next());
    }
    for (record, label) in labelled {
        let is_sum = |column: &RawColumn, above: Range<u64>| {
            Ok(column.total_at(record).map(|total| {
                let mut sum = Sum::default();
                column.add_to(&mut sum, above.start as u32..record);
                sum.is(total)
            }))
        };
        if holds_sums(record.into(), starts, columns, is_sum)? {
            return Err(
                Problem::TotalAmongRows { label: label.to_owned() }.at(lines.locate(record))
            );
        }
    }
    Ok(())
}

/// Whether `record` has numbers, and each sums up its column in its source. `is_sum` is given the
/// records above it, and tells that for one column, if that has a number there.
pub(super) fn holds_sums(
    record: u64,
    starts: &[u64],
    columns: &[RawColumn],
    is_sum: impl Fn(&RawColumn, Range<u64>) -> Result<Option<bool>, Problem>,
) -> Result<bool, Problem> {
    let start = starts[starts.partition_point(|&start| start <= record) - 1];
    let mut has_sums = false;
    for column in columns.iter().filter(|_| record - start > 1) {
        match is_sum(column, start..record)? {
            Some(true) => has_sums = true,
            Some(false) => return Ok(false),
            None => {}
        }
    }
    Ok(has_sums)
}

/// The sum of some cells, and that of their sizes: with a decimal point, and with a decimal comma.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum([(f64, f64); 2]);

impl Sum {
    /// Adds a `term` that occurs `count` times.
    pub(super) fn add(&mut self, term: &str, count: u64) {
        for ((sum, size), has_decimal_comma) in self.0.iter_mut().zip([false, true]) {
            let product = amount(term, has_decimal_comma).unwrap_or(0.0) * count as f64;
            (*sum, *size) = (*sum + product, *size + product.abs());
        }
    }

    pub(super) fn is(self, total: &str) -> bool {
        // The program that wrote the total added floats too, in an order of its own.
        self.0.into_iter().zip([false, true]).any(|((sum, size), has_decimal_comma)| {
            amount(total, has_decimal_comma).is_some_and(|it| (it - sum).abs() <= size * 1e-12)
        })
    }
}

fn amount(text: &str, has_decimal_comma: bool) -> Option<f64> {
    let amount = text.trim_matches(|mark: char| "$€£¥".contains(mark) || mark.is_whitespace());
    let number: f64 = numerals::plain(amount, has_decimal_comma)?.parse().ok()?;
    number.is_finite().then_some(number)
}
