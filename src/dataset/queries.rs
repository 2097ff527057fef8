//! The questions of an index, asked of all parts.

use std::collections::BTreeMap;

use super::{Dataset, DatasetProblem};
use crate::index::{
    Attribute, Explanation, LogSummary, Overlap, PartForm, Profile, SelectOptions, Selection,
    across, tags_of,
};
use crate::query::IntoQuery;
use crate::{FileError, Id, IndexError, Schema, TagIndex};

impl Dataset {
    /// The profiles that match a query, as [`TagIndex::select`] gives them on one index of all.
    ///
    /// It opens every part, unless only listed ids can match, as in `@id IN (7, 8) AND vip`. Then
    /// it opens their parts, and others only to find a name or value that those lack.
    ///
    /// ```
    /// use ewah::{Dataset, TagIndex};
    ///
    /// let mut builder = TagIndex::builder();
    /// builder.add(1001, ["programmer", "glasses"])?;
    /// builder.add(1002, ["programmer"])?;
    /// let dataset = Dataset::from(builder.build()?).with_parts(4.try_into()?)?;
    ///
    /// assert_eq!(dataset.select("programmer AND NOT glasses")?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`TagIndex::select`], or if a part that it needs is missing.
    pub fn select<'q>(&self, query: impl IntoQuery<'q>) -> Result<Selection, IndexError> {
        self.select_with(query, &SelectOptions::default())
    }

    /// As [`TagIndex::select_with`].
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn select_with<'q>(
        &self,
        query: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Selection, IndexError> {
        Selection::new(self.as_parts(), &*query.into_query()?, options)
    }

    /// As [`TagIndex::explain`]. Each part orders the operands for itself, and the order of
    /// the largest is shown.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn explain<'q>(&self, query: impl IntoQuery<'q>) -> Result<Explanation, IndexError> {
        self.explain_with(query, &SelectOptions::default())
    }

    /// As [`TagIndex::explain_with`].
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn explain_with<'q>(
        &self,
        query: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Explanation, IndexError> {
        Explanation::of(self.as_parts(), &*query.into_query()?, options)
    }

    /// As [`TagIndex::overlap`].
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn overlap<'q>(
        &self,
        first: impl IntoQuery<'q>,
        second: impl IntoQuery<'q>,
    ) -> Result<Overlap, IndexError> {
        self.overlap_with(first, second, &SelectOptions::default())
    }

    /// As [`TagIndex::overlap_with`].
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn overlap_with<'q>(
        &self,
        first: impl IntoQuery<'q>,
        second: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Overlap, IndexError> {
        Overlap::of(&self.select_with(first, options)?, &self.select_with(second, options)?)
    }

    /// As [`TagIndex::profile`]. It opens only that id's part.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn profile(&self, id: impl Into<Id>) -> Result<Option<Profile>, FileError> {
        Ok(self.profiles([id])?.pop().flatten())
    }

    /// As [`TagIndex::profiles`]. It opens only those ids' parts.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn profiles(
        &self,
        ids: impl IntoIterator<Item = impl Into<Id>>,
    ) -> Result<Vec<Option<Profile>>, FileError> {
        let (mut by_part, mut profiles) =
            (BTreeMap::<usize, (Vec<usize>, Vec<Id>)>::new(), Vec::new());
        for id in ids.into_iter().map(Into::<Id>::into) {
            let (positions, own) = by_part.entry(id.part(self.part_count())).or_default();
            positions.push(profiles.len());
            own.push(id);
            profiles.push(None);
        }
        let found = across(by_part, |(number, (positions, ids))| {
            Ok::<_, FileError>(
                positions.into_iter().zip(self.parts()[number].open()?.profiles(ids)?),
            )
        })?;
        for (position, profile) in found.into_iter().flatten() {
            profiles[position] = profile;
        }
        Ok(profiles)
    }

    /// As [`TagIndex::schema`]. It opens no part, unless only the parts know of saved tags.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn schema(&self) -> Result<Schema, FileError> {
        self.as_parts().full_form()?.schema()
    }

    /// As [`TagIndex::attributes`]. It opens every part.
    ///
    /// To count the distinct values of text in several parts, it reads them all, once for each 16
    /// million. The names and kinds alone are in the [`schema`](Self::schema).
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn attributes(&self) -> Result<Vec<Attribute>, FileError> {
        Attribute::all_in(self.load()?.as_parts())
    }

    /// As [`TagIndex::attribute`]. It costs what each of the [`attributes`](Self::attributes) does.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn attribute(&self, name: &str) -> Result<Option<Attribute>, FileError> {
        Attribute::find_in(self.as_parts(), name)
    }

    /// As [`TagIndex::tags`]. It opens every part.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn tags(&self) -> Result<Vec<&str>, FileError> {
        tags_of(&self.open_parts()?, false)
    }

    /// As [`TagIndex::saved_tags`]. It opens the parts that have any.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn saved_tags(&self) -> Result<Vec<&str>, FileError> {
        let mut parts = Vec::new();
        for part in self.parts() {
            if part.has_saved_tags()? {
                parts.push(part.open()?);
            }
        }
        tags_of(&parts, true)
    }

    /// As [`TagIndex::log_summary`]. With a log, it opens every part.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn log_summary(&self) -> Result<Option<LogSummary>, IndexError> {
        LogSummary::of(self.as_parts())
    }

    /// As [`TagIndex::id_map_size`]. It opens every part.
    ///
    /// # Errors
    ///
    /// If a part that it needs is missing or damaged.
    pub fn id_map_size(&self) -> Result<u64, FileError> {
        Ok(self.open_parts()?.into_iter().map(TagIndex::id_map_size).sum())
    }

    /// As [`TagIndex::format_version`]. It opens no part.
    pub fn format_version(&self) -> u32 {
        self.template().format_version()
    }

    /// As [`TagIndex::verify`]. It also checks that each part has the dataset's form, and only
    /// its own ids.
    ///
    /// It reads each part from the folder or the bucket, even one that is open or cached, and holds
    /// only a few at a time.
    ///
    /// # Errors
    ///
    /// The first damage that it finds, with the name of the part or the manifest.
    pub fn verify(&self) -> Result<(), FileError> {
        if let Some(visit) = self.visit() {
            self.template().verify().map_err(|error| visit.bad_template(&error))?;
        }
        let form = PartForm::of(self.template())?;
        let checked = across(self.parts().iter().enumerate(), |(number, part)| {
            let index = part.fetch()?;
            part.verify(&index, &form)?;
            if self.part_count() > 1 && index.id_outside(number, self.part_count())?.is_some() {
                return Err(part.error(&index, DatasetProblem::WrongPart("share of the ids")));
            }
            Ok(())
        });
        checked.map(drop)
    }

    fn open_parts(&self) -> Result<Vec<&TagIndex>, FileError> {
        across(self.parts(), |part| part.open())
    }
}
