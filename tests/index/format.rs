//! A second reader, which follows `docs/file-format.md` and shares no code with the library.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::large::{self, TILE};
use crate::random::IdForm;
use crate::table::Key;

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn section(file: &[u8], role: u64) -> Record<'_> {
    let mut entries = file[32..].chunks(24).take(number(&file[14..16]) as usize);
    let entry = entries.find(|entry| number(&entry[..2]) == role).unwrap();
    Record::new(&file[number(&entry[8..16]) as usize..][..number(&entry[16..]) as usize])
}

pub struct Record<'a> {
    body: &'a [u8],
    fields: std::slice::Chunks<'a, u8>,
}

impl<'a> Record<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (rest, count) = bytes.split_at(bytes.len() - 8);
        let (body, fields) = rest.split_at(rest.len() - 8 * number(count) as usize);
        Self { body, fields: fields.chunks(8) }
    }

    pub fn number(&mut self) -> u64 {
        number(self.fields.next().unwrap())
    }

    pub fn part(&mut self) -> &'a [u8] {
        &self.body[self.number() as usize..][..self.number() as usize]
    }

    pub fn packed(&mut self) -> Vec<u64> {
        let (base, width) = (self.number(), self.number());
        self.part().chunks(width as usize).map(|bytes| base + number(bytes)).collect()
    }

    fn strings(&mut self) -> Vec<&'a str> {
        let (ends, data) = (self.packed(), self.part());
        spans(&ends).map(|span| str::from_utf8(&data[span]).unwrap()).collect()
    }

    /// Each set's encoding and rows.
    pub fn sets(&mut self) -> Vec<(u64, Vec<u64>)> {
        let (data, encodings, lens, ends) =
            (self.part(), self.packed(), self.packed(), self.packed());
        let set = |((span, encoding), len): ((std::ops::Range<usize>, u64), u64)| {
            let start = span.start.next_multiple_of(if encoding == 2 { 8 } else { 4 });
            let rows = rows(encoding, &data[start..span.end]);
            assert_eq!(rows.len() as u64, len);
            (encoding, rows)
        };
        spans(&ends).zip(encodings).zip(lens).map(set).collect()
    }
}

pub fn spans(ends: &[u64]) -> impl Iterator<Item = std::ops::Range<usize>> {
    [&0].into_iter().chain(ends).zip(ends).map(|(&start, &end)| start as usize..end as usize)
}

fn rows(encoding: u64, bytes: &[u8]) -> Vec<u64> {
    let numbers = |bytes: &[u8], width| Vec::from_iter(bytes.chunks(width).map(number));
    match encoding {
        0 => numbers(bytes, 4),
        1 => {
            let (ends, offsets) = bytes[4..].split_at(4 * number(&bytes[..4]) as usize);
            let (ends, offsets) = (numbers(ends, 4), numbers(offsets, 2));
            let tiles = spans(&ends).zip(0_u64..);
            tiles
                .flat_map(|(span, tile)| offsets[span].iter().map(move |o| tile << 16 | o))
                .collect()
        }
        _ => {
            let (mut stream, mut words) = (bytes.chunks(8).map(number), Vec::new());
            while let Some(marker) = stream.next() {
                words.extend(vec![(marker & 1) * u64::MAX; (marker >> 1) as u32 as usize]);
                words.extend(stream.by_ref().take((marker >> 33) as usize));
            }
            let bits = 0..64 * words.len() as u64;
            bits.filter(|row| words[*row as usize / 64] >> (row % 64) & 1 == 1).collect()
        }
    }
}

