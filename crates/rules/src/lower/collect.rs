//! Collections built from the items of an iterable.

use winnable_core::Result;

use super::assign::Item;
use super::builder::{builtin, method};
use super::iterate::Body;
use super::library::Known;
use super::{Lowerer, Meaning};
use crate::ir::{Builtin, Expr, PythonMethod, Span};
use crate::syntax::{self, Collection, ExprKind as Syntax};

impl<'l> Lowerer<'l> {
    /// A new collection of the items that `fill` gives to its second argument.
    pub(super) fn collect(
        &mut self,
        collection: Collection,
        span: Span,
        fill: impl FnOnce(&mut Self, Body<'_, 'l>) -> Result<()>,
    ) -> Result<Expr> {
        self.block_expr(span, |this| {
            let new = match collection {
                Collection::Set => Builtin::NewSet,
                Collection::Dict => Builtin::NewDict,
                _ => Builtin::NewList,
            };
            let collected = this.settled(builtin(new, [], span));
            fill(this, &mut |this, item, _| this.add(collection, collected.clone(), item))?;
            Ok(if collection == Collection::Tuple {
                builtin(Builtin::Freeze, [collected], span)
            } else {
                collected
            })
        })
    }

    fn add(&mut self, collection: Collection, collected: Expr, item: Item) -> Result<()> {
        let span = collected.span;
        let addition = match (collection, item) {
            (Collection::Dict, Item::Parts(parts, _)) if parts.len() == 2 => {
                let entry =
                    parts.into_iter().map(|part| self.whole(part)).collect::<Result<Vec<_>>>()?;
                builtin(Builtin::SetItem, [vec![collected], entry].concat(), span)
            }
            (Collection::Dict, pair) => {
                let entry = self.whole(pair).map(|pair| self.unpacked(pair, 2, None, span))?;
                builtin(Builtin::SetItem, [vec![collected], entry].concat(), span)
            }
            (Collection::Set, member) => {
                method(PythonMethod::Add, [collected, self.whole(member)?], span)
            }
            (_, item) => method(PythonMethod::Append, [collected, self.whole(item)?], span),
        };
        self.emit_eval(addition);
        Ok(())
    }

    /// `tuple(iterable)`, `list(iterable)` and their kin.
    pub(super) fn convert(
        &mut self,
        collection: Collection,
        iterable: &syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        if self.is_fused(iterable)? {
            return self.collect(collection, span, |this, add| this.each(iterable, add));
        }
        let conversion = match collection {
            Collection::Tuple if self.is_new_list(iterable)? => Builtin::Freeze,
            Collection::Tuple => Builtin::ToTuple,
            Collection::Set => Builtin::ToSet,
            Collection::Dict => Builtin::ToDict,
            _ => Builtin::ToList,
        };
        Ok(builtin(conversion, [self.expr(iterable)?], span))
    }

    /// Whether it makes a list that nothing else refers to.
    fn is_new_list(&self, expr: &syntax::Expr) -> Result<bool> {
        Ok(match &expr.kind {
            Syntax::Display(Collection::List, _) | Syntax::Comprehension(Collection::List, ..) => {
                true
            }
            Syntax::Call(call) => {
                self.meaning(&call.callee)? == Some(Meaning::Known(Known::Sorted))
            }
            _ => false,
        })
    }

    pub(super) fn tuple_of(&mut self, iterable: &syntax::Expr) -> Result<Expr> {
        self.convert(Collection::Tuple, iterable, iterable.span)
    }

    /// An argument that will be read to its end at once, and so need not be lazy.
    pub(super) fn gathered(&mut self, iterable: &syntax::Expr) -> Result<Expr> {
        if self.is_fused(iterable)? { self.tuple_of(iterable) } else { self.expr(iterable) }
    }
}
