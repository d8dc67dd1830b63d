//! The rows of an edge list, each as an edge or a lone vertex.

use std::ops::ControlFlow;

use smallvec::SmallVec;
use winnable_core::Result;

use super::fields::{self, is_numeric, unquoted};
use super::file::{File, comment, lines, shown};
use super::heading::{Columns, Heading};

#[derive(Clone, Copy)]
pub(super) enum Row<'a> {
    Vertex(&'a str),
    Edge(&'a str, &'a str),
}

/// What the rows held besides labels.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    /// Every edge has a weight, or none has.
    pub weights: Option<bool>,
    /// NetworkX writes an edge's attributes last, even if there are none.
    pub braces: bool,
    attributes: bool,
}

impl Extras {
    pub fn note(self) -> Option<&'static str> {
        match (self.weights, self.attributes) {
            (Some(true), _) => {
                Some("the third field of each edge is taken for a weight, and ignored")
            }
            (_, true) => Some("the attributes of the edges are ignored"),
            _ => None,
        }
    }
}

/// Shows `visit` each row of `body`, after the text that it came from.
pub(super) fn each<'a>(
    file: File<'a>,
    heading: &Heading,
    body: &'a str,
    mut visit: impl FnMut(&'a str, Row) -> Result<ControlFlow<()>>,
) -> Result<Extras> {
    let is_type = |name: &String| name.eq_ignore_ascii_case("type");
    let types = heading.columns.as_ref().and_then(|columns| columns.names.iter().position(is_type));
    let mut reader = Reader { file, extras: Extras::default(), types };
    let mut take = |text: &'a str, fields: &[&str]| {
        let row = match &heading.columns {
            Some(columns) => reader.by_name(text, fields, columns)?,
            None => reader.by_place(text, fields)?,
        };
        row.map_or(Ok(ControlFlow::Continue(())), |row| visit(text, row))
    };
    if let Some(delimiter) = heading.delimiter {
        each_record(file, body, delimiter, take)?;
    } else {
        let mut fields = Vec::new();
        for line in lines(body) {
            fields::split(file, line, &mut fields)?;
            if take(line, &fields)?.is_break() {
                break;
            }
        }
    }
    Ok(reader.extras)
}

