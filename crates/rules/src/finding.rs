//! Looks for an expression in some code, and in all that it calls.

use crate::ir::{Expr, ExprKind, FunctionId, Program, Span, Stmt};

impl Program {
    pub(crate) fn find(&self, block: &[Stmt], test: &dyn Fn(&Expr) -> bool) -> Option<Span> {
        let mut finder = Finder { test, called: Vec::new() };
        let (mut found, mut next) = (finder.within(block), 0);
        while let (None, Some(&function)) = (found, finder.called.get(next)) {
            (found, next) = (finder.within(&self.function(function).body), next + 1);
        }
        found
    }
}

struct Finder<'p> {
    test: &'p dyn Fn(&Expr) -> bool,
    called: Vec<FunctionId>,
}

impl Finder<'_> {
    fn within(&mut self, block: &[Stmt]) -> Option<Span> {
        block.iter().find_map(|statement| {
            let own = statement.operands().find_map(|operand| self.expr(operand));
            own.or_else(|| statement.blocks().find_map(|inner| self.within(inner)))
        })
    }

    fn expr(&mut self, expr: &Expr) -> Option<Span> {
        match &expr.kind {
            _ if (self.test)(expr) => return Some(expr.span),
            ExprKind::Call(function, _) if !self.called.contains(function) => {
                self.called.push(*function)
            }
            ExprKind::Block(block, _) if let Some(found) = self.within(block) => {
                return Some(found);
            }
            _ => {}
        }
        expr.operands().iter().find_map(|operand| self.expr(operand))
    }
}
