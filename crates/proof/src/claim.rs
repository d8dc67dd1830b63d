//! Claims about the values: each is one more formula to decide.

use winnable_core::{Attempt, Outcome, Stop, ValueKind};
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Expression, LoadedRules};

use crate::Statement;
use crate::automaton::{Numeration, Space};
use crate::game::Opening;
use crate::kernel::{ClosedGame, Notation, Values};
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::{BitStatistic, Symbolic, Translator};
use crate::value_automata::ValueAutomata;

/// How many of the positions where a claim holds are given back, to be tried in the interpreter.
const SAMPLES: usize = 500;

const OUTCOMES: [(Fact, Outcome); 3] =
    [(Fact::Loses, Outcome::Loss), (Fact::Draws, Outcome::Draw), (Fact::Wins, Outcome::Win)];

/// Each list of values is the fields, or the inputs of `start`.
pub(crate) enum Decision {
    /// It holds everywhere, and so at these.
    Holds(Vec<Vec<Datum>>),
    /// The least counterexample.
    Fails(Vec<Datum>),
}

pub(crate) fn decide(
    rules: &LoadedRules,
    statement: &Statement,
    automata: &ValueAutomata,
    claim: &Expression,
    space: Space,
) -> Attempt<Decision> {
    let mut translator = Translator::new(rules, space)?;
    let opening = Opening::new(&mut translator, statement)?;
    let facts = facts(&mut translator, &opening, automata)?;
    let mut condition = |context: &Formula, expression| {
        translator.condition(context, expression, statement.turn, &opening.values, facts.clone())
    };
    let mut stated = Formula::any(opening.positions.iter().map(|placed| placed.guard.clone()));
    if let Some(filter) = statement.filter.as_ref().filter(|filter| !filter.facts.is_empty()) {
        stated = condition(&stated, filter)?;
    }
    let fails = stated.and(&condition(&stated, claim)?.negated());
    opening.require_no_obstacle(&mut translator)?;

    if let Some(least) = space.least(&translator.logic.automaton(space, &fails)?, &opening.vars)? {
        let too_large = || Stop::declined("the claim is false, but only beyond 64-bit ints");
        return opening.values_at(&least).map(Decision::Fails).ok_or_else(too_large);
    }
    let samples =
        space.members(&translator.logic.solutions(space, &stated, &opening.vars)?, SAMPLES)?.0;
    Ok(Decision::Holds(samples.iter().filter_map(|point| opening.values_at(point)).collect()))
}

/// `wins`, `grundy` and their kin, at the statement's positions.
pub(crate) fn facts(
    translator: &mut Translator,
    opening: &Opening,
    automata: &ValueAutomata,
) -> Attempt<Vec<(Fact, Symbolic)>> {
    let (space, logic) = (translator.space, &mut translator.logic);
    let by_mode = opening
        .positions
        .iter()
        .map(|placed| Ok((&placed.guard, automata.cover(space, logic, placed)?)));
    let by_mode = by_mode.collect::<Attempt<Vec<_>>>()?;
    let mut facts = Vec::new();
    for (fact, outcome) in OUTCOMES {
        let cases = by_mode.iter().map(|(guard, (mode_values, point))| {
            Ok(guard.and(&mode_values.has_outcome(space, logic, point, outcome)?))
        });
        facts.push((fact, Formula::any(cases.collect::<Attempt<Vec<_>>>()?).into()));
    }
    let notation = automata.0.first().and_then(|mode_values| mode_values.values.notation());
    if notation.is_some_and(|it| it == Notation::Number || space.numeration == Numeration::BINARY) {
        let value = logic.variable();
        let cases = by_mode.iter().map(|(guard, (mode_values, point))| {
            Ok(guard.and(&mode_values.has_grundy(space, logic, point, value.into())?))
        });
        let is_value = Formula::any(cases.collect::<Attempt<Vec<_>>>()?);
        let value = Linear::from(logic.define(value, is_value));
        let is_number = notation == Some(Notation::Number);
        facts.push((
            Fact::Grundy,
            if is_number { value.into() } else { BitStatistic::exponent(value) },
        ));
    }
    Ok(facts)
}

/// The values that would make a claim over the fields true. It is only a guess.
pub(crate) fn guess_from_claim(
    rules: &LoadedRules,
    statement: &Statement,
    space: Space,
    closed: &ClosedGame,
    claim: &Expression,
    goal: ValueKind,
) -> Attempt<Vec<Values>> {
    if statement.over_inputs {
        return Err(Stop::declined("the claim says nothing of most positions"));
    }
    let mut translator = Translator::new(rules, space)?;
    let mut guess = Vec::new();
    for mode in closed.regions.iter().map(|region| &region.mode) {
        let tracks = mode.tracks();
        let mut holds_if = |facts, vars: &[Var]| {
            let truth = translator.condition(
                &true.into(),
                claim,
                mode.turn,
                &mode.fields(&tracks),
                facts,
            )?;
            translator.logic.solutions(space, &truth, vars)
        };
        let facts_of = |is: &dyn Fn(Outcome) -> Formula| {
            OUTCOMES.map(|(fact, outcome)| (fact, is(outcome).into())).to_vec()
        };
        guess.push(if goal == ValueKind::Grundy {
            let value = Linear::from(Var::VALUE);
            let loses = value.equals(&0.into());
            let mut facts = facts_of(&|outcome| match outcome {
                Outcome::Loss => loses.clone(),
                Outcome::Draw => false.into(),
                Outcome::Win => loses.negated(),
            });
            facts.push((Fact::Grundy, value.into()));
            Values::of_grundy(space, holds_if(facts, &[&tracks[..], &[Var::VALUE]].concat())?)?
        } else {
            let [loss, draw, win] = OUTCOMES
                .map(|(_, this)| holds_if(facts_of(&|outcome| (outcome == this).into()), &tracks));
            let (loss, win) = (loss?, win?);
            Values::of_outcomes(
                space.minus(&loss, &win)?,
                space.minus(&draw?, &space.or(&loss, &win)?)?,
            )
        });
    }
    Ok(guess)
}
