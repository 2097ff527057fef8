//! A line and its tally, as they are spilled: the tally and the length as LEB128, then the bytes.

/// The most bytes before a record's line.
pub(super) const MAX_HEADER_BYTES: usize = 20;

pub(super) struct Header {
    bytes: [u8; MAX_HEADER_BYTES],
    len: usize,
}

impl Header {
    #[inline(always)]
    pub(super) fn new(tally: u64, line_length: usize) -> Self {
        let mut header = Self { bytes: [0; _], len: 0 };
        header.push(tally);
        header.push(line_length as u64);
        header
    }

    #[inline(always)]
    fn push(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes[self.len] = number as u8 | 0x80;
            (self.len, number) = (self.len + 1, number >> 7);
        }
        self.bytes[self.len] = number as u8;
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// Takes a tally and its line off the front of `bytes`, if both are whole.
#[inline(always)]
pub(super) fn take<'a>(bytes: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    let mut rest = *bytes;
    let (tally, length) = (take_number(&mut rest)?, take_number(&mut rest)?);
    let line = rest.split_off(..length as usize)?;
    *bytes = rest;
    Some((tally, line))
}

#[inline(always)]
fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_read_back_only_when_it_is_whole() {
        for (tally, length) in [(1, 0), (127, 128), (128, 127), (1 << 35, 20_000), (u64::MAX, 1)] {
            let line = vec![0x80; length];
            let record = [Header::new(tally, length).as_bytes(), &line].concat();
            assert_eq!(take(&mut &record[..]), Some((tally, &line[..])));
            assert!((0..record.len()).all(|cut| take(&mut &record[..cut]).is_none()));
        }
    }
}
