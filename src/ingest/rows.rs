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
    /// Keeps the width.
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.lines.clear();
    }

    pub(super) fn first_row(&self) -> impl Iterator<Item = &str> {
        self.cells[..self.width].iter().map(|span| span.of(&self.text))
    }

    pub(super) fn remove_first_row(&mut self) {
        self.cells.drain(..self.width);
        self.lines.remove(0);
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
