//! Calls of the file's functions, of lambdas and of methods.

use winnable_core::Result;

use super::builder::{builtin, constant, method};
use super::library::Known;
use super::{Lowerer, Meaning};
use crate::ir::{Builtin, Expr, Method, Span};
use crate::runtime::Value;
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

    fn method_call(
        &mut self,
        receiver: &syntax::Expr,
        name: &Name,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        // `str.upper(s)` is `s.upper()`.
        if let Some(Meaning::Known(
            Known::Int
            | Known::Str
            | Known::Tuple
            | Known::List
            | Known::Set
            | Known::FrozenSet
            | Known::Dict,
        )) = self.meaning(receiver)?
            && let Some((receiver, arguments)) = call.arguments.split_first()
        {
            return self.method_call(
                receiver,
                name,
                &Call { arguments: arguments.to_vec(), ..call.clone() },
                span,
            );
        }
        if let name @ ("capitalize" | "translate") = name.text.as_str() {
            let arguments = [std::slice::from_ref(receiver), &call.arguments].concat();
            return self.python_call(name, &Call { arguments, ..call.clone() }, span);
        }
        let receiver = self.expr(receiver)?;
        if name.text == "sort" {
            let ([], [key, reverse]) =
                self.exact_arguments("sort", call, ["key", "reverse"], span)?;
            let list = self.settled(receiver);
            return self.sort(list, key, reverse, span);
        } else if name.text == "__getitem__" {
            let ([index], []) = self.exact_arguments("__getitem__", call, [], span)?;
            return Ok(builtin(Builtin::Index, [receiver, self.expr(index)?], span));
        }
        let Some(&found) = Method::ALL.iter().find(|method| method.name() == name.text) else {
            let error = self.error(name.span, format!("rules have no method `{}`", name.text));
            return Err(error.suggest(
                &name.text,
                Method::ALL.iter().map(|method| method.name()).chain(["sort"]),
            ));
        };
        self.check_arguments(&name.text, call, found.arguments(), &[], span)?;
        if let (Method::Extend, [items]) = (found, &call.arguments[..])
            && self.is_fused(items)?
        {
            let list = self.settled(receiver);
            self.each_value(items, &mut |this, item, _| {
                this.emit_eval(method(Method::Append, [list.clone(), item], span));
                Ok(())
            })?;
            return Ok(constant(Value::NONE, span));
        }
        let mut arguments = vec![receiver];
        for argument in &call.arguments {
            arguments.push(if found == Method::Join {
                self.gathered(argument)?
            } else {
                self.expr(argument)?
            });
        }
        Ok(method(found, arguments, span))
    }
}
