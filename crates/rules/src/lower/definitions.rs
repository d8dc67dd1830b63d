//! Which `def`, import or assignment a name stands for, where it is used.
//!
//! Python binds names as its statements run. Nearly always, every use of a name comes after its
//! last binding, and the name has one meaning. Any other name is [`Rebound`]: a hidden variable
//! says which binding ran last, and each use chooses by it. At top level that variable is a
//! constant once the rules are loaded, so the choice costs compiled code and proofs nothing.

use foldhash::{HashMap, HashSet};
use winnable_core::Result;

use super::builder::{choice, compare, int};
use super::function::free_names;
use super::library::{self, Module};
use super::scope::Rebound;
use super::{Lowerer, Meaning};
use crate::ir::{CompareOp, Expr, Span};
use crate::syntax::{self, Def, ExprKind as Syntax, Name, Node, Stmt, StmtKind};

/// A use of a rebound name nests as deep as the name has meanings.
const MAX_MEANINGS: usize = 32;

/// The statements of one scope that bind one name, in the order of the text.
#[derive(Default)]
struct Binders<'a> {
    /// A built-in at top level, or a parameter.
    before: Option<Meaning>,
    all: Vec<Binder<'a>>,
    /// Whether some use may come before the last meaning is in force.
    is_rebound: bool,
}

struct Binder<'a> {
    meaning: Meaning,
    statement: &'a Stmt,
    in_loop: bool,
}

impl Binders<'_> {
    fn last(&self) -> Meaning {
        self.all[self.all.len() - 1].meaning
    }

    fn has_one_meaning(&self) -> bool {
        self.all.iter().all(|binder| binder.meaning == self.last())
    }

    /// Whether no use can have another meaning. A variable checks by itself that it has a value.
    fn is_plain(&self) -> bool {
        let unchanged = self.before.map_or(self.last().is_variable(), |it| it == self.last());
        unchanged && self.has_one_meaning()
    }

    /// The statements after which the name keeps its last meaning for good.
    fn deciding(&self) -> impl Iterator<Item = *const Stmt> {
        let (last, is_alone) = (self.last(), self.has_one_meaning());
        let trailing = self.all.iter().rev().take_while(move |binder| binder.meaning == last);
        trailing.filter(move |it| is_alone || !it.in_loop).map(|it| &raw const *it.statement)
    }
}

type Names<'a> = HashMap<String, Binders<'a>>;

