//! Compares what was proved with the solver and the interpreter, on small positions.
//!
//! A proof is only as sound as the translation of the rules, which this does not use.

use winnable_core::{Attempt, Budget, ErrorKind, Stop, ValueKind};
use winnable_rules::{
    BigInt, Datum, Evaluated, Expression, Facts, LoadedRules, Machine, Position, Solver,
};

use crate::Statement;
use crate::automaton::{Automaton, Space};
use crate::game::Mode;
use crate::value_automata::ValueAutomata;

const POSITIONS: usize = 1500;

/// Some rules take long over even a small position, and then fewer are compared.
const STEPS: u64 = 1 << 26;

fn mismatch(place: &str) -> Stop {
    Stop::declined(format!(
        "the prover and the solver disagree at {place}, which is a bug in Winnable"
    ))
}

pub(crate) fn compare_values(
    rules: &LoadedRules,
    automata: &ValueAutomata,
    space: Space,
    solver: &mut dyn Solver,
) -> Attempt<()> {
    let sets = automata.0.iter().map(|mode_values| (&mode_values.mode, &mode_values.points));
    let proved = |at: &Position| {
        automata.locate(at.turn, &at.fields).map(|(values, point)| values.facts(&point))
    };
    compare_positions(rules, sets.collect(), proved, space, solver)
}

/// `sets` has the points of each mode that the proof takes in.
pub(crate) fn compare_positions(
    rules: &LoadedRules,
    sets: Vec<(&Mode, &Automaton)>,
    proved: impl Fn(&Position) -> Option<Facts>,
    space: Space,
    solver: &mut dyn Solver,
) -> Attempt<()> {
    let mut table = Vec::new();
    for &(mode, points) in &sets {
        let points = space.members(points, POSITIONS.div_ceil(sets.len()))?.0;
        table.extend(points.into_iter().enumerate().map(|(rank, point)| (rank, mode, point)));
    }
    table.sort_by_key(|row| row.0);
    let compare = || {
        for (_, mode, point) in table {
            let Some(fields) = mode.position(&point) else { continue };
            let position = Position { turn: mode.turn, fields };
            let facts = proved(&position).unwrap_or_default();
            let kind = facts.grundy.map_or(ValueKind::Outcome, |_| ValueKind::Grundy);
            let solved = match solver.evaluate(kind, &position) {
                Err(limit) if limit.kind() == ErrorKind::MemoryLimit => break,
                // A split may have more parts than the solver can hold.
                Err(error) if error.obstacle().is_some() && rules.form.splits => continue,
                solved => solved?,
            };
            if Some(solved.outcome) != facts.outcome
                || facts.grundy.is_some_and(|grundy| Some(grundy) != solved.grundy)
            {
                return Err(mismatch(&rules.describe(position.turn, &position.fields)));
            }
        }
        Ok(())
    };
    space.work.budget().attempt_within(STEPS, compare).map(drop)
}

/// Fails if the interpreter finds the claim's truth to be other than `expected` at one of these.
pub(crate) fn compare_claim(
    rules: &LoadedRules,
    proved: impl Fn(&[Datum]) -> Option<Facts>,
    statement: &Statement,
    claim: &Expression,
    cases: &[Vec<Datum>],
    expected: bool,
    budget: &Budget,
) -> Attempt<()> {
    let mut machine = Machine::new(rules, budget)?;
    let compare = || {
        for values in cases {
            // An error here is a limit, on the size of an int or on the work.
            let fields =
                if statement.over_inputs { machine.start(values) } else { Ok(values.clone()) };
            let Ok(fields) = fields else { break };
            let Some(facts) = proved(&fields) else { continue };
            match claim.evaluate(&mut machine, statement.turn, values, facts) {
                Ok(Evaluated::Value(truth)) if truth.is_truthy() == expected => {}
                Ok(_) => return Err(mismatch(&rules.describe(statement.turn, &fields))),
                Err(_) => break,
            }
        }
        Ok(budget.check()?)
    };
    budget.unpaused(|| budget.attempt_within(STEPS, compare)).map(drop)
}

/// Fails if the interpreter, going through a few rows, finds their total to be other than `counted`.
pub(crate) fn compare_total(
    counted: &BigInt,
    by_rows: impl FnOnce() -> Attempt<Option<BigInt>>,
    budget: &Budget,
) -> Attempt<()> {
    match budget.unpaused(|| budget.attempt_within(STEPS, by_rows))? {
        Some(total) if total.as_ref() != Some(counted) => Err(mismatch("the first rows")),
        _ => Ok(()),
    }
}
