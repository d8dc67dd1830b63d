//! Formulas with cases: `x if this else y if that else z`.
//!
//! A case is a condition with a formula that is right on all the rows that pass it. Each level of
//! the search lists such cases, tries to finish each with one direct formula for the rows left,
//! and goes deeper on the few that explain the most for their cost. This is the separate-and-
//! conquer way of learning a decision list, with a beam.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use winnable_core::{Meter, Result};

use crate::conditions::Condition;
use crate::direct::Fit;
use crate::operator::Binary;
use crate::rows::Rows;
use crate::term::{Cost, Priced, Term};
use crate::validator::Validator;

/// What a case costs, besides its condition and its formula.
const CASE: Cost = 1;
/// How many terms serve for the formula of a case, as opposed to that of the rows left.
const TERMS_IN_A_CASE: usize = 500;
/// How many of the cheapest cases, and of the best, are tried with a direct finish.
const FINISHED: usize = 24;
/// How many conditions are tried as the first half of an `and`.
const FIRST_HALVES: usize = 12;

/// How hard to look.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The size of the bank.
    pub terms: usize,
    /// How many conditions may start a case that is not constant.
    pub splits: usize,
    /// For each level of cases but the last, how many of them are followed up.
    pub beam: &'static [usize],
}

#[derive(Clone)]
struct Case {
    condition: Term,
    value: Term,
    cost: Cost,
    rest: Rows,
}

pub(crate) struct CaseSearch<'a, 'b> {
    fit: &'a Fit<'a>,
    conditions: &'a [Condition],
    effort: Effort,
    validator: &'a mut Validator<'b>,
    meter: Meter,
    /// Each label with its rows, the commonest first.
    classes: Vec<(i64, Rows)>,
    /// The cases so far.
    path: Vec<Case>,
    followed: HashSet<Rows>,
}

impl<'a, 'b> CaseSearch<'a, 'b> {
    /// Offers every complete formula to the validator, whose bound then prunes the rest.
    pub fn run(
        fit: &'a Fit<'a>,
        conditions: &'a [Condition],
        effort: Effort,
        validator: &'a mut Validator<'b>,
        meter: Meter,
    ) -> Result<()> {
        let count = fit.labels.len();
        let class = |&label: &i64| (label, Rows::passing(count, |row| fit.labels[row] == label));
        let mut classes = Vec::from_iter(fit.labels.iter().map(class).collect::<BTreeMap<_, _>>());
        classes.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
        let (path, followed) = Default::default();
        let mut search =
            Self { fit, conditions, effort, validator, meter, classes, path, followed };
        let all = Rows::passing(count, |_| true);
        search.finish(&all, usize::MAX)?;
        search.split(&all)
    }

    /// What the rest of the formula must cost less than.
    fn bound(&self) -> Cost {
        self.validator.bound().saturating_sub(self.path.iter().map(|case| case.cost).sum())
    }

    /// The bits that it takes to list the labels of these rows.
    fn information(&self, rows: &Rows) -> f64 {
        let total = rows.len() as f64;
        let counts = self.classes.iter().map(|(_, class)| class.and(rows).len() as f64);
        counts.filter(|&count| count > 0.0).map(|count| count * (total / count).log2()).sum()
    }

    /// A formula for few rows must be short, or it would fit by chance.
    fn direct(&mut self, rows: &Rows, terms: usize, bound: Cost) -> Result<Option<Priced>> {
        let bound = bound.min(6 + (self.information(rows) / 1.5) as Cost);
        self.meter.tick(30 * self.fit.bank.cheaper_than(bound, terms) as u64)?;
        Ok(self.fit.direct(rows, terms, bound))
    }

    fn finish(&mut self, rows: &Rows, terms: usize) -> Result<()> {
        if let Some(last) = self.direct(rows, terms, self.bound())? {
            let prefixed = |rest: Priced, case: &Case| {
                case.condition.choose(case.value.clone(), rest.term).at(rest.cost + case.cost)
            };
            self.validator.offer(self.path.iter().rev().fold(last, prefixed), &mut self.meter)?;
        }
        Ok(())
    }

