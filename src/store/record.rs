//! A record: byte strings, then the `u64` fields that describe them, then the count of fields.
//!
//! The fields come last so that a writer streams, and together so that a reader finds every part
//! by touching one block. Offsets count from the record's start, so it can be copied as bytes.

use super::{Damage, FileError, Region};

const WORD: usize = size_of::<u64>();

/// Reads a record's fields in the order they were written.
pub(crate) struct Record<'a> {
    body: Region<'a>,
    fields: std::slice::Iter<'a, u64>,
}

impl<'a> Record<'a> {
    pub(super) fn read(region: Region<'a>) -> Result<Self, FileError> {
        let words_before = |end: u64, count: u64| {
            let length = count.saturating_mul(WORD as u64);
            let start = end.saturating_sub(length);
            Ok((start, region.part(start, length)?.cast::<u64>()?))
        };
        let (fields_end, count) = words_before(region.len(), 1)?;
        let (body_end, fields) = words_before(fields_end, count[0])?;
        Ok(Self { body: region.part(0, body_end)?, fields: fields.iter() })
    }

    pub(crate) fn body(&self) -> Region<'a> {
        self.body
    }

    /// The next field, which must fit `T`.
    pub(crate) fn number<T: TryFrom<u64>>(&mut self) -> Result<T, FileError> {
        let field = self.fields.next().ok_or_else(|| self.body.damaged(Damage::Missing))?;
        T::try_from(*field).map_err(|_| self.body.damaged(Damage::Range))
    }

    /// The one of `choices` whose place the next field gives.
    pub(crate) fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T, FileError> {
        choices.get(self.number::<usize>()?).copied().ok_or_else(|| self.body.newer_encoding())
    }

    pub(crate) fn flag(&mut self) -> Result<bool, FileError> {
        self.choice(&[false, true])
    }

    /// A flag that older records end before, and that is then false.
    pub(crate) fn optional_flag(&mut self) -> Result<bool, FileError> {
        if self.is_at_end() { Ok(false) } else { self.flag() }
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.fields.as_slice().is_empty()
    }

    pub(crate) fn part(&mut self) -> Result<Region<'a>, FileError> {
        let (offset, length) = (self.number()?, self.number()?);
        self.body.part(offset, length)
    }
}

/// Appends a record to a buffer.
pub(crate) struct RecordWriter<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    fields: Vec<u64>,
}

impl RecordWriter<'_> {
    /// Appends the record that `write` describes to `out`, whose length is a multiple of 8.
    pub(crate) fn append<R>(out: &mut Vec<u8>, write: impl FnOnce(&mut RecordWriter) -> R) -> R {
        debug_assert!(out.len().is_multiple_of(WORD));
        let mut record = RecordWriter { start: out.len(), out, fields: Vec::new() };
        let result = write(&mut record);
        record.align();
        record.fields.push(record.fields.len() as u64);
        record.out.extend_from_slice(bytemuck::cast_slice(&record.fields));
        result
    }

    pub(crate) fn number(&mut self, field: u64) {
        self.fields.push(field);
    }

    pub(crate) fn choice<T: PartialEq>(&mut self, choices: &[T], chosen: T) {
        let place = choices.iter().position(|choice| *choice == chosen);
        self.number(place.expect("every choice is listed") as u64);
    }

    pub(crate) fn flag(&mut self, flag: bool) {
        self.number(flag.into());
    }

    /// Adds a part whose bytes `write` appends.
    pub(crate) fn part<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        self.align();
        let offset = self.out.len();
        let result = write(self.out);
        self.fields
            .extend([offset - self.start, self.out.len() - offset].map(|field| field as u64));
        result
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.part(|out| out.extend_from_slice(bytes));
    }

    fn align(&mut self) {
        self.out.resize(self.out.len().next_multiple_of(WORD), 0);
    }
}
