//! Real JavaEWAH reads what we write, finds it equal to its own, and appends to it.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use super::*;

#[test]
#[ignore = "needs a JDK, and JavaEWAH's jar in JAVAEWAH_JAR"]
fn javaewah_takes_our_bitmaps_for_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let edges = ["", "0-63", "0-64", "63", "0-2147483000", "5,2147483000"].map(String::from);
    let mut cases = Vec::new();
    let mut manifest = String::new();
    for line in (0..200).map(random_ranges).chain(edges) {
        let least = ranges(&line).last().map_or(0, |range| range.end() + 1);
        for size in [least, least + 1, least.next_multiple_of(64), least + 200] {
            let (name, ours) = (cases.len().to_string(), bitmap(&line));
            let bytes = ours.encode_with_size(Format::JavaEwah, size).unwrap().to_vec();
            fs::write(folder.path().join(&name), bytes).unwrap();
            writeln!(manifest, "{name}\t{size}\t{line}").unwrap();
            cases.push((name, &ours | &Bitmap::from([size, size + 2, size + 300])));
        }
    }
    fs::write(folder.path().join("manifest.tsv"), manifest).unwrap();

    let jar = std::env::var_os("JAVAEWAH_JAR").expect("JAVAEWAH_JAR");
    let mut java = Command::new("java");
    java.arg("-cp").arg(jar).arg(here("Check.java")).arg(folder.path());
    assert!(java.status().unwrap().success());
    for (name, expected) in cases {
        let appended = fs::read(folder.path().join(name + ".appended")).unwrap();
        assert_eq!(Bitmap::read_whole(&appended[..], Format::JavaEwah).unwrap(), expected);
    }
}
