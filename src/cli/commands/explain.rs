use ewah::index::Explanation;

use crate::cli::audience::AudienceArguments;
use crate::cli::failure::Result;
use crate::cli::output::{Cell, Output};

/// Show how a query is answered, with the count of each operand
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  ewah explain profiles.ewi 'programmer AND NOT (glasses OR age < 30)'")]
pub struct Explain {
    #[command(flatten)]
    audience: AudienceArguments,
}

impl Explain {
    pub fn run(self, output: &mut Output) -> Result {
        let query = self.audience.query()?;
        let plan = self.audience.read(|profiles| {
            Ok(profiles.index.explain_with(profiles.checked(&query)?, &profiles.options)?)
        })?;
        if output.has_records() { list_steps(&plan, 0, output) } else { output.text(plan) }
    }
}

/// A record a step, since JSON readers refuse the depth that a query can have.
fn list_steps(step: &Explanation, depth: u64, output: &mut Output) -> Result {
    output.facts([
        ("depth", depth.into()),
        ("step", Cell::text(step.label())),
        ("count", step.count().into()),
    ])?;
    step.operands().iter().try_for_each(|operand| list_steps(operand, depth + 1, output))
}
