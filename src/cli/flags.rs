//! Makes the library's messages name the command's flags.

use ewah::{Setting, Vocabulary};

pub const FLAGS: Vocabulary = Vocabulary::new(|setting, value| Some(spell(setting, value)));

fn spell(setting: Setting, value: Option<&str>) -> String {
    let flag = match setting {
        Setting::Kind => "--type".to_owned(),
        Setting::TopCount => "-k".to_owned(),
        Setting::Output => "-o".to_owned(),
        Setting::JsonIds => "`ewah ids --json`".to_owned(),
        _ => format!("--{}", setting.name().replace('_', "-")),
    };
    match (setting, value) {
        (_, None) => flag,
        (Setting::Kind, Some(kind)) => format!("{flag} NAME={kind}"),
        (Setting::Null, Some(text)) => format!("{flag} '{text}'"),
        (_, Some(value)) => format!("{flag} {value}"),
    }
}
