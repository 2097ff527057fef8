//! The realistic table: customers with random ids, e-mail addresses and eight other columns.

use std::io::Write;

use ewah::{Date, Time};

use crate::Result;

/// SplitMix64, so that the table is the same everywhere.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    pub fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// From 1 to `count`, where `i` has a weight of about `1 / i`.
    pub fn skewed(&mut self, count: u32) -> u32 {
        (f64::from(count + 1).powf(self.fraction()) as u32).min(count)
    }

    pub fn name(&mut self) -> String {
        let mut name = String::new();
        for _ in 0..2 + self.below(2) {
            name.push(char::from(b"bdfghjklmnprstvw"[self.below(16)]));
            name.push(char::from(b"aeiou"[self.below(5)]));
        }
        name
    }
}

pub fn write_csv(mut out: impl Write, rows: u64) -> Result<()> {
    const HOSTS: [&str; 4] = ["example.com", "example.org", "mail.example.net", "post.example"];
    let mut random = Random(1);
    let names = Vec::from_iter((0..20_000).map(|_| random.name()));
    let first_day = "2019-01-01".parse::<Date>()?.unix_days();
    let first_instant = "2026-01-01T00:00:00Z".parse::<Time>()?.unix_micros();
    writeln!(out, "id,email,city,country,sex,vip,age,spend,joined,seen")?;
    for row in 0..rows {
        let id = random.next() >> 2;
        let (given, family) = (&names[random.below(2000)], &names[random.below(names.len())]);
        // The multiplier has no factor in common with the modulus, so no number comes twice.
        let number = u128::from(row) * 2_654_435_761 % u128::from(rows);
        write!(out, "{id},{given}.{family}{number}@{}", HOSTS[random.below(HOSTS.len())])?;
        write!(out, ",city{},country{}", random.skewed(300), random.skewed(30))?;
        let (sex, vip) = (["f", "m"][random.below(2)], random.below(10) == 0);
        let cents = (100.0 * 5000_f64.powf(random.fraction())) as u32;
        write!(out, ",{sex},{vip},{},{}.{:02}", 18 + random.below(63), cents / 100, cents % 100)?;
        let joined = Date::from_unix_days(first_day + random.below(2700) as i64);
        let seen =
            Time::from_unix_micros(first_instant + random.below(30_000_000) as i64 * 1_000_000);
        writeln!(out, ",{},{}", joined.ok_or("no such day")?, seen.ok_or("no such time")?)?;
    }
    Ok(out.flush()?)
}
