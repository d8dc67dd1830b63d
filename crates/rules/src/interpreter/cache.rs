//! Calls of the top-level functions marked `@cache`.
//!
//! While the top level runs, results are shared as in Python, and they become constants with the
//! rest. A later result is frozen, since a change to it would reach other positions. That makes a
//! copy as good as the original, so it is carried over the arena's resets as a [`Parcel`].

use foldhash::HashMap;
use winnable_core::{Budget, Error, Reservation, Result};

use super::Machine;
use crate::Datum;
use crate::ir::{Function, FunctionId};
use crate::runtime::{DictKind, Parcel, Tag, Value};

/// A result of this many cells is worth keeping in the arena.
const LARGE: usize = 32;

struct Kept {
    parcel: Parcel,
    /// How many cells have been copied for it so far.
    copied: usize,
}

/// What they have returned since the top level ended.
pub(super) struct Cache {
    results: HashMap<(FunctionId, Vec<Datum>), Kept>,
    reservation: Reservation,
}

impl Cache {
    pub fn new(budget: &Budget) -> Self {
        Self {
            results: HashMap::default(),
            reservation: budget.reservation("the results kept by `@cache`"),
        }
    }
}

impl Machine {
    pub(super) fn run_cached(
        &mut self,
        id: FunctionId,
        function: &Function,
        arguments: &[Value],
    ) -> Result<Value> {
        if self.heap.containers.is_some() {
            return self.run_shared(id, function, arguments);
        }
        if let Some(results) = self.top_level_results(id)? {
            let key = self.python_key(arguments)?;
            if let Some(entry) = self.heap.find(results, key)? {
                return Ok(self.heap.value_at(results, entry));
            }
        }
        arguments.iter().try_for_each(|&argument| self.heap.hash(argument).map(drop))?;
        let key = arguments.iter().map(|&argument| self.heap.export(argument));
        let key = match key.collect::<Result<Vec<_>>>() {
            Err(error) if error.is_limit() => return Err(error),
            key => key.ok().map(|key| (id, key)),
        };
        if let Some(kept) = key.as_ref().and_then(|key| self.cache.results.get_mut(key)) {
            let value = self.heap.unpack_parcel(&kept.parcel)?;
            kept.copied += kept.parcel.len();
            // Keeping it keeps all that lies under it too, so that must be paid for.
            if kept.parcel.len() >= LARGE && self.heap.top - self.heap.kept <= kept.copied {
                (self.heap.kept, kept.parcel) = (self.heap.top, Parcel::of_lasting(value));
            }
            return Ok(value);
        }
        // What is kept must not come from a trial of another order.
        let reverses_sets = std::mem::take(&mut self.heap.reverses_sets);
        let value = self.run(function, arguments);
        self.heap.reverses_sets = reverses_sets;
        let value = value?;
        let parcel = self.heap.pack(value)?.ok_or_else(|| {
            Error::input(format!("`{}` is cached, and returns a generator", function.name))
                .note(
                    "a generator can be read only once, and every later call would return it again",
                )
                .with_help("return a `tuple(…)` of it")
        })?;
        if let Some(key) = key {
            // Twice the entry, for the table's spare room and the allocator's.
            let entry = size_of_val(&key)
                + size_of::<Kept>()
                + key.1.iter().map(Datum::bytes).sum::<usize>();
            let bytes = 2 * entry + parcel.len() * size_of::<Value>();
            self.cache.reservation.resize(self.cache.reservation.bytes() + bytes as u64)?;
            self.cache.results.insert(key, Kept { parcel, copied: 0 });
        }
        Ok(value)
    }

    /// Whether the top level called this cached function, which may then return what its body would not.
    pub fn was_cached_at_top_level(&self, id: FunctionId) -> bool {
        !matches!(self.top_level_results(id), Ok(None))
    }

    fn top_level_results(&self, id: FunctionId) -> Result<Option<Value>> {
        let Some(all) = self.heap.legacy.cached else { return Ok(None) };
        Ok(self
            .heap
            .find(all, Value::int(id.0 as i64))?
            .map(|entry| self.heap.value_at(all, entry)))
    }

    /// CPython's key, by which `f(1)` is apart from `f(1.0)`, but `f(1, 2)` is `f(1.0, 2)`.
    fn python_key(&mut self, arguments: &[Value]) -> Result<Value> {
        match *arguments {
            [only] if matches!(only.tag, Tag::Int | Tag::Big | Tag::Str) => Ok(only),
            _ => self.heap.new_tuple(arguments),
        }
    }

    fn run_shared(
        &mut self,
        id: FunctionId,
        function: &Function,
        arguments: &[Value],
    ) -> Result<Value> {
        let results = match self.top_level_results(id)? {
            Some(results) => results,
            None => {
                let all = self
                    .heap
                    .legacy
                    .cached
                    .map_or_else(|| self.heap.new_dict(DictKind::Plain), Ok)?;
                let results = self.heap.new_dict(DictKind::Plain)?;
                self.heap.legacy.cached = Some(all);
                self.heap.put(all, Value::int(id.0 as i64), results).map(|()| results)?
            }
        };
        let key = self.python_key(arguments)?;
        if let Some(entry) = self.heap.find(results, key)? {
            return Ok(self.heap.value_at(results, entry));
        }
        let value = self.run(function, arguments)?;
        self.heap.put(results, key, value).map(|()| value)
    }
}
