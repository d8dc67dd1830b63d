//! Frees the values that the top level or a script no longer uses. Those of the rules go when the
//! arena is reset.
//!
//! A loop frees only what was made since it began. So the values that the interpreter holds outside
//! that loop, on the system's stack, stay where they are.

use winnable_core::Result;

use super::{Cursor, Machine, Mark};
use crate::runtime::Value;

/// A loop may build this many cells, or twice as many as were last in use, before it frees any.
pub(super) const FEWEST_CELLS: usize = 1 << 20;

impl Machine {
    /// Between two rounds of a loop, which began at the mark `base`.
    #[inline(always)]
    pub(super) fn free_garbage_if_due(&mut self, base: Mark, cursors: &mut [Cursor]) -> Result<()> {
        if self.heap.top > base.cells + self.garbage_allowance {
            self.free_garbage(base, cursors)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn free_garbage(&mut self, base: Mark, cursors: &mut [Cursor]) -> Result<()> {
        let mut roots = Vec::new();
        self.each_root(cursors, &mut |root| roots.push(*root));
        let (Self { heap, iterators, .. }, older) = (&mut *self, base.iterators);
        let mut in_use = vec![false; iterators.len()];
        let mut follow = |number: i64, values: &mut Vec<Value>| {
            if let Some(unseen @ false) = in_use.get_mut(number as usize) {
                *unseen = true;
                iterators.add_values_of(number as usize, values);
            }
        };
        (0..older).for_each(|number| follow(number as i64, &mut roots));
        let survivors = heap.compact(base.cells, roots, &mut follow)?;
        iterators.sweep(older, &in_use);
        iterators.each_value(&mut |value| *value = survivors.moved(*value));
        self.each_root(cursors, &mut |root| *root = survivors.moved(*root));
        // The next append to a long list must not bring on the next collection.
        let room = (self.heap.top - base.cells) / 2 + 2 * survivors.cramped;
        self.garbage_allowance = FEWEST_CELLS.max(self.heap.top + room);
        Ok(())
    }

    fn each_root(&mut self, cursors: &mut [Cursor], visit: &mut dyn FnMut(&mut Value)) {
        self.globals.iter_mut().chain(&mut self.heap.legacy.cached).for_each(&mut *visit);
        self.frame.each_value(visit);
        cursors.iter_mut().for_each(|cursor| cursor.each_value(visit));
    }
}
