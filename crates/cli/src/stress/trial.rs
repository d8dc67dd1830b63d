//! Judges the program on inputs whose answers are known.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Serialize;
use winnable_core::Result;

use super::process::{End, Program, Run};

/// Output beyond the expected answer and this much more is a flood.
const SPARE_OUTPUT: usize = 1 << 20;

/// One run's input, and the right output.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub input: String,
    pub expected: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    WrongAnswer,
    Crash,
    Timeout,
    NoOutput,
    Flood,
}

/// What went wrong in one run.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub kind: Kind,
    pub output: String,
    pub notes: Vec<String>,
}

impl Program<'_> {
    pub fn judge(&self, trial: &Trial) -> Result<Option<Fault>> {
        self.judge_while(trial, || true)
    }

    /// The first trial that fails, however many run at once.
    pub fn first_fault(&self, trials: &[Trial]) -> Result<Option<(usize, Fault)>> {
        let mut start = 0;
        while let Some((offset, fault)) = self.race(&trials[start..])? {
            let index = start + offset;
            if fault.kind != Kind::Timeout || self.budget.threads().min(trials.len()) == 1 {
                return Ok(Some((index, fault)));
            }
            // It may only have been slowed by its neighbours.
            if let Some(fault) = self.judge(&trials[index])? {
                return Ok(Some((index, fault)));
            }
            start = index + 1;
        }
        Ok(None)
    }

    fn race(&self, trials: &[Trial]) -> Result<Option<(usize, Fault)>> {
        let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(trials.len()));
        let work = || loop {
            let index = next.fetch_add(1, Relaxed);
            let wanted = || index < end.load(Relaxed);
            if !wanted() {
                return None;
            }
            if let Some(result) = self.judge_while(&trials[index], wanted).transpose() {
                end.fetch_min(index, Relaxed);
                return Some((index, result));
            }
        };
        let first = std::thread::scope(|scope| {
            let threads = self.budget.threads().min(trials.len());
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            let ends = workers.into_iter().map(|worker| worker.join().expect("no worker panics"));
            ends.flatten().min_by_key(|&(index, _)| index)
        });
        first.map(|(index, fault)| Ok((index, fault?))).transpose()
    }

    fn judge_while(&self, trial: &Trial, wanted: impl Fn() -> bool) -> Result<Option<Fault>> {
        let most_output = 2 * trial.expected.len() + SPARE_OUTPUT;
        let Run { end, output, errors } = self.run(&trial.input, most_output, wanted)?;
        let (kind, note) = match end {
            End::Dropped => return Ok(None),
            End::TimedOut => {
                let seconds = self.timeout.as_secs_f64();
                (Kind::Timeout, Some(format!("The program was stopped after {seconds} s.")))
            }
            End::Flooded => (Kind::Flood, Some("The program printed over 1 MiB too much.".into())),
            End::Exited(status) if !status.success() => {
                (Kind::Crash, Some(format!("The program ended with {status}.")))
            }
            End::Exited(_) if same_tokens(&output, &trial.expected) => return Ok(None),
            End::Exited(_) if output.trim().is_empty() => (Kind::NoOutput, None),
            End::Exited(_) => {
                let only_case = same_tokens(&output.to_lowercase(), &trial.expected.to_lowercase());
                (Kind::WrongAnswer, only_case.then(|| "They differ only in letter case.".into()))
            }
        };
        let errors = Some(errors.trim()).filter(|text| !text.is_empty() && kind != Kind::Timeout);
        let errors = errors.map(|text| format!("Its standard error ends with:\n{text}"));
        Ok(Some(Fault { kind, output, notes: note.into_iter().chain(errors).collect() }))
    }
}

fn same_tokens(output: &str, expected: &str) -> bool {
    output.trim_start_matches('\u{feff}').split_whitespace().eq(expected.split_whitespace())
}
