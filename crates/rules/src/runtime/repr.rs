//! Values as `repr` and `str` write them.

use std::fmt::Write;

use winnable_core::{Error, Reservation, Result};

use super::compare::Walk;
use super::heap::too_large;
use super::{DictKind, Heap, MAX_ITEMS, Tag, Value};

/// The text so far, which is left unfinished once it has more than `enough` bytes.
struct Writer<'a> {
    heap: &'a Heap,
    text: String,
    enough: usize,
    reservation: Reservation,
}

impl Heap {
    pub(crate) fn repr(&self, value: Value) -> Result<String> {
        if value.tag == Tag::Int {
            return Ok(value.word.to_string());
        }
        let text = self.start_of_repr(value, 4 * MAX_ITEMS)?;
        if text.len() > 4 * MAX_ITEMS { Err(too_large()) } else { Ok(text) }
    }

    pub(crate) fn str(&self, value: Value) -> Result<String> {
        if value.tag == Tag::Str { Ok(self.text(value)) } else { self.repr(value) }
    }

    /// A value for a message, cut short if it is long.
    pub(crate) fn brief(&self, value: Value) -> String {
        const LONGEST: usize = 80;
        let text =
            self.start_of_repr(value, 4 * LONGEST).unwrap_or_else(|_| value.type_name().into());
        match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    fn start_of_repr(&self, value: Value, enough: usize) -> Result<String> {
        let reservation = self.reservation("the text of a value");
        let mut writer = Writer { heap: self, text: String::new(), enough, reservation };
        writer.value(value, &mut Walk::default()).map(|()| writer.text)
    }
}

impl Writer<'_> {
    fn value(&mut self, value: Value, walk: &mut Walk) -> Result<()> {
        let heap = self.heap;
        let keys = || heap.keys(value).map(|(_, key)| (key, None));
        let entries =
            || heap.keys(value).map(|(entry, key)| (key, Some(heap.value_at(value, entry))));
        let items = || heap.items(heap.cells_of(value)).map(|item| (item, None));
        match value.tag {
            Tag::Tuple if value.run().len == 1 => self.list(["(", ",)"], items(), walk),
            Tag::Tuple => self.list(["(", ")"], items(), walk),
            Tag::Bytes => {
                self.text += &heap.repr_of_bytes(value);
                Ok(())
            }
            Tag::List => self.list(["[", "]"], items(), walk),
            Tag::Deque => match heap.maxlen(value).as_int() {
                Some(most) => self.list(["deque([", &format!("], maxlen={most})")], items(), walk),
                None => self.list(["deque([", "])"], items(), walk),
            },
            Tag::Set if heap.size(value) == 0 => self.list(["set(", ")"], keys(), walk),
            Tag::Set => self.list(["{", "}"], keys(), walk),
            Tag::FrozenSet if heap.size(value) == 0 => self.list(["frozenset(", ")"], keys(), walk),
            Tag::FrozenSet => self.list(["frozenset({", "})"], keys(), walk),
            Tag::Dict if heap.dict_kind(value) == DictKind::Plain => {
                self.list(["{", "}"], entries(), walk)
            }
            Tag::Dict => Err(Error::input("rules cannot make text of this kind of dict")
                .with_help("use `dict(…)` of it")),
            Tag::Range | Tag::LongRange => {
                let bounds = (0..3).map(|part| (heap.get(value.word as usize + part), None));
                let has_step = heap.get(value.word as usize + 2) != Value::int(1);
                self.list(["range(", ")"], bounds.take(2 + usize::from(has_step)), walk)
            }
            _ => {
                write!(self.text, "{}", heap.export(value)?).expect("a string takes any text");
                Ok(())
            }
        }
    }

    fn list(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = (Value, Option<Value>)>,
        walk: &mut Walk,
    ) -> Result<()> {
        self.text += open;
        for (index, (item, value)) in items.enumerate() {
            if self.text.len() > self.enough {
                return Ok(());
            } else if self.text.capacity() as u64 > self.reservation.bytes() / 2 + (1 << 16) {
                self.reservation.resize(2 * self.text.capacity() as u64)?;
            }
            self.text += if index == 0 { "" } else { ", " };
            walk.inside(self.heap, 8, |walk| {
                self.value(item, walk)?;
                value.into_iter().try_for_each(|value| {
                    self.text += ": ";
                    self.value(value, walk)
                })
            })?;
        }
        self.text += close;
        Ok(())
    }
}
