//! Values that repeat along each axis, after a start that need not.
//!
//! Such a pattern shows in a table with sides of a few periods, long before a general learner
//! could tell apart all the residues that its automaton has to remember.

use winnable_core::{Attempt, Stop, ValueKind};

use super::Learner;
use super::table::{DRAW, LOSS, Label, LabelTable};
use crate::automaton::{Partial, Point, Space};
use crate::kernel::Values;
use crate::linear::Var;

const MOST_CELLS: usize = 1 << 22;

/// The labels in a box, with the first axis varying fastest.
pub(crate) struct Grid {
    pub sides: Vec<usize>,
    /// The last so many layers along each axis repeat for ever.
    pub periods: Vec<usize>,
    pub labels: Vec<Label>,
}

/// The digits of an index, in a mixed radix, lowest first.
pub(super) fn coordinates(mut index: usize, sides: &[usize]) -> Point {
    let mut take = |&side: &usize| {
        let digit = index % side;
        index /= side;
        digit as u64
    };
    sides.iter().map(&mut take).collect()
}

impl Grid {
    pub fn values(&self, space: Space, goal: ValueKind) -> Attempt<Values> {
        let (tracks, numeration) = (Var::tracks(self.sides.len()), space.numeration);
        // A state is two cells: the digits read so far, and what they are worth one place lower.
        let step = |(mut cell, mut lower): (usize, usize), letter: usize| {
            let (mut next, mut stride) = ((0, 0), 1);
            for (axis, (&side, &period)) in self.sides.iter().zip(&self.periods).enumerate() {
                let read = Partial { value: (cell % side) as i128, lower: (lower % side) as i128 };
                let read = numeration.append(read, numeration.digit(letter, axis) as i128);
                let fold = |int: i128| {
                    (int as usize)
                        .checked_sub(side)
                        .map_or(int as usize, |past| side - period + past % period)
                };
                next = (next.0 + stride * fold(read.value), next.1 + stride * fold(read.lower));
                (cell, lower, stride) = (cell / side, lower / side, stride * side);
            }
            next
        };
        if goal == ValueKind::Outcome {
            let labelled = |label| match self.labels.contains(&label) {
                true => space.build(
                    &tracks,
                    (0, 0),
                    |state, letter| Some(step(state, letter)),
                    |state| self.labels[state.0] == label,
                ),
                false => space.constant(&tracks, false),
            };
            return Ok(Values::of_outcomes(labelled(LOSS)?, labelled(DRAW)?));
        }
        let largest = self.labels.iter().copied().fold(0, Label::max).into();
        let with_value = |(state, value), letter| {
            let value = numeration.append(value, numeration.digit(letter, tracks.len()) as i128);
            (value.value <= largest).then(|| (step(state, letter), value))
        };
        let is_right =
            |(state, value): ((usize, usize), Partial)| value.value == self.labels[state.0].into();
        let vars = [&tracks[..], &[Var::VALUE]].concat();
        Values::of_grundy(space, space.build(&vars, Default::default(), with_value, is_right)?)
    }

    /// The labels in a box of one side, each of which stands for those beyond it.
    pub fn corner(table: &mut LabelTable, region: usize, side: usize) -> Attempt<Self> {
        let sides = vec![side; table.closed.regions[region].points.vars().len()];
        Ok(Self {
            labels: Self::solve(table, region, &sides)?,
            periods: vec![1; sides.len()],
            sides,
        })
    }

    fn solve(table: &mut LabelTable, region: usize, sides: &[usize]) -> Attempt<Vec<Label>> {
        let cells = sides
            .iter()
            .try_fold(1usize, |cells, &side| cells.checked_mul(side))
            .filter(|&cells| cells <= MOST_CELLS);
        let cells = cells.ok_or_else(|| Stop::declined("the values do not repeat"))?;
        (0..cells).map(|cell| table.label(region, &coordinates(cell, sides))).collect()
    }

    /// The least grid that explains the labels in a box, or else the axes along which it is too short.
    pub(super) fn fit(labels: &[Label], sides: &[usize]) -> Result<Self, Vec<usize>> {
        let (mut fits, mut stride) = (Vec::new(), 1);
        for &side in sides {
            let mut layers = vec![0u64; side];
            for (cell, &label) in labels.iter().enumerate() {
                let layer = &mut layers[cell / stride % side];
                *layer = (layer.rotate_left(7) ^ u64::from(label))
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .wrapping_add(1);
            }
            fits.push(shortest_repeat(&layers));
            stride *= side;
        }
        let Some((small, periods)) = fits.iter().copied().collect::<Option<(Vec<_>, Vec<_>)>>()
        else {
            return Err((0..sides.len()).filter(|&axis| fits[axis].is_none()).collect());
        };
        let label = |cell| {
            let point = coordinates(cell, &small);
            labels[point
                .iter()
                .zip(sides)
                .rev()
                .fold(0, |index, (&int, side)| index * side + int as usize)]
        };
        Ok(Self { labels: (0..small.iter().product()).map(label).collect(), sides: small, periods })
    }
}

/// The shortest start of a sequence whose end, repeated, gives the rest: its length and that
/// period. `None` unless the rest is a fair part of the sequence.
fn shortest_repeat(sequence: &[u64]) -> Option<(usize, usize)> {
    let back: Vec<u64> = sequence.iter().rev().copied().collect();
    // The longest border of each prefix, as in Knuth, Morris and Pratt's search.
    let mut borders = vec![0; back.len()];
    for end in 1..back.len() {
        let mut border = borders[end - 1];
        while border > 0 && back[border] != back[end] {
            border = borders[border - 1];
        }
        borders[end] = border + usize::from(back[border] == back[end]);
    }
    let (end, &border) = borders.iter().enumerate().rev().max_by_key(|&(_, border)| border)?;
    (3 * border >= back.len()).then_some((back.len() - border, end + 1 - border))
}

/// The sides of the box that each region is solved in.
pub(crate) struct Grids(Vec<Vec<usize>>);

impl Grids {
    pub fn new(table: &LabelTable) -> Self {
        let sides = |tracks| vec![if tracks <= 3 { 8 } else { 4 }; tracks];
        Self(table.closed.regions.iter().map(|region| sides(region.points.vars().len())).collect())
    }
}

impl Learner for Grids {
    fn guess(&mut self, space: Space, table: &mut LabelTable) -> Attempt<Option<Vec<Values>>> {
        let mut guess = Vec::new();
        for (region, sides) in self.0.iter_mut().enumerate() {
            let grid = loop {
                match Grid::fit(&Grid::solve(table, region, sides)?, sides) {
                    Ok(grid) => break grid,
                    Err(short) => short.into_iter().for_each(|axis| sides[axis] += sides[axis] / 2),
                }
            };
            guess.push(grid.values(space, table.goal)?);
        }
        Ok(Some(guess))
    }

    fn refute(&mut self, region: usize, point: &[u64]) {
        let is_inside = point.iter().zip(&self.0[region]).all(|(&int, &side)| int < side as u64);
        if is_inside {
            // Then a move leads out of some box.
            self.0.iter_mut().flatten().for_each(|side| *side += *side / 2);
        }
        for (side, &int) in
            self.0[region].iter_mut().zip(point).filter(|(side, int)| **int >= **side as u64)
        {
            *side = (int as usize + 1).max(*side + *side / 2);
        }
    }
}
