use std::time::Duration;

use ewah::index::{
    Attribute, EventListing, Explanation, Facet, Funnel, Portrait, Retention, RowOptions, Step,
    Trend,
};
use ewah::{Bitmap, Dataset, Query};
use fastrand::Rng;

use super::{QUERIES, in_parts, lines, random_index, shown, sorted};

const NAMES: [&str; 11] =
    ["age", "score", "city", "email", "visits", "floors", "rare", "both", "", "COUNT(*)", "agee"];

/// All that can be asked about one query, as far as it does not depend on the order of members.
fn about_query(dataset: &Dataset, query: &Query, other: &str, name: &str) -> Vec<String> {
    let mut answers = vec![
        shown(dataset.edit().delete_matching(query).map(drop)),
        shown(dataset.explain(query).map(|it| counts(&it))),
        shown(dataset.overlap(query, other)),
    ];
    let (members, other) = match (dataset.select(query), dataset.select(other).unwrap()) {
        (Ok(members), other) => (members, other),
        (Err(error), _) => return [answers, vec![error.to_string()]].concat(),
    };
    let set = Bitmap::from([1, 5, 7777]);
    let derived = [
        Ok(members.clone()),
        members.not(),
        members.and(&other),
        members.xor(&other),
        members.or(&set),
        members.and_not(&set),
        members.within(["u4", "2", "nobody"]),
    ];
    for selection in derived.map(Result::unwrap) {
        let ids = sorted(selection.ids().map(Result::unwrap));
        let unknown = Vec::from_iter(selection.unknown_values().take(9).map(Result::unwrap));
        answers.push(format!("{} {} {ids:?} {unknown:?}", selection.count(), selection.is_empty()));
    }
    let facet = |facet: Facet| shown(members.facet(&facet).map(Vec::from_iter));
    let funnel = Funnel::new(["kind = view", "kind != view"], Duration::from_hours(240)).unwrap();
    let types =
        |batch: ewah::Batch| Vec::from_iter(batch.columns().iter().map(|it| it.values().kind()));
    answers.extend([
        shown(members.contains_each(0..12)),
        shown(members.to_bitmap()),
        shown(members.stats(name)),
        shown(members.sum(name)),
        shown(members.summary(name)),
        facet(Facet::by([name]).top(3).lift(true).sum("score").mean("age")),
        facet(Facet::by([name, "age"]).step_of("age", 10).missing(true).lift(true).base(&other)),
        shown(members.portrait(&Portrait::new().min_count(1))),
        shown(members.portrait(&Portrait::new().min_count(2).base(&other))),
        shown(members.rows(&RowOptions::new()).map(lines).map(sorted)),
        shown(members.rows(&RowOptions::new()).unwrap().next().unwrap().map(types)),
        shown(members.rows(&RowOptions::new().columns([name])).map(lines).map(sorted)),
        shown(members.events("kind != buy", &EventListing::new()).map(lines).map(sorted)),
        shown(members.unknown_event_values("kind IN (refund, refnd)", 5)),
        shown(members.funnel(&funnel)),
        shown(members.funnel(&funnel.group(name))),
        shown(members.retention(&Retention::by(Step::Day))),
        shown(members.trend(&Trend::by(Step::Week).sum("amount"))),
    ]);
    answers
}

fn counts(explanation: &Explanation) -> Vec<(String, u64)> {
    let own = (explanation.label().to_owned(), explanation.count());
    sorted(explanation.operands().iter().flat_map(counts).chain([own]))
}

fn about_all(dataset: &Dataset) -> Vec<String> {
    let facts =
        |it: &Attribute| (it.name().to_owned(), it.kind(), it.profiles(), it.distinct_values());
    let log = dataset.log_summary().unwrap().unwrap();
    let columns = Vec::from_iter(log.columns.iter().map(|(it, summary)| (facts(it), summary)));
    vec![
        shown(dataset.attributes().map(|all| Vec::from_iter(all.iter().map(facts)))),
        shown(dataset.schema()),
        shown(dataset.tags()),
        shown(dataset.saved_tags()),
        shown(dataset.profiles([3, 9999, 1, 3])),
        shown(dataset.verify()),
        format!("{} {} {:?} {columns:?}", log.events, log.profiles, log.span),
    ]
}

#[test]
fn every_question_has_the_answer_of_one_index() {
    let sets =
        [Bitmap::from([1, 2, 5000]), Bitmap::from_iter(3..2000)].map(|it| ewah::query::ids(&it));
    let queries = Vec::from_iter(QUERIES.map(|it| it.parse().unwrap()).into_iter().chain(sets));
    for seed in 0..3 {
        let rng = &mut Rng::with_seed(seed);
        let index = random_index(rng).unwrap();
        let (one, parts) = (Dataset::from(&index), in_parts(&index, [2, 5, 13][seed as usize]));
        assert_eq!(about_all(&parts), about_all(&one), "seed {seed}");
        for query in &queries {
            let other = ["common", "user IN (0, 1, 6)"][rng.usize(..2)];
            let name = NAMES[rng.usize(..NAMES.len())];
            let [found, expected] = [&parts, &one].map(|it| about_query(it, query, other, name));
            for (step, (found, expected)) in found.iter().zip(&expected).enumerate() {
                assert_eq!(found, expected, "seed {seed}, answer {step}: {query}; {other}; {name}");
            }
            assert_eq!(found.len(), expected.len());
        }
    }
}
