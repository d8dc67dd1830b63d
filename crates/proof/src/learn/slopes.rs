//! Grundy values of one heap that grow at a steady rate in each residue class, as in Lasker's Nim.
//!
//! A few dozen heaps show such a pattern, which matters where a heap has many ways to split.

use winnable_core::{Attempt, ValueKind};

use super::Learner;
use super::table::LabelTable;
use crate::automaton::{Relation, Space};
use crate::kernel::Values;
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};

const MOST_HEAPS: usize = 200;

/// How many heaps are solved.
pub(crate) struct Slopes(usize);

impl Slopes {
    pub fn new() -> Self {
        Self(24)
    }
}

/// The least start and period from which each class is a line that does not fall, if the values
/// show three heaps of each and at least half of them are on those lines.
fn fit(values: &[i64]) -> Option<(usize, usize)> {
    (1..=values.len() / 3).find_map(|period| {
        let is_off = |&heap: &usize| {
            let [a, b, c] = [0, 1, 2].map(|step| values[heap + step * period]);
            b < a || c - b != b - a
        };
        let start = (0..values.len() - 2 * period).rfind(is_off).map_or(0, |last| last + 1);
        (start + (3 * period).max(values.len() / 2) <= values.len()).then_some((start, period))
    })
}

fn graph(values: &[i64], (start, period): (usize, usize)) -> Formula {
    Formula::any((0..start + period).map(|heap| {
        let past = Linear::from(Var::track(0)).offset(-(heap as i128));
        let gain = Linear::from(Var::VALUE).offset((-values[heap]).into());
        if heap < start {
            return past.is(Relation::Zero).and(&gain.is(Relation::Zero));
        }
        let (rise, run) = ((values[heap + period] - values[heap]).into(), period as i128);
        let is_in_class = past.is(Relation::NotNegative).and(&past.is(Relation::MultipleOf(run)));
        is_in_class.and(&gain.times(run).equals(&past.times(rise)))
    }))
}

impl Learner for Slopes {
    fn guess(&mut self, space: Space, table: &mut LabelTable) -> Attempt<Option<Vec<Values>>> {
        let regions = &table.closed.regions;
        if table.goal != ValueKind::Grundy || regions.iter().any(|it| it.points.vars().len() != 1) {
            return Ok(None);
        }
        let (regions, mut guess) = (regions.len(), Vec::new());
        while guess.len() < regions && self.0 <= MOST_HEAPS {
            let label = |heap| table.label(guess.len(), &[heap]).map(i64::from);
            let values = (0..self.0 as u64).map(label).collect::<Attempt<Vec<_>>>()?;
            let Some(lines) = fit(&values) else {
                self.0 += self.0 / 2;
                continue;
            };
            let vars = [Var::track(0), Var::VALUE];
            let graph = Logic::default().solutions(space, &graph(&values, lines), &vars)?;
            guess.push(Values::of_grundy(space, graph)?);
        }
        Ok((guess.len() == regions).then_some(guess))
    }

    fn refute(&mut self, _: usize, point: &[u64]) {
        self.0 = (self.0 + self.0 / 2).max(point[0].min(MOST_HEAPS as u64) as usize + 1);
    }
}
