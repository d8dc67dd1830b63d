//! What is known on one path through `moves`, and how paths come together.

use std::collections::BTreeMap;

use super::reader::{Lesson, Read, Reader, Use};
use super::residual::{BlockId, Node};
use super::value::{Abstract, Local, Object, ObjectId, Segment, has_others, holds_moves};
use crate::ir::{FunctionId, StmtKind, Var};
use crate::runtime::Value;

#[derive(Clone, Default)]
pub(super) struct State {
    /// Where this path's residual code goes.
    pub cursor: BlockId,
    /// The variables of the running functions.
    pub slots: Vec<Slot>,
    pub objects: BTreeMap<ObjectId, Object>,
    /// Whether the path has looked through the items for one of some kind.
    pub has_searched: bool,
    /// Whether the path may have made a move in this round.
    pub has_moved: bool,
}

#[derive(Clone)]
pub(super) struct Slot {
    pub variable: (FunctionId, Var),
    /// The residual variable, which holds the value whenever that is local.
    pub home: Var,
    pub value: Abstract,
}

/// Paths, each with a value.
pub(super) type Paths<T = Abstract> = Vec<(State, T)>;

/// What the rounds of a loop over local values hand on to one another, in the residual program.
#[derive(Default)]
pub(super) struct Carried {
    slots: Vec<usize>,
    /// Items of lists, each with the variable that holds it.
    pub cells: Vec<(ObjectId, usize, Var)>,
}

impl State {
    pub fn at(&self, cursor: BlockId) -> Self {
        Self { cursor, ..self.clone() }
    }
}

pub(super) fn valueless(states: Vec<State>) -> Paths {
    states.into_iter().map(|state| (state, Value::NONE.into())).collect()
}

pub(super) fn states(paths: Paths) -> Vec<State> {
    paths.into_iter().map(|(state, _)| state).collect()
}

