//! serde for an index and for profiles.

use serde::de::{Deserializer, Error};
use serde::{Deserialize, Serialize, Serializer};

use super::{Profile, ProfileEntry, Shape, TagIndex};
use crate::{Id, Value, store};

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

#[derive(Serialize, Deserialize)]
#[serde(remote = "Profile", rename = "Profile")]
struct ProfileFields {
    id: Id,
    entries: Vec<ProfileEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ProfileEntry", rename = "ProfileEntry")]
struct EntryFields {
    name: String,
    shape: Shape,
    values: Vec<Value>,
}

macro_rules! by_fields {
    ($($type:ty: $fields:ident),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $fields::serialize(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $fields::deserialize(deserializer)
            }
        }
    )+};
}

by_fields!(Profile: ProfileFields, ProfileEntry: EntryFields);
