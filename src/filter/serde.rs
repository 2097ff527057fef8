//! serde for filters.

use serde::de::{Deserialize, Deserializer, Error};
use serde::{Serialize, Serializer};

use super::{
    AnyFilter, BloomFilter, CountingBloomFilter, CuckooFilter, Filter, ScalableBloomFilter,
};
use crate::store;

macro_rules! as_its_file {
    ($($Filter:ty),*) => {$(
        /// The bytes of its file, which a readable format such as JSON gets as one Base64 string.
        impl Serialize for $Filter {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                store::serde::serialize(&self.to_bytes(), serializer)
            }
        }

        /// Checks every byte.
        impl<'de> Deserialize<'de> for $Filter {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::from_bytes(store::serde::deserialize(deserializer)?).map_err(D::Error::custom)
            }
        }
    )*};
}

as_its_file!(AnyFilter, BloomFilter, CountingBloomFilter, CuckooFilter, ScalableBloomFilter);
