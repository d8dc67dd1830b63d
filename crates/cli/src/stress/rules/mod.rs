//! The inputs of a rules file: the rows of its ranges or of `positions()`, through a template.

mod large;
mod ranks;
mod referee;
mod sequences;
mod template;

use std::collections::HashSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use winnable_api::table::Region;
use winnable_core::{Error, Outcome, Reservation, Result};
use winnable_rules::{Datum, Type};

use super::{Caveat, Subject};
use referee::Referee;
pub(crate) use referee::{Answers, Referees};
pub(crate) use sequences::{SequenceRows, columns};

/// How many rows are looked at in search of small ones that `--where` keeps.
const MOST_SCANNED: usize = 2_000_000;
const MOST_LISTED: usize = 200_000;

/// A rank for each range, or one index into the listed rows.
type Point = Vec<u64>;

pub(crate) struct RulesInputs<'a> {
    referees: Referees<'a>,
    /// The rows of `positions()`, by size.
    listed: Vec<Vec<Datum>>,
    _memory: Reservation,
    tops: Point,
    /// The points that have been handed out.
    seen: HashSet<Point>,
    caveat: Option<Caveat>,
}

/// Lowers the ranks of one or two axes by the same amount.
pub(crate) struct Lower {
    axes: [usize; 2],
    by: u64,
}

impl<'a> RulesInputs<'a> {
    pub fn new(referees: Referees<'a>) -> Result<Self> {
        let region = &referees.region;
        let mut memory = region.budget.reservation("the list of inputs");
        let (listed, is_whole) =
            if region.layout.listed { list(region, &mut memory)? } else { (Vec::new(), true) };
        let tops = match listed.len() {
            0 if region.layout.listed => return Err(Error::input("there is no input to try")),
            0 => region
                .layout
                .axes
                .iter()
                .map(|axis| axis.range.end().abs_diff(*axis.range.start()))
                .collect(),
            rows => vec![rows as u64 - 1],
        };
        let caveat = match is_whole {
            true => unvaried_data(&referees, tops.iter().all(|&top| top == 0)),
            false => Some(Caveat::unreached(format!(
                "Only the first {MOST_LISTED} of `positions()` were considered."
            ))),
        };
        Ok(Self { seen: HashSet::new(), _memory: memory, referees, listed, tops, caveat })
    }

    fn row(&self, point: &[u64]) -> Vec<Datum> {
        if self.referees.region.layout.listed {
            return self.listed[point[0] as usize].clone();
        }
        let mut row = self.referees.region.layout.first.clone();
        for (axis, &rank) in self.referees.region.layout.axes.iter().zip(point) {
            row[axis.column] = Datum::Int(ranks::value(&axis.range, rank));
        }
        row
    }

    /// Puts a question about a point to the referee for its constants.
    fn ask<T>(
        &mut self,
        point: &[u64],
        question: impl FnOnce(Referee, &Region) -> Result<T>,
    ) -> Result<T> {
        self.referees.ask(&self.row(point), question)
    }

    /// Random draws seldom satisfy a filter such as `b == 2 * a`, and then only small inputs are tried.
    fn missed_by_filter(&self) -> Option<String> {
        let points: f64 = self.tops.iter().map(|&top| top as f64 + 1.0).product();
        let largest = self.seen.iter().max_by_key(|point| (ranks::size(point), *point))?;
        let is_far = ranks::bits(largest) + 3 < ranks::bits(&self.tops);
        (is_far && points > MOST_SCANNED as f64).then(|| {
            format!(
                "Inputs stop at {}: no larger one was found that --where keeps. Narrow the ranges, \
                 or compute the input from fewer fields with `start` and --input.",
                self.referees.described(&self.row(largest))
            )
        })
    }

    fn keeps(&mut self, point: &[u64]) -> Result<bool> {
        self.referees.keeps(&self.row(point))
    }
}

