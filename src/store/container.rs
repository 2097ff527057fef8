//! A header, a table of sections, their bytes, and a checksum for each block of all that.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};

use super::bytes::CACHE_LINE;
use super::{Bytes, Damage, FileError, FileProblem, Record, RecordWriter};

/// The high bit and the line ends show when a transfer treated the file as text.
const MAGIC: [u8; 8] = *b"\x89EWAH\r\n\x1a";
const BLOCK: usize = 1 << 16;

/// What one of our files holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// A [`TagIndex`](crate::TagIndex).
    Index = 1,
    /// A [`Bitmap`](crate::Bitmap), in [`Format::Ewah`](crate::bitmap::Format::Ewah).
    Bitmap = 2,
    /// A [`Filter`](crate::filter::Filter) of any kind.
    Filter = 3,
}

impl FileKind {
    /// What a file that starts with these bytes holds. It takes the first 32.
    ///
    /// # Errors
    ///
    /// [`FileProblem::NotOurs`] if ewah did not write the file, and other problems if it did but
    /// the header is damaged or from a newer release.
    pub fn of(start: &[u8]) -> Result<Self, FileError> {
        Header::read(start).and_then(Header::kind).map_err(|problem| FileError::new(None, problem))
    }

    /// The format version that is written, and the latest that is read.
    fn version(self) -> u32 {
        match self {
            Self::Index => 2,
            Self::Bitmap | Self::Filter => 1,
        }
    }

    fn from_code(code: u16) -> Option<Self> {
        [Self::Index, Self::Bitmap, Self::Filter].into_iter().find(|&kind| kind as u16 == code)
    }
}

/// Prints a noun, such as `index`; with `{:#}`, its article too.
impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (article, noun) = match self {
            Self::Index => ("an", "index"),
            Self::Bitmap => ("a", "bitmap"),
            Self::Filter => ("a", "filter"),
        };
        if f.alternate() { write!(f, "{article} {noun}") } else { f.pad(noun) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    kind: u16,
    sections: u16,
    /// The bytes that the block checksums cover. The checksums follow them.
    covered: u64,
    reserved: u32,
    checksum: u32,
}

impl Header {
    const SIZE: usize = size_of::<Self>();

    fn read(bytes: &[u8]) -> Result<Self, FileProblem> {
        if !bytes.iter().zip(&MAGIC).all(|(found, magic)| found == magic) {
            return Err(FileProblem::NotOurs);
        }
        let header: Self = bytes.get(..Self::SIZE).map(bytemuck::pod_read_unaligned).ok_or(
            FileProblem::WrongLength { expected: Self::SIZE as u64, found: bytes.len() as u64 },
        )?;
        // A later version may lay out the rest of the header differently.
        let supported = FileKind::from_code(header.kind).unwrap_or(FileKind::Index).version();
        if header.version > supported {
            Err(FileProblem::NewerVersion { found: header.version, supported })
        } else if header.checksum != header.expected_checksum() || header.version == 0 {
            Err(FileProblem::Checksum { offset: 0 })
        } else {
            Ok(header)
        }
    }

    fn kind(self) -> Result<FileKind, FileProblem> {
        FileKind::from_code(self.kind).ok_or(FileProblem::NewerEncoding { offset: 0 })
    }

    /// The length of the whole file, which must be of the `expected` kind.
    fn file_length(self, expected: FileKind) -> Result<u64, FileProblem> {
        match self.kind()? {
            found if found != expected => Err(FileProblem::WrongKind { expected, found }),
            _ => Ok(self.covered.saturating_add(self.covered.div_ceil(BLOCK as u64) * 4)),
        }
    }

    fn expected_checksum(&self) -> u32 {
        crc32fast::hash(&bytemuck::bytes_of(self)[..Self::SIZE - size_of::<u32>()])
    }
}

/// A section's role and the way it is encoded, which together say how to read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SectionId {
    pub(crate) role: u16,
    pub(crate) encoding: u16,
}

/// Whether a reader that does not know a section must refuse the file.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Skippable = 0,
    Required = 1,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Section {
    id: SectionId,
    flags: u32,
    offset: u64,
    length: u64,
}

