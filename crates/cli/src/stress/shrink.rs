//! Makes a failing input smaller, for as long as the program still fails on it.
//!
//! Edits are tried in passes, bold ones first, until a whole pass changes nothing. The effort is
//! capped by counts and not by the clock, so that the result can be repeated.

use std::ops::Range;

use winnable_core::{ErrorKind, Result};

use super::trial::Kind;
use super::{Campaign, Failure, Subject};

struct Effort {
    runs: usize,
    /// Each of these takes the whole of `--case-timeout`.
    timeouts: usize,
    bytes: usize,
}

const MOST: Effort = Effort { runs: 3000, timeouts: 8, bytes: 1 << 30 };

enum Edit<E> {
    /// Leaves these cases out of a batch.
    Remove(Range<usize>),
    Within(usize, E),
}

/// Stretches to delete from a list: long ones first, and of each length a spread of places.
pub(super) fn stretches(items: usize) -> impl Iterator<Item = Range<usize>> {
    let places = if items <= 128 { items } else { 4 };
    let lengths =
        (0..usize::BITS).rev().map(|bits| 1 << bits).filter(move |&length| length < items);
    lengths.flat_map(move |length: usize| {
        let starts = (0..=items - length).rev().step_by(length.max(items / places));
        starts.map(move |start| start..start + length)
    })
}

impl<S: Subject> Campaign<'_, S> {
    pub(super) fn shrink(&mut self, mut failure: Failure<S::Case>) -> Result<Failure<S::Case>> {
        let mut left = MOST;
        loop {
            match self.pass(&mut failure, &mut left) {
                Ok(true) => {}
                Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                // Whatever stops the shrinking, the failure in hand is real.
                Ok(false) | Err(_) => return Ok(failure),
            }
        }
    }

    /// Says whether another pass is worth making.
    fn pass(&mut self, failure: &mut Failure<S::Case>, left: &mut Effort) -> Result<bool> {
        let (mut edits, mut next, mut shrunk) = (self.edits(&failure.cases), 0, false);
        while let Some(edit) = edits.get(next) {
            if left.runs == 0 || left.timeouts == 0 || left.bytes == 0 {
                return Ok(false);
            }
            let smaller = self.apply(&failure.cases, edit)?;
            match smaller.map(|cases| self.attempt(cases, left)).transpose()?.flatten() {
                Some(smaller) => {
                    (*failure, shrunk) = (smaller, true);
                    edits = self.edits(&failure.cases);
                }
                None => next += 1,
            }
        }
        Ok(shrunk)
    }

    fn attempt(
        &mut self,
        cases: Vec<S::Case>,
        left: &mut Effort,
    ) -> Result<Option<Failure<S::Case>>> {
        self.budget.progress("smaller inputs", (MOST.runs - left.runs) as u64, None)?;
        let trial = self.trial(&cases)?;
        let fault = self.program().judge(&trial)?;
        left.runs -= 1;
        left.timeouts -=
            usize::from(fault.as_ref().is_some_and(|fault| fault.kind == Kind::Timeout));
        left.bytes = left.bytes.saturating_sub(trial.input.len());
        Ok(fault.map(|fault| Failure { cases, trial, fault }))
    }

    fn edits(&self, cases: &[S::Case]) -> Vec<Edit<S::Edit>> {
        const MOST_EDITED: usize = 8;
        let within = cases.iter().enumerate().take(MOST_EDITED).flat_map(|(index, case)| {
            self.subject.edits(case).into_iter().map(move |edit| Edit::Within(index, edit))
        });
        stretches(cases.len()).map(Edit::Remove).chain(within).collect()
    }

    fn apply(&mut self, cases: &[S::Case], edit: &Edit<S::Edit>) -> Result<Option<Vec<S::Case>>> {
        Ok(match edit {
            Edit::Remove(gone) => Some([&cases[..gone.start], &cases[gone.end..]].concat()),
            Edit::Within(index, edit) => {
                let edited = self.subject.apply(&cases[*index], edit)?;
                edited.map(|case| [&cases[..*index], &[case], &cases[index + 1..]].concat())
            }
        })
    }
}
