//! Joins indexes that were built apart.

use std::path::Path;

use crate::index::layout::{IndexFile, IndexWriter, Overview, memory};
use crate::index::write::combine::{self, Moves, Part, Role, TagChanges};
use crate::index::write::divide::shifted;
use crate::index::write::encode::all_rows;
use crate::index::write::log::{LogPart, RepeatRules, combine_logs, find_repeats};
use crate::index::write::stage::{Profiles, Typing};
use crate::index::{EventProblem, IndexError, Repeats, TagIndex};
use crate::value::text::fold;
use crate::{AttributeSchema, FileError, IdMatching, Kind, TimeZone};

/// Options for [`TagIndex::merge_with`].
#[derive(Clone, Debug, Default)]
pub struct MergeOptions {
    pub(crate) last_wins: bool,
    /// The same, for two events with one event id.
    pub(crate) last_event_wins: bool,
    repeats: Repeats,
    /// What the result's log stores, in place of the first log's.
    pub(crate) event_options: Option<Vec<u8>>,
    /// What the result stores, in place of the first part's.
    pub(crate) input_options: Option<Vec<u8>>,
}

impl MergeOptions {
    /// The options of [`TagIndex::merge`]: a conflict or a repeated event is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets a later part's value of a one-valued attribute replace an earlier part's, which
    /// otherwise is an error. So does a later part's event replace one with its event id.
    #[must_use]
    pub fn last_wins(mut self, last_wins: bool) -> Self {
        (self.last_wins, self.last_event_wins) = (last_wins, last_wins);
        self
    }

    /// Says what becomes of an event that an earlier part has too, if events have no ids.
    #[must_use]
    pub fn repeats(mut self, repeats: Repeats) -> Self {
        self.repeats = repeats;
        self
    }
}

impl TagIndex {
    /// The index that one build over the inputs of all `parts` would give.
    ///
    /// Profiles with the same id become one, and kinds widen where nothing is lost. Parts whose
    /// rows were numbered for want of ids are numbered on from each other. The result is clustered
    /// if all parts are, and has the first id name and time zone that any has. It takes one pass
    /// over each set.
    ///
    /// If a part has a [fixed schema](Self::has_fixed_schema), the attributes of all others must fit
    /// it. The result's schema is fixed if all parts have the same fixed one.
    ///
    /// ```
    /// use ewah::TagIndex;
    ///
    /// let (mut march, mut april) = (TagIndex::builder(), TagIndex::builder());
    /// march.add(1001, ["programmer"])?.set("spend", 20)?;
    /// april.add(1001, ["glasses"])?;
    /// april.add(1002, ["glasses"])?.set("spend", 9.5)?;
    ///
    /// let both = TagIndex::merge(&[march.build()?, april.build()?])?;
    /// assert_eq!(both.select("programmer AND glasses AND spend > 10")?.count(), 1);
    /// # Ok::<(), ewah::IndexError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`IndexError::InPart`] if a part's ids, time zone, kinds or values do not go with the other
    /// parts', and others if a name is taken twice, a limit is passed, memory is short or a file is damaged.
    pub fn merge<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Result<Self, IndexError> {
        Self::merge_with(parts, &MergeOptions::default())
    }

