//! Checks that no local object lets one round of the loop over the items affect another.
//!
//! The reader follows variables, but not what is inside a local list or iterator. So if the code
//! outside the loop may make one, it must be no iterator, and the loop must change no container.

use winnable_core::{Attempt, Stop};

use crate::ir::{
    BinaryOp, Builtin, Expr, ExprKind, FunctionKind, Program, PythonMethod, Stmt, StmtKind,
};

pub(super) fn require_none(program: &Program, outside: &[Stmt], inside: &[Stmt]) -> Attempt<()> {
    let find = |block, test: &dyn Fn(&Expr) -> bool| program.find(block, test);
    if find(outside, &|expr| !is_unchangeable(expr)).is_none() && !has_star(outside) {
        return Ok(());
    }
    let is_used_up = |expr: &Expr| match expr.kind {
        ExprKind::Call(function, _) => program.function(function).kind == FunctionKind::Generator,
        ExprKind::Builtin(builtin, _) => {
            use Builtin::*;
            matches!(
                builtin,
                Iter | Zip
                    | Product
                    | Combinations
                    | CombinationsWithReplacement
                    | Permutations
                    | NewDefaultDict
            )
        }
        _ => false,
    };
    let shared = find(outside, &is_used_up).or_else(|| find(inside, &changes_a_container));
    let reason = "this may carry something from one item to the next";
    shared.map_or(Ok(()), |span| Err(Stop::declined(reason).at(program.place(span))))
}

fn is_int(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Const(value) if value.as_int().is_some())
}

/// Whether nothing can change its value, if that is true of its operands.
fn is_unchangeable(expr: &Expr) -> bool {
    use Builtin::{Abs, Index, Isqrt, Len, Max, Min, Range, ToTuple};
    match &expr.kind {
        ExprKind::Binary(op, both) | ExprKind::InPlace(op, both) => {
            *op != BinaryOp::Mul && both.iter().any(is_int)
        }
        ExprKind::Builtin(builtin, _) => {
            matches!(builtin, Abs | Index | Isqrt | Len | Max | Min | Range | ToTuple)
        }
        ExprKind::Call(..) | ExprKind::Method(..) | ExprKind::Block(..) => false,
        _ => true,
    }
}

/// A target with a `*` takes a new list.
fn has_star(block: &[Stmt]) -> bool {
    block.iter().any(|it| {
        matches!(it.kind, StmtKind::Unpack { star: Some(_), .. }) || it.blocks().any(has_star)
    })
}

fn changes_a_container(expr: &Expr) -> bool {
    use Builtin::{CallMethod, DeleteItem, DeleteSlice, SetItem, SetSlice, Sort};
    use PythonMethod::{
        BitCount, BitLength, Copy, Count, Format, Get, Index, Items, Join, Keys, Values,
    };
    match &expr.kind {
        ExprKind::InPlace(op, both) => *op == BinaryOp::Mul || !is_int(&both[1]),
        ExprKind::Builtin(builtin, _) => {
            matches!(builtin, CallMethod | DeleteItem | DeleteSlice | SetItem | SetSlice | Sort)
        }
        ExprKind::Method(method, _) => !matches!(
            method,
            BitCount
                | BitLength
                | Copy
                | Count
                | Format
                | Get
                | Index
                | Items
                | Join
                | Keys
                | Values
        ),
        _ => false,
    }
}
