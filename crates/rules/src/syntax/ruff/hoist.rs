//! What a `def` keeps from one call to the next, as hidden variables that are assigned before it.

use crate::ir::CompareOp;
use crate::syntax::{Collection, Def, Expr, ExprKind, Name, Parameter, Stmt, StmtKind};

/// Python evaluates a default once, at the `def`. So each is kept in a hidden variable.
pub(super) fn with_defaults_hoisted(mut def: Def) -> Vec<StmtKind> {
    let mut statements = Vec::new();
    for Parameter { name, default, .. } in &mut def.parameters {
        if let Some(default) = default.as_mut().filter(|default| !default.is_literal()) {
            let hidden = Expr::name(&format!("{}%{}", name.text, name.span.start), default.span);
            statements
                .push(StmtKind::Assign(vec![hidden.clone()], std::mem::replace(default, hidden)));
        }
    }
    statements.push(StmtKind::Def(Box::new(def)));
    statements
}

/// A nested function gets an empty cache each time that its `def` runs, and may read and change the
/// variables around it. So its results are kept in a dict, which the returned statement makes.
pub(super) fn keep_cache_locally(def: &mut Def) -> StmtKind {
    let span = def.name.span;
    let (expr, statement) = (|kind| Expr { kind, span }, |kind| Stmt { kind, span });
    let hidden = |name| Expr::name(&format!("{name}%{}", span.start), span);
    let (cache, key) = (hidden("cache"), hidden("key"));
    let keep = |result: Option<Expr>| {
        let method = Name { text: "setdefault".into(), span };
        let method = expr(ExprKind::Attribute(Box::new(cache.clone()), method));
        Some(Expr::call(method, vec![key.clone(), result.unwrap_or(expr(ExprKind::None))], span))
    };
    def.body.push(statement(StmtKind::Return(None)));
    map_returns(&mut def.body, &keep);

    let arguments = def.parameters.iter().map(|parameter| Expr::name(&parameter.name.text, span));
    let arguments = expr(ExprKind::Display(Collection::Tuple, arguments.collect()));
    let is_known = ExprKind::Compare(Box::new(key.clone()), vec![(CompareOp::In, cache.clone())]);
    let known = expr(ExprKind::Index(Box::new([cache.clone(), key.clone()])));
    let look_up = [
        StmtKind::Assign(vec![key], arguments),
        StmtKind::If(expr(is_known), vec![statement(StmtKind::Return(Some(known)))], Vec::new()),
    ];
    def.body.splice(..0, look_up.map(statement));
    def.cached = false;
    StmtKind::Assign(vec![cache], expr(ExprKind::Dict(Vec::new())))
}

fn map_returns(block: &mut [Stmt], map: &impl Fn(Option<Expr>) -> Option<Expr>) {
    for statement in block {
        if let StmtKind::Return(value) = &mut statement.kind {
            *value = map(value.take());
        }
        statement.blocks_mut().for_each(|inner| map_returns(inner, map));
    }
}
