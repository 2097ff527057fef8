//! `facet`, `stats`, `overlap`, `show`, and the orders and pages of `ids`.

use std::collections::BTreeSet;

use crate::Folder;

#[test]
fn facets_count_cross_step_and_lift() {
    let folder = Folder::new();
    folder.line("facet people.ewi HAIR").prints("long\t3\nshort\t1\n");
    folder.line("facet people.ewi age --top 2").prints("28\t1\n31\t1\n");
    folder.line("facet people.ewi age --step 20").prints("20\t2\n40\t1\n");
    let crossed = "true\tlong\t2\nfalse\tlong\t1\ntrue\tshort\t1\n";
    folder.line("facet people.ewi programmer,hair").prints(crossed);
    folder.line("facet people.ewi hair --where 'NOT age > 30' --lift").shows("short\t1\t2\n");
    folder.line("facet people.ewi hair,age --where 'age > 99' --lift").prints("");
}

#[test]
fn facets_have_shares_sums_orders_and_missing_values() {
    let folder = Folder::new();
    folder.write("s.csv", "city,spend,age\nOslo,1.50,20\nOslo,,41\nLima,4.25,30\n,0.25,\n");
    let all = "facet s.csv city --mean spend --sum spend --sum age --lift --share --missing";
    let rows = "Oslo,2,0.5,1,1.50,61,1.5\nLima,1,0.25,1,4.25,30,4.25\n,1,0.25,1,0.25,0,0.25\n";
    folder.line(all).prints(&rows.replace(',', "\t"));
    let header = "city,count,share,lift,sum_spend,sum_age,mean_spend";
    folder.line(&format!("{all} --csv")).prints(&format!("{header}\n{rows}"));
    let json = "{\"age\":null,\"count\":1,\"share\":1}\n";
    folder.line("facet s.csv age 'age IS NULL' --missing --share --json").prints(json);
    for (options, expected) in [
        ("city --sort value", "Lima\t1\nOslo\t2\n"),
        ("city --sort sum --sum spend --top 1", "Lima\t1\t4.25\n"),
        ("city 'age < 40' --sort lift", "Lima\t1\nOslo\t1\n"),
        ("city 'age < 40' --base 'city = Oslo'", "Lima\t1\t\nOslo\t1\t0.5\n"),
        ("city --min-count 2", "Oslo\t2\n"),
        ("spend,age --step age=25 --step 2", "0.00\t0\t1\n4.00\t25\t1\n"),
    ] {
        folder.line(&format!("facet s.csv {options}")).prints(expected);
    }
}

#[test]
fn numbers_and_dates_each_take_their_own_step() {
    let folder = Folder::new();
    folder.write("s.csv", "spend,day\n1.50,2026-03-01\n1.75,2026-03-31\n2.25,2026-04-01\n");
    let outcome = folder.line("facet s.csv spend,day --step month --step 0.5");
    outcome.prints("1.50\t2026-03\t2\n2.00\t2026-04\t1\n");
}

