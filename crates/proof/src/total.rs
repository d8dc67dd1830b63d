//! Counts and sums over a box of rows, of any size.
//!
//! The rows that a filter keeps are the members of an automaton, and each case of a term is a
//! polynomial in its tracks. So the total is a sum over paths. Nothing is added up unless both
//! expressions are translated, and cannot fail, in every row of the box that asks for them.

use std::ops::RangeInclusive;

use winnable_core::{Attempt, Budget, Player, Stop};
use winnable_rules::ir::Fact;
use winnable_rules::{BigInt, Datum, Evaluated, Expression, Facts, LoadedRules, Machine};

use crate::automaton::{Automaton, Numeration, Space};
use crate::game::Opening;
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::{Polynomial, Translator};
use crate::value_automata::ValueAutomata;
use crate::work::Work;
use crate::{Bound, Statement, audit, claim};

/// A statement starts no higher than this, as a large bound takes many states.
const HIGHEST_START: i64 = 16;

/// About how many rows are also added up by the interpreter.
const AUDITED_ROWS: f64 = 300.0;

/// What one field, or one input of `start`, is in the rows.
#[derive(Clone, Debug)]
pub enum Column {
    Fixed(Datum),
    /// It is not empty.
    Range(RangeInclusive<i64>),
}

/// A box of rows, and what to add up over it.
#[derive(Clone, Debug)]
pub struct Rows {
    /// Whether the columns are the inputs of `start`, not the fields.
    pub over_inputs: bool,
    pub columns: Vec<Column>,
    pub turn: Player,
    pub filter: Option<Expression>,
    /// Without one, each row counts 1.
    pub term: Option<Expression>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Total {
    Sum(BigInt),
    /// An expression may fail in this row, and does not in an earlier one.
    FailsAt(Vec<Datum>),
}

/// A set, the variables of it that are multiplied, and the coefficient of their product.
type Monomial = (Automaton, Vec<Var>, i128);

type Ranges = Vec<(Var, RangeInclusive<u64>)>;

impl Rows {
    /// What the expressions ask of a position.
    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.filter.iter().chain(&self.term).flat_map(|asked| asked.facts.iter().copied())
    }

    /// A statement that takes in every row.
    pub fn statement(&self) -> Statement {
        let bound = |column: &Column| match column {
            Column::Fixed(datum) => Bound::Exactly(datum.clone()),
            Column::Range(range) => Bound::AtLeast(HIGHEST_START.min(*range.start())),
        };
        Statement {
            // `start` is run only for the sake of a value.
            over_inputs: self.over_inputs && self.facts().next().is_some(),
            bounds: self.columns.iter().map(bound).collect(),
            turn: self.turn,
            filter: None,
        }
    }

    /// For expressions that ask nothing of a position's value, and so need no proof.
    pub fn total_without_values(&self, rules: &LoadedRules, budget: &Budget) -> Attempt<Total> {
        let work = Work::new(budget);
        let total = |numeration| {
            self.total(rules, None, |_| Some(Facts::default()), Space { numeration, work: &work })
        };
        total(Numeration::BINARY).or_else(|stop| match stop {
            Stop::Declined(_) => total(Numeration::FIBONACCI),
            limit => Err(limit),
        })
    }

    /// `value` says of one position what the automata say of all.
    pub(crate) fn total(
        &self,
        rules: &LoadedRules,
        automata: Option<&ValueAutomata>,
        value: impl Fn(&[Datum]) -> Option<Facts>,
        space: Space,
    ) -> Attempt<Total> {
        let mut translator = Translator::new(rules, space)?;
        let opening = Opening::new(&mut translator, &self.statement())?;
        let facts = match automata {
            Some(automata) => claim::facts(&mut translator, &opening, automata)?,
            None => Vec::new(),
        };
        let ranges: Ranges = opening.vars.iter().copied().zip(self.offsets()).collect();
        let inside = Formula::all(ranges.iter().flat_map(|(var, range)| {
            let [low, high] = [range.start(), range.end()].map(|&end| number(end));
            [low.at_most(&(*var).into()), Linear::from(*var).at_most(&high)]
        }));
        let (turn, values) = (self.turn, &opening.values);
        let kept = match &self.filter {
            Some(filter) => translator.truth_of(&inside, filter, turn, values, facts.clone())?,
            None => true.into(),
        };
        let mut faults = take_faults(&mut translator)?;
        let mut summands = vec![(true.into(), Linear::from(1).into())];
        if let Some(term) = &self.term {
            let mut read = |expands| -> Attempt<_> {
                let (context, term) = (inside.and(&kept), (term, expands));
                summands = translator.summands(&context, term, turn, values, facts.clone())?;
                take_faults(&mut translator)
            };
            faults = faults.or(&match read(true) {
                Err(Stop::Declined(_)) => read(false)?,
                faults => faults?,
            });
        }
        let failing = translator.logic.solutions(space, &faults, &opening.vars)?;
        if !failing.is_empty() {
            let row = opening.values_at(&space.first(&failing)?);
            return Ok(Total::FailsAt(row.expect("the box is within 64 bits")));
        }

        let mut monomials = Vec::new();
        for (guard, polynomial) in summands {
            let guard = kept.and(&guard);
            add_monomials(&mut translator, &opening.vars, &guard, polynomial, &mut monomials)?;
        }
        let sum = |ranges: &Ranges| {
            let part = |(set, factors, coefficient): &Monomial| {
                Ok(space.sum_of_products(set, ranges, factors)? * coefficient)
            };
            monomials.iter().map(part).sum::<Attempt<BigInt>>()
        };
        let (corner, rows) = corner(&ranges, &opening);
        let by_rows = || self.interpret(rules, &rows, value, space.work.budget());
        audit::compare_total(&sum(&corner)?, by_rows, space.work.budget())?;
        sum(&ranges).map(Total::Sum)
    }

