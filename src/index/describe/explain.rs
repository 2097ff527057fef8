//! Shows how a query is answered.

use std::fmt;
use std::sync::Arc;

use crate::Query;
use crate::index::eval::{Operands, Precedence};
use crate::index::plan::{Doubts, Planner, Routes, Whole};
use crate::index::{IndexError, Parts, SelectOptions, TagIndex, across};
use crate::query::IntoQuery;
use crate::query::tree::Expr;
use crate::value::text::is_control;

/// A query's operands in the order they are evaluated, each with the profiles it matches alone.
///
/// A comparison may run as several steps, and stands where its first one does.
///
/// It prints as an indented tree. The wording is for people, and may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Explanation {
    label: String,
    count: u64,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "nested"))]
    operands: Vec<Explanation>,
}

impl Explanation {
    pub(crate) fn of(
        parts: Arc<dyn Parts>,
        query: &Query,
        options: &SelectOptions,
    ) -> Result<Self, IndexError> {
        let options = &options.clone().with_fixed_day(&parts.template().file);
        let routes = Routes::new(&*parts, query.expr()?, &options.cancellation)?;
        let whole = Whole::new(parts, Vec::new());
        let mut planners = across(0..whole.parts.count(), |number| {
            let file = whole.open(number)?;
            let planner = Planner::new(file, query, options)?.among(&whole);
            Ok::<_, IndexError>((planner.routed(routes.as_ref(), number), file.rows()))
        })?;
        Ok(explain(&mut planners, query.expr()?, false)?.0)
    }

    /// The operator, such as `AND`, or the whole text of a tag or comparison.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The number of profiles that match this part of the query.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The operator's operands.
    pub fn operands(&self) -> &[Self] {
        &self.operands
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, width: usize, depth: usize) -> fmt::Result {
        const SHOWN_CHARS: usize = 200;
        write!(f, "{:>width$}  {:indent$}", self.count, "", indent = 2 * depth)?;
        let mut chars = self.label.chars();
        for c in chars.by_ref().take(SHOWN_CHARS) {
            if is_control(c) { write!(f, "{}", c.escape_default())? } else { write!(f, "{c}")? }
        }
        writeln!(f, "{}", if chars.next().is_some() { "…" } else { "" })?;
        self.operands.iter().try_for_each(|operand| operand.write(f, width, depth + 1))
    }

    fn largest_count(&self) -> u64 {
        self.operands.iter().map(Self::largest_count).fold(self.count, u64::max)
    }
}

/// Refuses operands that nest so deeply that reading them could overflow the stack.
#[cfg(feature = "serde")]
fn nested<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Explanation>, D::Error> {
    use std::cell::Cell;

    const MAX_LEVELS: usize = 256;
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }
    let outer = Restore(DEPTH.replace(DEPTH.get() + 1));
    if outer.0 > MAX_LEVELS {
        let message =
            format_args!("an explanation is read to {MAX_LEVELS} levels; send its text instead");
        return Err(serde::de::Error::custom(message));
    }
    serde::Deserialize::deserialize(deserializer)
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, self.largest_count().to_string().len(), 0)
    }
}

impl TagIndex {
    /// How a query is answered. It counts every part of the query, so it is slower than the query.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn explain<'q>(&self, query: impl IntoQuery<'q>) -> Result<Explanation, IndexError> {
        self.explain_with(query, &SelectOptions::default())
    }

    /// As [`explain`](Self::explain), with options.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn explain_with<'q>(
        &self,
        query: impl IntoQuery<'q>,
        options: &SelectOptions,
    ) -> Result<Explanation, IndexError> {
        Explanation::of(Arc::new(self.clone()), &*query.into_query()?, options)
    }
}

/// Takes each part's planner and rows. Also returns what orders `expr` among the operands of an
/// AND, or of an OR if it `is_in_or`.
fn explain(
    planners: &mut [(Planner<'_, '_>, u32)],
    expr: &Expr,
    is_in_or: bool,
) -> Result<(Explanation, Precedence), IndexError> {
    let (count, precedence) = measure(planners, expr, is_in_or)?;
    let (label, operands) = match expr {
        Expr::Not(operand) => ("NOT".to_owned(), std::slice::from_ref(&**operand)),
        Expr::And(operands) => ("AND".to_owned(), &operands[..]),
        Expr::Or(operands) => ("OR".to_owned(), &operands[..]),
        Expr::Xor(operands) => ("XOR".to_owned(), &operands[..]),
        Expr::AtLeast(needed, operands) => (format!("AT LEAST {needed} OF"), &operands[..]),
        leaf => (leaf.to_string(), &[][..]),
    };
    let is_or = matches!(expr, Expr::Or(_) | Expr::AtLeast(1, _));
    let is_and = matches!(expr, Expr::And(_))
        || matches!(expr, Expr::AtLeast(needed, _) if *needed == operands.len());
    let mut explained = Vec::new();
    for operand in operands {
        explained.push(explain(planners, operand, is_or)?);
    }
    if is_and || is_or {
        Precedence::sort(&mut explained);
    }
    let operands = explained.into_iter().map(|(operand, _)| operand).collect();
    Ok((Explanation { label, count, operands }, precedence))
}

/// Kept out of `explain`, whose stack frame repeats for each level of nesting.
#[inline(never)]
fn measure(
    planners: &mut [(Planner<'_, '_>, u32)],
    expr: &Expr,
    is_in_or: bool,
) -> Result<(u64, Precedence), IndexError> {
    let largest = (0..planners.len()).max_by_key(|&part| planners[part].1).unwrap_or(0);
    let mut measured =
        across(planners, |(planner, rows)| measure_part(planner, expr, is_in_or, *rows))?;
    // Each part chooses its own order. That of the largest is shown.
    Ok((measured.iter().map(|(count, _)| count).sum(), measured.swap_remove(largest).1))
}

fn measure_part(
    planner: &mut Planner<'_, '_>,
    expr: &Expr,
    is_in_or: bool,
    rows: u32,
) -> Result<(u64, Precedence), IndexError> {
    let matches = planner.rows(expr, Operands::ROOM)?;
    // Each level would add those of all below it again.
    planner.doubts = Doubts::default();
    // An OR runs as the AND of its operands' complements.
    let operand = if is_in_or { !matches } else { matches };
    let precedence = operand.precedence();
    let matches = if is_in_or { !operand } else { operand };
    Ok((planner.only_profiles(matches)?.count_all(rows, planner.cancellation())?, precedence))
}
