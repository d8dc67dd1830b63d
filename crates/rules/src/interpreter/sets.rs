//! The operators and methods of sets. Each builds its result by CPython's steps, for the same order.

use winnable_core::Result;

use super::Machine;
use crate::ir::{BinaryOp, CompareOp, PythonMethod};
use crate::runtime::{DictKind, Tag, Value};

impl Machine {
    /// `None` if there is no such method.
    pub(super) fn set_method(
        &mut self,
        method: PythonMethod,
        set: Value,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        use PythonMethod::*;
        let op = match method {
            Intersection | IntersectionUpdate => BinaryOp::BitAnd,
            Difference | DifferenceUpdate => BinaryOp::Sub,
            SymmetricDifference | SymmetricDifferenceUpdate => BinaryOp::BitXor,
            _ => BinaryOp::BitOr,
        };
        Ok(Some(match (method, arguments) {
            (IsDisjoint, &[other]) => {
                let swaps = other.is_set() && self.heap.size(other) > self.heap.size(set);
                let (large, small) = if swaps { (other, set) } else { (set, other) };
                Value::bool(!self.any_member(small, |this, item| this.contains(large, item))?)
            }
            _ if !set.is_set() => return Ok(None),
            (IsSuperset, &[other]) => {
                Value::bool(!self.any_member(other, |this, item| Ok(!this.contains(set, item)?))?)
            }
            (IsSubset, &[other]) => {
                let other = self.as_set(other)?;
                Value::bool(self.compare(CompareOp::Le, set, other)?)
            }
            (Copy, _) => self.set_of(set.tag, set)?,
            (Union | Intersection | Difference, []) => self.heap.copy_set(set.tag, set)?,
            (Union | Intersection | Difference | SymmetricDifference, [first, rest @ ..]) => {
                let combined = self.combine_sets(op, set, *first)?;
                for &other in rest.iter().filter(|&&other| method != Union || other != set) {
                    self.update_set(op, combined, other)?;
                }
                combined
            }
            _ if set.tag == Tag::FrozenSet => return Ok(None),
            (Add, &[member]) => self.heap.add(set, member).map(|()| Value::NONE)?,
            (Remove, &[member]) if !self.heap.discard(set, member)? => {
                return Err(self.heap.absent(member, set));
            }
            (Remove, _) => Value::NONE,
            (Discard, &[member]) => self.heap.discard(set, member).map(|_| Value::NONE)?,
            (Pop, []) => self.heap.pop_member(set)?.ok_or_else(|| set.nothing_to_pop())?,
            (Clear, _) => self.heap.clear_set(set).map(|()| Value::NONE)?,
            (IntersectionUpdate, []) => {
                let copy = self.heap.copy_set(set.tag, set)?;
                self.heap.replace_members(set, copy).map(|()| Value::NONE)?
            }
            (Update | IntersectionUpdate | DifferenceUpdate | SymmetricDifferenceUpdate, _) => {
                arguments.iter().try_for_each(|&other| self.update_set(op, set, other))?;
                Value::NONE
            }
            _ => return Ok(None),
        }))
    }

    /// `set(iterable)` or `frozenset(iterable)`.
    pub(super) fn set_of(&mut self, tag: Tag, iterable: Value) -> Result<Value> {
        if tag == Tag::FrozenSet && iterable.tag == tag {
            return Ok(iterable);
        } else if iterable.tag == Tag::Tuple {
            self.heap.spend_within_time(iterable.run().len)?;
            return self.heap.new_set(tag, iterable.run());
        }
        let set = self.heap.empty_set(tag)?;
        self.update_set(BinaryOp::BitOr, set, iterable).map(|()| set)
    }

    fn as_set(&mut self, iterable: Value) -> Result<Value> {
        if iterable.is_set() { Ok(iterable) } else { self.set_of(Tag::Set, iterable) }
    }

    /// Whether CPython knows how many members it has.
    fn is_table(&self, value: Value) -> bool {
        value.is_set() || self.heap.is_dict_of(DictKind::Plain, value)
    }

