//! Writes a sheet's values out as text, so that they follow the rules of every other format.

use calamine::{CellErrorType, DataRef, ExcelDateTime};

pub(super) enum Value {
    Text(String),
    /// A number or a date, which no option for text may read in another way.
    Typed(String),
    /// What a formula that failed shows, such as `#DIV/0!`.
    Error(String),
    /// A formula whose result was not saved.
    Uncalculated,
}

impl Value {
    /// `None` if the cell is empty.
    pub(super) fn of(data: DataRef, has_formula: bool) -> Option<Self> {
        let value = match data {
            DataRef::Empty => return has_formula.then_some(Self::Uncalculated),
            DataRef::Error(CellErrorType::NA) => return None,
            DataRef::Error(error) => Self::Error(error.to_string()),
            DataRef::String(text) | DataRef::DurationIso(text) => Self::Text(text),
            DataRef::SharedString(text) => Self::Text(text.to_owned()),
            DataRef::Bool(flag) => Self::Text(flag.to_string()),
            DataRef::Int(integer) => Self::Typed(integer.to_string()),
            DataRef::Float(float) => Self::Typed(number(float)),
            DataRef::DateTimeIso(text) => Self::Typed(text),
            DataRef::DateTime(serial) => date_or_time(serial),
        };
        Some(value).filter(|value| !value.text().trim().is_empty())
    }

    pub(super) fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Typed(text) | Self::Error(text) => text,
            Self::Uncalculated => "=",
        }
    }
}

/// Rounds to the 15 digits that a spreadsheet shows, so that `0.1 + 0.2` is 0.3.
fn number(float: f64) -> String {
    let scientific = format!("{float:.14E}");
    // Adding zero turns -0 into 0.
    let rounded = scientific.parse().unwrap_or(float) + 0.0;
    match rounded.abs() {
        // The exponent shows that digits were lost, which matters in an id.
        1e15.. => scientific.replace('E', "E+"),
        size if size > 0.0 && size < 1e-15 => scientific,
        _ => rounded.to_string(),
    }
}

fn date_or_time(serial: ExcelDateTime) -> Value {
    /// The serial of the year 10000.
    const END: f64 = 2_958_466.0;
    let days = serial.as_f64();
    if serial.is_duration() || (0.0..1.0).contains(&days) {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, days.abs() * 86_400.0);
        let seconds = seconds.round() as u64;
        let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        return Value::Text(format!("{sign}{hours:02}:{minutes:02}:{seconds:02}"));
    }
    if !(0.0..END).contains(&days) {
        return Value::Typed(number(days));
    }
    let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    Value::Typed(match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    })
}
