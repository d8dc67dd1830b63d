//! Calls of the library's functions that are written in Python, in `library.py`.

use winnable_core::{Result, Source};

use super::library::{self, Known};
use super::script::Action;
use super::{Lowerer, Meaning};
use crate::ir::{Expr, Span};
use crate::syntax::{self, Call, Dialect, ExprKind as Syntax, Parameter, Passing};

const PYTHON_SOURCE: &str = include_str!("library.py");

/// The name and the source of each helper that formulas are written with.
pub fn formula_helpers() -> impl Iterator<Item = (&'static str, &'static str)> {
    library::FORMULA_HELPERS.into_iter().map(|name| (name, definition(name)))
}

fn definition(name: &str) -> &'static str {
    let start = PYTHON_SOURCE
        .find(&format!("\ndef {name}("))
        .expect("the library defines each of its names");
    PYTHON_SOURCE[start..].split("\n\n\n").next().unwrap_or_default()
}

impl Lowerer<'_> {
    /// Functions are not values, so each call gets a copy of its own, nested here, around which the
    /// parameter that stands for a function is defined as one.
    pub(super) fn python_call(&mut self, name: &str, call: &Call, span: Span) -> Result<Expr> {
        let text = definition(name);
        let parsed =
            syntax::parse_module(&Source::new("library", text), Dialect::Library(span))?.pop();
        let Some(syntax::Stmt { kind: syntax::StmtKind::Def(mut def), .. }) = parsed else {
            unreachable!("the text is one `def`")
        };
        let (mut call, mut parameters) = (call.clone(), def.parameters.clone());
        self.scoped(|this| {
            if let Some(index) = parameters.iter().position(|parameter| {
                matches!(
                    parameter.name.text.as_str(),
                    "func" | "key" | "predicate" | "spread" | "supplier"
                )
            }) {
                let parameter = parameters.remove(index);
                def.parameters.remove(index);
                let keyword = call
                    .keywords
                    .iter()
                    .position(|(keyword, _)| keyword.text == parameter.name.text);
                let given = keyword.map(|keyword| call.keywords.remove(keyword).1).or_else(|| {
                    (parameter.passing == Passing::Positional && index < call.arguments.len())
                        .then(|| call.arguments.remove(index))
                });
                let function = given
                    .filter(|function| !matches!(function.kind, Syntax::None))
                    .or(parameter.default);
                let function = function
                    .ok_or_else(|| this.error(span, format!("`{name}` needs a function")))?;
                let arguments = this.arguments(name, &parameters, &call, span)?;
                this.define_as(&parameter.name, function)?;
                return this.in_library(&def, arguments);
            }
            let arguments = this.arguments(name, &parameters, &call, span)?;
            this.in_library(&def, arguments)
        })
    }

    /// Defines `name` as a function that passes its arguments on to `function`.
    fn define_as(&mut self, name: &syntax::Name, function: syntax::Expr) -> Result<()> {
        let function = self.passed_function(&function)?;
        let (span, count) = match name.text.as_str() {
            "supplier" => (function.span, 0),
            "func" => (function.span, 2),
            _ => (function.span, 1),
        };
        let names = (0..count).map(|index| format!("argument%{index}"));
        let argument = |text: String| match syntax::Expr::name(&text, span) {
            all if name.text == "spread" => {
                syntax::Expr { kind: Syntax::Starred(Box::new(all)), span }
            }
            one => one,
        };
        let body = syntax::Expr::call(function, names.clone().map(argument).collect(), span);
        let def = syntax::Def {
            name: name.clone(),
            parameters: names.map(|name| Parameter::plain(&name, span)).collect(),
            body: vec![syntax::Stmt { kind: syntax::StmtKind::Return(Some(body)), span }],
            cached: false,
        };
        let id = self.define_new(&def)?;
        self.declare(&name.text, Meaning::Function(id));
        Ok(())
    }

    /// Lowers a library function where the user's names, but for the innermost scope, cannot be seen.
    fn in_library(&mut self, def: &syntax::Def, arguments: Vec<Expr>) -> Result<Expr> {
        let helpers =
            PYTHON_SOURCE.lines().filter_map(|line| line.strip_prefix("def ")?.split('(').next());
        let helpers = helpers
            .filter(|name| name.starts_with('_'))
            .map(|name| (name, Meaning::Known(Known::Python(name))));
        let own = helpers
            .chain(library::importable())
            .chain([("randbelow", Meaning::Known(Known::Script(Action::RandomBelow)))])
            .map(|(name, meaning)| (name.into(), meaning))
            .collect();
        let innermost = [own].into_iter().chain(self.scopes.last().cloned()).collect();
        let users = std::mem::replace(&mut self.scopes, innermost);
        let called = self.invoke_new(def, arguments);
        self.scopes = users;
        called
    }
}
