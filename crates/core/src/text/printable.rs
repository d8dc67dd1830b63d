//! Keeps users' text from steering a terminal.
//!
//! Every control character but the tab and the line end is written as `\u001b` is. Inside a JSON
//! or Python string that means the same character, so JSON passes through with its meaning whole.

use std::borrow::Cow;
use std::io::{self, Write};

/// In UTF-8, the controls from U+0080 to U+009F are this byte and then their own number.
const LEAD: u8 = 0xc2;

/// A writer of UTF-8 that escapes control characters.
pub struct Printable<W> {
    out: W,
    /// Whether the last byte was a [`LEAD`], which is not written yet.
    after_lead: bool,
}

impl<W: Write> Printable<W> {
    pub fn new(out: W) -> Self {
        Self { out, after_lead: false }
    }
}

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.after_lead && is_plain(bytes) {
            return self.out.write(bytes);
        }
        let mut escaped = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            match (std::mem::replace(&mut self.after_lead, byte == LEAD), byte) {
                (_, LEAD) => {}
                (true, 0xa0..) => escaped.extend([LEAD, byte]),
                (false, _) if is_plain(&[byte]) => escaped.push(byte),
                _ => write!(escaped, "\\u{byte:04x}")?,
            }
        }
        self.out.write_all(&escaped).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// What [`Printable`] makes of a text.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain(text.as_bytes()) {
        return text.into();
    }
    let mut escaped = Printable::new(Vec::new());
    escaped.write_all(text.as_bytes()).expect("memory takes every write");
    String::from_utf8(escaped.out).expect("only whole characters were replaced").into()
}

/// With no early exit, the compiler uses vectors.
fn is_plain(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |plain, &byte| {
        plain
            & ((byte >= b' ') | (byte == b'\n') | (byte == b'\t'))
            & (byte != 0x7f)
            & (byte != LEAD)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_controls_are_escaped_wherever_a_write_ends() {
        let text: String = ('\0'..'\u{200}').chain(['石']).collect();
        let spelt = |c: char| match c.is_control() && !"\t\n".contains(c) {
            true => format!("\\u{:04x}", c as u32),
            false => c.into(),
        };
        let expected: String = text.chars().map(spelt).collect();
        assert_eq!(printable(&text), expected);
        let mut bytewise = Printable::new(Vec::new());
        text.bytes().for_each(|byte| bytewise.write_all(&[byte]).unwrap());
        assert_eq!(bytewise.out, expected.as_bytes());
    }
}
