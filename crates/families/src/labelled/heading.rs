//! What stands above the edges of a list: Excel's `sep=` line, a title, and the columns' names.

use winnable_core::Result;

use super::columns::{named_ends, remaining_ends};
use super::fields::{self, DELIMITERS, is_numeric, unquoted};
use super::file::{File, comment, lines, shown};

/// A heading, with its title, is looked for in this many lines.
const HEADING_LINES: usize = 5;
const MOST_COLUMNS: usize = 1000;

pub(super) struct Heading<'a> {
    /// The text below it.
    pub body: &'a str,
    /// If there is one, the body is CSV.
    pub delimiter: Option<u8>,
    pub columns: Option<Columns>,
    pub titles: Vec<&'a str>,
}

pub(super) struct Columns {
    pub names: Vec<String>,
    pub ends: [usize; 2],
}

/// A line that may be the heading, cut into names.
struct Candidate<'a> {
    line: &'a str,
    delimiter: Option<u8>,
    names: Vec<String>,
}

pub(super) fn read(file: File) -> Result<Heading> {
    let (body, delimiter) = separator_line(file);
    let top: Vec<_> = lines(body).take(HEADING_LINES).collect();
    let mut heading = Heading { body, delimiter, columns: None, titles: Vec::new() };
    let candidates: Vec<_> = top.iter().map(|line| Candidate::new(file, line, delimiter)).collect();
    for (index, candidate) in candidates.iter().enumerate() {
        if let Some(ends) = candidate.ends(file)
            && top[..index].iter().all(|title| !could_be_edge(file, title, candidate.line))
        {
            return Ok(candidate.heading(file, ends, &top[..index]));
        }
    }
    // Whatever their language, words above nothing but numbers are no edges.
    let are_numbers =
        |line: &str| fields::of(file, line).iter().take(2).all(|field| is_numeric(field));
    let are_words =
        |line: &&&str| !fields::of(file, line).iter().take(2).any(|field| is_numeric(field));
    let words = top.iter().take_while(are_words).count();
    if (1..top.len()).contains(&words) && lines(body).skip(words).all(are_numbers) {
        let (last, first_row) = (&candidates[words - 1], &candidates[words]);
        if last.names.len() == first_row.names.len() && last.filled() > 2 {
            return Err(file
                .error(last.line, "the heading does not say which two columns hold an edge's ends")
                .with_help("call them `source` and `target`"));
        }
        (heading.body, heading.titles) = (file.after(last.line), top[..words].into());
    } else if let Some(first) = candidates.first()
        && let Some(named) = first.commented_heading(file)
    {
        return Ok(named);
    }
    Ok(heading)
}

impl Heading<'_> {
    /// What is not part of the graph.
    pub fn notes(&self, file: File) -> Vec<String> {
        let mut notes: Vec<_> = self.titles.iter().map(|line| file.title_note(line)).collect();
        if let Some(Columns { names, ends }) = &self.columns {
            let last = names.iter().rposition(|name| !name.is_empty()).unwrap_or(0);
            let others = (0..=last).filter(|column| !ends.contains(column)).map(|column| {
                match &*names[column] {
                    "" => (column + 1).to_string(),
                    name => shown(name),
                }
            });
            let others = others.collect::<Vec<_>>().join(", ");
            let [a, b] = ends.map(|column| shown(&names[column]));
            notes.extend(
                (!others.is_empty())
                    .then(|| format!("edges join the columns {a} and {b}; ignored: {others}")),
            );
        }
        notes
    }
}

/// The text below a line such as `sep=;`, and that separator.
fn separator_line(file: File<'_>) -> (&str, Option<u8>) {
    let first = file.text.trim_ascii_start().lines().next().unwrap_or(file.text);
    match first.trim_start_matches('"').as_bytes().split_at_checked(4) {
        Some((key, &[delimiter, ref padding @ ..]))
            if key.eq_ignore_ascii_case(b"sep=")
                && padding.iter().all(|byte| b"\",; ".contains(byte)) =>
        {
            (file.after(first), Some(delimiter).filter(|&byte| byte != b' '))
        }
        _ => (file.text, None),
    }
}

