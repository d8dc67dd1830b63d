//! The proofs that have been found, and the values and moves that can be read off them.

use std::cell::RefCell;
use std::rc::Rc;

use winnable_core::{Attempt, Budget, Evaluation, Goal, Repetition, ValueKind};
use winnable_proof::Proof;
use winnable_rules::{Choice, LoadedRules, Position};

use crate::subject::Subject;

/// A proof, and how to speak of it.
pub struct Proved {
    pub proof: Box<dyn Proof>,
    pub method: String,
    /// The least period and preperiod, if a periodicity theorem gave the proof.
    pub repetition: Option<Repetition>,
}

/// Cloning is cheap.
#[derive(Clone, Default)]
pub struct Proofs(pub Vec<Rc<Proved>>);

pub(crate) type SharedProofs = Rc<RefCell<Proofs>>;

impl Proofs {
    /// What is proved of a goal, whose cells are decoded into `position` if there is any proof.
    pub(crate) fn of_goal(
        &self,
        game: &mut Subject,
        goal: &Goal,
        position: &mut Position,
    ) -> Option<Evaluation> {
        self.0.first()?;
        game.interpreted.decode(goal.position, position).ok()?;
        Some(self.covering(goal.kind, position)?.1)
    }

    /// The first proof that has this kind of value for a position, and what it says.
    pub fn covering(
        &self,
        kind: ValueKind,
        position: &Position,
    ) -> Option<(&Rc<Proved>, Evaluation)> {
        self.0.iter().find_map(|proved| {
            let facts = proved.proof.value(position.turn, &position.fields)?;
            let value = Evaluation { grundy: facts.grundy, ..facts.outcome?.into() };
            let has_kind =
                kind == ValueKind::Outcome || kind == ValueKind::Grundy && value.grundy.is_some();
            has_kind.then_some((proved, value))
        })
    }
}

impl Proved {
    /// At most `most` moves to the Grundy value `target`, and whether those are all. For 0, which
    /// needs no Grundy values, they are the winning moves.
    pub(crate) fn moves_to(
        &self,
        target: u64,
        (rules, Position { turn, fields }): (&LoadedRules, &Position),
        most: usize,
        budget: &Budget,
    ) -> Attempt<(Vec<Choice>, bool)> {
        let found = self.proof.winning_moves(rules, *turn, fields, target, most, budget)?;
        let choices = found.moves.into_iter().map(|winning| {
            let turn = if rules.form.sided && !winning.again { turn.other() } else { *turn };
            let parts = winning.parts.into_iter().map(|fields| Position { turn, fields }).collect();
            Choice { name: winning.name, parts, points: 0, again: winning.again }
        });
        Ok((choices.collect(), found.complete))
    }
}
