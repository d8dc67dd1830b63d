//! The commutative operations that items are folded with. Each has 0 as its neutral element.

use winnable_core::Attempt;

use crate::automaton::{Relation, Space};
use crate::linear::{Linear, Var};
use crate::logic::Formula;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Monoid {
    Sum,
    Xor,
    Max,
    /// The least that is not 0.
    Min,
    Or,
    /// A sum that goes back by `period` whenever it can without getting below `from`. So it is a
    /// remainder if `from` is 0, and a capped count if `period` is 1.
    Cycle {
        from: u64,
        period: u64,
    },
}

impl Monoid {
    /// `None` if a sum exceeds 64 bits.
    #[inline]
    pub fn apply(self, a: u64, b: u64) -> Option<u64> {
        Some(match self {
            Self::Sum => a.checked_add(b)?,
            Self::Xor => a ^ b,
            Self::Min if a != 0 && b != 0 => a.min(b),
            Self::Max | Self::Min => a.max(b),
            Self::Or => a | b,
            Self::Cycle { from, period } => match a.checked_add(b)? {
                sum if sum < from + period => sum,
                sum => from + (sum - from) % period,
            },
        })
    }

    /// The third variable is the operation on the first two. The numeration must be binary.
    pub fn graph(self, space: Space, vars: [Var; 3]) -> Attempt<Formula> {
        let [a, b, c] = vars.map(Linear::from);
        let (sum, zero) = (a.plus(&b), Linear::default());
        let either =
            |takes_a: Formula| takes_a.and(&c.equals(&a)).or(&takes_a.negated().and(&c.equals(&b)));
        Ok(match self {
            Self::Sum => c.equals(&sum),
            Self::Xor => Formula::member(space.bitwise(vars, |a, b| a ^ b)?),
            Self::Or => Formula::member(space.bitwise(vars, |a, b| a | b)?),
            Self::Max => either(b.at_most(&a)),
            Self::Min => either(b.equals(&zero).or(&zero.less_than(&a).and(&a.at_most(&b)))),
            Self::Cycle { from, period } => {
                let (from, period) = (zero.offset(from.into()), i128::from(period));
                let has_wrapped = Formula::all([
                    from.at_most(&sum),
                    from.at_most(&c),
                    c.less_than(&from.offset(period)),
                    sum.minus(&c).is(Relation::MultipleOf(period)),
                ]);
                sum.less_than(&from).and(&c.equals(&sum)).or(&has_wrapped)
            }
        })
    }
}