#[test]
fn a_name_can_hold_a_comma() {
    let folder = Folder::new();
    folder.write("c.csv", "a,b,\"a,b\"\np,q,r\n");
    folder.line("facet c.csv a,b").prints("r\t1\n");
    folder.line(r#"facet c.csv '"a","b"'"#).prints("p\tq\t1\n");
    folder.line(r#"facet c.csv 'b, "a,b"'"#).prints("q\tr\t1\n");
}

#[test]
fn stats_keep_a_line_for_what_does_not_exist() {
    let folder = Folder::new();
    let ages = "count\t2\nsum\t59\nmin\t28\nmax\t31\nmean\t29.5\np50\t28\np90\t31\np99\t31\n";
    folder.line("stats people.ewi age --where programmer").prints(ages);
    let none = "count\t0\nsum\t0\nmin\t\nmax\t\nmean\t\np50\t\np90\t\np99\t\n";
    folder.line("stats people.ewi age --where 'age > 99'").prints(none);
    folder.pipe("d\n2026-03-01\n", &["stats", "-", "d"]).shows("sum\t\nmin\t2026-03-01\n");
}

#[test]
fn overlap_takes_its_queries_from_arguments_or_files() {
    let folder = Folder::new();
    folder.write("first", "programmer");
    folder.write("second", "age > 30");
    for queries in [
        "programmer 'age > 30'",
        "programmer --query-file second",
        "--query-file first --query-file second",
    ] {
        let outcome = folder.line(&format!("overlap people.ewi {queries}"));
        outcome.prints("both\t1\nonly_first\t2\nonly_second\t1\njaccard\t0.25\n");
    }
}

#[test]
fn every_audience_can_come_from_files_and_from_data() {
    let folder = Folder::new();
    folder.write("query", "programmer");
    folder.write("ids", "10\n40\n");
    for (command, rest, part) in [
        ("facet", "hair", "long\t1\n"),
        ("stats", "age", "sum\t28\n"),
        ("overlap", "'hair = long'", "both\t1\nonly_first\t1\nonly_second\t0\n"),
        ("export", "--to ranges -o -", "40\n"),
    ] {
        let run = |index| format!("{command} {index} {rest} --query-file query --ids ids");
        let printed = folder.line(&run("people.ewi")).shows(part).stdout;
        folder.line(&run("people.csv --id id --threads 1")).prints(&printed);
        folder.line(&run("people.ewi --threads 3")).prints(&printed);
    }
}

#[test]
fn show_gives_a_line_to_each_value() {
    let folder = Folder::new();
    folder.write("p.csv", "id,likes,age\n007,go;chess,\n-1,,3\n");
    let outcome = folder.line("show p.csv -1 007 --id id --list likes");
    outcome.prints("-1\tage\t3\n007\tlikes\tchess\n007\tlikes\tgo\n");
}

#[test]
fn ids_are_ordered_and_continued() {
    let folder = Folder::new();
    folder.line("ids people.ewi programmer --after 10 --limit 1").prints("20\n");
    folder.line("ids people.ewi --by age").prints("10\n30\n40\n20\n");
    folder.line("ids people.ewi --by age --after 10 --offset 1 --limit 1").prints("40\n");
}

#[test]
fn a_sample_repeats_only_with_a_seed() {
    let folder = Folder::new();
    folder.write("many.csv", "x\n".repeat(1001));
    let sample = |seed| folder.line(&format!("ids many.csv --sample 20 {seed}")).stdout;
    assert_eq!(BTreeSet::from_iter(sample("").lines()).len(), 20);
    assert_eq!(sample("--seed 1"), sample("--seed 1"));
    assert_ne!(sample("--seed 1"), sample("--seed 2"));
    assert_ne!(sample(""), sample(""));
}

#[test]
fn a_refusal_names_its_cause() {
    let folder = Folder::new();
    for (command, status, part) in [
        ("show people.ewi 10 99", 1, "`99`"),
        ("ids people.ewi --after 99", 1, "`99`"),
        ("ids people.ewi --by hair", 1, "not a number"),
        ("facet people.ewi hiar", 1, "did you mean `hair`?"),
        ("facet people.ewi hair --step month", 1, "suits none"),
        ("stats people.ewi hair", 1, "not a number"),
        ("overlap people.ewi programmer 'age = old'", 1, "^"),
        ("overlap people.ewi programmer", 2, "two queries"),
        ("overlap people.ewi a b c", 2, "two queries"),
        ("facet people.ewi age --step 5 --step 10", 1, "for the same attributes"),
        ("facet people.ewi age --sort sum", 2, "--sum"),
        ("facet people.ewi age --mean hair", 1, "not a number"),
        ("facet people.ewi age --step 0", 2, "above 0"),
        ("facet people.ewi age --where a --query-file b", 2, "--query-file"),
        ("ids people.ewi --seed 1", 2, "--sample"),
        ("ids people.ewi --seed 1 --by age", 2, "--by"),
        ("ids people.ewi --sample 1 --by age", 2, "--by"),
        ("count people.ewi --threads 0", 2, "--threads"),
    ] {
        folder.line(command).fails(status).says(part);
    }
}
