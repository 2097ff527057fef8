//! The one way in which expressions are combined, so that parsed and built trees have one shape.

use std::mem;

use super::Query;
use super::tree::{Expr, Measure, Test};

/// An operator that joins any number of operands. They are ordered loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Junction {
    Or,
    Xor,
    And,
}

impl Junction {
    /// The operator at the top of `expr`, if it is one of these.
    pub(super) fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Or(_) => Some(Self::Or),
            Expr::Xor(_) => Some(Self::Xor),
            Expr::And(_) => Some(Self::And),
            _ => None,
        }
    }

    /// Whether `operand` needs parentheses under this operator.
    pub(super) fn encloses(self, operand: &Expr) -> bool {
        Self::of(operand).is_some_and(|inner| inner < self)
    }

    fn over(self, operands: Vec<Expr>) -> Expr {
        match self {
            Self::Or => Expr::Or(operands),
            Self::Xor => Expr::Xor(operands),
            Self::And => Expr::And(operands),
        }
    }

    /// Adds `expr` to this operator's `operands`, keeping them flat.
    fn append(self, operands: &mut Vec<Expr>, expr: Expr) {
        /// Up to this many operands are moved to keep the order in which they were written.
        const MOVED_FOR_ORDER: usize = 1024;
        match (self, expr) {
            (Self::Or, Expr::Or(mut more))
            | (Self::Xor, Expr::Xor(mut more))
            | (Self::And, Expr::And(mut more)) => {
                // The operators commute, and moving the longer side would make a fold from the
                // right quadratic.
                if operands.is_empty() || more.len() > operands.len().max(MOVED_FOR_ORDER) {
                    mem::swap(operands, &mut more);
                }
                operands.append(&mut more);
            }
            (_, expr) => operands.push(expr),
        }
    }
}

/// An expression that knows how deep it is.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Node {
    expr: Expr,
    /// The levels of parentheses and NOTs in its printed text.
    depth: usize,
}

impl Node {
    /// An expression that has no operands.
    pub(super) fn leaf(expr: Expr) -> Self {
        Self { expr, depth: 0 }
    }

    pub(super) fn expr(&self) -> &Expr {
        &self.expr
    }

    pub(super) fn within_limit(self) -> Option<Self> {
        (self.depth <= Query::MAX_DEPTH).then_some(self)
    }

    pub(super) fn negate(self) -> Self {
        let levels = |operand: &Expr| 1 + usize::from(Junction::of(operand).is_some());
        match self.expr {
            Expr::Not(operand) => Self { depth: self.depth - levels(&operand), expr: *operand },
            expr => Self { depth: self.depth + levels(&expr), expr: Expr::Not(Box::new(expr)) },
        }
    }

    pub(super) fn join(self, junction: Junction, right: Self) -> Self {
        let mut operands = Vec::with_capacity(2);
        let mut depth = 0;
        for side in [self, right] {
            depth = depth.max(side.depth + usize::from(junction.encloses(&side.expr)));
            junction.append(&mut operands, side.expr);
        }
        Self { expr: junction.over(operands), depth }
    }

    pub(super) fn at_least(count: usize, operands: Vec<Self>) -> Self {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let operands = operands.into_iter().map(|operand| operand.expr).collect();
        Self { expr: Expr::AtLeast(count, operands), depth }
    }
}

/// A measure that knows how deep it is. Its parentheses are a level.
#[derive(Clone)]
pub(super) struct MeasureNode {
    measure: Measure,
    depth: usize,
}

impl MeasureNode {
    pub(super) fn over(events: Node, measure: impl FnOnce(Expr) -> Measure) -> Self {
        Self { measure: measure(events.expr), depth: events.depth + 1 }
    }

    pub(super) fn funnel(steps: Vec<Node>, seconds: u64) -> Self {
        let depth = 1 + steps.iter().map(|step| step.depth).max().unwrap_or(0);
        let steps = steps.into_iter().map(|step| step.expr).collect();
        Self { measure: Measure::Funnel(steps, seconds), depth }
    }

    pub(super) fn measure(&self) -> &Measure {
        &self.measure
    }

    pub(super) fn tested(self, test: Option<Test>) -> Node {
        Node { expr: Expr::Measure(Box::new((self.measure, test))), depth: self.depth }
    }
}
