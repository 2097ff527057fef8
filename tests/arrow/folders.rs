//! Folders of files, and Hive's partitions.

use std::fs;

use ewah::Source;
use tempfile::TempDir;

/// A folder with these files. Its own name starts with a dot.
fn folder(files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    folder
}

fn expand(folder: &TempDir) -> std::io::Result<String> {
    Ok(format!("{:?}", Source::path(folder).expand()?))
}

fn sources(folder: &TempDir, files: &[&str]) -> String {
    let path = |file: &str| folder.path().join(file).components().collect::<std::path::PathBuf>();
    format!("{:?}", files.iter().map(|file| Source::path(path(file))).collect::<Vec<_>>())
}

#[test]
fn a_folder_gives_its_data_files_in_order() {
    let folder =
        folder(&["z", "b/c/d", "b/a", "a", "_SUCCESS", "b/.a.crc", "_temporary/0", ".git/x"]);
    assert_eq!(expand(&folder).unwrap(), sources(&folder, &["a", "b/a", "b/c/d", "z"]));
}

#[test]
fn any_other_source_is_itself() {
    let folder = folder(&["_named"]);
    let paths = ["_named", "absent"].map(|name| Source::path(folder.path().join(name)));
    for source in paths.into_iter().chain([Source::reader("pipe", &b""[..])]) {
        let expected = format!("[{source:?}]");
        assert_eq!(format!("{:?}", source.expand().unwrap()), expected);
    }
}

#[test]
fn a_folder_without_data_or_with_a_table_log_is_an_error() {
    for (files, expected) in [
        (&[][..], "no data files"),
        (&["_SUCCESS", "a/.b"], "no data files"),
        (&["a", "_delta_log/0.json"], "Delta Lake"),
        (&["a", ".hoodie/hoodie.properties"], "Hudi"),
        (&["data/a", "metadata/v1.metadata.json"], "Iceberg"),
    ] {
        let error = expand(&folder(files)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_a_loop_or_to_nowhere() {
    for (link, target, expected) in [
        ("b", "a", Some(&["a/x", "b/x"][..])),
        (".#lock", "nowhere", Some(&["a/x"])),
        ("b", "nowhere", None),
        ("a/up", "..", None),
    ] {
        let folder = folder(&["a/x"]);
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
        assert_eq!(expand(&folder).ok(), expected.map(|files| sources(&folder, files)), "{link}");
    }
}

#[test]
fn folders_with_an_equals_sign_are_partitions() {
    for (path, expected) in [
        (
            "t/year=2026/x/city=S%C3%A3o%2FP+/f",
            &[("year", Some("2026")), ("city", Some("São/P+"))][..],
        ),
        ("a%3Db=c=d/f", &[("a=b", Some("c=d"))]),
        ("a=__HIVE_DEFAULT_PARTITION__/b=/f", &[("a", None), ("b", Some(""))]),
        ("a=5%cap/f", &[("a", Some("5%cap"))]),
        ("a=1/a=2/f", &[("a", Some("2"))]),
        ("a=1/../=2/b=3.parquet", &[]),
    ] {
        let partitions = Source::path(path).partitions();
        let found: Vec<_> =
            partitions.iter().map(|(name, value)| (&**name, value.as_deref())).collect();
        assert_eq!(found, expected, "{path}");
    }
}
