//! A damaged dataset is an error that names the file, and never a partial answer.

#[path = "../../index/repair.rs"]
mod repair;

use base64::prelude::{BASE64_STANDARD, Engine};
use ewah::{ErrorCategory, Id};

use super::*;

fn load(folder: &Path) -> Result<(), FileError> {
    Dataset::read(folder, |dataset| parts_of(dataset)?.iter().try_for_each(|part| part.verify()))
}

#[test]
fn a_missing_damaged_or_swapped_part_is_named() {
    let (folder, other) = (saved("old"), saved("odd"));
    let (files, others) = (live_files(folder.path()), live_files(other.path()));
    let (path, name) = (folder.path().join(&files[1]), files[1].as_str());
    let bytes = fs::read(&path).unwrap();

    fs::remove_file(&path).unwrap();
    assert_says(load(folder.path()), &[name, "missing"]);
    for swapped in [folder.path().join(&files[2]), other.path().join(&others[1])] {
        fs::copy(swapped, &path).unwrap();
        assert_says(load(folder.path()), &[name, "not the part"]);
    }
    for length in [0, 10, bytes.len() - 1] {
        fs::write(&path, &bytes[..length]).unwrap();
        assert_says(load(folder.path()), &[name]);
    }
    for at in (0..bytes.len()).step_by(7) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 4;
        fs::write(&path, damaged).unwrap();
        assert_says(load(folder.path()), &[name]);
    }
    // Nor does a damaged part get into a copy.
    assert_says(Dataset::open(folder.path()).unwrap().save(other.path()), &[name]);
    assert_eq!(tags_at(other.path()), "odd");
    assert_tidy(other.path());
}

#[test]
fn any_change_to_a_manifest_is_noticed() {
    let folder = saved("old");
    let path = manifest_path(folder.path(), 1);
    let bytes = fs::read(&path).unwrap();
    for at in (0..bytes.len()).step_by(5) {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 3);
        for damaged in [&changed[..], &bytes[..at]] {
            fs::write(&path, damaged).unwrap();
            let error = Dataset::open(folder.path()).unwrap_err();
            assert_eq!(
                (error.path(), error.category()),
                (Some(&*path), ErrorCategory::DamagedFile)
            );
        }
    }
}

#[test]
fn a_manifest_that_breaks_a_rule_says_which() {
    let folder = saved("old");
    let (path, files) = (manifest_path(folder.path(), 1), live_files(folder.path()));
    let text = fs::read_to_string(&path).unwrap();
    let (first, inner) = (files[0].as_str(), format!("sub/{}", files[0]));
    let blank = r#"{"file":null,"profiles":0,"events":0,"bytes":0,"checksum":null},"#;
    let too_many = format!("\"parts\": [{}", blank.repeat(10_000));
    for (from, to, words) in [
        (first, "/etc/passwd", "/etc/passwd"),
        (first, "../other.ewi", "../other.ewi"),
        (first, &inner, "sub/part-"),
        (first, "notes.txt", "notes.txt"),
        (first, &files[1], "is listed as part 0"),
        ("\"format\": 1", "\"format\": 2", "version 2 is newer"),
        ("\"version\": 1", "\"version\": 7", "version 7"),
        ("xxh3-64-range", "murmur", "murmur"),
        ("\"parts\": [", &too_many, "10004 parts"),
        ("\"last_vacuum\": 0", "\"last_vacuum\": 9", "out of range"),
        ("\"events\": 0", "\"events\": 18446744073709551615", "out of range"),
        ("\"events\": 0", "\"events\": 0, \"empty_attributes\": [5]", "out of range"),
        ("\"format\": 1", "\"format\": 0", "no format 0"),
        ("\"template\": \"iUVX", "\"template\": \"iUVY", "damaged: in its template"),
    ] {
        fs::write(&path, signed(&text.replacen(from, to, 1))).unwrap();
        assert_says(Dataset::open(folder.path()), &["version-000000000001.json", words]);
        assert!(Dataset::vacuum(folder.path()).is_err());
    }
    assert_eq!(files_in(folder.path()).len(), 4);

    fs::write(&path, signed(&text.replacen("\"events\": 0", "\"events\": 1", 1))).unwrap();
    assert_says(load(folder.path()), &[first, "number of events"]);
}

