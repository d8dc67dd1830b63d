//! Loops that are followed segment by segment, as in a comprehension that builds the next position.
//!
//! One round stands for all the items of a side. It may only append its item to one list, on a test
//! of that item alone.

use super::loops::{Body, Source};
use super::reader::{READS_OTHERS, Read, Reader};
use super::residual::Node;
use super::state::State;
use super::value::{Abstract, Arrangement, Local, Object, Offset, Segment};
use crate::ir::StmtKind;
use crate::runtime::Value;

impl<'a> Reader<'a> {
    pub(super) fn sweep(
        &mut self,
        state: State,
        sources: &[Source],
        body: Body<'_, 'a>,
    ) -> Read<Vec<State>> {
        let mut drivers = sources.iter().filter(|source| !matches!(source, Source::Count(_)));
        let (Some(driver), None) = (drivers.next(), drivers.next()) else {
            return self.decline(READS_OTHERS);
        };
        let (segments, first_index) = match (self.drawn(&state, driver), driver, &self.round) {
            (Some(segments), ..) => (segments, None),
            (None, Source::Range([from, to, step]), Some(round))
                if self.offset(step) == Some(Offset::of(1)) =>
            {
                let all = round.extent.segments();
                let part = self.between(&all, from, to)?;
                // A range is not clamped, as a slice is.
                let ends = [part.start, part.end].map(|end| self.length_of(&all[..end]));
                if ends != [self.offset(from), self.offset(to)] {
                    return self.decline(READS_OTHERS);
                }
                (all[part].to_vec(), ends[0])
            }
            _ => return self.decline(READS_OTHERS),
        };
        let (span, mut states) = (self.span, vec![state.clone()]);
        for (place, segment) in segments.iter().enumerate() {
            let passed = self.length_of(&segments[..place]);
            let index = |first: Option<Offset>| match (first.zip(passed), segment) {
                (Some((first, passed)), Segment::One(_)) => first.plus(1, passed).into(),
                (Some((first, passed)), Segment::Side(side))
                    if Some(first.plus(1, passed)) == self.start_of(*side) =>
                {
                    Abstract::Elsewhere(*side)
                }
                _ => Abstract::Lost,
            };
            let indices: Vec<_> = (sources.iter())
                .map(|source| match source {
                    Source::Count(first) => Some(index(self.offset(first))),
                    _ => first_index.map(|first| index(Some(first))),
                })
                .collect();
            let values = |item: Abstract| -> Vec<_> {
                indices.iter().map(|index| index.clone().unwrap_or_else(|| item.clone())).collect()
            };
            for before in std::mem::take(&mut states) {
                match segment {
                    Segment::One(item) => states.extend(body(self, before, values(item.clone()))?),
                    _ => states.push(self.sweep_alike(
                        before,
                        vec![segment.clone()],
                        &values,
                        body,
                    )?),
                }
                self.span = span;
            }
            states = self.require_unchanged(&state, sources, states)?;
        }
        Ok(states)
    }

    /// Follows one round for all these items. `values` gives the streams' values for an item.
    pub(super) fn sweep_alike(
        &mut self,
        state: State,
        items: Vec<Segment>,
        values: &dyn Fn(Abstract) -> Vec<Abstract>,
        body: Body<'_, 'a>,
    ) -> Read<State> {
        if self.sweep.is_some() {
            return self.decline(READS_OTHERS);
        }
        let (span, jumps, mut head) = (self.span, self.jumps.len(), state);
        let (var, item) = self.temporary();
        loop {
            let start = head.at(self.residual.block_apart());
            self.sweep = Some((item, Vec::new()));
            let ends = body(self, start.clone(), values(item.into()));
            let looked_into = self.sweep.take().map(|sweep| sweep.1).unwrap_or_default();
            let ends = ends?;
            self.require_all_rounds(jumps)?;
            self.span = span;
            let (mut lists, mut keeps_all, mut has_changed) = (Vec::new(), true, false);
            for mut end in ends {
                let list = take_appended(&start, &mut end, item);
                self.emit(
                    end.cursor,
                    StmtKind::Return(self.expr(Local::Const(Value::bool(list.is_some())))),
                );
                has_changed |= self.widen(&mut head, (&start, &end), None)?;
                keeps_all &= list.is_some();
                lists.extend(list);
            }
            if has_changed {
                continue;
            }
            lists.dedup();
            let (&[id], Some(filter)) = (&lists[..], self.residual.filter(var, start.cursor))
            else {
                return self.decline(READS_OTHERS);
            };
            let is_copy = keeps_all && self.residual.is_idle(filter);
            match head.objects.get_mut(&id) {
                Some(Object::List(_, list)) if !looked_into.contains(&id) => match is_copy {
                    true => list.extend(items),
                    false => list.push(Segment::Arranged(Arrangement::Filtered(filter), items)),
                },
                _ => return self.decline(READS_OTHERS),
            }
            return Ok(head);
        }
    }

