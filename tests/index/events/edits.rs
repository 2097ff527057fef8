//! Events that a program gives, and what edits and damage do to a log.

use ewah::batch::{Batch, Column, Values};
use ewah::index::{Builder, EventOptions, EventProblem, Repeats, SharedIndex};
use ewah::{Date, IndexError, TagIndex};

use crate::index_of;
use crate::repair::repair;

type Result = std::result::Result<(), IndexError>;

fn march(day: u8) -> Date {
    format!("2026-03-{day:02}").parse().unwrap()
}

fn shop() -> TagIndex {
    index_of(|builder| {
        builder.id_name("user")?.add(1, ["vip"])?.set("city", "Oslo")?;
        for (user, day, city) in [(2, 3, "Reykjavik"), (1, 2, "Trondheim"), (1, 1, "Stavanger")] {
            builder.event(user)?.set("time", march(day))?.set("city", city)?.set("amount", day)?;
        }
        Ok(())
    })
}

fn has_bytes(index: &TagIndex, text: &str) -> bool {
    index.as_bytes().windows(text.len()).any(|bytes| bytes.eq_ignore_ascii_case(text.as_bytes()))
}

fn problem<T>(result: std::result::Result<T, IndexError>) -> EventProblem {
    match result.map(drop) {
        Err(IndexError::Events(problem)) => problem,
        other => panic!("{other:?}"),
    }
}

