//! The subcommands, a file each.

mod build;
mod convert;
mod count;
mod explain;
mod ids;
mod info;
mod verify;

use ewah::Kind;
use ewah::index::Shape;

use crate::failure::Result;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Build(build::Build),
    Count(count::Count),
    Ids(ids::Ids),
    Explain(explain::Explain),
    Info(info::Info),
    Verify(verify::Verify),
    Convert(convert::Convert),
}

impl Command {
    pub fn run(self, output: &mut Output) -> Result {
        match self {
            Self::Build(command) => command.run(),
            Self::Count(command) => command.run(output),
            Self::Ids(command) => command.run(output),
            Self::Explain(command) => command.run(output),
            Self::Info(command) => command.run(output),
            Self::Verify(command) => command.run(output),
            Self::Convert(command) => command.run(output),
        }
    }
}

fn describe(kind: Kind, shape: Shape) -> String {
    match shape {
        Shape::List => format!("{kind} list"),
        Shape::Tags => "tags".to_owned(),
        _ => kind.to_string(),
    }
}
