//! Inputs that random draws would miss: lost positions, and those where the answer changes.
//!
//! These only guess which choice to change. Every input is made and answered in its own right.

use std::rc::Rc;

use winnable_api::limits::SECOND;
use winnable_core::Result;
use winnable_rules::Datum;

use super::growth::random;
use super::{Case, Choice, Drawn, Source};

const STEPS_FOR_A_MOVE: u64 = SECOND / 4;

/// Each step of a bisection makes and answers the whole input.
const MOST_BISECTED: usize = 256;

impl<S: Source> Drawn<'_, S> {
    /// Makes a winning move of the case that was answered last, in the choices that gave its ints.
    pub(super) fn lost_after(&mut self, case: &Case<S::Made>) -> Result<Option<Rc<Case<S::Made>>>> {
        let before = self.budget.steps();
        if self.steps_for_moves > STEPS_FOR_A_MOVE + before / 3 {
            return Ok(None);
        }
        let found =
            self.if_quick(STEPS_FOR_A_MOVE, |source| source.winning_move(&case.draft.made))?;
        self.steps_for_moves += self.budget.steps() - before;
        let Some([before, after]) = found.flatten() else { return Ok(None) };
        let mut values = case.draft.values();
        for (old, new) in changes(ints(&before), ints(&after)) {
            // `randint` mostly starts at 0 or 1.
            let gave = |(choice, now): (&Choice, &u64)| {
                choice.value == *now && matches!(i128::from(old) - i128::from(*now), 0 | 1)
            };
            let Some(place) = case.draft.choices.iter().zip(&values).rposition(gave) else {
                return Ok(None);
            };
            values[place] = values[place].saturating_add_signed(new.saturating_sub(old));
        }
        self.varied(case, &values)
    }

    /// Two inputs that differ by 1 in one choice, and have different answers.
    pub(super) fn at_a_change(
        &mut self,
        mut near: Rc<Case<S::Made>>,
    ) -> Result<Vec<Rc<Case<S::Made>>>> {
        let mut values = near.draft.values();
        if !(1..=MOST_BISECTED).contains(&values.len()) {
            return Ok(Vec::new());
        }
        let place = self.rng.usize(..values.len());
        let bound = near.draft.choices[place].bound;
        let mut tries = vec![0, bound - 1];
        tries.extend([(); 3].map(|()| self.rng.u64(..bound)));
        let mut far: Option<Rc<Case<S::Made>>> = None;
        loop {
            let ends = far.as_ref().map(|far| [far, &near].map(|it| it.draft.choices[place].value));
            values[place] = match (ends, tries.pop()) {
                (Some([one, other]), _) if one.abs_diff(other) > 1 => one.midpoint(other),
                (None, Some(value)) => value,
                _ => return Ok(far.map_or(Vec::new(), |far| vec![near, far])),
            };
            match self.varied(&near, &values)?.filter(|it| it.draft.values() == values) {
                Some(case) if case.expected != near.expected => far = Some(case),
                Some(case) => near = case,
                None if far.is_some() => return Ok(Vec::new()),
                None => {}
            }
        }
    }

    /// Work that the test can do without, so that its errors are of no account.
    pub(super) fn if_quick<T>(
        &mut self,
        steps: u64,
        work: impl FnOnce(&mut S) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.within(steps, |this| work(&mut this.source)) {
            Err(error) if !error.is_limit() => Ok(None),
            done => done,
        }
    }

    fn varied(
        &mut self,
        case: &Case<S::Made>,
        values: &[u64],
    ) -> Result<Option<Rc<Case<S::Made>>>> {
        match self.draft(case.draft.size, values, random) {
            Err(error) if !error.is_limit() => Ok(None),
            draft => draft?.map(|draft| self.answered(draft)).transpose(),
        }
    }
}

fn ints(values: &[Datum]) -> Vec<i64> {
    let each = values.iter().flat_map(|value| match value {
        Datum::Tuple(items) => ints(items),
        other => Vec::from_iter(other.as_int()),
    });
    each.collect()
}

/// Each int that a move changed, with its new value. The move may have sorted them, or dropped a 0.
fn changes(mut before: Vec<i64>, mut after: Vec<i64>) -> Vec<(i64, i64)> {
    const MOST_CHANGED: usize = 3;
    let pairs = before.iter().copied().zip(after.iter().copied());
    let changed: Vec<_> = pairs.filter(|(old, new)| old != new).collect();
    if before.len() == after.len() && changed.len() <= 2 {
        return changed;
    }
    before.sort_unstable();
    after.sort_unstable();
    let (mut gone, mut came, mut after) = (Vec::new(), Vec::new(), after.into_iter().peekable());
    for old in before {
        came.extend(std::iter::from_fn(|| after.next_if(|&new| new < old)));
        gone.extend(after.next_if_eq(&old).is_none().then_some(old));
    }
    let came = came.into_iter().chain(after).chain(std::iter::repeat(0));
    gone.into_iter().zip(came).take(MOST_CHANGED).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_found_through_a_sort_and_a_dropped_heap() {
        assert_eq!(changes(vec![5, 7], vec![3, 5]), [(5, 3), (7, 5)]);
        assert_eq!(changes(vec![2, 4, 6, 9], vec![1, 2, 4, 6]), [(9, 1)]);
        assert_eq!(changes(vec![4, 4, 7], vec![4, 4]), [(7, 0)]);
    }
}
