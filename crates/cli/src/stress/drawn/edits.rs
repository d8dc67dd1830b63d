//! Ways to make a sequence of choices shorter, or its values lower.

use std::ops::Range;

use winnable_core::{Error, Result};

use super::{Draft, Drawn, Source};
use crate::stress::shrink::stretches;

/// Up to this many choices, every place is tried. Of more, only the first are lowered.
const FEW: usize = 64;

/// How many choices make one item of a list, such as an edge or a card, at most.
const LONGEST_ITEM: usize = 4;

pub(crate) enum Edit {
    Size(u64),
    /// Deletes some choices, and lowers an earlier one that may be their count.
    Delete {
        gone: Range<usize>,
        count: Option<(usize, u64)>,
    },
    /// Lowers one or two choices by the same amount.
    Lower {
        places: [usize; 2],
        by: u64,
    },
    Zero(Range<usize>),
    /// Sorts two neighbours.
    Swap(usize),
}

/// The boldest first.
pub(super) fn all<M>(Draft { size, choices, .. }: &Draft<M>) -> Vec<Edit> {
    let (len, value) = (choices.len(), |place: usize| choices[place].value);
    let amounts = |most: u64| (0..u64::BITS - most.leading_zeros()).rev().map(|bits| 1 << bits);
    let mut edits = Vec::from_iter(amounts(size - 1).map(|by| Edit::Size(size - by)));

    // The first test of several may have any length.
    let first_test = (2..len.min(4 * FEW)).map(|end| (1..end, 0, 1));
    let halves = stretches(len).flat_map(|gone| {
        let counts = 0..gone.start.min(LONGEST_ITEM);
        let items =
            (1..=2).filter(|item| gone.len() % item == 0).map(|item| (gone.len() / item) as u64);
        let ways = items.flat_map(|by| counts.clone().map(move |place| (place, by)));
        Vec::from_iter(ways.map(|(place, by)| (gone.clone(), place, by)))
    });
    let items = (0..if len <= FEW { len } else { 0 }).flat_map(|place| {
        let ends = move |start: usize| {
            (start + 1..=len.min(start + LONGEST_ITEM)).map(move |end| start..end)
        };
        (place + 1..len).flat_map(ends).map(move |gone| (gone, place, 1))
    });
    let counted =
        first_test.chain(halves).chain(items).filter(|&(_, place, by)| value(place) >= by);
    edits.extend(counted.map(|(gone, place, by)| Edit::Delete { gone, count: Some((place, by)) }));
    edits.extend(stretches(len).map(|gone| Edit::Delete { gone, count: None }));
    edits.extend(stretches(len).map(Edit::Zero));

    let lowered = len.min(FEW);
    for first in 0..lowered {
        edits.extend(amounts(value(first)).map(|by| Edit::Lower { places: [first; 2], by }));
    }
    for first in 0..lowered {
        for second in first + 1..if len <= FEW / 4 { len } else { lowered.min(first + 2) } {
            let most = value(first).min(value(second));
            edits.extend(amounts(most).map(|by| Edit::Lower { places: [first, second], by }));
        }
    }
    edits.extend((1..lowered).filter(|&place| value(place) < value(place - 1)).map(Edit::Swap));
    edits
}

impl<S: Source> Drawn<'_, S> {
    /// The input of the edited choices, if it is another one and simpler.
    pub(super) fn edited(
        &mut self,
        old: &Draft<S::Made>,
        edit: &Edit,
    ) -> Result<Option<Draft<S::Made>>> {
        let (mut size, mut values) = (old.size, old.values());
        match *edit {
            Edit::Size(smaller) => size = smaller,
            Edit::Delete { ref gone, count } => {
                values.drain(gone.clone());
                count.into_iter().for_each(|(place, by)| values[place] -= by);
            }
            Edit::Lower { places, by } => {
                places.into_iter().for_each(|place| values[place] = old.choices[place].value - by)
            }
            Edit::Zero(ref stretch) => values[stretch.clone()].fill(0),
            Edit::Swap(place) => values.swap(place - 1, place),
        }
        let no_more = |_: &mut _, _: &[_], _| Err(Error::input("the input has grown"));
        let rank = |draft: &Draft<_>| (draft.choices.len(), draft.values(), draft.size);
        // After a deletion that was no whole item, the later choices mean something else.
        let is_aligned = |new: &Draft<_>| {
            !matches!(edit, Edit::Delete { .. }) || new.choices.len() == values.len()
        };
        let new = self.draft(size, &values, no_more)?;
        Ok(new.filter(|new| is_aligned(new) && new.input != old.input && rank(new) < rank(old)))
    }
}
