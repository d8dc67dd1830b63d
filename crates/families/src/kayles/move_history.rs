//! What one thread has learnt about which options have the wanted value.
//!
//! Two things tell, on most graphs. A value tends to have the parity of the number of moves that
//! are left. And an answer to a move tends to work again, wherever else the players have been. So
//! a logistic model weighs a part's features and the pair of moves. It starts blank in every search.

use super::board::{Board, Move};
use super::known::Known;
use super::options::Part;

/// Indices into [`MoveHistory::weights`].
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    query: u16,
    shape: u16,
    reply: u16,
}

/// The range of [`Features::query`], and of [`Features::shape`].
const KINDS: u16 = 128;
const MOVE_SLOTS: usize = 1 << 10;
const MOST_REPLY_SLOTS: usize = 1 << 14;

/// The log odds of an option about which nothing is known.
const PRIOR: f32 = -1.5;
const MOST_WEIGHT: f32 = 3.0;
const KIND_RATE: f32 = 0.03;
const REPLY_RATE: f32 = 0.2;
const SUCCESS_RATE: f32 = 0.025;

impl Features {
    /// For a part that must have the value `wanted`, which `is_guess` beside unsolved parts.
    #[inline]
    pub fn of<const W: usize>(part: &Part<W>, known: Known, wanted: u32, is_guess: bool) -> Self {
        let [vertices, inner, ..] = part.shape.degrees;
        let progress = match known {
            _ if is_guess => 0,
            Known::NOTHING => 1,
            _ => 2 + u16::from(known.least() == wanted),
        };
        let (length, wanted, leaves) = (vertices % 4, wanted.min(7) as u16, vertices - inner);
        let shape = ((length * 2 + wanted % 2) * 8 + leaves.min(7)) * 2;
        Self {
            query: (length * 8 + wanted) * 4 + progress,
            shape: KINDS + shape + u16::from(part.looks_symmetric),
            reply: 0,
        }
    }
}

pub(super) struct MoveHistory {
    /// The recent share of a move's searches that found the wanted value. Moves may share a slot.
    successes: [f32; MOVE_SLOTS],
    /// Terms of the log odds, by [`Features`]. Replies may share a slot.
    weights: Vec<f32>,
}

impl MoveHistory {
    pub const MOST_BYTES: usize = 4 * (2 * KINDS as usize + MOST_REPLY_SLOTS);

    pub fn new<const W: usize>(board: &Board<W>) -> Self {
        let replies = (1 + board.edges).saturating_mul(4 * board.edges).clamp(1, MOST_REPLY_SLOTS);
        Self { successes: [0.0; _], weights: vec![0.0; 2 * usize::from(KINDS) + replies] }
    }

    /// Adds that the option is `reply`, in answer to `last`. The two may come in either order.
    #[inline]
    pub fn with_reply(&self, features: Features, last: Move, reply: Move) -> Features {
        let (a, b) = (slot(last), slot(reply));
        let pair = ((a.min(b) * MOVE_SLOTS + a.max(b)) as u32).wrapping_mul(0x9E37_79B9);
        let replies = self.weights.len() as u64 - 2 * u64::from(KINDS);
        Features { reply: 2 * KINDS + ((u64::from(pair) * replies) >> 32) as u16, ..features }
    }

    /// How far the log odds are above those of a typical option.
    #[inline]
    pub fn promise(&self, Features { query, shape, reply }: Features) -> f32 {
        [query, shape, reply].map(|index| self.weights[usize::from(index)]).iter().sum()
    }

    #[inline]
    pub fn success(&self, played: Move) -> f32 {
        self.successes[slot(played)]
    }

    #[inline]
    pub fn note_search(&mut self, played: Move, succeeded: bool) {
        // Aiming above zero keeps the share out of the slow subnormal numbers.
        let aim = if succeeded { 1.0 } else { 1e-6 };
        let share = &mut self.successes[slot(played)];
        *share += SUCCESS_RATE * (aim - *share);
    }

    /// For the options of a query that one of them answered: elsewhere, order does not matter.
    #[inline]
    pub fn learn(&mut self, features: Features, succeeded: bool) {
        let chance = 1.0 / (1.0 + (-PRIOR - self.promise(features)).exp());
        let surprise = f32::from(u8::from(succeeded)) - chance;
        let Features { query, shape, reply } = features;
        for (index, rate) in [(query, KIND_RATE), (shape, KIND_RATE), (reply, REPLY_RATE)] {
            let weight = &mut self.weights[usize::from(index)];
            *weight = (*weight + rate * surprise).clamp(-MOST_WEIGHT, MOST_WEIGHT);
        }
    }
}

#[inline]
fn slot((a, b): Move) -> usize {
    (usize::from(a) * 17 + usize::from(b - a)) % MOVE_SLOTS
}
