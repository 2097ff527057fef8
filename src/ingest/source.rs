//! What format a source is in.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::signature::{is_json, is_parquet, is_workbook};
use super::{Encoding, Options, OtherFormat, Problem};
use crate::io::decompress::{decompress, peek, peeked};
use crate::io::other_format::START_BYTES;
use crate::io::source::{Counted, Origin, Source, Stream};

/// Bytes that should be UTF-8, not yet validated.
pub(super) type Text<'a> = Box<dyn Read + Send + 'a>;

/// What an opened source holds.
/// Text comes with the encoding that it was converted from, if it was.
pub(super) enum Content<'a> {
    Csv(Text<'a>, Option<Encoding>),
    Json(Text<'a>, Option<Encoding>),
    Workbook(Stream<'a>),
    #[cfg(feature = "parquet")]
    Typed(super::batches::Typed<'a>),
}

impl<'a> Source<'a> {
    /// Opens the source and finds its format. Reading adds the bytes it takes to `consumed`.
    /// A stream that must be copied goes to `temp_dir`.
    pub(super) fn open(
        self,
        options: &Options,
        consumed: &'a AtomicU64,
        temp_dir: &Path,
    ) -> Result<Content<'a>, Problem> {
        let inner = match self.origin {
            Origin::Path(path) => {
                let file = peek(File::open(path)?, START_BYTES)?;
                let metadata = file.get_ref().1.metadata()?;
                if is_parquet(peeked(&file)) && metadata.is_file() {
                    consumed.fetch_add(metadata.len(), Ordering::Relaxed);
                    return parquet(|| Ok(file.into_inner().1));
                }
                Box::new(file)
            }
            Origin::Reader(reader) => reader,
            #[cfg(feature = "parquet")]
            Origin::Arrow(batches) => {
                return Ok(Content::Typed(super::batches::Typed::Arrow(batches)));
            }
        };
        let mut bytes = peek(decompress(Counted { inner, consumed })?, START_BYTES)?;
        if is_parquet(peeked(&bytes)) {
            // Parquet is read from its end, which a stream does not allow.
            return parquet(|| {
                let mut copy = tempfile::tempfile_in(temp_dir)?;
                io::copy(&mut bytes, &mut copy).map(|_| copy)
            });
        }
        if is_workbook(peeked(&bytes)) {
            return Ok(Content::Workbook(Box::new(bytes)));
        }
        if let Some(format) = OtherFormat::of(peeked(&bytes)) {
            return Err(Problem::NotData(format));
        }
        let marked = encoding_rs::Encoding::for_bom(peeked(&bytes)).map(|(it, _)| Encoding(it));
        // UTF-8 is validated instead of converted.
        let encoding = marked.or(options.encoding).filter(|it| it.0 != encoding_rs::UTF_8);
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding.map(|encoding| encoding.0))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(encoding.is_none())
            .build(bytes);
        let text = peek(text, START_BYTES)?;
        if peeked(&text).iter().take_while(|byte| !b"\r\n".contains(byte)).any(|&byte| byte == 0) {
            return Err(super::TableProblem::NulBytes.into());
        }
        let content = if is_json(peeked(&text)) { Content::Json } else { Content::Csv };
        Ok(content(Box::new(text), encoding))
    }
}

#[cfg(feature = "parquet")]
fn parquet<'a>(file: impl FnOnce() -> io::Result<File>) -> Result<Content<'a>, Problem> {
    Ok(Content::Typed(super::batches::Typed::Parquet(file()?)))
}

#[cfg(not(feature = "parquet"))]
fn parquet<'a>(_: impl FnOnce() -> io::Result<File>) -> Result<Content<'a>, Problem> {
    Err(Problem::NoParquet)
}
