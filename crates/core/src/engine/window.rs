//! How many of a position's moves to ask a game for at a time.
//!
//! A game can only list moves from the first, so each further window repeats the work of those
//! before it. Windows grow geometrically, which keeps that waste to a fraction.

use crate::{Budget, Expansion, Game, Moves, Result};

/// The first window, in words, when every move will be needed.
pub(super) const WIDE: usize = 1 << 16;

/// The size of the window that follows `consumed` words of moves.
pub(crate) fn following(consumed: u64, budget: &Budget) -> usize {
    const ALWAYS_AFFORDABLE: u64 = 1 << 18;
    const LARGEST: u64 = 1 << 27;
    let wanted = consumed.saturating_mul(7).min(LARGEST);
    if wanted <= ALWAYS_AFFORDABLE {
        return wanted as usize;
    }
    wanted.min(budget.memory_left() / 64).max(ALWAYS_AFFORDABLE) as usize
}

/// Writes a window of moves at the end of `moves`. A fault in the rules after the window's first
/// move is held back: the next window meets it again, if play needs that one.
#[inline]
pub(crate) fn fill(
    game: &mut dyn Game,
    position: &[i64],
    moves: &mut Moves,
    consumed: u64,
    window: usize,
) -> Result<Expansion> {
    moves.open(consumed, window);
    let expansion = game.expand(position, moves);
    let is_empty = moves.close().is_empty();
    match expansion {
        Err(error) if !error.is_limit() && !is_empty => Ok(Expansion::Stopped),
        other => other,
    }
}

/// The first window of a search. It is steered so that the moves listed in vain balance the
/// moves listed twice.
pub(super) struct FirstWindow {
    words: usize,
    balance: i64,
}

impl FirstWindow {
    /// What one more call of a game costs, in words of moves.
    const CALL: u64 = 8;

    pub fn new(words: usize) -> Self {
        Self { words, balance: 0 }
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.words
    }

    #[inline]
    pub fn repeated(&mut self, words: u64) {
        self.steer((words + Self::CALL) as i64);
    }

    #[inline]
    pub fn wasted(&mut self, words: usize) {
        self.steer(-(words as i64));
    }

    #[inline]
    fn steer(&mut self, pressure: i64) {
        self.balance += pressure;
        if self.balance.unsigned_abs() > 32 * self.words as u64 {
            let step = self.words.div_ceil(4) as isize * self.balance.signum() as isize;
            self.words = self.words.saturating_add_signed(step).clamp(1, WIDE);
            self.balance = 0;
        }
    }
}
