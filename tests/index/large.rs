//! Tables of several tiles, whose sets take every stored encoding and every form within a tile.

use std::sync::LazyLock;

use ewah::index::Shape;
use ewah::{Kind, TagIndex};
use fastrand::Rng;

use crate::check::{self, Copies};
use crate::filter::Filter;
use crate::random::{self, IdForm};
use crate::table::{Column, Literal, Table};

pub const TILE: usize = 1 << 16;

type Pattern = fn(row: usize, rows: usize, rng: &mut Rng) -> bool;

const PATTERNS: [(&str, Pattern); 15] = [
    ("handful", |row, rows, _| [0, TILE - 1, TILE, rows - 1].contains(&row)),
    ("other_handful", |row, rows, _| [63, TILE, rows - 2].contains(&row)),
    ("few", |row, _, _| row % 8192 == 0),
    ("rare", |_, _, rng| rng.u32(..400) == 0),
    ("sparse", |_, _, rng| rng.u32(..40) == 0),
    ("regular", |row, _, _| row % 32 == 0),
    // Listed as offsets, but with more in the first tile than fit a block.
    ("crowded", |row, _, rng| rng.u32(..if row < TILE { 15 } else { 100 }) == 0),
    ("half", |_, _, rng| rng.bool()),
    ("odd", |row, _, _| row % 2 == 1),
    ("most", |_, _, rng| rng.u32(..10) > 0),
    ("nearly_all", |_, _, rng| rng.u32(..5000) > 0),
    ("odd_tiles", |row, _, _| row / TILE % 2 == 1 || row == 5),
    ("runs", |row, _, _| row / 9001 % 3 > 0),
    // Too many runs to be cheap, so it is unpacked only where longer ones leave rows.
    ("stripes", |row, _, _| row / 700 % 3 == 0),
    ("patches", |row, _, rng| row / 20_000 % 4 == 1 || row / 20_000 % 4 == 2 && rng.bool()),
];

/// The first columns hold one tag each, in the order of [`PATTERNS`].
pub fn table(rows: usize, form: IdForm, rng: &mut Rng) -> Table {
    let mut columns = Vec::from(PATTERNS.map(|(name, has)| {
        Column::new(name, Kind::Category, Shape::Tags, vec![Literal::text(name, name)])
            .filled(rows, |row| has(row, rows, rng).then_some(0))
    }));
    let names = || (0..300).map(|n| format!("v{n}")).map(|name| Literal::text(&name, &name));
    let ints =
        |name| Column::new(name, Kind::Int, Shape::One, (-99..201).map(Literal::int).collect());
    let wide = |name| {
        let cubes = (0..300).map(|n| Literal::int(n * n * n * 7919 + n % 7));
        Column::new(name, Kind::Int, Shape::One, cubes.collect())
    };
    let skewed = |rng: &mut Rng| 300_f64.powf(rng.f64()) as usize - 1;
    columns.extend([
        Column::new("skewed", Kind::Category, Shape::One, names().collect())
            .filled(rows, |_| (rng.u8(..) > 20).then(|| skewed(rng))),
        Column::new("list", Kind::Category, Shape::List, names().collect())
            .filled(rows, |row| Vec::from_iter((0..row % 3).map(|_| skewed(rng)))),
        ints("uniform").filled(rows, |_| Some(rng.usize(..300))),
        ints("sorted").filled(rows, |row| (row % 1000 > 0).then_some(row * 300 / rows)),
        ints("seldom").filled(rows, |_| (rng.u8(..) < 4).then(|| skewed(rng))),
        // Deep enough for a threshold. Only outliers have the highest slices of the second.
        wide("deep").filled(rows, |row| {
            (row % 99 > 0).then(|| if row < TILE { row * 300 / TILE } else { rng.usize(..300) })
        }),
        wide("outliers")
            .filled(rows, |row| Some(rng.usize(..if row % 999 == 0 { 300 } else { 20 }))),
    ]);
    Table { ids: form.ids(rows, rng), columns }
}

