//! Copies of functions that take the constants as their last arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use winnable_core::{Attempt, Stop};

use super::dependence::{Dependence, is_immutable, unliftable};
use super::walk::{Change, Mentioned, change_block, each_expr, each_statement};
use crate::LoadedRules;
use crate::ir::{
    BinaryOp, Builtin, Expr, ExprKind, Function, FunctionId, FunctionKind, PythonMethod, Span,
    Stmt, StmtKind, Stream, Var,
};
use crate::runtime::{Tag, Value};

#[derive(Clone)]
pub(super) struct Rewriter {
    dependence: Arc<Dependence>,
    /// How many fields there were.
    fields: usize,
    copies: BTreeMap<usize, FunctionId>,
    /// The functions that run the affected part of the top level, and return a variable or nothing.
    derivations: BTreeMap<Option<usize>, FunctionId>,
}

/// What a copy is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Helper,
    Moves,
    Start,
    /// The top level, whose variables become local ones.
    TopLevel,
}

impl Rewriter {
    pub fn new(rules: &LoadedRules, dependence: Dependence) -> Attempt<Self> {
        let tags = rules.heap.tags[..rules.heap.floor].iter().copied();
        if tags
            .chain(rules.globals.iter().map(|it| it.tag))
            .any(|it| matches!(it, Tag::Again | Tag::Named))
        {
            return Err(Stop::declined("moves that the top level made cannot carry the constants"));
        }
        let (dependence, fields) = (Arc::new(dependence), rules.parsed.fields.len());
        Ok(Self { dependence, fields, copies: BTreeMap::new(), derivations: BTreeMap::new() })
    }

    pub fn moves(&mut self, rules: &mut LoadedRules, id: FunctionId) -> Attempt<FunctionId> {
        self.checked(rules, id, Role::Moves)
    }

    pub fn start(&mut self, rules: &mut LoadedRules, id: FunctionId) -> Attempt<FunctionId> {
        self.checked(rules, id, Role::Start)
    }

    pub fn entry(&mut self, rules: &mut LoadedRules, id: FunctionId) -> Attempt<FunctionId> {
        self.checked(rules, id, Role::Helper)
    }

    /// A copy that first fails wherever the top level would.
    fn checked(
        &mut self,
        rules: &mut LoadedRules,
        id: FunctionId,
        role: Role,
    ) -> Attempt<FunctionId> {
        let original = rules.program.function(id).clone();
        let (span, first) = (original.span, original.parameters);
        let mut copy = self.rewritten(rules, original, role)?;
        let call = ExprKind::Call(self.derivation(rules, None)?, self.constants(first, span));
        copy.body.insert(0, Stmt { kind: StmtKind::Eval(Expr { kind: call, span }), span });
        Ok(add(rules, copy))
    }

    pub fn copy_of(&mut self, rules: &mut LoadedRules, id: FunctionId) -> Attempt<FunctionId> {
        if let Some(&known) = self.copies.get(&id.0) {
            return Ok(known);
        }
        let own = add(rules, Function::default());
        self.copies.insert(id.0, own);
        let copy = self.rewritten(rules, rules.program.function(id).clone(), Role::Helper)?;
        Arc::make_mut(&mut rules.program).functions[own.0] = Arc::new(copy);
        Ok(own)
    }

    fn derivation(
        &mut self,
        rules: &mut LoadedRules,
        global: Option<usize>,
    ) -> Attempt<FunctionId> {
        if let Some(&known) = self.derivations.get(&global) {
            return Ok(known);
        }
        let mut slice = self.dependence.slice.clone();
        let span = slice.body.last().map_or(slice.span, |last| last.span);
        let read = |global| Expr { kind: ExprKind::Global(global), span };
        slice.body.extend(global.map(|global| Stmt { kind: StmtKind::Return(read(global)), span }));
        let function =
            self.rewritten(rules, Function { kind: FunctionKind::Plain, ..slice }, Role::TopLevel)?;
        Ok(*self.derivations.entry(global).or_insert(add(rules, function)))
    }

