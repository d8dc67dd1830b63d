//! Terms that run over several items, such as `xor(heaps[1::2])`.

use smallvec::SmallVec;

use crate::operator::Binary;
use crate::samples::Cell;
use crate::term::Term;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fold {
    pub total: Total,
    pub list: List,
    /// What each item contributes, as a term in [`Term::Item`] that cannot fail.
    pub body: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Total {
    Xor,
    Sum,
    /// 0 for no items.
    Max,
    Min,
    /// How many different values there are.
    Distinct,
    /// The least int from this one up that is not among them.
    Missing(i64),
    Gcd,
    /// How many items come before the first whose body is true.
    Before,
    /// Whether each binary digit is set in a multiple of this many items, as in Moore's Nim.
    Balanced(i64),
}

/// Where the items come from. Each `usize` is a name's place in a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum List {
    Slice(Source, Slice),
    /// Several int names.
    Names(Vec<usize>),
    /// The differences within pairs of neighbours, from the end. A first item that is left over
    /// is paired with the given floor.
    Gaps(Source, i64),
    /// The indices at which the given item stands.
    Places(usize, i64),
    /// The indices of the odd items.
    OddPlaces(usize),
    /// The indices of an int's set bits.
    Bits(usize),
    /// Whether each item of the first half differs from the one opposite.
    Mismatches(usize),
}

/// A tuple or a string, or a list that is made from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub name: usize,
    pub view: View,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Items,
    Sorted,
    /// How often each item occurs, in no order.
    Counts,
    /// The lengths of the longest stretches of equal items, or of this item.
    Runs(Option<i64>),
    SortedRuns(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slice {
    Whole,
    /// Every other item, from this index on.
    Forwards(usize),
    /// Every other item, back from the one that has this many after it.
    Backwards(usize),
}

type Items = SmallVec<[i64; 16]>;

impl Fold {
    pub fn term(total: Total, list: &List, body: Term) -> Term {
        Term::Fold(Self { total, list: list.clone(), body }.into())
    }

    pub fn gives_truth(&self) -> bool {
        matches!(self.total, Total::Balanced(_))
    }

    pub fn is_count(&self) -> bool {
        match self.total {
            Total::Sum => self.sums_truths() || self.body == Term::Int(1),
            total => matches!(total, Total::Distinct | Total::Before | Total::Missing(_)),
        }
    }

    /// Whether it sums values that are each 0 or 1.
    pub fn sums_truths(&self) -> bool {
        let is_truth = self.body.is_truth() || self.body.modulus() == Some(2);
        self.total == Total::Sum && (is_truth || matches!(self.list, List::Mismatches(_)))
    }

    /// Whether it is an xor, a sum or an extreme of the items, or of every other one.
    pub fn is_plain(&self) -> bool {
        matches!(self.total, Total::Xor | Total::Sum | Total::Max | Total::Min)
            && matches!(self.list, List::Slice(Source { view: View::Items, .. }, _))
    }

    pub fn value(&self, row: &[Cell]) -> Option<i64> {
        let mut items = self.list.items(row)?;
        for item in &mut items {
            *item = self.body.value_with(row, *item)?;
        }
        let mut values = items.iter().copied();
        Some(match self.total {
            Total::Xor => values.fold(0, |xor, value| xor ^ value),
            Total::Sum => values.try_fold(0, i64::checked_add)?,
            Total::Max => values.max().unwrap_or(0),
            Total::Min => values.min().unwrap_or(0),
            Total::Missing(first) => (first..).find(|int| !items.contains(int))?,
            Total::Gcd => values.try_fold(0, |all, value| Binary::Gcd.apply(all, value))?,
            Total::Before => values.take_while(|&value| value == 0).count() as i64,
            Total::Distinct => {
                items.sort_unstable();
                items.dedup();
                items.len() as i64
            }
            Total::Balanced(modulus) => {
                let column = |bit: u32| items.iter().map(|item| item >> bit & 1).sum::<i64>();
                (0..63).all(|bit| column(bit) % modulus == 0).into()
            }
        })
    }
}

impl View {
    pub fn of(self, name: usize) -> Source {
        Source { name, view: self }
    }
}

impl Source {
    fn items(self, row: &[Cell]) -> Items {
        let runs = |items: &[i64], of: Option<i64>| {
            let runs = items.chunk_by(|one, next| one == next);
            let runs = runs.filter(|run| of.is_none_or(|item| item == run[0]));
            runs.map(|run| run.len() as i64).collect()
        };
        let sorted = |mut items: Items| {
            items.sort_unstable();
            items
        };
        let items = row[self.name].items();
        match self.view {
            View::Items => items.into(),
            View::Sorted => sorted(items.into()),
            View::Counts => runs(&sorted(items.into()), None),
            View::Runs(of) => runs(items, of),
            View::SortedRuns(of) => sorted(runs(items, Some(of))),
        }
    }
}

impl List {
    pub fn whole(name: usize) -> Self {
        Self::Slice(View::Items.of(name), Slice::Whole)
    }

    fn items(&self, row: &[Cell]) -> Option<Items> {
        let places = |name: usize, wanted: &dyn Fn(i64) -> bool| {
            (0..).zip(row[name].items()).filter(|(_, item)| wanted(**item)).map(|p| p.0).collect()
        };
        Some(match *self {
            Self::Slice(source, slice) => {
                let items = source.items(row).into_iter();
                match slice {
                    Slice::Whole => items.collect(),
                    Slice::Forwards(skipped) => items.skip(skipped).step_by(2).collect(),
                    Slice::Backwards(skipped) => items.rev().skip(skipped).step_by(2).collect(),
                }
            }
            Self::Names(ref names) => {
                names.iter().map(|&name| row[name].int()).collect::<Option<_>>()?
            }
            Self::Gaps(source, floor) => (source.items(row).rchunks(2))
                .map(|pair| match *pair {
                    [low, high] => high.checked_sub(low),
                    _ => pair[0].checked_sub(floor),
                })
                .collect::<Option<_>>()?,
            Self::Places(name, wanted) => places(name, &|item| item == wanted),
            Self::OddPlaces(name) => places(name, &|item| item & 1 == 1),
            Self::Bits(name) => {
                let mask = u64::try_from(row[name].int()?).ok()?;
                (0..63).filter(|bit| mask >> bit & 1 == 1).collect()
            }
            Self::Mismatches(name) => {
                let items = row[name].items();
                items[..items.len() / 2]
                    .iter()
                    .zip(items.iter().rev())
                    .map(|(a, b)| i64::from(a != b))
                    .collect()
            }
        })
    }
}
