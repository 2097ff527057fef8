//! Combines columns of nearly unique text, row by row.

use std::collections::BTreeMap;

use super::rows::{RowBits, for_each_kept};
use super::{Moves, Piece, Role};
use crate::index::layout::{
    Dictionary, NewText, Provenance, Storage, TextColumn, are_few, suits_text_column,
    write_text_column,
};
use crate::value::texts::Texts;
use crate::{FileError, Kind};

/// `None` if a dictionary suits the result better. Each piece has at most one text for a row.
pub(super) fn combine(
    pieces: &[&Piece<'_>],
    kind: Kind,
    provenance: Provenance,
    rows: u32,
) -> Result<Option<Vec<u8>>, FileError> {
    let (mut most_distinct, mut valued) = (0, 0);
    for piece in pieces {
        let kept = u64::from(piece.present.len() - piece.lost.len());
        most_distinct += piece.column.distinct_values().unwrap_or(0).min(kept);
        valued += kept;
    }
    if !suits_text_column(most_distinct, valued, rows) {
        return Ok(None);
    }
    if let Some(bytes) = patch(pieces, kind, provenance, rows)? {
        return Ok(Some(bytes));
    }
    let mut cells = vec![Cell::default(); rows as usize];
    let texts = gather(pieces, |row, cell| cells[row as usize] = cell)?;
    let text = |row: u32| texts.get(cells[row as usize].code);
    let precedence = |row: u32| cells[row as usize].precedence.into();
    Ok(write_text_column(kind, provenance, rows, text, precedence))
}

/// The result, if it is an edited column that is stored by row and has few changes.
fn patch(
    pieces: &[&Piece<'_>],
    kind: Kind,
    provenance: Provenance,
    rows: u32,
) -> Result<Option<Vec<u8>>, FileError> {
    let [old, given @ ..] = pieces else { return Ok(None) };
    let (Storage::Texts(column), Role::Edited, Moves::Stay) =
        (&old.column.storage, old.part.role, &old.part.moves)
    else {
        return Ok(None);
    };
    let given_rows: usize = given.iter().map(|piece| piece.present.len() as usize).sum();
    if column.kind() != kind || !are_few(old.lost.len() as usize + given_rows, rows) {
        return Ok(None);
    }
    let mut cells = Vec::new();
    let texts = gather(given, |row, cell| cells.push((row, cell)))?;
    let mut changes =
        BTreeMap::from_iter(old.lost.rows_after(0).map(|row| (row, NewText::default())));
    for (row, Cell { code, precedence }) in cells {
        changes.insert(row, NewText { text: texts.get(code).to_owned(), precedence });
    }
    let mut present = RowBits::new(rows);
    pieces.iter().for_each(|piece| present.add(piece, &piece.present));
    column.patched(&changes, &present.0, provenance, rows)
}

/// Gives `put` the cell of each row of the result that has a value, and returns the cells' texts.
/// A row's last cell counts.
fn gather(pieces: &[&Piece<'_>], put: impl FnMut(u32, Cell)) -> Result<Texts, FileError> {
    let mut gathered = Gathered { texts: Texts::from_iter([""]), put, next_precedence: 0 };
    for piece in pieces {
        match &piece.column.storage {
            Storage::Dictionary(values) => gathered.add_dictionary(piece, values)?,
            Storage::Texts(texts) => gathered.add_texts(piece, texts)?,
            Storage::Slices(_) => {}
        }
    }
    Ok(gathered.texts)
}

struct Gathered<P> {
    /// The first is empty, for the rows without a value.
    texts: Texts,
    put: P,
    next_precedence: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    code: u32,
    /// Earlier pieces come first, and within one a value's usual spelling before its variants.
    precedence: u32,
}

impl<P: FnMut(u32, Cell)> Gathered<P> {
    fn push(&mut self, text: &str) -> u32 {
        self.texts.push(text);
        self.texts.len() as u32 - 1
    }

    fn take_precedence(&mut self) -> u32 {
        self.next_precedence = self.next_precedence.saturating_add(1);
        self.next_precedence
    }

    fn add_dictionary(
        &mut self,
        piece: &Piece<'_>,
        values: &Dictionary<'_>,
    ) -> Result<(), FileError> {
        // The variants come last, and so overwrite the usual spelling.
        for position in 0..values.len() + values.variant_count() {
            let (spelling, members) = match position.checked_sub(values.len()) {
                None => (values.spelling(position)?, values.members(position)?),
                Some(variant) => values.variant(variant).map(|it| (it.spelling, it.members))?,
            };
            let cell = Cell { code: self.push(spelling), precedence: self.take_precedence() };
            let members = members.load_once(piece.part.file)?;
            for_each_kept(piece, &members, |row| (self.put)(row, cell));
        }
        Ok(())
    }

    fn add_texts(&mut self, piece: &Piece<'_>, texts: &TextColumn<'_>) -> Result<(), FileError> {
        let rows = texts.rows().min(piece.part.file.rows());
        let moved = |row| piece.part.moves.apply(row).filter(|_| !piece.lost.contains(row));
        let (mut reader, mut precedences) = (texts.reader()?, vec![0; texts.rows() as usize]);
        for row in texts.rows_by_value()? {
            precedences[row as usize] = self.take_precedence();
        }
        for (row, precedence) in (0..rows).zip(precedences) {
            let Some(new_row) = moved(row) else { continue };
            let text = reader.text(row)?;
            if !text.is_empty() {
                let code = self.push(text);
                (self.put)(new_row, Cell { code, precedence });
            }
        }
        Ok(())
    }
}
