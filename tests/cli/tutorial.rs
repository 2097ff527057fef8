//! Runs the commands of `docs/tutorial.md`, and compares their output with the page's.

use std::fs;

use crate::Folder;

#[test]
fn the_tutorial_prints_what_it_says() {
    let folder = Folder::new();
    fs::create_dir(folder.path("examples")).unwrap();
    folder.write("examples/profiles.csv", include_str!("../../examples/profiles.csv"));
    folder.write("examples/activity.csv", include_str!("../../examples/activity.csv"));

    let page = include_str!("../../docs/tutorial.md");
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
