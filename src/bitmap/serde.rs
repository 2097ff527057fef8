//! serde for bitmaps: ranges for people, and EWAH words for programs.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::Bitmap;
use super::formats::words::{self, Canonical};
use super::formats::{Set, text};

/// In a readable format such as JSON, a string of ranges: `"1,5-9"`. In others, a sequence of EWAH
/// words, each as 8 little-endian bytes. Equal bitmaps give equal output.
impl Serialize for Bitmap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return serializer.collect_str(&Set::from(self));
        }
        // As integers the words would grow under varints, and for one byte string bincode would
        // allocate whatever length the input states.
        serializer.collect_seq(Canonical::new(self, 0).words.iter().map(|word| word.to_le_bytes()))
    }
}

/// Checks the input, and trusts no length in it.
impl<'de> Deserialize<'de> for Bitmap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_str(BitmapVisitor)
        } else {
            deserializer.deserialize_seq(BitmapVisitor)
        }
    }
}

struct BitmapVisitor;

impl<'de> Visitor<'de> for BitmapVisitor {
    type Value = Bitmap;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bitmap: ranges such as \"1,5-9\", or EWAH words in a binary format")
    }

    fn visit_str<E: de::Error>(self, ranges: &str) -> Result<Bitmap, E> {
        let bitmap = text::read_ranges(ranges.as_bytes()).and_then(Set::into_bitmap);
        Ok(bitmap.map_err(E::custom)?.into_owned())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Bitmap, A::Error> {
        let mut words = Vec::new();
        while let Some(word) = sequence.next_element()? {
            words.push(u64::from_le_bytes(word));
        }
        words::decode(&words, 0).map_err(de::Error::custom)
    }
}
