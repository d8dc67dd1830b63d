//! The square root of five: golden-ratio floors, and the test for a Fibonacci number.
//!
//! Squares have no automaton, but `x * x - 5 * y * y <= c` has one in Fibonacci numeration for a
//! small `c`. For `c = 0` it says `x <= floor(2 * phi * y) - y`, and appending a 0 to the digits of
//! `m - 1` gives `floor(phi * m) - 1`. The form's other values up to 4 in size are 1 and 4 of either
//! sign: it is 4 or -4 just at a Lucas number and the Fibonacci number of the same index, as that
//! is even or odd, and 1 or -1 at the halves of those.

use std::cmp::Ordering;

use num_integer::gcd;
use winnable_core::{Attempt, Stop};
use winnable_rules::ir::{BinaryOp, Builtin, UnaryOp};

use super::operation::Operation;
use super::{Case, Symbolic, Translator, fault, untranslatable};
use crate::automaton::Numeration;
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// No factor or constant of a sum of squares is larger.
const LARGEST: i128 = 1 << 24;

/// A constant plus multiples of the squares of forms, which are in lowest terms and distinct.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Squares {
    terms: Vec<(Linear, i128)>,
    constant: i128,
}

impl Squares {
    /// `None` unless one is a multiple of the other.
    pub(super) fn product(a: &Linear, b: &Linear) -> Option<Self> {
        let lowest_terms = |form: &Linear| {
            let content =
                gcd(form.common_factor(), form.constant()) * form.terms().first()?.1.signum();
            Some((form.map(|number| number / content), content))
        };
        let ((a, in_a), (b, in_b)) = (lowest_terms(a)?, lowest_terms(b)?);
        Self::default()
            .plus(&Self { terms: vec![(a.clone(), in_a * in_b)], constant: 0 }, 1)
            .filter(|_| a == b)
    }

    /// The form whose square this is.
    pub(super) fn base(&self) -> Option<Linear> {
        let [only] = &self.terms[..] else { return None };
        root(only, 1).filter(|_| self.constant == 0)
    }

    fn of(case: &Case) -> Option<Self> {
        match case {
            Case::Squares(squares) => Some(squares.clone()),
            _ => Some(Self { terms: Vec::new(), constant: case.as_constant()?.into() }),
        }
    }

