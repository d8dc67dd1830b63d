//! Random and extreme points of a rules file's ranges, as large as can be answered.
//!
//! A random position is nearly always won, and a program that prints "win" would pass. So some
//! points are walked along winning moves to a lost one. And a formula that is slightly off is wrong
//! only where the outcome changes, so such places are found by bisection.

use fastrand::Rng;
use winnable_api::limits::SECOND;
use winnable_api::table::Region;
use winnable_core::{Allowance, ErrorKind, Outcome, Result};

use super::{Point, RulesInputs, ranks};
use crate::stress::Caveat;

/// Ranges with more rows than 2 to this power are worth a proof.
const BITS_TO_PROVE: u32 = 20;
const STEPS_TO_PROVE: u64 = 15 * SECOND;
/// A size is within reach if this many of its points are answered in this many steps.
const PROBES: usize = 32;
const STEPS_TO_PROBE: u64 = 4 * SECOND;
const BITS_PER_STEP: usize = 2;
const DRAWS_PER_POINT: usize = 50;

impl RulesInputs<'_> {
    pub(super) fn draw(&mut self, count: usize, rng: &mut Rng) -> Result<Vec<Point>> {
        let least = self.seen.iter().map(|point| ranks::bits(point)).max().unwrap_or(0);
        let most = self.reach(least)?;
        let (mut points, mut moves, mut bisected) = (Vec::new(), 0, 0);
        let mut latest = [None, None];
        for point in ranks::extremes(&ranks::within(&self.tops, most), count.div_ceil(4)) {
            self.offer(point, &mut points)?;
        }
        for draw in 0..count.saturating_mul(DRAWS_PER_POINT) {
            if points.len() >= count {
                break;
            }
            self.referees.region.budget.progress(
                "inputs solved",
                points.len() as u64,
                Some(count as u64),
            )?;
            // The last fifth have the full size, and repeated draws hasten the climb.
            let stage = (points.len().max(draw / 4) * 5 / 4).min(count);
            let bits = least + ((most - least) as usize * stage).div_ceil(count) as u32;
            let mut point = ranks::random(&ranks::within(&self.tops, bits), rng);
            // Finding a move in a proof costs far more than reading off a value.
            if 3 * moves <= points.len() && self.keeps(&point)? {
                point = self.lost_after(point, most, &mut moves)?;
            }
            self.offer(point.clone(), &mut points)?;
            if !self.referees.region.layout.listed && self.keeps(&point)? {
                let wins = usize::from(self.outcome(&point)? == Outcome::Win);
                latest[wins] = Some(point.clone());
                if 6 * bisected <= points.len()
                    && let Some(other) = latest[1 - wins].clone()
                {
                    bisected += 1;
                    for beside in self.at_a_change(point, other, most, rng)? {
                        self.offer(beside, &mut points)?;
                    }
                }
            }
        }
        points.truncate(count);
        points.sort_by_key(|point| ranks::size(point));
        Ok(points)
    }

    fn outcome(&mut self, point: &[u64]) -> Result<Outcome> {
        self.ask(point, |mut referee, _| referee.outcome())
    }

    /// Two adjacent points between these that have different outcomes, and a neighbour of theirs.
    fn at_a_change(
        &mut self,
        mut near: Point,
        mut far: Point,
        bits: u32,
        rng: &mut Rng,
    ) -> Result<Vec<Point>> {
        // Each other choice of constants would be solved afresh.
        let Region { layout, reading, .. } = &self.referees.region;
        let fields = layout.axes.partition_point(|axis| axis.column < reading.names.len());
        far[fields..].copy_from_slice(&near[fields..]);
        let outcome = self.outcome(&near)?;
        if !self.keeps(&far)? || self.outcome(&far)? == outcome {
            return Ok(Vec::new());
        }
        while near.iter().zip(&far).any(|(one, other)| one.abs_diff(*other) > 1) {
            let middle: Point =
                near.iter().zip(&far).map(|(one, other)| one.midpoint(*other)).collect();
            if !self.keeps(&middle)? {
                return Ok(Vec::new());
            }
            let end = if self.outcome(&middle)? == outcome { &mut near } else { &mut far };
            *end = middle;
        }
        let (mut beside, axis) = (near.clone(), rng.usize(..fields));
        let top = ranks::within(&self.tops, bits)[axis];
        beside[axis] = beside[axis].saturating_add_signed(if rng.bool() { 1 } else { -1 }).min(top);
        Ok(vec![near, far, beside])
    }

    fn offer(&mut self, point: Point, points: &mut Vec<Point>) -> Result<()> {
        if !self.seen.contains(&point) && self.keeps(&point)? {
            self.seen.insert(point.clone());
            points.push(point);
        }
        Ok(())
    }

    /// How many bits the ranks of a point may have, for it to be answered in good time.
    fn reach(&mut self, least: u32) -> Result<u32> {
        let (tops, all) = (self.tops.clone(), ranks::bits(&self.tops));
        if tops.iter().map(|&top| ranks::bits(&[top])).sum::<u32>() > BITS_TO_PROVE {
            // The top may be outside `--where`, and then its errors are of no account.
            self.within(STEPS_TO_PROVE, |inputs| {
                let proved = inputs.ask(&tops, |referee, _| referee.prove());
                proved.or_else(|error| if error.is_limit() { Err(error) } else { Ok(()) })
            })?;
        }
        let mut reached = least;
        for bits in (least..all).step_by(BITS_PER_STEP).skip(1).chain([all]) {
            if !self.within(STEPS_TO_PROBE, |inputs| inputs.probe(&ranks::within(&tops, bits)))? {
                let largest = self.referees.described(&self.row(&ranks::within(&tops, reached)));
                self.caveat = Some(Caveat::unreached(format!(
                    "Inputs stop at {largest}: larger ones take too long to search, and no proof \
                     was found."
                )));
                break;
            }
            reached = bits;
        }
        Ok(reached)
    }

    fn probe(&mut self, tops: &[u64]) -> Result<()> {
        let mut rng = Rng::with_seed(0);
        let random = std::iter::repeat_with(|| ranks::random(tops, &mut rng));
        for point in ranks::extremes(tops, PROBES / 2).into_iter().chain(random).take(PROBES) {
            if self.keeps(&point)? {
                self.outcome(&point)?;
            }
        }
        Ok(())
    }

    /// Whether some work ends within a number of steps, and within the memory limit.
    fn within(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let budget = self.referees.region.budget;
        match budget.within(Allowance::at_most(steps, 0.4), || work(self)) {
            Err(limit) if limit.kind() == ErrorKind::MemoryLimit => Ok(false),
            done => done.map(|done| done.is_some()),
        }
    }

    /// Follows winning moves for as long as they lead to points that are inputs too, and counts them.
    ///
    /// With a `start`, the first fields are tried as its inputs. That is only a guess, and may
    /// take many steps to reach a loss, but every point is solved in its own right.
    fn lost_after(&mut self, mut point: Point, bits: u32, moves: &mut usize) -> Result<Point> {
        let steps = if self.referees.region.reading.uses_start { 64 } else { 1 };
        for _ in 0..steps {
            if self.referees.region.layout.listed || self.outcome(&point)? != Outcome::Win {
                break;
            }
            *moves += 1;
            let fields = self.ask(&point, |referee, _| referee.after_winning_move())?;
            let names = self.referees.region.reading.names.len();
            let axes = self.referees.region.layout.axes.iter().zip(&point);
            let next = axes.map(|(axis, &rank)| match axis.column {
                column if column < names => {
                    ranks::rank(&axis.range, fields.as_ref()?.get(column)?.as_int()?)
                }
                _ => Some(rank),
            });
            match next.collect::<Option<Point>>() {
                Some(next)
                    if next != point && ranks::bits(&next) <= bits && self.keeps(&next)? =>
                {
                    point = next
                }
                _ => break,
            }
        }
        Ok(point)
    }
}
