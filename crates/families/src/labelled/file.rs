//! The text of a graph's file, and errors that name a line of it.

use winnable_core::Error;

#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl<'a> File<'a> {
    pub fn lines(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        lines(self.text)
    }

    /// All that follows the line of `part`, which is a slice of the text.
    pub fn after(self, part: &str) -> &'a str {
        let rest = &self.text[self.offset(part)..];
        &rest[rest.find('\n').map_or(rest.len(), |end| end + 1)..]
    }

    /// All that comes before the line of `part`.
    pub fn before(self, part: &str) -> &'a str {
        &self.text[..self.text[..self.offset(part)].rfind('\n').map_or(0, |end| end + 1)]
    }

    /// The text from the start of the line of `part`.
    pub fn starting_at(self, part: &str) -> &'a str {
        &self.text[self.before(part).len()..]
    }

    pub fn line_number(self, part: &str) -> usize {
        self.before(part).matches('\n').count() + 1
    }

    pub fn error(self, part: &str, message: impl Into<String>) -> Error {
        Error::input(message).on_line(self.name, self.line_number(part))
    }

    pub fn directed(self, part: &str) -> Error {
        self.error(part, "the edges have a direction, but these games have none")
            .with_help("list the edges without one, or write the directed game as a rules file")
    }

    pub fn title_note(self, line: &str) -> String {
        format!("line {}, {}, is taken for a heading", self.line_number(line), shown(line))
    }

    fn offset(self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

/// The lines that are neither blank nor comments, trimmed.
pub(super) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let is_blank = |line: &str| line.bytes().all(|byte| b",;\t ".contains(&byte));
    // The fence around a list that was copied from Markdown.
    let is_fence = |line: &str| line.starts_with("```");
    let lines = text.split('\n').map(str::trim_ascii);
    lines.filter(move |line| !is_blank(line) && comment(line).is_none() && !is_fence(line))
}

/// What follows the mark, if the text starts as a comment does.
pub(super) fn comment(text: &str) -> Option<&str> {
    match text.as_bytes() {
        [b'#' | b'%', ..] => Some(&text[1..]),
        [b'/', b'/', ..] => Some(&text[2..]),
        _ => None,
    }
}

/// The start of a text, for a message.
pub(super) fn shown(text: &str) -> String {
    const MOST: usize = 40;
    match text.char_indices().nth(MOST) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}
