//! Combines columns of nearly unique text, row by row.

use super::Piece;
use super::rows::for_each_kept;
use crate::index::layout::{
    Dictionary, Provenance, Storage, TextColumn, suits_text_column, write_text_column,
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
    let mut gathered = Gathered::new(rows);
    for piece in pieces {
        match &piece.column.storage {
            Storage::Dictionary(values) => gathered.add_dictionary(piece, values)?,
            Storage::Texts(texts) => gathered.add_texts(piece, texts)?,
            Storage::Slices(_) => {}
        }
    }
    let Gathered { texts, cells, .. } = &gathered;
    let text = |row: u32| texts.get(cells[row as usize].code);
    let precedence = |row: u32| cells[row as usize].precedence.into();
    Ok(write_text_column(kind, provenance, rows, text, precedence))
}

struct Gathered {
    /// The first is empty, for the rows without a value.
    texts: Texts,
    /// By row of the result.
    cells: Vec<Cell>,
    next_precedence: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    code: u32,
    /// Earlier pieces come first, and within one a value's usual spelling before its variants.
    precedence: u32,
}

impl Gathered {
    fn new(rows: u32) -> Self {
        let cells = vec![Cell::default(); rows as usize];
        Self { texts: Texts::from_iter([""]), cells, next_precedence: 0 }
    }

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
            for_each_kept(piece, &members, |row| self.cells[row as usize] = cell);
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
            let text = reader.text(row)?;
            if let Some(row) = moved(row).filter(|_| !text.is_empty()) {
                self.cells[row as usize] = Cell { code: self.push(text), precedence };
            }
        }
        Ok(())
    }
}