/// Whether a line above a heading has a word that is a label below it.
fn could_be_edge(file: File, title: &str, heading: &str) -> bool {
    let words = fields::of(file, title);
    words.len() == 2 && (words.iter().all(|word| is_numeric(word)) || recurs(file, heading, &words))
}

/// Whether any of `labels` is a field below `line`, other than in a repeat of it.
fn recurs(file: File, line: &str, labels: &[&str]) -> bool {
    let below = file.after(line);
    labels.iter().filter(|label| below.contains(**label)).any(|label| {
        let mut others = lines(below).filter(|other| other.contains(label) && *other != line);
        others.any(|other| fields::of(file, other).contains(label))
    })
}

impl<'a> Candidate<'a> {
    fn new(file: File<'a>, line: &'a str, stated: Option<u8>) -> Self {
        // An empty first name may be all that a leading tab shows.
        let whole = file.starting_at(line).lines().next().unwrap_or(line);
        Self::of_text(file, line, whole, stated)
    }

    fn of_text(file: File<'a>, line: &'a str, text: &'a str, stated: Option<u8>) -> Self {
        let cut = |delimiter: u8| {
            let mut reader = fields::csv_reader(text, delimiter);
            let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
            let names = record.iter().take(MOST_COLUMNS).map(|name| unquoted(name.trim()).into());
            Self { line, delimiter: Some(delimiter), names: names.collect() }
        };
        let found = || {
            DELIMITERS
                .iter()
                .filter(|&&c| text.contains(c))
                .map(|&c| cut(c as u8))
                .find(|cut| cut.filled() > 1)
        };
        stated.map(cut).or_else(found).unwrap_or_else(|| {
            let names =
                fields::of(file, text.trim()).into_iter().take(MOST_COLUMNS).map(Into::into);
            Self { line, delimiter: None, names: names.collect() }
        })
    }

    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    /// The columns of the ends, if this is a heading.
    fn ends(&self, file: File) -> Option<[usize; 2]> {
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        // What pandas writes for columns that have no names.
        if names == ["", "0", "1"] && file.after(self.line).starts_with('0') {
            return Some([1, 2]);
        }
        if names.iter().any(|name| is_numeric(name) || name.starts_with('{')) {
            return None;
        }
        let next = lines(file.after(self.line)).next().unwrap_or("");
        let row = fields::of(file, next);
        // The rows of a matrix start with the names of its columns.
        let is_side = |field: &&str| names.iter().any(|name| name.eq_ignore_ascii_case(field));
        let heads_numbers = row.iter().any(|field| is_numeric(field)) && !row.iter().any(is_side);
        let is_wide = self.filled() > 2 || (names.first() == Some(&"") && row.len() > 2);
        let ends = named_ends(&names).or_else(|| {
            remaining_ends(&names).filter(|_| is_wide && heads_numbers && self.fits(file, next))
        })?;
        (is_wide || !recurs(file, self.line, &ends.map(|column| names[column]))).then_some(ends)
    }

    /// Whether the next line is cut as this one is.
    fn fits(&self, file: File<'a>, next: &'a str) -> bool {
        let next = Self::new(file, next, None);
        (next.delimiter, next.names.len()) == (self.delimiter, self.names.len())
    }

    /// The heading in a comment just above this first row, as NumPy and SNAP write it.
    fn commented_heading(&self, file: File<'a>) -> Option<Heading<'a>> {
        let line = file.before(self.line).lines().next_back()?.trim_ascii();
        let above = Self::of_text(file, line, comment(line)?, self.delimiter);
        let names: Vec<_> = above.names.iter().map(String::as_str).collect();
        let is_needed = names.len() > 2 && names.len() == self.names.len();
        let ends = named_ends(&names).filter(|&[a, b]| is_needed && b == a + 1)?;
        let is_prose =
            above.delimiter.is_none() && remaining_ends(&names).is_none() && ends != [0, 1];
        (!is_prose).then(|| above.heading(file, ends, &[]))
    }

    fn heading(&self, file: File<'a>, ends: [usize; 2], titles: &[&'a str]) -> Heading<'a> {
        let columns = Some(Columns { names: self.names.clone(), ends });
        let body = file.after(self.line);
        Heading { body, delimiter: self.delimiter, columns, titles: titles.into() }
    }
}
