//! `guess`: a proof of every position's value if there is one, and a formula for those values.

use winnable_core::{Allowance, Attempt, Budget, ErrorKind, Result, Stop};
use winnable_formula::Wanted;
use winnable_planner::Proofs;

use super::check::{self, Missed, attempt, nothing_in, test, test_by};
use super::findings::{Grounds, Guess};
use super::scope::Scope;
use super::solved::{self, Formula, Solved};
use super::test_tables::{Covered, Plan, TestTables};
use crate::limits::{SECOND, unless_timed};
use crate::{Certainty, Limits, Question, Rules};

/// How long a proof is looked for before a formula is, which may be the quicker and may help it.
const QUICK_TRY: Allowance = Allowance::at_most(3 * SECOND / 2, 0.25);
const EARLY_FORMULA: Allowance = Allowance::at_most(4 * SECOND, 0.4);
/// How long it is then looked for, if there is no such formula.
const FIRST_TRY: Allowance = Allowance::at_most(10 * SECOND, 0.85);
/// How long it is looked for afterwards with the formula's help, when there is no time limit.
const SECOND_TRY: u64 = 3 * SECOND;
const SECOND_TRY_IF_EARLY: u64 = 8 * SECOND;
/// How long a finished proof waits for its formula, when there is no time limit.
const WAIT_FOR_FORMULA: u64 = 6 * SECOND;
/// How many formulas may be refuted, by a proof and by a table.
const TRIES_WITH_PROOF: usize = 4;
const TRIES_WITHOUT: usize = 2;
pub(super) const THOROUGH: Effort =
    Effort { table: solved::TABLE, search: u64::MAX, test: check::TABLE };
/// Most formulas that have a proof show in a small table.
const GLANCE: Plan = Plan { rows: 2_000, steps: SECOND / 8, ..solved::TABLE };

/// The table that a formula is fitted to, the steps of its search, and the table that tests it.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub table: Plan,
    pub search: u64,
    pub test: Plan,
}

impl Rules {
    /// Looks for a proof of every position's value, and for a short formula that gives it: the
    /// Grundy value if the question asks for that, else the score or the outcome. The question
    /// bounds the statement as it does for [`Rules::check`].
    ///
    /// ```
    /// # use winnable_api as winnable;
    /// use winnable::{Certainty, Limits, Question, Rules};
    ///
    /// let rules = Rules::parse("def moves(n):\n    yield from range(max(n - 3, 0), n)")?;
    /// let guess = rules.guess(&Question::new(), &Limits::default())?;
    /// assert_eq!(guess.status(), Certainty::Proved);
    /// assert_eq!(guess.claim(), Some("loses == (n % 4 == 0)"));
    /// # Ok::<(), winnable::Error>(())
    /// ```
    pub fn guess(&self, question: &Question, limits: &Limits) -> crate::Result<Guess> {
        let budget = limits.start();
        let mut scope = Scope::new(self, question, &budget)?;
        let found = guess(&scope, &budget)?;
        // A letter that the rules do not name may only spoil a game that was never meant to have it.
        if found.status() == Certainty::None && !found.cut_short() && scope.drop_unnamed_letters() {
            return match guess(&scope, &budget) {
                Ok(narrower) if narrower.claim().is_some() => Ok(narrower),
                Err(error) if error.kind() == ErrorKind::Interrupted => Err(error.into()),
                _ => Ok(found),
            };
        }
        Ok(found)
    }
}

fn guess(scope: &Scope, budget: &Budget) -> Result<Guess> {
    let mut missed = match attempt(budget, QUICK_TRY, || scope.prove(None, budget)) {
        Ok(proofs) => return with_proof(scope, &proofs, budget),
        Err(missed) => missed,
    };
    let (mut early, mut second_try) = (None, SECOND_TRY);
    if matches!(missed, Missed::Unfinished) {
        // An error here comes again below, unless a proof shows that search is not needed.
        let fit = budget.within(EARLY_FORMULA, || checked_formula(scope, THOROUGH, budget));
        early = fit.ok().flatten().filter(|fit| fit.formula.is_some());
        match early {
            Some(_) => second_try = SECOND_TRY_IF_EARLY,
            None => match attempt(budget, FIRST_TRY, || scope.prove(None, budget)) {
                Ok(proofs) => return with_proof(scope, &proofs, budget),
                Err(later) => missed = later,
            },
        }
    }
    let Fit { formula, covered, cut_short } =
        early.map_or_else(|| checked_formula(scope, THOROUGH, budget), Ok)?;
    let hint = formula.as_ref().map(|formula| scope.compile(&formula.claim, budget)).transpose()?;
    let is_timed = budget.time_left().is_some();
    if hint.is_some() || is_timed && matches!(missed, Missed::Unfinished) {
        match attempt(budget, unless_timed(budget, second_try, 0.9), || {
            scope.prove(hint.as_ref(), budget)
        }) {
            Ok(proofs) => {
                scope.require_a_position(&proofs, budget)?;
                return match formula {
                    Some(formula) if is_proved(scope, &proofs, &formula, budget)? => {
                        let mut guess = Guess::proved(Grounds::proved(scope, &proofs), &proofs);
                        guess.set_claim(formula);
                        Ok(guess)
                    }
                    _ => with_proof(scope, &proofs, budget),
                };
            }
            Err(later) => missed = later,
        }
    }
    // Our own allowance ends in `none`, but the user's limit is never an answer.
    let limit = match (formula, missed) {
        (Some(formula), missed) => {
            return Ok(Guess::checked(formula, Grounds::checked(&covered, missed.reason()?)));
        }
        (None, Missed::Stopped(Stop::Limit(limit))) => limit,
        (None, Missed::Unfinished) if is_timed => budget.out_of_time(),
        (None, missed) => {
            return Ok(
                Guess::none(Grounds::checked(&covered, missed.reason()?)).with_cut_short(cut_short)
            );
        }
    };
    Err(limit.note("a proof was being looked for, and no formula was found"))
}

