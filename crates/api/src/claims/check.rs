//! `check`: proves a claim, refutes it, or tests it on a table.

use std::ops::ControlFlow;

use winnable_core::{Allowance, Attempt, Budget, Error, ErrorKind, Result, Stop};
use winnable_planner::Proofs;
use winnable_rules::{Datum, Text, Type};

use super::domain::Domain;
use super::findings::{Check, Grounds};
use super::scope::Scope;
use super::sequences::ints_of;
use super::test_tables::{Covered, Ends, Plan, Stage, TestTables};
use crate::limits::{SECOND, unless_timed};
use crate::table::Session;
use crate::{Limits, Question, Rules};

/// Most false claims fail at once, and should not wait for a proof.
const FIRST_LOOK: Plan = Plan { ends: Ends::Within, rows: 256, steps: SECOND / 8 };
pub(super) const TABLE: Plan = Plan { ends: Ends::Exactly, rows: 40_000, steps: SECOND };
/// The user chose what `positions()` yields, so all of it is tested unless it seems endless.
const LISTED: Plan = Plan { rows: 1 << 25, steps: 60 * SECOND, ..TABLE };
const PROOF_STEPS: u64 = 15 * SECOND;
/// The search for a counterexample that lies outside the table, but has a smaller sum.
const MOST_LESSER_ROWS: usize = 1 << 20;
const LESSER_BY_PROOF: Allowance = Allowance::at_most(SECOND / 4, 0.5);
const LESSER: Allowance = Allowance::at_most(5 * SECOND, 0.5);

impl Rules {
    /// Proves a claim for every position of the question, or finds its least counterexample, or
    /// else tests it on a table. Lower ends, fixed values and the filter bound the statement, while
    /// upper ends only size the table.
    ///
    /// ```
    /// # use winnable_api as winnable;
    /// use winnable::{Certainty, Limits, Question, Rules};
    ///
    /// let rules = Rules::parse("def moves(n):\n    yield from range(max(n - 3, 0), n)")?;
    /// let check = rules.check("loses == (n % 4 == 0)", &Question::new(), &Limits::default())?;
    /// assert_eq!(check.status(), Certainty::Proved);
    /// # Ok::<(), winnable::Error>(())
    /// ```
    pub fn check(&self, claim: &str, question: &Question, limits: &Limits) -> crate::Result<Check> {
        let (budget, question) = (limits.start(), question.clone().grundy(false));
        Ok(check(&Scope::new(self, &question, &budget)?, claim, &budget)?.with_hint_for(claim))
    }
}

fn check(scope: &Scope, text: &str, budget: &Budget) -> Result<Check> {
    let claim = scope.compile(text, budget)?;
    let tables = TestTables { scope, claim: Some(text), proofs: &Proofs::default() };
    // Any error here comes again below, unless a proof shows that search is not needed.
    let first = scope.domains.as_ref().and_then(|_| scan(tables, FIRST_LOOK, budget).ok()?.0);
    let found_early = match first.map(|row| lessened(tables, row, budget)) {
        Some(Found::Least(row)) => return refutation(tables, row, budget),
        Some(Found::Some(row)) => Some(row),
        None => None,
    };
    let mut proofs = Proofs::default();
    let has_sequence = scope.domains.iter().flatten().any(|domain| domain.sequences().is_some());
    let allowance = match found_early {
        Some(_) if has_sequence => LESSER_BY_PROOF,
        _ => unless_timed(budget, PROOF_STEPS, 0.85),
    };
    let decided = attempt(budget, allowance, || {
        proofs = scope.prove(Some(&claim), budget)?;
        scope.counterexample(&proofs, &claim, budget)
    });
    let tables = TestTables { proofs: &proofs, ..tables };
    let reason = match decided {
        Ok(None) => {
            scope.require_a_position(&proofs, budget)?;
            // `positions()` may list what the proof leaves out, such as the empty tuple.
            if scope.unlisted.is_some()
                && let (Some(row), _) = scan(tables, TABLE, budget)?
            {
                return refutation(tables, row, budget);
            }
            return Ok(Check::holds(Grounds::proved(scope, &proofs)));
        }
        Ok(Some(row)) => {
            let lesser = found_early.filter(|early| scope.rank(early) < scope.rank(&row));
            return refutation(tables, lesser.unwrap_or(row), budget);
        }
        Err(missed) => missed.reason()?,
    };
    if let Some(row) = found_early {
        return refutation(tables, row, budget);
    }
    match test(tables, budget)? {
        (Some(row), _) => {
            let (Found::Least(row) | Found::Some(row)) = lessened(tables, row, budget);
            refutation(tables, row, budget)
        }
        (None, covered) => Ok(Check::holds(Grounds::checked(&covered, reason))),
    }
}