#[test]
fn fields_of_a_later_release_are_ignored() {
    let folder = saved("old");
    let path = manifest_path(folder.path(), 1);
    let text = fs::read_to_string(&path).unwrap();
    let text = text.replace("\"events\": 0", "\"events\": 0, \"span\": [1, 2]");
    let text = text.replace("\"format\": 1", "\"note\": {\"parts\": 1}, \"format\": 1");
    fs::write(&path, signed(&text)).unwrap();
    Dataset::open(folder.path()).unwrap().verify().unwrap();
    assert_eq!(tags_of(&tag(folder.path(), 1, "new")).unwrap(), "new old");
    assert_tidy(folder.path());
}

#[test]
fn a_later_release_is_told_from_damage() {
    let folder = saved("old");
    let path = manifest_path(folder.path(), 1);
    let text = fs::read_to_string(&path).unwrap();
    // The Base64 of an index's first nine bytes, which end with its format version: 2, and then 9.
    for later in [text.replace("iUVXQUgNChoC", "iUVXQUgNChoJ"), text.replace("xxh3-64", "xxh4-64")]
    {
        fs::write(&path, &later).unwrap();
        assert_says(Dataset::open(folder.path()), &["its checksum fails"]);
        fs::write(&path, signed(&later)).unwrap();
        assert_says(Dataset::open(folder.path()), &["version-000000000001.json", "upgrade"]);
        assert_says(sample("new", 2).save(folder.path()), &["upgrade"]);
        assert_eq!(files_in(folder.path()), BTreeSet::from_iter(named_in(text.as_bytes())));
    }
}

#[test]
fn verify_finds_what_an_entry_or_the_template_gets_wrong() {
    let folder = saved("old");
    let path = manifest_path(folder.path(), 1);
    let text = fs::read_to_string(&path).unwrap();
    for claim in ["\"has_text_ids\": true", "\"empty_attributes\": [0]"] {
        let changed = text.replacen("\"events\": 0", &format!("\"events\": 0, {claim}"), 1);
        fs::write(&path, signed(&changed)).unwrap();
        assert_says(Dataset::open(folder.path()).unwrap().verify(), &["part-00000", "summary"]);
    }
    let template = serde_json::from_str::<Value>(&text).unwrap()["template"].to_string();
    let mut edit = sample("old", 1).to_index().unwrap().edit();
    edit.delete_matching("*").unwrap();
    let with_tag = serde_json::to_string(&edit.apply().unwrap()).unwrap();
    fs::write(&path, signed(&text.replace(&template, &with_tag))).unwrap();
    assert_says(Dataset::open(folder.path()), &["its template has profiles or tags"]);
}

#[test]
fn verify_reads_the_files_of_open_parts_unless_a_commit_took_them() {
    let folder = saved("old");
    let dataset = Dataset::open(folder.path()).unwrap();
    let name = &live_files(folder.path())[2];
    dataset.load().unwrap();
    fs::write(folder.path().join(name), "damaged").unwrap();
    assert_says(dataset.verify(), &[name]);
    fs::remove_file(folder.path().join(name)).unwrap();
    assert_says(dataset.verify(), &[name, "missing"]);
    sample("new", 2).save(folder.path()).unwrap();
    dataset.verify().unwrap();
}

#[test]
fn a_part_must_have_the_form_of_the_template() {
    let folder = saved("old");
    let path = manifest_path(folder.path(), 1);
    let text = fs::read_to_string(&path).unwrap();
    let template = serde_json::from_str::<Value>(&text).unwrap()["template"].to_string();
    let with_template = |name: &str, kind| {
        let mut builder = TagIndex::builder();
        builder.declare(name, kind, ewah::index::Shape::One).unwrap();
        let other = serde_json::to_string(&builder.build().unwrap()).unwrap();
        fs::write(&path, signed(&text.replace(&template, &other))).unwrap();
    };
    with_template("height", ewah::Kind::Int);
    assert_says(load(folder.path()), &["part-00000", "`age`", "`height`"]);
    with_template("age", ewah::Kind::Date);
    assert_says(ewah::dataset::SharedDataset::open(folder.path()), &["part-00000", "date"]);
}

#[test]
fn verifying_finds_any_damage_that_a_template_has_behind_its_checksums() {
    let folder = saved("old");
    let path = manifest_path(folder.path(), 1);
    let text = fs::read_to_string(&path).unwrap();
    let template = serde_json::from_str::<Value>(&text).unwrap()["template"].take();
    let bytes = serde_json::from_value::<TagIndex>(template.clone()).unwrap().as_bytes().to_vec();
    let mut damaged = 0;
    for at in 32..bytes.len() - 4 {
        let mut forged = bytes.clone();
        forged[at] ^= 2;
        repair::repair(&mut forged);
        if TagIndex::from_bytes(&forged[..]).is_ok_and(|forged| forged.verify().is_err()) {
            let forged = BASE64_STANDARD.encode(forged);
            fs::write(&path, signed(&text.replace(template.as_str().unwrap(), &forged))).unwrap();
            let verified = Dataset::open(folder.path()).and_then(|dataset| dataset.verify());
            assert_says(verified, &["version-000000000001.json"]);
            damaged += 1;
        }
    }
    assert!(damaged > 100, "{damaged}");
}

