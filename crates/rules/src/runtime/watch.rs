//! Tells a script, with no look at a value's items, that the value is as it last saw it.
//!
//! A value's word says where it lies, and only its containers can change. So each of those is
//! marked, and a change to a marked one ends the epoch, as does a move of the arena's cells.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;

use super::compact::cells_of;
use super::{Heap, Tag, Value};

/// The tag of a marked header's second cell.
const WATCHED: Tag = Tag::None;

#[derive(Default)]
pub(super) struct Watch {
    headers: Vec<usize>,
    /// Atomic only so that the constants can be shared.
    has_changed: AtomicBool,
    epoch: u64,
}

impl Heap {
    /// While this stays the same, so does each value that has been watched since it began.
    pub(crate) fn epoch(&mut self) -> u64 {
        if *self.watch.has_changed.get_mut() {
            self.stop_watching();
        }
        self.watch.epoch
    }

    pub(crate) fn watch(&mut self, values: &[Value]) {
        for header in self.containers_in(values.to_vec()).iter().map(|it| it.word as usize) {
            if self.tags[header + 1] == Tag::Int {
                self.tags[header + 1] = WATCHED;
                self.watch.headers.push(header);
            }
        }
    }

    #[inline]
    pub(super) fn note_change(&self, header: usize) {
        if self.tags[header + 1] == WATCHED {
            self.watch.has_changed.store(true, Relaxed);
        }
    }

    pub(super) fn stop_watching(&mut self) {
        self.watch.headers.drain(..).for_each(|header| self.tags[header + 1] = Tag::Int);
        self.watch.has_changed = false.into();
        self.watch.epoch += 1;
    }

    /// Lets the constants that these variables hold change again, as while the top level ran.
    pub(crate) fn thaw(&mut self, globals: &[Value]) {
        let mut all =
            self.containers_in(globals.iter().copied().chain(self.legacy.cached).collect());
        all.sort_unstable_by_key(|container| container.word);
        (self.floor, self.kept, self.containers) = (0, 0, Some(all));
    }

    fn containers_in(&self, mut pending: Vec<Value>) -> Vec<Value> {
        let (mut containers, mut seen) = (Vec::new(), HashSet::default());
        let may_hold =
            |it: &Value| !matches!(it.tag, Tag::Str | Tag::Big) && cells_of(*it).is_some();
        pending.retain(may_hold);
        while let Some(mut value) = pending.pop() {
            if matches!(value.tag, Tag::Keys | Tag::Values | Tag::Items) {
                value.tag = Tag::Dict;
            }
            if seen.insert(value) {
                let is_list = matches!(value.tag, Tag::List | Tag::Deque);
                containers.extend(
                    (is_list || matches!(value.tag, Tag::Set | Tag::Dict)).then_some(value),
                );
                let cells = if is_list { Some(self.contents(value)) } else { cells_of(value) };
                pending.extend(self.items(cells.unwrap_or_default()).filter(may_hold));
            }
        }
        containers
    }
}
