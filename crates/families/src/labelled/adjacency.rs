//! Adjacency lists: on each line a vertex and then its neighbours.

use winnable_core::{Budget, Result};

use super::fields::{self, unquoted};
use super::file::{File, lines};
use super::graph::{Builder, Labelled};

const NOTE: &str = "each line is taken for a vertex and its neighbours";

/// Whether the file's name says what it is, or a colon follows the first vertex of every line.
pub(super) fn is_marked(file: File) -> bool {
    file.name.ends_with(".adjlist") || file.lines().all(|line| at_colon(line).is_some())
}

pub(super) fn read(file: File, budget: &Budget) -> Result<Labelled> {
    let (mut builder, mut fields) = (Builder::new(budget), Vec::new());
    for line in file.lines() {
        let (vertex, neighbours) = match at_colon(line) {
            Some((vertex, rest)) => {
                fields::split(file, rest, &mut fields)?;
                (vertex, &fields[..])
            }
            None => {
                fields::split(file, line, &mut fields)?;
                let Some((&vertex, neighbours)) = fields.split_first() else { continue };
                (vertex, neighbours)
            }
        };
        builder.vertex(vertex)?;
        for neighbour in neighbours {
            if neighbour.contains(['{', '(', ':']) && !line.contains('"') {
                return Err(file.error(line, "expected only the labels of neighbours"));
            }
            builder.edge(vertex, neighbour)?;
        }
    }
    builder.finish()
}

/// The graph, if the lines can hardly be anything else: every vertex starts exactly one of them,
/// and each edge is listed at both ends, or at one end as NetworkX does.
pub(super) fn read_if_closed(file: File, body: &str, budget: &Budget) -> Result<Option<Labelled>> {
    let (mut builder, mut fields) = (Builder::new(budget), Vec::new());
    let (mut has_lone, mut has_long) = (false, false);
    for (count, line) in lines(body).enumerate() {
        let is_cut = fields::split(file, line, &mut fields).is_ok() && !fields.is_empty();
        if !is_cut || builder.vertex(fields[0])? as usize != count {
            return Ok(None);
        }
        has_lone |= fields.len() == 1;
        has_long |= fields.len() > 2;
    }
    let vertices = builder.names.len();
    for line in lines(body).filter(|_| has_long) {
        fields::split(file, line, &mut fields)?;
        let start = builder.edges.len();
        fields[1..].iter().try_for_each(|neighbour| builder.edge(fields[0], neighbour))?;
        let row = &mut builder.edges[start..];
        row.sort_unstable();
        if !row.is_sorted_by(|a, b| a < b) || builder.names.len() > vertices {
            return Ok(None);
        }
    }
    let listed = builder.edges.len();
    let graph = builder.finish()?;
    let edges = graph.graph.edge_count();
    let is_closed = has_long && (listed == 2 * edges || (has_lone && listed == edges));
    Ok(is_closed.then(|| graph.noting([NOTE])))
}

/// `a: b c` as `a` and `b c`.
fn at_colon(line: &str) -> Option<(&str, &str)> {
    let (vertex, rest) = line.split_once(':')?;
    let is_label = !vertex.is_empty() && !vertex.contains([',', ';', '\t', '{', '"']);
    let is_spaced = rest.is_empty() || rest.starts_with([' ', '\t']);
    let is_list = !rest.contains(':') && !vertex.trim().contains(' ');
    (is_label && is_list && (is_spaced || !vertex.is_ascii() || rest.contains([' ', ','])))
        .then(|| (unquoted(vertex.trim()), rest.trim()))
}
