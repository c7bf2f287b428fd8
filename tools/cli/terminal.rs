//! Text for people: results on standard output, warnings and errors on standard error.

use std::env;
use std::io::{self, ErrorKind, Write};

pub use antumbra::printable;
use anyhow::{Context, Result};
use clap::Parser;

/// Parses the command line, or exits. A complaint quotes the argument, so it is made again from printable ones.
pub fn parse_arguments<T: Parser>() -> T {
    T::try_parse().unwrap_or_else(|complaint| {
        let shown = env::args_os().map(|argument| printable(&argument.to_string_lossy()));
        T::try_parse_from(shown).err().unwrap_or(complaint).exit()
    })
}

/// Prints a command's result. A reader that has left, as `head` does, is no failure.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Reports something that does not stop the command.
pub fn warning(text: &str) {
    _ = writeln!(io::stderr(), "warning: {}", printable(text));
}

/// Reports a choice that was made for the user.
pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "note: {}", printable(text));
}

/// Reports a failure and its causes.
pub fn error(error: &anyhow::Error) {
    _ = writeln!(io::stderr(), "error: {}", describe(error));
}

/// A failure and its causes, as printable text. Only the renderer's own errors, which hold what the validation layer
/// and the shader compiler say, may break a line.
pub fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().map(|cause| match cause.downcast_ref::<antumbra::Error>() {
        Some(own) => Vec::from_iter(own.to_string().lines().map(printable)).join("\n"),
        None => printable(&cause.to_string()),
    });
    Vec::from_iter(causes).join(": ")
}

/// Lays cells out in columns: the first `text_columns` flush left, and the rest, for numbers, flush right.
pub fn table(rows: &[Vec<String>], text_columns: usize) -> String {
    let rows = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(|cell| printable(cell)))));
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
    let pad = |(column, cell): (usize, &String)| {
        let width = widths[column];
        if column < text_columns { format!("{cell:<width$}  ") } else { format!("{cell:>width$}  ") }
    };
    let line = |row: &Vec<String>| row.iter().enumerate().map(pad).collect::<String>().trim_end().to_owned();
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// One row of a [`table`], from anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_aligned_and_holds_no_control_characters() {
        let rows = [row!["name", "ms"], row![], row!["é\x1b", 125]];
        assert_eq!(table(&rows, 1), "name      ms\n\né\\u{1b}  125");
    }

    #[test]
    fn only_the_renderers_own_errors_have_several_lines() {
        let error = anyhow::Error::from(antumbra::Error::Validation(vec!["one\x1b".into(), "two".into()]));
        assert_eq!(describe(&error.context("a\nb")), "a\\nb: validation failed:\none\\u{1b}\ntwo");
    }
}