impl Reader<'_> {
    /// Joins the paths that `run` gives, if they differ only in local values. Otherwise each goes on
    /// where it is, which is safe as every residual path ends with a jump.
    pub(super) fn joined(
        &mut self,
        mut state: State,
        run: impl FnOnce(&mut Self, State) -> Read<Paths>,
    ) -> Read<Paths> {
        let (outer, label, slots) = (state.cursor, self.label(), state.slots.len());
        state.cursor = self.inner_block(outer)?;
        self.residual.push(outer, Node::Labelled(label, state.cursor, self.span));
        let mut paths = run(self, state)?;
        paths.iter_mut().for_each(|(state, _)| state.slots.truncate(slots));
        let Some(((first, value), rest)) = paths.split_first() else { return Ok(paths) };
        let is_same = rest.iter().all(|(_, other)| other == value);
        let all = rest.iter().try_fold(first.at(outer), |all, (other, _)| self.join(all, other));
        let are_local = paths.iter().all(|(_, value)| matches!(value, Abstract::Local(_)));
        let Some(all) = all.filter(|_| is_same || are_local) else { return Ok(paths) };
        let (var, result) = self.temporary();
        for (state, value) in &paths {
            if let (Abstract::Local(local), false) = (value, is_same) {
                self.emit(state.cursor, StmtKind::Assign(var, self.expr(*local)));
            }
            self.emit(state.cursor, StmtKind::Break(label));
        }
        Ok(vec![(all, if is_same { value.clone() } else { result.into() })])
    }

    pub(super) fn inner_block(&mut self, outer: BlockId) -> Read<BlockId> {
        let block = self.residual.block_in(outer);
        block.map_or_else(|| self.decline("`moves` has too many cases to be read item by item"), Ok)
    }

    fn join(&mut self, mut all: State, other: &State) -> Option<State> {
        use Abstract::{Lost, Unset};
        for (slot, other) in all.slots.iter_mut().zip(&other.slots) {
            slot.value = match (&slot.value, &other.value) {
                (a, b) if a == b => continue,
                (Unset | Abstract::Local(_), Unset | Abstract::Local(_)) => {
                    Local::Computed(slot.home, self.number()).into()
                }
                (Unset | Lost, _) | (_, Unset | Lost) => Lost,
                _ => return None,
            };
        }
        // An object that only one path has is out of reach by now.
        let agrees = |one: &State, other: &State| {
            let kept = |(id, object): (_, &Object)| match other.objects.get(id) {
                Some(same) => same == object,
                None => *object != Object::Moves,
            };
            one.objects.iter().all(kept)
        };
        (agrees(&all, other) && agrees(other, &all)).then(|| {
            all.has_searched |= other.has_searched;
            all.has_moved |= other.has_moved;
            all.objects.retain(|id, _| other.objects.contains_key(id));
            all
        })
    }

    /// Makes `head` allow for a round that began as `start` and finished as `end`, and says whether
    /// that changed it. Without `carried`, whatever a round changes is lost to the next.
    pub(super) fn widen(
        &mut self,
        head: &mut State,
        (start, end): (&State, &State),
        mut carried: Option<&mut Carried>,
    ) -> Read<bool> {
        head.has_moved |= end.has_moved;
        let mut has_changed = end.has_searched && !std::mem::replace(&mut head.has_searched, true);
        for (index, slot) in head.slots.iter_mut().enumerate() {
            let (before, after) = (&start.slots[index].value, &end.slots[index].value);
            if before == after || slot.value == Abstract::Lost {
                continue;
            }
            slot.value = match (&mut carried, before, after) {
                (Some(carried), Abstract::Unset | Abstract::Local(_), Abstract::Local(_)) => {
                    if carried.slots.contains(&index) {
                        continue;
                    }
                    carried.slots.push(index);
                    Local::Computed(slot.home, self.number()).into()
                }
                (Some(_), Abstract::Items(..), _) | (Some(_), _, Abstract::Items(..))
                    if self.is_local(start, before)
                        && self.is_local(end, after)
                        && !self.flat.contains(&slot.variable)
                        && !self.round.as_ref().is_some_and(|round| round.extent.is_whole()) =>
                {
                    return self.again(Lesson::Flat(slot.variable));
                }
                _ => Abstract::Lost,
            };
            has_changed = true;
        }
        for (id, after) in &end.objects {
            match (start.objects.get(id), head.objects.get_mut(id)) {
                (Some(before), _) if before == after => {}
                (Some(Object::Moves), _) => {
                    return self.decline("this loop yields a list of moves");
                }
                (None, _) if *after == Object::Moves => {
                    return self.decline("a list of moves is not always yielded");
                }
                (Some(before), Some(object)) if *object != Object::Lost => {
                    let carried = carried.as_deref_mut();
                    has_changed |=
                        self.widen_object((*id, object), (before, after), end, carried)?;
                }
                _ => {}
            }
        }
        Ok(has_changed)
    }

    fn widen_object(
        &mut self,
        (id, head): (ObjectId, &mut Object),
        change: (&Object, &Object),
        end: &State,
        mut carried: Option<&mut Carried>,
    ) -> Read<bool> {
        let (Object::List(origin, before), Object::List(_, after), Object::List(_, cells)) =
            (change.0, change.1, &mut *head)
        else {
            *head = Object::Lost;
            return Ok(true);
        };
        let is_alike =
            |pair| matches!(pair, (&Segment::One(_), &Segment::One(_))) || pair.0 == pair.1;
        // The next round of a loop over the items has its window elsewhere.
        let stays_put = carried.is_some() || !has_others(cells);
        if before.len() != after.len() || !before.iter().zip(after).all(is_alike) || !stays_put {
            if holds_moves(after) {
                return self.again(Lesson::Container(*origin, Use::Moves));
            } else if carried.is_some() && self.are_local(end, before) && self.are_local(end, after)
            {
                return self.again(Lesson::Container(*origin, Use::Local));
            }
            *head = Object::Lost;
            return Ok(true);
        }
        let (mut has_changed, lost) = (false, Segment::One(Abstract::Lost));
        for (index, cell) in cells.iter_mut().enumerate() {
            if before[index] == after[index] || *cell == lost {
                continue;
            }
            let is_local = |it: &Segment| matches!(it, Segment::One(Abstract::Local(_)));
            *cell = match &mut carried {
                Some(carried) if is_local(&before[index]) && is_local(&after[index]) => {
                    if carried.cells.iter().any(|known| (known.0, known.1) == (id, index)) {
                        continue;
                    }
                    let (var, local) = self.temporary();
                    carried.cells.push((id, index, var));
                    Segment::One(local.into())
                }
                _ => lost.clone(),
            };
            has_changed = true;
        }
        Ok(has_changed)
    }
}
