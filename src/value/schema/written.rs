//! A schema as serde writes and reads it.
//!
//! Formats for people leave out what says nothing. The others cannot skip a field, and get all.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{AttributeSchema, EventSchema, IdSchema, Schema};
use crate::value::text::Quoted;
use crate::value::{IdMatching, Kind, Shape};

const DEFAULT_ID_NAME: &str = "id";

#[derive(Serialize, Deserialize)]
#[serde(rename = "Schema", expecting = "a schema", deny_unknown_fields)]
struct WrittenSchema {
    id: Option<IdSchema>,
    time_zone: Option<String>,
    #[serde(default)]
    attributes: Vec<AttributeSchema>,
    /// Whether it is written, and then whether there is a log.
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Option<EventSchema>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "EventSchema", expecting = "an object with a time", deny_unknown_fields)]
struct WrittenEvents {
    time: String,
    event_id: Option<String>,
    columns: Vec<AttributeSchema>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "IdSchema", expecting = "an object with the id's name", deny_unknown_fields)]
struct WrittenId {
    name: Option<String>,
    #[serde(default, with = "WrittenMatching")]
    matching: IdMatching,
    #[serde(skip_serializing_if = "Option::is_none")]
    numbered: Option<bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "AttributeSchema", expecting = "an object with a name", deny_unknown_fields)]
struct WrittenAttribute {
    name: String,
    kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<u8>,
    #[serde(default = "one_value")]
    shape: Shape,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "IdMatching", rename_all = "lowercase")]
enum WrittenMatching {
    Usual,
    Exact,
}

fn one_value() -> Shape {
    Shape::One
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { id, time_zone, attributes, events } = self.clone();
        let events = (events.is_some() || !serializer.is_human_readable()).then_some(events);
        let time_zone = time_zone.map(|zone| zone.name().to_owned());
        WrittenSchema { id: Some(id), time_zone, attributes, events }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let WrittenSchema { id, time_zone, attributes, events } =
            Deserialize::deserialize(deserializer)?;
        let id = id.unwrap_or_else(|| Self::new(DEFAULT_ID_NAME).id);
        Ok(Self { id, time_zone: parse::<D, _>(time_zone)?, attributes, events: events.flatten() })
    }
}

impl Serialize for EventSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { time, event_id, columns } = self.clone();
        WrittenEvents { time, event_id, columns }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EventSchema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let WrittenEvents { time, event_id, columns } = Deserialize::deserialize(deserializer)?;
        Ok(Self { time, event_id, columns })
    }
}

impl Serialize for IdSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { name, matching, numbered } = self.clone();
        let numbered = (numbered || !serializer.is_human_readable()).then_some(numbered);
        WrittenId { name: Some(name), matching, numbered }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for IdSchema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let WrittenId { name, matching, numbered } = Deserialize::deserialize(deserializer)?;
        let name = name.unwrap_or_else(|| DEFAULT_ID_NAME.to_owned());
        Ok(Self { name, matching, numbered: numbered.unwrap_or(false) })
    }
}

impl Serialize for AttributeSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { name, kind, scale, shape } = self.clone();
        let scale = (kind == Kind::Decimal || !serializer.is_human_readable()).then_some(scale);
        WrittenAttribute { name, kind: Some(kind.to_string()), scale, shape }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AttributeSchema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let WrittenAttribute { name, kind, scale, shape } = Deserialize::deserialize(deserializer)?;
        let kind = parse::<D, _>(kind)?.unwrap_or(Kind::Category);
        Ok(Self { name, kind, scale: scale.unwrap_or(0), shape })
    }
}

fn parse<'de, D, T>(text: Option<String>) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: std::str::FromStr<Err: std::fmt::Display>,
{
    let Some(text) = text else { return Ok(None) };
    let unknown = |error| D::Error::custom(format_args!("{error}, but found {}", Quoted(&text)));
    text.parse().map(Some).map_err(unknown)
}
