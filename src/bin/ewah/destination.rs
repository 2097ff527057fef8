//! Where a command writes, and in which format.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ewah::bitmap::Format;

use crate::failure::Usage;
use crate::input::Input;
use crate::output::Output;

/// Reads a format's name, and lists the names for help and completion.
pub fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.iter().map(|format| format.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}

/// The file that `-o` names, or `None` for standard output if that can take `format`.
pub fn file_or_stdout<'a>(
    path: Option<&'a Path>,
    format: Format,
    stdout: &Output,
) -> Result<Option<&'a Path>, Usage> {
    match path.filter(|&path| path != "-") {
        None if stdout.is_terminal() && !format.is_text() => Err(Usage::BinaryToTerminal(format)),
        path => Ok(path),
    }
}

/// Refuses `-` as the path of an index or a filter to write.
pub fn check_is_file(output: &Path) -> Result<(), Usage> {
    if output == "-" { Err(Usage::OutputIsStream) } else { Ok(()) }
}

/// Refuses standard output, and an input.
pub fn check_is_new_file<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Input>,
) -> Result<(), Usage> {
    check_is_file(output)?;
    check_is_none_of(output, inputs)
}

/// Refuses to write over an input, however its path is spelled.
pub fn check_is_none_of<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Input>,
) -> Result<(), Usage> {
    let Ok(output) = output.canonicalize() else { return Ok(()) };
    let mut inputs = inputs.into_iter().filter_map(Input::path);
    match inputs.find(|input| input.canonicalize().is_ok_and(|input| input == output)) {
        Some(input) => Err(Usage::OutputIsInput(input.display().to_string())),
        None => Ok(()),
    }
}
