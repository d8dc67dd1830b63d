//! Lists that a loop of unknown length appends to, and that are then yielded as the moves.
//!
//! The order of moves does not matter, so each append is kept in the trace as a `yield` would be,
//! with its guard, its loop variables and the list's number. Such a list may be read only by a loop to
//! which the order of its items makes no difference.

use winnable_core::{Attempt, Stop};
use winnable_rules::ir::{BinaryOp, Builtin, Expr, ExprKind, PythonMethod, StmtKind};
use winnable_rules::runtime::Tag;

use super::iteration::Sink;
use super::operation::Operation;
use super::{Case, Symbolic, Translator, Yielded, untranslatable};
use crate::logic::Formula;

impl Sink<'_> {
    /// Whether it does nothing but pass each item on as a move.
    fn is_moves(&self) -> bool {
        let Self::Body { frame, var, body: [only], .. } = self else {
            return matches!(self, Self::Moves);
        };
        let passes_on = matches!(&only.kind, StmtKind::Yield(item) if matches!(item.kind, ExprKind::Var(v) if v == *var));
        passes_on && frame.sink.as_ref().is_some_and(|sink| sink.is_moves())
    }

    /// Whether it does nothing but make a move of each item, with no effect on the next.
    fn makes_moves(&self) -> bool {
        let Self::Body { frame, body: [only], .. } = self else {
            return matches!(self, Self::Moves);
        };
        matches!(&only.kind, StmtKind::Yield(value) if is_pure(value))
            && frame.sink.as_ref().is_some_and(|sink| sink.makes_moves())
    }

    /// Marks the loop variables as lost, since no appended item is the last.
    fn forget(&self, translator: &mut Translator) {
        if let Self::Body { frame, var, .. } = self {
            translator.assign(frame, *var, Case::Lost.into());
            frame.sink.iter().for_each(|sink| sink.forget(translator));
        }
    }
}

impl<'a> Translator<'a> {
    /// Adds a value to a numbered list, or with `None` to the moves, where `guard` holds on this path.
    pub(super) fn append_move(&mut self, list: Option<usize>, guard: &Formula, value: Symbolic) {
        let guard = self.here().and(guard);
        self.trace.yields.push(Yielded { guard, rounds: Vec::new(), value, span: self.span, list });
    }

    /// Adds what a list holds, whether or not its length is known.
    pub(super) fn append_all(
        &mut self,
        contents: &Case,
        guard: &Formula,
        into: Option<usize>,
    ) -> Attempt<()> {
        match (contents, self.sequence(contents)) {
            (_, Some(items)) => {
                items.into_iter().for_each(|item| self.append_move(into, guard, item))
            }
            // Inside a loop, the trace does not yet say which rounds have been run.
            (&Case::Appended(list), _) if self.open_loops == 0 => {
                let guard = self.here().and(guard);
                let entries = self.trace.yields.iter().filter(|entry| entry.list == Some(list));
                let copy = |entry: &Yielded| Yielded {
                    guard: entry.guard.and(&guard),
                    list: into,
                    ..entry.clone()
                };
                self.trace.yields.extend(entries.map(copy).collect::<Vec<_>>());
            }
            _ => return Err(too_long()),
        }
        Ok(())
    }

    pub(super) fn deliver_appended(&mut self, list: &Case, sink: &Sink<'a>) -> Attempt<()> {
        match *list {
            _ if sink.is_moves() => self.append_all(list, &true.into(), None)?,
            Case::Appended(list) if self.open_loops == 0 && sink.makes_moves() => {
                self.deliver_entries(list, sink)?
            }
            Case::Appended(list) if self.open_loops == 0 && matches!(sink, Sink::Body { .. }) => {
                return self.loop_over_entries(list, sink);
            }
            _ => return Err(too_long()),
        }
        sink.forget(self);
        Ok(())
    }

    /// Makes a move of each append, under its guard and with its loop variables.
    fn deliver_entries(&mut self, list: usize, sink: &Sink<'a>) -> Attempt<()> {
        let (entries, before) = (self.entries(list)?, self.path.clone());
        for Yielded { guard, rounds, value, span, .. } in entries {
            self.path.condition = before.condition.and(&guard);
            let first = self.trace.yields.len();
            let delivered = self.deliver(sink, value);
            self.absorb(delivered)?;
            for made in &mut self.trace.yields[first..] {
                (made.rounds, made.span) = (rounds.clone(), span);
            }
            self.path = before.clone();
        }
        Ok(())
    }

    /// Runs any other loop's body on each append.
    fn loop_over_entries(&mut self, list: usize, sink: &Sink<'a>) -> Attempt<()> {
        let entries = self.entries(list)?;
        let items: Vec<_> =
            entries.iter().map(|it| (it.guard.clone(), &it.rounds[..], &it.value)).collect();
        // Two loops over the list at once would share its loop variables.
        self.open_loops += 1;
        let delivered = self.deliver_in_any_order(&items, sink);
        self.open_loops -= 1;
        delivered?;
        if self.entries(list)?.len() == entries.len() { Ok(()) } else { Err(too_long()) }
    }

    /// The appends to a list. None may hold an object, as those of a loop's round are gone.
    fn entries(&self, list: usize) -> Attempt<Vec<Yielded>> {
        let entries = self.trace.yields.iter().filter(|entry| entry.list == Some(list));
        let plain = |entry: &Yielded| (!entry.value.holds_object()).then(|| entry.clone());
        entries.map(plain).collect::<Option<_>>().ok_or_else(too_long)
    }

    /// `append`, `extend` and `+=`.
    pub(super) fn grow_list(
        &mut self,
        list: usize,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<()> {
        match operation {
            Operation::Method(PythonMethod::Append) => {
                self.append_move(Some(list), &true.into(), operands[1].clone().into())
            }
            Operation::Method(PythonMethod::Extend) | Operation::InPlace(BinaryOp::Add) => {
                self.append_all(&operands[1], &true.into(), Some(list))?
            }
            _ => return Err(too_long()),
        }
        Ok(())
    }

    /// The sum of two lists, of which one has an unknown length.
    pub(super) fn join_appended(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        if !operands.iter().any(|case| matches!(case, Case::Appended(_))) {
            return Ok(None);
        }
        let is_list = |case: &Case| matches!(case, Case::Appended(_) | Case::Items(Tag::List, _));
        if operation != Operation::Binary(BinaryOp::Add) || !operands.iter().all(is_list) {
            return Err(too_long());
        }
        let sum = self.activation();
        operands.iter().try_for_each(|part| self.append_all(part, &true.into(), Some(sum)))?;
        Ok(Some(self.allocate(Case::Appended(sum).into())))
    }
}

fn is_pure(expr: &Expr) -> bool {
    use ExprKind::{Binary, Const, Global, If, MaybeUnbound, Tuple, Unary, Var};
    let is_allowed = match expr.kind {
        ExprKind::Builtin(builtin, _) => {
            matches!(builtin, Builtin::HasTag | Builtin::Again | Builtin::Named)
        }
        _ => matches!(
            expr.kind,
            Const(_)
                | Var(_)
                | MaybeUnbound(_)
                | Global(_)
                | Unary(..)
                | Binary(..)
                | If(_)
                | Tuple(_)
        ),
    };
    is_allowed && expr.operands().iter().all(is_pure)
}

fn too_long() -> Stop {
    untranslatable("this use of a list whose length depends on the position")
}
