//! What is special to folders and index files.

use std::num::NonZeroUsize;

use ewah::index::MergeOptions;

use super::*;

#[test]
fn one_part_is_an_index_file_unless_a_folder_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let [file, slash, asked, many] = ["a.ewi", "b/", "c", "d"].map(|it| folder.path().join(it));
    let one = sample("old", 1);
    one.save(&file).unwrap();
    assert_eq!(fs::read(&file).unwrap(), one.to_index().unwrap().as_bytes());
    assert_eq!(tag(&file, 1, "new").version(), None);
    assert_eq!(TagIndex::open(&file).unwrap().tags().unwrap(), ["new", "old"]);
    assert_says(sample("other", 2).save(&file), &["a.ewi", "needs a folder"]);
    tag(Location::from(&file).dry_run(true), 1, "dry");
    assert_eq!(tags_at(&file), "new old");

    one.save(&slash).unwrap();
    one.save(Location::from(&asked).in_parts(true)).unwrap();
    Dataset::save_with(&many, |_| Ok::<_, FileError>(sample("old", 2))).unwrap();
    for dataset in [slash, asked, many] {
        assert!(Location::from(&dataset).is_dataset());
        assert_tidy(&dataset);
    }
    assert!(!Location::from(folder.path()).is_dataset() && !Location::from(&file).is_dataset());
    assert_eq!(files_in(folder.path()).len(), 4);
}

#[test]
fn an_edit_replaces_one_file() {
    let folder = saved("old");
    let before = files_in(folder.path());
    assert_eq!(tag(folder.path(), 1, "new").version(), Some(2));
    assert_eq!(files_in(folder.path()).difference(&before).count(), 1);
    // An edit that was made in memory shares the other parts too.
    let before = files_in(folder.path());
    tagged(&Dataset::open(folder.path()).unwrap(), 1, "newer")
        .unwrap()
        .save(folder.path())
        .unwrap();
    assert_eq!(files_in(folder.path()).difference(&before).count(), 1);
    assert_tidy(folder.path());
}

#[test]
fn a_failed_or_dry_first_build_leaves_nothing() {
    let parent = tempfile::tempdir().unwrap();
    let location = Location::from(parent.path().join("new")).in_parts(true);
    let (source, options) = (sample("old", 1), MergeOptions::default());
    let failed = Dataset::save_with(&location, |destination| {
        Dataset::merge_with([&source], 3.try_into().unwrap(), &options, destination)?;
        assert!(location.is_dataset());
        source.to_index()?.select("no_such_tag").map(|_| source.clone())
    });
    assert!(failed.is_err());
    sample("old", 2).save(location.dry_run(true)).unwrap();
    assert!(files_in(parent.path()).is_empty());
}

#[test]
fn files_of_others_are_never_touched() {
    for name in ["notes.txt", "part-00000.ewi", "manifests/notes.txt"] {
        let folder = saved("old");
        let stranger = folder.path().join(name);
        fs::write(&stranger, "mine").unwrap();
        let refusal = problem(sample("new", 2).save(folder.path()));
        assert_eq!(refusal, DatasetProblem::Foreign(name.into()));
        tag(folder.path(), 1, "edited");
        assert_eq!(Dataset::vacuum(folder.path()).unwrap().files, 0);
        assert_eq!(fs::read(stranger).unwrap(), b"mine");
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".DS_Store"), "clutter").unwrap();
    sample("new", 2).save(folder.path()).unwrap();
    Dataset::vacuum(folder.path()).unwrap();
    assert!(folder.path().join(".DS_Store").exists());
}

#[test]
fn the_clean_up_of_a_killed_writer_is_finished_by_the_next() {
    let next_writers: [fn(&Path); 3] = [
        |folder| drop(tag(folder, 1, "new")),
        |folder| drop(tag(folder, 2, "newer")),
        |folder| assert_eq!(Dataset::vacuum(folder).unwrap().files, 1),
    ];
    for next_writer in next_writers {
        let folder = saved("old");
        let parts = live_files(folder.path()).into_iter().map(|name| folder.path().join(name));
        let files = parts.chain([manifest_path(folder.path(), 1)]);
        let before: Vec<_> = files.map(|path| (fs::read(&path).unwrap(), path)).collect();
        tag(folder.path(), 1, "new");
        before.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
        assert_eq!(files_in(folder.path()).len(), 5);
        next_writer(folder.path());
        assert_tidy(folder.path());
    }
}

