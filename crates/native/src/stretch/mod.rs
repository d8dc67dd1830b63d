//! Solves whole stretches of positions at once, along one cell, by reading the specialised rules.
//!
//! ```text
//! rules ──▶ trace ──────────────▶ survey ─────────────────▶ runs    equal or repeating values
//!           one run for a whole   the moves, as forms in    takes   from 1 to f(n) counters
//!           interval of the cell  that cell
//! ```
//!
//! Nothing is compiled, and nothing rests on a sample: the position asked only chooses what to try.

mod pieces;
mod runs;
mod survey;
mod takes;
mod trace;

use std::ops::RangeInclusive;

use hashbrown::HashMap;
use winnable_core::{
    Activity, Attempt, Budget, Evaluation, Outcome, Reservation, Result, Stop, ValueKind,
};
use winnable_rules::{Codec, LoadedRules};

use self::runs::{DRAW, Runs, WIN, code_of};
use self::survey::{Survey, Surveyor, Track};
use self::takes::Takes;
use crate::code::Interval;
use crate::specialise::cell_ranges;

/// About what a track takes before it has any values.
const BYTES_FOR_A_TRACK: u64 = 2 << 10;

/// Once this many positions have been leapt over, more are likely to be.
const LONG_LEAP: u64 = 1 << 16;

enum Table {
    Takes(Takes),
    Runs(Runs),
    Declined(Stop),
}

pub struct Stretches {
    surveyor: Surveyor,
    /// By whether they hold Grundy values or outcomes.
    tables: HashMap<(bool, Track), Table>,
    /// Whether the table that was last worked on has saved much work.
    pub is_promising: bool,
    memory: Reservation,
    budget: Budget,
}

impl Stretches {
    pub fn new(rules: &LoadedRules, codec: &Codec, budget: &Budget) -> Attempt<Self> {
        let are_ints =
            cell_ranges(codec).is_some_and(|cells| cells.iter().all(|&it| it == Interval::ALL));
        if !are_ints || codec.form.sided || codec.form.scoring || codec.form.again {
            return Err(Stop::declined("it needs an impartial game of a few ints, without scores"));
        }
        let (surveyor, memory) =
            (Surveyor::new(rules, codec, budget)?, budget.reservation("the runs of values"));
        Ok(Self {
            surveyor,
            tables: HashMap::new(),
            is_promising: false,
            memory,
            budget: budget.clone(),
        })
    }

    pub fn known(&self, kind: ValueKind, position: &[i64]) -> Option<Evaluation> {
        self.locate(kind, position).map(|((is_grundy, _), value)| evaluation(is_grundy, value))
    }

    fn locate(&self, kind: ValueKind, position: &[i64]) -> Option<((bool, Track), u64)> {
        let kinds: &[bool] = match kind {
            ValueKind::Grundy => &[true],
            ValueKind::Outcome => &[false, true],
            _ => &[],
        };
        let keys = (0..position.len())
            .flat_map(|axis| kinds.iter().map(move |&it| (it, Track::through(position, axis))));
        keys.into_iter().find_map(|key| {
            let n = position[key.1.axis];
            let value = match self.tables.get(&key)? {
                Table::Takes(takes) => {
                    takes.known(n).map(|value| if key.0 { value } else { value.min(WIN) })
                }
                Table::Runs(runs) => runs.known(n),
                Table::Declined(_) => None,
            };
            Some((key, value?))
        })
    }

    /// The kind is an outcome or a Grundy value. `outside` gives it for any one position, and fails
    /// if it meets a cycle. After a pause it goes on.
    pub fn value(
        &mut self,
        kind: ValueKind,
        position: &[i64],
        mut outside: impl FnMut(&[i64]) -> Result<Evaluation>,
    ) -> Attempt<Evaluation> {
        if let Some(known) = self.known(kind, position) {
            return Ok(known);
        }
        let is_grundy = kind == ValueKind::Grundy;
        let mut outside = |position: &[i64]| {
            outside(position)
                .map(|it| it.grundy.filter(|_| is_grundy).unwrap_or(code_of(it.outcome)))
        };
        let mut axes: Vec<usize> = (0..position.len()).collect();
        axes.sort_by_key(|&axis| std::cmp::Reverse(position[axis].unsigned_abs()));
        let mut refusal = None;
        for axis in axes {
            match self.value_along(
                kind,
                &Track::through(position, axis),
                position[axis],
                &mut outside,
            ) {
                Err(declined @ Stop::Declined(_)) => _ = refusal.get_or_insert(declined),
                value => return Ok(evaluation(is_grundy, value?)),
            }
        }
        self.is_promising = false;
        Err(refusal.unwrap_or_else(|| Stop::declined("the position has no int")))
    }

