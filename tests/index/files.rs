//! Index files that are damaged, forged or from a later release.

use std::fs;

use ewah::index::{RowOptions, Shape};
use ewah::{FileProblem, Id, IndexError, Query, TagIndex, attr};
use fastrand::Rng;

use crate::large;
use crate::random::{self, IdForm};
use crate::repair::repair;
use crate::survey;
use crate::table::Table;

fn small(form: IdForm) -> Table {
    random::table(24, form, &mut Rng::with_seed(form as u64))
}

/// The table's index with its rows sorted, and then one of them dead and one added.
fn clustered_and_edited(table: &Table) -> TagIndex {
    edit(&table.index().cluster().unwrap(), table).unwrap()
}

fn edit(index: &TagIndex, table: &Table) -> Result<TagIndex, IndexError> {
    let mut edit = index.edit();
    edit.delete(&table.ids[5]).profile(123_456_789).tag("added");
    for column in table.columns.iter().filter(|column| column.shape == Shape::One) {
        edit.profile(&table.ids[1]).set(&column.name, column.values[0].value.clone());
    }
    edit.apply()
}

fn queries(table: &Table, count: usize) -> Vec<Query> {
    let rng = &mut Rng::with_seed(7);
    let random = (0..).map(|round| random::filter(table, round % 2, rng).query(table));
    random.filter(|query| query.to_string().len() < 300).take(count).collect()
}

/// The count, the first members, and whether `id` is one.
fn answer(index: &TagIndex, query: &Query, id: &Id) -> Result<(u64, Vec<Id>, bool), IndexError> {
    let selection = index.select(query)?;
    selection.unknown_values().try_for_each(|value| value.map(drop))?;
    let first = selection.ids().take(50).collect::<Result<_, _>>()?;
    Ok((selection.count(), first, selection.contains(id)?))
}

/// Any of the calls that describe an audience, on any of the table's columns.
fn description(
    table: &Table,
    rng: &mut Rng,
) -> impl Fn(&TagIndex) -> Result<String, IndexError> + use<> {
    let (call, id) = (rng.usize(..survey::CALLS), table.ids[3].clone());
    let names = [(); 2].map(|()| rng.choice(&table.columns).unwrap().name.clone());
    let query = random::audience(table, rng).query(table);
    move |index| survey::describe(index, call, &query, [&names[0], &names[1]], &id)
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    for form in IdForm::ALL {
        let build = || small(form).index_with_repeated_ids(&mut Rng::with_seed(3));
        assert!(build().as_bytes() == build().as_bytes(), "{form:?}");
    }
}

#[test]
fn a_file_of_any_other_length_is_refused() {
    let table = small(IdForm::Text);
    for index in [table.index(), clustered_and_edited(&table)] {
        let (whole, longer) = (index.as_bytes().len(), [index.as_bytes(), &[0; 9]].concat());
        for length in (0..=longer.len()).filter(|&length| length != whole) {
            let error = TagIndex::from_bytes(&longer[..length]).unwrap_err();
            assert!(
                matches!(error.problem(), FileProblem::WrongLength { .. }),
                "{length}: {error}"
            );
        }
    }
}

/// Changes one byte at a time. Returns how many queries still had their answer, and how many failed.
fn alter_every(stride: usize, index: &TagIndex, table: &Table) -> (usize, usize) {
    let (queries, id) = (queries(table, 12), &table.ids[9]);
    let expected = Vec::from_iter(queries.iter().map(|query| answer(index, query, id).unwrap()));
    let (mut answered, mut refused) = (0, 0);
    for at in (0..index.as_bytes().len()).rev().step_by(stride) {
        let mut bytes = index.as_bytes().to_vec();
        bytes[at] ^= 1 << (at % 8);
        let Ok(altered) = TagIndex::from_bytes(bytes) else { continue };
        for (query, expected) in queries.iter().zip(&expected) {
            match answer(&altered, query, id) {
                Ok(found) if found == *expected => answered += 1,
                Err(IndexError::File(_)) => refused += 1,
                other => panic!("byte {at}, {query}: {other:?}"),
            }
        }
        assert!(altered.verify().is_err(), "byte {at}");
    }
    (answered, refused)
}

#[test]
fn no_changed_byte_goes_unnoticed() {
    for table in [IdForm::Consecutive, IdForm::Text].map(small) {
        for index in [table.index(), clustered_and_edited(&table)] {
            assert_eq!(alter_every(1, &index, &table), (0, 0), "opening checks the only block");
        }
    }
}

#[test]
fn damage_fails_only_the_queries_that_read_it() {
    let table = large::table(large::TILE + 9, IdForm::Text, &mut Rng::with_seed(2));
    for index in [table.index(), clustered_and_edited(&table)] {
        let (answered, refused) = alter_every(30_011, &index, &table);
        assert!(answered > 0 && refused > 0, "{answered} answered, {refused} refused");
    }
}

