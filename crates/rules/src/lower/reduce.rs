//! Built-ins that consume an iterable, written out as loops.

use winnable_core::Result;

use super::Lowerer;
use super::assign::Item;
use super::builder::{binary, builtin, choice, compare, constant, int, not, read};
use super::library::Known;
use crate::ir::{BinaryOp, Builtin, CompareOp, Expr, ExprKind, Span, Stmt, StmtKind};
use crate::runtime::Value;
use crate::syntax::{self, Call, Collection, ExprKind as Syntax};

/// The levels that chains of `min` and `max` may add around an operand. Past that, operands are
/// evaluated ahead of their chain, since every reader of the IR recurses through them all.
const MAX_CHAINED: usize = 64;

/// Combines what has been gathered so far with one more item.
type Step<'a, 'l> = &'a mut dyn FnMut(&mut Lowerer<'l>, Expr, Expr) -> Result<Expr>;

impl<'l> Lowerer<'l> {
    pub(super) fn reduction(&mut self, known: Known, call: &Call, span: Span) -> Result<Expr> {
        let arguments = &call.arguments[..];
        match known {
            Known::Sum | Known::Prod => {
                let (op, unit) =
                    if known == Known::Sum { (BinaryOp::Add, 0) } else { (BinaryOp::Mul, 1) };
                let initial =
                    self.or_int(arguments.get(1).or(call.keyword("start")), unit, span)?;
                self.fold_operator(op, &arguments[0], initial, span)
            }
            Known::Xor => self.fold_operator(BinaryOp::BitXor, &arguments[0], int(0, span), span),
            Known::Gcd | Known::Lcm => {
                let (op, unit) =
                    if known == Known::Gcd { (Builtin::Gcd, 0) } else { (Builtin::Lcm, 1) };
                if arguments.len() == 2 && !call.has_star() {
                    return Ok(builtin(op, self.exprs(arguments)?, span));
                }
                self.fold(&call.spread(span), int(unit, span), span, &mut |_, total, item| {
                    Ok(builtin(op, [total, item], span))
                })
            }
            Known::Reduce => {
                let function = self.passed_function(&arguments[0])?;
                let step =
                    &mut |this: &mut Self, total, item| this.apply(&function, vec![total, item]);
                match arguments.get(2) {
                    Some(initial) => self
                        .expr(initial)
                        .and_then(|initial| self.fold(&arguments[1], initial, span, step)),
                    None => self
                        .failure("`reduce` of nothing", span)
                        .and_then(|fail| self.fold_from_first(&arguments[1], fail, span, step)),
                }
            }
            Known::Any | Known::All => self.search_truth(known == Known::Any, &arguments[0], span),
            Known::Sorted => {
                let list = self
                    .convert(Collection::List, &arguments[0], span)
                    .map(|list| self.settled(list))?;
                let sort =
                    self.sort(list.clone(), call.keyword("key"), call.keyword("reverse"), span)?;
                self.emit_eval(sort);
                Ok(list)
            }
            _ => self.next(arguments, span),
        }
    }

    fn next(&mut self, arguments: &[syntax::Expr], span: Span) -> Result<Expr> {
        if !matches!(arguments[0].kind, Syntax::Comprehension(Collection::Generator, ..)) {
            return Ok(builtin(Builtin::Next, self.exprs(arguments)?, span));
        }
        if let Some(default) = arguments.get(1) {
            return self
                .expr(default)
                .and_then(|default| self.first(&arguments[0], default, span, |item| (None, item)));
        }
        let item = self.variable("");
        let found =
            self.first(&arguments[0], constant(Value::bool(false), span), span, |value| {
                let keep = Stmt { kind: StmtKind::Assign(item, value), span };
                (
                    None,
                    Expr {
                        kind: ExprKind::Block(
                            vec![keep],
                            Box::new(constant(Value::bool(true), span)),
                        ),
                        span,
                    },
                )
            })?;
        Ok(choice(found, read(item, span), self.failure("`next` found no item", span)?, span))
    }

    pub(super) fn extreme(
        &mut self,
        known: Known,
        name: &str,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        let (op, beats) = if known == Known::Min {
            (Builtin::Min, CompareOp::Lt)
        } else {
            (Builtin::Max, CompareOp::Gt)
        };
        let key = call.keyword("key").filter(|key| !matches!(key.kind, Syntax::None));
        let iterable = match &call.arguments[..] {
            [only] if !only.is_starred() => only.clone(),
            few if key.is_none() && !call.has_star() && few.len() <= 16 => {
                return self.chain_of(op, few, span);
            }
            all if all.iter().filter(|argument| !argument.is_starred()).count() > 1 => {
                call.spread(span)
            }
            all => {
                // If the `*` leaves one argument, that is the iterable.
                let all =
                    self.display(Collection::Tuple, all, span).map(|all| self.settled(all))?;
                let is_one = compare(
                    CompareOp::Eq,
                    builtin(Builtin::Len, [all.clone()], span),
                    int(1, span),
                    span,
                );
                let iterable = choice(
                    is_one,
                    builtin(Builtin::Index, [all.clone(), int(0, span)], span),
                    all,
                    span,
                );
                return self.scoped(|this| {
                    let arguments = vec![this.hidden_variable(iterable)];
                    this.extreme(known, name, &Call { arguments, ..call.clone() }, span)
                });
            }
        };
        let if_empty = match call.keyword("default") {
            Some(default) => self.expr(default).map(|default| self.settled(default))?,
            None => self.failure(&format!("`{name}` of nothing: give it a `default=`"), span)?,
        };
        match key {
            Some(key) => self.extreme_by_key(beats, &iterable, key, if_empty, span),
            None => self.fold_from_first(&iterable, if_empty, span, &mut |_, best, item| {
                Ok(builtin(op, [best, item], span))
            }),
        }
    }

