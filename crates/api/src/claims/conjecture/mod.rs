//! Answers from a formula that is only checked, for positions that no exact method reaches.
//!
//! The formula is fitted to a table of small positions that are like the one asked. It answers
//! only such positions, and only if the table passes every number that the rules mention.

mod likeness;
mod oracle;

use std::fmt;
use std::rc::Rc;

use serde::Serialize;
use winnable_core::{Allowance, Budget, Error, ErrorKind, Outcome, Player, Result, Score};
use winnable_rules::{Datum, Evaluated, Expression, Facts, Machine};

use super::findings::Grounds;
use super::guess::{Effort, Fit, checked_formula};
use super::scope::{CLAIM, Scope};
use super::solved::Formula;
use super::test_tables::{Ends, Plan};
use crate::Rules;
use crate::limits::SECOND;
use crate::table::compile;
use likeness::{Likeness, Nearness};
pub(crate) use oracle::Conjecturing;

/// What the exact methods get before the first conjecture. Each conjecture halves it.
const FAIR_SHARE: Allowance = Allowance::at_most(SECOND, 0.3);
const LEAST_SHARE: u64 = 1 << 12;
/// The questions that take longer than this have [`FOR_ALL_SLOW`] between them.
const SLOW: u64 = 1 << 18;
const FOR_ALL_SLOW: u64 = 3 * SECOND;
/// How many tables are tried for all questions together.
const MOST_TABLES: usize = 8;
const TO_ANSWER: Effort = Effort {
    table: Plan { ends: Ends::Beyond, rows: 20_000, steps: SECOND / 2 },
    search: 3 * SECOND / 2,
    test: Plan { ends: Ends::Exactly, rows: 4_000, steps: SECOND / 2 },
};
const FOR_ONE_TABLE: Allowance = Allowance::at_most(6 * SECOND, 0.6);
const TO_OFFER: Effort = Effort {
    table: Plan { ends: Ends::Beyond, rows: 4_000, steps: SECOND / 8 },
    search: SECOND / 2,
    test: Plan { ends: Ends::Exactly, rows: 500, steps: SECOND / 32 },
};
/// Under a time limit, an offer is looked for when half of it has passed, in a tenth of it.
const BEFORE_AN_OFFER: Allowance = Allowance::at_most(u64::MAX, 0.5);
const FOR_AN_OFFER: Allowance = Allowance::at_most(3 * SECOND / 2, 0.2);
/// Rules of strings may mention the codes of letters, which are no lengths.
const LARGEST_CODE: u64 = 127;

/// A position, or a sum of them, as a question gives it.
#[derive(Clone, Debug)]
pub(crate) struct Asked {
    /// The constants that were given.
    pub constants: Vec<(String, Datum)>,
    /// The values of each position. There is at least one.
    pub parts: Vec<Vec<Datum>>,
    /// Whether those are the inputs of `start`, and not the fields.
    pub uses_start: bool,
    /// The player to move.
    pub turn: Player,
    /// Whether the Grundy value is needed, as it is for a sum.
    pub grundy: bool,
}

/// A formula that is only checked, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Conjecture {
    /// A claim, as `guess` gives it.
    #[serde(rename = "conjecture")]
    pub claim: String,
    /// The table, in words.
    pub region: String,
}

/// What [`Conjectures::unless_exact`] came to.
pub(crate) enum Answered<T> {
    /// What the exact methods found.
    Exactly(T),
    /// The outcome, with the Grundy value or the score if the formula gives one.
    ByConjecture(Facts, Rc<Conjecture>),
}

/// The formulas that have been looked for under one rules file, kept from question to question.
pub(crate) struct Conjectures {
    rules: Rules,
    tables: Vec<(Likeness, Option<Fitted>)>,
    answers: u32,
    /// The steps that the exact methods have spent on slow questions.
    spent: u64,
}

/// The values of a position, and then of the constants that have a range.
type Row = Vec<Datum>;

struct Fitted {
    conjecture: Rc<Conjecture>,
    values: Vec<(&'static str, Expression)>,
    machine: Machine,
}

impl Conjectures {
    /// Nothing is looked for until it is needed.
    pub fn new(rules: &Rules) -> Self {
        Self { rules: rules.clone(), tables: Vec::new(), answers: 0, spent: 0 }
    }

