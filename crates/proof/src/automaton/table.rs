//! Transition tables, and their minimisation by Moore's algorithm.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use winnable_core::{Attempt, Reservation};

use crate::work::Work;

/// The state that rejects everything. Every table has it, reachable or not.
pub(crate) const DEAD: u32 = 0;

const WHAT: &str = "an automaton";

pub(super) struct TransitionTable {
    pub start: u32,
    pub letters: usize,
    /// A row of `letters` cells for each state.
    pub next: Vec<u32>,
    pub accepting: Vec<bool>,
    reservation: Reservation,
}

impl PartialEq for TransitionTable {
    fn eq(&self, other: &Self) -> bool {
        (self.start, &self.accepting, &self.next) == (other.start, &other.accepting, &other.next)
    }
}

impl Eq for TransitionTable {}

impl TransitionTable {
    /// The first state to be added will be the start.
    pub fn new(letters: usize, work: &Work) -> Self {
        let reservation = work.budget().reservation(WHAT);
        Self { start: 1, letters, next: vec![DEAD; letters], accepting: vec![false], reservation }
    }

    #[inline]
    pub fn row(&self, state: u32) -> &[u32] {
        &self.next[state as usize * self.letters..][..self.letters]
    }

    /// Adds a state, whose row the caller then pushes.
    pub fn add_state(&mut self, accepting: bool, work: &Work) -> Attempt<()> {
        work.spend(self.letters + 8)?;
        self.reservation.make_room(&mut self.next, self.letters)?;
        self.accepting.push(accepting);
        Ok(())
    }

    /// The least table for the same words, with its states in breadth-first order.
    pub fn minimised(&self, work: &Work) -> Attempt<Self> {
        let class = self.classes(work)?;
        let mut least = Self::new(self.letters, work);
        let mut renumbered = vec![None; class.len()];
        renumbered[class[DEAD as usize] as usize] = Some(DEAD);
        let mut order = Vec::new();
        let mut number = |state: u32, order: &mut Vec<u32>| {
            *renumbered[class[state as usize] as usize].get_or_insert_with(|| {
                order.push(state);
                order.len() as u32
            })
        };
        least.start = number(self.start, &mut order);
        while let Some(&state) = order.get(least.accepting.len() - 1) {
            least.add_state(self.accepting[state as usize], work)?;
            least.next.extend(self.row(state).iter().map(|&next| number(next, &mut order)));
        }
        Ok(least)
    }

    /// Numbers the states so that two have the same number if they accept the same words.
    fn classes(&self, work: &Work) -> Attempt<Vec<u32>> {
        let states = self.accepting.len();
        let _scratch = work.budget().reserve(48 * states as u64, WHAT)?;
        let mut class: Vec<u32> = self.accepting.iter().map(|&accepts| accepts.into()).collect();
        let mut firsts = HashTable::<(u64, u32)>::with_capacity(states);
        let mut count = 0;
        loop {
            let signature = |state: u32| {
                let row = std::iter::once(state).chain(self.row(state).iter().copied());
                row.map(|state| class[state as usize])
            };
            let mut finer = Vec::with_capacity(states);
            for state in 0..states as u32 {
                work.spend(self.letters / 2 + 4)?;
                let hash = hash_of(signature(state));
                let same = |&(other_hash, other): &(u64, u32)| {
                    other_hash == hash && signature(other).eq(signature(state))
                };
                finer.push(firsts.entry(hash, same, |e| e.0).or_insert((hash, state)).get().1);
            }
            if firsts.len() == count {
                return Ok(finer);
            }
            (count, class) = (firsts.len(), finer);
            firsts.clear();
        }
    }
}

fn hash_of(row: impl Iterator<Item = u32>) -> u64 {
    let mix = |hash: u64, cell| {
        (hash.rotate_left(5) ^ u64::from(cell)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    FixedState::default().hash_one(row.fold(0, mix))
}

/// Gives states the numbers from 1 up as they are found, and hands them back in that order.
pub(super) struct Numbering<S> {
    states: Vec<S>,
    numbers: HashTable<u32>,
    visited: usize,
    reservation: Reservation,
}

impl<S: Clone + Eq + Hash> Numbering<S> {
    pub fn new(start: S, work: &Work) -> Attempt<Self> {
        let reservation = work.budget().reservation(WHAT);
        let mut numbering =
            Self { states: Vec::new(), numbers: HashTable::new(), visited: 0, reservation };
        numbering.number(start)?;
        Ok(numbering)
    }

    #[inline]
    pub fn number(&mut self, state: S) -> Attempt<u32> {
        let hash = |state: &S| FixedState::default().hash_one(state);
        let same = |&number: &u32| self.states[number as usize - 1] == state;
        if let Some(&number) = self.numbers.find(hash(&state), same) {
            return Ok(number);
        }
        self.reservation.make_room(&mut self.states, 1)?;
        let number = self.states.len() as u32 + 1;
        self.numbers.insert_unique(hash(&state), number, |&n| hash(&self.states[n as usize - 1]));
        self.states.push(state);
        Ok(number)
    }

    pub fn next_unvisited(&mut self) -> Option<S> {
        let state = self.states.get(self.visited)?.clone();
        self.visited += 1;
        Some(state)
    }
}