    /// As [`merge`](Self::merge), with options.
    ///
    /// # Errors
    ///
    /// As for [`merge`](Self::merge).
    pub fn merge_with<'a>(
        parts: impl IntoIterator<Item = &'a Self>,
        options: &MergeOptions,
    ) -> Result<Self, IndexError> {
        let parts = Vec::from_iter(parts);
        Self::merge_sources(&parts, options, |part| parts[part].has_email_address())
    }

    /// As `merge_with`, for `sources` that may be [outlines](Self::outline), and so cannot tell
    /// themselves whether they have an e-mail address for an id.
    pub(crate) fn merge_sources(
        sources: &[&Self],
        options: &MergeOptions,
        has_email_address: impl Fn(usize) -> Result<bool, FileError>,
    ) -> Result<Self, IndexError> {
        let files = Vec::from_iter(sources.iter().map(|source| &*source.file));
        memory::require(&files, size_of::<u32>())?;
        check_fixed_schemas(&files)?;
        let id_matching = id_matching(&files, has_email_address)?;
        let (mut overview, mut inputs) = (Overview::default(), Vec::new());
        for (place, &file) in files.iter().enumerate() {
            inputs.push((file, overview.numbered_to.unwrap_or(0)));
            overview
                .join(file.overview(), place == 0)
                .map_err(|error| error.in_part(place, file.container()))?;
        }
        let time_zone = keep_days(&files, overview.time_zone.take())?;
        let overview = Overview { id_matching, time_zone, ..overview };
        let merged = merge_files(&inputs, &overview, options, true)?;
        if overview.clustered && files.len() > 1 { merged.cluster() } else { Ok(merged) }
    }

    /// One part of a merge, with the form that this outline has. Each of its `shares` comes with
    /// the position of its source, which errors name.
    pub(crate) fn filled_with(
        &self,
        shares: &[(usize, Self)],
        options: &MergeOptions,
    ) -> Result<Self, IndexError> {
        if let [(_, only)] = shares
            && only.len() == u64::from(only.file.rows())
            && only.has_form_of(self)?
            && (only.numbered_to(), only.is_clustered())
                == (self.numbered_to(), self.is_clustered())
            && only.file.input_option_bytes()? == self.file.input_option_bytes()?
        {
            return Ok(only.clone());
        }
        let indexes = [self].into_iter().chain(shares.iter().map(|(_, share)| share));
        let files = Vec::from_iter(indexes.map(|index| &*index.file));
        memory::require(&files, size_of::<u32>())?;
        let inputs = Vec::from_iter(files.iter().map(|&file| (file, 0)));
        let may_repeat = shares.array_windows().any(|[(one, _), (other, _)]| one != other);
        let merged = merge_files(&inputs, self.file.overview(), options, may_repeat);
        let merged = merged.map_err(|error| match error {
            IndexError::InPart { part: 0, cause, .. } => *cause,
            IndexError::InPart { part, path, cause } => {
                IndexError::InPart { part: shares[part - 1].0, path, cause }
            }
            other => other,
        });
        let merged = merged?.conformed(self)?;
        if self.is_clustered() && shares.len() > 1 { merged.cluster() } else { Ok(merged) }
    }

    /// The file that it was opened from.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.file.container().path()
    }
}

/// Joins files that go together. Each comes with what is added to its ids that are numbers.
fn merge_files(
    inputs: &[(&IndexFile, u64)],
    overview: &Overview,
    options: &MergeOptions,
    may_repeat_events: bool,
) -> Result<TagIndex, IndexError> {
    let mut profiles = Profiles::new(overview.id_matching);
    let (mut parts, mut input_options) = (Vec::new(), options.input_options.as_deref());
    for (place, &(file, shift)) in inputs.iter().enumerate() {
        let mut moves = Vec::with_capacity(file.rows() as usize);
        for id in file.ids_by_row()? {
            let Some(id) = id? else {
                moves.push(Moves::NOWHERE);
                continue;
            };
            let record = profiles.push(&shifted(id, shift))?;
            moves.push(profiles.rows.get(record as usize));
        }
        parts.push(Part { file, moves: Moves::of(moves), role: Role::Merged(place) });
        input_options = input_options.or(file.input_option_bytes()?);
    }
    let (rows, ids) = (profiles.ids.len(), &profiles.ids);
    let (mut logs, zone) = (LogPart::all_of(&parts), overview.time_zone.as_ref());
    let repeats;
    if may_repeat_events {
        let (last_wins, records) = (options.last_event_wins, &[]);
        let rules = RepeatRules { repeats: options.repeats, last_wins, records };
        repeats = find_repeats(&logs, zone, rules)?;
        logs = LogPart::without(&logs, &repeats);
    }
    let mut writer = IndexWriter::new(
        &Overview { rows, ..overview.clone() },
        &all_rows(rows),
        input_options,
        combine_logs(&logs, rows, zone, options.event_options.as_deref())?,
    )?;
    writer.ids(ids.distinct());
    let share_ids = rows < profiles.records();
    let targets = combine::targets(&parts, zone, |_, _| true)?;
    combine::finish(writer, rows, targets, &TagChanges::default(), |target| {
        if share_ids { target.settle(rows, options.last_wins, |row| ids.get(row)) } else { Ok(()) }
    })
}

/// Checks that no part would add or widen an attribute of one whose schema is fixed.
fn check_fixed_schemas(files: &[&IndexFile]) -> Result<(), IndexError> {
    let mut schemas = Vec::new();
    for fixed in files.iter().filter(|file| file.overview().has_fixed_schema) {
        let schema = fixed.schema()?;
        if schemas.contains(&schema) {
            continue;
        }
        schemas.push(schema);
        for (part, file) in files.iter().enumerate() {
            check_fits(file, fixed).map_err(|error| error.in_part(part, file.container()))?;
        }
    }
    Ok(())
}

