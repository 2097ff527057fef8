//! Pages, rankings and samples.

use std::collections::HashMap;

use ewah::index::{Listing, QueryProblem, Selection, Shape};
use ewah::{Id, Kind};
use fastrand::Rng;

use crate::large::{self, TILE};
use crate::random::{self, pick};
use crate::sqlite::with_random_tables;
use crate::table::{Key, Table};
use crate::{column, is_refused};

fn list(audience: &Selection, listing: &Listing) -> Vec<Id> {
    audience.list(listing).unwrap().map(Result::unwrap).collect()
}

/// Checks pages of `listing`, which puts the rows, members or not, in the given `order`.
fn pages(
    audience: &Selection,
    listing: &Listing,
    table: &Table,
    order: &[usize],
    matches: &[bool],
    rng: &mut Rng,
) {
    let members = Vec::from_iter((0..order.len()).filter(|&place| matches[order[place]]));
    for _ in 0..10 {
        let places = [
            rng.usize(..=order.len()),
            rng.choice(&members).copied().unwrap_or(0),
            TILE - 1,
            order.len().saturating_sub(1),
        ];
        let cursor = Some(pick(rng, &places)).filter(|&place| place < order.len() && rng.bool());
        let rest = &members[members.partition_point(|&place| Some(place) <= cursor)..];
        let offsets = [0, 0, 1, rng.usize(..=rest.len()), rest.len().saturating_sub(2), 1 << 32];
        let (offset, limit) = (pick(rng, &offsets), pick(rng, &[0, 1, 5, 70, 700, 700, 1 << 32]));

        let mut page = listing.clone().offset(offset as u64).limit(limit as u64);
        if let Some(place) = cursor {
            page = page.after(&table.ids[order[place]]);
        }
        let expected = rest.iter().skip(offset).take(limit).map(|&place| &table.ids[order[place]]);
        assert!(list(audience, &page).iter().eq(expected), "{page:?}");
    }
}

#[test]
fn random_rankings_follow_sqlites_order() -> rusqlite::Result<()> {
    with_random_tables(28, |table, database, index, rng| {
        for (place, column) in table.columns.iter().enumerate().skip(1) {
            let (filter, listing) = (random::audience(table, rng), Listing::new().by(&column.name));
            let audience = index.select(filter.query(table)).unwrap();
            if column.shape != Shape::One || matches!(column.kind, Kind::Category | Kind::Exact) {
                assert!(is_refused(audience.list(&listing), |p| matches!(
                    p,
                    QueryProblem::NotANumber { .. }
                )));
                continue;
            }
            let (ascending, direction) = pick(rng, &[(true, "ASC"), (false, "DESC")]);
            let listing = listing.ascending(ascending);
            let select = format!(
                "SELECT row FROM profiles LEFT JOIN c{place} USING (row) ORDER BY key {direction} NULLS LAST, row"
            );
            let order =
                Vec::from_iter(database.ask(&filter, &select)?.iter().map(|row| match row[0] {
                    Key::Int(row) => row as usize,
                    _ => unreachable!("rows are numbered"),
                }));
            pages(&audience, &listing, table, &order, &filter.matches(table), rng);
        }
        Ok(())
    })
}

#[test]
fn ids_follow_sqlites_order() -> rusqlite::Result<()> {
    const SELECT: &str = "
        SELECT row FROM (
            SELECT *, id = '0' OR id GLOB '[1-9]*' AND id NOT GLOB '*[^0-9]*' AS is_number
            FROM profiles
        ) ORDER BY is_number DESC, is_number * length(id), id";
    with_random_tables(28, |table, database, index, rng| {
        let filter = random::audience(table, rng);
        let order = Vec::from_iter(database.ask(&filter, SELECT)?.iter().map(|row| match row[0] {
            Key::Int(row) => row as usize,
            _ => unreachable!("rows are numbered"),
        }));
        // A cursor may be a profile that has since been deleted.
        let (mut edit, mut matches) = (index.edit(), filter.matches(table));
        for row in (0..table.ids.len()).filter(|row| row % 5 == 0) {
            edit.delete(&table.ids[row]);
            matches[row] = false;
        }
        let edited = edit.apply().unwrap();
        for index in [edited.cluster().unwrap(), edited] {
            let audience = index.select(filter.query(table)).unwrap();
            pages(&audience, &Listing::new().by("@id"), table, &order, &matches, rng);
        }
        Ok(())
    })
}

#[test]
fn a_page_by_id_is_picked_from_many_more_members() {
    let rng = &mut Rng::with_seed(1);
    for form in random::IdForm::ALL {
        let table = Table { ids: form.ids(5000, rng), columns: Vec::new() };
        let mut order = Vec::from_iter(0..5000);
        order.sort_by_key(|&row| &table.ids[row]);
        let everyone = table.index().select("*").unwrap();
        pages(&everyone, &Listing::new().by("@ID"), &table, &order, &[true; 5000], rng);
    }
}

