//! A first line of counts, as contests have: `n m`, or `n` alone.
//!
//! It looks just like an edge, so it counts only if the rest fits it. If the rest nearly fits, as
//! when a start vertex follows the edges, neither reading is safe.

use std::ops::ControlFlow;

use winnable_core::{Budget, Error, Result};

use super::fields;
use super::file::{File, lines, shown};
use super::graph::{Builder, Labelled, Labels};
use super::heading::Heading;
use super::names::number;
use super::rows::{self, Extras, Row};

/// With fewer edges than this, a near fit is as likely to be chance.
const EDGES_TO_DOUBT: usize = 4;

/// The rows below the first line.
#[derive(Default)]
struct Below<'a> {
    edges: usize,
    lone: usize,
    /// The first lone vertex, and how many edges come before it.
    first_lone: Option<(&'a str, usize)>,
    extras: Extras,
}

/// The graph, if its first line gives counts.
pub(super) fn read(file: File, heading: &Heading, budget: &Budget) -> Result<Option<Labelled>> {
    let Some(line) = lines(heading.body).next() else { return Ok(None) };
    let counts: Option<Vec<usize>> =
        fields::of(file, line).iter().map(|field| number(field)?.try_into().ok()).collect();
    let Some(counts @ [_, ..]) = counts.as_deref() else { return Ok(None) };
    let has_names = lines(file.after(line)).next().is_some_and(|next| {
        fields::of(file, next).first().is_some_and(|label| number(label).is_none())
    });
    let counted = Counted { file, heading, line, counts, budget };
    if has_names { counted.named() } else { counted.numbered() }
}

struct Counted<'a> {
    file: File<'a>,
    heading: &'a Heading<'a>,
    line: &'a str,
    counts: &'a [usize],
    budget: &'a Budget,
}

impl<'a> Counted<'a> {
    /// The labels must be among 1..=n, or else among 0..n.
    fn numbered(&self) -> Result<Option<Labelled>> {
        let vertices = self.counts[0];
        let (mut edges, mut memory) = (Vec::new(), self.budget.reservation("the list of edges"));
        let (mut has_zero, mut has_last, mut meter) = (false, false, self.budget.meter());
        let below = self.survey(|row| {
            meter.tick(8)?;
            let mut end = |label| {
                let v = u32::try_from(number(label)?).ok().filter(|&v| v as usize <= vertices)?;
                has_zero |= v == 0;
                has_last |= v as usize == vertices;
                Some(v).filter(|_| !(has_zero && has_last))
            };
            memory.make_room(&mut edges, 1)?;
            Ok(match row {
                Row::Vertex(v) => end(v).is_some(),
                Row::Edge(a, b) => end(a).zip(end(b)).map(|edge| edges.push(edge)).is_some(),
            })
        })?;
        let Some(below) = below else { return Ok(None) };
        let rows = below.edges + below.lone;
        let largest = edges.iter().map(|&(a, b)| a.max(b) as usize).max().unwrap_or(0);
        match (self.counts, below.first_lone) {
            ([_], _) if below.edges == 0 && below.lone > 0 => return Ok(None),
            ([_], _) if below.lone + 1 >= vertices && below.lone > 0 => return Ok(None),
            // This is more likely the count of edges.
            (&[n], None) if n == below.edges && n > 0 && largest + usize::from(has_zero) < n => {
                return Err(self.doubt(&below));
            }
            ([_], None) => {}
            (&[_, m], None) if m == below.edges => {}
            ([_], Some((lone, _))) => return Err(self.extra_line(lone)),
            (&[_, m, ..], Some((lone, before))) if [before, below.edges, rows].contains(&m) => {
                return Err(self.extra_line(lone));
            }
            // METIS lists the neighbours of each vertex, without naming the vertex.
            (&[n, m], Some(_)) if n == rows || 2 * below.edges + below.lone == 2 * m => {
                return Err(self.doubt(&below));
            }
            // One more pair may be a start and a goal.
            (&[_, m], _) if m > 1 && m + 1 == below.edges => return Err(self.doubt(&below)),
            (&[n, m], _)
                if below.edges >= EDGES_TO_DOUBT
                    && (m > n + 1 || (m == below.edges + 1 && has_last)) =>
            {
                return Err(self.doubt(&below));
            }
            (&[n, m, k, ..], _) if rows > 0 && (m == rows || (m == n && k == rows)) => {
                return Err(self.doubt(&below));
            }
            _ => return Ok(None),
        }
        let first = u32::from(!has_zero);
        edges.iter_mut().for_each(|(a, b)| (*a, *b) = (*a - first, *b - first));
        let graph = Labelled::new(vertices, &edges, Labels::Numbers { first }, self.budget)?;
        Ok(Some(graph.noting(below.extras.note())))
    }

    /// There must be n different labels.
    fn named(&self) -> Result<Option<Labelled>> {
        let mut builder = Builder::new(self.budget);
        let below = self.survey(|row| match row {
            Row::Vertex(v) => builder.vertex(v).map(|_| number(v).is_none()),
            Row::Edge(a, b) => builder.edge(a, b).map(|()| number(a).or(number(b)).is_none()),
        })?;
        let Some(below) = below else { return Ok(None) };
        let fits = match *self.counts {
            [n] => n == builder.names.len(),
            [n, m] => {
                n == builder.names.len() && [below.edges, below.edges + below.lone].contains(&m)
            }
            _ => false,
        };
        if !fits {
            return Err(self
                .doubt(&below)
                .note(format!("they name {} vertices", builder.names.len())));
        }
        Ok(Some(builder.finish()?.noting(below.extras.note())))
    }

    /// Nothing, as soon as a row does not fit.
    fn survey(&self, mut fits: impl FnMut(Row) -> Result<bool>) -> Result<Option<Below<'a>>> {
        let (mut below, mut all_fit) = (Below::default(), true);
        below.extras =
            rows::each(self.file, self.heading, self.file.after(self.line), |text, row| {
                if let Row::Vertex(_) = row {
                    below.first_lone.get_or_insert((text, below.edges));
                    below.lone += 1;
                } else {
                    below.edges += 1;
                }
                all_fit = fits(row)?;
                Ok(if all_fit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            })?;
        Ok(all_fit.then_some(below))
    }

    fn extra_line(&self, lone: &str) -> Error {
        let counts = shown(self.line);
        self.file
            .error(
                lone,
                format!("{} is no edge, but {counts} above looks like counts", shown(lone)),
            )
            .with_help(
                "keep only the counts and the edges, and give a start vertex with --from; or if \
                 there are no counts, add the heading `source target`",
            )
    }

    fn doubt(&self, below: &Below) -> Error {
        let message = format!("{} could be counts or part of the graph", shown(self.line));
        self.file.error(self.line, message).note(format!("edges that follow: {}", below.edges)).with_help(
            "for counts, write just `VERTICES EDGES` above exactly that many edges; otherwise add a \
             heading such as `source target` or `source target weight`",
        )
    }
}