#[test]
fn an_older_manifest_never_stands_in_and_a_build_mends_the_dataset() {
    let folder = saved("old");
    let first = fs::read(manifest_path(folder.path(), 1)).unwrap();
    Dataset::vacuum(folder.path()).unwrap();
    fs::rename(manifest_path(folder.path(), 2), folder.path().join("aside")).unwrap();
    assert_says(Dataset::open(folder.path()), &["version-000000000001.json", "empty"]);
    fs::remove_file(folder.path().join("aside")).unwrap();

    fs::write(manifest_path(folder.path(), 1), first).unwrap();
    fs::write(manifest_path(folder.path(), 2), "{").unwrap();
    assert_says(Dataset::open(folder.path()), &["version-000000000002.json", "damaged"]);
    sample("new", 2).save(folder.path()).unwrap();
    assert_eq!(tags_at(folder.path()), "new");
    assert_tidy(folder.path());

    fs::write(manifest_path(folder.path(), 4), "{\"format\": 2}").unwrap();
    assert_says(sample("newer", 2).save(folder.path()), &["upgrade"]);
}

#[test]
fn parts_without_a_manifest_are_a_dataset_that_only_a_build_removes() {
    let folder = saved("old");
    fs::remove_dir_all(folder.path().join("manifests")).unwrap();
    assert!(Location::from(folder.path()).is_dataset());
    assert_eq!(problem(Dataset::open(folder.path())), DatasetProblem::NoManifest);
    assert_eq!(problem(Dataset::vacuum(folder.path())), DatasetProblem::NoManifest);
    sample("new", 2).save(folder.path()).unwrap();
    assert_tidy(folder.path());
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_folder() {
    let (folder, outside) = (saved("old"), tempfile::tempdir().unwrap());
    let part = live_files(folder.path()).remove(0);
    for name in [&part, "manifests/version-000000000001.json", "manifests"] {
        let (inside, moved) = (folder.path().join(name), outside.path().join("moved"));
        fs::rename(&inside, &moved).unwrap();
        std::os::unix::fs::symlink(&moved, &inside).unwrap();
        assert_says(load(folder.path()), &[name, "leads out"]);
        assert!(sample("new", 2).save(folder.path()).is_err());
        fs::remove_file(&inside).unwrap();
        fs::rename(&moved, &inside).unwrap();
    }
    load(folder.path()).unwrap();
}

/// What `docs/dataset-format.md` promises to other readers.
#[test]
fn the_format_is_as_documented() {
    let page = include_str!("../../../docs/dataset-format.md");
    for (id, hashed) in [
        ("0", "0"),
        ("1001", "1001"),
        ("-7", "-7"),
        ("007", "007"),
        (" a-12 ", "a-12"),
        ("Ada", "Ada"),
        ("Ada@Example.org", "ada@example.org"),
        ("张三", "张三"),
    ] {
        let hash = xxhash_rust::xxh3::xxh3_64(hashed.as_bytes());
        let [few, many] = [16, 10_000].map(|parts| Id::from(id).part(parts));
        assert_eq!(few as u64, hash >> 60);
        let row = format!("| `\"{id}\"` | `{hashed}` | `{hash:016x}` | {few} | {many} |");
        assert!(page.contains(&row), "{row}");
    }

    let folder = saved("old");
    let text = fs::read_to_string(manifest_path(folder.path(), 1)).unwrap();
    assert_eq!(signed(&text), text);
    let manifest: Value = serde_json::from_str(&text).unwrap();
    for field in manifest.as_object().unwrap().keys() {
        assert!(page.contains(&format!("| `{field}` |")), "{field}");
    }
    let entry = &manifest["parts"][0];
    let bytes = fs::read(folder.path().join(entry["file"].as_str().unwrap())).unwrap();
    let covered = u64::from_le_bytes(bytes[16..24].try_into().unwrap()) as usize;
    let checksum = xxhash_rust::xxh3::xxh3_64(&[&bytes[..32], &bytes[covered..]].concat());
    assert_eq!(entry["checksum"], format!("{checksum:016x}"));
}
