//! Finding the members of a set.

use std::ops::ControlFlow;

use winnable_core::{Attempt, Stop};

use super::{Automaton, DEAD, Point, Relation, Space};
use crate::linear::{Linear, Var};

impl Space<'_> {
    /// Visits the members, shortest word first. It ends with `Continue` if they were all visited,
    /// and with `Break` if `visit` said so or the rest include a number past 64 bits.
    pub fn each_member(
        self,
        set: &Automaton,
        mut visit: impl FnMut(Point) -> Attempt<ControlFlow<()>>,
    ) -> Attempt<ControlFlow<()>> {
        let states = 0..set.states() as u32;
        // `finishes[n][state]`: whether some word of `n` letters is accepted from the state.
        let mut finishes = vec![states.clone().map(|s| set.is_accepting(s)).collect::<Vec<_>>()];
        // Where the words of the current length lead, without those that start with a zero.
        let mut reached = vec![set.start()];
        while !reached.is_empty() {
            if self.each_of_length(set, &finishes, &mut visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            self.work.spend(set.states() * set.row(DEAD).len() / 2)?;
            let skipped = usize::from(finishes.len() == 1);
            reached = reached.iter().flat_map(|&s| &set.row(s)[skipped..]).copied().collect();
            reached.retain(|&state| state != DEAD);
            reached.sort_unstable();
            reached.dedup();
            let last = &finishes[finishes.len() - 1];
            let longer = states.clone().map(|s| set.row(s).iter().any(|&next| last[next as usize]));
            finishes.push(longer.collect());
        }
        Ok(ControlFlow::Continue(()))
    }

    fn each_of_length(
        self,
        set: &Automaton,
        finishes: &[Vec<bool>],
        visit: &mut impl FnMut(Point) -> Attempt<ControlFlow<()>>,
    ) -> Attempt<ControlFlow<()>> {
        let length = finishes.len() - 1;
        let mut word = vec![0; length];
        // The number of letters read, the last of them, and the state.
        let mut stack = vec![(0, 0, set.start())];
        while let Some((read, letter, state)) = stack.pop() {
            if !finishes[length - read][state as usize] {
                continue;
            }
            self.work.spend(set.row(state).len() + 8)?;
            if read > 0 {
                word[read - 1] = letter;
            }
            if read < length {
                let row = set.row(state).iter().enumerate().skip(usize::from(read == 0));
                stack.extend(row.rev().map(|(letter, &next)| (read + 1, letter, next)));
                continue;
            }
            let point = self.numeration.point(&word, set.vars.len());
            if point.map_or(Ok(ControlFlow::Break(())), &mut *visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The first `most` members, and whether that is all of them.
    pub fn members(self, set: &Automaton, most: usize) -> Attempt<(Vec<Point>, bool)> {
        let mut members = Vec::new();
        let end = self.each_member(set, |point| {
            if members.len() == most {
                return Ok(ControlFlow::Break(()));
            }
            members.push(point);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((members, end.is_continue()))
    }

    /// A member with the fewest digits. On one track, that is the least member.
    pub fn shortest(self, set: &Automaton) -> Attempt<Option<Point>> {
        match self.members(set, 1)?.0.pop() {
            None if !set.is_empty() => Err(Stop::declined("the least case is beyond 64-bit ints")),
            member => Ok(member),
        }
    }

    /// The least values of `vars` in any member, by their sum and then in order.
    pub fn least(self, set: &Automaton, vars: &[Var]) -> Attempt<Option<Point>> {
        if set.is_empty() {
            return Ok(None);
        }
        let mut set = self.project(set, vars)?;
        if vars.len() > 1 {
            let excess = Linear::sum(vars).minus(&Var::SPARE.into());
            set = self.and(&set, &self.linear(&excess, Relation::Zero)?)?;
            self.fix_least(&mut set, Var::SPARE)?;
        }
        vars.iter().map(|&var| self.fix_least(&mut set, var)).collect::<Attempt<_>>().map(Some)
    }

    /// The first member of a set that is not empty, in the order of its tracks.
    pub fn first(self, set: &Automaton) -> Attempt<Point> {
        let mut rest = set.clone();
        set.vars.iter().map(|&var| self.fix_least(&mut rest, var)).collect()
    }

    fn fix_least(self, set: &mut Automaton, var: Var) -> Attempt<u64> {
        let least = self.shortest(&self.project(set, &[var])?)?.expect("the set has a member")[0];
        *set = self.fix(set, &[var], &[least])?;
        Ok(least)
    }

    /// The condition on the other variables when these have the given values.
    pub fn fix(self, set: &Automaton, vars: &[Var], values: &[u64]) -> Attempt<Automaton> {
        let mut set = set.clone();
        for (&var, &value) in vars.iter().zip(values) {
            if set.vars.contains(&var) {
                set = self.exists(&self.and(&set, &self.number(var, value.into())?)?, var)?;
            }
        }
        Ok(set)
    }

    /// The numbers that exceed `form` throughout the set.
    pub fn ceilings(self, set: &Automaton, form: &Linear) -> Attempt<Automaton> {
        let reached = self.linear(&form.minus(&Var::SPARE.into()), Relation::NotNegative)?;
        self.not(&self.project(&self.and(set, &reached)?, &[Var::SPARE])?)
    }
}
