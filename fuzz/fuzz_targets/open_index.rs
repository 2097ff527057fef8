//! Opens arbitrary bytes as an index, with its checksums repaired, then asks and changes it.
#![no_main]

use ewah::index::Shape;
use ewah::ingest::Options;
use ewah::{IndexError, TagIndex};
use ewah_fuzz::index::{MOST_VISITED, allowed, exercise};
use ewah_fuzz::{check_message, in_little_memory, repaired};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    in_little_memory(|| {
        let _ = TagIndex::from_bytes(bytes).and_then(|index| index.verify()).map_err(check_message);
        let Ok(index) = TagIndex::from_bytes(repaired(bytes)).map_err(check_message) else {
            return;
        };
        let _ = Options::stored_in(&index).map_err(check_message);
        let is_sound = exercise(&index);
        if index.len().max(index.event_count()) > MOST_VISITED {
            return;
        }
        for changed in [edited(&index), index.cluster(), TagIndex::merge([&index, &index])] {
            if let Some(changed) = allowed(changed, is_sound).filter(|_| is_sound) {
                changed.verify().unwrap();
            }
        }
    });
});

/// Adds a profile, deletes one, and gives each attribute the values that another has.
fn edited(index: &TagIndex) -> Result<TagIndex, IndexError> {
    let ids = index.select("*")?.ids().take(2).collect::<Result<Vec<_>, _>>()?;
    let mut editor = index.edit();
    editor.tag_matching("everyone", "*")?.profile(u64::MAX).tag("new");
    if let [deleted, copied] = &ids[..] {
        editor.delete(deleted);
        for entry in index.profile(copied)?.into_iter().flat_map(|profile| profile.entries) {
            let shape = index.attribute(&entry.name)?.map(|attribute| attribute.shape());
            for value in entry.values {
                match shape {
                    Some(Shape::One) => editor.profile(0).set(&entry.name, value),
                    Some(_) => editor.profile(0).push(&entry.name, value),
                    None => editor.profile(copied).untag(&entry.name),
                };
            }
        }
    }
    editor.apply()
}
