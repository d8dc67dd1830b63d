//! Statements and calls.

use std::rc::Rc;

use winnable_core::Attempt;
use winnable_rules::ir::{FunctionId, FunctionKind, Label, Stmt, StmtKind, Var};
use winnable_rules::runtime::{Tag, Value};

use super::iteration::Sink;
use super::path::Target;
use super::summary::Loop;
use super::{Case, Symbolic, Translator, fault, untranslatable};

/// Unrolled loops and inlined calls may run this many statements for one kind of position.
const MOST_STATEMENTS: usize = 60_000;

const DEEPEST_CALL: usize = 16;

/// A helper that runs longer than this on constants is taken to be endless.
const LONGEST_CALL: u64 = 1 << 30;

/// A running function.
#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub activation: usize,
    /// Where its variables start among the path's.
    base: usize,
    /// What takes its yields.
    pub sink: Option<Rc<Sink<'a>>>,
}

impl<'a> Translator<'a> {
    pub(super) fn is_too_long(&self) -> bool {
        self.statements > MOST_STATEMENTS
    }

    pub(super) fn execute(&mut self, frame: &Frame<'a>, block: &'a [Stmt]) -> Attempt<()> {
        for statement in block {
            if self.path.has_ended() {
                break;
            }
            self.space.work.spend(100)?;
            self.statements += 1;
            self.span = statement.span;
            let result = self.nest(|this| this.statement(frame, statement));
            self.absorb(result)?;
        }
        Ok(())
    }

