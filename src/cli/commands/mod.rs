//! The subcommands, a file each.

mod build;
mod completions;
mod convert;
mod count;
mod delete;
mod drop;
mod events;
mod explain;
mod export;
mod facet;
mod filter;
mod funnel;
mod ids;
mod info;
mod intersect;
mod merge;
mod occurs;
mod overlap;
mod portrait;
mod rename;
mod retention;
mod rows;
mod schema;
mod show;
mod stats;
mod tag;
mod top;
mod trend;
mod update;
mod vacuum;
mod verify;

use ewah::Kind;
use ewah::index::Shape;

use crate::cli::failure::Result;
use crate::cli::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Build(build::Build),
    Count(count::Count),
    Ids(ids::Ids),
    Rows(rows::Rows),
    Portrait(portrait::Portrait),
    Facet(facet::Facet),
    Stats(stats::Stats),
    Overlap(overlap::Overlap),
    Funnel(funnel::Funnel),
    Retention(retention::Retention),
    Trend(trend::Trend),
    Events(events::Events),
    Show(show::Show),
    Export(export::Export),
    Explain(explain::Explain),
    Update(update::Update),
    Tag(tag::Tag),
    Delete(delete::Delete),
    Drop(drop::Drop),
    Rename(rename::Rename),
    Merge(merge::Merge),
    Vacuum(vacuum::Vacuum),
    Schema(schema::Schema),
    Info(info::Info),
    Verify(verify::Verify),
    Convert(convert::Convert),
    Filter(filter::Filter),
    Top(top::Top),
    Occurs(occurs::Occurs),
    Intersect(intersect::Intersect),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, output: &mut Output) -> Result {
        match self {
            Self::Build(command) => command.run(),
            Self::Count(command) => command.run(output),
            Self::Ids(command) => command.run(output),
            Self::Rows(command) => command.run(output),
            Self::Portrait(command) => command.run(output),
            Self::Facet(command) => command.run(output),
            Self::Stats(command) => command.run(output),
            Self::Overlap(command) => command.run(output),
            Self::Funnel(command) => command.run(output),
            Self::Retention(command) => command.run(output),
            Self::Trend(command) => command.run(output),
            Self::Events(command) => command.run(output),
            Self::Show(command) => command.run(output),
            Self::Export(command) => command.run(output),
            Self::Explain(command) => command.run(output),
            Self::Update(command) => command.run(),
            Self::Tag(command) => command.run(),
            Self::Delete(command) => command.run(),
            Self::Drop(command) => command.run(),
            Self::Rename(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Vacuum(command) => command.run(),
            Self::Schema(command) => command.run(output),
            Self::Info(command) => command.run(output),
            Self::Verify(command) => command.run(output),
            Self::Convert(command) => command.run(output),
            Self::Filter(command) => command.run(output),
            Self::Top(command) => command.run(output),
            Self::Occurs(command) => command.run(output),
            Self::Intersect(command) => command.run(output),
            Self::Completions(command) => command.run(output),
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
