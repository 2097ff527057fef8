//! Tokens to a tree, in one pass without backtracking. Only parentheses recurse.

mod measure;
mod placeholder;

use std::ops::Range;
use std::sync::Arc;

use self::measure::Function;
use super::lex::{self, Token};
use super::node::{Junction, Node};
use super::tree::{Buckets, Expr, IdList, Like, Test, Word};
use super::{Expected, Parameter, Problem, Query, SyntaxError};
use crate::Id;

type Parsed<T> = Result<T, SyntaxError>;

pub(super) fn parse(text: &str, parameters: Option<&[Parameter]>) -> Parsed<Node> {
    if text.len() > Query::MAX_TEXT_BYTES {
        return Err(SyntaxError::new(Problem::TooLong(text.len()), None));
    }
    let (text, token) = (&text.into(), Token::End);
    let mut parser = Parser { text, token, span: 0..0, within: None, unbound: parameters };
    parser.advance()?;
    if parser.token == Token::End {
        return Err(SyntaxError::new(Problem::Empty, None));
    }
    let root = parser.expression(0)?;
    match parser.token {
        Token::End => match parser.unbound.map_or(0, <[_]>::len) {
            0 => Ok(root),
            unused => Err(SyntaxError::new(Problem::UnusedParameters(unused), None)),
        },
        Token::Close => Err(parser.error(Problem::UnopenedParenthesis)),
        _ => Err(parser.unexpected(Expected::Operator)),
    }
}

/// Reads a measure without a test, unless `text` does not start as one.
pub(super) fn parse_measure(text: &str) -> Option<Parsed<Node>> {
    let (token, span) = lex::next_token(text, 0).ok()?;
    let mut parser = Parser { text: &text.into(), token, span, within: None, unbound: None };
    let function = parser.function().filter(|_| text.len() <= Query::MAX_TEXT_BYTES)?;
    Some(parser.measure(function, 0).and_then(|measure| match parser.token {
        Token::End => Ok(measure.tested(None)),
        _ => Err(parser.unexpected(Expected::MeasureAlone)),
    }))
}

struct Parser<'a> {
    text: &'a Arc<str>,
    /// The first token that has not been taken.
    token: Token,
    span: Range<usize>,
    /// The measure whose parentheses that token is in.
    within: Option<Function>,
    /// The parameters that no `?` has taken yet, unless the text is read without any.
    unbound: Option<&'a [Parameter]>,
}

