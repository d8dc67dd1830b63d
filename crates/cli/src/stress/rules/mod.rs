//! The inputs of a rules file: the rows of its ranges or of `positions()`, through a template.

mod large;
mod ranks;
mod referee;
mod template;

use std::collections::HashSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use winnable_api::question::{Setting, assignments};
use winnable_api::table::{Choices, Region, Session};
use winnable_core::{Error, Outcome, Reservation, Result};
use winnable_planner::{Backend, Pool};
use winnable_rules::Datum;

use super::Subject;
use referee::Referee;
use template::Template;

/// How many rows are looked at in search of small ones that `--where` keeps.
const MOST_SCANNED: usize = 2_000_000;
const MOST_LISTED: usize = 200_000;

/// What the program is to print.
pub(crate) enum Answers {
    /// The score in a scoring game, and otherwise `win`, `loss` or `draw`.
    Usual,
    /// For a win, a loss and perhaps a draw.
    Words(Vec<String>),
    Grundy,
    Expression(String),
}

/// A rank for each range, or one index into the listed rows.
type Point = Vec<u64>;

pub(crate) struct RulesInputs<'a> {
    region: Region<'a>,
    template: Option<Template>,
    answers: Answers,
    /// The rows of `positions()`, by size.
    listed: Vec<Vec<Datum>>,
    _memory: Reservation,
    tops: Point,
    pool: Pool<Session>,
    choices: Choices,
    /// The points that have been handed out.
    seen: HashSet<Point>,
    caveat: Option<String>,
}

/// Lowers the ranks of one or two axes by the same amount.
pub(crate) struct Lower {
    axes: [usize; 2],
    by: u64,
}

impl<'a> RulesInputs<'a> {
    pub fn new(mut region: Region<'a>, template: Option<&str>, answers: Answers) -> Result<Self> {
        region.layout.axes.sort_by_key(|axis| axis.column);
        let template = template.map(|text| checked_template(&region, text)).transpose()?;
        check_answers(&region, &answers)?;
        let mut memory = region.budget.reservation("the list of inputs");
        let (listed, is_whole) =
            if region.layout.listed { list(&region, &mut memory)? } else { (Vec::new(), true) };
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
        region.terms = referee::terms(template.as_ref(), &answers);
        // How large the inputs get is decided in steps, which must not depend on the back end.
        region.backend = Backend::Auto;
        let caveat = (!is_whole)
            .then(|| format!("Only the first {MOST_LISTED} of `positions()` were considered."));
        Ok(Self {
            pool: region.pool(),
            choices: Choices::default(),
            seen: HashSet::new(),
            _memory: memory,
            region,
            template,
            answers,
            listed,
            tops,
            caveat,
        })
    }

    fn row(&self, point: &[u64]) -> Vec<Datum> {
        if self.region.layout.listed {
            return self.listed[point[0] as usize].clone();
        }
        let mut row = self.region.layout.first.clone();
        for (axis, &rank) in self.region.layout.axes.iter().zip(point) {
            row[axis.column] = Datum::Int(ranks::value(&axis.range, rank));
        }
        row
    }

    fn described(&self, row: &[Datum]) -> String {
        assignments(self.region.layout.columns.iter().zip(row))
    }

    /// Puts a question about a point to the referee for its constants.
    fn ask<T>(
        &mut self,
        point: &[u64],
        question: impl FnOnce(Referee, &Region) -> Result<T>,
    ) -> Result<T> {
        let (row, Self { region, pool, choices, answers, .. }) = (self.row(point), &mut *self);
        let constants = choices.of(region, &row, pool);
        let session = region.session(pool, constants, || None)?;
        session.set_turn(region.mover(&row));
        session.select();
        let answer = question(Referee { session, row: &row, answers }, region);
        answer.map_err(|error| error.note(format!("for the input {}", self.described(&row))))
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
                self.described(&self.row(largest))
            )
        })
    }

    fn keeps(&mut self, point: &[u64]) -> Result<bool> {
        self.region.budget.check()?;
        Ok(self.region.question.filter.is_none()
            || self.ask(point, |referee, _| referee.keeps())?)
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
        if count > 0 && self.caveat.is_none() {
            self.caveat = self.missed_by_filter();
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
        let Some(template) = &self.template else {
            return Ok(template::one_line(&self.row(point)));
        };
        let count = template.expressions.len();
        let values = self.ask(point, |referee, _| referee.terms(count))?;
        Ok(self.template.iter().map(|template| template.fill(&values)).collect())
    }

    fn answer(&mut self, point: &Point) -> Result<(String, Outcome)> {
        self.ask(point, |referee, _| referee.answer())
    }

    fn reason(&mut self, point: &Point) -> Result<String> {
        self.ask(point, |referee, region| referee.reason(region))
    }

    fn advice(&self, output: &str) -> Option<String> {
        let word = output.split_whitespace().next()?;
        let is_ours = ["win", "loss", "draw"].contains(&word);
        let has_own_words = !is_ours && word.chars().all(char::is_alphabetic);
        (matches!(self.answers, Answers::Usual) && has_own_words)
            .then(|| "If the program has its own words, name them with --answers.".into())
    }

    fn caveat(&self) -> Option<String> {
        self.caveat.clone()
    }
}

/// A template that hides a varying field from the program would make any program fail.
fn checked_template(Region { reading, .. }: &Region, text: &str) -> Result<Template> {
    let template = Template::parse(text)?;
    let fields = reading.names.iter().zip(reading.settings()?);
    let mut varying = fields.filter(|(_, given)| !matches!(given, Some(Setting::Fixed(_))));
    match varying.find(|(name, _)| !template.mentions(name)) {
        Some((name, _)) => {
            Err(Error::input(format!("`{name}` varies, but --input does not show it"))
                .with_help(format!("put {{{name}}} in the template")))
        }
        None => Ok(template),
    }
}

/// In an expression a field hides the value of the same name, which `--expect` is sure to mean.
fn check_answers(region: &Region, answers: &Answers) -> Result<()> {
    const VALUES: [&str; 5] = ["wins", "loses", "draws", "grundy", "score"];
    let Answers::Expression(code) = answers else { return Ok(()) };
    let is_field = |name: &&str| region.reading.names.iter().any(|field| field == name);
    let mentioned = VALUES.into_iter().filter(|name| template::mentions(code, name));
    match mentioned.partition::<Vec<_>, _>(is_field) {
        (hidden, plain) if plain.is_empty() && !hidden.is_empty() => Err(Error::input(format!(
            "`{}` in --expect is both a field and a value of the position",
            hidden[0]
        ))
        .with_help("give the field another name in the rules")),
        _ => Ok(()),
    }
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
