//! Calls of methods.

use winnable_core::Result;

use super::builder::{builtin, compare, constant, int, method};

use super::{Lowerer, Meaning};
use crate::ir::{Builtin, CompareOp, Expr, PythonMethod, Span};
use crate::runtime::Value;
use crate::syntax::{self, Call, Collection, ExprKind as Syntax, Name, Parameter};

/// Those that `library.py` defines, as functions of their receiver.
const IN_PYTHON: [&str; 8] =
    ["capitalize", "casefold", "elements", "istitle", "most_common", "title", "total", "translate"];

impl Lowerer<'_> {
    pub(super) fn method_call(
        &mut self,
        receiver: &syntax::Expr,
        name: &Name,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        // `str.upper(s)` is `s.upper()`.
        if matches!(self.meaning(receiver)?, Some(Meaning::Known(known)) if known.is_class())
            && let Some((receiver, arguments)) = call.arguments.split_first()
        {
            if receiver.is_starred() {
                return self.spread_method(self.method_named(name)?, &call.arguments, call, span);
            }
            return self.method_call(
                receiver,
                name,
                &Call { arguments: arguments.to_vec(), ..call.clone() },
                span,
            );
        }
        if let Some(value) = self.script_method(receiver, &name.text, call, span)? {
            return Ok(value);
        }
        let with_receiver = || [std::slice::from_ref(receiver), &call.arguments].concat();
        match name.text.as_str() {
            name if IN_PYTHON.contains(&name) => {
                return self.python_call(
                    name,
                    &Call { arguments: with_receiver(), ..call.clone() },
                    span,
                );
            }
            "sort" => {
                let call = &*self.with_lambdas(call)?;
                let ([], [key, reverse]) =
                    self.exact_arguments("sort", call, ["key", "reverse"], span)?;
                if let Some(sort) =
                    self.sort_by_comparison("_sort_by", &with_receiver(), call, span)?
                {
                    return Ok(sort);
                }
                let list = self.expr(receiver).map(|list| self.settled(list))?;
                return self.sort(list, key, reverse, span);
            }
            special @ ("__getitem__" | "__contains__") => {
                let ([item], []) = self.exact_arguments(special, call, [], span)?;
                let container = self.expr(receiver).map(|container| self.settled(container))?;
                return Ok(match special {
                    "__getitem__" => builtin(Builtin::Index, [container, self.expr(item)?], span),
                    _ => compare(CompareOp::In, self.expr(item)?, container, span),
                });
            }
            _ => {}
        }
        let found = self.method_named(name)?;
        if call.has_star() {
            return self.spread_method(found, &with_receiver(), call, span);
        }
        let receiver = self.expr(receiver)?;
        if !call.keywords.is_empty() {
            let receiver = self.settled(receiver);
            return self.method_with_keywords(found, receiver, call, span);
        }
        self.check_arguments(&name.text, call, found.arguments(), &[], span)?;
        if let (PythonMethod::Extend, [items]) = (found, &call.arguments[..])
            && self.is_fused(items)?
        {
            let list = self.settled(receiver);
            self.each_value(items, &mut |this, item, _| {
                this.emit_eval(method(PythonMethod::Append, [list.clone(), item], span));
                Ok(())
            })?;
            return Ok(constant(Value::NONE, span));
        }
        let mut arguments = vec![receiver];
        for argument in &call.arguments {
            arguments.push(if found == PythonMethod::Join {
                self.gathered(argument)?
            } else {
                self.expr(argument)?
            });
        }
        Ok(method(found, arguments, span))
    }

    fn method_named(&self, name: &Name) -> Result<PythonMethod> {
        PythonMethod::ALL.iter().copied().find(|method| method.name() == name.text).ok_or_else(
            || {
                let error = self.error(name.span, format!("rules have no method `{}`", name.text));
                error.suggest(
                    &name.text,
                    PythonMethod::ALL
                        .iter()
                        .map(|method| method.name())
                        .chain(IN_PYTHON)
                        .chain(["sort"]),
                )
            },
        )
    }

    /// With a `*` among the receiver and the arguments.
    fn spread_method(
        &mut self,
        found: PythonMethod,
        all: &[syntax::Expr],
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        self.check_arguments(found.name(), call, 0..=usize::MAX, &[], span)?;
        let all = self.display(Collection::Tuple, all, span)?;
        Ok(builtin(Builtin::CallMethod, [int(found as i64, span), all], span))
    }

    fn method_with_keywords(
        &mut self,
        found: PythonMethod,
        receiver: Expr,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        let parameters = match found {
            PythonMethod::Format => {
                let numbered = self.all_settled(&call.arguments)?;
                let named = self.keywords_as_dict(call, span)?;
                return Ok(method(
                    PythonMethod::FormatMap,
                    [vec![receiver, named], numbered].concat(),
                    span,
                ));
            }
            PythonMethod::Update => {
                return self
                    .update(receiver, &call.arguments, call, span)
                    .map(|()| constant(Value::NONE, span));
            }
            PythonMethod::Split | PythonMethod::RightSplit => {
                vec![("sep", Some(Syntax::None)), ("maxsplit", Some(Syntax::Int(-1)))]
            }
            PythonMethod::SplitLines => vec![("keepends", None)],
            PythonMethod::PopItem => vec![("last", None)],
            PythonMethod::MoveToEnd => vec![("key", None), ("last", Some(Syntax::Bool(true)))],
            _ => {
                return self
                    .check_arguments(found.name(), call, found.arguments(), &[], span)
                    .map(|()| receiver);
            }
        };
        let parameter = |(name, default): (&str, Option<Syntax>)| Parameter {
            default: default.map(|kind| syntax::Expr { kind, span }),
            ..Parameter::plain(name, span)
        };
        let parameters: Vec<_> = parameters.into_iter().map(parameter).collect();
        let arguments = self.arguments(found.name(), &parameters, call, span)?;
        Ok(method(found, [vec![receiver], arguments].concat(), span))
    }
}
