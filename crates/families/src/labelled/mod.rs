//! Graphs with labelled vertices: boards, lists of edges, and files.
//!
//! A file is read if it has one sensible meaning, and is otherwise refused with the way out.
//! Whatever it holds besides the graph is named in a note.

mod adjacency;
mod columns;
mod counts;
mod doubts;
mod edge_list;
mod fields;
mod file;
mod graph;
mod graph6;
mod heading;
mod matrix;
mod names;
mod numbered;
mod rows;
#[cfg(test)]
mod tests;

use std::io::Read;

use winnable_core::text::{self, Decoder};
use winnable_core::{Budget, Error, Result};

use file::File;
pub use graph::{Builder, Label, Labelled};

impl Labelled {
    /// Reads a file, in whichever format it is. Errors call it `name`.
    pub fn read(name: &str, input: impl Read, budget: &Budget) -> Result<Self> {
        let (mut decoder, mut bytes) = (Decoder::new(name, input), Vec::new());
        let mut memory = budget.reservation("the graph's file");
        while let Some(chunk) = decoder.next_chunk()? {
            let chunk = text::normalize(chunk);
            memory.make_room(&mut bytes, chunk.len())?;
            bytes.extend_from_slice(chunk.as_bytes());
            budget.progress("bytes", bytes.len() as u64, None)?;
        }
        let text = names::composed(str::from_utf8(&bytes).expect("whole characters were added"));
        let _copy = budget.reserve(
            if text.as_ptr() == bytes.as_ptr() { 0 } else { text.len() as u64 },
            "the graph's file",
        )?;
        let file = File { name, text: &text };
        let Some(first) = file.lines().next() else {
            return Err(Error::input(format!("{name} holds no graph")));
        };
        if let Some(banner) = numbered::matrix_market_banner(file) {
            numbered::matrix_market(file, banner, budget)
        } else if numbered::is_dimacs(file) {
            numbered::dimacs(file, budget)
        } else if let Some(format) = other_format(first) {
            Err(file
                .error(first, format!("this looks like {format}, which cannot be read"))
                .with_help("write one edge on each line, as NetworkX's `write_edgelist` does"))
        } else if graph6::is_graph6(file) {
            graph6::read(file, budget)
        } else if adjacency::is_marked(file) {
            adjacency::read(file, budget)
        } else if let Some(graph) = matrix::read(file, budget)? {
            Ok(graph)
        } else {
            edge_list::read(file, budget)
        }
    }
}

fn other_format(first_line: &str) -> Option<&'static str> {
    let start: String =
        first_line.chars().filter(|&c| c != ' ').take(80).flat_map(char::to_lowercase).collect();
    let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
    // In graph6, brackets are letters.
    let is_nested = starts(&["{", "[{", "[[", "[("]) && start.contains([',', ':']);
    if is_nested || ["[", "{"].contains(&&*start) {
        Some("JSON or a Python value")
    } else if starts(&["<?xml", "<graphml", "<gexf"]) {
        Some("GraphML or GEXF")
    } else if starts(&["graph", "digraph", "strict", "creator\""])
        && start.contains(['{', '[', '"'])
        && !start.contains(['\'', ','])
        && !start.ends_with("{}")
    {
        Some("DOT or GML")
    } else if starts(&["*vertices", "*network", "nodedef>", "leda.graph"]) {
        Some("Pajek, GDF or LEDA")
    } else {
        None
    }
}
