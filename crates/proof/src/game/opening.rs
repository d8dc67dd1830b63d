//! A statement, as formulas.

use winnable_core::{Attempt, Stop};
use winnable_rules::Datum;

use super::mode::{Placed, place};
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::{Ground, Obstacle, Translator};
use crate::{Bound, Statement};

/// The positions of a statement, but for a filter that mentions their values.
pub(crate) struct Opening {
    /// One for each int that varies. Their order is that of the ints.
    pub vars: Vec<Var>,
    /// The fields, or the inputs of `start`.
    pub values: Vec<Ground>,
    pub positions: Vec<Placed>,
}

impl Opening {
    pub fn new(translator: &mut Translator, statement: &Statement) -> Attempt<Self> {
        let (mut vars, mut bounds) = (Vec::new(), Vec::new());
        let mut int_from = |least: i64| {
            let var = translator.logic.variable();
            let int = Linear::from(var).plus(&least.min(0).into());
            vars.push(var);
            bounds.push(Linear::from(least).at_most(&int));
            int
        };
        let values = statement.bounds.iter().map(|bound| bounded(bound, &mut int_from));
        let values = values.collect::<Attempt<_>>()?;
        let mut opening = Self { vars, values, positions: Vec::new() };
        let mut within = Formula::all(bounds);
        if let Some(filter) = statement.filter.as_ref().filter(|filter| filter.facts.is_empty()) {
            within = translator.condition(
                &within,
                filter,
                statement.turn,
                &opening.values,
                Vec::new(),
            )?;
        }
        let starts = match translator.rules.start.filter(|_| statement.over_inputs) {
            Some(start) => translator.openings(&within, start, &opening.values)?,
            None => vec![(within, opening.values.clone())],
        };
        opening.require_no_obstacle(translator)?;
        for (guard, fields) in starts {
            opening.positions.extend(place(translator, &guard, statement.turn, &fields, None)?);
        }
        Ok(opening)
    }

    /// Fails if what was translated last can meet an obstacle.
    pub fn require_no_obstacle(&self, translator: &mut Translator) -> Attempt<()> {
        for Obstacle { guard, refusal } in translator.take_obstacles() {
            if translator.logic.is_satisfiable(translator.space, &guard)? {
                return Err(Stop::Declined(refusal));
            }
        }
        Ok(())
    }

    /// The fields or the inputs at a point of [`Self::vars`].
    pub fn values_at(&self, point: &[u64]) -> Option<Vec<Datum>> {
        self.values.iter().map(|value| value.at(&self.vars, point)).collect()
    }
}

fn bounded(bound: &Bound, int_from: &mut impl FnMut(i64) -> Linear) -> Attempt<Ground> {
    Ok(match bound {
        Bound::AtLeast(least) => Ground::Int(int_from(*least)),
        Bound::Exactly(datum) => fixed(datum),
        Bound::Tuple(items) => {
            Ground::Tuple(items.iter().map(|item| bounded(item, int_from)).collect::<Attempt<_>>()?)
        }
        Bound::AnyLength { .. } => {
            return Err(Stop::declined("automata need tuples of one length"));
        }
    })
}

fn fixed(datum: &Datum) -> Ground {
    match datum {
        Datum::Tuple(items) => Ground::Tuple(items.iter().map(fixed).collect()),
        _ => Ground::Fixed(datum.clone()),
    }
}
