//! Counts and sums over a box of a game of rays, in which few positions are lost.
//!
//! The total is what it would be if every position were won, corrected at each loss. Most often
//! `--where` keeps no win, and then only the losses are visited.

use std::cell::Cell;

use winnable_core::{Attempt, Outcome, Result, Stop, ValueKind, View};
use winnable_native::{CellValues, Tally};
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Evaluated, Expression, Facts, Machine};

use super::Tables;
use crate::searcher::Searcher;
use crate::subject::Backend;

/// A smaller box is swept in less time than it takes to decide on the rays.
const FEWEST_POSITIONS: f64 = (1 << 24) as f64;

impl Tables {
    /// As [`Searcher::total`], which it falls back on.
    pub fn total(&self, searcher: &mut Searcher, tally: &Tally) -> Result<Option<i128>> {
        self.expect_region(&searcher.rules, tally.ranges);
        self.race_ahead(searcher)?;
        match self.total_by_rays(searcher, tally) {
            Ok(total) => Ok(Some(total)),
            Err(Stop::Limit(limit)) if limit.kind() != winnable_core::ErrorKind::MemoryLimit => {
                Err(limit)
            }
            Err(_) => {
                self.rays.borrow_mut().losses = None;
                searcher.total(tally)
            }
        }
    }

    fn total_by_rays(
        &self,
        Searcher { rules, backend, budget, .. }: &Searcher,
        tally: &Tally,
    ) -> Attempt<i128> {
        let unfit = || Stop::declined("the rows must be gone through");
        let facts = || tally.filter.iter().chain(&tally.term).flat_map(|it| &it.facts);
        let asks_outcomes = facts().next().is_some()
            && facts().all(|it| matches!(it, Fact::Wins | Fact::Loses | Fact::Draws));
        let sides = tally.ranges.iter().map(|range| {
            if *range.start() < 0 { 0.0 } else { (range.end() - range.start()) as f64 + 1.0 }
        });
        if !asks_outcomes
            || *backend == Backend::Interpreter
            || tally.ranges.iter().any(|it| it.is_empty())
            || sides.product::<f64>() < FEWEST_POSITIONS
        {
            return Err(unfit());
        }
        let corner: Vec<i64> = tally.ranges.iter().map(|range| *range.end()).collect();
        let data = |position: &[i64]| position.iter().copied().map(Datum::Int).collect::<Vec<_>>();
        let mut table = self.rays.borrow_mut();
        if table.decide(rules, &data(&corner), &Cell::new(0), budget)?.needs_order {
            return Err(unfit());
        }
        let losses = table.reach(&corner, budget)?;
        let keeps_no_win = tally.keeps_no_win(rules, budget)?;
        let mut total = if keeps_no_win {
            0
        } else {
            tally.run(rules, &mut AllWon(corner.len()), budget)?.ok_or_else(unfit)?
        };
        let (mut machine, mut meter) = (Machine::new(rules, budget)?, budget.meter());
        let mut term = |fields: &[Datum], outcome| -> Attempt<i128> {
            let facts = Facts { outcome: Some(outcome), ..Facts::default() };
            let mut int = |expression: Option<&Expression>| -> Attempt<i64> {
                match expression
                    .map(|it| it.evaluate(&mut machine, tally.turn, fields, facts))
                    .transpose()?
                {
                    None => Ok(1),
                    Some(Evaluated::Value(value)) => value.as_int().ok_or_else(unfit),
                    Some(Evaluated::Needs(_)) => Err(unfit()),
                }
            };
            Ok(if int(tally.filter)? == 0 { 0 } else { int(tally.term)?.into() })
        };
        for position in losses.within(tally.ranges) {
            meter.tick(64)?;
            let fields = data(&position);
            total += term(&fields, Outcome::Loss)?
                - if keeps_no_win { 0 } else { term(&fields, Outcome::Win)? };
        }
        Ok(total)
    }
}

/// For positions of this many cells.
struct AllWon(usize);

impl CellValues for AllWon {
    fn value(&mut self, _: ValueKind, _: &[i64]) -> Result<Option<i64>> {
        Ok(Some(1))
    }

    fn view(&self, _: ValueKind) -> Option<View> {
        static WON: i64 = 1;
        Some(View { origin: &raw const WON as i64, slopes: vec![0; self.0], mask: -1, bias: 0 })
    }
}
