//! Our own bitmap file: one record in the container that all our files share.

use super::words::{self, Canonical};
use super::{Fault, Source};
use crate::store::{Bytes, Container, ContainerWriter, SectionId};
use crate::{Bitmap, Damage, FileKind};

const BITMAP: SectionId = SectionId { role: 1, encoding: 1 };

pub(super) fn read(source: &mut Source<'_>) -> Result<(Bitmap, u64), Fault> {
    let mut bytes = Vec::new();
    source.append(Container::HEADER_BYTES, &mut bytes)?;
    let length = Container::stated_length(&bytes, FileKind::Bitmap)?;
    source.append(length.saturating_sub(Container::HEADER_BYTES), &mut bytes)?;
    let file = Container::open(Bytes::from_vec(bytes), None, FileKind::Bitmap, &[BITMAP])?;
    file.check_all()?;

    let mut record = file.section(BITMAP)?.record()?;
    let (size_in_bits, len): (u64, u64) = (record.number()?, record.number()?);
    let words = record.part()?;
    let bitmap = words::decode(words.cast()?, words.start())?;
    let agree = bitmap.len() == len && bitmap.max().is_none_or(|max| max < size_in_bits);
    words.require(agree, Damage::Disagreement)?;
    words.require(size_in_bits <= Bitmap::LIMIT, Damage::Range)?;
    Ok((bitmap, size_in_bits))
}

pub(super) fn bytes(stream: Canonical, len: u64) -> Vec<u8> {
    let mut file = ContainerWriter::new(FileKind::Bitmap);
    file.record(BITMAP, |record| {
        record.number(stream.size_in_bits);
        record.number(len);
        record.bytes(bytemuck::cast_slice(&stream.words));
    });
    drop(stream);
    file.finish().bytes().to_vec()
}
