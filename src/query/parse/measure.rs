//! The grammar of measures. None of its words is reserved.

use super::{Parsed, Parser};
use crate::query::lex::{self, Token};
use crate::query::node::{MeasureNode, Node};
use crate::query::tree::{Aggregate, Expr, Measure, WINDOW_UNITS};
use crate::query::{Expected, Problem};

/// What a word before `(` stands for.
#[derive(Clone, Copy)]
pub(super) enum Function {
    OfEvents(fn(Expr) -> Measure),
    OfColumn(Aggregate),
    Funnel,
}

impl Parser<'_> {
    /// The function of the measure that starts here, if one does.
    pub(super) fn function(&self) -> Option<Function> {
        let function = if self.is_word("DID") {
            Function::OfEvents(Measure::Did)
        } else if self.is_word("COUNT") {
            Function::OfEvents(Measure::Count)
        } else if self.is_word("DAYS") {
            Function::OfEvents(Measure::Days)
        } else if self.is_word("FUNNEL") {
            Function::Funnel
        } else {
            Function::OfColumn(Aggregate::ALL.into_iter().find(|it| self.is_word(it.name()))?)
        };
        matches!(lex::next_token(self.text, self.span.end), Ok((Token::Open, _)))
            .then_some(function)
    }

    // Kept out of `operand`, whose stack frame repeats for each level of nesting.
    #[inline(never)]
    pub(super) fn measure_test(&mut self, function: Function, depth: usize) -> Parsed<Node> {
        let measure = self.measure(function, depth)?;
        let test = self.test()?;
        if test.is_none() && !matches!(measure.measure(), Measure::Did(_) | Measure::Funnel(..)) {
            return Err(self.unexpected(Expected::MeasureTest));
        }
        Ok(measure.tested(test))
    }

    pub(super) fn measure(&mut self, function: Function, depth: usize) -> Parsed<MeasureNode> {
        if self.within.is_some() {
            return Err(self.error(Problem::NestedMeasure));
        }
        self.advance()?;
        let (depth, open) = (self.deeper(depth)?, self.advance()?);
        self.within = Some(function);
        let measure = match function {
            Function::OfEvents(measure) => MeasureNode::over(self.expression(depth)?, measure),
            Function::OfColumn(aggregate) => self.aggregate(aggregate, depth)?,
            Function::Funnel => self.funnel(depth)?,
        };
        self.within = None;
        self.close(open, Expected::MeasureEnd)?;
        Ok(measure)
    }

    fn aggregate(&mut self, aggregate: Aggregate, depth: usize) -> Parsed<MeasureNode> {
        let column = match self.token {
            _ if self.function().is_some() => return Err(self.error(Problem::NestedMeasure)),
            Token::Bare | Token::DoubleQuoted => self.word()?,
            Token::SingleQuoted => return Err(self.error(Problem::SingleQuotedName)),
            _ => return Err(self.unexpected(Expected::Column)),
        };
        let events = match self.token {
            Token::Close | Token::End => Node::leaf(Expr::Everyone),
            _ if self.is_word("WHERE") => self.advance().and_then(|_| self.expression(depth))?,
            _ => return Err(self.unexpected(Expected::Where)),
        };
        Ok(MeasureNode::over(events, |events| Measure::Of(aggregate, column, events)))
    }

    fn funnel(&mut self, depth: usize) -> Parsed<MeasureNode> {
        let mut steps = vec![self.expression(depth)?];
        while self.take(Token::Comma)? {
            steps.push(self.expression(depth)?);
        }
        if !self.take_word("WITHIN")? {
            return Err(self.unexpected(Expected::Window));
        }
        let count: u64 = self.count(Expected::Window)?;
        let singular = self.spelling().strip_suffix(['s', 'S']).unwrap_or(self.spelling());
        let unit = WINDOW_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(singular));
        let (_, unit) = unit.ok_or_else(|| self.unexpected(Expected::Window))?;
        self.advance()?;
        Ok(MeasureNode::funnel(steps, count.saturating_mul(*unit)))
    }

    /// Whether the word after a whole condition ends a funnel's steps.
    pub(super) fn is_at_window(&self) -> bool {
        matches!(self.within, Some(Function::Funnel)) && self.is_word("WITHIN")
    }
}
