//! Losses that lie along a few rays in the plane.
//!
//! A slope such as 13/35 shows after a few steps, but its automaton has hundreds of states, which
//! only a table with sides of many thousands could tell apart.

use hashbrown::HashSet;

use winnable_core::{Attempt, ValueKind};

use super::Learner;
use super::grid::coordinates;
use super::table::{DRAW, LOSS, LabelTable};
use crate::automaton::{Relation, Space};
use crate::kernel::Values;
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};

const LARGEST_SIDE: usize = 512;

/// A ray is believed if this many of its points are in the table.
const FEWEST_POINTS: usize = 4;

const MOST_RAYS: usize = 200;

/// With more slopes than this, the rays are a coincidence.
const MOST_STEPS: usize = 6;

type Vector = [u64; 2];

/// The side of the square that is solved.
pub(crate) struct Rays(usize);

impl Rays {
    pub fn new() -> Self {
        Self(32)
    }

    /// Rays, as a step and the starts that share it, that cover just the losses in the square.
    fn cover(&self, losses: &[Vector]) -> Option<Vec<(Vector, Vec<Vector>)>> {
        let side = self.0 as u64;
        let all: HashSet<Vector> = losses.iter().copied().collect();
        let ray = |start: Vector, step: Vector| {
            (0..)
                .map(move |n| [0, 1].map(|i| start[i] + n * step[i]))
                .take_while(|point| point[0].max(point[1]) < side)
        };
        let (mut covered, mut rays) = (HashSet::new(), Vec::<(Vector, Vec<Vector>)>::new());
        for (index, &start) in losses.iter().enumerate() {
            if covered.contains(&start) {
                continue;
            }
            let fits = |&step: &Vector| {
                step != [0, 0]
                    && ray(start, step).all(|point| all.contains(&point))
                    && ray(start, step).count() >= FEWEST_POINTS
            };
            let later = losses[index..].iter().filter_map(|next| {
                Some([next[0].checked_sub(start[0])?, next[1].checked_sub(start[1])?])
            });
            let step = rays.iter().map(|ray| ray.0).chain(later).find(fits);
            // A point near the origin may be on no ray.
            let step = step.or((4 * start[0].max(start[1]) < side).then_some([0, 0]))?;
            covered.extend(ray(start, step).take(self.0));
            match rays.iter_mut().find(|ray| ray.0 == step) {
                Some(ray) => ray.1.push(start),
                None => rays.push((step, vec![start])),
            }
            if rays.len() > MOST_STEPS
                || rays.iter().map(|ray| ray.1.len()).sum::<usize>() > MOST_RAYS
            {
                return None;
            }
        }
        Some(rays)
    }

    fn guess_region(
        &self,
        space: Space,
        table: &mut LabelTable,
        region: usize,
    ) -> Attempt<Option<Values>> {
        let tracks = table.closed.regions[region].mode.tracks();
        let (sides, mut losses) = (vec![self.0; tracks.len()], Vec::new());
        for cell in 0..sides.iter().product() {
            let point = coordinates(cell, &sides);
            match table.label(region, &point)? {
                LOSS => losses.push([0, 1].map(|axis| point.get(axis).copied().unwrap_or(0))),
                DRAW => return Ok(None),
                _ => {}
            }
        }
        losses.sort_by_key(|point| point[0] + point[1]);
        let Some(rays) = self.cover(&losses) else { return Ok(None) };
        let mut logic = Logic::default();
        let formula =
            Formula::any(rays.iter().flat_map(|(step, starts)| {
                starts.iter().map(|&start| on_ray(&tracks, start, *step))
            }));
        Values::without_draws(space, logic.solutions(space, &formula, &tracks)?).map(Some)
    }
}

/// The point is `start` plus a multiple of `step`.
fn on_ray(tracks: &[Var], start: Vector, step: Vector) -> Formula {
    let offset = |axis: usize| {
        tracks
            .get(axis)
            .map_or_else(Linear::default, |&var| var.into())
            .offset(-i128::from(start[axis]))
    };
    let [x, y] = [0, 1].map(offset);
    let [across, up] = step.map(i128::from);
    let along = |form: &Linear, step: i128| match step {
        0 => form.equals(&0.into()),
        _ => Linear::default().at_most(form).and(&form.is(Relation::MultipleOf(step))),
    };
    Formula::all([x.times(up).equals(&y.times(across)), along(&y, up), along(&x, across)])
}

impl Learner for Rays {
    fn guess(&mut self, space: Space, table: &mut LabelTable) -> Attempt<Option<Vec<Values>>> {
        let widest = table.closed.regions.iter().map(|region| region.points.vars().len()).max();
        while table.goal == ValueKind::Outcome && widest == Some(2) && self.0 <= LARGEST_SIDE {
            let regions = 0..table.closed.regions.len();
            let guess: Option<Vec<_>> = regions
                .map(|region| self.guess_region(space, table, region))
                .collect::<Attempt<_>>()?;
            if guess.is_some() {
                return Ok(guess);
            }
            self.0 *= 2;
        }
        Ok(None)
    }

    fn refute(&mut self, _: usize, _: &[u64]) {
        self.0 *= 2;
    }
}
