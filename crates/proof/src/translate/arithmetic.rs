//! Operations on ints, with Python's meaning for every sign.
//!
//! Variables are never negative, so an operation that is not linear takes each sign apart: a
//! negative `x` is `~m` for an `m` from 0 up, whose bits are those of `x` flipped.

use winnable_core::{Attempt, Stop};
use winnable_rules::ir::{BinaryOp, Builtin, UnaryOp};

use super::golden::{Squares, not_golden};
use super::operation::Operation;
use super::{Case, Symbolic, Translator, fault, untranslatable};
use crate::automaton::{Numeration, Relation};
use crate::linear::Linear;

/// A mask of low bits up to this one is a remainder, which every numeration has.
const LARGEST_MASK: i64 = 15;

impl Translator<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        let Some(forms) = operands.iter().map(Case::as_linear).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        Ok(Some(match (operation, &forms[..]) {
            (Operation::Binary(op), [a, b]) => return self.binary(op, a, b),
            (Operation::Unary(UnaryOp::Negate), [a]) => modest(a.times(-1))?,
            (Operation::Unary(UnaryOp::Invert), [a]) => modest(a.inverted())?,
            (
                Operation::Unary(UnaryOp::Plus)
                | Operation::Builtin(
                    Builtin::ToInt | Builtin::Round | Builtin::Floor | Builtin::Ceil,
                ),
                [a],
            ) => a.clone().into(),
            (Operation::Builtin(Builtin::Abs), [a]) => {
                self.by_sign(a, |_, size, negative| modest(size.offset(negative.into())))?
            }
            (Operation::Builtin(Builtin::Range), [start, stop, step]) => match step.as_constant() {
                Some(0) => return Err(fault("the step of a range is 0")),
                Some(step) => Case::Range(start.clone(), stop.clone(), step as i64).into(),
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn binary(&mut self, op: BinaryOp, a: &Linear, b: &Linear) -> Attempt<Option<Symbolic>> {
        use BinaryOp::*;
        let is_mask =
            |mask: i128| (0..=LARGEST_MASK.into()).contains(&mask) && mask & (mask + 1) == 0;
        Ok(Some(match (op, a.as_constant(), b.as_constant()) {
            (Add, ..) => modest(a.plus(b))?,
            (Sub, ..) => modest(a.minus(b))?,
            (Mul, Some(factor), _) => modest(b.times(factor))?,
            (Mul, _, Some(factor)) => modest(a.times(factor))?,
            (Mul, ..) | (Pow, _, Some(2)) => {
                let b = if op == Pow { a } else { b };
                if self.narrow(&Case::Int(a.clone()))?.is_some()
                    || self.narrow(&Case::Int(b.clone()))?.is_some()
                {
                    return Ok(None);
                }
                Case::Squares(Squares::product(a, b).ok_or_else(not_golden)?).into()
            }
            (Pow, _, Some(1)) => a.clone().into(),
            (FloorDiv | Mod, _, Some(0)) => return Err(fault("division by zero")),
            (FloorDiv, _, Some(divisor)) => {
                self.quotient(&a.times(divisor.signum()), divisor.abs())?
            }
            (Mod, _, Some(modulus)) => self
                .remainder(&a.times(modulus.signum()), modulus.abs())
                .times(modulus.signum())
                .into(),
            (Shl, _, Some(places @ 0..63)) => modest(a.times(1 << places))?,
            (Shr, _, Some(places @ 0..63)) => self.quotient(a, 1 << places)?,
            (BitAnd, _, Some(mask)) if is_mask(mask) => self.remainder(a, mask + 1).into(),
            (BitAnd, ..) => self.bitwise(a, b, |a, b| a & b)?,
            (BitOr, ..) => self.bitwise(a, b, |a, b| a | b)?,
            (BitXor, ..) => self.bitwise(a, b, |a, b| a ^ b)?,
            _ => return Ok(None),
        }))
    }

    /// Runs on `form` where that is not negative, and on `~form` where it is.
    pub(super) fn by_sign(
        &mut self,
        form: &Linear,
        mut run: impl FnMut(&mut Self, Linear, bool) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        let natural = form.is(Relation::NotNegative);
        self.fork_possible([(natural.negated(), true), (natural, false)], |this, negative| {
            run(this, flipped(form.clone(), negative), negative)
        })
    }

    pub(super) fn quotient(&mut self, form: &Linear, divisor: i128) -> Attempt<Symbolic> {
        if form.common_factor() % divisor == 0 {
            return modest(form.map(|number| number.div_euclid(divisor)));
        }
        self.by_sign(form, |this, size, negative| {
            Ok(flipped(this.logic.quotient(&size, divisor).into(), negative).into())
        })
    }

    fn remainder(&mut self, form: &Linear, modulus: i128) -> Linear {
        let reduced = form.map(|number| number.rem_euclid(modulus));
        if reduced.as_constant().is_some() {
            reduced
        } else {
            self.logic.remainder(&reduced, modulus).into()
        }
    }

    pub(super) fn require_numeration(&self, numeration: Numeration, what: &str) -> Attempt<()> {
        if self.space.numeration == numeration {
            return Ok(());
        }
        Err(untranslatable(&format!(
            "{what} in {}, which the rest of the proof needs",
            self.space.numeration
        )))
    }
}

pub(super) fn flipped(form: Linear, flip: bool) -> Linear {
    if flip { form.inverted() } else { form }
}

fn modest(form: Linear) -> Attempt<Symbolic> {
    if form.is_modest() {
        Ok(form.into())
    } else {
        Err(Stop::declined("the constants here exceed 64 bits"))
    }
}
