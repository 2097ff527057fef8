//! A small file can state billions of rows. A job that needs memory for each must not abort.

use ewah::index::{Facet, Listing};
use ewah::{IndexError, TagIndex};

use crate::MIB;
use crate::allocator::within;
use crate::repair::repair;

/// Profiles that are stored as a few runs, whatever their number.
fn runs(profiles: u64) -> TagIndex {
    let mut builder = TagIndex::builder();
    for row in 0..profiles {
        let quarter = (4 * row / profiles) as i64;
        let mut profile = builder.add((1 << 63) + row, ["t"]).unwrap();
        profile.set("n", 99 * quarter).unwrap().push("list", "x").unwrap();
    }
    builder.build().unwrap()
}

fn stating(index: &TagIndex, rows: u32) -> TagIndex {
    let mut bytes = index.as_bytes().to_vec();
    let word = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    // The first field of the first section.
    let last = word(40) + word(48) - 8;
    let field = last - 8 * word(last);
    assert_eq!(word(field) as u64, index.len());
    bytes[field..][..4].copy_from_slice(&rows.to_le_bytes());
    repair(&mut bytes);
    TagIndex::from_bytes(bytes).unwrap()
}

type Job = fn(&TagIndex) -> Result<(), IndexError>;

const JOBS: [Job; 6] = [
    |index| index.cluster().map(drop),
    |index| TagIndex::merge([index, index]).map(drop),
    |index| {
        let mut text = TagIndex::builder();
        text.profile("text")?;
        TagIndex::merge([&text.build()?, index, index]).map(drop)
    },
    |index| {
        let mut editor = index.edit();
        editor.profile("text").set("n", i64::MIN).untag("t");
        editor.apply().map(drop)
    },
    |index| {
        let mut editor = index.edit();
        editor.tag_matching("t", "*")?.delete_matching("n > 0")?;
        editor.apply().map(drop)
    },
    |index| {
        // Without a list it is decoded tile by tile, and needs no memory for each row.
        let facet = Facet::by(["n"; 7].into_iter().chain(["list"]));
        index.select("*")?.facet(&facet).map(drop)
    },
];

#[test]
fn billions_of_stated_rows_are_refused_at_once() {
    let index = stating(&runs(256), 4_000_000_000);
    for job in JOBS {
        let outcome = within(4 * MIB, || job(&index));
        assert!(matches!(outcome, Err(IndexError::OutOfMemory { .. })), "{outcome:?}");
    }
    assert_eq!(within(MIB, || index.select("NOT n = 0").unwrap().count()), 192);
}

#[test]
fn a_job_that_gets_what_it_asks_for_finishes() {
    // Just past a power of two, where vectors have the most spare room.
    let index = runs((1 << 18) + 256);
    let listings: [Job; 2] = [
        |index| index.select("*")?.list(&Listing::new().by("n")).map(drop),
        |index| index.select("*")?.list(&Listing::new().sample(u64::MAX, 1)).map(drop),
    ];
    for job in JOBS.into_iter().chain(listings) {
        let mut memory = MIB;
        while let Err(error) = within(memory, || job(&index)) {
            let IndexError::OutOfMemory { bytes, .. } = error else { panic!("{error}") };
            memory = memory.max(bytes as usize) + MIB;
        }
        assert!(memory > MIB);
    }
}

#[test]
fn billions_of_stated_events_are_refused_at_once() {
    const EVENTS: usize = 0x1234;
    let (mut builder, day) = (TagIndex::builder(), "2026-03-01".parse::<ewah::Date>().unwrap());
    for _ in 0..EVENTS {
        builder.event(1).unwrap().set("time", day).unwrap();
    }
    let mut bytes = builder.build().unwrap().as_bytes().to_vec();
    // The table's rows, and the size of each full set, which is the base of a packed array.
    for field in bytes.as_chunks_mut().0 {
        if *field == (EVENTS as u64).to_le_bytes() {
            *field = 4_000_000_000_u64.to_le_bytes();
        }
    }
    repair(&mut bytes);
    let index = TagIndex::from_bytes(bytes).unwrap();
    assert_eq!(index.event_count(), 4_000_000_000);
    let of_events: [Job; 2] =
        [|index| Ok(index.verify()?), |index| index.edit().delete_events("*").map(drop)];
    for job in JOBS.into_iter().take(4).chain(of_events) {
        let error = within(4 * MIB, || job(&index)).unwrap_err();
        assert!(error.to_string().contains("MiB of memory"), "{error}");
    }
}
