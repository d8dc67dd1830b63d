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
    let row_each =
        extras.weights == Some(true) && builder.edges.len() + lone == builder.names.len();
    Ok((with_whole_numbers(file, builder, budget)?.finish()?.noting(extras.note()), row_each))
}

/// Makes `1.0` and `1` one vertex, since pandas writes a column with gaps as floats.
fn with_whole_numbers(file: File, list: Builder, budget: &Budget) -> Result<Builder> {
    let names = &list.names;
    let twin = |name: &str| names.find(&whole_decimal(name)?.to_string());
    let Some(decimal) =
        (!names.all_numbers).then(|| names.iter().find(|name| twin(name).is_some())).flatten()
    else {
        return Ok(list);
    };
    let (mut merged, mut vertices) = (Builder::new(budget), Vec::new());
    let _memory = budget.reserve(4 * names.len() as u64, "the list of labels")?;
    for name in names.iter() {
        let Some(whole) = number(name).or_else(|| whole_decimal(name)) else {
            let (name, twin) = (file.name, names.name(twin(decimal).expect("it was found")));
            return Err(Error::input(format!(
                "{name}: {} and {} could be one vertex or two",
                shown(decimal),
                shown(twin)
            ))
            .with_help("spell them alike, or rename one"));
        };
        vertices.push(merged.vertex(&whole.to_string())?);
    }
    let mut list = list;
    list.edges
        .iter_mut()
        .for_each(|(a, b)| (*a, *b) = (vertices[*a as usize], vertices[*b as usize]));
    list.names = merged.names;
    Ok(list)
}