/// An opened file. Each block's checksum is checked when the block is first read.
pub(crate) struct Container {
    bytes: Bytes,
    path: Option<PathBuf>,
    covered: usize,
    sections: Vec<Section>,
    /// One bit a block. The bytes never change, so no ordering is needed.
    checked: Box<[AtomicU64]>,
    /// How many of those bits are not set.
    unchecked: AtomicUsize,
}

impl Container {
    pub(crate) const HEADER_BYTES: u64 = Header::SIZE as u64;

    /// How long the file with this `header` is, for taking it out of a longer stream.
    pub(crate) fn stated_length(header: &[u8], kind: FileKind) -> Result<u64, FileError> {
        let length = Header::read(header).and_then(|header| header.file_length(kind));
        length.map_err(|problem| FileError::new(None, problem))
    }

    /// Checks the header and the section table, where every required section must be `known`.
    pub(crate) fn open(
        bytes: Bytes,
        path: Option<&Path>,
        kind: FileKind,
        known: &[SectionId],
    ) -> Result<Self, FileError> {
        let fail = |problem| FileError::new(path, problem);
        let header = Header::read(&bytes).map_err(fail)?;
        let blocks = header.covered.div_ceil(BLOCK as u64);
        let (expected, found) = (header.file_length(kind).map_err(fail)?, bytes.len() as u64);
        if expected != found {
            return Err(fail(FileProblem::WrongLength { expected, found }));
        }
        let mut container = Self {
            bytes,
            path: path.map(Path::to_owned),
            covered: header.covered as usize,
            sections: Vec::new(),
            checked: (0..blocks.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
            unchecked: AtomicUsize::new(blocks as usize),
        };
        let table_length = u64::from(header.sections) * size_of::<Section>() as u64;
        let table = container.whole().part(Header::SIZE as u64, table_length)?;
        container.sections = table.cast()?.to_vec();
        let is_required = |section: &&Section| section.flags & Need::Required as u32 != 0;
        match container.sections.iter().filter(is_required).find(|s| !known.contains(&s.id)) {
            Some(unknown) => Err(fail(FileProblem::NewerEncoding { offset: unknown.offset })),
            None => Ok(container),
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The whole file, once every block has been checked.
    #[inline]
    pub(crate) fn checked_bytes(&self) -> Option<&[u8]> {
        (self.unchecked.load(Relaxed) == 0).then(|| &*self.bytes)
    }

    /// A hash of the header and the blocks' checksums, which in turn stand for the blocks.
    #[cfg_attr(not(feature = "dataset"), allow(dead_code, reason = "it serves only storage"))]
    pub(crate) fn digest(&self) -> u64 {
        let (header, checksums) = (&self.bytes[..Header::SIZE], &self.bytes[self.covered..]);
        xxhash_rust::xxh3::xxh3_64(&[header, checksums].concat())
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn version(&self) -> u32 {
        bytemuck::pod_read_unaligned::<Header>(&self.bytes[..Header::SIZE]).version
    }

    pub(crate) fn optional_section(&self, id: SectionId) -> Result<Option<Region<'_>>, FileError> {
        let section = self.sections.iter().find(|section| section.id == id);
        section.map(|section| self.whole().part(section.offset, section.length)).transpose()
    }

    pub(crate) fn section(&self, id: SectionId) -> Result<Region<'_>, FileError> {
        self.optional_section(id)?.ok_or_else(|| self.whole().damaged(Damage::Missing))
    }

    /// Checks every block that has not been checked yet, and that every section is within them.
    pub(crate) fn check_all(&self) -> Result<(), FileError> {
        for section in &self.sections {
            self.whole().part(section.offset, section.length)?;
        }
        self.check(0..self.covered)
    }

    pub(crate) fn whole(&self) -> Region<'_> {
        Region { file: self, start: 0, length: self.covered }
    }

    #[inline]
    fn check(&self, bytes: Range<usize>) -> Result<(), FileError> {
        if !bytes.is_empty() {
            for block in bytes.start / BLOCK..=(bytes.end - 1) / BLOCK {
                if self.checked[block / 64].load(Relaxed) >> (block % 64) & 1 == 0 {
                    self.check_block(block)?;
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn check_block(&self, block: usize) -> Result<(), FileError> {
        let (covered, checksums) = self.bytes.split_at(self.covered);
        let start = block * BLOCK;
        let found = crc32fast::hash(&covered[start..self.covered.min(start + BLOCK)]);
        if checksums[block * 4..][..4] != found.to_le_bytes() {
            return Err(self.error(FileProblem::Checksum { offset: start as u64 }));
        }
        let bit = 1 << (block % 64);
        if self.checked[block / 64].fetch_or(bit, Relaxed) & bit == 0 {
            self.unchecked.fetch_sub(1, Relaxed);
        }
        Ok(())
    }

    fn error(&self, problem: FileProblem) -> FileError {
        FileError::new(self.path.as_deref(), problem)
    }
}

/// A range within a file. Its bytes can be had only through their checksums.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    file: &'a Container,
    start: usize,
    length: usize,
}

impl<'a> Region<'a> {
    pub(crate) fn start(self) -> u64 {
        self.start as u64
    }

    /// Where it starts in memory, which tells it from a region of another container.
    pub(crate) fn address(self) -> usize {
        self.file.bytes.as_ptr().addr() + self.start
    }

    pub(crate) fn len(self) -> u64 {
        self.length as u64
    }

    #[inline]
    pub(crate) fn part(self, offset: u64, length: u64) -> Result<Self, FileError> {
        match offset.checked_add(length) {
            Some(end) if end <= self.len() => {
                Ok(Self { start: self.start + offset as usize, length: length as usize, ..self })
            }
            _ => Err(self.damaged(Damage::Bounds)),
        }
    }

    #[inline]
    pub(crate) fn between(self, start: u64, end: u64) -> Result<Self, FileError> {
        self.part(start, end.checked_sub(start).ok_or_else(|| self.damaged(Damage::Order))?)
    }

    #[inline]
    pub(crate) fn bytes(self) -> Result<&'a [u8], FileError> {
        let range = self.start..self.start + self.length;
        self.file.check(range.clone())?;
        Ok(&self.file.bytes[range])
    }

    /// The bytes and, unchecked, up to 7 that follow, so that an integer can be loaded as a word.
    #[inline]
    pub(super) fn padded_bytes(self) -> Result<&'a [u8], FileError> {
        let (end, file) = (self.start + self.length, &*self.file.bytes);
        self.file.check(self.start..end)?;
        Ok(&file[self.start..file.len().min(end + size_of::<u64>() - 1)])
    }

    pub(crate) fn cast<T: Pod>(self) -> Result<&'a [T], FileError> {
        bytemuck::try_cast_slice(self.bytes()?).map_err(|_| self.damaged(Damage::Bounds))
    }

    pub(crate) fn text(self) -> Result<&'a str, FileError> {
        str::from_utf8(self.bytes()?).map_err(|_| self.damaged(Damage::Text))
    }

