//! Expressions.

use winnable_core::Attempt;
use winnable_rules::ir::{Expr, ExprKind, UnaryOp};

use super::operation::Operation;
use super::statement::Frame;
use super::{Case, Symbolic, Translator, untranslatable};
use crate::logic::Formula;

impl<'a> Translator<'a> {
    pub(super) fn evaluate(&mut self, frame: &Frame<'a>, expr: &'a Expr) -> Attempt<Symbolic> {
        self.nest(|this| this.value_of(frame, expr))?.require_small()
    }

    fn value_of(&mut self, frame: &Frame<'a>, expr: &'a Expr) -> Attempt<Symbolic> {
        self.span = expr.span;
        let (operation, operands): (_, &[Expr]) = match &expr.kind {
            ExprKind::Const(value) => return Ok((*value).into()),
            ExprKind::Var(var) | ExprKind::MaybeUnbound(var) => return self.read(frame, *var),
            ExprKind::Global(index) => return self.global(*index),
            ExprKind::Fact(fact) => {
                let known = self.facts.iter().find(|known| known.0 == *fact);
                return known
                    .map(|known| known.1.clone())
                    .ok_or_else(|| untranslatable("this value of the position"));
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                return Ok(self.test(frame, operand)?.negated().into());
            }
            ExprKind::And(operands) => return self.short_circuit(frame, operands, true),
            ExprKind::Or(operands) => return self.short_circuit(frame, operands, false),
            ExprKind::If(parts) => {
                let condition = self.test(frame, &parts[0])?;
                return self.branch(&condition, |this, holds| {
                    this.evaluate(frame, &parts[if holds { 1 } else { 2 }])
                });
            }
            ExprKind::Tuple(items) => {
                return Ok(Case::tuple(self.evaluate_all(frame, items)?).into());
            }
            ExprKind::Call(function, arguments) => {
                let arguments = self.evaluate_all(frame, arguments)?;
                self.span = expr.span;
                return self.call(*function, arguments);
            }
            ExprKind::Block(block, value) => {
                self.execute(frame, block)?;
                return self.evaluate(frame, value);
            }
            ExprKind::Unary(op, operand) => (Operation::Unary(*op), std::slice::from_ref(operand)),
            ExprKind::Binary(op, operands) => (Operation::Binary(*op), &operands[..]),
            ExprKind::InPlace(op, operands) => (Operation::InPlace(*op), &operands[..]),
            ExprKind::Compare(op, operands) => (Operation::Compare(*op), &operands[..]),
            ExprKind::Builtin(builtin, operands) => (Operation::Builtin(*builtin), operands),
            ExprKind::Method(method, operands) => (Operation::Method(*method), operands),
        };
        let operands = self.evaluate_all(frame, operands)?;
        self.span = expr.span;
        self.apply(operation, &operands)
    }

    fn global(&self, index: usize) -> Attempt<Symbolic> {
        let value = self.rules.globals[index];
        if !self.is_frozen(value) {
            return Err(untranslatable("this top-level name"));
        }
        Ok(value.into())
    }

    fn evaluate_all(&mut self, frame: &Frame<'a>, exprs: &'a [Expr]) -> Attempt<Vec<Symbolic>> {
        exprs.iter().map(|expr| self.evaluate(frame, expr)).collect()
    }

    /// Where an expression is truthy.
    pub(super) fn test(&mut self, frame: &Frame<'a>, expr: &'a Expr) -> Attempt<Formula> {
        let value = self.evaluate(frame, expr)?;
        self.truth(&value)
    }

    /// Evaluates the second operand where the truth of the first is `goes_on`.
    fn short_circuit(
        &mut self,
        frame: &Frame<'a>,
        operands: &'a [Expr; 2],
        goes_on: bool,
    ) -> Attempt<Symbolic> {
        let first = self.evaluate(frame, &operands[0])?;
        let truth = self.truth(&first)?;
        // Where the first is the value, its cases of the other truth are out of the question.
        let stops = |(_, case): &&(Formula, Case)| match case {
            Case::Known(value) => self.machine.heap.truth(*value) != goes_on,
            _ => true,
        };
        let first = Symbolic::of(first.cases().iter().filter(stops).cloned());
        self.branch(&truth, |this, holds| {
            if holds == goes_on { this.evaluate(frame, &operands[1]) } else { Ok(first.clone()) }
        })
    }
}
