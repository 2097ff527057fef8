//! Datasets on S3, through a mock on loopback.

use super::{PEOPLE, Shell};
use crate::storage::mock::{Fault, Mock};

const COMMANDS: [&str; 9] = [
    "count URL",
    "count URL -",
    "verify URL",
    "tag URL all '*'",
    "update URL people.csv",
    "build people.csv --id id -o URL",
    "merge URL -o copy.ewi",
    "merge people.csv --id id -o URL",
    "vacuum URL",
];

fn shell_for(mock: &Mock) -> Shell {
    let shell = Shell::with_store(&mock.prefix);
    shell.write("people.csv", PEOPLE);
    shell
}

#[test]
fn a_prefix_is_always_a_dataset_and_never_a_file() {
    let mock = Mock::start();
    let (shell, url) = (shell_for(&mock), &mock.prefix.url);
    shell.run(&format!("count {url}")).fails(1).says(url).says("no dataset");
    shell.run(&format!("build people.csv --id id -o {url}")).prints("").says("1 part, version 1");
    shell.run(&format!("count {url} programmer")).prints("4\n");
    let before = mock.state().objects.clone();
    shell.run(&format!("rows {url} -o {url}/rows.csv")).fails(2).says("only a dataset");
    shell.run(&format!("build {url}/people.csv -o new.ewi")).fails(1).says("download it");
    shell.run(&format!("delete {url} programmer --dry-run")).prints("").says("deleted 4");
    assert!(mock.state().objects == before);

    mock.state().objects.insert("notes/todo.txt".into(), b"call back".into());
    shell.run("build absent.csv -o s3://bucket/notes --force").fails(1).says("todo.txt");
}

#[test]
fn a_refusal_that_repeats_the_credentials_does_not_show_them() {
    let mock = Mock::start();
    let (shell, prefix) = (shell_for(&mock), &mock.prefix);
    let (key, secret) = (&prefix.key, &prefix.secret);
    let refusal =
        format!("<Error><Code>AccessDenied</Code><Message>{key} {secret}</Message></Error>");
    mock.set_hook(move |_| Fault::Refuse(403, refusal.clone()));
    for command in COMMANDS {
        let outcome = shell.run(&command.replace("URL", &prefix.url)).fails(1).says(&prefix.url);
        assert!(!outcome.stderr.contains(key) && !outcome.stderr.contains(secret), "{outcome:?}");
    }
}

#[test]
fn a_password_in_a_url_is_never_shown() {
    let mock = Mock::start();
    let shell = shell_for(&mock);
    let as_files = [
        "count URL --id id",
        "count people.csv --ids URL",
        "build URL -o new.ewi",
        "rows people.csv --id id -o URL",
        "export people.csv --id id --to list -o URL",
        "filter check URL people.csv",
        "filter add URL people.csv",
        "top URL",
    ];
    for command in COMMANDS.into_iter().chain(as_files) {
        let outcome = shell.run(&command.replace("URL", "s3://me:hunter2@bucket/shop.x"));
        assert!(outcome.status != Some(0) && !outcome.stderr.contains("hunter2"), "{outcome:?}");
    }
}
