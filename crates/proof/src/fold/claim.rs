//! Claims about a tuple of any length: their folds join the proof's, and the closure of the items
//! under all of them shows whether some tuple is a counterexample.

use winnable_core::{Attempt, Stop, ValueKind};
use winnable_rules::ir::Fact;
use winnable_rules::{Expression, LoadedRules};

use super::reading::Reader;
use super::summary::{Class, Fold, Summary, TERM, at_least, item, meets, set_of, total, worth};
use crate::automaton::{Automaton, Space};
use crate::linear::Linear;
use crate::logic::Formula;
use crate::monoid::Monoid;
use crate::translate::{Order, Symbolic};
use crate::{Bound, Statement};

/// Among tuples up to this length, a counterexample is the least by its sum.
const SHORT: usize = 5;

/// `wins` and its kin, where a position has this worth.
pub(super) fn facts(worth: &Linear, goal: ValueKind) -> Vec<(Fact, Symbolic)> {
    let loses = worth.equals(&0.into());
    let outcomes =
        [(Fact::Wins, loses.negated()), (Fact::Loses, loses), (Fact::Draws, false.into())];
    let grundy = (goal == ValueKind::Grundy).then(|| (Fact::Grundy, worth.clone().into()));
    outcomes.into_iter().map(|(fact, holds)| (fact, holds.into())).chain(grundy).collect()
}

/// Fails unless the statement is about one tuple of any length.
pub(super) fn least_item(statement: &Statement) -> Attempt<u8> {
    match statement.bounds[..] {
        [Bound::AnyLength { least }] => Ok(least),
        _ => Err(several_fields()),
    }
}

fn several_fields() -> Stop {
    Stop::declined("a proof for every length needs one tuple, and no other field")
}

/// Fails unless `start` keeps the items as they are. Says whether it keeps their order too.
pub(super) fn start_keeps_order(
    rules: &LoadedRules,
    statement: &Statement,
    space: Space,
) -> Attempt<bool> {
    if rules.parsed.fields.len() != 1 {
        return Err(several_fields());
    }
    let Some(start) = rules.start.filter(|_| statement.over_inputs) else { return Ok(true) };
    let mut reader = Reader::new(rules, space)?;
    let opening = reader.translator.scan_start(start)?;
    reader.obstacles()?.refusal.map_or(Ok(()), Err)?;
    match opening {
        Some(it) if it.is_full() && it.member == Linear::from(reader.vars.item).into() => {
            Ok(it.order == Order::Forwards)
        }
        _ => Err(Stop::declined("a proof for every length needs a `start` that keeps the items")),
    }
}

/// The items of a counterexample. `value` is over the summary's totals and the worth.
pub(super) fn decide(
    space: Space,
    (rules, statement, claim): (&LoadedRules, &Statement, &Expression),
    (summary, value, goal): (&Summary, &Automaton, ValueKind),
) -> Attempt<Option<Vec<u64>>> {
    let mut reader = Reader::new(rules, space)?;
    let (facts, mut stated) = (facts(&reader.worth.into(), goal), Formula::from(true));
    if let Some(filter) = &statement.filter {
        stated = reader.translator.scan_condition(&stated, filter, facts.clone())?;
    }
    let fails = stated.and(&reader.translator.scan_condition(&stated, claim, facts)?.negated());
    let obstacles = reader.obstacles()?;
    let (own, [fails, faults]) = reader.gather([&fails, &obstacles.guard])?;
    let mut summary = summary.clone();
    let [fails, faults] = summary.absorb(space, &own, [&fails, &faults])?;
    let at_value = |set| space.exists(&space.and(set, value)?, worth());
    let (fails, faults) =
        (space.minus(&at_value(&fails)?, &at_value(&faults)?)?, at_value(&faults)?);
    let items = at_least(space, least_item(statement)?, &[item()])?;
    let unsettled = match summary.reach(space, &items) {
        Ok(reach) => {
            obstacles.require_none(space, &faults, &reach)?;
            if !meets(space, &reach, &fails)? {
                return Ok(None);
            }
            Stop::declined("the claim is false, but only on very long tuples")
        }
        Err(stop @ Stop::Declined(_)) if !space.work.is_spent() => stop,
        Err(stop) => return Err(stop),
    };
    let shortest = shortest(space, &summary, &items, &fails)?.ok_or(unsettled)?;
    let mut least: Option<Vec<u64>> = None;
    for length in shortest..=shortest.max(SHORT) {
        let below = least.as_ref().map(|tuple| tuple.iter().map(|&it| i128::from(it)).sum());
        least = least_of_length(space, &summary, &items, &fails, (length, below))?.or(least);
    }
    Ok(least)
}

/// The fewest items whose totals are in a set.
fn shortest(
    space: Space,
    summary: &Summary,
    items: &Automaton,
    set: &Automaton,
) -> Attempt<Option<usize>> {
    let mut reached = vec![summary.zero(space)?; summary.period()];
    for index in 0..summary.most_rounds() + summary.period() {
        for (length, reached) in reached.iter_mut().enumerate() {
            *reached =
                summary.push_any(space, &space.and(reached, items)?, Class { index, length })?;
        }
        if meets(space, &reached[(index + 1) % reached.len()], set)? {
            return Ok(Some(index + 1));
        }
    }
    Ok(None)
}

/// The first in order, and if the length is short then among those with the least sum, which must be
/// `below` any bound.
fn least_of_length(
    space: Space,
    summary: &Summary,
    items: &Automaton,
    set: &Automaton,
    (length, below): (usize, Option<i128>),
) -> Attempt<Option<Vec<u64>>> {
    let (mut summary, mut set) = (summary.clone(), set.clone());
    let class = |index| Class { index, length };
    if length <= SHORT {
        let (sum, same) = (total(summary.folds.len()), Linear::from(item()).equals(&TERM.into()));
        summary.folds.push(Fold::new(space, Monoid::Sum, vec![set_of(space, &same)?])?);
        let is_below =
            below.map(|below| Linear::from(sum).less_than(&Linear::default().offset(below)));
        let is_below = set_of(space, &Formula::all(is_below))?;
        let add = |reached: Automaton, index| {
            space.and(
                &summary.push_any(space, &space.and(&reached, items)?, class(index))?,
                &is_below,
            )
        };
        let reached = space.and(&(0..length).try_fold(summary.zero(space)?, add)?, &set)?;
        let Some(least) = space.least(&reached, &[sum])? else { return Ok(None) };
        set = space.and(&set, &space.number(sum, least[0].into())?)?;
    }
    // From the last item back: with which totals before it, and which value, each leads into the set.
    let mut leads = Vec::new();
    for index in (0..length).rev() {
        leads.push(space.and(&summary.pull(space, &set, class(index), &[item()])?, items)?);
        set = space.exists(&leads[leads.len() - 1], item())?;
    }
    let (mut reached, mut tuple) = (summary.zero(space)?, Vec::new());
    for (index, leads) in leads.iter().rev().enumerate() {
        let Some(least) = space.least(&space.and(&reached, leads)?, &[item()])? else {
            return Ok(None);
        };
        let chosen = space.and(&reached, &space.number(item(), least[0].into())?)?;
        reached = summary.push_any(space, &chosen, class(index))?;
        tuple.push(least[0]);
    }
    Ok(Some(tuple))
}
