//! `[part] * count` on its way into a `split`. The list is never built, as equal parts cancel in pairs.

use std::rc::Rc;

use winnable_core::Attempt;
use winnable_rules::ir::{BinaryOp, ExprKind, PythonMethod, StmtKind};
use winnable_rules::runtime::Tag;

use super::comparison::tag;
use super::iteration::Sink;
use super::operation::Operation;
use super::{Case, Symbolic, Translator, untranslatable};
use crate::automaton::Relation;
use crate::linear::Linear;
use crate::logic::Formula;

/// With no more copies than this, the list is built as any other is.
const FEW: i128 = 3;

/// So is a list of constants, with no more than this.
const FEW_CONSTANTS: i128 = 4096;

/// The items of a list or a tuple: some, then `count` times the repeated ones, and then some more.
#[derive(Clone, PartialEq)]
pub(crate) struct Copies {
    tag: Tag,
    before: Vec<Symbolic>,
    repeated: Vec<Symbolic>,
    count: Linear,
    after: Vec<Symbolic>,
}

/// The parts of a move from `start` up to `end` stand for `count` copies of the first `each` of them.
#[derive(Clone)]
pub(crate) struct Repetition {
    pub start: usize,
    pub end: usize,
    pub each: usize,
    pub count: Linear,
}

impl Copies {
    pub(super) fn items(&self) -> impl Iterator<Item = &Symbolic> {
        self.before.iter().chain(&self.repeated).chain(&self.after)
    }

    pub(super) fn frozen(&self) -> Case {
        Case::Copies(Rc::new(Self { tag: Tag::Tuple, ..self.clone() }))
    }

    /// With one more item at the end, if it is a list.
    pub(super) fn appending(&self, item: Symbolic) -> Option<Case> {
        let after = [&self.after[..], &[item]].concat();
        (self.tag == Tag::List).then(|| Case::Copies(Rc::new(Self { after, ..self.clone() })))
    }

    /// Tuples with the same parts, and the same value as a sum: none, one or two of each copy.
    pub(super) fn by_parity(&self) -> Vec<(Formula, (Case, Option<Repetition>))> {
        let has_any = Linear::default().less_than(&self.count);
        let is_even = self.count.is(Relation::MultipleOf(2));
        let guards = [has_any.negated(), has_any.and(&is_even.negated()), has_any.and(&is_even)];
        let case = |(times, guard): (usize, Formula)| {
            let repeated = std::iter::repeat_n(&self.repeated, times).flatten();
            let parts = self.before.iter().chain(repeated).chain(&self.after).cloned();
            let (start, each, count) = (self.before.len(), self.repeated.len(), self.count.clone());
            let repetition = Repetition { start, end: start + times * each, each, count };
            (guard, (Case::tuple(parts), (times > 0).then_some(repetition)))
        };
        guards.into_iter().enumerate().map(case).collect()
    }
}

impl Translator<'_> {
    pub(super) fn repeat_items(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        let (Operation::Binary(BinaryOp::Mul), [a, b], true) =
            (operation, operands, self.rules.form.splits)
        else {
            return Ok(None);
        };
        let (items, count) = if a.as_linear().is_some() { (b, a) } else { (a, b) };
        let (Some(repeated), Some(form), Some(tag)) =
            (self.sequence(items), count.as_linear(), tag(items))
        else {
            return Ok(None);
        };
        let few = if self.lower(items)?.is_some() { FEW_CONSTANTS } else { FEW };
        if !self.is_possible(&Linear::default().offset(few).less_than(&form))? {
            return Ok(None);
        }
        let copies = Copies { tag, before: Vec::new(), repeated, count: form, after: Vec::new() };
        let copies = Case::Copies(Rc::new(copies)).into();
        Ok(Some(if tag == Tag::List { self.allocate(copies) } else { copies }))
    }

    /// The sink must do nothing but append each item to a list, as a starred argument does.
    pub(super) fn deliver_copies(&mut self, copies: &Copies, sink: &Sink) -> Attempt<()> {
        let refusal = || untranslatable("this use of a list of so many copies");
        let Sink::Body { frame, var, body: [only], .. } = sink else { return Err(refusal()) };
        let StmtKind::Eval(call) = &only.kind else { return Err(refusal()) };
        let ExprKind::Method(PythonMethod::Append, operands) = &call.kind else {
            return Err(refusal());
        };
        let list = match [&operands[0].kind, &operands[1].kind] {
            [ExprKind::Var(list), ExprKind::Var(item)] if item == var && list != var => *list,
            _ => return Err(refusal()),
        };
        let Some(&Case::Object(list)) = self.read(frame, list)?.only() else {
            return Err(refusal());
        };
        let Some(Case::Items(Tag::List, earlier)) = self.path.objects[list].only() else {
            return Err(refusal());
        };
        let before = [&earlier[..], &copies.before].concat();
        let longer = Copies { tag: Tag::List, before, ..copies.clone() };
        self.path.objects[list] = Case::Copies(Rc::new(longer)).into();
        self.assign(frame, *var, Case::Lost.into());
        Ok(())
    }
}
