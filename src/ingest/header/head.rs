//! Decides which rows of a table come before its data, or stops where that is in doubt.

use std::collections::HashSet;

use super::cells::{count_if_all, has_only_names, is_data, is_label, is_year};
use super::{header_index, is_vouched_for, title};
use crate::ingest::error::Fault;
use crate::ingest::rows::Row;
use crate::ingest::{Location, Options, TableProblem, Warning};

/// The title and the header of a table.
pub(in crate::ingest) struct Head {
    pub(in crate::ingest) title: Vec<Row>,
    /// Where the header starts, or the data if there is none.
    pub(in crate::ingest) line: u64,
    /// The first of them has the names. Blank ones count.
    pub(in crate::ingest) header_rows: usize,
}

impl Head {
    /// `sample` is the first rows that are not blank.
    pub(in crate::ingest) fn find(sample: &[Row], options: &Options) -> Result<Self, Fault> {
        let (title, table) = sample.split_at(header_index(sample, options));
        let Some((header, below)) = table.split_first().filter(|_| !options.lacks_header()) else {
            let header_rows = usize::from(!options.lacks_header());
            return Ok(Self { title: Vec::new(), line: 1, header_rows });
        };
        if !title.is_empty() && !title::is_sure(sample, title.len(), options) {
            let problem = TableProblem::TitleOrHeader { header_line: header.line };
            return Err(problem.on_line(title[0].line));
        }
        // What follows a repeat of the header is another file's.
        let own_rows = below.iter().take_while(|row| row.cells != header.cells).count();
        if !is_vouched_for(header, options)
            && let Some(cell) = sign_of_data(header, below)
        {
            return Err(TableProblem::HeaderOrData { cell: cell.clone() }.on_line(header.line));
        }
        let header_rows = match options.header_rows {
            Some(rows) => rows.get(),
            None => count_header_rows(header, &below[..own_rows], options)?,
        };
        Ok(Self { title: title.to_vec(), line: header.line, header_rows })
    }

    /// The warning that a title was skipped, if one was.
    pub(in crate::ingest) fn warning(&self, source: &str) -> Option<Warning> {
        let first = self.title.first()?;
        Some(Warning::SkippedTitle {
            title: first.cells.iter().find(|cell| !cell.is_empty())?.clone(),
            first: Location { source: source.to_owned(), line: Some(first.line) },
            header_line: self.line,
        })
    }
}

/// A cell of `header` that looks like data, unless another shows that the row is a header.
fn sign_of_data<'a>(header: &'a Row, below: &[Row]) -> Option<&'a String> {
    let mut cells = header.cells.iter().enumerate();
    if cells.clone().any(|(column, it)| is_label(it) && count_if_all(below, column, is_data) > 0) {
        return None;
    }
    let names_year =
        |column, cell| column > 0 && is_year(cell) && count_if_all(below, column, is_year) == 0;
    cells.find(|&(column, cell)| is_data(cell) && !names_year(column, cell)).map(|(_, cell)| cell)
}

fn count_header_rows(header: &Row, below: &[Row], options: &Options) -> Result<usize, Fault> {
    // Qualtrics ends its header with a row of these.
    let is_import_id = |cell: &String| cell.get(2..10) == Some("ImportId") && cell.starts_with('{');
    if let Some(index) = below.iter().take(2).position(|row| row.cells.iter().all(is_import_id)) {
        return Ok(index + 2);
    }
    match below.split_first() {
        // A schema says which columns are text, and a label in any other does not fit.
        Some((second, data)) if options.schema.is_none() && may_continue(header, second, data) => {
            Err(TableProblem::SecondHeaderRow.on_line(second.line))
        }
        _ => Ok(1),
    }
}

/// Whether `second` looks more like a part of `header` than like the `data` below it.
fn may_continue(header: &Row, second: &Row, data: &[Row]) -> bool {
    if second.cells.len() != header.cells.len() {
        return false;
    }
    let columns = || header.cells.iter().zip(&second.cells);

    // A survey's question spans the columns of its answers, and the respondent's have no answer.
    let is_answer = |(name, cell): (&String, &String)| {
        name.is_empty() && !cell.is_empty() || cell == "Response" || cell == "Open-Ended Response"
    };
    let has_answers = second.cells[0].is_empty()
        && data.iter().all(|row| !row.cells[0].is_empty())
        && columns().any(is_answer);

    let is_rule = second.cells.iter().all(|cell| cell.len() > 1 && cell.bytes().all(|b| b == b'-'));

    // Units stand above numbers, and nowhere else.
    let is_unit = |(column, cell): (usize, &String)| {
        (is_label(cell) || !cell.contains(char::is_alphanumeric))
            && count_if_all(data, column, is_data) > 1
    };
    let has_units = second.cells[0].is_empty()
        && second.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).all(is_unit);

    // Labels stand above numbers too, or spell the names again.
    let mut labels = HashSet::new();
    for (column, cell) in second.cells.iter().enumerate() {
        if is_label(cell) && count_if_all(data, column, is_data) > 1 {
            labels.insert(cell);
        }
    }
    let letters = |cell: &str| cell.to_lowercase().replace([' ', '_'], "");
    let repeats = columns().filter(|(name, it)| it.len() > 1 && letters(name) == letters(it));
    let respells_first = header.cells[0] != second.cells[0]
        && letters(&header.cells[0]) == letters(&second.cells[0]);
    let signs =
        labels.len() + repeats.count() + usize::from(respells_first && header.cells.len() > 1);
    let has_labels = has_only_names(second) && signs > 1;

    has_answers || is_rule || has_units || has_labels
}
