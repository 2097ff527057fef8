//! Opens arbitrary bytes as the manifest of a real dataset, with its checksum repaired. If the
//! dataset then verifies, it must answer as one index of its parts does.
//!
//! What follows a zero byte is a template, which takes the place of `TEMPLATE` in the text.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use ewah::{Dataset, IndexError};
use ewah_fuzz::dataset::assert_holds;
use ewah_fuzz::index::allowed;
use ewah_fuzz::{check_message, in_little_memory, repaired, split};
use libfuzzer_sys::fuzz_target;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

const QUERIES: [&str; 4] = ["vip OR jazz", "age > 30", "SUM(amount) > 5", "@id IN (1001, 'a-12')"];

/// The fixture's parts, without its manifests.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("manifests")).unwrap();
    let shop = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/dataset/version-1/shop");
    for entry in fs::read_dir(shop).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
    }
    folder
});

fuzz_target!(|bytes: &[u8]| {
    fs::write(FOLDER.path().join("manifests/version-000000000004.json"), manifest(bytes)).unwrap();
    in_little_memory(|| {
        let Ok(dataset) = Dataset::open(FOLDER.path()).map_err(check_message) else { return };
        let counts = QUERIES.map(|query| dataset.select(query).map(|members| members.count()));
        let counts = counts.map(|count| count.map_err(check_message).ok());
        let is_sound = dataset.verify().map_err(check_message).is_ok();
        if let Some(index) = allowed(dataset.to_index(), is_sound).filter(|_| is_sound) {
            assert_holds(&dataset, &index);
            assert_eq!(counts, QUERIES.map(|query| index.select(query).ok().map(|it| it.count())));
        }
        if let Some(edited) = allowed(edited(&dataset), is_sound).filter(|_| is_sound) {
            edited.verify().unwrap();
        }
    });
});

fn manifest(bytes: &[u8]) -> String {
    let (text, template) = split(bytes, 0);
    let template = BASE64_STANDARD.encode(repaired(template));
    let text = String::from_utf8_lossy(text).replacen("TEMPLATE", &template, 1);
    match text.strip_suffix("CHECKSUM") {
        Some(covered) => format!("{covered}{:016x}\"\n}}\n", xxh3_64(covered.as_bytes())),
        None => text,
    }
}

fn edited(dataset: &Dataset) -> Result<Dataset, IndexError> {
    let mut editor = dataset.edit();
    editor.delete(1001).profile(1005).set("age", 1.5).tag("new");
    editor.apply()
}
