//! Runs the commands that the manual shows, and compares their output with the page's.

use std::fs;

use crate::Folder;

#[test]
fn the_tutorial_prints_what_it_says() {
    check_page(include_str!("../../docs/tutorial.md"));
}

#[test]
fn the_tutorial_of_events_prints_what_it_says() {
    check_page(include_str!("../../docs/events-tutorial.md"));
}

#[test]
fn the_recipes_print_what_they_say() {
    check_page(include_str!("../../docs/recipes.md"));
}

#[test]
fn the_reports_on_events_print_what_their_page_shows() {
    check_page(include_str!("../../docs/funnels.md"));
}

#[test]
fn the_page_on_datasets_prints_what_it_says() {
    check_page(include_str!("../../docs/datasets.md"));
}

fn check_page(page: &str) {
    let folder = Folder::new();
    fs::create_dir(folder.path("examples")).unwrap();
    for example in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let example = example.unwrap();
        fs::copy(example.path(), folder.path("examples").join(example.file_name())).unwrap();
    }

    let blocks = page.split("```").filter_map(|block| block.strip_prefix("console"));
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert_eq!(steps.len(), page.matches("\n$ ").count(), "a command is outside a console block");
    assert!(!steps.is_empty());
    for step in steps {
        let mut lines = step.lines();
        let command = lines.next().unwrap();
        let printed = run(&folder, command);
        assert_eq!(Vec::from_iter(printed.lines()), Vec::from_iter(lines), "{command}");
    }
}

fn run(folder: &Folder, command: &str) -> String {
    let words = shlex::split(command).unwrap();
    match Vec::from_iter(words.iter().map(String::as_str)).as_slice() {
        ["ewah", arguments @ ..] => {
            let outcome = folder.run(arguments).shows("");
            assert!(!outcome.stderr.contains("warning"), "{command}: {}", outcome.stderr);
            outcome.stdout
        }
        ["head", "-n", count, file] => {
            let text = String::from_utf8(folder.read(file)).unwrap();
            text.split_inclusive('\n').take(count.parse().unwrap()).collect()
        }
        _ => panic!("this test cannot run `{command}`"),
    }
}
