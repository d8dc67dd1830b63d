//! The operations of a formula. Each means what its Python spelling does, on 64-bit ints.

use num_integer::{Integer, gcd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Negate,
    Abs,
    BitLength,
    BitCount,
    Isqrt,
    /// `(x + isqrt(5 * x * x)) // 2`: the floor of x times the golden ratio, for x >= 0.
    Golden,
    /// Whether the absolute value is a Fibonacci number.
    IsFibonacci,
    IsPrime,
    /// Counted with multiplicity.
    PrimeFactors,
    DistinctPrimes,
    Divisors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Xor,
    BitAnd,
    BitOr,
    Min,
    Max,
    Gcd,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
    /// Whether every term of the left side's Zeckendorf sum exceeds the right side.
    ZeckendorfAbove,
    /// These read the left side in the base that the right side gives, which is a constant.
    LeadingDigit,
    TrailingZeros,
    DigitSum,
}

/// Past this, trial division would slow the search down.
const LARGEST_FACTORED: i64 = 1 << 32;

impl Unary {
    /// `None` where Python would fail, or the value is out of reach.
    #[inline]
    pub fn apply(self, x: i64) -> Option<i64> {
        Some(match self {
            Self::Not => (x == 0).into(),
            Self::Negate => x.checked_neg()?,
            Self::Abs => x.checked_abs()?,
            Self::BitLength => (u64::BITS - x.unsigned_abs().leading_zeros()).into(),
            Self::BitCount => x.unsigned_abs().count_ones().into(),
            Self::Isqrt => x.checked_isqrt()?,
            Self::Golden => (x + x.checked_mul(x)?.checked_mul(5)?.isqrt()) >> 1,
            Self::IsFibonacci => (lowest_zeckendorf_term(x.checked_abs()?) == x.abs()).into(),
            Self::IsPrime => (prime_exponents(x)?.sum::<i64>() == 1).into(),
            Self::PrimeFactors => prime_exponents(x)?.sum(),
            Self::DistinctPrimes => prime_exponents(x)?.count() as i64,
            Self::Divisors if x < 1 => 0,
            Self::Divisors => prime_exponents(x)?.map(|exponent| exponent + 1).product(),
        })
    }

    pub fn gives_truth(self) -> bool {
        matches!(self, Self::Not | Self::IsFibonacci | Self::IsPrime)
    }
}

impl Binary {
    /// `None` where Python would fail, or the value is out of reach.
    #[inline]
    pub fn apply(self, x: i64, y: i64) -> Option<i64> {
        Some(match self {
            Self::Add => x.checked_add(y)?,
            Self::Sub => x.checked_sub(y)?,
            Self::Mul => x.checked_mul(y)?,
            Self::Div | Self::Mod if y == 0 || (x, y) == (i64::MIN, -1) => return None,
            Self::Div => Integer::div_floor(&x, &y),
            Self::Mod => x.mod_floor(&y),
            Self::Xor => x ^ y,
            Self::BitAnd | Self::And => x & y,
            Self::BitOr | Self::Or => x | y,
            Self::Min => x.min(y),
            Self::Max => x.max(y),
            Self::Gcd => gcd(x.checked_abs()?, y.checked_abs()?),
            Self::Eq => (x == y).into(),
            Self::Ne => (x != y).into(),
            Self::Lt => (x < y).into(),
            Self::Le => (x <= y).into(),
            Self::Gt => (x > y).into(),
            Self::Ge => (x >= y).into(),
            Self::ZeckendorfAbove if x < 0 || y < 0 => return None,
            Self::ZeckendorfAbove => (x == 0 || lowest_zeckendorf_term(x) > y).into(),
            Self::LeadingDigit => digits(x, y)?.last()?,
            Self::TrailingZeros => digits(x, y)?.position(|digit| digit != 0)? as i64,
            Self::DigitSum => digits(x, y)?.sum(),
        })
    }

    /// The comparison that holds exactly when this one does not.
    pub fn opposite(self) -> Option<Self> {
        Some(match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            _ => return None,
        })
    }

    pub fn gives_truth(self) -> bool {
        self.opposite().is_some() || matches!(self, Self::And | Self::Or | Self::ZeckendorfAbove)
    }
}

/// The lowest first. A negative number has none.
fn digits(x: i64, base: i64) -> Option<impl Iterator<Item = i64>> {
    let rests = std::iter::successors(Some(x), move |rest| Some(rest / base).filter(|&r| r > 0));
    (x >= 0).then_some(rests.map(move |rest| rest % base))
}

/// The last Fibonacci number that greedy subtraction takes from `x`, and 0 for 0.
fn lowest_zeckendorf_term(x: i64) -> i64 {
    let (mut rest, mut term, mut next) = (x as u64, 1u64, 1u64);
    while next <= rest {
        (term, next) = (next, term + next);
    }
    while rest != term && rest != 0 {
        if term < rest {
            rest -= term;
        }
        (term, next) = (next - term, term);
    }
    rest as i64
}

/// The exponent of each prime in `x`. There is none below 2.
fn prime_exponents(mut x: i64) -> Option<impl Iterator<Item = i64>> {
    let mut prime = 1;
    (x <= LARGEST_FACTORED).then_some(std::iter::from_fn(move || {
        if x < 2 {
            return None;
        }
        prime = (prime + 1..).take_while(|d| d * d <= x).find(|d| x % d == 0).unwrap_or(x);
        let mut exponent = 0;
        while x % prime == 0 {
            (x, exponent) = (x / prime, exponent + 1);
        }
        Some(exponent)
    }))
}
