//! What can be wrong with one profile's value.

use std::fmt;

use crate::value::text::Quoted;
use crate::{ErrorCategory, Id, Kind, Value};

/// A value that its attribute cannot hold: it is not of the declared kind, or the attribute's other
/// values make it a float, which would round this one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Misfit {
    /// The attribute's name.
    pub attribute: String,
    /// The kind that the attribute has, or would need.
    pub kind: Kind,
    /// The profile.
    pub id: Id,
    /// Its value.
    pub value: Value,
}

impl Misfit {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadData
    }

    /// The kind that the message suggests.
    pub(super) fn better_kind(&self) -> Kind {
        kind_for_both(self.kind, self.value.kind())
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, value, kind) = (self.id.to_string(), self.value.to_string(), self.kind);
        let (id, value, attribute) = (Quoted(&id), Quoted(&value), Quoted(&self.attribute));
        write!(f, "profile {id} has the value {value} for {attribute}, which ")?;
        if kind == Kind::Float && self.value.kind().widen(kind).is_some() {
            f.write_str(
                "would be rounded, since only floats hold all its values; to allow that, declare \
                 it a float when it is built",
            )
        } else if kind == Kind::Decimal && self.value.kind().widen(kind).is_some() {
            f.write_str(
                "is declared decimal and cannot hold so many digits or decimal places; correct the \
                 value, or declare a larger scale or another kind, such as float",
            )
        } else {
            let wider = self.better_kind();
            write!(
                f,
                "is declared {kind} and cannot hold it; correct the value, or declare another \
                 kind, such as {wider}"
            )
        }
    }
}

impl std::error::Error for Misfit {}

/// Two different values for one profile's one-valued attribute.
#[derive(Debug, thiserror::Error)]
#[error("profile {} has two values for {}: {} and {}; make it a list, or let the last win",
    Quoted(&id.to_string()), Quoted(attribute), Quoted(&values[0].to_string()), Quoted(&values[1].to_string()))]
#[non_exhaustive]
pub struct Conflict {
    /// The attribute's name.
    pub attribute: String,
    /// The profile.
    pub id: Id,
    /// The earlier value and the later.
    pub values: [Value; 2],
    /// The records that gave them, counted from 0.
    pub(crate) records: [u32; 2],
}

impl Conflict {
    /// What kind of failure this is.
    pub fn category(&self) -> ErrorCategory {
        ErrorCategory::BadData
    }
}

/// The kind that takes the cells of both kinds, if need be by rounding.
pub(super) fn kind_for_both(held: Kind, given: Kind) -> Kind {
    match held.widen(given) {
        Some(Kind::Decimal | Kind::Float) => Kind::Float,
        Some(wider) if !wider.is_text() => wider,
        _ if [held, given].contains(&Kind::Exact) => Kind::Exact,
        _ => Kind::Category,
    }
}
