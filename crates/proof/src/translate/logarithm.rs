//! The counter of a loop whose rounds go by the powers of a base, as in `while 3 ** i <= n`.
//!
//! The counter has no automaton beside its power, so it is held as that power alone.

use std::cmp::Ordering;

use winnable_core::Attempt;
use winnable_rules::ir::BinaryOp::{Add, Pow, Shl};

use super::operation::Operation;
use super::{Case, Symbolic, Translator, untranslatable};
use crate::automaton::Numeration;
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// The int to which the base must be raised to give the power.
#[derive(Clone, PartialEq)]
pub(crate) struct Logarithm {
    pub base: i128,
    pub power: Linear,
}

impl Logarithm {
    /// `None` if the constant is negative or large.
    pub(super) fn plus(&self, constant: i64) -> Option<Case> {
        let power = self.power.times(self.raised(constant)?);
        power.is_modest().then_some(Case::Logarithm(Self { base: self.base, power }))
    }

    fn raised(&self, exponent: i64) -> Option<i128> {
        i64::try_from(self.base).ok()?.checked_pow(exponent.try_into().ok()?).map(i128::from)
    }
}

/// The base and the exponent, if the operation raises a constant to a power that varies.
fn as_power(operation: Operation, operands: &[Case]) -> Option<(i128, &Linear)> {
    match (operation, operands) {
        (Operation::Binary(Pow), [base, Case::Int(exponent)]) => {
            Some((base.as_constant()?.into(), exponent))
        }
        (Operation::Binary(Shl), [Case::Known(_), Case::Int(exponent)]) => Some((2, exponent)),
        _ => None,
    }
}

/// How many digits a number gains when it is multiplied by `ratio`, if that only shifts them.
pub(super) fn stride(numeration: Numeration, ratio: i128) -> Option<u32> {
    let Numeration::Base(base) = numeration else { return None };
    (1..8).find(|&power| i128::from(base).pow(power) == ratio)
}

impl Translator<'_> {
    /// Notes a power that may outgrow 64 bits, and so cannot be taken one exponent at a time.
    pub(super) fn note_large_power(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<()> {
        if let Some((base @ 2.., exponent)) = as_power(operation, operands) {
            let large = Linear::from(i64::from((1_i128 << 62).ilog(base)));
            if self.is_possible(&large.at_most(exponent))? {
                self.unmet_power = Some((base, exponent.clone()));
            }
        }
        Ok(())
    }

    /// Whether a range of constants has a round for this power of the base, and its item there.
    pub(super) fn power_round(
        &mut self,
        base: i128,
        power: &Linear,
        start: &Linear,
        stop: Option<&Linear>,
    ) -> Attempt<(Formula, Case)> {
        let item = Logarithm { base, power: power.clone() }.plus(start.constant() as i64);
        let item = item.ok_or_else(|| untranslatable("such large powers"))?;
        let Some(stop) = stop else { return Ok((true.into(), item)) };
        let stride = stride(self.space.numeration, base).expect("the loop goes by its powers");
        let digits = stop.minus(start).constant() * i128::from(stride);
        let read = |read: i128, _| (read < digits).then_some(read + 1);
        let short = self.space.build(&[Var::SPARE], 0, read, |_| true)?;
        Ok((self.logic.member(self.space, &short, std::slice::from_ref(power))?, item))
    }

    pub(super) fn on_logarithms(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        let (logarithm, other, is_first) = match operands {
            [Case::Logarithm(logarithm), other] => (logarithm, other, true),
            [other, Case::Logarithm(logarithm)] => (logarithm, other, false),
            _ => return Ok(None),
        };
        let (Logarithm { base, power }, Some(constant)) = (logarithm, other.as_constant()) else {
            return Ok(None);
        };
        Ok(match operation {
            Operation::Binary(Add) => logarithm.plus(constant).map(Symbolic::from),
            Operation::Binary(Pow) if !is_first && *base == constant.into() => {
                Some(power.clone().into())
            }
            Operation::Binary(Shl) if !is_first && *base == 2 => {
                Some(power.times(constant.into())).filter(Linear::is_modest).map(Symbolic::from)
            }
            Operation::Compare(op) if op.holds(Ordering::Equal).is_some() => {
                let Some(bound) = logarithm.raised(constant) else { return Ok(None) };
                let (power, bound) = (power.clone().into(), Linear::default().offset(bound).into());
                let (left, right) = if is_first { (power, bound) } else { (bound, power) };
                Some(self.holds(op, &left, &right)?.into())
            }
            _ => None,
        })
    }
}
