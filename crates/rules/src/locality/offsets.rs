//! Indices and lengths: their sums, their order, and the items that they point at.

use std::cmp::Ordering;
use std::ops::Range;

use super::reader::{COUNTS_ITEMS, Halt, Length, Lesson, READS_OTHERS, Read, Reader};
use super::state::State;
use super::value::{Abstract, Local, Offset, Operation, Segment, Side};
use crate::ir::{BinaryOp, Builtin, CompareOp};
use crate::runtime::{Tag, Value};

impl Reader<'_> {
    /// In a round, it is in terms of the sides.
    pub(super) fn offset(&self, value: &Abstract) -> Option<Offset> {
        let Abstract::Offset(offset) = *value else {
            return self.known_value(value)?.as_int().map(|int| Offset::of(int.into()));
        };
        let length = match (&self.round, self.length) {
            (Some(round), _)
                if self.length_of(std::slice::from_ref(&round.base)) == Some(Offset::WHOLE) =>
            {
                self.length_of(&round.extent.segments())?
            }
            (Some(_), _) => return (offset.whole == 0).then_some(offset),
            (None, Length::Exactly(length)) => Offset::of(length as i128),
            (None, Length::AtLeast(_)) => return Some(offset),
        };
        Some(Offset { whole: 0, ..offset }.plus(offset.whole, length))
    }

    pub(super) fn length_of(&self, segments: &[Segment]) -> Option<Offset> {
        segments.iter().try_fold(Offset::default(), |sum, segment| {
            let length = match segment {
                Segment::One(_) => Offset::of(1),
                Segment::Side(side) => Offset::of_side(*side),
                Segment::Whole(0, 0) => Offset::WHOLE,
                Segment::Arranged(super::value::Arrangement::Sorted { .. }, inner) => {
                    self.length_of(inner)?
                }
                _ => return None,
            };
            Some(sum.plus(1, length))
        })
    }

    /// `None` if it is for the residual program to tell.
    pub(super) fn truth(&mut self, state: &State, value: &Abstract) -> Read<Option<bool>> {
        let number = match value {
            Abstract::Local(local) => {
                let known = self.known(*local).filter(|known| known.tag != Tag::Unbound);
                return Ok(known.map(|known| self.machine.heap.truth(known)));
            }
            Abstract::Offset(_) => self.offset(value),
            _ => self.items_of(state, value).and_then(|(_, items)| {
                self.length_of(&items).and_then(|length| self.offset(&length.into()))
            }),
        };
        number.map(|number| self.decide(CompareOp::Ne, number)).transpose()
    }

    /// Whether `difference op 0` holds. If that depends on a length, shorter ones are set apart.
    fn decide(&self, op: CompareOp, difference: Offset) -> Read<bool> {
        let Offset { left, right, whole, constant } = difference;
        let (Length::AtLeast(least) | Length::Exactly(least)) = self.length;
        let nearest = constant.saturating_add(whole.saturating_mul(least as i128)).cmp(&0);
        let slopes = [left, right, whole];
        let lowest = if slopes.iter().any(|&it| it < 0) { Ordering::Less } else { nearest };
        let highest = if slopes.iter().any(|&it| it > 0) { Ordering::Greater } else { nearest };
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut truths = orders.filter(|it| (lowest..=highest).contains(it)).map(|it| op.holds(it));
        match (truths.next().flatten(), [left, right, whole].map(|slope| slope != 0)) {
            (None, _) => self.decline(READS_OTHERS),
            (Some(first), _) if truths.all(|truth| truth == Some(first)) => Ok(first),
            (_, [true, false, false]) => Err(Halt::Wider(Side::Left, self.span)),
            (_, [false, true, false]) => Err(Halt::Wider(Side::Right, self.span)),
            (_, [false, false, true]) => self.again(Lesson::Longer),
            _ => self.decline(COUNTS_ITEMS),
        }
    }

    pub(super) fn on_offsets(
        &mut self,
        operation: Operation,
        operands: &[Abstract],
    ) -> Read<Option<Abstract>> {
        let [a, b] = operands else { return Ok(None) };
        if let Operation::Compare(op) = operation
            && let Some(order) = self.order_of_elsewhere(a, b)
        {
            return Ok(op.holds(order).map(|truth| Value::bool(truth).into()));
        }
        let (Some(a), Some(b)) = (self.offset(a), self.offset(b)) else { return Ok(None) };
        let difference = a.plus(-1, b);
        Ok(Some(match operation {
            Operation::Binary(BinaryOp::Add) | Operation::InPlace(BinaryOp::Add) => {
                a.plus(1, b).into()
            }
            Operation::Binary(BinaryOp::Sub) | Operation::InPlace(BinaryOp::Sub) => {
                difference.into()
            }
            Operation::Compare(op) => Value::bool(self.decide(op, difference)?).into(),
            Operation::Builtin(extreme @ (Builtin::Min | Builtin::Max)) => {
                // Where the two are equal, either will do.
                let is_less = self
                    .decide(CompareOp::Le, difference)
                    .or_else(|_| self.decide(CompareOp::Lt, difference))?;
                Abstract::from(if is_less == (extreme == Builtin::Min) { a } else { b })
            }
            _ => return Ok(None),
        }))
    }

    /// Where a side starts.
    pub(super) fn start_of(&self, side: Side) -> Option<Offset> {
        let segments = self.round.as_ref()?.extent.segments();
        self.length_of(&segments[..segments.iter().position(|it| *it == Segment::Side(side))?])
    }

    /// How the index of an item of a side compares with one in the window or on the other side.
    fn order_of_elsewhere(&self, a: &Abstract, b: &Abstract) -> Option<Ordering> {
        let side = match (a, b) {
            (Abstract::Elsewhere(side), _) => *side,
            (_, Abstract::Elsewhere(_)) => {
                return self.order_of_elsewhere(b, a).map(Ordering::reverse);
            }
            _ => return None,
        };
        let (gap, order) = match (side, self.offset(b)?) {
            (Side::Left, other) => (other.plus(-1, Offset::of_side(side)), Ordering::Less),
            (Side::Right, other) => {
                (self.start_of(side)?.plus(-1, other).plus(-1, Offset::of(1)), Ordering::Greater)
            }
        };
        gap.is_never_negative().then_some(order)
    }

    pub(super) fn item_at(&mut self, items: &[Segment], index: &Abstract) -> Read<Abstract> {
        match (index, &self.round, &self.sweep) {
            (Abstract::RoundIndex(0), Some(round), _) if items == round.extent.segments() => {
                Ok(Local::Item(0).into())
            }
            (Abstract::Elsewhere(side), _, Some((item, _)))
                if let Some(place) = items.iter().position(|it| *it == Segment::Side(*side))
                    && self.length_of(&items[..place]) == self.start_of(*side) =>
            {
                Ok((*item).into())
            }
            _ => match &items[self.place(items, index)?] {
                Segment::One(Abstract::Lost) => self.decline("another round may have changed this"),
                Segment::One(item) => Ok(item.clone()),
                _ => unreachable!("an index points at one item"),
            },
        }
    }

    /// Which segment is the one item at an index.
    pub(super) fn place(&self, items: &[Segment], index: &Abstract) -> Read<usize> {
        let place = self.boundary(items, index)?;
        let from_end = self.offset(index).and_then(Offset::as_constant).filter(|&it| it < 0);
        match items.get(place) {
            Some(Segment::One(_)) if from_end.is_none_or(|back| -back <= items.len() as i128) => {
                Ok(place)
            }
            Some(Segment::Side(Side::Right)) => Err(Halt::Wider(Side::Right, self.span)),
            Some(Segment::One(_)) | None => self.decline("this index can be out of range"),
            _ => self.decline(READS_OTHERS),
        }
    }

    pub(super) fn between(
        &self,
        items: &[Segment],
        from: &Abstract,
        to: &Abstract,
    ) -> Read<Range<usize>> {
        let bound = |bound, otherwise| match self.known_value(bound) {
            Some(Value::NONE) => Ok(otherwise),
            _ => self.boundary(items, bound),
        };
        let from = bound(from, 0)?;
        Ok(from..bound(to, items.len())?.max(from))
    }

    /// How many segments lie before an index, which is clamped as in a slice.
    pub(super) fn boundary(&self, items: &[Segment], index: &Abstract) -> Read<usize> {
        let Some(mut rest) = self.offset(index) else { return self.decline(READS_OTHERS) };
        if let Some(back @ ..0) = rest.as_constant() {
            let singles = items.iter().rev().take_while(|it| matches!(it, Segment::One(_))).count();
            return match usize::try_from(-back) {
                Ok(back) if back <= singles => Ok(items.len() - back),
                _ if singles == items.len() => Ok(0),
                _ => {
                    self.decline("this index counts from the far end, which ties the ends together")
                }
            };
        } else if rest.left == 1 && rest.right == 0 && rest.constant < 0 {
            return Err(Halt::Wider(Side::Left, self.span));
        } else if !rest.is_never_negative() {
            return self.decline(READS_OTHERS);
        }
        for (place, segment) in items.iter().enumerate() {
            match (rest.as_constant(), segment) {
                (Some(0), _) => return Ok(place),
                (Some(1..), Segment::Side(Side::Right)) => {
                    return Err(Halt::Wider(Side::Right, self.span));
                }
                _ => {}
            }
            let Some(length) = self.length_of(std::slice::from_ref(segment)) else {
                return self.decline(READS_OTHERS);
            };
            rest = rest.plus(-1, length);
        }
        if rest.is_never_negative() { Ok(items.len()) } else { self.decline(READS_OTHERS) }
    }
}
