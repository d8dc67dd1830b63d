//! A quick look for the fields that no move changes. It only says what is worth trying to prove.

use super::walk::{Mentioned, each_expr, each_statement};
use crate::LoadedRules;
use crate::ir::{Builtin, Expr, ExprKind, PythonMethod, StmtKind};

impl LoadedRules {
    /// The fields that are passed on by name in each position that `moves` writes out.
    pub fn kept_fields(&self) -> Vec<usize> {
        let fields = &self.parsed.fields;
        if let Some(kept) = &self.origin.kept {
            return kept.clone();
        } else if fields.len() < 2 {
            return Vec::new();
        }
        let (mut kept, mut is_seen): (Vec<_>, _) = ((0..fields.len()).collect(), false);
        for function in Mentioned::through_calls(&self.program, [self.moves.function]).called {
            let (function, mut made) = (&self.program.functions[function], Vec::<&Expr>::new());
            each_statement(&function.body, &mut |statement| {
                if let StmtKind::Yield(value) = &statement.kind {
                    made.push(value);
                }
            });
            each_expr(&function.body, &mut |expr| match &expr.kind {
                ExprKind::Builtin(Builtin::Again | Builtin::Named, operands)
                | ExprKind::Method(PythonMethod::Append | PythonMethod::Add, operands) => {
                    made.extend(operands.last())
                }
                ExprKind::Builtin(Builtin::NewList, items) => made.extend(items),
                _ => {}
            });
            for expr in made {
                if let ExprKind::Tuple(items) = &expr.kind
                    && items.len() == fields.len()
                {
                    is_seen = true;
                    kept.retain(|&field| matches!(items[field].kind, ExprKind::Var(var) if function.variables[var.0] == fields[field]));
                }
            }
        }
        if is_seen { kept } else { Vec::new() }
    }
}
