//! The side conditions under which a game may be provable for all its constants.
//!
//! Rules often make no sense for `K == 0` or `L > R`, and have no formula there. So ever narrower
//! statements are tried, each of which takes in the position that was asked.

use winnable_core::{Attempt, Budget, Player, Source, Stop, ValueKind};
use winnable_proof::{Bound, Statement};
use winnable_rules::{Datum, LoadedRules, Position};

use crate::proving::{Prover, SmallPlan, Technique};

/// A constant up to this size may be part of the game, as in "take 1, 2 or K".
pub(crate) const SMALL: u64 = 32;
/// Constants from this one up are taken to be past the cases that small ones make.
const ORDINARY: i64 = 4;

/// One statement, and the way to prove it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rung {
    technique: Technique,
    pub bounds: Vec<Bound>,
    /// Pairs of fields, and how the first compares with the second.
    orders: Vec<(usize, &'static str, usize)>,
}

pub(crate) struct Conditions<'a> {
    fields: &'a [Datum],
    /// The fields that no move seems to change, and their values.
    parameters: Vec<(usize, i64)>,
}

impl<'a> Conditions<'a> {
    /// The constants of the rules have been lifted.
    pub fn new(rules: &LoadedRules, Position { fields, .. }: &'a Position) -> Attempt<Self> {
        if !are_ints(fields) {
            return Err(Stop::declined("the position is not made of ints"));
        }
        let parameter = |field: usize| {
            if let Datum::Int(int) = fields[field] { Some((field, int)) } else { None }
        };
        let mut parameters: Vec<_> =
            rules.kept_fields().into_iter().filter_map(parameter).collect();
        parameters.sort_by_key(|&(_, value)| value);
        Ok(Self { fields, parameters })
    }

    /// The widest first. Automata are tried too if no other method would try them on these rules.
    pub fn rungs(&self, with_automata: bool, may_fix: bool) -> Vec<Rung> {
        let all = self.rung(1, |_| false, |_, _| None);
        let ordered = self.rung(1, |_| false, |_, _| Some("<="));
        let strictly = |a, b| Some(if a < b { "<" } else { "==" });
        let ordinary = self.rung(ORDINARY, |_| false, strictly);
        let fixed =
            may_fix.then(|| self.rung(ORDINARY, |int| int.unsigned_abs() <= SMALL, strictly));
        let mut rungs = vec![all.clone(), ordered];
        rungs.extend(fixed.filter(|it| {
            self.parameters.iter().any(|&(field, _)| matches!(it.bounds[field], Bound::AtLeast(_)))
        }));
        rungs.push(ordinary.clone());
        if with_automata {
            rungs.extend(
                [all, ordinary].map(|rung| Rung { technique: Technique::Automata, ..rung }),
            );
        }
        rungs
    }

    fn rung(
        &self,
        least: i64,
        is_fixed: impl Fn(i64) -> bool,
        order: impl Fn(i64, i64) -> Option<&'static str>,
    ) -> Rung {
        let is_parameter = |index: usize| self.parameters.iter().any(|it| it.0 == index);
        let is_heap = |(index, field): (usize, &Datum)| {
            !is_parameter(index) && field.as_int() > Some(SMALL as i64)
        };
        let has_heap = self.fields.iter().enumerate().any(is_heap);
        let bound = |(index, field): (usize, &Datum)| match *field {
            Datum::Int(int) if is_fixed(int) => Bound::Exactly(field.clone()),
            Datum::Int(int) if is_parameter(index) => Bound::AtLeast(int.min(least)),
            // Beside a large heap, this may well be a flag.
            Datum::Int(0 | 1) if has_heap => Bound::Exactly(field.clone()),
            Datum::Int(int) => Bound::AtLeast(int.min(1)),
            _ => Bound::Exactly(field.clone()),
        };
        let open: Vec<_> = self.parameters.iter().filter(|it| !is_fixed(it.1)).collect();
        let orders = open
            .windows(2)
            .filter_map(|pair| Some((pair[0].0, order(pair[0].1, pair[1].1)?, pair[1].0)));
        Rung {
            technique: Technique::Formula,
            bounds: self.fields.iter().enumerate().map(bound).collect(),
            orders: orders.collect(),
        }
    }
}

impl Rung {
    pub fn prover(
        &self,
        rules: &LoadedRules,
        (kind, turn): (ValueKind, Player),
        plan: SmallPlan,
        budget: &Budget,
    ) -> Attempt<Prover> {
        let (mut rules, mut filter) = (rules.clone(), None);
        if !self.orders.is_empty() {
            let names = rules.parsed.fields.clone();
            let orders: Vec<_> = self
                .orders
                .iter()
                .map(|&(a, order, b)| format!("{} {order} {}", names[a], names[b]))
                .collect();
            filter = Some(rules.compile(
                Source::new("a side condition", &orders.join(" and ")),
                &names,
                budget,
            )?);
        }
        let statement = Statement { over_inputs: false, bounds: self.bounds.clone(), turn, filter };
        Ok(self.technique.prover((&rules, &statement), (kind, None), plan, budget))
    }
}

pub(crate) fn are_ints(fields: &[Datum]) -> bool {
    fields.iter().all(|field| field.as_int().is_some())
}
