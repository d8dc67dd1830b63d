//! The numbers that the folds run over: the items of a tuple, or the gaps between them.
//!
//! Sorted tuples and tuples of gaps correspond one to one. So coins that slide along a strip are a
//! staircase of gaps, as in de Bruijn's silver dollar game.

use winnable_rules::Datum;

use crate::linear::Linear;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coordinates {
    /// The items, from this one up.
    Items { least: u8 },
    /// How far the first item is above `first`, and each other above `step` more than the one before.
    Gaps { first: u8, step: u8 },
}

impl Coordinates {
    /// The least that a coordinate may be.
    pub fn least(self) -> u8 {
        match self {
            Self::Items { least } => least,
            Self::Gaps { .. } => 0,
        }
    }

    /// `None` for each item that does not fit.
    pub fn of(self, items: &[Datum]) -> impl Iterator<Item = Option<u64>> {
        let mut floor = if let Self::Gaps { first, .. } = self { u64::from(first) } else { 0 };
        items.iter().map(move |item| {
            let &Datum::Int(item @ 0..) = item else { return None };
            match self {
                Self::Items { least } => (item >= least.into()).then_some(item as u64),
                Self::Gaps { step, .. } => (item as u64)
                    .checked_sub(std::mem::replace(&mut floor, item as u64 + u64::from(step))),
            }
        })
    }

    /// The tuple whose coordinates exceed the least by these.
    pub fn tuple(self, excesses: impl Iterator<Item = i64>) -> Datum {
        let mut floor =
            i64::from(if let Self::Gaps { first, .. } = self { first } else { self.least() });
        let item = |excess: i64| match self {
            Self::Items { .. } => floor + excess,
            Self::Gaps { step, .. } => {
                floor += excess + i64::from(step);
                floor - i64::from(step)
            }
        };
        Datum::Tuple(excesses.map(item).map(Datum::Int).collect())
    }

    /// The coordinates of a run of items, where `floor` is the least that the first could be.
    pub fn of_run(self, floor: &Linear, items: &[Linear]) -> Vec<Linear> {
        let Self::Gaps { step, .. } = self else { return items.to_vec() };
        let floors =
            [floor.clone()].into_iter().chain(items.iter().map(|it| it.offset(step.into())));
        items.iter().zip(floors).map(|(item, floor)| item.minus(&floor)).collect()
    }

    /// The converse of [`Self::of_run`].
    pub fn run(self, floor: &Linear, coordinates: Vec<Linear>) -> Vec<Linear> {
        let Self::Gaps { step, .. } = self else { return coordinates };
        let next = |floor: &mut Linear, gap: Linear| {
            let item = floor.plus(&gap);
            *floor = item.offset(step.into());
            Some(item)
        };
        coordinates.into_iter().scan(floor.clone(), next).collect()
    }

    /// A statement of Python that turns a tuple into its coordinates.
    pub fn conversion(self, field: &str) -> String {
        let Self::Gaps { first, step } = self else { return String::new() };
        let before = i64::from(first) - i64::from(step);
        let pairs = format!("zip([{before}] + list({field}), {field})");
        format!("    {field} = [high - low - {step} for low, high in {pairs}]\n")
    }
}
