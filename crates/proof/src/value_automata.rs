//! Proved values, for each mode of a game.

use winnable_core::{Attempt, Outcome, Player, Stop};
use winnable_rules::{Datum, Facts};

use crate::automaton::{Automaton, DEAD, Point, Space};
use crate::game::{Mode, Placed};
use crate::kernel::{ClosedGame, Notation, Region, Values};
use crate::linear::Linear;
use crate::logic::{Formula, Logic};

#[derive(Clone)]
pub(crate) struct ValueAutomata(pub Vec<ModeValues>);

/// The values at some points of one mode.
#[derive(Clone)]
pub(crate) struct ModeValues {
    pub mode: Mode,
    pub points: Automaton,
    pub values: Values,
}

impl ValueAutomata {
    /// `turn` is the first player's unless the game is sided.
    pub fn locate(&self, turn: Player, fields: &[Datum]) -> Option<(&ModeValues, Point)> {
        self.0.iter().find_map(|mode_values| {
            let point = mode_values.mode.point(turn, fields)?;
            mode_values.points.contains(&point).then_some((mode_values, point))
        })
    }

    /// The values of the mode that has all of these positions, and their point in it.
    pub fn cover(
        &self,
        space: Space,
        logic: &mut Logic,
        placed: &Placed,
    ) -> Attempt<(&ModeValues, Vec<Linear>)> {
        let own = self
            .0
            .iter()
            .find(|mode_values| mode_values.mode == placed.mode)
            .map(|mode_values| (mode_values, placed.point.clone()));
        let single = || {
            let fields = placed.point.is_empty().then(|| placed.mode.position(&[]))??;
            let (mode_values, point) = self.locate(placed.mode.turn, &fields)?;
            Some((
                mode_values,
                point.iter().map(|&int| Linear::default().offset(int.into())).collect(),
            ))
        };
        if let Some((mode_values, point)) = own.or_else(single) {
            let strays =
                placed.guard.and(&logic.member(space, &mode_values.points, &point)?.negated());
            if !logic.is_satisfiable(space, &strays)? {
                return Ok((mode_values, point));
            }
        }
        Err(Stop::declined("the proof does not cover all of these positions"))
    }
}

impl ModeValues {
    /// One for each region.
    pub fn of_each(closed: &ClosedGame, values: Vec<Values>) -> Vec<Self> {
        let mode_values = |(region, values): (&Region, _)| Self {
            mode: region.mode.clone(),
            points: region.points.clone(),
            values,
        };
        closed.regions.iter().zip(values).map(mode_values).collect()
    }

    pub fn facts(&self, point: &[u64]) -> Facts {
        let outcome = match &self.values {
            Values { losses, .. } if losses.contains(point) => Outcome::Loss,
            Values { draws, .. } if draws.contains(point) => Outcome::Draw,
            _ => Outcome::Win,
        };
        let grundy = self.values.graph().and_then(|graph| value_at(graph, point));
        Facts { outcome: Some(outcome), grundy, ..Facts::default() }
    }

    /// Where the outcome at a point of this mode is the given one.
    pub fn has_outcome(
        &self,
        space: Space,
        logic: &mut Logic,
        point: &[Linear],
        outcome: Outcome,
    ) -> Attempt<Formula> {
        let set = match outcome {
            Outcome::Loss => &self.values.losses,
            Outcome::Draw => &self.values.draws,
            Outcome::Win => &self.values.at_least(space, &self.points, Outcome::Win)?,
        };
        logic.member(space, set, point)
    }

    /// Where the Grundy value at a point of this mode is the given one.
    pub fn has_value(
        &self,
        space: Space,
        logic: &mut Logic,
        point: &[Linear],
        value: u64,
    ) -> Attempt<Formula> {
        if self.values.notation() != Some(Notation::Place) {
            return self.has_grundy(space, logic, point, Linear::default().offset(value.into()));
        }
        let place = logic.variable();
        let step = |read: u64, digit| {
            (read <= value && digit == usize::from(read == 0)).then_some(read + 1)
        };
        let is_place = Formula::member(space.build(&[place], 0, step, |read| read > value)?);
        Ok(self.has_grundy(space, logic, point, place.into())?.and(&is_place).for_some(place))
    }

    /// `value` is in the proof's notation.
    pub fn has_grundy(
        &self,
        space: Space,
        logic: &mut Logic,
        point: &[Linear],
        value: Linear,
    ) -> Attempt<Formula> {
        let (graph, _) =
            self.values.graph().ok_or_else(|| Stop::declined("the proof has no Grundy values"))?;
        logic.member(space, graph, &[point, &[value]].concat())
    }
}

/// The value on the last track of a function's graph, when the other tracks read the point.
fn value_at((graph, notation): (&Automaton, Notation), point: &[u64]) -> Option<u64> {
    let numeration = graph.numeration();
    let (word, scale) = (numeration.word(point), numeration.letters(point.len()));
    // A function outgrows its point by fewer digits than its graph has states.
    let padding = match notation {
        Notation::Number => vec![0; numeration.digits(u64::MAX.into()).len() - word.len()],
        Notation::Place => vec![0; graph.states()],
    };
    // After each letter, the states that can be reached, each with a digit and the step before it.
    let (mut steps, mut latest) = (Vec::with_capacity(256), 0..1);
    steps.push((graph.start(), 0, 0));
    for letter in padding.into_iter().chain(word) {
        for before in latest.clone() {
            let row = graph.row(steps[before].0);
            for digit in 0..numeration.radix() {
                let next = row[letter + digit * scale];
                if next != DEAD && steps[latest.end..].iter().all(|step| step.0 != next) {
                    steps.push((next, digit, before));
                }
            }
        }
        latest = latest.end..steps.len();
    }
    let mut step = latest.find(|&it| graph.is_accepting(steps[it].0))?;
    let mut digits = Vec::with_capacity(128);
    while step > 0 {
        digits.push(steps[step].1);
        step = steps[step].2;
    }
    digits.reverse();
    match notation {
        Notation::Number => Some(numeration.point(&digits, 1)?[0]),
        Notation::Place => digits.iter().rev().position(|&digit| digit != 0).map(|g| g as u64),
    }
}
