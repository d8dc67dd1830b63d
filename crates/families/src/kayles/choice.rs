//! Chooses between the table of subsets and the search, for one piece of Arc Kayles.
//!
//! The table's cost is known beforehand, and the search's is not: it may be a thousandth as much, or
//! many times more. So the search goes first, for as many steps as the table would take, which
//! bounds the loss.

use winnable_core::{ErrorKind, Result};

use super::pieces::Piece;
use super::subsets::Subsets;
use super::{Found, PieceSolver, Task};
use crate::Graph;

/// A table that takes fewer steps is filled at once.
const QUICK: u64 = 5_000_000;
/// The steps of a few seconds.
const AFFORDABLE: u64 = 500_000_000;

/// How many Grundy values are tried, typically, before the right one.
const TYPICAL_VALUES: u32 = 3;

/// Whether a component's table takes seconds at most, so that it should be a piece by itself.
pub(super) fn is_tabulable(graph: &Graph, vertices: &[u32]) -> bool {
    const ANY_GRAPH_UP_TO: usize = 34;
    let is_affordable = |subsets: Subsets| subsets.steps_per_value() < AFFORDABLE;
    vertices.len() <= ANY_GRAPH_UP_TO || Subsets::plan(graph, vertices).is_some_and(is_affordable)
}

impl PieceSolver<'_> {
    pub(super) fn tabulate_or_search(&self, piece: &Piece, task: Task) -> Result<Found> {
        let fits = |subsets: &Subsets| self.budget.reserve(subsets.bytes(task), "a table").is_ok();
        let Some(subsets) = Subsets::plan(self.graph, self.pieces.vertices(piece)).filter(fits)
        else {
            return self.search(piece, task);
        };
        let values = (task.rest + 1).max(if task.value { TYPICAL_VALUES } else { 1 });
        let steps = subsets.steps_per_value().saturating_mul(values.into());
        if steps > QUICK {
            match self.budget.within(steps, || self.search(piece, task)) {
                Ok(Some(found)) => return Ok(found),
                Err(error) if error.kind() != ErrorKind::MemoryLimit => return Err(error),
                _ => {}
            }
        }
        subsets.solve(task, self.moves(piece, task), self.budget)
    }
}
