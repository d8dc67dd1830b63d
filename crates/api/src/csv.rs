//! Rows of comma-separated values, written without an allocation for each.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

pub struct Csv<W: Write> {
    writer: ::csv::Writer<W>,
    cell: String,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        let writer = ::csv::WriterBuilder::new().flexible(true).from_writer(out);
        Self { writer, cell: String::new() }
    }

    /// A cell that Winnable spells itself, such as a number or an outcome.
    pub fn value(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)?;
        self.writer.write_field(&self.cell).map_err(unwrapped)
    }

    /// A cell of the user's text. A leading apostrophe keeps a spreadsheet from running it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) { "'" } else { "" };
        self.value(format_args!("{guard}{text}"))
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(unwrapped)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Keeps the kind of the failure, so that callers can tell a closed pipe.
fn unwrapped(error: ::csv::Error) -> io::Error {
    match error.kind() {
        ::csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        let mut out = Vec::new();
        let mut csv = Csv::new(&mut out);
        csv.value(-3).unwrap();
        csv.text("=1+1").unwrap();
        csv.text("a, \"b\"").unwrap();
        csv.end_row().unwrap();
        drop(csv);
        assert_eq!(String::from_utf8(out).unwrap(), "-3,'=1+1,\"a, \"\"b\"\"\"\n");
    }
}