    /// The range of each variable of the statement's opening.
    fn offsets(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        self.columns.iter().filter_map(|column| {
            let Column::Range(range) = column else { return None };
            let origin = 0.min(*range.start());
            Some(range.start().abs_diff(origin)..=range.end().abs_diff(origin))
        })
    }

    /// The total over some rows. `None` if one of them has no value or no int.
    fn interpret(
        &self,
        rules: &LoadedRules,
        rows: &[Vec<Datum>],
        value: impl Fn(&[Datum]) -> Option<Facts>,
        budget: &Budget,
    ) -> Attempt<Option<BigInt>> {
        let (mut machine, starts) = (Machine::new(rules, budget)?, self.statement().over_inputs);
        let mut total = BigInt::ZERO;
        for row in rows {
            let fields = if starts { machine.start(row)? } else { row.clone() };
            let Some(facts) = value(&fields) else { return Ok(None) };
            let mut evaluate = |expression: &Option<Expression>| -> Attempt<_> {
                let Some(expression) = expression else { return Ok(Some(Datum::Int(1))) };
                Ok(match expression.evaluate(&mut machine, self.turn, row, facts)? {
                    Evaluated::Value(value) => Some(value),
                    Evaluated::Needs(_) => None,
                })
            };
            let Some(kept) = evaluate(&self.filter)? else { return Ok(None) };
            if kept.is_truthy() {
                let term = evaluate(&self.term)?.and_then(|term| term.as_big());
                let Some(term) = term else { return Ok(None) };
                total += term;
            }
        }
        Ok(Some(total))
    }
}

fn number(int: u64) -> Linear {
    Linear::default().offset(int.into())
}

/// Where what was translated last can fail. Declines if it can meet any other obstacle.
fn take_faults(translator: &mut Translator) -> Attempt<Formula> {
    let mut faults = Vec::new();
    for obstacle in translator.take_obstacles() {
        if obstacle.refusal.is_fault {
            faults.push(obstacle.guard);
        } else if translator.logic.is_satisfiable(translator.space, &obstacle.guard)? {
            return Err(obstacle.refusal.into());
        }
    }
    Ok(Formula::any(faults))
}

/// Each defined variable of a product, such as a quotient, gets a track of its own.
fn add_monomials(
    translator: &mut Translator,
    vars: &[Var],
    guard: &Formula,
    polynomial: Polynomial,
    monomials: &mut Vec<Monomial>,
) -> Attempt<()> {
    let (space, logic) = (translator.space, &mut translator.logic);
    for (mut factors, coefficient) in polynomial.0 {
        let (mut guard, mut tracks) = (guard.clone(), vars.to_vec());
        while let Some(&defined) = factors.iter().find(|var| !tracks.contains(var)) {
            let track = logic.variable();
            guard = guard.and(&Linear::from(defined).equals(&track.into()));
            factors.iter_mut().filter(|var| **var == defined).for_each(|var| *var = track);
            tracks.push(track);
        }
        monomials.push((logic.solutions(space, &guard, &tracks)?, factors, coefficient));
    }
    Ok(())
}

/// A small box at the low end of each range, and its rows.
fn corner(ranges: &Ranges, opening: &Opening) -> (Ranges, Vec<Vec<Datum>>) {
    let side = AUDITED_ROWS.powf(1.0 / ranges.len().max(1) as f64) as u64;
    let (mut corner, mut points) = (Ranges::new(), vec![Vec::new()]);
    for (var, range) in ranges {
        let range = *range.start()..=range.start().saturating_add(side - 1).min(*range.end());
        let longer = |point: Vec<u64>| range.clone().map(move |int| [&point[..], &[int]].concat());
        points = points.into_iter().flat_map(longer).collect();
        corner.push((*var, range));
    }
    (corner, points.iter().filter_map(|point| opening.values_at(point)).collect())
}
