//! Time, memory and threads for one question, and the progress shown while it runs.
//!
//! Limits are cooperative. Long loops tick a [`Meter`], and whatever grows holds a
//! [`Reservation`], taken *before* the allocation, so that the process is never killed for its size.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use web_time::Instant;

use crate::{Error, ErrorKind, Result};

/// What the user allows. `None` is no time limit, half of the available memory, and every core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    pub threads: Option<usize>,
}

/// How far a long run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// A plural noun for what is counted, such as `positions`. Empty until something is.
    pub unit: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

/// Called about ten times a second, from any working thread. Returns false to stop the work.
pub type Watcher = Box<dyn Fn(Progress) -> bool + Send + Sync>;

const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Up to here the default limit is not looked up, which spares tiny questions the cost.
const ALWAYS_AVAILABLE: u64 = 16 << 20;

/// The limits in force. Clones share one account of memory.
#[derive(Clone)]
pub struct Budget {
    shared: Arc<Shared>,
    deadline: Option<Instant>,
}

struct Shared {
    limits: Limits,
    started: Instant,
    default_memory: OnceLock<u64>,
    reserved: AtomicU64,
    interrupted: AtomicBool,
    watcher: Option<Watcher>,
    latest: Mutex<(Progress, Instant)>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::default(), None)
    }
}

impl Budget {
    /// Starts the clock.
    pub fn new(limits: Limits, watcher: Option<Watcher>) -> Self {
        let started = Instant::now();
        let shared = Shared {
            limits,
            started,
            default_memory: OnceLock::new(),
            reserved: AtomicU64::new(0),
            interrupted: AtomicBool::new(false),
            watcher,
            latest: Mutex::new((Progress::default(), started)),
        };
        let deadline = limits.time.and_then(|time| started.checked_add(time));
        Self { shared: Arc::new(shared), deadline }
    }

    /// The same budget with at most `time` left, for trying one method before another.
    /// After a limit error from the slice, [`Budget::check`] on `self` tells whether to go on.
    #[must_use]
    pub fn slice(&self, time: Duration) -> Self {
        let end = Instant::now().checked_add(time);
        let deadline = self.deadline.into_iter().chain(end).min();
        Self { shared: Arc::clone(&self.shared), deadline }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|end| end.saturating_duration_since(Instant::now()))
    }

    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.shared.limits.threads.unwrap_or_else(cores).max(1)
    }

    pub fn memory_limit(&self) -> u64 {
        let default = || *self.shared.default_memory.get_or_init(|| available_memory() / 2);
        self.shared.limits.memory.unwrap_or_else(default)
    }

    /// The bytes that can still be reserved.
    pub fn memory_left(&self) -> u64 {
        self.memory_limit().saturating_sub(self.shared.reserved.load(Relaxed))
    }

    /// Claims `bytes` for `what` ("the table of positions") until the reservation is dropped.
    pub fn reserve(&self, bytes: u64, what: &'static str) -> Result<Reservation> {
        let mut reservation = self.reservation(what);
        reservation.resize(bytes)?;
        Ok(reservation)
    }

    /// An empty reservation, to be resized as `what` grows.
    pub fn reservation(&self, what: &'static str) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0, what }
    }

    /// Fails if the time is up or the user asked to stop. It reads the clock, so hot loops call
    /// it through a [`Meter`].
    pub fn check(&self) -> Result<()> {
        let shared = &*self.shared;
        let now = Instant::now();
        if let Some(watcher) = &shared.watcher
            && let Some(progress) = self.progress_due(now)
            && !watcher(progress)
        {
            shared.interrupted.store(true, Relaxed);
        }
        if shared.interrupted.load(Relaxed) {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        match self.deadline {
            Some(end) if now >= end => Err(self.out_of_time(end)),
            _ => Ok(()),
        }
    }

    /// Records how far the work has come, for the display and for a limit's message, and checks.
    pub fn progress(&self, unit: &'static str, done: u64, total: Option<u64>) -> Result<()> {
        if let Ok(mut latest) = self.shared.latest.try_lock() {
            latest.0 = Progress { unit, done, total };
        }
        self.check()
    }

    pub fn meter(&self) -> Meter {
        Meter { budget: self.clone(), fuel: Meter::STRIDE }
    }

    fn progress_due(&self, now: Instant) -> Option<Progress> {
        let mut latest = self.shared.latest.try_lock().ok()?;
        (now >= latest.1 + WATCH_INTERVAL).then(|| {
            latest.1 = now;
            latest.0
        })
    }

    fn out_of_time(&self, end: Instant) -> Error {
        let seconds = (end - self.shared.started).as_millis() as f64 / 1000.0;
        let message = format!("the time limit of {seconds} s was reached");
        let error = Error::new(ErrorKind::TimeLimit, message);
        match self.shared.latest.lock().map(|latest| latest.0).unwrap_or_default() {
            Progress { unit: "", .. } => error,
            Progress { unit, done, total: None } => error.note(format!("{unit} so far: {done}")),
            Progress { unit, done, total: Some(total) } => {
                error.note(format!("{unit} so far: {done} of {total}"))
            }
        }
    }
}

