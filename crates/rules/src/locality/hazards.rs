//! Checks that the derived rules run whatever may raise an error.
//!
//! They leave out the round of a repeated item, a filter that no move passes through, and the
//! sequences that are set apart. An `assert` that lies only there would never be heard of.

use winnable_core::{Attempt, Stop};

use crate::ir::{BinaryOp, Builtin, Expr, ExprKind, Program, Span, Stmt, StmtKind};

/// Where code may fail for some ints and not for others.
pub(super) fn hazards(block: &[Stmt]) -> Vec<Span> {
    fn within(expr: &Expr) -> Vec<Span> {
        let may_fail = match &expr.kind {
            ExprKind::Binary(op, both) | ExprKind::InPlace(op, both) => {
                matches!(op, BinaryOp::FloorDiv | BinaryOp::Mod)
                    && !matches!(both[1].kind, ExprKind::Const(it) if it.as_int() != Some(0))
            }
            kind => matches!(kind, ExprKind::Call(..) | ExprKind::Builtin(Builtin::Index, _)),
        };
        expr.operands().iter().flat_map(within).chain(may_fail.then_some(expr.span)).collect()
    }
    let mut spans = Vec::new();
    for statement in block {
        spans.extend(matches!(statement.kind, StmtKind::Fail(_)).then_some(statement.span));
        spans.extend(statement.operands().flat_map(within));
        spans.extend(statement.blocks().flat_map(hazards));
    }
    spans
}

pub(super) fn require_all_run(program: &Program, read: &[Stmt], run: &[Stmt]) -> Attempt<()> {
    let (run, reason) = (hazards(run), "this may raise an error that no item shows by itself");
    let unheard = hazards(read).into_iter().find(|span| !run.contains(span));
    unheard.map_or(Ok(()), |span| Err(Stop::declined(reason).at(program.place(span))))
}
