//! The distinct values of a column that is not text.

use crate::index::domain::Domain;
use crate::{Kind, Value};

/// Values by code, as keys of one domain that widens to fit them.
pub(crate) struct Numbers {
    pub(crate) domain: Domain,
    pub(crate) keys: Vec<Option<i64>>,
}

impl Numbers {
    /// Values of `kind` or a wider one. `None` if `kind` is text.
    pub(crate) fn new(kind: Kind) -> Option<Self> {
        Some(Self { domain: Domain::narrowest(kind)?, keys: Vec::new() })
    }

    pub(crate) fn kind(&self) -> Kind {
        self.domain.kind()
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
        let rounded = matches!(exact, Domain::Decimal(_)).then_some(Domain::Float);
        for domain in [exact].into_iter().chain(rounded) {
            if let Some(key) = domain.key(value).filter(|_| self.convert(domain)) {
                self.keys.push(Some(key));
                return true;
            }
        }
        false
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
