//! The number of parts, the budget and the temporary file.

use std::io::{self, Read};

use ewah::dataset::Destination;
use ewah::index::Cancellation;
use ewah::ingest::{Options, PartOptions, PartProblem, Problem, Reader, Spool};
use ewah::{Dataset, ErrorCategory, Source};

use super::{assert_holds, count, files};

/// Rows of about a kilobyte that never end, each with the id that `id_of` gives its number.
fn endless(id_of: fn(u64) -> u64) -> impl Read + Send {
    struct Rows(u64, fn(u64) -> u64, io::Cursor<String>);
    impl Read for Rows {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.2.position() == self.2.get_ref().len() as u64 {
                self.0 += 1;
                self.2 = io::Cursor::new(format!("{},n{:01000}\n", self.1(self.0), self.0));
            }
            self.2.read(buffer)
        }
    }
    Rows(0, id_of, io::Cursor::new("id,note\n".to_owned()))
}

fn spool(input: impl Read + Send, parts: &PartOptions) -> Result<Spool, ewah::ingest::IngestError> {
    Reader::new(&Options::new().id("id")).spool([Source::reader("pipe", input)], parts)
}

#[track_caller]
fn refusal(input: impl Read + Send, parts: PartOptions) -> String {
    let error = spool(input, &parts).unwrap_err();
    assert!(matches!(error.problem(), Problem::Parts(_)) && error.location().is_none(), "{error}");
    error.to_string()
}

fn small() -> PartOptions {
    PartOptions::new().memory(PartOptions::MIN_MEMORY)
}

#[test]
fn what_cannot_fit_is_refused_before_the_input_ends() {
    assert!(refusal(endless(|row| row), small().memory(1 << 20)).contains("at least 32M"));
    assert!(refusal(endless(|row| row), small().parts(count(2))).contains("`PartOptions::parts`"));
    assert!(refusal(endless(|row| row % 2 * row), small()).contains("one id has too many"));
    let error = spool(endless(|row| row), &small().parts(count(Dataset::MAX_PARTS + 1)));
    assert_eq!(error.unwrap_err().category(), ErrorCategory::Limit);
}

#[test]
fn the_parts_are_chosen_to_fit_and_the_rest_goes_to_a_file_without_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let input = || endless(|row| row).take(8 << 20);
    let tight = spool(input(), &small().temp_dir(folder.path())).unwrap();
    assert!(tight.part_count() > 1 && tight.spilled_bytes() > 4 << 20);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let roomy = spool(input(), &PartOptions::new()).unwrap();
    assert_eq!((roomy.part_count(), roomy.spilled_bytes()), (1, 0));
    let index = roomy.build(&Destination::memory()).unwrap().0.to_index().unwrap();
    for _ in 0..2 {
        assert_holds(&tight.build(&Destination::memory()).unwrap().0, &index, "");
    }
}

#[test]
fn a_folder_that_cannot_be_used_is_named_at_once() {
    let folder = tempfile::tempdir().unwrap().path().join("gone");
    let error = spool(endless(|row| row), &PartOptions::new().temp_dir(&folder)).unwrap_err();
    assert!(matches!(error.problem(), Problem::Parts(PartProblem::Spill { .. })));
    let message = error.to_string();
    assert!(
        message.contains(folder.to_str().unwrap()) && message.contains("`PartOptions::temp_dir`")
    );
}

#[test]
fn numbered_rows_are_saved_clustered_and_numbered_on() {
    let (folder, options) = (tempfile::tempdir().unwrap(), Options::new());
    let parts = PartOptions::new().parts(count(3)).cluster(true).tiny_runs(count(2), 0);
    let mut rows = Vec::new();
    let reader = Reader::new(&options).on_progress(|progress| rows.push(progress.rows));
    let spool = reader.spool(files(&["v\nb\na\nb\na\nb\n"]), &parts).unwrap();
    assert_eq!(rows.last(), Some(&5));
    let path = folder.path().join("people/");
    Dataset::save_with(&path, |destination| spool.build(destination).map(|it| it.0)).unwrap();

    let dataset = Dataset::open(&path).unwrap();
    assert!(dataset.is_clustered() && dataset.part(2).unwrap().unwrap().is_clustered());
    dataset.part(2).unwrap().unwrap().verify().unwrap();
    let (updated, _) = Reader::new(&options).update(&dataset, files(&["v\nc\n"])).unwrap();
    assert!(updated.to_index().unwrap().select("v = c").unwrap().contains(6).unwrap());
}

#[test]
fn a_token_stops_the_parts() {
    let (options, token) = (Options::new(), Cancellation::new());
    let reader = Reader::new(&options).cancellation(&token);
    let spool = reader.spool(files(&["v\na\n"]), &PartOptions::new()).unwrap();
    token.cancel();
    assert!(spool.build(&Destination::memory()).unwrap_err().to_string().contains("cancelled"));
}
