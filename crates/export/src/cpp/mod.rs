//! A rules file as C++.
//!
//! One walk over the syntax tree both infers types and writes code. It is repeated until no type
//! grows, and only the last walk's text and errors count. A function is translated once for each
//! kind of arguments, and a nested one takes the variables that it uses by reference.

mod assign;
mod builtin;
mod code;
mod collect;
mod convert;
mod expression;
mod format;
mod frame;
mod function;
mod glue;
mod iterate;
mod itertools;
mod method;
mod names;
mod operator;
mod question;
mod resolve;
mod scope;
mod statement;
mod strings;
mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use winnable_core::{Error, Result};
use winnable_rules::ir::Span;
use winnable_rules::syntax::{Node, Stmt};

use crate::outline::Outline;
use crate::outline::names::{Names as NameSet, free_names};
use crate::template::{Template, comment, pieces, section};
use crate::{FieldType, Program};
use frame::Frame;
use function::{Instance, World};
use names::{Global, Names};
use scope::{Placement, Scope};
use types::{Slot, Type, Types};

const RUNTIME: Template = Template { text: include_str!("runtime.cpp"), mark: "//@" };
const SOLVER: Template = Template { text: include_str!("solver.cpp"), mark: "//@" };

/// The instances that are not functions: the top level that runs once, the rest of it for the
/// constants of a question and for those of the file, and the code between solver and rules.
const ONCE: usize = 0;
const FOR_RULES: usize = 1;
const FOR_MAIN: usize = 2;
const GLUE: usize = 3;

/// Types grow by a step in each pass, and their chains are short.
const MAX_PASSES: usize = 200;

const PENDING: &str = "the type of this cannot be told";

struct Translator<'a> {
    outline: &'a Outline<'a>,
    types: Types,
    names: Names,
    instances: Vec<Instance<'a>>,
    scopes: HashMap<usize, Rc<Scope<'a>>>,
    imports: resolve::Imports,
    /// Where a question's constant replaces an assignment.
    sites: HashSet<Span>,
    /// The top-level names that the rules read, and those that some function assigns.
    read_by_rules: NameSet,
    declared_global: NameSet,
    /// The variables that stand for a method, as after `add = items.append`. They hold its object.
    methods: HashMap<(usize, usize), &'a str>,
    /// Whether some move has just one part.
    has_plain_moves: bool,
    assumes_ints: bool,
    is_last_pass: bool,

    // The rest belongs to one pass.
    frame: Frame<'a>,
    /// The place and the address of the present expression.
    at: Span,
    site: usize,
    has_set_up: bool,
    in_main: bool,
    errors: Vec<Error>,
    /// Finished functions, each after those that it calls.
    functions: Vec<String>,
    /// The globals in use, with their values if those are constant.
    globals: BTreeMap<(usize, usize), Option<String>>,
    /// The statements that empty the caches which depend on constants.
    cache_resets: Vec<String>,
    /// For the first constant of each question, a statement throughout which none of them changes.
    steady: HashMap<Span, Option<Span>>,
}

pub(crate) fn program(outline: &Outline) -> Result<Program> {
    let mut translator = Translator::new(outline);
    translator.infer()?;
    // One pass gives the globals their names, so that the next can keep locals apart from them.
    translator.names.forget();
    translator.is_last_pass = true;
    translator.pass();
    let body = translator.pass();
    let docstring = outline.docstring().map(|text| format!("\n\n{text}")).unwrap_or_default();
    let heading = comment("//", &(outline.heading() + &docstring));
    let support = section("//", "Support code: Python's ints, containers, input and output");
    let source = format!("{heading}{support}{}\n{body}", runtime_for(&body));
    Ok(Program { source, searches: outline.solvers.searches() })
}

/// The types of the fields and of the given constants, as far as they can be told.
pub(crate) fn types(outline: &Outline) -> (Vec<FieldType>, Vec<(String, FieldType)>) {
    fn shown(ty: &Type) -> FieldType {
        match ty {
            Type::Bool => FieldType::Bool,
            Type::Int | Type::BoolOrInt => FieldType::Int,
            Type::Char | Type::Str | Type::Text => FieldType::Str,
            Type::Tuple(items) => FieldType::Tuple(items.iter().map(shown).collect()),
            Type::Sequence(item) => FieldType::Sequence(Box::new(shown(item))),
            _ => FieldType::Other,
        }
    }
    let mut translator = Translator::new(outline);
    // Python may yet be exported, and what was learnt before an error still holds.
    let _ = translator.infer();
    let of = |slot| shown(&translator.types.get(slot));
    let given = outline.given.iter().enumerate();
    (
        (0..outline.rules.fields.len()).map(|index| of(Slot::Field(index))).collect(),
        given.map(|(index, (name, _))| (name.clone(), of(Slot::Given(index)))).collect(),
    )
}