    /// Gives `exact` its share of steps, then tries a formula, and failing that lets `exact` go on.
    pub fn unless_exact<T>(
        &mut self,
        asked: impl FnOnce() -> Result<Asked>,
        budget: &Budget,
        mut exact: impl FnMut() -> Result<T>,
    ) -> Result<Answered<T>> {
        let share = FOR_ALL_SLOW.saturating_sub(self.spent).clamp(SLOW, FAIR_SHARE.steps);
        let (steps, started) = ((share >> self.answers.min(63)).max(LEAST_SHARE), budget.steps());
        let tried = budget.within(Allowance { steps, ..FAIR_SHARE }, &mut exact);
        self.spent += Some(budget.steps() - started).filter(|&steps| steps > SLOW).unwrap_or(0);
        let failure = match tried {
            Ok(Some(answer)) => return Ok(Answered::Exactly(answer)),
            Ok(None) => None,
            Err(error) if error.kind() == ErrorKind::MemoryLimit => Some(error),
            Err(error) => return Err(error),
        };
        if let Some((facts, conjecture)) = self.answer(&asked()?, TO_ANSWER, budget)? {
            self.answers = self.answers.saturating_add(1);
            return Ok(Answered::ByConjecture(facts, conjecture));
        }
        failure.map_or_else(exact, Err).map(Answered::Exactly).map_err(|error| match error.kind() {
            ErrorKind::TimeLimit | ErrorKind::MemoryLimit => {
                error.note("no formula was found for positions like this one")
            }
            _ => error,
        })
    }

    /// Runs `exact`. If it reaches a limit, the error offers a formula that is quickly found.
    pub fn offering<T>(
        rules: &Rules,
        asked: impl Fn() -> Result<Asked>,
        budget: &Budget,
        mut exact: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let look = || {
            let look = || {
                Ok(Self::new(rules)
                    .fitted(&asked()?, TO_OFFER, budget)?
                    .map(|it| it.1.conjecture.clone()))
            };
            budget.within(FOR_AN_OFFER, look).ok().flatten().flatten()
        };
        let (error, offer) = match budget.within(BEFORE_AN_OFFER, &mut exact) {
            Ok(Some(answer)) => return Ok(answer),
            Ok(None) => match (look(), exact()) {
                (_, Ok(answer)) => return Ok(answer),
                (offer, Err(error)) => (error, offer),
            },
            Err(error) if error.kind() == ErrorKind::MemoryLimit => (error, look()),
            Err(error) => return Err(error),
        };
        Err(offer.iter().fold(error, |error, offer| offer.offered_in(error)))
    }

