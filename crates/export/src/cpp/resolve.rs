//! What a name stands for: a variable, a function, or something in the library.

use std::collections::HashMap;

use winnable_core::Result;
use winnable_rules::ir::Span;
use winnable_rules::syntax::{Def, Expr, ExprKind, Node, Stmt, StmtKind};

use super::code::{Code, Storage};
use super::frame::Local;
use super::function::{Callee, World};
use super::scope::{Placement, address};
use super::types::{Slot, Type};
use super::{FOR_MAIN, FOR_RULES, ONCE, Translator};
use crate::outline::{is_built_in, names::bound_by};

pub(super) enum Meaning<'a> {
    Value(Code),
    /// By its instance and index.
    Variable(usize, usize),
    Function(Callee<'a>),
    Known(String),
}

/// What `from module import *` brings, of that which can be exported or which hides a built-in.
const MEMBERS: [(&str, &str); 10] = [
    ("bisect", "bisect bisect_left bisect_right insort insort_left insort_right"),
    ("collections", "Counter OrderedDict defaultdict deque"),
    ("copy", "copy deepcopy"),
    ("functools", "cache lru_cache reduce"),
    ("heapq", "heapify heappop heappush heappushpop heapreplace nlargest nsmallest"),
    (
        "itertools",
        "accumulate chain combinations combinations_with_replacement compress count \
        cycle dropwhile filterfalse groupby islice pairwise permutations product repeat starmap takewhile",
    ),
    (
        "math",
        "ceil comb e exp fabs factorial floor gcd inf isqrt lcm log log10 log2 perm pi pow prod sqrt trunc",
    ),
    ("operator", "add and_ floordiv itemgetter lshift mod mul or_ pow rshift sub xor"),
    ("string", "ascii_letters ascii_lowercase ascii_uppercase digits"),
    ("sys", "exit maxsize setrecursionlimit stderr stdin stdout"),
];

/// The dotted name of each import, or `None` if one name is given to two things.
pub(super) struct Imports(HashMap<String, Option<String>>);

impl Imports {
    /// Whether the name is one of the library's functions that change a list.
    pub fn changes_lists(&self, name: &str) -> bool {
        let path = self.0.get(name).and_then(Option::as_deref);
        path.is_some_and(|it| it.starts_with("heapq") || it.starts_with("bisect"))
    }

    pub fn of<'a>(statements: impl Iterator<Item = &'a Stmt>) -> Self {
        let mut paths = HashMap::new();
        let mut note = |name: &str, path: String| {
            let known = paths.entry(name.to_owned()).or_insert(Some(path.clone()));
            known.take_if(|known| *known != path);
        };
        statements.for_each(|statement| {
            Node::Stmt(statement).walk(&mut |node| {
                let Node::Stmt(statement) = node else { return false };
                let StmtKind::Import { module, member, alias } = &statement.kind else {
                    return true;
                };
                let members = MEMBERS.iter().filter(|it| it.0 == module.text);
                match member.as_ref().map(|member| member.text.as_str()) {
                    _ if module.text == "winnable" => {}
                    Some("*") => members
                        .flat_map(|it| it.1.split_whitespace())
                        .for_each(|name| note(name, format!("{}.{name}", module.text))),
                    Some(member) => note(&alias.text, format!("{}.{member}", module.text)),
                    None => note(&alias.text, module.text.clone()),
                }
                true
            })
        });
        Self(paths)
    }
}

