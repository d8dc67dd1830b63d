//! Folds over the items of a tuple, and the sets of totals that items can add up to.

use num_integer::lcm;
use smallvec::SmallVec;
use winnable_core::{Attempt, Stop};

use super::function::{Function, holds};
use crate::automaton::{Automaton, Space};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};
use crate::monoid::Monoid;

/// A closure may take this many rounds, and one more for each value of a count.
const MOST_ROUNDS: u64 = 24;

/// The variables of a term, in their order.
pub(super) fn item() -> Var {
    Var::track(0)
}

pub(super) fn choice() -> Var {
    Var::next_track(Var::MOST_TRACKS - 1)
}

pub(super) const TERM: Var = Var::VALUE;

/// The total of a fold.
pub(super) fn total(fold: usize) -> Var {
    Var::unreserved(3 * fold as u32)
}

/// Its neighbour, so that renaming one to the other costs nothing.
fn next_total(fold: usize) -> Var {
    Var::unreserved(3 * fold as u32 + 1)
}

/// The total over the whole tuple, while [`total`] is over some of it.
pub(super) fn grand_total(fold: usize) -> Var {
    Var::unreserved(3 * fold as u32 + 2)
}

/// The position's Grundy value, or else 0 for a loss and 1 for a win. It follows every total.
pub(super) fn worth() -> Var {
    Var::unreserved(1 << 16)
}

/// One number for each fold.
pub(super) type Totals = SmallVec<[u64; 6]>;

#[derive(Clone, Default)]
pub(super) struct Summary {
    pub folds: Vec<Fold>,
}

/// An item's index and the tuple's length. Only their remainders matter.
#[derive(Clone, Copy, Default)]
pub(super) struct Class {
    pub index: usize,
    pub length: usize,
}

