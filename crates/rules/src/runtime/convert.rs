//! Copies between the heap and owned [`Datum`]s.

use winnable_core::{Error, Result};

use super::compare::Walk;
use super::{Heap, Run, Tag, Value};
use crate::{Datum, Verdict};

impl Heap {
    #[inline]
    pub fn import(&mut self, datum: &Datum) -> Result<Value> {
        match datum {
            Datum::Int(int) => Ok(Value::int(*int)),
            _ => self.import_any(datum),
        }
    }

    fn import_any(&mut self, datum: &Datum) -> Result<Value> {
        match datum {
            Datum::None => Ok(Value::NONE),
            Datum::Bool(truth) => Ok(Value::bool(*truth)),
            Datum::Int(int) => Ok(Value::int(*int)),
            Datum::Big(_) | Datum::Float(_) => {
                Err(Error::input(format!("{datum} is no int of 64 bits")))
            }
            Datum::Verdict(verdict) => Ok(Value::verdict(*verdict)),
            Datum::Str(text) => self.new_str(text),
            Datum::Tuple(items) => self.import_items(items).map(Value::tuple),
            Datum::List(items) => self.import_items(items).and_then(|items| self.adopt_list(items)),
            Datum::Set(items) => {
                self.import_items(items).and_then(|items| self.new_set(Tag::Set, items))
            }
            Datum::FrozenSet(items) => {
                self.import_items(items).and_then(|items| self.new_set(Tag::FrozenSet, items))
            }
            Datum::Dict(entries) => {
                let dict = self.new_table(Tag::Dict)?;
                for (key, value) in entries {
                    let (key, value) = (self.import(key)?, self.import(value)?);
                    self.put(dict, key, value)?;
                }
                Ok(dict)
            }
        }
    }

    fn import_items(&mut self, items: &[Datum]) -> Result<Run> {
        let run = self.allocate_run(items.len())?;
        for (cell, item) in run.cells().zip(items) {
            let value = self.import(item)?;
            self.set(cell, value);
        }
        Ok(run)
    }

    #[inline]
    pub fn export(&self, value: Value) -> Result<Datum> {
        match value.tag {
            Tag::Int => Ok(Datum::Int(value.word)),
            _ => self.export_within(value, &mut Walk::default()),
        }
    }

    fn export_within(&self, value: Value, walk: &mut Walk) -> Result<Datum> {
        let mut items = |run: Run| -> Result<Vec<Datum>> {
            walk.inside(self, run.len, |walk| {
                self.items(run).map(|item| self.export_within(item, walk)).collect()
            })
        };
        Ok(match value.tag {
            Tag::None => Datum::None,
            Tag::Bool => Datum::Bool(value.word != 0),
            Tag::Int => Datum::Int(value.word),
            Tag::Verdict => Datum::Verdict(Verdict::ALL[value.word as usize]),
            Tag::Str => walk.inside(self, value.run().len, |_| Ok(Datum::Str(self.text(value))))?,
            Tag::Tuple => Datum::Tuple(items(value.run())?),
            Tag::List => Datum::List(items(self.contents(value))?),
            Tag::Set => Datum::Set(items(self.contents(value))?),
            Tag::FrozenSet => Datum::FrozenSet(items(self.contents(value))?),
            Tag::Dict => {
                let keys = items(self.contents(value))?;
                Datum::Dict(keys.into_iter().zip(items(self.dict_values(value))?).collect())
            }
            Tag::Gain | Tag::Again | Tag::Named | Tag::Split => {
                let help =
                    "`gain`, `again`, `named` and `split` go around the whole of what is yielded";
                return Err(Error::input("a move is used here as a plain value").with_help(help));
            }
            _ => {
                let message = format!("{} cannot be kept or shown", value.type_name());
                return Err(Error::input(message).with_help("make it a tuple, with `tuple(…)`"));
            }
        })
    }
}
