//! Statements, and calls that are followed in line.

use super::reader::{Read, Reader};
use super::residual::Node;
use super::state::{Paths, Slot, State, states, valueless};
use super::value::{Abstract, Local, singly};
use crate::ir::{FunctionId, Label, Stmt, StmtKind, Var};
use crate::runtime::Value;

/// Takes what a generator yields.
pub(super) type Sink<'s, 'a> = &'s dyn Fn(&mut Reader<'a>, State, Abstract) -> Read<Vec<State>>;

/// A running function.
#[derive(Clone, Copy)]
pub(super) struct Frame<'s, 'a> {
    pub activation: usize,
    /// Where its variables start among the slots.
    pub base: usize,
    pub sink: Option<Sink<'s, 'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Break(Label),
    Continue(Label),
    Return,
}

pub(super) struct Jump {
    to: (usize, Target),
    pub path: (State, Abstract),
    pub span: crate::ir::Span,
}

impl<'a> Reader<'a> {
    /// Gives the paths that reach the end of the block.
    pub(super) fn execute(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        block: &'a [Stmt],
    ) -> Read<Vec<State>> {
        let mut states = vec![state];
        for statement in block {
            for state in std::mem::take(&mut states) {
                let run = |this: &mut Self| this.statement(frame, state, statement);
                states.extend(self.nested(statement.span, run)?);
            }
        }
        Ok(states)
    }

    fn statement(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        statement: &'a Stmt,
    ) -> Read<Vec<State>> {
        let operand = match &statement.kind {
            StmtKind::If(condition, then, otherwise)
                if otherwise.is_empty()
                    && let Some(making) = self.unless_made(frame, &state, (condition, then))? =>
            {
                return self.statement(frame, state, making);
            }
            StmtKind::If(condition, then, otherwise) => {
                let paths = self.joined(state, |this, state| {
                    let mut ends = Vec::new();
                    for (state, (holds, _)) in this.test(frame, state, condition)? {
                        ends.extend(this.execute(
                            frame,
                            state,
                            if holds { then } else { otherwise },
                        )?);
                    }
                    Ok(valueless(ends))
                });
                return paths.map(states);
            }
            StmtKind::Labelled(label, body) => {
                let run = |this: &mut Self, state| this.execute(frame, state, body);
                return self.until(frame, Target::Break(*label), state, run);
            }
            StmtKind::Loop(label, body) => {
                let run = |this: &mut Self, state| this.while_loop(frame, state, *label, body);
                return self.until(frame, Target::Break(*label), state, run);
            }
            StmtKind::For(label, ..) => {
                let run = |this: &mut Self, state| this.for_loop(frame, state, statement);
                return self.until(frame, Target::Break(*label), state, run);
            }
            StmtKind::Break(label) => {
                return Ok(self.jump(frame, Target::Break(*label), (state, Value::NONE.into())));
            }
            StmtKind::Continue(label) => {
                return Ok(self.jump(frame, Target::Continue(*label), (state, Value::NONE.into())));
            }
            _ => statement.operands().next().expect("the others have one operand"),
        };
        let mut ends = Vec::new();
        for (mut state, value) in self.evaluate(frame, state, operand)? {
            self.span = statement.span;
            match &statement.kind {
                StmtKind::Assign(var, _) => self.assign(frame, &mut state, *var, value)?,
                StmtKind::Unpack { targets, star, .. } => {
                    self.unpack(frame, &mut state, (targets, *star), &value)?;
                }
                StmtKind::Return(_) => {
                    self.jump(frame, Target::Return, (state, value));
                    continue;
                }
                StmtKind::Yield(_) => {
                    ends.extend(frame.sink.expect("only a generator yields")(self, state, value)?);
                    continue;
                }
                StmtKind::Fail(_) => {
                    let message = self.lift(&state, &value)?;
                    self.emit(state.cursor, StmtKind::Fail(self.expr(message)));
                    continue;
                }
                _ => {}
            }
            ends.push(state);
        }
        Ok(ends)
    }

    fn jump(&mut self, frame: Frame, target: Target, path: (State, Abstract)) -> Vec<State> {
        self.jumps.push(Jump { to: (frame.activation, target), path, span: self.span });
        Vec::new()
    }

