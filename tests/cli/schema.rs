//! `schema`, `--schema` and folders.

use crate::Folder;

#[test]
fn an_edited_schema_builds_and_binds_later_updates() {
    let folder = Folder::new();
    let schema = folder.line("schema people.csv --id id").shows("\"age\"").stdout;
    folder.line("schema people.ewi").prints(&schema);
    folder.write("schema.json", schema.replace("\"int\"", "\"category\""));
    folder.line("build people.csv --schema schema.json -o new.ewi").prints("");
    folder.line("stats new.ewi age").fails(1).says("category");
    let update = folder.pipe("id,programmer\n7,2\n", &["update", "new.ewi", "-"]);
    update.fails(1).says("line 2").says("`programmer`").says("kind flag");
    folder.pipe("id,new\n7,2\n", &["update", "new.ewi", "-"]).fails(1).says("--exclude");

    folder.write("schema.json", schema.replace("\"int\"", "\"integer\""));
    let build = folder.line("build people.csv --schema schema.json -o new.ewi");
    build.fails(1).says("schema.json").says("line");
}

#[test]
fn a_folder_stands_for_a_data_file() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("table/year=2026")).unwrap();
    folder.line("rows people.ewi -o table/year=2026/part.parquet").prints("");
    folder.line("ids table --id id 'year = 2026 AND age > 40'").prints("10\n");
    folder.line("build table --id id -o table/year=2026/part.parquet").fails(2);
}

#[test]
fn warnings_name_flags_for_one_file_or_several() {
    let folder = Folder::new();
    folder.write("a.csv", "id,city\n1,Oslo\n2,OSLO\n");
    folder.write("b.csv", "id,city\n3,Lima\n");
    for command in ["schema a.csv", "schema a.csv b.csv", "build a.csv b.csv -o both.ewi"] {
        let outcome = folder.line(&format!("{command} --id id"));
        assert!(outcome.stderr.contains("--type"), "{command}: {}", outcome.stderr);
    }
}
