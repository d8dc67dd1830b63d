//! Judges a candidate that is about the longest or the shortest of the items' games.
//!
//! Where every item must be moved in, the winner follows from the items' suspense or remoteness
//! numbers (C. A. B. Smith, *Graphs and composite games*, 1966), and wins by taking one off each. So
//! closures on automata decide that no choices lead from a loss to a loss, and that these choices lead
//! from every win to one.

use winnable_core::Attempt;

use super::super::summary::{Fold, TERM, at_least, choice, item, meets, renamed, set_of, total};
use super::{Joint, Strategy, wrong};
use crate::automaton::Automaton;
use crate::linear::{Linear, Var};
use crate::monoid::Monoid;

impl Joint<'_> {
    pub(super) fn by_countdown(&self) -> Attempt<Strategy> {
        let Self { space, candidate, summary, game, .. } = self;
        let space = *space;
        let [lost, won] =
            [space.minus(&candidate.goal, &candidate.ended)?, candidate.owes_a_move.clone()];
        let moves = space.and(&summary.reach(space, &game.allowed)?, &self.guard)?;
        if meets(space, &space.and(&moves, &self.arrives)?, &lost)? {
            return Err(wrong());
        }
        // An item with no choice at all blocks every move.
        let mut blocking = candidate.summary.clone();
        blocking
            .folds
            .push(Fold::any(space, &space.not(&space.project(&game.allowed, &[item()])?)?)?);
        let is_blocked = space.number(total(candidate.summary.folds.len()), 1)?;
        let blocked = space.and(
            &blocking.reach(space, &at_least(space, candidate.least, &[item()])?)?,
            &is_blocked,
        )?;
        if meets(space, &blocked, if candidate.is_misere { &lost } else { &won })? {
            return Err(wrong());
        }
        let (must_win, must_move) = match candidate.is_misere {
            true => (space.and(&won, &space.project(&moves, &candidate.summary.vars())?)?, lost),
            false => (won, space.constant(&[], false)?),
        };
        for (before, after) in candidate.summary.folds.iter().zip(&self.after.folds) {
            if matches!(before.monoid, Monoid::Max | Monoid::Min) {
                let option = self.taking_one_off(&before.terms[0], &after.terms[0])?;
                let played = summary.reach(space, &option)?;
                let wins = space.and(&self.guard, &self.arrives)?;
                if !meets(space, &space.minus(&played, &wins)?, &must_win)?
                    && !meets(space, &space.minus(&played, &self.guard)?, &must_move)?
                {
                    return Ok(Strategy { options: vec![option], subsets: None });
                }
            }
        }
        Err(wrong())
    }

    /// The choices that take one off a term, and every choice of an item that has none such.
    fn taking_one_off(&self, before: &Automaton, after: &Automaton) -> Attempt<Automaton> {
        let (space, allowed) = (self.space, &self.game.allowed);
        let falls = set_of(space, &Linear::from(Var::SPARE).offset(1).equals(&TERM.into()))?;
        let terms = space.and(before, &renamed(space, after, &[(TERM, Var::SPARE)])?)?;
        let falls = space.project(&space.and(&terms, &falls)?, &[item(), choice()])?;
        let falls = space.and(&falls, allowed)?;
        space.or(&falls, &space.minus(allowed, &space.project(&falls, &[item()])?)?)
    }
}
