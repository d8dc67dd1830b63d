//! Sets of tuples of ints from 0 up, as finite automata over their digits.
//!
//! Such sets are closed under the Boolean operations and "there is", and they include every linear
//! equation. So any first-order statement about them can be decided (the Büchi-Bruyère
//! theorem, as in the Walnut prover). Each "there is" may cost an exponential, but seldom does.
//!
//! Every automaton here is minimal, accepts only well-spelt words, and ignores leading zeros.

mod arithmetic;
mod counting;
mod members;
mod numeration;
mod operations;
mod table;
#[cfg(test)]
mod tests;

use std::hash::Hash;
use std::sync::Arc;

pub(crate) use arithmetic::Relation;
pub(crate) use numeration::{Numeration, Partial, Point};
pub(crate) use table::DEAD;
use table::{Numbering, TransitionTable};

use winnable_core::{Attempt, Stop};

use crate::linear::Var;
use crate::work::Work;

/// A row of the table has a cell for each letter, so this bounds the number of tracks.
const MOST_LETTERS: usize = 1 << 13;

/// Cloning is cheap. Two automata over the same variables are equal if their sets are.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Automaton {
    numeration: Numeration,
    /// The variable of each track, in increasing order.
    vars: Vec<Var>,
    table: Arc<TransitionTable>,
}

/// The numeration and the allowance that automata are built in.
#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    pub numeration: Numeration,
    pub work: &'a Work,
}

impl Automaton {
    pub fn numeration(&self) -> Numeration {
        self.numeration
    }

    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// How many states there are, with the one that rejects everything.
    pub fn states(&self) -> usize {
        self.table.accepting.len()
    }

    pub fn start(&self) -> u32 {
        self.table.start
    }

    /// The next state, for each letter.
    #[inline]
    pub fn row(&self, state: u32) -> &[u32] {
        self.table.row(state)
    }

    #[inline]
    pub fn is_accepting(&self, state: u32) -> bool {
        self.table.accepting[state as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.start() == DEAD
    }

    pub fn accepts(&self, word: &[usize]) -> bool {
        self.is_accepting(word.iter().fold(self.start(), |state, &letter| self.row(state)[letter]))
    }

    pub fn contains(&self, point: &[u64]) -> bool {
        assert_eq!(point.len(), self.vars.len());
        self.accepts(&self.numeration.word(point))
    }
}

impl Space<'_> {
    pub fn letters(self, tracks: usize) -> Attempt<usize> {
        let letters = self.numeration.letters(tracks);
        if letters > MOST_LETTERS {
            return Err(Stop::declined(format!("{tracks} ints at once are too many for automata")));
        }
        Ok(letters)
    }

    /// Every point, or none.
    pub fn constant(self, vars: &[Var], truth: bool) -> Attempt<Automaton> {
        self.build(vars, (), |(), _| Some(()), |()| truth)
    }

    /// The well-spelt words that a machine accepts, where `step` gives `None` to reject for good.
    /// The variables are distinct, in any order. Leading zeros never reach the machine.
    pub fn build<S: Copy + Eq + Hash>(
        self,
        vars: &[Var],
        start: S,
        step: impl Fn(S, usize) -> Option<S>,
        accept: impl Fn(S) -> bool,
    ) -> Attempt<Automaton> {
        let mut sorted = vars.to_vec();
        sorted.sort_unstable();
        assert!(sorted.windows(2).all(|pair| pair[0] != pair[1]), "a variable has two tracks");
        let letters = self.restriction(&sorted, vars)?;
        let tracks_where = |test: &dyn Fn(usize) -> bool| -> Vec<u16> {
            let bit =
                |letter, track| u16::from(test(self.numeration.digit(letter, track))) << track;
            letters.iter().map(|&letter| (0..vars.len()).map(|t| bit(letter, t)).sum()).collect()
        };
        let nonzero = tracks_where(&|digit| digit != 0);
        let needs_zero = tracks_where(&|digit| self.numeration.needs_zero_after(digit));

        // A state is the machine's, and the tracks that must read 0 next; `None` before any digit.
        let mut table = TransitionTable::new(letters.len(), self.work);
        let mut states = Numbering::new((start, None), self.work)?;
        while let Some((state, must_be_zero)) = states.next_unvisited() {
            table.add_state(accept(state), self.work)?;
            self.work.spend(4 * letters.len())?;
            for (index, &letter) in letters.iter().enumerate() {
                let next = match must_be_zero {
                    None if letter == 0 => Some((start, None)),
                    Some(tracks) if tracks & nonzero[index] != 0 => None,
                    _ => step(state, letter).map(|next| (next, Some(needs_zero[index]))),
                };
                table.next.push(next.map_or(Ok(DEAD), |next| states.number(next))?);
            }
        }
        self.finish(sorted, &table)
    }

    fn finish(self, vars: Vec<Var>, table: &TransitionTable) -> Attempt<Automaton> {
        let table = Arc::new(table.minimised(self.work)?);
        Ok(Automaton { numeration: self.numeration, vars, table })
    }

    /// For each letter over `all`, the letter that it has on the tracks of `some`.
    pub fn restriction(self, all: &[Var], some: &[Var]) -> Attempt<Vec<usize>> {
        self.work.spend(self.letters(all.len())?)?;
        let mut letters = vec![0];
        for var in all {
            let tracks = some.iter().enumerate().filter(|(_, other)| *other == var);
            let scale: usize = tracks.map(|(track, _)| self.numeration.letters(track)).sum();
            let lower = letters.len();
            for digit in 1..self.numeration.radix() {
                (0..lower).for_each(|index| letters.push(letters[index] + digit * scale));
            }
        }
        Ok(letters)
    }
}
