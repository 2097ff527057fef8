//! Rows of totals at the end of a table.

use std::fmt;
use std::str::FromStr;

use super::column::RawColumn;
use super::location::LineMap;
use super::scalar::is_placeholder;
use super::{IngestError, NotationError, Problem, numerals};
use crate::index::write::stage::{IdList, Profiles};
use crate::value::text::{fold, trim};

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
    starts: &[u32],
    lines: &LineMap,
) -> Result<(), IngestError> {
    let is_plain = |text: &str| label(text) == Some(Label::Plain);
    let mut labelled = Vec::new();
    if let IdList::Texts(ids) = &profiles.ids
        && let Some(row) = ids.texts().iter().position(is_plain)
        && let Some(record) = profiles.rows.iter().position(|other| other as usize == row)
    {
        labelled.push((record as u32, ids.texts().get(row as u32)));
    }
    labelled.extend(columns.iter().take(2).filter_map(|column| column.find(is_plain)));
    for (record, label) in labelled {
        let start = starts[starts.partition_point(|&start| start <= record) - 1];
        let mut checks = Vec::new();
        for column in columns.iter().filter(|_| record - start > 1) {
            let cell = column.filled_cells().find(|&(other, _)| other >= record);
            if let Some((_, total)) =
                cell.filter(|it| it.0 == record && it.1.contains(char::is_numeric))
            {
                checks.push(column.sums_to(total, start..record));
            }
        }
        if !checks.is_empty() && !checks.contains(&false) {
            return Err(
                Problem::TotalAmongRows { label: label.to_owned() }.at(lines.locate(record))
            );
        }
    }
    Ok(())
}

/// Whether `total` is the sum of `terms`, each with the number of times that it occurs.
pub(super) fn is_sum<'a>(total: &str, terms: impl Iterator<Item = (&'a str, u64)> + Clone) -> bool {
    [false, true].into_iter().any(|has_decimal_comma| {
        let number = |text: &str| {
            let amount =
                text.trim_matches(|mark: char| "$€£¥".contains(mark) || mark.is_whitespace());
            let number: f64 = numerals::plain(amount, has_decimal_comma)?.parse().ok()?;
            number.is_finite().then_some(number)
        };
        let (mut sum, mut size) = (0.0, 0.0);
        for (term, count) in terms.clone() {
            let product = number(term).unwrap_or(0.0) * count as f64;
            (sum, size) = (sum + product, size + product.abs());
        }
        // The program that wrote the total added floats too, in an order of its own.
        number(total).is_some_and(|total| (total - sum).abs() <= size * 1e-12)
    })
}
