//! The questions that can be asked of a game written in Rust.

use std::fmt;

use winnable_core::{Budget, Error, Evaluation, General, Scheduler, ValueKind};

use super::numbered::Numbered;
use super::{Game, Next, Play};
use crate::{Limits, Outcome, Result, Score};

/// Solves the positions of a [`Game`], and keeps their values for later questions.
///
/// The depth of a game is limited by memory alone, not by the call stack.
pub struct Solver<G: Game> {
    scheduler: Scheduler<Numbered<G>>,
    budget: Budget,
}

impl<G: Game> Solver<G> {
    /// The limits hold for all questions together, and the clock starts now. The memory limit
    /// does not see what a position owns on the heap.
    pub fn new(game: G, limits: &Limits) -> Self {
        let budget = limits.start();
        Self {
            scheduler: Scheduler::new(Numbered::new(game, &budget), General::all(), &budget),
            budget,
        }
    }

    /// The result of best play. In a scoring game, it is the sign of the score.
    pub fn outcome(&mut self, position: &G::Position) -> Result<Outcome> {
        Ok(self.evaluate(ValueKind::Outcome, position)?.outcome)
    }

    /// The Grundy value. That of a sum of positions is the xor of theirs.
    ///
    /// It exists only in [`Play::Normal`] and [`Play::Splitting`], and is an error if play can
    /// reach a cycle, a [`Game::result`] or a move with [`Next::again`].
    pub fn grundy(&mut self, position: &G::Position) -> Result<u64> {
        if !matches!(G::PLAY, Play::Normal | Play::Splitting) {
            let message = format!("Grundy values need normal play, not `Play::{:?}`", G::PLAY);
            return Err(Error::input(message).into());
        }
        Ok(self.evaluate(ValueKind::Grundy, position)?.grundy.expect("that is what was asked"))
    }

    /// The mover's points minus the opponent's, from here on. Only in [`Play::Scoring`].
    pub fn score(&mut self, position: &G::Position) -> Result<Score> {
        if G::PLAY != Play::Scoring {
            return Err(Error::input("a score needs `Play::Scoring`").into());
        }
        Ok(self.evaluate(ValueKind::Score, position)?.score.expect("that is what was asked"))
    }

    /// The moves left when the winner hurries and the loser delays, or `None` for a draw.
    /// Only in [`Play::Normal`] and [`Play::Misere`].
    pub fn plies(&mut self, position: &G::Position) -> Result<Option<u64>> {
        Ok(self.evaluate(ValueKind::Plies, position)?.plies)
    }

    /// A move that keeps the position's value, or `None` if the game is over.
    ///
    /// From a won position, following these finishes the game. Once [`Solver::plies`] has answered
    /// for a position, they also win soonest and lose latest from there.
    pub fn best_move(&mut self, position: &G::Position) -> Result<Option<Next<G::Position>>> {
        let index = self.ask(position, Scheduler::best_move)?;
        let game = &self.scheduler.game.game;
        Ok(index.and_then(|index| game.moves(position).into_iter().nth(index as usize)))
    }

    /// Whether the plies could be counted within a number of steps.
    #[doc(hidden)]
    pub fn counts_plies_within(&mut self, steps: u64, position: &G::Position) -> bool {
        let budget = self.budget.clone();
        let count = || self.evaluate(ValueKind::Plies, position).map_err(|error| error.0);
        matches!(budget.within(steps, count), Ok(Some(_)))
    }

    fn evaluate(&mut self, kind: ValueKind, position: &G::Position) -> Result<Evaluation> {
        self.ask(position, |scheduler, cells| scheduler.evaluate(kind, cells))
    }

    fn ask<T>(
        &mut self,
        position: &G::Position,
        ask: impl FnOnce(&mut Scheduler<Numbered<G>>, &[i64]) -> winnable_core::Result<T>,
    ) -> Result<T> {
        let number = self.scheduler.game.numbers.of(position)?;
        Ok(ask(&mut self.scheduler, &[number]).map_err(|error| self.scheduler.with_log(error))?)
    }
}

impl<G: Game> fmt::Debug for Solver<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    /// The moves of each vertex.
    struct Arrows(Vec<Vec<Next<usize>>>);

    impl Game for Arrows {
        type Position = usize;

        fn moves(&self, &vertex: &usize) -> impl IntoIterator<Item = Next<usize>> {
            self.0[vertex].iter().cloned()
        }
    }

    fn solver(arrows: Vec<Vec<Next<usize>>>) -> Solver<Arrows> {
        Solver::new(Arrows(arrows), &Limits::default())
    }

    #[test]
    fn a_solver_can_move_to_another_thread() {
        let mut solver = solver(vec![vec![]]);
        assert_eq!(
            std::thread::spawn(move || solver.outcome(&0)).join().unwrap(),
            Ok(Outcome::Loss)
        );
    }

    #[test]
    fn the_best_move_leaves_a_cycle_that_it_could_stay_in() {
        let mut solver = solver(vec![
            vec![Next::to(1), Next::to(2)],
            vec![Next::to(0)],
            vec![],
            vec![Next::to(3)],
        ]);
        assert_eq!(solver.best_move(&0), Ok(Some(Next::to(2))));
        assert_eq!(solver.plies(&1), Ok(Some(2)));
        assert_eq!(solver.outcome(&3), Ok(Outcome::Draw));
    }

    #[test]
    fn what_the_play_does_not_allow_is_an_error() {
        let mut solver = solver(vec![
            vec![],
            vec![Next::to(0).again()],
            vec![Next::to(0).gain(1)],
            vec![Next::split([0, 0])],
        ]);
        assert_eq!(solver.outcome(&1), Ok(Outcome::Loss));
        assert!(solver.grundy(&1).unwrap_err().message().contains("normal play"));
        assert!(solver.outcome(&2).unwrap_err().message().contains("`Next::gain`"));
        assert!(solver.outcome(&3).unwrap_err().to_string().contains("in the position 3"));
    }

    #[test]
    fn a_game_without_end_stops_at_the_memory_limit() {
        struct Upward;
        impl Game for Upward {
            type Position = u64;

            fn moves(&self, n: &u64) -> impl IntoIterator<Item = Next<u64>> {
                [Next::to(n + 1)]
            }
        }
        let mut solver = Solver::new(Upward, &Limits::default().memory(1 << 20));
        assert_eq!(solver.outcome(&0).unwrap_err().kind(), ErrorKind::MemoryLimit);
    }
}