/// The new file gets new checksums, so damage that was copied into it would be hidden for good.
#[test]
fn damage_is_never_carried_into_a_new_index() {
    let table = large::table(20_000, IdForm::Text, &mut Rng::with_seed(6));
    let index = table.index();
    let changes: [fn(&TagIndex) -> _; 3] =
        [|index| index.edit().apply(), |index| TagIndex::merge([index]), TagIndex::cluster];
    assert!(index.as_bytes().len() > 4 << 16, "there are several blocks");
    for at in (1 << 16..index.as_bytes().len() - 100).step_by(1 << 16) {
        let mut bytes = index.as_bytes().to_vec();
        bytes[at] ^= 1;
        let altered = TagIndex::from_bytes(bytes).unwrap();
        for change in changes {
            match change(&altered) {
                Ok(new) => assert!(new.as_bytes() == change(&index).unwrap().as_bytes(), "{at}"),
                Err(error) => assert!(matches!(error, IndexError::File(_)), "{at}: {error}"),
            }
        }
    }
}

#[test]
fn damage_never_changes_a_description() {
    let rng = &mut Rng::with_seed(4);
    let table = large::table(20_000, IdForm::Text, rng);
    let (index, mut answered, mut refused) = (table.index(), 0, 0);
    for _ in 0..60 {
        let describe = description(&table, rng);
        let Ok(expected) = describe(&index) else { continue };
        for _ in 0..4 {
            let (mut bytes, at) = (index.as_bytes().to_vec(), rng.usize(..index.as_bytes().len()));
            bytes[at] ^= 1 << rng.u8(..8);
            match TagIndex::from_bytes(bytes).map_err(IndexError::File).and_then(|i| describe(&i)) {
                Ok(found) if found == expected => answered += 1,
                Err(IndexError::File(_)) => refused += 1,
                other => panic!("byte {at}: {other:?}"),
            }
        }
    }
    assert!(answered > 0 && refused > 0, "{answered} answered, {refused} refused");
}

/// Opens a file after `edit`, with checksums that hold.
fn forged(index: &TagIndex, edit: impl FnOnce(&mut [u8])) -> Result<TagIndex, ewah::FileError> {
    let mut bytes = index.as_bytes().to_vec();
    edit(&mut bytes);
    repair(&mut bytes);
    TagIndex::from_bytes(bytes)
}

#[test]
fn a_newer_version_is_refused() {
    let error = forged(&small(IdForm::Text).index(), |bytes| bytes[8] = 3).unwrap_err();
    assert!(matches!(error.problem(), FileProblem::NewerVersion { found: 3, supported: 2, .. }));
}

#[test]
fn a_time_zone_that_the_system_lacks_is_named() {
    let index = crate::index_of(|builder| builder.profile(1).map(drop));
    let error = forged(&index, |bytes| {
        let word = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
        // The two fields before the first section's last locate the zone's name in its body.
        let (start, fields) = (word(40), word(40) + word(48) - 32);
        bytes[start..][..4].copy_from_slice(b"Mars");
        bytes[fields..][..16].copy_from_slice(&[0, 4].map(u64::to_le_bytes).concat());
    });
    assert!(error.unwrap_err().to_string().contains("time zone `Mars`"));
}

#[test]
fn an_unknown_section_is_refused_only_if_required() {
    let index = small(IdForm::Text).index();
    let with_section = |role, encoding, flags| {
        forged(&index, |bytes| {
            let entry = 32 + 24 * usize::from(bytes[14]);
            bytes[entry..][..5].copy_from_slice(&[role, 0, encoding, 0, flags]);
            bytes[14] += 1;
        })
    };
    for (role, encoding) in [(99, 1), (3, 2)] {
        let error = with_section(role, encoding, 1).unwrap_err();
        assert!(matches!(error.problem(), FileProblem::NewerEncoding { .. }), "{error}");
        let skipping = with_section(role, encoding, 0).unwrap();
        skipping.verify().unwrap();
        assert_eq!(skipping.attributes().unwrap(), index.attributes().unwrap());
    }
}

#[test]
fn verifying_finds_a_skippable_section_that_is_out_of_bounds() {
    let index = forged(&small(IdForm::Text).index(), |bytes| {
        let entry = 32 + 24 * usize::from(bytes[14]);
        bytes[entry..][..24].copy_from_slice(&[[4, 0, 1, 0, 0, 0, 0, 0], [0; 8], [1; 8]].concat());
        bytes[14] += 1;
    });
    assert!(index.unwrap().verify().is_err());
}

