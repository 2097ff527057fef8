//! Finds rows that were indexed, but may not be the profiles that they seem.

use super::Warning;
use super::column::RawColumn;
use super::location::LineMap;
use crate::Id;
use crate::index::batch::Profiles;
use crate::value::text::fold;

/// All the rows that were read.
pub(super) struct Doubts<'a> {
    pub(super) profiles: &'a Profiles,
    pub(super) id_name: Option<&'a str>,
    pub(super) columns: &'a [RawColumn],
    pub(super) lines: &'a LineMap,
}

impl Doubts<'_> {
    pub(super) fn warnings(&self) -> impl Iterator<Item = Warning> + use<> {
        [self.repeated_header(), self.respelled_id(), self.total_row()].into_iter().flatten()
    }

    /// Joining files with `cat` leaves their headers among the rows.
    fn repeated_header(&self) -> Option<Warning> {
        let is = |text: &str, name: &str| text.trim_start_matches('\u{feff}').trim() == name;
        let own_name = |column: &RawColumn| Some(column.find(|text| is(text, &column.name))?.0);
        let record = own_name(self.columns.iter().min_by_key(|column| column.distinct())?)?;
        let has_id_name = |name| is(&self.id(record).to_string(), name);
        (self.id_name.map_or(self.columns.len() > 1, has_id_name)
            && self.columns.iter().all(|column| own_name(column) == Some(record)))
        .then(|| Warning::RepeatedHeader { first: self.lines.locate(record) })
    }

    /// A program that takes ids for numbers writes `7.0`, or rounds them to `1.23457E+17`. It does
    /// so throughout, so the first rows show it.
    fn respelled_id(&self) -> Option<Warning> {
        const RECORDS: u32 = 1000;
        let is_respelled = |id: &str| {
            (id.ends_with(".0") || id.contains("E+") || id.contains("e+"))
                && id.replace(',', ".").parse::<f64>().is_ok()
        };
        (0..self.profiles.records().min(RECORDS)).find_map(|record| {
            let id = self.id(record).as_str().filter(|id| is_respelled(id))?.to_owned();
            Some(Warning::RespelledId { id, first: self.lines.locate(record) })
        })
    }

    /// A spreadsheet's last row may be its totals, which would count twice in every sum.
    fn total_row(&self) -> Option<Warning> {
        const LABELS: [&str; 8] =
            ["total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计"];
        let last = self.profiles.records().checked_sub(1)?;
        let id = self.id(last);
        let id = id.as_str().filter(|id| LABELS.contains(&fold(id).trim_end_matches(':')))?;
        Some(Warning::TotalRow { id: id.to_owned(), location: self.lines.locate(last) })
    }

    fn id(&self, record: u32) -> Id {
        self.profiles.ids.get(self.profiles.rows.get(record as usize))
    }
}