impl Subject for RulesInputs<'_> {
    type Case = Point;
    type Edit = Lower;

    fn small(&mut self, count: usize) -> Result<(Vec<Point>, bool)> {
        let (mut points, mut scanned) = (Vec::new(), 0);
        let flow = ranks::by_size(&self.tops.clone(), &mut |point| {
            scanned += 1;
            match self.keeps(point) {
                Err(error) => return ControlFlow::Break(Err(error)),
                Ok(true) if points.len() == count => return ControlFlow::Break(Ok(())),
                Ok(kept) => points.extend(kept.then(|| point.to_vec())),
            }
            if scanned < MOST_SCANNED.max(2 * count) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(Ok(()))
            }
        });
        let complete = flow.break_value().transpose()?.is_none();
        if !complete {
            points.truncate(count.div_ceil(2));
        }
        self.seen.extend(points.iter().cloned());
        Ok((points, complete))
    }

    fn large(&mut self, count: usize, rng: &mut Rng) -> Result<Vec<Point>> {
        let points = self.draw(count, rng)?;
        if count > 0 && !self.caveat.as_ref().is_some_and(Caveat::is_shortfall) {
            self.caveat = self.missed_by_filter().map(Caveat::unreached).or(self.caveat.take());
        }
        Ok(points)
    }

    fn edits(&self, point: &Point) -> Vec<Lower> {
        let pairs = |a| (a..point.len()).map(move |b| [a, b]);
        let each = |by| (0..point.len()).flat_map(pairs).map(move |axes| Lower { axes, by });
        (0..u64::BITS).rev().map(|bits| 1 << bits).flat_map(each).collect()
    }

    fn apply(&mut self, point: &Point, &Lower { axes, by }: &Lower) -> Result<Option<Point>> {
        if axes.iter().any(|&axis| point[axis] < by) {
            return Ok(None);
        }
        let mut lowered = point.clone();
        axes.into_iter().for_each(|axis| lowered[axis] = point[axis] - by);
        Ok(self.keeps(&lowered)?.then_some(lowered))
    }

    fn input(&mut self, point: &Point) -> Result<String> {
        self.referees.input(&self.row(point))
    }

    fn answer(&mut self, point: &Point) -> Result<(String, Outcome)> {
        self.ask(point, |referee, _| referee.answer())
    }

    fn reason(&mut self, point: &Point) -> Result<String> {
        self.ask(point, |referee, region| referee.reason(region))
    }

    fn advice(&self, _: &Point, output: &str) -> Option<String> {
        self.referees.advice(output)
    }

    fn caveat(&self) -> Option<Caveat> {
        self.caveat.clone()
    }
}

/// A constant that holds a problem's data, such as its graph, has only the file's own value.
fn unvaried_data(Referees { region, template, .. }: &Referees, is_alone: bool) -> Option<Caveat> {
    let Region { reading, .. } = region;
    let (types, is_given) = (reading.parsed.types().ok()?, |name: &&String| {
        reading.constants.iter().any(|(given, _)| given == *name)
    });
    let is_shown = |name: &&String| template.as_ref().is_some_and(|it| it.mentions(name));
    let is_data = |name: &&String| {
        matches!(
            types.constants.get(*name),
            Some(Type::Collection(..) | Type::Dict(_) | Type::Str(_))
        )
    };
    let mut constants = reading.parsed.constants.iter().filter(|name| !is_given(name));
    let has_no_values = reading.names.is_empty() && reading.constants.is_empty();
    let name = constants
        .clone()
        .find(is_shown)
        .or_else(|| constants.find(is_data).filter(|_| has_no_values))?;
    let way_out = match is_data(&name) {
        true => {
            "add `def generate(size):`, which prints one input, and `def main():`, which answers it"
                .into()
        }
        false => format!("give it a range, such as {name}=1..20"),
    };
    let note = format!(
        "`{name}` is a constant, so it had only the file's own value. To vary it, {way_out}."
    );
    Some(if is_alone { Caveat::unvaried(note) } else { Caveat::remark(note) })
}

/// The first rows of `positions()` by size, and whether those are all.
fn list(region: &Region, memory: &mut Reservation) -> Result<(Vec<Vec<Datum>>, bool)> {
    let (mut rows, mut is_whole) = (Vec::new(), true);
    region.walk(|_, _, row| {
        if rows.len() == MOST_LISTED {
            is_whole = false;
            return Ok(ControlFlow::Break(()));
        }
        let held: usize = row.iter().map(Datum::bytes).sum();
        memory.resize(memory.bytes() + 64 + held as u64)?;
        rows.push(row.to_vec());
        Ok(ControlFlow::Continue(()))
    })?;
    rows.sort_by_cached_key(|row| size(row));
    Ok((rows, is_whole))
}

/// The number of ints and characters, and then the sum of the ints.
fn size(values: &[Datum]) -> (usize, u128) {
    let sizes = values.iter().map(|value| match value {
        Datum::Tuple(items) => size(items),
        Datum::Str(text) => (text.len(), 0),
        other => (1, other.as_int().unwrap_or(0).unsigned_abs().into()),
    });
    sizes.fold((0, 0), |(count, sum), (more, plus)| (count + more, sum + plus))
}
