//! Small positions under small parameters, solved by search. They only propose a formula.

use std::collections::BTreeSet;

use winnable_core::{Attempt, Stop, ValueKind};
use winnable_rules::Solver;

use super::formula::Piece;
use super::layout::Layout;
use crate::automaton::Space;
use crate::linear::Linear;

/// The greatest sum of the parameters that positions are solved under.
const WIDEST: i128 = 300;
/// How many choices of the other cells a period is looked for under.
const MOST_LINES: usize = 6;
/// About how many positions a piece's rules are fitted to.
const MOST_ROWS: usize = 5000;

/// One choice of the parameters, and how the values repeat under it.
pub(super) struct Slice {
    /// All but the parameters are 0.
    pub cells: Vec<i128>,
    pub period: i128,
    pub preperiod: i128,
}

/// The coordinates of a position, and its value.
pub(super) type Row = (Vec<i128>, i128);

pub(super) struct Sampler<'a> {
    layout: &'a Layout,
    solver: &'a mut dyn Solver,
    goal: ValueKind,
    space: Space<'a>,
    forms: Vec<Vec<Linear>>,
}

impl<'a> Sampler<'a> {
    pub fn new(
        layout: &'a Layout,
        solver: &'a mut dyn Solver,
        goal: ValueKind,
        space: Space<'a>,
    ) -> Self {
        let forms =
            (0..layout.closed.regions.len()).map(|region| layout.cells_in(region)).collect();
        Self { layout, solver, goal, space, forms }
    }

    /// The least choices of the parameters, and some that are spread further out.
    pub fn first_choices(&self) -> Attempt<Vec<Vec<i128>>> {
        let (least, spread, among) = match self.layout.parameters.len() {
            1 if self.layout.heaps.len() > 1 => (16, 0, 16),
            1 => (26, 0, 26),
            2 => (40, 40, 240),
            _ => (40, 60, 1500),
        };
        let mut all = BTreeSet::new();
        for (region, forms) in self.layout.closed.regions.iter().zip(&self.forms) {
            let parameters = self.layout.parameters.iter();
            let tracks: Vec<_> =
                parameters.flat_map(|&cell| forms[cell].terms()).map(|term| term.0).collect();
            for point in self.space.members(&self.space.project(&region.points, &tracks)?, among)?.0
            {
                let cells: Vec<_> =
                    forms.iter().map(|form| form.at(&tracks, &point).unwrap_or(0)).collect();
                let cells = self.choice_at(&cells);
                all.insert((width(&cells), cells));
            }
        }
        // Parameters that are tied to one another soon grow large.
        let widest = all.first().map_or(0, |first| first.0) + 40;
        let all = all
            .into_iter()
            .enumerate()
            .filter(|(rank, it)| *rank < 8 || it.0 <= widest)
            .map(|it| it.1);
        let mut all: Vec<_> = all.take(among).map(|(_, cells)| cells).collect();
        let further = all.split_off(least.min(all.len()));
        all.extend(scattered(further.len(), spread).map(|index| further[index].clone()));
        Ok(all)
    }

    /// The parameters of a position, with 0 for its other cells.
    pub fn choice_at(&self, cells: &[i128]) -> Vec<i128> {
        let own = |(cell, &int)| if self.layout.parameters.contains(&cell) { int } else { 0 };
        cells.iter().enumerate().map(own).collect()
    }

    /// `None` if the values show no period.
    pub fn slice(&mut self, cells: Vec<i128>) -> Attempt<Option<Slice>> {
        if width(&cells) > WIDEST {
            return Err(Stop::declined(
                "the values under small constants show no pattern for larger ones",
            ));
        }
        let mut found = None;
        for length in lengths(&cells) {
            found = if found.is_none() { self.repetition(&cells, length)? } else { found };
        }
        Ok(found.map(|(period, preperiod)| Slice { cells, period, preperiod }))
    }

    /// The least period that the first heights show, and its preperiod.
    fn repetition(&mut self, cells: &[i128], length: i128) -> Attempt<Option<(i128, i128)>> {
        let mut lines = Vec::new();
        for heap in &self.layout.heaps {
            let mut ranges = self.ranges(cells, 0..3);
            ranges[heap.cell] = vec![length];
            let bases = product(&ranges, 8 * MOST_LINES).filter(|base| self.is_taken_in(base));
            for mut at in bases.take(MOST_LINES).collect::<Vec<_>>() {
                let value = |height| {
                    at[heap.cell] = height;
                    self.value(&at)
                };
                lines.push((0..length).map(value).collect::<Attempt<Vec<_>>>()?);
            }
        }
        let length = length as usize;
        let repeat = |period: usize| {
            let differs = |&at: &usize| lines.iter().any(|line| line[at] != line[at + period]);
            let preperiod = (0..length - period).rfind(differs).map_or(0, |last| last + 1);
            (preperiod <= length / 2).then_some((period as i128, preperiod as i128))
        };
        Ok((1..=length / 4).find_map(repeat))
    }

