//! Datasets on S3, through a mock on loopback.

use super::{PEOPLE, Shell};
use crate::minio::Prefix;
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
fn a_dataset_is_not_built_within_another_or_under_the_name_of_an_object() {
    let mock = Mock::start();
    let shell = shell_for(&mock);
    mock.state().objects.insert("report.csv".into(), b"mine".into());
    mock.state().objects.insert("manifests/cargo.json".into(), b"mine".into());
    for prefix in ["a%20b/shop", "a%20b/shop2", "a%20b/shop"] {
        shell.run(&format!("build people.csv --id id -o s3://bucket/{prefix}")).prints("");
    }
    let before = mock.state().objects.clone();
    for writer in ["build absent.csv", "merge absent.csv", "build absent.csv --dry-run"] {
        for inner in ["sub", "manifests", "x/y/z/"] {
            let outcome = shell.run(&format!("{writer} -o s3://bucket/a%20b/shop/{inner}"));
            outcome.fails(2).says("s3://bucket/a%20b/shop is a dataset");
        }
        shell.run(&format!("{writer} -o s3://bucket/report.csv")).fails(1).says("is an object");
    }
    assert!(mock.state().objects == before);
}

#[test]
fn rights_to_its_own_prefix_are_enough_for_a_build() {
    let mock = Mock::start();
    let shell = shell_for(&mock);
    // A delete names its keys in its body.
    mock.set_hook(|request| {
        let is_allowed = request.method == "POST" || request.subject().starts_with("home/me/");
        if is_allowed { Fault::None } else { Fault::Refuse(403, String::new()) }
    });
    for prefix in ["home/me/a", "home/me/a"] {
        shell.run(&format!("build people.csv --id id -o s3://bucket/{prefix}")).prints("");
    }
    shell.run("build people.csv --id id -o s3://bucket/home/me/a/b").fails(2).says("is a dataset");
    mock.state().objects.clear();
    shell.run("build people.csv --id id -o s3://bucket/home/me").prints("");
    shell.run("build people.csv --id id -o s3://bucket/home/you").fails(1).says("s3:ListBucket");
}

#[test]
fn a_refusal_is_one_plain_sentence() {
    let mock = Mock::start();
    let (shell, Prefix { url, endpoint, .. }) = (shell_for(&mock), &mock.prefix);
    for (status, code, rest) in [
        (403, "AccessDenied", "; check the credentials, and that they allow s3:ListBucket"),
        (403, "InvalidAccessKeyId", "; check the credentials and what they allow"),
        (404, "NoSuchBucket", "; check the bucket's name, or create the bucket"),
    ] {
        mock.set_hook(move |_| {
            Fault::Refuse(status, format!("<Error><Code>{code}</Code></Error>"))
        });
        let status = if status == 403 { "403 Forbidden" } else { "404 Not Found" };
        let server = endpoint.trim_start_matches("http://");
        assert_eq!(
            shell.run(&format!("count {url}")).fails(1).stderr,
            format!("error: {url}: {server} answered {status} ({code}){rest}\n")
        );
    }
    mock.set_hook(|_| Fault::Refuse(301, String::new()));
    shell.run(&format!("count {url}")).fails(1).says("shop: the bucket is in another region");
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
