//! Formats that declare their counts and number the vertices from 1.
//!
//! DIMACS has `p edge n m`, then `e u v` for each edge. PACE's variant leaves out the `e`. Matrix
//! Market has a banner, then `n n m`, then the row and column of each entry.

use winnable_core::{Budget, Reservation, Result};

use super::fields::is_numeric;
use super::file::{File, comment};
use super::graph::{Labelled, Labels};

const WEIGHTS: &str = "the weights are ignored";

fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split([' ', '\t', ',']).filter(|word| !word.is_empty())
}

/// The lines of DIMACS that are not comments.
fn statements(file: File<'_>) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.starts_with('c') || words(line).next() != Some("c"))
}

pub(super) fn is_dimacs(file: File) -> bool {
    statements(file).next().is_some_and(|line| {
        let words: Vec<_> = words(line).take(4).collect();
        matches!(words[..], ["p", _, _, _] | ["p", "edge" | "edges" | "col", _])
            && words[2].starts_with(|c: char| c.is_ascii_digit())
            && !is_numeric(words[1])
    })
}

pub(super) fn dimacs(file: File, budget: &Budget) -> Result<Labelled> {
    let mut lines = statements(file);
    let problem = lines.next().expect("it is DIMACS");
    let counts: Vec<_> = words(problem).skip(2).map(str::parse::<u32>).collect();
    let [Ok(vertices), Ok(declared)] = counts[..] else {
        return Err(file.error(problem, "expected `p edge VERTICES EDGES`, with two counts"));
    };
    let (mut list, mut meter) = (Edges::new(file, vertices, budget), budget.meter());
    let mut has_arcs = false;
    for line in lines {
        meter.tick(8)?;
        match line.as_bytes() {
            // The weight of a vertex.
            [b'n', b' ' | b'\t', ..] => list.has_weights = true,
            [kind @ (b'e' | b'a'), ..] => {
                has_arcs |= *kind == b'a';
                list.add(&line[1..])?;
            }
            _ => drop(list.add(line)?),
        }
    }
    if has_arcs {
        list.require_symmetry(problem)?;
    }
    let read = list.finish(budget)?;
    // Published files count an edge once or twice, however often they list it.
    let (listed, distinct) = (list.edges.len(), read.graph.edge_count());
    if ![listed, distinct, 2 * distinct].contains(&(declared as usize)) {
        return Err(
            file.error(problem, format!("{declared} edges are declared, but {listed} follow"))
        );
    }
    Ok(read)
}

pub(super) fn matrix_market_banner(file: File<'_>) -> Option<&str> {
    let line = file.text.trim_ascii_start().lines().next()?;
    let first = words(line.strip_prefix('%')?.trim_start_matches('%')).next()?;
    first.eq_ignore_ascii_case("MatrixMarket").then_some(line)
}

pub(super) fn matrix_market(file: File, banner: &str, budget: &Budget) -> Result<Labelled> {
    let says = |word: &str| words(banner).any(|said| said.eq_ignore_ascii_case(word));
    let mut lines = file.lines();
    let size = lines.next().expect("the file is not empty");
    let counts: Vec<_> = words(size).map(str::parse::<u32>).collect();
    let (vertices, declared) = match counts[..] {
        [Ok(rows), Ok(columns), Ok(entries)] if rows == columns && says("coordinate") => {
            (rows, entries as usize)
        }
        _ => {
            return Err(
                file.error(size, "expected a square matrix in coordinates, as `N N ENTRIES`")
            );
        }
    };
    let (mut list, mut meter, mut listed) = (Edges::new(file, vertices, budget), budget.meter(), 0);
    for line in lines {
        meter.tick(8)?;
        listed += 1;
        // A zero that happens to be stored is no edge.
        if list.add(line)?.is_some_and(|weight| weight.parse() == Ok(0.0)) {
            list.edges.pop();
        }
    }
    if listed != declared {
        return Err(
            file.error(size, format!("{declared} entries are declared, but {listed} follow"))
        );
    } else if !says("symmetric") {
        list.require_symmetry(banner)?;
    }
    list.finish(budget)
}

struct Edges<'a> {
    file: File<'a>,
    vertices: u32,
    edges: Vec<(u32, u32)>,
    has_weights: bool,
    memory: Reservation,
}

impl<'a> Edges<'a> {
    fn new(file: File<'a>, vertices: u32, budget: &Budget) -> Self {
        let memory = budget.reservation("the list of edges");
        Self { file, vertices, edges: Vec::new(), has_weights: false, memory }
    }

    /// Adds the edge `u v` or `u v weight`, and returns the weight.
    fn add<'l>(&mut self, line: &'l str) -> Result<Option<&'l str>> {
        let (file, vertices, mut words) = (self.file, self.vertices, words(line));
        let malformed = || file.error(line, "expected an edge: two vertices, and at most a weight");
        let mut end = || match words.next().map(str::parse::<u32>) {
            Some(Ok(v)) if (1..=vertices).contains(&v) => Ok(v - 1),
            Some(Ok(v)) => Err(file.error(line, format!("vertex {v} is not from 1 to {vertices}"))),
            _ => Err(malformed()),
        };
        self.memory.make_room(&mut self.edges, 1)?;
        self.edges.push((end()?, end()?));
        let mut rest = words.take_while(|word| comment(word).is_none());
        let weight = rest.next();
        if weight.is_some_and(|weight| !is_numeric(weight) || rest.next().is_some()) {
            return Err(malformed());
        }
        self.has_weights |= weight.is_some();
        Ok(weight)
    }

    /// Arcs make an undirected graph only if each is there both ways.
    fn require_symmetry(&mut self, line: &str) -> Result<()> {
        self.edges.sort_unstable();
        match self.edges.iter().find(|&&(a, b)| self.edges.binary_search(&(b, a)).is_err()) {
            Some((a, b)) => {
                let (a, b) = (a + 1, b + 1);
                Err(self
                    .file
                    .directed(line)
                    .note(format!("`{a} {b}` is listed, but not `{b} {a}`")))
            }
            None => Ok(()),
        }
    }

    fn finish(&self, budget: &Budget) -> Result<Labelled> {
        let labels = Labels::Numbers { first: 1 };
        let graph = Labelled::new(self.vertices as usize, &self.edges, labels, budget)?;
        Ok(graph.noting(self.has_weights.then_some(WEIGHTS)))
    }
}