    fn value_along(
        &mut self,
        kind: ValueKind,
        track: &Track,
        n: i64,
        outside: runs::Outside,
    ) -> Attempt<u64> {
        let key = (kind == ValueKind::Grundy, track.clone());
        if !self.tables.contains_key(&key) {
            let survey = self.survey_at(track, n)?;
            if let Some(ending) = survey.ending {
                return Ok(code_of(ending));
            }
            let table = match (direction(&survey, track, n)?, &survey.moves[..]) {
                (1, [_]) => Table::Takes(Takes::new(&self.budget)),
                _ => self.new_runs(kind, track, n)?,
            };
            self.memory.resize(self.memory.bytes() + BYTES_FOR_A_TRACK)?;
            self.tables.insert(key.clone(), table);
        }
        let Self { tables, surveyor, is_promising, .. } = self;
        let value = match tables.get_mut(&key).expect("it was just made") {
            Table::Takes(_) if n < 0 => return Err(Stop::declined("the heap is negative")),
            Table::Takes(takes) => {
                let value = takes.value(surveyor, track, n);
                *is_promising = takes.covers(n);
                value.map(|value| if key.0 { value } else { value.min(WIN) })
            }
            Table::Runs(runs) => {
                let value = runs.value(surveyor, outside, n);
                *is_promising = runs.leapt >= LONG_LEAP;
                return value;
            }
            Table::Declined(refusal) => return Err(refusal.clone()),
        };
        let Err(Stop::Declined(_)) = value else { return value };
        let runs = match self.new_runs(kind, track, n) {
            Err(declined @ Stop::Declined(_)) => Table::Declined(declined),
            runs => runs?,
        };
        self.tables.insert(key, runs);
        self.value_along(kind, track, n, outside)
    }

    fn survey_at(&mut self, track: &Track, n: i64) -> Attempt<Survey> {
        let survey = self.surveyor.survey(track, Interval::only(n))?;
        survey.ok_or_else(|| {
            Stop::declined(
                "the moves are not single positions or plain ranges, in arithmetic on ints",
            )
        })
    }

    /// Play that goes down is listed from 0. Play that goes up is listed from a place where it is over.
    fn new_runs(&mut self, kind: ValueKind, track: &Track, n: i64) -> Attempt<Table> {
        let sign = direction(&self.survey_at(track, n)?, track, n)?;
        let mut origin = if sign > 0 { 0 } else { n.max(1) };
        while sign < 0 && self.survey_at(track, origin)?.ending.is_none() {
            origin =
                origin.checked_mul(2).ok_or_else(|| Stop::declined("play goes up without end"))?;
        }
        Ok(Table::Runs(Runs::new(kind, track, (origin, sign), &self.budget)))
    }

    /// At most `most` boxes, whose positions have the value `wanted`, and which hold every move to
    /// that value unless there are that many. The position's own value must be known.
    pub fn targets(
        &mut self,
        (kind, wanted): (ValueKind, u64),
        position: &[i64],
        most: usize,
    ) -> Attempt<Vec<Vec<RangeInclusive<i64>>>> {
        let unlisted = || Stop::declined("a move leads to a position that is not listed");
        let (key, _) = self.locate(kind, position).ok_or_else(unlisted)?;
        let (track, n) = (&key.1, position[key.1.axis]);
        let (survey, mut found) = (self.survey_at(track, n)?, Vec::new());
        let mut add = |track: &Track, positions: Interval| {
            let ends = track.at(positions.lo).into_iter().zip(track.at(positions.hi));
            found.push(ends.map(|(low, high)| low..=high).collect());
        };
        match self.tables.get_mut(&key) {
            Some(Table::Takes(takes)) => {
                let to = takes.move_to(n, wanted, &mut self.surveyor.meter)?;
                to.into_iter().for_each(|to| add(track, Interval::only(to)));
            }
            Some(Table::Runs(runs)) => {
                for target in survey.moves.iter().flatten() {
                    let ends =
                        survey.nodes.bounds(&target.low).zip(survey.nodes.bounds(&target.high));
                    let mut away =
                        Some(ends.map(|(low, high)| low.hull(high)).ok_or_else(unlisted)?);
                    if let Some(positions) = away.filter(|_| target.track == *track) {
                        runs.find(wanted, positions, most)
                            .into_iter()
                            .for_each(|it| add(track, it));
                        away = runs.beyond(positions);
                    }
                    if let Some(away) = away {
                        let ending =
                            self.surveyor.survey(&target.track, away)?.and_then(|it| it.ending);
                        if code_of(ending.ok_or_else(unlisted)?) == wanted {
                            add(&target.track, away);
                        }
                    }
                }
            }
            _ => return Err(unlisted()),
        }
        found.truncate(most);
        Ok(found)
    }

    pub fn activity(&self) -> Activity {
        let pieces = self.tables.values().map(|table| match table {
            Table::Runs(runs) => runs.values.count(),
            _ => 0,
        });
        let remark = match pieces.sum() {
            0usize if self.tables.is_empty() => String::new(),
            0 => "by jumps between heaps of equal value".into(),
            pieces => format!("in {pieces} pieces"),
        };
        Activity { remark, ..Activity::default() }
    }
}

/// 1 if the moves of one position that stay on its track all go down, and -1 if they all go up.
fn direction(survey: &Survey, track: &Track, n: i64) -> Attempt<i64> {
    let targets = survey.moves.iter().flatten().filter(|target| target.track == *track);
    let ends = targets.flat_map(|target| [&target.low, &target.high]);
    match ends.map(|end| survey.nodes.bounds(end).unwrap_or(Interval::ALL)).reduce(Interval::hull) {
        Some(reached) if reached.hi < n && n >= 0 => Ok(1),
        Some(reached) if reached.lo > n => Ok(-1),
        _ => Err(Stop::declined("the moves do not go one way along one int")),
    }
}

fn evaluation(is_grundy: bool, value: u64) -> Evaluation {
    match value {
        _ if is_grundy => Evaluation::of_grundy(value),
        DRAW => Outcome::Draw.into(),
        _ => Outcome::win_if(value == WIN).into(),
    }
}
