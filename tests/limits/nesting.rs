//! Recursion over the deepest query fits the stack of a spawned thread, even unoptimized.

use ewah::{Query, TagIndex};

use crate::MIB;

#[test]
fn the_deepest_query_fits_a_small_stack() {
    let mut builder = TagIndex::builder();
    for (id, tag, n) in [(1, "a", i64::MIN), (2, "b", i64::MAX), (3, "c", 0), (4, "c", 1)] {
        builder.add(id, [tag]).unwrap().set("n", n).unwrap();
    }
    let index = builder.build().unwrap();
    // Profile 1 matches by `a`, 2 by `b`, and 3 only by the innermost test.
    for open in ["a | b ^ c & (", "a | b ^ c & AT LEAST 2 OF (c, a, "] {
        let text =
            format!("{}n < 1{}", open.repeat(Query::MAX_DEPTH), ")".repeat(Query::MAX_DEPTH));
        let ask = || {
            let query = Query::parse(&text).unwrap();
            assert!(Query::parse(&query.to_string()).unwrap() == query.clone());
            let selection = index.select(&query).unwrap().clone();
            assert_eq!((selection.count(), selection.ids().count()), (3, 3));
            assert!(selection.contains(3).unwrap() && !selection.contains(4).unwrap());
            let explanation = index.explain(&text).unwrap();
            assert_eq!(explanation.count(), 3);
            assert!(explanation.to_string().lines().count() > 3 * Query::MAX_DEPTH);
        };
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(2 * MIB).spawn_scoped(scope, ask).unwrap();
        });
    }
}

#[test]
#[cfg(feature = "ingest")]
fn the_deepest_query_around_a_measure_fits_a_small_stack() {
    use ewah::ingest::{Options, Reader};

    let csv = "user,time\n0,2026-03-01\n";
    let options = Options::new().id("user").events("time");
    let log = Reader::new(&options).read([ewah::Source::reader("log", csv.as_bytes())]).unwrap().0;
    let mut editor = log.edit();
    editor.profile(1).tag("a");
    editor.profile(2).tag("b");
    // Enough are left at each level that they are not tested one by one.
    for id in [0].into_iter().chain(3..100) {
        editor.profile(id).tag("c");
    }
    let index = editor.apply().unwrap();
    for open in ["a | b ^ c & (", "a | b ^ c & AT LEAST 2 OF (c, a, "] {
        let levels = Query::MAX_DEPTH - 1;
        let text = format!("{}DID(*){}", open.repeat(levels), ")".repeat(levels));
        let ask = || assert_eq!(index.select(&text).unwrap().count(), 3);
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(2 * MIB).spawn_scoped(scope, ask).unwrap();
        });
    }
}
