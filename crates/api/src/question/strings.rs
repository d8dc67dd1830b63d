//! Strings written without quotes: a word, or a tuple of them such as the rows of a grid.

use winnable_core::text::normalize;
use winnable_core::{Error, Result, Source};
use winnable_rules::{Datum, Kind, Text, Type};

use super::word::{Target, looks_numeric};

impl Target<'_> {
    fn has_string_items(&self) -> bool {
        matches!(self.expected, Type::Collection(_, item) if item.kind() == Kind::Str)
    }

    /// Whether the items are words or rows, as in `grid[r][c]`, and not single characters or ints.
    fn has_rows(&self) -> bool {
        matches!(self.expected.item(), Type::Collection(..) | Type::Str(Text { is_long: true, .. }))
    }

    /// The tuple that plain text stands for, if the rules show that its items are strings.
    pub(super) fn known_strings(&self, source: &Source) -> Result<Option<Datum>> {
        if !self.has_string_items() {
            return Ok(None);
        }
        let text = normalize(source.text());
        if ["", "None"].contains(&text.trim()) || text.contains(['(', '[', '{', '\'', '"']) {
            Ok(None)
        } else if self.has_rows()
            || pieces(source).nth(1).is_some()
            || text.trim().chars().count() == 1
        {
            self.strings(source).map(Some)
        } else {
            Err(self.ambiguous(source, "could be one item, or an item for each character"))
        }
    }

    /// `[ab,cd]`, which is what a shell leaves of `['ab','cd']`.
    pub(super) fn strings_in_brackets(&self, source: &Source) -> Result<Option<Datum>> {
        let inside = source.text().trim().strip_prefix('[').and_then(|text| text.strip_suffix(']'));
        let is_plain = |text: &&str| !text.contains(['(', '[', '{', '\'', '"', '\n']);
        let inside = inside.filter(is_plain).filter(|_| self.has_string_items());
        inside.map(|inside| self.strings(&Source::new(source.name(), inside))).transpose()
    }

    /// Text that is neither a Python value nor a list of ints.
    pub(super) fn unquoted(&self, source: &Source) -> Result<Datum> {
        let text = source.text().trim();
        let (has_lines, is_sequence) =
            (text.contains('\n'), self.expected.kind() == Kind::Sequence);
        let has_numbers =
            [self.expected.item(), self.expected.item().item()].contains(&&Type::Number);
        if is_sequence && !has_numbers && (has_lines || self.has_rows()) {
            return self.strings(source);
        } else if !self.may_be_string() || has_numbers {
            return Err(self.unfit(text));
        }
        let has_lines_itself =
            matches!(self.expected, Type::Str(text) if text.alphabet.contains(&'\n'));
        if has_lines && !has_lines_itself || is_sequence && normalize(text).contains(',') {
            return Err(self.ambiguous(source, "could be one string, or a tuple of strings"));
        }
        Ok(self.bare(source.text()))
    }

    fn unfit(&self, text: &str) -> Error {
        let (wanted, example) = match self.expected {
            Type::Bool => ("a bool", "`True` or `False`"),
            Type::Number => ("a number", "one such as 5 or 10**6"),
            Type::Verdict => ("a verdict", "`WIN`, `LOSS`, `DRAW`, `FIRST_WINS` or `SECOND_WINS`"),
            Type::Dict(_) => ("a dict", "one as in Python, such as '{1: 2, 3: 4}'"),
            _ => ("a list", "the items with commas between them"),
        };
        let text = text.lines().next().unwrap_or(text);
        Error::input(format!("`{}` is used as {wanted}, which `{text:.40}` is not", self.name))
            .with_help(format!("give {example}"))
    }

    /// Lines such as `010`, which are ints only if nothing suggests the rows of a grid.
    pub(super) fn refuse_digit_rows(&self, source: &Source) -> Result<()> {
        let (lines, width) = (|| pieces(source), pieces(source).next().map_or(0, str::len));
        let is_row =
            |line: &str| line.len() == width && line.bytes().all(|byte| byte.is_ascii_digit());
        if source.text().trim().contains('\n')
            && width > 1
            && lines().all(is_row)
            && (self.has_rows() || lines().any(|line| line.starts_with('0')))
        {
            return Err(self.ambiguous(source, "could hold ints, strings or rows of digits"));
        }
        Ok(())
    }

    fn strings(&self, source: &Source) -> Result<Datum> {
        let bytes = pieces(source).count() * (size_of::<Datum>() + 48) + source.text().len();
        let _memory = self.budget.reserve(bytes as u64, "the list")?;
        let rows: Vec<_> = pieces(source).collect();
        let is_number = |row: &&str| looks_numeric(row) && !self.has_string_items();
        let has_count = rows.len() > 1
            && rows[0].parse() == Ok(rows.len() - 1)
            && rows[0].len() != rows[1].len();
        let doubt = if has_count {
            "starts with what could be a row, or the count of the rest"
        } else if rows.iter().any(|row| row.is_empty() || row.contains([' ', '\t', ',', '\'', '"']))
        {
            "has a gap, comma or quote that may or may not be part of a row"
        } else if rows.iter().all(is_number) {
            "could hold numbers or strings"
        } else {
            return Ok(Datum::Tuple(rows.iter().map(|row| self.bare(row)).collect()));
        };
        Err(self.ambiguous(source, doubt))
    }

    fn ambiguous(&self, source: &Source, doubt: &str) -> Error {
        Error::input(format!("{} {doubt}", source.name())).with_help(format!(
            "write `{}` as in Python, such as ('110', '100') or ((1, 1, 0), (1, 0, 0))",
            self.name
        ))
    }
}

/// The lines that are not blank, or the parts of a single line between commas or else spaces.
fn pieces(source: &Source) -> impl Iterator<Item = &str> {
    let text = source.text().trim();
    let has_commas = !text.contains('\n') && text.contains([',', '，']);
    let has_lines = text.contains('\n');
    let separates = move |c: char| match (has_lines, has_commas) {
        (true, _) => c == '\n',
        (_, true) => c == ',' || c == '，',
        _ => c.is_whitespace(),
    };
    text.split_terminator(separates)
        .map(str::trim)
        .filter(move |piece| has_commas || !piece.is_empty())
}
