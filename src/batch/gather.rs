//! Gathers single values into a column of one type.

use super::{Values, Zoning};
use crate::{Decimal, Value};

/// The values keep their type if they share one, and whole decimals are integers where all fit.
/// Exact numbers take the largest scale among them. Any other mixture is text.
///
/// ```
/// use ewah::{Value, batch::Values};
///
/// let values = Values::from_iter([Some(Value::Int(2)), None, Some(Value::Decimal("0.5".parse()?))]);
/// assert_eq!(values, Values::Decimals { units: vec![Some(20), None, Some(5)], scale: 1 });
/// # Ok::<(), ewah::ParseValueError>(())
/// ```
impl FromIterator<Option<Value>> for Values {
    fn from_iter<I: IntoIterator<Item = Option<Value>>>(values: I) -> Self {
        let values = Vec::from_iter(values);
        /// The values, if all are of this variant.
        macro_rules! all {
            ($variant:ident) => {
                each(&values, |it| if let &Value::$variant(it) = it { Some(it) } else { None })
            };
        }
        let typed = match values.iter().flatten().next() {
            None => Some(Self::Missing(values.len())),
            Some(Value::Flag(_)) => all!(Flag).map(Self::Flags),
            Some(Value::Int(_) | Value::Decimal(_)) => exact_numbers(&values),
            Some(Value::Float(_)) => all!(Float).map(Self::Floats),
            Some(Value::Date(_)) => all!(Date).map(Self::Dates),
            Some(Value::Time(_)) => all!(Time).map(|times| Self::Times(times, Zoning::Utc)),
            Some(Value::Text(_)) => None,
        };
        let text = |value| if let Value::Text(text) = value { text } else { value.to_string() };
        typed.unwrap_or_else(|| Self::Texts(values.into_iter().map(|it| it.map(text)).collect()))
    }
}

fn exact_numbers(values: &[Option<Value>]) -> Option<Values> {
    let decimals = each(values, |value| match *value {
        Value::Int(int) => Some(Decimal::from(int)),
        Value::Decimal(decimal) => Some(decimal),
        _ => None,
    })?;
    let scale = decimals.iter().flatten().map(|decimal| decimal.scale()).max()?;
    let units = each(&decimals, |decimal| {
        decimal.units().checked_mul(10_i128.pow((scale - decimal.scale()).into()))
    })?;
    let ints = if scale == 0 { each(&units, |&units| i64::try_from(units).ok()) } else { None };
    Some(ints.map_or(Values::Decimals { units, scale }, Values::Ints))
}

/// What `convert` makes of each value that is not missing, if it makes something of all.
fn each<T, U>(values: &[Option<T>], convert: impl Fn(&T) -> Option<U>) -> Option<Vec<Option<U>>> {
    values
        .iter()
        .map(|value| value.as_ref().map_or(Some(None), |it| convert(it).map(Some)))
        .collect()
}
