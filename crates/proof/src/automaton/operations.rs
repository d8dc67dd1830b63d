//! The Boolean operations by the product construction, and "there is" by the subset construction.

use std::rc::Rc;

use winnable_core::Attempt;

use super::table::{Numbering, TransitionTable};
use super::{Automaton, DEAD, Space};
use crate::linear::Var;

impl Space<'_> {
    pub fn and(self, a: &Automaton, b: &Automaton) -> Attempt<Automaton> {
        self.product(a, b, |a, b| a && b)
    }

    pub fn or(self, a: &Automaton, b: &Automaton) -> Attempt<Automaton> {
        self.product(&self.widen(a, &b.vars)?, &self.widen(b, &a.vars)?, |a, b| a || b)
    }

    /// What is in `a` and not in `b`.
    pub fn minus(self, a: &Automaton, b: &Automaton) -> Attempt<Automaton> {
        self.product(&self.widen(a, &b.vars)?, b, |a, b| a && !b)
    }

    /// What is in just one of the two.
    pub fn differ(self, a: &Automaton, b: &Automaton) -> Attempt<Automaton> {
        self.product(&self.widen(a, &b.vars)?, &self.widen(b, &a.vars)?, |a, b| a != b)
    }

    pub fn not(self, a: &Automaton) -> Attempt<Automaton> {
        self.minus(&self.constant(&a.vars, true)?, a)
    }

    /// The same condition, with a track for each of `vars` too.
    pub fn widen(self, a: &Automaton, vars: &[Var]) -> Attempt<Automaton> {
        let mut missing: Vec<Var> =
            vars.iter().copied().filter(|var| !a.vars.contains(var)).collect();
        missing.sort_unstable();
        missing.dedup();
        if missing.is_empty() {
            Ok(a.clone())
        } else {
            self.and(a, &self.constant(&missing, true)?)
        }
    }

    /// The same set with its tracks given to other variables, which are distinct.
    pub fn rename(self, a: &Automaton, vars: &[Var]) -> Attempt<Automaton> {
        assert_eq!(vars.len(), a.vars.len());
        if vars.windows(2).all(|pair| pair[0] < pair[1]) {
            return Ok(Automaton { vars: vars.to_vec(), ..a.clone() });
        }
        let step = |state, letter: usize| Some(a.row(state)[letter]).filter(|&next| next != DEAD);
        self.build(vars, a.start(), step, |state| a.is_accepting(state))
    }

    /// `keep` must reject a word that both reject, and an operand that it accepts alone must have
    /// every track: then nothing misspelt is accepted.
    fn product(
        self,
        a: &Automaton,
        b: &Automaton,
        keep: impl Fn(bool, bool) -> bool,
    ) -> Attempt<Automaton> {
        assert!(a.numeration == self.numeration && b.numeration == self.numeration);
        let mut vars = [&a.vars[..], &b.vars[..]].concat();
        vars.sort_unstable();
        vars.dedup();
        let (in_a, in_b) = (self.restriction(&vars, &a.vars)?, self.restriction(&vars, &b.vars)?);
        let (needs_a, needs_b) = (!keep(false, true), !keep(true, false));
        let mut table = TransitionTable::new(in_a.len(), self.work);
        let mut pairs = Numbering::new((a.start(), b.start()), self.work)?;
        while let Some((p, q)) = pairs.next_unvisited() {
            table.add_state(keep(a.is_accepting(p), b.is_accepting(q)), self.work)?;
            let (row_a, row_b) = (a.row(p), b.row(q));
            for (&letter_a, &letter_b) in in_a.iter().zip(&in_b) {
                let (p, q) = (row_a[letter_a], row_b[letter_b]);
                let dead = (needs_a && p == DEAD) || (needs_b && q == DEAD);
                table.next.push(if dead { DEAD } else { pairs.number((p, q))? });
            }
        }
        self.finish(vars, &table)
    }

    /// The values of `kept` that some values of the other variables complete to a member.
    pub fn project(self, a: &Automaton, kept: &[Var]) -> Attempt<Automaton> {
        let vars: Vec<Var> = a.vars.iter().copied().filter(|var| kept.contains(var)).collect();
        let projected = if vars == a.vars { a.clone() } else { self.determinise(a, vars)? };
        self.widen(&projected, kept)
    }

    /// "There is a value of `var` such that".
    pub fn exists(self, a: &Automaton, var: Var) -> Attempt<Automaton> {
        let kept: Vec<Var> = a.vars.iter().copied().filter(|&other| other != var).collect();
        self.project(a, &kept)
    }

    fn determinise(self, a: &Automaton, vars: Vec<Var>) -> Attempt<Automaton> {
        let mut spellings = vec![Vec::new(); self.letters(vars.len())?];
        for (letter, kept) in self.restriction(&a.vars, &vars)?.into_iter().enumerate() {
            spellings[kept].push(letter);
        }
        let mut seen = vec![false; a.states()];
        let mut successors = |states: &[u32], letters: &[usize]| -> Attempt<Rc<[u32]>> {
            self.work.spend(states.len() * letters.len() / 2 + 8)?;
            let mut found = Vec::new();
            for row in states.iter().map(|&state| a.row(state)) {
                for next in letters.iter().map(|&letter| row[letter]) {
                    if next != DEAD && !std::mem::replace(&mut seen[next as usize], true) {
                        found.push(next);
                    }
                }
            }
            self.work.spend(2 * found.len())?;
            found.iter().for_each(|&state| seen[state as usize] = false);
            found.sort_unstable();
            Ok(found.into())
        };

        // A dropped number may be longer than the others, so start from wherever it can have got
        // to while they read zeros. These sets only grow, as the start loops on the letter 0.
        let mut start: Rc<[u32]> = Rc::new([a.start()]);
        loop {
            let further = successors(&start, &spellings[0])?;
            if further == std::mem::replace(&mut start, further.clone()) {
                break;
            }
        }

        let mut table = TransitionTable::new(spellings.len(), self.work);
        let mut subsets = Numbering::new(start, self.work)?;
        let mut held = self.work.budget().reservation("the subsets of an automaton's states");
        let mut newest = 1;
        while let Some(subset) = subsets.next_unvisited() {
            table.add_state(subset.iter().any(|&state| a.is_accepting(state)), self.work)?;
            for letters in &spellings {
                let next = successors(&subset, letters)?;
                let bytes = size_of_val(&*next) as u64 + 32;
                let number = if next.is_empty() { DEAD } else { subsets.number(next)? };
                if number > newest {
                    newest = number;
                    held.resize(held.bytes() + bytes)?;
                }
                table.next.push(number);
            }
        }
        self.finish(vars, &table)
    }
}
