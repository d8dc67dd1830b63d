//! What is yielded: each side once, some new items, and the other fields as they were.

use super::operations::DEEPEST_VALUE;
use super::reader::{READS_OTHERS, Read, Reader, UNFOLLOWED};
use super::residual::{NewItems, Node, Site};
use super::state::State;
use super::value::{Abstract, Arrangement, Local, Object, Operation, Segment, Side, singly};
use crate::ir::{BinaryOp, Builtin, PythonMethod};
use crate::runtime::{Tag, Value};

impl Reader<'_> {
    /// Takes a value as a move.
    pub(super) fn deliver(&mut self, state: &mut State, mut value: Abstract) -> Read<()> {
        if self.sweep.is_some() {
            return self.decline("this move is made once for each of the other items");
        } else if let Abstract::EachMove(id) = value {
            state.objects.insert(id, Object::Lost);
            return Ok(());
        }
        let mut label = None;
        while let Abstract::Deferred(Operation::Builtin(Builtin::Named), mut operands) = value {
            value = operands.remove(1);
            label = label.or(operands.pop());
        }
        let (extent, base, by_value) = match &self.round {
            None => return self.decline("this move is not made in a loop over the items"),
            Some(round) if round.is_repeat => return self.decline(READS_OTHERS),
            Some(round) => (round.extent, round.base.clone(), round.by_value),
        };
        let next = self.sequence_in(state, value)?;
        let next = self.segments(state, &next, Some(self.residual.sequence.tag()))?;
        let next = self.all_shown(state, next, 0)?;
        let (mut sides, mut new) = (Vec::new(), Vec::new());
        self.take_apart(&next, &mut sides, &mut new)?;
        let all_sides: Vec<_> =
            extent.segments().into_iter().filter(|it| matches!(it, Segment::Side(_))).collect();
        if sides.len() != all_sides.len() || !all_sides.iter().all(|side| sides.contains(side)) {
            return self.decline("this move does not keep each of the other items once");
        }
        let (left, right) = (Segment::Side(Side::Left), Segment::Side(Side::Right));
        let keeps_order = (extent.at_start || next.first() == Some(&left))
            && (extent.at_end || next.last() == Some(&right))
            && next.len() == sides.len() + new.len()
            && !next.iter().any(|segment| matches!(segment, Segment::Arranged(..)));
        let singles = singly(&new)
            .map(|items| items.iter().map(|it| self.lift(state, it)).collect::<Read<Vec<_>>>());
        let new = match singles.transpose()? {
            Some(items) => NewItems::Each(items),
            None => NewItems::Tuple(self.lift_items(state, &new)?),
        };
        let site = Site { label, next, new, base, by_value, keeps_order, span: self.span };
        state.has_moved = true;
        self.residual.sites.push(site);
        self.residual.push(state.cursor, Node::Yield(self.residual.sites.len() - 1));
        Ok(())
    }

    /// The field that holds the items, in a position whose other fields must be unchanged.
    fn sequence_in(&mut self, state: &State, position: Abstract) -> Read<Abstract> {
        let names = &self.rules.parsed.fields;
        if names.len() == 1 {
            return Ok(position);
        }
        let fields = self.items_of(state, &position).filter(|(tag, _)| *tag == Tag::Tuple);
        let Some(mut fields) =
            fields.and_then(|it| singly(&it.1)).filter(|it| it.len() == names.len())
        else {
            return self.decline(UNFOLLOWED);
        };
        let is_changed = |&index: &usize| {
            index != self.residual.field && fields[index] != Local::Field(index).into()
        };
        match (0..names.len()).find(is_changed) {
            Some(index) => self.decline(format!(
                "this move may change `{}`, which all the items share",
                names[index]
            )),
            None => Ok(fields.swap_remove(self.residual.field)),
        }
    }

    fn take_apart(
        &self,
        segments: &[Segment],
        sides: &mut Vec<Segment>,
        new: &mut Vec<Segment>,
    ) -> Read<()> {
        for segment in segments {
            match segment {
                Segment::One(_) | Segment::Many(_) => new.push(segment.clone()),
                Segment::Side(_) => sides.push(segment.clone()),
                Segment::Arranged(_, inner) => self.take_apart(inner, sides, new)?,
                Segment::Whole(..) => {
                    return self.decline("this move does not keep each of the other items once");
                }
            }
        }
        Ok(())
    }

    pub(super) fn deliver_all(&mut self, state: &mut State, moves: &Abstract) -> Read<()> {
        let moves = match (moves, state.object(moves)) {
            (Abstract::Object(id), Some(Object::Moves)) => Some(vec![Abstract::EachMove(*id)]),
            _ => self.items_of(state, moves).and_then(|(_, moves)| singly(&moves)),
        };
        let Some(moves) = moves else { return self.decline(UNFOLLOWED) };
        moves.into_iter().try_for_each(|made| self.deliver(state, made))
    }

    /// An operation on a list or a set of moves, whose order does not matter.
    pub(super) fn on_moves(
        &mut self,
        state: &mut State,
        operation: Operation,
        operands: &[Abstract],
    ) -> Read<Option<Abstract>> {
        use Builtin::{Freeze, Sort, ToList, ToSet, ToTuple};
        use Operation::{Binary, Builtin as Function, InPlace, Method};
        let moves = &operands[0];
        match (operation, &operands[1..]) {
            (_, [other])
                if other == moves
                    || matches!((moves, other), (Abstract::Object(a), Abstract::EachMove(b)) if a == b) =>
            {
                return Ok(None);
            }
            (Method(PythonMethod::Append | PythonMethod::Add), [made]) => {
                self.deliver(state, made.clone())?
            }
            (Method(PythonMethod::Extend | PythonMethod::Update), [more]) => {
                self.deliver_all(state, more)?
            }
            (InPlace(BinaryOp::Add), [more]) => {
                return self.deliver_all(state, more).map(|()| Some(moves.clone()));
            }
            (Function(Sort), _) | (Method(PythonMethod::Reverse), _) => {}
            (Function(ToList | ToTuple | ToSet | Freeze) | Binary(BinaryOp::Add), _) => {
                operands.iter().try_for_each(|moves| self.deliver_all(state, moves))?;
                return Ok(Some(self.allocate(state, Object::Moves)));
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::NONE.into()))
    }

    /// A value for a label, with its lists as they are now.
    pub(super) fn shown(&mut self, state: &State, value: &Abstract) -> Read<Abstract> {
        self.shown_within(state, value, 0)
    }

    fn shown_within(&mut self, state: &State, value: &Abstract, depth: usize) -> Read<Abstract> {
        match value {
            _ if depth > DEEPEST_VALUE => self.decline(UNFOLLOWED),
            Abstract::Local(_) | Abstract::Offset(_) | Abstract::RoundIndex(_) => Ok(value.clone()),
            Abstract::Deferred(operation, _)
                if *operation != Operation::Builtin(Builtin::Named) =>
            {
                Ok(value.clone())
            }
            _ => match self.items_of(state, value) {
                Some((tag, items)) if tag != Tag::Set => {
                    Ok(Abstract::Items(tag, self.all_shown(state, items, depth)?))
                }
                _ => self.decline(READS_OTHERS),
            },
        }
    }

    fn all_shown(
        &mut self,
        state: &State,
        segments: Vec<Segment>,
        depth: usize,
    ) -> Read<Vec<Segment>> {
        let shown = |segment| match segment {
            Segment::One(item) => self.shown_within(state, &item, depth + 1).map(Segment::One),
            Segment::Arranged(Arrangement::Distinct, _) => self.decline("this merges equal items"),
            Segment::Arranged(how, inner) => {
                Ok(Segment::Arranged(how, self.all_shown(state, inner, depth)?))
            }
            other => Ok(other),
        };
        segments.into_iter().map(shown).collect()
    }
}
