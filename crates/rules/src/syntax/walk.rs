//! Walks over the syntax tree, and the names that a function's body binds.

use super::{Def, Expr, ExprKind, Name, Parameter, Stmt, StmtKind};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

impl<'a> Node<'a> {
    /// Shows `visit` this node, and then what is inside it if `visit` returned true.
    pub fn walk(self, visit: &mut impl FnMut(Self) -> bool) {
        if !visit(self) {
            return;
        }
        // Data makes for long displays, whose items are not worth listing a second time.
        if let Self::Expr(Expr { kind: ExprKind::Display(_, items), .. }) = self {
            items.iter().for_each(|item| Self::Expr(item).walk(visit));
        } else {
            let (exprs, blocks) = match self {
                Self::Stmt(statement) => statement.parts(),
                Self::Expr(expr) => (expr.parts(), [&[][..]; 2]),
            };
            exprs.into_iter().for_each(|expr| Self::Expr(expr).walk(visit));
            blocks.into_iter().for_each(|block| Self::walk_all(block, visit));
        }
    }

    pub fn walk_all(block: &'a [Stmt], visit: &mut impl FnMut(Self) -> bool) {
        block.iter().for_each(|statement| Self::Stmt(statement).walk(visit));
    }
}

fn defaults(parameters: &[Parameter]) -> impl Iterator<Item = &Expr> {
    parameters.iter().filter_map(|parameter| parameter.default.as_ref())
}

impl Stmt {
    /// The expressions of the statement itself, without those of its blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        self.parts().0
    }

    /// The blocks inside it that belong to the same scope.
    pub fn blocks(&self) -> impl Iterator<Item = &[Stmt]> {
        let blocks = self.parts().1.into_iter();
        blocks.filter(|_| !matches!(self.kind, StmtKind::Def(_)))
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        use StmtKind::*;
        let blocks = match &mut self.kind {
            If(_, body, otherwise)
            | Try(body, _, otherwise)
            | While { body, otherwise, .. }
            | For { body, otherwise, .. } => Some([body, otherwise]),
            _ => None,
        };
        blocks.into_iter().flatten()
    }

    /// The names among the targets of an assignment or a `for`.
    pub fn target_names(&self) -> Vec<Name> {
        match &self.kind {
            StmtKind::Assign(targets, _) => targets.iter().flat_map(Expr::target_names).collect(),
            StmtKind::AugAssign(target, ..) | StmtKind::For { target, .. } => target.target_names(),
            _ => Vec::new(),
        }
    }

    /// The variables that the statement itself assigns, with those of any `:=`.
    pub fn assigned_names(&self) -> Vec<Name> {
        let mut names = bound_names(self.expressions().into_iter().map(Node::Expr)).variables;
        names.extend(self.target_names());
        names
    }

    fn parts(&self) -> (Vec<&Expr>, [&[Stmt]; 2]) {
        use StmtKind::*;
        let exprs = match &self.kind {
            Def(def) => return (defaults(&def.parameters).collect(), [&def.body, &[]]),
            If(condition, body, otherwise) | While { condition, body, otherwise } => {
                return (vec![condition], [body, otherwise]);
            }
            For { target, iterable, body, otherwise } => {
                return (vec![iterable, target], [body, otherwise]);
            }
            Try(body, _, handler) => return (Vec::new(), [body, handler]),
            Assign(targets, value) => [value].into_iter().chain(targets).collect(),
            AugAssign(target, _, value) => vec![target, value],
            Delete(value) | Eval(value) | Yield(value) | YieldFrom(value) => vec![value],
            Return(value) => value.iter().collect(),
            Assert { condition, message, .. } => [condition].into_iter().chain(message).collect(),
            Break
            | Continue
            | Import { .. }
            | Nonlocal(_)
            | Global(_)
            | Refused(_)
            | OnlyInScript(_) => Vec::new(),
        };
        (exprs, [&[]; 2])
    }
}

impl Expr {
    fn parts(&self) -> Vec<&Self> {
        use ExprKind::*;
        match &self.kind {
            None | Bool(_) | Int(_) | Number(_) | Str(_) | Name(_) => Vec::new(),
            Unary(_, value) | Starred(value) | Attribute(value, _) | Walrus(_, value) => {
                vec![value]
            }
            Joined(items) | And(items) | Or(items) | Display(_, items) => items.iter().collect(),
            Formatted { value, specification, .. } => {
                [&**value].into_iter().chain(specification.as_deref()).collect()
            }
            Binary(_, parts) | Index(parts) => parts.iter().collect(),
            If(parts) => parts.iter().collect(),
            Slice(parts) => parts.iter().collect(),
            Compare(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect()
            }
            Dict(entries) => {
                entries.iter().flat_map(|(key, value)| key.iter().chain([value])).collect()
            }
            Comprehension(_, item, clauses) => {
                let parts = clauses.iter().flat_map(|clause| {
                    [&clause.iterable, &clause.target].into_iter().chain(&clause.conditions)
                });
                parts.chain([&**item]).collect()
            }
            Lambda(parameters, body) => defaults(parameters).chain([&**body]).collect(),
            Call(call) => {
                let keywords = call.keywords.iter().map(|(_, value)| value);
                [&call.callee].into_iter().chain(&call.arguments).chain(keywords).collect()
            }
        }
    }

    /// The names that assigning to this target binds.
    pub fn target_names(&self) -> Vec<Name> {
        match &self.kind {
            ExprKind::Name(text) => vec![Name { text: text.clone(), span: self.span }],
            ExprKind::Display(_, targets) => targets.iter().flat_map(Self::target_names).collect(),
            ExprKind::Starred(target) => target.target_names(),
            _ => Vec::new(),
        }
    }
}

/// What one scope binds, in order and with repeats.
#[derive(Default)]
pub struct BoundNames<'a> {
    pub variables: Vec<Name>,
    pub functions: Vec<&'a Def>,
    pub nonlocals: Vec<&'a Name>,
    /// These are left out of the variables.
    pub globals: Vec<&'a Name>,
}

pub fn bound_names<'a>(scope: impl IntoIterator<Item = Node<'a>>) -> BoundNames<'a> {
    let mut bound = BoundNames::default();
    let mut visit = |node: Node<'a>| {
        match node {
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Def(def) => {
                    bound.functions.push(def);
                    return false;
                }
                StmtKind::Nonlocal(name) => bound.nonlocals.push(name),
                StmtKind::Global(name) => bound.globals.push(name),
                _ => bound.variables.extend(statement.target_names()),
            },
            Node::Expr(Expr { kind: ExprKind::Walrus(name, _), .. }) => {
                bound.variables.push(name.clone())
            }
            Node::Expr(expr) => return !matches!(expr.kind, ExprKind::Lambda(..)),
        }
        true
    };
    scope.into_iter().for_each(|node| node.walk(&mut visit));
    bound.variables.retain(|name| bound.globals.iter().all(|global| global.text != name.text));
    bound
}
