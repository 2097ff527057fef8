//! Files that other programs wrote.

#[path = "../../examples/git_bitmap.rs"]
#[expect(dead_code, reason = "its `main`")]
mod git_bitmap;

use std::fs;
use std::path::{Path, PathBuf};

use super::*;

fn table(path: PathBuf) -> Vec<Vec<String>> {
    let text = fs::read_to_string(path).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// Returns how many files there were.
fn check_manifest(folder: &Path, format: Format) -> usize {
    let rows = table(folder.join("manifest.tsv"));
    for row in &rows {
        let [name, size, len, members] = &row[..] else { panic!("{row:?}") };
        let bytes = fs::read(folder.join(name)).unwrap();
        let (found, stated) = Bitmap::read_with_size(&bytes[..], format).unwrap();
        assert_eq!((found.len(), stated), (len.parse().unwrap(), size.parse().ok()), "{name}");
        assert_eq!(found, bitmap(members), "{name}");
        let again = convert(&bytes, format, format).unwrap();
        assert_eq!(
            convert(again, format, Format::Ranges).unwrap(),
            format!("{members}\n").as_bytes()
        );
    }
    rows.len()
}

#[test]
fn javaewah_and_git_files_read_to_their_listed_contents() {
    assert_eq!(check_manifest(&here("vectors/javaewah"), Format::JavaEwah), 50);
    assert_eq!(check_manifest(&here("vectors/git"), Format::JavaEwah), 4);
}

#[test]
fn we_write_the_bytes_that_javaewah_writes() {
    for name in ["empty", "small", "ones_65", "zeros_100", "a", "sparse", "dense", "large_ones"] {
        let bytes = fs::read(here(&format!("vectors/javaewah/{name}.ewah"))).unwrap();
        assert_eq!(convert(&bytes, Format::JavaEwah, Format::JavaEwah).unwrap(), bytes, "{name}");
    }
}

#[test]
fn a_pack_bitmap_is_read_one_bitmap_after_another() {
    let pack = fs::read(here("vectors/git/pack.bitmap")).unwrap();
    let mut rest = &pack[..];
    let counts = git_bitmap::count_by_type(&mut rest, 20).unwrap();
    assert_eq!(counts, [("commits", 130), ("trees", 304), ("blobs", 192), ("tags", 5)]);

    let mut resolved: Vec<Bitmap> = Vec::new();
    for row in table(here("vectors/git/entries.tsv")) {
        let xor_offset = usize::from(rest.split_off(..6).unwrap()[4]);
        let mut entry = Bitmap::read_from(&mut rest, Format::JavaEwah).unwrap();
        if xor_offset > 0 {
            entry ^= &resolved[resolved.len() - xor_offset];
        }
        assert_eq!(entry, bitmap(&row[6]), "entry {}", row[0]);
        resolved.push(entry);
    }
    assert_eq!(pack[8..12], (resolved.len() as u32).to_be_bytes());
}

#[test]
fn our_first_format_version_is_still_read_and_written() {
    let (bytes, members) = (include_bytes!("vectors/version-1.ewah"), "1,5-9,64-999,1099511627776");
    assert_eq!(Bitmap::read_whole(&bytes[..], Format::Ewah).unwrap(), bitmap(members));
    assert_eq!(bitmap(members).encode(Format::Ewah).unwrap().to_vec(), bytes);
}

#[test]
#[ignore = "needs EWAH_VECTORS: a folder with cpp/ and RoaringFormatSpec's test files in roaring/"]
fn cpp_and_roaring_files_read_to_their_listed_contents() {
    let folder = PathBuf::from(std::env::var_os("EWAH_VECTORS").expect("EWAH_VECTORS"));
    assert!(check_manifest(&folder.join("cpp"), Format::Cpp) > 0);
    for (name, format, len, max) in [
        ("bitmapwithruns.bin", Format::Roaring, 200_100, 799_999),
        ("bitmapwithoutruns.bin", Format::Roaring, 200_100, 799_999),
        ("bitmap64.bin", Format::Roaring64, 1_032_769, 1 << 48),
        ("portable_bitmap64.bin", Format::Roaring64, 188_424, 4_295_557_118),
    ] {
        let bytes = fs::read(folder.join("roaring").join(name)).unwrap();
        let found = Bitmap::read_whole(&bytes[..], format).unwrap();
        assert_eq!((found.len(), Bitmap::max(&found)), (len, Some(max)), "{name}");
        let written = found.encode(Format::Roaring64).unwrap().to_vec();
        let peer = croaring::Treemap::try_deserialize::<croaring::Portable>(&written).unwrap();
        assert!(peer.iter().eq(&found), "{name}");
    }
}