    fn statement(&mut self, frame: &Frame<'a>, statement: &'a Stmt) -> Attempt<()> {
        if self.is_too_long() {
            return Err(untranslatable("so many steps"));
        }
        match &statement.kind {
            StmtKind::Assign(var, value) => {
                let value = self.evaluate(frame, value)?;
                self.assign(frame, *var, value);
            }
            StmtKind::Unpack { targets, star, value } => {
                let value = self.evaluate(frame, value)?;
                self.with_items(&value, &mut |this, items| {
                    this.unpack(frame, targets, *star, items)
                })?;
            }
            StmtKind::Eval(value) => drop(self.evaluate(frame, value)?),
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.test(frame, condition)?;
                self.branch(&condition, |this, holds| {
                    this.execute(frame, if holds { then } else { otherwise })?;
                    Ok(Symbolic::none())
                })?;
            }
            StmtKind::Loop(label, body) => self.breakable(frame, *label, |this| {
                this.repeat(&Loop::While { frame, label: *label, body }, statement.span)
            })?,
            StmtKind::For(label, streams, body) => {
                self.breakable(frame, *label, |this| this.for_loop(frame, *label, streams, body))?;
            }
            StmtKind::Labelled(label, body) => {
                self.breakable(frame, *label, |this| this.execute(frame, body))?
            }
            StmtKind::Break(label) => {
                self.jump(Target::Break(frame.activation, *label), Symbolic::none())
            }
            StmtKind::Continue(label) => {
                self.jump(Target::Continue(frame.activation, *label), Symbolic::none())
            }
            StmtKind::Return(value) => {
                let value = self.evaluate(frame, value)?;
                self.jump(Target::End(frame.activation), value);
            }
            StmtKind::Yield(value) => {
                let value = self.evaluate(frame, value)?;
                self.span = statement.span;
                self.deliver(frame.sink.as_ref().expect("only a generator yields"), value)?;
            }
            StmtKind::Fail(message) => {
                let message = self.evaluate(frame, message)?;
                self.span = statement.span;
                return Err(match message.only() {
                    Some(&Case::Known(text)) if text.tag == Tag::Str => {
                        fault(&self.machine.heap.text(text))
                    }
                    _ => fault("an assertion does not hold"),
                });
            }
            StmtKind::SetGlobal(..) | StmtKind::Try(..) => {
                unreachable!("no function of the rules has these")
            }
        }
        Ok(())
    }

    fn breakable(
        &mut self,
        frame: &Frame,
        label: Label,
        run: impl FnOnce(&mut Self) -> Attempt<()>,
    ) -> Attempt<()> {
        let join_point = self.join_point();
        let result = run(self);
        self.absorb(result)?;
        self.join_at(join_point, Target::Break(frame.activation, label)).map(drop)
    }

    /// Runs a loop's body once.
    pub(super) fn round(
        &mut self,
        frame: &Frame<'a>,
        label: Label,
        body: &'a [Stmt],
    ) -> Attempt<()> {
        let join_point = self.join_point();
        self.execute(frame, body)?;
        self.join_at(join_point, Target::Continue(frame.activation, label)).map(drop)
    }

    pub(super) fn assign(&mut self, frame: &Frame, var: Var, value: Symbolic) {
        self.path.variables[frame.base + var.0] = value;
    }

    pub(super) fn read(&mut self, frame: &Frame, var: Var) -> Attempt<Symbolic> {
        self.require_followed(self.path.variables[frame.base + var.0].clone())
    }

    pub(super) fn require_followed(&mut self, value: Symbolic) -> Attempt<Symbolic> {
        if value.cases().iter().all(|(_, case)| *case != Case::Lost) {
            return Ok(value);
        }
        self.fork(value.cases().to_vec(), |_, case| match case {
            Case::Lost => Err(untranslatable("this value, which a loop changes or may never set")),
            case => Ok(case.into()),
        })
    }

    fn unpack(
        &mut self,
        frame: &Frame,
        targets: &[Var],
        star: Option<usize>,
        items: &[Symbolic],
    ) -> Attempt<Symbolic> {
        let mut items = items.to_vec();
        if let Some(star) = star.filter(|_| items.len() + 1 >= targets.len()) {
            let rest = items.drain(star..star + items.len() + 1 - targets.len()).collect();
            let rest = self.allocate(Case::Items(Tag::List, rest).into());
            items.insert(star, rest);
        }
        if items.len() != targets.len() {
            return Err(fault("there are too many or too few values to unpack"));
        }
        targets.iter().zip(items).for_each(|(&target, item)| self.assign(frame, target, item));
        Ok(Symbolic::none())
    }

    pub(super) fn call(&mut self, id: FunctionId, arguments: Vec<Symbolic>) -> Attempt<Symbolic> {
        if self.rules.program.function(id).kind == FunctionKind::Generator {
            return Ok(self.allocate(Case::Call(id, arguments.into()).into()));
        }
        if let Some(value) = self.call_on_constants(id, &arguments)? {
            return Ok(value.into());
        }
        if self.machine.was_cached_at_top_level(id) {
            return Err(untranslatable("a result that `@cache` kept from the top level"));
        }
        // The guards of the value need not repeat how control got here.
        let (context, condition) =
            (self.here(), std::mem::replace(&mut self.path.condition, true.into()));
        let outer = std::mem::replace(&mut self.context, context);
        let value = self.inline(id, &arguments, None);
        self.context = outer;
        self.path.condition = condition.and(&self.path.condition);
        let value = value?;
        // A call whose result is remembered is not run, so it changes no list and makes no new one.
        let is_cached = self.rules.program.function(id).kind == FunctionKind::Cached;
        if is_cached && arguments.iter().chain([&value]).any(Symbolic::holds_object) {
            return Err(untranslatable("a list that `@cache` shares between calls"));
        }
        Ok(value)
    }

    /// `None` unless the call takes and gives only values that nothing can change.
    fn call_on_constants(
        &mut self,
        id: FunctionId,
        arguments: &[Symbolic],
    ) -> Attempt<Option<Value>> {
        // A function that is part of a claim may mention the position's value.
        let is_in_rules = self.rules.program.function(id).span.source == 0;
        let values = self.lower_items(arguments)?;
        let Some(values) =
            values.filter(|values| is_in_rules && values.iter().all(|&v| self.is_frozen(v)))
        else {
            return Ok(None);
        };
        let budget = self.space.work.budget();
        match budget.within(LONGEST_CALL, || self.machine.call(id, &values)) {
            Ok(None) => Err(untranslatable("a call that runs so long")),
            Err(limit) if limit.is_limit() => Err(limit.into()),
            result => Ok(result.ok().flatten().filter(|&value| self.is_frozen(value))),
        }
    }

    /// Runs a function's body. A generator needs a sink.
    pub(super) fn inline(
        &mut self,
        id: FunctionId,
        arguments: &[Symbolic],
        sink: Option<Rc<Sink<'a>>>,
    ) -> Attempt<Symbolic> {
        if self.path.has_ended() || (self.call_depth > 2 && !self.is_possible(&true.into())?) {
            self.path.end();
            return Ok(Symbolic::of([]));
        }
        if self.call_depth == DEEPEST_CALL {
            return Err(untranslatable("a recursion whose depth depends on the position"));
        }
        let function = self.rules.program.function(id);
        let (join_point, base, span) = (self.join_point(), self.path.variables.len(), self.span);
        let frame = Frame { activation: self.activation(), base, sink };
        self.path.variables.extend_from_slice(arguments);
        self.path.variables.resize(base + function.variables.len(), Case::Lost.into());
        self.call_depth += 1;
        let result = self.execute(&frame, &function.body);
        self.call_depth -= 1;
        self.span = span;
        result?;
        self.join_at(join_point, Target::End(frame.activation))
    }
}
