//! Expressions. One that has only local operands is copied whole.

use super::operations::EMPTY_TEXT;
use super::reader::{READS_OTHERS, Read, Reader};
use super::state::{Paths, State};
use super::statements::Frame;
use super::value::{Abstract, Local, Operation, Segment};
use crate::ir::{BinaryOp, Builtin, Expr, ExprKind, PythonMethod, Var};
use crate::runtime::{Tag, Value};

impl<'a> Reader<'a> {
    pub(super) fn evaluate(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        expr: &'a Expr,
    ) -> Read<Paths> {
        self.nested(expr.span, |this| this.expression(frame, state, expr))
    }

    fn expression(&mut self, frame: Frame<'_, 'a>, state: State, expr: &'a Expr) -> Read<Paths> {
        let value = match &expr.kind {
            ExprKind::Const(value) => (*value).into(),
            ExprKind::Global(index) => Local::Global(*index).into(),
            ExprKind::Var(var) | ExprKind::MaybeUnbound(var) => {
                self.variable(frame, &state, *var, expr)?
            }
            _ if !has_shape(expr)
                && let Some((copy, constant)) = self.copied(frame, &state, expr) =>
            {
                self.compute_known(&state, copy, constant).into()
            }
            _ if let Some(truth) = self.test_of_repeat(frame, &state, expr)? => {
                Value::bool(truth).into()
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(_) => {
                return self.joined(state, |this, state| this.choice(frame, state, expr));
            }
            ExprKind::Builtin(Builtin::Named, both) => {
                let mut paths = Vec::new();
                for (state, label) in self.label_of(frame, state, &both[0])? {
                    for (state, to) in self.evaluate(frame, state, &both[1])? {
                        let named = Operation::Builtin(Builtin::Named);
                        paths.push((state, Abstract::Deferred(named, vec![label.clone(), to])));
                    }
                }
                return Ok(paths);
            }
            ExprKind::Block(block, value) => {
                let mut paths = Vec::new();
                for state in self.execute(frame, state, block)? {
                    paths.extend(self.evaluate(frame, state, value)?);
                }
                return Ok(paths);
            }
            _ => {
                let Some(operation) = Operation::of(expr) else {
                    return self.decline(READS_OTHERS);
                };
                let mut paths = Vec::new();
                for (state, operands) in self.evaluate_all(frame, state, expr.operands())? {
                    self.span = expr.span;
                    let origin = std::ptr::from_ref(expr).addr();
                    paths.extend(self.operate(state, operation, operands, origin)?);
                }
                return Ok(paths);
            }
        };
        Ok(vec![(state, value)])
    }

    /// An f-string is put off until a move is shown, as it would cost more than the move.
    fn label_of(&mut self, frame: Frame<'_, 'a>, state: State, expr: &'a Expr) -> Read<Paths> {
        let mut paths = Vec::new();
        let Some(pieces) = pieces_of_text(expr) else {
            for (state, label) in self.evaluate(frame, state, expr)? {
                let label = self.shown(&state, &label)?;
                paths.push((state, label));
            }
            return Ok(paths);
        };
        for (state, values) in self.evaluate_all(frame, state, pieces)? {
            let text = |value| {
                let shown = vec![self.shown(&state, value)?];
                Ok(Segment::One(Abstract::Deferred(Operation::Builtin(Builtin::ToStr), shown)))
            };
            let texts = Abstract::Items(Tag::Tuple, values.iter().map(text).collect::<Read<_>>()?);
            let join = Operation::Method(PythonMethod::Join);
            paths.push((state, Abstract::Deferred(join, vec![EMPTY_TEXT.into(), texts])));
        }
        Ok(paths)
    }

    pub(super) fn evaluate_all(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Read<Paths<Vec<Abstract>>> {
        let mut paths = vec![(state, Vec::new())];
        for expr in exprs {
            for (state, earlier) in std::mem::take(&mut paths) {
                for (state, value) in self.evaluate(frame, state, expr)? {
                    paths.push((state, [&earlier[..], &[value]].concat()));
                }
            }
        }
        Ok(paths)
    }

    /// The paths of a condition, each with its truth and its value.
    pub(super) fn test(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        condition: &'a Expr,
    ) -> Read<Paths<(bool, Abstract)>> {
        let mut paths = Vec::new();
        for (state, value) in self.evaluate(frame, state, condition)? {
            self.span = condition.span;
            let branches = self.branch(state, &value)?.into_iter();
            paths.extend(branches.map(|(state, holds)| (state, (holds, value.clone()))));
        }
        Ok(paths)
    }

    fn choice(&mut self, frame: Frame<'_, 'a>, state: State, expr: &'a Expr) -> Read<Paths> {
        let (mut paths, operands) = (Vec::new(), expr.operands());
        for (state, (holds, first)) in self.test(frame, state, &operands[0])? {
            match (&expr.kind, holds) {
                (ExprKind::And(_), false) | (ExprKind::Or(_), true) => paths.push((state, first)),
                (ExprKind::If(_), false) => {
                    paths.extend(self.evaluate(frame, state, &operands[2])?)
                }
                _ => paths.extend(self.evaluate(frame, state, &operands[1])?),
            }
        }
        Ok(paths)
    }

    /// A computed value is copied, as the variable may change while the value is kept.
    fn variable(&mut self, frame: Frame, state: &State, var: Var, expr: &Expr) -> Read<Abstract> {
        let slot = &state.slots[frame.base + var.0];
        match slot.value {
            Abstract::Unset | Abstract::Lost => {
                match self.rules.program.function(slot.variable.0).variables[var.0].as_str() {
                    "" => self.decline(READS_OTHERS),
                    name => self.decline(format!("`{name}` may have its value from another round")),
                }
            }
            Abstract::Local(Local::Computed(_, symbol)) => {
                let (copy, _) = self.copied(frame, state, expr).expect("the variable is local");
                let var = self.residual.variable();
                self.emit(state.cursor, crate::ir::StmtKind::Assign(var, copy));
                Ok(Local::Computed(var, symbol).into())
            }
            ref value => Ok(value.clone()),
        }
    }

    /// The expression for the residual program, and its value if that is known.
    fn copied(
        &mut self,
        frame: Frame,
        state: &State,
        expr: &Expr,
    ) -> Option<(Expr, Option<Value>)> {
        let local = match expr.kind {
            ExprKind::Const(value) => Local::Const(value),
            ExprKind::Global(index) => Local::Global(index),
            ExprKind::Var(var) | ExprKind::MaybeUnbound(var) => {
                let Abstract::Local(local) = state.slots[frame.base + var.0].value else {
                    return None;
                };
                local
            }
            ExprKind::Block(..) | ExprKind::Fact(_) => return None,
            _ => {
                let copies = expr.operands().iter().map(|it| self.copied(frame, state, it));
                let (copies, values): (Vec<_>, Vec<_>) = copies.collect::<Option<_>>()?;
                let mut copy = expr.clone();
                copy.operands_mut().iter_mut().zip(copies).for_each(|(old, new)| *old = new);
                return Some((copy, Operation::of(expr).and_then(|it| self.fold(it, &values))));
            }
        };
        let kind = match (&expr.kind, local) {
            (ExprKind::MaybeUnbound(_), Local::Computed(home, _)) => ExprKind::MaybeUnbound(home),
            _ => self.expr(local).kind,
        };
        Some((Expr { kind, span: expr.span }, self.known(local)))
    }

    /// The residual program still computes it, so that a prover sees which constants it comes from.
    pub(super) fn compute_known(
        &mut self,
        state: &State,
        expr: Expr,
        value: Option<Value>,
    ) -> Local {
        let local = self.compute(state, expr);
        if let (Local::Computed(_, symbol), Some(value)) = (local, value) {
            self.constants.insert(symbol, value);
        }
        local
    }

    /// The value of an operation on constants, if it is a small int or a part of a constant.
    pub(super) fn fold(
        &mut self,
        operation: Operation,
        operands: &[Option<Value>],
    ) -> Option<Value> {
        let operands = operands.iter().copied().collect::<Option<Vec<_>>>()?;
        let is_sequence = || matches!(operands[0].tag, Tag::Tuple | Tag::List | Tag::Str);
        let is_cheap = match operation {
            Operation::Builtin(Builtin::Len | Builtin::Index) => is_sequence(),
            Operation::Builtin(Builtin::Min | Builtin::Max | Builtin::Abs)
            | Operation::Unary(_)
            | Operation::Binary(_)
            | Operation::InPlace(_)
            | Operation::Compare(_) => operands.iter().all(|it| it.as_int().is_some()),
            _ => false,
        };
        let value = is_cheap.then(|| operation.run(&mut self.machine, &operands).ok())??;
        let is_part =
            operation == Operation::Builtin(Builtin::Index) && operands[0].tag != Tag::Str;
        (is_part || value.as_int().is_some()).then_some(value)
    }
}

/// The values whose texts are joined, if it is a plain f-string.
fn pieces_of_text(expr: &Expr) -> Option<Vec<&Expr>> {
    fn piece(expr: &Expr) -> Option<&Expr> {
        match &expr.kind {
            ExprKind::Builtin(Builtin::ToStr, value) => value.first(),
            ExprKind::Const(text) if text.tag == Tag::Str => Some(expr),
            _ => None,
        }
    }
    let ExprKind::Method(PythonMethod::Join, both) = &expr.kind else { return None };
    match (&both[0].kind, &both[1].kind) {
        (ExprKind::Const(glue), ExprKind::Tuple(pieces))
            if glue.tag == Tag::Str && glue.run().len == 0 =>
        {
            pieces.iter().map(piece).collect()
        }
        _ => None,
    }
}

/// Whether it builds something that may yet be put beside the other items.
fn has_shape(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Tuple(_) | ExprKind::Builtin(Builtin::NewList | Builtin::Named, _) => true,
        ExprKind::Builtin(Builtin::NewSet, members) => members.is_empty(),
        ExprKind::Builtin(Builtin::ToSet | Builtin::ToList, from) => {
            matches!(from[0].kind, ExprKind::Const(value) if is_empty_tuple(value))
        }
        ExprKind::If(parts) => parts[1..].iter().any(has_shape),
        ExprKind::Binary(BinaryOp::Add, both) => both.iter().any(has_shape),
        _ => false,
    }
}

/// `set()` and `list()` are conversions of this.
pub(super) fn is_empty_tuple(value: Value) -> bool {
    value.tag == Tag::Tuple && value.run().len == 0
}
