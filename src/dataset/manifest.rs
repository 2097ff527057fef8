//! The file that says which parts make up one version. `docs/dataset-format.md` specifies it.

use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Dataset, DatasetProblem};
use crate::index::{PartForm, Parts};
use crate::store::Bytes;
use crate::store::dataset_names::{PartName, Token};
use crate::value::text::relayed;
use crate::{FileError, FileProblem, TagIndex};

const FORMAT: u32 = 1;

/// The name of [`Id::part`](crate::Id::part).
const PARTITION: &str = "xxh3-64-range";

/// What follows the checksum's digits.
const END: &str = "\"\n}\n";

/// One version of a dataset.
#[derive(Clone)]
pub(super) struct Manifest {
    pub(super) version: u64,
    /// The last version that removed unreferenced files, or 0.
    pub(super) last_vacuum: u64,
    /// The writers of this version and of some before it, newest first.
    pub(super) writers: Vec<Token>,
    pub(super) template: TagIndex,
    pub(super) parts: Vec<Entry>,
}

/// What a manifest says of one part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    /// `None` if the part is the template.
    pub(super) file: Option<PartName>,
    pub(super) profiles: u64,
    pub(super) events: u64,
    pub(super) bytes: u64,
    pub(super) checksum: Option<Token>,
    /// The places, among the named attributes, of those without any value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) empty_attributes: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) empty_event_columns: Vec<usize>,
    /// Whether it has a tag that belongs to no column, even one without members.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_saved_tags: bool,
    /// Whether it stores its ids as text. The rows of every part then have ids of that type.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_text_ids: bool,
}

impl Entry {
    /// A part without profiles or tags.
    pub(super) const BLANK: Self = Self {
        file: None,
        profiles: 0,
        events: 0,
        bytes: 0,
        checksum: None,
        empty_attributes: Vec::new(),
        empty_event_columns: Vec::new(),
        has_saved_tags: false,
        has_text_ids: false,
    };

    /// Describes `index`, which is to be stored as `file` unless it is blank.
    pub(super) fn of(index: &TagIndex, file: PartName) -> Result<Self, FileError> {
        if is_blank(index)? {
            return Ok(Self::BLANK);
        }
        let empty_columns = |table: &TagIndex| -> Result<Vec<usize>, FileError> {
            let named = table.attributes()?.into_iter().filter(|it| !it.name().is_empty());
            Ok(named.enumerate().filter(|(_, it)| it.profiles() == 0).map(|(at, _)| at).collect())
        };
        Ok(Self {
            file: Some(file),
            profiles: index.len(),
            events: index.event_count(),
            bytes: index.as_bytes().len() as u64,
            checksum: Some(Token(index.checksum())),
            empty_attributes: empty_columns(index)?,
            empty_event_columns: index.log_table().as_ref().map_or(Ok(vec![]), empty_columns)?,
            has_saved_tags: index.has_saved_tags(0)?,
            has_text_ids: index.has_text_ids(0)?,
        })
    }

    /// Fails with the rule that it breaks as the part with this number.
    pub(super) fn check(&self, number: usize, form: &PartForm) -> Result<(), String> {
        let Some(file) = self.file else {
            let is_blank = *self == Self::BLANK;
            return is_blank.then_some(()).ok_or_else(|| format!("part {number} has no file"));
        };
        let are_places = |places: &[usize], columns: &[String]| {
            places.is_sorted_by(|a, b| a < b) && places.iter().all(|&at| at < columns.len())
        };
        if file.number != number {
            Err(format!("{file} is listed as part {number}"))
        } else if self.checksum.is_none() {
            Err(format!("{file} has no checksum"))
        } else if self.profiles.max(self.events) > TagIndex::MAX_PROFILES
            || self.bytes > u64::MAX / Dataset::MAX_PARTS as u64
            || !are_places(&self.empty_attributes, &form.attributes)
            || !are_places(&self.empty_event_columns, &form.event_columns)
        {
            Err(format!("a number is out of range for {file}"))
        } else {
            Ok(())
        }
    }
}

/// The rule that a manifest breaks if its template has this damage.
pub(super) fn in_template(damage: &FileError) -> String {
    format!("in its template, {}", damage.problem())
}

/// Whether a part needs no file. Even a tag without members is a name that queries may use.
pub(super) fn is_blank(index: &TagIndex) -> Result<bool, FileError> {
    Ok(index.is_empty() && index.tags()?.is_empty())
}

/// The JSON. Its schema is for people and other programs, so reading skips it, as it does the fields
/// that a later release adds.
#[derive(Serialize, Deserialize)]
struct Written<S> {
    format: u32,
    version: u64,
    last_vacuum: u64,
    partition: String,
    schema: S,
    parts: Vec<Entry>,
    #[serde(with = "crate::store::serde")]
    template: Vec<u8>,
    writers: Vec<Token>,
    checksum: Token,
}

