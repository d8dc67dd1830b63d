//! `guess`: a proof of every position's value if there is one, and a formula for those values.

use std::rc::Rc;
use std::time::Duration;

use winnable_core::{Budget, ErrorKind, Result};
use winnable_formula::Wanted;
use winnable_proof::Stop;

use super::check::{nothing_in, reason, test};
use super::findings::{Grounds, Guess};
use super::scope::Scope;
use super::solved::{Formula, Solved};
use super::survey::{Covered, Survey};
use crate::limits::share;
use crate::proofs::Proofs;
use crate::{Limits, Question, Rules};

/// How long a proof is looked for before a formula is.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);
/// How long it is looked for afterwards with the formula's help, when there is no time limit.
const SECOND_PATIENCE: Duration = Duration::from_secs(3);
/// How long a finished proof waits for its formula, when there is no time limit.
const FORMULA_PATIENCE: Duration = Duration::from_secs(6);
/// How many formulas may be refuted, by a proof and by a table.
const TRIES_WITH_PROOF: usize = 4;
const TRIES_WITHOUT: usize = 2;

impl Rules {
    /// Looks for a proof of every position's value, and for a short formula that gives it: the
    /// Grundy value if the question asks for that, else the score or the outcome. The question
    /// bounds the statement as it does for [`Rules::check`].
    ///
    /// ```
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
        Ok(guess(&Scope::new(self, question, &budget)?, &budget)?)
    }
}

fn guess(scope: &Scope, budget: &Budget) -> Result<Guess> {
    let mut stop = match scope.prove(None, &share(budget, FIRST_PATIENCE, 0.85)) {
        Ok(proofs) => return with_proof(scope, proofs, budget),
        Err(stop) => stop,
    };
    let Fit { formula, covered, cut_short } = checked_formula(scope, budget)?;
    let hint = formula.as_ref().map(|formula| scope.compile(&formula.claim, budget)).transpose()?;
    let timed_out = matches!(&stop, Stop::Limit(limit) if limit.kind() == ErrorKind::TimeLimit);
    if hint.is_some() || timed_out && budget.time_left().is_some() {
        let slice = share(budget, budget.time_left().unwrap_or(SECOND_PATIENCE), 0.9);
        match scope.prove(hint.as_ref(), &slice) {
            Ok(proofs) => return with_proof(scope, proofs, budget),
            Err(later) => stop = later,
        }
    }
    match (formula, stop) {
        (Some(formula), stop) => {
            Ok(Guess::checked(formula, Grounds::checked(&covered, reason(stop)?)))
        }
        // Our own patience ends in `none`, but the user's limit is never an answer.
        (None, Stop::Limit(limit))
            if limit.kind() != ErrorKind::TimeLimit || budget.time_left().is_some() =>
        {
            Err(limit.note("a proof was being looked for, and no formula was found"))
        }
        (None, stop) => {
            Ok(Guess::none(Grounds::checked(&covered, reason(stop)?)).with_cut_short(cut_short))
        }
    }
}

/// A formula that passes the test of `check`, and the largest table that was looked at.
struct Fit {
    formula: Option<Formula>,
    covered: Covered,
    /// Whether the search used up its share of the time limit, and found nothing.
    cut_short: bool,
}

fn checked_formula(scope: &Scope, budget: &Budget) -> Result<Fit> {
    let survey = Survey { scope, claim: None, proofs: None };
    let mut solved = Solved::new(survey, budget)?;
    if solved.covered.rows == 0 {
        return Err(nothing_in(&solved.covered));
    }
    for _ in 0..TRIES_WITHOUT {
        // Time is kept back to test what is found.
        let slice =
            budget.time_left().map_or_else(|| budget.clone(), |left| share(budget, left, 0.7));
        let formula = match solved.formula(Wanted::default(), &slice) {
            Ok(Some(formula)) => formula,
            Ok(None) => break,
            Err(limit) if limit.kind() == ErrorKind::TimeLimit => {
                return Ok(Fit { formula: None, covered: solved.covered, cut_short: true });
            }
            Err(error) => return Err(error),
        };
        match test(Survey { claim: Some(&formula.claim), ..survey }, budget)? {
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

/// The proof is the answer, whatever stops the search for its formula.
fn with_proof(scope: &Scope, proofs: Proofs, budget: &Budget) -> Result<Guess> {
    let mut guess = Guess::proved(Grounds::proved(scope, &proofs), &proofs);
    let slice = share(budget, budget.time_left().unwrap_or(FORMULA_PATIENCE), 0.9);
    match add_formula(scope, &Rc::new(proofs), &mut guess, &slice) {
        Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
        searched => Ok(guess.with_cut_short(searched.is_err_and(|error| error.is_limit()))),
    }
}

/// First looks as if there were no proof, so that a formula which the proof cannot decide is still
/// a fair conjecture. Once the proof has rejected one, it is the only judge that is needed.
fn add_formula(
    scope: &Scope,
    proofs: &Rc<Proofs>,
    guess: &mut Guess,
    budget: &Budget,
) -> Result<()> {
    let survey = Survey { scope, claim: None, proofs: Some(proofs) };
    let mut solved = Solved::new(survey, budget)?;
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
                let reason = reason(stop)?;
                if let (None, tested) =
                    test(Survey { claim: Some(&formula.claim), ..survey }, budget)?
                {
                    guess.set_conjecture(formula, Grounds::checked(&tested, reason));
                }
            }
        }
        wanted = Wanted { for_proof: true, provable_only: true, ..wanted };
    }
    Ok(())
}
