//! `export`, and the library calls behind it.

use std::collections::BTreeSet;

use ewah::bitmap::Format;
use ewah::{Bitmap, TagIndex};
use roaring::RoaringTreemap;

use crate::Folder;

#[test]
fn every_format_gets_the_ids_and_not_the_rows() {
    let folder = Folder::new();
    for format in Format::ALL {
        folder.line(&format!("export people.ewi programmer --to {format} -o {format}")).prints("");
        folder.line(&format!("convert {format} --from {format} --to ranges")).prints("20,30,40\n");
    }
    folder.line("export people.csv programmer --row-numbers --to ranges -o -").prints("1,3-4\n");
    folder.line("export people.ewi 'NOT *' --to ranges -o -").prints("\n");
}

#[test]
fn ids_of_every_layout_agree_with_a_sorted_set() {
    const ROWS: u64 = 140_000;
    let layouts: [fn(u64) -> u64; 6] = [
        |row| row,
        |row| row + 1001,
        |row| Bitmap::LIMIT - 70_000 + row,
        |row| u64::MAX - (ROWS - 1) + row,
        |row| row * 7919 % 1_000_003,
        |row| u64::MAX - 3 * row,
    ];
    // The second tile of rows has no member.
    let is_member = |row: u64| row < 900 || row > 135_000 && row % 3 == 1;
    for id in layouts {
        let mut builder = TagIndex::builder();
        for row in 0..ROWS {
            builder.add(id(row), is_member(row).then_some("member")).unwrap();
        }
        let index = builder.build().unwrap();
        let members = index.select("member").unwrap();
        let expected = BTreeSet::from_iter((0..ROWS).filter(|&row| is_member(row)).map(id));

        let mut bytes = Vec::new();
        members.export_to(&mut bytes, Format::Roaring64).unwrap();
        let exported = RoaringTreemap::deserialize_from(bytes.as_slice()).unwrap();
        assert!(exported.iter().eq(expected.iter().copied()));
        assert_eq!(members.to_bitmap().ok(), Bitmap::try_from_iter(expected).ok());
        assert!(index.select("NOT *").unwrap().to_bitmap().unwrap().is_empty());
    }
}

#[test]
fn a_refusal_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    let index = folder.read("people.ewi");
    folder.write("out", "1");
    folder.write("ids.csv", "id,n\n18446744073709551615,5\n007,6\n");
    let export = |rest| folder.line(&format!("export ids.csv --id id {rest}"));
    export("--to list -o out").fails(1).says("`007` is text");
    export("'n = 6' --to list -o out").fails(1).says("`007` is text");
    export("'n = 5' --to roaring -o out --force").fails(1).says("roaring64");
    export("'n = 5' --to list -o absent/out").fails(1).says("absent");
    export("'n = 5' --to list -o -").prints("18446744073709551615\n");
    folder.line("export people.ewi --to list -o ./people.ewi").fails(2).says("overwrite");
    assert_eq!((folder.read("out"), folder.read("people.ewi")), (b"1".to_vec(), index));
}
