//! Chooses between the table of subsets and the search, for one piece of Arc Kayles.
//!
//! The table's cost is known beforehand, and the search's is not: it may be a thousandth as much, or
//! many times more. So the search goes first, for as long as the table would, which bounds the loss.

use std::time::Duration;

use winnable_core::{ErrorKind, Result};

use super::pieces::Piece;
use super::subsets::Subsets;
use super::{Found, PieceSolver, Task};
use crate::Graph;

/// A table that takes less is filled at once.
const QUICK: Duration = Duration::from_millis(20);

/// How many Grundy values are tried, typically, before the right one.
const TYPICAL_VALUES: u32 = 3;

/// Whether a component's table takes seconds at most, so that it should be a piece by itself.
pub(super) fn is_tabulable(graph: &Graph, vertices: &[u32]) -> bool {
    const ANY_GRAPH_UP_TO: usize = 34;
    let in_seconds = |subsets: Subsets| subsets.time_per_value() < Duration::from_secs(2);
    vertices.len() <= ANY_GRAPH_UP_TO || Subsets::plan(graph, vertices).is_some_and(in_seconds)
}

impl PieceSolver<'_> {
    pub(super) fn tabulate_or_search(&self, piece: &Piece, task: Task) -> Result<Found> {
        let fits = |subsets: &Subsets| self.budget.reserve(subsets.bytes(task), "a table").is_ok();
        let Some(subsets) = Subsets::plan(self.graph, self.pieces.vertices(piece)).filter(fits)
        else {
            return self.search(piece, task);
        };
        let values = (task.rest + 1).max(if task.value { TYPICAL_VALUES } else { 1 });
        let time = subsets.time_per_value().saturating_mul(values);
        if time > QUICK {
            let time = time / self.budget.threads() as u32;
            // The estimate is rough, so only a clear excess rules the table out.
            if self.budget.time_left().is_some_and(|left| left < time / 2) {
                return self.search(piece, task);
            }
            match self.budget.within(time.as_nanos() as u64 / 4, || self.search(piece, task)) {
                Err(error) if error.kind() != ErrorKind::MemoryLimit => return Err(error),
                Ok(Some(found)) => return Ok(found),
                _ => {}
            }
        }
        subsets.solve(task, self.moves(piece, task), self.budget)
    }
}
