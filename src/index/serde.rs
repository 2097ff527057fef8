//! serde for an index.

use serde::de::{Deserialize, Deserializer, Error};
use serde::{Serialize, Serializer};

use super::TagIndex;
use crate::store;

/// The bytes of its file, which a readable format such as JSON gets as one Base64 string.
impl Serialize for TagIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        store::serde::serialize(self.as_bytes(), serializer)
    }
}

/// Checks the whole index, as [`TagIndex::verify`] does.
impl<'de> Deserialize<'de> for TagIndex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let index = Self::from_bytes(store::serde::deserialize(deserializer)?);
        index.and_then(Self::verified).map_err(D::Error::custom)
    }
}
