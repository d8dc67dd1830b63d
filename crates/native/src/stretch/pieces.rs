//! A very long list of values, kept as pieces in each of which a pattern repeats.

use std::ops::Range;

use winnable_core::{Budget, Reservation, Result};

struct Piece {
    start: u64,
    /// Within the store of patterns.
    pattern: Range<usize>,
}

pub struct Pieces {
    pieces: Vec<Piece>,
    patterns: Vec<u64>,
    len: u64,
    memory: Reservation,
}

impl Pieces {
    pub fn new(budget: &Budget) -> Self {
        let memory = budget.reservation("the runs of values");
        Self { pieces: Vec::new(), patterns: Vec::new(), len: 0, memory }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn count(&self) -> usize {
        self.pieces.len()
    }

    /// Appends `count` values, which go round the pattern.
    pub fn push(&mut self, pattern: &[u64], count: u64) -> Result<()> {
        let goes_on =
            |last: &Piece| pattern.len() == 1 && self.patterns[last.pattern.clone()] == *pattern;
        if count > 0 && !self.pieces.last().is_some_and(goes_on) {
            self.memory.make_room(&mut self.pieces, 1)?;
            self.memory.make_room(&mut self.patterns, pattern.len())?;
            let first = self.patterns.len();
            self.patterns.extend(pattern);
            self.pieces.push(Piece { start: self.len, pattern: first..self.patterns.len() });
        }
        self.len += count;
        Ok(())
    }

    pub fn get(&self, index: u64) -> Option<u64> {
        let (_, mut values) = self.within(index..index + 1).next()?;
        values.next()
    }

    /// Each piece's share of these places, and its values from the start of that for one round.
    pub fn within(
        &self,
        places: Range<u64>,
    ) -> impl Iterator<Item = (Range<u64>, impl ExactSizeIterator<Item = u64>)> {
        let first =
            self.pieces.partition_point(|piece| piece.start <= places.start).saturating_sub(1);
        (first..self.pieces.len()).map_while(move |index| {
            let Piece { start, pattern } = &self.pieces[index];
            let end = self.pieces.get(index + 1).map_or(self.len, |next| next.start);
            let share =
                Some(places.start.max(*start)..places.end.min(end)).filter(|it| !it.is_empty())?;
            let pattern = &self.patterns[pattern.clone()];
            let skipped = ((share.start - start) % pattern.len() as u64) as usize;
            let round = (share.end - share.start).min(pattern.len() as u64) as usize;
            Some((share, (0..round).map(move |at| pattern[(skipped + at) % pattern.len()])))
        })
    }
}
