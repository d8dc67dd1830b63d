//! A rules file, parsed: the names that a question may set.

mod constants;
mod lints;

use std::sync::Arc;

use winnable_core::{Budget, Error, Result, Source};

use crate::Datum;
use crate::ir::Span;
use crate::lower::Constant;
use crate::syntax::{
    self, Collection, Def, Dialect, Expr, ExprKind, Node, Passing, Stmt, StmtKind, bound_names,
};

/// What can be told of a rules file before its constants are set.
#[derive(Clone, Debug)]
pub struct Outline {
    pub source: Source,
    /// The parameters of `moves`, without `turn`.
    pub fields: Vec<String>,
    /// The parameters of `start`, if there is one.
    pub inputs: Option<Vec<String>>,
    /// The top-level names that may be replaced.
    pub constants: Vec<String>,
    pub(crate) replaceable: Arc<[Constant]>,
    pub(crate) module: Arc<[Stmt]>,
}

impl Outline {
    /// Parses a rules file, and checks the functions that Winnable calls. Nothing in it runs yet.
    pub fn parse(source: Source) -> Result<Self> {
        Self::parse_within(source, &Budget::default())
    }

    pub fn parse_within(source: Source, budget: &Budget) -> Result<Self> {
        budget.check()?;
        let module: Arc<[Stmt]> = syntax::parse_module(&source, Dialect::Python)?.into();
        let replaceable: Arc<[Constant]> = constants::constants(&module).into();
        let constants = replaceable.iter().map(|constant| constant.name.clone()).collect();
        let mut outline =
            Self { source, fields: Vec::new(), inputs: None, constants, replaceable, module };
        outline.fields = outline.shared_parameters("moves")?.ok_or_else(|| outline.no_moves())?;
        outline.inputs = outline.shared_parameters("start")?;
        outline.check_entries()?;
        outline.lint()?;
        Ok(outline)
    }

    /// The top-level `def`s that may be the last of this name to run.
    pub(crate) fn defs(&self, name: &str) -> impl Iterator<Item = &Def> {
        let is_it = |statement: &Stmt| matches!(&statement.kind, StmtKind::Def(def) if def.name.text == name);
        let from = self.module.iter().rposition(is_it).unwrap_or(0);
        functions(&self.module[from..]).into_iter().filter(move |def| def.name.text == name)
    }

    /// A question is read before it is known which `def` runs, so they must all agree.
    fn shared_parameters(&self, name: &str) -> Result<Option<Vec<String>>> {
        let mut shared = None;
        for def in self.defs(name) {
            let own = self.parameters(def)?;
            let first = shared.get_or_insert_with(|| own.clone());
            if *first != own {
                let message =
                    format!("each `{name}` must take the same names: {}", first.join(", "));
                return Err(self
                    .error(def.name.span, message)
                    .with_help("games with different fields need files of their own"));
            }
        }
        Ok(shared)
    }

    /// The value that the file itself gives to a constant.
    fn definition(&self, name: &str) -> Option<&Expr> {
        self.module.iter().find_map(|statement| match &statement.kind {
            StmtKind::Assign(targets, value)
                if targets.iter().any(|target| target.as_name() == Some(name)) =>
            {
                Some(value)
            }
            _ => None,
        })
    }

    pub(crate) fn error(&self, span: Span, message: impl Into<String>) -> Error {
        Error::input(message).at(self.source.place(span.start as usize..span.end as usize))
    }

    fn no_moves(&self) -> Error {
        let help = "write `def moves(n):` at top level, and `yield` each next position from it";
        let names = functions(&self.module).into_iter().map(|def| def.name.text.as_str());
        let near = winnable_core::closest("moves", names).and_then(|name| self.defs(name).next());
        match near {
            Some(def) => self
                .error(def.name.span, "the rules have no function `moves`")
                .with_help("if this is it, call it `moves`"),
            None => Error::input(format!("{} has no function `moves`", self.source.name()))
                .with_help(help),
        }
    }

