//! The methods of numbers and sequences, and the choice of the others by their receiver.

use winnable_core::{Error, Result};

use super::Machine;

use crate::ir::{BinaryOp, Builtin, PythonMethod};
use crate::runtime::{Bounds, Run, Tag, Value};

impl Machine {
    /// The receiver is the first argument.
    pub fn method(&mut self, method: PythonMethod, arguments: &[Value]) -> Result<Value> {
        self.tick()?;
        let (receiver, arguments) = (arguments[0], &arguments[1..]);
        let value = match (receiver.tag, method) {
            (Tag::Int | Tag::Bool, PythonMethod::BitCount) => {
                Some(Value::int(receiver.word.unsigned_abs().count_ones().into()))
            }
            (Tag::Int | Tag::Bool, PythonMethod::BitLength) => {
                Some(Value::int((64 - receiver.word.unsigned_abs().leading_zeros()).into()))
            }
            (Tag::Big, PythonMethod::BitCount) => {
                Some(Value::int(self.heap.big(receiver).magnitude().count_ones() as i64))
            }
            (Tag::Big, PythonMethod::BitLength) => {
                Some(Value::int(self.heap.big(receiver).bits() as i64))
            }
            (Tag::Float, PythonMethod::IsInteger) => {
                receiver.as_float().map(|float| Value::bool(float.fract() == 0.0))
            }
            (Tag::Str, PythonMethod::Join) => Some(
                self.items(arguments[0])
                    .and_then(|pieces| self.heap.join(receiver.run(), pieces))?,
            ),
            (Tag::Bytes, PythonMethod::Join) => Some(
                self.items(arguments[0])
                    .and_then(|pieces| self.heap.join_bytes(receiver, pieces))?,
            ),
            (Tag::Bytes, _) => self.heap.bytes_method(method, receiver, arguments)?,
            (Tag::Str, _) => self.heap.string_method(method, receiver, arguments)?,
            (
                Tag::Tuple | Tag::List | Tag::Deque | Tag::Range,
                PythonMethod::Count | PythonMethod::Index,
            ) => self.search(method, receiver, arguments)?,
            (Tag::List, _) => self.list_method(method, receiver, arguments)?,
            (Tag::Deque, _) => self.deque_method(method, receiver, arguments)?,
            (Tag::Set | Tag::FrozenSet | Tag::Keys | Tag::Items, _) => {
                self.set_method(method, receiver, arguments)?
            }
            (Tag::Dict, _) => self.dict_method(method, receiver, arguments)?,
            _ => None,
        };
        value.ok_or_else(|| no_such_method(method, receiver, arguments.len()))
    }

    fn search(
        &mut self,
        method: PythonMethod,
        sequence: Value,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let (cells, item) = (self.items(sequence)?, arguments[0]);
        if method == PythonMethod::Count {
            let (mut rest, mut count) = (cells, 0);
            while let Some(index) = self.heap.position(rest, item)? {
                (rest, count) = (rest.part(index + 1, rest.len), count + 1);
            }
            return Ok((arguments.len() == 1).then_some(Value::int(count)));
        }
        let [start, stop] = [1, 2].map(|index| {
            arguments.get(index).map_or(Value::NONE, |&bound| self.heap.saturated(bound))
        });
        let window =
            self.heap.slice(Value::tuple(cells), Bounds([start, stop, Value::NONE]))?.run();
        let index =
            self.heap.position(window, item)?.ok_or_else(|| self.heap.absent(item, sequence))?;
        Ok(Some(Value::int((window.start - cells.start + index) as i64)))
    }