/// A table of three tiles with its index, for the tests that only read.
pub static SHARED: LazyLock<(Table, TagIndex)> = LazyLock::new(|| {
    let table = table(2 * TILE + 700, IdForm::Consecutive, &mut Rng::with_seed(1));
    let index = table.index();
    (table, index)
});

/// Everyone, and each tag of [`PATTERNS`].
pub fn audiences(table: &Table) -> impl Iterator<Item = Filter> {
    let tags = (0..PATTERNS.len()).map(|column| signed_tag(table, column, false));
    [Filter::Everyone].into_iter().chain(tags)
}

/// A tag or its complement.
fn signed_tag(table: &Table, column: usize, negated: bool) -> Filter {
    let tag = Filter::Tag(column, table.columns[column].values[0].clone());
    if negated { Filter::Not(Box::new(tag)) } else { tag }
}

/// An AND of up to 15 operands that leaves some rows, or an OR that leaves some out.
fn wide(table: &Table, tags: &[Vec<bool>], rng: &mut Rng) -> Filter {
    let (witness, is_or) = (rng.usize(..table.ids.len()), rng.bool());
    let mut columns = Vec::from_iter(0..tags.len());
    rng.shuffle(&mut columns);
    columns.truncate(rng.usize(2..=tags.len()));
    let operands = columns.iter().map(|&c| signed_tag(table, c, tags[c][witness] == is_or));
    if is_or { Filter::Or(operands.collect()) } else { Filter::And(operands.collect()) }
}

fn agrees_with_the_model(rows: usize, form: IdForm) {
    let rng = &mut Rng::with_seed(rows as u64);
    let table = table(rows, form, rng);
    let copies = Copies::of(table.index());
    let tags =
        Vec::from_iter((0..PATTERNS.len()).map(|c| signed_tag(&table, c, false).matches(&table)));
    for round in 0..160 {
        let filter = match round % 4 {
            0 => wide(&table, &tags, rng),
            depth => random::filter(&table, depth, rng),
        };
        let (query, matches) = (filter.query(&table), filter.matches(&table));
        check::selects(&copies.indexes[round % 3], &query, &table.ids, &matches, rng);
    }
}

#[test]
fn one_row_short_of_a_tile() {
    agrees_with_the_model(TILE - 1, IdForm::Text);
}

#[test]
fn one_row_past_a_tile() {
    agrees_with_the_model(TILE + 1, IdForm::Shuffled);
}

#[test]
fn whole_tiles() {
    agrees_with_the_model(2 * TILE, IdForm::Ascending);
}

#[test]
fn one_word_past_three_tiles() {
    agrees_with_the_model(3 * TILE + 64, IdForm::Consecutive);
}

#[test]
fn every_pair_of_forms_counts_right_under_every_operator() {
    let (table, index) = &*SHARED;
    let operands = Vec::from_iter((0..2 * PATTERNS.len()).map(|n| {
        let filter = signed_tag(table, n / 2, n % 2 == 1);
        (filter.query(table), filter.matches(table))
    }));
    let count = |rows: &[bool]| rows.iter().filter(|&&matches| matches).count() as u64;
    for (a, in_a) in &operands {
        for (b, in_b) in &operands {
            let both = in_a.iter().zip(in_b).filter(|&(a, b)| a & b).count() as u64;
            let either = count(in_a) + count(in_b) - both;
            let overlap = index.overlap(a, b).unwrap();
            let sizes = (overlap.both, both + overlap.only_first, both + overlap.only_second);
            assert_eq!(sizes, (both, count(in_a), count(in_b)), "{a} with {b}");
            assert_eq!(overlap.jaccard(), both as f64 / either as f64, "{a} with {b}");
            let (a, b) = (|| a.clone(), || b.clone());
            for (query, expected) in
                [(a() & b(), both), (a() | b(), either), (a() ^ b(), either - both)]
            {
                let selection = index.select(&query).unwrap();
                assert_eq!(selection.count(), expected, "{query}");
                // Skipping builds each tile, which counting does not.
                let rest = selection.ids().skip(expected.saturating_sub(1) as usize).count();
                assert_eq!(rest as u64, expected.min(1), "{query}");
            }
        }
    }
}
