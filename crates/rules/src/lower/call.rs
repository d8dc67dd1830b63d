//! Calls of the file's functions and of lambdas.

use winnable_core::Result;

use super::library::Known;
use super::{Lowerer, Meaning};
use crate::ir::{Expr, Span};
use crate::syntax::{self, Call, ExprKind as Syntax, Name, Node, Parameter, bound_names};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Result<Expr> {
        match (self.meaning(&call.callee)?, &call.callee.kind) {
            (Some(Meaning::Function(id)), _) => {
                let signature = self.signatures[&id].clone();
                let arguments =
                    self.arguments(&signature.name, &signature.parameters, call, span)?;
                Ok(self.invoke(id, arguments, span))
            }
            (Some(Meaning::Known(known)), _) => {
                let call = &*self.with_lambdas(call)?;
                if known == Known::Sorted
                    && let Some(sorted) =
                        self.sort_by_comparison("_sorted_by", &call.arguments, call, span)?
                {
                    return Ok(sorted);
                }
                self.in_order(known, call).and_then(|call| self.known_call(known, &call, span))
            }
            (Some(Meaning::Unusable(way_out)), _) => Err(self.unusable(way_out, call.callee.span)),
            (None, Syntax::Lambda(parameters, body)) => {
                self.inline_lambda(parameters, body, call, span)
            }
            (None, Syntax::Attribute(receiver, name)) => {
                self.method_call(receiver, name, call, span)
            }
            _ => {
                let help = "functions cannot be kept in variables or passed to helpers, and a variable hides a built-in of its name";
                Err(self.error(call.callee.span, "this is not a function").with_help(help))
            }
        }
    }

    /// Something that is passed to a built-in as a function. It is written out at each use, so what
    /// Python evaluates only once is evaluated now: a method's receiver, or a lambda's defaults.
    pub(super) fn passed_function(&mut self, function: &syntax::Expr) -> Result<syntax::Expr> {
        let mut function = self.current_function(function)?;
        let operands = match &mut function.kind {
            Syntax::Lambda(parameters, _) => {
                parameters.iter_mut().filter_map(|parameter| parameter.default.as_mut()).collect()
            }
            Syntax::Attribute(receiver, _) => match self.meaning(receiver)? {
                None | Some(Meaning::Variable(_) | Meaning::Global(_)) => vec![&mut **receiver],
                Some(_) => Vec::new(),
            },
            _ => Vec::new(),
        };
        for operand in operands.into_iter().filter(|operand| !operand.is_literal()) {
            let value = self.expr(operand)?;
            *operand = self.hidden_variable(value);
        }
        Ok(function)
    }

    /// Calls something that was passed to a built-in as a function.
    pub(super) fn apply(&mut self, function: &syntax::Expr, values: Vec<Expr>) -> Result<Expr> {
        let span = function.span;
        self.block_expr(span, |this| {
            this.scoped(|this| {
                let names = values.into_iter().map(|value| this.hidden_variable(value)).collect();
                this.expr(&syntax::Expr::call(function.clone(), names, span))
            })
        })
    }

    /// Gives a value a name in the current scope, by which made-up syntax can refer to it.
    pub(super) fn hidden_variable(&mut self, value: Expr) -> syntax::Expr {
        let name = Name { text: format!("%{}", self.bindings.len()), span: value.span };
        let id = self.declare_variable(&name);
        self.write_binding(id, value);
        syntax::Expr::name(&name.text, name.span)
    }

    fn inline_lambda(
        &mut self,
        parameters: &[Parameter],
        body: &syntax::Expr,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        let arguments = self.arguments("lambda", parameters, call, span)?;
        self.scoped(|this| {
            for (parameter, argument) in parameters.iter().zip(arguments) {
                let id = this.declare_variable(&parameter.name);
                this.write_binding(id, argument);
            }
            this.declare_variables(&bound_names([Node::Expr(body)]).variables);
            this.expr(body)
        })
    }
}
