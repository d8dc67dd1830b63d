//! The ways in which the end of a sequence repeats, and when the values of heaps do so for ever.
//!
//! Read backwards, a sequence has period `p` as far as it agrees with itself shifted by `p`. The
//! Z-algorithm gives that length for every shift in linear time, by reusing the furthest match.

use crate::{Budget, Result};

/// `values[i] == values[i + period]` wherever `i >= preperiod`, and not just before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repetition {
    pub period: usize,
    pub preperiod: usize,
}

/// The hypothesis of the periodicity theorems, for a game of one heap whose moves all leave
/// smaller heaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UniformMoves {
    /// From this heap on, heap `n + 1` has the moves of heap `n` with one more counter in a part.
    /// In a split, that goes for each part of at least this size.
    pub settled: usize,
    /// No move from there on takes more counters.
    pub most_taken: usize,
    /// Whether a move may leave two heaps. None leaves more.
    pub splits: bool,
}

impl Repetition {
    /// The least period that the values of the first heaps prove for all heaps.
    ///
    /// Let the moves be settled from `s` on, none taking more than `t` counters, and let
    /// `value(n + p) = value(n)` for `e <= n < m`. Then it holds for `n = m` too, and so for ever, if
    ///
    /// - no move splits, `m >= s` and `m >= e + t`: heaps `m` and `m + p` lead to heaps of at least
    ///   `e` that are `p` apart, so their options have equal values. That serves for Grundy values
    ///   and for outcomes, in misère play too.
    /// - moves split, and `m >= 2 max(e, s) + p + t`: the larger part that heap `m + p` leaves is
    ///   at least `max(e, s) + p`, so taking `p` from it gives a move of heap `m` with the same
    ///   Grundy value, and conversely. This is Guy and Smith's theorem for octal games.
    pub fn proved<T: Eq>(
        values: &[T],
        UniformMoves { settled, most_taken, splits }: UniformMoves,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let heaps_needed = |Self { period, preperiod }| match splits {
            true => 2 * (preperiod.max(settled) + period) + most_taken,
            false => settled.max(preperiod + most_taken) + period,
        };
        let longest = if splits { values.len() / 2 } else { values.len() };
        Self::least(values, longest, |found| heaps_needed(found) <= values.len(), budget)
    }

    /// The one with the least period, up to `longest`, among those that `accept` takes.
    pub fn least<T: Eq>(
        values: &[T],
        longest: usize,
        accept: impl Fn(Self) -> bool,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (len, periods) = (values.len(), values.len().min(longest + 1));
        let _memory =
            budget.reserve((periods * size_of::<u32>()) as u64, "the search for a period")?;
        let back = |steps: usize| &values[len - 1 - steps];
        let (mut matches, mut furthest) = (vec![0u32; periods], 0..0);
        for period in 1..periods {
            let mut matched = if furthest.contains(&period) {
                (matches[period - furthest.start] as usize).min(furthest.end - period)
            } else {
                0
            };
            while period + matched < len && back(matched) == back(period + matched) {
                matched += 1;
            }
            // A lower bound is enough.
            matches[period] = matched.try_into().unwrap_or(u32::MAX);
            if period + matched > furthest.end {
                furthest = period..period + matched;
            }
            let repetition = Self { period, preperiod: len - period - matched };
            if accept(repetition) {
                return Ok(Some(repetition));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_definition_on_every_short_sequence() {
        const LEN: usize = 10;
        for bits in 0..1 << LEN {
            let values: Vec<u32> = (0..LEN).map(|bit| bits >> bit & 1).collect();
            for period in 1..LEN {
                let differs = (0..LEN - period).rfind(|&i| values[i] != values[i + period]);
                let preperiod = differs.map_or(0, |i| i + 1);
                let found =
                    Repetition::least(&values, period, |r| r.period == period, &Budget::default());
                assert_eq!(found, Ok(Some(Repetition { period, preperiod })), "{values:?}");
            }
        }
    }
}
