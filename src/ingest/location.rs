//! Where in the input a record came from.

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// A source, and a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's path, or the name given to a reader.
    pub source: String,
    /// Counted from 1. `None` if the whole source is meant.
    pub line: Option<u64>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

/// Each record's location. Records on consecutive lines take no memory.
#[derive(Default)]
pub(super) struct LineMap {
    sources: Vec<String>,
    stretches: Vec<Stretch>,
    /// The line that would extend the last stretch.
    next_line: Option<u64>,
}

/// The first of some records on consecutive lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stretch {
    record: u32,
    source: u32,
    line: u64,
}

impl LineMap {
    /// A map of just these records, in ascending order.
    pub(super) fn of(records: impl IntoIterator<Item = (u32, Location)>) -> Self {
        let mut lines = Self::default();
        for (record, Location { source, line }) in records {
            lines.begin_source(&source);
            lines.push(record, line.unwrap_or(0));
        }
        lines
    }

    /// The records' lines, for [`with_lines`](Self::with_lines).
    pub(super) fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.stretches)
    }

    /// Forgets the records, but not the sources.
    pub(super) fn clear(&mut self) {
        (self.stretches, self.next_line) = (Vec::new(), None);
    }

    /// Its sources, with records that it had before it was cleared.
    pub(super) fn with_lines(&self, bytes: &[u8]) -> Self {
        let stretches = bytemuck::pod_collect_to_vec(bytes);
        Self { sources: self.sources.clone(), stretches, next_line: None }
    }

    pub(super) fn begin_source(&mut self, name: &str) {
        self.sources.push(name.to_owned());
        self.next_line = None;
    }

    /// Notes the line of the next record, in the latest source.
    #[inline]
    pub(super) fn push(&mut self, record: u32, line: u64) {
        if self.next_line != Some(line) {
            self.stretches.push(Stretch { record, source: self.sources.len() as u32 - 1, line });
        }
        self.next_line = Some(line + 1);
    }

    /// The location of a record that was pushed.
    pub(super) fn locate(&self, record: u32) -> Location {
        let after = self.stretches.partition_point(|stretch| stretch.record <= record);
        let stretch = &self.stretches[after - 1];
        Location {
            source: self.sources[stretch.source as usize].clone(),
            line: Some(stretch.line + u64::from(record - stretch.record)),
        }
    }
}
