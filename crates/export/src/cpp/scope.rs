//! The variables of one body. Assignments to a name make one variable only if some use can see more
//! than one of them, so that `n = input()` and `n = int(n)` may differ in type.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use winnable_rules::ir::Span;
use winnable_rules::syntax::{Def, Expr, ExprKind, Node, Parameter, Stmt, StmtKind, bound_names};

use crate::outline::TopLevel;
use crate::outline::names::{Names, each_free, free_names, outer_names};

/// A node of the tree, told from its copies.
pub(super) fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Placement {
    Parameter,
    /// Its first assignment declares it.
    AtDefinition,
    /// Declared ahead of a statement.
    #[default]
    Hoisted,
    Global,
}

#[derive(Clone, Default)]
pub(super) struct Variable {
    pub name: String,
    pub placement: Placement,
    pub definitions: usize,
    pub is_read: bool,
    pub is_captured: bool,
    /// Whether some use may come before any assignment.
    pub is_checked: bool,
    /// The same for one that is captured.
    pub may_lack_value: bool,
    /// The end of the last statement that may use it.
    pub reach: u32,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub variables: Vec<Variable>,
    /// The variable of each name, `:=` and parameter, by its address.
    pub at: HashMap<usize, usize>,
    /// What inner functions see.
    pub captured: HashMap<String, usize>,
    pub functions: Vec<&'a Def>,
    pub names: Names,
    /// Where each name is assigned.
    pub assignments: HashMap<String, Vec<u32>>,
    /// The names that may change inside an expression, by `:=` or `nonlocal`.
    pub unsteady: Names,
    /// The variables to declare before each statement.
    pub hoisted: HashMap<usize, Vec<usize>>,
    /// The uses that may come before any assignment.
    pub doubtful: HashSet<usize>,
    pub reachable: HashSet<usize>,
    pub falls_through: bool,
}

/// The assignments of each name that may be the last, or `None` where nothing runs.
type Reaching = Option<BTreeMap<String, BTreeSet<usize>>>;

const UNASSIGNED: usize = usize::MAX;

fn merged(a: Reaching, b: Reaching) -> Reaching {
    let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
    let of = |side: &BTreeMap<String, BTreeSet<usize>>, name| {
        side.get(name).cloned().unwrap_or([UNASSIGNED].into())
    };
    Some(a.keys().chain(b.keys()).map(|name| (name.clone(), &of(a, name) | &of(b, name))).collect())
}

/// A statement in a block. The target of a `for` comes first in its body, and has no statement.
#[derive(Clone, Copy)]
struct Step<'a> {
    block: usize,
    index: usize,
    statement: Option<&'a Stmt>,
}

struct Occurrence<'a> {
    assignment: usize,
    path: Vec<Step<'a>>,
    can_declare: bool,
    is_definition: bool,
    is_read: bool,
}

#[derive(Default)]
struct Search<'a, 't> {
    scope: Scope<'a>,
    top: Option<&'t TopLevel<'a>>,
    shared: Names,
    /// The name of each assignment, and another that makes the same variable.
    assignments: Vec<(String, usize)>,
    /// The first assignment that inner functions can see, for each name.
    seen: HashMap<String, usize>,
    occurrences: BTreeMap<usize, Occurrence<'a>>,
    path: Vec<Step<'a>>,
    now: Reaching,
    /// What reaches the `break`s and the `continue`s of each open loop.
    jumps: Vec<[Reaching; 2]>,
    heads: HashMap<usize, Reaching>,
    /// What may reach the handler of each open `try`.
    tries: Vec<Reaching>,
    /// How many of the first assignments only stand for those under `global` in functions.
    stand_ins: usize,
    /// The names that may have no value where they are read, here or by a function.
    unsure: Names,
    /// What each inner function takes from outside it.
    inner_reads: HashMap<String, Names>,
}

impl<'a> Scope<'a> {
    pub fn of_function(def: &'a Def) -> Self {
        let body: Vec<_> = def.body.iter().collect();
        let mut search = Search::new(&body, &def.parameters);
        Node::walk_all(&def.body, &mut |node| {
            if let Node::Stmt(statement) = node {
                if let StmtKind::Def(inner) = &statement.kind {
                    search.shared.extend(free_names(node));
                    let reads = search.inner_reads.entry(inner.name.text.clone()).or_default();
                    reads.extend(free_names(node));
                } else if let StmtKind::Nonlocal(name) = &statement.kind {
                    search.shared.insert(name.text.clone());
                    search.scope.unsteady.insert(name.text.clone());
                }
            }
            true
        });
        for parameter in &def.parameters {
            search.assign(&parameter.name.text, address(parameter), parameter.name.span, false);
        }
        search.block(0, body.iter().copied());
        search.finish(&body, &def.parameters)
    }

