//! The rules language, against CPython and against bad input.

mod cpython;
mod fuzz;
mod programs;
mod refusals;
mod scripts;
mod values;

use std::ops::ControlFlow;
use std::time::Duration;

use winnable_core::{Budget, Limits, Player, Result, Source};
use winnable_rules::{Datum, LoadedRules, Machine, ParsedRules};

/// How many random cases to try. `WINNABLE_ROUNDS` multiplies it, for a long run.
fn rounds(usual: u64) -> u64 {
    usual * std::env::var("WINNABLE_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

fn small_budget(seconds: f64) -> Budget {
    Budget::new(
        Limits {
            time: Some(Duration::from_secs_f64(seconds)),
            memory: Some(200 << 20),
            threads: None,
        },
        None,
    )
}

fn load(source: &str, budget: &Budget) -> Result<LoadedRules> {
    ParsedRules::parse(Source::new("rules.py", source))?.load(&[], budget)
}

/// Gives `visit` the label and the position of each move, until there is an error.
fn each_move(
    rules: &LoadedRules,
    fields: &[Datum],
    budget: &Budget,
    mut visit: impl FnMut(Datum, Datum),
) -> Result<()> {
    let mut machine = Machine::new(rules, budget)?;
    let fields =
        fields.iter().map(|field| machine.heap.import(field)).collect::<Result<Vec<_>>>()?;
    machine.result(Player::First, &fields)?;
    machine.moves(Player::First, &fields, |machine, next| {
        let label = next.name.map_or(Ok(Datum::None), |name| machine.heap.export(name))?;
        visit(label, machine.heap.export(next.to)?);
        Ok(ControlFlow::Continue(()))
    })
}
