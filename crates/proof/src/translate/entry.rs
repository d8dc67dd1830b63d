//! What `result`, `moves`, `start` and an expression give.

use std::rc::Rc;

use winnable_core::{Attempt, Outcome, Player};
use winnable_rules::ir::{Builtin, Fact, FunctionId, Span};
use winnable_rules::runtime::{Tag, Value};
use winnable_rules::{Datum, Ending, Entry, Expression};

use super::iteration::Sink;
use super::path::Path;
use super::{
    Case, Obstacle, Repetition, Symbolic, Trace, Translator, checked, fault, untranslatable,
};
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// A field's value, with no cases left in it.
#[derive(Clone)]
pub(crate) enum Ground {
    /// An int, a bool or a string.
    Fixed(Datum),
    Int(Linear),
    Tuple(Vec<Ground>),
}

impl Ground {
    /// The value when the variables are these numbers. `None` if an int exceeds 64 bits.
    pub fn at(&self, vars: &[Var], point: &[u64]) -> Option<Datum> {
        Some(match self {
            Self::Fixed(datum) => datum.clone(),
            Self::Int(form) => Datum::Int(form.at(vars, point)?.try_into().ok()?),
            Self::Tuple(items) => {
                Datum::Tuple(items.iter().map(|item| item.at(vars, point)).collect::<Option<_>>()?)
            }
        })
    }
}

/// A move for each value of the loop variables at which the guard holds.
#[derive(Clone)]
pub(crate) struct Yield {
    pub guard: Formula,
    pub rounds: Vec<Var>,
    /// The fields of the next position, or of each part of a `split`.
    pub parts: Vec<Vec<Ground>>,
    /// Which parts stand for more copies than they are. That changes no value.
    pub repetition: Option<Repetition>,
    pub again: bool,
    pub name: Option<Symbolic>,
    pub span: Span,
}

/// The rules at positions of one kind.
pub(crate) struct Reading {
    /// Where `result` ends the game, and how.
    pub endings: Vec<(Formula, Outcome)>,
    pub moves: Vec<Yield>,
    pub obstacles: Vec<Obstacle>,
}

