//! The values along a track, from the end where play stops, a whole stretch at a time.
//!
//! A survey bounds where the moves of a stretch lead. Some values are then sure to be among the
//! options of every position, and some only may be. If those that only may be make no difference, the
//! stretch has one value. So a run ends only where a target passes from one run to the next, and
//! moves such as `n // d` give some dozens of runs up to 10^18.
//!
//! Moves that go back a fixed distance, beside options that do not change, make each value the same
//! function of the few before it. The values then repeat, by [`Repetition::proved`], to the end of the
//! stretch. So a chain of forced or nearly forced moves costs no more for being long.
//!
//! A stretch doubles after a success and halves after a failure. A value is [`UNKNOWN`] if the rules
//! fail there, if a move goes the wrong way, or if any option's value is unknown.

use std::ops::{Range, RangeInclusive};

use winnable_core::{Attempt, Budget, Outcome, Repetition, Result, Stop, UniformMoves, ValueKind};

use super::pieces::Pieces;
use super::survey::{Survey, Surveyor, Target, Track};
use super::trace::N;
use crate::code::{Atom, Interval, Linear};

/// Outcomes as values. As with Grundy values, a move to 0 wins.
pub const LOSS: u64 = 0;
pub const WIN: u64 = 1;
pub const DRAW: u64 = 2;
const UNKNOWN: u64 = u64::MAX;

/// How far back a move may go, and how many such there may be, for a period to be looked for.
const LONGEST_SHIFT: i64 = 1 << 12;
const MOST_LISTED: usize = 1 << 16;

/// A track gets this many steps, and a few more for each position that was leapt over, up to a limit.
const EFFORT: RangeInclusive<u64> = 1 << 21..=1 << 30;
const STEPS_FOR_A_LEAP: u64 = 4;

/// Solves a position off the track, or beyond its end.
pub type Outside<'a> = &'a mut dyn FnMut(&[i64]) -> Result<u64>;

pub struct Runs {
    kind: ValueKind,
    track: Track,
    /// The place `i` of `values` is the position `origin + sign * i`.
    origin: i64,
    sign: i64,
    pub values: Pieces,
    stride: u64,
    pub leapt: u64,
    spent: u64,
    budget: Budget,
}

/// The values of the moves of a stretch.
#[derive(Default)]
struct Options {
    sure: Vec<u64>,
    possible: Vec<u64>,
    /// Whether a move may stay within the stretch, other than by a shift.
    may_stay: bool,
    /// The fixed distances that moves go back.
    shifts: Vec<usize>,
}

pub fn code_of(outcome: Outcome) -> u64 {
    match outcome {
        Outcome::Loss => LOSS,
        Outcome::Win => WIN,
        Outcome::Draw => DRAW,
    }
}

impl Runs {
    pub fn new(
        kind: ValueKind,
        track: &Track,
        (origin, sign): (i64, i64),
        budget: &Budget,
    ) -> Self {
        let (track, values, budget) = (track.clone(), Pieces::new(budget), budget.clone());
        Self { kind, track, origin, sign, values, stride: 1, leapt: 0, spent: 0, budget }
    }

    fn place(&self, n: i64) -> i128 {
        (i128::from(n) - i128::from(self.origin)) * i128::from(self.sign)
    }

    /// Places that are not empty, as positions.
    fn positions(&self, places: Range<i128>) -> Option<Interval> {
        let [a, b] = [places.start, places.end - 1]
            .map(|at| i128::from(self.origin) + i128::from(self.sign) * at);
        Interval::fitting((a.min(b), a.max(b)))
    }

    fn places(&self, positions: Interval) -> Range<i128> {
        let [a, b] = [positions.lo, positions.hi].map(|n| self.place(n));
        a.min(b)..a.max(b) + 1
    }

    pub fn known(&self, n: i64) -> Option<u64> {
        self.values
            .get(self.place(n).try_into().ok().filter(|&at| at < u64::MAX)?)
            .filter(|&value| value != UNKNOWN)
    }

    /// After a pause it goes on.
    pub fn value(&mut self, surveyor: &mut Surveyor, outside: Outside, n: i64) -> Attempt<u64> {
        let budget = self.budget.clone();
        while (self.values.len().into()..1 << 63).contains(&self.place(n)) {
            let earned =
                self.leapt.saturating_mul(STEPS_FOR_A_LEAP).clamp(*EFFORT.start(), *EFFORT.end());
            let Some(left @ 1..) = earned.checked_sub(self.spent) else {
                return Err(Stop::declined("the values do not come in long runs"));
            };
            let before = budget.steps();
            let extended = budget.within(left, || self.extend(surveyor, outside));
            self.spent += budget.steps() - before;
            extended?;
        }
        self.known(n)
            .ok_or_else(|| Stop::declined("the value rests on a position that is beyond it"))
    }

