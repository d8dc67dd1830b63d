//! What ints and floats do together: operators, order, conversion and rounding.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use winnable_core::{Error, Exception, Result};

use super::characters::{ascii_number, is_space};
use super::int::{self, MAX_INT_BITS};
use super::{Heap, Tag, Value, oversize, real};
use crate::operations::BinaryOp;

/// Every int up to this size is a float too.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

impl Heap {
    /// An operator on two numbers.
    pub(crate) fn arithmetic(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        use BinaryOp::*;
        if let Some(word) = a.as_int().zip(b.as_int()).and_then(|(a, b)| int::checked(op, a, b)) {
            return Ok(Value::int(word));
        }
        let are_ints = a.is_int() && b.is_int();
        if are_ints && op != Div && (op != Pow || self.saturated(b).word >= 0) {
            return self.int_operator(op, a, b);
        }
        let is_exact = |int: Value| int.as_int().is_some_and(|int| int.unsigned_abs() <= EXACT);
        let result = if op == Div && are_ints && !(is_exact(a) && is_exact(b)) {
            real::ratio(&self.big(a), &self.big(b))
        } else {
            real::operator(op, self.float_for(a, "this")?, self.float_for(b, "this")?)
        };
        result.map(Value::float).map_err(|cause| self.failed(cause, op, a, b))
    }

    #[cold]
    pub(super) fn failed(&self, cause: &str, op: BinaryOp, a: Value, b: Value) -> Error {
        real::failure(cause, &format!("in {} {} {}", self.brief(a), op.symbol(), self.brief(b)))
    }

    pub(crate) fn negate(&mut self, number: Value) -> Result<Value> {
        match number.as_float() {
            Some(float) => Ok(Value::float(-float)),
            None => self.arithmetic(BinaryOp::Sub, Value::int(0), number),
        }
    }

    pub(crate) fn abs(&mut self, number: Value) -> Result<Value> {
        let number = number.number_for("`abs`")?;
        // A float's sign is its word's too.
        if self.saturated(number).word < 0 { self.negate(number) } else { Ok(number) }
    }

    /// The exact order of two numbers.
    pub(super) fn order_numbers(&self, a: Value, b: Value) -> Ordering {
        let of_floats = |a: f64, b: f64| a.partial_cmp(&b).expect("no float is a NaN");
        match (a.as_float(), b.as_float()) {
            (Some(a), Some(b)) => of_floats(a, b),
            (Some(_), None) => self.order_numbers(b, a).reverse(),
            (None, Some(b)) if b.is_infinite() => of_floats(0.0, b),
            (None, Some(b)) if a.tag != Tag::Big && a.word.unsigned_abs() <= EXACT => {
                of_floats(a.word as f64, b)
            }
            // So large an int differs from a float with a fraction by more than the fraction.
            (None, Some(b)) => Some(self.big(a)).cmp(&BigInt::from_f64(b)),
            (None, None) => match (self.double_word(a), self.double_word(b)) {
                (Some(a), Some(b)) => a.cmp(&b),
                _ => self.big(a).cmp(&self.big(b)),
            },
        }
    }

    /// The nearest float to a number, or an error that says what `needs` one.
    pub(crate) fn float_for(&self, number: Value, needs: &str) -> Result<f64> {
        match number.tag {
            Tag::Int | Tag::Bool => Ok(number.word as f64),
            Tag::Big => (self.big(number).to_f64().filter(|float| float.is_finite()))
                .ok_or_else(|| oversize("overflow: this int is too large to be a float")),
            _ => number.as_float().ok_or_else(|| number.unfit(needs, "a number")),
        }
    }

    /// `float(text)`.
    pub(crate) fn parse_float(&self, string: Value) -> Result<Value> {
        let text = ascii_number(self.text(string).trim_matches(is_space))?;
        let is_digit = |c: char| c.is_ascii_digit();
        let is_between_digits =
            |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
        match text.replace('_', "").parse::<f64>() {
            Ok(float) if float.is_nan() => Err(Error::input(real::NOT_A_NUMBER)),
            Ok(float) if text.match_indices('_').all(is_between_digits) => Ok(Value::float(float)),
            _ => Err(Error::input(format!("{} is not a number", self.brief(string)))
                .of_class(Exception::Value)),
        }
    }

    /// A number as an int, by way of `rounding` if it is a float.
    pub(crate) fn whole(
        &mut self,
        number: Value,
        needs: &str,
        rounding: fn(f64) -> f64,
    ) -> Result<Value> {
        let Some(float) = number.as_float().map(rounding) else { return number.number_for(needs) };
        if float.abs() <= EXACT as f64 {
            return Ok(Value::int(float as i64));
        }
        let infinite = || Error::input(format!("overflow: {needs} cannot make an int of {float}"));
        self.new_int(&BigInt::from_f64(float).ok_or_else(infinite)?)
    }

    /// A number that is equal to an int, as that int.
    pub(crate) fn as_whole(&self, number: Value) -> Option<i64> {
        let whole = |float: f64| float.to_i64().filter(|_| float.fract() == 0.0);
        number.as_int().or_else(|| whole(number.as_float()?))
    }

    /// `round(number, digits)`, which takes a tie to the even side.
    pub(crate) fn round(&mut self, number: Value, digits: Value) -> Result<Value> {
        if digits == Value::NONE {
            return self.whole(number, "`round`", f64::round_ties_even);
        }
        let (number, digits) =
            (number.number_for("`round`")?, self.saturated(digits).int_for("`round`")?);
        let unit = || BigInt::from(10).pow(digits.unsigned_abs().min(MAX_INT_BITS) as u32);
        let float = match number.as_float() {
            None if digits >= 0 => return Ok(number),
            None => return self.new_int(&nearest_multiple(&self.big(number), &unit())),
            // A float has no more decimals than this.
            Some(float) if float.is_infinite() || digits > 1074 => return Ok(number),
            Some(float) if digits >= 0 => {
                format!("{float:.*}", digits as usize).parse().expect("it was printed as a float")
            }
            Some(float) => {
                // In halves, where an odd one stands for any fraction.
                let halves = BigInt::from_f64(float.abs()).unwrap_or_default() * 2
                    + u8::from(float.fract() != 0.0);
                let size = self.new_int(&(nearest_multiple(&halves, &(unit() * 2)) / 2))?;
                self.float_for(size, "`round`")?.copysign(float)
            }
        };
        Ok(Value::float(float))
    }
}

fn nearest_multiple(int: &BigInt, unit: &BigInt) -> BigInt {
    let (quotient, remainder) = int.div_mod_floor(unit);
    let excess: BigInt = remainder * 2 - unit;
    let rounds_up = excess.is_positive() || (excess.is_zero() && quotient.is_odd());
    (quotient + u8::from(rounds_up)) * unit
}
