//! The progress line on standard error, shown only on a terminal and only for long runs.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use winnable_api::Limits;
use winnable_core::Progress;

const QUIET_START: Duration = Duration::from_millis(700);

static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

static STARTED: Mutex<Option<Instant>> = Mutex::new(None);

pub(super) fn shown(limits: Limits) -> Limits {
    if !io::stderr().is_terminal() {
        return limits;
    }
    restart();
    limits.watch(move |progress| {
        if let Some(started) = STARTED.lock().ok().and_then(|started| *started)
            && started.elapsed() >= QUIET_START
            && let Ok(mut line) = LINE.lock()
        {
            let message = describe(progress, started.elapsed());
            let line = line.get_or_insert_with(ProgressBar::new_spinner);
            line.set_message(message);
            line.tick();
        }
        true
    })
}

/// Counts the time from now, as after a wait for the user.
pub(super) fn restart() {
    if let Ok(mut started) = STARTED.lock() {
        *started = Some(Instant::now());
    }
}

/// Erases the line. Call it before printing anything else.
pub(super) fn clear() {
    if let Some(line) = LINE.lock().ok().and_then(|mut line| line.take()) {
        line.finish_and_clear();
    }
}

fn describe(Progress { unit, done, total }: Progress, elapsed: Duration) -> String {
    let seconds = elapsed.as_secs();
    match total {
        _ if unit.is_empty() => format!("{seconds} s"),
        Some(total) => format!("{seconds} s, {} of {} {unit}", HumanCount(done), HumanCount(total)),
        None => format!("{seconds} s, {} {unit}", HumanCount(done)),
    }
}
