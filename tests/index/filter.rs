//! A query over a [`Table`], which can be put to the index or worked out row by row.

use std::collections::HashSet;

use ewah::index::Shape;
use ewah::query::{at_least, ids};
use ewah::{Id, Query, attr, tag};

use crate::table::{Key, Literal, Table};

/// Columns are given by their place in the table.
pub enum Filter {
    Everyone,
    /// One of a column's tags, or a flag's `true`.
    Tag(usize, Literal),
    /// Some value passes the test.
    Has(usize, Test),
    /// There are values, but none passes.
    HasOnlyOthers(usize, Test),
    IsNull(usize),
    Ids(Vec<Id>),
    Not(Box<Filter>),
    And(Vec<Filter>),
    Or(Vec<Filter>),
    Xor(Vec<Filter>),
    AtLeast(usize, Vec<Filter>),
}

pub enum Test {
    In(Vec<Literal>),
    Between(Literal, Literal),
    Less(Literal),
    AtMost(Literal),
    Greater(Literal),
    AtLeast(Literal),
}

impl Test {
    fn passes(&self, key: &Key) -> bool {
        let from = |low: &Literal| key.compare(&low.first).is_ge();
        let up_to = |high: &Literal| key.compare(&high.last).is_le();
        match self {
            Self::In(values) => values.iter().any(|value| from(value) && up_to(value)),
            Self::Between(low, high) => from(low) && up_to(high),
            Self::Less(high) => !from(high),
            Self::AtMost(high) => up_to(high),
            Self::Greater(low) => !up_to(low),
            Self::AtLeast(low) => from(low),
        }
    }
}

impl Filter {
    pub fn query(&self, table: &Table) -> Query {
        let name = |column: &usize| &table.columns[*column].name;
        let value = |literal: &Literal| literal.value.clone();
        let each = |operands: &[Self]| Vec::from_iter(operands.iter().map(|f| f.query(table)));
        match self {
            Self::Everyone => Query::everyone(),
            Self::Tag(column, _) if table.columns[*column].shape == Shape::One => tag(name(column)),
            Self::Tag(_, literal) => tag(literal.value.to_string()),
            Self::Has(column, test) => {
                let attr = attr(name(column));
                match test {
                    Test::In(values) => attr.is_in(values.iter().map(value)),
                    Test::Between(low, high) => attr.between(value(low), value(high)),
                    Test::Less(high) => attr.lt(value(high)),
                    Test::AtMost(high) => attr.le(value(high)),
                    Test::Greater(low) => attr.gt(value(low)),
                    Test::AtLeast(low) => attr.ge(value(low)),
                }
            }
            Self::HasOnlyOthers(column, test) => match test {
                Test::In(values) if values.is_empty() => attr(name(column)).is_not_null(),
                Test::In(values) => attr(name(column)).not_in(values.iter().map(value)),
                Test::Between(low, high) => attr(name(column)).not_between(value(low), value(high)),
                _ => panic!("the language negates only IN and BETWEEN"),
            },
            Self::IsNull(column) => attr(name(column)).is_null(),
            Self::Ids(wanted) => ids(wanted),
            Self::Not(operand) => !operand.query(table),
            Self::And(operands) => Query::all(each(operands)),
            Self::Or(operands) => Query::any(each(operands)),
            Self::Xor(operands) => each(operands).into_iter().reduce(|a, b| a ^ b).unwrap(),
            Self::AtLeast(needed, operands) => at_least(*needed, each(operands)),
        }
    }

    /// For each row, whether it matches.
    pub fn matches(&self, table: &Table) -> Vec<bool> {
        let rows = table.ids.len();
        let having = |column: usize, passes: &dyn Fn(&Key) -> bool| {
            let column = &table.columns[column];
            let passing = Vec::from_iter(column.values.iter().map(|value| passes(&value.first)));
            let mut matches = vec![false; rows];
            column.cells.iter().for_each(|&(row, place)| matches[row] |= passing[place]);
            matches
        };
        let tally = |operands: &[Self], is_enough: &dyn Fn(usize) -> bool| {
            let mut counts = vec![0; rows];
            for operand in operands {
                let pairs = counts.iter_mut().zip(operand.matches(table));
                pairs.for_each(|(count, matches)| *count += usize::from(matches));
            }
            counts.into_iter().map(is_enough).collect()
        };
        match self {
            Self::Everyone => vec![true; rows],
            Self::Tag(column, tag) => having(*column, &|key| *key == tag.first),
            Self::Has(column, test) => having(*column, &|key| test.passes(key)),
            Self::HasOnlyOthers(column, test) => {
                let (any, passing) =
                    (having(*column, &|_| true), having(*column, &|k| test.passes(k)));
                any.into_iter().zip(passing).map(|(any, passing)| any && !passing).collect()
            }
            Self::IsNull(column) => {
                having(*column, &|_| true).into_iter().map(|any| !any).collect()
            }
            Self::Ids(wanted) => {
                let wanted: HashSet<_, foldhash::fast::RandomState> = wanted.iter().collect();
                table.ids.iter().map(|id| wanted.contains(id)).collect()
            }
            Self::Not(operand) => operand.matches(table).into_iter().map(|m| !m).collect(),
            Self::And(operands) => tally(operands, &|count| count == operands.len()),
            Self::Or(operands) => tally(operands, &|count| count > 0),
            Self::Xor(operands) => tally(operands, &|count| count % 2 == 1),
            Self::AtLeast(needed, operands) => tally(operands, &|count| count >= *needed),
        }
    }
}