fn check_fits(file: &IndexFile, fixed: &IndexFile) -> Result<(), IndexError> {
    let catalogue = fixed.catalogue()?;
    for column in file.catalogue()?.columns() {
        let column = column?;
        if column.name.is_empty() {
            continue;
        }
        let held = catalogue.find(&fold(column.name))?;
        let held = held.ok_or_else(|| fixed.not_in_schema(column.name))?.schema();
        let given = column.schema();
        if column.typing(file)? != Typing::Inferred && !holds(&held, &given) {
            return Err(IndexError::OutsideSchema { held: held.into(), given: given.into() });
        }
    }
    match (file.log(), fixed.log()) {
        (Some(log), Some(fixed)) => check_fits(log.table(), fixed.table()),
        (Some(_), None) => Err(EventProblem::NotInSchema.into()),
        (None, _) => Ok(()),
    }
}

/// Whether the one attribute's kind, scale and shape are enough for the other's values.
fn holds(held: &AttributeSchema, given: &AttributeSchema) -> bool {
    held.shape == given.shape
        && held.kind.widen(given.kind) == Some(held.kind)
        && (held.kind == Kind::Float || held.scale >= given.scale)
}

/// The rule of the parts that hold e-mail addresses, or else of the first. Those parts must agree,
/// since either rule would join or split the other's profiles.
fn id_matching(
    files: &[&IndexFile],
    has_email_address: impl Fn(usize) -> Result<bool, FileError>,
) -> Result<IdMatching, IndexError> {
    let rule = |file: &IndexFile| file.overview().id_matching;
    let first = files.first().map_or(IdMatching::default(), |file| rule(file));
    if files.iter().all(|file| rule(file) == first) {
        return Ok(first);
    }
    let mut needed = None;
    for (part, file) in files.iter().enumerate() {
        if has_email_address(part)? && *needed.get_or_insert(rule(file)) != rule(file) {
            return Err(
                IndexError::MixedIdMatching { given: rule(file) }.in_part(part, file.container())
            );
        }
    }
    Ok(needed.unwrap_or(first))
}

/// The zone of a merge whose parts store `zone`. Times that were indexed without one count their
/// days in UTC, and must not move to other days.
fn keep_days(
    files: &[&IndexFile],
    mut zone: Option<TimeZone>,
) -> Result<Option<TimeZone>, IndexError> {
    for (part, file) in files.iter().enumerate() {
        if file.overview().time_zone.is_some() || !file.has_days_in_utc()? {
            continue;
        }
        if let Some(held) = zone.clone().filter(|zone| *zone != TimeZone::UTC) {
            let error = IndexError::MixedTimeZones { held, given: TimeZone::UTC };
            return Err(error.in_part(part, file.container()));
        }
        if file.container().version() == 1 {
            zone = Some(TimeZone::UTC);
        }
    }
    Ok(zone)
}

impl IndexFile {
    /// Whether it has times whose days are those of UTC unless it has a zone.
    pub(super) fn has_days_in_utc(&self) -> Result<bool, FileError> {
        for column in self.catalogue()?.columns() {
            let column = column?;
            if column.kind == Kind::Time && !column.has_offsets && self.has_values(&column)? {
                return Ok(true);
            }
        }
        self.log().map_or(Ok(false), |log| log.table().has_days_in_utc())
    }
}

impl Overview {
    fn join(&mut self, part: &Self, is_first: bool) -> Result<(), IndexError> {
        if is_first {
            *self = part.clone();
            return Ok(());
        }
        if let (Some(held), Some(given)) = (&self.time_zone, &part.time_zone)
            && held != given
        {
            return Err(IndexError::MixedTimeZones { held: held.clone(), given: given.clone() });
        }
        let numbered_to = match (self.numbered_to, part.numbered_to) {
            (None, None) => None,
            (Some(earlier), Some(later)) if let Some(sum) = earlier.checked_add(later) => Some(sum),
            _ => {
                let (held, given) = (self.id_name.clone(), part.id_name.clone());
                return Err(IndexError::MixedIds { held, given });
            }
        };
        // The attributes of fixed schemas were found to be the same.
        self.has_fixed_schema &= part.has_fixed_schema
            && self.id_name.as_deref().map(fold) == part.id_name.as_deref().map(fold)
            && (self.id_matching, &self.time_zone) == (part.id_matching, &part.time_zone);
        self.numbered_to = numbered_to;
        self.id_name = self.id_name.take().or_else(|| part.id_name.clone());
        self.time_zone = self.time_zone.take().or_else(|| part.time_zone.clone());
        self.clustered &= part.clustered;
        Ok(())
    }
}
