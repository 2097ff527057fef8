//! Makes the library's messages name keyword arguments.

use ewah::{Setting, Vocabulary};

pub const KEYWORDS: Vocabulary = Vocabulary::new(|setting, value| Some(spell(setting, value)));

fn spell(setting: Setting, value: Option<&str>) -> String {
    let keyword = setting.name();
    match (setting, value) {
        (Setting::Kind, None) => "type=".to_owned(),
        (Setting::Kind, Some(kind)) => format!("type={{NAME: {kind:?}}}"),
        (Setting::JsonIds, _) => "a list of ids".to_owned(),
        (Setting::HeaderRows, Some(rows)) => format!("{keyword}={rows}"),
        (Setting::Repeats, Some("keep|skip")) => format!("{keyword}=\"keep\" or \"skip\""),
        (_, Some(value)) => format!("{keyword}={value:?}"),
        (
            Setting::Append
            | Setting::DecimalComma
            | Setting::DecimalPoint
            | Setting::Force
            | Setting::Header
            | Setting::LastWins
            | Setting::NoHeader
            | Setting::NoTitle
            | Setting::PadRows
            | Setting::Replace
            | Setting::SkipMissingIds
            | Setting::Unpaired,
            None,
        ) => format!("{keyword}=True"),
        (_, None) => format!("{keyword}="),
    }
}