impl Lowerer<'_> {
    /// Declares the functions and imports of the innermost scope, whose variables are declared.
    pub(super) fn declare_definitions(&mut self, body: &[Stmt], given: &[&str]) -> Result<()> {
        let (mut names, mut order) = (Names::default(), Vec::new());
        self.find_binders(body, false, &mut names, &mut order)?;
        for (name, binders) in &mut names {
            binders.before = match self.at_top_level() {
                true => library::built_in(name).filter(|_| !name.contains('%')),
                false => self.lookup(name).filter(|_| given.contains(&name.as_str())),
            };
        }
        names.retain(|name, binders| {
            let is_plain = binders.is_plain();
            if is_plain {
                self.declare(name, binders.last());
            }
            // An assignment needs its variable, even if a `def` then takes the name.
            binders.is_rebound = !binders.last().is_variable()
                && binders.all.iter().any(|binder| binder.meaning.is_variable());
            !is_plain
        });
        Uses::mark_early(body, &mut names, self.at_top_level());
        let mut functions = Vec::new();
        for (name, binders) in order.iter().filter_map(|name| Some((name, names.get(name)?))) {
            let meaning =
                if binders.is_rebound { self.rebind(name, binders)? } else { binders.last() };
            self.declare(name, meaning);
            for binder in &binders.all {
                if let (Meaning::Function(id), StmtKind::Def(def)) =
                    (binder.meaning, &binder.statement.kind)
                {
                    self.definitions.insert(&raw const **def, id);
                    functions.push((id, &**def));
                }
            }
        }
        self.find_captures(&functions);
        Ok(())
    }

    fn find_binders<'a>(
        &mut self,
        block: &'a [Stmt],
        in_loop: bool,
        names: &mut Names<'a>,
        order: &mut Vec<String>,
    ) -> Result<()> {
        for statement in block {
            let repeats = matches!(statement.kind, StmtKind::While { .. } | StmtKind::For { .. });
            let in_loop = in_loop || repeats;
            let bound = match &statement.kind {
                StmtKind::Def(def) => {
                    let id = self.declare_function(def);
                    self.repeated.extend(in_loop.then_some(id));
                    vec![(def.name.text.clone(), Meaning::Function(id))]
                }
                StmtKind::Import { .. } => {
                    let imported = self.imported(statement)?;
                    self.refuse_late_star(statement, &imported, order, names)?;
                    imported
                }
                _ => {
                    let own = |name: Name| Some((name.text.clone(), self.own(&name.text)?));
                    statement.assigned_names().into_iter().filter_map(own).collect()
                }
            };
            for (name, meaning) in bound {
                order.extend((!names.contains_key(&name)).then(|| name.clone()));
                names.entry(name).or_default().all.push(Binder { meaning, statement, in_loop });
            }
            for inner in statement.blocks() {
                self.find_binders(inner, in_loop, names, order)?;
            }
        }
        Ok(())
    }

    fn imported(&self, statement: &Stmt) -> Result<Vec<(String, Meaning)>> {
        let StmtKind::Import { module, member, alias } = &statement.kind else {
            return Ok(Vec::new());
        };
        let found = Module::named(&module.text)
            .map_err(|error| error.at(self.program.place(module.span)))?;
        Ok(match member {
            None => vec![(alias.text.clone(), Meaning::Module(found))],
            Some(member) if member.text == "*" => {
                found.members().map(|(name, meaning)| (name.into(), meaning)).collect()
            }
            Some(member) => vec![(alias.text.clone(), self.member(found, member)?)],
        })
    }

    /// Python's modules have more members than ours, and `*` would put any of them in the place of
    /// an earlier name. The list has those in lower case, of every module that rules may import.
    fn refuse_late_star(
        &self,
        statement: &Stmt,
        imported: &[(String, Meaning)],
        earlier: &[String],
        names: &Names,
    ) -> Result<()> {
        let StmtKind::Import { module, member: Some(member), .. } = &statement.kind else {
            return Ok(());
        };
        let is_exposed = |name: &&String| {
            let meaning = names[*name].last();
            (meaning.is_variable() || matches!(meaning, Meaning::Function(_)))
                && include_str!("star_imports.txt").split_whitespace().any(|member| member == *name)
                && imported.iter().all(|(member, _)| member != *name)
        };
        if member.text != "*" || module.text == "winnable" {
            return Ok(());
        }
        earlier.iter().find(is_exposed).map_or(Ok(()), |name| {
            Err(self
                .error(statement.span, format!("this import could replace `{name}`"))
                .with_help("move it to the top, or name what it imports"))
        })
    }

    fn rebind(&mut self, name: &str, binders: &Binders) -> Result<Meaning> {
        let mut meanings = vec![binders.before];
        for binder in &binders.all {
            if !meanings.contains(&Some(binder.meaning)) {
                meanings.push(Some(binder.meaning));
            }
            if meanings.len() > MAX_MEANINGS + 1 {
                let message = format!("`{name}` is defined more than {MAX_MEANINGS} times");
                return Err(self.error(binder.statement.span, message).with_help("use more names"));
            }
        }
        let span = binders.all[0].statement.span;
        let selector = self.declare_hidden(&format!("{name}%which"), span);
        self.write(selector, int(0, span));
        self.rebound.push(Rebound { selector, meanings });
        Ok(Meaning::Rebound(self.rebound.len() - 1))
    }

    /// Notes that a statement has just given a name this meaning.
    pub(super) fn select(&mut self, name: &str, meaning: Meaning, span: Span) {
        if let Some(Meaning::Rebound(index)) = self.lookup(name) {
            let Rebound { selector, meanings } = &self.rebound[index];
            let chosen = meanings.iter().position(|&known| known == Some(meaning));
            self.write(*selector, int(chosen.expect("every binder is listed") as i64, span));
        }
    }

    pub(super) fn import(&mut self, statement: &Stmt) -> Result<()> {
        for (name, meaning) in self.imported(statement)? {
            self.select(&name, meaning, statement.span);
        }
        Ok(())
    }

    pub(super) fn def(&mut self, def: &Def) -> Result<()> {
        let (id, span) = (self.definitions[&&raw const *def], def.name.span);
        if def.cached && self.repeated.contains(&id) {
            return Err(self
                .error(span, "a cached function cannot be defined in a top-level loop")
                .with_help("define it once, with what varies as a parameter, or move the loop into a function"));
        }
        match self.lookup(&def.name.text) {
            Some(Meaning::Function(last)) if last == id => self.define_function(id, def),
            Some(Meaning::Rebound(_)) => {
                self.select(&def.name.text, Meaning::Function(id), span);
                if !self.at_top_level() {
                    return self.define_function(id, def);
                }
                // A `gain` in a `def` that never runs makes no scoring game.
                let (others, has_run) =
                    (std::mem::take(&mut self.uses), self.program.globals.len());
                let flag = self.declare_hidden(&format!("{}%{}", def.name.text, span.start), span);
                self.write(flag, int(1, span));
                self.define_function(id, def)?;
                self.optional_uses.push((has_run, std::mem::replace(&mut self.uses, others)));
                Ok(())
            }
            // It is replaced before anything can call it.
            _ => Ok(()),
        }
    }

    /// An expression that reads or calls a rebound name: one for each meaning, and a choice.
    pub(super) fn by_binding(&mut self, expr: &syntax::Expr) -> Result<Option<Expr>> {
        let (mut head, span) = (expr, expr.span);
        if let Syntax::Call(call) = &head.kind {
            head = &call.callee;
        }
        while let Syntax::Attribute(owner, _) = &head.kind {
            head = owner;
        }
        let Some(name) = head.as_name() else { return Ok(None) };
        let Some(Meaning::Rebound(index)) = self.lookup(name) else { return Ok(None) };
        let Rebound { selector, meanings } = self.rebound[index].clone();
        let shown = name.split('%').next().unwrap_or(name);
        let mut chosen = self.failure(&format!("`{shown}` is used before it has a value"), span)?;
        let mut fits = Vec::new();
        for (number, meaning) in meanings.into_iter().enumerate() {
            let Some(meaning) = meaning else { continue };
            let lowered = self.branch(|this| {
                this.scoped(|this| {
                    this.declare(name, meaning);
                    this.expr(expr)
                })
            });
            // A call need fit only the meaning that it meets.
            let value = match &lowered {
                Ok((_, value)) => value.clone(),
                Err(error) if error.is_limit() => return Err(error.clone()),
                Err(error) => self.failure(error.message(), span)?,
            };
            fits.push(lowered.map(drop));
            let holds =
                compare(CompareOp::Eq, self.read(selector, span)?, int(number as i64, span), span);
            chosen = choice(holds, value, chosen, span);
        }
        fits.into_iter().reduce(Result::or).unwrap_or(Ok(())).map(|()| Some(chosen))
    }

    /// A name for a function as it is now. A lazy `map` keeps it, though its `def` runs again.
    pub(super) fn current_function(&mut self, function: &syntax::Expr) -> Result<syntax::Expr> {
        let Some(name) = function.as_name() else { return Ok(function.clone()) };
        let Some(meaning) = self.lookup(name) else { return Ok(function.clone()) };
        let kept = self.keep(meaning, None, function.span)?;
        if kept == meaning {
            return Ok(function.clone());
        }
        let name = format!("{name}%{}%{}", self.bindings.len(), self.program.functions.len());
        self.declare(&name, kept);
        Ok(syntax::Expr::name(&name, function.span))
    }

    /// Where `is_current` fails, the `def` may not have run, and has no defaults to keep.
    fn keep(&mut self, meaning: Meaning, is_current: Option<Expr>, span: Span) -> Result<Meaning> {
        match meaning {
            Meaning::Function(id) if self.repeated.contains(&id) => {
                self.with_current_defaults(id, is_current, span).map(Meaning::Function)
            }
            Meaning::Rebound(index) => {
                let Rebound { selector, mut meanings } = self.rebound[index].clone();
                let now = self.read(selector, span)?;
                for (number, meaning) in (0..).zip(&mut meanings) {
                    let is_current = compare(CompareOp::Eq, now.clone(), int(number, span), span);
                    *meaning =
                        meaning.map(|it| self.keep(it, Some(is_current), span)).transpose()?;
                }
                let copy = self.declare_variable(&Name { text: "%which".into(), span });
                self.write_binding(copy, now);
                self.rebound.push(Rebound { selector: Meaning::Variable(copy), meanings });
                Ok(Meaning::Rebound(self.rebound.len() - 1))
            }
            _ => Ok(meaning),
        }
    }
}

