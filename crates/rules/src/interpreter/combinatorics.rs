//! The lazy iterators that build tuples: `product`, `permutations` and both kinds of combination.
//!
//! Each gives its tuples in lexicographic order of their indices, as `itertools` does. The indices
//! live in the heap, so they count towards the memory limit.

use winnable_core::Result;

use crate::ir::Builtin;
use crate::runtime::{Heap, Run, Value};

pub(super) struct Selections {
    kind: Builtin,
    /// For a product, a tuple to choose from for each place. Otherwise the items to choose from.
    pool: Run,
    size: usize,
    /// For a permutation, the unused indices follow those in use, in ascending order.
    indices: Run,
    started: bool,
}

impl Selections {
    /// `None` if there is no selection at all.
    pub fn new(heap: &mut Heap, kind: Builtin, pool: Run, size: usize) -> Result<Option<Self>> {
        let (exists, count, ascending) = match kind {
            Builtin::Product => {
                (heap.items(pool).all(|choices| choices.run().len > 0), size, false)
            }
            Builtin::CombinationsWithReplacement => (pool.len > 0 || size == 0, size, false),
            Builtin::Combinations => (size <= pool.len, size, true),
            _ => (size <= pool.len, pool.len, true),
        };
        if !exists {
            return Ok(None);
        }
        let indices = heap.allocate_run(count)?;
        for (place, cell) in indices.cells().enumerate() {
            heap.set(cell, Value::int(if ascending { place as i64 } else { 0 }));
        }
        Ok(Some(Self { kind, pool, size, indices, started: false }))
    }

    pub fn runs(&mut self) -> [&mut Run; 2] {
        [&mut self.pool, &mut self.indices]
    }

    pub fn next(&mut self, heap: &mut Heap) -> Result<Option<Value>> {
        if std::mem::replace(&mut self.started, true) && self.step(heap).is_none() {
            return Ok(None);
        }
        let tuple = heap.allocate_run(self.size)?;
        for place in 0..self.size {
            let index = heap.words[self.indices.start + place] as usize;
            heap.set(tuple.start + place, heap.get(self.choices(heap, place).start + index));
        }
        Ok(Some(Value::tuple(tuple)))
    }

    fn choices(&self, heap: &Heap, place: usize) -> Run {
        if self.kind == Builtin::Product {
            heap.get(self.pool.start + place).run()
        } else {
            self.pool
        }
    }

    fn step(&self, heap: &mut Heap) -> Option<()> {
        if self.kind == Builtin::Permutations {
            return next_arrangement(&mut heap.words[self.indices.cells()], self.size);
        }
        let distinct = self.kind == Builtin::Combinations;
        let room_after = |place: usize| if distinct { self.size - place } else { 1 };
        let can_rise = |&place: &usize| {
            heap.words(self.indices)[place] as usize + room_after(place)
                < self.choices(heap, place).len
        };
        let place = (0..self.size).rev().find(can_rise)?;
        let indices = &mut heap.words[self.indices.cells()];
        indices[place] += 1;
        for later in place + 1..self.size {
            indices[later] = if self.kind == Builtin::Product {
                0
            } else {
                indices[later - 1] + i64::from(distinct)
            };
        }
        Some(())
    }
}

/// Reversing the unused indices gives the last permutation with this prefix; then take the next.
fn next_arrangement(indices: &mut [i64], size: usize) -> Option<()> {
    indices[size..].reverse();
    let pivot = indices.windows(2).rposition(|pair| pair[0] < pair[1])?;
    let successor = indices.iter().rposition(|&index| index > indices[pivot])?;
    indices.swap(pivot, successor);
    indices[pivot + 1..].reverse();
    Some(())
}
