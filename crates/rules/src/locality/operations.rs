//! Operations on evaluated operands: followed here if they touch the other items or the index, and
//! otherwise left to the residual program.

use winnable_core::Stop;

use super::expressions::is_empty_tuple;
use super::reader::{Halt, Lesson, READS_OTHERS, Read, Reader, UNFOLLOWED, Use};
use super::state::{Paths, State};
use super::value::{Abstract, Local, Object, Operation, Origin, Segment, singly};
use crate::ir::{BinaryOp, Builtin, FunctionId, FunctionKind, PythonMethod, UnaryOp};
use crate::runtime::{Tag, Value};

impl Reader<'_> {
    pub(super) fn operate(
        &mut self,
        mut state: State,
        operation: Operation,
        mut operands: Vec<Abstract>,
        origin: Origin,
    ) -> Read<Paths> {
        use Builtin::{ToList, ToSet, ToTuple};
        if let Operation::Call(function) = operation {
            return self.call(state, function, operands);
        }
        let drains = matches!(
            operation,
            Operation::Builtin(ToList | ToTuple | ToSet)
                | Operation::Method(PythonMethod::Extend | PythonMethod::Join)
        );
        if drains && let Some(last) = operands.pop_if(|last| is_iterator(&state, last)) {
            let mut paths = Vec::new();
            // The list that is drained into has an origin of its own.
            for (state, list) in self.drain(state, &last, origin + 1)? {
                let operands = [&operands[..], &[list]].concat();
                paths.extend(self.operate(state, operation, operands, origin)?);
            }
            return Ok(paths);
        }
        let are_local = operands.iter().all(|operand| self.is_local(&state, operand));
        let followed = match self.follow(&mut state, operation, &operands, origin) {
            Err(Halt::Stop(Stop::Declined(_))) if are_local => None,
            followed => followed?,
        };
        let value = match followed {
            Some(value) => value,
            None if are_local => self.apply(&state, operation, &operands)?.into(),
            None => self.defer(&state, operation, &operands)?,
        };
        Ok(vec![(state, value)])
    }

    /// `None` if the operation is not one that is followed.
    fn follow(
        &mut self,
        state: &mut State,
        operation: Operation,
        operands: &[Abstract],
        origin: Origin,
    ) -> Read<Option<Abstract>> {
        let singles = || operands.iter().cloned().map(Segment::One).collect();
        Ok(Some(match (operation, operands) {
            (
                Operation::Builtin(to @ (Builtin::ToSet | Builtin::ToList)),
                [Abstract::Local(Local::Const(from))],
            ) if is_empty_tuple(*from) => {
                let new = if to == Builtin::ToSet { Builtin::NewSet } else { Builtin::NewList };
                return self.follow(state, Operation::Builtin(new), &[], origin);
            }
            (Operation::Tuple, _) => Abstract::Items(Tag::Tuple, singles()),
            (Operation::Builtin(Builtin::NewList), _) => self.new_list(state, origin, singles())?,
            (Operation::Builtin(Builtin::NewSet), []) => match self.containers.get(&origin) {
                None => self.allocate(state, Object::Set { origin, has_item: false }),
                Some(Use::Moves) => self.allocate(state, Object::Moves),
                Some(Use::Made) => self.allocate(state, Object::Made),
                Some(Use::Local) => return Ok(None),
            },
            _ if operands.iter().all(|it| matches!(it, Abstract::Local(_))) => return Ok(None),
            (Operation::Builtin(Builtin::Range), _) => Abstract::Range(operands.to_vec()),
            (Operation::Builtin(Builtin::Iter), [items]) if is_iterator(state, items) => {
                items.clone()
            }
            (Operation::Builtin(Builtin::Iter), [items]) if !self.is_local(state, items) => {
                self.allocate(state, Object::Iterator(items.clone()))
            }
            (Operation::Unary(UnaryOp::Not), [value]) => {
                return Ok(self.truth(state, value)?.map(|truth| Value::bool(!truth).into()));
            }
            _ if let Some(value) = self.on_offsets(operation, operands)? => value,
            _ if let Some(value) = self.on_repeats(state, operation, operands)? => value,
            _ if let Some(value) = self.on_list(state, operation, operands)? => value,
            _ => return self.on_sequence(state, operation, operands, origin),
        }))
    }

    fn call(&mut self, mut state: State, id: FunctionId, arguments: Vec<Abstract>) -> Read<Paths> {
        // Where the window is the whole sequence, a position is local too.
        let is_whole = self.round.as_ref().is_some_and(|round| round.extent.is_whole());
        let is_local = |it: &Abstract| match is_whole {
            true => matches!(it, Abstract::Local(_)),
            false => self.is_local(&state, it),
        };
        let value = if arguments.iter().all(is_local) {
            self.apply(&state, Operation::Call(id), &arguments)?.into()
        } else if self.rules.program.function(id).kind == FunctionKind::Generator {
            self.allocate(&mut state, Object::Generator(id, arguments))
        } else if self.machine.was_cached_at_top_level(id) {
            return self.decline(UNFOLLOWED);
        } else {
            let is_cached = self.rules.program.function(id).kind == FunctionKind::Cached;
            let paths = self.inline(state, id, arguments, None)?;
            // Such a result is shared, and a change to it is an error.
            let is_shared = |(state, value): &(State, Abstract)| matches!(state.object(value), Some(object) if *object != Object::Moves);
            return if is_cached && paths.iter().any(is_shared) {
                self.decline(UNFOLLOWED)
            } else {
                Ok(paths)
            };
        };
        Ok(vec![(state, value)])
    }

    /// A new list of an iterator's items.
    fn drain(&mut self, mut state: State, iterator: &Abstract, origin: Origin) -> Read<Paths> {
        match state.use_up(iterator) {
            Some(Object::Generator(id, arguments)) => {
                let list = self.new_list(&mut state, origin, Vec::new())?;
                let append = |this: &mut Self, state, item| {
                    let append = Operation::Method(PythonMethod::Append);
                    this.operate(state, append, vec![list.clone(), item], origin)
                        .map(super::state::states)
                };
                let paths = self.inline(state, id, arguments, Some(&append))?;
                Ok(paths.into_iter().map(|(state, _)| (state, list.clone())).collect())
            }
            Some(Object::Iterator(items)) => Ok(vec![(state, items)]),
            _ => unreachable!("the caller has an iterator"),
        }
    }

    /// Whether the residual program could hold it.
    pub(super) fn is_local(&self, state: &State, value: &Abstract) -> bool {
        self.is_local_within(state, value, 0)
    }

    pub(super) fn are_local(&self, state: &State, segments: &[Segment]) -> bool {
        self.is_local(state, &Abstract::Items(Tag::Tuple, segments.to_vec()))
    }

    fn is_local_within(&self, state: &State, value: &Abstract, depth: usize) -> bool {
        let inner = |value| depth < DEEPEST_VALUE && self.is_local_within(state, value, depth + 1);
        match (value, state.object(value)) {
            (Abstract::Local(_), _) | (_, Some(Object::Set { .. })) => true,
            (Abstract::Items(_, segments), _) | (_, Some(Object::List(_, segments))) => {
                segments.iter().all(|segment| match segment {
                    Segment::One(value) => inner(value),
                    other => matches!(other, Segment::Many(_)),
                })
            }
            (Abstract::Range(operands) | Abstract::Deferred(_, operands), _) => {
                operands.iter().all(inner)
            }
            _ => false,
        }
    }

    /// Has the residual program build the value.
    pub(super) fn lift(&mut self, state: &State, value: &Abstract) -> Read<Local> {
        if !self.is_local(state, value) {
            return self.decline(READS_OTHERS);
        }
        match (value, state.object(value)) {
            (Abstract::Local(local), _) => Ok(*local),
            (_, Some(Object::List(origin, _) | Object::Set { origin, .. })) => {
                self.again(Lesson::Container(*origin, Use::Local))
            }
            (Abstract::Range(bounds), _) => {
                self.apply(state, Operation::Builtin(Builtin::Range), bounds)
            }
            (Abstract::Deferred(operation, operands), _) => self.apply(state, *operation, operands),
            (Abstract::Items(Tag::Str, segments), _) => {
                let letters = self.lift_items(state, segments)?.into();
                self.apply(
                    state,
                    Operation::Method(PythonMethod::Join),
                    &[EMPTY_TEXT.into(), letters],
                )
            }
            (Abstract::Items(Tag::List, segments), _) => {
                let items = self.lift_items(state, segments)?.into();
                self.apply(state, Operation::Builtin(Builtin::ToList), &[items])
            }
            (Abstract::Items(Tag::Tuple, segments), _) => self.lift_items(state, segments),
            _ => self.decline(UNFOLLOWED),
        }
    }

    /// A tuple of items that are local.
    pub(super) fn lift_items(&mut self, state: &State, segments: &[Segment]) -> Read<Local> {
        match (singly(segments), segments) {
            (Some(items), _) => self.apply(state, Operation::Tuple, &items),
            (_, [Segment::Many(items)]) => Ok(*items),
            (_, [_]) => self.decline(READS_OTHERS),
            _ => {
                let (front, back) = segments.split_at(segments.len() / 2);
                let both = [self.lift_items(state, front)?, self.lift_items(state, back)?];
                self.apply(state, Operation::Binary(BinaryOp::Add), &both.map(Abstract::Local))
            }
        }
    }

    /// Leaves an operation to the residual program.
    pub(super) fn apply(
        &mut self,
        state: &State,
        operation: Operation,
        operands: &[Abstract],
    ) -> Read<Local> {
        let locals = operands.iter().map(|it| self.lift(state, it)).collect::<Read<Vec<_>>>()?;
        let operation = match (operation, locals.first()) {
            (Operation::InPlace(op), Some(Local::Item(_))) => Operation::Binary(op),
            _ => operation,
        };
        let known: Vec<_> = locals.iter().map(|&local| self.known(local)).collect();
        let (exprs, constant) = (
            locals.iter().map(|&it| self.expr(it)).collect::<Vec<_>>(),
            self.fold(operation, &known),
        );
        let result = self.compute_known(state, operation.on(exprs, self.span), constant);
        let (Operation::Binary(op) | Operation::InPlace(op), Local::Computed(_, symbol)) =
            (operation, result)
        else {
            return Ok(result);
        };
        // Only numbers can be both added and subtracted, so one undoes the other.
        if let Local::Computed(_, changed) = locals[0]
            && let Some(&(original, earlier, by)) = self.changes.get(&changed)
            && matches!(
                (earlier, op),
                (BinaryOp::Add, BinaryOp::Sub) | (BinaryOp::Sub, BinaryOp::Add)
            )
            && by == locals[1].identity()
            && matches!(original, Local::Item(_))
        {
            return Ok(original);
        }
        self.changes.insert(symbol, (locals[0], op, locals[1].identity()));
        Ok(result)
    }

    /// Puts off making text from the index, which cannot fail at just some indices.
    fn defer(
        &mut self,
        state: &State,
        operation: Operation,
        operands: &[Abstract],
    ) -> Read<Abstract> {
        use Builtin::{Format, Repr, ToStr};
        let is_text = |it: &Abstract| self.known_value(it).is_some_and(|it| it.tag == Tag::Str);
        let is_index = |it: &Abstract| {
            matches!(it, Abstract::Offset(_) | Abstract::RoundIndex(_) | Abstract::Deferred(..))
        };
        let is_harmless = match operation {
            Operation::Builtin(ToStr | Repr | Format) => true,
            Operation::Binary(BinaryOp::Add | BinaryOp::Sub) => operands.iter().any(is_index),
            Operation::Binary(BinaryOp::Mod)
            | Operation::Method(PythonMethod::Join | PythonMethod::Format) => is_text(&operands[0]),
            _ => false,
        };
        if !is_harmless {
            return self.decline(READS_OTHERS);
        }
        let operands = operands.iter().map(|operand| self.shown(state, operand));
        Ok(Abstract::Deferred(operation, operands.collect::<Read<_>>()?))
    }

    pub(super) fn allocate(&mut self, state: &mut State, object: Object) -> Abstract {
        let id = self.number();
        state.objects.insert(id, object);
        Abstract::Object(id)
    }
}

/// A list may hold itself.
pub(super) const DEEPEST_VALUE: usize = 6;

pub(super) const EMPTY_TEXT: Value = Value { tag: Tag::Str, word: 0 };

fn is_iterator(state: &State, value: &Abstract) -> bool {
    matches!(state.object(value), Some(Object::Iterator(_) | Object::Generator(..)))
}

impl State {
    pub fn object(&self, value: &Abstract) -> Option<&Object> {
        if let Abstract::Object(id) = value { self.objects.get(id) } else { None }
    }

    /// Takes an iterator, which can be gone through only once.
    pub fn use_up(&mut self, value: &Abstract) -> Option<Object> {
        match value {
            Abstract::Object(id) if is_iterator(self, value) => {
                self.objects.insert(*id, Object::Lost)
            }
            _ => None,
        }
    }
}
