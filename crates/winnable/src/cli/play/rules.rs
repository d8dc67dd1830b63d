//! A rules file, as a game to play.

use std::ops::ControlFlow;

use winnable_core::{Budget, Player};
use winnable_rules::{Position, Rules, Solver, Step, Worth};

use super::{FINESSE, Playable, Wording};
use crate::cli::question::QuestionArgs;
use crate::question::assignments;
use crate::solve::{Answer, Problem};
use crate::{Limits, Move, Question, Result};

pub(super) struct RulesMatch {
    rules: Rules,
    /// Taken while it lists moves.
    solver: Option<Solver>,
    budget: Budget,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    sum: Vec<Position>,
    mover: Player,
}

impl RulesMatch {
    pub fn new(arguments: &QuestionArgs, limits: &Limits) -> Result<(Self, State)> {
        let (file, question, budget) =
            (arguments.load(limits)?, arguments.question(), limits.start());
        let Problem { rules, sum, mover, .. } =
            Problem::new(&question.read(&file.outline, &budget)?, &budget)?;
        let solver = Some(Solver::new(&rules, question.backend.internal(), &budget)?);
        Ok((Self { rules, solver, budget }, State { sum, mover }))
    }

    fn solver(&mut self) -> &mut Solver {
        self.solver.as_mut().expect("no moves are being listed")
    }

    fn with_names(&self, position: &Position) -> String {
        assignments(self.rules.outline.fields.iter().zip(&position.fields))
    }
}

fn without_names(position: &Position) -> String {
    position.fields.iter().map(|field| field.to_text()).collect::<Vec<_>>().join(" ")
}

fn sum_of(parts: &[Position], each: impl Fn(&Position) -> String) -> String {
    match parts {
        [] => "nothing".to_owned(),
        _ => parts.iter().map(each).collect::<Vec<_>>().join(" + "),
    }
}

impl Playable for RulesMatch {
    type State = State;
    type Move = Step;

    fn show(&self, state: &State) -> String {
        sum_of(&state.sum, |part| self.with_names(part))
    }

    fn mover(&self, state: &State) -> Player {
        state.mover
    }

    fn moves(
        &mut self,
        state: &State,
        mut visit: impl FnMut(&Self, Step) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut solver = self.solver.take().expect("no moves are being listed");
        let mut flow = ControlFlow::Continue(());
        let listed = state.sum.iter().enumerate().try_for_each(|(part, position)| match flow {
            ControlFlow::Break(()) => Ok(()),
            ControlFlow::Continue(()) => solver.moves(position, |_, choice| {
                flow = visit(self, Step { part, choice });
                Ok(flow)
            }),
        });
        self.solver = Some(solver);
        Ok(listed?)
    }

    fn wording(&self, state: &State, step: &Step) -> Wording {
        let (made, parts) = (Move::new(&self.rules, &state.sum, step.clone()), &step.choice.parts);
        let targets = [sum_of(parts, |part| self.with_names(part)), sum_of(parts, without_names)];
        let other_spellings = targets.into_iter().flat_map(|to| [format!("to {to}"), to]).collect();
        Wording { shown: made.to_string(), name: made.label(), other_spellings }
    }

    fn after(&self, state: &State, Step { part, choice }: &Step) -> (State, i64) {
        let mut sum = state.sum.clone();
        sum.splice(part..=part, choice.parts.iter().cloned());
        let mover = if choice.again { state.mover } else { state.mover.other() };
        (State { sum, mover }, choice.points)
    }

    fn value(&mut self, state: &State) -> Result<Worth> {
        let solver = self.solver.as_mut().expect("no moves are being listed");
        let Answer { outcome, score, .. } =
            Answer::find(solver, &self.rules, &state.sum, &Question::new(), &self.budget)?;
        Ok(Worth { outcome, score })
    }

    fn best_move(&mut self, state: &State) -> Result<Option<Step>> {
        let (budget, solver) = (self.budget.clone(), self.solver());
        if let [only] = &state.sum[..] {
            // Knowing the plies makes the move better, but it is right without them.
            solver.set_budget(&budget.slice(FINESSE));
            let _ = solver.plies(only);
            solver.set_budget(&budget);
        }
        Ok(solver.best_move(&state.sum)?)
    }
}