impl<'a> Translator<'a> {
    pub(super) fn meaning(&mut self, name: &str, expr: &Expr) -> Result<Meaning<'a>> {
        let instance = self.frame.instance;
        if let Some(&index) = self.instances[instance].scope.at.get(&address(expr)) {
            return Ok(Meaning::Variable(instance, index));
        } else if let Some((_, code)) = self.frame.bindings.iter().rfind(|it| it.0 == name) {
            return Ok(Meaning::Value(code.clone()));
        }
        self.meaning_from(Some(instance), name, expr.span)
    }

    /// The meaning of a name for a function that is defined in `around`, or at top level.
    pub(super) fn meaning_from(
        &mut self,
        mut around: Option<usize>,
        name: &str,
        span: Span,
    ) -> Result<Meaning<'a>> {
        while let Some(instance) = around.filter(|&it| self.instances[it].def.is_some()) {
            let scope = &self.instances[instance].scope;
            let defs: Vec<_> = scope.functions.iter().filter(|def| def.name.text == name).collect();
            if let Some(def) = defs.first() {
                return match defs.len() == 1 && !scope.names.contains(name) {
                    true => Ok(Meaning::Function(Callee { def, parent: Some(instance) })),
                    false => Err(self.refusal(&format!("a second meaning for `{name}`"))),
                };
            } else if let Some(&index) = scope.captured.get(name) {
                return Ok(Meaning::Variable(instance, index));
            } else if scope.names.contains(name) {
                return Err(self.outline.error(self.at, format!("`{name}` has no value here")));
            }
            around = self.instances[instance].parent;
        }
        if let Some(hidden) = name.strip_prefix('%') {
            return Ok(Meaning::Known(hidden.into()));
        } else if self.outline.is_in_library(span) {
            let is_qualified = !is_built_in(name);
            return Ok(Meaning::Known(if is_qualified {
                name.replacen('_', ".", 1)
            } else {
                name.into()
            }));
        } else if self.outline.is_appended(span) && is_built_in(name) {
            return Ok(Meaning::Known(name.into()));
        }
        self.global(name)
    }

    pub(super) fn global(&mut self, name: &str) -> Result<Meaning<'a>> {
        let top = match self.instances[self.frame.instance].world {
            _ if !self.outline.top.varying.contains(name) => ONCE,
            World::Rules => FOR_RULES,
            World::Main => FOR_MAIN,
        };
        if self.outline.top.is_function(name) {
            return self.entry(name).map(Meaning::Function);
        } else if let Some(&index) = self.instances[top].scope.captured.get(name) {
            return Ok(Meaning::Variable(top, index));
        }
        match self.imports.0.get(name) {
            Some(Some(path)) => Ok(Meaning::Known(path.clone())),
            Some(None) => Err(self.refusal(&format!("a second import of `{name}`"))),
            None => Ok(Meaning::Known(name.into())),
        }
    }

    /// A top-level function. Its last `def` must be the only one that can be called.
    pub(super) fn entry(&mut self, name: &str) -> Result<Callee<'a>> {
        let lines = &self.outline.top.statements;
        let binds = |line: &&crate::outline::Line| match &line.statement.kind {
            StmtKind::Import { alias, .. } => alias.text == name,
            _ => bound_by(line.statement).contains(name),
        };
        let binders: Vec<_> = lines.iter().filter(binds).collect();
        let last = binders[binders.len() - 1].statement;
        let earlier = lines.iter().take_while(|line| line.statement.span != last.span);
        let is_early =
            earlier.filter(|line| !line.is_def()).any(|line| line.mentions.contains(name));
        match &last.kind {
            StmtKind::Def(def) if !is_early => Ok(Callee { def, parent: None }),
            _ => Err(self
                .outline
                .error(
                    last.span,
                    format!(
                        "for C++, `{name}` needs one `def`, before any use and outside any `if`"
                    ),
                )
                .with_help("move the `if` inside it, or use `--lang python`")),
        }
    }

    pub(super) fn library_function(&self, path: &str) -> Option<Callee<'a>> {
        let name = path.replacen('.', "_", 1);
        let def = |statement: &'a Stmt| -> Option<&'a Def> {
            if let StmtKind::Def(def) = &statement.kind { Some(def) } else { None }
        };
        let def = self.outline.library.iter().filter_map(def).find(|def| def.name.text == name)?;
        Some(Callee { def, parent: None })
    }

    /// The dotted name of what the expression stands for, if that is in the library.
    pub(super) fn known(&mut self, expr: &Expr) -> Option<String> {
        let path = match &expr.kind {
            ExprKind::Name(name) => match self.meaning(name, expr).ok()? {
                Meaning::Known(path) | Meaning::Value(Code { ty: Type::Known(path), .. }) => path,
                Meaning::Variable(instance, index) => {
                    let Type::Known(path) = self.types.get(Slot::Variable(instance, index)) else {
                        return None;
                    };
                    path
                }
                _ => return None,
            },
            ExprKind::Attribute(base, name) => {
                let base = self.known(base).filter(|base| self.known_value(base).is_none())?;
                format!("{base}.{}", name.text)
            }
            ExprKind::Call(call) if self.known(&call.callee)? == "open" => {
                let is_input = match &call.arguments.first()?.kind {
                    ExprKind::Str(path) => path == "/dev/stdin",
                    file => matches!(file, ExprKind::Int(0)),
                };
                let is_binary = |mode: &Expr| matches!(&mode.kind, ExprKind::Str(it) if it == "rb");
                let mut modes = call.arguments.iter().chain(call.keywords.iter().map(|it| &it.1));
                let path = if modes.any(is_binary) { "sys.stdin.buffer" } else { "sys.stdin" };
                is_input.then_some(path.into())?
            }
            _ => return None,
        };
        Some(match path.as_str() {
            "gcd" | "isqrt" => format!("math.{path}"),
            "bisect.bisect" | "bisect.insort" => format!("{path}_right"),
            "exit" | "quit" => "sys.exit".into(),
            _ => path,
        })
    }

    /// The C++ variable of a Python one. One of an outer function becomes a parameter.
    pub(super) fn local(&mut self, instance: usize, index: usize) -> Result<Local> {
        if self.instances[instance].scope.variables[index].placement == Placement::Global {
            self.globals.entry((instance, index)).or_default();
            let (name, flag) =
                (self.global_name(instance, index), self.global_flag(instance, index));
            let reset =
                flag.as_ref().filter(|_| instance == FOR_RULES).map(|it| format!("{it} = false;"));
            self.cache_resets.extend(reset.filter(|it| !self.cache_resets.contains(it)));
            return Ok(Local { name, flag, stale_from: None });
        } else if let Some(local) = self.frame.locals.get(&(instance, index)) {
            return Ok(local.clone());
        }
        let captures = &mut self.instances[self.frame.instance].captures;
        if instance != self.frame.instance && !captures.contains(&(instance, index)) {
            captures.push((instance, index));
            self.types.grew = true;
        }
        Err(self.pending())
    }

    pub(super) fn variable(&mut self, instance: usize, index: usize, key: usize) -> Result<Code> {
        let ty = self.types.get(Slot::Variable(instance, index));
        if let Type::Known(_) = ty {
            return Ok(Code::constant("None", ty));
        }
        let local = self.local(instance, index)?;
        self.frame.reads.push((instance, index));
        let scope = &self.instances[instance].scope;
        let variable = &scope.variables[index];
        let assignments = scope.assignments.get(&variable.name).map_or(&[][..], Vec::as_slice);
        let (is_own, is_global) =
            (instance == self.frame.instance, variable.placement == Placement::Global);
        if variable.may_lack_value && !is_global {
            let name = &variable.name;
            return Err(self
                .refusal(&format!(
                    "`{name}`, which an inner function shares and which may have no value yet,"
                ))
                .with_help(format!("give `{name}` a value at the start, or use `--lang python`")));
        }
        let open = self.frame.statements.last().filter(|open| open.is_for);
        let is_assigned_in_loop = open.is_some_and(|it| {
            assignments.iter().any(|at| (it.span.start..it.span.end).contains(at))
        });
        let is_unsteady = scope.unsteady.contains(&variable.name)
            || !is_own
                && !is_global
                && assignments.len() > 1
                && self.instances[self.frame.instance].yields;
        let is_set_once = assignments.len() == 1
            && matches!(variable.placement, Placement::AtDefinition | Placement::Parameter);
        let storage = match () {
            _ if is_unsteady || is_assigned_in_loop && !is_set_once => Storage::Volatile,
            _ if is_set_once || is_global && !is_own => Storage::Fixed,
            _ => Storage::Steady,
        };
        let text = match local.flag.filter(|_| is_global || scope.doubtful.contains(&key)) {
            Some(flag) => format!("assigned({flag}, {})", local.name),
            None => local.name,
        };
        let is_read_by_rules = self.read_by_rules.contains(&variable.name);
        Ok(Code {
            is_simple: !text.ends_with(')'),
            is_own: is_own && !variable.is_captured,
            is_global: is_global && is_read_by_rules,
            stale_from: local.stale_from,
            ..self.loaded(text, &ty, storage)?
        })
    }

    /// Where in the text the variable, or anything in it, may change while this function runs.
    /// What other functions do counts as happening at `elsewhere`.
    pub(super) fn changes_of(&self, (instance, index): (usize, usize), elsewhere: u32) -> Vec<u32> {
        let scope = &self.instances[instance].scope;
        let name = &scope.variables[index].name;
        let own = &self.instances[self.frame.instance];
        let ends = own.body.first().zip(own.body.last()).map(|(a, b)| a.span.start..b.span.end);
        let inner = |place: &u32| {
            own.scope
                .functions
                .iter()
                .flat_map(|def| &def.body)
                .any(|it| (it.span.start..it.span.end).contains(place))
        };
        let is_own = |place: &u32| {
            ends.as_ref().is_some_and(|it| it.contains(place))
                && !inner(place)
                && own.def.is_some() == self.is_in_function(*place)
        };
        let changes = self.types.deep_changes(&self.types.get(Slot::Variable(instance, index)));
        let others = changes.iter().any(|it| !is_own(it) && self.is_in_function(*it));
        let assignments = scope.assignments.get(name).into_iter().flatten().copied();
        let places = assignments.chain(changes.iter().copied()).filter(is_own);
        places.chain((others || scope.unsteady.contains(name)).then_some(elsewhere)).collect()
    }
}