/// Why an attempt at a proof came to nothing.
pub(super) enum Missed {
    Stopped(Stop),
    /// Its allowance was spent.
    Unfinished,
}

pub(super) fn attempt<T>(
    budget: &Budget,
    allowance: Allowance,
    work: impl FnOnce() -> Attempt<T>,
) -> Result<T, Missed> {
    budget.attempt_within(allowance, work).map_err(Missed::Stopped)?.ok_or(Missed::Unfinished)
}

impl Missed {
    /// In one line, unless the question itself must end.
    pub fn reason(self) -> Result<String> {
        match self {
            Self::Unfinished => Ok("none was found in time; a longer --time-limit may help".into()),
            Self::Stopped(Stop::Declined(refusal)) => Ok(refusal.to_string()),
            Self::Stopped(Stop::Limit(limit)) if limit.kind() == ErrorKind::MemoryLimit => {
                Ok([&[limit.message().to_owned()], limit.notes()].concat().join(": "))
            }
            Self::Stopped(Stop::Limit(limit)) => Err(limit),
        }
    }
}

fn holds(session: &mut Session, row: &[Datum]) -> Result<bool> {
    Ok(session.term(0, row)?.is_none_or(|truth| truth.is_truthy()))
}

/// Tests the tables' claim on the table that `checked` stands for.
pub(super) fn test(tables: TestTables, budget: &Budget) -> Result<(Option<Vec<Datum>>, Covered)> {
    test_by(tables, TABLE, budget)
}

