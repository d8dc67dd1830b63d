//! The moves of a take-and-break game: an octal game, with conditions on the parts of a split.

use crate::UniformMoves;

/// Each list is in increasing order of the tokens taken. Heaps are never empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breaking {
    /// The heaps that may be taken whole.
    pub clears: Vec<usize>,
    /// How many tokens a move may take that leaves one heap.
    pub shrinks: Vec<usize>,
    pub splits: Vec<Split>,
}

/// Takes some tokens, and leaves any two heaps of at least `least` that differ by at least `gap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Split {
    pub taken: usize,
    /// At least 1.
    pub least: usize,
    pub gap: usize,
}

impl Breaking {
    /// The hypothesis of the periodicity theorem, if these are the moves from the heap `settled`
    /// on. A gap between the parts breaks it.
    pub fn uniform(&self, settled: usize) -> Option<UniformMoves> {
        let taken = self.splits.iter().map(|split| split.taken);
        let most_taken = taken.chain(self.shrinks.iter().chain(&self.clears).copied()).max()?;
        let settled = self.splits.iter().map(|split| split.least).fold(settled, usize::max);
        let has_no_gap = self.splits.iter().all(|split| split.gap == 0);
        has_no_gap.then_some(UniformMoves { settled, most_taken, splits: true })
    }
}
