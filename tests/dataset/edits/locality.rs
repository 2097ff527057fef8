//! An edit opens only the parts that it needs, and rewrites only those that change.

use ewah::index::Editor;
use ewah::ingest::{Options, Reader};
use ewah::{Dataset, Date, TagIndex};

use super::{assert_same, csv, ids_in, in_parts, parts_of, read};

fn people() -> TagIndex {
    let rows = (1..=200).map(|id| format!("{id},{},Oslo,{}.5,golf\n", 20 + id % 30, 1000 + id));
    let text = format!("user,age,city,spend,likes\n{}", String::from_iter(rows));
    read(&text, &Options::new().id("user").tags("likes"))
}

fn rewritten(old: &Dataset, new: &Dataset) -> Vec<usize> {
    let (old, new) = (parts_of(old), parts_of(new));
    (0..old.len())
        .filter(|&part| old[part].as_bytes().as_ptr() != new[part].as_bytes().as_ptr())
        .collect()
}

fn edited(old: &Dataset, change: impl FnOnce(&mut Editor<Dataset>)) -> Dataset {
    let mut edit = old.edit();
    change(&mut edit);
    edit.apply().unwrap()
}

#[test]
fn only_the_parts_that_change_are_rewritten() {
    let (old, id) = (in_parts(&people(), 4), ids_in(2, 4).next().unwrap());
    let changed = |change: &dyn Fn(&mut Editor<Dataset>)| rewritten(&old, &edited(&old, change));
    assert_eq!(changed(&|edit| _ = edit.profile(id).set("age", 99).set("spend", 1)), [2]);
    assert_eq!(changed(&|edit| _ = edit.profile(id).tag("new")), [2]);
    assert_eq!(changed(&|edit| _ = edit.delete(id)), [2]);
    assert_eq!(changed(&|edit| _ = edit.tag_matching("one", format!("user = {id}")).unwrap()), [2]);
    assert_eq!(changed(&|edit| _ = edit.profile(id).set("city", "Oslo").untag("none")), [0; 0]);
    assert_eq!(changed(&|edit| _ = edit.delete(5000)), [0; 0]);
    assert_eq!(changed(&|edit| _ = edit.profile(id).set("age", 1.5)), [0, 1, 2, 3]);

    let tagged = edited(&old, |edit| _ = edit.profile(id).tag("new"));
    assert_eq!(rewritten(&tagged, &edited(&tagged, |edit| _ = edit.rename("new", "old"))), [2]);
    assert_eq!(rewritten(&tagged, &edited(&tagged, |edit| _ = edit.drop_tag("new"))), [2]);

    // The stored options change too, which concerns no other part.
    let options = Options::new().tags("likes").unpaired(true);
    let text = format!("user,age,likes\n{id},99,tea\n");
    assert_eq!(rewritten(&old, &Reader::new(&options).update(&old, csv(&text)).unwrap().0), [2]);
}

#[test]
fn a_change_to_one_profile_needs_no_other_part() {
    let (folder, id) = (tempfile::tempdir().unwrap(), ids_in(2, 4).next().unwrap());
    in_parts(&people(), 4).save(folder.path()).unwrap();
    for entry in std::fs::read_dir(folder.path()).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() && !path.to_string_lossy().contains("part-00002") {
            std::fs::remove_file(path).unwrap();
        }
    }
    let old = Dataset::open(folder.path()).unwrap();
    assert!(old.part(0).is_err());
    let new =
        edited(&old, |edit| _ = edit.profile(id).set("age", 99).set("golf", false).tag("new"));
    let text = format!("user,spend\n{id},7\n");
    let (new, _) = Reader::new(&Options::new()).update(&new, csv(&text)).unwrap();
    let part = new.part(2).unwrap().unwrap();
    assert_eq!(part.select("new AND NOT golf AND age = 99 AND spend = 7").unwrap().count(), 1);
}

#[test]
fn an_edit_in_several_passes_leaves_one_file_for_each_part() {
    fn change<T: ewah::index::Editable>(mut edit: Editor<T>) -> Result<T, ewah::IndexError> {
        edit.event(7).set("time", Date::new(2026, 3, 1));
        edit.drop_named("age")?.rename("city", "town");
        edit.apply()
    }
    let (folder, index) = (tempfile::tempdir().unwrap(), people());
    in_parts(&index, 4).save(folder.path()).unwrap();
    Dataset::change(folder.path(), |old| change(old.edit())).unwrap();
    assert_same(&Dataset::open(folder.path()).unwrap(), &change(index.edit()).unwrap(), "");
    let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(files.filter(|path| path.is_file()).count(), 4);
}

#[test]
fn no_part_keeps_the_smallest_number_of_a_profile_that_it_lacks() {
    let secret = -0x1234_5678_9abc_i64;
    let mut edit = people().edit();
    edit.profile(7).set("age", secret);
    let index = edit.apply().unwrap();
    let has_it =
        |index: &TagIndex| index.as_bytes().windows(8).any(|bytes| bytes == secret.to_le_bytes());
    let dataset = in_parts(&index, 4);
    assert_eq!(parts_of(&dataset).into_iter().filter(|part| has_it(part)).count(), 1);
    let mut edit = index.edit();
    edit.delete(7);
    let without = edit.apply().unwrap();
    assert!(has_it(&index) && !has_it(&without));
    assert_same(&edited(&dataset, |edit| _ = edit.delete(7)), &without, "");
    assert_eq!(without.select("age >= 20 AND age < 50").unwrap().count(), 199);
}
