//! Signs that a text which reads as an edge list means something else.

use std::collections::{HashMap, HashSet};

use winnable_core::{Error, Result};

use super::fields::{self, is_numeric};
use super::file::{File, comment, shown};
use super::graph::Builder;
use super::names::number;
use super::rows::Extras;

/// A row's text and its ends. A lone vertex is both.
type Row<'a> = (&'a str, (u32, u32));

pub(super) struct Listing<'a> {
    pub file: File<'a>,
    pub list: &'a Builder,
    /// How many rows are lone vertices, and whether the first is.
    pub lone: usize,
    pub starts_lone: bool,
    pub first: Row<'a>,
    pub last: Row<'a>,
    pub extras: Extras,
}

impl Listing<'_> {
    pub fn check(&self, is_headed: bool) -> Result<()> {
        if !self.list.names.all_numbers {
            self.check_labels(is_headed)?;
        }
        if !is_headed && self.could_be_heading() {
            let line = self.first.0;
            let message =
                format!("{} could be a heading, a count or part of the graph", shown(line));
            return Err(self.file.error(line, message).with_help(
                "start a heading or a count with #; if there is none, add the heading `source,target`",
            ));
        }
        if !is_headed && self.could_be_indexed() {
            let message = "the first column could number the rows, or the third could be weights";
            return Err(self
                .file
                .error(self.first.0, message)
                .with_help("add the heading `id,source,target` or `source,target,weight`"));
        }
        if self.could_be_footer() {
            let line = self.last.0;
            let message = format!("{} could be a closing line or part of the graph", shown(line));
            return Err(self
                .file
                .error(line, message)
                .with_help("remove it, or move it further up"));
        }
        Ok(())
    }

    /// Points out names that differ only in letter case, in a graph small enough to have been typed.
    pub fn twins_note(&self) -> Option<String> {
        const MOST_TYPED: usize = 10_000;
        let (names, mut seen) = (self.list.names.iter().take(MOST_TYPED), HashMap::new());
        let mut words = names.filter(|name| name.chars().count() > 2);
        let (a, b) =
            words.find_map(|name| Some((seen.insert(name.to_lowercase(), name)?, name)))?;
        Some(format!("{} and {} are different vertices", shown(a), shown(b)))
    }

    fn check_labels(&self, is_headed: bool) -> Result<()> {
        let (file, names) = (self.file, &self.list.names);
        let is_bare = |label: &&str| !file.text.contains(&format!("\"{label}\""));
        let at = |label: &str, message: String| match file.text.find(label) {
            Some(start) => file.error(&file.text[start..], message),
            None => Error::input(format!("{}: {message}", file.name)),
        };
        if let Some(label) = names.iter().find(|label| label.contains('\n')) {
            let message = format!("the label {} has several lines", shown(label));
            return Err(at(label, message).with_help("check the quotes"));
        }
        // No edge is listed twice, so labels that are really edges never meet.
        let never_meet = names.len() >= 2 * self.list.edges.len();
        let are_edges = never_meet && !is_headed && !self.extras.braces && are_pairs(names.iter());
        let is_numbers = |label: &&str| label.contains(' ') && label.split(' ').all(is_numeric);
        let odd = match are_edges {
            true => names.iter().next(),
            false => names.iter().find(is_numbers).filter(|_| names.iter().any(is_numeric)),
        };
        if let Some(label) = odd.filter(is_bare) {
            return Err(at(label, format!("{} could be one label or several", shown(label)))
                .with_help("write one edge on each line with one separator, or quote the label"));
        }
        // Where a label starts like a comment, so may a line that is none.
        if names.iter().any(|label| comment(label).is_some()) {
            let is_tight = |line: &&str| {
                comment(line).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
            };
            if let Some(line) = file.text.lines().map(str::trim_ascii).find(is_tight) {
                return Err(fields::ambiguous_comment(file, line));
            }
        }
        Ok(())
    }

    /// Whether the first row stands apart from the rest of the graph, and looks unlike it.
    fn could_be_heading(&self) -> bool {
        let (names, (text, (a, b))) = (&self.list.names, self.first);
        let others = || names.iter().skip(1 + usize::from(a != b));
        let own_edges = usize::from(!self.starts_lone);
        let lists_every_vertex = self.lone >= names.len();
        if self.starts_lone && is_numeric(names.name(a)) {
            // A count of edges or of test cases.
            return !lists_every_vertex && self.lone <= 2 && !self.list.edges.is_empty();
        }
        let is_surely_edge = own_edges == 1
            && (self.extras.braces || text.starts_with(['(', '[']) || text.contains(" -"));
        if is_surely_edge || others().next().is_none() || self.list.edges.len() == own_edges {
            return false;
        }
        if self.is_only_word(a, own_edges) {
            return true;
        }
        let labels = [names.name(a), names.name(b)];
        let is_weighted = own_edges == 1 && self.extras.weights == Some(true);
        let is_like = |label: &str| others().any(|other| are_alike(label, other));
        // Among disjoint edges, the first stands no more apart than the others.
        let is_typical =
            !text.contains(fields::DELIMITERS) && names.len() == 2 * self.list.edges.len();
        !is_weighted
            && !is_typical
            && !labels.into_iter().any(is_numeric)
            && self.edges_at(a, b) == own_edges
            && (labels == ["u", "v"] || !labels.into_iter().all(is_like))
    }

    /// Whether CSV of three numbers has 0, 1, 2, ... down its first column, and is no plain path.
    fn could_be_indexed(&self) -> bool {
        let Builder { names, edges, .. } = self.list;
        let is_weighted = self.extras.weights == Some(true);
        let is_path = || edges.windows(2).all(|pair| pair[0].1 == pair[1].0);
        let counts_from =
            |first| (first..).zip(edges).all(|(row, &(a, _))| number(names.name(a)) == Some(row));
        let third_is_whole = || {
            fields::of(self.file, self.first.0).get(2).is_some_and(|third| number(third).is_some())
        };
        is_weighted
            && edges.len() > 1
            && self.first.0.contains(',')
            && (counts_from(0) || counts_from(1))
            && !is_path()
            && third_is_whole()
    }

    /// A total, or the `0 0` that ends a judge's input.
    fn could_be_footer(&self) -> bool {
        const TOTALS: [&str; 6] = ["total", "sum", "count", "合计", "总计", "总数"];
        let (text, (a, b)) = self.last;
        let (label, is_edge) = (self.list.names.name(a), self.list.edges.last() == Some(&(a, b)));
        let is_end_mark = a == b && ["0", "-1"].contains(&label) && (is_edge || label == "-1");
        let is_total = |word: &&str| {
            TOTALS.iter().any(|total| word.trim_end_matches(':').eq_ignore_ascii_case(total))
        };
        let is_new = || self.edges_at(a, a) == usize::from(is_edge);
        // A total may also stand in a column that holds no labels.
        let total = fields::of(self.file, text).first().copied().filter(is_total);
        text.as_ptr() != self.first.0.as_ptr()
            && (total.is_some_and(|word| word != label || is_new())
                || (is_end_mark && is_new())
                || self.is_only_word(a, usize::from(is_edge)))
    }

    /// Whether all other labels are numbers, and this one has only its own row.
    fn is_only_word(&self, v: u32, own_edges: usize) -> bool {
        let names = &self.list.names;
        let word = names.name(v);
        !is_numeric(word)
            && (word.len() > 1 || ["n", "N"].contains(&word))
            && names.len() > 2
            && names.iter().all(|label| label == word || is_numeric(label))
            && self.edges_at(v, v) == own_edges
    }

    fn edges_at(&self, a: u32, b: u32) -> usize {
        self.list.edges.iter().filter(|(x, y)| [a, b].contains(x) || [a, b].contains(y)).count()
    }
}