/// A formula that passes the test of `check`, and the largest table that was looked at.
pub(super) struct Fit {
    pub formula: Option<Formula>,
    pub covered: Covered,
    /// Whether the search used up its share of the time limit, and found nothing.
    pub cut_short: bool,
}

pub(super) fn checked_formula(scope: &Scope, effort: Effort, budget: &Budget) -> Result<Fit> {
    let tables = TestTables { scope, claim: None, proofs: &Proofs::default() };
    let mut solved = Solved::new(tables, effort.table, budget)?;
    if solved.covered.rows == 0 {
        return Err(nothing_in(&solved.covered));
    }
    for _ in 0..TRIES_WITHOUT {
        // Time is kept back to test what is found.
        let allowance = Allowance::at_most(effort.search, 0.7);
        let formula =
            match budget.within(allowance, || solved.formula(Wanted::default(), budget))? {
                Some(Some(formula)) => formula,
                Some(None) => break,
                None => return Ok(Fit { formula: None, covered: solved.covered, cut_short: true }),
            };
        match test_by(TestTables { claim: Some(&formula.claim), ..tables }, effort.test, budget)? {
            (Some(row), _) => solved.add(&row, budget)?,
            (None, tested) => {
                let covered =
                    if tested.rows >= solved.covered.rows { tested } else { solved.covered };
                return Ok(Fit { formula: Some(formula), covered, cut_short: false });
            }
        }
    }
    Ok(Fit { formula: None, covered: solved.covered, cut_short: false })
}

/// The formula that `guess` would print with these proofs, if they prove one.
pub(super) fn proved_formula(
    scope: &Scope,
    proofs: &Proofs,
    budget: &Budget,
) -> Result<Option<Formula>> {
    Ok(with_proof(scope, proofs, budget)?.into_proved_formula())
}

/// A proof that needs a checked formula as its candidate, and that formula.
pub(super) fn proof_by_formula(scope: &Scope, budget: &Budget) -> Attempt<(Proofs, Formula)> {
    let none = || Stop::declined("no formula was found and proved");
    let fit = budget.within(EARLY_FORMULA, || checked_formula(scope, THOROUGH, budget))?;
    let formula = fit.and_then(|fit| fit.formula).ok_or_else(none)?;
    let hint = scope.compile(&formula.claim, budget)?;
    let proofs =
        budget.attempt_within(SECOND_TRY, || scope.prove(Some(&hint), budget))?.ok_or_else(none)?;
    if is_proved(scope, &proofs, &formula, budget)? { Ok((proofs, formula)) } else { Err(none()) }
}

/// The proof is the answer, whatever stops the search for its formula.
fn with_proof(scope: &Scope, proofs: &Proofs, budget: &Budget) -> Result<Guess> {
    scope.require_a_position(proofs, budget)?;
    let mut guess = Guess::proved(Grounds::proved(scope, proofs), proofs);
    let allowance = unless_timed(budget, WAIT_FOR_FORMULA, 0.9);
    match budget.within(allowance, || add_formula(scope, proofs, &mut guess, budget)) {
        Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
        searched => Ok(guess
            .with_cut_short(searched.map_or_else(|error| error.is_limit(), |done| done.is_none()))),
    }
}

/// First looks as if there were no proof, so that a formula which the proof cannot decide is still
/// a fair conjecture. Once the proof has rejected one, it is the only judge that is needed.
fn add_formula(scope: &Scope, proofs: &Proofs, guess: &mut Guess, budget: &Budget) -> Result<()> {
    let tables = TestTables { scope, claim: None, proofs };
    let glance = Wanted { provable_only: true, is_glance: true, ..Wanted::default() };
    if let Some(formula) = Solved::new(tables, GLANCE, budget)?.formula(glance, budget)?
        && is_proved(scope, proofs, &formula, budget)?
    {
        guess.set_claim(formula);
        return Ok(());
    }
    let mut solved = Solved::new(tables, solved::TABLE, budget)?;
    let mut wanted = Wanted::default();
    for _ in 0..TRIES_WITH_PROOF {
        let formula = match solved.formula(wanted, budget)? {
            Some(formula) => formula,
            None if !wanted.for_proof => {
                wanted = Wanted { for_proof: true, provable_only: true, ..wanted };
                continue;
            }
            None => break,
        };
        match scope.counterexample(proofs, &scope.compile(&formula.claim, budget)?, budget) {
            Ok(None) => {
                guess.set_claim(formula);
                break;
            }
            Ok(Some(row)) => solved.add(&row, budget)?,
            Err(Stop::Limit(limit)) if wanted.for_proof => return Err(limit),
            Err(Stop::Declined(_)) if wanted.for_proof => break,
            Err(stop) => {
                let reason = Missed::Stopped(stop).reason()?;
                if let (None, tested) =
                    test(TestTables { claim: Some(&formula.claim), ..tables }, budget)?
                {
                    guess.set_conjecture(formula, Grounds::checked(&tested, reason));
                }
            }
        }
        wanted = Wanted { for_proof: true, provable_only: true, ..wanted };
    }
    Ok(())
}

fn is_proved(scope: &Scope, proofs: &Proofs, formula: &Formula, budget: &Budget) -> Result<bool> {
    let claim = scope.compile(&formula.claim, budget)?;
    Ok(scope.counterexample(proofs, &claim, budget) == Ok(None))
}
