//! Variables and linear forms.

use num_integer::gcd;

/// A variable. It ranges over the ints from 0 up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(u32);

impl Var {
    /// The most ints that may vary in a position.
    pub const MOST_TRACKS: usize = 12;
    /// A position's Grundy value.
    pub const VALUE: Self = Self(2 * Self::MOST_TRACKS as u32);
    /// For a quantity that one operation brings in and takes out again.
    pub const SPARE: Self = Self(Self::VALUE.0 + 1);
    /// Spells out the large constant of an equation.
    pub const CONSTANT: Self = Self(Self::VALUE.0 + 2);

    /// One of those that have no fixed use.
    pub fn unreserved(index: u32) -> Self {
        Self(Self::CONSTANT.0 + 1 + index)
    }

    /// One of the ints of a position.
    pub fn track(index: usize) -> Self {
        assert!(index < Self::MOST_TRACKS);
        Self(index as u32)
    }

    pub fn is_track(self) -> bool {
        (self.0 as usize) < Self::MOST_TRACKS
    }

    pub fn tracks(count: usize) -> Vec<Self> {
        (0..count).map(Self::track).collect()
    }

    /// One of the ints of the position after a move.
    pub fn next_track(index: usize) -> Self {
        Self(Self::track(index).0 + Self::MOST_TRACKS as u32)
    }
}

/// A constant plus multiples of variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    constant: i128,
    /// In the order of the variables, with no factor 0.
    terms: Vec<(Var, i128)>,
}

impl From<Var> for Linear {
    fn from(var: Var) -> Self {
        Self { constant: 0, terms: vec![(var, 1)] }
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { constant: constant.into(), terms: Vec::new() }
    }
}

impl Linear {
    pub fn sum(vars: &[Var]) -> Self {
        vars.iter().fold(Self::default(), |sum, &var| sum.plus(&var.into()))
    }

    pub fn constant(&self) -> i128 {
        self.constant
    }

    pub fn terms(&self) -> &[(Var, i128)] {
        &self.terms
    }

    /// Its value when the variables are these numbers. `None` if it has others, or overflows.
    pub fn at(&self, vars: &[Var], point: &[u64]) -> Option<i128> {
        self.terms.iter().try_fold(self.constant, |sum, &(var, factor)| {
            sum.checked_add(
                factor.checked_mul(point[vars.iter().position(|&other| other == var)?].into())?,
            )
        })
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn as_var(&self) -> Option<Var> {
        match self.terms[..] {
            [(var, 1)] if self.constant == 0 => Some(var),
            _ => None,
        }
    }

    /// Whether every number in it fits 64 bits, so that one more operation cannot overflow.
    pub fn is_modest(&self) -> bool {
        let mut numbers = self.terms.iter().map(|term| term.1).chain([self.constant]);
        numbers.all(|number| i64::try_from(number).is_ok())
    }

    /// The greatest common divisor of the variables' factors.
    pub fn common_factor(&self) -> i128 {
        self.terms.iter().fold(0, |divisor, &(_, factor)| gcd(divisor, factor))
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut terms = self.terms.clone();
        for &(var, factor) in &other.terms {
            match terms.binary_search_by_key(&var, |term| term.0) {
                Ok(index) => terms[index].1 += factor,
                Err(index) => terms.insert(index, (var, factor)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Self { constant: self.constant + other.constant, terms }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(-1))
    }

    pub fn offset(&self, by: i128) -> Self {
        Self { constant: self.constant + by, terms: self.terms.clone() }
    }

    pub fn times(&self, by: i128) -> Self {
        self.map(|number| number * by)
    }

    /// Python's `~`, which maps the negative ints onto the others.
    pub fn inverted(&self) -> Self {
        self.times(-1).offset(-1)
    }

    /// Applies a function to the constant and to each factor.
    pub fn map(&self, change: impl Fn(i128) -> i128) -> Self {
        let terms = self.terms.iter().map(|&(var, factor)| (var, change(factor)));
        Self { constant: change(self.constant), terms: terms.filter(|term| term.1 != 0).collect() }
    }
}