    fn extend(&mut self, surveyor: &mut Surveyor, outside: Outside) -> Result<()> {
        surveyor.meter.tick(64)?;
        match (self.add_stretch(surveyor, outside)?, self.stride) {
            (true, stride) => self.stride = (2 * stride).min(1 << 62),
            (false, 1) => self.values.push(&[UNKNOWN], 1)?,
            (false, stride) => self.stride = stride / 2,
        }
        Ok(())
    }

    /// Returns false if the next `stride` positions cannot be done at once.
    fn add_stretch(&mut self, surveyor: &mut Surveyor, outside: Outside) -> Result<bool> {
        let (first, count) = (i128::from(self.values.len()), self.stride);
        let Some(stretch) = self.positions(first..first + i128::from(count)) else {
            return Ok(false);
        };
        let Some(survey) = surveyor.survey(&self.track, stretch)? else { return Ok(false) };
        if let Some(ending) = survey.ending {
            return self.values.push(&[code_of(ending)], count).map(|()| true);
        }
        let Some(mut options) = self.options(&survey, surveyor, outside)? else { return Ok(false) };
        let value = self.best(&mut options.sure);
        options.possible.extend(options.may_stay.then_some(value));
        let is_steady = match self.kind {
            _ if value == UNKNOWN => true,
            // A shift would carry a fault into the stretch, where another move may meet it.
            _ if options.may_stay && self.shifts_reach_unknown(&options, surveyor)? => false,
            _ if options.shifts.is_empty() || (self.kind, value) == (ValueKind::Outcome, WIN) => {
                self.best(&mut options.possible) == value
            }
            _ => {
                !options.may_stay
                    && options.possible.iter().all(|it| options.sure.binary_search(it).is_ok())
            }
        };
        if is_steady && options.shifts.is_empty() {
            self.values.push(&[value], count)?;
            self.leapt += count - 1;
        } else if is_steady {
            self.recur(&options, surveyor)?;
        }
        Ok(is_steady)
    }

    fn shifts_reach_unknown(&self, options: &Options, surveyor: &mut Surveyor) -> Result<bool> {
        let Some(&reach) = options.shifts.iter().max() else { return Ok(false) };
        let len = i128::from(self.values.len());
        Ok(self.values_within(len - reach as i128..len, surveyor)?.contains(&UNKNOWN))
    }

    /// The value of a position that has moves, to these values. It sorts them.
    fn best(&self, options: &mut Vec<u64>) -> u64 {
        options.sort_unstable();
        options.dedup();
        match (self.kind, options.first(), options.last()) {
            (_, _, Some(&UNKNOWN)) => UNKNOWN,
            (ValueKind::Grundy, ..) => {
                (0..).zip(&*options).take_while(|(at, value)| at == *value).count() as u64
            }
            (_, Some(&LOSS), _) => WIN,
            (_, _, Some(&DRAW)) => DRAW,
            _ => LOSS,
        }
    }

    fn options(
        &self,
        survey: &Survey,
        surveyor: &mut Surveyor,
        outside: Outside,
    ) -> Result<Option<Options>> {
        let mut all = Options::default();
        for parts in &survey.moves {
            let mut sum = 0;
            for target in parts {
                let Some(options) =
                    self.reached(survey, target, parts.len() == 1, surveyor, outside)?
                else {
                    return Ok(None);
                };
                match (&parts[..], &options.possible[..]) {
                    ([_], _) => all.add(options),
                    (_, &[value]) if !options.may_stay => {
                        sum = if value.max(sum) == UNKNOWN { UNKNOWN } else { sum ^ value };
                    }
                    _ => return Ok(None),
                }
            }
            if parts.len() != 1 {
                all.add(Options { sure: vec![sum], possible: vec![sum], ..Options::default() });
            }
        }
        Ok(Some(all))
    }