    /// The paths that `run` gives, with those that it sends to `target`.
    fn landing(
        &mut self,
        to: (usize, Target),
        state: State,
        run: impl FnOnce(&mut Self, State) -> Read<Vec<State>>,
    ) -> Read<Paths> {
        self.joined(state, |this, state| {
            let earlier = this.jumps.len();
            let mut paths = valueless(run(this, state)?);
            paths.extend(this.jumps.extract_if(earlier.., |it| it.to == to).map(|it| it.path));
            Ok(paths)
        })
    }

    pub(super) fn until(
        &mut self,
        frame: Frame,
        target: Target,
        state: State,
        run: impl FnOnce(&mut Self, State) -> Read<Vec<State>>,
    ) -> Read<Vec<State>> {
        self.landing((frame.activation, target), state, run).map(states)
    }

    /// Runs a function's body. A generator needs a sink.
    pub(super) fn inline(
        &mut self,
        state: State,
        id: FunctionId,
        arguments: Vec<Abstract>,
        sink: Option<Sink<'_, 'a>>,
    ) -> Read<Paths> {
        let (function, base) = (self.rules.program.function(id), state.slots.len());
        let frame = Frame { activation: self.number(), base, sink };
        self.landing((frame.activation, Target::Return), state, |this, mut state| {
            for var in (0..function.variables.len()).map(Var) {
                let home = this.homes.entry((base, id, var));
                let home = *home.or_insert_with(|| this.residual.variable());
                state.slots.push(Slot { variable: (id, var), home, value: Abstract::Unset });
            }
            for (index, argument) in arguments.into_iter().enumerate() {
                this.assign(frame, &mut state, Var(index), argument)?;
            }
            this.execute(frame, state, &function.body)
        })
    }

    pub(super) fn assign(
        &mut self,
        frame: Frame,
        state: &mut State,
        var: Var,
        mut value: Abstract,
    ) -> Read<()> {
        let Slot { variable, home, .. } = state.slots[frame.base + var.0];
        if matches!(value, Abstract::Items(..))
            && self.flat.contains(&variable)
            && self.is_local(state, &value)
        {
            value = self.lift(state, &value)?.into();
        }
        if let Abstract::Local(local) = &mut value {
            self.emit(state.cursor, StmtKind::Assign(home, self.expr(*local)));
            if let Local::Computed(var, _) = local {
                *var = home;
            }
        }
        if let (Some(round), Abstract::Local(Local::Item(0))) = (&mut self.round, &value) {
            round.holders.push(frame.base + var.0);
        }
        state.slots[frame.base + var.0].value = value;
        Ok(())
    }

    fn unpack(
        &mut self,
        frame: Frame,
        state: &mut State,
        (targets, star): (&[Var], Option<usize>),
        value: &Abstract,
    ) -> Read<()> {
        let items = self.items_of(state, value).and_then(|(_, segments)| singly(&segments));
        let items = match items.filter(|items| items.len() == targets.len() && star.is_none()) {
            Some(items) => items,
            None => {
                let value = self.lift(state, value)?;
                let (targets, items): (_, Vec<_>) =
                    targets.iter().map(|_| self.temporary()).unzip();
                self.emit(
                    state.cursor,
                    StmtKind::Unpack { targets, star, value: self.expr(value) },
                );
                items.into_iter().map(Abstract::Local).collect()
            }
        };
        targets.iter().zip(items).try_for_each(|(&var, item)| self.assign(frame, state, var, item))
    }

    /// The paths on which a value is true and false.
    pub(super) fn branch(&mut self, state: State, value: &Abstract) -> Read<Paths<bool>> {
        if let Some(truth) = self.truth(&state, value)? {
            return Ok(vec![(state, truth)]);
        }
        let condition = self.lift(&state, value)?;
        let blocks = [self.inner_block(state.cursor)?, self.inner_block(state.cursor)?];
        self.residual.push(state.cursor, Node::If(self.expr(condition), blocks));
        Ok(vec![(state.at(blocks[0]), true), (state.at(blocks[1]), false)])
    }
}
