//! The form of an index: all that the parts of a dataset have in common.
//!
//! That is the id, the zone, and the named attributes and event columns, in order and with their
//! kinds. Values, tags and the nameless column of saved tags are no part of it. Neither are the
//! input options and the highest row number: a dataset has those in its template, so that a change
//! to them rewrites no part.

use std::borrow::Cow;

use crate::index::layout::{
    Column, DistinctIds, IndexFile, IndexWriter, NewLog, Overview, Owners, memory,
};
use crate::index::write::combine::{self, Moves, Part, Role, empty_record};
use crate::index::write::rounds::any;
use crate::index::{EventProblem, IndexError, PartForm, Parts, TagIndex};
use crate::value::text::fold;
use crate::{AttributeSchema, FileError, Kind, TimeZone};

impl TagIndex {
    /// An index with the same form, options and highest row number, but without profiles, events
    /// or tags. Its cost does not depend on the rows.
    pub(crate) fn blank(&self) -> Result<Self, FileError> {
        self.blank_numbered_to(0)
    }

    /// As [`blank`](Self::blank). If the profiles are numbered, it is to at least `highest`.
    pub(crate) fn blank_numbered_to(&self, highest: u64) -> Result<Self, FileError> {
        self.blank_with(self.numbered_to().map(|held| held.max(highest)), |_| (), |_| ())
    }

    /// A [blank](Self::blank) that stands for profiles which are elsewhere. The functions tell by
    /// folded name which attributes and which event columns have values there.
    ///
    /// Editing or merging outlines gives the form that doing so to all those profiles would.
    pub(crate) fn outline(
        &self,
        has_values: impl Fn(&str) -> Result<bool, FileError>,
        has_event_values: impl Fn(&str) -> Result<bool, FileError>,
    ) -> Result<Self, FileError> {
        self.blank()?.file.standing_for(has_values, has_event_values).map(Self::new)
    }

    /// This one of the `parts`, which an edit then treats as if it had the values of all.
    pub(crate) fn among(&self, parts: &dyn Parts) -> Result<Self, FileError> {
        let file = self.file.standing_for(
            |key| any(0..parts.count(), |part| parts.has_values(part, key)),
            |key| any(0..parts.count(), |part| parts.has_event_values(part, key)),
        );
        file.map(Self::new)
    }

    /// Whether any profile has a value of this attribute, here or in what an outline stands for.
    pub(crate) fn has_values(&self, name: &str) -> Result<bool, FileError> {
        let column = self.file.catalogue()?.find(&fold(name))?;
        column.map_or(Ok(false), |column| self.file.has_values(&column))
    }

    /// The largest number that was given to a profile, if they are numbered.
    pub(crate) fn numbered_to(&self) -> Option<u64> {
        self.file.overview().numbered_to
    }

    /// Whether both can be parts of one dataset. It reads only the catalogues.
    pub(crate) fn has_form_of(&self, other: &Self) -> Result<bool, FileError> {
        Ok(PartForm::of(self)? == PartForm::of(other)?)
    }

    /// The same profiles in the form of `template`, which has every attribute that this has, with
    /// the same kind or a wider one. Its ids must match alike. Columns that stay as they are are
    /// copied as bytes, and an index that has the form already is not copied at all.
    ///
    /// A value that the wider kind does not hold is a misfit, which [`widened_for`](Self::widened_for)
    /// may mend.
    pub(crate) fn conformed(self, template: &Self) -> Result<Self, IndexError> {
        if self.has_form_of(template)? { Ok(self) } else { self.rewritten_for(template) }
    }