#[test]
fn empty_manifests_may_be_deleted_while_nothing_writes() {
    let folder = saved("old");
    for label in ["a", "b"] {
        tag(folder.path(), 1, label);
    }
    for version in [1, 2] {
        fs::remove_file(manifest_path(folder.path(), version)).unwrap();
    }
    assert_eq!(tag(folder.path(), 1, "c").version(), Some(4));
    assert_eq!(Dataset::vacuum(folder.path()).unwrap().files, 0);
    assert_eq!(tags_at(folder.path()), "a b c old");
}

#[test]
fn an_edit_does_not_follow_a_dataset_that_was_deleted_and_built_again() {
    let (folder, mut runs) = (saved("old"), 0);
    let edited = Dataset::change(folder.path(), |dataset| {
        let edited = tagged(dataset, 1, "edited");
        runs += 1;
        if runs == 1 {
            fs::remove_dir_all(folder.path()).unwrap();
            sample("new", 4).save(folder.path())?;
        }
        edited
    });
    assert_eq!((edited.is_ok(), tags_at(folder.path()).as_str()), (true, "edited new"));
}

#[cfg(unix)]
#[test]
fn new_files_get_the_permissions_of_the_old() {
    use std::os::unix::fs::PermissionsExt;
    let folder = saved("old");
    let set = |path: PathBuf, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode));
    let mode = |path: PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    let parts = || files_in(folder.path()).into_iter().map(|name| folder.path().join(name));
    parts().try_for_each(|part| set(part, 0o640)).unwrap();
    set(manifest_path(folder.path(), 1), 0o660).unwrap();

    tag(folder.path(), 1, "new");
    let built = Dataset::save_with(folder.path(), |destination| {
        // The part that a new one would take after is gone by the time that it is written.
        std::thread::scope(|scope| drop(scope.spawn(|| tag(folder.path(), 1, "newer"))));
        let (source, parts) = (sample("built", 1), 6.try_into().unwrap());
        Dataset::merge_with([&source], parts, &MergeOptions::default(), destination)
    });
    assert_eq!(built.unwrap().version(), Some(4));
    assert!(parts().all(|part| mode(part) == 0o640));
    assert!((1..=4).all(|version| mode(manifest_path(folder.path(), version)) == 0o660));

    set(manifest_path(folder.path(), 4), 0o440).unwrap();
    assert_says(sample("other", 2).save(folder.path()), &["read-only"]);
    assert_says(Dataset::vacuum(folder.path()), &["read-only"]);
}

#[test]
fn a_part_that_becomes_an_index_file_keeps_the_highest_row_number() {
    use ewah::ingest::{Options, Reader};
    let folder = tempfile::tempdir().unwrap();
    let [csv, parts, file] = ["rows.csv", "parts/", "a.ewi"].map(|it| folder.path().join(it));
    let numbered = |rows: &str| {
        fs::write(&csv, format!("city,plan\n{rows}")).unwrap();
        Reader::new(&Options::new()).read([ewah::Source::path(&csv)]).unwrap().0
    };
    // The template is that of three rows, and the part has one.
    let write = ewah::dataset::DistributedWrite::overwrite(
        &parts,
        &numbered("a,b\nc,d\ne,f\n"),
        NonZeroUsize::MIN,
    )
    .unwrap();
    let written = write.write_part(&parts, 0, &numbered("a,b\n")).unwrap();
    write.commit(&parts, [written]).unwrap().save(&file).unwrap();
    let merged = TagIndex::merge(&[TagIndex::open(&file).unwrap(), numbered("g,h\n")]).unwrap();
    assert!(merged.select("city = g").unwrap().contains(4).unwrap());
}
