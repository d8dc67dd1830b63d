//! `copy.copy` and `copy.deepcopy`.

use foldhash::HashMap;
use winnable_core::{Error, Result};

use super::Machine;
use crate::ir::PythonMethod;
use crate::runtime::{Tag, Value};

impl Machine {
    pub(super) fn shallow_copy(&mut self, value: Value) -> Result<Value> {
        match value.tag {
            Tag::List | Tag::Set | Tag::Dict | Tag::Deque => {
                self.method(PythonMethod::Copy, &[value])
            }
            Tag::Iterator | Tag::Keys | Tag::Values | Tag::Items => {
                Err(Error::input(format!("{} cannot be copied", value.type_name())))
            }
            _ => Ok(value),
        }
    }

    /// What the value holds twice, so does the copy.
    pub(super) fn deep_copy(
        &mut self,
        value: Value,
        copies: &mut HashMap<Value, Value>,
    ) -> Result<Value> {
        let copy = match value.tag {
            _ if value.is_number() => return Ok(value),
            _ if let Some(&copy) = copies.get(&value) => return Ok(copy),
            Tag::Tuple | Tag::List => self.heap.new_list(&[])?,
            Tag::Set | Tag::FrozenSet => self.heap.empty_set(value.tag)?,
            Tag::Dict => self.heap.new_dict_like(value)?,
            Tag::Deque => self.heap.new_deque(self.heap.maxlen(value))?,
            _ => return self.shallow_copy(value),
        };
        copies.extend((value.tag != Tag::Tuple).then_some((value, copy)));
        self.deeper("deepcopy", |this| {
            this.drain(value, |this, item| {
                let item = if value.tag == Tag::Dict {
                    this.heap.index(value, item).map(|held| (item, held))?
                } else {
                    (item, item)
                };
                let held = this.deep_copy(item.1, copies)?;
                match value.tag {
                    Tag::Dict => this.heap.put(copy, item.0, held),
                    Tag::Set | Tag::FrozenSet => this.heap.add(copy, held),
                    Tag::Deque => this.heap.push_end(copy, held, false),
                    _ => this.heap.append(copy, held),
                }
            })
        })?;
        if value.tag != Tag::Tuple {
            return Ok(copy);
        }
        let items = self.heap.contents(copy);
        let is_same = self.heap.items(items).eq(self.heap.items(value.run()));
        Ok(*copies.entry(value).or_insert(if is_same { value } else { Value::tuple(items) }))
    }
}
