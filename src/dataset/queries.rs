//! The questions of an index, asked of all parts.
#![allow(unused, missing_docs)]

use super::Dataset;
use crate::index::{
    Attribute, Explanation, LogSummary, Overlap, Profile, SelectOptions, Selection,
};
use crate::query::IntoQuery;
use crate::{FileError, Id, IndexError, Schema};

impl Dataset {
    pub fn select<'q>(&self, query: impl IntoQuery<'q>) -> Result<Selection, IndexError> {
        self.select_with(query, &SelectOptions::default())
    }

    pub fn select_with<'q>(
        &self,
        query: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Selection, IndexError> {
        assert_eq!(self.part_count(), 1);
        self.template().select_with(query, options)
    }

    pub fn explain_with<'q>(
        &self,
        query: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Explanation, IndexError> {
        todo!()
    }

    pub fn overlap_with<'q>(
        &self,
        first: impl IntoQuery<'q>,
        second: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Overlap, IndexError> {
        todo!()
    }

    pub fn profile(&self, id: impl Into<Id>) -> Result<Option<Profile>, FileError> {
        todo!()
    }

    pub fn profiles(
        &self,
        ids: impl IntoIterator<Item = impl Into<Id>>,
    ) -> Result<Vec<Option<Profile>>, FileError> {
        todo!()
    }

    pub fn schema(&self) -> Result<Schema, FileError> {
        todo!()
    }

    pub fn attributes(&self) -> Result<Vec<Attribute>, FileError> {
        todo!()
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Attribute>, FileError> {
        todo!()
    }

    pub fn tags(&self) -> Result<Vec<&str>, FileError> {
        todo!()
    }

    pub fn saved_tags(&self) -> Result<Vec<&str>, FileError> {
        todo!()
    }

    pub fn log_summary(&self) -> Result<Option<LogSummary>, IndexError> {
        todo!()
    }

    pub fn id_map_size(&self) -> Result<u64, FileError> {
        todo!()
    }

    pub fn verify(&self) -> Result<(), FileError> {
        todo!()
    }
}
