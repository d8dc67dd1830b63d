//! How large a term can get, which decides the types and the helpers of its C++.
//!
//! This is interval arithmetic for names of at most 10^18 in size and lists of at most 10^6 items.
//! Floats will do, because every limit below leaves a margin far wider than their rounding.

use crate::fold::{List, Source, Total, View};
use crate::operator::{Binary, Unary};
use crate::samples::{Kind, Name};
use crate::term::Term;
use crate::vocabulary::Gives;

const LARGEST_INPUT: f64 = 1e18;
const LONGEST_LIST: f64 = 1e6;
/// Within 64 bits.
const NARROW: f64 = 9e18;
/// Within 128 bits, with a square root within 64.
const WIDE: f64 = 8e37;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Magnitude {
    /// Whether the value may be below zero.
    pub signed: bool,
    /// A bound on its absolute value.
    size: f64,
    /// A bound on that of every step on the way.
    widest: f64,
}

impl Magnitude {
    const TRUTH: Self = Self::new(false, 1.0);

    const fn new(signed: bool, size: f64) -> Self {
        Self { signed, size, widest: size }
    }

    fn of_ints(ints: impl IntoIterator<Item = i64>) -> Self {
        let one = |int: i64| Self::new(int < 0, (int as f64).abs());
        ints.into_iter().map(one).fold(Self::new(false, 0.0), Self::or)
    }

    fn of_name(name: &Name) -> Self {
        Self::new(name.lowest < 0, if name.kind == Kind::Text { 2e6 } else { LARGEST_INPUT })
    }

    pub fn of_items(list: &List, names: &[Name]) -> Self {
        match list {
            List::Slice(Source { name, view: View::Items | View::Sorted }, _) => {
                Self::of_name(&names[*name])
            }
            List::Names(listed) => {
                listed.iter().map(|&name| Self::of_name(&names[name])).fold(Self::TRUTH, Self::or)
            }
            List::Gaps(..) => Self::new(true, 2.0 * LARGEST_INPUT),
            _ => Self::new(false, LONGEST_LIST),
        }
    }

    pub fn of(term: &Term, names: &[Name]) -> Self {
        Self::within(term, names, Self::TRUTH)
    }

    /// Inside a fold whose items have the magnitude `item`.
    pub fn within(term: &Term, names: &[Name], item: Self) -> Self {
        let mut parts = [Self::TRUTH; 3];
        for (part, child) in parts.iter_mut().zip(term.children()) {
            *part = Self::within(child, names, item);
        }
        let own = match term {
            Term::Int(int) => Self::of_ints([*int]),
            Term::Truth(_) | Term::Among(..) | Term::Within(..) => Self::TRUTH,
            Term::Constant(constant) => Self::of_ints([constant.value]),
            Term::Call(helper, _) => match helper.gives {
                Gives::Int => Self::new(true, LARGEST_INPUT),
                Gives::Truth => Self::TRUTH,
                Gives::Items => Self::new(false, LONGEST_LIST),
            },
            Term::Name(name) | Term::Element(name, _) => Self::of_name(&names[*name]),
            Term::Item => item,
            Term::Length(_) => Self::new(false, LONGEST_LIST),
            Term::Unary(op, _) => parts[0].after(*op),
            Term::Binary(op, _) => parts[0].combined(*op, parts[1]),
            Term::If(_) => parts[1].or(parts[2]),
            Term::Table(_, values) => Self::of_ints(values.iter().copied()),
            Term::Except(_, exceptions) => {
                parts[1].or(Self::of_ints(exceptions.iter().map(|e| e.1)))
            }
            Term::Fold(fold) => {
                let body = Self::within(&fold.body, names, Self::of_items(&fold.list, names));
                parts[0] = body;
                match fold.total {
                    Total::Sum => Self::new(body.signed, body.size * LONGEST_LIST),
                    Total::Xor => body.combined(Binary::Xor, body),
                    Total::Max | Total::Min | Total::Gcd => body,
                    _ => Self::new(false, LONGEST_LIST),
                }
            }
        };
        Self { widest: parts.iter().map(|part| part.widest).fold(own.widest, f64::max), ..own }
    }

    pub fn fits_64_bits(self) -> bool {
        self.widest <= NARROW
    }

    pub fn fits_128_bits(self) -> bool {
        self.widest <= WIDE
    }

    fn or(self, other: Self) -> Self {
        Self::new(self.signed || other.signed, self.size.max(other.size))
    }

    fn after(self, op: Unary) -> Self {
        match op {
            Unary::Negate => Self::new(true, self.size),
            Unary::Abs => Self::new(false, self.size),
            Unary::Isqrt => Self::new(false, self.size.sqrt()),
            // The helper squares its argument in 128 bits.
            Unary::Golden if 5.0 * self.size * self.size > WIDE => Self::new(false, f64::INFINITY),
            Unary::Golden => Self::new(false, 1.7 * self.size),
            Unary::Divisors => Self::new(false, self.size),
            _ => Self::new(false, 128.0),
        }
    }

    fn combined(self, op: Binary, other: Self) -> Self {
        let either = self.or(other);
        let all_ones = (either.size + 1.0).log2().ceil().exp2() - 1.0;
        match op {
            Binary::Add => Self::new(either.signed, self.size + other.size),
            Binary::Sub => Self::new(true, self.size + other.size),
            Binary::Mul => Self::new(either.signed, self.size * other.size),
            Binary::Div => Self::new(either.signed, self.size),
            Binary::Mod => Self::new(other.signed, other.size),
            Binary::BitAnd => Self::new(self.signed && other.signed, all_ones + 1.0),
            Binary::Xor | Binary::BitOr => {
                Self::new(either.signed, all_ones + f64::from(either.signed))
            }
            Binary::Max => Self::new(self.signed && other.signed, either.size),
            Binary::Min => either,
            Binary::LeadingDigit | Binary::TrailingZeros | Binary::DigitSum => {
                Self::new(false, 64.0 * other.size)
            }
            Binary::Gcd => Self::new(false, either.size),
            _ => Self::TRUTH,
        }
    }
}
