use ewah::index::{Listing, RowOptions, Selection};
use ewah::{Id, TagIndex};
use fastrand::Rng;

use super::{in_parts, lines, random_index, sorted};

fn list(members: &Selection, listing: &Listing) -> Vec<Id> {
    members.list(listing).unwrap().map(Result::unwrap).collect()
}

#[test]
fn pages_tile_the_listing_and_rows_follow_it() {
    for seed in 0..9 {
        let rng = &mut Rng::with_seed(seed);
        let index = random_index(rng).unwrap();
        let query = ["*", "common", "user IN (1, 2, 3, 5)"][seed as usize / 3];
        let members = in_parts(&index, rng.usize(2..6)).select(query).unwrap();
        let whole = index.select(query).unwrap();
        let orders =
            ["@id", "age", "score", "rare", "COUNT(*)"].map(|name| (name, Listing::new().by(name)));
        let others = [("", Listing::new()), ("", Listing::new().sample(999, seed))];
        for (name, listing) in orders.into_iter().chain(others) {
            let listing = listing.ascending(rng.bool());
            let all = list(&members, &listing);
            assert_eq!(sorted(all.clone()), sorted(list(&whole, &listing)));
            for _ in 0..8 {
                let (at, offset, limit) = (rng.usize(..all.len()), rng.usize(..4), rng.usize(..9));
                let page =
                    listing.clone().after(&all[at]).offset(offset as u64).limit(limit as u64);
                let expected = all.iter().skip(at + 1 + offset).take(limit).cloned();
                assert_eq!(list(&members, &page), Vec::from_iter(expected), "{seed}: {page:?}");
                assert_eq!(members.list(&listing).unwrap().nth(at).unwrap().unwrap(), all[at]);
            }

            let options = RowOptions::new().listing(listing);
            let rows = lines(members.rows(&options).unwrap());
            let ids = rows[1..].iter().map(|line| Id::from(line.split(',').next().unwrap()));
            assert_eq!(Vec::from_iter(ids), all);
            assert_eq!(sorted(rows), sorted(lines(whole.rows(&options).unwrap())));
            if !name.is_empty() {
                let options = options.columns([name]);
                let values = |side: &Selection| {
                    let rows = lines(side.rows(&options).unwrap());
                    Vec::from_iter(rows.iter().map(|it| it.rsplit(',').next().unwrap().to_owned()))
                };
                assert_eq!(values(&members), values(&whole), "{seed}: {name}");
            }
        }
    }
}

/// Nearly all of the first page is in one part, which must be read again and again.
#[test]
fn a_ranking_may_draw_on_one_part_for_long() {
    let mut builder = TagIndex::builder();
    for id in 0..3000 {
        let bonus = if Id::from(id).part(8) == 5 { 10_000 } else { 0 };
        builder.profile(id).unwrap().set("spend", id + bonus).unwrap();
    }
    let (index, listing) = (builder.build().unwrap(), Listing::new().by("spend").limit(500));
    let parts = in_parts(&index, 8);
    let expected = list(&index.select("*").unwrap(), &listing);
    assert_eq!(list(&parts.select("*").unwrap(), &listing), expected);

    // A cursor need not be a member, nor in a part that has any.
    let (query, listing) = ("@id IN (10, 20, 2990)", listing.after(1500));
    let expected = list(&index.select(query).unwrap(), &listing);
    assert_eq!(list(&parts.select(query).unwrap(), &listing), expected);
}

#[test]
fn every_member_is_as_likely_in_a_sample_however_uneven_the_parts() {
    let mut builder = TagIndex::builder();
    let ids = (0..).filter(|&id: &u64| Id::from(id).part(4) == 0 || id % 9 == 0).take(20);
    ids.for_each(|id| _ = builder.profile(id).unwrap());
    let everyone = in_parts(&builder.build().unwrap(), 4).select("*").unwrap();
    let drawn = sorted((0..2000).flat_map(|seed| list(&everyone, &Listing::new().sample(5, seed))));
    let counts = Vec::from_iter(drawn.chunk_by(|a, b| a == b).map(<[Id]>::len));
    // The bound is five standard deviations.
    assert!(
        counts.len() == 20 && counts.iter().all(|count| count.abs_diff(500) < 97),
        "{counts:?}"
    );
}
