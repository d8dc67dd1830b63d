//! Proves that the values of a game of one heap repeat for ever.
//!
//! The hypothesis of [`Repetition::proved`] is decided from the rules, and then heaps are solved
//! until the theorem applies: at most twice as many as it needs.

mod heap;
mod hypothesis;
mod sequence;
#[cfg(test)]
mod tests;

use winnable_core::{Budget, Outcome, Player, Repetition, UniformMoves};
use winnable_rules::{Backend, Datum, Position, Rules, Solver};

use crate::{Attempt, Goal, Stop};
pub(crate) use sequence::Periodic;

const FIRST_HEAPS: usize = 64;
const MOST_HEAPS: usize = 1 << 23;
/// Splitting games take quadratic time.
const MOST_SPLIT_HEAPS: usize = 1 << 15;

/// The values of every heap from 0 up.
#[derive(Clone, Debug)]
pub struct Period {
    /// The least period and preperiod of what was asked for.
    pub least: Repetition,
    pub(crate) sequence: Periodic,
    splits: bool,
}

impl Period {
    /// For a game of one int field.
    pub fn find(rules: &Rules, goal: Goal, budget: &Budget) -> Attempt<Self> {
        let uniform = hypothesis::read(rules, budget)?;
        // A splitting game needs Grundy values even for its outcomes.
        let known = if rules.style.splits { Goal::Grundy } else { goal };
        let (mut values, repetition) = repeating_values(rules, uniform, known, budget)?;
        let Repetition { period, preperiod } = repetition;
        values.truncate(preperiod + period);
        let least =
            if known == goal { repetition } else { of_outcomes(&values, repetition, budget)? };
        let sequence = Periodic { values, period, known };
        Ok(Self { least, sequence, splits: uniform.splits })
    }

    /// How it was proved, as [`Proof::method`](crate::Proof::method) would put it.
    pub fn method(&self) -> &'static str {
        if self.splits { "the Guy-Smith theorem" } else { "the periodicity of subtraction games" }
    }
}

/// Solves ever more heaps, until they repeat for as long as the theorem asks.
fn repeating_values(
    rules: &Rules,
    uniform: UniformMoves,
    goal: Goal,
    budget: &Budget,
) -> Attempt<(Vec<u64>, Repetition)> {
    let mut solver = Solver::new(rules, Backend::Auto, budget)?;
    let mut position = Position { turn: Player::First, fields: vec![Datum::Int(0)] };
    let (mut values, mut memory) = (Vec::new(), budget.reservation("the values of the heaps"));
    let most = if uniform.splits { MOST_SPLIT_HEAPS } else { MOST_HEAPS };
    while values.len() < most {
        let (solved, heaps) = (values.len(), FIRST_HEAPS.max(2 * values.len()));
        budget.progress("heaps", solved as u64, None)?;
        memory.make_room(&mut values, heaps - solved)?;
        solver.expect_region(&[0..=heaps as i64 - 1]);
        for heap in solved..heaps {
            position.fields[0] = Datum::Int(heap as i64);
            values.push(value(&mut solver, &position, goal)?);
        }
        if let Some(repetition) = Repetition::proved(&values, uniform, budget)? {
            return Ok((values, repetition));
        }
    }
    Err(Stop::declined(format!("no period shows in the first {most} heaps")))
}

fn value(solver: &mut Solver, position: &Position, goal: Goal) -> Attempt<u64> {
    if goal == Goal::Grundy {
        return Ok(solver.grundy(position)?);
    }
    match solver.outcome(position)? {
        Outcome::Draw => Err(Stop::declined("periods are proved only for games without draws")),
        outcome => Ok((outcome == Outcome::Win).into()),
    }
}

/// Outcomes may repeat sooner than the Grundy values that they come from. A period that lasts for
/// two of theirs lasts for ever, by the theorem of Fine and Wilf.
fn of_outcomes(values: &[u64], known: Repetition, budget: &Budget) -> Attempt<Repetition> {
    let twice = values.iter().chain(&values[known.preperiod..]);
    let wins: Vec<bool> = twice.map(|&value| value != 0).collect();
    Ok(Repetition::least(&wins, known.period, |found| found.preperiod <= known.preperiod, budget)?
        .unwrap_or(known))
}
