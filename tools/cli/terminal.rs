//! Text for people: results on standard output, warnings and errors on standard error.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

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
    _ = writeln!(io::stderr(), "note: {text}");
}

/// Reports a failure and its causes.
pub fn error(error: &anyhow::Error) {
    let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
    _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
}

/// Replaces control characters, through which a name in a file could command the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Lays cells out in columns: the first `text_columns` flush left, and the rest, for numbers, flush right.
pub fn table(rows: &[Vec<String>], text_columns: usize) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
    let pad = |(column, cell): (usize, &String)| {
        let (cell, width) = (printable(cell), widths[column]);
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
        assert_eq!(table(&rows, 1), "name   ms\n\né\u{fffd}    125");
    }
}
