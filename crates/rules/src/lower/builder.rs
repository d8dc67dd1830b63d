//! The function being built, and shorthands for the IR that goes into it.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use foldhash::HashMap;
use winnable_core::Result;

use super::{BindingId, Lowerer};
use crate::ir::{
    BinaryOp, Block, Builtin, CompareOp, Expr, ExprKind, Function, FunctionId, Label, PythonMethod,
    Span, Stmt, StmtKind, Var,
};
use crate::runtime::Value;

#[derive(Default)]
pub(super) struct Builder {
    /// `None` for the top-level code.
    pub owner: Option<FunctionId>,
    pub variables: Vec<String>,
    /// Where each variable of the source, its own or captured, is kept.
    pub homes: HashMap<BindingId, Var>,
    /// The variables that are sure to be assigned by here.
    pub assigned: BTreeSet<Var>,
    /// Whether control cannot get here, as after a `return`.
    pub unreachable: bool,
    /// Where `break` and `continue` go.
    pub jumps: Option<(Label, Label)>,
    pub loop_depth: usize,
    pub block: Block,
    labels: u32,
}

impl Builder {
    pub fn new(owner: FunctionId) -> Self {
        Self { owner: Some(owner), ..Self::default() }
    }

    pub fn finish(&mut self) -> Function {
        Function {
            variables: take(&mut self.variables),
            body: take(&mut self.block),
            ..Function::default()
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn variable(&mut self, name: &str) -> Var {
        self.function.variables.push(name.into());
        Var(self.function.variables.len() - 1)
    }

    pub(super) fn label(&mut self) -> Label {
        self.function.labels += 1;
        Label(self.function.labels - 1)
    }

    pub(super) fn emit(&mut self, kind: StmtKind, span: Span) {
        let leaves = matches!(
            kind,
            StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(_) | StmtKind::Fail(_)
        );
        self.function.unreachable |= leaves;
        self.function.block.push(Stmt { kind, span });
    }

    pub(super) fn emit_eval(&mut self, expr: Expr) {
        let span = expr.span;
        self.emit(StmtKind::Eval(expr), span);
    }

    pub(super) fn set(&mut self, var: Var, value: Expr) {
        let span = value.span;
        self.emit(StmtKind::Assign(var, value), span);
    }

    /// A new temporary that starts with this value.
    pub(super) fn temporary(&mut self, value: Expr) -> Var {
        let var = self.variable("");
        self.set(var, value);
        var
    }

    /// Evaluates now, and returns something that can be read any number of times.
    pub(super) fn settled(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if matches!(value.kind, ExprKind::Const(_)) {
            value
        } else {
            read(self.temporary(value), span)
        }
    }

    /// Gathers what `build` emits, where that may not run: it leaves nothing surely assigned.
    pub(super) fn branch<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Block, T)> {
        let before = (self.function.assigned.clone(), self.function.unreachable);
        let gathered = self.gather(build);
        (self.function.assigned, self.function.unreachable) = before;
        gathered
    }

    pub(super) fn gather<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Block, T)> {
        let outer = take(&mut self.function.block);
        let built = build(self);
        Ok((replace(&mut self.function.block, outer), built?))
    }

    pub(super) fn loop_body(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Block> {
        self.function.loop_depth += 1;
        let body = self.branch(build);
        self.function.loop_depth -= 1;
        Ok(body?.0)
    }

    /// An expression that runs what `build` emits, and then has the value that it returns.
    pub(super) fn block_expr(
        &mut self,
        span: Span,
        build: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let (statements, value) = self.gather(build)?;
        Ok(if statements.is_empty() {
            value
        } else {
            Expr { kind: ExprKind::Block(statements, Box::new(value)), span }
        })
    }

    pub(super) fn emit_if(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (span, (body, ())) = (condition.span, self.branch(then)?);
        self.emit(StmtKind::If(condition, body, Vec::new()), span);
        Ok(())
    }

    pub(super) fn string(&mut self, text: &str, span: Span) -> Result<Expr> {
        Ok(constant(self.heap.new_str(text)?, span))
    }

    /// An expression that fails with this message.
    pub(super) fn failure(&mut self, message: &str, span: Span) -> Result<Expr> {
        let fail = Stmt { kind: StmtKind::Fail(self.string(message, span)?), span };
        Ok(Expr { kind: ExprKind::Block(vec![fail], Box::new(constant(Value::NONE, span))), span })
    }

    /// A tuple of these, built once and for all if they are constants.
    pub(super) fn tuple(&mut self, items: Vec<Expr>, span: Span) -> Result<Expr> {
        match items.iter().map(as_constant).collect::<Option<Vec<_>>>() {
            Some(values) => Ok(constant(self.heap.new_tuple(&values)?, span)),
            None => Ok(Expr { kind: ExprKind::Tuple(items), span }),
        }
    }
}

pub(super) fn as_constant(expr: &Expr) -> Option<Value> {
    if let ExprKind::Const(value) = expr.kind { Some(value) } else { None }
}

pub(super) fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Const(value), span }
}

pub(super) fn int(int: i64, span: Span) -> Expr {
    constant(Value::int(int), span)
}

pub(super) fn read(var: Var, span: Span) -> Expr {
    Expr { kind: ExprKind::Var(var), span }
}

pub(super) fn builtin(builtin: Builtin, arguments: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr { kind: ExprKind::Builtin(builtin, arguments.into()), span }
}

pub(super) fn method(method: PythonMethod, arguments: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr { kind: ExprKind::Method(method, arguments.into()), span }
}

pub(super) fn binary(op: BinaryOp, a: Expr, b: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Binary(op, Box::new([a, b])), span }
}

pub(super) fn compare(op: CompareOp, a: Expr, b: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Compare(op, Box::new([a, b])), span }
}

pub(super) fn choice(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::If(Box::new([condition, then, otherwise])), span }
}

pub(super) fn not(operand: Expr) -> Expr {
    Expr { span: operand.span, kind: ExprKind::Unary(crate::ir::UnaryOp::Not, Box::new(operand)) }
}
