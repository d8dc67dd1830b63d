//! Operations on the bits of ints, which have automata in base 2.

use std::cmp::Ordering;

use winnable_core::Attempt;
use winnable_rules::ir::{BinaryOp, Builtin, PythonMethod};
use winnable_rules::runtime::Tag;

use super::arithmetic::flipped;
use super::operation::Operation;
use super::{Case, Symbolic, Translator, fault};
use crate::automaton::Numeration;
use crate::linear::Linear;
use crate::logic::Formula;

/// The largest modulus of a bit statistic, and the largest bit count that one may be compared with.
const LARGEST: i64 = 8;

/// A statistic of an int below two to this power can be taken one value at a time.
const MOST_BITS: i64 = 72;

/// The bit length or the bit count of an int from 0 up, plus a constant.
#[derive(Clone, PartialEq)]
pub(crate) struct BitStatistic {
    is_length: bool,
    of: Linear,
    offset: i64,
}

impl BitStatistic {
    /// The exponent of a power of two.
    pub fn exponent(power: Linear) -> Symbolic {
        Case::BitStatistic(Self { is_length: true, of: power, offset: -1 }).into()
    }
}

impl Translator<'_> {
    pub(super) fn bitwise(
        &mut self,
        a: &Linear,
        b: &Linear,
        op: fn(bool, bool) -> bool,
    ) -> Attempt<Symbolic> {
        self.require_numeration(Numeration::BINARY, "bit operations")?;
        self.by_sign(a, |this, a, flip_a| {
            this.by_sign(b, |this, b, flip_b| {
                let flip = op(flip_a, flip_b);
                let (names, result) = (this.logic.names(&[a.clone(), b]), this.logic.variable());
                let bits = |a, b| op(a ^ flip_a, b ^ flip_b) ^ flip;
                let graph = this.space.bitwise([names[0], names[1], result], bits)?;
                Ok(flipped(this.logic.define(result, Formula::member(graph)).into(), flip).into())
            })
        })
    }

    pub(super) fn on_bits(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use BinaryOp::*;
        let is = |case: &Case, text: &str| matches!(case, Case::Known(v) if v.tag == Tag::Str && self.machine.heap.text(*v) == text);
        let small =
            operands.iter().find_map(Case::as_constant).filter(|int| int.unsigned_abs() < 1 << 20);
        Ok(Some(match (operation, operands, small) {
            (
                Operation::Method(method @ (PythonMethod::BitLength | PythonMethod::BitCount)),
                [int @ Case::Int(form)],
                _,
            ) => {
                if self.narrow(int)?.is_some() {
                    return Ok(None);
                }
                self.statistic(form, method == PythonMethod::BitLength)?
            }
            (
                Operation::Method(PythonMethod::Count),
                [Case::Text(Operation::Builtin(Builtin::Format), spelt), digit],
                _,
            ) => match &spelt[..] {
                [Case::Int(form), format]
                    if (is(format, "#b") || is(format, "b")) && is(digit, "1") =>
                {
                    self.statistic(form, false)?
                }
                _ => return Ok(None),
            },
            (Operation::Binary(Add), [Case::Known(_), Case::BitStatistic(_)], _) => {
                return self.on_bits(operation, &[operands[1].clone(), operands[0].clone()]);
            }
            (Operation::Binary(op), [Case::BitStatistic(statistic), _], Some(by)) => match op {
                Add => Case::BitStatistic(BitStatistic {
                    offset: statistic.offset + by,
                    ..statistic.clone()
                })
                .into(),
                Sub => Case::BitStatistic(BitStatistic {
                    offset: statistic.offset - by,
                    ..statistic.clone()
                })
                .into(),
                Mod if (1..=LARGEST).contains(&by) => self.residue(statistic, by)?,
                BitAnd if by == 1 => self.residue(statistic, 2)?,
                _ => return Ok(None),
            },
            (
                Operation::Binary(op @ (Shl | Pow)),
                [_, Case::BitStatistic(statistic)],
                Some(base),
            ) if statistic.is_length
                && statistic.offset.abs() <= LARGEST
                && base == if op == Shl { 1 } else { 2 } =>
            {
                self.power(statistic)?
            }
            (Operation::Compare(op), [Case::BitStatistic(statistic), _], Some(bound)) => {
                return self.compare_statistic(|order| op.holds(order), statistic, bound);
            }
            (Operation::Compare(op), [_, Case::BitStatistic(statistic)], Some(bound)) => {
                return self.compare_statistic(|order| op.holds(order.reverse()), statistic, bound);
            }
            (Operation::Compare(op), [Case::BitStatistic(a), Case::BitStatistic(b)], _)
                if a.is_length
                    && b.is_length
                    && (a.offset - b.offset).abs() <= LARGEST
                    && op.holds(Ordering::Equal).is_some() =>
            {
                // Lengths compare as their powers of two do.
                let lower = a.offset.min(b.offset);
                let [a, b] =
                    [a, b].map(|it| BitStatistic { offset: it.offset - lower, ..it.clone() });
                let (a, b) = (self.power(&a)?, self.power(&b)?);
                self.holds(op, &a, &b)?.into()
            }
            _ => return Ok(None),
        }))
    }

    fn statistic(&mut self, form: &Linear, is_length: bool) -> Attempt<Symbolic> {
        self.require_numeration(Numeration::BINARY, "bit operations")?;
        self.by_sign(form, |_, size, negative| {
            Ok(Case::BitStatistic(BitStatistic {
                is_length,
                of: size.offset(negative.into()),
                offset: 0,
            })
            .into())
        })
    }

    /// Where the statistic, without its offset and after each `reduce`, comes to `wanted`.
    fn counts(
        &mut self,
        statistic: &BitStatistic,
        reduce: impl Fn(i64) -> i64,
        wanted: i64,
    ) -> Attempt<Formula> {
        let step = |count, bit: usize| {
            Some(reduce(count + if statistic.is_length { 1 } else { bit as i64 }))
        };
        let vars = self.logic.names(std::slice::from_ref(&statistic.of));
        Ok(Formula::member(self.space.build(&vars, 0, step, |count| count == wanted)?))
    }

    /// Each value that the statistic may have here, if its int has a bound.
    pub(super) fn few_counts(
        &mut self,
        statistic: &BitStatistic,
    ) -> Attempt<Option<Vec<(Formula, Case)>>> {
        if self.is_possible(&Linear::default().offset(1 << MOST_BITS).at_most(&statistic.of))? {
            return Ok(None);
        }
        let mut cases = Vec::new();
        for wanted in 0..=MOST_BITS {
            let guard = self.counts(statistic, |count| count.min(wanted + 1), wanted)?;
            cases.push((guard, Case::int((wanted + statistic.offset).into())));
            let least = if statistic.is_length { 1 << wanted } else { (2 << wanted) - 1 };
            if !self.is_possible(&Linear::default().offset(least).at_most(&statistic.of))? {
                break;
            }
        }
        Ok(Some(cases))
    }

    fn residue(&mut self, statistic: &BitStatistic, modulus: i64) -> Attempt<Symbolic> {
        let case = |residue: i64| {
            let value = Case::int((residue + statistic.offset).rem_euclid(modulus).into());
            Ok((self.counts(statistic, |count| count % modulus, residue)?, value))
        };
        Ok(Symbolic::of((0..modulus).map(case).collect::<Attempt<Vec<_>>>()?))
    }

    fn compare_statistic(
        &mut self,
        holds: impl Fn(Ordering) -> Option<bool>,
        statistic: &BitStatistic,
        bound: i64,
    ) -> Attempt<Option<Symbolic>> {
        let bound = bound - statistic.offset;
        if holds(Ordering::Equal).is_none()
            || bound > if statistic.is_length { 64 } else { LARGEST }
        {
            return Ok(None);
        }
        let most = bound.max(0) + 1;
        let holding = (0..=most).filter(|count| holds(count.cmp(&bound)) == Some(true));
        let cases = holding.map(|count| self.counts(statistic, |count| count.min(most), count));
        Ok(Some(Formula::any(cases.collect::<Attempt<Vec<_>>>()?).into()))
    }

    /// Two to the power of a bit length.
    fn power(&mut self, BitStatistic { of, offset, .. }: &BitStatistic) -> Attempt<Symbolic> {
        let result = self.logic.variable();
        let power = Linear::from(result);
        let is_next = of.less_than(&power).and(&power.at_most(&of.times(2).offset(1)));
        let is_power = Formula::member(self.space.power(result, 1)?);
        let power = Linear::from(self.logic.define(result, is_power.and(&is_next)));
        if *offset >= 0 {
            return Ok(power.times(1 << offset).into());
        }
        self.branch(&power.less_than(&(1 << -offset).into()), |this, is_too_small| {
            if is_too_small {
                Err(fault("the exponent is negative"))
            } else {
                this.quotient(&power, 1 << -offset)
            }
        })
    }
}