    /// `shared` has the names that other bodies mention, and `assigned` those that they assign.
    pub fn of_top_level(
        body: &[&'a Stmt],
        top: &TopLevel<'a>,
        shared: &Names,
        assigned: &Names,
    ) -> Self {
        let mut search =
            Search { top: Some(top), shared: shared | assigned, ..Search::new(body, &[]) };
        for name in assigned {
            search.scope.names.insert(name.clone());
            search.scope.unsteady.insert(name.clone());
            search.assign(name, address(name), Span::default(), false);
        }
        search.stand_ins = assigned.len();
        search.block(0, body.iter().copied());
        search.expose(&search.shared.clone());
        search.doubt(search.shared.clone());
        search.finish(body, &[])
    }
}

impl<'a> Search<'a, '_> {
    fn new(body: &[&'a Stmt], parameters: &[Parameter]) -> Self {
        let bound = bound_names(body.iter().map(|it| Node::Stmt(it)));
        let names = bound.variables.iter().chain(parameters.iter().map(|it| &it.name));
        let outer = outer_names(body.iter().copied());
        let is_own = |name: &String| !outer.contains(name);
        let names = names.map(|name| name.text.clone()).filter(is_own).collect();
        let scope = Scope { names, functions: bound.functions, ..Scope::default() };
        Self { scope, now: Some(BTreeMap::new()), ..Self::default() }
    }

    fn root(&self, mut assignment: usize) -> usize {
        while self.assignments[assignment].1 != assignment {
            assignment = self.assignments[assignment].1;
        }
        assignment
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.assignments[a.max(b)].1 = a.min(b);
    }

    fn reaching(&self, name: &str) -> BTreeSet<usize> {
        self.now.as_ref().and_then(|now| now.get(name).cloned()).unwrap_or([UNASSIGNED].into())
    }

    /// Lets inner functions see the present values of these names.
    fn expose(&mut self, names: &Names) {
        for name in names {
            for assignment in self.reaching(name).into_iter().filter(|&it| it != UNASSIGNED) {
                let first = *self.seen.entry(name.clone()).or_insert(assignment);
                self.unite(first, assignment);
            }
        }
    }

    fn doubt(&mut self, names: Names) {
        for name in names {
            if self.reaching(&name).iter().any(|&it| it == UNASSIGNED || it < self.stand_ins) {
                self.unsure.insert(name);
            }
        }
    }

    /// A name, and all that it may read if it is an inner function.
    fn reach(&self, name: &str) -> Names {
        let (mut found, mut waiting) = (Names::new(), vec![name.to_owned()]);
        while let Some(name) = waiting.pop() {
            if found.insert(name.clone()) {
                waiting.extend(self.inner_reads.get(&name).into_iter().flatten().cloned());
            }
        }
        found
    }

    fn assign(&mut self, name: &str, key: usize, span: Span, can_declare: bool) {
        if !self.scope.names.contains(name) {
            return;
        }
        let (next, path) = (self.assignments.len(), self.path.clone());
        let new =
            Occurrence { assignment: next, path, can_declare, is_definition: true, is_read: false };
        let assignment = self.occurrences.entry(key).or_insert(new).assignment;
        if assignment == next {
            self.assignments.push((name.into(), next));
            self.scope.assignments.entry(name.into()).or_default().push(span.start);
        }
        if let Some(now) = &mut self.now {
            now.insert(name.into(), [assignment].into());
        }
        self.tries.iter_mut().for_each(|it| *it = merged(it.take(), self.now.clone()));
        if self.shared.contains(name) && (self.top.is_none() || self.scope.unsteady.contains(name))
        {
            self.expose(&[name.into()].into());
        }
    }

    fn read(&mut self, name: &str, key: usize) {
        self.doubt(self.reach(name));
        let mut reaching = self.reaching(name);
        let is_doubtful = reaching.remove(&UNASSIGNED) && !self.seen.contains_key(name);
        reaching.extend(self.seen.get(name).filter(|_| self.top.is_none()));
        self.scope.doubtful.extend((is_doubtful && self.scope.names.contains(name)).then_some(key));
        let Some(&first) = reaching.first() else { return };
        reaching.into_iter().for_each(|other| self.unite(first, other));
        let path = self.path.clone();
        let new = Occurrence {
            assignment: first,
            path,
            can_declare: false,
            is_definition: false,
            is_read: true,
        };
        let occurrence = self.occurrences.entry(key).or_insert(new);
        occurrence.is_read = true;
        let own = occurrence.assignment;
        self.unite(own, first);
    }

    fn expr(&mut self, expr: &'a Expr) {
        let mut walruses = Vec::new();
        Node::Expr(expr).walk(&mut |node| {
            if let Node::Expr(walrus @ Expr { kind: ExprKind::Walrus(name, _), .. }) = node {
                walruses.push((walrus, name));
            }
            true
        });
        for (walrus, name) in &walruses {
            let before = self.now.clone();
            self.assign(&name.text, address(*walrus), name.span, false);
            self.scope.unsteady.insert(name.text.clone());
            self.now = merged(before, self.now.take());
        }
        each_free(Node::Expr(expr), &mut |name, expr| self.read(name, address(expr)));
        for (walrus, name) in walruses.into_iter().filter(|(it, _)| always_runs(it, expr)) {
            self.assign(&name.text, address(walrus), name.span, false);
        }
    }

    fn target(&mut self, target: &'a Expr) {
        match &target.kind {
            ExprKind::Name(name) => self.assign(name, address(target), target.span, true),
            ExprKind::Display(_, targets) => targets.iter().for_each(|it| self.target(it)),
            ExprKind::Starred(target) => self.target(target),
            _ => self.expr(target),
        }
    }

    fn block(&mut self, block: usize, statements: impl Iterator<Item = &'a Stmt>) {
        for (index, statement) in statements.enumerate() {
            if self.now.is_none() {
                break;
            }
            self.scope.reachable.insert(address(statement));
            self.path.push(Step { block, index: index + 1, statement: Some(statement) });
            let called = self.called(statement);
            self.expose(&called);
            self.doubt(called.clone());
            self.statement(statement);
            if matches!(statement.kind, StmtKind::For { .. }) {
                self.expose(&called);
            }
            self.path.pop();
        }
    }

    /// What the top-level functions that the statement itself calls may read.
    fn called(&self, statement: &Stmt) -> Names {
        let Some(top) = self.top else { return Names::new() };
        let names = statement.expressions().into_iter().flat_map(|it| free_names(Node::Expr(it)));
        top.reach(names.filter(|name| top.is_function(name)))
    }

    fn inner(&mut self, block: &'a Vec<Stmt>) {
        self.block(address(block), block.iter());
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match &statement.kind {
            StmtKind::Def(_) => {}
            StmtKind::Assign(targets, value) => {
                self.expr(value);
                targets.iter().for_each(|target| self.target(target));
            }
            StmtKind::AugAssign(target, _, value) => {
                self.expr(value);
                let before = self.now.clone();
                self.target(target);
                if let Some(name) = target.as_name() {
                    let after = std::mem::replace(&mut self.now, before);
                    self.read(name, address(target));
                    self.now = after;
                }
            }
            StmtKind::If(condition, then, otherwise) => {
                self.expr(condition);
                let before = self.now.clone();
                self.inner(then);
                let after = std::mem::replace(&mut self.now, before);
                self.inner(otherwise);
                self.now = merged(after, self.now.take());
            }
            StmtKind::While { body, otherwise, .. } | StmtKind::For { body, otherwise, .. } => {
                self.repeat(statement, body, otherwise);
            }
            StmtKind::Try(body, _, handler) => {
                self.tries.push(self.now.clone());
                self.inner(body);
                let interrupted = self.tries.pop().expect("it was pushed");
                let after = std::mem::replace(&mut self.now, interrupted);
                self.inner(handler);
                self.now = merged(after, self.now.take());
            }
            StmtKind::Break | StmtKind::Continue => {
                let which = usize::from(matches!(statement.kind, StmtKind::Continue));
                if let Some(jumps) = self.jumps.last_mut() {
                    jumps[which] = merged(jumps[which].take(), self.now.take());
                }
            }
            kind => {
                statement.expressions().into_iter().for_each(|expr| self.expr(expr));
                let ends = match kind {
                    StmtKind::Assert { condition, .. } => constant_truth(condition) == Some(false),
                    _ => matches!(kind, StmtKind::Return(_)),
                };
                self.now.take_if(|_| ends);
            }
        }
    }

    fn repeat(&mut self, statement: &'a Stmt, body: &'a Vec<Stmt>, otherwise: &'a Vec<Stmt>) {
        if let StmtKind::For { iterable, .. } = &statement.kind {
            self.expr(iterable);
        }
        // Starting from an earlier visit's result keeps nested loops from taking exponential time.
        let mut head = merged(self.now.take(), self.heads.remove(&address(statement)).flatten());
        let called = self.called(statement);
        let (exit, breaks) = loop {
            self.now = head.clone();
            self.expose(&called);
            let mut exit = head.clone();
            match &statement.kind {
                StmtKind::While { condition, .. } => {
                    self.expr(condition);
                    exit = self.now.clone().filter(|_| constant_truth(condition) != Some(true));
                }
                StmtKind::For { target, .. } => {
                    self.path.push(Step { block: address(body), index: 0, statement: None });
                    self.target(target);
                    self.path.pop();
                }
                _ => unreachable!("only loops repeat"),
            }
            self.jumps.push([None, None]);
            self.inner(body);
            let [breaks, continues] = self.jumps.pop().expect("it was pushed");
            let next = merged(head.clone(), merged(continues, self.now.take()));
            if next == head {
                break (exit, breaks);
            }
            head = next;
        };
        self.heads.insert(address(statement), head);
        self.now = exit;
        self.inner(otherwise);
        self.now = merged(breaks, self.now.take());
    }

    fn finish(mut self, body: &[&'a Stmt], parameters: &[Parameter]) -> Scope<'a> {
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for (key, occurrence) in &self.occurrences {
            groups.entry(self.root(occurrence.assignment)).or_default().push(*key);
        }
        for (index, (root, keys)) in groups.into_iter().enumerate() {
            let all: Vec<_> = keys.iter().map(|key| &self.occurrences[key]).collect();
            let name = self.assignments[root].0.clone();
            let is_captured = self.seen.get(&name).is_some_and(|&it| self.root(it) == root);
            let is_checked = !is_captured && keys.iter().any(|it| self.scope.doubtful.contains(it));
            let mut variable = Variable {
                definitions: all.iter().filter(|it| it.is_definition).count(),
                is_read: is_captured || all.iter().any(|it| it.is_read),
                is_captured,
                is_checked,
                may_lack_value: is_captured && self.unsure.contains(&name),
                reach: u32::MAX,
                name: name.clone(),
                ..Variable::default()
            };
            let mut before = body.first().copied();
            if parameters.iter().any(|it| keys.contains(&address(it))) {
                variable.placement = Placement::Parameter;
            } else if is_captured && self.top.is_some() {
                variable.placement = Placement::Global;
            } else if !is_captured && !is_checked {
                before = place(&all, &mut variable);
            }
            if let Some(before) = before.filter(|_| variable.placement == Placement::Hoisted) {
                self.scope.hoisted.entry(address(before)).or_default().push(index);
            }
            self.scope.captured.extend(is_captured.then_some((name, index)));
            self.scope.at.extend(keys.into_iter().map(|key| (key, index)));
            self.scope.variables.push(variable);
        }
        self.scope.falls_through = self.now.is_some();
        self.scope
    }
}

/// Finds the innermost block that holds every occurrence, and returns its first statement with one.
fn place<'a>(all: &[&Occurrence<'a>], variable: &mut Variable) -> Option<&'a Stmt> {
    let block_at = |it: &Occurrence, depth: usize| it.path.get(depth).map(|step| step.block);
    let is_common = |depth: &usize| {
        all.iter()
            .all(|it| block_at(it, *depth).is_some_and(|it| Some(it) == block_at(all[0], *depth)))
    };
    let depth = (0..).take_while(is_common).last()?;
    let first = all.iter().min_by_key(|it| it.path[depth].index)?;
    let is_alone =
        all.iter().filter(|it| it.path[depth].index == first.path[depth].index).count() == 1;
    let statement = first.path[depth].statement;
    if statement.is_none() || is_alone && first.can_declare && first.path.len() == depth + 1 {
        variable.placement = Placement::AtDefinition;
        let ends = all.iter().filter_map(|it| Some(it.path[depth].statement?.span.end));
        variable.reach = ends.max().unwrap_or(0);
    }
    statement
}

