//! Prints options as the command's flags.

use std::fmt;

use super::{Delimiter, Options};

/// The flags that give these options, quoted for a POSIX shell.
///
/// ```
/// let options = ewah::ingest::Options::new().id("user").null("?").last_wins(true);
/// assert_eq!(options.to_string(), "--id user --null '?' --last-wins");
/// ```
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let among_commas = |name: &String| match name.contains([',', '"']) {
            true => format!("\"{}\"", name.replace('"', "\"\"")),
            false => name.clone(),
        };
        let delimiter =
            |it: Delimiter| if it == Delimiter::TAB { "tab".to_owned() } else { it.label() };
        let valued: [(_, Vec<String>); _] = [
            ("--id", Vec::from_iter(self.id.clone())),
            ("--events", Vec::from_iter(self.events.clone())),
            ("--event-id", Vec::from_iter(self.event_id.clone())),
            ("--repeats", self.repeats.iter().map(ToString::to_string).collect()),
            ("--type", self.kinds.iter().map(|(name, kind)| format!("{name}={kind}")).collect()),
            ("--list", self.lists.clone()),
            ("--tags", self.tags.clone()),
            ("--list-separator", Vec::from_iter(self.list_separator.clone())),
            ("--null", self.nulls.clone()),
            (
                "--null",
                self.column_nulls.iter().map(|(name, text)| format!("{name}={text}")).collect(),
            ),
            ("--columns", self.columns.iter().map(among_commas).collect()),
            ("--exclude", self.excluded.iter().map(among_commas).collect()),
            ("--delimiter", Vec::from_iter(self.delimiter.map(delimiter))),
            ("--encoding", Vec::from_iter(self.encoding.map(|it| it.0.name().to_owned()))),
            ("--date-format", self.date_format.iter().map(|it| it.pattern.clone()).collect()),
            ("--time-zone", self.time_zone.iter().map(ToString::to_string).collect()),
            ("--quoting", self.quoting.iter().map(ToString::to_string).collect()),
            ("--sheet", Vec::from_iter(self.sheet.clone())),
            ("--header-rows", self.header_rows.iter().map(ToString::to_string).collect()),
            ("--last-row", self.last_row.iter().map(ToString::to_string).collect()),
        ];
        let switches = [
            ("--last-wins", self.last_wins),
            ("--decimal-comma", self.decimal_comma == Some(true)),
            ("--decimal-point", self.decimal_comma == Some(false)),
            ("--header", self.has_header == Some(true)),
            ("--no-header", self.lacks_header()),
            ("--no-title", self.no_title),
            ("--pad-rows", self.pad_rows),
            ("--row-numbers", self.row_numbers),
            ("--skip-missing-ids", self.skip_missing_ids),
            ("--unpaired", self.unpaired),
        ];
        let mut words = Vec::new();
        for (flag, values) in valued {
            words.extend(values.iter().map(|value| format!("{flag} {}", shell_word(value))));
        }
        words.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_string()));
        f.write_str(&words.join(" "))
    }
}

fn shell_word(text: &str) -> String {
    let is_bare = |mark: char| mark.is_alphanumeric() || "_-.=%/".contains(mark);
    if !text.is_empty() && text.chars().all(is_bare) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
