//! The same game, with the loops over ranges in `moves` run backwards.
//!
//! A range may hold 10^18 moves, of which only the last few are worth a look. Running its loop
//! backwards gives the same moves if no round can affect another, or what comes after: the loop is
//! never left early, changes no container, and each variable that it assigns is read only where
//! it has just been assigned.

use std::sync::Arc;

use super::flow::{Vars, carried, written};
use crate::LoadedRules;
use crate::ir::{Builtin, CompareOp, Expr, ExprKind, Label, Stmt, StmtKind, Stream, Var};

impl LoadedRules {
    /// `None` if no loop can be reversed.
    pub fn with_ranges_reversed(&self) -> Option<Self> {
        let mut moves = self.program.function(self.moves.function).clone();
        let fields = &(0..moves.parameters).map(Var).collect::<Vars>() - &written(&moves.body);
        Reverser { carried: carried(&moves.body), fields }.reverse(&mut moves.body).then(|| {
            // Recursive calls keep the original, in whose order they may take an interest.
            let mut rules = self.clone();
            let functions = &mut Arc::make_mut(&mut rules.program).functions;
            rules.moves.function.0 = functions.len();
            functions.push(Arc::new(moves));
            rules
        })
    }
}

struct Reverser {
    carried: Vars,
    /// The parameters that are never assigned, whose values nothing can change.
    fields: Vars,
}

impl Reverser {
    /// Returns whether it changed anything.
    fn reverse(&self, block: &mut [Stmt]) -> bool {
        let mut has_changed = false;
        for statement in block {
            let is_independent =
                written(std::slice::from_ref(statement)).is_disjoint(&self.carried);
            let span = statement.span;
            match &mut statement.kind {
                StmtKind::For(label, streams, body) => {
                    if let [(_, stream)] = &mut streams[..]
                        && let Stream::Range(bounds) = stream
                        && is_independent
                        && self.is_inert(body, *label, &mut Vec::new())
                    {
                        let kind = ExprKind::Builtin(Builtin::Range, bounds.to_vec());
                        (*stream, has_changed) = (Stream::Reversed(Expr { kind, span }), true);
                    }
                    has_changed |= self.reverse(body);
                }
                StmtKind::If(_, yes, no) => has_changed |= self.reverse(yes) | self.reverse(no),
                StmtKind::Loop(_, body) | StmtKind::Labelled(_, body) => {
                    has_changed |= self.reverse(body)
                }
                _ => {}
            }
        }
        has_changed
    }

    /// Whether a round of the loop `own` only assigns variables and yields, and lets the loop go on.
    fn is_inert(&self, block: &[Stmt], own: Label, inner: &mut Vec<Label>) -> bool {
        block.iter().all(|statement| {
            let is_allowed = match &statement.kind {
                StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Yield(_) => true,
                StmtKind::Unpack { value, .. } => matches!(value.kind, ExprKind::Tuple(_)),
                StmtKind::For(label, streams, _) => {
                    inner.push(*label);
                    streams.iter().all(|(_, stream)| matches!(stream, Stream::Range(_)))
                }
                StmtKind::Break(label) => inner.contains(label),
                StmtKind::Continue(label) => *label == own || inner.contains(label),
                _ => false,
            };
            is_allowed
                && statement.operands().all(|operand| self.is_pure(operand))
                && statement.blocks().all(|body| self.is_inert(body, own, inner))
        })
    }

    fn is_pure(&self, expr: &Expr) -> bool {
        use Builtin::{Abs, Again, Gcd, Index, Isqrt, Len, Max, Min, Named, Slice};
        // Looking into an iterator or a `defaultdict` changes it.
        let is_fixed = |container: &Expr| match &container.kind {
            ExprKind::Var(var) => self.fields.contains(var),
            kind => matches!(kind, ExprKind::Const(_) | ExprKind::Global(_) | ExprKind::Tuple(_)),
        };
        let is_allowed = match &expr.kind {
            ExprKind::Compare(CompareOp::In | CompareOp::NotIn, both) => is_fixed(&both[1]),
            ExprKind::Builtin(Index, operands) => is_fixed(&operands[0]),
            ExprKind::Builtin(builtin, _) => {
                matches!(builtin, Abs | Again | Gcd | Isqrt | Len | Max | Min | Named | Slice)
            }
            ExprKind::InPlace(..)
            | ExprKind::Call(..)
            | ExprKind::Method(..)
            | ExprKind::Block(..) => false,
            _ => true,
        };
        is_allowed && expr.operands().iter().all(|operand| self.is_pure(operand))
    }
}
