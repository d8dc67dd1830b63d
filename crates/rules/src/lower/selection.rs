//! `product` and `combinations` of a size that the source shows, as nested loops.

use winnable_core::Result;

use super::Lowerer;
use super::assign::Item;
use super::builder::{binary, builtin, int, read};
use super::iterate::{Body, Labels};
use super::library::Known;
use crate::ir::{BinaryOp, Builtin, Expr, Label, Span, Stream, Var};
use crate::syntax::{self, Call, ExprKind as Syntax};

/// Larger selections are left to the runtime.
const MAX_NESTED_LOOPS: usize = 8;

/// So are those inside this many loops, since every reader of the IR recurses through them all.
const DEEPEST_SELECTION: usize = 32;

/// What one place of a selection ranges over: these ints, or the items at them.
#[derive(Clone)]
struct Pool {
    bounds: [Expr; 3],
    items: Option<Expr>,
}

/// The places chosen by the loops so far.
struct Selection {
    parts: Vec<Item>,
    last: Option<Var>,
    outermost: Option<Label>,
    span: Span,
}

impl<'l> Lowerer<'l> {
    /// How many loops a `product` or a `combinations` is, if its source says.
    pub(super) fn nested_loops(&self, known: Known, call: &Call) -> Option<usize> {
        let literal = |expr: &syntax::Expr| {
            if let Syntax::Int(int) = expr.kind { usize::try_from(int).ok() } else { None }
        };
        let size = match (known, &call.arguments[..], &call.keywords[..]) {
            (Known::Product, pools, []) => pools.len(),
            (Known::Product, pools, [(name, repeat)]) if name.text == "repeat" => {
                pools.len().checked_mul(literal(repeat)?)?
            }
            (
                Known::Selections(Builtin::Combinations | Builtin::CombinationsWithReplacement),
                [_, size],
                [],
            ) => literal(size)?,
            _ => return None,
        };
        let is_shallow = self.function.loop_depth < DEEPEST_SELECTION;
        (is_shallow && (1..=MAX_NESTED_LOOPS).contains(&size)).then_some(size)
    }

    pub(super) fn each_selection(
        &mut self,
        known: Known,
        call: &Call,
        size: usize,
        span: Span,
        body: Body<'_, 'l>,
    ) -> Result<()> {
        let (call, mut pools) = (&self.in_order(known, call)?, Vec::new());
        for pool in if known == Known::Product { &call.arguments[..] } else { &call.arguments[..1] }
        {
            pools.push(match self.known_iterable(pool)? {
                Some((Known::Range, range))
                    if known == Known::Product || range.arguments.len() < 3 =>
                {
                    let bounds =
                        self.range_bounds(range, pool.span)?.map(|bound| self.settled(bound));
                    // Bad bounds are an error even where another pool is empty.
                    if call.arguments.len() > 1 && range.arguments.len() == 3 {
                        self.emit_eval(builtin(Builtin::Range, bounds.clone(), pool.span));
                    }
                    Pool { bounds, items: None }
                }
                _ => {
                    let items = self.tuple_of(pool).map(|items| self.settled(items))?;
                    let len = self.settled(builtin(Builtin::Len, [items.clone()], span));
                    Pool { bounds: [int(0, span), len, int(1, span)], items: Some(items) }
                }
            });
        }
        let gap = match known {
            Known::Selections(kind) => Some(i64::from(kind == Builtin::Combinations)),
            _ => None,
        };
        let pools: Vec<Pool> = pools.into_iter().cycle().take(size).collect();
        self.selection_loops(
            &pools,
            gap,
            Selection { parts: Vec::new(), last: None, outermost: None, span },
            body,
        )
    }

    /// With a `gap`, each index starts that far after the one before it.
    fn selection_loops(
        &mut self,
        pools: &[Pool],
        gap: Option<i64>,
        mut chosen: Selection,
        body: Body<'_, 'l>,
    ) -> Result<()> {
        let (span, index, Pool { mut bounds, items }) =
            (chosen.span, self.variable(""), pools[0].clone());
        if let (Some(gap), Some(last)) = (gap, chosen.last.replace(index)) {
            bounds[0] = binary(BinaryOp::Add, read(last, span), int(gap, span), span);
        }
        self.emit_for(vec![(index, Stream::Range(Box::new(bounds)))], span, |this, labels| {
            let part = items.map_or(read(index, span), |items| {
                this.settled(builtin(Builtin::Index, [items, read(index, span)], span))
            });
            chosen.parts.push(Item::Value(part));
            let outermost = *chosen.outermost.get_or_insert(labels.outermost);
            match &pools[1..] {
                [] => body(this, Item::Parts(chosen.parts, span), Labels { outermost, ..labels }),
                later => this.selection_loops(later, gap, chosen, body),
            }
        })
    }
}
