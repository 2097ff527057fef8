//! One JSON object, and the fields that it flattens to.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::ingest::records::{Cell, Records};
use crate::ingest::{MAX_NESTING, Problem};

/// An object's members as written: in order, with repeats, and with numbers unparsed.
pub(super) struct Object<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Object<'a> {
    /// The object that `bytes` start with, and its length.
    pub(super) fn starting(bytes: &'a [u8]) -> serde_json::Result<(Self, usize)> {
        let mut objects = serde_json::Deserializer::from_slice(bytes).into_iter();
        let object = objects.next().expect("the caller saw a brace")?;
        Ok((object, objects.byte_offset()))
    }

    pub(super) fn push_to(&self, records: &mut Records) -> Result<(), Problem> {
        self.push_under(&mut String::new(), 1, records)
    }

    /// Pushes each member under `path` followed by its key.
    fn push_under(
        &self,
        path: &mut String,
        depth: usize,
        records: &mut Records,
    ) -> Result<(), Problem> {
        let prefix = path.len();
        for (key, value) in &self.0 {
            path.truncate(prefix);
            path.push_str(&unquote(key.get(), key.get())?);
            let value = value.get();
            if value.starts_with('{') && !records.excludes(path) {
                let inner =
                    serde_json::from_str::<Object>(value).ok().filter(|_| depth < MAX_NESTING);
                let inner = inner.ok_or_else(|| Problem::TooDeep { column: path.clone() })?;
                path.push('.');
                inner.push_under(path, depth + 1, records)?;
                continue;
            }
            // A null in place of an object clears all that was in it.
            let cleared = if value == "null" { records.held_within(path) } else { Vec::new() };
            if !cleared.is_empty() && !records.excludes(path) && !self.spells_out(key) {
                for name in cleared {
                    records.key(name).and_then(|key| records.push(key, Cell::MISSING))?;
                }
                continue;
            }
            let key = records.key(path)?;
            match value.as_bytes() {
                _ if !records.wants(key) => records.push(key, Cell::MISSING),
                b"null" => records.push(key, Cell::MISSING),
                b"true" | b"false" => records.push(key, Cell::Text(value)),
                [b'"', ..] => records.push(key, Cell::String(&unquote(value, path)?)),
                [b'[', ..] => records.push(key, Cell::Array(value)),
                _ => records.push(key, Cell::Typed(value)),
            }?;
        }
        Ok(())
    }

    /// Whether a key such as `home.city` stands beside `home`, which is then no object.
    fn spells_out(&self, key: &RawValue) -> bool {
        let start = format!("{}.", key.get().trim_end_matches('"'));
        self.0.iter().any(|(other, _)| other.get().starts_with(&start))
    }
}

/// The text of a string whose syntax has been checked, which leaves only surrogates to be wrong.
fn unquote<'a>(string: &'a str, column: &str) -> Result<Cow<'a, str>, Problem> {
    if !string.as_bytes().contains(&b'\\') {
        return Ok(string[1..string.len() - 1].into());
    }
    (serde_json::from_str::<String>(string).map(Cow::Owned))
        .map_err(|_| Problem::HalfCharacter { column: column.into(), value: string.into() })
}

/// What `error` says, without its position, which counts from the start of the record.
pub(super) fn cause(error: &serde_json::Error) -> String {
    if error.is_eof() {
        return "the file ends inside it".to_owned();
    }
    let message = error.to_string();
    message.split(" at line ").next().unwrap_or_default().to_owned()
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
