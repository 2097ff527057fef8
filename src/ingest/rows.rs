//! A block of rows: what a format's parser hands to the columns.

/// Where a cell lies in [`Rows::text`].
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// A block is a few times the longest record at most, so its offsets fit.
    #[inline]
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub(super) fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    /// Whether quotes stand around it in `text`.
    #[inline]
    pub(super) fn is_quoted(self, text: &str) -> bool {
        let byte = |at: u32| text.as_bytes().get(at as usize);
        self.start > 0 && byte(self.start - 1) == Some(&b'"') && byte(self.end) == Some(&b'"')
    }

    /// The bytes as one integer, if they are at most 16 and `text` has that many from their start.
    /// The rest is filled with 0xff, which UTF-8 never holds, so distinct texts stay distinct.
    #[inline]
    pub(super) fn packed(self, text: &str) -> Option<u128> {
        const FILLERS: [u128; 17] = {
            let mut fillers = [0; 17];
            let mut length = 0;
            while length < 16 {
                fillers[length] = u128::MAX << (8 * length);
                length += 1;
            }
            fillers
        };
        let filler = FILLERS.get((self.end - self.start) as usize)?;
        let bytes = text.as_bytes().get(self.start as usize..)?.first_chunk()?;
        Some(u128::from_le_bytes(*bytes) | filler)
    }
}

/// A row that is looked at by itself, because it may be a title or a header.
#[derive(Clone)]
pub(super) struct Row {
    pub(super) line: u64,
    /// Trimmed.
    pub(super) cells: Vec<String>,
    pub(super) follows_blank: bool,
}

impl Row {
    pub(super) fn new<'a>(line: u64, cells: impl Iterator<Item = &'a str>) -> Self {
        let cells = cells.map(|cell| trim_cell(cell).to_owned()).collect();
        Self { line, cells, follows_blank: false }
    }

    /// How many cells are not blank.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Removes outer spaces, and the byte-order mark that joining files leaves in a first cell.
pub(super) fn trim_cell(cell: &str) -> &str {
    cell.trim_start_matches('\u{feff}').trim()
}

/// Rows of equal width, few enough to stay in cache while each column reads its cells.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) text: String,
    /// Row by row.
    pub(super) cells: Vec<Span>,
    /// The line on which each row starts.
    pub(super) lines: Vec<u64>,
    /// Cells in a row; 0 until there has been one.
    pub(super) width: usize,
}

impl Rows {
    /// `count` rows of the one cell `text`, which stand on no line of their own.
    pub(super) fn repeated(text: &str, count: usize) -> Self {
        let cells = vec![Span::new(0, text.len()); count];
        Self { text: text.to_owned(), cells, lines: vec![1; count], width: 1 }
    }

    /// Keeps the width.
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.lines.clear();
    }

    #[inline]
    pub(super) fn column(&self, place: usize) -> impl Iterator<Item = &str> {
        self.spans(place).map(|span| span.of(&self.text))
    }

    #[inline]
    pub(super) fn spans(&self, place: usize) -> impl Iterator<Item = Span> {
        self.cells.chunks_exact(self.width).map(move |row| row[place])
    }
}
