//! Edge lists: two labels on each line, perhaps below a heading or a line of counts.

use std::ops::ControlFlow;

use winnable_core::{Budget, Error, Result};

use super::doubts::Listing;
use super::file::{File, shown};
use super::graph::{Builder, Labelled};
use super::heading::{self, Heading};
use super::names::{number, whole_decimal};
use super::rows::{self, Row};
use super::{adjacency, counts};

pub(super) fn read(file: File, budget: &Budget) -> Result<Labelled> {
    let heading = heading::read(file)?;
    let as_adjacency = || match heading.columns {
        Some(_) => Ok(None),
        None => adjacency::read_if_closed(file, heading.body, budget),
    };
    let graph = match edges(file, &heading, budget) {
        Ok((graph, false)) => graph,
        Ok((graph, true)) => as_adjacency()?.unwrap_or(graph),
        Err(error) if error.is_limit() => return Err(error),
        Err(error) => as_adjacency()?.ok_or(error)?,
    };
    Ok(graph.noting(heading.notes(file)))
}

/// The graph, and whether its weights could be neighbours in an adjacency list.
fn edges(file: File, heading: &Heading, budget: &Budget) -> Result<(Labelled, bool)> {
    if heading.columns.is_none()
        && let Some(graph) = counts::read(file, heading, budget)?
    {
        return Ok((graph, false));
    }
    let (mut builder, mut lone) = (Builder::new(budget), 0);
    let (mut first, mut last) = (None, None);
    let extras = rows::each(file, heading, heading.body, |text, row| {
        let ends = match row {
            Row::Edge(a, b) => {
                builder.edge(a, b).map(|()| builder.edges[builder.edges.len() - 1])?
            }
            Row::Vertex(v) => {
                lone += 1;
                builder.vertex(v).map(|v| (v, v))?
            }
        };
        last = Some((text, ends));
        first = first.or(last.map(|row_and_ends| (row_and_ends, lone > 0)));
        Ok(ControlFlow::Continue(()))
    })?;
    let (Some((first, starts_lone)), Some(last)) = (first, last) else {
        return Err(Error::input(format!("{} holds no graph", file.name)));
    };
    let is_headed = heading.columns.is_some() || !heading.titles.is_empty();
    let listing = Listing { file, list: &builder, lone, first, starts_lone, last, extras };
    listing.check(is_headed)?;
    let twins = listing.twins_note();
    let row_each =
        extras.weights == Some(true) && builder.edges.len() + lone == builder.names.len();
    Ok((
        with_whole_numbers(file, builder, budget)?.finish()?.noting(extras.note()).noting(twins),
        row_each,
    ))
}

/// Reads `1.0` as `1` among whole numbers, since pandas writes a column with gaps as floats.
fn with_whole_numbers(file: File, mut list: Builder, budget: &Budget) -> Result<Builder> {
    let names = &list.names;
    let whole = |name| number(name).or_else(|| whole_decimal(name));
    if names.all_numbers {
        return Ok(list);
    } else if names.iter().any(|name| whole(name).is_none()) {
        let twins = |name| Some((name, names.name(names.find(&whole_decimal(name)?.to_string())?)));
        let Some((a, b)) = names.iter().find_map(twins) else { return Ok(list) };
        let message =
            format!("{}: {} and {} could be one vertex or two", file.name, shown(a), shown(b));
        return Err(Error::input(message).with_help("spell them alike, or rename one"));
    }
    let _memory = budget.reserve(4 * names.len() as u64, "the list of labels")?;
    let mut merged = Builder::new(budget);
    let vertices = names.iter().filter_map(whole).map(|label| merged.vertex(&label.to_string()));
    let vertices = vertices.collect::<Result<Vec<_>>>()?;
    for end in list.edges.iter_mut().flat_map(|(a, b)| [a, b]) {
        *end = vertices[*end as usize];
    }
    list.names = merged.names;
    Ok(list)
}
