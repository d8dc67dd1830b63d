//! The children of the IR's nodes, for analyses that treat most nodes alike.

use crate::ir::{Expr, ExprKind, Stmt, StmtKind, Stream, Var};

impl Stmt {
    /// The expressions that it evaluates before any of its blocks, in order.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let (own, streams) = match &self.kind {
            StmtKind::Assign(_, value)
            | StmtKind::Unpack { value, .. }
            | StmtKind::SetGlobal(_, value)
            | StmtKind::Eval(value)
            | StmtKind::If(value, ..)
            | StmtKind::Return(value)
            | StmtKind::Yield(value)
            | StmtKind::Fail(value) => (Some(value), &[][..]),
            StmtKind::For(_, streams, _) => (None, &streams[..]),
            StmtKind::Loop(..)
            | StmtKind::Labelled(..)
            | StmtKind::Try(..)
            | StmtKind::Break(_)
            | StmtKind::Continue(_) => (None, &[][..]),
        };
        own.into_iter().chain(streams.iter().flat_map(|(_, stream)| match stream {
            Stream::Range(bounds) => &bounds[..],
            Stream::Count(from) | Stream::Each(from) | Stream::Reversed(from) => {
                std::slice::from_ref(from)
            }
        }))
    }

    pub fn blocks(&self) -> impl Iterator<Item = &[Stmt]> {
        let blocks = match &self.kind {
            StmtKind::If(_, yes, no) | StmtKind::Try(yes, _, no) => [Some(yes), Some(no)],
            StmtKind::Loop(_, body) | StmtKind::For(_, _, body) | StmtKind::Labelled(_, body) => {
                [Some(body), None]
            }
            _ => [None, None],
        };
        blocks.into_iter().flatten().map(Vec::as_slice)
    }

    /// The variables that it assigns itself.
    pub fn targets(&self) -> Vec<Var> {
        match &self.kind {
            StmtKind::Assign(var, _) => vec![*var],
            StmtKind::Unpack { targets, .. } => targets.clone(),
            StmtKind::For(_, streams, _) => streams.iter().map(|(var, _)| *var).collect(),
            _ => Vec::new(),
        }
    }
}

impl Expr {
    /// Not the statements of a block, which run before its operand.
    pub fn operands(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Unary(_, operand) | ExprKind::Block(_, operand) => {
                std::slice::from_ref(operand)
            }
            ExprKind::Binary(_, both)
            | ExprKind::InPlace(_, both)
            | ExprKind::Compare(_, both)
            | ExprKind::And(both)
            | ExprKind::Or(both) => &both[..],
            ExprKind::If(three) => &three[..],
            ExprKind::Tuple(items)
            | ExprKind::Call(_, items)
            | ExprKind::Builtin(_, items)
            | ExprKind::Method(_, items) => items,
            ExprKind::Const(_)
            | ExprKind::Var(_)
            | ExprKind::MaybeUnbound(_)
            | ExprKind::Global(_)
            | ExprKind::Fact(_) => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Self] {
        match &mut self.kind {
            ExprKind::Unary(_, operand) | ExprKind::Block(_, operand) => {
                std::slice::from_mut(operand)
            }
            ExprKind::Binary(_, both)
            | ExprKind::InPlace(_, both)
            | ExprKind::Compare(_, both)
            | ExprKind::And(both)
            | ExprKind::Or(both) => &mut both[..],
            ExprKind::If(three) => &mut three[..],
            ExprKind::Tuple(items)
            | ExprKind::Call(_, items)
            | ExprKind::Builtin(_, items)
            | ExprKind::Method(_, items) => items,
            ExprKind::Const(_)
            | ExprKind::Var(_)
            | ExprKind::MaybeUnbound(_)
            | ExprKind::Global(_)
            | ExprKind::Fact(_) => &mut [],
        }
    }
}
