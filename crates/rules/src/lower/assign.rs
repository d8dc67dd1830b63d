//! Assignments to names, items, slices and patterns of them.

use winnable_core::Result;

use super::Lowerer;
use super::builder::{builtin, read};
use crate::ir::{BinaryOp, Builtin, Expr, ExprKind, Span, StmtKind, Var};
use crate::syntax::{self, Collection, ExprKind as Syntax};

/// A value on its way to a target. A tuple that is at once taken apart is never built.
#[derive(Clone)]
pub(super) enum Item {
    /// To be evaluated once, before anything else is emitted.
    Value(Expr),
    /// Each part is evaluated already.
    Parts(Vec<Item>, Span),
}

impl Lowerer<'_> {
    pub(super) fn assignment(
        &mut self,
        targets: &[syntax::Expr],
        value: &syntax::Expr,
    ) -> Result<()> {
        if let [syntax::Expr { kind: Syntax::Name(name), span }] = targets
            && self.sites.contains(span)
        {
            if self.assign_replacement(name, *span)? {
                return Ok(());
            } else if self.constants.values.is_none() {
                // What cannot be compiled, such as `int(input())`, may yet be replaced.
                return match self.expr(value) {
                    Ok(value) => self.write_name(name, *span, value),
                    Err(error) if error.is_limit() => Err(error),
                    Err(_) => Ok(()),
                };
            }
        }
        let item = match targets {
            [target] if matches!(target.kind, Syntax::Display(..)) => self.item(value)?,
            [_] => Item::Value(self.expr(value)?),
            _ => self.expr(value).map(|value| Item::Value(self.settled(value)))?,
        };
        for target in targets {
            self.assign(target, item.clone())?;
            for name in target.target_names() {
                if self.sites.contains(&name.span) {
                    self.assign_replacement(&name.text, name.span)?;
                }
            }
        }
        Ok(())
    }

    /// Evaluates now, keeping the parts of a tuple apart.
    pub(super) fn item(&mut self, value: &syntax::Expr) -> Result<Item> {
        match &value.kind {
            Syntax::Display(Collection::Tuple, parts)
                if !parts.iter().any(syntax::Expr::is_starred) =>
            {
                Ok(Item::Parts(
                    parts.iter().map(|part| self.item(part)).collect::<Result<_>>()?,
                    value.span,
                ))
            }
            _ => self.expr(value).map(|value| Item::Value(self.settled(value))),
        }
    }

    pub(super) fn whole(&mut self, item: Item) -> Result<Expr> {
        match item {
            Item::Value(value) => Ok(value),
            Item::Parts(parts, span) => {
                let parts =
                    parts.into_iter().map(|part| self.whole(part)).collect::<Result<_>>()?;
                self.tuple(parts, span)
            }
        }
    }

    pub(super) fn assign(&mut self, target: &syntax::Expr, item: Item) -> Result<()> {
        let span = target.span;
        let (store, parts): (_, &[_]) = match &target.kind {
            Syntax::Name(name) => {
                return self.whole(item).and_then(|value| self.write_name(name, span, value));
            }
            Syntax::Display(Collection::Tuple | Collection::List, targets) => {
                return self.destructure(targets, item, span);
            }
            Syntax::Index(parts) => (Builtin::SetItem, &**parts),
            Syntax::Slice(parts) => (Builtin::SetSlice, &**parts),
            _ => return Err(self.error(span, "this cannot be assigned to")),
        };
        let value = self.whole(item).map(|value| self.settled(value))?;
        let mut arguments = self.exprs(parts)?;
        arguments.push(value);
        self.emit_eval(builtin(store, arguments, span));
        Ok(())
    }

    fn destructure(&mut self, targets: &[syntax::Expr], item: Item, span: Span) -> Result<()> {
        let star = targets.iter().position(syntax::Expr::is_starred);
        let parts = match item {
            Item::Parts(parts, _) if parts.len() == targets.len() && star.is_none() => parts,
            item => {
                let value = self.whole(item)?;
                self.unpacked(value, targets.len(), star, span)
                    .into_iter()
                    .map(Item::Value)
                    .collect()
            }
        };
        for (index, (target, part)) in targets.iter().zip(parts).enumerate() {
            match &target.kind {
                Syntax::Starred(target) if star == Some(index) => self.assign(target, part)?,
                _ => self.assign(target, part)?,
            }
        }
        Ok(())
    }

    pub(super) fn unpacked(
        &mut self,
        value: Expr,
        count: usize,
        star: Option<usize>,
        span: Span,
    ) -> Vec<Expr> {
        let targets: Vec<Var> = (0..count).map(|_| self.variable("")).collect();
        let parts = targets.iter().map(|&part| read(part, span)).collect();
        self.emit(StmtKind::Unpack { targets, star, value }, span);
        parts
    }

    pub(super) fn augmented_assignment(
        &mut self,
        target: &syntax::Expr,
        op: BinaryOp,
        value: &syntax::Expr,
        span: Span,
    ) -> Result<()> {
        let updated = |this: &mut Self, old: Expr| -> Result<Expr> {
            Ok(Expr { kind: ExprKind::InPlace(op, Box::new([old, this.expr(value)?])), span })
        };
        let (load, store, parts): (_, _, &[_]) = match &target.kind {
            Syntax::Name(name) => {
                let new = self.expr(target).and_then(|old| updated(self, old))?;
                return self.write_name(name, target.span, new);
            }
            Syntax::Index(parts) => (Builtin::Index, Builtin::SetItem, &**parts),
            Syntax::Slice(parts) => (Builtin::Slice, Builtin::SetSlice, &**parts),
            _ => return Err(self.error(target.span, "this cannot be assigned to")),
        };
        let mut arguments = self.all_settled(parts)?;
        arguments.push(updated(self, builtin(load, arguments.clone(), target.span))?);
        self.emit_eval(builtin(store, arguments, target.span));
        Ok(())
    }

    pub(super) fn delete(&mut self, target: &syntax::Expr) -> Result<()> {
        let (delete, parts): (_, &[_]) = match &target.kind {
            Syntax::Index(parts) => (Builtin::DeleteItem, &**parts),
            Syntax::Slice(parts) => (Builtin::DeleteSlice, &**parts),
            _ => {
                return Err(self
                    .error(target.span, "rules can delete only items and slices")
                    .with_help("remove this `del`"));
            }
        };
        let arguments = self.exprs(parts)?;
        self.emit_eval(builtin(delete, arguments, target.span));
        Ok(())
    }
}
