//! Iteration. A loop over a `range`, a `zip`, a generator expression or their like becomes plain
//! loops, with no iterator between.

use winnable_core::Result;

use super::assign::Item;
use super::builder::{binary, int, read};
use super::library::Known;
use super::{Lowerer, Meaning};
use crate::ir::{BinaryOp, Expr, Label, Span, StmtKind, Stream, Var};
use crate::syntax::{self, Call, Clause, Collection, ExprKind as Syntax};

/// The loops that an iteration became: leave the outermost to stop, continue the innermost to go on.
#[derive(Clone, Copy)]
pub(super) struct Labels {
    pub outermost: Label,
    pub innermost: Label,
}

/// Emits the body of a loop. It is called exactly once for each iteration that is lowered.
pub(super) type Body<'a, 'l, T = Item> =
    &'a mut dyn FnMut(&mut Lowerer<'l>, T, Labels) -> Result<()>;

impl<'l> Lowerer<'l> {
    pub(super) fn each_value(
        &mut self,
        iterable: &syntax::Expr,
        body: Body<'_, 'l, Expr>,
    ) -> Result<()> {
        self.each(iterable, &mut |this, item, labels| {
            this.whole(item).and_then(|value| body(this, value, labels))
        })
    }

    pub(super) fn each(&mut self, iterable: &syntax::Expr, body: Body<'_, 'l>) -> Result<()> {
        let span = iterable.span;
        if let Syntax::Comprehension(Collection::Generator, item, clauses) = &iterable.kind {
            return self.each_of_comprehension(item, clauses, body);
        }
        match self.known_iterable(iterable)? {
            Some((known @ (Known::Map | Known::Filter), call)) => {
                let comprehension = self.comprehension_for(known, call, span)?;
                return self.each(&comprehension, body);
            }
            Some((Known::Enumerate, call))
                if let Some(items) = call.arguments.first()
                    && self.needs_own_loops(items)? =>
            {
                return self.each_numbered(call, span, body);
            }
            Some((known, call)) if let Some(size) = self.nested_loops(known, call) => {
                return self.each_selection(known, call, size, span, body);
            }
            _ => {}
        }
        let mut streams = Vec::new();
        let item = self.lockstep(iterable, &mut streams)?;
        self.emit_for(streams, span, |this, labels| body(this, item, labels))
    }

    /// Gives `body` one item, outside any loop.
    pub(super) fn once(&mut self, item: &syntax::Expr, body: Body<'_, 'l>) -> Result<()> {
        let (item, unused) = (self.item(item)?, self.label());
        body(self, item, Labels { outermost: unused, innermost: unused })
    }

    pub(super) fn emit_for(
        &mut self,
        streams: Vec<(Var, Stream)>,
        span: Span,
        body: impl FnOnce(&mut Self, Labels) -> Result<()>,
    ) -> Result<()> {
        let label = self.label();
        let labels = Labels { outermost: label, innermost: label };
        let body = self.node(span, |this| this.loop_body(|this| body(this, labels)))?;
        self.emit(StmtKind::For(label, streams, body), span);
        Ok(())
    }

