//! Merges, and changes of the number of parts.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Dataset, Destination, Part, PartSink};
use crate::index::MergeOptions;
use crate::index::write::divide::Division;
use crate::index::write::rounds::{any, make_parts, with_widest};
use crate::{FileError, IndexError, TagIndex};

impl Dataset {
    /// What [`TagIndex::merge_with`] makes of indexes with the data of `sources`, in so many `parts`.
    ///
    /// Each part goes to `destination` as soon as it is made, and needs only those parts of the
    /// sources that have its ids. A source whose numbered profiles follow another's is the
    /// exception: they get new ids, so all of it is held at once.
    ///
    /// # Errors
    ///
    /// As for [`TagIndex::merge`], where [`IndexError::InPart`] names a source, and if there would
    /// be more than [`MAX_PARTS`](Self::MAX_PARTS).
    pub fn merge_with<'a>(
        sources: impl IntoIterator<Item = &'a Self>,
        parts: NonZeroUsize,
        options: &MergeOptions,
        destination: &Destination,
    ) -> Result<Self, IndexError> {
        let (sources, parts, sink) = (Vec::from_iter(sources), parts.get(), destination.sink());
        if parts > Self::MAX_PARTS {
            return Err(IndexError::TooManyParts { most: Self::MAX_PARTS });
        }
        let merge = Merge { sources: &sources, parts, options, sink };
        let (template, parts) = merge.run().map_err(|error| merge.with_path(error))?;
        Ok(Self::new(parts, template, sink.clone()))
    }

    /// The same profiles in so many parts, in memory.
    ///
    /// ```
    /// use ewah::{Dataset, TagIndex};
    ///
    /// let mut builder = TagIndex::builder();
    /// builder.add(1001, ["programmer"])?;
    /// builder.add(1002, ["glasses"])?;
    /// let dataset = Dataset::from(builder.build()?).with_parts(4.try_into()?)?;
    ///
    /// assert_eq!((dataset.part_count(), dataset.to_index()?.len()), (4, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a part is damaged, a limit is passed, or memory is short.
    pub fn with_parts(&self, parts: NonZeroUsize) -> Result<Self, IndexError> {
        Self::merge_with([self], parts, &MergeOptions::default(), &Destination::memory())
    }

    /// One index of all the parts, in memory. It costs nothing if there is one part.
    ///
    /// # Errors
    ///
    /// As for [`with_parts`](Self::with_parts).
    pub fn to_index(&self) -> Result<TagIndex, IndexError> {
        match self.parts() {
            [only] => Ok(only.open_once()?),
            _ => self.with_parts(NonZeroUsize::MIN)?.to_index(),
        }
    }

    /// A blank that knows which of the dataset's columns have values. It opens no part.
    pub(crate) fn outline(&self) -> Result<TagIndex, FileError> {
        self.template().outline(
            |key| any(self.parts(), |part| part.has_values(key)),
            |key| any(self.parts(), |part| part.has_event_values(key)),
        )
    }
}

struct Merge<'a> {
    sources: &'a [&'a Dataset],
    parts: usize,
    options: &'a MergeOptions,
    sink: &'a PartSink,
}

impl Merge<'_> {
    /// The template and the parts.
    fn run(&self) -> Result<(TagIndex, Vec<Arc<Part>>), IndexError> {
        if self.parts == 1 && self.sources.iter().all(|source| source.part_count() == 1) {
            let indexes = self.sources.iter().map(|source| source.to_index());
            let indexes = indexes.collect::<Result<Vec<_>, _>>()?;
            let merged = TagIndex::merge_with(&indexes, self.options)?;
            return Ok((merged.clone(), vec![self.sink.keep(0, merged)?]));
        }
        let outlines = self.sources.iter().map(|source| source.outline());
        let outlines = outlines.collect::<Result<Vec<_>, _>>()?;
        let outlines = Vec::from_iter(&outlines);
        let template = TagIndex::merge_sources(&outlines, self.options, |source| {
            any(self.sources[source].parts(), |part| part.open_once()?.has_email_address())
        })?;
        with_widest(template.blank()?, |template| self.make_parts(template))
    }

    fn make_parts(&self, template: &TagIndex) -> Result<Vec<Arc<Part>>, IndexError> {
        let (mut feeds, mut shift) = (Vec::new(), 0);
        for source in self.sources {
            feeds.push(Feed { source, shift, opened: 0, divisions: Vec::new() });
            shift += source.template().numbered_to().unwrap_or(0);
        }
        let outline = template.outline(|_| Ok(true), |_| Ok(true))?;
        let shares_of = |part| {
            let mut shares = Vec::new();
            for (source, feed) in feeds.iter_mut().enumerate() {
                shares.extend(feed.take(part, self.parts)?.into_iter().map(|it| (source, it)));
            }
            Ok(shares)
        };
        make_parts(&Vec::from_iter(0..self.parts), shares_of, |part, shares| {
            Ok(self.sink.keep(part, outline.filled_with(&shares, self.options)?)?)
        })
    }

    /// Lets an error that names a source by its position name its file or folder.
    fn with_path(&self, mut error: IndexError) -> IndexError {
        if let IndexError::InPart { part, path, .. } = &mut error {
            *path = path_of(self.sources[*part]);
        }
        error
    }
}

fn path_of(source: &Dataset) -> Option<PathBuf> {
    source.template().path().map(PathBuf::from)
}

/// A source on its way into the parts of a merge.
struct Feed<'a> {
    source: &'a Dataset,
    /// What is added to the numbers of its profiles.
    shift: u64,
    /// How many of its parts were opened.
    opened: usize,
    /// Those that still have shares.
    divisions: Vec<Division>,
}

impl Feed<'_> {
    /// Its shares of one of so many `parts`, which must be asked for in order.
    fn take(&mut self, part: usize, parts: usize) -> Result<Vec<TagIndex>, IndexError> {
        let own = self.source.parts();
        while let Some(next) = own.get(self.opened) {
            // Parts are ranges of hashes, so its ids go to these unless they change.
            let first = self.opened * parts / own.len();
            let last = ((self.opened + 1) * parts).div_ceil(own.len()) - 1;
            if first > part && self.shift == 0 {
                break;
            }
            let index = next.open_once()?;
            self.divisions.push(match self.shift {
                0 if first == last => Division::whole(index, first),
                0 => Division::new(index, parts, first)?,
                shift => Division::new(index.renumbered(shift)?, parts, first)?,
            });
            self.opened += 1;
        }
        let mut shares = Vec::new();
        for division in &mut self.divisions {
            shares.extend(division.take(part)?);
        }
        self.divisions.retain(|division| !division.is_done());
        Ok(shares)
    }
}
