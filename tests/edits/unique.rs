//! Nearly unique text is stored by row, and must answer as a dictionary does.
//!
//! Each index has a twin with the same members and many more profiles that have no value. Those
//! make the column too sparse to store by row.

use std::fmt::Debug;

use ewah::index::{Editor, Facet, MergeOptions, RowOptions, Shape};
use ewah::{IndexError, Kind, TagIndex, Threads, attr, tag};
use fastrand::Rng;

use crate::{edited, index_of};

const MEMBERS: u64 = 6000;
const FILLERS: std::ops::Range<u64> = 1_000_000..1_110_000;

/// Some ids have none, and some share one in several spellings.
fn address(id: u64) -> Option<String> {
    let rng = &mut Rng::with_seed(id);
    let shared = rng.u32(..150);
    Some(match rng.u8(..40) {
        0 | 1 => return None,
        2 => format!("Straße{shared}@example.com"),
        3 => format!("STRASSE{shared}@example.com"),
        4 => format!(" strasse{shared}@Example.com "),
        5 => "none@example.com".into(),
        6 => format!("北京\0{id}\0\0"),
        7 if shared < 4 => {
            format!("{id}{}", String::from_iter((0..70_000).map(|_| rng.alphabetic())))
        }
        _ => format!("{}.{id}@example.org", String::from_iter((0..5).map(|_| rng.lowercase()))),
    })
}

/// The column is stored by row in the first, unless it has few values.
struct Twins([TagIndex; 2]);

impl Twins {
    fn of(kind: Kind, profiles: impl Iterator<Item = (u64, Option<String>)> + Clone) -> Self {
        Self([0..0, FILLERS].map(|fillers| {
            index_of(|builder| {
                builder.last_wins(true).declare("email", kind, Shape::One)?;
                for (id, text) in profiles.clone() {
                    let mut profile = builder.profile(id)?;
                    profile.tag("member")?.set("team", ["a", "b", "c"][id as usize % 3])?;
                    if let Some(text) = text {
                        profile.set("email", text)?;
                    }
                }
                fillers.into_iter().try_for_each(|id| builder.profile(id).map(drop))
            })
        }))
    }

    fn usual(kind: Kind) -> Self {
        Self::of(kind, (0..MEMBERS).map(|id| (id, address(id))))
    }

    fn edited(&self, change: impl Fn(&mut Editor)) -> Self {
        Self(self.0.each_ref().map(|index| edited(index, &change).unwrap()))
    }

    #[track_caller]
    fn agree<T: PartialEq + Debug>(&self, ask: impl Fn(&TagIndex) -> T) {
        assert_eq!(ask(&self.0[0]), ask(&self.0[1]));
    }

    /// Compares every kind of answer, without regard to the order of the rows.
    #[track_caller]
    fn check(&self, is_by_row: bool) {
        assert_eq!(self.0.each_ref().map(is_stored_by_row), [is_by_row, false]);
        self.0[0].verify().unwrap();
        self.agree(|index| {
            let email = index.attribute("email").unwrap().unwrap();
            (email.profiles(), email.distinct_values(), email.kind(), email.is_declared())
        });
        self.agree(|index| index.profiles(0..2 * MEMBERS).unwrap());
        self.agree(|index| index.profile(11).unwrap());
        let mut words = Vec::from_iter((0..MEMBERS).step_by(7).filter_map(address));
        words.extend(words.clone().iter().take(50).map(|word| word.to_uppercase()));
        let email = || attr("email");
        for query in [
            email().is_in(words.clone()),
            email().not_in(words),
            email().eq("none@example.com"),
            email().ne("strasse7@example.com"),
            email().is_null(),
            email().eq(""),
            email().ge("m"),
        ] {
            self.agree(|index| match index.select(tag("member") & query.clone()) {
                Ok(audience) => {
                    let mut ids = Vec::from_iter(audience.ids().map(|id| id.unwrap().as_u64()));
                    ids.sort_unstable();
                    Ok((ids, audience.unknown_values().len()))
                }
                Err(error) => Err(error.to_string()),
            });
        }
        for facet in [Facet::by(["email"]), Facet::by(["team", "email"]).top(40)] {
            self.agree(|index| {
                let rows = index.select("member").unwrap().facet(&facet).unwrap();
                Vec::from_iter(rows.map(Result::unwrap).map(|row| (row.bins, row.count)))
            });
        }
    }
}

/// A dictionary holds its keys in plain bytes, where compression leaves this ending at most once.
fn is_stored_by_row(index: &TagIndex) -> bool {
    index.as_bytes().windows(12).filter(|bytes| bytes == b"@example.org").count() <= 1
}

#[test]
fn questions_get_the_answers_of_a_dictionary() {
    for kind in [Kind::Category, Kind::Exact] {
        let twins = Twins::usual(kind);
        for text in
            (0..24).filter_map(address).filter(|text| text.starts_with(|c: char| c.is_ascii()))
        {
            let typos = [format!("x{text}"), format!("{text}x")];
            twins.agree(|index| {
                let audience = index.select(attr("email").is_in(typos.clone())).unwrap();
                let unknown = Vec::from_iter(audience.unknown_values().map(Result::unwrap));
                assert!(unknown.iter().any(|value| !value.nearest.is_empty()), "{text:?}");
                unknown
            });
        }
        twins.check(true);
        twins.agree(|index| {
            let rows = index.select("member AND team != b").unwrap().rows(&RowOptions::new());
            Vec::from_iter(rows.unwrap().map(Result::unwrap))
        });
    }
}

