//! Numbers a Rust game's positions as they are met, so that to the engines each is one cell.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use winnable_core::{Budget, Error, Expansion, Form, Moves, Reservation, Result};

use super::{Game, Next, Play};

pub struct Numbered<G: Game> {
    pub game: G,
    pub numbers: Numbers<G::Position>,
    position: Option<G::Position>,
    record: Vec<i64>,
}

pub(super) struct Numbers<P> {
    positions: Vec<P>,
    /// Indices into `positions`.
    index: HashTable<usize>,
    reservation: Reservation,
    index_reservation: Reservation,
}

impl<P: Clone + Eq + std::hash::Hash> Numbers<P> {
    #[inline]
    pub fn of(&mut self, position: &P) -> Result<i64> {
        let hash = FixedState::default().hash_one(position);
        match self.index.find(hash, |&number| self.positions[number] == *position) {
            Some(&number) => Ok(number as i64),
            None => self.add(position, hash),
        }
    }

    fn add(&mut self, position: &P, hash: u64) -> Result<i64> {
        let number = self.positions.len();
        self.reservation.make_room(&mut self.positions, 1)?;
        if number == self.index.capacity() {
            // While the index doubles, the old one is held too.
            self.index_reservation.resize(3 * self.index.allocation_size() as u64)?;
        }
        self.positions.push(position.clone());
        let rehash = |&number: &usize| FixedState::default().hash_one(&self.positions[number]);
        self.index.insert_unique(hash, number, rehash);
        Ok(number as i64)
    }
}

impl<G: Game> Numbered<G> {
    const FORM: Form = Form {
        width: Some(1),
        sided: false,
        scoring: matches!(G::PLAY, Play::Scoring),
        again: !matches!(G::PLAY, Play::Splitting),
        splits: matches!(G::PLAY, Play::Splitting),
        misere: matches!(G::PLAY, Play::Misere),
        endless: None,
    };

    pub fn new(game: G, budget: &Budget) -> Self {
        let numbers = Numbers {
            positions: Vec::new(),
            index: HashTable::new(),
            reservation: budget.reservation("the list of positions"),
            index_reservation: budget.reservation("the index of positions"),
        };
        Self { game, numbers, position: None, record: Vec::new() }
    }

    #[inline]
    fn check(next: &Next<G::Position>) -> Result<()> {
        let used = match next {
            _ if next.points != 0 && !Self::FORM.scoring => "gain",
            _ if next.again && !Self::FORM.again => "again",
            _ if next.positions().len() != 1 && !Self::FORM.splits => "split",
            _ => return Ok(()),
        };
        Err(Error::input(format!("a move cannot use `Next::{used}` in `Play::{:?}`", G::PLAY)))
    }
}

impl<G: Game> winnable_core::Game for Numbered<G> {
    fn form(&self) -> Form {
        Self::FORM
    }

    #[inline]
    fn expand(&mut self, cells: &[i64], moves: &mut Moves) -> Result<Expansion> {
        let (form, listed) = (Self::FORM, &self.numbers.positions[cells[0] as usize]);
        // A copy, since the list grows meanwhile. Copying over the last one spares an allocation.
        let position = self.position.get_or_insert_with(|| listed.clone());
        position.clone_from(listed);
        let over = self.game.result(position).map(Expansion::Over);
        if let Some(ending) = over.or_else(|| self.game.payoff(position).map(Expansion::Payoff)) {
            return Ok(ending);
        }
        for next in self.game.moves(position) {
            Self::check(&next)?;
            let header = [
                form.scoring.then_some(next.points),
                form.again.then_some(next.again.into()),
                form.splits.then_some(next.positions().len() as i64),
            ];
            self.record.clear();
            self.record.extend(header.into_iter().flatten());
            for part in next.positions() {
                self.record.push(self.numbers.of(part)?);
            }
            if !moves.push(&self.record)? {
                return Ok(Expansion::Stopped);
            }
        }
        Ok(Expansion::Complete)
    }

    fn describe(&mut self, cells: &[i64]) -> String {
        format!("{:?}", self.numbers.positions[cells[0] as usize])
    }
}