    fn split(&mut self, rows: &Rows) -> Result<()> {
        let mut cases = self.cases(rows)?;
        let mut seen = HashSet::new();
        cases.sort_by_key(|case| case.cost);
        cases.retain(|case| seen.insert(case.rest));
        let before = self.information(rows);
        let mut best: Vec<(f64, &Case)> = (cases.iter())
            .map(|case| ((before - self.information(&case.rest)) / f64::from(case.cost + 6), case))
            .collect();
        best.sort_by(|one, other| other.0.total_cmp(&one.0));
        let best = || best.iter().map(|ranked| ranked.1);
        let terms = if self.path.is_empty() { usize::MAX } else { self.effort.terms / 4 };
        let mut finished = HashSet::new();
        for case in cases.iter().take(FINISHED).chain(best().take(FINISHED / 2)) {
            if finished.insert(case.rest) {
                self.after(case, |search| search.finish(&case.rest, terms))?;
            }
        }
        let width = self.effort.beam.get(self.path.len()).copied().unwrap_or(0);
        // A cheap exception explains little by itself, but it may be what hides the rule.
        for case in best().take(width).chain(cases.iter().take(width / 2)) {
            if self.followed.insert(case.rest) {
                self.after(case, |search| search.split(&case.rest))?;
            }
        }
        Ok(())
    }

    fn after(&mut self, case: &Case, go_on: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.path.push(case.clone());
        let result = if self.bound() > 0 { go_on(self) } else { Ok(()) };
        self.path.pop();
        result
    }

    fn cases(&mut self, rows: &Rows) -> Result<Vec<Case>> {
        let bound = self.bound();
        let affordable = self.conditions.partition_point(|test| test.cost + CASE < bound);
        let conditions = &self.conditions[..affordable];
        let mut cases = Vec::new();
        let splits = self.effort.splits >> self.path.len().min(2);
        for Condition { test, cost, rows: passing } in conditions.iter().take(splits) {
            let rest = rows.without(passing);
            if !rest.is_empty()
                && let Some(value) =
                    self.direct(&rows.and(passing), TERMS_IN_A_CASE, bound - cost - CASE)?
            {
                let cost = cost + CASE + value.cost;
                cases.push(Case { condition: test.clone(), value: value.term, cost, rest });
            }
        }
        for (_, class) in self.classes.clone().iter().filter(|(_, class)| class.meets(rows)).take(3)
        {
            self.meter.tick((conditions.len() * FIRST_HALVES) as u64)?;
            self.constant_cases(conditions, rows, &class.and(rows), &mut cases);
        }
        cases.retain(|case| case.cost < bound && !case.rest.is_empty());
        Ok(cases)
    }

    /// Cases whose rows are all `wanted` ones, by one condition or by two.
    fn constant_cases(
        &self,
        conditions: &[Condition],
        rows: &Rows,
        wanted: &Rows,
        cases: &mut Vec<Case>,
    ) {
        let Some(value) = self.fit.direct(wanted, 0, Cost::MAX) else { return };
        let unwanted = rows.without(wanted);
        let case = |condition, cost, passing: &Rows| Case {
            condition,
            value: value.term.clone(),
            cost: cost + CASE + value.cost,
            rest: rows.without(passing),
        };
        let purity = |good: usize, bad: usize| (good as f64 / (good + bad) as f64).log2();
        let before = purity(wanted.len(), unwanted.len());
        let mut halves = Vec::new();
        for test in conditions.iter().filter(|test| test.rows.meets(wanted)) {
            match (test.rows.and(wanted).len(), test.rows.and(&unwanted).len()) {
                (_, 0) => cases.push(case(test.test.clone(), test.cost, &test.rows)),
                (good, bad) => {
                    halves.push((
                        good as f64 * (purity(good, bad) - before) / f64::from(test.cost),
                        test,
                    ));
                }
            }
        }
        halves.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, first) in halves.into_iter().take(FIRST_HALVES) {
            let (good, bad) = (first.rows.and(wanted), first.rows.and(&unwanted));
            let merit = |second: &&Condition| {
                1000 * second.rows.and(&good).len() / (first.cost + second.cost + 6) as usize
            };
            let seconds = conditions.iter().rev().filter(|second| !second.rows.meets(&bad));
            if let Some(second) =
                seconds.max_by_key(merit).filter(|second| second.rows.meets(&good))
            {
                let both = first.test.with(Binary::And, second.test.clone());
                cases.push(case(both, first.cost + second.cost + 1, &first.rows.and(&second.rows)));
            }
        }
    }
}
