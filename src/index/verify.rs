//! Checks a whole index: every checksum, and every rule that ties its parts together.

use crate::index::TagIndex;
use crate::index::describe::selection::count;
use crate::index::eval::{Node, threads_for};
use crate::index::layout::{Column, Dictionary, EventLog, IndexFile, Slices, Storage, map_columns};
use crate::index::sets::{Set, first_row, tiles};
use crate::store::Damage;
use crate::sys::simd::Cpu;
use crate::value::Shape;
use crate::value::text::fold;
use crate::{FileError, Kind};

impl TagIndex {
    /// Checks every byte against its checksum, and that the sections agree with each other.
    ///
    /// Queries check what they read, so this is only needed to learn of damage ahead of them, as
    /// after a copy. It takes time in proportion to the profiles times the attributes, and
    /// the events times their columns.
    ///
    /// # Errors
    ///
    /// The first damage that it finds.
    pub fn verify(&self) -> Result<(), FileError> {
        let file = &*self.file;
        file.container().check_all()?;
        verify_table(file)?;
        file.log().map_or(Ok(()), |log| verify_log(file, log))
    }

    pub(super) fn verified(self) -> Result<Self, FileError> {
        self.verify().map(|()| self)
    }
}

fn verify_table(file: &IndexFile) -> Result<(), FileError> {
    let live = file.live()?.load_once(file)?;
    file.ids()?.verify(&live)?;
    let catalogue = file.catalogue()?;
    catalogue.verify_names()?;
    let checked = map_columns(
        threads_for(file.container().bytes().len()),
        catalogue.columns().collect::<Result<Vec<_>, _>>()?,
        |column| matches!(column.storage, Storage::Texts(_)),
        |column| verify_column(file, &column, &live),
    );
    checked.into_iter().collect()
}

/// Beyond the rules of any table: live profiles own the events, each in order of time, and the
/// columns with a role are there.
fn verify_log(file: &IndexFile, log: &EventLog) -> Result<(), FileError> {
    let (table, owners, region) = (log.table(), log.owners()?, log.region()?);
    verify_table(table)?;
    let live = file.live()?.load_once(file)?;
    let are_live = owners.histories(0..file.rows()).all(|(profile, _)| live.contains(profile));
    region.require(are_live, Damage::Disagreement)?;
    if let Some(name) = &log.roles().event_id {
        let column = table.catalogue()?.find(&fold(name))?;
        region.require(column.is_some_and(|it| it.shape == Shape::One), Damage::Disagreement)?;
    }

    let (times, events, cpu) = (log.time()?.1.load(table)?, table.everyone()?, Cpu::best());
    let (mut earliest, mut ascend) = (0, true);
    for tile in tiles(table.rows()) {
        times.tile(tile, cpu).for_each(&events.tile(tile, cpu).into_dense(cpu), |offset, time| {
            let event = (first_row(tile) + offset) as usize;
            ascend &= time >= earliest;
            let is_last = owners.last_words()[event / 64] >> (event % 64) & 1 == 1;
            earliest = if is_last { 0 } else { time };
        });
    }
    region.require(ascend, Damage::Order)
}

fn is_subset<'a>(part: &Set<'a>, whole: &Set<'a>, file: &IndexFile) -> bool {
    let node = |set: &Set<'a>| Node::set(set.clone(), file.rows());
    count(&Node::and([node(part), !node(whole)]), file.rows()) == 0
}

fn verify_column<'a>(
    file: &IndexFile,
    column: &Column<'a>,
    live: &Set<'a>,
) -> Result<(), FileError> {
    let present = column.present()?.load_once(file)?;
    column.region.require(is_subset(&present, live, file), Damage::Disagreement)?;
    match &column.storage {
        Storage::Dictionary(values) => verify_dictionary(file, column, values, &present),
        Storage::Slices(slices) => verify_slices(file, column, slices, &present),
        Storage::Texts(texts) => {
            column.region.require(texts.rows() <= file.rows(), Damage::Range)?;
            texts.verify(&present)
        }
    }
}

fn verify_dictionary(
    file: &IndexFile,
    column: &Column<'_>,
    values: &Dictionary<'_>,
    present: &Set<'_>,
) -> Result<(), FileError> {
    let (mut members, mut memberships) = (Vec::new(), 0);
    for place in 0..values.len() {
        let ascends = place == 0 || values.key(place - 1)? < values.key(place)?;
        column.region.require(ascends, Damage::Order)?;
        values.value(place)?;
        let (key, spelling) = (values.key(place)?, values.spelling(place)?);
        let spells_key = spelling == key || column.kind == Kind::Category && fold(spelling) == key;
        column.region.require(spells_key, Damage::Disagreement)?;
        let set = values.members(place)?.load_once(file)?;
        memberships += u64::from(set.len());
        members.push(Node::set(set, file.rows()));
    }
    verify_variants(file, column, values)?;
    let mismatch = Node::xor(vec![Node::or(members), Node::set(present.clone(), file.rows())]);
    let is_one_each = column.shape != Shape::One || memberships == u64::from(present.len());
    column.region.require(is_one_each && count(&mismatch, file.rows()) == 0, Damage::Disagreement)
}

/// Each variant spells its value, for rows of that value which no other variant has.
fn verify_variants(
    file: &IndexFile,
    column: &Column<'_>,
    values: &Dictionary<'_>,
) -> Result<(), FileError> {
    let require = |holds| column.region.require(holds, Damage::Disagreement);
    let variants = (0..values.variant_count()).map(|position| values.variant(position));
    let variants = variants.collect::<Result<Vec<_>, _>>()?;
    let ascend = variants.is_sorted_by(|a, b| (a.value, a.spelling) < (b.value, b.spelling));
    column.region.require(ascend, Damage::Order)?;
    require(variants.is_empty() || column.kind == Kind::Category)?;
    for of_value in variants.chunk_by(|a, b| a.value == b.value) {
        let value = of_value[0].value;
        let (members, mut rows) = (values.members(value)?.load_once(file)?, Vec::new());
        for variant in of_value {
            require(fold(variant.spelling) == values.key(value)?)?;
            require(variant.spelling != values.spelling(value)? && variant.members.len() > 0)?;
            variant.members.load_once(file)?.for_each(|row| rows.push(row));
        }
        rows.sort_unstable();
        require(rows.is_sorted_by(|a, b| a < b) && rows.len() < members.len() as usize)?;
        require(rows.iter().all(|&row| members.contains(row)))?;
    }
    Ok(())
}

fn verify_slices(
    file: &IndexFile,
    column: &Column<'_>,
    slices: &Slices<'_>,
    present: &Set<'_>,
) -> Result<(), FileError> {
    let bits = slices.load(file)?;
    let within = bits.bits().iter().all(|bit| is_subset(bit, present, file));
    column.region.require(within, Damage::Disagreement)?;
    // Each kind's keys are one range, so if the ends are values, all are.
    let cpu = Cpu::best();
    let largest = tiles(file.rows())
        .filter_map(|tile| bits.tile(tile, cpu).largest(&present.tile(tile).into_dense(cpu)))
        .max();
    let Some(largest) = largest else { return Ok(()) };
    let span = largest.checked_mul(slices.scale.step);
    let fits = span.and_then(|span| slices.scale.base.checked_add_unsigned(span)).is_some();
    column.region.require(fits, Damage::Range)?;
    slices.value(0).and(slices.value(largest)).map(drop)
}
