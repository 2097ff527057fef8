//! Where a command writes a set, and in which format.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ewah::Content;
use ewah::bitmap::Format;

use crate::cli::failure::{Result, Usage};
use crate::cli::input::Input;
use crate::cli::output::Output;
use crate::cli::saving::{self, Force};

/// Reads a format's name, and lists the names for help and completion.
pub fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.iter().map(|format| format.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}

/// Where a set may be written.
pub enum Destination<'a> {
    Stdout,
    File(&'a Path),
}

impl<'a> Destination<'a> {
    /// The file that `-o` names, or standard output if that can take `format`.
    pub fn of<'i>(
        path: Option<&'a Path>,
        format: Format,
        force: &Force,
        inputs: impl IntoIterator<Item = &'i Input>,
        stdout: &Output,
    ) -> Result<Self> {
        match path.filter(|&path| path != "-") {
            Some(path) => {
                force.check(path, Content::Bitmap(format), inputs)?;
                saving::prepare()?;
                Ok(Self::File(path))
            }
            None if stdout.is_terminal() && !format.is_text() => {
                Err(Usage::BinaryToTerminal(format.name()).into())
            }
            None => Ok(Self::Stdout),
        }
    }
}
