//! The names that a piece of the syntax tree takes from the scope around it.

use std::collections::BTreeSet;

use winnable_rules::syntax::{Def, Expr, ExprKind, Node, Stmt, StmtKind, bound_names};

pub(crate) type Names = BTreeSet<String>;

/// Shows `visit` each use of a name that no function, lambda or comprehension inside `node` binds.
pub(crate) fn each_free<'a>(node: Node<'a>, visit: &mut dyn FnMut(&'a str, &'a Expr)) {
    fn without<'a>(bound: &Names, node: Node<'a>, visit: &mut dyn FnMut(&'a str, &'a Expr)) {
        each_free(node, &mut |name, expr| {
            if !bound.contains(name) {
                visit(name, expr);
            }
        });
    }
    node.walk(&mut |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Def(def), .. }) => {
            let bound = locals(def);
            def.body.iter().for_each(|statement| without(&bound, Node::Stmt(statement), visit));
            let defaults = def.parameters.iter().filter_map(|it| it.default.as_ref());
            defaults.for_each(|default| each_free(Node::Expr(default), visit));
            false
        }
        Node::Stmt(_) => true,
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Name(name) => {
                visit(name, expr);
                false
            }
            ExprKind::Lambda(parameters, body) => {
                let bound = parameters.iter().map(|it| it.name.text.clone()).collect();
                without(&bound, Node::Expr(body), visit);
                let defaults = parameters.iter().filter_map(|it| it.default.as_ref());
                defaults.for_each(|default| each_free(Node::Expr(default), visit));
                false
            }
            ExprKind::Comprehension(_, item, clauses) => {
                let targets = clauses.iter().flat_map(|clause| clause.target.target_names());
                let bound = targets.map(|name| name.text).collect();
                each_free(Node::Expr(&clauses[0].iterable), visit);
                let inner = (clauses.iter().skip(1).map(|clause| &clause.iterable))
                    .chain(clauses.iter().flat_map(|clause| &clause.conditions));
                inner.chain([&**item]).for_each(|it| without(&bound, Node::Expr(it), visit));
                false
            }
            _ => true,
        },
    });
}

pub(crate) fn free_names(node: Node) -> Names {
    let mut names = Names::new();
    each_free(node, &mut |name, _| _ = names.insert(name.into()));
    names
}

/// Its parameters, variables and nested functions.
pub(crate) fn locals(def: &Def) -> Names {
    let bound = bound_names(def.body.iter().map(Node::Stmt));
    let names = (def.parameters.iter().map(|parameter| &parameter.name))
        .chain(&bound.variables)
        .chain(bound.functions.iter().map(|def| &def.name));
    &names.map(|name| name.text.clone()).collect::<Names>() - &outer_names(&def.body)
}

/// The names that a body declares `nonlocal` or `global`.
pub(crate) fn outer_names<'a>(body: impl IntoIterator<Item = &'a Stmt>) -> Names {
    let mut names = Names::new();
    for statement in body {
        if let StmtKind::Nonlocal(name) | StmtKind::Global(name) = &statement.kind {
            names.insert(name.text.clone());
        }
        statement.blocks().for_each(|block| names.extend(outer_names(block)));
    }
    names
}

/// The variables and functions that a statement binds in its own scope.
pub(crate) fn bound_by(statement: &Stmt) -> Names {
    let bound = bound_names([Node::Stmt(statement)]);
    let functions = bound.functions.iter().map(|def| def.name.text.clone());
    functions.chain(bound.variables.into_iter().map(|name| name.text)).collect()
}

/// The methods and functions that change a container.
const CHANGERS: &str = "add append appendleft clear difference_update discard extend extendleft \
    heapify heappop heappush heappushpop heapreplace insert insort insort_left insort_right \
    intersection_update move_to_end next pop popitem popleft remove reverse rotate setdefault sort \
    subtract symmetric_difference_update update";

pub(crate) fn is_changer(name: &str) -> bool {
    CHANGERS.split(' ').any(|it| it == name)
}

/// Whether its own text may change a container. `a += b` counts, since `a` may be a list.
pub(crate) fn may_change_containers(statement: &Stmt) -> bool {
    let mut changes = false;
    Node::Stmt(statement).walk(&mut |node| {
        changes |= match node {
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Assign(targets, _) => !targets.iter().all(binds_only_names),
                StmtKind::For { target, .. } => !binds_only_names(target),
                StmtKind::AugAssign(..) | StmtKind::Delete(_) => true,
                StmtKind::Import { member: Some(member), .. } => is_changer(&member.text),
                _ => false,
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Attribute(_, name) => is_changer(&name.text),
                ExprKind::Name(name) => is_changer(name),
                _ => false,
            },
        };
        true
    });
    changes
}

pub(crate) fn binds_only_names(target: &Expr) -> bool {
    match &target.kind {
        ExprKind::Display(_, targets) => targets.iter().all(binds_only_names),
        ExprKind::Starred(target) => binds_only_names(target),
        kind => matches!(kind, ExprKind::Name(_)),
    }
}
