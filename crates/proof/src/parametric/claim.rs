//! Claims about values that a formula gives.
//!
//! The claim and the formula are translated together, each quotient by a parameter as a variable of
//! which only true things are known. So the positions where the claim seems to fail include all
//! those where it does, and the interpreter goes through them, the least first.

use winnable_core::{Attempt, Budget, Source, Stop, ValueKind};
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Evaluated, Expression, LoadedRules, Machine};

use super::ParametricProof;
use super::formula::is_in_last;
use crate::automaton::{Automaton, Numeration, Space};
use crate::game::Opening;
use crate::linear::Linear;
use crate::logic::Formula;
use crate::translate::{Ground, Symbolic, Translator};
use crate::work::Work;
use crate::{Proof, audit};

/// How many positions may seem to refute a claim, and not do so.
const MOST_SUSPECTS: usize = 48;
const SAMPLES: usize = 500;

impl ParametricProof {
    pub(super) fn decide(
        &self,
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        let (mut rules, work) = (rules.clone(), Work::new(budget));
        let fields: Vec<_> =
            (0..rules.parsed.fields.len()).map(|field| format!("field{field}")).collect();
        let names = [&fields[..], &["turn".into()]].concat();
        let mut values = Vec::new();
        for piece in &self.pieces {
            let text = piece.python(&self.layout.heaps, &names[..self.layout.cells]);
            values.push(rules.compile(Source::new("the formula", &text), &fields, budget)?);
        }
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let mut translator = Translator::new(&rules, space)?;
        let opening = Opening::new(&mut translator, &self.statement)?;
        let stated = Formula::any(opening.positions.iter().map(|placed| placed.guard.clone()));
        let mut suspects = self.suspects(&mut translator, (&opening, &stated), &values, claim)?;

        let mut machine = Machine::new(&rules, budget)?;
        for _ in 0..MOST_SUSPECTS {
            let Some(least) = space.least(&suspects, &opening.vars)? else {
                return self
                    .audited(&mut translator, (&opening, &stated), claim, &mut machine)
                    .map(|()| None);
            };
            let too_large =
                || Stop::declined("the claim may be false, but only beyond 64-bit ints");
            let case = opening.values_at(&least).ok_or_else(too_large)?;
            if self.is_kept(&case, &mut machine)? && !self.truth(claim, &case, &mut machine)? {
                return Ok(Some(case));
            }
            let pinned = opening
                .vars
                .iter()
                .zip(least)
                .map(|(&var, int)| Linear::default().offset(int.into()).equals(&var.into()));
            suspects = space
                .minus(&suspects, &translator.logic.automaton(space, &Formula::all(pinned))?)?;
        }
        Err(Stop::declined(
            "the prover cannot compare the claim's quotients with those of the proved values",
        ))
    }

    /// The positions of the statement where the claim may fail.
    fn suspects(
        &self,
        translator: &mut Translator,
        (opening, stated): (&Opening, &Formula),
        values: &[Expression],
        claim: &Expression,
    ) -> Attempt<Automaton> {
        let (space, turn) = (translator.space, self.statement.turn);
        let starts = match translator.rules.start.filter(|_| self.statement.over_inputs) {
            Some(start) => translator.openings(stated, start, &opening.values)?,
            None => vec![(stated.clone(), opening.values.clone())],
        };
        let mut suspects = space.constant(&opening.vars, false)?;
        for (guard, fields) in starts {
            let cell = |field: &Ground| match field {
                Ground::Int(form) => form.clone(),
                Ground::Fixed(datum) => datum.as_int().unwrap_or(0).into(),
                Ground::Tuple(_) => Linear::default(),
            };
            let cells: Vec<_> = fields.iter().map(cell).collect();
            for (index, value) in values.iter().enumerate() {
                let mut context = guard.and(&is_in_last(&self.pieces[..=index], &cells));
                if !translator.logic.is_satisfiable(space, &context)? {
                    continue;
                }
                translator.name_quotients();
                let facts =
                    self.facts(translator.value_of_expression(&context, value, turn, &fields)?);
                if let Some(filter) =
                    self.statement.filter.as_ref().filter(|it| !it.facts.is_empty())
                {
                    context = translator.condition(
                        &context,
                        filter,
                        turn,
                        &opening.values,
                        facts.clone(),
                    )?;
                }
                let holds = translator.condition(&context, claim, turn, &opening.values, facts)?;
                opening.require_no_obstacle(translator)?;
                let fails = translator
                    .under_true_quotients(&context.and(&holds.negated()), &opening.vars)?;
                suspects = space.or(&suspects, &fails)?;
            }
        }
        Ok(suspects)
    }

    fn facts(&self, value: Symbolic) -> Vec<(Fact, Symbolic)> {
        let is = |wanted: i64| {
            Formula::any(value.cases().iter().map(|(guard, case)| {
                guard.and(&case.as_linear().expect("a value is an int").equals(&wanted.into()))
            }))
        };
        let is_grundy = self.goal == ValueKind::Grundy;
        let (loses, draws) = (is(0), if is_grundy { false.into() } else { is(1) });
        let wins = loses.or(&draws).negated();
        let mut facts = vec![
            (Fact::Loses, loses.into()),
            (Fact::Draws, draws.into()),
            (Fact::Wins, wins.into()),
        ];
        facts.extend(is_grundy.then_some((Fact::Grundy, value)));
        facts
    }

    fn is_kept(&self, case: &[Datum], machine: &mut Machine) -> Attempt<bool> {
        self.statement.filter.as_ref().map_or(Ok(true), |filter| self.truth(filter, case, machine))
    }

    fn truth(
        &self,
        expression: &Expression,
        case: &[Datum],
        machine: &mut Machine,
    ) -> Attempt<bool> {
        let fields = if self.statement.over_inputs { machine.start(case)? } else { case.to_vec() };
        let facts = self.value(self.statement.turn, &fields).unwrap_or_default();
        match expression.evaluate(machine, self.statement.turn, case, facts)? {
            Evaluated::Value(value) => Ok(value.is_truthy()),
            Evaluated::Needs(_) => {
                Err(Stop::declined("the proof does not give this value of the position"))
            }
        }
    }

    /// Tries a claim that was found to hold on small positions.
    fn audited(
        &self,
        translator: &mut Translator,
        (opening, stated): (&Opening, &Formula),
        claim: &Expression,
        machine: &mut Machine,
    ) -> Attempt<()> {
        let (space, mut cases) = (translator.space, Vec::new());
        for point in
            space.members(&translator.logic.solutions(space, stated, &opening.vars)?, SAMPLES)?.0
        {
            let Some(case) = opening.values_at(&point) else { break };
            cases.extend(self.is_kept(&case, machine)?.then_some(case));
        }
        let value = |fields: &[Datum]| self.value(self.statement.turn, fields);
        audit::compare_claim(
            translator.rules,
            value,
            &self.statement,
            claim,
            &cases,
            true,
            space.work.budget(),
        )
    }
}