/// Reads CSV, in which people may still have typed comments and spaces.
fn each_record<'a>(
    file: File<'a>,
    body: &'a str,
    delimiter: u8,
    mut take: impl FnMut(&'a str, &[&str]) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (mut reader, mut record) = (fields::csv_reader(body, delimiter), csv::StringRecord::new());
    let may_comment = body.contains(['#', '%', '/', '`']);
    let mut start = 0;
    while reader.read_record(&mut record).expect("any text is CSV, when rows may differ in length")
    {
        let end = reader.position().byte() as usize;
        let text = body[std::mem::replace(&mut start, end)..end].trim_ascii();
        if record.as_slice().contains('\n') && text.matches('"').count() % 2 == 1 {
            return Err(file.error(text, "a quote is not closed"));
        }
        if may_comment && lines(text).next().is_none() {
            let is_label =
                comment(text).is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            if is_label && record.len() > 1 {
                return Err(fields::ambiguous_comment(file, text));
            }
            continue;
        }
        if may_comment && let Some(at) = comment_start(file, text)? {
            let indent =
                file.starting_at(text).len() - file.starting_at(text).trim_ascii_start().len();
            let mut reader = fields::csv_reader(&file.starting_at(text)[..indent + at], delimiter);
            record = reader.records().next().and_then(Result::ok).unwrap_or_default();
        }
        let mut fields: SmallVec<[&str; 8]> =
            record.iter().map(|field| unquoted(field.trim_ascii())).collect();
        if let [only] = fields[..]
            && only.contains([' ', ',', ';', '\t', '|'])
            && !text.starts_with('"')
        {
            let delimiter = char::from(delimiter);
            return Err(file
                .error(text, format!("the columns are separated by {delimiter:?}, but not here"))
                .with_help("use one separator throughout, and quote a lone vertex"));
        }
        while fields.last() == Some(&"") {
            fields.pop();
        }
        if take(text, &fields)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn comment_start(file: File, text: &str) -> Result<Option<usize>> {
    let mut quoted = false;
    for (at, byte) in text.bytes().enumerate() {
        quoted ^= byte == b'"';
        if !quoted && byte == b' ' && fields::is_comment(file, text, at + 1)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

struct Reader<'a> {
    file: File<'a>,
    extras: Extras,
    /// Gephi's column that says whether an edge is directed.
    types: Option<usize>,
}

impl Reader<'_> {
    fn by_place<'f>(&mut self, text: &str, fields: &[&'f str]) -> Result<Option<Row<'f>>> {
        let fields = self.without_attributes(fields, 2);
        let has_weight = matches!(fields, [_, _, third] if is_numeric(third));
        match *fields {
            [] => Ok(None),
            [lone] => self.lone(text, lone).map(Some),
            [a, b, ..]
                if (fields.len() == 2 || has_weight)
                    && *self.extras.weights.get_or_insert(has_weight) == has_weight =>
            {
                self.edge(text, a, b).map(Some)
            }
            _ => {
                let weight = if self.extras.weights == Some(true) { " and a weight" } else { "" };
                let count = fields.len();
                let message =
                    format!("expected two labels{weight}, but the line has {count} fields");
                Err(self.file.error(text, message).with_help(
                    "write one edge on each line and quote labels with spaces; or head the columns \
                     `source,target,...`; or write an adjacency list as `a: b c`",
                ))
            }
        }
    }

    fn by_name<'f>(
        &mut self,
        text: &str,
        fields: &[&'f str],
        Columns { names, ends }: &Columns,
    ) -> Result<Option<Row<'f>>> {
        let fields = self.without_attributes(fields, names.len());
        let field = |column: usize| fields.get(column).copied().unwrap_or("");
        if fields.len() > names.len() {
            let (columns, count) = (names.len(), fields.len());
            let message =
                format!("the heading names {columns} columns, but the line has {count} fields");
            let help = "name every column, and quote a label that holds the separator";
            return Err(self.file.error(text, message).with_help(help));
        }
        if self.types.is_some_and(|column| field(column).eq_ignore_ascii_case("directed")) {
            return Err(self.file.directed(text).note("the column `Type` says so"));
        }
        let is_rule = |field: &&str| field.bytes().all(|byte| b"-:".contains(&byte));
        let holds_more = || (ends[1]..fields.len()).any(|column| !field(column).is_empty());
        match ends.map(field) {
            // An empty row, or the rule of a table in Markdown.
            _ if fields.iter().all(is_rule) => Ok(None),
            [a, b] if a == names[ends[0]] && b == names[ends[1]] && !is_numeric(a) => Ok(None),
            [a, ""] if !a.is_empty() && !holds_more() => self.lone(text, a).map(Some),
            [a, b] if a.is_empty() || b.is_empty() => {
                let empty = &names[ends[usize::from(!a.is_empty())]];
                Err(self.file.error(text, format!("the column {} is empty", shown(empty))))
            }
            [a, b] => self.edge(text, a, b).map(Some),
        }
    }

    fn without_attributes<'s, 'f>(
        &mut self,
        fields: &'s [&'f str],
        columns: usize,
    ) -> &'s [&'f str] {
        match fields {
            [rest @ .., last] if rest.len() == columns && last.starts_with('{') => {
                self.extras.braces = true;
                self.extras.attributes |= *last != "{}";
                rest
            }
            _ => fields,
        }
    }

    fn edge<'f>(&self, text: &str, a: &'f str, b: &'f str) -> Result<Row<'f>> {
        if a.is_empty() || b.is_empty() || b == "{}" {
            return Err(self.file.error(text, "an edge lacks one of its ends"));
        }
        Ok(Row::Edge(a, b))
    }

    fn lone<'f>(&self, text: &str, label: &'f str) -> Result<Row<'f>> {
        let is_joined = label.trim_matches('-').contains(['-', ':', '→', '>', '/']);
        if is_joined && !text.starts_with('"') {
            let help = "put a space or a comma between an edge's ends, or quote a lone vertex";
            return Err(self
                .file
                .error(text, "this could be an edge or one vertex")
                .with_help(help));
        }
        Ok(Row::Vertex(label))
    }
}