pub(super) fn test_by(
    tables: TestTables,
    plan: Plan,
    budget: &Budget,
) -> Result<(Option<Vec<Datum>>, Covered)> {
    let plan = if tables.scope.domains.is_some() { plan } else { LISTED };
    let (mut row, mut covered) = scan(tables, plan, budget)?;
    if covered.rows == 0 {
        return Err(nothing_in(&covered));
    }
    if row.is_none() {
        tables.walk_outliers(&mut covered, plan.steps / 2, budget, |session, outlier| {
            if row.is_none() && !holds(session, outlier)? {
                row = Some(outlier.to_vec());
            }
            Ok(if row.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
    }
    Ok((row, covered))
}

pub(super) fn nothing_in(covered: &Covered) -> Error {
    Error::input(format!("there is no position in {}", covered.region))
        .with_help("give ranges that take in some of the positions meant")
}

fn scan(tables: TestTables, plan: Plan, budget: &Budget) -> Result<(Option<Vec<Datum>>, Covered)> {
    tables.run(plan, budget, |stage| {
        Ok(match least_failure(tables.scope, stage)? {
            // `positions()` may yield a lesser one later.
            found @ Some(_) if tables.scope.domains.is_some() => ControlFlow::Break(found),
            found => ControlFlow::Continue(found),
        })
    })
}

/// The least row of a table at which the claim is false. One is worth more than a later error.
fn least_failure(scope: &Scope, stage: &mut Stage) -> Result<Option<Vec<Datum>>> {
    let mut least: Option<Vec<Datum>> = None;
    let walked = stage.walk(|session, row| {
        let is_less = least.as_ref().is_none_or(|least| scope.rank(row) < scope.rank(least));
        if is_less && !holds(session, row)? {
            least = Some(row.to_vec());
        }
        Ok(ControlFlow::Continue(()))
    });
    match walked {
        Err(error) if least.is_none() || error.kind() == ErrorKind::Interrupted => Err(error),
        _ => Ok(least),
    }
}

/// A counterexample, and whether a lesser one has been ruled out.
enum Found {
    Least(Vec<Datum>),
    Some(Vec<Datum>),
}

/// Looks past the corners of the table for a lesser counterexample, as far as that is cheap.
fn lessened(tables: TestTables, row: Vec<Datum>, budget: &Budget) -> Found {
    let scope = tables.scope;
    let domains = scope.domains.as_deref().unwrap_or_default();
    let excess = |(domain, value): (&Domain, &Datum)| match domain {
        Domain::Ints { lowest, .. } => Some(value.as_int()?.abs_diff(*lowest)),
        Domain::Fixed(_) => Some(0),
        _ => None,
    };
    let excess =
        domains.iter().zip(&row).map(excess).try_fold(0, |all: u64, one| all.checked_add(one?));
    // A lesser row may trade all of its excess for that of one field, or of one constant.
    let constants = scope.ranged.iter().zip(&row[domains.len().min(row.len())..]);
    let mut spent =
        constants.map(|((_, range), value)| value.as_int().map(|int| int.abs_diff(*range.start())));
    let excess = excess.and_then(|excess| spent.try_fold(excess, |all, one| all.checked_add(one?)));
    let is_in_reach =
        scope.ranged.iter().all(|(_, range)| excess <= Some(range.end().abs_diff(*range.start())));
    let lesser = excess.filter(|_| !domains.is_empty()).and_then(|excess| {
        let bytes = |rows: usize| (rows * (domains.len() + 1) * size_of::<Datum>()) as u64;
        let most = MOST_LESSER_ROWS.min((budget.memory_left() / 2 / bytes(1)) as usize);
        let mut reaches =
            std::iter::successors(Some(excess), |&reach| reach.checked_sub(1 + reach / 4));
        let rows = reaches.find_map(|reach| rows_within(domains, reach, most))?;
        let _memory = budget.reserve(bytes(rows.len()), "the list of positions").ok()?;
        budget
            .within(LESSER, || least_failure(scope, &mut tables.stage_of(&rows, budget)?))
            .ok()??
    });
    match lesser {
        Some(lesser) if scope.rank(&lesser) <= scope.rank(&row) => match is_in_reach {
            true => Found::Least(lesser),
            false => Found::Some(lesser),
        },
        _ => Found::Some(row),
    }
}

/// The rows whose ints exceed their lower ends by at most `excess` in all, unless they are many.
fn rows_within(domains: &[Domain], excess: u64, most: usize) -> Option<Vec<Vec<Datum>>> {
    let mut rows = vec![(Vec::new(), excess)];
    for domain in domains {
        let mut longer = Vec::new();
        for (row, left) in rows {
            let len = domain.len(left.saturating_add(1));
            if len > (most - longer.len()) as u64 {
                return None;
            }
            let values = domain.values(len).into_iter().zip(0..);
            longer.extend(values.map(|(value, used)| ([&row[..], &[value]].concat(), left - used)));
        }
        rows = longer;
    }
    rows.sort_by_key(|&(_, left)| std::cmp::Reverse(left));
    Some(rows.into_iter().map(|(row, _)| row).collect())
}

/// Says what is true at the counterexample.
fn refutation(tables: TestTables, row: Vec<Datum>, budget: &Budget) -> Result<Check> {
    let fields = [row[..tables.scope.reading.names.len()].to_vec()];
    let mut facts = None;
    // The counterexample stands even if there is no time left to describe it.
    let _ = budget.within(LESSER, || {
        tables.stage_beside(&row, &fields, budget)?.walk(|session, walked| {
            if walked != row {
                return Ok(ControlFlow::Continue(()));
            }
            holds(session, walked)?;
            facts = Some(session.facts());
            Ok(ControlFlow::Break(()))
        })
    });
    let hint = unforeseen(tables.scope, &row);
    Ok(Check::refuted(tables.scope.columns.clone(), row, facts.unwrap_or_default()).with_hint(hint))
}

/// The way out, if a table put something into a row that the claim's author may not have meant.
fn unforeseen(scope: &Scope, row: &[Datum]) -> Option<&'static str> {
    let mut values = scope.domains.iter().flatten().zip(row).zip(scope.reading.names);
    values.find_map(|((domain, value), name)| {
        domain.sequences()?;
        match (value, scope.reading.type_of(name)) {
            (Datum::Str(text), Type::Str(Text { alphabet, .. })) if !alphabet.is_empty() => {
                text.chars().any(|letter| !alphabet.contains(&letter)).then_some(
                    "if no other letters than the rules name can occur, say so with --where.",
                )
            }
            _ => (ints_of(value)?.iter().any(|&item| item < 0))
                .then_some("if no item can be negative, say so with --where."),
        }
    })
}