    /// The parameters of one of the functions that Winnable calls, without `turn`.
    fn parameters(&self, def: &Def) -> Result<Vec<String>> {
        let function = &def.name.text;
        for (index, parameter) in def.parameters.iter().enumerate() {
            let span = parameter.name.span;
            if parameter.passing != Passing::Positional {
                return Err(self
                    .error(span, format!("`{function}` cannot have a `*`"))
                    .with_help("for any number of heaps, use one field that is a tuple"));
            } else if parameter.name.text == "turn" && function == "start" {
                return Err(self
                    .error(span, "`start` cannot take `turn`")
                    .with_help("give `turn=1` with the question"));
            } else if parameter.name.text == "turn" && index > 0 {
                return Err(self
                    .error(span, format!("`turn` must be the first parameter of `{function}`"))
                    .note("it changes by itself, and is never yielded"));
            }
        }
        Ok(def
            .parameters
            .iter()
            .map(|parameter| parameter.name.text.clone())
            .filter(|name| name != "turn")
            .collect())
    }

    fn check_entries(&self) -> Result<()> {
        let fields = self.fields.join(", ");
        for def in
            ["moves", "result", "start", "positions"].into_iter().flat_map(|it| self.defs(it))
        {
            let message = match def.name.text.as_str() {
                "moves" if self.fields.is_empty() => {
                    "`moves` needs a parameter for each field of the position".into()
                }
                "result" if self.parameters(def)?.len() != self.fields.len() => {
                    format!("`result` must take the same fields as `moves`: {fields}")
                }
                "result" if self.is_reordering(&self.parameters(def)?) => {
                    format!("`result` must take the fields in the order of `moves`: {fields}")
                }
                name @ ("result" | "start") if def.is_generator() => {
                    format!("`{name}` must `return` its answer, not `yield` it")
                }
                "positions" if !def.parameters.is_empty() => {
                    "`positions` takes no parameters".into()
                }
                _ => continue,
            };
            return Err(self.error(def.name.span, message));
        }
        Ok(())
    }

    /// Fields are passed by position, so the same names in another order are surely a slip.
    fn is_reordering(&self, names: &[String]) -> bool {
        names != self.fields && names.iter().all(|name| self.fields.contains(name))
    }

    /// A replacement for a constant, as the same kind of collection that the file has there.
    pub(crate) fn shaped_like_constant(&self, name: &str, value: Datum) -> Datum {
        let model = self.definition(name);
        match (model.and_then(collection), value) {
            (Some(_), single @ (Datum::Int(_) | Datum::Bool(_))) => {
                shaped_like(model, Datum::Tuple(vec![single]))
            }
            (_, value) => shaped_like(model, value),
        }
    }
}

fn functions(block: &[Stmt]) -> Vec<&Def> {
    bound_names(block.iter().map(Node::Stmt)).functions
}

/// The kind of collection that an expression makes, and a model of its items, if its text shows.
fn collection(expr: &Expr) -> Option<(Collection, Option<&Expr>)> {
    match &expr.kind {
        ExprKind::Display(collection, items) => Some((*collection, items.first())),
        ExprKind::Comprehension(collection @ (Collection::List | Collection::Set), item, _) => {
            Some((*collection, Some(item)))
        }
        ExprKind::Binary(_, parts) => parts.iter().find_map(collection),
        ExprKind::Call(call) => match call.callee.as_name()? {
            "list" | "sorted" => Some((Collection::List, None)),
            "set" => Some((Collection::Set, None)),
            "tuple" => Some((Collection::Tuple, None)),
            _ => None,
        },
        _ => None,
    }
}

fn shaped_like(model: Option<&Expr>, value: Datum) -> Datum {
    let (Datum::Tuple(items) | Datum::List(items)) = value else { return value };
    let (kind, item_model) = model.and_then(collection).unwrap_or((Collection::Tuple, None));
    let items = items.into_iter().map(|item| shaped_like(item_model, item)).collect();
    match kind {
        Collection::List => Datum::List(items),
        Collection::Set => Datum::Set(items),
        _ => Datum::Tuple(items),
    }
}
