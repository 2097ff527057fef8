//! `drop` and `rename`.

use crate::Folder;

const SHOP: &str = "\
user,postcode,likes,joined,passport,vip
1,0150,sailing;chess,31/01/2026,ZX-SECRET-1,yes
2,-,chess,15/02/2026,ZX-SECRET-2,no
3,5003,curling,16/02/2026,,yes
";

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("shop.csv", SHOP);
    let options = "--type postcode=exact --null postcode=- --tags likes --type passport=exact";
    folder.line(&format!("build shop.csv --id user {options} -o shop.ewi")).prints("");
    folder
}

fn holds(folder: &Folder, text: &str) -> bool {
    folder.read("shop.ewi").windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

#[test]
fn what_is_dropped_is_gone_from_the_bytes() {
    let folder = shop();
    let gone = ["passport", "ZX-SECRET", "sailing", "vip", "joined"];
    assert!(gone.iter().all(|text| holds(&folder, text)));
    folder.line("drop shop.ewi Passport sailing vip joined").prints("").says("dropped `Passport`");
    assert_eq!(gone.map(|text| holds(&folder, text)), [false; 5]);
    folder.line("verify shop.ewi").shows("");
    folder.line("ids shop.ewi 'chess AND postcode = 0150'").prints("1\n");

    folder.line("drop shop.ewi likes").prints("");
    assert!(!holds(&folder, "likes") && !holds(&folder, "chess"));
    folder.line("update shop.ewi shop.csv --exclude passport").says("new column `likes`");
}

#[test]
fn dropping_the_last_chosen_column_lets_no_other_in() {
    let folder = shop();
    folder.line("build shop.csv --id user --columns vip -o shop.ewi").prints("");
    folder.line("drop shop.ewi vip").prints("");
    folder.line("update shop.ewi shop.csv").fails(1);
    assert!(!holds(&folder, "ZX-SECRET"));
}

#[test]
fn a_renamed_column_is_read_as_before() {
    let folder = shop();
    for names in ["postcode zip", "likes hobbies", "joined 'Member since'", "zip ZIP"] {
        folder.line(&format!("rename shop.ewi {names}")).prints("").says("renamed");
    }
    assert!(!holds(&folder, "postcode"));
    folder.write("new.csv", "user,zip,hobbies,member since\n1,-,golf;polo,01/03/2026\n4,0007,,\n");
    folder.line("update shop.ewi new.csv").prints("");
    folder
        .line(r#"ids shop.ewi 'polo AND zip IS NULL AND "member since" = 2026-03-01'"#)
        .prints("1\n");
    folder.line("rows shop.ewi '@id = 4' --select zip").prints("user,ZIP\n4,0007\n");
}

#[test]
fn a_column_without_a_header_keeps_its_place() {
    let folder = Folder::new();
    folder.write("bare.csv", "1,Oslo\n2,Rome\n");
    folder.write("new.csv", "2,Lima\n");
    folder.line("build bare.csv --no-header --id column_1 -o bare.ewi").prints("");
    folder.line("rename bare.ewi column_2 town").prints("");
    folder.line("rename bare.ewi town city").prints("");
    for _ in 0..2 {
        folder.line("update bare.ewi new.csv").prints("");
        folder.line("rows bare.ewi").prints("column_1,city\n1,Oslo\n2,Lima\n");
    }
}

#[test]
fn a_renamed_tag_keeps_its_members_in_every_column() {
    let folder = shop();
    folder.line("tag shop.ewi chess --where '@id IN (2, 3)'").prints("");
    for [old, new] in
        [["chess", "Aikido"], ["aikido", "zumba"], ["zumba", "Zumba"], ["zumba", "go"]]
    {
        folder.run(&["rename", "shop.ewi", old, new]).prints("");
        folder.run(&["ids", "shop.ewi", new]).prints("2\n3\n");
        folder.line("ids shop.ewi 'sailing OR curling'").prints("1\n3\n");
        folder.line("verify shop.ewi").shows("");
    }
    assert!(!holds(&folder, "chess"));
}

#[test]
fn an_attribute_goes_before_a_tag_of_its_name() {
    let folder = shop();
    folder.line("tag shop.ewi passport --where vip").prints("");
    folder.line("drop shop.ewi passport").prints("").says("also names a tag");
    folder.line("count shop.ewi passport").prints("2\n");
    folder.line("drop shop.ewi passport").prints("");
    assert!(!holds(&folder, "passport"));
}

#[test]
fn a_fixed_schema_changes_and_stays_fixed() {
    let folder = Folder::new();
    folder.write("schema.json", folder.line("schema people.ewi").stdout);
    folder.line("build people.csv --schema schema.json -o people.ewi").prints("");
    folder.line("rename people.ewi age years").prints("");
    folder.line("drop people.ewi hair").prints("");
    folder.line("update people.ewi people.csv").fails(1).says("`hair`");
    folder.pipe("id,years\n10,46.5\n", &["update", "people.ewi", "-"]).fails(1);
    folder.pipe("id,years\n10,46\n", &["update", "people.ewi", "-"]).prints("");
    folder.line("ids people.ewi 'years = 46'").prints("10\n");
}

#[test]
fn a_refused_change_or_a_dry_run_writes_nothing() {
    let folder = shop();
    let before = folder.read("shop.ewi");
    let cases = [
        ("drop shop.ewi vip pasport", "did you mean `passport`"),
        ("rename shop.ewi ches go", "did you mean `chess`"),
        ("drop shop.ewi user", "is the id"),
        ("rename shop.ewi user person", "is the id"),
        ("drop shop.ewi ''", "blank"),
        ("rename shop.ewi vip ' '", "blank"),
        ("rename shop.ewi vip JOINED", "already has"),
        ("rename shop.ewi vip chess", "already has"),
        ("rename shop.ewi sailing chess", "already has"),
        ("rename shop.ewi chess user", "already has"),
    ];
    for (line, message) in cases {
        assert_ne!(folder.line(line).says(message).status, Some(0), "{line}");
    }
    folder.line("drop shop.ewi vip vip --dry-run").prints("").says("dry run");
    folder.line("rename shop.ewi vip gold --dry-run").prints("").says("dry run");
    assert_eq!(folder.read("shop.ewi"), before);
}
