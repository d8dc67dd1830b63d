//! Deques: lists that keep spare cells before their first item too.
//!
//! ```text
//! header: | run of items | capacity | spare cells before | maxlen or None |
//! ```

use winnable_core::{Error, Result};

use super::heap::too_large;
use super::{Heap, MAX_ITEMS, Run, Tag, Value};

pub(super) const SPARE: usize = 2;
const MAXLEN: usize = 3;
pub(super) const HEADER: usize = 4;

impl Heap {
    pub(crate) fn new_deque(&mut self, maxlen: Value) -> Result<Value> {
        if maxlen != Value::NONE && maxlen.int_for("`maxlen`")? < 0 {
            return Err(Error::input("`maxlen` cannot be negative"));
        }
        let zero = Value::int(0);
        self.store(&[zero, zero, zero, maxlen])
            .map(|header| self.container(Tag::Deque, header.start))
    }

    pub(crate) fn maxlen(&self, deque: Value) -> Value {
        self.get(deque.word as usize + MAXLEN)
    }

    pub(crate) fn is_full(&self, deque: Value) -> bool {
        self.maxlen(deque).as_int().is_some_and(|most| self.contents(deque).len as i64 >= most)
    }

    /// Adds an item at one end. A full deque loses one at the other.
    pub(crate) fn push_end(&mut self, deque: Value, item: Value, at_left: bool) -> Result<()> {
        let (header, was_full) = (self.writable(deque)?, self.is_full(deque));
        let (len, capacity) = (self.contents(deque).len, self.words[header + 1] as usize);
        if if at_left { self.words[header + SPARE] == 0 } else { len == capacity } {
            self.centre(deque)?;
        }
        let start = self.contents(deque).start - usize::from(at_left);
        self.set(if at_left { start } else { start + len }, item);
        self.words[header] = Run { start, len: len + 1 }.word();
        self.words[header + 1] += i64::from(at_left);
        self.words[header + SPARE] -= i64::from(at_left);
        if was_full { self.pop_end(deque, !at_left).map(drop) } else { Ok(()) }
    }

    /// Moves the items to new cells, with spare ones on both sides.
    fn centre(&mut self, deque: Value) -> Result<()> {
        let (header, items) = (deque.word as usize, self.contents(deque));
        if items.len >= MAX_ITEMS {
            return Err(too_large());
        }
        let spare = items.len / 2 + 8;
        let start = self.allocate(items.len + 2 * spare)? + spare;
        self.copy(items, start);
        let fields = [Run { start, ..items }.word(), (items.len + spare) as i64, spare as i64];
        self.words[header..=header + SPARE].copy_from_slice(&fields);
        Ok(())
    }

    pub(crate) fn pop_end(&mut self, deque: Value, at_left: bool) -> Result<Value> {
        let (header, items) = (self.writable(deque)?, self.contents(deque));
        let len = items.len.checked_sub(1).ok_or_else(|| deque.nothing_to_pop())?;
        self.words[header] = Run { start: items.start + usize::from(at_left), len }.word();
        self.words[header + 1] -= i64::from(at_left);
        self.words[header + SPARE] += i64::from(at_left);
        Ok(self.get(if at_left { items.start } else { items.start + len }))
    }

    pub(crate) fn rotate(&mut self, deque: Value, steps: i64) -> Result<()> {
        let len = self.contents(deque).len as i64;
        let right = steps.checked_rem_euclid(len).unwrap_or(0);
        let (steps, to_left) = if right > len / 2 { (len - right, true) } else { (right, false) };
        self.spend(steps as usize);
        (0..steps).try_for_each(|_| {
            self.pop_end(deque, to_left).and_then(|item| self.push_end(deque, item, !to_left))
        })
    }

    /// Inserts or removes at an index that is in range, as the standard library's recipe does.
    pub(crate) fn edit_deque(
        &mut self,
        deque: Value,
        index: usize,
        item: Option<Value>,
    ) -> Result<()> {
        self.rotate(deque, -(index as i64))?;
        match item {
            Some(item) => self.push_end(deque, item, true)?,
            None => _ = self.pop_end(deque, true)?,
        }
        self.rotate(deque, index as i64)
    }
}
