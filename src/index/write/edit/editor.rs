//! Collects changes to an index, to be applied in one pass.

use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::editable::Editable;
use super::partial::Faults;
use super::rename::{Named, renamed};
use super::script::{Change, RowsByPart, Script, Step};
use super::whole::Whole;
use crate::batch::IntoValue;
use crate::index::write::builder::{named, value_of};
use crate::index::write::stage::{Name, Names};
use crate::index::{IndexError, SelectOptions, TagIndex};
use crate::query::IntoQuery;
use crate::query::tree::Expr;
use crate::value::Shape;
use crate::{FileError, Id, Kind, Query, Value};

/// A batch of changes to a [`TagIndex`] or a dataset. Made by [`TagIndex::edit`] and `Dataset::edit`.
///
/// The changes take effect in the order they are given, all at once, in the new index that
/// [`apply`](Self::apply) returns. The old one stays as it is, so its readers never wait or see
/// half of an edit. Queries given to an editor are answered by the old index.
///
/// ```
/// use ewah::TagIndex;
///
/// let mut builder = TagIndex::builder();
/// builder.add(1001, ["trial"])?.set("age", 31)?;
/// builder.add(1002, ["trial"])?.set("age", 45)?;
/// let old = builder.build()?;
///
/// let mut edit = old.edit();
/// edit.profile(1001).untag("trial").tag("paying").set("age", 32);
/// edit.profile(1003).tag("trial").set("city", "Oslo");
/// edit.delete(1002);
/// let new = edit.apply()?;
///
/// assert_eq!((old.select("trial")?.count(), new.select("trial")?.count()), (2, 1));
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[must_use = "an edit does nothing until it is applied"]
pub struct Editor<T = TagIndex> {
    pub(super) target: T,
    /// Made when it is first needed, since that can fail.
    whole: OnceLock<Arc<Whole>>,
    pub(super) script: Script,
    /// The attributes that the script declares, or else drops. Batches are checked against them.
    pub(super) redefined: HashMap<Name, Option<(Kind, Shape)>>,
    /// Old and new names, in order.
    renames: Vec<(String, String)>,
    /// The columns of the log that go.
    dropped_event_columns: Vec<String>,
    pub(super) select_options: SelectOptions,
}

impl TagIndex {
    /// Starts a batch of changes, which gives a new index.
    pub fn edit(&self) -> Editor {
        Editor::new(self.clone())
    }
}

impl<T: Editable> Editor<T> {
    pub(crate) fn new(target: T) -> Self {
        Self {
            target,
            whole: OnceLock::new(),
            script: Script::default(),
            redefined: HashMap::default(),
            renames: Vec::new(),
            dropped_event_columns: Vec::new(),
            select_options: SelectOptions::default(),
        }
    }

