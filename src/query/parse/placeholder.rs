//! Binds each `?` to the next parameter. A parameter is never read as syntax.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use super::{Parsed, Parser};
use crate::query::lex::{self, Token};
use crate::query::tree::{IdList, Word};
use crate::query::{Expected, Parameter, Problem};
use crate::{Id, Value};

impl<'a> Parser<'a> {
    /// The first token at or after the byte `from`. Without parameters, `?` is none.
    pub(super) fn token_from(&self, from: usize) -> Parsed<(Token, Range<usize>)> {
        if self.unbound.is_some()
            && let Some(after) = self.text[from..].trim_start().strip_prefix('?')
        {
            let end = self.text.len() - after.len();
            return Ok((Token::Placeholder, end - 1..end));
        }
        lex::next_token(self.text, from)
    }

    /// Takes the current token, which is a `?`, and its value.
    pub(super) fn bound_word(&mut self) -> Parsed<Word> {
        match self.parameter()? {
            Parameter::Value(value) => self.bind().map(|()| word(value)),
            _ => Err(self.error(Problem::ListForValue)),
        }
    }

    /// Takes a whole number, which may be bound.
    pub(super) fn count<T: FromStr>(&mut self, expected: Expected) -> Parsed<T> {
        if self.token != Token::Placeholder {
            let count = self.spelling().parse().map_err(|_| self.unexpected(expected))?;
            return self.advance().map(|_| count);
        }
        let Parameter::Value(value) = self.parameter()? else {
            return Err(self.error(Problem::ListForValue));
        };
        let found = value.to_string();
        let count =
            found.parse().map_err(|_| self.error(Problem::Unexpected { expected, found }))?;
        self.bind().map(|()| count)
    }

    /// Takes the values after `IN`.
    pub(super) fn values(&mut self) -> Parsed<Vec<Word>> {
        let some = |parser: &mut Self| {
            if parser.token == Token::Placeholder
                && let Parameter::List(values) = parser.parameter()?
            {
                return parser.bind().map(|()| values.iter().map(word).collect());
            }
            parser.value().map(|word| vec![word])
        };
        match self.unbound {
            None => self.list(Self::value),
            Some(_) if self.token == Token::Placeholder => some(self),
            Some(_) => Ok(self.list(some)?.into_iter().flatten().collect()),
        }
    }

    /// Takes the ids after `@id IN`.
    pub(super) fn listed_ids(&mut self) -> Parsed<IdList> {
        let id = |word: Word| Id::from(&*word.text());
        match self.unbound {
            None => self.list(|parser| parser.value().map(id)).map(IdList::Listed),
            Some([Parameter::Ids(ids), ..]) if self.token == Token::Placeholder => {
                self.bind().map(|()| IdList::Set(Arc::clone(ids)))
            }
            Some(_) => Ok(IdList::Listed(self.values()?.into_iter().map(id).collect())),
        }
    }

    /// That of the current token, which is a `?`.
    fn parameter(&self) -> Parsed<&'a Parameter> {
        self.unbound.and_then(<[_]>::first).ok_or_else(|| self.error(Problem::NoParameter))
    }

    /// Takes the current token and its parameter.
    fn bind(&mut self) -> Parsed<()> {
        self.unbound = self.unbound.map(|unbound| &unbound[1..]);
        self.advance().map(drop)
    }
}

fn word(value: &Value) -> Word {
    Word::built(value.to_string())
}
