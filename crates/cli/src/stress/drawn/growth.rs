//! Draws inputs at growing sizes, for as long as they can be answered in good time.

use std::rc::Rc;

use fastrand::Rng;
use winnable_api::limits::SECOND;
use winnable_core::{Error, Result};

use super::{Case, Choice, Draft, Drawn, STEPS_FOR_A_CASE, Source, USUAL_SIZE};

pub(super) const LARGEST_SMALL: u64 = 8;
const STEPS_FOR_SMALL: u64 = 2 * SECOND;
const STEPS_FOR_LARGE: u64 = 8 * SECOND;

/// Each size alone may be quicker to search than to prove, but not all of them together.
const SIZE_TO_PROVE: u64 = 200;
const STEPS_TO_PROVE: u64 = SECOND;

/// What a byte of input is taken to cost, which bounds the program's work too.
const STEPS_FOR_A_BYTE: u64 = 64;
const MOST_BYTES: usize = 16 << 20;

/// A size has no more inputs to give once this many draws in a row have made no new one.
const MOST_MISSES: usize = 100;

type Cases<S> = Vec<Rc<Case<<S as Source>::Made>>>;

impl<S: Source> Drawn<'_, S> {
    pub(super) fn small_cases(&mut self, count: usize) -> Result<Cases<S>> {
        let largest = LARGEST_SMALL.min(self.wanted.unwrap_or(USUAL_SIZE));
        let (mut cases, mut first) = (Vec::new(), 1);
        // `randint(2, size)` fails at size 1. The first input has all the time that it needs.
        while first <= largest {
            match self.draft(first, &[], random) {
                Err(error) if error.is_limit() || first == largest => return Err(error),
                Err(_) => first += 1,
                Ok(draft) => {
                    let case = draft.map(|draft| self.answered(draft)).transpose()?;
                    case.into_iter().try_for_each(|case| self.keep(case, &mut cases))?;
                    break;
                }
            }
        }
        self.grow(&Vec::from_iter(first..=largest), count, STEPS_FOR_SMALL, &mut cases)?;
        cases.sort_by_key(|case| (case.draft.input.len(), case.draft.size));
        Ok(cases)
    }

    pub(super) fn large_cases(&mut self, count: usize) -> Result<Cases<S>> {
        let (mut cases, largest) = (Vec::new(), self.wanted.unwrap_or(USUAL_SIZE));
        let next = |&size: &u64| (size < largest).then(|| largest.min(size + size.div_ceil(4)));
        let mut sizes = Vec::from_iter(std::iter::successors(Some(self.reached), next).skip(1));
        // The last fifth have the full size.
        sizes.resize(sizes.len() * 5 / 4, largest);
        let end = self.budget.steps() + STEPS_FOR_LARGE;
        if !self.is_out_of_reach {
            self.grow(&sizes, count, STEPS_FOR_LARGE, &mut cases)?;
        }
        // What is left goes to the largest sizes that were reached.
        sizes.retain(|size| (self.reached / 4..self.reached).contains(size));
        sizes.extend((sizes.is_empty() || !self.is_out_of_reach).then_some(self.reached.max(1)));
        let was_out_of_reach = self.is_out_of_reach;
        self.grow(&sizes, count, end.saturating_sub(self.budget.steps()) / 2, &mut cases)?;
        self.is_out_of_reach = was_out_of_reach;
        cases.sort_by_key(|case| (case.draft.size, case.draft.input.len()));
        Ok(cases)
    }

    /// Shares the cases and the steps out among the sizes, until there are `count` cases.
    fn grow(
        &mut self,
        sizes: &[u64],
        count: usize,
        steps: u64,
        cases: &mut Cases<S>,
    ) -> Result<()> {
        let (before, end) = (cases.len(), self.budget.steps() + steps);
        for (done, &size) in sizes.iter().enumerate() {
            let wanted = before + count.saturating_sub(before) * (done + 1) / sizes.len();
            let now = self.budget.steps();
            let until = now + end.saturating_sub(now) / (sizes.len() - done) as u64;
            let mut misses = 0;
            while cases.len() < wanted && misses < MOST_MISSES {
                self.budget.progress("inputs solved", cases.len() as u64, Some(count as u64))?;
                let had = cases.len();
                let is_in_time = self.budget.steps() < end + 2 * STEPS_FOR_A_CASE;
                if !is_in_time
                    || self.within(STEPS_FOR_A_CASE, |it| it.draw(size, cases))? != Some(true)
                {
                    self.is_out_of_reach = true;
                    cases.truncate(count);
                    return Ok(());
                }
                self.reached = self.reached.max(size);
                misses = if cases.len() == had { misses + 1 } else { 0 };
                if self.budget.steps() > until {
                    break;
                }
            }
        }
        cases.truncate(count);
        Ok(())
    }

    /// Adds a random input if it is new, and now and then some near it. False if it is too long.
    fn draw(&mut self, size: u64, cases: &mut Cases<S>) -> Result<bool> {
        let draft = match self.draft(size, &[], random) {
            Ok(Some(draft)) if !self.seen.contains(&draft.input) => draft,
            Err(error) if error.is_limit() || size > LARGEST_SMALL => return Err(error),
            _ => return Ok(true),
        };
        if draft.input.len() > MOST_BYTES {
            return Ok(false);
        }
        let case = self.answered(draft)?;
        self.keep(Rc::clone(&case), cases)?;
        if self.reached < SIZE_TO_PROVE && size >= SIZE_TO_PROVE {
            self.if_quick(STEPS_TO_PROVE, |source| source.prove(&case.draft.made))?;
        }
        let others = match self.rng.u8(..3) {
            0 => Vec::from_iter(self.lost_after(&case)?),
            1 if size > LARGEST_SMALL => self.at_a_change(case)?,
            _ => Vec::new(),
        };
        others.into_iter().try_for_each(|other| self.keep(other, cases)).map(|()| true)
    }

    fn keep(&mut self, case: Rc<Case<S::Made>>, cases: &mut Cases<S>) -> Result<()> {
        let Draft { input, choices, .. } = &case.draft;
        if self.seen.insert(input.clone()) {
            let bytes = 2 * input.len() + 4 * size_of_val(&choices[..]) + case.expected.len();
            self.memory.resize(self.memory.bytes() + bytes as u64)?;
            self.budget.charge(input.len() as u64 * STEPS_FOR_A_BYTE);
            cases.push(case);
        }
        Ok(())
    }
}

/// Mostly uniform, but often at either end or beside the last choice, where special cases hide.
pub(super) fn random(rng: &mut Rng, earlier: &[Choice], bound: u64) -> Result<u64, Error> {
    let value = match (rng.u8(..24), earlier.last()) {
        (0, _) => rng.u64(..2),
        (1, _) => bound - 1,
        (2, _) => rng.u64(..bound) >> rng.u32(..=bound.ilog2()),
        (3, Some(last)) if last.bound == bound => last.value.saturating_add_signed(rng.i64(-1..=1)),
        _ => rng.u64(..bound),
    };
    Ok(value.min(bound - 1))
}
