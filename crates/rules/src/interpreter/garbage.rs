//! Frees the values that the top level no longer uses. Later ones go when the arena is reset.
//!
//! A loop frees only what was made since it began. So the values that the interpreter holds outside
//! that loop, on the system's stack, stay where they are.

use winnable_core::Result;

use super::{Cursor, Machine};
use crate::runtime::Value;

/// A loop may build this many cells, or twice as many as were last in use, before it frees any.
pub(super) const FEWEST_CELLS: usize = 1 << 20;

impl Machine {
    /// Between two rounds of a loop, which began when `base` was the arena's top.
    #[inline(always)]
    pub(super) fn free_garbage_if_due(
        &mut self,
        base: usize,
        cursors: &mut [Cursor],
    ) -> Result<()> {
        if self.heap.top > base + self.garbage_allowance {
            self.free_garbage(base, cursors)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn free_garbage(&mut self, base: usize, cursors: &mut [Cursor]) -> Result<()> {
        let mut roots = Vec::new();
        self.each_root(cursors, &mut |root| roots.push(*root));
        let survivors = self.heap.compact(base, roots)?;
        self.each_root(cursors, &mut |root| *root = survivors.moved(*root));
        self.garbage_allowance = FEWEST_CELLS.max(self.heap.top + (self.heap.top - base) / 2);
        Ok(())
    }

    fn each_root(&mut self, cursors: &mut [Cursor], visit: &mut dyn FnMut(&mut Value)) {
        self.globals.iter_mut().chain(&mut self.heap.legacy.cached).for_each(&mut *visit);
        self.frame.each_value(visit);
        self.iterators.each_value(visit);
        cursors.iter_mut().for_each(|cursor| cursor.each_value(visit));
    }
}
