//! A tree to the text that parses back to it, with only the quotes and parentheses it needs.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use super::lex;
use super::node::Junction;
use super::tree::{Expr, Like, Measure, Test, WINDOW_UNITS, Word};
use crate::Id;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Not(inner) => write!(f, "NOT {}", operand(inner, Junction::of(inner).is_some())),
            Self::And(operands) => chain(f, Junction::And, operands),
            Self::Or(operands) => chain(f, Junction::Or, operands),
            Self::Xor(operands) => chain(f, Junction::Xor, operands),
            Self::AtLeast(count, operands) => {
                write!(f, "AT LEAST {count} OF (")?;
                separated(f, ", ", operands.iter())?;
                f.write_str(")")
            }
            _ => leaf(f, self),
        }
    }
}

/// Kept out of `fmt`, whose stack frame repeats for each level of nesting.
#[inline(never)]
fn leaf(f: &mut Formatter<'_>, expr: &Expr) -> fmt::Result {
    match expr {
        Expr::Everyone => f.write_str("*"),
        Expr::Tag(tag) => name(tag).fmt(f),
        Expr::Attribute(condition) => write!(f, "{} {}", name(&condition.0), condition.1),
        Expr::Ids(ids) if ids.is_too_long_to_print() => write!(f, "@id IN <{} ids>", ids.len()),
        Expr::Ids(ids) => {
            f.write_str("@id ")?;
            membership(f, ["=", "IN"], ids.iter().map(id))
        }
        Expr::IdLike(like) => write!(f, "@id {like}"),
        Expr::Bucket(test) => write!(f, "@bucket({}) {}", quoted(&test.0.text(), "'"), test.1),
        Expr::Measure(condition) => {
            condition.0.fmt(f)?;
            condition.1.iter().try_for_each(|test| write!(f, " {test}"))
        }
        Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Xor(_) | Expr::AtLeast(..) => expr.fmt(f),
    }
}

impl Display for Measure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Did(events) => write!(f, "DID({events})"),
            Self::Count(events) => write!(f, "COUNT({events})"),
            Self::Days(events) => write!(f, "DAYS({events})"),
            Self::Of(aggregate, column, Expr::Everyone) => {
                write!(f, "{}({})", aggregate.name(), name(column))
            }
            Self::Of(aggregate, column, events) => {
                write!(f, "{}({} WHERE {events})", aggregate.name(), name(column))
            }
            Self::Funnel(steps, seconds) => {
                let mut units = WINDOW_UNITS.into_iter();
                let (unit, length) =
                    units.find(|(_, length)| seconds % length == 0).expect("a second divides all");
                let count = seconds / length;
                f.write_str("FUNNEL(")?;
                separated(f, ", ", steps.iter())?;
                write!(f, " WITHIN {count} {unit}{})", if count == 1 { "" } else { "S" })
            }
        }
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::In(values) => membership(f, ["=", "IN"], values.iter().map(value)),
            Self::NotIn(values) => membership(f, ["!=", "NOT IN"], values.iter().map(value)),
            Self::Less(bound) => write!(f, "< {}", value(bound)),
            Self::AtMost(bound) => write!(f, "<= {}", value(bound)),
            Self::Greater(bound) => write!(f, "> {}", value(bound)),
            Self::AtLeast(bound) => write!(f, ">= {}", value(bound)),
            Self::Between(ends) => write!(f, "BETWEEN {} AND {}", value(&ends[0]), value(&ends[1])),
            Self::NotBetween(ends) => {
                write!(f, "NOT BETWEEN {} AND {}", value(&ends[0]), value(&ends[1]))
            }
            Self::Like(like) => like.fmt(f),
            Self::NotLike(like) => write!(f, "NOT {like}"),
            Self::InLast(1) => f.write_str("IN LAST 1 DAY"),
            Self::InLast(days) => write!(f, "IN LAST {days} DAYS"),
            Self::NotInLast(days) => write!(f, "NOT {}", Self::InLast(*days)),
            Self::IsNull => f.write_str("IS NULL"),
            Self::IsNotNull => f.write_str("IS NOT NULL"),
        }
    }
}

impl Display for Like {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "LIKE {}", quoted(&self.pattern.text(), "'"))?;
        match self.escape {
            Some(escape) => write!(f, " ESCAPE {}", quoted(&escape.to_string(), "'")),
            None => Ok(()),
        }
    }
}

fn chain(f: &mut Formatter<'_>, junction: Junction, operands: &[Expr]) -> fmt::Result {
    let separator = match junction {
        Junction::And => " AND ",
        Junction::Or => " OR ",
        Junction::Xor => " XOR ",
    };
    separated(f, separator, operands.iter().map(|expr| operand(expr, junction.encloses(expr))))
}

fn membership(
    f: &mut Formatter<'_>,
    [for_one, for_list]: [&str; 2],
    values: impl Iterator<Item = impl Display> + Clone,
) -> fmt::Result {
    let (operator, open, close) =
        if values.clone().take(2).count() == 1 { (for_one, "", "") } else { (for_list, "(", ")") };
    write!(f, "{operator} {open}")?;
    separated(f, ", ", values)?;
    f.write_str(close)
}

fn separated(
    f: &mut Formatter<'_>,
    separator: &str,
    items: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    for (place, item) in items.enumerate() {
        write!(f, "{}{item}", if place == 0 { "" } else { separator })?;
    }
    Ok(())
}

fn operand(expr: &Expr, enclosed: bool) -> impl Display {
    fmt::from_fn(move |f| if enclosed { write!(f, "({expr})") } else { expr.fmt(f) })
}

fn name(word: &Word) -> impl Display {
    spelled(word.text(), "\"")
}

fn value(word: &Word) -> impl Display {
    spelled(word.text(), "'")
}

fn id(id: Cow<'_, Id>) -> impl Display {
    fmt::from_fn(move |f| match id.as_str() {
        Some(text) => spelled(text.into(), "'").fmt(f),
        None => id.fmt(f),
    })
}

fn spelled(text: Cow<'_, str>, quote: &'static str) -> impl Display {
    fmt::from_fn(
        move |f| {
            if lex::is_bare(&text) { f.write_str(&text) } else { quoted(&text, quote).fmt(f) }
        },
    )
}

fn quoted(text: &str, quote: &'static str) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{quote}{}{quote}", text.replace(quote, &quote.repeat(2))))
}