/// The grammar. `depth` counts the parentheses and NOTs around the current token.
impl Parser<'_> {
    fn expression(&mut self, depth: usize) -> Parsed<Node> {
        // For each operator, the left side that waits for its right.
        let mut waiting = [(Junction::And, None), (Junction::Xor, None), (Junction::Or, None)];
        'operands: loop {
            let mut node = self.operand(depth)?;
            for (junction, left) in &mut waiting {
                if let Some(left) = left.take() {
                    node = Node::join(left, *junction, node);
                }
                if self.take(Token::Junction(*junction))? {
                    *left = Some(node);
                    continue 'operands;
                }
            }
            return match self.token {
                Token::Bare if self.is_at_window() => Ok(node),
                Token::Bare
                | Token::SingleQuoted
                | Token::DoubleQuoted
                | Token::Not
                | Token::Open
                | Token::Id
                | Token::Bucket => Err(self.error(Problem::MissingOperator)),
                _ => Ok(node),
            };
        }
    }

    fn operand(&mut self, mut depth: usize) -> Parsed<Node> {
        let mut negated = false;
        while self.token == Token::Not {
            depth = self.deeper(depth)?;
            negated = !negated;
            self.advance()?;
        }
        let node = match self.token {
            Token::Open => self.group(depth),
            Token::Bare if self.is_word("AT") && self.is_before_word("LEAST") => {
                self.at_least(depth)
            }
            Token::Bare if let Some(function) = self.function() => {
                self.measure_test(function, depth)
            }
            Token::Id => self.id_test(depth),
            Token::Bucket => self.bucket_test(),
            _ => self.condition(),
        }?;
        Ok(if negated { node.negate() } else { node })
    }

    fn group(&mut self, depth: usize) -> Parsed<Node> {
        let depth = self.deeper(depth)?;
        let open = self.advance()?;
        let node = self.expression(depth)?;
        self.close(open, Expected::Operator)?;
        Ok(node)
    }

    fn at_least(&mut self, depth: usize) -> Parsed<Node> {
        self.advance()?;
        self.advance()?;
        let count = self.count(Expected::Count)?;
        if !self.is_word("OF") {
            return Err(self.unexpected(Expected::Of));
        }
        self.advance()?;
        let depth = self.deeper(depth)?;
        Ok(Node::at_least(count, self.list(|parser| parser.expression(depth))?))
    }

    fn id_test(&mut self, depth: usize) -> Parsed<Node> {
        self.advance()?;
        let negated = matches!(self.token, Token::NotEqual | Token::Not);
        if negated {
            // The tree has no other way to say this than a NOT, which is a level.
            self.deeper(depth)?;
        }
        let node = Node::leaf(if self.take(Token::Equal)? || self.take(Token::NotEqual)? {
            Expr::Ids(IdList::Listed(vec![Id::from(&*self.value()?.text())]))
        } else {
            self.take(Token::Not)?;
            if self.take_word("LIKE")? {
                Expr::IdLike(Box::new(self.like()?))
            } else {
                self.expect(Token::In, Expected::IdTest)?;
                Expr::Ids(self.listed_ids()?)
            }
        });
        Ok(if negated { node.negate() } else { node })
    }

    fn bucket_test(&mut self) -> Parsed<Node> {
        self.advance()?;
        let open = self.expect(Token::Open, Expected::Salt)?;
        let salt = self.value()?;
        self.close(open, Expected::Salt)?;
        let no_comparison = self.span.clone();
        let test = self.test()?.ok_or_else(|| self.unexpected(Expected::BucketTest))?;
        let numbers = match &test {
            Test::In(numbers) | Test::NotIn(numbers) => &numbers[..],
            Test::Less(bound)
            | Test::AtMost(bound)
            | Test::Greater(bound)
            | Test::AtLeast(bound) => std::slice::from_ref(bound),
            Test::Between(ends) | Test::NotBetween(ends) => &ends[..],
            _ => {
                let found = self.text[no_comparison.start..self.span.start].trim_end().to_owned();
                let problem = Problem::Unexpected { expected: Expected::BucketTest, found };
                return Err(SyntaxError::at(problem, self.text, no_comparison));
            }
        };
        // `< 0.1` is more likely a tenth of everyone than bucket 0.
        if let Some(word) = numbers.iter().find(|word| Buckets::number(word).is_none()) {
            let (expected, found) = (Expected::BucketNumber, word.text().into_owned());
            return Err(SyntaxError::new(Problem::Unexpected { expected, found }, word.place()));
        }
        Ok(Node::leaf(Expr::Bucket(Box::new((salt, test)))))
    }

    fn condition(&mut self) -> Parsed<Node> {
        let name = match self.token {
            Token::Everyone => return self.advance().map(|_| Node::leaf(Expr::Everyone)),
            Token::Bare | Token::DoubleQuoted => self.word()?,
            Token::SingleQuoted => return Err(self.error(Problem::SingleQuotedName)),
            _ => return Err(self.no_word(Expected::Condition, Problem::KeywordAsName)),
        };
        Ok(Node::leaf(match self.test()? {
            Some(test) => Expr::Attribute(Box::new((name, test))),
            None => Expr::Tag(name),
        }))
    }

    /// What follows a name, unless it is a tag's.
    fn test(&mut self) -> Parsed<Option<Test>> {
        let rest: fn(&mut Self) -> Parsed<Test> = match self.token {
            Token::Equal => |parser| Ok(Test::In(vec![parser.value()?])),
            Token::NotEqual => |parser| Ok(Test::NotIn(vec![parser.value()?])),
            Token::Less => |parser| parser.value().map(Test::Less),
            Token::AtMost => |parser| parser.value().map(Test::AtMost),
            Token::Greater => |parser| parser.value().map(Test::Greater),
            Token::AtLeast => |parser| parser.value().map(Test::AtLeast),
            Token::In => |parser| parser.after_in(Test::In, Test::InLast),
            Token::Bare if self.is_word("LIKE") => |parser| parser.like().map(Test::Like),
            Token::Between => |parser| parser.range(Test::Between),
            Token::Not => Self::after_not,
            Token::Is => Self::after_is,
            _ => return Ok(None),
        };
        self.advance()?;
        rest(self).map(Some)
    }

    fn after_not(&mut self) -> Parsed<Test> {
        if self.take(Token::In)? {
            return self.after_in(Test::NotIn, Test::NotInLast);
        }
        if self.take_word("LIKE")? {
            return self.like().map(Test::NotLike);
        }
        self.expect(Token::Between, Expected::InOrBetween)?;
        self.range(Test::NotBetween)
    }

    fn after_in(&mut self, listed: fn(Vec<Word>) -> Test, last: fn(u32) -> Test) -> Parsed<Test> {
        if !self.take_word("LAST")? {
            return self.values().map(listed);
        }
        let days = self.count(Expected::DayCount)?;
        if !(self.take_word("DAYS")? || self.take_word("DAY")?) {
            return Err(self.unexpected(Expected::Days));
        }
        Ok(last(days))
    }

    fn like(&mut self) -> Parsed<Like> {
        let is_bare_before_escape = self.token == Token::Bare && self.is_before_word("ESCAPE");
        let pattern = if is_bare_before_escape { self.word()? } else { self.value()? };
        if !self.take_word("ESCAPE")? {
            return Ok(Like { pattern, escape: None });
        }
        let is_value =
            matches!(self.token, Token::Bare | Token::SingleQuoted | Token::DoubleQuoted);
        match lex::unquote(self.spelling()).parse() {
            Ok(escape) if is_value => {
                self.advance().map(|_| Like { pattern, escape: Some(escape) })
            }
            _ => Err(self.unexpected(Expected::EscapeCharacter)),
        }
    }

    fn after_is(&mut self) -> Parsed<Test> {
        let test = if self.take(Token::Not)? { Test::IsNotNull } else { Test::IsNull };
        self.expect(Token::Null, Expected::Null)?;
        Ok(test)
    }

    fn range(&mut self, test: fn(Box<[Word; 2]>) -> Test) -> Parsed<Test> {
        let low = self.value()?;
        self.expect(Token::Junction(Junction::And), Expected::And)?;
        Ok(test(Box::new([low, self.value()?])))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.expect(Token::Open, Expected::List)?;
        let mut items = Vec::new();
        let mut has_more = self.token != Token::Close;
        while has_more {
            items.push(item(self)?);
            has_more = self.take(Token::Comma)?;
        }
        self.close(open, Expected::CommaOrClose)?;
        items.shrink_to_fit();
        Ok(items)
    }

    fn value(&mut self) -> Parsed<Word> {
        match self.token {
            Token::SingleQuoted | Token::DoubleQuoted => self.word(),
            Token::Bare => {
                let start = self.span.start;
                let word = self.word()?;
                if self.token == Token::Bare && !self.is_at_window() {
                    let both = start..self.span.end;
                    return Err(SyntaxError::at(Problem::UnquotedSpace, self.text, both));
                }
                Ok(word)
            }
            Token::Placeholder => self.bound_word(),
            Token::Null => Err(self.error(Problem::ComparedWithNull)),
            _ => Err(self.no_word(Expected::Value, Problem::KeywordAsValue)),
        }
    }
}

