//! Random profiles and events, as CSV.

use std::ops::Range;

use fastrand::Rng;

/// What identifies a profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ids {
    Numbers,
    /// Names and e-mail addresses, with some numbers among them.
    Texts,
    /// The files have no ids, so rows are numbered.
    None,
}

pub const COLUMNS: [&str; 13] = [
    "city",
    "age",
    "score",
    "spend",
    "ratio",
    "joined",
    "seen",
    "vip",
    "email",
    "languages",
    "interests",
    "hair",
    "sparse",
];

pub struct Data {
    pub rng: Rng,
    pub ids: Ids,
}

impl Data {
    /// The id of the profile with this serial number, from 1.
    pub fn id(&self, serial: u64) -> String {
        match (self.ids, serial % 3) {
            (Ids::None, _) | (Ids::Texts, 0) => serial.to_string(),
            (Ids::Numbers, _) => (serial * 7919 % 10_007 + (serial % 2) * 1_000_000).to_string(),
            (Ids::Texts, 1) => format!("user-{serial}"),
            (Ids::Texts, _) => format!("User{serial}@Example.org"),
        }
    }

    /// About a third of `serials`, in any order.
    pub fn some_of(&mut self, serials: Range<u64>) -> Vec<u64> {
        let count = (serials.end - serials.start).div_ceil(3);
        let mut some = self.rng.choose_multiple(serials, count as usize);
        self.rng.shuffle(&mut some);
        some
    }

    pub fn id_list(&self, serials: &[u64]) -> String {
        serials.iter().map(|&serial| self.id(serial) + "\n").collect()
    }

    pub fn profiles(&mut self, serials: &[u64], columns: &[&str], has_ids: bool) -> String {
        let header = Vec::from_iter(has_ids.then_some("id").into_iter().chain(columns.to_vec()));
        let mut csv = header.join(",") + "\n";
        for &serial in serials {
            let mut cells = Vec::from_iter(has_ids.then(|| self.id(serial)));
            cells.extend(columns.iter().map(|column| self.cell(column, serial)));
            csv += &(cells.join(",") + "\n");
        }
        csv
    }

    /// The first few profiles have every value, so that small data has every kind and tag.
    fn cell(&mut self, column: &str, serial: u64) -> String {
        if serial > 3 && self.rng.u8(..6) == 0 {
            return String::new();
        }
        match column {
            "city" if serial == 1 => "Oslo".into(),
            "city" => self.pick(&["Oslo", "Oslo", "oslo", "Lagos", "LAGOS", "Lima", "北京"]),
            "age" => self.rng.u8(18..40).to_string(),
            // No two profiles tie.
            "score" => (self.rng.i64(-50..50) * 1000 + serial as i64).to_string(),
            "spend" => format!("{}.{:02}", self.rng.u32(..500), self.rng.u8(..100)),
            "ratio" => format!("{:e}", self.rng.f64() * 10_f64.powi(self.rng.i32(-20..20))),
            "joined" => format!("2025-{:02}-{:02}", self.rng.u8(1..=12), self.rng.u8(1..=28)),
            "seen" => self.time(),
            "vip" => self.pick(&["yes", "no"]),
            "email" => format!("p{serial}@{}", self.pick(&["example.org", "example.com"])),
            "languages" => self.pick(&["Rust", "Rust;C", "Go;C", "C;Go;Rust", "Zig"]),
            "interests" if serial == 2 => "chess;hiking;rare".into(),
            "interests" => self.pick(&["chess", "hiking", "chess;hiking"]),
            "hair" => self.pick(&["long", "long", "short", "none"]),
            "sparse" if serial % 16 == 1 => self.rng.u8(2..).to_string(),
            "sparse" => String::new(),
            "plan" => self.pick(&["free", "team"]),
            _ => unreachable!("{column}"),
        }
    }

    pub fn events(&mut self, serials: &[u64]) -> String {
        let mut csv = String::from("id,time,event,amount,page\n");
        for _ in 0..4 * serials.len() {
            let serial = *self.rng.choice(serials).unwrap();
            let event = self.pick(&["view", "view", "view", "cart", "cart", "purchase"]);
            let amount = if event == "view" { String::new() } else { self.cell("spend", 1) };
            let (id, time, page) = (self.id(serial), self.time(), self.rng.u8(..9));
            csv += &format!("{id},{time},{event},{amount},/p{page}\n");
        }
        let id = self.id(serials[0]);
        csv + &format!("{id},{},refund,-5.00,/p0\n", self.time())
    }

    fn time(&mut self) -> String {
        let [month, day, hour, minute] = [1..3, 1..29, 0..24, 0..60].map(|it| self.rng.u8(it));
        format!("2026-{month:02}-{day:02}T{hour:02}:{minute:02}:00Z")
    }

    pub fn pick(&mut self, choices: &[&str]) -> String {
        (*self.rng.choice(choices).unwrap()).to_owned()
    }
}