    /// `min(a, b, c)` as `min(min(a, b), c)`.
    fn chain_of(&mut self, op: Builtin, operands: &[syntax::Expr], span: Span) -> Result<Expr> {
        let added = operands.len() - 2;
        self.chained += added;
        let values = if self.chained <= MAX_CHAINED {
            self.exprs(operands)
        } else {
            self.all_settled(operands)
        };
        self.chained -= added;
        let chain = values?.into_iter().reduce(|best, value| builtin(op, [best, value], span));
        Ok(chain.expect("there are two operands or more"))
    }

    fn fold(
        &mut self,
        iterable: &syntax::Expr,
        initial: Expr,
        span: Span,
        step: Step<'_, 'l>,
    ) -> Result<Expr> {
        let total = self.temporary(initial);
        self.each_value(iterable, &mut |this, item, _| {
            step(this, read(total, span), item).map(|next| this.set(total, next))
        })?;
        Ok(read(total, span))
    }

    fn fold_operator(
        &mut self,
        op: BinaryOp,
        iterable: &syntax::Expr,
        initial: Expr,
        span: Span,
    ) -> Result<Expr> {
        self.fold(iterable, initial, span, &mut |_, total, item| Ok(binary(op, total, item, span)))
    }

    /// A fold that starts from the first item, and is `if_empty` without one.
    fn fold_from_first(
        &mut self,
        iterable: &syntax::Expr,
        if_empty: Expr,
        span: Span,
        step: Step<'_, 'l>,
    ) -> Result<Expr> {
        let (total, found) =
            (self.variable(""), self.temporary(constant(Value::bool(false), span)));
        self.each_value(iterable, &mut |this, item, _| {
            let item = this.settled(item);
            let next = this.branch(|this| step(this, read(total, span), item.clone()))?.1;
            this.set(total, choice(read(found, span), next, item, span));
            this.set(found, constant(Value::bool(true), span));
            Ok(())
        })?;
        Ok(choice(read(found, span), read(total, span), if_empty, span))
    }

    /// `any` if `wanted` is true, else `all`.
    fn search_truth(&mut self, wanted: bool, iterable: &syntax::Expr, span: Span) -> Result<Expr> {
        self.first(iterable, constant(Value::bool(!wanted), span), span, |item| {
            (Some(if wanted { item } else { not(item) }), constant(Value::bool(wanted), span))
        })
    }

    /// The value that `pick` gives for the first item whose condition holds, or else `otherwise`.
    fn first(
        &mut self,
        iterable: &syntax::Expr,
        otherwise: Expr,
        span: Span,
        pick: impl Fn(Expr) -> (Option<Expr>, Expr),
    ) -> Result<Expr> {
        let result = self.temporary(otherwise);
        self.each_value(iterable, &mut |this, item, labels| {
            let (condition, value) = pick(item);
            let stop = |this: &mut Self| {
                this.set(result, value);
                this.emit(StmtKind::Break(labels.outermost), span);
                Ok(())
            };
            match condition {
                Some(condition) => this.emit_if(condition, stop),
                None => stop(this),
            }
        })?;
        Ok(read(result, span))
    }

    /// `min` or `max` with a key. Of equal items it gives the first.
    fn extreme_by_key(
        &mut self,
        beats: CompareOp,
        iterable: &syntax::Expr,
        key: &syntax::Expr,
        if_empty: Expr,
        span: Span,
    ) -> Result<Expr> {
        let key = &self.passed_function(key)?;
        let (best, best_key) = (self.variable(""), self.variable(""));
        let found = self.temporary(constant(Value::bool(false), span));
        self.each_value(iterable, &mut |this, item, _| {
            let item = this.settled(item);
            let item_key = this.apply(key, vec![item.clone()]).map(|key| this.settled(key))?;
            let better = compare(beats, item_key.clone(), read(best_key, span), span);
            this.emit_if(
                choice(read(found, span), better, constant(Value::bool(true), span), span),
                |this| {
                    this.set(best, item);
                    this.set(best_key, item_key);
                    this.set(found, constant(Value::bool(true), span));
                    Ok(())
                },
            )
        })?;
        Ok(choice(read(found, span), read(best, span), if_empty, span))
    }

    /// Sorts a list that is evaluated already.
    pub(super) fn sort(
        &mut self,
        list: Expr,
        key: Option<&syntax::Expr>,
        reverse: Option<&syntax::Expr>,
        span: Span,
    ) -> Result<Expr> {
        let is_first =
            |key: &&syntax::Expr| reverse.is_some_and(|it| key.span.start < it.span.start);
        let first = key.filter(is_first).map(|key| self.passed_function(key)).transpose()?;
        let reverse = self.or_int(reverse, 0, span).map(|reverse| self.settled(reverse))?;
        let keys = match first.as_ref().or(key).filter(|key| !matches!(key.kind, Syntax::None)) {
            None => constant(Value::NONE, span),
            Some(key) => self.collect(Collection::List, span, |this, add| {
                this.scoped(|this| {
                    let key = &this.passed_function(key)?;
                    let items = this.hidden_variable(list.clone());
                    this.each_value(&items, &mut |this, item, labels| {
                        this.apply(key, vec![item])
                            .and_then(|key| add(this, Item::Value(key), labels))
                    })
                })
            })?,
        };
        Ok(builtin(Builtin::Sort, [list, keys, reverse], span))
    }
}
