//! The automata of linear equations, inequalities and congruences, and of operations on digits.
//!
//! The state is the value of the linear form on the digits read so far. Once that is large, no
//! later digit can bring it back, so finitely many states are enough: about the sum of the
//! coefficients in a base, and its square in Fibonacci numeration.

use winnable_core::{Attempt, Stop};

use super::{Automaton, Numeration, Partial, Space};
use crate::linear::{Linear, Var};

/// A larger constant gets a track of its own, which costs a state for each of its digits.
const LARGEST_INLINE_CONSTANT: i128 = 40;

/// An automaton has about as many states as its largest coefficient or modulus.
const LARGEST_FACTOR: i128 = 1 << 22;

/// What is said of a linear form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Zero,
    NotNegative,
    MultipleOf(i128),
}

impl Relation {
    pub fn holds(self, value: i128) -> bool {
        match self {
            Self::Zero => value == 0,
            Self::NotNegative => value >= 0,
            Self::MultipleOf(modulus) => value % modulus == 0,
        }
    }
}

impl Space<'_> {
    pub fn linear(self, form: &Linear, relation: Relation) -> Attempt<Automaton> {
        let constant = form.constant();
        if let Relation::MultipleOf(modulus) = relation {
            return self.residues(form, modulus, |residue| residue == 0);
        }
        if constant.abs() <= LARGEST_INLINE_CONSTANT {
            return self.comparison(form, relation);
        }
        let spelt = Linear::from(Var::CONSTANT).times(constant.signum());
        let general = self.comparison(&form.offset(-constant).plus(&spelt), relation)?;
        let fixed = self.and(&general, &self.number(Var::CONSTANT, constant.unsigned_abs())?)?;
        self.exists(&fixed, Var::CONSTANT)
    }

    /// `var == number`.
    pub fn number(self, var: Var, number: u128) -> Attempt<Automaton> {
        let digits = self.numeration.digits(number);
        let step =
            |left: usize, digit| left.checked_sub(1).filter(|&i| digit == usize::from(digits[i]));
        self.build(&[var], digits.len(), step, |left| left == 0)
    }

    fn comparison(self, form: &Linear, relation: Relation) -> Attempt<Automaton> {
        form.terms().iter().try_for_each(|&(_, factor)| require_small(factor))?;
        let (vars, weights) = self.weights(form)?;
        let constant = form.constant();
        let fall = -weights.iter().copied().fold(0, i128::min);
        let rise = weights.iter().copied().fold(0, i128::max);
        // Whether `value` exceeds `bound` and always will, if a letter takes off at most `loss`.
        let stays_above = |value: i128, lower: i128, bound: i128, loss: i128| {
            let bound = bound.max(0);
            match self.numeration {
                Numeration::Base(_) => value > bound.max(loss),
                Numeration::Metallic(_) => value > bound.max(2 * loss) && lower >= loss,
            }
        };
        // `None` stands for every value that is sure to end up positive.
        let step = |read: Option<Partial>, letter: usize| {
            let Some(read) = read else { return Some(None) };
            let next = self.numeration.append(read, weights[letter]);
            if stays_above(-next.value, -next.lower, constant, rise) {
                None
            } else if stays_above(next.value, next.lower, -constant, fall) {
                relation.holds(1).then_some(None)
            } else {
                Some(Some(next))
            }
        };
        let accept =
            |read: Option<Partial>| read.is_none_or(|r| relation.holds(r.value + constant));
        self.build(&vars, Some(Partial::default()), step, accept)
    }

    /// Where `form % modulus` is one of those that are `wanted`.
    pub fn residues(
        self,
        form: &Linear,
        modulus: i128,
        wanted: impl Fn(i128) -> bool,
    ) -> Attempt<Automaton> {
        require_small(modulus)?;
        let (vars, weights) = self.weights(form)?;
        let step = |read, letter: usize| {
            let Partial { value, lower } = self.numeration.append(read, weights[letter]);
            Some(Partial { value: value.rem_euclid(modulus), lower: lower.rem_euclid(modulus) })
        };
        self.build(&vars, Partial::default(), step, |r| {
            wanted((r.value + form.constant()).rem_euclid(modulus))
        })
    }

    /// The form's variables, and for each letter the weighted sum of its digits.
    fn weights(self, form: &Linear) -> Attempt<(Vec<Var>, Vec<i128>)> {
        let terms = form.terms();
        let weight = |letter| {
            let digit = |track| self.numeration.digit(letter, track) as i128;
            terms.iter().enumerate().map(|(track, &(_, factor))| factor * digit(track)).sum()
        };
        let weights = (0..self.letters(terms.len())?).map(weight).collect();
        Ok((terms.iter().map(|&(var, _)| var).collect(), weights))
    }

    /// In base 2, each bit of the third variable is `operation` of the bits of the first two.
    pub fn bitwise(
        self,
        vars: [Var; 3],
        operation: impl Fn(bool, bool) -> bool,
    ) -> Attempt<Automaton> {
        assert!(self.numeration == Numeration::BINARY && !operation(false, false));
        let fits = |letter: usize| operation(letter & 1 != 0, letter & 2 != 0) == (letter & 4 != 0);
        self.build(&vars, (), |(), letter| fits(letter).then_some(()), |()| true)
    }

    /// The digits of `shifted` are those of `var`, and then a 0.
    pub fn shift(self, var: Var, shifted: Var) -> Attempt<Automaton> {
        let digit = |letter, track| self.numeration.digit(letter, track);
        let step = |owed, letter| (digit(letter, 0) == owed).then(|| digit(letter, 1));
        self.build(&[var, shifted], 0, step, |owed| owed == 0)
    }

    /// The digits of `var` are a 1, and then a multiple of `stride` zeros.
    pub fn power(self, var: Var, stride: u32) -> Attempt<Automaton> {
        let step = |zeros: Option<u32>, digit| match (zeros, digit) {
            (None, 1) => Some(Some(0)),
            (Some(zeros), 0) => Some(Some((zeros + 1) % stride)),
            _ => None,
        };
        self.build(&[var], None, step, |zeros| zeros == Some(0))
    }
}

fn require_small(factor: i128) -> Attempt<()> {
    if factor.abs() > LARGEST_FACTOR {
        return Err(Stop::declined(format!(
            "the factor {} is too large for automata",
            factor.abs()
        )));
    }
    Ok(())
}
