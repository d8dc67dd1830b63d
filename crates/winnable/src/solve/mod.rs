//! `solve`: who wins one position or a sum of them, and how.

mod answer;
mod explanation;
mod moves;
mod proved;
mod solution;

use winnable_core::{Budget, Error, Outcome, Player, Result};
use winnable_rules::{Machine, Position, Solver};

use crate::oracle::Oracle;
use crate::proofs::goal;
use crate::question::{Reading, assignments};
use crate::{Limits, Question, Rules};
pub(crate) use answer::{Answer, answer_accessors};
pub(crate) use explanation::Explanation;
pub use moves::Move;
pub use solution::Solution;
pub(crate) use solution::ordinal;

/// The longest line of best play that an explanation shows.
const LONGEST_LINE: usize = 40;

impl Rules {
    /// Finds who wins a position, or a sum of positions, and a best move.
    pub fn solve(&self, question: &Question, limits: &Limits) -> crate::Result<Solution> {
        let budget = limits.start();
        let reading = question.read(&self.outline, &budget)?;
        let solution = Problem::new(&reading, &budget).and_then(|problem| {
            let solution = problem.solve(question, &budget);
            solution.map_err(|error| crate::runaway::traced(error, &problem.rules, &problem.sum))
        });
        Ok(solution.map_err(|error| reading.explained(error))?)
    }
}

/// Loaded rules, and the positions to solve.
pub(crate) struct Problem {
    pub rules: winnable_rules::Rules,
    /// At least one position.
    pub sum: Vec<Position>,
    pub mover: Player,
    /// The values as they were understood: `n=5 + n=7`.
    pub described: String,
}

impl Problem {
    pub fn new(reading: &Reading, budget: &Budget) -> Result<Self> {
        let (parts, mover) = (reading.positions()?, reading.mover()?);
        let values = parts.iter().map(|part| assignments(reading.names.iter().zip(part)));
        let described = reading.with_replaced(moves::joined(values));
        let rules = reading.load(budget)?;
        if parts.len() > 1 {
            rules.require_normal_play("a sum of positions")?;
        }
        let mut machine = reading.uses_start.then(|| Machine::new(&rules, budget)).transpose()?;
        let position = |values: Vec<_>| {
            let fields = match &mut machine {
                Some(machine) => machine.start(&values)?,
                None => values,
            };
            Ok(Position { turn: mover, fields })
        };
        let sum = parts.into_iter().map(position).collect::<Result<_>>()?;
        Ok(Self { rules, sum, mover, described })
    }

    pub fn solve(&self, question: &Question, budget: &Budget) -> Result<Solution> {
        if self.sum.len() > 1 && question.plies {
            return Err(Error::input("plies are not counted in a sum of positions"));
        }
        let mut oracle = Oracle::new(&self.rules, question.backend.internal(), budget)?;
        self.solve_with(&mut oracle, question, budget)
    }

    /// Makes use of what the oracle has already searched or proved.
    pub fn solve_with(
        &self,
        oracle: &mut Oracle,
        question: &Question,
        budget: &Budget,
    ) -> Result<Solution> {
        let search = |solver: &mut Solver, budget: &Budget| self.search(solver, question, budget);
        // A proof knows who wins, but not how long it takes.
        if question.plies {
            return search(&mut oracle.solver, budget);
        }
        let goal = goal(question.grundy || self.sum.len() > 1, []);
        let searched = oracle.search_or_prove(&self.sum, goal, budget, search);
        let refusal =
            oracle.refusal.as_ref().map(|refusal| format!("there is no proof: {refusal}"));
        match (searched, refusal) {
            (Ok(None), _) => self.read_off(oracle, goal, question, budget),
            (Ok(Some(mut solution)), refusal) => {
                solution.explanation = solution.explanation.map(|lines| lines.declining(refusal));
                Ok(solution)
            }
            (Err(limit), Some(refusal)) if limit.is_limit() => Err(limit.note(refusal)),
            (Err(error), _) => Err(error),
        }
    }

    /// After a limit error it may be called again, and goes on from what the solver has kept.
    fn search(
        &self,
        solver: &mut Solver,
        question: &Question,
        budget: &Budget,
    ) -> Result<Solution> {
        let answer = Answer::find(solver, &self.rules, &self.sum, question, budget)?;
        let report = solver.report();
        let mut solution = Solution::new(self, answer, report.method);
        if solution.answer.outcome != Outcome::Loss || self.rules.style.scoring {
            let step = solver.best_move(&self.sum)?;
            solution.best_move = step.map(|step| Move::new(&self.rules, &self.sum, step));
        }
        solution.over = solution.best_move.is_none() && !self.has_move(solver)?;
        if question.explain {
            let line = solver.line(&self.sum, LONGEST_LINE + 1)?;
            solution.explanation = Some(Explanation::from(report).with_line(self, line));
        }
        Ok(solution)
    }

    fn has_move(&self, solver: &mut Solver) -> Result<bool> {
        let mut found = false;
        for position in &self.sum {
            solver.moves(position, |_, _| {
                found = true;
                Ok(std::ops::ControlFlow::Break(()))
            })?;
        }
        Ok(found)
    }
}