#[test]
fn parts_give_the_ranking_of_one_index() {
    let rng = &mut Rng::with_seed(1);
    for form in random::IdForm::ALL {
        let table = random::table(120, form, rng);
        let index = table.index();
        let (whole, parts) = (index.select("*").unwrap(), crate::in_parts(&index, rng));
        let parts = parts.select("*").unwrap();
        let by_id = Listing::new().by("@id").limit(100);
        assert_eq!(list(&parts, &by_id), list(&whole, &by_id));
        for name in ["flag", "int", "decimal", "float", "date", "time"] {
            let listing = Listing::new().by(name).ascending(rng.bool()).limit(100);
            let options = ewah::index::RowOptions::new().columns([name]).listing(listing);
            let [found, expected] = [&parts, &whole]
                .map(|side| side.rows(&options).unwrap().next().unwrap().unwrap().into_columns());
            assert_eq!(found[1], expected[1], "{name}");
        }
    }
}

#[test]
fn pages_cross_tiles_and_ties() {
    let ((table, index), rng) = (&*large::SHARED, &mut Rng::with_seed(1));
    let rows = Vec::from_iter(0..table.ids.len());
    let rankings = ["uniform", "sorted", "seldom"].map(|name| {
        // The values ascend with their places, and `None` is the least.
        let (mut places, mut order) = (vec![None; rows.len()], rows.clone());
        table.column(name).cells.iter().for_each(|&(row, place)| places[row] = Some(place));
        order.sort_by_key(|&row| std::cmp::Reverse(places[row]));
        let mut rising = rows.clone();
        rising.sort_by_key(|&row| places[row].unwrap_or(usize::MAX));
        [(Listing::new().by(name), order), (Listing::new().by(name).ascending(true), rising)]
    });
    for (filter, (by, order)) in large::audiences(table).zip(rankings.iter().flatten().cycle()) {
        let (audience, matches) =
            (index.select(filter.query(table)).unwrap(), filter.matches(table));
        pages(&audience, &Listing::new(), table, &rows, &matches, rng);
        pages(&audience, by, table, order, &matches, rng);
    }
}

#[test]
fn an_unknown_cursor_is_refused() {
    let index = column([5, 6]);
    for listing in [Listing::new(), Listing::new().by("c"), Listing::new().sample(1, 1)] {
        let everyone = index.select("*").unwrap();
        assert!(is_refused(everyone.list(&listing.after(3)), |p| matches!(
            p,
            QueryProblem::UnknownId { .. }
        )));
    }
}

#[test]
fn a_sample_is_of_distinct_members_and_can_be_paged() {
    let ((table, index), rng) = (&*large::SHARED, &mut Rng::with_seed(2));
    let rows = Vec::from_iter(0..table.ids.len());
    for (filter, size) in large::audiences(table).zip([300, u64::MAX, 0, 1, 40].into_iter().cycle())
    {
        let (audience, matches) =
            (index.select(filter.query(table)).unwrap(), filter.matches(table));
        let size = if audience.count() > 5000 { size.min(2000) } else { size };
        let (listing, mut drawn) =
            (Listing::new().sample(size, rng.u64(..)), vec![false; rows.len()]);
        for id in list(&audience, &listing) {
            let row = (id.as_u64().unwrap() - table.ids[0].as_u64().unwrap()) as usize;
            drawn[row] = matches[row];
        }
        assert_eq!(drawn.iter().filter(|&&is| is).count() as u64, size.min(audience.count()));
        pages(&audience, &listing, table, &rows, &drawn, rng);
    }
}

#[test]
fn every_choice_of_members_is_equally_likely() {
    const EACH: u64 = 100;
    let (index, mut seen) = (column([0, 1, 1, 0, 1, 1, 1, 0, 1, 1]), HashMap::<_, f64>::new());
    let seven = index.select("c = 1").unwrap();
    for seed in 0..35 * EACH {
        *seen.entry(list(&seven, &Listing::new().sample(3, seed))).or_default() += 1.0;
    }
    assert_eq!(seen.len(), 35);
    let chi_square: f64 =
        seen.values().map(|times| (times - EACH as f64).powi(2) / EACH as f64).sum();
    // The 0.1% and 99.9% points for 34 degrees of freedom.
    assert!((14.06..65.25).contains(&chi_square), "{chi_square}");
}

/// Users keep seeds, so this may never change.
#[test]
fn a_seed_always_gives_the_same_sample() {
    let sample = list(&column(0..1000).select("*").unwrap(), &Listing::new().sample(5, 42));
    assert_eq!(sample, [39, 160, 279, 344, 739].map(Id::from));
}

#[test]
fn a_deleted_profile_is_no_cursor() {
    let mut editor = column([10, 20, 30, 40, 50]).edit();
    editor.delete(4);
    let index = editor.apply().unwrap();
    let everyone = index.select("*").unwrap();
    for listing in [Listing::new(), Listing::new().by("c"), Listing::new().sample(3, 1)] {
        let page = everyone.list(&listing.after(4));
        assert!(is_refused(page, |problem| matches!(problem, QueryProblem::UnknownId { .. })));
    }
}