    /// The profile with this id, which is added at the end if there is none. If it is only
    /// [untagged](ProfileEditor::untag) or [cleared](ProfileEditor::clear), nobody is added.
    pub fn profile(&mut self, id: impl Into<Id>) -> ProfileEditor<'_> {
        let Script { names, steps, faults, .. } = &mut self.script;
        let step = steps.len();
        let Step::Profile(_, changes) = steps.push_mut(Step::Profile(id.into(), Vec::new())) else {
            unreachable!("that step was just added")
        };
        ProfileEditor { names, changes, step, faults }
    }

    /// Sets whether the changes that are given from now on are only for profiles that exist by
    /// then. A change to any other fails with [`IndexError::UnknownId`], and adds nobody. So a late
    /// event cannot bring back someone who was deleted. One that only untags or clears is no error.
    pub fn existing_only(&mut self, existing_only: bool) -> &mut Self {
        self.script.steps.push(Step::ExistingOnly(existing_only));
        self
    }

    /// Removes a profile and its events, if there is one. Its id, and any text value that it alone
    /// had, are not in the new index's bytes. The names of its tags stay.
    pub fn delete(&mut self, id: impl Into<Id>) -> &mut Self {
        self.script.steps.push(Step::Delete(id.into()));
        self
    }

    /// Sets how the queries that are given from now on are read.
    pub fn select_options(&mut self, options: SelectOptions) -> &mut Self {
        self.select_options = options;
        self
    }

    /// Removes the profiles that match a query, as [`delete`](Self::delete) does.
    ///
    /// # Errors
    ///
    /// As for [`tag_matching`](Self::tag_matching), and if the query matches every profile but is
    /// not `*`. [`delete`](Self::delete) takes any id, even the last one.
    pub fn delete_matching<'q>(
        &mut self,
        query: impl IntoQuery<'q>,
    ) -> Result<&mut Self, IndexError> {
        let query = query.into_query()?;
        let (rows, profiles) = (self.rows(&query)?, self.whole()?.profiles());
        let matches: u64 = rows.iter().map(|rows| rows.len() as u64).sum();
        if profiles > 0 && matches == profiles && *query.expr()? != Expr::Everyone {
            return Err(IndexError::DeletesEveryone { profiles });
        }
        self.script.steps.push(Step::DeleteRows(rows));
        Ok(self)
    }

    /// Makes a tag of exactly the profiles that match a query. Any other members lose it.
    ///
    /// # Errors
    ///
    /// As for [`TagIndex::select`], and if the query looks like a typo: it has a value or an id that
    /// no profile has, as in `NOT city = Olso`, or a range whose ends are reversed.
    pub fn tag_matching<'q>(
        &mut self,
        name: &str,
        query: impl IntoQuery<'q>,
    ) -> Result<&mut Self, IndexError> {
        let rows = self.rows(&*query.into_query()?)?;
        Ok(self.push_step(name, |name| Step::TagRows(name, rows)))
    }

    /// Removes a tag, name and all. A flag counts as one.
    pub fn drop_tag(&mut self, name: &str) -> &mut Self {
        self.push_step(name, Step::DropTag)
    }

    /// Adds an attribute ahead of its values, as [`Builder::declare`](crate::index::Builder::declare)
    /// does. An attribute that is merely given a value is added too.
    pub fn declare(&mut self, name: &str, kind: Kind, shape: Shape) -> &mut Self {
        self.redefined.insert(self.script.names.intern(name), Some((kind, shape)));
        self.push_step(name, |name| Step::Declare(name, kind, shape))
    }

    /// Removes an attribute with all its values, or a column of tags with all its tags.
    pub fn drop_attribute(&mut self, name: &str) -> &mut Self {
        self.redefined.insert(self.script.names.intern(name), None);
        self.push_step(name, Step::DropAttribute)
    }

    /// Removes the old index's attribute of this name, or else its tag, or else that column of its
    /// events.
    ///
    /// The name and the values are not in the new index's bytes, and neither are the input options
    /// that were stored for it. Without the feature `ingest`, which alone can read those, dropping
    /// and renaming leave them as they are.
    ///
    /// # Errors
    ///
    /// If nothing in the old index has the name. Dropping the events' times or ids is an error of
    /// [`apply`](Self::apply).
    pub fn drop_named(&mut self, name: &str) -> Result<&mut Self, IndexError> {
        Ok(match Named::find(&*self.whole()?, name)? {
            Named::Attribute => self.drop_attribute(name),
            Named::Tag => self.drop_tag(name),
            Named::EventColumn => {
                self.dropped_event_columns.push(name.to_owned());
                self
            }
        })
    }

    /// Gives the attribute `old`, or else the tag, a name that nothing else has. The input options
    /// that were stored for an attribute follow it. If the profiles lack the name, it is that of a
    /// column of the events.
    ///
    /// Renames take effect after all other changes, so those use the old names. Each copies the
    /// index's bytes once.
    ///
    /// ```
    /// # let mut builder = ewah::TagIndex::builder();
    /// # builder.add(1001, ["trial"])?.set("city", "Oslo")?.set("phone", "555 0100")?;
    /// # let old = builder.build()?;
    /// let mut edit = old.edit();
    /// edit.drop_named("phone")?.rename("city", "town").rename("trial", "free");
    /// assert_eq!(edit.apply()?.select("free AND town = Oslo")?.count(), 1);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    pub fn rename(&mut self, old: &str, new: &str) -> &mut Self {
        self.renames.push((old.to_owned(), new.to_owned()));
        self
    }

    /// Makes the new index.
    ///
    /// It takes one pass over the sets of the attributes that change, and copies the others as
    /// bytes. Adding or deleting profiles also takes one over the id map. So gather many changes in one
    /// batch: a thousand cost little more than one.
    ///
    /// # Errors
    ///
    /// If an id or a name is blank, a name to drop or rename is unknown, a name is taken twice, a value does
    /// not fit its attribute or would be rounded, an attribute is not in a
    /// [fixed schema](TagIndex::has_fixed_schema), the file is damaged, or memory is short.
    pub fn apply(mut self) -> Result<T, IndexError> {
        let whole = self.whole()?;
        let edited = std::mem::take(&mut self.script).run(&self.target, &whole)?;
        self.conclude(edited)
    }

    /// Does what follows the script, which gave `edited`.
    pub(super) fn conclude(&self, mut edited: T) -> Result<T, IndexError> {
        for name in &self.dropped_event_columns {
            edited = edited.with_each_part(|part| part.without_event_column(name).map(Some))?;
        }
        self.renames.iter().try_fold(edited, |edited, (old, new)| renamed(&edited, old, new))
    }

    pub(super) fn whole(&self) -> Result<Arc<Whole>, FileError> {
        if let Some(whole) = self.whole.get() {
            return Ok(Arc::clone(whole));
        }
        let whole = Arc::new(Whole::of(self.target.as_parts())?);
        Ok(Arc::clone(self.whole.get_or_init(|| whole)))
    }

    fn push_step(&mut self, name: &str, step: impl FnOnce(Name) -> Step) -> &mut Self {
        self.script.steps.push(step(self.script.names.intern(name)));
        self
    }

    fn rows(&self, query: &Query) -> Result<RowsByPart, IndexError> {
        let masks = self.whole()?.matching_profiles(query, &self.select_options)?;
        Ok(masks.iter().map(|mask| mask.rows_after(0).collect()).collect())
    }
}

