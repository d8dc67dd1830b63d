//! Loops over every way of choosing something for each item: `product`, `combinations` and masks.
//!
//! The body is run once, for an unknown choice. That stands for every round, as whatever a round
//! changes is lost to the next, and no round may leave the loop.

use std::rc::Rc;

use winnable_core::Attempt;
use winnable_rules::ir::{BinaryOp, Builtin, CompareOp};
use winnable_rules::runtime::Tag;

use super::super::iteration::Sink;
use super::super::operation::Operation;
use super::super::{Case, Symbolic, Translator, untranslatable};
use super::{Long, Order, Sequence};
use crate::linear::Linear;
use crate::logic::Formula;
use crate::monoid::Monoid;

/// Up to this many options that are written out may be of any type.
const MOST_LISTED: usize = 32;

#[derive(Clone, PartialEq)]
pub(crate) struct Choices {
    /// What may be chosen for one item.
    options: Formula,
    /// How many items must have a choice other than 0.
    count: Count,
    /// What the loop is given.
    value: Symbolic,
}

#[derive(Clone, PartialEq)]
enum Count {
    Any,
    AtLeastOne,
    Exactly(Linear),
}

impl<'a> Translator<'a> {
    pub(super) fn on_choices(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use {BinaryOp::*, Long::*, Operation::Binary};
        let (vars, is_in_round) = (self.scan().vars, self.scan().is_in_round);
        let choice = Linear::from(vars.choice);
        let is = |case: &Case, var| matches!(case, Case::Int(form) if form.as_var() == Some(var));
        let is_index = |case: &Case| is_in_round && is(case, vars.index);
        let long = |operand: usize| operands.get(operand).and_then(Case::as_long);
        let int = |operand: usize| operands.get(operand).and_then(Case::as_constant);
        Ok(Some(match (operation, long(0), long(1)) {
            (Binary(Shl), ..) if int(0) == Some(1) && is(&operands[1], vars.length) => {
                Subsets.into()
            }
            (Binary(Pow), ..) if int(0) == Some(2) && is(&operands[1], vars.length) => {
                Subsets.into()
            }
            (Binary(Shl), ..) if int(0) == Some(1) && is_index(&operands[1]) => Bit.into(),
            (Binary(Pow), ..) if int(0) == Some(2) && is_index(&operands[1]) => Bit.into(),
            (Binary(Shr), Some(Mask), _) if is_index(&operands[1]) => Shifted.into(),
            (Binary(BitAnd), Some(Shifted), _) if int(1) == Some(1) => choice.into(),
            (Binary(BitAnd), _, Some(Shifted)) if int(0) == Some(1) => choice.into(),
            (Binary(Mod), Some(Shifted), _) if int(1) == Some(2) => choice.into(),
            (Binary(BitAnd), Some(Mask), Some(Bit)) | (Binary(BitAnd), Some(Bit), Some(Mask)) => {
                Symbolic::choose(&choice.equals(&1.into()), &Bit.into(), &Linear::from(0).into())
            }
            (Operation::Builtin(Builtin::ToBool), Some(long), _) => {
                self.truth_of_long(long)?.into()
            }
            (Operation::Compare(op), Some(long @ (Bit | Mask)), _) if int(1) == Some(0) => match op
            {
                CompareOp::Ne | CompareOp::Gt => self.truth_of_long(long)?.into(),
                CompareOp::Eq => self.truth_of_long(long)?.negated().into(),
                _ => return Ok(None),
            },
            (Operation::Builtin(Builtin::Range), _, Some(Subsets)) if int(2) == Some(1) => {
                let count = match int(0) {
                    Some(0) => Count::Any,
                    Some(1) => Count::AtLeastOne,
                    _ => return Ok(None),
                };
                let options = choice.at_most(&1.into());
                Choices(self::Choices { options, count, value: Mask.into() }).into()
            }
            (Operation::Builtin(Builtin::Product), ..) => return self.product(operands),
            (Operation::Builtin(Builtin::Combinations), ..) => {
                let (Some(pool), Some(size)) =
                    (self.as_items(&operands[0])?, operands[1].as_linear())
                else {
                    return Ok(None);
                };
                if self.is_possible(&size.less_than(&0.into()))? {
                    return Ok(None);
                }
                let has_member = pool.has_member.and(&choice.equals(&1.into()));
                let options = has_member.or(&choice.equals(&0.into()));
                let value = super::Sequence { tag: Tag::Tuple, has_member, ..pool }.into();
                let choices = self::Choices { options, count: Count::Exactly(size), value };
                self.allocate(Choices(choices).into())
            }
            _ => return Ok(None),
        }))
    }

