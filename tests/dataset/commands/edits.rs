//! Every command that changes an index, with random arguments.

use super::Shell;
use super::data::{COLUMNS, Data, Ids};

pub const INPUT_OPTIONS: &str = "--list languages --tags interests --type email=exact";

/// Writes the files that an edit needs, and gives its command.
pub type Edit = fn(&mut Editing) -> String;

pub struct Editing<'a> {
    pub shell: &'a Shell,
    pub data: &'a mut Data,
    /// The serial number of the next new profile.
    pub next: u64,
}

pub const OF_PROFILES: &[Edit] = &[
    |it| {
        let columns = it.data.rng.choose_multiple(COLUMNS, 4);
        it.write_changes(&columns);
        "update INDEX changes.csv --id id".into()
    },
    |it| {
        it.write_changes(&["plan", "hair"]);
        "update INDEX - --id id < changes.csv".into()
    },
    |it| {
        it.write_changes(&["languages", "interests"]);
        "update INDEX changes.csv --id id --append".into()
    },
    |it| {
        it.write_newcomers();
        "update INDEX new.csv".into()
    },
    |it| {
        // One profile widens the kinds of all.
        it.shell.write("wider.csv", format!("id,age,spend\n{},30.5,1.125\n", it.data.id(3)));
        "update INDEX wider.csv --id id".into()
    },
    |it| {
        format!(
            "delete INDEX \"age > {} AND @id NOT IN ({})\"",
            it.data.rng.u8(34..38),
            it.firsts()
        )
    },
    |it| {
        let serials = it.data.some_of(4..it.next + 2);
        it.shell.write("erase.txt", it.data.id_list(&serials[..serials.len().div_ceil(3)]));
        "delete INDEX --ids - < erase.txt".into()
    },
    |_| "delete INDEX vip --dry-run".into(),
    |it| format!("tag INDEX saved '{}'", it.data.pick(&["rare", "vip OR age < 25", "NOT *"])),
    |_| "tag INDEX listed --ids some.txt".into(),
    |it| format!("tag INDEX {} --drop", it.data.pick(&["saved", "listed", "hiking"])),
    |it| format!("drop INDEX {}", it.data.pick(&["ratio", "seen", "sparse", "joined rare"])),
    |it| format!("rename INDEX {} other", it.data.pick(&["email", "rare", "languages"])),
    |it| {
        it.write_newcomers();
        let id = if it.data.ids == Ids::None { "" } else { "--id id" };
        it.shell.run(&format!("build new.csv {id} {INPUT_OPTIONS} -o new.ewi")).prints("");
        "merge INDEX new.ewi -o INDEX".into()
    },
    |it| format!("merge INDEX -o INDEX [--parts {}]", it.data.rng.u8(1..9)),
    |_| "tag INDEX typo 'NOT hair = lnog'".into(),
];

pub const OF_EVENTS: &[Edit] = &[
    |it| {
        let serials = it.data.some_of(1..it.next);
        it.shell.write("more.csv", it.data.events(&serials));
        "update INDEX more.csv --id id --events time".into()
    },
    |it| format!("delete INDEX --events-where 'time < 2026-01-{}'", it.data.rng.u8(10..20)),
    |it| it.data.pick(&["drop INDEX page", "rename INDEX page path"]),
];

impl Editing<'_> {
    fn write_changes(&mut self, columns: &[&str]) {
        let serials = self.data.some_of(1..self.next);
        self.shell.write("changes.csv", self.data.profiles(&serials, columns, true));
    }

    fn write_newcomers(&mut self) {
        let serials = Vec::from_iter(self.next..self.next + self.data.rng.u64(4..9));
        self.next += serials.len() as u64;
        let has_ids = self.data.ids != Ids::None;
        self.shell.write("new.csv", self.data.profiles(&serials, &COLUMNS, has_ids));
    }

    /// The profiles that questions name.
    fn firsts(&self) -> String {
        format!("'{}', '{}'", self.data.id(1), self.data.id(2))
    }
}
