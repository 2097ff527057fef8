//! Reads arbitrary bytes as a schema, and what follows a form feed as a data file. An index that is
//! built with a schema must have that schema.
#![no_main]

use ewah::index::Builder;
use ewah::ingest::{Options, Reader};
use ewah::{Schema, Source, TagIndex};
use ewah_fuzz::{check_message, in_little_memory, split};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let (json, data) = split(bytes, b'\x0c');
    in_little_memory(|| {
        let Ok(schema) = serde_json::from_slice::<Schema>(json) else { return };
        let empty = Builder::with_schema(&schema).and_then(Builder::build).map_err(check_message);
        assert_eq!(empty.is_ok(), schema.check().map_err(check_message).is_ok());
        let options = Options::new().schema(schema.clone());
        let read =
            Reader::new(&options).read([Source::reader("data", data)]).map_err(check_message);
        let Ok(empty) = empty else { return assert!(read.is_err()) };

        let printed = serde_json::to_string(&schema).unwrap();
        assert_eq!(serde_json::from_str::<Schema>(&printed).unwrap(), schema);

        // An index trims its names, so its own schema is the one that must last.
        let kept = verified_schema(&empty);
        assert_eq!(verified_schema(&Builder::with_schema(&kept).unwrap().build().unwrap()), kept);
        if let Ok((index, summary)) = read {
            summary.warnings.iter().for_each(check_message);
            let found = verified_schema(&index);
            assert_eq!((found.attributes, found.events), (kept.attributes, kept.events));
        }
    });
});

fn verified_schema(index: &TagIndex) -> Schema {
    index.verify().unwrap();
    index.schema().unwrap()
}
