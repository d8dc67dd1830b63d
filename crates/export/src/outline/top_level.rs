//! Which top-level statements a program needs, and which run again when the constants change.
//!
//! The others run once, before them. That is sound if no statement of one kind reads or changes
//! what a statement of the other kind changes later, so doubt makes a statement run again.

use std::collections::BTreeMap;

use winnable_rules::syntax::{Expr, ExprKind, Node, Stmt, StmtKind, bound_names};

use super::names::{Names, bound_by, each_free, free_names, is_changer, may_change_containers};

pub(crate) struct TopLevel<'a> {
    pub statements: Vec<Line<'a>>,
    /// What each function takes from the top level.
    reads: BTreeMap<String, Names>,
    /// The names that depend on the constants of a question.
    pub varying: Names,
}

pub(crate) struct Line<'a> {
    pub statement: &'a Stmt,
    pub is_needed: bool,
    pub is_varying: bool,
    /// With what the functions among them mention.
    pub mentions: Names,
    binds: Names,
    changes_containers: bool,
}

impl Line<'_> {
    pub fn is_def(&self) -> bool {
        matches!(self.statement.kind, StmtKind::Def(_))
    }

    fn is_import(&self) -> bool {
        matches!(self.statement.kind, StmtKind::Import { .. })
    }
}

impl<'a> TopLevel<'a> {
    pub fn new(module: &'a [Stmt]) -> Self {
        let (mut reads, mut changers) = (BTreeMap::<String, Names>::new(), Names::new());
        for statement in module {
            let mut names: Vec<_> =
                bound_names([Node::Stmt(statement)]).functions.iter().map(|it| &it.name).collect();
            for name in &names {
                let read = reads.entry(name.text.clone()).or_default();
                read.extend(free_names(Node::Stmt(statement)));
            }
            if let StmtKind::Import { alias, .. } = &statement.kind {
                names.push(alias);
            }
            if may_change_containers(statement) {
                changers.extend(names.into_iter().map(|name| name.text.clone()));
            }
        }
        let mut top = Self { statements: Vec::new(), reads, varying: Names::new() };
        let counters = top.counters(module);
        for statement in module {
            let mut binds = &bound_by(statement) - &counters;
            if let StmtKind::Import { alias, .. } = &statement.kind {
                binds.insert(alias.text.clone());
            }
            let mentions = &top.reach(free_names(Node::Stmt(statement))) - &counters;
            // Reading a `defaultdict` changes it, and so does reading an iterator.
            let changes_containers = may_change_containers(statement)
                || mentions.iter().any(|name| changers.contains(name) || is_changer(name));
            let (is_needed, is_varying) = (false, false);
            let line =
                Line { statement, is_needed, is_varying, mentions, binds, changes_containers };
            top.statements.push(line);
        }
        top
    }

    /// The variables of top-level loops that are never read outside a loop that sets them.
    fn counters(&self, module: &[Stmt]) -> Names {
        fn search(block: &[Stmt], inside: &Names, counters: &mut Names, others: &mut Names) {
            for statement in block {
                if let StmtKind::For { target, iterable, body, otherwise } = &statement.kind {
                    let own: Names = target.target_names().into_iter().map(|it| it.text).collect();
                    others.extend(&free_names(Node::Expr(iterable)) - inside);
                    search(body, &(inside | &own), counters, others);
                    search(otherwise, inside, counters, others);
                    counters.extend(own);
                } else {
                    let parts = statement.expressions().into_iter().map(Node::Expr);
                    others.extend(parts.flat_map(free_names).filter(|it| !inside.contains(it)));
                    statement.blocks().for_each(|block| search(block, inside, counters, others));
                }
            }
        }
        let (mut counters, mut others) = (Names::new(), Names::new());
        search(module, &Names::new(), &mut counters, &mut others);
        others.extend(self.reads.values().flatten().cloned());
        &counters - &others
    }

    /// These names, and all that the functions among them mention, however indirectly.
    pub fn reach(&self, names: impl IntoIterator<Item = String>) -> Names {
        let (mut found, mut waiting) = (Names::new(), Vec::from_iter(names));
        while let Some(name) = waiting.pop() {
            if found.insert(name.clone()) {
                waiting.extend(self.reads.get(&name).into_iter().flatten().cloned());
            }
        }
        found
    }

