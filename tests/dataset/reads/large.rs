//! Parts of several tiles, sorted rows in several batches, and text that parts store by row.

use ewah::index::{Facet, Listing, RowOptions, Selection};
use ewah::{Id, TagIndex};

use super::{in_parts, lines, shown};

#[test]
fn parts_of_several_tiles_answer_as_one_index() {
    /// A prime, so that no two ranks tie.
    const PROFILES: i64 = 140_009;
    let mut builder = TagIndex::builder();
    for id in 0..PROFILES {
        let mut profile = builder.profile(id).unwrap();
        profile.set("rank", id * 7919 % PROFILES).unwrap().set("group", id % 5).unwrap();
    }
    let index = builder.build().unwrap();
    let (parts, one) = (in_parts(&index, 2).select("group != 3"), index.select("group != 3"));
    let (parts, one) = (parts.unwrap(), one.unwrap());

    let list = |members: &Selection, listing: &Listing| -> Vec<Id> {
        members.list(listing).unwrap().map(Result::unwrap).collect()
    };
    let answers = |members: &Selection| {
        let far = |name| list(members, &Listing::new().by(name).after(135_000).offset(9).limit(5));
        [
            shown(members.stats("rank")),
            shown(members.summary("group")),
            shown(
                members.facet(&Facet::by(["rank"]).step(50_000).sum("group")).map(Vec::from_iter),
            ),
            format!("{:?} {:?}", far("rank"), far("@id")),
        ]
    };
    assert_eq!(answers(&parts), answers(&one));
    assert!(parts.to_bitmap().unwrap() == one.to_bitmap().unwrap());
    let ranked = RowOptions::new().listing(Listing::new().by("rank"));
    assert!(lines(parts.rows(&ranked).unwrap()) == lines(one.rows(&ranked).unwrap()));

    // From the first tile of the first part to the second tile of the last.
    let all = list(&parts, &Listing::new());
    let page = Listing::new().after(&all[100]).offset(110_000).limit(3);
    assert_eq!(list(&parts, &page), all[110_101..110_104]);
}

#[test]
fn the_commonest_of_nearly_unique_texts_are_those_of_one_index() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut builder = TagIndex::builder();
    for id in 0..21_000 {
        // The first part has a dictionary, and the others store `mixed` by row.
        let mixed = rng.u32(..if Id::from(id).part(3) == 0 { 3000 } else { 20_000 });
        let mixed = (id % 1500 > 0).then(|| format!("t{mixed}"));
        let mut profile = builder.profile(id).unwrap();
        profile
            .set("mixed", mixed)
            .unwrap()
            .set("unique", format!("u{}", id * 7919 % 21_001))
            .unwrap();
        profile.set("group", id % 20).unwrap();
    }
    let index = builder.build().unwrap();
    let dataset = in_parts(&index, 3);
    for (query, name, top) in [
        ("*", "mixed", 0),
        ("*", "mixed", 1),
        ("*", "mixed", 300),
        ("*", "unique", 5),
        ("group > 7", "mixed", 40),
        ("group = 0", "mixed", 10),
        ("group = 3", "mixed", 5000),
    ] {
        let plain = Facet::by([name]).top(top);
        for facet in [plain.clone().missing(true), plain.clone().sum("group").lift(true), plain] {
            let rows = |members: Selection| shown(members.facet(&facet).map(Vec::from_iter));
            let (parts, one) = (dataset.select(query).unwrap(), index.select(query).unwrap());
            assert!(rows(parts) == rows(one), "{query}: {facet:?}");
        }
    }
}
