//! Refuses rules whose moves depend on the order of a frozenset in the position.
//!
//! Equal frozensets are one position, while in Python their order may depend on how each was built.
//! So the rules are run again with such sets read backwards, and must say the same. This is a test
//! and no proof: it tries two orders, at the first positions and a sample of the later ones.

use std::collections::BTreeSet;

use winnable_core::{Error, Player, Result};

use super::Machine;
use crate::ir::Span;
use crate::runtime::Value;

/// How many positions are all tried, and one in how many after that.
const FIRST_POSITIONS: u64 = 1 << 12;
const SAMPLE: u64 = 32;

/// A position with more moves than this, or whose moves take more cells, is not tried.
const MOST_MOVES: usize = 1 << 10;
const MOST_CELLS: usize = 1 << 18;

/// The hash of what `result` returns, and of each move with its points and `again`.
type Digest = (u64, BTreeSet<(u64, i64, bool)>);

impl Machine {
    #[cold]
    pub(super) fn check_order(&mut self, turn: Player, fields: &[Value]) -> Result<()> {
        self.heap.has_unordered_field = false;
        self.unordered_positions += 1;
        if self.unordered_positions > FIRST_POSITIONS
            && !self.unordered_positions.is_multiple_of(SAMPLE)
        {
            return Ok(());
        }
        let Some(forwards) = self.digest(turn, fields, false)? else { return Ok(()) };
        let entry = match (self.digest(turn, fields, true)?, self.rules().result) {
            (Some(backwards), Some(result)) if backwards.0 != forwards.0 => result,
            (Some(backwards), _) if backwards != forwards => self.rules().moves,
            _ => return Ok(()),
        };
        let name = &self.program.function(entry.function).name;
        let error = Error::input(format!("what `{name}` gives depends on the order of a set"))
            .note("equal frozensets are one position, but Python's order depends on how each was built")
            .with_help("loop over `sorted(…)` of it, or take its `min(…)`");
        Err(self.in_function(error, entry.function))
    }

    /// `None` if it is too long, or there is a fault, which shows if the search comes to need it.
    fn digest(
        &mut self,
        turn: Player,
        fields: &[Value],
        backwards: bool,
    ) -> Result<Option<Digest>> {
        let mark = self.mark();
        self.heap.reverses_sets = backwards;
        let digest = self.digest_within(turn, fields, mark.cells + MOST_CELLS);
        self.heap.reverses_sets = false;
        self.release(mark);
        digest.or_else(|error| {
            if error.kind() == winnable_core::ErrorKind::Input { Ok(None) } else { Err(error) }
        })
    }

    fn digest_within(
        &mut self,
        turn: Player,
        fields: &[Value],
        top: usize,
    ) -> Result<Option<Digest>> {
        let result = self
            .rules()
            .result
            .map_or(Ok(Value::NONE), |entry| self.call_entry(entry, turn, fields))?;
        let mut digest = (self.heap.hash(result)?, BTreeSet::new());
        if result != Value::NONE {
            return Ok(Some(digest));
        }
        let generator = self.call_entry(self.rules().moves, turn, fields)?;
        for _ in 0..MOST_MOVES {
            let Some(yielded) = self.advance(generator.word)? else { return Ok(Some(digest)) };
            let made = self.unwrap_move(yielded, Span::default())?;
            digest.1.insert((self.hash_of_parts(made.to)?, made.points, made.again));
            if self.heap.top > top {
                break;
            }
        }
        Ok(None)
    }

    /// The order of a sum's parts makes no difference.
    fn hash_of_parts(&self, to: Value) -> Result<u64> {
        if to.tag != crate::runtime::Tag::Split {
            return self.heap.hash(to);
        }
        self.heap
            .items(to.run())
            .try_fold(0, |sum: u64, part| Ok(sum.wrapping_add(self.heap.hash(part)?)))
    }
}
