//! Tests by which rules skip an item that equals an earlier one.
//!
//! Such a test never holds at the first item of a value, and equal items have the same moves. So if
//! the round yields nothing where it holds, the items have just the moves that they have where it fails.

use super::reader::{Lesson, READS_OTHERS, Read, Reader, Use};
use super::state::State;
use super::statements::Frame;
use super::value::{Abstract, Local, Object, ObjectId, Offset, Operation, Side};
use crate::ir::{BinaryOp, Builtin, CompareOp, Expr, ExprKind, PythonMethod, UnaryOp};
use crate::runtime::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RepeatTest {
    /// `i > 0 and items[i - 1] == items[i]`.
    Neighbour,
    /// `item == previous`, for the variable in some slot, which starts as this constant.
    Previous(Value, usize),
    /// `item in seen`.
    Seen(ObjectId),
}

const ITEM: Abstract = Abstract::Local(Local::Item(0));

impl RepeatTest {
    /// Whether a round that ends so has failed to note its item.
    pub fn forgets(self, end: &State) -> bool {
        match self {
            Self::Neighbour => false,
            Self::Previous(_, slot) => end.slots[slot].value != ITEM,
            Self::Seen(id) => {
                !matches!(end.objects.get(&id), Some(Object::Set { has_item: true, .. }))
            }
        }
    }
}

