//! Statements that are followed as a whole, as they say something plain in a roundabout way.

use super::loops::{Body, Source};
use super::reader::{Lesson, Read, Reader, Use};
use super::state::State;
use super::statements::{Frame, Target};
use super::value::{Abstract, Object, Offset};
use crate::ir::{CompareOp, Expr, ExprKind, Label, PythonMethod, Stmt, StmtKind, UnaryOp, Var};
use crate::runtime::Value;

impl<'a> Reader<'a> {
    /// `while i < len(items):`, in which each round adds 1 to `i`.
    pub(super) fn counting_loop(
        &mut self,
        frame: Frame<'_, 'a>,
        state: &State,
        (label, block): (Label, &'a [Stmt]),
    ) -> Read<Option<State>> {
        let Some((index, bound)) = counted(label, block).filter(|_| self.round.is_none()) else {
            return Ok(None);
        };
        let (span, first) = (self.span, state.slots[frame.base + index.0].value.clone());
        let aside = state.at(self.residual.block_apart());
        let [(_, bound @ Abstract::Offset(_))] = &self.evaluate(frame, aside, bound)?[..] else {
            return Ok(None);
        };
        // The test is followed in each round too, so a bound that changes is declined there.
        let body: Body<'_, 'a> = &|this, mut state, values| {
            let next = this.offset(&values[0]).map(|index| index.plus(1, Offset::of(1)));
            this.assign(frame, &mut state, index, values[0].clone())?;
            let run = |this: &mut Self, state| this.execute(frame, state, block);
            let ends = this.until(frame, Target::Continue(label), state, run)?;
            this.span = span;
            let is_next = |end: &State| this.offset(&end.slots[frame.base + index.0].value) == next;
            match next.is_some() && ends.iter().all(is_next) {
                true => Ok(ends),
                false => this.decline("this loop does not simply go through the items"),
            }
        };
        self.span = span;
        let range = Source::Range([first, bound.clone(), Value::int(1).into()]);
        let mut end = self.item_loop(state.clone(), &[range], body)?;
        end.slots[frame.base + index.0].value = Abstract::Lost;
        Ok(Some(end))
    }

    /// `if move not in made:`, around nothing but adding it there and making it. A move that is
    /// made twice is still one move, so this gives the statement that makes it.
    pub(super) fn unless_made(
        &mut self,
        frame: Frame,
        state: &State,
        (condition, body): (&Expr, &'a [Stmt]),
    ) -> Read<Option<&'a Stmt>> {
        let ExprKind::Compare(CompareOp::NotIn, both) = &condition.kind else { return Ok(None) };
        let (Some(made), Some(all)) = (variable(&both[0]), variable(&both[1])) else {
            return Ok(None);
        };
        let value = |var: Var| &state.slots[frame.base + var.0].value;
        // Where the window is the whole sequence, a position holds no other items.
        let (object, is_move) =
            (state.object(value(all)), matches!(value(made), Abstract::Items(..)));
        let added_to = |statement: &Stmt| match &statement.kind {
            StmtKind::Eval(Expr {
                kind: ExprKind::Method(PythonMethod::Add | PythonMethod::Append, both),
                ..
            }) if variable(&both[1]) == Some(made) => variable(&both[0]),
            _ => None,
        };
        let (usage, making) = match body {
            [only] if is_move && added_to(only) == Some(all) => (Use::Moves, only),
            [first, second] if is_move && added_to(first) == Some(all) => (Use::Made, second),
            [first, second] if is_move && added_to(second) == Some(all) => (Use::Made, first),
            _ => return Ok(None),
        };
        let list = added_to(making).and_then(|list| state.object(value(list)));
        let is_made = list == Some(&Object::Moves)
            || frame.base == 0
                && matches!(&making.kind, StmtKind::Yield(it) if variable(it) == Some(made));
        match (list.filter(|_| !is_made).or(object), usage) {
            (Some(Object::Moves), Use::Moves) | (Some(Object::Made), Use::Made) if is_made => {
                Ok(Some(making))
            }
            (Some(Object::List(origin, _) | Object::Set { origin, .. }), _)
                if value(made).is_move() && (is_made || list.is_some()) =>
            {
                self.again(Lesson::Container(*origin, if is_made { usage } else { Use::Moves }))
            }
            _ => Ok(None),
        }
    }
}

fn variable(expr: &Expr) -> Option<Var> {
    if let ExprKind::Var(var) = expr.kind { Some(var) } else { None }
}

/// The variable and the bound of a loop that starts as `while variable < bound:` does.
fn counted(label: Label, block: &[Stmt]) -> Option<(Var, &Expr)> {
    fn is_free_of(expr: &Expr, var: Var) -> bool {
        !matches!(
            expr.kind,
            ExprKind::Block(..)
                | ExprKind::Call(..)
                | ExprKind::Method(..)
                | ExprKind::MaybeUnbound(_)
        ) && variable(expr) != Some(var)
            && expr.operands().iter().all(|operand| is_free_of(operand, var))
    }
    let StmtKind::If(ends, leaving, otherwise) = &block.first()?.kind else { return None };
    let ExprKind::Unary(UnaryOp::Not, test) = &ends.kind else { return None };
    let ExprKind::Compare(CompareOp::Lt, both) = &test.kind else { return None };
    let leaves =
        matches!(leaving[..], [Stmt { kind: StmtKind::Break(target), .. }] if target == label);
    let index = variable(&both[0]).filter(|&index| is_free_of(&both[1], index))?;
    (leaves && otherwise.is_empty()).then_some((index, &both[1]))
}
