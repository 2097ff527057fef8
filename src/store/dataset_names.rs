//! The names of a dataset's files. Whatever has another name is never read, replaced or deleted.
//!
//! They are here, below `dataset`, since whatever writes or reads other files must keep out of these.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// The folder within a dataset that holds its manifests.
pub(crate) const MANIFESTS: &str = "manifests";

/// 64 bits, written as 16 hexadecimal digits: a checksum, or the random mark of one writer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Token(pub(crate) u64);

impl Token {
    /// A forked process inherits its parent's random state, so its id and the time are mixed in.
    pub(crate) fn random() -> Self {
        Self(RandomState::new().hash_one((std::process::id(), SystemTime::now())))
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().map(Self).filter(|token| token.to_string() == text)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl From<Token> for String {
    fn from(token: Token) -> Self {
        token.to_string()
    }
}

impl TryFrom<String> for Token {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("expected 16 hexadecimal digits")
    }
}

/// The name of a part's file, which no other file ever gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct PartName {
    pub(crate) number: usize,
    /// The version that its writer started from.
    base: u64,
    pub(crate) writer: Token,
    /// Tells apart two tries at one part.
    serial: u32,
}

impl PartName {
    pub(crate) fn new(number: usize, base: u64, writer: Token) -> Self {
        Self { number, base, writer, serial: Token::random().0 as u32 }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.strip_prefix("part-")?.strip_suffix(".ewi")?.split('-');
        let name = Self {
            number: fields.next()?.parse().ok()?,
            base: fields.next()?.parse().ok()?,
            writer: Token::parse(fields.next()?)?,
            serial: u32::from_str_radix(fields.next()?, 16).ok()?,
        };
        (name.to_string() == text).then_some(name)
    }
}

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, base, writer, serial } = self;
        write!(f, "part-{number:05}-{base}-{writer}-{serial:08x}.ewi")
    }
}

impl From<PartName> for String {
    fn from(name: PartName) -> Self {
        name.to_string()
    }
}

impl TryFrom<String> for PartName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| {
            let name = crate::value::text::Quoted(&text);
            format!("{name} is not the name of a part within the dataset")
        })
    }
}

/// One of a dataset's files. It prints as its path within the dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    Manifest(u64),
    Part(PartName),
    /// A manifest that is being written, or a probe of the store.
    Draft(Token),
}

impl Name {
    /// The part or draft that has this name, directly in the dataset's folder.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix("draft-") {
            Some(rest) => Token::parse(rest.strip_suffix(".ewah-tmp")?).map(Self::Draft),
            None => PartName::parse(text).map(Self::Part),
        }
    }

    /// The version of the manifest that has this name within [`MANIFESTS`].
    pub(crate) fn parse_version(text: &str) -> Option<u64> {
        let digits = text.strip_prefix("version-")?.strip_suffix(".json")?;
        let is_ours = digits.len() == 12 && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().ok().filter(|&version| is_ours && version > 0)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manifest(version) => write!(f, "{MANIFESTS}/version-{version:012}.json"),
            Self::Part(name) => name.fmt(f),
            Self::Draft(token) => write!(f, "draft-{token}.ewah-tmp"),
        }
    }
}

/// The scheme and what follows it, if `path` is a URL.
pub(crate) fn split_url(path: &Path) -> Option<(&str, &str)> {
    let (scheme, rest) = path.to_str()?.split_once("://")?;
    // One letter is a drive.
    (scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        .then_some((scheme, rest))
}

/// Whether a dataset was committed in `folder`. A stray copy of a part does not make it one.
pub(crate) fn has_manifest(folder: &Path) -> bool {
    let mut entries = folder.join(MANIFESTS).read_dir().into_iter().flatten().map_while(Result::ok);
    entries.any(|entry| is_dataset_file(&entry.path()))
}

/// The dataset whose folder `path` is, or lies in.
pub(crate) fn dataset_around(path: &Path) -> Option<PathBuf> {
    let folder = if path.is_dir() { path } else { super::folder_of(path) };
    // A dataset's files lie no deeper than its manifests.
    let folder = folder.canonicalize().ok()?;
    folder.ancestors().take(2).find(|folder| has_manifest(folder)).map(Path::to_owned)
}

/// Whether `path` is named as a dataset's part, draft or manifest.
pub(crate) fn is_dataset_file(path: &Path) -> bool {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else { return false };
    let is_among_manifests = path.parent().is_some_and(|folder| folder.ends_with(MANIFESTS));
    Name::parse(name).is_some() || is_among_manifests && Name::parse_version(name).is_some()
}

/// Whether a system or a file manager puts entries of this name into any folder.
pub(crate) fn is_clutter(name: &str) -> bool {
    [".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"].contains(&name)
        || name.starts_with("._")
        || name.starts_with(".nfs")
}
