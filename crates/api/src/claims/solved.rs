//! A table of solved positions, and the claim that a formula for it makes.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use winnable_core::{Allowance, Budget, Outcome, Reservation, Result, Score, ValueKind};
use winnable_formula::{Guess, Samples, Vocabulary, Wanted};
use winnable_rules::{Datum, Facts};

use super::domain::Domain;
use super::heap_value::heap_value;
use super::scope::Scope;
use super::test_tables::{Covered, Ends, Plan, Stage, TestTables};
use super::vocabulary::vocabulary;
use crate::limits::SECOND;
use crate::table::{Flow, Session};

pub(super) const TABLE: Plan = Plan { ends: Ends::Beyond, rows: 40_000, steps: 3 * SECOND / 2 };
/// A table shows a period if it is this many times as long as the period and the preperiod.
const PERIODS_SHOWN: u64 = 8;
const LONGEST_TABLE: u64 = 1 << 19;
/// How far from a counterexample rows are added, to show how the values go on there.
const NEARBY: i64 = 32;

/// A claim and its C++.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    pub claim: String,
    pub cpp: String,
    /// Each fact that the claim gives, with its expression.
    pub values: Vec<(&'static str, String)>,
}

impl Formula {
    fn new(scope: &Scope, parts: &[(&'static str, Guess)]) -> Self {
        let spelling = |name: &str| scope.spelling(name);
        let claims = parts.iter().map(|(subject, guess)| guess.claim(subject, &spelling));
        let values = parts.iter().map(|(subject, guess)| (*subject, guess.python(&spelling)));
        let claim = claims.collect::<Vec<_>>().join(" and ");
        Self { claim, cpp: Guess::cpp(parts), values: values.collect() }
    }
}

pub(super) struct Solved<'a> {
    tables: TestTables<'a>,
    /// Small ones first.
    rows: Rows,
    pub covered: Covered,
    vocabulary: Vocabulary,
    heap_value: OnceCell<Option<Guess>>,
}

struct Rows {
    all: Vec<(Vec<Datum>, Facts)>,
    memory: Reservation,
}

impl Rows {
    fn new(budget: &Budget) -> Self {
        Self {
            all: Vec::new(),
            memory: budget.reservation("the table that formulas are fitted to"),
        }
    }

    fn add(&mut self, scope: &Scope, stage: &mut Stage) -> Result<()> {
        stage.walk(|session, row| self.add_row(scope, session, row))
    }

    fn add_row(&mut self, scope: &Scope, session: &mut Session, row: &[Datum]) -> Flow {
        let kind = match (scope.question.grundy, scope.rules.form.scoring) {
            (true, _) => ValueKind::Grundy,
            (_, true) => ValueKind::Score,
            _ => ValueKind::Outcome,
        };
        session.learn(row, kind)?;
        let held: usize = row.iter().map(Datum::bytes).sum();
        self.memory.resize(self.memory.bytes() + held as u64)?;
        self.memory.make_room(&mut self.all, 1)?;
        self.all.push((row.to_vec(), session.facts()));
        Ok(ControlFlow::Continue(()))
    }
}

impl<'a> Solved<'a> {
    pub fn new(tables: TestTables<'a>, plan: Plan, budget: &Budget) -> Result<Self> {
        let periods = tables.proofs.0.iter().filter_map(|proved| proved.repetition);
        let shown = periods.map(|known| PERIODS_SHOWN * (known.period + known.preperiod) as u64);
        let plan = Plan { rows: shown.fold(plan.rows, u64::max).min(LONGEST_TABLE), ..plan };
        let (mut rows, mut covered) = tables.run(plan, budget, |stage| {
            let mut rows = Rows::new(budget);
            rows.add(tables.scope, stage).map(|()| ControlFlow::Continue(rows))
        })?;
        if tables.proofs.0.is_empty() {
            tables.walk_outliers(&mut covered, plan.steps / 3, budget, |session, row| {
                rows.add_row(tables.scope, session, row)
            })?;
        }
        rows.all.sort_by_cached_key(|(row, _)| row.iter().map(size).sum::<i128>());
        let typical = rows.all.get(rows.all.len() / 2).map(|(row, _)| &row[..]);
        let vocabulary =
            typical.map(|row| vocabulary(tables.scope, row, budget)).unwrap_or_default();
        Ok(Self { tables, rows, covered, vocabulary, heap_value: OnceCell::new() })
    }