    pub fn is_function(&self, name: &str) -> bool {
        self.reads.contains_key(name)
    }

    /// Marks the statements that these names need, and returns every name that those mention.
    pub fn keep(&mut self, mut needed: Names) -> Names {
        loop {
            let is_due = |line: &&mut Line| {
                let only_binds = line.is_def()
                    || line.is_import()
                    || matches!(line.statement.kind, StmtKind::Assign(..))
                        && !line.changes_containers;
                let is_wanted = line.binds.iter().any(|it| it == "*" || needed.contains(it));
                !line.is_needed && (is_wanted || !only_binds)
            };
            let Some(line) = self.statements.iter_mut().find(is_due) else { return needed };
            line.is_needed = true;
            needed.extend(line.mentions.iter().cloned());
        }
    }

    pub fn vary(&mut self, given: &Names) {
        let variables = self.variables();
        let containers = self.containers(&variables);
        let iterators = self.iterators();
        let touched = |line: &Line| match line.changes_containers && !line.is_def() {
            true => &line.mentions & &containers,
            false => &line.mentions & &iterators,
        };
        let (mut varying, mut changed) = (given.clone(), Names::new());
        loop {
            let before = varying.len() + changed.len();
            for index in 0..self.statements.len() {
                let (line, later) = (&self.statements[index], &self.statements[index + 1..]);
                let is_plain_def =
                    matches!(&line.statement.kind, StmtKind::Def(def) if !def.cached);
                let is_apart =
                    line.mentions.is_disjoint(&varying) && line.binds.is_disjoint(&varying);
                if !line.is_needed || is_plain_def || is_apart {
                    continue;
                }
                varying.extend(line.binds.iter().cloned());
                if !line.is_def() {
                    changed.extend(touched(line));
                    // One container may have several names.
                    if !(line.mentions.is_disjoint(&changed) && line.binds.is_disjoint(&changed)) {
                        changed.extend(&line.mentions & &containers);
                    }
                    for other in later.iter().filter(|it| it.is_needed && !it.is_def()) {
                        varying.extend(&other.binds & &line.mentions);
                        if !line.mentions.is_disjoint(&containers) {
                            changed.extend(touched(other));
                        }
                    }
                    varying.extend(changed.iter().cloned());
                }
                self.statements[index].is_varying = true;
            }
            if varying.len() + changed.len() == before {
                break;
            }
        }
        self.varying = varying;
    }

    fn variables(&self) -> Names {
        let bound = bound_names(self.statements.iter().map(|line| Node::Stmt(line.statement)));
        bound.variables.into_iter().map(|name| name.text).collect()
    }

    /// The variables that may hold something that can change.
    fn containers(&self, variables: &Names) -> Names {
        let mut containers = Names::new();
        for line in &self.statements {
            let is_fixed = match &line.statement.kind {
                StmtKind::Assign(_, value) => is_unchangeable(value),
                _ => false,
            };
            containers.extend((&line.binds & variables).into_iter().filter(|_| !is_fixed));
        }
        containers
    }

    /// The variables that change when they are only read: iterators and `defaultdict`s.
    fn iterators(&self) -> Names {
        const EAGER: [&str; 11] = [
            "all",
            "any",
            "dict",
            "frozenset",
            "len",
            "list",
            "max",
            "min",
            "set",
            "sorted",
            "sum",
        ];
        let is_lazy = |line: &&Line| match &line.statement.kind {
            StmtKind::Assign(_, value) => match &value.kind {
                ExprKind::Comprehension(kind, ..) => {
                    *kind == winnable_rules::syntax::Collection::Generator
                }
                ExprKind::Call(call) => !call.callee.as_name().is_some_and(|name| {
                    EAGER.contains(&name) || name == "tuple" || name == "range"
                }),
                _ => false,
            },
            _ => false,
        };
        self.statements.iter().filter(is_lazy).flat_map(|line| line.binds.clone()).collect()
    }

    /// Shows `visit` each use of a top-level or predefined name in the needed statements.
    pub fn each_use(&self, visit: &mut dyn FnMut(&'a str, &'a Expr)) {
        for line in self.statements.iter().filter(|line| line.is_needed) {
            each_free(Node::Stmt(line.statement), visit);
        }
    }
}

fn is_unchangeable(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Binary(_, parts) => parts.iter().all(is_unchangeable),
        _ => value.is_literal(),
    }
}
