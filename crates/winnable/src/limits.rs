//! The limits that a caller puts on a question.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use winnable_core::{Allowance, Budget, Progress, Watcher};

/// Time, memory and threads for one question. Reaching a limit is an error, never an answer.
///
/// By default there is no time limit, half of the available memory, and every core.
#[derive(Clone, Default)]
pub struct Limits {
    resources: winnable_core::Limits,
    watcher: Option<Arc<dyn Fn(Progress) -> bool + Send + Sync>>,
}

impl Limits {
    /// Gives up after `time`.
    #[must_use]
    pub fn time(mut self, time: Duration) -> Self {
        self.resources.time = Some(time);
        self
    }

    /// Gives up before tables outgrow `bytes`.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.resources.memory = Some(bytes);
        self
    }

    /// Uses at most this many threads, taken as from 1 to 1,024. Answers never depend on it.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.resources.threads = Some(threads.clamp(1, 1024));
        self
    }

    /// Asks `cancelled` about ten times a second, from any working thread, and stops when it is true.
    #[must_use]
    pub fn cancel_when(self, cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        let earlier = self.watcher.clone();
        self.watch(move |at| !cancelled() && earlier.as_ref().is_none_or(|watch| watch(at)))
    }

    pub(crate) fn watch(
        mut self,
        watcher: impl Fn(Progress) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.watcher = Some(Arc::new(watcher));
        self
    }

    /// Starts the clock.
    pub(crate) fn start(&self) -> Budget {
        let watcher = self.watcher.clone().map(|watch| Box::new(move |at| watch(at)) as Watcher);
        Budget::new(self.resources, watcher)
    }
}

/// About how many steps make a second.
pub(crate) const SECOND: u64 = 1 << 28;

/// A number of steps, or under a time limit a part of the time that is left, however long.
pub(crate) fn unless_timed(budget: &Budget, steps: u64, of_time_left: f64) -> Allowance {
    Allowance::at_most(budget.time_left().map_or(steps, |_| u64::MAX), of_time_left)
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resources.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_threads_is_one_that_can_be_started() {
        let threads = |asked| Limits::default().threads(asked).start().threads();
        assert_eq!([0, 3, usize::MAX].map(threads), [1, 3, 1024]);
    }
}