    fn answer(
        &mut self,
        asked: &Asked,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Option<(Facts, Rc<Conjecture>)>> {
        let Some((rows, fitted)) = self.fitted(asked, effort, budget)? else { return Ok(None) };
        let parts = rows.iter().map(|row| fitted.facts(asked.turn, row));
        let Some(parts) = parts.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let mut facts = parts[0];
        if let Some(grundy) = parts.iter().try_fold(0, |all, part| Some(all ^ part.grundy?)) {
            (facts.grundy, facts.outcome) = (Some(grundy), Some(Outcome::win_if(grundy != 0)));
        }
        Ok(Some((facts, fitted.conjecture.clone())))
    }

    /// A formula for positions like those asked, and their rows.
    fn fitted(
        &mut self,
        asked: &Asked,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Option<(Vec<Row>, &mut Fitted)>> {
        let known = |(index, (like, fitted)): (usize, &(Likeness, Option<Fitted>))| {
            fitted.as_ref()?;
            let rows = asked.parts.iter().map(|part| like.row(asked, part));
            Some((rows.collect::<Option<Vec<_>>>()?, index))
        };
        // A second question that needs a table of its own is likely to be followed by more.
        let mut untried = match self.tables.is_empty() {
            true => [Nearness::Close, Nearness::Loose],
            false => [Nearness::Loose, Nearness::Close],
        }
        .into_iter();
        let (rows, index) = loop {
            if let Some(found) = self.tables.iter().enumerate().find_map(known) {
                break found;
            }
            let Some(nearness) = untried.next().filter(|_| self.tables.len() < MOST_TABLES) else {
                return Ok(None);
            };
            let like =
                unless_failed(budget, || Likeness::new(&self.rules, asked, nearness, budget))?;
            if let Some(like) = like.filter(|new| self.tables.iter().all(|(old, _)| old != new)) {
                let fitted = unless_failed(budget, || fit(&self.rules, &like, effort, budget))?;
                self.tables.push((like, fitted));
            }
        };
        Ok(self.tables[index].1.as_mut().map(|fitted| (rows, fitted)))
    }
}

/// The user never asked about the table, so only the end of the whole question is passed on.
fn unless_failed<T>(
    budget: &Budget,
    work: impl FnOnce() -> Result<Option<T>>,
) -> Result<Option<T>> {
    match budget.within(FOR_ONE_TABLE, work) {
        Ok(found) => Ok(found.flatten()),
        Err(_) => budget.check().map(|()| None),
    }
}

fn fit(rules: &Rules, like: &Likeness, effort: Effort, budget: &Budget) -> Result<Option<Fitted>> {
    let question = like.question(rules);
    let mut scope = Scope::new(rules, &question, budget)?;
    scope.domains = Some(like.domains.clone());
    let Some((formula, conjecture)) = trusted_formula(&scope, effort, budget)? else {
        return Ok(None);
    };
    let mut loaded = scope.rules.clone();
    let value = |(subject, text): &(_, String)| {
        Ok((*subject, compile(&mut loaded, CLAIM, text, &scope.columns, budget)?))
    };
    let values = formula.values.iter().map(value).collect::<Result<_>>()?;
    Ok(Some(Fitted {
        conjecture: conjecture.into(),
        values,
        machine: Machine::new(&loaded, budget)?,
    }))
}

/// A checked formula whose table passes every number that the rules mention.
pub(super) fn trusted_formula(
    scope: &Scope,
    effort: Effort,
    budget: &Budget,
) -> Result<Option<(Formula, Conjecture)>> {
    let Fit { formula: Some(formula), covered, .. } = checked_formula(scope, effort, budget)?
    else {
        return Ok(None);
    };
    let has_text = scope
        .reading
        .names
        .iter()
        .any(|name| scope.rules.parsed.kind(name) == winnable_rules::Kind::Str);
    let passed = if has_text { covered.reach.max(LARGEST_CODE) } else { covered.reach };
    if covered.fault.is_some() || scope.rules.mentions().numbers().last() > Some(&passed) {
        return Ok(None);
    }
    let conjecture = Conjecture { claim: formula.claim.clone(), region: Grounds::table(&covered) };
    Ok(Some((formula, conjecture)))
}

impl Fitted {
    /// `None` where the formula fails, or gives what no position has.
    fn facts(&mut self, turn: Player, row: &[Datum]) -> Result<Option<Facts>> {
        let mut facts = Facts::default();
        let mut open = vec![Outcome::Win, Outcome::Loss, Outcome::Draw];
        open.truncate(self.values.len() + 1);
        for (subject, expression) in &self.values {
            let value = match expression.evaluate(&mut self.machine, turn, row, Facts::default()) {
                Ok(Evaluated::Value(value)) => value.as_int(),
                Err(error) if error.is_limit() => return Err(error),
                _ => None,
            };
            let (outcome, holds) = match (*subject, value) {
                ("grundy", Some(grundy @ 0..)) => {
                    facts.grundy = Some(grundy.unsigned_abs());
                    (Outcome::Loss, grundy == 0)
                }
                ("score", Some(points)) => {
                    let score = Score::Points(points);
                    return Ok(Some(Facts {
                        outcome: Some(score.outcome()),
                        score: Some(score),
                        ..facts
                    }));
                }
                ("wins", Some(truth)) => (Outcome::Win, truth != 0),
                ("loses", Some(truth)) => (Outcome::Loss, truth != 0),
                ("draws", Some(truth)) => (Outcome::Draw, truth != 0),
                _ => return Ok(None),
            };
            open.retain(|&other| (other == outcome) == holds);
        }
        Ok(open.first().map(|&outcome| Facts { outcome: Some(outcome), ..facts }))
    }
}

impl Conjecture {
    fn offered_in(&self, error: Error) -> Error {
        let flag = match error.kind() {
            ErrorKind::TimeLimit => "--time-limit",
            ErrorKind::MemoryLimit => "--memory-limit",
            _ => return error,
        };
        let Self { claim, region } = self;
        error
            .note(format!("smaller positions suggest {claim}"))
            .note(format!("that is only checked, on {region}"))
            .with_help(format!("add --conjecture to answer from that formula, or raise {flag}"))
    }
}

impl fmt::Display for Conjecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { claim, region } = self;
        write!(f, "This is a conjecture, from {claim}\nThat is only checked, on {region}.")
    }
}