impl Reader<'_> {
    fn is_repeat(&mut self, test: RepeatTest) -> Read<bool> {
        let is_free = self.sweep.is_none();
        match &mut self.round {
            Some(round)
                if is_free
                    && round.extent.is_one_item()
                    && round.test.is_none_or(|it| it == test) =>
            {
                round.test = Some(test);
                Ok(round.is_repeat)
            }
            _ => self.decline(READS_OTHERS),
        }
    }

    /// The value of an `and` or an `or` that compares the item with the one before it.
    pub(super) fn test_of_repeat(
        &mut self,
        frame: Frame,
        state: &State,
        expr: &Expr,
    ) -> Read<Option<bool>> {
        let (both, is_and) = match &expr.kind {
            ExprKind::And(both) => (both, true),
            ExprKind::Or(both) => (both, false),
            _ => return Ok(None),
        };
        let wanted = if is_and { CompareOp::Eq } else { CompareOp::Ne };
        let is_test = self.round.as_ref().is_some_and(|it| it.extent.is_one_item() && !it.by_value)
            && self.tells_of_previous(frame, state, &both[0]) == Some(is_and)
            && matches!(&both[1].kind, ExprKind::Compare(op, items) if *op == wanted && matches!(
                items.each_ref().map(|item| self.distance(frame, state, item)),
                [Some(-1), Some(0)] | [Some(0), Some(-1)]
            ));
        is_test.then(|| Ok(self.is_repeat(RepeatTest::Neighbour)? == is_and)).transpose()
    }

    /// `Some(true)` if it holds just where an item comes before this one, and `Some(false)` if just elsewhere.
    fn tells_of_previous(&self, frame: Frame, state: &State, test: &Expr) -> Option<bool> {
        let index = |expr| self.index(frame, state, expr);
        let (op, difference) = match &test.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => {
                return self.tells_of_previous(frame, state, inner).map(|truth| !truth);
            }
            ExprKind::Compare(op, both) => (*op, index(&both[0])?.plus(-1, index(&both[1])?)),
            _ => (CompareOp::Ne, index(test)?),
        };
        let constant = difference.plus(-1, Offset::of_side(Side::Left)).as_constant()?;
        let [first, second, third] = [0, 1, 2].map(|left| op.holds((constant + left).cmp(&0)));
        second.filter(|_| first != second && second == third)
    }

    fn index(&self, frame: Frame, state: &State, expr: &Expr) -> Option<Offset> {
        let index = |expr| self.index(frame, state, expr);
        match &expr.kind {
            ExprKind::Const(value) => self.offset(&(*value).into()),
            ExprKind::Var(var) => self.offset(&state.slots[frame.base + var.0].value),
            ExprKind::Binary(BinaryOp::Sub, both) => {
                Some(index(&both[0])?.plus(-1, index(&both[1])?))
            }
            _ => None,
        }
    }

    /// How far from the window the item lies that an expression reads.
    fn distance(&mut self, frame: Frame, state: &State, expr: &Expr) -> Option<i128> {
        let value = |expr: &Expr| match expr.kind {
            ExprKind::Var(var) => Some(&state.slots[frame.base + var.0].value),
            _ => None,
        };
        let ExprKind::Builtin(Builtin::Index, operands) = &expr.kind else {
            return (*value(expr)? == ITEM).then_some(0);
        };
        let (_, items) = self.items_of(state, value(&operands[0])?)?;
        let index = self.index(frame, state, &operands[1])?;
        let distance = index.plus(-1, Offset::of_side(Side::Left)).as_constant();
        distance
            .filter(|_| self.round.as_ref().is_some_and(|round| items == round.extent.segments()))
    }

    /// An operation on the previous item, or on a set of the items so far.
    pub(super) fn on_repeats(
        &mut self,
        state: &mut State,
        operation: Operation,
        operands: &[Abstract],
    ) -> Read<Option<Abstract>> {
        use CompareOp::{Eq, In, Ne, NotIn};
        let (set, member) = match (operation, operands) {
            (
                Operation::Compare(op @ (Eq | Ne)),
                [Abstract::Previous(first, slot), item] | [item, Abstract::Previous(first, slot)],
            ) if *item == ITEM => {
                let is_repeat = self.is_repeat(RepeatTest::Previous(*first, *slot))?;
                return Ok(Some(Value::bool(is_repeat == (op == Eq)).into()));
            }
            (Operation::Compare(In | NotIn), [member, set])
            | (Operation::Method(PythonMethod::Add), [set, member]) => (set, member),
            _ => return Ok(None),
        };
        let (&Abstract::Object(id), Some(&Object::Set { origin, has_item })) =
            (set, state.object(set))
        else {
            return Ok(None);
        };
        let is_older =
            self.round.as_ref().is_some_and(|it| id < it.first_object && it.extent.is_one_item());
        Ok(Some(match operation {
            Operation::Method(_) if member.is_move() => {
                return self.again(Lesson::Container(origin, Use::Moves));
            }
            _ if *member != ITEM || !is_older => return Ok(None),
            Operation::Compare(op) => {
                Value::bool((has_item || self.is_repeat(RepeatTest::Seen(id))?) == (op == In))
                    .into()
            }
            _ => {
                state.objects.insert(id, Object::Set { origin, has_item: true });
                Value::NONE.into()
            }
        }))
    }

    /// Lets a round hand its item on in a variable or a set, by taking that change out of `end`. Says
    /// whether `head` has changed.
    pub(super) fn allow_repeats(
        &self,
        head: &mut State,
        (start, end): (&State, &mut State),
        seen_sets: &mut Vec<ObjectId>,
    ) -> bool {
        let mut has_changed = false;
        for (index, slot) in head.slots.iter_mut().enumerate() {
            let (before, after) = (&start.slots[index].value, &mut end.slots[index].value);
            match before {
                _ if slot.value == Abstract::Lost => continue,
                Abstract::Previous(..) if *after == ITEM => {}
                _ if !self.round.as_ref().is_some_and(|round| round.holders.contains(&index)) => {
                    continue;
                }
                _ => {
                    let Some(first) = self.known_value(before) else { continue };
                    (slot.value, has_changed) = (Abstract::Previous(first, index), true);
                }
            }
            after.clone_from(before);
        }
        for (id, object) in &mut end.objects {
            if let Object::Set { has_item: has_item @ true, .. } = object {
                *has_item = false;
                seen_sets.push(*id);
            }
        }
        has_changed
    }
}

impl State {
    /// Once the loop over the items is done.
    pub fn forget_repeats(&mut self, seen_sets: &[ObjectId]) {
        let previous =
            self.slots.iter_mut().filter(|slot| matches!(slot.value, Abstract::Previous(..)));
        previous.for_each(|slot| slot.value = Abstract::Lost);
        self.objects.extend(seen_sets.iter().map(|&id| (id, Object::Lost)));
    }
}