    /// Of one pool repeated for each item, or of a pool for each item.
    fn product(&mut self, operands: &[Case]) -> Attempt<Option<Symbolic>> {
        let vars = self.scan().vars;
        let (pool, order) = match (operands[0].as_sequence(), self.sequence(&operands[0])) {
            (Some(pools), _) if pools.is_full() && operands[1].as_constant() == Some(1) => {
                (pools.member.clone(), pools.order)
            }
            (_, Some(pools))
                if operands[1] == Case::Int(vars.length.into()) && pools.len() == 1 =>
            {
                (pools[0].clone(), Order::Forwards)
            }
            _ => return Ok(None),
        };
        // A pool may be an iterator, which a second product would find empty.
        if std::mem::replace(&mut self.scan().has_drawn_options, true) {
            return Err(untranslatable("a second `product` over the items"));
        }
        let choice = Linear::from(vars.choice);
        let listed = pool.only().and_then(|pool| match pool {
            Case::Object(list) => self.sequence(self.path.objects[*list].only()?),
            pool => self.sequence(pool),
        });
        let (options, member) = match listed {
            Some(listed)
                if listed.len() <= MOST_LISTED && listed.iter().all(super::sequences::is_plain) =>
            {
                let guards: Vec<_> =
                    (0..listed.len() as i64).map(|k| choice.equals(&k.into())).collect();
                let member = Symbolic::merge(&guards.iter().zip(&listed).collect::<Vec<_>>());
                (Formula::any(guards), member)
            }
            _ => (self.options_in(&pool)?, choice.into()),
        };
        let value = Sequence { tag: Tag::Tuple, has_member: true.into(), member, order }.into();
        let choices = Choices { options, count: Count::Any, value };
        Ok(Some(self.allocate(Long::Choices(choices).into())))
    }

    /// Where `choice` is among the members of an iterable, which must be ints from 0 up.
    pub(super) fn options_in(&mut self, pool: &Symbolic) -> Attempt<Formula> {
        let (choice, any) = (Linear::from(self.scan().vars.choice), self.logic.variable());
        let (mut options, mut strays) = (Vec::new(), Vec::new());
        for (guard, case) in pool.cases() {
            if let Some(Long::Options(known)) = case.as_long() {
                options.push(guard.and(known));
                continue;
            }
            // The guards of the members must not tell how control got here.
            let (mark, obstacles) = (self.trace.yields.len(), self.trace.obstacles.len());
            let context = std::mem::replace(&mut self.context, guard.clone());
            let condition = std::mem::replace(&mut self.path.condition, true.into());
            let is_in_round = std::mem::replace(&mut self.scan().is_in_round, true);
            let listed = self.iterate(case, &Rc::new(Sink::Moves));
            self.scan().is_in_round = is_in_round;
            (self.context, self.path.condition) = (context, condition);
            let members = self.trace.yields.split_off(mark);
            strays.extend(self.trace.obstacles.drain(obstacles..).map(|obstacle| obstacle.guard));
            listed?;
            for member in members.into_iter().filter(|member| member.list.is_none()) {
                let is_option = member.guard.and(&member.value.is_int(&choice));
                options.push(member.rounds.iter().fold(is_option, |all, &var| all.for_some(var)));
                let is_natural = member.value.is_int(&any.into()).for_some(any);
                strays.push(member.guard.and(&is_natural.negated()));
            }
        }
        if self.is_possible(&Formula::any(strays))? {
            return Err(untranslatable("options that are not all ints from 0 up"));
        }
        Ok(Formula::any(options))
    }

    pub(super) fn choose(&mut self, choices: &Choices, sink: &Sink<'a>) -> Attempt<()> {
        if self.scan().options.is_some() {
            return Err(untranslatable("one choice for all the items inside another"));
        }
        let is_allowed = self.at_some_item(&choices.options.negated())?.negated();
        self.scan().options = Some(choices.options.clone());
        self.open_loops += 1;
        let (entry, exits) = (self.path.clone(), self.trace.exits.len());
        let run = self.run_choices(choices, &is_allowed, sink);
        self.open_loops -= 1;
        self.scan().options = None;
        if run.is_err() || self.trace.exits.len() > exits {
            self.trace.exits.truncate(exits);
            self.path = entry;
            return run.and(Err(untranslatable("a loop over choices that may stop early")));
        }
        Ok(())
    }

    fn run_choices(
        &mut self,
        choices: &Choices,
        is_allowed: &Formula,
        sink: &Sink<'a>,
    ) -> Attempt<()> {
        let is_chosen = Linear::from(self.scan().vars.choice).equals(&0.into()).negated();
        let has_count = match &choices.count {
            Count::Any => true.into(),
            Count::AtLeastOne => self.at_some_item(&is_chosen)?,
            Count::Exactly(size) => self.tally(Monoid::Sum, &is_chosen)?.equals(size),
        };
        let (mut supposed, lost) = (self.path.clone(), Symbolic::from(Case::Lost));
        loop {
            let (yields, obstacles) = (self.trace.yields.len(), self.trace.obstacles.len());
            self.path.condition =
                Formula::all([supposed.condition.clone(), is_allowed.clone(), has_count.clone()]);
            self.deliver(sink, choices.value.clone())?;
            let (after, mut is_revised) =
                (std::mem::replace(&mut self.path, supposed.clone()), false);
            if after.has_ended() {
                return Ok(());
            }
            for (before, after) in supposed.variables.iter_mut().zip(&after.variables) {
                if before != after && *before != lost {
                    (*before, is_revised) = (lost.clone(), true);
                }
            }
            for (before, after) in supposed.objects.iter_mut().zip(&after.objects) {
                if before != after && *before != lost {
                    is_revised = true;
                    *before = match before.only() {
                        Some(Case::Items(Tag::List, items)) if items.is_empty() => {
                            Case::Appended(self.activation()).into()
                        }
                        _ => lost.clone(),
                    };
                }
            }
            if !is_revised {
                return Ok(());
            }
            self.trace.yields.truncate(yields);
            self.trace.obstacles.truncate(obstacles);
            self.path = supposed.clone();
        }
    }
}