    /// The constants, in a function that had `first` parameters.
    fn constants(&self, first: usize, span: Span) -> Vec<Expr> {
        (first..first + self.dependence.roots.len()).map(|index| read(Var(index), span)).collect()
    }

    fn needs_constants(&self, rules: &LoadedRules, id: FunctionId) -> bool {
        let mentioned = Mentioned::through_calls(&rules.program, [id]);
        let mut wraps = false;
        for function in mentioned.called {
            each_expr(&rules.program.functions[function].body, &mut |expr| {
                wraps |= matches!(expr.kind, ExprKind::Builtin(Builtin::Again | Builtin::Named, _));
            });
        }
        wraps || !mentioned.read.is_disjoint(&self.dependence.globals)
    }

    fn rewritten(
        &mut self,
        rules: &mut LoadedRules,
        mut function: Function,
        role: Role,
    ) -> Attempt<Function> {
        let mentioned = Mentioned::in_block(&function.body);
        let (mut callees, mut derivations) = (BTreeMap::new(), BTreeMap::new());
        for id in mentioned.called.into_iter().map(FunctionId) {
            if self.needs_constants(rules, id) {
                callees.insert(id.0, self.copy_of(rules, id)?);
            }
        }
        let dependence = Arc::clone(&self.dependence);
        for &global in mentioned.read.intersection(&dependence.globals) {
            if role != Role::TopLevel && !dependence.plain.contains_key(&global) {
                require_only_read(rules, &function.body, global)?;
                derivations.insert(global, self.derivation(rules, Some(global))?);
            }
        }
        let Function { parameters, variables, body, .. } = &mut function;
        let (first, count) = (*parameters, dependence.roots.len());
        let names = dependence.roots.iter().map(|root| rules.program.globals[root.0].clone());
        variables.splice(first..first, names);
        *parameters += count;
        let mut homes = BTreeMap::new();
        for &global in dependence.globals.iter().filter(|_| role == Role::TopLevel) {
            homes.insert(global, Var(variables.len()));
            variables.push(rules.program.globals[global].clone());
        }
        let has_wrappers = rules.form.again || rules.names_moves;
        let mut copying = Copying {
            rewriter: self,
            role,
            first,
            callees,
            derivations,
            homes,
            variables,
            has_wrappers,
        };
        change_block(body, &mut copying);
        Ok(function)
    }
}

struct Copying<'a> {
    rewriter: &'a Rewriter,
    role: Role,
    /// The index of the first constant among the variables.
    first: usize,
    callees: BTreeMap<usize, FunctionId>,
    derivations: BTreeMap<usize, FunctionId>,
    /// The local variable for each top-level one.
    homes: BTreeMap<usize, Var>,
    variables: &'a mut Vec<String>,
    has_wrappers: bool,
}

impl Copying<'_> {
    /// Adds the constants to a position. One inside `again` or `named` has them already.
    fn extend(&mut self, position: &mut Expr) {
        let span = position.span;
        let at = |kind| Expr { kind, span };
        let constants = self.rewriter.constants(self.first, span);
        let longer = |position: Expr| match self.rewriter.fields {
            1 => at(ExprKind::Tuple([vec![position], constants.clone()].concat())),
            _ => at(ExprKind::Binary(
                BinaryOp::Add,
                [position, at(ExprKind::Tuple(constants.clone()))].into(),
            )),
        };
        let value = std::mem::replace(position, at(ExprKind::Const(Value::NONE)));
        let unless_wrapped = |held: Var| {
            let mask =
                at(ExprKind::Const(Value::int(1 << Tag::Again as u8 | 1 << Tag::Named as u8)));
            let is_wrapped = at(ExprKind::Builtin(Builtin::HasTag, vec![read(held, span), mask]));
            at(ExprKind::If([is_wrapped, read(held, span), longer(read(held, span))].into()))
        };
        *position = match value.kind {
            ExprKind::Builtin(Builtin::Again | Builtin::Named, _) => value,
            ExprKind::Tuple(_) | ExprKind::Binary(..) => longer(value),
            _ if !self.has_wrappers => longer(value),
            ExprKind::Var(held) => unless_wrapped(held),
            _ => {
                let held = Var(self.variables.len());
                self.variables.push(String::new());
                let hold = Stmt { kind: StmtKind::Assign(held, value), span };
                at(ExprKind::Block(vec![hold], unless_wrapped(held).into()))
            }
        };
    }
}

