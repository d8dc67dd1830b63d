//! An allowance of work, within the user's limits.
//!
//! No method can tell that a game has no automaton, so each try gets an allowance. It is counted
//! in steps and not in seconds, so that a busy machine proves the same games as an idle one.

use std::cell::{Cell, RefCell};

use winnable_core::{Attempt, Budget, Meter, Result, Stop, ValueKind};
use winnable_rules::{LoadedRules, Solver};

use crate::Statement;

/// What the parts of one search for a proof share.
pub(crate) struct Workspace {
    pub rules: LoadedRules,
    pub statement: Statement,
    pub goal: ValueKind,
    pub work: Work,
    pub solver: RefCell<Box<dyn Solver>>,
}

pub(crate) struct Work {
    budget: Budget,
    meter: RefCell<Meter>,
    left: Cell<u64>,
}

impl Work {
    /// For a job that is tried only once: some seconds.
    const AMPLE: u64 = 1 << 30;

    pub fn new(budget: &Budget) -> Self {
        let meter = RefCell::new(budget.meter());
        Self { budget: budget.clone(), meter, left: Cell::new(Self::AMPLE) }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Attempt<()> {
        self.left.set(self.left.get().saturating_sub(steps as u64));
        if self.is_spent() {
            return Err(Stop::declined("the automata for these rules grow too large"));
        }
        Ok(self.meter.borrow_mut().tick(steps as u64)?)
    }

    /// Runs a job that counts its own steps, and takes those from the allowance.
    pub fn lend<T>(&self, job: impl FnOnce() -> Result<T>) -> Attempt<T> {
        let before = self.budget.steps();
        let done = self.budget.within(self.left.get(), job)?;
        let left = self.left.get().saturating_sub(self.budget.steps() - before);
        self.left.set(if done.is_some() { left } else { 0 });
        done.ok_or_else(|| Stop::declined("the small positions take too long to solve"))
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }

    /// Runs a job on an allowance of its own. `None` if that was not enough.
    pub fn within<T>(&self, steps: u64, job: impl FnOnce() -> Attempt<T>) -> Attempt<Option<T>> {
        let outer = self.left.replace(steps);
        let result = job();
        let spent = self.left.replace(outer) == 0;
        match result {
            Err(Stop::Declined(_)) if spent => Ok(None),
            other => other.map(Some),
        }
    }
}
