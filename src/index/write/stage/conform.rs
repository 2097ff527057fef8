//! Brings a staged column to the kind, scale and shape that a schema gives it.

use super::{Column, Numbers, Profiles, Values};
use crate::index::IndexError;
use crate::value::domain::Domain;
use crate::{AttributeSchema, Kind, TimeZone, Value};

impl Column {
    /// Makes it exactly that attribute, and declared. Only floats round, and a date among times is
    /// its first instant in `zone`.
    pub(crate) fn conform(
        &mut self,
        attribute: &AttributeSchema,
        zone: &TimeZone,
        profiles: &Profiles,
    ) -> Result<(), IndexError> {
        let &AttributeSchema { kind, scale, shape, .. } = attribute;
        if shape != self.shape && self.first_value().is_some() {
            let attribute = self.name.clone();
            return Err(IndexError::MixedShapes { attribute, held: shape, given: self.shape });
        }
        let misfit = |record, value| {
            IndexError::misfit(&attribute.name, kind, profiles.id_of(record), value)
        };
        match (&mut self.values, Domain::new(kind, scale)) {
            (Values::Texts { exact, .. }, None) => *exact = kind == Kind::Exact,
            (Values::Numbers(numbers), Some(domain)) if numbers.domain == domain => {}
            (Values::Numbers(numbers), Some(domain)) => {
                let mut keys = Vec::with_capacity(numbers.keys.len());
                for (key, code) in numbers.keys.iter().zip(0..) {
                    let converted = key.and_then(|key| numbers.convert_key(key, domain, zone));
                    if converted.is_none()
                        && let Some(value) = numbers.value(code)
                        && let Some(record) = self.cells.first_record_with(code)
                    {
                        return Err(misfit(record, value));
                    }
                    keys.push(converted);
                }
                *numbers = Numbers { domain, keys };
            }
            (_, domain) => {
                if let Some((record, value)) = self.first_value() {
                    return Err(misfit(record, value));
                }
                self.cells.codes = std::iter::repeat_n(0, self.cells.len()).collect();
                self.values = match domain {
                    Some(domain) => Values::Numbers(Numbers { domain, keys: vec![None] }),
                    None => {
                        let (texts, exact) = ([""].into_iter().collect(), kind == Kind::Exact);
                        Values::Texts { texts, missing: Vec::new(), exact }
                    }
                };
            }
        }
        (self.shape, self.is_declared) = (shape, true);
        Ok(())
    }

    /// The first record that has a value, and that value.
    fn first_value(&self) -> Option<(u32, Value)> {
        let value = |code| match &self.values {
            Values::Numbers(numbers) => numbers.value(code),
            Values::Texts { missing, .. } if missing.contains(&code) => None,
            Values::Texts { texts, .. } => {
                Some(texts.get(code)).filter(|text| !text.trim().is_empty()).map(Value::from)
            }
        };
        let mut cells = self.cells.records.iter().zip(self.cells.codes.iter());
        cells.find_map(|(record, code)| Some((record, value(code)?)))
    }
}
