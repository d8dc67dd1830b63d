//! `itemgetter`, `partial` and `cmp_to_key`. Functions are not values, so these are rewritten where
//! they are passed to a built-in.

use std::borrow::Cow;

use winnable_core::Result;

use super::Lowerer;
use super::library::Known;
use crate::ir::{Expr, Span};
use crate::syntax::{self, Call, Collection, ExprKind as Syntax, Parameter, Passing};

impl Lowerer<'_> {
    /// The same call, with a `lambda` for each `itemgetter` or `partial` among its arguments.
    pub(super) fn with_lambdas<'c>(&self, call: &'c Call) -> Result<Cow<'c, Call>> {
        let mut rewritten = Cow::Borrowed(call);
        for (index, argument) in call.arguments.iter().enumerate() {
            if let Some(lambda) = self.as_lambda(argument)? {
                rewritten.to_mut().arguments[index] = lambda;
            }
        }
        for (index, (_, argument)) in call.keywords.iter().enumerate() {
            if let Some(lambda) = self.as_lambda(argument)? {
                rewritten.to_mut().keywords[index].1 = lambda;
            }
        }
        Ok(rewritten)
    }

    /// What the maker is given becomes the defaults of keywords, and so is evaluated once.
    fn as_lambda(&self, function: &syntax::Expr) -> Result<Option<syntax::Expr>> {
        let (span, mut kept) = (function.span, Vec::new());
        let expr = |kind| syntax::Expr { kind, span };
        let mut keep = |value: &syntax::Expr| {
            let name = format!("kept%{}", kept.len());
            kept.push(Parameter {
                passing: Passing::KeywordOnly,
                default: Some(value.clone()),
                ..Parameter::plain(&name, span)
            });
            syntax::Expr::name(&name, span)
        };
        let given = syntax::Expr::name("given%0", span);
        let (passing, body) = match self.known_iterable(function)? {
            Some((Known::ItemGetter, maker)) if !maker.arguments.is_empty() => {
                let item = |index| expr(Syntax::Index(Box::new([given.clone(), keep(index)])));
                let mut items: Vec<_> = maker.arguments.iter().map(item).collect();
                (
                    Passing::Positional,
                    if items.len() == 1 {
                        items.remove(0)
                    } else {
                        expr(Syntax::Display(Collection::Tuple, items))
                    },
                )
            }
            Some((Known::Partial, maker)) if let [callee, first @ ..] = &maker.arguments[..] => {
                let arguments = first
                    .iter()
                    .map(&mut keep)
                    .chain([expr(Syntax::Starred(Box::new(given)))])
                    .collect();
                let keywords = maker
                    .keywords
                    .iter()
                    .map(|(name, value)| (name.clone(), keep(value)))
                    .collect();
                (
                    Passing::Rest,
                    expr(Syntax::Call(Box::new(Call {
                        callee: callee.clone(),
                        arguments,
                        keywords,
                    }))),
                )
            }
            _ => return Ok(None),
        };
        kept.insert(0, Parameter { passing, ..Parameter::plain("given%0", span) });
        Ok(Some(expr(Syntax::Lambda(kept, Box::new(body)))))
    }

    /// A call of this function of the library, if the sort's key is a `cmp_to_key`.
    pub(super) fn sort_by_comparison(
        &mut self,
        function: &str,
        items: &[syntax::Expr],
        call: &Call,
        span: Span,
    ) -> Result<Option<Expr>> {
        let Some((Known::CmpToKey, maker)) =
            call.keyword("key").map(|key| self.known_iterable(key)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        let keywords =
            call.keywords.iter().filter(|(name, _)| name.text != "key").cloned().collect();
        let call = Call {
            callee: call.callee.clone(),
            arguments: [items, &maker.arguments].concat(),
            keywords,
        };
        self.python_call(function, &call, span).map(Some)
    }
}