/// Checks a [`Budget`] once in many steps of work, a step being a few nanoseconds.
#[derive(Clone)]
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
        self.fuel = left.unwrap_or(Self::STRIDE);
        left.is_none()
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }
}

/// A share of the memory limit, returned when dropped.
pub struct Reservation {
    budget: Budget,
    bytes: u64,
    what: &'static str,
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Changes the share to `bytes`. On failure it stays as it was.
    pub fn resize(&mut self, bytes: u64) -> Result<()> {
        let shared = &*self.budget.shared;
        let fits = |total: u64| {
            bytes <= self.bytes
                || (shared.limits.memory.is_none() && total <= ALWAYS_AVAILABLE)
                || total <= self.budget.memory_limit()
        };
        let resized = |total: u64| (total - self.bytes).checked_add(bytes).filter(|&t| fits(t));
        if shared.reserved.fetch_update(Relaxed, Relaxed, resized).is_err() {
            let limit = format_bytes(self.budget.memory_limit());
            let message = format!("the memory limit of {limit} was reached");
            let note = format!("{} would have grown to {}", self.what, format_bytes(bytes));
            return Err(Error::new(ErrorKind::MemoryLimit, message).note(note));
        }
        self.bytes = bytes;
        Ok(())
    }

    /// Makes room for `more` items in a vector whose capacity this reservation pays for.
    #[inline]
    pub fn make_room<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<()> {
        if items.capacity() - items.len() >= more { Ok(()) } else { self.grow(items, more) }
    }

    #[cold]
    fn grow<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<()> {
        let (held, old) = (self.bytes, items.capacity());
        let needed = items.len().saturating_add(more);
        let mut claim = |capacity: usize| {
            let extra = ((capacity - old) as u64).saturating_mul(size_of::<T>() as u64);
            self.resize(held.saturating_add(extra)).map(|()| capacity)
        };
        // Near the limit, a smaller step may still fit where doubling does not.
        let capacity =
            claim(needed.max(old * 2).max(8)).or_else(|_| claim(needed.max(old + old / 8)))?;
        items.try_reserve_exact(capacity - items.len()).map_err(|_| {
            let message = format!("the system has no more memory for {}", self.what);
            Error::new(ErrorKind::MemoryLimit, message)
        })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.shared.reserved.fetch_sub(self.bytes, Relaxed);
    }
}

/// What the system could give this process now, within its container's limit if it has one.
fn available_memory() -> u64 {
    const IF_UNKNOWN: u64 = 2 << 30;
    let Ok(mut system) = sysinfo::System::new() else { return IF_UNKNOWN };
    system.refresh_memory();
    // The process's own control group may be stricter than the container's.
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        let (only, nothing) =
            (sysinfo::ProcessesToUpdate::Some(&[pid]), sysinfo::ProcessRefreshKind::nothing());
        system.refresh_processes_specifics(only, false, nothing);
        system.process(pid)?.cgroup_limits()
    });
    let groups = own.into_iter().chain(system.cgroup_limits());
    let container = groups.map(|limits| limits.total_memory.saturating_sub(limits.rss)).min();
    let known = container.into_iter().chain([system.available_memory()]);
    known.filter(|&bytes| bytes > 0).min().unwrap_or(IF_UNKNOWN)
}

/// A size as people read it: `200 MiB`, `1.5 GiB`.
pub fn format_bytes(bytes: u64) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = bytes.max(1).ilog(1024);
    let amount = bytes as f64 / 1024f64.powi(power as i32);
    format!("{} {}", (amount * 10.0).round() / 10.0, UNITS[power as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_share_one_limit_and_return_their_bytes() {
        let budget = Budget::new(Limits { memory: Some(1000), ..Limits::default() }, None);
        let first = budget.reserve(600, "the first").unwrap();
        let error = budget.reserve(600, "the second").err().unwrap();
        assert_eq!(error.kind(), ErrorKind::MemoryLimit);
        assert_eq!(error.notes(), ["the second would have grown to 600 bytes"]);
        drop(first);
        assert_eq!(budget.memory_left(), 1000);
    }

    #[test]
    fn a_vector_grows_nearly_to_the_limit() {
        let budget = Budget::new(Limits { memory: Some(10_000), ..Limits::default() }, None);
        let (mut reservation, mut items) = (budget.reservation("the items"), Vec::new());
        while reservation.make_room(&mut items, 1).is_ok() {
            items.push(0u64);
        }
        assert!((1100..=1250).contains(&items.len()), "{}", items.len());
    }

    #[test]
    fn a_spent_slice_leaves_its_budget_running() {
        let budget = Budget::default();
        let error = budget.slice(Duration::ZERO).check().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimeLimit);
        assert_eq!(budget.check(), Ok(()));
    }
}