    /// Follows a loop that only leaves at the first item of some kind, as `any` and `all` do.
    ///
    /// Its test counts as a filter, so only items of that kind may have moves. Then the loop finds one
    /// wherever there is a move, and it remains to be seen that there is no move where it finds none.
    pub(super) fn search(&mut self, mut head: State, body: Body<'_, 'a>) -> Read<Vec<State>> {
        let (span, jumps, (var, item)) = (self.span, self.jumps.len(), self.temporary());
        let (start, ends) = loop {
            let start = head.at(self.residual.block_apart());
            let outer = self.sweep.replace((item, Vec::new()));
            let ends = if outer.is_none() {
                body(self, start.clone(), vec![item.into()])
            } else {
                self.decline(READS_OTHERS)
            };
            self.sweep = outer;
            let (ends, mut has_changed) = (ends?, false);
            for end in &ends {
                has_changed |= self.widen(&mut head, (&start, end), None)?;
            }
            if !has_changed {
                break (start, ends);
            }
            self.jumps.truncate(jumps);
        };
        let Ok([mut jump]) = <[_; 1]>::try_from(self.jumps.split_off(jumps)) else {
            return self.decline(READS_OTHERS);
        };
        let (found, result) = &mut jump.path;
        for (end, is_found) in ends.iter().map(|end| (end, false)).chain([(&*found, true)]) {
            self.emit(end.cursor, StmtKind::Return(self.expr(Local::Const(Value::bool(is_found)))));
        }
        let is_plain =
            matches!(result, Abstract::Local(Local::Const(_))) && found.objects == start.objects;
        let Some(filter) = self.residual.filter(var, start.cursor).filter(|_| is_plain) else {
            return self.decline(READS_OTHERS);
        };
        self.residual.push(head.cursor, Node::Search(filter));
        (self.search, head.has_searched) = (Some(span), true);
        if !self.finds {
            return Ok(vec![head]);
        }
        (found.cursor, found.has_searched) = (head.cursor, true);
        for (slot, before) in found.slots.iter_mut().zip(&start.slots) {
            match slot.value {
                _ if slot.value == before.value => {}
                Abstract::Local(constant @ Local::Const(_)) => {
                    self.emit(head.cursor, StmtKind::Assign(slot.home, self.expr(constant)));
                }
                _ => slot.value = Abstract::Lost,
            }
        }
        self.jumps.push(jump);
        Ok(Vec::new())
    }
}

/// Takes the item off the list that the round has appended it to.
fn take_appended(start: &State, end: &mut State, item: Local) -> Option<usize> {
    end.objects.iter_mut().find_map(|(id, object)| {
        let (Some(Object::List(_, before)), Object::List(_, after)) = (start.objects.get(id), object) else {
            return None;
        };
        let is_longer = after.len() == before.len() + 1;
        let is_item = |last: &mut Segment| {
            matches!(last, Segment::One(Abstract::Local(last)) if last.identity() == item.identity())
        };
        after.pop_if(|last| is_longer && is_item(last)).map(|_| *id)
    })
}