impl Written<IgnoredAny> {
    /// The fields, if the format is known and the checksum holds.
    fn parse(bytes: &[u8], path: &Path) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Start {
            format: u32,
        }
        /// It takes no memory, where an entry takes many times that of its shortest text.
        #[derive(Deserialize)]
        struct Count {
            parts: Vec<IgnoredAny>,
        }
        if bytes.is_empty() {
            return Err(damaged(path, "it is empty, and no later one exists"));
        } else if bytes.len() as u64 > Manifest::MAX_BYTES {
            return Err(damaged(path, format!("it is longer than {} bytes", Manifest::MAX_BYTES)));
        }
        let not_json = |error| damaged(path, error);
        // A later format may lay out the rest differently.
        let Start { format } = serde_json::from_slice(bytes).map_err(not_json)?;
        if format > FORMAT {
            let problem = FileProblem::NewerVersion { found: format, supported: FORMAT };
            return Err(FileError::new(Some(path), problem));
        } else if format == 0 {
            return Err(damaged(path, "there is no format 0"));
        }
        let Count { parts } = serde_json::from_slice(bytes).map_err(not_json)?;
        check_part_count(parts.len()).map_err(|rule| damaged(path, rule))?;
        // Before the checksum, since a field that cannot be read says more about what is wrong.
        let written: Self = serde_json::from_slice(bytes).map_err(not_json)?;
        let covered = bytes.strip_suffix(format!("{}{END}", written.checksum).as_bytes());
        if covered.map(xxh3_64) != Some(written.checksum.0) {
            return Err(damaged(path, "its checksum fails"));
        }
        Ok(written)
    }
}

fn damaged(path: &Path, rule: impl ToString) -> FileError {
    FileError::new(Some(path), DatasetProblem::BadManifest(relayed(rule)))
}

fn check_part_count(parts: usize) -> Result<(), String> {
    let most = Dataset::MAX_PARTS;
    if (1..=most).contains(&parts) {
        return Ok(());
    }
    Err(format!("it has {parts} parts, where a dataset has from 1 to {most}"))
}

/// A template that needs a later release, or a time zone that this machine lacks, is not damaged.
fn open_template(bytes: Vec<u8>, path: &Path) -> Result<TagIndex, FileError> {
    use FileProblem::{Io, NewerEncoding, NewerVersion};
    let template = TagIndex::named(Bytes::from_vec(bytes), path);
    let verified = template.and_then(|template| template.verify().map(|()| template));
    verified.map_err(|error| match error.problem() {
        NewerVersion { .. } | NewerEncoding { .. } | Io(_) => error,
        problem => damaged(path, format!("in its template, {problem}")),
    })
}

impl Manifest {
    pub(super) const MAX_BYTES: u64 = 256 << 20;

    /// How many of the latest commits a manifest knows the writer of.
    pub(super) const MAX_WRITERS: usize = 100;

    /// The highest version that a manifest's name has room for.
    const MAX_VERSION: u64 = 999_999_999_999;

    /// Reads the manifest of `version`, which errors call `path`.
    ///
    /// Only damage is a [`BadManifest`](DatasetProblem::BadManifest), which a build may replace.
    pub(super) fn parse(bytes: &[u8], version: u64, path: &Path) -> Result<Self, FileError> {
        let written = Written::parse(bytes, path)?;
        let Written { last_vacuum, partition, parts, template, writers, .. } = written;
        if partition != PARTITION {
            return Err(FileError::new(Some(path), DatasetProblem::UnknownPartition(partition)));
        } else if written.version != version {
            return Err(damaged(path, format!("it says that it is version {}", written.version)));
        }
        let template = open_template(template, path)?;
        let manifest = Self { version, last_vacuum, writers, template, parts };
        manifest.check().map_err(|rule| damaged(path, rule))?;
        Ok(manifest)
    }

    fn check(&self) -> Result<(), String> {
        check_part_count(self.parts.len())?;
        if self.version > Self::MAX_VERSION
            || self.last_vacuum > self.version
            || !(1..=Self::MAX_WRITERS).contains(&self.writers.len())
        {
            return Err("its history is out of range".into());
        } else if !is_blank(&self.template).map_err(|error| in_template(&error))? {
            return Err("its template has profiles or tags".into());
        }
        let form = PartForm::of(&self.template).map_err(|error| in_template(&error))?;
        self.parts.iter().enumerate().try_for_each(|(number, entry)| entry.check(number, &form))
    }

    /// Its file, unless [`parse`](Self::parse) would refuse that. Errors name `path`.
    pub(super) fn to_bytes(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        let refused = |rule: String| {
            let reason = format!("the manifest cannot be written: {rule}");
            FileError::new(Some(path), DatasetProblem::BadParts(reason))
        };
        self.check().map_err(refused)?;
        let Self { version, last_vacuum, writers, template, parts } = self.clone();
        let (format, partition, checksum) = (FORMAT, PARTITION.to_owned(), Token(0));
        let (schema, template) = (template.schema()?, template.as_bytes().to_vec());
        let written = Written {
            format,
            version,
            last_vacuum,
            partition,
            schema,
            parts,
            template,
            writers,
            checksum,
        };
        let mut bytes = serde_json::to_vec_pretty(&written).map_err(|e| refused(e.to_string()))?;
        bytes.truncate(bytes.len() - format!("{checksum}{}", END.trim_end()).len());
        bytes.extend(format!("{}{END}", Token(xxh3_64(&bytes))).as_bytes());
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(refused(format!("it is over {} bytes; use fewer parts", Self::MAX_BYTES)));
        }
        Ok(bytes)
    }

    /// The files of its parts.
    pub(super) fn files(&self) -> impl Iterator<Item = PartName> {
        self.parts.iter().filter_map(|entry| entry.file)
    }

    /// Whether `file` is one of its parts.
    pub(super) fn has(&self, file: PartName) -> bool {
        self.parts.get(file.number).is_some_and(|entry| entry.file == Some(file))
    }

    /// Who committed `version`, if that is this one or a recent one.
    pub(super) fn writer_of(&self, version: u64) -> Option<Token> {
        self.writers.get(usize::try_from(self.version.checked_sub(version)?).ok()?).copied()
    }
}
