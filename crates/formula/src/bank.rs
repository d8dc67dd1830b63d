//! Every cheap term, with its values on the rows that are being fitted.
//!
//! Terms are built bottom up, cheapest first. One whose values equal those of an earlier term is
//! dropped, along with everything that would have been built on it. The cost is a few passes over
//! the rows for each term kept.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashSet;
use winnable_core::{Budget, Meter, Reservation, Result};

use crate::grammar::{NAME, binary_shapes, suits_counts, unary_shapes};
use crate::magnitude::Magnitude;
use crate::samples::Samples;
use crate::term::{Cost, Priced, Term};

/// Stands for the value of a term where Python would fail.
pub(crate) const UNDEFINED: i64 = i64::MIN;
const DEAREST_BUILT: Cost = 18;
/// What a shape costs extra on top of another. Long chains are mostly tricks that fit by chance.
const CHAINED: Cost = 2;

pub(crate) struct Bank {
    /// Cheapest first.
    pub terms: Vec<Priced>,
    /// The values of each term in turn.
    values: Vec<i64>,
    rows: usize,
    _memory: Reservation,
}

/// What a bank is built from.
pub(crate) struct Recipe<'a> {
    pub samples: &'a Samples,
    pub rows: &'a [usize],
    /// Cheapest first.
    pub seeds: &'a [Priced],
    /// How many terms to build, besides the seeds.
    pub size: usize,
    pub provable_only: bool,
}

impl Bank {
    pub fn new(recipe: &Recipe, budget: &Budget) -> Result<Self> {
        let cells = (recipe.size + recipe.seeds.len()) * recipe.rows.len();
        let memory = budget.reserve((cells * size_of::<i64>()) as u64, "the terms of formulas")?;
        let values = Vec::with_capacity(cells);
        let bank = Self { terms: Vec::new(), values, rows: recipe.rows.len(), _memory: memory };
        let (seen, built) = Default::default();
        let mut builder =
            Builder { bank, recipe, seen, built, room: recipe.size, meter: budget.meter() };
        builder.build()?;
        Ok(builder.bank)
    }

    #[inline]
    pub fn values(&self, term: usize) -> &[i64] {
        &self.values[term * self.rows..][..self.rows]
    }

    /// How many of the first `most` terms cost less than `cost`.
    pub fn cheaper_than(&self, cost: Cost, most: usize) -> usize {
        self.terms.partition_point(|term| term.cost < cost).min(most)
    }

    fn costing(&self, cost: Cost) -> Range<usize> {
        self.cheaper_than(cost, usize::MAX)..self.cheaper_than(cost + 1, usize::MAX)
    }
}

struct Builder<'a> {
    bank: Bank,
    recipe: &'a Recipe<'a>,
    /// A hash of each column. A collision would lose a term, and never admit a wrong formula.
    seen: HashSet<u64>,
    /// For each term, whether it was built and is no seed.
    built: Vec<bool>,
    room: usize,
    meter: Meter,
}