impl Change for Copying<'_> {
    fn var(&mut self, var: &mut Var) {
        if var.0 >= self.first {
            var.0 += self.rewriter.dependence.roots.len();
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let constants = || self.rewriter.constants(self.first, expr.span);
        match &mut expr.kind {
            ExprKind::Global(global) => {
                if let Some(&home) = self.homes.get(global) {
                    expr.kind = ExprKind::MaybeUnbound(home);
                } else if let Some(root) = self.rewriter.dependence.plain.get(global) {
                    expr.kind = ExprKind::Var(Var(self.first + root));
                } else if let Some(&derivation) = self.derivations.get(global) {
                    expr.kind = ExprKind::Call(derivation, constants());
                }
            }
            ExprKind::Call(function, arguments) => {
                if let Some(&copy) = self.callees.get(&function.0) {
                    *function = copy;
                    arguments.extend(constants());
                }
            }
            ExprKind::Builtin(Builtin::Again | Builtin::Named, operands) => {
                self.extend(operands.last_mut().expect("a wrapper holds a move"));
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        let root = self.rewriter.dependence.root_set_by(statement);
        match (&mut statement.kind, self.role) {
            (StmtKind::Yield(position), Role::Moves)
            | (StmtKind::Return(position), Role::Start) => {
                self.extend(position);
            }
            (StmtKind::SetGlobal(global, value), Role::TopLevel) => {
                let given = root.map(|root| read(Var(self.first + root), value.span));
                statement.kind =
                    StmtKind::Assign(self.homes[global], given.unwrap_or_else(|| value.clone()));
            }
            _ => {}
        }
    }
}

/// A change to a top-level container is an error, which a change to a fresh copy would hide.
fn require_only_read(rules: &LoadedRules, body: &[Stmt], global: usize) -> Attempt<()> {
    use Builtin::{
        BisectLeft, BisectRight, Index, Len, Slice, ToBool, ToFrozenSet, ToList, ToSet, ToTuple,
    };
    let value = rules.globals[global];
    if is_immutable(rules, value) {
        return Ok(());
    }
    let is_flat = matches!(value.tag, Tag::List | Tag::Set)
        && rules.heap.items(rules.heap.contents(value)).all(|item| is_immutable(rules, item));
    let (mut uses, mut harmless) = (Vec::new(), Vec::<&Expr>::new());
    each_statement(body, &mut |statement| {
        if let StmtKind::For(_, streams, _) = &statement.kind {
            harmless.extend(streams.iter().filter_map(|(_, stream)| match stream {
                Stream::Each(items) | Stream::Reversed(items) => Some(items),
                _ => None,
            }));
        }
    });
    each_expr(body, &mut |expr| match &expr.kind {
        ExprKind::Global(read) if *read == global => uses.push(expr),
        ExprKind::Compare(..)
        | ExprKind::Binary(..)
        | ExprKind::Method(PythonMethod::Count | PythonMethod::Index, _)
        | ExprKind::Builtin(
            BisectLeft | BisectRight | Index | Len | Slice | ToBool | ToFrozenSet | ToList | ToSet
            | ToTuple,
            _,
        ) => harmless.extend(expr.operands()),
        _ => {}
    });
    let is_harmless = |expr: &Expr| is_flat && harmless.iter().any(|it| std::ptr::eq(*it, expr));
    match uses.into_iter().find(|expr| !is_harmless(expr)) {
        Some(expr) => Err(unliftable(rules, expr.span, "this use of a top-level container")),
        None => Ok(()),
    }
}

fn add(rules: &mut LoadedRules, function: Function) -> FunctionId {
    let functions = &mut Arc::make_mut(&mut rules.program).functions;
    functions.push(Arc::new(function));
    FunctionId(functions.len() - 1)
}

fn read(var: Var, span: Span) -> Expr {
    Expr { kind: ExprKind::Var(var), span }
}
