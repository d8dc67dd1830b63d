//! Counts and sums over a box of rows, read off a proof.
//!
//! One proof for the whole box is tried first. Failing that, the narrow ranges may be parameters of
//! the game that make it linear, and then each choice of them gets a proof of its own.

use std::collections::VecDeque;
use std::rc::Rc;

use winnable_core::{Attempt, Refusal, Stop, ValueKind};
use winnable_proof::{Column, Rows, Total};
use winnable_rules::ir::Fact;
use winnable_rules::{BigInt, Datum};

use crate::plan;
use crate::planner::Planner;
use crate::proving::{Prover, Technique};

/// The most boxes that one is cut into.
const MOST_SLICES: u64 = 1 << 12;

/// The work so far on one total.
pub struct Counting {
    /// The boxes that are left, in order.
    slices: VecDeque<Rows>,
    is_cut: bool,
    sum: BigInt,
    /// For the first box: how many of the planner's proofs have been tried, and the provers left.
    proofs_tried: usize,
    provers: Option<VecDeque<Prover>>,
    refusal: Option<Refusal>,
}

impl Counting {
    pub fn new(rows: Rows) -> Self {
        let (slices, sum) = ([rows].into(), BigInt::ZERO);
        Self { slices, is_cut: false, sum, proofs_tried: 0, provers: None, refusal: None }
    }

    /// Says whether the attempt gave a total, and keeps the reason if not.
    fn note<T>(&mut self, attempt: Attempt<T>) -> Attempt<Option<T>> {
        match attempt {
            Err(Stop::Declined(refusal)) => {
                self.refusal = Some(refusal);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

impl Planner {
    /// The expressions must be in these rules. After a pause, the same call goes on.
    pub fn total_by_proof(&mut self, counting: &mut Counting) -> Attempt<Total> {
        while let Some(rows) = counting.slices.front().cloned() {
            match self.total_of_slice(&rows, counting)? {
                Some(Total::Sum(sum)) => {
                    counting.sum += sum;
                    counting.slices.pop_front();
                }
                Some(fault) => return Ok(fault),
                None => {
                    let slices =
                        Some(slices(&rows)).filter(|cut| !counting.is_cut && cut.len() > 1);
                    let refusal = counting.refusal.clone();
                    let refusal =
                        refusal.unwrap_or_else(|| Refusal::new("no prover suits these rules"));
                    (counting.slices, counting.is_cut) = (slices.ok_or(refusal)?.into(), true);
                }
            }
            (counting.proofs_tried, counting.provers) = (0, None);
        }
        Ok(Total::Sum(counting.sum.clone()))
    }

    fn total_of_slice(&mut self, rows: &Rows, counting: &mut Counting) -> Attempt<Option<Total>> {
        let (rules, budget) = (self.rules(), &self.searcher.budget);
        if rows.facts().any(|fact| matches!(fact, Fact::Score | Fact::Plies)) {
            return Err(Stop::declined("a proof has neither scores nor plies"));
        } else if rows.facts().next().is_none() {
            return counting.note(rows.total_without_values(rules, budget));
        }
        let needs_grundy = rows.facts().any(|fact| fact == Fact::Grundy);
        let goal = (if needs_grundy { ValueKind::Grundy } else { ValueKind::Outcome }, None);
        let known = self.proofs.borrow().0.clone();
        while let Some(proved) = known.get(counting.proofs_tried) {
            if let Some(total) = counting.note(proved.proof.total(rules, rows, budget))? {
                return Ok(Some(total));
            }
            counting.proofs_tried += 1;
        }
        loop {
            let provers = counting.provers.get_or_insert_with(|| {
                let subject = (rules, &rows.statement());
                let techniques = [Technique::Period, Technique::Automata].into_iter();
                let suitable = techniques.filter(|technique| technique.suits(rules));
                suitable.map(|one| one.prover(subject, goal, plan::exhaustive, budget)).collect()
            });
            let Some(attempt) = provers.front_mut().map(|prover| prover()) else { return Ok(None) };
            if !matches!(attempt, Err(Stop::Limit(_))) {
                provers.pop_front();
            }
            let Some(proved) = counting.note(attempt)?.map(Rc::new) else { continue };
            // The proofs of all the slices would slow every look-up.
            if !counting.is_cut || counting.slices.len() == 1 {
                self.proofs.borrow_mut().0.push(Rc::clone(&proved));
            }
            let total = budget.unpaused(|| proved.proof.total(rules, rows, budget));
            return counting.note(total);
        }
    }
}

/// A box for each value of the narrowest ranges. The widest is left as it is.
fn slices(rows: &Rows) -> Vec<Rows> {
    let ranges = rows.columns.iter().enumerate().filter_map(|(index, column)| match column {
        Column::Range(range) => Some((range.end().abs_diff(*range.start()), index, range)),
        Column::Fixed(_) => None,
    });
    let mut ranges: Vec<_> = ranges.collect();
    ranges.sort_by_key(|&(width, ..)| width);
    ranges.pop();
    let mut slices = vec![rows.clone()];
    for (width, index, range) in ranges {
        if width >= MOST_SLICES / slices.len() as u64 {
            break;
        }
        let fix = |slice: Rows| {
            range.clone().map(move |int| {
                let mut slice = slice.clone();
                slice.columns[index] = Column::Fixed(Datum::Int(int));
                slice
            })
        };
        slices = slices.into_iter().flat_map(fix).collect();
    }
    slices
}
