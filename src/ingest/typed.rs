//! Keeps the values of JSON and Parquet apart from CSV text that looks the same.
//!
//! Beside `2,5`, the text `1.234` is over a thousand, and the text `NULL` is missing. The JSON
//! number `1.234` and the JSON string `"NULL"` are what they say.

use crate::Bitmap;
use crate::index::write::stage::{Cells, Ints};
use crate::value::texts::Texts;

/// Gives the cells of the `typed` records codes of their own, and tells for each code whether it is
/// one of those.
pub(super) fn separate(typed: &Bitmap, texts: &mut Texts, cells: &mut Cells) -> Vec<bool> {
    let mut are_typed = Vec::new();
    if typed.is_empty() {
        return are_typed;
    }
    let (mut new_texts, mut new_codes) = (Texts::default(), Ints::default());
    let mut recoded = vec![[None; 2]; texts.len()];
    let mut typed = typed.iter().peekable();
    cells.for_each(|record, code| {
        while typed.next_if(|&earlier| earlier < u64::from(record)).is_some() {}
        let is_typed = typed.peek() == Some(&u64::from(record));
        new_codes.push(*recoded[code as usize][usize::from(is_typed)].get_or_insert_with(|| {
            new_texts.push(texts.get(code));
            are_typed.push(is_typed);
            are_typed.len() as u32 - 1
        }));
    });
    (*texts, cells.codes) = (new_texts, new_codes);
    are_typed
}