    /// This part as an index of its own: with the options and the highest row number of `template`,
    /// whose form it has. It is copied only if those differ.
    pub(crate) fn standing_alone(self, template: &Self) -> Result<Self, FileError> {
        let options = |file: &IndexFile| -> Result<_, FileError> {
            let log = file.log().map(|log| log.table().input_option_bytes()).transpose()?;
            Ok([file.input_option_bytes()?, log.flatten()].map(|it| it.map(<[u8]>::to_vec)))
        };
        if self.numbered_to() >= template.numbered_to()
            && options(&self.file)? == options(&template.file)?
        {
            return Ok(self);
        }
        let template = template.blank_numbered_to(self.numbered_to().unwrap_or(0))?;
        self.rewritten_for(&template).map_err(|error| match error {
            IndexError::File(error) => error,
            error => FileError::new(self.path(), std::io::Error::other(error)),
        })
    }

    fn rewritten_for(&self, template: &Self) -> Result<Self, IndexError> {
        let (file, wanted) = (&*self.file, template.file.overview());
        let zone = wanted.time_zone.as_ref();
        let log = match (file.log(), template.file.log()) {
            (None, None) => None,
            (Some(_), None) => return Err(EventProblem::NotInSchema.into()),
            (None, Some(wanted)) => Some(wanted.kept()?),
            (Some(own), Some(wanted)) => {
                let overview = own.table().overview();
                let table = conformed_table(own.table(), wanted.table(), overview, zone, None);
                let table = table.map_err(IndexError::among_events)?.file;
                Some(NewLog { table, roles: wanted.roles().clone(), ..own.kept()? })
            }
        };
        let Overview { rows, clustered, .. } = *file.overview();
        let overview = Overview { rows, clustered, ..wanted.clone() };
        conformed_table(file, &template.file, &overview, zone, log)
    }

    /// This template with floats for the decimals that `error` says have outgrown 64 bits, as one
    /// index would have. `None` if the error is another, or the kind was declared.
    pub(crate) fn widened_for(&self, error: &IndexError) -> Result<Option<Self>, FileError> {
        let (table, name) = match error {
            IndexError::InPart { cause, .. } => return self.widened_for(cause),
            IndexError::Misfit(misfit) => (Some(self.clone()), &misfit.attribute),
            IndexError::Events(EventProblem::Misfit { column, .. }) => (self.log_table(), column),
            _ => return Ok(None),
        };
        let held = table.map(|table| table.attribute(name)).transpose()?.flatten();
        let Some(held) = held.filter(|it| it.kind() == Kind::Decimal && !it.is_declared()) else {
            return Ok(None);
        };
        let widen = |column: &mut AttributeSchema| {
            if column.name == held.name() {
                (column.kind, column.scale) = (Kind::Float, 0);
            }
        };
        match error {
            IndexError::Misfit(_) => self.blank_with(self.numbered_to(), widen, |_| ()).map(Some),
            _ => self.blank_with(self.numbered_to(), |_| (), widen).map(Some),
        }
    }

    /// A blank index whose form holds the values of all `outlines`, which stand for parts of one
    /// dataset. The functions may give the places of a decimal attribute and of such a column of
    /// the events, by folded name.
    pub(crate) fn common_form(
        outlines: &[Self],
        places: impl Fn(&str) -> Option<u8>,
        places_in_log: impl Fn(&str) -> Option<u8>,
    ) -> Result<Self, IndexError> {
        let merged = match outlines {
            [only] => only.clone(),
            _ => Self::merge(outlines).map_err(|error| match error {
                IndexError::InPart { cause, .. } => *cause,
                error => error,
            })?,
        };
        let set_places = |column: &mut AttributeSchema, places: Option<u8>| {
            column.scale = places.filter(|_| column.kind == Kind::Decimal).unwrap_or(column.scale);
        };
        // A merge numbers its sources on from each other, but these share their numbers.
        let highest = outlines.iter().filter_map(Self::numbered_to).max();
        Ok(merged.blank_with(
            highest,
            |column| set_places(column, places(&fold(&column.name))),
            |column| set_places(column, places_in_log(&fold(&column.name))),
        )?)
    }

