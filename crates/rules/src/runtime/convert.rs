//! Copies between the heap and owned [`Datum`]s.

use winnable_core::{Error, Reservation, Result};

use super::compare::Walk;
use super::heap::too_large;
use super::{DictKind, Heap, MAX_ITEMS, Run, Tag, Value};
use crate::{Datum, Float, Verdict};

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
            Datum::Big(int) => self.new_int(int),
            Datum::Float(Float(float)) if float.is_nan() => {
                Err(Error::input("rules cannot be given a NaN"))
            }
            Datum::Float(Float(float)) => Ok(Value::float(*float)),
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
                let dict = self.new_dict(DictKind::Plain)?;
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

    /// The members of a set come out sorted, so that equal sets are equal data.
    #[inline]
    pub fn export(&self, value: Value) -> Result<Datum> {
        match value.tag {
            Tag::Int => Ok(Datum::Int(value.word)),
            _ => self.export_within(value, &mut Walk::default(), &mut Claim::default()),
        }
    }

    fn export_all(
        &self,
        len: usize,
        items: impl Iterator<Item = Value>,
        walk: &mut Walk,
        claim: &mut Claim,
    ) -> Result<Vec<Datum>> {
        claim.add(self, len * size_of::<Datum>())?;
        let mut all = Vec::with_capacity(len);
        walk.inside(self, 4 * len, |walk| {
            items
                .into_iter()
                .try_for_each(|item| self.export_within(item, walk, claim).map(|it| all.push(it)))
        })?;
        Ok(all)
    }

    fn export_within(&self, value: Value, walk: &mut Walk, claim: &mut Claim) -> Result<Datum> {
        let keys = || self.keys(value).map(|(_, key)| key);
        Ok(match value.tag {
            Tag::None => Datum::None,
            Tag::Bool => Datum::Bool(value.word != 0),
            Tag::Int => Datum::Int(value.word),
            Tag::Verdict => Datum::Verdict(Verdict::ALL[value.word as usize]),
            Tag::Float => Datum::Float(Float(f64::from_bits(value.word as u64))),
            Tag::Big => claim.add(self, 8 * value.run().len).map(|()| self.big(value).into())?,
            Tag::Str => claim.add(self, value.run().len).map(|()| Datum::Str(self.text(value)))?,
            Tag::Tuple | Tag::List | Tag::Deque => {
                let cells = self.cells_of(value);
                let items = self.export_all(cells.len, self.items(cells), walk, claim)?;
                if value.tag == Tag::Tuple { Datum::Tuple(items) } else { Datum::List(items) }
            }
            Tag::Set | Tag::FrozenSet => {
                let mut members = self.export_all(self.size(value), keys(), walk, claim)?;
                members.sort_unstable();
                if value.tag == Tag::Set { Datum::Set(members) } else { Datum::FrozenSet(members) }
            }
            Tag::Dict => {
                let values = self.keys(value).map(|(entry, _)| self.value_at(value, entry));
                let keys = self.export_all(self.size(value), keys(), walk, claim)?;
                Datum::Dict(
                    keys.into_iter()
                        .zip(self.export_all(self.size(value), values, walk, claim)?)
                        .collect(),
                )
            }
            Tag::Gain | Tag::Again | Tag::Named | Tag::Split => {
                let help =
                    "`gain`, `again`, `named` and `split` go around the whole of what is yielded";
                return Err(Error::input("a move is used here as a plain value").with_help(help));
            }
            Tag::Bytes => {
                return Err(Error::input("the rules cannot be given bytes")
                    .with_help("make them a string, with `.decode()`"));
            }
            _ => {
                let message = format!("{} cannot be kept or shown", value.type_name());
                return Err(Error::input(message).with_help("make it a tuple, with `tuple(…)`"));
            }
        })
    }
}

/// The memory that an export has taken so far. Shared parts make it far more than the value's own.
#[derive(Default)]
struct Claim {
    bytes: usize,
    reservation: Option<Reservation>,
}

impl Claim {
    fn add(&mut self, heap: &Heap, bytes: usize) -> Result<()> {
        /// What the allocator keeps beside each block.
        const OVERHEAD: usize = 16;
        self.bytes += bytes + OVERHEAD;
        match &mut self.reservation {
            _ if self.bytes / size_of::<Datum>() > 2 * MAX_ITEMS => Err(too_large()),
            Some(reservation) => reservation.resize(self.bytes as u64),
            none => heap.reserve(self.bytes, "a copy of a value").map(|claimed| *none = claimed),
        }
    }
}