/// The names that some function declares `global`.
pub(super) fn declared_global<'a>(statements: impl Iterator<Item = &'a Stmt>) -> Names {
    let mut names = Names::new();
    statements.for_each(|statement| {
        Node::Stmt(statement).walk(&mut |node| {
            if let Node::Stmt(Stmt { kind: StmtKind::Global(name), .. }) = node {
                names.insert(name.text.clone());
            }
            true
        })
    });
    names
}

pub(super) fn constant_truth(condition: &Expr) -> Option<bool> {
    match condition.kind {
        ExprKind::Bool(truth) => Some(truth),
        ExprKind::Int(int) => Some(int != 0),
        _ => None,
    }
}

/// Whether evaluating `whole` is sure to evaluate `part`.
fn always_runs(part: &Expr, whole: &Expr) -> bool {
    std::ptr::eq(part, whole)
        || match &whole.kind {
            ExprKind::Unary(_, first) | ExprKind::Walrus(_, first) => always_runs(part, first),
            ExprKind::Compare(first, rest) => {
                always_runs(part, first) || always_runs(part, &rest[0].1)
            }
            ExprKind::Binary(_, both) => both.iter().any(|it| always_runs(part, it)),
            ExprKind::And(all) | ExprKind::Or(all) => always_runs(part, &all[0]),
            ExprKind::Call(call) => call.arguments.iter().any(|it| always_runs(part, it)),
            _ => false,
        }
}
