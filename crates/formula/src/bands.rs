//! Values that change ever more rarely, as in games whose moves multiply or divide by a constant.
//!
//! If each place of change `b` is followed, a fixed number of changes later, by `r * b + c`, then
//! those of `y = (r - 1) * n + c` are multiplied by exactly `r`. So the value depends only on
//! which band `low * r**k <= y < high * r**k` holds `y`.

use num_integer::gcd;

use crate::operator::Binary;
use crate::repeats::sequence;
use crate::samples::Samples;
use crate::term::{Cost, Priced, Term};

const BAND: Cost = 10;
/// Two changes give the ratio and the offset, and this many more must bear them out.
const CONFIRMATIONS: usize = 2;
const MOST_IRREGULAR: usize = 3;

/// The ints from `low * ratio**k` up to but not including `high * ratio**k`, for any `k >= 0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub ratio: i64,
    /// At least 1.
    pub low: i64,
    pub high: i64,
}

impl Band {
    pub fn contains(self, int: i64) -> bool {
        let scaled = std::iter::successors(Some(int), |rest| Some(rest / self.ratio));
        scaled.take_while(|&rest| rest >= self.low).any(|rest| rest < self.high)
    }
}

/// A test for each band of the table's sequence, if it has them.
pub(crate) fn bands(samples: &Samples) -> Vec<Priced> {
    let (first, labels) = sequence(samples).unwrap_or_default();
    let changes = (1..labels.len()).filter(|&n| labels[n] != labels[n - 1]);
    let changes: Vec<i64> = changes.map(|n| first + n as i64).collect();
    let mut shapes = (2..=6).flat_map(|each| (0..=MOST_IRREGULAR).map(move |skip| (each, skip)));
    let found = shapes.find_map(|(each, skip)| scaled(changes.get(skip..)?, each));
    found.unwrap_or_default()
}

/// The bands, if the changes are scaled after `each` of them.
fn scaled(changes: &[i64], each: usize) -> Option<Vec<Priced>> {
    if changes.len() < each + 2 + CONFIRMATIONS || changes.iter().any(|n| n.abs() > 1 << 30) {
        return None;
    }
    let ratio = (changes[each + 1] - changes[each]) / (changes[1] - changes[0]);
    let offset = changes[each] - ratio * changes[0];
    let goes_on =
        changes.iter().zip(&changes[each..]).all(|(b, later)| ratio * b + offset == *later);
    if ratio < 2 || !goes_on {
        return None;
    }
    let common = gcd(ratio - 1, offset);
    let (factor, offset) = ((ratio - 1) / common, offset / common);
    let n = Term::Name(0);
    let y = if factor == 1 { n } else { Term::Int(factor).with(Binary::Mul, n) }.plus(offset);
    let band = |ends: &[i64]| {
        let (mut low, mut high) = (factor * ends[0] + offset, factor * ends[1] + offset);
        while low > 0 && low % ratio == 0 && high % ratio == 0 {
            (low, high) = (low / ratio, high / ratio);
        }
        (low > 0).then(|| Term::Within(y.clone().into(), Band { ratio, low, high }).at(BAND))
    };
    changes.windows(2).take(each).map(band).collect()
}