#[test]
fn batches_give_a_builder_and_an_editor_the_events_that_single_calls_do() -> Result {
    let batch = Batch::new(vec![
        Column::new("user", Values::Ints(vec![Some(7), Some(8), Some(7)])),
        Column::new("day", Values::Dates([3, 2, 1].map(|day| Some(march(day))).into())),
        Column::new("amount", Values::Ints(vec![Some(5), None, Some(9)])),
    ])?;
    let start = |builder: &mut Builder| {
        builder.event_options(EventOptions::default().time("day")).id_name("user").map(drop)
    };
    let single = index_of(|builder| {
        start(builder)?;
        for (user, day, amount) in [(7, 3, Some(5)), (8, 2, None), (7, 1, Some(9))] {
            builder.event(user)?.set("day", march(day))?.set("amount", amount)?;
        }
        Ok(())
    });
    let built = index_of(|it| start(it).and(it.append_events(&batch, "user").map(drop)));
    assert!(built.as_bytes() == single.as_bytes());

    let mut edit = index_of(start).edit();
    edit.event_options(EventOptions::default().time("day")).append_events(&batch, "user")?;
    let mut edit = edit.apply()?.edit();
    edit.delete_events("amount = 9 AND day = 2026-03-01")?;
    let edited = edit.apply()?;
    assert_eq!((edited.len(), edited.event_count()), (2, 2));
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn structs_are_events_too() -> Result {
    #[derive(serde::Serialize)]
    struct Order {
        user: u64,
        time: Date,
        amount: Option<i64>,
    }
    let order = |day| Order { user: 7, time: march(day), amount: None };
    let mut edit = index_of(|it| it.extend_events([order(1)], "user").map(drop)).edit();
    edit.extend_events([order(2), order(3)], "user")?;
    let index = edit.apply()?;
    assert_eq!((index.len(), index.event_count(), index.id_name()), (1, 3, Some("user")));
    Ok(())
}

#[test]
fn a_shared_index_rejects_each_bad_event_and_keeps_the_rest() -> Result {
    let shared = SharedIndex::new(shop());
    let applied = shared.apply(|edit| {
        edit.event(3).set("time", march(4));
        edit.event(4).set("amount", 1);
        edit.event(5).set("time", march(4)).set("amount", "much");
        edit.event(6).set("time", march(4)).set("user", 1);
        edit.event(7).set("time", march(4)).set("amount", 1).set("amount", 2);
        edit.event(2).set("time", march(4));
        edit.delete(2).existing_only(true);
        edit.event(2).set("time", march(5));
        edit.event(1).set("time", march(5));
        Ok(())
    })?;
    let ids = Vec::from_iter(applied.rejected.iter().filter_map(|it| it.id.as_u64()));
    assert_eq!(ids, [4, 5, 6, 7, 2], "{applied:?}");
    assert!(matches!(applied.rejected[0].cause, IndexError::Events(EventProblem::NoTime { .. })));
    assert!(matches!(applied.rejected[4].cause, IndexError::UnknownId { .. }));
    assert_eq!((shared.snapshot().len(), shared.snapshot().event_count()), (2, 4));
    Ok(())
}

#[test]
fn a_repeat_is_rejected_kept_or_skipped_as_in_a_file() -> Result {
    for (repeats, outcome) in
        [(Repeats::Stop, (4, 1)), (Repeats::Keep, (5, 0)), (Repeats::Skip, (4, 0))]
    {
        let mut edit = shop().edit();
        edit.event_options(EventOptions::default().repeats(repeats));
        for amount in [3, 4] {
            edit.event(2).set("time", march(3)).set("city", "Reykjavik").set("amount", amount);
        }
        let (index, rejected) = edit.apply_valid()?;
        assert_eq!((index.event_count(), rejected.len()), outcome, "{repeats}");
    }
    Ok(())
}

#[test]
fn an_event_id_counts_once_and_survives_a_rename() -> Result {
    let index = index_of(|builder| {
        builder.event_options(EventOptions::default().event_id("order"));
        for order in ["a", "A", "a"] {
            builder.event(1)?.set("time", march(1))?.set("order", order)?;
        }
        Ok(())
    });
    let mut edit = index.edit();
    edit.rename("order", "receipt");
    let mut edit = edit.apply()?.edit();
    edit.event(1).set("time", march(1)).set("receipt", "a");
    edit.event(2).set("time", march(2)).set("receipt", "a");
    // More than the edit would search for one by one.
    for id in 100..300 {
        edit.event(id).set("time", march(2));
    }
    let (index, rejected) = edit.apply_valid()?;
    assert_eq!((index.len(), index.event_count(), rejected.len()), (1, 2, 201));

    let mut edit = index.edit();
    edit.drop_named("receipt")?;
    assert!(matches!(problem(edit.apply()), EventProblem::NeededColumn { .. }));
    Ok(())
}

#[test]
fn deleted_and_expired_events_leave_the_bytes() -> Result {
    let mut edit = shop().edit();
    edit.delete(2).delete_events("time < 2026-03-02")?;
    let index = edit.apply()?;
    let left = ["Reykjavik", "Stavanger", "Trondheim"].map(|city| has_bytes(&index, city));
    assert_eq!((left, index.event_count()), ([false, false, true], 1));
    Ok(())
}

#[test]
fn expiry_has_the_guards_of_delete() -> Result {
    let mut edit = shop().edit();
    for typo in ["NOT city = Trondhiem", "amuont = 1", "vip", "@id = 1", "user = 1"] {
        assert!(matches!(edit.delete_events(typo), Err(IndexError::Query(_))), "{typo}");
    }
    assert_eq!(problem(edit.delete_events("amount > 0")), EventProblem::DeletesAll { events: 3 });
    edit.delete_events("*")?;
    let index = edit.apply()?;
    assert_eq!((index.len(), index.event_count()), (2, 0));
    Ok(index.verify()?)
}

#[test]
fn a_name_is_the_events_only_once_the_profiles_lack_it() -> Result {
    let dropped = |index: &TagIndex, name| {
        let mut edit = index.edit();
        edit.drop_named(name)?;
        edit.apply()
    };
    let once = dropped(&shop(), "city")?;
    assert!(!has_bytes(&once, "Oslo") && has_bytes(&once, "Trondheim"));
    let twice = dropped(&once, "city")?;
    assert!(!has_bytes(&twice, "Trondheim") && !has_bytes(&twice, "city"));

    let mut edit = twice.edit();
    edit.rename("time", "day");
    let renamed = edit.apply()?;
    renamed.verify()?;
    assert!(matches!(problem(dropped(&renamed, "day")), EventProblem::NeededColumn { .. }));
    for taken in ["DAY", "user"] {
        let mut edit = renamed.edit();
        edit.rename("amount", taken);
        assert!(matches!(edit.apply(), Err(IndexError::NameInUse { .. })), "{taken}");
    }
    let mut edit = renamed.edit();
    edit.event(1).set("day", march(9));
    assert_eq!(edit.apply()?.event_count(), 4);
    Ok(())
}

#[test]
fn kinds_widen_in_a_merge_and_a_misfit_names_no_profile() -> Result {
    let part = |time: ewah::Value, amount: ewah::Value| {
        index_of(|it| it.event(9)?.set("time", time)?.set("amount", amount).map(drop))
    };
    let noon: ewah::Time = "2026-03-01T12:00:00Z".parse().unwrap();
    let floats = part(noon.into(), 1e300.into());
    let merged = TagIndex::merge([&part(march(2).into(), 3.into()), &floats])?;
    merged.verify()?;
    let mut edit = merged.edit();
    edit.delete_events("amount = 3 AND time = 2026-03-02")?;
    assert_eq!(edit.apply()?.event_count(), 1);

    let error = TagIndex::merge([&part(march(2).into(), i64::MAX.into()), &floats]).unwrap_err();
    assert!(error.to_string().starts_with("part 1: an event has the value"), "{error}");
    Ok(())
}

#[test]
fn damage_is_found_and_a_forged_log_never_panics() {
    let index = shop();
    for position in 0..index.as_bytes().len() {
        let mut bytes = index.as_bytes().to_vec();
        bytes[position] ^= 1 << (position % 3);
        assert!(TagIndex::from_bytes(bytes.clone()).and_then(|it| it.verify()).is_err());
        // A number's higher bytes would state millions of rows, which take long to edit.
        if position % 8 >= 2 {
            continue;
        }
        repair(&mut bytes);
        let Ok(forged) = TagIndex::from_bytes(bytes) else { continue };
        let is_sound = forged.verify().is_ok();
        let mut edit = forged.edit();
        _ = edit.delete_events("amount = 1");
        edit.event(1).set("time", march(1));
        if let (Ok(edited), true) = (edit.apply(), is_sound) {
            edited.verify().unwrap();
        }
    }
}
