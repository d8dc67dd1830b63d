//! Tests formulas on the whole table, and tells a discovery from a mere fit.
//!
//! Any few rows can be fitted. A formula counts only if it is also right on the rows that the
//! search never saw, and if those were enough to catch it out: the longer the formula, the more of
//! them it must predict, and predicting the commonest label earns nothing.

use hashbrown::HashMap;
use winnable_core::{Meter, Result};

use crate::magnitude::Magnitude;
use crate::samples::Samples;
use crate::term::{Cost, Priced, Term};

/// No formula of the search costs this much.
const TOO_DEAR: Cost = 64;
const COST_PER_SURPRISE: Cost = 8;
const FEWEST_PREDICTED: usize = 8;
/// How many failures of one formula are fitted next time.
const FAILURES_KEPT: usize = 3;

pub(crate) struct Validator<'a> {
    samples: &'a Samples,
    /// What the evidence can bear out.
    ceiling: Cost,
    best: Option<Priced>,
    /// Rows at which some formula that fitted was wrong.
    pub failures: Vec<usize>,
}

impl<'a> Validator<'a> {
    pub fn new(samples: &'a Samples) -> Self {
        Self { samples, ceiling: TOO_DEAR, best: None, failures: Vec::new() }
    }

    /// Lowers the ceiling to what the rows outside `fitted` can bear out. Rare labels need no
    /// support if all of them lie at rows no larger than `small`.
    pub fn weigh_evidence(&mut self, fitted: &[usize], small: i64) {
        let Samples { labels, .. } = self.samples;
        let mut counts: HashMap<i64, usize> = HashMap::new();
        for &label in labels {
            *counts.entry(label).or_default() += 1;
        }
        let commonest = counts.iter().max_by_key(|&(&label, &count)| (count, label)).map(|c| *c.0);
        let rare = |row: &usize| Some(labels[*row]) != commonest;
        let predicted = labels.len() - fitted.len();
        let surprises =
            (0..labels.len()).filter(rare).count() - fitted.iter().copied().filter(rare).count();
        let exceptions_only =
            (0..labels.len()).filter(rare).all(|row| self.samples.size(row) <= small);
        let mut ceiling =
            if predicted < FEWEST_PREDICTED.max(fitted.len()) { 0 } else { 6 + predicted / 3 };
        if !exceptions_only {
            ceiling = ceiling.min(surprises * COST_PER_SURPRISE as usize);
        }
        self.ceiling = ceiling.min(TOO_DEAR as usize) as Cost;
    }

    /// What a formula must cost less than to be of interest.
    pub fn bound(&self) -> Cost {
        self.best.as_ref().map_or(self.ceiling, |best| best.cost.min(self.ceiling))
    }

    pub fn best(&self) -> Option<&Priced> {
        self.best.as_ref()
    }

    pub fn offer(&mut self, formula: Priced, meter: &mut Meter) -> Result<()> {
        let failures = self.failures_of(&formula.term, FAILURES_KEPT, meter)?;
        let printable = Magnitude::of(&formula.term, &self.samples.names).fits_128_bits();
        if failures.is_empty()
            && printable
            && self.best.as_ref().is_none_or(|best| formula.cost < best.cost)
        {
            self.best = Some(formula);
        }
        self.failures.extend(failures);
        Ok(())
    }

    /// The best formula, without the cases that it can do without.
    pub fn shortened_best(&self, meter: &mut Meter) -> Result<Option<Term>> {
        let Some(mut term) = self.best.as_ref().map(|best| best.term.clone()) else {
            return Ok(None);
        };
        'shorten: loop {
            for shorter in term.shortenings() {
                if self.failures_of(&shorter, 1, meter)?.is_empty() {
                    term = shorter;
                    continue 'shorten;
                }
            }
            return Ok(Some(term));
        }
    }

    fn failures_of(&self, term: &Term, most: usize, meter: &mut Meter) -> Result<Vec<usize>> {
        let mut failures = Vec::new();
        for (index, (row, &label)) in self.samples.rows.iter().zip(&self.samples.labels).enumerate()
        {
            meter.tick(20)?;
            if term.value(row) != Some(label) {
                failures.push(index);
                if failures.len() == most {
                    break;
                }
            }
        }
        Ok(failures)
    }
}
