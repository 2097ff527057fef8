//! What long work tells its caller while it runs.

/// How far a reader of data files, or a job on big files, has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// The rows that a reader has read so far. A job leaves this at 0.
    pub rows: u64,
    /// The bytes read so far, over all sources. Compressed sources count as they are stored. A job
    /// starts again from 0 at each stage.
    pub bytes: u64,
    /// What `bytes` will come to, unless some of them come from a stream.
    pub total_bytes: Option<u64>,
}

/// A part of the work of a reader or of a job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// A job reads the first source of an approximate intersection, to size its filter.
    Sizing,
    /// The sources are being read.
    #[default]
    Reading,
    /// A job counts what it set aside.
    Counting,
    /// A reader infers kinds and builds bitmaps.
    Indexing,
}