    /// The functions may change the kind of each attribute, and of each column of the events.
    fn blank_with(
        &self,
        numbered_to: Option<u64>,
        change: impl Fn(&mut AttributeSchema),
        change_in_log: impl Fn(&mut AttributeSchema),
    ) -> Result<Self, FileError> {
        let file = &*self.file;
        let mut log = None;
        if let Some(held) = file.log() {
            let table = held.table();
            let table = blank_table(table, table.overview(), None, change_in_log)?.file;
            let (roles, owners) = (held.roles().clone(), Owners::of_counts(&[]));
            log = Some(NewLog { table, roles, owners });
        }
        let overview =
            Overview { numbered_to, time_zone: file.lasting_zone()?, ..file.overview().clone() };
        blank_table(file, &overview, log, change)
    }
}

impl dyn Parts {
    /// The [outline](TagIndex::outline) of all the parts. It opens none.
    pub(crate) fn outline(&self) -> Result<TagIndex, FileError> {
        self.template().blank()?.among(self)
    }
}

impl IndexFile {
    /// The zone that a file which is made from this one must have. Version 1 counts every day in
    /// UTC, and that must go on.
    pub(in crate::index) fn lasting_zone(&self) -> Result<Option<TimeZone>, FileError> {
        let is_implied = self.container().version() == 1 && self.has_days_in_utc()?;
        Ok(self.overview().time_zone.clone().or(is_implied.then_some(TimeZone::UTC)))
    }
}

impl Column<'_> {
    /// Whether both have the same kind, scale, shape and provenance, whatever their names.
    pub(super) fn has_form_of(&self, other: &Column<'_>) -> bool {
        let form = |it: &Column<'_>| (it.kind, it.scale(), it.shape, it.provenance());
        form(self) == form(other)
    }
}

fn blank_table(
    file: &IndexFile,
    overview: &Overview,
    log: Option<NewLog>,
    change: impl Fn(&mut AttributeSchema),
) -> Result<TagIndex, FileError> {
    let mut columns = Vec::new();
    for column in file.catalogue()?.columns() {
        let column = column?;
        let mut schema = column.schema();
        change(&mut schema);
        columns.push((column.name, column.shape, empty_record(&schema, column.provenance())));
    }
    let overview = Overview { rows: 0, ..overview.clone() };
    let mut writer = IndexWriter::new(&overview, &[], file.input_option_bytes()?, log)?;
    writer.ids(DistinctIds::Consecutive { first: 1 });
    let blank = writer.columns(|catalogue| {
        for (name, shape, record) in &columns {
            catalogue.push(name, *shape, record);
        }
    });
    blank.map(TagIndex::new)
}

/// The rows of `file`, with the columns and options of `template`.
fn conformed_table(
    file: &IndexFile,
    template: &IndexFile,
    overview: &Overview,
    zone: Option<&TimeZone>,
    log: Option<NewLog>,
) -> Result<TagIndex, IndexError> {
    memory::require(&[file], 0)?;
    let parts = [Part { file, moves: Moves::Stay, role: Role::Edited }];
    let mut own = combine::targets(&parts, zone, |_, _| true)?;
    let mut columns = Vec::new();
    for wanted in template.catalogue()?.columns() {
        let wanted = wanted?;
        let key = fold(wanted.name);
        let record = match own.iter().position(|target| target.key == key) {
            Some(position) => own.remove(position).pieces[0].conformed(&wanted)?,
            None => empty_record(&wanted.schema(), wanted.provenance()).into(),
        };
        columns.push((wanted.name, wanted.shape, record));
    }
    for target in &own {
        let column = &target.pieces[0].column;
        if !column.name.is_empty() {
            return Err(template.not_in_schema(column.name));
        }
        columns.push(("", column.shape, Cow::Borrowed(column.region.bytes()?)));
    }
    let live = file.live()?.load(file)?.to_words(file.rows());
    let mut writer = IndexWriter::new(overview, &live, template.input_option_bytes()?, log)?;
    writer.copy_ids(file)?;
    TagIndex::from_columns(writer, columns)
}
