//! Reads one attribute or tag of a profile as a [`Key`].

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;

use super::key::{Key, UNMENTIONED};
use crate::index::eval::Node;
use crate::index::layout::{Dictionary, IndexFile, TextColumn, key_of};
use crate::index::plan::{Content, Field, Numbers, Subject};
use crate::index::sets::Set;
use crate::{FileError, Kind, Value};

/// The texts of one attribute that the queries mention, by key.
#[derive(Default)]
pub(super) struct Codes(HashMap<String, i64>);

impl Codes {
    pub(super) fn mention(&mut self, key: String) -> i64 {
        let next = UNMENTIONED + 1 + self.0.len() as i64;
        *self.0.entry(key).or_insert(next)
    }

    fn of(&self, key: &str) -> i64 {
        self.0.get(key).copied().unwrap_or(UNMENTIONED)
    }
}

pub(super) struct Reader<'a> {
    pub(super) subject: Subject,
    kind: Kind,
    codes: Codes,
    present: Node<'a>,
    stored: Stored<'a>,
}

enum Stored<'a> {
    Numbers(Box<Numbers<'a>>),
    /// The members of each mentioned value, the most first.
    Sets(Vec<(i64, Set<'a>)>),
    /// The same, turned into a code for each row.
    Decoded(Vec<u16>),
    Texts(Box<TextColumn<'a>>),
}

impl<'a> Reader<'a> {
    /// A reader of something that `file` has. What it decodes is taken from `room`, in bytes.
    pub(super) fn new(
        file: &'a IndexFile,
        subject: Subject,
        codes: Codes,
        room: &mut usize,
    ) -> Result<Self, FileError> {
        const FOUND: &str = "the planner found it";
        let (field, present) = match &subject {
            Subject::Tag(name) => (Field::tag(file, name)?.expect(FOUND), Node::constant(true)),
            Subject::Attribute(name) => {
                let column = file.catalogue()?.find(name)?.expect(FOUND);
                (Field::of(file, &column)?, Node::set(column.present()?.load(file)?, file.rows()))
            }
        };
        let stored = match field.content {
            Content::Numbers(numbers) => Stored::Numbers(Box::new(numbers)),
            Content::Texts(texts) => Stored::Texts(Box::new(texts)),
            Content::Values(values) => Stored::category(file, &values, &codes, room)?,
        };
        Ok(Self { subject, kind: field.kind, codes, present, stored })
    }

    pub(super) fn key_in(&self, row: u32) -> Result<Key, FileError> {
        if !self.present.contains(row) {
            return Ok(None);
        }
        Ok(Some(match &self.stored {
            Stored::Numbers(numbers) => numbers.scale.key(numbers.slices.get(row)),
            Stored::Sets(members) => {
                let found = members.iter().find(|(_, members)| members.contains(row));
                found.map_or(UNMENTIONED, |&(code, _)| code)
            }
            Stored::Decoded(codes) => codes[row as usize].into(),
            Stored::Texts(texts) => self.codes.of(&texts.reader()?.key(row)?),
        }))
    }

    /// The text of a row as patterns match it, if the attribute is stored by row and has one there.
    pub(super) fn text_in(&self, row: u32) -> Result<Option<String>, FileError> {
        match &self.stored {
            Stored::Texts(texts) if self.present.contains(row) => {
                Ok(Some(texts.reader()?.key(row)?.into_owned()))
            }
            _ => Ok(None),
        }
    }

    /// The same for a value that no profile need have.
    pub(super) fn text_of<'v>(&self, value: &'v Value) -> Option<Cow<'v, str>> {
        if let Value::Text(text) = value { Some(key_of(self.kind, text)) } else { None }
    }

    /// The key of a value that the attribute holds without a change of kind or scale.
    pub(super) fn key_of(&self, value: &Value) -> Key {
        match &self.stored {
            Stored::Numbers(numbers) => numbers.domain.key(value),
            _ => Some(self.codes.of(&self.text_of(value)?)),
        }
    }
}

impl<'a> Stored<'a> {
    fn category(
        file: &'a IndexFile,
        values: &Dictionary<'a>,
        mentioned: &Codes,
        room: &mut usize,
    ) -> Result<Self, FileError> {
        /// Trying this many sets takes about as long as the rest of a match.
        const MOST_TRIED: usize = 64;
        let mut members = Vec::new();
        for (key, &code) in &mentioned.0 {
            if let Some(position) = values.find(key)? {
                members.push((code, values.members(position)?.load(file)?));
            }
        }
        let rows = file.rows() as usize;
        let fits = mentioned.0.len() <= u16::MAX.into() && rows <= *room / size_of::<u16>();
        if members.len() <= MOST_TRIED || !fits {
            members.sort_unstable_by_key(|(_, members)| Reverse(members.len()));
            return Ok(Self::Sets(members));
        }
        *room -= rows * size_of::<u16>();
        let mut codes = vec![UNMENTIONED as u16; rows];
        for (code, members) in members {
            members.for_each(|row| codes[row as usize] = code as u16);
        }
        Ok(Self::Decoded(codes))
    }
}