    /// Positions that a piece does not reduce, and all on the lines through those in `suspects`.
    pub fn rows(
        &mut self,
        piece: &Piece,
        slices: &[&Slice],
        suspects: &[Vec<i128>],
    ) -> Attempt<Vec<Row>> {
        let mut points = BTreeSet::new();
        for Slice { cells, .. } in slices {
            let end = piece.preperiod.at(cells) + piece.period.at(cells);
            let below =
                self.forms.iter().flatten().any(|form| form.terms().iter().any(|term| term.1 < 0))
                    || self.layout.heaps.iter().any(|heap| heap.limit.is_some());
            let ranges = self.ranges(cells, if below { -3 } else { 0 }..end);
            let is_line = ranges.iter().filter(|range| range.len() > 2).count() <= 1;
            points.extend(product(
                &ranges,
                if is_line { MOST_ROWS } else { MOST_ROWS / slices.len() },
            ));
            for suspect in suspects.iter().filter(|suspect| self.choice_at(suspect) == *cells) {
                let at = piece.coordinates(&self.layout.heaps, suspect);
                for (cell, range) in ranges.iter().enumerate() {
                    points.extend(
                        range.iter().map(|&int| [&at[..cell], &[int], &at[cell + 1..]].concat()),
                    );
                }
                points.insert(at);
            }
        }
        let mut rows = Vec::new();
        for point in points {
            rows.extend(self.value(&point)?.map(|value| (point, value)));
        }
        Ok(rows)
    }

    /// The values to try for each coordinate.
    fn ranges(&self, choice: &[i128], heights: std::ops::Range<i128>) -> Vec<Vec<i128>> {
        let Layout { parameters, heaps, .. } = self.layout;
        let range = |cell: usize| {
            if heaps.iter().any(|heap| heap.cell == cell) {
                return heights.clone().collect();
            } else if parameters.contains(&cell)
                || heaps.iter().any(|heap| heap.limit == Some(cell))
            {
                return vec![choice[cell]];
            }
            let mut values = BTreeSet::new();
            for form in self.forms.iter().map(|forms| &forms[cell]) {
                let sign = form.terms().first().map_or(0, |term| term.1);
                values.extend((0..width(choice) + 3).map(|size| form.constant() + sign * size));
            }
            values.into_iter().collect()
        };
        (0..choice.len()).map(range).collect()
    }

    fn cells_for(&self, coordinates: &[i128]) -> Vec<i128> {
        let mut cells = coordinates.to_vec();
        for heap in &self.layout.heaps {
            if let Some(limit) = heap.limit {
                // One limit for all heights lets their searches share a table.
                cells[limit] = lengths(&self.choice_at(coordinates))[1] + 16;
                cells[heap.cell] = cells[limit] - coordinates[heap.cell];
            }
        }
        cells
    }

    fn is_taken_in(&self, coordinates: &[i128]) -> bool {
        self.layout.position(&self.forms, &self.cells_for(coordinates)).is_some()
    }

    fn value(&mut self, coordinates: &[i128]) -> Attempt<Option<i128>> {
        self.space.work.spend(60)?;
        let Some(position) = self.layout.position(&self.forms, &self.cells_for(coordinates)) else {
            return Ok(None);
        };
        let value = self.solver.evaluate(self.goal, &position)?;
        let grundy = value.grundy.filter(|_| self.goal == ValueKind::Grundy);
        Ok(Some(grundy.map_or(value.outcome as i128, i128::from)))
    }
}

/// How many heights a period is looked for in: at first, and then.
fn lengths(choice: &[i128]) -> [i128; 2] {
    [8, 24].map(|times| times * width(choice) + 48)
}

fn width(choice: &[i128]) -> i128 {
    choice.iter().map(|int| int.abs()).sum()
}

/// At most `most` different numbers below `count`, the first of them 0, with no pattern that the
/// values of a game would share.
fn scattered(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let golden = (count as f64 * 0.618) as usize;
    let stride =
        (golden.max(1)..).find(|&stride| num_integer::gcd(stride, count.max(1)) == 1).unwrap_or(1);
    (0..count.min(most)).map(move |index| (index as u128 * stride as u128 % count as u128) as usize)
}

/// At most `most` of the points with a coordinate from each range.
fn product(ranges: &[Vec<i128>], most: usize) -> impl Iterator<Item = Vec<i128>> {
    let count = ranges.iter().map(Vec::len).fold(1, usize::saturating_mul);
    scattered(count, most).map(|mut index| {
        let mut take = |range: &Vec<i128>| {
            let int = range[index % range.len()];
            index /= range.len();
            int
        };
        ranges.iter().map(&mut take).collect()
    })
}
