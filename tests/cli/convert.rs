//! `convert`, and the other commands on a bitmap file.

use super::Folder;

#[test]
fn a_bitmap_goes_through_every_format() {
    let folder = Folder::new();
    for format in ["ewah", "javaewah", "cpp", "roaring", "roaring64", "list", "ranges"] {
        let write = ["convert", "-", "--from", "list", "--to", format, "-o", format];
        folder.pipe("9\n1\n8\n", &write).prints("");
        folder.run(&["convert", format, "--from", format, "--to", "ranges"]).prints("1,8-9\n");
    }
}

#[test]
fn a_refusal_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("out", "old");
    let to = |format| ["convert", "-", "--from", "ranges", "--to", format, "-o", "out", "--force"];
    folder.pipe("4294967296", &to("roaring")).fails(1).says("roaring64");
    folder.pipe("0-99999999999", &to("list")).fails(1).says("4 GiB");
    folder.pipe("1\n2", &to("list")).fails(1).says("standard input").says("byte 2");
    folder.pipe("1", &to("java")).fails(2).says("javaewah");
    assert_eq!(folder.read("out"), b"old");
}

#[test]
fn a_bitmap_file_is_described_and_verified_but_is_no_index() {
    let folder = Folder::new();
    folder
        .pipe("5-9", &["convert", "-", "--from", "ranges", "--to", "ewah", "-o", "set"])
        .prints("");
    folder.run(&["info", "set"]).shows("members\t5");
    folder.pipe(folder.read("set"), &["verify", "-"]).shows("ok, 5 members");
    folder.run(&["count", "set"]).fails(1).says("a bitmap, not an index");
    let index_as_bitmap = ["convert", "people.ewi", "--from", "ewah", "--to", "list"];
    folder.run(&index_as_bitmap).fails(1).says("an index, not a bitmap");
    folder.write("set", [folder.read("set"), vec![0]].concat());
    folder.run(&["verify", "set"]).fails(1).says("more follows");
}
