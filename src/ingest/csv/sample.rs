//! Splits the start of a source, to find out how it is laid out.

use super::split::{Cursor, GENERAL, Splitter, Stop, Syntax};
use crate::ingest::Quoting;
use crate::ingest::header::SAMPLE_ROWS;
use crate::ingest::rows::{Row, Rows};

/// The first rows of `text` that are not blank. `is_whole` says that no text follows it.
///
/// It never fails, since `syntax` may be a wrong guess and a title need not be well formed: a
/// malformed line is split without regard to quotes.
pub(in crate::ingest) fn sample(text: &str, is_whole: bool, syntax: Syntax) -> Vec<Row> {
    let (mut cells, mut sample) = (Rows::default(), Vec::<Row>::new());
    let mut splitter = Splitter::<GENERAL>::new(text, 1, is_whole, syntax, &mut cells);
    let mut follows_blank = false;
    while splitter.has_text() && sample.len() < SAMPLE_ROWS {
        let start = splitter.cursor;
        let row = match splitter.row() {
            Ok(row) => row,
            Err(Stop::NeedsMore(_)) if !is_whole && !sample.is_empty() => None,
            Err(_) => {
                let rest = &text[start.offset..];
                let length = super::lines_length(rest.as_bytes(), 1);
                splitter.seek(Cursor { offset: start.offset + length, line: start.line + 1 });
                unquoted_row(&rest[..length], start.line, syntax)
            }
        };
        let Some(row) = row else { break };
        let is_blank = row.filled() == 0;
        if !is_blank {
            sample.push(Row { follows_blank, ..row });
        }
        follows_blank = is_blank;
    }
    sample
}

fn unquoted_row(text: &str, line: u64, syntax: Syntax) -> Option<Row> {
    let syntax = Syntax { quoting: Some(Quoting::None), ..syntax };
    Splitter::<GENERAL>::new(text, line, true, syntax, &mut Rows::default()).row().ok()?
}