#[test]
fn forged_files_never_panic_and_verified_ones_are_consistent() {
    let rng = &mut Rng::with_seed(5);
    let mut tables = Vec::from(IdForm::ALL.map(small));
    tables.push(large::table(1500, IdForm::Consecutive, rng));
    let built = tables.iter().map(|table| (table, table.index()));
    for (table, index) in built.chain([(&tables[3], clustered_and_edited(&tables[3]))]) {
        let queries = queries(table, 10);
        // The second entry of the section table has it.
        let id_map_start = usize::from(u16::from_le_bytes([64, 65].map(|at| index.as_bytes()[at])));
        let length = index.as_bytes().len() - 4;
        for round in 0..800 {
            let (at, byte) = (rng.usize(32..length), rng.u8(..));
            let word =
                random::pick(rng, &[0, 1, 65, 1 << 20, 1 << 32, 1 << 63, u64::MAX - 7, u64::MAX]);
            let forge = |bytes: &mut [u8]| match rng.u8(..4) {
                0 => bytes[at / 8 * 8..][..8].copy_from_slice(&word.to_le_bytes()),
                1 => bytes[at / 8 * 8] = bytes[at / 8 * 8].wrapping_add(byte % 17).wrapping_sub(8),
                2 => bytes[at] ^= 1 << (byte % 8),
                _ => bytes[at] = byte,
            };
            let Ok(index) = forged(&index, forge) else { continue };
            let is_sound = index.verify().is_ok();
            let is_described = index.attributes().is_ok() & index.tags().is_ok();
            assert!(is_described || !is_sound, "byte {at}");
            if round % 3 == 0
                && let Err(IndexError::File(error)) = description(table, rng)(&index)
            {
                assert!(!is_sound, "byte {at}: {error}");
            }
            // A forged number of rows would only make these slow.
            if at >= id_map_start {
                let changed = match round % 9 {
                    1 => Some(edit(&index, table)),
                    4 => Some(TagIndex::merge([&index, &index])),
                    7 => Some(index.cluster()),
                    _ => None,
                };
                if let Some(Err(IndexError::File(error))) = changed {
                    assert!(!is_sound, "byte {at}: {error}");
                }
            }
            for query in queries.iter().skip(round % 2).step_by(2) {
                match answer(&index, query, &table.ids[3]) {
                    Ok((count, first, _)) => assert_eq!(count.min(50), first.len() as u64, "{at}"),
                    Err(IndexError::File(error)) => assert!(!is_sound, "byte {at}: {error}"),
                    Err(_) => {}
                }
            }
        }
    }
}

/// Text that is stored by row, with repeats, other spellings and gaps.
fn unique_texts(profiles: u64) -> TagIndex {
    crate::index_of(|builder| {
        for id in 0..profiles {
            let text = match id % 50 {
                0 => None,
                1 => Some(format!("É{}", id + 1)),
                _ => Some(format!("é{id}")),
            };
            builder.profile(id)?.set("c", text)?;
        }
        Ok(())
    })
}

/// One of the ways to read a column of [`unique_texts`].
fn read_texts(index: &TagIndex, way: usize) -> Result<String, IndexError> {
    let everyone = index.select("*")?;
    Ok(match way % 6 {
        0 => format!("{:?}", answer(index, &attr("c").not_in(["é2", "é4003", "é77x"]), &2.into())?),
        1 => format!("{:?}", index.profiles([0, 1, 4003])?),
        2 => format!("{:?}", everyone.rows(&RowOptions::new())?.collect::<Result<Vec<_>, _>>()?),
        3 => survey::describe(index, 1, &Query::everyone(), ["c", "c"], &2.into())?,
        4 => crc32fast::hash(TagIndex::merge([index, index])?.as_bytes()).to_string(),
        _ => {
            let mut edit = index.edit();
            edit.delete(7).profile(8).set("c", "É9");
            crc32fast::hash(edit.apply()?.as_bytes()).to_string()
        }
    })
}

#[test]
fn damage_to_text_by_row_gives_an_error_or_the_right_answer() {
    let index = unique_texts(30_000);
    let expected = [0, 1, 2, 3, 4, 5].map(|way| read_texts(&index, way).unwrap());
    assert!(index.as_bytes().len() > 3 << 16, "there are several blocks");
    for at in (1 << 16..index.as_bytes().len() - 100).step_by(1 << 16) {
        let mut bytes = index.as_bytes().to_vec();
        bytes[at] ^= 1;
        let altered = TagIndex::from_bytes(bytes).unwrap();
        for (way, expected) in expected.iter().enumerate() {
            match read_texts(&altered, way) {
                Ok(found) => assert!(found == *expected, "byte {at}, way {way}"),
                Err(error) => assert!(matches!(error, IndexError::File(_)), "byte {at}: {error}"),
            }
        }
        assert!(altered.verify().is_err(), "byte {at}");
    }
}