impl<T: fmt::Debug> fmt::Debug for Editor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor").field("index", &self.target).finish_non_exhaustive()
    }
}

/// One profile of an [`Editor`]. What is not mentioned stays as it is.
pub struct ProfileEditor<'a> {
    pub(super) names: &'a mut Names,
    pub(super) changes: &'a mut Vec<(Name, Change)>,
    pub(super) step: usize,
    pub(super) faults: &'a mut Faults,
}

impl ProfileEditor<'_> {
    /// Gives the profile a tag, or sets the flag of that name.
    pub fn tag(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.change(name.as_ref(), Change::Tag)
    }

    /// Takes a tag away if the profile has it, or makes the flag of that name false.
    pub fn untag(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.change(name.as_ref(), Change::Untag)
    }

    /// Replaces the value of a one-valued attribute, widening its kind if need be and if it was not
    /// declared. Setting a tag to true or false gives it or takes it away. `None` is missing.
    pub fn set(&mut self, attribute: &str, value: impl IntoValue) -> &mut Self {
        let value = self.value(attribute, value);
        self.change(attribute, value.map_or(Change::Unset, Change::Set))
    }

    /// Adds an item, text or a date, to a list or a column of tags.
    pub fn push(&mut self, attribute: &str, item: impl IntoValue) -> &mut Self {
        match self.value(attribute, item) {
            Some(item) => self.change(attribute, Change::Push(item)),
            None => self,
        }
    }

    /// Removes an attribute's value, or all its items, if the profile has any. If no attribute has
    /// the name, it takes away the tag that does.
    pub fn clear(&mut self, attribute: &str) -> &mut Self {
        self.change(attribute, Change::Clear)
    }

    /// Keeps the first error for [`Editor::apply`].
    fn value(&mut self, attribute: &str, value: impl IntoValue) -> Option<Value> {
        value_of(attribute, value).unwrap_or_else(|error| {
            self.faults.entry(self.step).or_insert(error);
            None
        })
    }

    fn change(&mut self, name: &str, change: Change) -> &mut Self {
        match named(name) {
            Ok(_) => self.changes.push((self.names.intern(name), change)),
            Err(error) => _ = self.faults.entry(self.step).or_insert(error),
        }
        self
    }
}

impl fmt::Debug for ProfileEditor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProfileEditor").finish_non_exhaustive()
    }
}
