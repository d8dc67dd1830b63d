//! Answers by search where search can finish, and from a proof where it cannot.
//!
//! Neither can tell in advance how long it needs, so they take turns on growing slices of time.
//! Search goes on from where it stopped. It gets most of the time unless the position is huge.

use std::time::Duration;

use winnable_core::{Budget, ErrorKind, Result};
use winnable_proof::{Goal, Refusal, Stop};
use winnable_rules::{Backend, Datum, Facts, Position, Rules, Solver};

use crate::limits::share;
use crate::proofs::{Proofs, Proved};

/// A position with more than this many others below it is unlikely to be searched in time.
const HUGE: f64 = 1e10;
/// Many small ints overstate that number, as in a board, so one of them must be this large too.
const LARGE: u64 = 1000;
/// Seconds of search and then of proving, for each round. After the last, search goes on alone.
const ROUNDS: [(f64, f64); 4] = [(1.0, 0.1), (5.0, 1.0), (15.0, 8.0), (120.0, 120.0)];
const ROUNDS_IF_HUGE: [(f64, f64); 4] = [(0.02, 0.25), (1.5, 2.0), (4.0, 15.0), (30.0, 120.0)];
/// Where so few positions lie below, a long search means that play runs away, and a proof is unlikely.
const TINY: f64 = 1e5;
const ROUNDS_IF_TINY: [(f64, f64); 1] = [(1.0, 0.5)];
/// How long a proof is looked for once search has run out of memory.
const LAST_RESORT: Duration = Duration::from_secs(20);

/// A solver, and the proofs that stand in for it. Both are kept from one question to the next.
pub(crate) struct Oracle {
    rules: Rules,
    backend: Backend,
    pub solver: Solver,
    pub proofs: Proofs,
    /// Why no proof will be tried again.
    pub refusal: Option<Refusal>,
}

impl Oracle {
    pub fn new(rules: &Rules, backend: Backend, budget: &Budget) -> Result<Self> {
        let solver = Solver::new(rules, backend, budget)?;
        Ok(Self { rules: rules.clone(), backend, solver, proofs: Proofs::default(), refusal: None })
    }

    /// What `search` finds, or `None` if `proofs` has come to cover the whole sum first.
    /// `search` is called again after each slice of time.
    pub fn search_or_prove<T>(
        &mut self,
        sum: &[Position],
        goal: Goal,
        budget: &Budget,
        mut search: impl FnMut(&mut Solver, &Budget) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.take_turns(sum, goal, budget, &mut search)? {
            None if self.proofs.facts(sum, goal).is_none() => {
                search(&mut self.solver, budget).map(Some)
            }
            found => Ok(found),
        }
    }

    /// The outcome of a position, its score if it has one, and its Grundy value if that is the goal.
    pub fn facts(&mut self, position: &Position, goal: Goal, budget: &Budget) -> Result<Facts> {
        let (sum, search) = (std::slice::from_ref(position), self.search_for_facts(position, goal));
        let searched = self.search_or_prove(sum, goal, budget, search)?;
        Ok(searched.or_else(|| self.proofs.facts(sum, goal)).expect("one of them answered"))
    }

    /// Proofs that cover a position, if they come before search finishes or the rounds end.
    /// An error is left for whoever then searches the position.
    pub fn into_proofs_of(
        mut self,
        position: &Position,
        goal: Goal,
        budget: &Budget,
    ) -> Option<Proofs> {
        let search = self.search_for_facts(position, goal);
        self.take_turns(std::slice::from_ref(position), goal, budget, search).ok()?;
        self.proofs.covering(position, goal).is_some().then_some(self.proofs)
    }

    fn search_for_facts<'a>(
        &self,
        position: &'a Position,
        goal: Goal,
    ) -> impl FnMut(&mut Solver, &Budget) -> Result<Facts> + use<'a> {
        let scoring = self.rules.style.scoring;
        move |solver, budget| {
            solver.set_budget(budget);
            let grundy = (goal == Goal::Grundy).then(|| solver.grundy(position)).transpose()?;
            let score = scoring.then(|| solver.score(position)).transpose()?;
            Ok(Facts { outcome: Some(solver.outcome(position)?), grundy, score, plies: None })
        }
    }

    /// What `search` finds, or `None` if the sum is covered or no more proofs will be tried.
    fn take_turns<T>(
        &mut self,
        sum: &[Position],
        goal: Goal,
        budget: &Budget,
        mut search: impl FnMut(&mut Solver, &Budget) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.proofs.facts(sum, goal).is_some() {
            return Ok(None);
        }
        let (rounds, last_resort): (&[_], _) = if sum.iter().any(is_huge) {
            (&ROUNDS_IF_HUGE, LAST_RESORT)
        } else if sum.iter().all(|position| positions_below(&position.fields) < TINY) {
            (&ROUNDS_IF_TINY, Duration::from_secs_f64(ROUNDS_IF_TINY[0].1))
        } else {
            (&ROUNDS, LAST_RESORT)
        };
        for &(searching, proving) in rounds {
            if self.refusal.is_some() {
                break;
            }
            let slice = share(budget, Duration::from_secs_f64(searching), 0.5);
            self.solver.set_budget(&slice);
            let searched = search(&mut self.solver, &slice);
            self.solver.set_budget(budget);
            match searched {
                Err(limit) if limit.kind() == ErrorKind::TimeLimit => {}
                Err(limit) if limit.kind() == ErrorKind::MemoryLimit => {
                    // The proof needs the memory, and search could not go on anyway.
                    self.solver = Solver::new(&self.rules, self.backend, budget)?;
                    let last = share(budget, last_resort, 1.0);
                    return if self.prove(sum, goal, &last)? { Ok(None) } else { Err(limit) };
                }
                finished => return finished.map(Some),
            }
            if self.prove(sum, goal, &share(budget, Duration::from_secs_f64(proving), 0.8))? {
                return Ok(None);
            }
        }
        Ok(None)
    }

    /// Whether `proofs` covers the sum, or can be made to within a slice.
    pub fn prove(&mut self, sum: &[Position], goal: Goal, slice: &Budget) -> Result<bool> {
        for position in sum {
            if self.proofs.covering(position, goal).is_none() && self.refusal.is_none() {
                match Proved::of_position(&self.rules, position, goal, slice) {
                    Ok(proved) => self.proofs.0.push(proved),
                    Err(Stop::Declined(refusal)) => self.refusal = Some(refusal),
                    Err(Stop::Limit(limit)) if limit.kind() == ErrorKind::Interrupted => {
                        return Err(limit);
                    }
                    Err(Stop::Limit(_)) => return Ok(false),
                }
            }
        }
        Ok(self.proofs.facts(sum, goal).is_some())
    }
}

pub(crate) fn is_huge(position: &Position) -> bool {
    fn is_large(value: &Datum) -> bool {
        match value {
            Datum::Int(int) => int.unsigned_abs() >= LARGE,
            Datum::Tuple(items) => items.iter().any(is_large),
            _ => false,
        }
    }
    position.fields.iter().any(is_large) && positions_below(&position.fields) > HUGE
}

/// How many positions have no larger ints than these.
fn positions_below(values: &[Datum]) -> f64 {
    let choices = |value: &Datum| match value {
        Datum::Int(int) => (*int as f64).abs() + 1.0,
        Datum::Tuple(items) => positions_below(items),
        _ => 1.0,
    };
    values.iter().map(choices).product()
}
