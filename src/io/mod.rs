//! Input as bytes: sources, decompression, lines, telling formats apart, and spilling.

#[cfg(feature = "decompress")]
pub(crate) mod decompress;
#[cfg(feature = "ingest")]
mod folder;
pub(crate) mod lines;
#[cfg(feature = "decompress")]
pub(crate) mod other_format;
#[cfg(feature = "decompress")]
pub(crate) mod source;
#[cfg(any(feature = "bulk", feature = "ingest"))]
pub(crate) mod spill;