impl Translator<'_> {
    pub fn symbolic(&mut self, ground: &Ground) -> Attempt<Symbolic> {
        Ok(match ground {
            Ground::Fixed(datum) => self.machine.heap.import(datum)?.into(),
            Ground::Int(form) => form.clone().into(),
            Ground::Tuple(items) => Case::tuple(self.symbolics(items)?).into(),
        })
    }

    fn symbolics(&mut self, grounds: &[Ground]) -> Attempt<Vec<Symbolic>> {
        grounds.iter().map(|ground| self.symbolic(ground)).collect()
    }

    /// Runs a job on a new path, at the positions where `context` holds.
    pub(super) fn run(
        &mut self,
        context: &Formula,
        span: Span,
        job: impl FnOnce(&mut Self) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        (self.context, self.path, self.span, self.statements) =
            (context.clone(), Path::default(), span, 0);
        let result = job(self);
        Ok(self.absorb(result)?.unwrap_or_else(|| Symbolic::of([])))
    }

    /// Those that were met since this was last asked.
    pub fn take_obstacles(&mut self) -> Vec<Obstacle> {
        std::mem::take(&mut self.trace.obstacles)
    }

    pub(super) fn span_of(&self, function: FunctionId) -> Span {
        self.rules.program.function(function).span
    }

    pub fn read_rules(&mut self, turn: Player, fields: &[Ground]) -> Attempt<Reading> {
        // An earlier reading may have run out of work halfway.
        self.trace = Trace::default();
        let fields = self.symbolics(fields)?;
        let arguments = |entry: Entry| {
            let turn = entry.takes_turn.then(|| Value::int(turn as i64).into());
            turn.into_iter().chain(fields.iter().cloned()).collect::<Vec<_>>()
        };
        let mut endings = Vec::new();
        if let Some(result) = self.rules.result {
            self.run(&true.into(), self.span_of(result.function), |this| {
                let returned = this.call(result.function, arguments(result))?;
                this.fork(returned.cases().to_vec(), |this, case| {
                    endings.extend(this.ending(turn, &case)?.map(|outcome| (this.here(), outcome)));
                    Ok(Symbolic::none())
                })
            })?;
        }
        let plays_on = Formula::any(endings.iter().map(|ending| ending.0.clone())).negated();
        let entry = self.rules.moves;
        self.run(&plays_on, self.span_of(entry.function), |this| {
            this.inline(entry.function, &arguments(entry), Some(Rc::new(Sink::Moves)))
        })?;
        let mut moves = Vec::new();
        for yielded in
            std::mem::take(&mut self.trace.yields).into_iter().filter(|y| y.list.is_none())
        {
            let (guard, rounds, span) = (yielded.guard, yielded.rounds, yielded.span);
            let bare = Yield {
                guard: guard.clone(),
                rounds,
                parts: Vec::new(),
                repetition: None,
                again: false,
                name: None,
                span,
            };
            self.run(&guard, span, |this| this.unwrap(&yielded.value, &bare, &mut moves))?;
        }
        Ok(Reading { endings, moves, obstacles: self.take_obstacles() })
    }

    pub(super) fn ending(&mut self, turn: Player, returned: &Case) -> Attempt<Option<Outcome>> {
        let Case::Known(value) = *returned else {
            return Err(fault("`result` must return a verdict or `None`"));
        };
        match checked(self.machine.ending(turn, value))? {
            Some(Ending::Outcome(outcome)) => Ok(Some(outcome)),
            Some(Ending::Payoff(_)) => Err(untranslatable("scores")),
            None => Ok(None),
        }
    }

    fn unwrap(
        &mut self,
        value: &Symbolic,
        outer: &Yield,
        moves: &mut Vec<Yield>,
    ) -> Attempt<Symbolic> {
        self.fork(value.cases().to_vec(), |this, case| match &case {
            Case::Wrapper(Builtin::Again, inner) => {
                this.unwrap(&inner[0], &Yield { again: true, ..outer.clone() }, moves)
            }
            Case::Wrapper(Builtin::Named, inner) => {
                let name = outer.name.clone().or_else(|| Some(inner[0].clone()));
                this.unwrap(&inner[1], &Yield { name, ..outer.clone() }, moves)
            }
            Case::Wrapper(Builtin::Split, parts)
                if let Some(Case::Copies(copies)) = parts[0].only() =>
            {
                this.fork_possible(copies.by_parity(), |this, (parts, repetition)| {
                    let split = Case::Wrapper(Builtin::Split, [parts.into()].into());
                    this.unwrap(&split.into(), &Yield { repetition, ..outer.clone() }, moves)
                })
            }
            _ => {
                let parts = match case {
                    Case::Wrapper(Builtin::Split, parts) => parts[0].clone(),
                    position => Case::tuple([position.into()]).into(),
                };
                this.positions(&parts, &mut |guard, parts| {
                    moves.push(Yield { guard, parts, ..outer.clone() })
                })
            }
        })
    }

    /// The opening positions that `start` gives, where `context` holds.
    pub fn openings(
        &mut self,
        context: &Formula,
        start: FunctionId,
        inputs: &[Ground],
    ) -> Attempt<Vec<(Formula, Vec<Ground>)>> {
        let mut openings = Vec::new();
        self.run(context, self.span_of(start), |this| {
            let inputs = this.symbolics(inputs)?;
            let position = this.call(start, inputs)?;
            this.positions(&Case::tuple([position]).into(), &mut |guard, mut parts| {
                openings.push((guard, parts.remove(0)))
            })
        })?;
        Ok(openings)
    }

    /// Visits each case of a tuple of positions, with the fields of each position.
    fn positions(
        &mut self,
        tuple: &Symbolic,
        visit: &mut dyn FnMut(Formula, Vec<Vec<Ground>>),
    ) -> Attempt<Symbolic> {
        let count = self.rules.parsed.fields.len();
        let fields = |position: Ground| match position {
            only if count == 1 => Ok(vec![only]),
            Ground::Tuple(fields) if fields.len() == count => Ok(fields),
            _ => Err(fault(&format!("a position must be a tuple of {count} values"))),
        };
        self.fork(tuple.cases().to_vec(), |this, case| match this.ground(&case)? {
            Some(Ground::Tuple(positions)) => {
                visit(this.here(), positions.into_iter().map(fields).collect::<Attempt<_>>()?);
                Ok(Symbolic::none())
            }
            Some(_) => unreachable!("the caller gives a tuple"),
            None => this.fork_possible(first_cases(&case), |this, case| {
                this.positions(&case.into(), visit)
            }),
        })
    }

    /// `None` if there are cases inside it.
    fn ground(&mut self, case: &Case) -> Attempt<Option<Ground>> {
        match case {
            Case::Int(form) => Ok(Some(Ground::Int(form.clone()))),
            Case::Known(value) if matches!(value.tag, Tag::Int | Tag::Bool | Tag::Str) => {
                Ok(Some(Ground::Fixed(checked(self.machine.heap.export(*value))?)))
            }
            Case::Known(Value { tag: Tag::Tuple, .. }) | Case::Items(Tag::Tuple, _) => {
                let items = self.sequence(case).unwrap_or_default();
                let ground = |item: &Symbolic| {
                    item.only().map_or(Ok(None), |case| self.descend(|this| this.ground(case)))
                };
                Ok(items.iter().map(ground).collect::<Attempt<Option<_>>>()?.map(Ground::Tuple))
            }
            Case::Squares(_) => Err(super::golden::not_golden()),
            Case::BitStatistic(_) | Case::Text(..) => Err(untranslatable("this value of a field")),
            _ => Err(untranslatable(
                "a field that is not an int within 64 bits, a bool, a string or a tuple of those",
            )),
        }
    }

    /// Where an expression is truthy, among the positions where `context` holds.
    pub fn condition(
        &mut self,
        context: &Formula,
        expression: &Expression,
        turn: Player,
        values: &[Ground],
        facts: Vec<(Fact, Symbolic)>,
    ) -> Attempt<Formula> {
        Ok(context.and(&self.truth_of(context, expression, turn, values, facts)?))
    }

    /// Where an expression is truthy. The formula means nothing outside `context`.
    pub fn truth_of(
        &mut self,
        context: &Formula,
        expression: &Expression,
        turn: Player,
        values: &[Ground],
        facts: Vec<(Fact, Symbolic)>,
    ) -> Attempt<Formula> {
        let mut truth = false.into();
        self.with_value(context, expression, turn, values, facts, |this, value| {
            truth = this.truth(&value)?;
            Ok(value)
        })?;
        Ok(truth)
    }

    pub(super) fn with_value(
        &mut self,
        context: &Formula,
        expression: &Expression,
        turn: Player,
        values: &[Ground],
        facts: Vec<(Fact, Symbolic)>,
        read: impl FnOnce(&mut Self, Symbolic) -> Attempt<Symbolic>,
    ) -> Attempt<()> {
        self.facts = facts;
        let job = |this: &mut Self| {
            let arguments =
                [vec![Value::int(turn as i64).into()], this.symbolics(values)?].concat();
            let value = this.inline(expression.function, &arguments, None)?;
            read(this, value)
        };
        self.run(context, self.span_of(expression.function), job).map(drop)
    }

    /// A label, where `point` pins down every variable. `None` if it cannot be shown.
    pub fn label(&mut self, label: &Symbolic, point: &Formula) -> Attempt<Option<Datum>> {
        (self.context, self.path) = (point.clone(), Path::default());
        Ok(self.pinned(label)?.and_then(|value| self.machine.heap.export(value).ok()))
    }

    fn pinned(&mut self, value: &Symbolic) -> Attempt<Option<Value>> {
        for (guard, case) in value.cases() {
            if !self.is_possible(guard)? {
                continue;
            }
            let mut all = |values: Vec<Symbolic>| {
                values.iter().map(|v| self.pinned(v)).collect::<Attempt<Option<Vec<_>>>>()
            };
            return match case {
                Case::Items(tag, items) => {
                    all(items.to_vec())?.map(|items| self.collection(*tag, &items)).transpose()
                }
                Case::Text(operation, operands) => {
                    let operands = all(operands.iter().cloned().map(Symbolic::from).collect())?;
                    operands.map(|operands| operation.run(&mut self.machine, &operands)).transpose()
                }
                Case::Int(_) => self
                    .narrow(case)?
                    .and_then(|mut only| only.pop())
                    .map_or(Ok(None), |(_, c)| self.lower(&c)),
                _ => self.lower(case),
            };
        }
        Ok(None)
    }
}

/// A tuple, taken apart by the cases of the first item that has several.
fn first_cases(case: &Case) -> Vec<(Formula, Case)> {
    let Case::Items(tag, items) = case else { return vec![(true.into(), case.clone())] };
    for (index, item) in items.iter().enumerate() {
        let cases = item.only().map_or_else(|| item.cases().to_vec(), first_cases);
        if cases.len() != 1 {
            return cases
                .into_iter()
                .map(|(guard, case)| (guard, Case::replacing(*tag, items, index, case)))
                .collect();
        }
    }
    vec![(true.into(), case.clone())]
}