/// Whether the labels could be edges: `(1, 2)`, `1-2`, or `ann bob` beside `bob cy`.
fn are_pairs<'a>(labels: impl Iterator<Item = &'a str>) -> bool {
    let (mut ends, mut are_short, mut meet) = (HashSet::new(), true, false);
    for label in labels {
        let inside = label.trim_matches(['(', ')', '[', ']']);
        let parts = inside.split([' ', ',', '-', '>', ':']).filter(|part| !part.is_empty());
        let [a, b] = parts.collect::<Vec<_>>()[..] else { return false };
        let is_short = |part: &str| is_numeric(part) || part.chars().count() == 1;
        are_short &= inside != label || (is_short(a) && is_short(b));
        meet = meet || !(ends.insert(a) && ends.insert(b));
    }
    are_short || meet
}

/// Single letters of one case, or the same text with other digits, as `v1` and `v20` are.
fn are_alike(a: &str, b: &str) -> bool {
    let stem = |label: &str| label.replace(|c: char| c.is_ascii_digit(), "");
    match (a.as_bytes(), b.as_bytes()) {
        ([a], [b]) => b.is_ascii_alphabetic() && a.is_ascii_lowercase() == b.is_ascii_lowercase(),
        _ => stem(a) != a && stem(a) == stem(b),
    }
}
