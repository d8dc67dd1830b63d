//! The iterators behind [`Tag::Iterator`], which live as long as one expansion.

use std::mem::{replace, swap, take};
use std::sync::Arc;

use winnable_core::{Budget, Error, Reservation, Result};

use super::call::Frame;
use super::combinatorics::Selections;
use super::execute::Flow;
use super::{Cursor, Machine};
use crate::ir::Function;
use crate::runtime::{Run, Tag, Value};

pub(super) enum Iterator {
    Generator(Arc<Function>, Frame),
    Cursor(Cursor),
    Selections(Box<Selections>),
    /// Cells that hold one or more iterators.
    Zip(Run),
    Running,
    Done,
}

impl Iterator {
    fn each_value(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        match self {
            Self::Generator(_, frame) => frame.each_value(visit),
            Self::Cursor(cursor) => cursor.each_value(visit),
            Self::Selections(selections) => {
                selections.runs().into_iter().for_each(|run| run.visit(visit))
            }
            Self::Zip(sources) => sources.visit(visit),
            Self::Running | Self::Done => {}
        }
    }
}

pub(super) struct Iterators {
    slots: Vec<Iterator>,
    /// The slots of those that were freed as garbage, the lowest last.
    free: Vec<usize>,
    /// Frames of finished generators, kept for their capacity.
    spare: Vec<Frame>,
    reservation: Reservation,
}

impl Iterators {
    pub fn new(budget: &Budget) -> Self {
        let reservation = budget.reservation("the generators that the rules started");
        Self { slots: Vec::new(), free: Vec::new(), spare: Vec::new(), reservation }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        while self.slots.len() > len {
            if let Some(Iterator::Generator(_, frame)) = self.slots.pop() {
                self.spare.push(frame);
            }
        }
    }

    pub fn add(&mut self, iterator: Iterator) -> Result<Value> {
        if let Some(slot) = self.free.pop() {
            self.slots[slot] = iterator;
            return Ok(Value { tag: Tag::Iterator, word: slot as i64 });
        }
        self.reservation.make_room(&mut self.slots, 1)?;
        self.slots.push(iterator);
        Ok(Value { tag: Tag::Iterator, word: self.slots.len() as i64 - 1 })
    }

    /// Drops an iterator that nothing else refers to, if it is the newest.
    pub fn discard(&mut self, iterator: Value) {
        if iterator.word as usize + 1 == self.slots.len() {
            self.truncate(iterator.word as usize);
        }
    }

    pub fn each_value(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.slots.iter_mut().for_each(|iterator| iterator.each_value(visit));
    }

    pub fn add_values_of(&mut self, slot: usize, values: &mut Vec<Value>) {
        self.slots[slot].each_value(&mut |value| values.push(*value));
    }

    /// Frees the slots from `base` up that are not in use.
    pub fn sweep(&mut self, base: usize, in_use: &[bool]) {
        self.free.retain(|&slot| slot < base);
        let older = take(&mut self.free);
        for slot in (base..self.slots.len()).rev().filter(|&slot| !in_use[slot]) {
            if let Iterator::Generator(_, frame) = replace(&mut self.slots[slot], Iterator::Done) {
                self.spare.push(frame);
            }
            self.free.push(slot);
        }
        self.free.extend(older);
    }

    pub fn empty_frame(&mut self, variables: usize) -> Result<Frame> {
        let mut frame = self.spare.pop().unwrap_or_default();
        frame.variables.clear();
        frame.resume_points.clear();
        self.reservation.make_room(&mut frame.variables, variables)?;
        self.reservation.make_room(&mut frame.resume_points, 1)?;
        Ok(frame)
    }
}

impl Machine {
    /// The next item of a [`Tag::Iterator`].
    pub(super) fn advance(&mut self, number: i64) -> Result<Option<Value>> {
        let Some(slot) = self.iterators.slots.get_mut(number as usize) else {
            let note = "a generator can be read only once, and every position would read it";
            return Err(Error::input("this generator was made at top level")
                .note(note)
                .with_help("keep a `tuple(…)` of it"));
        };
        let mut iterator = replace(slot, Iterator::Running);
        let item = match &mut iterator {
            Iterator::Generator(function, frame) => {
                swap(&mut self.frame, frame);
                let flow = self.enter(function, 0);
                swap(&mut self.frame, frame);
                flow.map(|flow| (flow == Flow::Yield).then_some(self.passed.0))
            }
            Iterator::Cursor(cursor) => self.next(cursor),
            Iterator::Selections(selections) => selections.next(&mut self.heap),
            Iterator::Zip(sources) => self.deeper("zip", |this| this.zip_row(*sources)),
            Iterator::Running => return Err(Error::input("this generator is reading from itself")),
            Iterator::Done => Ok(None),
        };
        if !matches!(item, Ok(Some(_))) {
            if let Iterator::Generator(_, frame) = &mut iterator {
                self.iterators.spare.push(take(frame));
            }
            iterator = Iterator::Done;
        }
        self.iterators.slots[number as usize] = iterator;
        item
    }

    fn zip_row(&mut self, sources: Run) -> Result<Option<Value>> {
        let row = self.heap.allocate_run(sources.len)?;
        for (cell, source) in row.cells().zip(sources.cells()) {
            let Some(item) = self.advance(self.heap.get(source).word)? else { return Ok(None) };
            self.heap.set(cell, item);
        }
        Ok(Some(Value::tuple(row)))
    }

    /// Makes every iterator among the constants fail when it is read.
    pub(super) fn forget_iterators(&mut self) {
        let cells = self.heap.tags.iter().zip(&mut self.heap.words);
        let globals = self.globals.iter_mut().map(|global| (&global.tag, &mut global.word));
        for (_, number) in cells.chain(globals).filter(|(tag, _)| **tag == Tag::Iterator) {
            *number = -1;
        }
    }
}