    fn reached(
        &self,
        survey: &Survey,
        target: &Target,
        may_shift: bool,
        surveyor: &mut Surveyor,
        outside: Outside,
    ) -> Result<Option<Options>> {
        let ends = [&target.low, &target.high];
        let [Some(low), Some(high)] = ends.map(|end| survey.nodes.bounds(end)) else {
            return Ok(None);
        };
        let (mut options, len) = (Options::default(), i128::from(self.values.len()));
        let mut away = Some(Interval::new(low.lo, high.hi));
        if target.track == self.track {
            let back = |end: &Linear| {
                survey.nodes.bounds(&Linear::from(Atom::Reg(N)).plus(-1, end)?.times(self.sign)?)
            };
            let [Some(a), Some(b)] = ends.map(back) else { return Ok(None) };
            let Interval { lo: nearest @ 1.., hi: farthest } = a.hull(b) else { return Ok(None) };
            let is_shift = a.single().and(b.single()).is_some() && farthest <= LONGEST_SHIFT;
            if may_shift && is_shift && self.stride > 1 && i128::from(farthest) <= len {
                return Ok(Some(Options {
                    shifts: (nearest as usize..=farthest as usize).collect(),
                    ..options
                }));
            }
            let places = self.places(Interval::new(low.lo, high.hi));
            options.may_stay = places.end > len;
            options.possible = self.values_within(places.clone(), surveyor)?;
            if low.hi <= high.lo {
                options.sure =
                    self.values_within(self.places(Interval::new(low.hi, high.lo)), surveyor)?;
            }
            away = self.beyond(Interval::new(low.lo, high.hi));
        }
        if let Some(away) = away {
            let is_sure = !away.meet(Interval::new(low.hi, high.lo)).is_empty();
            let ending = surveyor.survey(&target.track, away)?.and_then(|survey| survey.ending);
            let value = match (ending, away.single()) {
                (Some(ending), _) => code_of(ending),
                // Play may never end from a position that no move really leads to.
                (None, Some(n)) if is_sure => match outside(&target.track.at(n)) {
                    Err(error) if !error.is_limit() => UNKNOWN,
                    value => value?,
                },
                _ => return Ok(None),
            };
            options.possible.push(value);
            options.sure.extend(is_sure.then_some(value));
        }
        options.possible.sort_unstable();
        options.possible.dedup();
        if options.possible.len() == 1 && !options.may_stay {
            options.sure.clone_from(&options.possible);
        }
        Ok(Some(options))
    }

    fn listed(&self, places: Range<i128>) -> Range<u64> {
        let [start, end] =
            [places.start, places.end].map(|at| at.clamp(0, self.values.len().into()) as u64);
        start..end
    }

    fn values_within(&self, places: Range<i128>, surveyor: &mut Surveyor) -> Result<Vec<u64>> {
        let values: Vec<u64> =
            self.values.within(self.listed(places)).flat_map(|(_, values)| values).collect();
        surveyor.meter.tick(16 + 4 * values.len() as u64).map(|()| values)
    }

    /// Lists values one by one until they are sure to repeat.
    fn recur(
        &mut self,
        Options { sure, shifts, .. }: &Options,
        surveyor: &mut Surveyor,
    ) -> Result<()> {
        let (reach, len) = (shifts.iter().copied().fold(0, usize::max), self.values.len());
        let mut values: Vec<u64> =
            (len - reach as u64..len).filter_map(|at| self.values.get(at)).collect();
        let uniform = UniformMoves { settled: reach, most_taken: reach, splits: false };
        let (mut options, mut repetition) = (Vec::new(), None);
        let end = reach + self.stride.min(MOST_LISTED as u64) as usize;
        while values.len() < end && repetition.is_none() {
            for at in values.len()..end.min(2 * values.len() + 8) {
                options.clone_from(sure);
                options.extend(shifts.iter().map(|shift| values[at - shift]));
                surveyor.meter.tick(8 + 2 * options.len() as u64)?;
                values.push(self.best(&mut options));
            }
            repetition = Repetition::proved(&values, uniform, &self.budget)?;
        }
        let listed = (values.len() - reach) as u64;
        self.values.push(&values[reach..], listed)?;
        if let Some(Repetition { period, .. }) = repetition {
            self.values.push(&values[values.len() - period..], self.stride - listed)?;
            self.leapt += self.stride - listed;
        }
        Ok(())
    }

    /// At most `most` stretches of positions with this value, among those that have been listed.
    pub fn find(&self, value: u64, positions: Interval, most: usize) -> Vec<Interval> {
        let mut found = Vec::new();
        for (places, round) in self.values.within(self.listed(self.places(positions))) {
            let round: Vec<u64> = round.collect();
            let mut add =
                |first: u64, end: u64| found.extend(self.positions(first.into()..end.into()));
            if round.iter().all(|&it| it == value) {
                add(places.start, places.end);
            } else if round.contains(&value) {
                let hits = places.zip(round.iter().cycle()).filter(|(_, it)| **it == value);
                hits.take(most).for_each(|(at, _)| add(at, at + 1));
            }
            if found.len() >= most {
                break;
            }
        }
        found.truncate(most);
        found
    }

    /// The part of these positions that lies beyond the end of the track where the list starts.
    pub fn beyond(&self, positions: Interval) -> Option<Interval> {
        let places = self.places(positions);
        (places.start < 0).then(|| self.positions(places.start..places.end.min(0)))?
    }
}

impl Options {
    fn add(&mut self, other: Self) {
        self.sure.extend(other.sure);
        self.possible.extend(other.possible);
        self.shifts.extend(other.shifts);
        self.may_stay |= other.may_stay;
    }
}
