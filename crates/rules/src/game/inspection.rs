//! What can be told of the rules from the operations that they use.

use crate::LoadedRules;
use crate::ir::{Builtin, CompareOp, Expr, ExprKind, PythonMethod, Stmt, StmtKind};
use crate::runtime::{Heap, Run, Tag, Value};

impl LoadedRules {
    /// Whether `moves`, or what it calls, takes ints apart bit by bit, as with a set or a board.
    pub fn uses_bit_masks(&self) -> bool {
        use crate::ir::BinaryOp::{BitAnd, BitOr, BitXor};
        let called = std::cell::RefCell::new(vec![self.moves.function]);
        let is_bitwise = |expr: &Expr| match expr.kind {
            ExprKind::Binary(op, _) | ExprKind::InPlace(op, _) => {
                matches!(op, BitAnd | BitOr | BitXor)
            }
            ExprKind::Call(function, _) if !called.borrow().contains(&function) => {
                called.borrow_mut().push(function);
                false
            }
            _ => false,
        };
        let mut functions = (0..).map_while(|index| called.borrow().get(index).copied());
        functions.any(|function| any_in_block(&self.program.function(function).body, &is_bitwise))
    }
}

/// Whether a field's `True` may be kept as 1, which lets `flag=0` and `yield not flag` share a cell.
/// Only a test of identity or type, or making text, tells `True` from 1.
pub(super) fn keeps_bool_as_int(rules: &LoadedRules) -> bool {
    let is_no_number =
        |operand: &Expr| matches!(operand.kind, ExprKind::Const(value) if value.as_int().is_none());
    let tells = |expr: &Expr| match &expr.kind {
        ExprKind::Compare(CompareOp::Is | CompareOp::IsNot, both) => !both.iter().any(is_no_number),
        ExprKind::Builtin(
            Builtin::ToStr
            | Builtin::Repr
            | Builtin::Format
            | Builtin::HasTag
            | Builtin::CallMethod,
            _,
        )
        | ExprKind::Method(PythonMethod::Format | PythonMethod::FormatMap, _) => true,
        ExprKind::Const(value) => is_template(&rules.heap, *value),
        _ => false,
    };
    let cells = rules.heap.items(Run { start: 0, len: rules.heap.floor });
    !rules.program.functions.iter().any(|function| any_in_block(&function.body, &tells))
        && !rules.globals.iter().copied().chain(cells).any(|value| is_template(&rules.heap, value))
}

/// Whether it is a string that `%` could fill in. A spare cell may hold what once was a string.
fn is_template(heap: &Heap, value: Value) -> bool {
    value.tag == Tag::Str
        && heap.words.get(value.run().cells()).is_some_and(|text| text.contains(&i64::from(b'%')))
}

/// The message of a failure is left out, as it changes no answer.
pub(super) fn any_in_block(block: &[Stmt], test: &impl Fn(&Expr) -> bool) -> bool {
    block.iter().filter(|statement| !matches!(statement.kind, StmtKind::Fail(_))).any(|statement| {
        statement.operands().any(|operand| any_in(operand, test))
            || statement.blocks().any(|inner| any_in_block(inner, test))
    })
}

fn any_in(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    matches!(&expr.kind, ExprKind::Block(block, _) if any_in_block(block, test))
        || test(expr)
        || expr.operands().iter().any(|operand| any_in(operand, test))
}
