//! Lets `moves` visit only its own rows of a large constant, such as a list of edges.
//!
//! In `for a, b in EDGES: if a == v: …` a round does nothing unless its row has the key `v`. So the
//! loop may run over just those rows, in their order, which a dict holds for each key.

use winnable_rules::ir::{CompareOp, Span};
use winnable_rules::syntax::{Collection, Def, Expr, ExprKind, Node, Stmt, StmtKind};

use super::names::{Names, bound_by, each_free, free_names, locals};
use crate::template::words;

pub(crate) struct Index {
    /// The constant, where the loop names it.
    pub place: Span,
    /// What the loop is to run over instead.
    pub rows: String,
    /// Top-level statements that build the dict.
    pub source: String,
}

/// One for each such loop in `moves`, over a constant that a question passes.
pub(super) fn find(module: &[Stmt], text: &str) -> Vec<Index> {
    let moves = module.iter().rev().find_map(|statement| match &statement.kind {
        StmtKind::Def(def) if def.name.text == "moves" => Some(def),
        _ => None,
    });
    // A `match` is rewritten as a whole for Python 3.8.
    let Some(moves) = moves.filter(|_| words(text).all(|word| word != "match")) else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for statement in loops(moves) {
        let Some((constant, fields, column, key)) = keyed_loop(statement, moves) else { continue };
        let name = constant.as_name().expect("a constant has a name");
        let mut table = format!("{name}_index{}", all.len() + 1);
        while text.contains(&table) {
            table.push('_');
        }
        if !holds_rows(module, name, fields) || matches!(name, "index" | "row" | "key" | "_") {
            continue;
        }
        let targets = Vec::from_iter((0..fields).map(|it| if it == column { "key" } else { "_" }));
        let source = format!(
            "# The rows of {name}, by the item that `moves` looks for.
def {table}_built():
    index = {{}}
    for row in {name}:
        {} = row
        index.setdefault(key, []).append(row)
    return {{key: tuple(rows) for key, rows in index.items()}}

{table} = {table}_built()
",
            targets.join(", ")
        );
        all.push(Index { place: constant.span, rows: format!("{table}.get({key}, ())"), source });
    }
    all
}

/// Makes the loop over the constant at `place` run over `rows`.
pub(super) fn redirect(block: &mut [Stmt], place: Span, rows: &Expr) {
    for statement in block {
        match &mut statement.kind {
            StmtKind::For { iterable, .. } if iterable.span == place => *iterable = rows.clone(),
            StmtKind::Def(def) => redirect(&mut def.body, place, rows),
            StmtKind::If(_, body, otherwise)
            | StmtKind::For { body, otherwise, .. }
            | StmtKind::While { body, otherwise, .. } => {
                redirect(body, place, rows);
                redirect(otherwise, place, rows);
            }
            _ => {}
        }
    }
}

fn loops(def: &Def) -> Vec<&Stmt> {
    let mut all = Vec::new();
    Node::walk_all(&def.body, &mut |node| {
        let Node::Stmt(statement) = node else { return false };
        all.extend(matches!(statement.kind, StmtKind::For { .. }).then_some(statement));
        !matches!(statement.kind, StmtKind::Def(_))
    });
    all
}

/// The constant, the length of its rows, the column that is compared, and the name of the key.
fn keyed_loop<'a>(statement: &'a Stmt, moves: &Def) -> Option<(&'a Expr, usize, usize, &'a str)> {
    let StmtKind::For { target, iterable, body, .. } = &statement.kind else { return None };
    let (ExprKind::Display(_, targets), [Stmt { kind: StmtKind::If(test, _, otherwise), .. }]) =
        (&target.kind, &body[..])
    else {
        return None;
    };
    let names = targets.iter().map(Expr::as_name).collect::<Option<Vec<_>>>()?;
    let first = if let ExprKind::And(all) = &test.kind { &all[0] } else { test };
    let ExprKind::Compare(left, rest) = &first.kind else { return None };
    let [(CompareOp::Eq, right)] = &rest[..] else { return None };
    let (left, right) = (left.as_name()?, right.as_name()?);
    let (own, key) = if names.contains(&left) { (left, right) } else { (right, left) };
    let column = names.iter().rposition(|name| *name == own)?;
    let mut has_inner_functions = false;
    Node::walk_all(&moves.body, &mut |node| {
        has_inner_functions |= matches!(node, Node::Stmt(Stmt { kind: StmtKind::Def(_), .. }));
        true
    });
    let is_plain = otherwise.is_empty() && names.len() > 1 && !has_inner_functions;
    (is_plain
        && !locals(moves).contains(iterable.as_name()?)
        && !bound_by(statement).contains(key)
        && names.iter().all(|name| is_private(name, statement, moves)))
    .then_some((iterable, names.len(), column, key))
}

/// Whether nothing reads what the loop leaves in this variable.
fn is_private(name: &str, statement: &Stmt, moves: &Def) -> bool {
    let rounds = |it: &Stmt| match &it.kind {
        StmtKind::For { target, body, .. } => {
            (target.target_names().iter()).any(|it| it.text == name).then_some((
                target.span.start..target.span.end,
                body.first()?.span.start..body.last()?.span.end,
            ))
        }
        _ => None,
    };
    let rounds: Vec<_> = loops(moves).into_iter().filter_map(rounds).collect();
    let mut is_private = !rounds.iter().any(|(_, body)| body.contains(&statement.span.start));
    for statement in &moves.body {
        each_free(Node::Stmt(statement), &mut |used, Expr { span, .. }| {
            let is_set =
                rounds.iter().any(|it| it.0.contains(&span.start) || it.1.contains(&span.start));
            is_private &= used != name || is_set;
        });
    }
    is_private
}

/// Whether questions pass the constant, and the top level only gives it rows of this length.
fn holds_rows(module: &[Stmt], name: &str, length: usize) -> bool {
    let is_row = |row: &Expr| matches!(&row.kind, ExprKind::Display(_, it) if it.len() == length);
    let is_rows = |statement: &Stmt| match &statement.kind {
        StmtKind::Assign(targets, Expr { kind: ExprKind::Display(kind, rows), .. }) => {
            targets.len() == 1
                && targets[0].as_name() == Some(name)
                && *kind != Collection::Dict
                && rows.iter().all(is_row)
        }
        _ => false,
    };
    let (mut is_passed, mut functions) = (false, Names::new());
    Node::walk_all(module, &mut |node| {
        match node {
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                is_passed |= call.keywords.iter().any(|it| it.0.text == name);
            }
            Node::Stmt(Stmt { kind: StmtKind::Def(def), .. }) => {
                functions.insert(def.name.text.clone());
            }
            _ => {}
        }
        true
    });
    // The dict is built last, so nothing before it may run `moves`.
    functions.remove("main");
    let is_harmless = |statement: &Stmt| {
        let mentions = &free_names(Node::Stmt(statement)) | &bound_by(statement);
        matches!(statement.kind, StmtKind::Def(_))
            || mentions.is_disjoint(&functions) && (!mentions.contains(name) || is_rows(statement))
    };
    is_passed && module.iter().any(is_rows) && module.iter().all(is_harmless)
}
