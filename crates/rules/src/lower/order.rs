//! Python evaluates all the arguments of a call, in order, before the function does anything.
//! A built-in that is written out as a loop takes them as it needs them. So where that could show,
//! they are evaluated first, into hidden variables.

use std::borrow::Cow;

use winnable_core::Result;

use super::library::Known;
use super::{Lowerer, Meaning};
use crate::syntax::{self, Call, Collection, ExprKind as Syntax, Node};

impl Lowerer<'_> {
    /// The same call, with arguments that may be evaluated in any order.
    pub(super) fn in_order<'c>(&mut self, known: Known, call: &'c Call) -> Result<Cow<'c, Call>> {
        let varying: Vec<_> = call.operands().filter(|operand| !self.is_fixed(operand)).collect();
        let is_function =
            |it: &&syntax::Expr| matches!(it.kind, Syntax::Lambda(..) | Syntax::Attribute(..));
        let may_reorder = match known {
            Known::Sum | Known::Prod | Known::Reduce | Known::Next | Known::Sorted => true,
            Known::Enumerate | Known::Product | Known::Selections(_) => true,
            Known::Deque | Known::Dict | Known::Mapping(_) => true,
            Known::Min | Known::Max => !call.keywords.is_empty(),
            Known::Python(_) => varying.iter().any(is_function),
            _ => false,
        };
        if may_reorder && varying.len() > 1 && varying.iter().any(|operand| self.may_act(operand)) {
            self.evaluated_call(call).map(Cow::Owned)
        } else {
            Ok(Cow::Borrowed(call))
        }
    }

    /// Whether it means the same whenever it is evaluated.
    fn is_fixed(&self, expr: &syntax::Expr) -> bool {
        match (&expr.kind, self.meaning(expr)) {
            (Syntax::Lambda(parameters, _), _) => {
                parameters.iter().flat_map(|it| &it.default).all(syntax::Expr::is_literal)
            }
            (_, Ok(Some(meaning))) => {
                !meaning.is_variable() && !matches!(meaning, Meaning::Rebound(_))
            }
            _ => expr.is_literal(),
        }
    }

    /// Whether evaluating it, or drawing its items, could change anything.
    fn may_act(&self, expr: &syntax::Expr) -> bool {
        let mut acts = false;
        Node::Expr(expr).walk(&mut |node| {
            let Node::Expr(expr) = node else { return false };
            acts |= match &expr.kind {
                Syntax::Call(call) => !matches!(
                    self.meaning(&call.callee),
                    Ok(Some(Meaning::Known(
                        Known::Range | Known::Plain(crate::ir::Builtin::Len, ..)
                    )))
                ),
                Syntax::Walrus(..) | Syntax::Comprehension(..) | Syntax::Starred(_) => true,
                _ => false,
            };
            !acts
        });
        acts
    }

    fn evaluated_call(&mut self, call: &Call) -> Result<Call> {
        let mut call = self.with_lambdas(call)?.into_owned();
        let keywords = call.keywords.iter_mut().map(|(_, value)| value);
        for operand in call.arguments.iter_mut().chain(keywords) {
            *operand = self.evaluated(operand)?;
        }
        Ok(call)
    }

    /// Evaluates now what Python does. What is lazy keeps its form, and so still becomes a loop.
    fn evaluated(&mut self, expr: &syntax::Expr) -> Result<syntax::Expr> {
        let is_rebound = matches!(self.meaning(expr)?, Some(Meaning::Rebound(_)));
        let kind = match (&expr.kind, self.known_iterable(expr)?) {
            _ if self.is_fixed(expr) => return Ok(expr.clone()),
            _ if is_rebound => return self.passed_function(expr),
            (Syntax::Lambda(..) | Syntax::Attribute(..), _) => return self.passed_function(expr),
            (Syntax::Comprehension(Collection::Generator, item, clauses), _) => {
                let mut clauses = clauses.clone();
                clauses[0].iterable = self.evaluated(&clauses[0].iterable)?;
                Syntax::Comprehension(Collection::Generator, item.clone(), clauses)
            }
            (
                _,
                Some((
                    Known::Range | Known::Map | Known::Filter | Known::Zip | Known::Enumerate,
                    call,
                )),
            ) => Syntax::Call(Box::new(self.evaluated_call(call)?)),
            (Syntax::Starred(items), _) => {
                let items = self.tuple_of(items)?;
                Syntax::Starred(Box::new(self.hidden_variable(items)))
            }
            _ => return self.expr(expr).map(|value| self.hidden_variable(value)),
        };
        Ok(syntax::Expr { kind, span: expr.span })
    }
}

impl Call {
    fn operands(&self) -> impl Iterator<Item = &syntax::Expr> {
        self.arguments.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }
}
