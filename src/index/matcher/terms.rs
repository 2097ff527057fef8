//! The expressions of all queries, in which each distinct subexpression stands once.

/// A term's place among the terms of a plan.
pub(super) type TermId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// By its place among the conditions of the plan.
    Condition(usize),
    Not(TermId),
    /// An AND needs all its operands, and an OR one.
    AtLeast(usize, Vec<TermId>),
    Xor(Vec<TermId>),
}

/// Whoever is being matched.
pub(super) trait Candidate {
    type Error;

    fn passes(&mut self, condition: usize) -> Result<bool, Self::Error>;
}

/// Works out the terms that are asked for, each at most once.
pub(super) struct Evaluation<'p, C> {
    terms: &'p [Term],
    known: Vec<Option<bool>>,
    pub(super) candidate: C,
}

impl<'p, C: Candidate> Evaluation<'p, C> {
    pub(super) fn new(terms: &'p [Term], candidate: C) -> Self {
        Self { terms, known: vec![None; terms.len()], candidate }
    }

    pub(super) fn all_hold(&mut self, terms: &[TermId]) -> Result<bool, C::Error> {
        self.at_least(terms.len(), terms)
    }

    fn holds(&mut self, term: TermId) -> Result<bool, C::Error> {
        if let Some(holds) = self.known[term] {
            return Ok(holds);
        }
        let holds = match &self.terms[term] {
            Term::Condition(condition) => self.candidate.passes(*condition)?,
            Term::Not(operand) => !self.holds(*operand)?,
            Term::AtLeast(needed, operands) => self.at_least(*needed, operands)?,
            Term::Xor(operands) => {
                let mut is_odd = false;
                for &operand in operands {
                    is_odd ^= self.holds(operand)?;
                }
                is_odd
            }
        };
        self.known[term] = Some(holds);
        Ok(holds)
    }

    /// Stops as soon as the answer is settled.
    fn at_least(&mut self, mut needed: usize, operands: &[TermId]) -> Result<bool, C::Error> {
        for (done, &operand) in operands.iter().enumerate() {
            if needed == 0 || needed > operands.len() - done {
                break;
            }
            needed -= usize::from(self.holds(operand)?);
        }
        Ok(needed == 0)
    }
}
