//! serde for whatever is held as the bytes of its file: Base64 for people, and bytes for programs.

use std::fmt;

use base64::display::Base64Display;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serializer;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

/// Every file is a whole number of these. Given one byte string instead, bincode would allocate
/// whatever length the input states.
type Unit = [u8; 4];

pub(crate) fn serialize<S: Serializer>(file: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        serializer.collect_str(&Base64Display::new(file, &BASE64_STANDARD))
    } else {
        serializer.collect_seq(file.as_chunks::<{ size_of::<Unit>() }>().0)
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    if deserializer.is_human_readable() {
        deserializer.deserialize_str(FileVisitor)
    } else {
        deserializer.deserialize_seq(FileVisitor)
    }
}

struct FileVisitor;

impl<'de> Visitor<'de> for FileVisitor {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of an ewah file, as Base64 in a text format")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<u8>, E> {
        BASE64_STANDARD.decode(text).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Vec<u8>, A::Error> {
        let mut bytes = Vec::new();
        while let Some(unit) = sequence.next_element::<Unit>()? {
            bytes.extend(unit);
        }
        Ok(bytes)
    }
}
