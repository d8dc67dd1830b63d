//! Tuples, strings and lists that hold the sides.

use super::operations::EMPTY_TEXT;
use super::reader::{Halt, READS_OTHERS, Read, Reader, UNFOLLOWED, Use};
use super::state::State;
use super::value::{
    Abstract, Arrangement, Local, Object, Offset, Operation, Origin, Segment, Side, has_others,
};
use crate::ir::{BinaryOp, Builtin, PythonMethod};
use crate::runtime::{Tag, Value};

/// The longest constant whose items are followed one by one.
pub(super) const LONGEST_CONSTANT: usize = 16;

const MOST_SEGMENTS: usize = 256;

impl Reader<'_> {
    /// The type and the items of a sequence that is followed, or of a short constant.
    pub(super) fn items_of(
        &mut self,
        state: &State,
        value: &Abstract,
    ) -> Option<(Tag, Vec<Segment>)> {
        match (value, state.object(value)) {
            (Abstract::Items(tag, segments), _) => Some((*tag, segments.clone())),
            (Abstract::Object(id), Some(Object::List(_, segments))) => {
                self.sweep.iter_mut().for_each(|(_, looked_into)| looked_into.push(*id));
                Some((Tag::List, segments.clone()))
            }
            _ => {
                let (known, heap) = (self.known_value(value)?, &self.machine.heap);
                let run = match known.tag {
                    Tag::Tuple | Tag::Str => known.run(),
                    Tag::List => heap.contents(known),
                    _ => return None,
                };
                let item = |index| match known.tag {
                    Tag::Str => Value::str(run.part(index, index + 1)),
                    _ => heap.get(run.start + index),
                };
                let items = (0..run.len).map(|index| Segment::One(item(index).into()));
                (run.len <= LONGEST_CONSTANT).then(|| (known.tag, items.collect()))
            }
        }
    }

    /// The items of something that must have this type, or with `None` of any iterable.
    pub(super) fn segments(
        &mut self,
        state: &State,
        value: &Abstract,
        tag: Option<Tag>,
    ) -> Read<Vec<Segment>> {
        match self.items_of(state, value) {
            Some((found, segments)) if tag.is_none_or(|tag| tag == found) => return Ok(segments),
            Some(_) => return self.decline("this has the wrong type"),
            None => {}
        }
        let mut local = self.lift(state, value)?.into();
        if let Some(tag) = tag {
            let nothing = match tag {
                Tag::List => self.apply(state, Operation::Builtin(Builtin::NewList), &[])?.into(),
                _ => Value { tag, ..EMPTY_TEXT }.into(),
            };
            local = self.apply(state, Operation::Binary(BinaryOp::Add), &[nothing, local])?.into();
        }
        Ok(vec![Segment::Many(self.apply(
            state,
            Operation::Builtin(Builtin::ToTuple),
            &[local],
        )?)])
    }

    pub(super) fn new_list(
        &mut self,
        state: &mut State,
        origin: Origin,
        segments: Vec<Segment>,
    ) -> Read<Abstract> {
        match self.containers.get(&origin) {
            Some(Use::Local) if self.are_local(state, &segments) => {
                self.lift(state, &Abstract::Items(Tag::List, segments)).map(Abstract::Local)
            }
            Some(Use::Made) if segments.is_empty() => Ok(self.allocate(state, Object::Made)),
            Some(Use::Moves) => {
                self.deliver_all(state, &Abstract::Items(Tag::List, segments))?;
                Ok(self.allocate(state, Object::Moves))
            }
            _ => Ok(self.allocate(state, Object::List(origin, segments))),
        }
    }

    /// An operation that changes nothing.
    pub(super) fn on_sequence(
        &mut self,
        state: &mut State,
        operation: Operation,
        operands: &[Abstract],
        origin: Origin,
    ) -> Read<Option<Abstract>> {
        use Operation::{Binary, Builtin as Function, InPlace, Method};
        if let (Method(PythonMethod::Join), [glue, pieces]) = (operation, operands) {
            let is_empty = self.items_of(state, glue) == Some((Tag::Str, Vec::new()));
            let pieces = self.items_of(state, pieces).filter(|_| is_empty);
            let letters = pieces.map(|(_, pieces)| self.letters(state, &pieces)).transpose()?;
            return Ok(letters.flatten().map(|letters| Abstract::Items(Tag::Str, letters)));
        }
        let is_sum = matches!(operation, Binary(BinaryOp::Add) | InPlace(BinaryOp::Add));
        let receiver = match operands {
            [Abstract::Local(_), second] if is_sum => second,
            _ => &operands[0],
        };
        let found =
            self.items_of(state, receiver).filter(|_| !matches!(receiver, Abstract::Local(_)));
        let Some((tag, items)) = found else { return Ok(None) };
        let (tag, segments) = match (operation, operands) {
            (Function(Builtin::ToList), _) => (Tag::List, items),
            (Function(Builtin::ToTuple | Builtin::Freeze), _) => (Tag::Tuple, items),
            _ if tag == Tag::Set => return Ok(None),
            (Function(Builtin::ToSet | Builtin::ToFrozenSet), _) if has_others(&items) => {
                (Tag::Set, vec![Segment::Arranged(Arrangement::Distinct, items)])
            }
            (Function(Builtin::ToStr), _) if tag == Tag::Str => (tag, items),
            (Method(PythonMethod::Copy), _) if tag == Tag::List => (tag, items),
            (Function(Builtin::ShallowCopy | Builtin::DeepCopy), _) if has_others(&items) => {
                (tag, items)
            }
            (Function(Builtin::Len), _) => return Ok(self.length_of(&items).map(Abstract::from)),
            (Function(Builtin::Index), [_, index]) => return self.item_at(&items, index).map(Some),
            (Method(PythonMethod::Index), [_, item]) if tag != Tag::Str => {
                return self
                    .first_equal(&items, item)
                    .map(|_| Some(Offset::of_side(Side::Left).into()));
            }
            (Function(Builtin::Slice), [_, from, to, step]) => {
                (tag, self.slice(items, [from, to, step])?)
            }
            (Method(PythonMethod::StartsWith), [_, prefix, from @ ..])
                if tag == Tag::Str && from.len() < 2 =>
            {
                let from = from.first().map_or(Some(Offset::default()), |from| self.offset(from));
                let length =
                    self.known_value(prefix).filter(|it| it.tag == Tag::Str).map(|it| it.run().len);
                let (Some(from), Some(length @ 1..)) = (from, length) else { return Ok(None) };
                let to = from.plus(1, Offset::of(length as i128));
                if from.as_constant().is_some_and(|from| from < 0) {
                    return Ok(None);
                }
                let front = Abstract::Items(
                    tag,
                    items[self.between(&items, &from.into(), &to.into())?].to_vec(),
                );
                let equal = Operation::Compare(crate::ir::CompareOp::Eq);
                return Ok(Some(self.apply(state, equal, &[front, prefix.clone()])?.into()));
            }
            // A local list that is added to in place is another's too.
            (InPlace(_), [a @ Abstract::Local(_), b])
                if tag == Tag::List || self.known_value(a).is_none() && self.is_local(state, b) =>
            {
                return Ok(None);
            }
            (_, [_, Abstract::Deferred(..)] | [Abstract::Deferred(..), _]) => return Ok(None),
            (_, [a, b]) if is_sum => (
                tag,
                [self.segments(state, a, Some(tag))?, self.segments(state, b, Some(tag))?].concat(),
            ),
            _ => return Ok(None),
        };
        match tag {
            _ if segments.len() > MOST_SEGMENTS => self.decline(UNFOLLOWED),
            Tag::List => self.new_list(state, origin, segments).map(Some),
            _ => Ok(Some(Abstract::Items(tag, segments))),
        }
    }

    /// The letters of pieces of text that are joined, unless they are for a label.
    fn letters(&mut self, state: &State, pieces: &[Segment]) -> Read<Option<Vec<Segment>>> {
        let is_text = self.residual.sequence.tag() == Tag::Str;
        let mut letters = Vec::new();
        for piece in pieces {
            match piece {
                _ if !is_text => return Ok(None),
                Segment::Side(_)
                | Segment::Whole(..)
                | Segment::One(Abstract::Local(Local::Item(_))) => {
                    letters.push(piece.clone());
                }
                Segment::One(text @ (Abstract::Local(_) | Abstract::Items(..))) => {
                    letters.extend(self.segments(state, text, Some(Tag::Str))?);
                }
                Segment::Many(texts) => {
                    let join = Operation::Method(PythonMethod::Join);
                    let text = self.apply(state, join, &[EMPTY_TEXT.into(), (*texts).into()])?;
                    letters.extend(self.segments(state, &text.into(), None)?);
                }
                Segment::Arranged(_, inner)
                    if self.letters(state, inner)?.as_ref() == Some(inner) =>
                {
                    letters.push(piece.clone());
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(letters))
    }

    /// An operation that changes a list, or that takes a list of moves.
    pub(super) fn on_list(
        &mut self,
        state: &mut State,
        operation: Operation,
        operands: &[Abstract],
    ) -> Read<Option<Abstract>> {
        use Operation::{Builtin as Function, InPlace, Method};
        use PythonMethod::{Append, Extend, Insert, Pop, Remove, Reverse};
        let (list, rest) = operands.split_first().expect("some operand is not local");
        let (id, origin, mut items) = match (list, state.object(list)) {
            (Abstract::Object(id), Some(Object::List(origin, items))) => {
                (*id, *origin, items.clone())
            }
            (_, Some(Object::Moves)) => return self.on_moves(state, operation, operands),
            (_, Some(Object::Lost)) => return self.decline("another round may have changed this"),
            _ => return Ok(None),
        };
        let mut result = Value::NONE.into();
        match (operation, rest) {
            (Method(Append), [item]) => items.push(Segment::One(item.clone())),
            (Method(Extend) | InPlace(BinaryOp::Add), [more]) => {
                if state.object(more) == Some(&Object::Moves) {
                    return self.again(super::reader::Lesson::Container(origin, Use::Moves));
                }
                items.extend(self.segments(state, more, None)?);
                result = if operation == Method(Extend) { result } else { list.clone() };
            }
            (Function(Builtin::SetItem), [index, item]) => {
                let place = self.place(&items, index)?;
                items[place] = Segment::One(item.clone());
            }
            (Method(Pop) | Function(Builtin::DeleteItem), [] | [_]) => {
                let index = rest.first().cloned().unwrap_or(Value::int(-1).into());
                result = self.item_at(&items, &index)?;
                items.remove(self.place(&items, &index)?);
            }
            (Method(Insert), [index, item]) => {
                items.insert(self.boundary(&items, index)?, Segment::One(item.clone()));
            }
            (Method(Remove), [item]) => drop(items.remove(self.first_equal(&items, item)?)),
            (Function(Builtin::SetSlice | Builtin::DeleteSlice), [from, to, step, new @ ..])
                if self.known_value(step) == Some(Value::NONE) =>
            {
                let span = self.between(&items, from, to)?;
                let new = new.first().map(|new| self.segments(state, new, None)).transpose()?;
                items.splice(span, new.unwrap_or_default());
            }
            (Method(Reverse), []) => items = reversed(items),
            (Function(Builtin::Sort), [keys, reverse])
                if has_others(&items) && self.known_value(keys) == Some(Value::NONE) =>
            {
                let Some(reverse) = self.truth(state, reverse)? else { return Ok(None) };
                items = vec![Segment::Arranged(Arrangement::Sorted { reverse }, items)];
            }
            _ => return Ok(None),
        }
        if operation != Method(Append) {
            self.items_of(state, list);
        }
        if items.len() > MOST_SEGMENTS {
            return self.decline(UNFOLLOWED);
        }
        state.objects.insert(id, Object::List(origin, items));
        Ok(Some(result))
    }

    fn slice(
        &mut self,
        items: Vec<Segment>,
        [from, to, step]: [&Abstract; 3],
    ) -> Read<Vec<Segment>> {
        let known = [from, to, step].map(|bound| self.known_value(bound));
        let [no_start, no_stop, no_step] = known.map(|bound| bound == Some(Value::NONE));
        let [start, stop, step] = known.map(|bound| bound.and_then(Value::as_int));
        match (&items[..], step) {
            (_, Some(-1)) if no_start && no_stop => Ok(reversed(items)),
            _ if !no_step && step != Some(1) => self.decline(READS_OTHERS),
            ([Segment::Whole(0, 0)], _) => {
                let front = if no_start { Some(0) } else { start };
                let back = if no_stop {
                    Some(0)
                } else {
                    stop.filter(|&it| it < 0).map(i64::saturating_neg)
                };
                match [front, back].map(|count| count.and_then(|it| u8::try_from(it).ok())) {
                    [Some(front), Some(back)] => {
                        Ok(vec![Segment::Whole(front.into(), back.into())])
                    }
                    _ => self.decline(READS_OTHERS),
                }
            }
            _ => Ok(items[self.between(&items, from, to)?].to_vec()),
        }
    }

    /// The place of an item that `index` or `remove` finds.
    fn first_equal(&self, items: &[Segment], item: &Abstract) -> Read<usize> {
        let found = [Segment::Side(Side::Left), Segment::One(Local::Item(0).into())];
        match &self.round {
            Some(round) if *item == Local::Item(0).into() && self.sweep.is_none() => {
                match round.by_value {
                    false => Err(Halt::ByValue),
                    true if items.starts_with(&found) => Ok(1),
                    true => self.decline(READS_OTHERS),
                }
            }
            _ => self.decline(READS_OTHERS),
        }
    }
}

pub(super) fn reversed(mut items: Vec<Segment>) -> Vec<Segment> {
    if items.iter().all(|item| matches!(item, Segment::One(_))) {
        items.reverse();
        return items;
    }
    vec![Segment::Arranged(Arrangement::Reversed, items)]
}
