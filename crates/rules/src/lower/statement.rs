//! Statements, but for assignments.

use winnable_core::Result;

use super::builder::{binary, builtin, constant, not};
use super::library::Known;
use super::{Lowerer, Meaning};
use crate::ir::{BinaryOp, Block, Builtin, Exception, Label, ScriptOp, Span, StmtKind};
use crate::runtime::Value;
use crate::syntax::{self, RAISED, StmtKind as Syntax};

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, statements: &[syntax::Stmt]) -> Result<()> {
        statements
            .iter()
            .try_for_each(|statement| self.node(statement.span, |this| this.statement(statement)))
    }

    fn statement(&mut self, statement: &syntax::Stmt) -> Result<()> {
        let span = statement.span;
        let kind = match &statement.kind {
            Syntax::Return(_) | Syntax::Yield(_) | Syntax::YieldFrom(_) if self.at_top_level() => {
                return Err(self
                    .error(span, "this belongs inside a function")
                    .with_help("check its indentation"));
            }
            Syntax::Def(def) => return self.def(def),
            Syntax::Import { .. } => return self.import(statement),
            Syntax::Nonlocal(_) | Syntax::Global(_) | Syntax::OnlyInScript(_) => return Ok(()),
            Syntax::Refused(error) => return Err(error.clone()),
            Syntax::Try(body, classes, handler) => {
                let [body, handler] = self.either([body, handler])?;
                StmtKind::Try(body, classes.clone(), handler)
            }
            Syntax::Assign(targets, value) => return self.assignment(targets, value),
            Syntax::AugAssign(target, op, value) => {
                return self.augmented_assignment(target, *op, value, span);
            }
            Syntax::Delete(target) => return self.delete(target),
            Syntax::Eval(value) => {
                self.refuse_dropped_moves(value)?;
                StmtKind::Eval(self.expr(value)?)
            }
            Syntax::If(condition, then, otherwise) => {
                let (condition, [then, otherwise]) =
                    (self.expr(condition)?, self.either([then, otherwise])?);
                StmtKind::If(condition, then, otherwise)
            }
            Syntax::While { condition, body, otherwise } => {
                return self.with_else(otherwise, span, |this, exit| {
                    this.while_loop(condition, body, exit, span)
                });
            }
            Syntax::For { target, iterable, body, otherwise } => {
                return self.with_else(otherwise, span, |this, exit| {
                    this.each(iterable, &mut |this, item, labels| {
                        this.assign(target, item)?;
                        this.with_jumps((exit.unwrap_or(labels.outermost), labels.innermost), body)
                    })
                });
            }
            Syntax::Break => StmtKind::Break(self.jumps("break", span)?.0),
            Syntax::Continue => StmtKind::Continue(self.jumps("continue", span)?.1),
            Syntax::Return(None) => StmtKind::Return(constant(Value::NONE, span)),
            Syntax::Return(Some(value)) => StmtKind::Return(self.expr(value)?),
            Syntax::Yield(value) => StmtKind::Yield(self.expr(value)?),
            Syntax::YieldFrom(iterable) => {
                return self.each_value(iterable, &mut |this, value, _| {
                    this.emit(StmtKind::Yield(value), span);
                    Ok(())
                });
            }
            Syntax::Assert { condition, heading, message } => {
                return self.assertion(condition, heading, message.as_ref(), span);
            }
        };
        self.emit(kind, span);
        Ok(())
    }

    /// A move that is made and not yielded, or a generator that is called and never run.
    fn refuse_dropped_moves(&self, value: &syntax::Expr) -> Result<()> {
        let syntax::ExprKind::Call(call) = &value.kind else { return Ok(()) };
        let keyword = match self.meaning(&call.callee)? {
            Some(Meaning::Known(
                Known::Split | Known::Plain(Builtin::Gain | Builtin::Again | Builtin::Named, ..),
            )) => "yield",
            Some(Meaning::Function(id)) if self.signatures[&id].is_generator => "yield from",
            _ => return Ok(()),
        };
        Err(self
            .error(value.span, "this line does nothing")
            .with_help(format!("put `{keyword}` before it")))
    }

    /// Two blocks, of which one runs to its end.
    fn either(&mut self, [then, otherwise]: [&[syntax::Stmt]; 2]) -> Result<[Block; 2]> {
        let mut arm = |statements| {
            self.branch(|this| {
                this.statements(statements)?;
                Ok((!this.function.unreachable).then(|| this.function.assigned.clone()))
            })
        };
        let ((then, after_then), (otherwise, after_otherwise)) = (arm(then)?, arm(otherwise)?);
        match (after_then, after_otherwise) {
            (Some(a), Some(b)) => self.function.assigned = &a & &b,
            (Some(only), None) | (None, Some(only)) => self.function.assigned = only,
            (None, None) => self.function.unreachable = true,
        }
        Ok([then, otherwise])
    }

    /// Emits a loop and its `else`, which a `break` skips by leaving a block around both.
    fn with_else(
        &mut self,
        otherwise: &[syntax::Stmt],
        span: Span,
        emit_loop: impl FnOnce(&mut Self, Option<Label>) -> Result<()>,
    ) -> Result<()> {
        if otherwise.is_empty() {
            return emit_loop(self, None);
        }
        let exit = self.label();
        let (both, ()) = self
            .branch(|this| emit_loop(this, Some(exit)).and_then(|()| this.statements(otherwise)))?;
        self.emit(StmtKind::Labelled(exit, both), span);
        Ok(())
    }

    fn while_loop(
        &mut self,
        condition: &syntax::Expr,
        body: &[syntax::Stmt],
        exit: Option<Label>,
        span: Span,
    ) -> Result<()> {
        let label = self.label();
        let body: Block = self.loop_body(|this| {
            if !matches!(condition.kind, syntax::ExprKind::Bool(true) | syntax::ExprKind::Int(1)) {
                let ends = not(this.expr(condition)?);
                this.emit_if(ends, |this| {
                    this.emit(StmtKind::Break(label), span);
                    Ok(())
                })?;
            }
            this.with_jumps((exit.unwrap_or(label), label), body)
        })?;
        self.emit(StmtKind::Loop(label, body), Span { end: condition.span.end, ..span });
        Ok(())
    }

    fn with_jumps(&mut self, jumps: (Label, Label), body: &[syntax::Stmt]) -> Result<()> {
        let outer = self.function.jumps.replace(jumps);
        let lowered = self.statements(body);
        self.function.jumps = outer;
        lowered
    }

    fn jumps(&self, keyword: &str, span: Span) -> Result<(Label, Label)> {
        self.function
            .jumps
            .ok_or_else(|| self.error(span, format!("`{keyword}` is outside any loop")))
    }

    fn assertion(
        &mut self,
        condition: &syntax::Expr,
        heading: &str,
        message: Option<&syntax::Expr>,
        span: Span,
    ) -> Result<()> {
        let is_raised = |class: &Exception| heading.strip_prefix(RAISED) == Some(class.name());
        if let Some(class) = Exception::ALL.into_iter().find(is_raised).filter(|_| self.in_script) {
            let op = if class == Exception::Exit { ScriptOp::Exit } else { ScriptOp::Raise(class) };
            let message = message.map_or(Ok(constant(Value::NONE, span)), |it| self.expr(it))?;
            self.emit_eval(builtin(Builtin::Script(op), [message], span));
            return Ok(());
        }
        let fail = |this: &mut Self| {
            let text = match message {
                None => this.string(heading, span)?,
                Some(message) => {
                    let detail = builtin(Builtin::ToStr, [this.expr(message)?], span);
                    binary(BinaryOp::Add, this.string(&format!("{heading}: "), span)?, detail, span)
                }
            };
            this.emit(StmtKind::Fail(text), span);
            Ok(())
        };
        if matches!(condition.kind, syntax::ExprKind::Bool(false)) {
            return fail(self);
        }
        let fails = not(self.expr(condition)?);
        self.emit_if(fails, fail)
    }
}
