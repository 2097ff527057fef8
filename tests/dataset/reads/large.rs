//! Parts of several tiles, and sorted rows in several batches.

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