    /// Adds a row at which a formula failed, and its neighbours if a proof makes them cheap.
    pub fn add(&mut self, row: &[Datum], budget: &Budget) -> Result<()> {
        let scope = self.tables.scope;
        let fields = &row[..scope.reading.names.len()];
        let mut rows = vec![fields.to_vec()];
        let domains = scope.domains.iter().flatten().filter(|_| !self.tables.proofs.0.is_empty());
        for (field, domain) in domains.enumerate() {
            let (Domain::Ints { lowest, .. }, Datum::Int(int)) = (domain, &fields[field]) else {
                continue;
            };
            for near in int.saturating_sub(NEARBY).max(*lowest)..=int.saturating_add(NEARBY) {
                rows.push(fields.to_vec());
                rows.last_mut().expect("it was just pushed")[field] = Datum::Int(near);
            }
        }
        self.rows.add(scope, &mut self.tables.stage_beside(row, &rows, budget)?)
    }

    pub fn formula(&self, wanted: Wanted, budget: &Budget) -> Result<Option<Formula>> {
        let heap_value = self.heap_value.get_or_init(|| {
            heap_value(self.tables.scope, &self.rows.all.first()?.0, &self.vocabulary, budget)
        });
        let wanted = Wanted { heap_value: heap_value.as_ref(), ..wanted };
        let number = |subject, value: fn(Facts) -> Option<i64>| {
            Ok(self
                .search(false, value, wanted, budget)?
                .map(|guess| Formula::new(self.tables.scope, &[(subject, guess)])))
        };
        if self.tables.scope.question.grundy {
            return number("grundy", |facts| facts.grundy?.try_into().ok());
        }
        let points = |facts: Facts| match facts.score? {
            Score::Points(points) => Some(points),
            _ => None,
        };
        match budget.within(share(budget, 3), || number("score", points))?.flatten() {
            None => self.outcome_formula(wanted, budget),
            found => Ok(found),
        }
    }

    /// One truth settles the outcome where there are no draws, and any two do otherwise.
    fn outcome_formula(&self, wanted: Wanted, budget: &Budget) -> Result<Option<Formula>> {
        let outcome = |facts: Facts| facts.outcome.or(facts.score.map(Score::outcome));
        let truth =
            |of| self.search(true, |facts| Some((outcome(facts)? == of).into()), wanted, budget);
        if self.rows.all.iter().all(|(_, facts)| outcome(*facts) != Some(Outcome::Draw)) {
            return Ok(truth(Outcome::Loss)?.map(|loses| {
                match loses.reads_better_than_negated() {
                    true => Formula::new(self.tables.scope, &[("loses", loses)]),
                    false => Formula::new(self.tables.scope, &[("wins", loses.negated())]),
                }
            }));
        }
        let mut parts = Vec::new();
        for (subject, of) in [("loses", Outcome::Loss), ("draws", Outcome::Draw)] {
            let found = budget.within(share(budget, 2), || truth(of))?.flatten();
            parts.extend(found.map(|guess| (subject, guess)));
        }
        if parts.len() == 1 {
            parts.extend(truth(Outcome::Win)?.map(|guess| ("wins", guess)));
        }
        Ok(parts.get(..2).map(|parts| Formula::new(self.tables.scope, parts)))
    }

    fn search(
        &self,
        truths: bool,
        label: impl Fn(Facts) -> Option<i64>,
        wanted: Wanted,
        budget: &Budget,
    ) -> Result<Option<Guess>> {
        let scope = self.tables.scope;
        let varying = scope.varying();
        let names: Vec<_> = varying.iter().map(|&column| scope.columns[column].clone()).collect();
        let fields = varying.partition_point(|&column| column < scope.reading.names.len());
        let mut samples = Samples::new(&names, truths, budget).in_context(fields, &self.vocabulary);
        for (row, facts) in &self.rows.all {
            let Some(label) = label(*facts) else { return Ok(None) };
            samples.push(varying.iter().map(|&column| &row[column]), label)?;
        }
        winnable_formula::search(&samples, wanted, budget)
    }
}

/// One search of several leaves steps and time for the others.
fn share(budget: &Budget, among: u64) -> Allowance {
    Allowance::at_most(budget.steps_left() / among, 1.0 / among as f64)
}

/// Lengths count, so that short tuples come before long ones of zeros.
fn size(value: &Datum) -> i128 {
    match value {
        Datum::Tuple(items) => items.iter().map(|item| 1 + size(item).abs()).sum(),
        Datum::Str(text) => text.len() as i128,
        other => other.as_int().unwrap_or(0).into(),
    }
}
