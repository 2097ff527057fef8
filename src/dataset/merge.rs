//! Merges, and changes of the number of parts.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::outlines::outlines_for_merge;
use super::{Dataset, Destination, Part, PartSink};
use crate::index::MergeOptions;
use crate::index::write::divide::Division;
use crate::index::write::log::{Load, Strays, find_strays};
use crate::index::write::rounds::{any, make_parts, with_widest};
use crate::{IndexError, TagIndex};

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
            [only] => Ok(only.open_once()?.standing_alone(self.template())?),
            _ => self.with_parts(NonZeroUsize::MIN)?.to_index(),
        }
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
        let outlines = outlines_for_merge(self.sources)?;
        let outlines = Vec::from_iter(&outlines);
        let template = TagIndex::merge_sources(&outlines, self.options, |source| {
            any(self.sources[source].parts(), |part| part.open_once()?.has_email_address())
        })?;
        with_widest(template.blank()?, |template| self.make_parts(template))
    }

    fn make_parts(&self, template: &TagIndex) -> Result<Vec<Arc<Part>>, IndexError> {
        let strays = self.strays(template)?;
        let mut feeds = Vec::new();
        for (position, (source, shift)) in self.sources.iter().zip(self.shifts()).enumerate() {
            let (strays, divisions) = (&strays, Vec::new());
            feeds.push(Feed { source, position, shift, strays, opened: 0, divisions });
        }
        let outline = template.outline(|_| Ok(true), |_| Ok(true))?;
        let shares_of = |part| {
            let mut shares = Vec::new();
            for feed in &mut feeds {
                let source = feed.position;
                shares.extend(feed.take(part, self.parts)?.into_iter().map(|it| (source, it)));
            }
            Ok(shares)
        };
        make_parts(&Vec::from_iter(0..self.parts), shares_of, |part, shares| {
            Ok(self.sink.keep(part, outline.filled_with(&shares, self.options)?)?)
        })
    }

    /// For each source, what is added to the numbers of its profiles.
    fn shifts(&self) -> impl Iterator<Item = u64> {
        self.sources.iter().scan(0, |sum, source| {
            let shift = *sum;
            *sum += source.template().numbered_to().unwrap_or(0);
            Some(shift)
        })
    }

    /// The events that lose to one with their event id in another part.
    fn strays(&self, template: &TagIndex) -> Result<Strays, IndexError> {
        /// For the event ids that are compared at a time.
        const MEMORY: u64 = 1 << 30;
        let parts = Vec::from_iter(self.sources.iter().map(|source| source.as_parts()));
        let mut loads = Vec::new();
        for ((source, parts), shift) in self.sources.iter().zip(&parts).zip(self.shifts()) {
            let listed_events = Some(source.event_count());
            loads.push(Load { parts: &**parts, listed_events, shift, records: &[] });
        }
        if let Some(largest) = loads.iter_mut().max_by_key(|load| load.listed_events) {
            largest.listed_events = None;
        }
        let last_wins = self.options.last_event_wins;
        let mut strays = find_strays(&loads, template, self.parts, last_wins, MEMORY)?;
        match strays.clash.take() {
            Some((part, problem)) => {
                Err(IndexError::InPart { part, path: None, cause: Box::new(problem.into()) })
            }
            None => Ok(strays),
        }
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
    /// Among the sources.
    position: usize,
    /// What is added to the numbers of its profiles.
    shift: u64,
    strays: &'a Strays,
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
            let losers = self.strays.losers(self.position, self.opened);
            let index = next.open_once()?.without_events(losers)?;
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
