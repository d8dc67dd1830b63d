//! Counts the members of a set that lie in a box, and adds up products of their numbers.
//!
//! At one padded length each point is one word, so one path. The paths are followed a digit at a
//! time, and those that agree in their state and in the bounds that they still touch are merged.
//! Words compare as their numbers do, in every numeration here. The cost is the digits times the
//! states and the letters, and at most three times as much for each track.

use std::ops::RangeInclusive;

use hashbrown::HashMap;
use winnable_core::{Attempt, Stop};
use winnable_rules::BigInt;

use super::{Automaton, DEAD, Numeration, Space};
use crate::linear::Var;

/// A track that is held within a range.
struct Fence {
    track: usize,
    /// The digits of the lower end and of the upper, least significant first.
    ends: [Vec<u8>; 2],
}

/// A state, and two bits for each fence: whether the digits so far are those of each end.
type Node = (u32, u32);

impl Space<'_> {
    /// The sum of the product of `factors` over the members within `ranges`; with no factor, their
    /// count. The variables that have a range must settle the others.
    pub fn sum_of_products(
        self,
        set: &Automaton,
        ranges: &[(Var, RangeInclusive<u64>)],
        factors: &[Var],
    ) -> Attempt<BigInt> {
        let track = |var: &Var| set.vars.binary_search(var).expect("the set has each variable");
        let fence = |(var, range): &(Var, RangeInclusive<u64>)| Fence {
            track: track(var),
            ends: [range.start(), range.end()]
                .map(|&end| self.numeration.digits(end.into()).to_vec()),
        };
        let fences: Vec<Fence> = ranges.iter().map(fence).collect();
        let factors: Vec<usize> = factors.iter().map(track).collect();
        let spell = |letter| (0..set.vars.len()).map(move |t| self.numeration.digit(letter, t));
        let letters: Vec<Vec<u8>> = (0..set.row(DEAD).len())
            .map(|letter| spell(letter).map(|digit| digit as u8).collect())
            .collect();
        let longest = fences.iter().map(|fence| fence.ends[1].len()).max().unwrap_or(0);
        let places = place_values(self.numeration, longest + self.lead(set, &fences, &letters)?);

        // For each subset of the factors, the sum over the paths of the product of what those have read.
        let mut moments = vec![BigInt::ZERO; 1 << factors.len()];
        let (none, bytes) = (moments.clone(), 128 * moments.len() as u64);
        moments[0] = 1.into();
        let mut paths = HashMap::<Node, _>::from([((set.start(), u32::MAX), moments)]);
        let mut held = self.work.budget().reservation("the paths of an automaton");
        for (place, worth) in places.iter().enumerate().rev() {
            let mut longer = HashMap::<Node, Vec<BigInt>>::new();
            for ((state, touching), moments) in paths {
                self.work.spend(letters.len())?;
                for (digits, &next) in letters.iter().zip(set.row(state)) {
                    let touching = (next != DEAD).then(|| pass(&fences, touching, place, digits));
                    let Some(touching) = touching.flatten() else { continue };
                    self.work.spend(24 << factors.len())?;
                    let mut moments = moments.clone();
                    for (factor, &track) in factors.iter().enumerate() {
                        add_to_factor(&mut moments, factor, &(worth * digits[track]));
                    }
                    let sums = longer.entry((next, touching)).or_insert_with(|| none.clone());
                    sums.iter_mut().zip(moments).for_each(|(sum, moment)| *sum += moment);
                }
                held.resize(held.bytes().max(2 * bytes * longer.len() as u64))?;
            }
            paths = longer;
        }
        let accepted = paths.into_iter().filter(|((state, _), _)| set.is_accepting(*state));
        Ok(accepted.filter_map(|(_, mut moments)| moments.pop()).sum())
    }

    /// How many more digits the other tracks may have than those with a fence.
    fn lead(self, set: &Automaton, fences: &[Fence], letters: &[Vec<u8>]) -> Attempt<usize> {
        let is_quiet =
            |&letter: &usize| fences.iter().all(|fence| letters[letter][fence.track] == 0);
        let quiet: Vec<usize> = (0..letters.len()).filter(is_quiet).collect();
        let mut states = vec![set.start()];
        for lead in 0..set.states() {
            self.work.spend(states.len() * quiet.len())?;
            let begun = &quiet[usize::from(lead == 0)..];
            let after = |&state: &u32| begun.iter().map(move |&letter| set.row(state)[letter]);
            states = states.iter().flat_map(after).filter(|&state| state != DEAD).collect();
            states.sort_unstable();
            states.dedup();
            if states.is_empty() {
                return Ok(lead);
            }
        }
        Err(Stop::declined("a term of the sum has no bound"))
    }
}

/// The ends that a path still touches after these digits. `None` if it has crossed one.
fn pass(fences: &[Fence], mut touching: u32, place: usize, digits: &[u8]) -> Option<u32> {
    for (index, fence) in fences.iter().enumerate() {
        for (side, end) in fence.ends.iter().enumerate() {
            let (bit, digit) = (1 << (2 * index + side), digits[fence.track]);
            let limit = end.get(place).copied().unwrap_or(0);
            if touching & bit != 0 && digit != limit && (digit > limit) == (side == 1) {
                return None;
            }
            // Nothing falls below 0.
            if digit != limit || (side == 0 && end.is_empty()) {
                touching &= !bit;
            }
        }
    }
    Some(touching)
}

/// The moments after `more` is added to one factor on every path.
fn add_to_factor(moments: &mut [BigInt], factor: usize, more: &BigInt) {
    for subset in (0..moments.len()).filter(|subset| subset >> factor & 1 == 1) {
        let gain = &moments[subset ^ 1 << factor] * more;
        moments[subset] += gain;
    }
}

fn place_values(numeration: Numeration, count: usize) -> Vec<BigInt> {
    let next = |(place, lower): &(BigInt, BigInt)| match numeration {
        Numeration::Base(base) => Some((place * base, BigInt::ZERO)),
        Numeration::Metallic(a) => Some((place * a + lower, place.clone())),
    };
    let pairs = std::iter::successors(Some((1.into(), 1.into())), next);
    pairs.map(|(place, _)| place).take(count).collect()
}
