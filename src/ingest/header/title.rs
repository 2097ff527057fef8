//! Tells the titles and comments above a header from the header.

use super::cells::{has_data, has_only_names};
use crate::ingest::Options;
use crate::ingest::rows::Row;

const MAX_TITLE_ROWS: usize = 20;

/// The index in `sample` of the row that is most likely the header.
pub(in crate::ingest) fn header_index(sample: &[Row], options: &Options) -> usize {
    if options.lacks_header() || options.no_title {
        return 0;
    }
    let comments = count_comments(sample, options);
    comments + count_title_rows(&sample[comments..], options).unwrap_or(0)
}

/// Whether the rows above `header` can be nothing but a title. If not, the first of them may be
/// the header of one column, or a header with blank cells.
pub(super) fn is_sure(sample: &[Row], header: usize, options: &Options) -> bool {
    let (title, table) = sample.split_at(header);
    let width = table[0].cells.len();
    let is_padded = |row: &Row| row.cells.len() == width && width > 2;
    title.iter().all(|row| is_comment(row) || is_padded(row))
        || table[0].follows_blank
        || table[1..].iter().any(has_data)
        || super::is_vouched_for(&table[0], options)
}

fn is_comment(row: &Row) -> bool {
    row.cells[0].starts_with('#')
}

/// The leading rows that start with `#`, short of a header such as `#,name` or `# of orders,city`.
fn count_comments(sample: &[Row], options: &Options) -> usize {
    let count = sample.iter().take_while(|row| is_comment(row)).count();
    let Some(next) = sample.get(count) else { return 0 };
    let fits =
        |row: &Row| row.cells.len() == next.cells.len() && row.filled() * 2 > row.cells.len();
    let is_prose = |row: &Row| row.cells[0].starts_with("# ") || row.cells[0].starts_with("##");
    let is_above_header = has_only_names(next)
        && (count > 1 || next.follows_blank || sample[count + 1..].iter().any(has_data));
    let is_header = |row: &Row| {
        fits(row) && (options.names_any(&row.cells) || !(is_prose(row) && is_above_header))
    };
    // Rows of data may start with `#` too, so the header is the first of those that fit.
    count - sample[..count].iter().rev().take_while(|row| is_header(row)).count()
}

/// The rows above the first full one, if that reads as a header and they as a title.
fn count_title_rows(sample: &[Row], options: &Options) -> Option<usize> {
    let widths = sample.iter().map(|row| row.cells.len());
    let width = widths.clone().max_by_key(|&it| widths.clone().filter(|&w| w == it).count())?;
    let is_full = |row: &Row| row.cells.len() == width && row.filled() * 2 > width;
    let count = sample.iter().take(MAX_TITLE_ROWS + 1).position(is_full)?;
    let (header, first_row) = (&sample[count], sample.get(count + 1)?);
    // An option that names a cell of the first row shows it to be the header.
    if !has_only_names(header)
        || options.names_any(&sample[0].cells) && !options.names_any(&header.cells)
    {
        return None;
    }
    let is_title = |row: &Row| match row.filled() {
        _ if header.follows_blank => true,
        // Data frames leave the first name blank.
        1 if width == 2 && row.cells.len() == 2 => !row.cells[0].is_empty(),
        1 => true,
        filled if filled * 2 > width => false,
        _ if row.cells.len() < width => true,
        // Labels of groups of columns can go, if no column loses its only name by that.
        _ => options.header_rows.is_none() && has_data(first_row) && names_all(header, row),
    };
    sample[..count].iter().all(is_title).then_some(count)
}

/// Whether `header` has a name of its own below each of the `labels`.
fn names_all(header: &Row, labels: &Row) -> bool {
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    for name in &header.cells {
        *counts.entry(name).or_default() += 1;
    }
    let mut columns = labels.cells.iter().zip(&header.cells);
    columns.all(|(label, name)| label.is_empty() || !name.is_empty() && counts[&**name] == 1)
}
