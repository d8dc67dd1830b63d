//! Add or multiply.

use std::fmt;

use winnable_api::judge::{self, Question, Verdict};
use winnable_api::{Limits, Result};
use winnable_core::Player;

use super::{Cards, Wording, spaced};

/// The numbers, in increasing order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Merges(Vec<Number>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Number {
    Exact(i64),
    /// Past 64 bits. Only the parity matters to the game.
    Huge {
        odd: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Merge {
    places: (usize, usize),
    adds: bool,
}

impl Number {
    fn is_odd(self) -> bool {
        match self {
            Self::Exact(number) => number % 2 != 0,
            Self::Huge { odd } => odd,
        }
    }

    fn merged(self, other: Self, adds: bool) -> Self {
        let exact = match (self, other) {
            (Self::Exact(a), Self::Exact(b)) if adds => a.checked_add(b),
            (Self::Exact(a), Self::Exact(b)) => a.checked_mul(b),
            (Self::Exact(0), _) | (_, Self::Exact(0)) if !adds => Some(0),
            _ => None,
        };
        let (a, b) = (self.is_odd(), other.is_odd());
        exact.map_or(Self::Huge { odd: if adds { a != b } else { a && b } }, Self::Exact)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact(number) => number.fmt(f),
            Self::Huge { odd } => f.write_str(if odd { "odd" } else { "even" }),
        }
    }
}

impl Merges {
    pub fn new(numbers: &[i64]) -> Self {
        Self::sorted(numbers.iter().copied().map(Number::Exact).collect())
    }

    fn sorted(mut numbers: Vec<Number>) -> Self {
        numbers.sort_unstable();
        Self(numbers)
    }

    /// The places from `start` on at which a value first appears.
    fn distinct(&self, start: usize) -> impl Iterator<Item = usize> {
        (start..self.0.len()).filter(move |&at| at == start || self.0[at] != self.0[at - 1])
    }
}

impl Cards for Merges {
    type Move = Merge;

    fn show(&self) -> String {
        format!("numbers {} (the first player wants the last one odd)", spaced(&self.0))
    }

    fn moves(&self) -> impl Iterator<Item = Merge> {
        let pairs = self.distinct(0).flat_map(|a| self.distinct(a + 1).map(move |b| (a, b)));
        pairs.flat_map(|places| [true, false].map(|adds| Merge { places, adds }))
    }

    fn wording(&self, Merge { places: (a, b), adds }: Merge) -> Wording {
        let (a, b, sign) = (self.0[a], self.0[b], if adds { '+' } else { '*' });
        let other_spellings = vec![format!("{b} {sign} {a}")];
        Wording { shown: format!("{a} {sign} {b}"), name: None, other_spellings }
    }

    fn after(&self, Merge { places: (a, b), adds }: Merge) -> Self {
        let mut numbers = self.0.clone();
        let second = numbers.remove(b);
        numbers[a] = numbers[a].merged(second, adds);
        Self::sorted(numbers)
    }

    fn judge(&self, mover: Player, question: &Question, limits: &Limits) -> Result<Verdict> {
        let numbers: Vec<_> = self.0.iter().map(|number| number.is_odd().into()).collect();
        judge::solve(judge::Deal::AddOrMultiply { numbers: &numbers, mover }, question, limits)
    }

    fn is(&self, Merge { places: (a, b), adds }: Merge, named: judge::Move) -> bool {
        let odd = u8::from(self.0[a].is_odd()) + u8::from(self.0[b].is_odd());
        named == if adds { judge::Move::Add { odd } } else { judge::Move::Multiply { odd } }
    }

    fn is_worth_timing(&self) -> bool {
        false
    }
}
