//! Runs code on a tuple of ints whose length is unknown.
//!
//! Everything is said of one item that stands for all: it has the value `item` and the index
//! `index`, in a tuple of `length` items. A [`Sequence`] tells what each item of that tuple
//! contributes, and so covers slices, comprehensions and copies. A loop over a sequence is run once,
//! and each total that it keeps becomes a new variable: the fold of a term over all the items.
//!
//! A loop over every way of choosing something for each item is run once too, and `choice` is then
//! what was chosen for the item.

mod choices;
mod rounds;
mod sequences;

use std::rc::Rc;

use winnable_core::{Attempt, Outcome, Player};
use winnable_rules::Expression;
use winnable_rules::ir::{Builtin, Fact, FunctionId};
use winnable_rules::runtime::{Tag, Value};

use super::iteration::Sink;
use super::{Case, Symbolic, Translator, fault, untranslatable};
use crate::automaton::Automaton;
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::monoid::Monoid;

/// The variables that speak of one item.
#[derive(Clone, Copy)]
pub(crate) struct ItemVars {
    pub item: Var,
    pub index: Var,
    pub length: Var,
    pub choice: Var,
    /// What the item adds to a fold.
    pub term: Var,
}

impl ItemVars {
    pub fn all(self) -> [Var; 5] {
        [self.item, self.index, self.length, self.choice, self.term]
    }
}

/// A total over all the items.
#[derive(Clone)]
pub(crate) struct Total {
    pub var: Var,
    pub monoid: Monoid,
    /// Over all of [`ItemVars`]. There is a term wherever the index is below the length.
    pub term: Automaton,
}

pub(super) struct Scan {
    vars: ItemVars,
    totals: Vec<Total>,
    /// What may be chosen for an item, while a loop over choices is running.
    options: Option<Formula>,
    is_in_round: bool,
    has_drawn_options: bool,
}

/// A value that depends on all the items at once.
#[derive(Clone, PartialEq)]
pub(crate) enum Long {
    Sequence(Sequence),
    /// An iterable of ints that one item gave rise to, as a condition on `choice`.
    Options(Formula),
    Choices(choices::Choices),
    /// `1 << length`.
    Subsets,
    /// The int whose bit at each index is the choice there.
    Mask,
    /// `mask >> index`.
    Shifted,
    /// `1 << index`.
    Bit,
}

/// A tuple or a list with at most one member for each item.
#[derive(Clone, PartialEq)]
pub(crate) struct Sequence {
    tag: Tag,
    /// Whether the item has a member. It is the constant `true` if all do.
    pub has_member: Formula,
    pub member: Symbolic,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Forwards,
    Backwards,
    Ascending,
    Descending,
    Unknown,
}

impl Sequence {
    pub fn is_full(&self) -> bool {
        self.has_member.as_constant() == Some(true)
    }

    /// The index of the item's member, if that is known.
    fn place(&self, ItemVars { index, length, .. }: ItemVars) -> Option<Linear> {
        match self.order {
            _ if !self.is_full() => None,
            Order::Forwards => Some(index.into()),
            Order::Backwards => Some(Linear::from(length).minus(&index.into()).offset(-1)),
            _ => None,
        }
    }
}

impl From<Long> for Symbolic {
    fn from(long: Long) -> Self {
        Case::Long(long.into()).into()
    }
}

impl From<Sequence> for Symbolic {
    fn from(sequence: Sequence) -> Self {
        Long::Sequence(sequence).into()
    }
}

impl Case {
    fn as_long(&self) -> Option<&Long> {
        if let Self::Long(long) = self { Some(long) } else { None }
    }

    pub fn as_sequence(&self) -> Option<&Sequence> {
        if let Long::Sequence(sequence) = self.as_long()? { Some(sequence) } else { None }
    }
}

impl Symbolic {
    /// Where it is an int, and not a bool, that equals `form`.
    pub fn is_int(&self, form: &Linear) -> Formula {
        Formula::any(self.cases().iter().filter_map(|(guard, case)| match case {
            Case::Known(value) if value.tag != Tag::Int => None,
            _ => Some(guard.and(&case.as_linear()?.equals(form))),
        }))
    }

    /// Where it is this bool.
    pub fn is_bool(&self, truth: bool) -> Formula {
        let wanted = Case::Known(Value::bool(truth));
        Formula::any(self.cases().iter().filter(|case| case.1 == wanted).map(|case| case.0.clone()))
    }
}

/// A move for each way of choosing at which the guard holds.
pub(crate) struct LongYield {
    /// Over the totals.
    pub guard: Formula,
    pub next: Sequence,
    pub name: Option<Symbolic>,
}