/// The questions that pass large constants again and again unchanged: the value of one constant, and
/// the statement throughout which that is so. Only the types tell what a change can reach.
pub(crate) fn steady_questions(outline: &Outline) -> HashMap<Span, Span> {
    let mut translator = Translator::new(outline);
    if outline.given.is_empty() || translator.infer().is_err() {
        return HashMap::new();
    }
    translator.steady.into_iter().filter_map(|(value, within)| Some((value, within?))).collect()
}

fn names_in(text: &str) -> BTreeSet<String> {
    pieces(text, "//").into_iter().filter(|it| it.1).map(|it| it.0.into()).collect()
}

/// The helpers that this text needs, and those that they need.
fn runtime_for(body: &str) -> String {
    let mut used = names_in(body);
    loop {
        let runtime = RUNTIME.select(|name| used.contains(name));
        let before = used.len();
        used.extend(names_in(&runtime));
        if used.len() == before {
            return runtime;
        }
    }
}

impl<'a> Translator<'a> {
    fn new(outline: &'a Outline<'a>) -> Self {
        let top = &outline.top;
        let lines = || top.statements.iter().filter(|line| line.is_needed);
        let body = |is_varying: bool| -> Vec<&'a Stmt> {
            let lines = lines().filter(|line| line.is_varying == is_varying && !line.is_def());
            lines.map(|line| line.statement).collect()
        };
        let declared_global = scope::declared_global(lines().map(|line| line.statement));
        let mut shared: NameSet = ["MISERE", "ENDLESS"].map(String::from).into();
        let in_functions = lines().filter(|line| line.is_def());
        shared.extend(in_functions.flat_map(|line| free_names(Node::Stmt(line.statement))));
        let varying = Rc::new(Scope::of_top_level(&body(true), top, &shared, &NameSet::new()));
        shared.extend(body(true).into_iter().flat_map(|it| free_names(Node::Stmt(it))));
        let once = Rc::new(Scope::of_top_level(&body(false), top, &shared, &declared_global));
        let instances = vec![
            Instance::outside(body(false), once, World::Main),
            Instance::outside(body(true), varying.clone(), World::Rules),
            Instance::outside(body(true), varying, World::Main),
            Instance::outside(Vec::new(), Rc::default(), World::Rules),
        ];
        Self {
            outline,
            types: Types::default(),
            names: Names::new(),
            instances,
            scopes: HashMap::new(),
            imports: resolve::Imports::of(lines().map(|line| line.statement)),
            sites: outline.sites(),
            read_by_rules: top.reach(["moves", "result", "start"].map(String::from)),
            declared_global,
            methods: HashMap::new(),
            has_plain_moves: false,
            assumes_ints: false,
            is_last_pass: false,
            frame: Frame::default(),
            at: Span::default(),
            site: 0,
            has_set_up: false,
            in_main: false,
            errors: Vec::new(),
            functions: Vec::new(),
            globals: BTreeMap::new(),
            cache_resets: Vec::new(),
            steady: HashMap::new(),
        }
    }

    fn infer(&mut self) -> Result<()> {
        let is_real = |error: &&Error| error.message() != PENDING;
        let mut cause = None;
        for _ in 0..MAX_PASSES {
            self.types.grew = false;
            self.pass();
            if self.types.grew && !self.types.is_circular() {
                continue;
            }
            cause = cause.or(self.errors.iter().find(is_real).cloned());
            match self.errors.first() {
                None => return Ok(()),
                Some(first) if self.assumes_ints => return Err(cause.unwrap_or(first.clone())),
                Some(_) => self.assumes_ints = true,
            }
        }
        Err(self.errors.first().cloned().unwrap_or(self.pending()))
    }

    /// Translates everything once, and returns all of the program but its helpers.
    fn pass(&mut self) -> String {
        self.instances.iter_mut().for_each(Instance::forget_text);
        (self.has_set_up, self.in_main) = (false, false);
        self.errors.clear();
        self.globals.clear();
        self.cache_resets.clear();
        self.steady.clear();
        let mut set_up = self.top_level(ONCE);
        let derive = self.top_level(FOR_RULES);
        if self.outline.main_reads_constants() {
            let own = self.top_level(FOR_MAIN);
            match set_up.is_empty() || own.is_empty() {
                true => set_up.extend(own),
                false => set_up.extend(
                    ["{".into()].into_iter().chain(frame::indented(own)).chain(["}".into()]),
                ),
            }
        }
        self.has_set_up = true;
        let glue = self.glue();
        let rules = std::mem::take(&mut self.functions).concat();
        self.in_main = true;
        let main = self.entry("main").and_then(|main| self.in_glue(|this| this.run_main(main)));
        let main = self.noting(main).unwrap_or_default();
        let constants = self.constants_setter(derive);
        let scripts = std::mem::take(&mut self.functions).concat();
        let globals = self.global_declarations();
        let run = function::definition("void set_up()", set_up.clone());
        let (run, call) =
            if set_up.is_empty() { Default::default() } else { (run, "    program::set_up();\n") };
        let [types, solver] = self.solver(&glue, &[&rules, &scripts]);
        let main = main.join(" ");
        let start = match names_in(&scripts).contains("Raised") {
            true => {
                format!("try {{ program::{main} }} catch (Raised raised) {{ fail(raised.cause); }}")
            }
            false => format!("program::{main}"),
        };
        let solver = match solver.is_empty() {
            true => solver,
            false => section("//", self.outline.solver_title()) + &solver,
        };
        let [of_rules, of_main] = ["The rules", "Input and output"].map(|it| section("//", it));
        format!(
            "namespace program {{\n{of_rules}{types}{globals}{rules}{solver}{constants}{of_main}{run}{scripts}\n\
            }}  // namespace program\n\nint main() {{\n{call}    {start}\n}}\n"
        )
    }

    fn run_main(&mut self, main: function::Callee<'a>) -> Result<()> {
        let call = self.call_function(main, &builtin::Arguments::default())?;
        self.discard(call);
        Ok(())
    }

    fn top_level(&mut self, instance: usize) -> Vec<String> {
        self.frame = Frame { instance, ..Frame::default() };
        let body = self.instances[instance].body.clone();
        self.scoped(|this| Ok(this.block(body))).map(|(lines, _)| lines).unwrap_or_default()
    }

    fn global_declarations(&mut self) -> String {
        let mut text = String::new();
        for ((instance, index), value) in std::mem::take(&mut self.globals) {
            let ty = self.types.get(Slot::Variable(instance, index));
            let (name, spelled) = (self.global_name(instance, index), self.types.spell(&ty));
            let qualifier = if value.is_some() { "const " } else { "" };
            let line = frame::declaration(&spelled, &name, &ty, value.as_deref());
            text += &format!("{qualifier}{line}\n");
            text.extend(self.global_flag(instance, index).map(|flag| format!("bool {flag};\n")));
        }
        if text.is_empty() { text } else { format!("\n{text}") }
    }

    fn global_name(&mut self, instance: usize, index: usize) -> String {
        let variable = &self.instances[instance].scope.variables[index];
        debug_assert!(variable.placement == Placement::Global);
        let prefix = if instance == FOR_MAIN { "default_" } else { "" };
        self.names.global(Global::Variable(instance, index), &format!("{prefix}{}", variable.name))
    }

    /// The bool that says whether a global has a value, if it may be read before that.
    fn global_flag(&mut self, instance: usize, index: usize) -> Option<String> {
        self.instances[instance].scope.variables[index].may_lack_value.then(|| {
            let wanted = format!("has_{}", self.global_name(instance, index));
            self.names.global(Global::Flag(instance, index), &wanted)
        })
    }

    /// Keeps an error for the end of the pass, so that the rest can still be learnt from.
    fn noting<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    fn refusal(&self, what: &str) -> Error {
        self.outline
            .error(self.at, format!("{what} cannot be exported to C++"))
            .with_help("write it in a plainer way, or use `--lang python`")
    }

    /// The error for a value whose type a later pass may know.
    fn pending(&self) -> Error {
        self.outline.error(self.at, PENDING).with_help("use `--lang python`")
    }

    /// Makes a node the present one, unless it is the library's, whose errors belong to its caller.
    fn enter(&mut self, span: Span, site: usize) -> (Span, usize) {
        let at = if self.outline.is_in_library(span) { self.at } else { span };
        (std::mem::replace(&mut self.at, at), std::mem::replace(&mut self.site, site))
    }

    fn is_in_function(&self, place: u32) -> bool {
        let is_around = |line: &&crate::outline::Line| {
            (line.statement.span.start..line.statement.span.end).contains(&place)
        };
        self.outline.top.statements.iter().find(is_around).is_none_or(|line| line.is_def())
    }
}
