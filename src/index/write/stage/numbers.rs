//! The distinct values of a column that is not text.

use crate::value::domain::Domain;
use crate::{Date, Decimal, Kind, TimeZone, Value};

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
        if let Some(code) = self.first_lost_in(Domain::Float)
            && let Some(earlier) = self.value(code)
        {
            return Err(Refusal::RoundsEarlier(code, earlier));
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

    /// The key of `value` without a change of kind or scale, if it has one. Only floats round.
    pub(super) fn key_as_is(&self, value: &Value) -> Option<i64> {
        self.domain.key(&narrowed(value, self.kind())?)
    }

    /// The same values, each pushed [as declared](Self::push_declared), or a code that `kind`
    /// does not hold.
    pub(super) fn declared(&self, kind: Kind) -> Result<Self, u32> {
        let mut numbers = Self::new(kind).ok_or(0_u32)?;
        for code in 0..self.keys.len() as u32 {
            match self.value(code) {
                Some(value) if numbers.push_declared(&value) => {}
                Some(_) => return Err(code),
                None => numbers.push_missing(),
            }
        }
        Ok(numbers)
    }

    fn push_in(&mut self, domain: Domain, value: &Value) -> bool {
        let Some(key) = domain.key(value).filter(|_| self.convert(domain)) else {
            return false;
        };
        self.keys.push(Some(key));
        true
    }

    /// Moves to a wider domain. Returns false, and changes nothing, if a value does not fit it.
    #[must_use]
    pub(crate) fn convert(&mut self, domain: Domain) -> bool {
        domain == self.domain
            || self.converted(domain, &TimeZone::UTC).map(|numbers| *self = numbers).is_ok()
    }

    /// The same values in any other domain, or a code that it does not hold. Only floats round, and
    /// a date becomes its first instant in `zone`.
    pub(super) fn converted(&self, domain: Domain, zone: &TimeZone) -> Result<Self, u32> {
        let mut keys = Vec::with_capacity(self.keys.len());
        for (key, code) in self.keys.iter().zip(0_u32..) {
            keys.push(key.map(|key| self.convert_key(key, domain, zone).ok_or(code)).transpose()?);
        }
        Ok(Self { domain, keys })
    }

    /// As [`converted`](Self::converted), at no cost if the domain is the same.
    pub(super) fn into_domain(self, domain: Domain, zone: &TimeZone) -> Result<Self, u32> {
        if domain == self.domain { Ok(self) } else { self.converted(domain, zone) }
    }

    /// The first code whose value `domain` would round or could not hold.
    pub(super) fn first_lost_in(&self, domain: Domain) -> Option<u32> {
        if domain == self.domain {
            return None;
        }
        let is_lost = |key| match domain {
            Domain::Float => self.domain.value(key).is_some_and(|it| is_rounded_as_float(&it)),
            _ => self.convert_key(key, domain, &TimeZone::UTC).is_none(),
        };
        self.keys.iter().position(|key| key.is_some_and(is_lost)).map(|code| code as u32)
    }

    /// The fewest decimal places that hold every value.
    pub(crate) fn smallest_scale(&self) -> u8 {
        smallest_scale(self.keys.iter().flatten().map(|&key| key.into()), self.domain.scale())
    }

    pub(super) fn convert_key(&self, key: i64, domain: Domain, zone: &TimeZone) -> Option<i64> {
        match (self.domain, domain) {
            (Domain::Date, Domain::Time) => {
                Some(zone.start_of(Date::from_unix_days(key)?).unix_micros())
            }
            _ => domain.key(&narrowed(&self.domain.value(key)?, domain.kind())?),
        }
    }
}

/// The fewest decimal places that hold each of `units / 10^stated`.
pub(super) fn smallest_scale(units: impl Iterator<Item = i128>, stated: u8) -> u8 {
    let mut scale = 0;
    for units in units.filter(|&units| units != 0) {
        let is_exact = |scale: u8| {
            10_i128.checked_pow((stated - scale).into()).is_some_and(|factor| units % factor == 0)
        };
        while !is_exact(scale) {
            scale += 1;
        }
    }
    scale
}

fn exact(value: &Value) -> Option<Decimal> {
    match *value {
        Value::Int(int) => Some(int.into()),
        Value::Decimal(decimal) => Some(decimal),
        _ => None,
    }
}

/// Floats tell apart all numbers up to this many units.
const SAFE_UNITS: u64 = 10_u64.pow(f64::DIGITS);

/// Whether the nearest float prints as another number.
fn is_rounded_as_float(value: &Value) -> bool {
    let Some(exact) = exact(value).filter(|it| it.units().unsigned_abs() > SAFE_UNITS.into())
    else {
        return false;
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
        Value::Float(float) if float.fract() == 0.0 && float.abs() <= SAFE_UNITS as f64 => {
            (float as i64).into()
        }
        // A float stands for the shortest digits that read back as it.
        Value::Float(float) => float.to_string().parse().ok()?,
        _ => exact(value)?,
    };
    match (kind, exact.units_at(0)) {
        (Kind::Decimal, _) => Some(exact.into()),
        (Kind::Int, Some(whole)) => whole.try_into().ok().map(Value::Int),
        (Kind::Flag, Some(whole @ (0 | 1))) => Some(Value::Flag(whole == 1)),
        _ => None,
    }
}
