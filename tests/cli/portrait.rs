//! `portrait`, and what `info` says of each attribute.

use crate::Folder;

#[test]
fn a_portrait_has_a_condition_a_count_a_share_and_a_lift() {
    let folder = Folder::new();
    let lines = "age = 31\t1\t0.5\t2\nage = 45\t1\t0.5\t2\nhair = long\t2\t1\t1.3333333333333333\n";
    folder.write("ids", "30\n10\n");
    folder
        .line("portrait people.ewi --where 'programmer OR NOT programmer' --ids ids --min-count 1")
        .prints(lines);
    folder
        .line("portrait people.ewi --ids ids --base 'hair = long' --min-count 2")
        .prints("hair = long\t2\t1\t1\n");
    folder
        .line("portrait people.ewi 'hair = short' --min-count 1 --top 1 --json")
        .prints("{\"condition\":\"age IS NULL\",\"count\":1,\"share\":1,\"lift\":4}\n");
}

#[test]
fn a_portrait_without_lines_says_why() {
    let folder = Folder::new();
    folder.line("portrait people.ewi programmer").prints("").says("--min-count");
    folder.line("portrait people.ewi 'NOT *' --csv").prints("condition,count,share,lift\n");
    folder.line("portrait people.ewi --base 'NOT *'").fails(1).says("the base matches nobody");
}

#[test]
fn info_has_missing_shares_ranges_commonest_values_and_saved_tags() {
    let folder = Folder::new();
    folder.line("tag people.ewi 'Over 30' 'age > 30'").prints("");
    folder.line("tag people.ewi coders programmer").prints("");
    let info = folder.line("info people.ewi").shows("saved tags\tcoders, \"Over 30\"\n");
    info.shows("\t0.25\t28\t45\t\n").shows("\t0\t\t\tlong (3)\n");
}