    fn list_method(
        &mut self,
        method: PythonMethod,
        list: Value,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let heap = &mut self.heap;
        match (method, arguments) {
            (PythonMethod::Append, &[item]) => heap.append(list, item)?,
            (PythonMethod::Extend, &[items]) => _ = self.in_place(BinaryOp::Add, list, items)?,
            (PythonMethod::Insert, &[index, item]) => {
                heap.insert(list, index.int_for("an index")?, item)?
            }
            (PythonMethod::Pop, []) => return heap.pop(list, Value::int(-1)).map(Some),
            (PythonMethod::Pop, &[index]) => return heap.pop(list, index).map(Some),
            (PythonMethod::Remove, &[item]) => {
                let index = heap
                    .position(heap.contents(list), item)?
                    .ok_or_else(|| heap.absent(item, list))?;
                heap.pop(list, Value::int(index as i64))?;
            }
            (PythonMethod::Reverse, _) => heap.reverse(list)?,
            (PythonMethod::Clear, _) => {
                heap.splice(list, 0, heap.contents(list).len, Run::default())?
            }
            (PythonMethod::Copy, _) => return self.builtin(Builtin::ToList, &[list]).map(Some),
            _ => return Ok(None),
        }
        Ok(Some(Value::NONE))
    }

    fn deque_method(
        &mut self,
        method: PythonMethod,
        deque: Value,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        use PythonMethod::*;
        let (heap, at_left) = (&mut self.heap, matches!(method, AppendLeft | ExtendLeft | PopLeft));
        let items = heap.contents(deque);
        match (method, arguments) {
            (Append | AppendLeft, &[item]) => heap.push_end(deque, item, at_left)?,
            (Pop | PopLeft, []) => return heap.pop_end(deque, at_left).map(Some),
            (Extend | ExtendLeft, &[items]) => self.extend_deque(deque, items, at_left)?,
            (Rotate, _) => heap.rotate(
                deque,
                arguments.first().map_or(Ok(1), |steps| steps.int_for("`rotate`"))?,
            )?,
            (Insert, _) if heap.is_full(deque) => return Err(Error::input("this deque is full")),
            (Insert, &[index, item]) => match index.int_for("an index")? {
                index if index >= items.len as i64 => heap.push_end(deque, item, false)?,
                index @ 0.. => heap.edit_deque(deque, index as usize, Some(item))?,
                index => {
                    heap.edit_deque(deque, (index + items.len as i64).max(0) as usize, Some(item))?
                }
            },
            (Remove, &[item]) => {
                let index = heap.position(items, item)?.ok_or_else(|| heap.absent(item, deque))?;
                heap.edit_deque(deque, index, None)?;
            }
            (Reverse | Clear, _) => return self.list_method(method, deque, arguments),
            (Copy, _) => {
                let copy = heap.new_deque(heap.maxlen(deque))?;
                return self.extend_deque(copy, deque, false).map(|()| Some(copy));
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::NONE))
    }

    pub(super) fn extend_deque(&mut self, deque: Value, items: Value, at_left: bool) -> Result<()> {
        let items = if items == deque { Value::tuple(self.copied_items(items)?) } else { items };
        self.drain(items, |this, item| this.heap.push_end(deque, item, at_left))
    }

    /// A method whose arguments were counted only as the call was made.
    pub(super) fn call_method(&mut self, method: PythonMethod, arguments: Run) -> Result<Value> {
        let _copy =
            self.heap.reserve(arguments.len * size_of::<Value>(), "the arguments of a call")?;
        let arguments: Vec<Value> = self.heap.items(arguments).collect();
        match arguments.len().checked_sub(1) {
            Some(count) if method.arguments().contains(&count) => self.method(method, &arguments),
            _ => Err(Error::input(format!(
                "`{}` is given the wrong number of arguments",
                method.name()
            ))),
        }
    }
}

#[cold]
fn no_such_method(method: PythonMethod, receiver: Value, arguments: usize) -> Error {
    use PythonMethod::*;
    let with = match method {
        Count | Pop | PopItem | Update => format!(" that takes {arguments} arguments"),
        _ => String::new(),
    };
    let error =
        Error::input(format!("{} has no method `{}`{with}", receiver.type_name(), method.name()));
    match (receiver.tag, method) {
        (Tag::Tuple | Tag::Str, Append | Extend | Insert | Pop | Remove | Reverse | Copy) => {
            error.with_help("work on a `list(…)` of it")
        }
        _ => error,
    }
}
