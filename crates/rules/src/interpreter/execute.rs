//! Statements.
//!
//! A `yield` unwinds to the generator's caller, and each statement on the way out notes in the
//! frame where it was. Resuming follows those points back in, so generators are as lazy as CPython's.

use smallvec::SmallVec;
use winnable_core::{Error, Exception, Result};

use super::{Cursor, Machine};
use crate::ir::{Expr, ExprKind, Label, PythonMethod, Stmt, StmtKind, Stream, Var};
use crate::runtime::{Tag, Value};

/// How a statement ended. A returned or yielded value is in [`Machine::passed`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Break(Label),
    Continue(Label),
    Return,
    Yield,
}

/// One step on the way back to a `yield`.
#[derive(Clone, Copy)]
pub(super) enum ResumePoint {
    Statement(usize),
    Branch(bool),
    Stream(Cursor),
}

impl Machine {
    pub(super) fn execute(&mut self, block: &[Stmt]) -> Result<Flow> {
        let first = match self.frame.resume_points.pop() {
            Some(ResumePoint::Statement(index)) => index,
            _ => 0,
        };
        for (index, statement) in block.iter().enumerate().skip(first) {
            let flow = match &statement.kind {
                StmtKind::Assign(var, value) => {
                    let value = self.evaluate(value)?;
                    self.write(*var, value);
                    continue;
                }
                // The body of every comprehension.
                StmtKind::Eval(Expr {
                    kind: ExprKind::Method(PythonMethod::Append, operands),
                    span,
                }) if let Some(list @ Value { tag: Tag::List, .. }) = self.quick(&operands[0]) => {
                    let item = self.evaluate(&operands[1])?;
                    self.heap.append(list, item).map_err(|error| self.located(error, *span))?;
                    continue;
                }
                StmtKind::Yield(value) => {
                    self.passed = (self.evaluate(value)?, statement.span);
                    self.frame.resume_points.push(ResumePoint::Statement(index + 1));
                    return Ok(Flow::Yield);
                }
                StmtKind::If(condition, then, otherwise) => {
                    let holds = match self.frame.resume_points.pop() {
                        Some(ResumePoint::Branch(holds)) => holds,
                        _ => self.test(condition)?,
                    };
                    let branch = if holds { then } else { otherwise };
                    if branch.is_empty() {
                        continue;
                    }
                    let flow = self.execute(branch)?;
                    if flow == Flow::Yield {
                        self.frame.resume_points.push(ResumePoint::Branch(holds));
                    }
                    flow
                }
                other => self
                    .execute_other(other)
                    .map_err(|error| self.located(error, statement.span))?,
            };
            if flow == Flow::Yield {
                self.frame.resume_points.push(ResumePoint::Statement(index));
            }
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn execute_other(&mut self, statement: &StmtKind) -> Result<Flow> {
        match statement {
            StmtKind::For(label, streams, body) => return self.for_loop(*label, streams, body),
            StmtKind::Loop(label, body) => {
                let base = self.mark();
                loop {
                    if let Some(flow) = self.round(*label, body)? {
                        return Ok(flow);
                    }
                    self.free_garbage_if_due(base, &mut [])?;
                }
            }
            StmtKind::Labelled(label, body) => {
                let flow = self.execute(body)?;
                return Ok(if flow == Flow::Break(*label) { Flow::Next } else { flow });
            }
            StmtKind::Try(body, classes, handler) => return self.attempt(body, classes, handler),
            StmtKind::Break(label) => return Ok(Flow::Break(*label)),
            StmtKind::Continue(label) => return Ok(Flow::Continue(*label)),
            StmtKind::Return(value) => {
                self.passed.0 = self.evaluate(value)?;
                return Ok(Flow::Return);
            }
            StmtKind::Unpack { targets, star, value } => {
                let value = self.evaluate(value)?;
                let cells = self.unpack(value, targets.len(), *star)?;
                for (&target, cell) in targets.iter().zip(cells.cells()) {
                    self.write(target, self.heap.get(cell));
                }
            }
            StmtKind::SetGlobal(index, value) => self.globals[*index] = self.evaluate(value)?,
            StmtKind::Eval(value) => _ = self.evaluate(value)?,
            StmtKind::Fail(message) => {
                let message = self.evaluate(message)?;
                return Err(Error::input(self.heap.text(message)));
            }
            StmtKind::Assign(..) | StmtKind::Yield(_) | StmtKind::If(..) => {
                unreachable!("the caller runs these")
            }
        }
        Ok(Flow::Next)
    }

    fn attempt(&mut self, body: &[Stmt], classes: &[Exception], handler: &[Stmt]) -> Result<Flow> {
        let resumed = self.frame.resume_points.pop();
        let tried = match resumed {
            Some(ResumePoint::Branch(false)) => None,
            _ => match self.execute(body) {
                Err(error) if error.exception().is_some_and(|it| classes.contains(&it)) => None,
                flow => Some(flow?),
            },
        };
        let flow = tried.map_or_else(|| self.execute(handler), Ok)?;
        if flow == Flow::Yield {
            self.frame.resume_points.push(ResumePoint::Branch(tried.is_some()));
        }
        Ok(flow)
    }

    /// Runs a loop's body once. `Some` is how the loop ends.
    #[inline(always)]
    fn round(&mut self, label: Label, body: &[Stmt]) -> Result<Option<Flow>> {
        self.meter.tick(super::STEPS_FOR_A_TICK)?;
        Ok(match self.execute(body)? {
            Flow::Next => None,
            Flow::Continue(target) if target == label => None,
            Flow::Break(target) if target == label => Some(Flow::Next),
            flow => Some(flow),
        })
    }

    fn for_loop(&mut self, label: Label, streams: &[(Var, Stream)], body: &[Stmt]) -> Result<Flow> {
        let mut resuming = !self.frame.resume_points.is_empty();
        let mut cursors = SmallVec::<[Cursor; 2]>::new();
        for (_, stream) in streams {
            cursors.push(match self.frame.resume_points.pop() {
                Some(ResumePoint::Stream(cursor)) => cursor,
                _ => self.open_stream(stream)?,
            });
        }
        let base = self.mark();
        loop {
            if !std::mem::take(&mut resuming) {
                for ((var, _), cursor) in streams.iter().zip(&mut cursors) {
                    let Some(item) = self.next(cursor)? else { return Ok(Flow::Next) };
                    self.write(*var, item);
                }
            }
            if let Some(flow) = self.round(label, body)? {
                if flow == Flow::Yield {
                    self.frame
                        .resume_points
                        .extend(cursors.iter().rev().map(|&cursor| ResumePoint::Stream(cursor)));
                }
                return Ok(flow);
            }
            self.free_garbage_if_due(base, &mut cursors)?;
        }
    }

    fn open_stream(&mut self, stream: &Stream) -> Result<Cursor> {
        match stream {
            Stream::Range(parts) => {
                let bounds = [
                    self.evaluate(&parts[0])?,
                    self.evaluate(&parts[1])?,
                    self.evaluate(&parts[2])?,
                ];
                self.open_range(bounds)
            }
            Stream::Count(first) => self.evaluate(first).and_then(|first| self.open_count(first)),
            Stream::Each(iterable) => self.evaluate(iterable).and_then(|value| self.open(value)),
            Stream::Reversed(sequence) => {
                self.evaluate(sequence).and_then(|value| self.open_reversed(value))
            }
        }
    }
}
