//! Works out the form that all parts are to have.

use std::collections::{BTreeMap, BTreeSet};

use super::{DistributedLoad, LoadedPart, misused};
use crate::ingest::{IngestError, PartProblem, Problem};
use crate::value::text::fold;
use crate::{IndexError, TagIndex};

impl DistributedLoad {
    /// Takes one result for each task of a round, and finds the form that holds all their values.
    ///
    /// # Errors
    ///
    /// If there is no such form, the parts read one column's text in different ways, or a part is
    /// listed twice. The load then stays as it was.
    pub fn settle(&mut self, results: Vec<LoadedPart>) -> Result<(), IngestError> {
        if BTreeSet::from_iter(results.iter().map(|it| it.number)).len() < results.len() {
            return Err(misused("a part is listed twice; list one result of each task").into());
        }
        check_conventions(&results).map_err(Problem::from)?;
        let before = self.write.template().clone();
        let template = match &self.form_without_rows {
            Some(form) if results.is_empty() => form.clone(),
            None if results.is_empty() => before.clone(),
            _ => self.common_form(&results).map_err(Problem::from)?,
        };
        if !template.has_form_of(&before)? {
            self.unfit.extend(self.stored.iter().chain(self.written.keys()));
        }
        for LoadedPart { number, written, form, has_form, places, .. } in results {
            self.new_decimals.extend(places.into_keys());
            self.written.extend(written.map(|written| (number, written)));
            if has_form && form.has_form_of(&template)? {
                self.unfit.remove(&number);
            } else {
                self.unfit.insert(number);
            }
        }
        self.is_changed |= !self.written.is_empty() || template.as_bytes() != before.as_bytes();
        self.form_without_rows = None;
        Ok(self.write.set_template(&template)?)
    }

    /// The parts that do not have the form of all yet, ascending. Usually there are none. An update
    /// that adds or widens a column has here the parts that it had no rows for.
    pub fn unfit_parts(&self) -> Vec<usize> {
        self.unfit.iter().copied().collect()
    }

    fn common_form(&self, results: &[LoadedPart]) -> Result<TagIndex, IndexError> {
        // Parts mostly agree, so only the first with each form is looked at.
        let mut filled_by_form = Vec::<(&TagIndex, Option<BTreeSet<&str>>)>::new();
        for result in results {
            let filled = result.filled.as_ref().map(|it| it.iter().map(String::as_str).collect());
            let is_same = |form: &TagIndex| form.as_bytes() == result.form.as_bytes();
            match (filled_by_form.iter_mut().find(|(form, _)| is_same(form)), filled) {
                (Some((_, Some(known))), Some(filled)) => known.extend::<BTreeSet<_>>(filled),
                (Some(_), _) => {}
                (None, filled) => filled_by_form.push((&result.form, filled)),
            }
        }
        let (mut outlines, mut scales) = (Vec::new(), BTreeMap::<String, BTreeSet<u8>>::new());
        for (form, filled) in &filled_by_form {
            let has_values = |key: &str| filled.as_ref().is_none_or(|filled| filled.contains(key));
            // The other table is the same in all.
            outlines.push(form.outline(|key| Ok(has_values(key)), |key| Ok(has_values(key)))?);
            for column in self.table_of(form).schema()?.attributes {
                let key = fold(&column.name).into_owned();
                if has_values(&key) {
                    scales.entry(key).or_default().insert(column.scale);
                }
            }
        }
        // Where one part has outgrown the places of a type, all have as few as are exact.
        let mut places = BTreeMap::<&str, u8>::new();
        for (key, &needed) in results.iter().flat_map(|result| &result.places) {
            if scales.get(key).is_some_and(|scales| scales.len() > 1) {
                let most = places.entry(key).or_default();
                *most = needed.max(*most);
            }
        }
        let in_table = |is_log| {
            let places = (is_log == self.are_events).then_some(&places);
            move |key: &str| places?.get(key).copied()
        };
        TagIndex::common_form(&outlines, in_table(false), in_table(true))
    }
}

fn check_conventions(results: &[LoadedPart]) -> Result<(), PartProblem> {
    let mut shown = BTreeMap::new();
    for (column, convention) in results.iter().flat_map(|result| &result.conventions) {
        if *shown.entry(column).or_insert(convention) != convention {
            return Err(PartProblem::MixedConventions { column: column.clone() });
        }
    }
    Ok(())
}
