//! `ewah rows`, `--csv`, and the ways to give a query.

use crate::Folder;

const EVERYONE: &str = "\
id,programmer,hair,age
30,true,long,31
10,false,long,45
20,true,short,
40,true,long,28
";

#[test]
fn rows_are_csv_with_the_id_first() {
    let folder = Folder::new();
    folder.line("rows people.ewi").prints(EVERYONE);
    folder.line("rows people.csv --id id -o -").prints(EVERYONE);
    folder.line("rows people.ewi 'NOT *' --select age").prints("id,age\n");
    folder
        .line("rows people.ewi programmer --select age,hair --by age --offset 1")
        .prints("id,age,hair\n40,28,long\n20,,short\n");
    folder.line("rows people.ewi --select hiar").fails(1).says("did you mean `hair`?");
}

#[test]
fn the_format_comes_from_an_option_or_the_extension() {
    const JSON: &str = "{\"id\":\"20\",\"age\":null}\n";
    let folder = Folder::new();
    let rows =
        |options| folder.line(&format!("rows people.ewi 'hair = short' --select age {options}"));
    rows("--to jsonl").prints(JSON);
    rows("--json").prints(JSON);
    for (options, file, start) in [
        ("-o a.CSV", "a.CSV", "id,age\n20,\n"),
        ("-o a", "a", "id,age\n"),
        ("-o a.jsonl", "a.jsonl", JSON),
        ("-o a.parquet", "a.parquet", "PAR1"),
        ("-o b.csv --to parquet", "b.csv", "PAR1"),
    ] {
        rows(options).prints("");
        assert!(folder.read(file).starts_with(start.as_bytes()), "{options}");
    }
    rows("-o a.xlsx").fails(2).says("--to");
    rows("--to parquet --csv").fails(2).says("two formats");
}

#[test]
fn rows_replace_a_file_only_by_force() {
    let folder = Folder::new();
    folder.line("rows people.ewi -o people.csv").fails(2).says("--force");
    folder.line("rows people.ewi --to csv -o people.ewi").fails(2).says("the input");
    folder.line("rows people.ewi unknown -o people.csv --force").fails(1);
    assert_eq!(folder.read("people.csv"), crate::PEOPLE.as_bytes());
    folder.line("rows people.ewi -o people.csv --force").prints("");
    assert_eq!(folder.read("people.csv"), EVERYONE.as_bytes());
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_its_ids_are_found_again() {
    let folder = Folder::new();
    folder.write("odd.csv", "user,=note,n\n@ann,=1+1,-5\n'@bob,Ab3X,1\n@bob,aB3x,2\n");
    folder.line("build odd.csv --id user -o odd.ewi").prints("");
    folder.line("rows odd.ewi --limit 1").prints("user,'=note,n\n'@ann,'=1+1,-5\n");
    folder
        .line("rows odd.ewi --raw")
        .prints("user,=note,n\n@ann,=1+1,-5\n'@bob,Ab3X,1\n@bob,aB3x,2\n");
    folder.line("facet odd.ewi =note --csv").prints("'=note,count\nAb3X,2\n'=1+1,1\n");
    folder.line("facet odd.ewi =note --csv --raw").prints("=note,count\nAb3X,2\n=1+1,1\n");
    folder.line("show odd.ewi @bob").shows("aB3x");
    for list in ["user\n'@ann\n'@bob\n", "user,n\n'@ann,1\n'@bob,2\n"] {
        folder.write("list.csv", list);
        folder.line("ids odd.ewi --ids list.csv").prints("@ann\n'@bob\n");
    }
}

#[test]
fn every_table_prints_as_csv_with_one_header() {
    let folder = Folder::new();
    folder.write("lines.txt", "a,b\n=c\na,b\n");
    folder.write("numbers.txt", "-3\n");
    folder.line("filter build lines.txt -o lines.ewf").prints("");
    for (line, csv) in [
        ("count people.ewi", "count\n4\n"),
        ("ids people.ewi --limit 2", "id\n30\n10\n"),
        ("ids people.ewi 'NOT *'", "id\n"),
        ("facet people.ewi hair --lift", "hair,count,lift\nlong,3,1\nshort,1,1\n"),
        ("facet people.ewi hair 'NOT *'", "hair,count\n"),
        ("stats people.ewi age 'NOT *'", "count,sum,min,max,mean,p50,p90,p99\n0,0,,,,,,\n"),
        ("overlap people.ewi '*' programmer", "both,only_first,only_second,jaccard\n3,1,0,0.75\n"),
        ("show people.ewi 20", "id,name,value\n20,programmer,true\n20,hair,short\n"),
        ("verify people.ewi", "file,ok,profiles\npeople.ewi,true,4\n"),
        ("top lines.txt", "count,text\n2,\"a,b\"\n1,'=c\n"),
        ("occurs lines.txt --max 1", "text\n'=c\n"),
        ("occurs numbers.txt --ints", "value\n-3\n"),
        ("intersect lines.txt numbers.txt", "text\n"),
        ("filter check lines.ewf lines.txt --invert", "key\n"),
    ] {
        folder.line(&format!("{line} --csv")).prints(csv);
    }
    for (line, header) in [
        ("info people.ewi", "attribute,kind,profiles,values,size,missing,min,max,commonest"),
        ("explain people.ewi 'programmer AND age > 30'", "depth,step,count"),
    ] {
        let csv = folder.line(&format!("{line} --csv")).stdout;
        assert_eq!((csv.lines().next(), csv.matches(header).count()), (Some(header), 1));
    }
    folder.line("count people.ewi --csv --json").fails(2);
    folder.line("completions bash --csv").fails(2).says("leave out --csv");
}

#[test]
fn a_query_is_an_argument_or_an_option() {
    let folder = Folder::new();
    for command in [
        "count people.ewi",
        "ids people.ewi",
        "rows people.ewi",
        "explain people.ewi",
        "export people.ewi --to list -o -",
        "facet people.ewi hair",
        "stats people.ewi age",
        "overlap people.ewi programmer",
        "tag people.ewi young --dry-run",
        "delete people.ewi --dry-run",
    ] {
        let run = |query| folder.line(&format!("{command} {query}"));
        let named = run("--where 'age < 40'");
        assert_eq!(run("'age < 40'").prints(&named.stdout).stderr, named.stderr);
        let other = run("'age < 30'");
        assert_ne!((other.stdout, other.stderr), (named.stdout, named.stderr), "{command}");
        run("programmer --where 'age < 40'").fails(2);
    }
    folder.line("delete people.ewi").fails(2);
}

#[test]
fn input_options_come_after_a_commands_own_in_the_long_help_only() {
    let folder = Folder::new();
    for command in ["build", "count", "ids", "rows", "facet", "stats", "update", "merge"] {
        let [short, long] = ["-h", "--help"].map(|flag| folder.run(&[command, flag]).stdout);
        assert!(!short.contains("--delimiter") && !short.contains("Input options"), "{short}");
        let (own, input) = long.split_once("Input options").unwrap();
        assert!(own.contains("\nOptions:") && input.contains("--delimiter"), "{long}");
        for flag in ["--where <", "--output <", "--dry-run\n"] {
            assert!(!input.contains(flag), "{long}");
        }
    }
}