    pub(crate) fn record(self) -> Result<Record<'a>, FileError> {
        Record::read(self)
    }

    #[cold]
    pub(crate) fn damaged(self, damage: Damage) -> FileError {
        self.file.error(FileProblem::Inconsistent { offset: self.start(), damage })
    }

    /// Fails with `damage` unless a rule of the format holds.
    #[inline]
    pub(crate) fn require(self, holds: bool, damage: Damage) -> Result<(), FileError> {
        if holds { Ok(()) } else { Err(self.damaged(damage)) }
    }

    #[cold]
    pub(crate) fn newer_encoding(self) -> FileError {
        self.file.error(FileProblem::NewerEncoding { offset: self.start() })
    }
}

/// Lays out a file in memory, one section after another.
pub(crate) struct ContainerWriter {
    kind: FileKind,
    sections: Vec<Section>,
    out: Vec<u8>,
}

impl ContainerWriter {
    /// The table comes before the sections, so room for it is set aside.
    const MAX_SECTIONS: usize = 9;

    pub(crate) fn new(kind: FileKind) -> Self {
        let out = vec![0; Header::SIZE + Self::MAX_SECTIONS * size_of::<Section>()];
        Self { kind, sections: Vec::new(), out }
    }

    /// Makes room for this many more bytes.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        super::make_room(&mut self.out, bytes);
    }

    /// Adds a section whose bytes `write` appends.
    pub(crate) fn section<R>(
        &mut self,
        id: SectionId,
        need: Need,
        write: impl FnOnce(&mut Vec<u8>) -> R,
    ) -> R {
        assert!(self.sections.len() < Self::MAX_SECTIONS, "no room in the section table");
        let offset = self.out.len().next_multiple_of(CACHE_LINE);
        self.out.resize(offset, 0);
        let result = write(&mut self.out);
        let length = (self.out.len() - offset) as u64;
        self.sections.push(Section { id, flags: need as u32, offset: offset as u64, length });
        result
    }

    /// Adds a section that has these bytes.
    pub(crate) fn copy_section(&mut self, id: SectionId, need: Need, bytes: &[u8]) {
        self.section(id, need, |out| {
            super::make_room(out, bytes.len());
            out.extend_from_slice(bytes);
        });
    }

    /// Adds a required section that is one record.
    pub(crate) fn record<R>(
        &mut self,
        id: SectionId,
        write: impl FnOnce(&mut RecordWriter) -> R,
    ) -> R {
        self.section(id, Need::Required, |out| RecordWriter::append(out, write))
    }

    /// Ends the file with a required section that is too large to copy, whose `pieces` are multiples
    /// of 8 bytes. Gives `take` the whole file, in pieces that follow each other.
    pub(crate) fn finish_with<R>(
        mut self,
        id: SectionId,
        pieces: &[&[u8]],
        take: impl FnOnce(&[&[u8]]) -> R,
    ) -> R {
        self.section(id, Need::Required, |_| ());
        let length = pieces.iter().map(|piece| piece.len()).sum::<usize>();
        self.sections.last_mut().expect("it was just added").length = length as u64;
        self.write_front(self.out.len() + length);
        let covered = [&[&self.out[..]], pieces].concat();
        take(&[&covered[..], &[bytemuck::cast_slice(&checksums(&covered))]].concat())
    }

    fn write_front(&mut self, covered: usize) {
        let mut header = Header {
            magic: MAGIC,
            version: self.kind.version(),
            kind: self.kind as u16,
            sections: self.sections.len() as u16,
            covered: covered as u64,
            ..Header::zeroed()
        };
        header.checksum = header.expected_checksum();
        let front = [bytemuck::bytes_of(&header), bytemuck::cast_slice(&self.sections)].concat();
        self.out[..front.len()].copy_from_slice(&front);
    }

    pub(crate) fn finish(mut self) -> Container {
        let covered = self.out.len().next_multiple_of(8);
        self.out.resize(covered, 0);
        self.write_front(covered);
        let Self { sections, mut out, .. } = self;
        let checksums = checksums(&[&out]);
        out.reserve_exact(size_of_val(&checksums[..]) + CACHE_LINE);
        out.extend_from_slice(bytemuck::cast_slice(&checksums));
        let checked = checksums.chunks(64).map(|_| AtomicU64::new(u64::MAX)).collect();
        let (bytes, unchecked) = (Bytes::from_vec(out), AtomicUsize::new(0));
        Container { bytes, path: None, covered, sections, checked, unchecked }
    }
}

/// A checksum for each block of `pieces`, laid end to end.
fn checksums(pieces: &[&[u8]]) -> Vec<u32> {
    let (mut checksums, mut room) = (Vec::new(), 0);
    for mut rest in pieces.iter().copied() {
        while !rest.is_empty() {
            let so_far = if room == 0 { None } else { checksums.pop() };
            room = if room == 0 { BLOCK } else { room };
            let mut hasher = crc32fast::Hasher::new_with_initial(so_far.unwrap_or(0));
            let part;
            (part, rest) = rest.split_at(room.min(rest.len()));
            hasher.update(part);
            checksums.push(hasher.finalize());
            room -= part.len();
        }
    }
    checksums
}
