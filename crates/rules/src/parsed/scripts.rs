//! Sets `main`, `generate` and their helpers apart from the rules.
//!
//! A top-level function is set apart if the rules cannot reach it, and it is one of those two or
//! does what only they may. Any other helper stays, since an expression may call it.

use std::collections::{BTreeMap, BTreeSet};

use winnable_core::{Error, Result};

use super::aliases::{Imports, define_methods};
use super::{ParsedRules, functions};
use crate::lower::{self, Scripting, free_names};
use crate::syntax::{Def, Expr, ExprKind, Name, Node, Stmt, StmtKind, bound_names};

const SCRIPTS: [&str; 2] = ["main", "generate"];
const ENTRIES: [&str; 4] = ["moves", "result", "start", "positions"];

type Names = BTreeSet<String>;

/// What was set apart.
#[derive(Debug, Default)]
pub(crate) struct Apart {
    /// Each function, and where it stood: an index into the module for each level of blocks.
    defs: Vec<(Vec<usize>, Stmt)>,
    mentions: Mentions,
}

/// The names that each top-level function takes from outside.
#[derive(Debug, Default)]
struct Mentions(BTreeMap<String, Names>);

impl Mentions {
    fn of(module: &[Stmt]) -> Self {
        let mut all = Self::default();
        for def in functions(module) {
            let names = free_names(def).into_iter().map(String::from);
            all.0.entry(def.name.text.clone()).or_default().extend(names);
        }
        all
    }

    /// These names, and all that their functions mention in turn.
    fn reach<'a>(&'a self, roots: impl IntoIterator<Item = &'a str>) -> Names {
        let (mut reached, mut pending) = (Names::new(), Vec::from_iter(roots));
        while let Some(name) = pending.pop() {
            if reached.insert(name.into()) {
                pending.extend(self.0.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        reached
    }

    /// The functions that reach one of these, with these themselves.
    fn reaching(&self, mut pending: Vec<String>) -> Names {
        let mut callers: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (caller, names) in &self.0 {
            names.iter().for_each(|name| callers.entry(name).or_default().push(caller.clone()));
        }
        let mut reaching = Names::new();
        while let Some(name) = pending.pop() {
            pending.extend(callers.remove(name.as_str()).unwrap_or_default());
            reaching.insert(name);
        }
        reaching
    }
}

/// Leaves only the rules in the module.
pub(super) fn set_apart(module: &mut Vec<Stmt>) -> Apart {
    let bound = bound_names(module.iter().map(Node::Stmt));
    let own = bound.variables.iter().chain(bound.functions.iter().map(|def| &def.name));
    let own: Names = own.map(|name| name.text.clone()).collect();
    let mut imports = Imports::new();
    imports.resolve(module);

    let mentions = Mentions::of(module);
    let acting = functions(module).into_iter().filter(|def| acts(def, &imports));
    let built_in = lower::script_names().filter(|name| !own.contains(*name)).map(String::from);
    let acting =
        mentions.reaching(acting.map(|def| def.name.text.clone()).chain(built_in).collect());
    if acting.contains("main") {
        module.retain(|statement| !matches!(&statement.kind, StmtKind::Eval(it) if runs_main(it)));
    }
    let mut roots = Vec::from(ENTRIES);
    Node::walk_all(module, &mut |node| {
        if let Node::Expr(expr) = node {
            roots.extend(expr.as_name());
        }
        !matches!(node, Node::Stmt(Stmt { kind: StmtKind::Def(_), .. }))
    });
    let reached = mentions.reach(roots);
    let is_apart =
        |name: &str| !reached.contains(name) && (SCRIPTS.contains(&name) || acting.contains(name));
    let mut defs = Vec::new();
    take_defs(module, &is_apart, &mut Vec::new(), &mut defs);
    Apart { mentions: if defs.is_empty() { Mentions::default() } else { mentions }, defs }
}

fn acts(def: &Def, imports: &Imports) -> bool {
    let mut acts = false;
    Node::walk_all(&def.body, &mut |node| {
        acts |= match node {
            Node::Expr(expr) => imports.acts(expr),
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Import { module, member, .. } => {
                    let member = member.as_ref().map_or("", |member| &member.text);
                    lower::is_for_scripts(&format!("{}.{member}", module.text))
                }
                kind => matches!(kind, StmtKind::Refused(_) | StmtKind::OnlyInScript(_)),
            },
        };
        !acts
    });
    acts
}

/// `main()`, or `sys.exit(main())`.
fn runs_main(expr: &Expr) -> bool {
    let ExprKind::Call(call) = &expr.kind else { return false };
    match (&call.callee.kind, &call.arguments[..]) {
        (ExprKind::Name(name), []) => name == "main",
        (ExprKind::Name(name) | ExprKind::Attribute(_, Name { text: name, .. }), [status]) => {
            name == "exit" && runs_main(status)
        }
        _ => false,
    }
}

fn take_defs(
    block: &mut Vec<Stmt>,
    is_apart: &dyn Fn(&str) -> bool,
    place: &mut Vec<usize>,
    taken: &mut Vec<(Vec<usize>, Stmt)>,
) {
    for mut statement in std::mem::take(block) {
        place.push(block.len());
        if matches!(&statement.kind, StmtKind::Def(def) if is_apart(&def.name.text)) {
            taken.push((place.clone(), statement));
        } else {
            for (index, inner) in statement.blocks_mut().enumerate() {
                place.push(index);
                take_defs(inner, is_apart, place, taken);
                place.pop();
            }
            block.push(statement);
        }
        place.pop();
    }
}

fn put_back(block: &mut Vec<Stmt>, place: &[usize], def: Stmt) {
    match *place {
        [statement, inner, ref rest @ ..] => {
            let inner = block[statement].blocks_mut().nth(inner);
            put_back(inner.expect("the function was taken from there"), rest, def)
        }
        _ => block.insert(place[0], def),
    }
}

/// The first statement that is refused, which depends on whether this is a script.
pub(super) fn check_statements(block: &[Stmt], in_script: bool) -> Result<()> {
    let mut first: Option<&Error> = None;
    Node::walk_all(block, &mut |node| {
        let Node::Stmt(statement) = node else { return false };
        first = first.or(match &statement.kind {
            StmtKind::Refused(error) => Some(error),
            StmtKind::OnlyInScript(error) if !in_script => Some(error),
            _ => None,
        });
        first.is_none()
    });
    first.cloned().map_or(Ok(()), Err)
}

impl ParsedRules {
    /// Whether the file has this function, `main` or `generate`, apart from its rules.
    pub fn has_script(&self, name: &str) -> bool {
        self.apart.defs.iter().any(|(_, statement)| name_of(statement).text == name)
    }

