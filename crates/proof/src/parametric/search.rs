//! Fits formulas until the judge accepts one. Each that fails adds a position to the samples.

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Stop, ValueKind};
use winnable_rules::{LoadedRules, Solver};

use super::formula::{Piece, piece_at};
use super::judge::{Judge, Verdict};
use super::layout::Layout;
use super::samples::{Sampler, Slice};
use super::{ParametricProof, decisions, fit};
use crate::Statement;
use crate::automaton::{Numeration, Space};
use crate::work::Work;

/// All that a search may take, without the tries that a pause cuts short: a second or two.
const MOST_STEPS: u64 = 1 << 29;
/// The same for solving the first samples, and for judging one piece.
const MOST_SAMPLING_STEPS: u64 = 1 << 27;
const MOST_JUDGING_STEPS: u64 = 1 << 26;
const MOST_FAILURES: usize = 6;

/// The search for a proof of one statement, about rules with fields that no move changes.
pub struct ParametricSearch {
    rules: LoadedRules,
    statement: Statement,
    goal: ValueKind,
    solver: Box<dyn Solver>,
    budget: Budget,
    layout: Option<Rc<Layout>>,
    slices: Vec<Slice>,
    /// The cells of the positions that formulas have failed at.
    suspects: Vec<Vec<i128>>,
    /// The first pieces of the last formula, as far as they are proved.
    proved: Vec<Piece>,
    periods: i128,
}

impl ParametricSearch {
    /// The goal is outcomes or Grundy values.
    pub fn new(
        (rules, statement): (&LoadedRules, &Statement),
        goal: ValueKind,
        solver: Box<dyn Solver>,
        budget: &Budget,
    ) -> Self {
        let (rules, statement, budget) = (rules.clone(), statement.clone(), budget.clone());
        let (slices, suspects, proved) = Default::default();
        Self {
            rules,
            statement,
            goal,
            solver,
            budget,
            layout: None,
            slices,
            suspects,
            proved,
            periods: 0,
        }
    }

    /// After a pause, the same call goes on.
    pub fn run(&mut self) -> Attempt<ParametricProof> {
        if self.goal == ValueKind::Grundy {
            self.rules.require_normal_play("Grundy values")?;
        }
        let budget = self.budget.clone();
        let work = Work::new(&budget);
        let found = budget.attempt_within(MOST_STEPS, || {
            self.find(Space { numeration: Numeration::BINARY, work: &work })
        })?;
        found.ok_or_else(|| Stop::declined("no formula over the constants was proved in good time"))
    }

    fn find(&mut self, space: Space) -> Attempt<ParametricProof> {
        let layout = match self.layout.clone() {
            Some(layout) => layout,
            None => {
                self.layout.insert(Layout::new(&self.rules, &self.statement, space)?.into()).clone()
            }
        };
        let Self { goal, slices, suspects, proved, .. } = self;
        let mut sampler = Sampler::new(&layout, &mut *self.solver, *goal, space);
        let sampled = self.budget.attempt_within(MOST_SAMPLING_STEPS, || {
            for choice in sampler.first_choices()?.into_iter().skip(slices.len()) {
                slices.push(sampler.slice(choice)?.ok_or_else(fit::no_period)?);
            }
            Ok(())
        });
        sampled?.ok_or_else(|| Stop::declined("small positions take too long to solve"))?;
        'formulas: while suspects.len() <= MOST_FAILURES {
            for choice in suspects.iter().map(|cells| sampler.choice_at(cells)).collect::<Vec<_>>()
            {
                if slices.iter().all(|slice| slice.cells != choice) {
                    slices.push(sampler.slice(choice)?.ok_or_else(fit::no_period)?);
                }
            }
            let mut pieces = fit::pieces(&layout, slices, space.work)?;
            let is_proved = |(old, new): &(&Piece, &Piece)| old.conditions == new.conditions;
            proved.truncate(proved.iter().zip(&pieces).take_while(is_proved).count());
            pieces[..proved.len()].clone_from_slice(proved);
            while proved.len() < pieces.len() {
                let index = proved.len();
                let is_own = |slice: &&Slice| {
                    piece_at(&pieces, &slice.cells)
                        .is_some_and(|it| std::ptr::eq(it, &pieces[index]))
                };
                let rows = sampler.rows(
                    &pieces[index],
                    &slices.iter().filter(is_own).collect::<Vec<_>>(),
                    suspects,
                )?;
                if let Some(cut) =
                    decisions::rules(&layout, &mut pieces[index], &rows, *goal, space.work)?
                {
                    pieces.insert(index, pieces[index].clone());
                    pieces[index].conditions.push(cut);
                    continue;
                }
                let judge = || Judge::new(&layout, &pieces[..=index], space).judge(*goal);
                let too_large = || {
                    Stop::declined("the automata for a formula over the constants grow too large")
                };
                match space.work.within(MOST_JUDGING_STEPS, judge)?.ok_or_else(too_large)? {
                    Verdict::Proved(periods) => self.periods = self.periods.max(periods),
                    Verdict::Unfit(cells) if suspects.contains(&cells) => break 'formulas,
                    Verdict::Unfit(cells) => {
                        suspects.push(cells);
                        continue 'formulas;
                    }
                }
                proved.push(pieces[index].clone());
            }
            let is_total = pieces.last().is_some_and(|last| last.conditions.is_empty());
            assert!(is_total, "a claim is judged only where some piece applies");
            let (statement, fields) = (self.statement.clone(), self.rules.parsed.fields.clone());
            let proof = ParametricProof {
                statement,
                fields,
                goal: *goal,
                layout: Rc::clone(&layout),
                pieces,
                periods: self.periods,
            };
            return self
                .budget
                .unpaused(|| proof.audited_by(&self.rules, &mut *self.solver, space))
                .map(|()| proof);
        }
        Err(Stop::declined(
            "no formula over the constants that fits small positions could be proved",
        ))
    }
}
