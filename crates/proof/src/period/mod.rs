//! Proves that the values of a game of one heap repeat for ever.
//!
//! The hypothesis of [`Repetition::proved`] is decided from the rules, and then heaps are solved
//! until the theorem applies: at most twice as many as it needs.

mod breaking;
mod heap;
mod hypothesis;
mod sequence;
#[cfg(test)]
mod tests;

use winnable_core::{
    Attempt, Budget, Outcome, Player, Repetition, Reservation, Stop, UniformMoves, ValueKind,
};
use winnable_rules::{Datum, LoadedRules, Position, Solver};

pub use breaking::read_breaking;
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
    /// How it was proved, as [`Proof::method`](crate::Proof::method) would put it.
    pub fn method(&self) -> &'static str {
        if self.splits { "the Guy-Smith theorem" } else { "the periodicity of subtraction games" }
    }
}

/// The search for a period, in a game of one int field.
pub struct PeriodSearch {
    rules: LoadedRules,
    goal: ValueKind,
    solver: Box<dyn Solver>,
    uniform: Option<UniformMoves>,
    values: Vec<u64>,
    /// How many heaps are to be solved before the next look for a period.
    heaps: usize,
    memory: Reservation,
    budget: Budget,
}

impl PeriodSearch {
    /// The goal is outcomes or Grundy values.
    pub fn new(
        rules: &LoadedRules,
        goal: ValueKind,
        solver: Box<dyn Solver>,
        budget: &Budget,
    ) -> Self {
        let (rules, memory) = (rules.clone(), budget.reservation("the values of the heaps"));
        let (values, heaps, budget) = (Vec::new(), FIRST_HEAPS, budget.clone());
        Self { rules, goal, solver, uniform: None, values, heaps, memory, budget }
    }

    /// Solves ever more heaps, until they repeat for as long as the theorem asks. After a pause, the
    /// same call goes on.
    pub fn run(&mut self) -> Attempt<Period> {
        let uniform = match self.uniform {
            Some(uniform) => uniform,
            None => *self.uniform.insert(hypothesis::read(&self.rules, &self.budget)?),
        };
        // A splitting game needs Grundy values even for its outcomes.
        let known = if self.rules.form.splits { ValueKind::Grundy } else { self.goal };
        let most = if uniform.splits { MOST_SPLIT_HEAPS } else { MOST_HEAPS };
        while self.heaps <= most {
            self.solve_heaps(known)?;
            if let Some(found) = Repetition::proved(&self.values, uniform, &self.budget)? {
                let values = self.values[..found.preperiod + found.period].to_vec();
                let least = if known == self.goal {
                    found
                } else {
                    of_outcomes(&values, found, &self.budget)?
                };
                let sequence = Periodic { values, period: found.period, known };
                return Ok(Period { least, sequence, splits: uniform.splits });
            }
            self.heaps *= 2;
        }
        Err(Stop::declined(format!("no period shows in the first {most} heaps")))
    }

    fn solve_heaps(&mut self, kind: ValueKind) -> Attempt<()> {
        let (solved, mut meter) = (self.values.len(), self.budget.meter());
        self.memory.make_room(&mut self.values, self.heaps - solved)?;
        self.solver.expect_region(&[0..=self.heaps as i64 - 1]);
        let mut position = Position { turn: Player::First, fields: vec![Datum::Int(0)] };
        for heap in solved..self.heaps {
            meter.tick(8)?;
            position.fields[0] = Datum::Int(heap as i64);
            let value = self.solver.evaluate(kind, &position)?;
            if value.outcome == Outcome::Draw {
                return Err(Stop::declined("periods are proved only for games without draws"));
            }
            let grundy = value.grundy.filter(|_| kind == ValueKind::Grundy);
            self.values.push(grundy.unwrap_or((value.outcome == Outcome::Win).into()));
        }
        Ok(())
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
