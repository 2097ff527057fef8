//! Names settings as the reader of a message knows them.

use std::fmt::Display;

use super::Setting;

/// How a program spells each [`Setting`]: as a flag, a keyword argument or a field of a form.
///
/// Errors and warnings that can name a setting have a method `message_in`, which asks the
/// vocabulary while it writes the message. Users' text in the message is never looked at.
///
/// ```
/// use ewah::{TagIndex, Vocabulary};
///
/// const KEYWORDS: Vocabulary = Vocabulary::new(|setting, _| Some(format!("{}=", setting.name())));
///
/// let mut builder = TagIndex::builder();
/// builder.add(1, ["new"])?.set("city", "Oslo")?;
/// let error = builder.build()?.select("city > 3").unwrap_err();
///
/// assert!(error.message_in(KEYWORDS).contains("build with that kind (kind=)"));
/// # Ok::<(), ewah::IndexError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary(fn(Setting, Option<&str>) -> Option<String>);

impl Vocabulary {
    /// The library's own words, which `Display` uses.
    pub const RUST: Self = Self::new(|_, _| None);

    /// `spell` is given a setting, and the value that the message suggests for it, if any. Where it
    /// returns `None`, the library's own words stand.
    pub const fn new(spell: fn(Setting, Option<&str>) -> Option<String>) -> Self {
        Self(spell)
    }

    /// What a message calls `setting`.
    pub fn name(self, setting: Setting) -> String {
        self.own_name(setting).unwrap_or_else(|| setting.in_rust())
    }

    /// What a message calls `setting` when it suggests `value`.
    pub fn set(self, setting: Setting, value: impl Display) -> String {
        let spelled = self.0(setting, Some(&value.to_string()));
        spelled.unwrap_or_else(|| format!("{} set to {value}", setting.in_rust()))
    }

    /// The caller's name for `setting`, if it has one.
    pub(crate) fn own_name(self, setting: Setting) -> Option<String> {
        self.0(setting, None)
    }

    /// The caller's names in brackets, to follow advice in plain words. Empty if it has none.
    pub(crate) fn aside(self, settings: &[Setting]) -> String {
        let names: Vec<_> = settings.iter().filter_map(|&setting| self.own_name(setting)).collect();
        if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) }
    }

    /// The same, for a setting and its value.
    pub(crate) fn aside_set(self, setting: Setting, value: impl Display) -> String {
        let spelled = self.0(setting, Some(&value.to_string()));
        spelled.map(|spelled| format!(" ({spelled})")).unwrap_or_default()
    }

    /// The same, for a list of a kind. The kind alone would keep each array as one text.
    pub(crate) fn aside_list_of(self, kind: impl Display) -> String {
        let names =
            self.0(Setting::Kind, Some(&kind.to_string())).zip(self.own_name(Setting::List));
        names.map(|(kind, list)| format!(" ({kind} with {list})")).unwrap_or_default()
    }
}