impl Translator<'_> {
    /// From here on, the methods below speak of one tuple.
    pub fn begin_scan(&mut self) -> ItemVars {
        let [item, index, length, choice, term] = [(); 5].map(|()| self.logic.variable());
        let vars = ItemVars { item, index, length, choice, term };
        let (totals, options) = (Vec::new(), None);
        self.scan =
            Some(Scan { vars, totals, options, is_in_round: false, has_drawn_options: false });
        vars
    }

    fn scan(&mut self) -> &mut Scan {
        self.scan.as_mut().expect("only a scan makes long values")
    }

    pub fn totals(&mut self) -> Vec<Total> {
        self.scan().totals.clone()
    }

    fn whole(&mut self) -> Symbolic {
        let member = Linear::from(self.scan().vars.item).into();
        Sequence { tag: Tag::Tuple, has_member: true.into(), member, order: Order::Forwards }.into()
    }

    /// The value of an expression over the tuple, where `context` holds.
    pub fn scan_expression(
        &mut self,
        context: &Formula,
        expression: &Expression,
        facts: Vec<(Fact, Symbolic)>,
    ) -> Attempt<Symbolic> {
        self.facts = facts;
        let arguments = [Value::int(0).into(), self.whole()];
        self.run(context, self.span_of(expression.function), |this| {
            this.inline(expression.function, &arguments, None)
        })
    }

    /// Where such an expression is truthy.
    pub fn scan_condition(
        &mut self,
        context: &Formula,
        expression: &Expression,
        facts: Vec<(Fact, Symbolic)>,
    ) -> Attempt<Formula> {
        let value = self.scan_expression(context, expression, facts)?;
        Ok(context.and(&self.truth(&value)?))
    }

    /// What `start` makes of the tuple, if it is always one sequence.
    pub fn scan_start(&mut self, start: FunctionId) -> Attempt<Option<Sequence>> {
        let whole = self.whole();
        let opening =
            self.run(&true.into(), self.span_of(start), |this| this.call(start, vec![whole]))?;
        Ok(opening.only().and_then(Case::as_sequence).filter(|it| it.tag == Tag::Tuple).cloned())
    }

    /// Where `result` ends the game, and how. The rules must take no `turn`.
    pub fn scan_result(&mut self) -> Attempt<Vec<(Formula, Outcome)>> {
        let Some(result) = self.rules.result else { return Ok(Vec::new()) };
        let (whole, mut endings) = (self.whole(), Vec::new());
        self.run(&true.into(), self.span_of(result.function), |this| {
            let returned = this.call(result.function, vec![whole])?;
            this.fork(returned.cases().to_vec(), |this, case| {
                let outcome = this.ending(Player::First, &case)?;
                endings.extend(outcome.map(|outcome| (this.here(), outcome)));
                Ok(Symbolic::none())
            })
        })?;
        Ok(endings)
    }

    /// The moves where `context` holds, if each is a sequence.
    pub fn scan_moves(&mut self, context: &Formula) -> Attempt<Vec<LongYield>> {
        let (function, whole) = (self.rules.moves.function, self.whole());
        self.run(context, self.span_of(function), |this| {
            this.inline(function, &[whole], Some(Rc::new(Sink::Moves)))
        })?;
        let mut moves = Vec::new();
        for yielded in std::mem::take(&mut self.trace.yields) {
            if yielded.list.is_some() {
                continue;
            }
            let (name, next) = match yielded.value.only() {
                Some(Case::Wrapper(Builtin::Named, inner)) => (Some(inner[0].clone()), &inner[1]),
                _ => (None, &yielded.value),
            };
            let place = self.place(yielded.span);
            let next = match next.only().and_then(Case::as_sequence) {
                Some(next) if next.tag == Tag::Tuple => next.clone(),
                Some(_) => return Err(fault("a position cannot be a list").at(place)),
                None => return Err(untranslatable("this move for every length").at(place)),
            };
            let guard = yielded.rounds.iter().fold(yielded.guard, |all, &var| all.for_some(var));
            moves.push(LongYield { guard, next, name });
        }
        Ok(moves)
    }

    /// The variables stand for an item, and for a choice that it allows.
    fn is_item(&mut self) -> Formula {
        let Scan { vars, options, .. } = self.scan();
        let exists = Linear::from(vars.index).less_than(&vars.length.into());
        Formula::all(options.iter().cloned().chain([exists]))
    }

    /// The term that is as `graph` says where `counts` holds, and 0 elsewhere. `None` unless that
    /// gives each item a term, whatever the other items are.
    fn term(&mut self, counts: &Formula, graph: &Formula) -> Attempt<Option<Automaton>> {
        let (vars, space) = (self.scan().vars, self.space);
        let counts = self.is_item().and(counts);
        let nothing = counts.negated().and(&Linear::from(vars.term).equals(&0.into()));
        let found = self.logic.automaton(space, &counts.and(graph).or(&nothing))?;
        let term = space.project(&found, &vars.all())?;
        let is_total = space.not(&space.exists(&term, vars.term)?)?.is_empty();
        Ok((is_total && space.minus(&term, &found)?.is_empty()).then_some(term))
    }

    fn total(&mut self, monoid: Monoid, term: Automaton) -> Linear {
        let mut totals = self.scan().totals.iter();
        if let Some(known) = totals.find(|known| known.monoid == monoid && known.term == term) {
            return known.var.into();
        }
        let var = self.logic.variable();
        self.scan().totals.push(Total { var, monoid, term });
        var.into()
    }

    /// The fold of 1 for each item at which a condition holds.
    fn tally(&mut self, monoid: Monoid, condition: &Formula) -> Attempt<Linear> {
        if self.scan().is_in_round {
            return Err(nested());
        }
        let one = Linear::from(self.scan().vars.term).equals(&1.into());
        let term = self.term(condition, &one)?;
        Ok(self.total(monoid, term.ok_or_else(entangled)?))
    }

    /// Whether a condition holds at some item.
    pub fn at_some_item(&mut self, condition: &Formula) -> Attempt<Formula> {
        Ok(self.tally(Monoid::Max, condition)?.equals(&0.into()).negated())
    }
}

fn nested() -> winnable_core::Stop {
    untranslatable("one pass over the items inside another")
}

fn entangled() -> winnable_core::Stop {
    untranslatable("a test of one item that depends on the others")
}
