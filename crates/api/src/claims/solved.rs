//! A table of solved positions, and the claim that a formula for it makes.

use std::ops::ControlFlow;

use winnable_core::{Allowance, Budget, Outcome, Reservation, Result, Score, ValueKind};
use winnable_formula::{Guess, Samples, Wanted};
use winnable_planner::{Backend, Planner};
use winnable_rules::{Datum, Facts, Position};

use super::domain::Domain;
use super::scope::Scope;
use super::test_tables::{Covered, Ends, Plan, Stage, TestTables};
use crate::limits::SECOND;
use crate::table::{Flow, Session};

const TABLE: Plan = Plan { ends: Ends::Beyond, rows: 40_000, steps: 3 * SECOND / 2 };
/// A table shows a period if it is this many times as long as the period and the preperiod.
const PERIODS_SHOWN: u64 = 8;
const LONGEST_TABLE: u64 = 1 << 19;
/// How far from a counterexample rows are added, to show how the values go on there.
const NEARBY: i64 = 32;
const SINGLE_HEAPS: i64 = 400;
const FOR_ONE_HEAP: Allowance = Allowance::at_most(SECOND / 5, 0.1);

/// A claim and its C++.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    pub claim: String,
    pub cpp: String,
}

impl Formula {
    fn new(scope: &Scope, parts: &[(&str, Guess)]) -> Self {
        let claim = |(subject, guess): &(&str, Guess)| {
            // What comes before a bracket is a predefined function, or else a keyword or a method.
            let claim = guess.claim(&scope.spelling(subject));
            let spelt = claim.split_inclusive('(').map(|piece| {
                let called = piece.strip_suffix('(').unwrap_or_default();
                match called.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_') {
                    before if before.len() == called.len() || before.ends_with('.') => {
                        piece.to_owned()
                    }
                    before => format!("{before}{}(", scope.spelling(&called[before.len()..])),
                }
            });
            spelt.collect::<String>()
        };
        let claims: Vec<_> = parts.iter().map(claim).collect();
        Self { claim: claims.join(" and "), cpp: Guess::cpp(parts) }
    }
}

pub(super) struct Solved<'a> {
    tables: TestTables<'a>,
    /// Small ones first.
    rows: Rows,
    pub covered: Covered,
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
    pub fn new(tables: TestTables<'a>, budget: &Budget) -> Result<Self> {
        let periods = tables.proofs.0.iter().filter_map(|proved| proved.repetition);
        let shown = periods.map(|known| PERIODS_SHOWN * (known.period + known.preperiod) as u64);
        let plan = Plan { rows: shown.fold(TABLE.rows, u64::max).min(LONGEST_TABLE), ..TABLE };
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
        Ok(Self { tables, rows, covered })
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
        self.rows.add(scope, &mut self.tables.stage_of(&rows, budget)?)
    }

    pub fn formula(&self, wanted: Wanted, budget: &Budget) -> Result<Option<Formula>> {
        let heap_value = self.heap_value(wanted, budget)?;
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
        match number("score", points)? {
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
            parts.extend(truth(of)?.map(|guess| (subject, guess)));
        }
        if !parts.is_empty() {
            parts.extend(truth(Outcome::Win)?.map(|guess| ("wins", guess)));
        }
        parts.sort_by_cached_key(|(subject, guess)| guess.claim(subject).len());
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
        let mut samples = Samples::new(&names, truths, budget);
        for (row, facts) in &self.rows.all {
            let Some(label) = label(*facts) else { return Ok(None) };
            samples.push(varying.iter().map(|&column| &row[column]), label)?;
        }
        winnable_formula::search(&samples, wanted, budget)
    }

    /// A formula for the Grundy value of one heap, in case the position is a sum of heaps.
    fn heap_value(&self, wanted: Wanted, budget: &Budget) -> Result<Option<Guess>> {
        let rules = &self.tables.scope.rules;
        let fields = rules.parsed.fields.len();
        let is_tuple =
            matches!(self.rows.all.first(), Some((row, _)) if matches!(row[..], [Datum::Tuple(_)]));
        if fields < 2 && !is_tuple || rules.require_normal_play("a sum").is_err() {
            return Ok(None);
        }
        let mut samples = Samples::new(&[String::new()], false, budget);
        let mut planner = Planner::new(rules, Backend::Auto, budget);
        // Any error ends the samples, as the rules may never have been meant for one heap.
        let _ = budget.within(FOR_ONE_HEAP, || {
            (0..SINGLE_HEAPS).map(Datum::Int).try_for_each(|heap| {
                let mut fields = vec![Datum::Int(0); fields];
                fields[0] = if is_tuple { Datum::Tuple(vec![heap.clone()]) } else { heap.clone() };
                let position = Position { turn: winnable_core::Player::First, fields };
                let value = planner.evaluate(ValueKind::Grundy, &position)?;
                samples.push([&heap], value.grundy.unwrap_or_default() as i64)
            })
        });
        let search =
            || winnable_formula::search(&samples, Wanted { for_proof: false, ..wanted }, budget);
        Ok(budget.within(FOR_ONE_HEAP, search).ok().flatten().flatten())
    }
}

/// Lengths count, so that short tuples come before long ones of zeros.
fn size(value: &Datum) -> i128 {
    match value {
        Datum::Tuple(items) => items.iter().map(|item| 1 + size(item).abs()).sum(),
        Datum::Str(text) => text.len() as i128,
        other => other.as_int().unwrap_or(0).into(),
    }
}
