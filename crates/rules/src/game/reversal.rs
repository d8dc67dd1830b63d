//! The same game, with the loops over ranges in `moves` run backwards.
//!
//! A range may hold 10^18 moves, of which only the last few are worth a look. Running its loop
//! backwards gives the same moves if no round can affect another, or what comes after: the loop is
//! never left early, changes no container, and each variable that it assigns is read only where
//! it has just been assigned.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::LoadedRules;
use crate::ir::{Builtin, CompareOp, Expr, ExprKind, Label, Stmt, StmtKind, Stream, Var};

type Vars = HashSet<Var>;

impl LoadedRules {
    /// `None` if no loop can be reversed.
    pub fn with_ranges_reversed(&self) -> Option<Self> {
        let mut moves = self.program.function(self.moves.function).clone();
        let fields = &(0..moves.parameters).map(Var).collect::<Vars>() - &written(&moves.body);
        let mut flow = Flow { carried: Vars::new() };
        flow.block(&moves.body, &mut Vars::new());
        Reverser { carried: flow.carried, fields }.reverse(&mut moves.body).then(|| {
            // Recursive calls keep the original, in whose order they may take an interest.
            let mut rules = self.clone();
            let functions = &mut Arc::make_mut(&mut rules.program).functions;
            rules.moves.function.0 = functions.len();
            functions.push(Arc::new(moves));
            rules
        })
    }
}

fn written(block: &[Stmt]) -> Vars {
    let mut vars = Vars::new();
    for statement in block {
        vars.extend(statement.targets());
        statement.blocks().for_each(|inner| vars.extend(written(inner)));
        statement.operands().for_each(|operand| written_in(operand, &mut vars));
    }
    vars
}

fn written_in(expr: &Expr, vars: &mut Vars) {
    if let ExprKind::Block(block, _) = &expr.kind {
        vars.extend(written(block));
    }
    expr.operands().iter().for_each(|operand| written_in(operand, vars));
}

/// Finds the variables that are read where their value may come from a round of some loop.
struct Flow {
    carried: Vars,
}

impl Flow {
    /// `fresh` has the variables that are sure to have been assigned since any loop that assigns them.
    fn block(&mut self, block: &[Stmt], fresh: &mut Vars) {
        for statement in block {
            statement.operands().for_each(|operand| self.expr(operand, fresh));
            if let StmtKind::If(_, yes, no) = &statement.kind {
                let mut otherwise = fresh.clone();
                self.block(yes, fresh);
                self.block(no, &mut otherwise);
                fresh.retain(|var| otherwise.contains(var));
            } else if let Some(body) = statement.blocks().next() {
                *fresh = &*fresh - &written(std::slice::from_ref(statement));
                self.block(body, &mut fresh.iter().copied().chain(statement.targets()).collect());
            } else {
                fresh.extend(statement.targets());
            }
        }
    }

    fn expr(&mut self, expr: &Expr, fresh: &mut Vars) {
        match &expr.kind {
            ExprKind::Var(var) | ExprKind::MaybeUnbound(var) if !fresh.contains(var) => {
                self.carried.insert(*var);
            }
            // It may be skipped, so what it assigns counts only within it.
            ExprKind::Block(block, value) => {
                let mut inner = fresh.clone();
                self.block(block, &mut inner);
                self.expr(value, &mut inner);
                fresh.retain(|var| inner.contains(var));
            }
            _ => expr.operands().iter().for_each(|operand| self.expr(operand, fresh)),
        }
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
