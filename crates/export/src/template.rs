//! Source text that is printed in part. A line `MARK a b | !c` keeps the lines after it if `a` and
//! `b` hold, or `c` does not. A bare mark keeps them always.

pub(crate) struct Template {
    pub text: &'static str,
    pub mark: &'static str,
}

impl Template {
    pub fn select(&self, holds: impl Fn(&str) -> bool) -> String {
        let holds =
            |word: &str| word.strip_prefix('!').map_or_else(|| holds(word), |it| !holds(it));
        let (mut selected, mut is_kept) = (String::new(), false);
        for line in self.text.lines() {
            if let Some(condition) = line.strip_prefix(self.mark) {
                is_kept = condition.split('|').any(|all| all.split_whitespace().all(holds));
            } else if is_kept {
                selected += line;
                selected.push('\n');
            }
        }
        selected
    }

    /// The words of its conditions.
    pub fn conditions(&self) -> impl Iterator<Item = &'static str> {
        self.text.lines().filter_map(|line| line.strip_prefix(self.mark)).flat_map(words)
    }
}

/// Replaces each `$name`, in one pass, so that what is put in stays as it is.
pub(crate) fn fill(text: &str, values: &[(&str, String)]) -> String {
    let mut pieces = text.split('$');
    let mut filled = String::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(|c| !is_word(c)).unwrap_or(piece.len()));
        let (_, value) = values.iter().find(|(it, _)| *it == name).expect("a value for each name");
        filled += value;
        filled += rest;
    }
    filled
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// Cuts C++ or plain Python into pieces, and says of each whether it is a name: one that is not a
/// member, and is in no comment or string.
pub(crate) fn pieces<'t>(text: &'t str, comment: &str) -> Vec<(&'t str, bool)> {
    let (mut pieces, mut rest) = (Vec::<(&str, bool)>::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with(comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if first == '"' || first == '\'' {
            let mut is_escaped = false;
            let end = rest[1..].find(|c| {
                let is_end = c == first && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end
            });
            end.map_or(rest.len(), |end| end + 2)
        } else if is_word(first) {
            rest.find(|c| !is_word(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let is_member = pieces.last().is_some_and(|(last, _)| *last == ".");
        pieces.push((&rest[..length], is_word(first) && !is_member));
        rest = &rest[length..];
    }
    pieces
}

/// The comment that opens a part of the program, after a blank line.
pub(crate) fn section(mark: &str, title: &str) -> String {
    format!("\n{mark} ==== {title} ====\n")
}

/// Comment lines that hold any text. None can end early, or swallow the line after it.
pub(crate) fn comment(mark: &str, text: &str) -> String {
    let line = |line: &str| {
        let is_hidden = |c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let line = line.replace(is_hidden, " ").replace("??", "? ?").replace("??", "? ?");
        let line = line.trim_end();
        // Read as GBK, the last byte of a character may pair with the line's end.
        let is_open = line.ends_with(|c: char| c == '\\' || !c.is_ascii());
        format!("{mark} {line}{}", if is_open { " ." } else { "" }).trim_end().to_owned() + "\n"
    };
    text.lines().map(line).collect()
}