    pub(super) fn is_used_apart(&self, name: &str) -> bool {
        let Apart { defs, mentions } = &*self.apart;
        defs.iter().any(|(_, def)| mentions.0[&name_of(def).text].contains(name))
    }

    /// The rules with one script put back, and the top-level names that the rules read.
    pub(crate) fn with_script(&self, name: &str) -> Result<(Self, Names)> {
        if !self.has_script(name) {
            return Err(self.no_script(name));
        }
        let Apart { defs, mentions } = &*self.apart;
        let (reached, read) = (mentions.reach([name]), mentions.reach(ENTRIES));
        let (mut module, mut scripting) = (self.module.to_vec(), Scripting::default());
        for (place, def) in defs.iter().rev().filter(|it| reached.contains(&name_of(&it.1).text)) {
            let mut def = vec![def.clone()];
            check_statements(&def, true)?;
            self.lint_block(&def, None)?;
            for global in declared_globals(&def) {
                self.check_global(global, &read)?;
                scripting.globals.push(global.text.clone());
            }
            define_methods(&mut def);
            scripting.functions.push(name_of(&def[0]).text.clone());
            put_back(&mut module, place, def.remove(0));
        }
        let fields = self.without_start.is_some().then(|| self.fields.clone());
        scripting.signatures = self.inputs.iter().cloned().chain(fields).collect();
        scripting.signatures.extend(self.inputs.is_none().then(|| self.fields.clone()));
        Ok((
            Self { module: module.into(), scripting: Some(scripting.into()), ..self.clone() },
            read,
        ))
    }

    /// A variable of the script that has the name of a constant which the rules read.
    pub(crate) fn hidden_constant(&self, read: &Names) -> Option<Name> {
        let is_script =
            |def: &&Def| self.scripting.iter().any(|it| it.functions.contains(&def.name.text));
        let defs = functions(&self.module).into_iter().filter(is_script);
        let mut variables =
            defs.flat_map(|def| bound_names(def.body.iter().map(Node::Stmt)).variables);
        variables.find(|name| read.contains(&name.text) && self.constants.contains(&name.text))
    }

    /// Each question loads the rules afresh, so they would not see the new value.
    fn check_global(&self, Name { text, span }: &Name, read: &Names) -> Result<()> {
        if !read.contains(text) {
            return Ok(());
        }
        let define = match self.constants.contains(text) {
            true => String::new(),
            false => format!("give `{text}` a value at top level, "),
        };
        Err(self
            .error(*span, format!("the rules read `{text}`, so `global` cannot set it"))
            .with_help(format!("{define}remove this line, and pass it: `wins(…, {text}={text})`")))
    }

    fn no_script(&self, name: &str) -> Error {
        if let Some(def) = self.defs(name).next() {
            return self
                .error(def.name.span, format!("`{name}` is called by the rules or the top level"))
                .with_help(
                    "Winnable calls it once: move any loop inside it, or rename the helper",
                );
        }
        let help = match name {
            "main" => "add `def main():`, which reads with `input` and prints what `wins(…)` says",
            _ => "add `def generate(size):`, which prints one input, using `random`",
        };
        Error::input(format!("{} has no function `{name}`", self.source.name())).with_help(help)
    }
}

fn name_of(statement: &Stmt) -> &Name {
    let StmtKind::Def(def) = &statement.kind else { unreachable!("only functions are set apart") };
    &def.name
}

fn declared_globals(block: &[Stmt]) -> Vec<&Name> {
    let mut names = Vec::new();
    Node::walk_all(block, &mut |node| {
        if let Node::Stmt(Stmt { kind: StmtKind::Global(name), .. }) = node {
            names.push(name);
        }
        matches!(node, Node::Stmt(_))
    });
    names
}
