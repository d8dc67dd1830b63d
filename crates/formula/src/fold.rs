//! Terms that run over several items, such as `xor(heaps[1::2])`.

use smallvec::SmallVec;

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
    /// How many items come before the first whose body is true.
    Before,
    /// Whether each binary digit is set in a multiple of this many items, as in Moore's Nim.
    Balanced(i64),
}

/// Where the items come from. Each `usize` is a name's place in a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum List {
    Slice(usize, Slice),
    /// Several int names.
    Names(Vec<usize>),
    /// The differences within pairs of neighbours, from the end. A first item that is left over
    /// is paired with the given floor.
    Gaps(usize, i64),
    /// The indices at which the given item stands.
    Places(usize, i64),
    /// The indices of the odd items.
    OddPlaces(usize),
    /// The indices of an int's set bits.
    Bits(usize),
    /// Whether each item differs from the one opposite.
    Mismatches(usize),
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

impl List {
    fn items(&self, row: &[Cell]) -> Option<Items> {
        let places = |name: usize, wanted: &dyn Fn(i64) -> bool| {
            (0..).zip(row[name].items()).filter(|(_, item)| wanted(**item)).map(|p| p.0).collect()
        };
        Some(match *self {
            Self::Slice(name, slice) => {
                let items = row[name].items().iter().copied();
                match slice {
                    Slice::Whole => items.collect(),
                    Slice::Forwards(skipped) => items.skip(skipped).step_by(2).collect(),
                    Slice::Backwards(skipped) => items.rev().skip(skipped).step_by(2).collect(),
                }
            }
            Self::Names(ref names) => {
                names.iter().map(|&name| row[name].int()).collect::<Option<_>>()?
            }
            Self::Gaps(name, floor) => (row[name].items().rchunks(2))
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
                items.iter().zip(items.iter().rev()).map(|(a, b)| i64::from(a != b)).collect()
            }
        })
    }
}
