//! `try`, `global` and `with open(0)`, which only `main` and its helpers may use.

use ruff_python_ast as ast;
use winnable_core::{Exception, Result};

use super::Converter;
use crate::ir::{CompareOp, Span};
use crate::syntax::{Expr, ExprKind, Stmt, StmtKind};

impl Converter<'_> {
    /// `None` for any other statement.
    pub(super) fn script_statement(
        &mut self,
        statement: &ast::Stmt,
    ) -> Result<Option<Vec<StmtKind>>> {
        Ok(match statement {
            _ if !self.in_function => None,
            ast::Stmt::Try(it) if !it.is_star => Some(self.try_statement(it)?),
            ast::Stmt::Global(it) => {
                Some(it.names.iter().map(|name| StmtKind::Global(self.name(name))).collect())
            }
            ast::Stmt::With(it) => self.with_open(it)?,
            _ => None,
        })
    }

    fn with_open(&mut self, with: &ast::StmtWith) -> Result<Option<Vec<StmtKind>>> {
        let [ast::WithItem { context_expr, optional_vars: Some(target), .. }] = &with.items[..]
        else {
            return Ok(None);
        };
        let callee = context_expr.as_call_expr().and_then(|call| call.func.as_name_expr());
        if with.is_async || callee.is_none_or(|name| name.id != "open") {
            return Ok(None);
        }
        let opening = StmtKind::Assign(vec![self.expr(target)?], self.expr(context_expr)?);
        let always = Expr { kind: ExprKind::Bool(true), span: self.span(context_expr) };
        Ok(Some(vec![opening, StmtKind::If(always, self.block(&with.body)?, Vec::new())]))
    }

    /// With several handlers or an `else`, each handler only notes its number, and they run after.
    fn try_statement(&mut self, it: &ast::StmtTry) -> Result<Vec<StmtKind>> {
        if let Some(first) = it.finalbody.first() {
            return Err(self.refusal(first, "`finally`", "put these lines after the `try`"));
        }
        self.nested(it, it.handlers.len(), |this| {
            let (span, mut body, mut handlers) = (this.span(it), this.block(&it.body)?, Vec::new());
            for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                let classes = handler.type_.as_deref().map(|classes| this.classes(classes));
                let classes = classes.unwrap_or(Ok(Exception::ALL.into()))?;
                handlers.push((classes, this.block(&handler.body)?));
            }
            if handlers.len() == 1 && it.orelse.is_empty() {
                let (classes, handler) = handlers.remove(0);
                return Ok(vec![StmtKind::Try(body, classes, handler)]);
            }
            let statement = |kind| Stmt { kind, span };
            let caught = Expr::name(&format!("caught%{}", span.start), span);
            let note = |number| StmtKind::Assign(vec![caught.clone()], int(number, span));
            let mut after = this.block(&it.orelse)?;
            for (number, (classes, handler)) in (1..).zip(handlers) {
                body = vec![statement(StmtKind::Try(body, classes, vec![statement(note(number))]))];
                let is_it = vec![(CompareOp::Eq, int(number, span))];
                let is_it = Expr { kind: ExprKind::Compare(caught.clone().into(), is_it), span };
                after = vec![statement(StmtKind::If(is_it, handler, after))];
            }
            Ok([note(0)]
                .into_iter()
                .chain(body.into_iter().chain(after).map(|it| it.kind))
                .collect())
        })
    }

    fn classes(&self, classes: &ast::Expr) -> Result<Vec<Exception>> {
        if let ast::Expr::Tuple(several) = classes {
            let each: Result<Vec<_>> = several.iter().map(|class| self.classes(class)).collect();
            return Ok(each?.concat());
        }
        let name = classes.as_name_expr().map_or("", |name| name.id.as_str());
        let is_caught = |class: &Exception| match name {
            "BaseException" => true,
            "Exception" => *class != Exception::Exit,
            "LookupError" => matches!(class, Exception::Index | Exception::Key),
            _ => class.name() == name,
        };
        let caught: Vec<_> = Exception::ALL.into_iter().filter(is_caught).collect();
        // Nothing raises these here.
        if caught.is_empty() && !matches!(name, "KeyboardInterrupt" | "OSError" | "IOError") {
            let known = Exception::ALL.map(Exception::name).join(", ");
            return Err(self
                .error(classes, "this class of error cannot be caught")
                .with_help(format!("test first, with `if`; `except` takes {known}")));
        }
        Ok(caught)
    }
}

fn int(int: i64, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(int), span }
}