    /// A new set, by `|`, `&`, `-` or `^`, of a set and any iterable.
    pub(super) fn combine_sets(&mut self, op: BinaryOp, set: Value, other: Value) -> Result<Value> {
        let (tag, size) = (set.tag, self.heap.size(set));
        let (combined, operand) = match op {
            BinaryOp::BitOr | BinaryOp::BitAnd if set == other => {
                return self.heap.copy_set(tag, set);
            }
            BinaryOp::BitAnd if other.is_set() && self.heap.size(other) > size => {
                return self.heap.filtered(tag, set, other, true);
            }
            BinaryOp::BitAnd if other.is_set() => return self.heap.filtered(tag, other, set, true),
            BinaryOp::BitAnd => return self.shared_members(tag, other, set),
            BinaryOp::Sub if self.is_table(other) && size / 4 <= self.heap.size(other) => {
                return self.heap.filtered(tag, set, other, false);
            }
            BinaryOp::BitXor => (self.set_of(Tag::Set, other)?, set),
            _ => (self.heap.copy_set(tag, set)?, other),
        };
        self.update_set(op, combined, operand).map(|()| Value { tag, ..combined })
    }

    /// A new set of the items that are in the container.
    fn shared_members(&mut self, tag: Tag, items: Value, container: Value) -> Result<Value> {
        let shared = self.heap.empty_set(tag)?;
        self.any_member(items, |this, item| {
            if !this.contains(container, item)? {
                return Ok(false);
            }
            this.heap.add(shared, item)?;
            Ok(container.is_set() && this.heap.size(shared) == this.heap.size(container))
        })?;
        Ok(shared)
    }

    /// The same operators, where one side is the keys or the items of a dict.
    pub(super) fn combine_views(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        let is_view = |value: Value| matches!(value.tag, Tag::Keys | Tag::Items);
        if op == BinaryOp::BitAnd {
            let (view, other) = if is_view(a) { (a, b) } else { (b, a) };
            return match other.tag {
                Tag::Set if self.heap.size(view) <= self.heap.size(other) => {
                    self.shared_members(Tag::Set, view, other)
                }
                _ if is_view(other) && self.heap.size(other) > self.heap.size(view) => {
                    self.shared_members(Tag::Set, view, other)
                }
                _ => self.shared_members(Tag::Set, other, view),
            };
        }
        let set = self
            .set_of(Tag::Set, if a.tag == Tag::Keys { Value { tag: Tag::Dict, ..a } } else { a })?;
        self.update_set(op, set, b).map(|()| set)
    }

    /// `|=`, `&=`, `-=` or `^=`, with any iterable.
    pub(super) fn update_set(&mut self, op: BinaryOp, set: Value, other: Value) -> Result<()> {
        match op {
            BinaryOp::BitOr if other.is_set() => self.heap.unite(set, other),
            BinaryOp::BitOr => {
                if self.is_table(other) {
                    self.heap.expect_members(set, self.heap.size(other))?;
                }
                self.drain(other, |this, member| this.heap.add(set, member))
            }
            BinaryOp::BitAnd => self
                .combine_sets(op, set, other)
                .and_then(|shared| self.heap.replace_members(set, shared)),
            _ if set == other => self.heap.clear_set(set),
            BinaryOp::Sub => {
                let is_far_larger =
                    other.is_set() && self.heap.size(other) / 8 > self.heap.size(set);
                let other = if is_far_larger {
                    self.heap.filtered(Tag::Set, set, other, true)?
                } else {
                    other
                };
                self.drain(other, |this, member| this.heap.discard(set, member).map(drop))?;
                self.heap.tidy(set)
            }
            _ => {
                let other =
                    if self.is_table(other) { other } else { self.set_of(Tag::Set, other)? };
                self.drain(other, |this, member| match this.heap.discard(set, member)? {
                    true => Ok(()),
                    false => this.heap.add(set, member),
                })
            }
        }
    }
}
