//! Parses arbitrary text. A query must print as text that parses back to it, and select one
//! audience however it is asked.
#![no_main]

use std::sync::LazyLock;

use ewah::{Query, TagIndex};
use ewah_fuzz::index::{allowed, check_query};
use ewah_fuzz::{check_message, in_little_memory};
use libfuzzer_sys::fuzz_target;

/// It has an attribute of each kind, named after that.
static INDEX: LazyLock<TagIndex> = LazyLock::new(|| {
    TagIndex::from_bytes(include_bytes!("../../tests/index/version-1/all.ewi")).unwrap()
});

fuzz_target!(|text: &str| {
    in_little_memory(|| match Query::parse(text) {
        Ok(query) => {
            assert_eq!(Query::parse(&query.to_string()).as_ref(), Ok(&query));
            if allowed(check_query(&INDEX, &query, true), true).is_some() {
                let count = INDEX.select(&query).unwrap().count();
                assert_eq!(INDEX.explain(&query).unwrap().count(), count);
            }
        }
        Err(error) => {
            assert!(error.place().is_none_or(|place| text.get(place.span()).is_some()));
            check_message(error);
        }
    });
});
