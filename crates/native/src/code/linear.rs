//! Linear forms over registers, in true integers with no wrapping.

use smallvec::SmallVec;

use super::{Atom, Interval, Reg};

/// Larger coefficients are given up on, so that bounding a form cannot overflow 128 bits.
const LARGEST_COEFFICIENT: u64 = 1 << 56;
const MOST_TERMS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// Sorted by register, with no zero coefficient.
    pub terms: SmallVec<[(Reg, i64); 3]>,
    pub constant: i64,
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Self {
        match atom {
            Atom::Const(constant) => Self { constant, ..Self::default() },
            Atom::Reg(reg) => Self { terms: [(reg, 1)].into_iter().collect(), constant: 0 },
        }
    }
}

impl Linear {
    /// `self + factor * other`.
    pub fn plus(&self, factor: i64, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(reg, coefficient) in &other.terms {
            let more = coefficient.checked_mul(factor)?;
            match sum.terms.binary_search_by_key(&reg, |term| term.0) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.checked_add(more)?,
                Err(at) => sum.terms.insert(at, (reg, more)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        let small = sum.terms.iter().all(|term| term.1.unsigned_abs() <= LARGEST_COEFFICIENT);
        (small && sum.terms.len() <= MOST_TERMS).then_some(sum)
    }

    pub fn times(&self, factor: i64) -> Option<Self> {
        Self::default().plus(factor, self)
    }

    pub fn shifted(mut self, by: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(by)?;
        Some(self)
    }

    pub fn coefficient(&self, reg: Reg) -> i64 {
        self.terms.iter().find(|term| term.0 == reg).map_or(0, |term| term.1)
    }

    /// The form as an atom, if it is no more than that.
    pub fn atom(&self) -> Option<Atom> {
        match self.terms[..] {
            [] => Some(Atom::Const(self.constant)),
            [(reg, 1)] if self.constant == 0 => Some(Atom::Reg(reg)),
            _ => None,
        }
    }

    pub fn bounds(&self, range: impl Fn(Reg) -> Interval) -> (i128, i128) {
        let start = (i128::from(self.constant), i128::from(self.constant));
        self.terms.iter().fold(start, |(lo, hi), &(reg, coefficient)| {
            let range = range(reg);
            let [a, b] = [range.lo, range.hi].map(|end| i128::from(end) * i128::from(coefficient));
            (lo + a.min(b), hi + a.max(b))
        })
    }
}
