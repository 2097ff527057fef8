//! A driver and its executors.

use ewah::batch::{Column, Values};
use ewah::dataset::{DistributedWrite, WrittenPart};
use ewah::index::Builder;
use ewah::{Batch, Id, Kind, Schema};

use super::*;

fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    let json = serde_json::to_string(value).unwrap();
    assert!(json.len() < 4096 && !json.contains("secret"));
    serde_json::from_str(&json).unwrap()
}

fn ids_of(number: usize) -> impl Iterator<Item = u64> {
    (1..=PROFILES).filter(move |&id| Id::from(id).part(3) == number)
}

fn built(ids: impl IntoIterator<Item = u64>) -> TagIndex {
    let mut builder =
        Builder::with_schema(&Schema::new("user").attribute("age", Kind::Int)).unwrap();
    for id in ids {
        builder.profile(id).unwrap().set("age", 30).unwrap();
    }
    builder.build().unwrap()
}

fn begin(at: &Location) -> DistributedWrite {
    DistributedWrite::overwrite(at, &built([]), 3.try_into().unwrap()).unwrap()
}

fn task(write: &DistributedWrite, at: &Location, number: usize) -> WrittenPart {
    sent(&sent(write).write_part(at, number, &built(ids_of(number))).unwrap())
}

fn tag_part(write: &DistributedWrite, at: &Location, number: usize, tag: &str) -> WrittenPart {
    let mut edit = sent(write).old_part(at, number).unwrap().edit();
    edit.profile(ids_of(number).next().unwrap()).tag(tag);
    sent(write).write_part(at, number, &edit.apply().unwrap()).unwrap()
}

pub fn overwrite_and_update(at: &Location) {
    let write = begin(at);
    let [_retried, first, last] = [0, 0, 2].map(|number| task(&write, at, number));
    tag(at, 1, "meanwhile");
    let saved = write.commit(at, [last.clone(), first.clone()]).unwrap();
    assert_eq!(saved.len(), (ids_of(0).count() + ids_of(2).count()) as u64);
    assert!(saved.load().unwrap().part(1).unwrap().unwrap().is_empty());

    let update = DistributedWrite::update(at).unwrap();
    let updated = update.commit(at, [tag_part(&update, at, 2, "updated")]).unwrap();
    assert_eq!((updated.len(), tags_at(at).as_str()), (saved.len(), "updated"));

    // Neither a repeated commit, nor a late abort, nor a late task does any harm.
    assert_eq!(write.commit(at, [first, last]).unwrap().version(), updated.version());
    write.abort(at).unwrap();
    assert_says(write.write_part(at, 1, &built(ids_of(1))), &["committed already"]);

    let late = DistributedWrite::update(at).unwrap();
    let written = tag_part(&late, at, 0, "late");
    let overtaken = DatasetProblem::Overtaken(updated.version().unwrap());
    tag(at, ids_of(0).next().unwrap(), "first");
    assert_eq!(problem(late.old_part(at, 0)), overtaken);
    assert_eq!(problem(late.commit(at, [written])), overtaken);
    late.abort(at).unwrap();
    assert_eq!(tags_at(at), "first updated");
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let folder = saved("old");
    let at = &Location::from(folder.path());
    let (write, other) = (begin(at), begin(at));
    assert_says(write.write_part(at, 3, &built([])), &["no part 3"]);
    assert_says(write.write_part(at, 0, &built(ids_of(1))), &["belongs in part 1"]);
    assert_says(write.write_part(at, 0, &sample("old", 1).to_index().unwrap()), &["`user`"]);
    assert_says(write.commit(at, [task(&write, at, 0), task(&write, at, 0)]), &["twice"]);
    assert_says(write.commit(at, [task(&other, at, 0)]), &["another write"]);
    let too_many = (Dataset::MAX_PARTS + 1).try_into().unwrap();
    assert_says(DistributedWrite::overwrite(at, &built([]), too_many), &["at most"]);

    let gone = task(&write, at, 1);
    write.abort(at).unwrap();
    assert_says(write.commit(at, [gone]), &["part-00001", "gone"]);
    let swept = task(&other, at, 1);
    assert_eq!(Dataset::vacuum(at).unwrap().files, 2);
    assert_eq!(problem(other.commit(at, [swept])), DatasetProblem::Overtaken(1));
    assert_eq!(tags_at(at), "old");
    assert_tidy(folder.path());
}

#[test]
fn no_write_begins_within_another_dataset() {
    let folder = saved("old");
    for inner in ["inner", "manifests", "manifests/inner"] {
        let at = folder.path().join(inner);
        let begun = DistributedWrite::overwrite(at, &built([]), 3.try_into().unwrap());
        assert_says(begun, &["in the dataset", "outside"]);
    }
    assert_tidy(folder.path());
}

#[test]
fn an_update_with_a_new_form_must_write_every_part() {
    let folder = saved("old");
    let at = &Location::from(folder.path());
    let mut edit = Dataset::open(at).unwrap().edit();
    edit.profile(1).set("height", 180);
    let wider = edit.apply().unwrap();
    let parts = parts_of(&wider).unwrap();
    let write = DistributedWrite::update(at).unwrap().with_template(parts[0]).unwrap();
    let written = Vec::from_iter((0..4).map(|it| write.write_part(at, it, parts[it]).unwrap()));
    assert_says(write.commit(at, written[..3].to_vec()), &["part 3", "`height`"]);
    write.commit(at, written).unwrap().load().unwrap();
    assert_tidy(folder.path());
}

#[test]
fn a_batch_is_divided_as_a_build_reads_its_ids() {
    let texts = [" 17 ", "-3", "007", "Ada@Example.org", "Ada"].map(Some).into_iter().collect();
    let numbers = vec![Some(17), Some(-3), Some(i64::MIN)];
    let parts = 64.try_into().unwrap();
    for values in [Values::Texts(texts), Values::Ints(numbers)] {
        let batch = Batch::new(vec![Column::new("User", values)]).unwrap();
        let mut builder = TagIndex::builder();
        builder.append(&batch, "user").unwrap();
        let dataset = Dataset::from(builder.build().unwrap()).with_parts(parts).unwrap();
        let found = batch.parts("user", parts).unwrap();
        for (number, part) in parts_of(&dataset).unwrap().into_iter().enumerate() {
            assert_eq!(found.iter().filter(|&&it| it == number).count() as u64, part.len());
        }
        assert_eq!(found[..2], [Id::from(17).part(64), Id::from("-3").part(64)]);
    }
    let missing = Batch::new(vec![Column::new("user", Values::Ints(vec![None]))]).unwrap();
    assert!(missing.parts("user", parts).is_err());
}
