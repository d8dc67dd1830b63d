//! Runs of values along one int, as a method and as a way to pick moves out.

use std::cell::Cell;
use std::rc::Rc;

use winnable_core::{
    Activity, Advance, Attempt, Budget, Evaluation, Goal, Method, Player, Result, Stop, ValueKind,
};
use winnable_native::Stretches;
use winnable_proof::moves_into;
use winnable_rules::{Choice, LoadedRules, Position, Solver};

use super::{FAVOURED, TRIAL, Tables, ints};
use crate::proving::SmallPlan;
use crate::searcher::Searcher;
use crate::subject::Subject;

pub(crate) struct RunsMethod {
    tables: Rc<Tables>,
    /// For the positions that moves lead to off the int that is followed.
    outside: Searcher,
    share: Rc<Cell<u64>>,
}

impl RunsMethod {
    pub fn new(
        game: &Subject,
        tables: &Rc<Tables>,
        plan: SmallPlan,
        share: Rc<Cell<u64>>,
        budget: &Budget,
    ) -> Self {
        let outside = Searcher::new(game.rules(), game.backend, plan(), budget);
        Self { tables: Rc::clone(tables), outside, share }
    }

    fn solve(&mut self, game: &mut Subject, goal: &Goal) -> Attempt<Evaluation> {
        let mut stretches = self.tables.stretches.borrow_mut();
        let stretches = match &mut *stretches {
            Some(stretches) => stretches,
            none => none.insert(Stretches::new(
                game.rules(),
                game.interpreted.codec(),
                &self.outside.budget,
            )?),
        };
        let mut position = Position { turn: Player::First, fields: Vec::new() };
        let value = stretches.value(goal.kind, goal.position, |cells| {
            game.interpreted.decode(cells, &mut position)?;
            self.outside.evaluate(goal.kind, &position)
        });
        self.share.set(if stretches.is_promising { FAVOURED } else { TRIAL });
        value
    }
}

/// Positions may be laid out otherwise from now on, or the memory is needed.
impl Drop for RunsMethod {
    fn drop(&mut self) {
        self.tables.stretches.take();
    }
}

impl Method<Subject> for RunsMethod {
    fn advance(&mut self, game: &mut Subject, goal: &Goal) -> Result<Advance> {
        Advance::of(self.solve(game, goal))
    }

    fn known(&mut self, _: &mut Subject, goal: &Goal) -> Option<Evaluation> {
        self.tables.stretches.borrow().as_ref()?.known(goal.kind, goal.position)
    }

    fn activity(&self) -> Activity {
        self.tables.stretches.borrow().as_ref().map(Stretches::activity).unwrap_or_default()
    }
}

impl Tables {
    /// Whether [`Tables::moves_to`] applies. A move that splits is never one of very many.
    pub fn can_pick(&self, kind: ValueKind, (rules, position): (&LoadedRules, &Position)) -> bool {
        let stretches = self.stretches.borrow();
        let known = || stretches.as_ref()?.known(kind, &ints(position)?);
        !rules.form.splits && known().is_some()
    }

    /// At most `most` moves to a value, of which 0 is a loss, and whether those are all.
    pub fn moves_to(
        &self,
        wanted: (ValueKind, u64),
        (rules, position): (&LoadedRules, &Position),
        most: usize,
        budget: &Budget,
    ) -> Attempt<(Vec<Choice>, bool)> {
        let mut stretches = self.stretches.borrow_mut();
        let (Some(stretches), Some(cells)) = (&mut *stretches, ints(position)) else {
            return Err(Stop::declined("no table holds the position"));
        };
        let boxes = stretches.targets(wanted, &cells, most + 1)?;
        let found = moves_into(rules, position, &boxes, most, budget)?;
        let choices = found.moves.into_iter().map(|made| {
            let parts =
                made.parts.into_iter().map(|fields| Position { turn: position.turn, fields });
            Choice { name: made.name, parts: parts.collect(), points: 0, again: false }
        });
        Ok((choices.collect(), found.complete && boxes.len() <= most))
    }
}
