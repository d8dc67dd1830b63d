//! Quantities that may fall as play goes on.

use winnable_core::Attempt;

use super::Region;
use crate::automaton::{Automaton, Relation, Space};
use crate::game::{Edge, Mode};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};

/// How many moves of each arrow a measure is tried on, before automata decide.
const SAMPLES: usize = 40;

/// There are at most about this many weighted sums to try.
const MOST_SUMS: usize = 800;

/// Moves from one node to another. A node is a mode, and perhaps who is to move.
#[derive(Clone)]
pub(super) struct Arrow {
    pub edge: Edge,
    pub nodes: [usize; 2],
    /// Whether the mover wants play to end. It is the same for all the arrows from a node.
    pub is_chosen: bool,
}

/// The moves of an arrow that lower a measure, and those that do not raise it.
pub(super) struct Descent {
    pub lower: Automaton,
    pub no_higher: Automaton,
}

impl Arrow {
    pub fn forced(edge: Edge, nodes: [usize; 2]) -> Self {
        Self { edge, nodes, is_chosen: false }
    }
}

pub(super) enum Measure {
    /// A weighted sum of the position's ints.
    Weighted(Vec<i128>),
    /// The sum of this many of the largest ints, which falls when heaps are evened out.
    Largest(u32),
    /// The sum of the ints' sizes.
    Size,
}

impl Measure {
    /// The measure is the greatest of these.
    fn forms(&self, mode: &Mode, vars: &[Var]) -> Vec<Linear> {
        let ints = mode.ints(vars);
        let sum = |weight: &dyn Fn(usize) -> i128| {
            ints.iter()
                .enumerate()
                .fold(Linear::default(), |sum, (index, int)| sum.plus(&int.times(weight(index))))
        };
        match self {
            Self::Weighted(weights) => vec![sum(&|index| weights.get(index).copied().unwrap_or(0))],
            Self::Largest(count) => {
                let count = (*count).min(ints.len() as u32);
                let subsets = (0..1u32 << ints.len()).filter(|subset| subset.count_ones() == count);
                subsets.map(|subset| sum(&|index| (subset >> index & 1).into())).collect()
            }
            Self::Size => vec![Linear::sum(vars)],
        }
    }

    fn around(&self, regions: &[Region], edge: &Edge) -> [Vec<Linear>; 2] {
        [
            self.forms(&regions[edge.from].mode, &edge.sources),
            self.forms(&regions[edge.to].mode, &edge.targets),
        ]
    }

    /// `None` if the measure has no lower bound where the edge lowers it.
    pub fn descent(
        &self,
        space: Space,
        regions: &[Region],
        edge: &Edge,
    ) -> Attempt<Option<Descent>> {
        let [before, after] = self.around(regions, edge);
        let falls_by = |gap: i128| -> Attempt<Automaton> {
            let is_below = |after: &Linear| {
                Formula::any(before.iter().map(|before| after.offset(gap).at_most(before)))
            };
            let mut logic = Logic::default();
            let narrow =
                |moves, after| space.and(&moves, &logic.automaton(space, &is_below(after))?);
            after.iter().try_fold(edge.relation.clone(), narrow)
        };
        let descent = Descent { lower: falls_by(1)?, no_higher: falls_by(0)? };
        let may_be_negative = before[0].is(Relation::NotNegative).as_constant() != Some(true);
        let is_unbounded =
            may_be_negative && space.ceilings(&descent.lower, &before[0].times(-1))?.is_empty();
        Ok((!is_unbounded).then_some(descent))
    }

    /// The measures that no small forced move raises, first those that the most small moves lower.
    /// This only saves time: whichever is used is checked in full.
    pub fn plausible(space: Space, regions: &[Region], arrows: &[Arrow]) -> Attempt<Vec<Self>> {
        let ints = |arrow: &Arrow| regions[arrow.edge.from].mode.ints(&arrow.edge.sources).len();
        let samples =
            arrows.iter().map(|arrow| Ok(space.members(&arrow.edge.relation, SAMPLES)?.0));
        let samples = samples.collect::<Attempt<Vec<_>>>()?;
        let mut scored = Vec::new();
        'measures: for measure in Self::all(arrows.iter().map(ints).max().unwrap_or(0)) {
            let mut falls = 0;
            for (arrow, samples) in arrows.iter().zip(&samples) {
                space.work.spend(400)?;
                let forms = measure.around(regions, &arrow.edge);
                for sample in samples {
                    let value = |forms: &[Linear]| {
                        forms.iter().map(|form| form.at(arrow.edge.relation.vars(), sample)).max()
                    };
                    let (before, after) = (value(&forms[0]), value(&forms[1]));
                    if after > before && !arrow.is_chosen {
                        continue 'measures;
                    }
                    falls += usize::from(after < before);
                }
            }
            scored.push((falls, measure));
        }
        scored.sort_by_key(|&(falls, _)| std::cmp::Reverse(falls));
        Ok(scored.into_iter().map(|(_, measure)| measure).collect())
    }

    /// Cheapest first.
    fn all(ints: usize) -> Vec<Self> {
        let fits = |choices: &usize| {
            choices.checked_pow(ints as u32).is_some_and(|sums| sums <= MOST_SUMS)
        };
        let choices = &[0, 1, -1, 2, 3, 4, 5][..(2..=7).take_while(fits).last().unwrap_or(0)];
        let extend = |sums: Vec<Vec<i128>>, _| {
            sums.iter()
                .flat_map(|sum| choices.iter().map(move |&weight| [&sum[..], &[weight]].concat()))
                .collect()
        };
        let mut sums = (0..ints).fold(vec![Vec::new()], extend);
        if sums.is_empty() {
            sums.extend(
                (0..ints).map(|only| (0..ints).map(|index| (index == only).into()).collect()),
            );
        }
        sums.retain(|weights| {
            weights.iter().fold(0, |divisor, &weight| num_integer::gcd(divisor, weight)) == 1
        });
        sums.sort_by_key(|weights| {
            weights.iter().map(|weight| (2 * weight - 1).pow(2)).sum::<i128>()
        });
        let largest = (1..if ints <= 4 { ints as u32 } else { 0 }).map(Self::Largest);
        [Self::Size]
            .into_iter()
            .chain(sums.into_iter().map(Self::Weighted))
            .chain(largest)
            .collect()
    }
}
