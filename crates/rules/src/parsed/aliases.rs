//! Names that a contestant gives to a file or a method, as in `input = sys.stdin.readline`.
//!
//! Neither is a value in rules. So a name for part of a module becomes an import of that part, and
//! a name for a method of a value becomes a function.

use foldhash::HashMap;

use crate::ir::PythonMethod;
use crate::lower;
use crate::syntax::{
    Def, Expr, ExprKind, Name, Node, Parameter, Passing, Stmt, StmtKind, bound_names,
};

/// The dotted path, such as `sys.stdin`, that each imported name stands for.
#[derive(Clone)]
pub(super) struct Imports {
    paths: HashMap<String, String>,
}

impl Imports {
    pub fn new() -> Self {
        let built_in =
            ["input", "print", "open"].map(|name| (name.into(), format!("winnable.{name}")));
        Self { paths: built_in.into_iter().collect() }
    }

    /// Rewrites the aliases of one scope, and then those of the functions in it.
    pub fn resolve(&mut self, block: &mut [Stmt]) {
        each_statement(block, &mut |statement| self.note(statement));
        each_statement(block, &mut |statement| {
            if let StmtKind::Def(def) = &mut statement.kind {
                let (mut inner, own) = (self.clone(), bound_names(def.body.iter().map(Node::Stmt)));
                let own = def.parameters.iter().map(|it| &it.name).chain(&own.variables);
                own.for_each(|name| _ = inner.paths.remove(&name.text));
                inner.resolve(&mut def.body);
            }
        });
    }

    /// Whether it reads, prints, exits or draws random numbers.
    pub fn acts(&self, expr: &Expr) -> bool {
        self.path(expr).is_some_and(|path| lower::is_for_scripts(&path))
    }

    fn note(&mut self, statement: &mut Stmt) {
        if let StmtKind::Assign(targets, value) = &statement.kind
            && let [Expr { kind: ExprKind::Name(alias), span }] = &targets[..]
            && let Some(path) = self.path(value).filter(|path| lower::is_for_scripts(path))
            && let Some((module, member)) = path.split_once('.')
        {
            let name = |text: &str| Name { text: text.into(), span: value.span };
            let alias = Name { text: alias.clone(), span: *span };
            statement.kind =
                StmtKind::Import { module: name(module), member: Some(name(member)), alias };
        }
        statement.assigned_names().iter().for_each(|name| _ = self.paths.remove(&name.text));
        if let StmtKind::Def(def) = &statement.kind {
            self.paths.remove(&def.name.text);
        }
        let StmtKind::Import { module, member, alias } = &statement.kind else { return };
        let within = |member: &str| format!("{}.{member}", module.text);
        match member.as_ref().map(|member| member.text.as_str()) {
            None => _ = self.paths.insert(alias.text.clone(), module.text.clone()),
            Some("*") => {
                self.paths.extend(lower::members_of(&module.text).map(|it| (it.into(), within(it))))
            }
            Some(member) => _ = self.paths.insert(alias.text.clone(), within(member)),
        }
    }

    fn path(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Name(name) => self.paths.get(name).cloned(),
            ExprKind::Attribute(owner, name) => {
                Some(format!("{}.{}", self.path(owner)?, name.text))
            }
            ExprKind::Call(call) if self.path(&call.callee)? == "winnable.open" => {
                lower::opened(call).map(|file| format!("sys.{file}"))
            }
            _ => None,
        }
    }
}

/// Makes a function of each `name = value.method`, here and in the functions inside.
pub(super) fn define_methods(block: &mut Vec<Stmt>) {
    for mut statement in std::mem::take(block) {
        if let StmtKind::Def(def) = &mut statement.kind {
            define_methods(&mut def.body);
        }
        statement.blocks_mut().for_each(define_methods);
        match as_function(&statement) {
            Some(both) => block.extend(both.map(|kind| Stmt { kind, span: statement.span })),
            None => block.push(statement),
        }
    }
}

/// The statement that keeps the receiver, and the `def`.
fn as_function(statement: &Stmt) -> Option<[StmtKind; 2]> {
    let StmtKind::Assign(targets, Expr { kind: ExprKind::Attribute(receiver, method), span }) =
        &statement.kind
    else {
        return None;
    };
    let ([target], span) = (&targets[..], *span) else { return None };
    let name = Name { text: target.as_name()?.into(), span: target.span };
    let counts = match PythonMethod::ALL.iter().find(|known| known.name() == method.text) {
        Some(known) => known.arguments(),
        None if method.text == "__next__" => 0..=0,
        None => return None,
    };
    let (expr, given) = (|kind| Expr { kind, span }, Expr::name("given%0", span));
    let parameter = |passing| vec![Parameter { passing, ..Parameter::plain("given%0", span) }];
    let (parameters, arguments) = match counts.into_inner() {
        (0, 0) => (Vec::new(), Vec::new()),
        (1, 1) => (parameter(Passing::Positional), vec![given]),
        _ => (parameter(Passing::Rest), vec![expr(ExprKind::Starred(given.into()))]),
    };
    let kept = Expr::name(&format!("receiver%{}", span.start), span);
    let callee = expr(ExprKind::Attribute(kept.clone().into(), method.clone()));
    let body =
        vec![Stmt { kind: StmtKind::Return(Some(Expr::call(callee, arguments, span))), span }];
    let def = Def { name, parameters, body, cached: false };
    Some([StmtKind::Assign(vec![kept], Expr::clone(receiver)), StmtKind::Def(def.into())])
}

/// The statements of one scope, in the order of the text.
fn each_statement(block: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for statement in block {
        visit(statement);
        statement.blocks_mut().for_each(|inner| each_statement(inner, visit));
    }
}