#[test]
fn repeated_ids_are_settled_as_in_a_dictionary() {
    let profiles = (0..MEMBERS + 900).map(|record| (record * 13 % MEMBERS, address(record)));
    Twins::of(Kind::Category, profiles).check(true);
}

#[test]
fn edits_and_clustering_keep_the_answers_of_a_dictionary() {
    let mut twins = Twins::usual(Kind::Category);
    for round in 0..2 {
        twins = twins.edited(|edit| {
            let rng = &mut Rng::with_seed(round);
            for _ in 0..150 {
                edit.delete(rng.u64(..MEMBERS));
                let mut profile = edit.profile(rng.u64(..MEMBERS + 500));
                match address(rng.u64(..2 * MEMBERS)) {
                    Some(text) => profile.tag("member").set("email", text),
                    None => profile.tag("member").clear("email"),
                };
            }
        });
        twins.check(true);
        twins = Twins(twins.0.map(|index| index.cluster().unwrap()));
    }
    // The column is copied, and so ends before the last row.
    twins.edited(|edit| _ = edit.profile(2 * MEMBERS - 1).tag("member")).check(true);
}

#[test]
fn a_column_changes_its_storage_as_its_values_come_and_go() {
    let few = Twins::usual(Kind::Category).edited(|edit| {
        for id in 0..MEMBERS / 2 {
            edit.profile(id).set("email", "None@example.com");
        }
    });
    few.check(false);
    let many = few.edited(|edit| {
        for id in 0..MEMBERS / 2 {
            edit.profile(id).set("email", address(id + MEMBERS));
        }
    });
    many.check(true);
}

#[test]
fn merges_agree_and_conflict_as_dictionaries_do() {
    let first = Twins::usual(Kind::Category);
    let part = |ids: std::ops::Range<u64>, text: fn(u64) -> Option<String>| {
        Twins::of(Kind::Category, ids.map(move |id| (id, text(id))))
    };
    let merge = |other: &Twins, last_wins| -> [Result<TagIndex, IndexError>; 2] {
        let options = MergeOptions::default().last_wins(last_wins);
        [0, 1].map(|twin| TagIndex::merge_with([&first.0[twin], &other.0[twin]], &options))
    };
    for ids in [1000..MEMBERS + 1000, MEMBERS - 100..MEMBERS + 100] {
        let respelled = part(ids.clone(), |id| Some(address(id)?.to_uppercase()));
        Twins(merge(&respelled, false).map(Result::unwrap)).check(true);
        let different = part(ids, |id| address(id + 1));
        let [found, expected] = merge(&different, false).map(|it| it.unwrap_err().to_string());
        assert_eq!(found, expected);
        Twins(merge(&different, true).map(Result::unwrap)).check(true);
    }
}

#[cfg(feature = "ingest")]
#[test]
fn updates_count_as_in_a_dictionary() {
    use ewah::Source;
    use ewah::ingest::{Options, Reader};

    let few = Twins::of(Kind::Category, (0..MEMBERS).map(|id| (id, address(id % 500))));
    for twins in [Twins::usual(Kind::Category), few] {
        for rows in [300, MEMBERS] {
            let mut csv = String::from("id,email\n");
            for id in 0..rows {
                let text = address(id + id % 2 * MEMBERS).filter(|text| !text.contains('\0'));
                csv += &format!("{id},{}\n", text.unwrap_or_default().to_uppercase());
            }
            twins.agree(|index| {
                let source = [Source::reader("new.csv", csv.as_bytes())];
                let options = Options::new().id("id");
                let (updated, summary) = Reader::new(&options).replace(index, source).unwrap();
                let email = &summary.columns[0];
                assert!(email.cleared > 0 && email.replaced > 0);
                (email.cleared, email.replaced, updated.profiles(0..MEMBERS).unwrap())
            });
        }
    }
}

#[test]
fn a_deleted_text_leaves_no_trace() {
    let with = |text: &str| {
        let index = index_of(|builder| {
            for id in 0..MEMBERS {
                let text = if id % 9 == 0 { Some(text.to_owned()) } else { address(id) };
                builder.profile(id)?.set("email", text)?;
            }
            Ok(())
        });
        assert!(is_stored_by_row(&index));
        edited(&index, |edit| _ = edit.delete_matching(attr("email").eq(text)).unwrap()).unwrap()
    };
    assert!(with("QXQZJQXJ").as_bytes() == with("another secret").as_bytes());
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let build = || {
        index_of(|builder| {
            for number in 0..70_000_u64 {
                let id = number.wrapping_mul(0x9E37_79B9_7F4A_7C15);
                builder
                    .profile(id)?
                    .set("email", format!("{}@example.org", number / 5 * 4 + number % 4))?;
            }
            Ok(())
        })
    };
    let index = Threads::new(3.try_into().unwrap()).unwrap().run(build);
    index.verify().unwrap();
    assert!(is_stored_by_row(&index) && index.as_bytes() == Threads::one().run(build).as_bytes());
    assert_eq!(index.select(attr("email").eq("55999@example.org")).unwrap().count(), 2);
}
