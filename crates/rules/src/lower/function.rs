//! Definitions of functions, and what nested ones capture.

use std::collections::BTreeSet;
use std::mem::replace;
use std::sync::Arc;

use winnable_core::Result;

use super::builder::{Builder, choice, int, read};
use super::{BindingId, Lowerer, Meaning};
use crate::ir::{Expr, ExprKind, Function, FunctionId, FunctionKind, Span, Var};
use crate::syntax::{self, Def, Node, Parameter, Passing, bound_names};

#[derive(Clone, Debug)]
pub(super) struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// Passed after the parameters.
    captures: BTreeSet<BindingId>,
    pub is_generator: bool,
}

impl Lowerer<'_> {
    pub(super) fn declare_function(&mut self, def: &Def) -> FunctionId {
        let id = self.reserve_function();
        let (name, parameters) = (def.name.text.clone(), def.parameters.clone());
        self.signatures.insert(
            id,
            Signature {
                name,
                parameters,
                captures: BTreeSet::new(),
                is_generator: def.is_generator(),
            },
        );
        id
    }

    /// A function captures the variables that it mentions, and all that its callees capture.
    pub(super) fn find_captures(&mut self, siblings: &[(FunctionId, &Def)]) {
        let mentions: Vec<Vec<Meaning>> = siblings
            .iter()
            .map(|(_, def)| {
                let meanings = free_names(def).into_iter().filter_map(|name| self.lookup(name));
                meanings.flat_map(|meaning| self.behind(meaning)).collect()
            })
            .collect();
        let mut growing = true;
        while replace(&mut growing, false) {
            for ((id, _), mentioned) in siblings.iter().zip(&mentions) {
                let mut captures = BTreeSet::new();
                for meaning in mentioned {
                    match meaning {
                        Meaning::Variable(binding) => _ = captures.insert(*binding),
                        Meaning::Function(callee) => {
                            captures.extend(&self.signatures[callee].captures)
                        }
                        _ => {}
                    }
                }
                if let Some(signature) = self.signatures.get_mut(id) {
                    growing |= captures.len() > signature.captures.len();
                    signature.captures = captures;
                }
            }
        }
    }

    /// All that a use of a name may read or call.
    fn behind(&self, meaning: Meaning) -> Vec<Meaning> {
        let Meaning::Rebound(index) = meaning else { return vec![meaning] };
        let rebound = &self.rebound[index];
        rebound.meanings.iter().flatten().copied().chain([rebound.selector]).collect()
    }

    /// A function that calls `id` with the defaults that it has now.
    pub(super) fn with_current_defaults(
        &mut self,
        id: FunctionId,
        only_if: Option<Expr>,
        span: Span,
    ) -> Result<FunctionId> {
        let Signature { name, mut parameters, .. } = self.signatures[&id].clone();
        let defaults = parameters.iter_mut().filter_map(|parameter| parameter.default.as_mut());
        let mut varying = defaults.filter(|default| !default.is_literal()).peekable();
        if varying.peek().is_none() {
            return Ok(id);
        }
        for default in varying {
            let mut value = self.expr(default)?;
            if let Some(condition) = only_if.clone() {
                value = choice(condition, value, int(0, span), span);
            }
            *default = self.hidden_variable(value);
        }
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        for parameter in &parameters {
            let value = syntax::Expr::name(&parameter.name.text, span);
            match parameter.passing {
                Passing::Positional => arguments.push(value),
                Passing::Rest => arguments
                    .push(syntax::Expr { kind: syntax::ExprKind::Starred(value.into()), span }),
                Passing::KeywordOnly => keywords.push((parameter.name.clone(), value)),
            }
        }
        let call =
            syntax::Call { callee: syntax::Expr::name("%callee", span), arguments, keywords };
        let call = syntax::Expr { kind: syntax::ExprKind::Call(call.into()), span };
        let body = vec![syntax::Stmt { kind: syntax::StmtKind::Return(Some(call)), span }];
        let def = Def { name: syntax::Name { text: name, span }, parameters, body, cached: false };
        self.scoped(|this| {
            this.declare("%callee", Meaning::Function(id));
            this.define_new(&def)
        })
    }

    pub(super) fn define_function(&mut self, id: FunctionId, def: &Def) -> Result<()> {
        let Signature { captures, is_generator, .. } = self.signatures[&id].clone();
        let is_script = |it: &super::Scripting| it.functions.contains(&def.name.text);
        let was_in_script = self.in_script;
        self.in_script |= self.at_top_level() && self.constants.scripting.is_some_and(is_script);
        let outer = replace(&mut self.function, Builder::new(id));
        let lowered = self.scoped(|this| {
            this.bind_parameters(def, &captures)?;
            this.declare_locals(def)?;
            this.statements(&def.body)
        });
        self.in_script = was_in_script;
        let function = replace(&mut self.function, outer).finish();
        let kind = match (is_generator, def.cached) {
            (true, _) => FunctionKind::Generator,
            (false, true) => FunctionKind::Cached,
            (false, false) => FunctionKind::Plain,
        };
        let (name, parameters) = (def.name.text.clone(), def.parameters.len() + captures.len());
        self.program.functions[id.0] =
            Arc::new(Function { name, span: def.name.span, kind, parameters, ..function });
        lowered
    }

    fn bind_parameters(&mut self, def: &Def, captures: &BTreeSet<BindingId>) -> Result<()> {
        let arguments: Vec<Var> =
            def.parameters.iter().map(|parameter| self.variable(&parameter.name.text)).collect();
        for &capture in captures {
            let home = self.variable(&self.bindings[capture.0].name.clone());
            self.function.homes.insert(capture, home);
            self.function.assigned.insert(home);
        }
        for (Parameter { name, .. }, argument) in def.parameters.iter().zip(arguments) {
            if self.scopes.last().is_some_and(|scope| scope.contains_key(&name.text)) {
                return Err(self
                    .error(name.span, format!("there are two parameters called `{}`", name.text)));
            }
            let id = self.declare_variable(name);
            if self.cells.contains(&id) {
                self.write_binding(id, read(argument, name.span));
            } else {
                // The argument serves as the variable's home.
                self.function.variables.pop();
                self.function.homes.insert(id, argument);
                self.function.assigned.insert(argument);
                self.bindings[id.0].assignments = 1;
            }
        }
        Ok(())
    }

    /// A call with one argument for each parameter. The captured variables are added here.
    pub(super) fn invoke(&mut self, id: FunctionId, mut arguments: Vec<Expr>, span: Span) -> Expr {
        let signature = &self.signatures[&id];
        for capture in &signature.captures {
            let (home, binding) = (self.function.homes[capture], &mut self.bindings[capture.0]);
            binding.captured_by_generator |= signature.is_generator;
            binding.shared |= !self.function.assigned.contains(&home);
            arguments.push(read(home, span));
        }
        Expr { kind: ExprKind::Call(id, arguments), span }
    }

    /// Defines a function that the compiler made up, where it stands.
    pub(super) fn define_new(&mut self, def: &Def) -> Result<FunctionId> {
        let id = self.declare_function(def);
        self.find_captures(&[(id, def)]);
        self.define_function(id, def).map(|()| id)
    }

    pub(super) fn invoke_new(&mut self, def: &Def, arguments: Vec<Expr>) -> Result<Expr> {
        self.define_new(def).map(|id| self.invoke(id, arguments, def.name.span))
    }
}

/// The names that a function may take from outside. A name that only an inner scope binds is among
/// them, which costs no more than an argument.
pub(crate) fn free_names(def: &Def) -> BTreeSet<&str> {
    let mut names: BTreeSet<&str> = def
        .parameters
        .iter()
        .filter_map(|parameter| parameter.default.as_ref()?.as_name())
        .collect();
    Node::walk_all(&def.body, &mut |node| {
        match node {
            Node::Expr(syntax::Expr { kind: syntax::ExprKind::Walrus(name, _), .. }) => {
                _ = names.insert(&name.text)
            }
            Node::Expr(expr) => names.extend(expr.as_name()),
            Node::Stmt(_) => {}
        }
        true
    });
    let bound = bound_names(def.body.iter().map(Node::Stmt));
    let own = def
        .parameters
        .iter()
        .map(|parameter| &parameter.name)
        .chain(&bound.variables)
        .chain(bound.functions.iter().map(|def| &def.name));
    for name in own.filter(|name| bound.nonlocals.iter().all(|nonlocal| nonlocal.text != name.text))
    {
        names.remove(name.text.as_str());
    }
    names
}