/// Taking tokens, and refusing them.
impl Parser<'_> {
    fn spelling(&self) -> &str {
        &self.text[self.span.clone()]
    }

    fn is_word(&self, word: &str) -> bool {
        self.spelling().eq_ignore_ascii_case(word)
    }

    fn is_before_word(&self, word: &str) -> bool {
        lex::next_token(self.text, self.span.end)
            .is_ok_and(|(_, span)| self.text[span].eq_ignore_ascii_case(word))
    }

    /// Takes the current token and returns its bytes.
    fn advance(&mut self) -> Parsed<Range<usize>> {
        let taken = self.span.clone();
        (self.token, self.span) = self.token_from(taken.end)?;
        Ok(taken)
    }

    fn take(&mut self, token: Token) -> Parsed<bool> {
        if self.token == token { self.advance().map(|_| true) } else { Ok(false) }
    }

    /// Takes a word that is not reserved.
    fn take_word(&mut self, word: &str) -> Parsed<bool> {
        if self.is_word(word) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, token: Token, expected: Expected) -> Parsed<Range<usize>> {
        if self.token == token { self.advance() } else { Err(self.unexpected(expected)) }
    }

    /// Takes the current token, which is bare or quoted.
    fn word(&mut self) -> Parsed<Word> {
        Ok(Word::parsed(self.text, self.advance()?))
    }

    /// Takes the `)` for the `(` at `open`.
    fn close(&mut self, open: Range<usize>, expected: Expected) -> Parsed<()> {
        if self.token == Token::End {
            return Err(SyntaxError::at(Problem::UnclosedParenthesis, self.text, open));
        }
        self.expect(Token::Close, expected).map(drop)
    }

    fn deeper(&self, depth: usize) -> Parsed<usize> {
        if depth < Query::MAX_DEPTH { Ok(depth + 1) } else { Err(self.error(Problem::TooDeep)) }
    }

    fn error(&self, problem: Problem) -> SyntaxError {
        SyntaxError::at(problem, self.text, self.span.clone())
    }

    fn unexpected(&self, expected: Expected) -> SyntaxError {
        self.error(match self.token {
            Token::End => Problem::UnexpectedEnd(expected),
            _ => Problem::Unexpected { expected, found: self.spelling().to_owned() },
        })
    }

    /// Refuses the current token as a name or value. A keyword may have been meant as one.
    fn no_word(&self, expected: Expected, if_keyword: fn(String) -> Problem) -> SyntaxError {
        match lex::keyword(self.spelling()) {
            Some(_) => self.error(if_keyword(self.spelling().to_owned())),
            None => self.unexpected(expected),
        }
    }
}
