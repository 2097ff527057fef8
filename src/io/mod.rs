//! Input as bytes: sources, decompression, lines, and telling formats apart.

#[cfg(feature = "decompress")]
pub(crate) mod decompress;
#[cfg(feature = "ingest")]
mod folder;
pub(crate) mod lines;
#[cfg(feature = "decompress")]
pub(crate) mod other_format;
#[cfg(feature = "decompress")]
pub(crate) mod source;