#[test]
fn the_documented_layout_gives_back_every_cell() {
    let table = large::table(3 * TILE, IdForm::Consecutive, &mut Rng::with_seed(1));
    let index = table.index();
    let mut catalogue = section(index.as_bytes(), 3);
    let (columns, ends, names) = (catalogue.part(), catalogue.packed(), catalogue.strings());
    assert!(names.iter().eq(table.columns.iter().map(|column| &column.name)));
    let mut encodings = BTreeMap::new();
    for (span, column) in spans(&ends).zip(&table.columns) {
        let mut record = Record::new(&columns[span]);
        let (kind, _shape, sets) = (record.number(), record.number(), record.sets());
        encodings.insert(column.name.as_str(), sets[1].0);
        let found: BTreeSet<_> = if kind == 1 {
            let (_scale, base, step) = (record.number(), record.number() as i64, record.number());
            let mut stored = vec![0; table.ids.len()];
            for (bit, (_, rows)) in sets[1..].iter().enumerate() {
                rows.iter().for_each(|&row| stored[row as usize] |= 1 << bit);
            }
            let key = |row| (base + (step * stored[row as usize]) as i64).to_string();
            sets[0].1.iter().map(|&row| (row, key(row))).collect()
        } else {
            let values = record.strings().into_iter().zip(&sets[1..]);
            values.flat_map(|(key, set)| set.1.iter().map(|&row| (row, key.to_owned()))).collect()
        };
        let cell = |&(row, place): &(usize, usize)| match &column.values[place].first {
            Key::Text(key) => (row as u64, key.clone()),
            _ => (row as u64, column.values[place].value.to_string()),
        };
        assert!(found == column.cells.iter().map(cell).collect(), "{}", column.name);
    }
    // The large tables are there to exercise all of these.
    let tags = ["handful", "rare", "crowded", "half", "runs"];
    assert_eq!(tags.map(|tag| encodings[tag]), [0, 1, 1, 2, 2]);
}

#[test]
fn the_documented_layout_gives_back_every_id() {
    for (form, encoding) in IdForm::ALL.into_iter().zip(0..) {
        let ids = form.ids(100, &mut Rng::with_seed(1));
        let index = crate::index_of(|b| ids.iter().try_for_each(|id| b.profile(id).map(drop)));
        let (rows, mut record) =
            (section(index.as_bytes(), 1).number(), section(index.as_bytes(), 2));
        assert_eq!(record.number(), encoding);
        let found: Vec<ewah::Id> = match encoding {
            0 => (record.number()..=u64::MAX).take(rows as usize).map(Into::into).collect(),
            1 | 2 => record.packed().into_iter().map(Into::into).collect(),
            _ => {
                let (texts, order, ends) = (record.strings(), record.packed(), record.packed());
                for (bucket, span) in spans(&ends).enumerate() {
                    let within = order[span].iter().map(|&row| texts[row as usize].as_bytes());
                    assert!(within.clone().is_sorted());
                    assert!(within.map(crc32fast::hash).all(|h| h as usize % ends.len() == bucket));
                }
                texts.into_iter().map(Into::into).collect()
            }
        };
        assert_eq!(found, ids);
    }
}

#[test]
fn the_documented_layout_gives_back_every_spelling() {
    let spellings = ["Rome", "Oslo", "oslo", "OSLO", "oslo", "Oslo"];
    for profiles in [2, 6] {
        let index = crate::index_of(|builder| {
            for (id, spelling) in (0_u64..profiles).zip(spellings) {
                builder.profile(id)?.set("city", spelling)?;
            }
            Ok(())
        });
        let mut column = Record::new(section(index.as_bytes(), 3).part());
        let _ = (column.number(), column.number(), column.sets());
        assert_eq!([column.strings(), column.strings()], [["oslo", "rome"], ["Oslo", "Rome"]]);
        let _flags = (column.number(), column.number());
        if profiles == 6 {
            assert_eq!((column.packed(), column.strings()), (vec![0, 0], vec!["OSLO", "oslo"]));
            assert_eq!(column.sets(), [(0, vec![3]), (0, vec![2, 4])]);
        }
        assert_eq!(column.fields.len(), 0);
    }
}

#[test]
fn the_documented_layout_gives_back_the_rules() {
    let index = crate::index_of(|builder| {
        builder.declare("vip", ewah::Kind::Flag, ewah::index::Shape::One)?;
        (0..50).try_for_each(|n| builder.profile(format!("U{n}@Example.com")).map(drop))
    });
    let mut profiles = section(index.as_bytes(), 1);
    let _ = ([(); 4].map(|()| profiles.number()), profiles.part(), profiles.sets());
    assert_eq!((profiles.number(), profiles.part()), (1, &b""[..]));

    let mut ids = section(index.as_bytes(), 2);
    let (_form, texts, order, ends) = (ids.number(), ids.strings(), ids.packed(), ids.packed());
    for (bucket, span) in spans(&ends).enumerate() {
        let keys = order[span].iter().map(|&row| texts[row as usize].to_lowercase());
        assert!(keys.clone().is_sorted());
        assert!(
            keys.map(|key| crc32fast::hash(key.as_bytes()))
                .all(|h| h as usize % ends.len() == bucket)
        );
    }

    let mut column = Record::new(section(index.as_bytes(), 3).part());
    let _ = (column.number(), column.number(), column.sets());
    assert_eq!([(); 5].map(|()| column.number()), [0, 0, 1, 0, 1]);
}
