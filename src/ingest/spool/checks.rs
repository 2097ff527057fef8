//! The checks that need all rows, for rows that are in runs.

use foldhash::HashSet;

use super::plan::Plan;
use super::runs::Runs;
use super::settled::SettledColumn;
use crate::Kind;
use crate::ingest::column::RawColumn;
use crate::ingest::location::LineMap;
use crate::ingest::{IngestError, Options, Problem, events, pairs, totals};
use crate::value::Shape;
use crate::value::text::fold;

/// As [`totals::check_among_rows`].
pub(super) fn totals(
    runs: &Runs,
    columns: &[RawColumn],
    starts: &[u64],
) -> Result<(), IngestError> {
    let labelled = columns.iter().take(totals::LABELLED_COLUMNS).map(|it| &it.spilled.first_label);
    for (record, label) in [&runs.ids.first_label].into_iter().chain(labelled).flatten() {
        let run = runs.holding(&(*record..record + 1)).start;
        let (slices, in_run) = ([runs.whole(run)?], (record - runs.first_of(run)) as u32);
        let is_sum = |column: &RawColumn, above| match column.load(runs, &slices)?.total_at(in_run)
        {
            Some(total) => Ok(Some(column.spilled_sum(runs, above)?.is(total))),
            None => Ok(None),
        };
        if totals::holds_sums(*record, starts, columns, is_sum)? {
            return Err(Problem::TotalAmongRows { label: label.clone() }.at(runs.locate(*record)));
        }
    }
    Ok(())
}

/// Makes lists of flat arrays, and refuses doubtful commas and paired lists.
pub(super) fn lists(
    runs: &Runs,
    columns: &mut [RawColumn],
    plan: &Plan,
    options: &Options,
) -> Result<(), IngestError> {
    let may_gather = Vec::from_iter(columns.iter().map(RawColumn::may_doubt_commas));
    for column in columns.iter_mut().filter(|column| column.spilled.first_array.is_some()) {
        if has_flat_arrays(runs, column)? {
            (column.shape, column.spilled.is_unpacked) = (Shape::List, true);
        }
    }
    let lists = Vec::from_iter((0..columns.len()).filter(|&it| columns[it].shape != Shape::One));
    let may_pair = !options.unpaired && lists.len() >= 2;
    let mut first_pair = None;
    if options.events.is_none() && runs.may_repeat_ids() && (may_pair || may_gather.contains(&true))
    {
        let findings = plan.map(|share| -> Result<_, Problem> {
            let (slices, profiles) = runs.part(share)?;
            if profiles.ids.len() == profiles.records() {
                return Ok((Vec::new(), None));
            }
            let loaded = lists.iter().map(|&list| columns[list].load(runs, &slices));
            let loaded = loaded.collect::<Result<Vec<_>, _>>()?;
            let gathering = lists.iter().zip(&loaded).filter(|(_, it)| it.gathers_rows(&profiles));
            let pair = may_pair.then(|| pairs::find(&profiles, &loaded)).flatten();
            let pair = pair.map(|it| ((it.list, runs.record_of(&slices, it.record)), it.problem));
            Ok((Vec::from_iter(gathering.map(|(&list, _)| list)), pair))
        });
        let mut pairs = Vec::new();
        for finding in findings {
            let (gathering, pair) = finding?;
            for list in gathering {
                columns[list].options.doubts_commas |= may_gather[list];
            }
            pairs.extend(pair);
        }
        first_pair = pairs.into_iter().min_by_key(|&(place, _)| place);
    }
    for column in columns.iter_mut().filter(|column| !column.spilled.is_unpacked) {
        let (record, cell) = column.spilled.first_with_comma.take().unzip();
        column.first_with_comma = cell.map(|cell| (0, cell));
        column.check_commas(None, &LineMap::of(record.map(|record| (0, runs.locate(record)))))?;
    }
    first_pair.map_or(Ok(()), |((_, record), problem)| Err(problem.at(runs.locate(record))))
}

fn has_flat_arrays(runs: &Runs, column: &RawColumn) -> Result<bool, Problem> {
    for origin in column.origins(runs) {
        if column.lexicon(runs, origin)?.unpacked().is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// As [`events::check_times`].
pub(super) fn times(runs: &Runs, column: &SettledColumn) -> Result<(), IngestError> {
    if matches!(column.kind, Kind::Date | Kind::Time) {
        return Ok(());
    }
    for run in 0..runs.len() {
        events::check_times(&column.read(runs, &[runs.whole(run)?])?, &runs.lines_of(run)?)?;
    }
    Ok(())
}

/// Refuses a tag that has the name of a flag.
pub(super) fn tags(runs: &Runs, columns: &[SettledColumn]) -> Result<(), IngestError> {
    let flags = columns.iter().filter(|column| column.kind == Kind::Flag);
    let flags = HashSet::from_iter(flags.map(|column| fold(&column.raw.name)));
    let columns = columns.iter().map(|column| &column.raw);
    for column in columns.filter(|column| column.shape == Shape::Tags && !flags.is_empty()) {
        let is_flag =
            |it: &str| flags.contains(&*fold(it)) && !column.options.is_missing(it.trim());
        let mut clashes = Vec::new();
        for origin in column.origins(runs) {
            clashes.extend(column.lexicon(runs, origin)?.find(is_flag));
        }
        if let Some((record, tag)) = clashes.into_iter().min() {
            let problem = Problem::TagIsFlag { column: column.name.clone(), tag };
            return Err(problem.at(runs.locate(record)));
        }
    }
    Ok(())
}
