//! Finds the conjunction of literals that covers the most wanted samples and no unwanted one.
//!
//! It is a beam search, led by the gain in information as in Quinlan's FOIL.

use hashbrown::HashSet;
use winnable_core::Attempt;

use super::formula::{Atom, Literal};
use crate::work::Work;

const BEAM: usize = 4;
const MOST_LITERALS: usize = 4;

/// A set of samples.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub fn of<T>(samples: &[T], test: impl Fn(&T) -> bool) -> Self {
        let word =
            |chunk: &[T]| chunk.iter().rev().fold(0, |word, it| word << 1 | u64::from(test(it)));
        Self(samples.chunks(64).map(word).collect())
    }

    pub fn contains(&self, sample: usize) -> bool {
        self.0[sample / 64] >> (sample % 64) & 1 == 1
    }

    pub fn count(&self) -> u32 {
        self.common(self)
    }

    pub fn common(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones()).sum()
    }

    /// Those that are in `other` too, or else those that are not.
    pub fn narrowed(&self, other: &Self, is_in: bool) -> Self {
        let flip = if is_in { 0 } else { u64::MAX };
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & (b ^ flip)).collect())
    }
}

/// Atoms that differ on the samples, the simplest first.
#[derive(Default)]
pub(super) struct Atoms {
    pub all: Vec<(Atom, Bits)>,
    seen: HashSet<Bits>,
}

/// Each literal is the index of an atom, and whether it holds.
#[derive(Clone)]
pub(super) struct Conjunction {
    pub literals: Vec<(usize, bool)>,
    pub covered: Bits,
    unwanted: Bits,
}

impl Atoms {
    pub fn add(&mut self, atom: Atom, holds: Bits) {
        if holds.count() > 0 && self.seen.insert(holds.clone()) {
            self.all.push((atom, holds));
        }
    }

    pub fn literals(&self, conjunction: &Conjunction) -> Vec<Literal> {
        let literal =
            |&(index, holds): &(usize, bool)| Literal { atom: self.all[index].0.clone(), holds };
        conjunction.literals.iter().map(literal).collect()
    }

    /// `None` unless one covers more than `to_beat`. `may_add` says if an atom may join some literals.
    pub fn best(
        &self,
        (wanted, unwanted): (Bits, Bits),
        mut to_beat: u32,
        may_add: impl Fn(&[(usize, bool)], usize) -> bool,
        work: &Work,
    ) -> Attempt<Option<Conjunction>> {
        let all = Conjunction { literals: Vec::new(), covered: wanted, unwanted };
        if all.unwanted.count() == 0 {
            return Ok(Some(all).filter(|all| all.covered.count() > to_beat));
        }
        let purity = |good: u32, bad: u32| (f64::from(good) / f64::from(good + bad)).ln();
        let at_first = purity(all.covered.count(), all.unwanted.count());
        let (mut beam, mut best) = (vec![all.clone()], None);
        for _ in 0..MOST_LITERALS {
            let mut open = Vec::new();
            for (parent, so_far) in beam.iter().enumerate() {
                work.spend(self.all.len() * (so_far.covered.0.len() + 4))?;
                let (good, bad) = (so_far.covered.count(), so_far.unwanted.count());
                for (index, (_, holds)) in self.all.iter().enumerate() {
                    if good <= to_beat || !may_add(&so_far.literals, index) {
                        continue;
                    }
                    let (kept, met) = (so_far.covered.common(holds), so_far.unwanted.common(holds));
                    for (holds, kept, met) in [(true, kept, met), (false, good - kept, bad - met)] {
                        if kept > to_beat && met == 0 {
                            (to_beat, best) = (kept, Some(self.with(so_far, (index, holds))));
                        } else if kept > to_beat && met < bad {
                            let gain = f64::from(kept) * (purity(kept, met) - at_first);
                            open.push((gain, kept, parent, (index, holds)));
                        }
                    }
                }
            }
            open.retain(|it| it.1 > to_beat);
            open.sort_by(|a, b| b.0.total_cmp(&a.0));
            open.dedup_by(|a, b| a.0 == b.0 && a.1 == b.1);
            beam = open
                .iter()
                .take(BEAM)
                .map(|&(_, _, parent, literal)| self.with(&beam[parent], literal))
                .collect();
        }
        Ok(best.map(|best| self.shortened(&all, best)))
    }

    fn with(&self, so_far: &Conjunction, (index, holds): (usize, bool)) -> Conjunction {
        let atom = &self.all[index].1;
        Conjunction {
            literals: [&so_far.literals[..], &[(index, holds)]].concat(),
            covered: so_far.covered.narrowed(atom, holds),
            unwanted: so_far.unwanted.narrowed(atom, holds),
        }
    }

    /// Drops the literals that later ones have made needless.
    fn shortened(&self, all: &Conjunction, mut best: Conjunction) -> Conjunction {
        for dropped in best.literals.clone() {
            let others = best.literals.iter().filter(|&&literal| literal != dropped);
            let shorter = others.fold(all.clone(), |so_far, &literal| self.with(&so_far, literal));
            if shorter.unwanted.count() == 0 {
                best = shorter;
            }
        }
        best
    }
}
