//! Writes the profiles of `dataset.py` as CSV, without ever holding them.
//!
//! `csv ROWS` writes them to standard output, and then to standard error some queries, each after
//! its count and a tab. They have the columns of the profile workload. It needs no crate, so that
//! the script can compile it in a second.

use std::io::{self, Write};

/// The number of values in each category column.
const COLUMNS: [usize; 13] = [2, 2, 2, 3, 4, 5, 8, 12, 20, 34, 60, 120, 300];
const AGES: usize = 63;
const YOUNGEST: usize = 18;

/// A value is drawn by this many random bits.
const DRAW_BITS: u32 = 12;

/// Each column's value, and then the age above the youngest.
type Profile = [u16; COLUMNS.len() + 1];

type Query = (&'static str, fn(&Profile) -> bool);

const QUERIES: [Query; 4] = [
    ("c0 = v0 AND c3 = v1 AND c6 = v0", |it| (it[0] == 0) & (it[3] == 1) & (it[6] == 0)),
    ("c1 = v1 AND (c9 = v0 OR c9 = v3)", |it| (it[1] == 1) & ((it[9] == 0) | (it[9] == 3))),
    ("c12 = v7 AND NOT c4 = v0", |it| (it[12] == 7) & (it[4] != 0)),
    ("c2 = v0 AND age >= 25 AND age < 40", |it| (it[2] == 0) & (7..22).contains(&it[13])),
];

/// A value, and its cell with the comma before it.
#[derive(Clone, Copy)]
struct Cell {
    value: u16,
    len: u8,
    text: [u8; 5],
}

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match &args[..] {
        [job, rows] if job == "csv" => write_csv(rows.parse().expect("a number of rows"))?,
        _ => eprintln!("Run `python3 benches/dataset.py` for this benchmark."),
    }
    Ok(())
}

/// A cell for each draw, where each value has its share of the `weights`.
fn cells(weights: &[f64], spell: impl Fn(usize) -> String) -> Vec<Cell> {
    let total: f64 = weights.iter().sum();
    let (mut cells, mut so_far) = (Vec::new(), 0.0);
    for (value, weight) in weights.iter().enumerate() {
        let (spelled, mut text) = (format!(",{}", spell(value)), [0; 5]);
        text[..spelled.len()].copy_from_slice(spelled.as_bytes());
        so_far += weight;
        let end = (so_far / total * f64::from(1 << DRAW_BITS)).round() as usize;
        cells.resize(end, Cell { value: value as u16, len: spelled.len() as u8, text });
    }
    cells
}

/// SplitMix64.
fn random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Adds one to a number in decimal `digits`.
fn increment(digits: &mut Vec<u8>) {
    for digit in digits.iter_mut().rev() {
        if *digit < b'9' {
            *digit += 1;
            return;
        }
        *digit = b'0';
    }
    digits.insert(0, b'1');
}

fn write_csv(rows: u64) -> io::Result<()> {
    const BLOCK_BYTES: usize = 64 << 10;
    const MOST_ROW_BYTES: usize = 128;
    let skewed = |values| Vec::from_iter((1..=values).map(|rank| 1.0 / rank as f64));
    let mut tables = Vec::from(COLUMNS.map(|it| cells(&skewed(it), |value| format!("v{value}"))));
    tables.push(cells(&[1.0; AGES], |age| (YOUNGEST + age).to_string()));

    let mut out = io::stdout().lock();
    let names = Vec::from_iter((0..COLUMNS.len()).map(|column| format!("c{column}")));
    writeln!(out, "id,{},age", names.join(","))?;
    let (mut block, mut end) = (vec![0; BLOCK_BYTES + MOST_ROW_BYTES], 0);
    let (mut id, mut state, mut counts) = (Vec::new(), 1, [0_u64; QUERIES.len()]);
    for _ in 0..rows {
        increment(&mut id);
        block[end..][..id.len()].copy_from_slice(&id);
        end += id.len();
        let (mut profile, mut bits) = (Profile::default(), 0);
        for (column, table) in tables.iter().enumerate() {
            let is_used_up = column.is_multiple_of((u64::BITS / DRAW_BITS) as usize);
            bits = if is_used_up { random(&mut state) } else { bits >> DRAW_BITS };
            let cell = table[bits as usize % (1 << DRAW_BITS)];
            block[end..][..cell.text.len()].copy_from_slice(&cell.text);
            end += usize::from(cell.len);
            profile[column] = cell.value;
        }
        block[end] = b'\n';
        end += 1;
        for (count, (_, matches)) in counts.iter_mut().zip(QUERIES) {
            *count += u64::from(matches(&profile));
        }
        if end >= BLOCK_BYTES {
            out.write_all(&block[..std::mem::take(&mut end)])?;
        }
    }
    out.write_all(&block[..end])?;
    for (count, (query, _)) in counts.into_iter().zip(QUERIES) {
        eprintln!("{count}\t{query}");
    }
    Ok(())
}