#[test]
fn forged_text_by_row_never_panics_and_is_found_if_it_verifies() {
    let (index, rng) = (unique_texts(4400), &mut Rng::with_seed(8));
    let (length, mut refused) = (index.as_bytes().len() - 4, 0);
    for round in 0..270 {
        // The symbols are at the column's start, and its fields at its end.
        let at = rng.usize([600..3000, 600..length, length - 600..length][round / 6 % 3].clone());
        let word = random::pick(rng, &[0, 1, 9, 255, 1 << 20, 1 << 32, u64::MAX]);
        let forge = |bytes: &mut [u8]| match rng.u8(..3) {
            0 => bytes[at / 8 * 8..][..8].copy_from_slice(&word.to_le_bytes()),
            1 => bytes[at / 8 * 8] = bytes[at / 8 * 8].wrapping_add(rng.u8(..17)).wrapping_sub(8),
            _ => bytes[at] = rng.u8(..),
        };
        let Ok(index) = forged(&index, forge) else { continue };
        let is_sound = index.verify().is_ok();
        refused += usize::from(!is_sound);
        if let Err(IndexError::File(error)) = read_texts(&index, round) {
            assert!(!is_sound, "byte {at}: {error}");
        }
        if is_sound && let Some(profile) = index.profile(rng.u64(..4400)).unwrap() {
            for entry in profile.entries {
                let holders = index.select(attr(&entry.name).is_in(entry.values));
                assert!(
                    holders.is_err() || holders.unwrap().contains(&profile.id).unwrap(),
                    "{at}"
                );
            }
        }
    }
    assert!(refused > 50, "{refused} refused");
}

#[test]
fn verifying_finds_any_id_that_does_not_lead_back_to_its_row() {
    for form in IdForm::ALL {
        let index = clustered_and_edited(&small(form));
        for index in [small(form).index(), index] {
            // The second entry of the section table locates the id map.
            let word = |at| u64::from_le_bytes(*index.as_bytes()[at..].first_chunk().unwrap());
            for at in (word(64)..word(64) + word(72)).step_by(7) {
                let altered = forged(&index, |bytes| bytes[at as usize] ^= 1 << (at % 3)).unwrap();
                if altered.verify().is_ok() {
                    let ids = altered.select("*").unwrap().ids().map(Result::unwrap);
                    let found = altered.select(ewah::query::ids(ids)).unwrap();
                    assert_eq!(found.count(), altered.len(), "{form:?}, byte {at}");
                }
            }
        }
    }
}

#[test]
fn verifying_finds_any_name_or_spelling_that_does_not_fold_to_its_key() {
    let index = crate::index_of(|builder| builder.add(1, ["Vip"])?.set("City", "Oslo").map(drop));
    for text in ["Vip", "vip", "City", "city", "Oslo", "oslo"] {
        let at = memchr::memmem::find(index.as_bytes(), text.as_bytes()).unwrap();
        assert!(forged(&index, |bytes| bytes[at + 2] = b'x').unwrap().verify().is_err(), "{text}");
    }
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data.csv");
    fs::write(&data, "id,age\n1,31\n").unwrap();
    assert!(matches!(TagIndex::open(&data).unwrap_err().problem(), FileProblem::NotOurs));
    for path in [data, folder.path().join("absent.ewi"), folder.path().to_owned()] {
        let message = TagIndex::open(&path).unwrap_err().to_string();
        assert!(message.starts_with(path.to_str().unwrap()), "{message}");
    }
}

#[test]
fn a_failed_save_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("taken");
    fs::create_dir(&taken).unwrap();
    assert!(small(IdForm::Text).index().save(&taken).is_err());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_over_a_private_file_keeps_it_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (path, index) = (folder.path().join("profiles.ewi"), small(IdForm::Text).index());
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    index.save(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(fs::read(&path).unwrap() == index.as_bytes());
}

#[cfg(unix)]
#[test]
fn saving_replaces_only_regular_files_and_keeps_links() {
    use std::os::unix::fs::{FileTypeExt, symlink};

    let (folder, index) = (tempfile::tempdir().unwrap(), small(IdForm::Text).index());
    let path = |name| folder.path().join(name);
    fs::write(path("file"), "old").unwrap();
    std::os::unix::net::UnixListener::bind(path("socket")).unwrap();
    symlink("file", path("to-file")).unwrap();
    symlink("socket", path("to-socket")).unwrap();

    index.save(path("to-file")).unwrap();
    assert!(path("to-file").is_symlink() && fs::read(path("file")).unwrap() == index.as_bytes());
    for name in ["socket", "to-socket"] {
        let message = index.save(path(name)).unwrap_err().to_string();
        assert!(message.ends_with(&format!("{name}: not a regular file")), "{message}");
        assert!(path(name).metadata().unwrap().file_type().is_socket());
    }
}
