//! Effort, counted in steps so that a busy machine does the same work as an idle one.
//!
//! A step is about four nanoseconds. Work that runs [`Budget::within`] an allowance is paused by
//! its next check once that is spent. The pause unwinds as an error does, and stops there.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use web_time::Instant;

use super::Budget;
use crate::{ErrorKind, Result};

const UNBOUNDED: u64 = u64::MAX;

/// How much some work may do before it is paused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    pub steps: u64,
    /// Under a time limit, the part of the time that is left.
    pub of_time_left: Option<f64>,
}

impl Allowance {
    /// No more than `steps`, and under a time limit no more than a part of what is left.
    pub const fn at_most(steps: u64, of_time_left: f64) -> Self {
        Self { steps, of_time_left: Some(of_time_left) }
    }
}

impl From<u64> for Allowance {
    fn from(steps: u64) -> Self {
        Self { steps, of_time_left: None }
    }
}

pub(super) struct Account {
    spent: AtomicU64,
    /// The count of steps, and the nanoseconds from the start, at which the work is to pause.
    last_step: AtomicU64,
    last_moment: AtomicU64,
}

impl Default for Account {
    fn default() -> Self {
        Self { spent: 0.into(), last_step: UNBOUNDED.into(), last_moment: UNBOUNDED.into() }
    }
}

impl Account {
    pub fn is_spent(&self, elapsed: Duration) -> bool {
        self.spent.load(Relaxed) >= self.last_step.load(Relaxed)
            || nanoseconds(elapsed) >= self.last_moment.load(Relaxed)
    }

    #[inline]
    fn bounds(&self) -> [u64; 2] {
        [self.last_step.load(Relaxed), self.last_moment.load(Relaxed)]
    }

    #[inline]
    fn bounded<T>(&self, bounds: [u64; 2], work: impl FnOnce() -> T) -> T {
        let set = |[step, moment]: [u64; 2]| {
            self.last_step.store(step, Relaxed);
            self.last_moment.store(moment, Relaxed);
        };
        let outer = self.bounds();
        set(bounds);
        let done = work();
        set(outer);
        done
    }
}

fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(UNBOUNDED)
}

impl Budget {
    /// The steps taken so far.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.account.spent.load(Relaxed)
    }

    /// The steps that the present allowance still has.
    pub fn steps_left(&self) -> u64 {
        self.account.last_step.load(Relaxed).saturating_sub(self.steps())
    }

    /// Counts work that no [`Meter`] saw.
    pub fn charge(&self, steps: u64) {
        // No single piece of work is this long, and the count cannot then overflow.
        self.account.spent.fetch_add(steps.min(1 << 40), Relaxed);
    }

    /// `None` if the work had to pause. A pause for an allowance further out is passed on.
    #[inline]
    pub fn within<T>(
        &self,
        allowance: impl Into<Allowance>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let (Allowance { steps, of_time_left }, [step, moment]) =
            (allowance.into(), self.account.bounds());
        let own_moment = of_time_left.and_then(|part| {
            Some(nanoseconds(self.time_left()?.mul_f64(part) + self.elapsed(Instant::now())))
        });
        let bounds = [
            step.min(self.steps().saturating_add(steps)),
            moment.min(own_moment.unwrap_or(moment)),
        ];
        match self.account.bounded(bounds, work) {
            Err(error) if error.kind() == ErrorKind::Paused => self.check().map(|()| None),
            done => done.map(Some),
        }
    }

    /// Lets work that could not go on from the middle run to its end. The user's limits still hold.
    pub fn unpaused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.account.bounded([UNBOUNDED; 2], work)
    }

    /// The same limits with an account of steps of their own, as another thread needs.
    #[must_use]
    pub fn apart(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), account: Arc::default() }
    }

    pub fn meter(&self) -> Meter {
        Meter { budget: self.clone(), fuel: Meter::STRIDE }
    }
}

/// Counts steps, and checks its [`Budget`] once in many.
pub struct Meter {
    budget: Budget,
    fuel: u64,
}

impl Meter {
    const STRIDE: u64 = 1 << 14;

    #[inline]
    pub fn tick(&mut self, steps: u64) -> Result<()> {
        if self.due(steps) { self.budget.check() } else { Ok(()) }
    }

    /// Counts `steps`, and says whether it is time to call [`Budget::progress`].
    #[inline]
    pub fn due(&mut self, steps: u64) -> bool {
        let left = self.fuel.checked_sub(steps);
        match left {
            Some(left) => self.fuel = left,
            None => self.settle(steps),
        }
        left.is_none()
    }

    #[cold]
    fn settle(&mut self, more: u64) {
        self.budget.charge((Self::STRIDE - self.fuel).saturating_add(more));
        self.fuel = Self::STRIDE;
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }
}

impl Clone for Meter {
    fn clone(&self) -> Self {
        self.budget.meter()
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.settle(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work(budget: &Budget, steps: u64) -> Result<()> {
        let mut meter = budget.meter();
        (0..steps).try_for_each(|_| meter.tick(1))
    }

    #[test]
    fn a_pause_stops_at_the_allowance_that_was_spent() {
        let budget = Budget::default();
        let nested = |outer: u64, inner: u64| {
            budget.within(outer, || budget.within(inner, || work(&budget, 100_000)))
        };
        assert_eq!(nested(1 << 20, 1 << 20), Ok(Some(Some(()))));
        assert_eq!(budget.steps(), 100_000);
        assert_eq!(nested(1 << 20, 50_000), Ok(Some(None)));
        assert_eq!(nested(50_000, 1 << 20), Ok(None));
        assert_eq!(budget.within(0, || budget.unpaused(|| work(&budget, 100_000))), Ok(Some(())));
        assert_eq!(budget.check(), Ok(()));
    }
}