impl Class {
    pub fn after(self, items: usize) -> Self {
        Self { index: self.index + items, ..self }
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Fold {
    pub monoid: Monoid,
    period: usize,
    /// For each remainder of the length, and then of the index: over some of the variables of a term.
    pub terms: Vec<Automaton>,
    /// Each with the total before and after in place of the term, unless that is always 0.
    steps: Vec<Option<Automaton>>,
}

/// The set where a formula with no defined variable holds.
pub(super) fn set_of(space: Space, formula: &Formula) -> Attempt<Automaton> {
    Logic::default().automaton(space, formula)
}

/// Where each variable is at least this.
pub(super) fn at_least(space: Space, least: u8, vars: &[Var]) -> Attempt<Automaton> {
    let bounds = vars.iter().map(|&var| Linear::from(i64::from(least)).at_most(&var.into()));
    set_of(space, &Formula::all(bounds))
}

pub(super) fn renamed(space: Space, set: &Automaton, pairs: &[(Var, Var)]) -> Attempt<Automaton> {
    let new = |old: &Var| pairs.iter().find(|pair| pair.0 == *old).map_or(*old, |pair| pair.1);
    space.rename(set, &set.vars().iter().map(new).collect::<Vec<_>>())
}

pub(super) fn without(space: Space, set: &Automaton, vars: &[Var]) -> Attempt<Automaton> {
    let kept: Vec<_> = set.vars().iter().copied().filter(|var| !vars.contains(var)).collect();
    space.project(set, &kept)
}

/// The same set, without the tracks that make no difference.
pub(super) fn trimmed(space: Space, set: &Automaton) -> Attempt<Automaton> {
    let mut set = set.clone();
    for var in set.vars().to_vec() {
        let fewer = space.exists(&set, var)?;
        if space.minus(&fewer, &set)?.is_empty() {
            set = fewer;
        }
    }
    Ok(set)
}

pub(super) fn meets(space: Space, one: &Automaton, other: &Automaton) -> Attempt<bool> {
    Ok(!space.and(one, other)?.is_empty())
}

/// Whether a set holds these totals.
pub(super) fn has(set: &Automaton, totals: &[u64]) -> bool {
    holds(set, |var| (0..totals.len()).find(|&fold| total(fold) == var).map_or(0, |it| totals[it]))
}

impl Fold {
    pub fn new(space: Space, monoid: Monoid, terms: Vec<Automaton>) -> Attempt<Self> {
        let graph = set_of(space, &monoid.graph(space, [total(0), TERM, next_total(0)])?)?;
        let zero = space.number(TERM, 0)?;
        let step = |term: &Automaton| match *term == zero {
            true => Ok(None),
            false => space.exists(&space.and(term, &graph)?, TERM).map(Some),
        };
        let steps = terms.iter().map(step).collect::<Attempt<_>>()?;
        Ok(Self { monoid, period: terms.len().isqrt(), terms, steps })
    }

    /// Whether some item is in a set.
    pub fn any(space: Space, items: &Automaton) -> Attempt<Self> {
        let [no, yes] = [0, 1].map(|term| space.number(TERM, term));
        let term = space.or(&space.and(&yes?, items)?, &space.minus(&no?, items)?)?;
        Self::new(space, Monoid::Max, vec![trimmed(space, &term)?])
    }

    fn case(&self, Class { index, length }: Class) -> usize {
        length % self.period * self.period + index % self.period
    }
}

impl Summary {
    pub fn period(&self) -> usize {
        self.folds.iter().fold(1, |all, fold| lcm(all, fold.period))
    }

    pub fn vars(&self) -> Vec<Var> {
        (0..self.folds.len()).map(total).collect()
    }

    /// Takes in the folds of another summary, and gives sets over those as sets over these.
    pub fn absorb<const N: usize>(
        &mut self,
        space: Space,
        other: &Self,
        sets: [&Automaton; N],
    ) -> Attempt<[Automaton; N]> {
        let mut pairs: Vec<(Var, Var)> = Vec::new();
        for (old, fold) in other.folds.iter().enumerate() {
            let is_free = |new: usize| pairs.iter().all(|pair| pair.1 != total(new));
            let known = (0..self.folds.len()).find(|&new| self.folds[new] == *fold && is_free(new));
            pairs.push((total(old), total(known.unwrap_or(self.folds.len()))));
            self.folds.extend(known.is_none().then(|| fold.clone()));
        }
        let mut sets = sets.map(Automaton::clone);
        for set in &mut sets {
            *set = renamed(space, set, &pairs)?;
        }
        Ok(sets)
    }

    /// The totals of no items.
    pub fn zero(&self, space: Space) -> Attempt<Automaton> {
        let and = |all, var| space.and(&all, &space.number(var, 0)?);
        self.vars().into_iter().try_fold(space.constant(&[], true)?, and)
    }

    fn step(
        &self,
        space: Space,
        fold: usize,
        class: Class,
        var: Var,
    ) -> Attempt<Option<Automaton>> {
        let pairs = [(item(), var), (total(0), total(fold)), (next_total(0), next_total(fold))];
        let step = self.folds[fold].steps[self.folds[fold].case(class)].as_ref();
        step.map(|step| renamed(space, step, &pairs)).transpose()
    }

    /// What a set of totals becomes when the items in these variables are added. The first is of
    /// this class.
    pub fn push(
        &self,
        space: Space,
        set: &Automaton,
        first: Class,
        items: &[Var],
    ) -> Attempt<Automaton> {
        let mut set = set.clone();
        for (offset, &var) in items.iter().enumerate() {
            for fold in 0..self.folds.len() {
                if let Some(step) = self.step(space, fold, first.after(offset), var)? {
                    let pushed = space.exists(&space.and(&set, &step)?, total(fold))?;
                    set = renamed(space, &pushed, &[(next_total(fold), total(fold))])?;
                }
            }
        }
        Ok(set)
    }

    /// The totals that are in a set once the items in these variables are added.
    pub fn pull(
        &self,
        space: Space,
        set: &Automaton,
        first: Class,
        items: &[Var],
    ) -> Attempt<Automaton> {
        let mut set = set.clone();
        for (offset, &var) in items.iter().enumerate() {
            for fold in 0..self.folds.len() {
                if set.vars().contains(&total(fold))
                    && let Some(step) = self.step(space, fold, first.after(offset), var)?
                {
                    let after = renamed(space, &set, &[(total(fold), next_total(fold))])?;
                    set = space.exists(&space.and(&after, &step)?, next_total(fold))?;
                }
            }
        }
        Ok(set)
    }

    /// Adds any one item, with any choice, that the set allows.
    pub fn push_any(&self, space: Space, set: &Automaton, class: Class) -> Attempt<Automaton> {
        without(space, &self.push(space, set, class, &[item()])?, &[item(), choice()])
    }

    pub fn most_rounds(&self) -> usize {
        let values = |fold: &Fold| match fold.monoid {
            Monoid::Cycle { from, period } => from + period,
            _ => 0,
        };
        (MOST_ROUNDS + self.folds.iter().map(values).sum::<u64>()) as usize * self.period()
    }

    /// All that a set becomes by any number of steps, each of which adds one item, from the class
    /// `first` on. There is a set for each remainder of the next index.
    pub fn closure(
        &self,
        space: Space,
        set: Automaton,
        first: Class,
        mut step: impl FnMut(&Automaton, Class) -> Attempt<Automaton>,
    ) -> Attempt<Vec<Automaton>> {
        let period = self.period();
        let mut reached = vec![space.constant(&[], false)?; period];
        reached[first.index % period] = set;
        for class in (0..self.most_rounds()).map(|items| first.after(items)) {
            let found = step(&reached[class.index % period], class)?;
            let known = &mut reached[(class.index + 1) % period];
            if space.minus(&found, known)?.is_empty() {
                return Ok(reached);
            }
            *known = space.or(known, &found)?;
        }
        Err(Stop::declined("the totals that the items can add up to do not settle"))
    }

    /// The totals of the tuples that are not empty, and whose items and choices are in a set.
    pub fn reach(&self, space: Space, items: &Automaton) -> Attempt<Automaton> {
        let step = |set: &Automaton, class| self.push_any(space, &space.and(set, items)?, class);
        let mut all = space.constant(&[], false)?;
        for length in 0..self.period() {
            let first = Class { index: 0, length };
            let reached =
                self.closure(space, step(&self.zero(space)?, first)?, first.after(1), step)?;
            all = space.or(&all, &reached[length])?;
        }
        Ok(all)
    }

    /// `None` if a sum exceeds 64 bits.
    pub fn combine(&self, a: &[u64], b: &[u64]) -> Option<Totals> {
        self.folds
            .iter()
            .zip(a.iter().zip(b))
            .map(|(fold, (&a, &b))| fold.monoid.apply(a, b))
            .collect()
    }
}

/// Works out the totals of given items.
pub(super) struct Adder {
    pub summary: Summary,
    terms: Vec<Vec<Function>>,
}

impl Adder {
    pub fn new(space: Space, summary: &Summary) -> Attempt<Self> {
        let function = |term| Function::new(space, term, &[item()], TERM);
        let terms = summary.folds.iter().map(|fold| fold.terms.iter().map(function).collect());
        Ok(Self { terms: terms.collect::<Attempt<_>>()?, summary: summary.clone() })
    }

    /// `None` if a number exceeds 64 bits.
    #[inline]
    pub fn add(&self, totals: &mut [u64], class: Class, item: u64) -> Option<()> {
        for ((fold, terms), total) in self.summary.folds.iter().zip(&self.terms).zip(totals) {
            let term = &terms[if fold.period == 1 { 0 } else { fold.case(class) }];
            *total = fold.monoid.apply(*total, term.at(&[item])?)?;
        }
        Some(())
    }
}

pub(super) fn too_large() -> Stop {
    Stop::declined("a number is beyond 64 bits")
}
