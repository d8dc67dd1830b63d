//! Games written in Rust.

mod numbered;
mod solver;

use std::fmt::Debug;
use std::hash::Hash;

pub use solver::Solver;

use crate::Outcome;

/// A game written in Rust, for a [`Solver`]. Every value is from the side of the player to move.
///
/// ```
/// # use winnable_api as winnable;
/// use winnable::{Game, Limits, Next, Outcome, Solver};
///
/// /// Take a square number of stones.
/// struct Squares;
///
/// impl Game for Squares {
///     type Position = u32;
///
///     fn moves(&self, &stones: &u32) -> impl IntoIterator<Item = Next<u32>> {
///         (1..=stones.isqrt()).map(move |root| Next::to(stones - root * root))
///     }
/// }
///
/// let mut solver = Solver::new(Squares, &Limits::default());
/// assert_eq!(solver.outcome(&20)?, Outcome::Loss);
/// assert_eq!(solver.grundy(&25)?, 3);
/// assert_eq!(solver.best_move(&21)?, Some(Next::to(20)));
/// # Ok::<(), winnable::Error>(())
/// ```
///
/// If the players have different moves or goals, make the turn a part of the position. Play may
/// go round in circles, and a play that never ends is a draw.
pub trait Game {
    /// Equal positions are solved once. Errors show a position by its `Debug` form.
    type Position: Clone + Eq + Hash + Debug;

    /// What the players play for.
    const PLAY: Play = Play::Normal;

    /// The moves, in the same order on every call. The solver may stop at one that wins, so a
    /// lazy iterator that starts with the likeliest does best.
    fn moves(&self, position: &Self::Position) -> impl IntoIterator<Item = Next<Self::Position>>;

    /// The result if the game is over, asked before [`Game::moves`]. Only in [`Play::Normal`] and
    /// [`Play::Misere`].
    fn result(&self, position: &Self::Position) -> Option<Outcome> {
        let _ = position;
        None
    }

    /// The mover's last points if the game is over, asked before [`Game::moves`]. Only in
    /// [`Play::Scoring`].
    fn payoff(&self, position: &Self::Position) -> Option<i64> {
        let _ = position;
        None
    }
}

/// What the players of a [`Game`] play for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Play {
    /// A player with no move loses.
    Normal,
    /// A player with no move wins.
    Misere,
    /// A player with no move loses, and a move may [`Next::split`] the position. No cycles.
    ///
    /// ```
    /// # use winnable_api as winnable;
    /// use winnable::{Game, Limits, Next, Play, Solver};
    ///
    /// /// Split a heap into two unequal heaps.
    /// struct Grundy;
    ///
    /// impl Game for Grundy {
    ///     type Position = u32;
    ///     const PLAY: Play = Play::Splitting;
    ///
    ///     fn moves(&self, &n: &u32) -> impl IntoIterator<Item = Next<u32>> {
    ///         (1..n.div_ceil(2)).map(move |a| Next::split([a, n - a]))
    ///     }
    /// }
    ///
    /// assert_eq!(Solver::new(Grundy, &Limits::default()).grundy(&87)?, 7);
    /// # Ok::<(), winnable::Error>(())
    /// ```
    Splitting,
    /// Moves [`Next::gain`] points, and each player wants the greatest lead. No cycles.
    ///
    /// ```
    /// # use winnable_api as winnable;
    /// use winnable::{Game, Limits, Next, Play, Score, Solver};
    ///
    /// /// Take a number from either end of a row.
    /// struct Ends(Vec<i64>);
    ///
    /// impl Game for Ends {
    ///     type Position = (usize, usize);
    ///     const PLAY: Play = Play::Scoring;
    ///
    ///     fn moves(&self, &(lo, hi): &(usize, usize)) -> impl IntoIterator<Item = Next<(usize, usize)>> {
    ///         let mut moves = Vec::new();
    ///         if lo < hi {
    ///             moves.push(Next::to((lo + 1, hi)).gain(self.0[lo]));
    ///             moves.push(Next::to((lo, hi - 1)).gain(self.0[hi - 1]));
    ///         }
    ///         moves
    ///     }
    /// }
    ///
    /// let mut solver = Solver::new(Ends(vec![10, 80, 90, 30]), &Limits::default());
    /// assert_eq!(solver.score(&(0, 4))?, Score::Points(10));
    /// # Ok::<(), winnable::Error>(())
    /// ```
    Scoring,
}

/// A move of a [`Game`] whose positions are `P`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Next<P> {
    parts: Parts<P>,
    points: i64,
    again: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Parts<P> {
    One(P),
    /// None, or at least two.
    Sum(Vec<P>),
}

impl<P> Next<P> {
    /// A move to `position`, where the opponent moves.
    pub fn to(position: P) -> Self {
        Self { parts: Parts::One(position), points: 0, again: false }
    }

    /// A move to a sum of positions, in any one of which the opponent may move.
    /// Only in [`Play::Splitting`].
    pub fn split(parts: impl IntoIterator<Item = P>) -> Self {
        match <[P; 1]>::try_from(Vec::from_iter(parts)) {
            Ok([only]) => Self::to(only),
            Err(parts) => Self { parts: Parts::Sum(parts), points: 0, again: false },
        }
    }

    /// The same move, scoring `points` for the mover. Only in [`Play::Scoring`].
    pub fn gain(self, points: i64) -> Self {
        Self { points, ..self }
    }

    /// The same move, after which the same player moves. Not in [`Play::Splitting`].
    pub fn again(self) -> Self {
        Self { again: true, ..self }
    }

    /// The next position, or the parts of a split.
    pub fn positions(&self) -> &[P] {
        match &self.parts {
            Parts::One(position) => std::slice::from_ref(position),
            Parts::Sum(parts) => parts,
        }
    }

    /// What the move scores for the mover.
    pub fn points(&self) -> i64 {
        self.points
    }

    /// Whether the same player moves next.
    pub fn moves_again(&self) -> bool {
        self.again
    }
}