    /// A call of a built-in with no `*` among its arguments.
    pub(super) fn known_iterable<'e>(
        &self,
        iterable: &'e syntax::Expr,
    ) -> Result<Option<(Known, &'e Call)>> {
        let Syntax::Call(call) = &iterable.kind else { return Ok(None) };
        Ok(match self.meaning(&call.callee)? {
            Some(Meaning::Known(known)) if !call.has_star() => Some((known, call)),
            _ => None,
        })
    }

    /// Whether a loop over it avoids making an iterator.
    pub(super) fn is_fused(&self, iterable: &syntax::Expr) -> Result<bool> {
        let in_lockstep = matches!(
            self.known_iterable(iterable)?,
            Some((Known::Range | Known::Zip | Known::Enumerate | Known::Reversed, _))
        );
        Ok(in_lockstep || self.needs_own_loops(iterable)?)
    }

    fn needs_own_loops(&self, iterable: &syntax::Expr) -> Result<bool> {
        Ok(match self.known_iterable(iterable)? {
            Some((known, call)) => {
                matches!(known, Known::Map | Known::Filter)
                    || self.nested_loops(known, call).is_some()
            }
            None => matches!(iterable.kind, Syntax::Comprehension(Collection::Generator, ..)),
        })
    }

    /// Adds the streams that one loop draws from together, and returns the item that they make.
    fn lockstep(
        &mut self,
        iterable: &syntax::Expr,
        streams: &mut Vec<(Var, Stream)>,
    ) -> Result<Item> {
        let span = iterable.span;
        let stream = match self.known_iterable(iterable)? {
            Some((Known::Range, call)) => Stream::Range(Box::new(self.range_bounds(call, span)?)),
            Some((Known::Count, call)) if call.arguments.len() < 2 && call.keywords.is_empty() => {
                Stream::Count(self.or_int(call.arguments.first(), 0, span)?)
            }
            Some((Known::Reversed, call)) => {
                let ([sequence], []) = self.exact_arguments("reversed", call, [], span)?;
                Stream::Reversed(self.expr(sequence)?)
            }
            Some((Known::Zip, call)) if !call.arguments.is_empty() && call.is_plain_zip() => {
                let parts = call.arguments.iter().map(|part| self.lockstep(part, streams));
                return Ok(Item::Parts(parts.collect::<Result<_>>()?, span));
            }
            Some((Known::Enumerate, call)) => {
                let (items, first) = self.enumerate_arguments(call, span)?;
                let (item, number) = (self.lockstep(items, streams)?, self.variable(""));
                streams.push((number, Stream::Count(self.or_int(first, 0, span)?)));
                return Ok(Item::Parts(vec![Item::Value(read(number, span)), item], span));
            }
            _ => Stream::Each(self.expr(iterable)?),
        };
        let item = self.variable("");
        streams.push((item, stream));
        Ok(Item::Value(read(item, span)))
    }

    pub(super) fn or_int(
        &mut self,
        given: Option<&syntax::Expr>,
        otherwise: i64,
        span: Span,
    ) -> Result<Expr> {
        given.map_or(Ok(int(otherwise, span)), |given| self.expr(given))
    }

    pub(super) fn range_bounds(&mut self, call: &Call, span: Span) -> Result<[Expr; 3]> {
        self.check_arguments("range", call, 1..=3, &[], span)?;
        Ok(match &call.arguments[..] {
            [stop] => [int(0, span), self.expr(stop)?, int(1, span)],
            bounds => [
                self.expr(&bounds[0])?,
                self.expr(&bounds[1])?,
                self.or_int(bounds.get(2), 1, span)?,
            ],
        })
    }

    pub(super) fn enumerate_arguments<'e>(
        &self,
        call: &'e Call,
        span: Span,
    ) -> Result<(&'e syntax::Expr, Option<&'e syntax::Expr>)> {
        self.check_arguments(
            "enumerate",
            call,
            1..=2 - call.keywords.len().min(1),
            &["start"],
            span,
        )?;
        Ok((&call.arguments[0], call.arguments.get(1).or(call.keyword("start"))))
    }

    fn each_numbered(&mut self, call: &Call, span: Span, body: Body<'_, 'l>) -> Result<()> {
        let call = &self.in_order(Known::Enumerate, call)?;
        let (items, first) = self.enumerate_arguments(call, span)?;
        let before_first = binary(BinaryOp::Sub, self.or_int(first, 0, span)?, int(1, span), span);
        let number = self.temporary(before_first);
        self.each(items, &mut |this, item, labels| {
            this.set(number, binary(BinaryOp::Add, read(number, span), int(1, span), span));
            body(this, Item::Parts(vec![Item::Value(read(number, span)), item], span), labels)
        })
    }

    /// The comprehension's variables are its own, so `body` is lowered with their scope set aside.
    pub(super) fn each_of_comprehension(
        &mut self,
        item: &syntax::Expr,
        clauses: &[Clause],
        body: Body<'_, 'l>,
    ) -> Result<()> {
        self.scopes.push(Default::default());
        self.declare_variables(
            &clauses.iter().flat_map(|clause| clause.target.target_names()).collect::<Vec<_>>(),
        );
        let own = self.scopes.pop().unwrap_or_default();
        self.each(&clauses[0].iterable, &mut |this, first, outer| {
            this.scopes.push(own.clone());
            let lowered = this.clauses(clauses, first, outer, &mut |this, (), labels| {
                let item = this.item(item)?;
                let own = this.scopes.pop();
                let lowered = body(this, item, labels);
                this.scopes.extend(own);
                lowered
            });
            this.scopes.pop();
            lowered
        })
    }

    /// Binds the first clause's item, tests its conditions, and loops over the later clauses.
    fn clauses(
        &mut self,
        clauses: &[Clause],
        item: Item,
        labels: Labels,
        body: Body<'_, 'l, ()>,
    ) -> Result<()> {
        self.assign(&clauses[0].target, item)?;
        self.when(&clauses[0].conditions, &mut |this| match clauses.get(1) {
            None => body(this, (), labels),
            Some(next) => this.each(&next.iterable, &mut |this, item, inner| {
                this.clauses(
                    &clauses[1..],
                    item,
                    Labels { outermost: labels.outermost, ..inner },
                    body,
                )
            }),
        })
    }

    fn when(
        &mut self,
        conditions: &[syntax::Expr],
        then: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((first, rest)) = conditions.split_first() else { return then(self) };
        let condition = self.expr(first)?;
        self.emit_if(condition, |this| this.when(rest, then))
    }

    /// `map(f, xs)` is `(f(x) for x in xs)`, and `filter(f, xs)` is `(x for x in xs if f(x))`.
    pub(super) fn comprehension_for(
        &mut self,
        known: Known,
        call: &Call,
        span: Span,
    ) -> Result<syntax::Expr> {
        let (name, counts) =
            if known == Known::Map { ("map", 2..=usize::MAX) } else { ("filter", 2..=2) };
        self.check_arguments(name, call, counts, &[], span)?;
        let call = &*self.with_lambdas(call)?;
        let (function, iterables) =
            (self.passed_function(&call.arguments[0])?, &call.arguments[1..]);
        let names: Vec<_> = (0..iterables.len())
            .map(|index| syntax::Expr::name(&format!("item%{index}"), span))
            .collect();
        let (target, iterable) = match iterables {
            [only] => (names[0].clone(), only.clone()),
            _ => (
                syntax::Expr { kind: Syntax::Display(Collection::Tuple, names.clone()), span },
                syntax::Expr::call(syntax::Expr::name("%zip", span), iterables.to_vec(), span),
            ),
        };
        let applied = syntax::Expr::call(function.clone(), names, function.span);
        let (item, conditions) = match (known, &function.kind) {
            (Known::Map, _) => (applied, Vec::new()),
            (_, Syntax::None) => (target.clone(), vec![target.clone()]),
            _ => (target.clone(), vec![applied]),
        };
        Ok(syntax::Expr {
            kind: Syntax::Comprehension(
                Collection::Generator,
                Box::new(item),
                vec![Clause { target, iterable, conditions }],
            ),
            span,
        })
    }
}
