//! Rows of totals at the end of a table.

use std::fmt;
use std::str::FromStr;

use super::{NotationError, numerals};
use crate::value::text::fold;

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

/// Whether the first cell that is filled says that the row sums up the others.
pub(super) fn is_labelled<'a>(row: impl Iterator<Item = &'a str>) -> bool {
    const LABELS: [&str; 17] = [
        "total",
        "totals",
        "grand total",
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
    let Some(label) = row.map(str::trim).find(|cell| !cell.is_empty()) else { return false };
    LABELS.contains(&fold(label).trim_end_matches([':', '：', ' ']))
}

/// What a labelled last row is, if its cells show that. `is_sum` takes a cell and its position.
pub(super) fn judge(row: &[&str], is_sum: impl Fn(usize, &str) -> Option<bool>) -> Option<LastRow> {
    let filled = row.iter().map(|cell| cell.trim()).enumerate().filter(|(_, it)| !it.is_empty());
    let (numbers, words): (Vec<_>, Vec<_>) =
        filled.skip(1).partition(|(_, cell)| cell.contains(char::is_numeric));
    if numbers.is_empty() {
        // `Total,Paris` names a company, and a file of one column has nothing to sum.
        return (!words.is_empty() || row.len() == 1).then_some(LastRow::Keep);
    }
    let mut checks = numbers.into_iter().filter_map(|(at, cell)| is_sum(at, cell)).peekable();
    (checks.peek().is_some() && checks.all(|agrees| agrees)).then_some(LastRow::Skip)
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
