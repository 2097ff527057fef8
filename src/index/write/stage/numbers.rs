//! The distinct values of a column that is not text.

use crate::value::domain::Domain;
use crate::{Decimal, Kind, Value};

/// Values by code, as keys of one domain that widens to fit them.
pub(crate) struct Numbers {
    pub(crate) domain: Domain,
    pub(crate) keys: Vec<Option<i64>>,
}

/// Why a value was not taken.
pub(super) enum Refusal {
    OtherKind,
    /// The column needs floats, which would round the value.
    Rounded,
    /// The value needs floats, which would round the one that has this code.
    RoundsEarlier(u32, Value),
}

impl Numbers {
    /// Values of `kind` or a wider one. `None` if `kind` is text.
    pub(crate) fn new(kind: Kind) -> Option<Self> {
        Some(Self { domain: Domain::narrowest(kind)?, keys: Vec::new() })
    }

    pub(crate) fn kind(&self) -> Kind {
        self.domain.kind()
    }

    /// The value of a code, unless it is missing.
    pub(crate) fn value(&self, code: u32) -> Option<Value> {
        self.domain.value(self.keys[code as usize]?)
    }

    /// Gives the next code to a missing value.
    pub(crate) fn push_missing(&mut self) {
        self.keys.push(None);
    }

    /// Gives the next code to `value`. Decimals that outgrow 64 bits turn the column to floats.
    /// Returns false, and changes nothing, if no kind holds both it and the earlier values.
    #[cfg(feature = "ingest")]
    #[must_use]
    pub(crate) fn push(&mut self, value: &Value) -> bool {
        let Some(exact) = Domain::of(value).and_then(|domain| self.domain.widen(domain)) else {
            return false;
        };
        self.push_in(exact, value)
            || matches!(exact, Domain::Decimal(_)) && self.push_in(Domain::Float, value)
    }

    /// Gives the next code to `value`, widening as far as floats if those round no value.
    pub(super) fn push_unrounded(&mut self, value: &Value) -> Result<(), Refusal> {
        match Domain::of(value).and_then(|domain| self.domain.widen(domain)) {
            Some(exact) if exact != Domain::Float && self.push_in(exact, value) => return Ok(()),
            Some(Domain::Decimal(_) | Domain::Float) => {}
            _ => return Err(Refusal::OtherKind),
        }
        if is_rounded_as_float(value) {
            return Err(Refusal::Rounded);
        }
        if self.domain != Domain::Float {
            for code in 0..self.keys.len() as u32 {
                if let Some(earlier) = self.value(code).filter(is_rounded_as_float) {
                    return Err(Refusal::RoundsEarlier(code, earlier));
                }
            }
        }
        if self.push_in(Domain::Float, value) { Ok(()) } else { Err(Refusal::OtherKind) }
    }

    /// Gives the next code to `value` without a change of kind: 1 is a true flag, and 2.0 an int.
    /// Returns false, and changes nothing, if the kind does not hold it. Only floats round.
    #[must_use]
    pub(crate) fn push_declared(&mut self, value: &Value) -> bool {
        let Some(value) = narrowed(value, self.kind()) else { return false };
        let domain = Domain::of(&value).and_then(|domain| self.domain.widen(domain));
        domain.is_some_and(|domain| self.push_in(domain, &value))
    }

    fn push_in(&mut self, domain: Domain, value: &Value) -> bool {
        let Some(key) = domain.key(value).filter(|_| self.convert(domain)) else { return false };
        self.keys.push(Some(key));
        true
    }

    /// Moves to a wider domain. Returns false, and changes nothing, if a value does not fit it.
    #[must_use]
    pub(crate) fn convert(&mut self, domain: Domain) -> bool {
        if domain == self.domain {
            return true;
        }
        let convert = |key: &Option<i64>| match *key {
            Some(key) => domain.key(&self.domain.value(key)?).map(Some),
            None => Some(None),
        };
        let keys = self.keys.iter().map(convert).collect::<Option<_>>();
        keys.map(|keys| *self = Self { domain, keys }).is_some()
    }
}

/// Whether the nearest float prints as another number.
fn is_rounded_as_float(value: &Value) -> bool {
    let exact: Decimal = match *value {
        Value::Int(int) => int.into(),
        Value::Decimal(decimal) => decimal,
        _ => return false,
    };
    let reprinted = exact.to_f64().to_string().parse::<Decimal>().ok();
    reprinted.and_then(|float| float.units_at(exact.scale())) != Some(exact.units())
}

/// The same value in `kind` or a narrower one, if there is such a value.
fn narrowed(value: &Value, kind: Kind) -> Option<Value> {
    if value.kind().widen(kind)? == kind {
        return Some(value.clone());
    }
    let exact: Decimal = match *value {
        Value::Int(int) => int.into(),
        Value::Decimal(decimal) => decimal,
        Value::Float(float) => float.to_string().parse().ok()?,
        _ => return None,
    };
    match (kind, exact.units_at(0)) {
        (Kind::Decimal, _) => Some(exact.into()),
        (Kind::Int, Some(whole)) => whole.try_into().ok().map(Value::Int),
        (Kind::Flag, Some(whole @ (0 | 1))) => Some(Value::Flag(whole == 1)),
        _ => None,
    }
}
