//! A piece of a formula, read at positions whose cells are linear forms.

use std::ops::RangeInclusive;

use super::formula::{Heap, Leaf, Piece};
use crate::linear::Linear;
use crate::logic::{Formula, Logic};

pub(super) struct Reading<'p> {
    piece: &'p Piece,
    /// The coordinates, under conditions that exclude one another.
    pub cases: Vec<(Formula, Vec<Linear>)>,
    pub divisor: Linear,
    /// An even multiple of the divisor.
    anchor: Linear,
}

impl<'p> Reading<'p> {
    /// Unless the period is a constant, it takes in only the positions where the number of periods
    /// in each heap is in that heap's range.
    pub fn new(
        piece: &'p Piece,
        heaps: impl IntoIterator<Item = (Heap, RangeInclusive<i128>)>,
        cells: &[Linear],
        anchor: &Linear,
        logic: &mut Logic,
    ) -> Self {
        let (preperiod, period) = (piece.preperiod.of(cells), piece.period.of(cells));
        let mut cases = vec![(Formula::from(true), cells.to_vec())];
        for (heap, periods) in heaps {
            let height = heap.height(cells.len()).of(cells);
            let reductions: Vec<_> = if let Some(period) = piece.period.as_constant() {
                let is_low = height.less_than(&preperiod);
                let past = if period == 1 {
                    Linear::default()
                } else {
                    logic.remainder(&height.minus(&preperiod), period.into()).into()
                };
                vec![(is_low.negated(), preperiod.plus(&past)), (is_low, height)]
            } else {
                let reduction = |taken: i128| {
                    let reduced = height.minus(&period.times(taken));
                    let is_past =
                        if taken == 0 { true.into() } else { preperiod.at_most(&reduced) };
                    (is_past.and(&reduced.less_than(&preperiod.plus(&period))), reduced)
                };
                periods.map(reduction).collect()
            };
            let with = |(guard, at): &(Formula, Vec<Linear>),
                        (own, reduced): &(Formula, Linear)| {
                let mut at = at.clone();
                at[heap.axis()] = Linear::default();
                at[heap.cell] = reduced.clone();
                (guard.and(own), at)
            };
            cases = cases
                .iter()
                .flat_map(|case| reductions.iter().map(move |it| with(case, it)))
                .collect();
        }
        Self { piece, cases, divisor: piece.divisor.of(cells), anchor: anchor.clone() }
    }

    /// What a value of 1 is scaled to, so that quotients can be compared as their dividends.
    pub fn unit(&self) -> Linear {
        if self.piece.has_quotient() { self.divisor.clone() } else { 1.into() }
    }

    /// A form whose quotient by the unit is the leaf's value.
    fn scaled(&self, leaf: &Leaf, at: &[Linear]) -> Linear {
        match leaf.form.as_constant() {
            Some(value) if !leaf.is_quotient => self.unit().times(value.into()),
            _ => {
                assert_eq!(leaf.is_quotient, self.piece.has_quotient(), "leaves share one unit");
                leaf.form.of(at)
            }
        }
    }

    /// All the positions whose scaled value passes a test, and with parities perhaps some more.
    pub fn may_pass(&self, test: impl Fn(&Linear) -> Formula) -> Formula {
        Formula::any(self.cases.iter().map(|(guard, at)| {
            let rules = self.piece.rules.iter().rev();
            guard.and(&rules.fold(false.into(), |later: Formula, rule| {
                let literals = || rule.conditions.iter();
                let applies = literals().map(|it| it.may_hold(at, &self.divisor, &self.anchor));
                let fails =
                    literals().map(|it| it.negated().may_hold(at, &self.divisor, &self.anchor));
                let passes = Formula::all(applies).and(&test(&self.scaled(&rule.leaf, at)));
                passes.or(&Formula::any(fails).and(&later))
            }))
        }))
    }
}

/// The value is the one that `multiple` is the scaled form of.
pub(super) fn has_value(scaled: &Linear, multiple: &Linear, unit: &Linear) -> Formula {
    match unit.as_constant() {
        Some(1) => scaled.equals(multiple),
        _ => multiple.at_most(scaled).and(&scaled.less_than(&multiple.plus(unit))),
    }
}

/// An outcome's index, for the player who has just moved there.
pub(super) fn worth(outcome: &Linear, again: bool) -> Linear {
    if again { outcome.clone() } else { Linear::from(2).minus(outcome) }
}