/// Follows a scope's statements, to find the names that may be used before they are decided.
struct Uses<'n, 'a> {
    names: &'n mut Names<'a>,
    decided_by: HashMap<*const Stmt, Vec<String>>,
    decided: HashSet<String>,
    /// The functions whose bodies have been followed. With more decided, they would add nothing.
    followed: HashSet<String>,
    /// What was added to each of the two, to be taken back on leaving a block.
    log: Vec<(bool, String)>,
}

impl<'n, 'a> Uses<'n, 'a> {
    fn mark_early(body: &[Stmt], names: &'n mut Names<'a>, outlives: bool) {
        if names.is_empty() {
            return;
        }
        let mut decided_by: HashMap<_, Vec<_>> = HashMap::default();
        for (name, binders) in &*names {
            binders.deciding().for_each(|at| decided_by.entry(at).or_default().push(name.clone()));
        }
        let (decided, followed) = Default::default();
        let mut uses = Self { names, decided_by, decided, followed, log: Vec::new() };
        body.iter().for_each(|statement| uses.statement(statement));
        for (name, binders) in uses.names.iter_mut().filter(|_| outlives) {
            binders.is_rebound |= !uses.decided.contains(name);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let targets = statement.target_names();
        let is_read = |expr: &syntax::Expr| {
            matches!(statement.kind, StmtKind::AugAssign(..))
                || targets.iter().all(|target| target.span != expr.span)
        };
        let mut used = Vec::new();
        for expr in statement.expressions() {
            Node::Expr(expr).walk(&mut |node| {
                if let Node::Expr(expr) = node {
                    let name = expr.as_name().filter(|name| self.names.contains_key(*name));
                    used.extend(name.filter(|_| is_read(expr)).map(String::from));
                }
                true
            });
        }
        self.use_all(used);

        let binds = self.decided_by.get(&&raw const *statement).cloned().unwrap_or_default();
        // A `:=` may be skipped, and so decides nothing.
        let is_definition = matches!(statement.kind, StmtKind::Def(_) | StmtKind::Import { .. });
        let is_sure = |name: &String| is_definition || targets.iter().any(|it| it.text == *name);
        let mut binds = binds.into_iter().filter(is_sure);
        if !matches!(statement.kind, StmtKind::For { .. }) {
            binds.by_ref().for_each(|name| self.decide(name));
        }
        for block in statement.blocks() {
            let mark = self.log.len();
            binds.by_ref().for_each(|name| self.decide(name));
            block.iter().for_each(|inner| self.statement(inner));
            for (is_decision, name) in self.log.split_off(mark) {
                if is_decision { &mut self.decided } else { &mut self.followed }.remove(&name);
            }
        }
    }

    fn decide(&mut self, name: String) {
        self.log.extend(self.decided.insert(name.clone()).then_some((true, name)));
    }

    /// To use a function is to use all that its body mentions.
    fn use_all(&mut self, mut used: Vec<String>) {
        while let Some(name) = used.pop() {
            let Some(binders) = self.names.get_mut(&name) else { continue };
            binders.is_rebound |= !self.decided.contains(&name);
            if self.followed.insert(name.clone()) {
                for binder in &binders.all {
                    if let StmtKind::Def(def) = &binder.statement.kind {
                        used.extend(free_names(def).into_iter().map(String::from));
                    }
                }
                self.log.push((false, name));
            }
        }
    }
}
