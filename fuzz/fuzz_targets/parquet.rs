//! Indexes arbitrary bytes as a Parquet file. The result must verify.
#![no_main]

use ewah::Source;
use ewah::ingest::{Options, Reader};
use ewah_fuzz::{check_message, in_little_memory};
use libfuzzer_sys::fuzz_target;

fn prepare() {
    assert!(cfg!(feature = "parquet"), "build this target with `--features parquet`");
    // The `parquet` crate meets some damage with a panic, which the reader turns into an error. The
    // fuzzer's own hook would abort at once. A panic that escapes still counts as a crash.
    std::panic::set_hook(Box::new(|_| {}));
}

fuzz_target!(init: prepare(), |bytes: &[u8]| {
    in_little_memory(|| {
        let read = Reader::new(&Options::new()).read([Source::reader("file", bytes)]);
        if let Ok((index, _)) = read.map_err(check_message) {
            index.verify().unwrap();
        }
    });
});
