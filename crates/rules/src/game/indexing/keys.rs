//! The expressions that a loop might look its rows up by.

use crate::game::flow::Vars;
use crate::ir::{Builtin, CompareOp, Expr, ExprKind, Stmt, StmtKind, Var};

/// The operands of `==` and `in` that are the same in every round, and not for every position.
pub(super) fn find_keys<'a>(block: &'a [Stmt], changing: &Vars, keys: &mut Vec<&'a Expr>) {
    fn within<'a>(expr: &'a Expr, changing: &Vars, keys: &mut Vec<&'a Expr>) {
        use CompareOp::{Eq, In, Ne, NotIn};
        match &expr.kind {
            ExprKind::Compare(Eq | Ne | In | NotIn, both) => {
                for side in both.iter().filter(|side| is_steady(side, changing)) {
                    let mut varies = false;
                    each_var(side, &mut |_| varies = true);
                    if varies && !keys.iter().any(|key| is_same(key, side)) {
                        keys.push(side);
                    }
                }
            }
            ExprKind::Block(block, _) => find_keys(block, changing, keys),
            _ => {}
        }
        expr.operands().iter().for_each(|operand| within(operand, changing, keys));
    }
    for statement in block {
        statement.operands().for_each(|operand| within(operand, changing, keys));
        if let StmtKind::If(..) = statement.kind {
            statement.blocks().for_each(|inner| find_keys(inner, changing, keys));
        }
    }
}

/// Whether it has one value throughout a loop, given that its variables hold nothing mutable.
fn is_steady(expr: &Expr, changing: &Vars) -> bool {
    use Builtin::{Abs, Index, Len, Max, Min, Slice};
    let is_pure = match &expr.kind {
        ExprKind::Var(var) => !changing.contains(var),
        ExprKind::Builtin(builtin, _) => matches!(builtin, Abs | Index | Len | Max | Min | Slice),
        ExprKind::Const(_) | ExprKind::Global(_) | ExprKind::Tuple(_) => true,
        kind => matches!(kind, ExprKind::Unary(..) | ExprKind::Binary(..)),
    };
    is_pure && expr.operands().iter().all(|operand| is_steady(operand, changing))
}

pub(super) fn may_fail(key: &Expr) -> bool {
    !matches!(key.kind, ExprKind::Var(_) | ExprKind::Const(_) | ExprKind::Tuple(_))
        || key.operands().iter().any(may_fail)
}

pub(super) fn each_var(expr: &Expr, visit: &mut impl FnMut(Var)) {
    if let ExprKind::Var(var) = expr.kind {
        visit(var);
    }
    expr.operands().iter().for_each(|operand| each_var(operand, visit));
}

/// Whether two expressions, of the kinds that a key is made of, are written alike.
pub(super) fn is_same(a: &Expr, b: &Expr) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
        (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
        (ExprKind::Global(a), ExprKind::Global(b)) => a == b,
        (ExprKind::Unary(a, _), ExprKind::Unary(b, _)) => a == b,
        (ExprKind::Binary(a, _), ExprKind::Binary(b, _)) => a == b,
        (ExprKind::Builtin(a, _), ExprKind::Builtin(b, _)) => a == b,
        (ExprKind::Tuple(_), ExprKind::Tuple(_)) => true,
        _ => false,
    };
    let (a, b) = (a.operands(), b.operands());
    is_alike && a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
}