    /// Adds a multiple of another. `None` if a number grows too large.
    fn plus(mut self, other: &Self, times: i128) -> Option<Self> {
        self.constant += other.constant * times;
        for (form, factor) in &other.terms {
            match self.terms.iter_mut().find(|term| term.0 == *form) {
                Some(term) => term.1 += factor * times,
                None => self.terms.push((form.clone(), factor * times)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        let is_small = self
            .terms
            .iter()
            .map(|term| term.1)
            .chain([self.constant])
            .all(|number| number.abs() <= LARGEST);
        is_small.then_some(self)
    }

    fn negated(&self) -> Option<Self> {
        Self::default().plus(self, -1)
    }

    fn into_case(self) -> Case {
        if self.terms.is_empty() {
            Case::int(Linear::default().offset(self.constant))
        } else {
            Case::Squares(self)
        }
    }
}

/// An `e` such that a term is `multiple * e * e`.
fn root((form, factor): &(Linear, i128), multiple: i128) -> Option<Linear> {
    let root = (factor / multiple).checked_isqrt()?;
    Some(form.times(root)).filter(|form| multiple * root * root == *factor && form.is_modest())
}

pub(super) fn not_golden() -> Stop {
    untranslatable("a product of two ints that depend on the position")
}

impl Translator<'_> {
    pub(super) fn on_squares(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        if !operands.iter().any(|case| matches!(case, Case::Squares(_))) {
            return Ok(None);
        }
        let sums =
            operands.iter().map(Squares::of).collect::<Option<Vec<_>>>().ok_or_else(not_golden)?;
        let sum = match (operation, &sums[..]) {
            (Operation::Binary(BinaryOp::Add), [a, b]) => a.clone().plus(b, 1),
            (Operation::Binary(BinaryOp::Sub), [a, b]) => a.clone().plus(b, -1),
            (Operation::Binary(BinaryOp::Mul), [a, factor] | [factor, a])
                if factor.terms.is_empty() =>
            {
                Squares::default().plus(a, factor.constant)
            }
            (Operation::Unary(UnaryOp::Negate), [a]) => a.negated(),
            (Operation::Builtin(Builtin::Abs), [a]) => {
                let negated = a.negated().ok_or_else(not_golden)?.into_case();
                return Ok(Some(Symbolic::choose(
                    &self.is_not_positive(a)?,
                    &negated.into(),
                    &operands[0].clone().into(),
                )));
            }
            (Operation::Builtin(Builtin::Isqrt), [a]) => return self.square_root(a).map(Some),
            (Operation::Compare(op), [a, b]) if op.holds(Ordering::Equal).is_some() => {
                let excess = a.clone().plus(b, -1).ok_or_else(not_golden)?;
                let at_most = self.is_not_positive(&excess)?;
                let at_least = self.is_not_positive(&excess.negated().ok_or_else(not_golden)?)?;
                let orders = [
                    (Ordering::Less, at_least.negated()),
                    (Ordering::Greater, at_most.negated()),
                    (Ordering::Equal, at_most.and(&at_least)),
                ];
                let holds = orders.into_iter().filter(|order| op.holds(order.0) == Some(true));
                return Ok(Some(Formula::any(holds.map(|order| order.1)).into()));
            }
            _ => None,
        };
        Ok(Some(sum.ok_or_else(not_golden)?.into_case().into()))
    }

    fn is_not_positive(&mut self, sum: &Squares) -> Attempt<Formula> {
        let [a, b] = &sum.terms[..] else {
            return if sum.terms.is_empty() {
                Ok((sum.constant <= 0).into())
            } else {
                Err(not_golden())
            };
        };
        for (x, y) in [(a, b), (b, a)] {
            if let Some((x, y)) = root(x, 1).zip(root(y, -5)) {
                return self.norm_at_most(&x, &y, -sum.constant);
            }
            if let Some((x, y)) = root(x, -1).zip(root(y, 5)) {
                return Ok(self.norm_below(&x, &y, sum.constant)?.negated());
            }
        }
        Err(not_golden())
    }

    fn square_root(&mut self, sum: &Squares) -> Attempt<Symbolic> {
        let y = sum.terms.first().and_then(|term| root(term, 5)).filter(|_| sum.terms.len() == 1);
        let y = y.ok_or_else(|| untranslatable("`isqrt` of anything but five times a square"))?;
        let result = self.logic.variable();
        let x = Linear::from(result);
        let is_root = self
            .norm_at_most(&x, &y, sum.constant)?
            .and(&self.norm_at_most(&x.offset(1), &y, sum.constant)?.negated());
        let root = Linear::from(self.logic.define(result, is_root));
        self.branch(&y.equals(&0.into()).and(&(sum.constant < 0).into()), |_, is_negative| {
            if is_negative {
                Err(fault("`isqrt` of a negative number"))
            } else {
                Ok(root.clone().into())
            }
        })
    }

    /// `x * x - 5 * y * y <= bound`.
    fn norm_at_most(&mut self, x: &Linear, y: &Linear, bound: i128) -> Attempt<Formula> {
        self.norm_below(x, y, bound + 1)
    }

    fn norm_below(&mut self, x: &Linear, y: &Linear, bound: i128) -> Attempt<Formula> {
        self.require_numeration(Numeration::FIBONACCI, "the golden ratio")?;
        if !(-4..=5).contains(&bound) {
            return Err(not_golden());
        }
        let vars = [self.logic.variable(), self.logic.variable()];
        let mut below = self.norm_is_not_positive(vars)?;
        for norm in [-4, -1, 0, 1, 4].into_iter().filter(|&norm| (norm < bound) == (norm > 0)) {
            let is_norm = self.norm_is(vars, norm)?;
            below = if norm > 0 { below.or(&is_norm) } else { below.and(&is_norm.negated()) };
        }
        let set = self.logic.solutions(self.space, &below, &vars)?;
        // A member has no negative number, so this picks out the sizes of `x` and `y`.
        let signs = [[1, 1], [1, -1], [-1, 1], [-1, -1]];
        let members =
            signs.map(|[s, t]| self.logic.member(self.space, &set, &[x.times(s), y.times(t)]));
        Ok(Formula::any(members.into_iter().collect::<Attempt<Vec<_>>>()?))
    }

    /// The digits of `shifted` are those of `form`, and then a 0.
    fn is_shift(&mut self, form: &Linear, shifted: Var) -> Attempt<Formula> {
        let name = self.logic.name(form);
        Ok(Formula::member(self.space.shift(name, shifted)?))
    }

    fn norm_is_not_positive(&mut self, vars: [Var; 2]) -> Attempt<Formula> {
        let ([x, y], shifted) = (vars.map(Linear::from), self.logic.variable());
        let is_below = x.plus(&y).offset(-1).at_most(&shifted.into());
        let has_positive_y =
            self.is_shift(&y.times(2).offset(-1), shifted)?.and(&is_below).for_some(shifted);
        Ok(has_positive_y.or(&x.plus(&y).equals(&0.into())))
    }

    fn norm_is(&mut self, vars: [Var; 2], norm: i128) -> Attempt<Formula> {
        let [x, y] = vars.map(|var| Linear::from(var).times(if norm.abs() == 1 { 2 } else { 1 }));
        if norm == 0 {
            return Ok(x.plus(&y).equals(&0.into()));
        }
        // `y` is F(k) for some k >= 2, `next` is F(k + 1), and L(k) = 2 F(k + 1) - F(k).
        let (name, next) = (self.logic.name(&y), self.logic.variable());
        let [any_index, even_index] = [1, 2].map(|stride| self.space.power(name, stride));
        let index =
            if norm > 0 { even_index? } else { self.space.minus(&any_index?, &even_index?)? };
        let is_lucas = self
            .is_shift(&y, next)?
            .and(&x.plus(&y).equals(&Linear::from(next).times(2)))
            .for_some(next);
        let [first_x, first_y] = if norm > 0 { [2, 0] } else { [1, 1] };
        Ok(Formula::member(index)
            .and(&is_lucas)
            .or(&x.equals(&first_x.into()).and(&y.equals(&first_y.into()))))
    }
}