impl Builder<'_> {
    fn build(&mut self) -> Result<()> {
        let (unary, binary) = (unary_shapes(), binary_shapes());
        let mut seeds = self.recipe.seeds.iter().peekable();
        for cost in NAME..=DEAREST_BUILT {
            while let Some(seed) = seeds.next_if(|seed| seed.cost <= cost) {
                self.add_seed(seed)?;
            }
            for shape in unary.iter().filter(|shape| shape.cost < cost) {
                self.apply_to_each(shape, cost)?;
            }
            for (shape, ordered) in binary.iter().filter(|(shape, _)| shape.cost < cost) {
                self.apply_to_pairs(shape, *ordered, cost)?;
            }
        }
        seeds.try_for_each(|seed| self.add_seed(seed))
    }

    fn apply_to_each(&mut self, shape: &Priced, cost: Cost) -> Result<()> {
        for (extra, built) in [(0, false), (CHAINED, true)] {
            for argument in self.bank.costing(cost.saturating_sub(shape.cost + extra)) {
                if self.built[argument] == built {
                    self.apply(&shape.term, &[argument], cost)?;
                }
            }
        }
        Ok(())
    }

    fn apply_to_pairs(&mut self, shape: &Priced, ordered: bool, cost: Cost) -> Result<()> {
        for left in 0..self.bank.cheaper_than(cost - shape.cost, usize::MAX) {
            let rights = self.bank.costing(cost - shape.cost - self.bank.terms[left].cost);
            for right in rights.filter(|&right| left < right || ordered && left != right) {
                if self.room == 0 {
                    return Ok(());
                }
                self.apply(&shape.term, &[left, right], cost)?;
            }
        }
        Ok(())
    }

    fn add_seed(&mut self, seed: &Priced) -> Result<()> {
        if self.admits(&seed.term) {
            let Recipe { samples, rows, .. } = *self.recipe;
            self.meter.tick(20 * rows.len() as u64)?;
            let value = |&row: &usize| seed.term.value(&samples.rows[row]).unwrap_or(UNDEFINED);
            self.keep(seed.clone(), &rows.iter().map(value).collect::<Vec<_>>());
            self.built.resize(self.bank.terms.len(), false);
        }
        Ok(())
    }

    fn apply(&mut self, shape: &Term, arguments: &[usize], cost: Cost) -> Result<()> {
        if self.room == 0 {
            return Ok(());
        }
        let terms: Vec<_> = arguments.iter().map(|&i| self.bank.terms[i].term.clone()).collect();
        let holds = |test: &dyn Fn(&Term) -> bool| terms.iter().any(|term| term.any(test));
        let is_plain =
            !holds(&Term::is_count) || suits_counts(shape) && !holds(&Term::is_residue_of_count);
        let term = shape.applied_to(&terms);
        if is_plain && !terms.iter().any(Term::is_truth) && self.admits(&term) {
            self.meter.tick(self.bank.rows as u64)?;
            let column = self.column(shape, arguments);
            self.room -= usize::from(self.keep(term.at(cost), &column));
            self.built.resize(self.bank.terms.len(), true);
        }
        Ok(())
    }

    fn admits(&self, term: &Term) -> bool {
        (!self.recipe.provable_only || term.is_provable(&self.recipe.samples.names))
            && Magnitude::of(term, &self.recipe.samples.names).fits_128_bits()
    }

    /// Evaluates a shape a whole column at a time.
    fn column(&self, shape: &Term, arguments: &[usize]) -> Vec<i64> {
        let defined = |value: i64| (value != UNDEFINED).then_some(value);
        match shape {
            Term::Name(name) => self.bank.values(arguments[*name]).to_vec(),
            Term::Int(int) => vec![*int; self.bank.rows],
            Term::Unary(op, inner) => {
                let apply = |x| defined(x).and_then(|x| op.apply(x)).unwrap_or(UNDEFINED);
                self.column(inner, arguments).into_iter().map(apply).collect()
            }
            Term::Binary(op, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.column(side, arguments));
                let apply = |(x, y)| op.apply(defined(x)?, defined(y)?);
                left.into_iter().zip(right).map(|pair| apply(pair).unwrap_or(UNDEFINED)).collect()
            }
            _ => unreachable!("shapes are made of operators"),
        }
    }

    /// Keeps a term if it is new, not constant, and defined on most rows.
    fn keep(&mut self, term: Priced, column: &[i64]) -> bool {
        let mut defined = column.iter().filter(|&&value| value != UNDEFINED);
        let useful = 2 * defined.clone().count() > column.len()
            && defined.next().is_some_and(|first| defined.any(|value| value != first));
        let kept = useful && self.seen.insert(FixedState::default().hash_one(column));
        if kept {
            self.bank.terms.push(term);
            self.bank.values.extend_from_slice(column);
        }
        kept
    }
}
