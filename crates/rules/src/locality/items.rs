//! The loop over the items. One round is followed for each way that the window can lie.

use winnable_core::Stop;

use super::loops::{Body, Source};
use super::reader::{Halt, Length, READS_OTHERS, Read, Reader};
use super::repeats::RepeatTest;
use super::residual::{self, Extent, Node, WIDEST};
use super::state::State;
use super::value::{
    Abstract, Arrangement, Local, Object, Offset, Operation, Segment, Side, replace,
};
use crate::ir::{CompareOp, Span, StmtKind};

/// The most items that a window grows by on one side.
const MOST_GROWTH: usize = 4;

/// The round that is being followed.
pub(super) struct Round {
    pub extent: Extent,
    /// The sequence that the window lies in: the field, perhaps sorted or filtered.
    pub base: Segment,
    /// Whether the window is the first item with the value of the round's.
    pub by_value: bool,
    /// Whether the rules' test for an item that they have met before is taken to hold.
    pub is_repeat: bool,
    pub test: Option<RepeatTest>,
    /// The objects with lower numbers are older than the loop.
    pub first_object: usize,
    /// The slots that have been given the item.
    pub holders: Vec<usize>,
}

/// What a stream gives, in terms of the first item of the narrowest window.
#[derive(Clone, Copy)]
enum Drawn {
    Item(usize),
    Index(i128),
}

/// How the loop is to be followed.
struct Course {
    drawn: Vec<Drawn>,
    width: usize,
    /// What the items are drawn from, and the sequence that the window lies in.
    source: Segment,
    base: Segment,
    by_value: bool,
    /// The items that the window has gained on its left and on its right, and where it first did.
    growth: [usize; 2],
    reach: Option<Span>,
}

impl<'a> Reader<'a> {
    pub(super) fn item_loop(
        &mut self,
        state: State,
        sources: &[Source],
        body: Body<'_, 'a>,
    ) -> Read<State> {
        let (span, jumps) = (self.span, self.jumps.len());
        let Some(mut course) = self.course(&state, sources).filter(|_| self.sweep.is_none()) else {
            return self.decline("this loop does not simply go through the items");
        };
        if matches!(self.length, Length::Exactly(length) if length < course.width) {
            return Ok(state);
        }
        loop {
            let followed = self.follow_rounds(state.clone(), &course, body);
            (self.round, self.span) = (None, span);
            self.jumps.truncate(jumps);
            match followed {
                Err(Halt::Wider(side, at)) => {
                    course.growth[side as usize] += 1;
                    course.reach.get_or_insert(at);
                    if course.by_value || course.growth[side as usize] > MOST_GROWTH {
                        self.span = at;
                        return self.decline(READS_OTHERS);
                    }
                }
                Err(Halt::ByValue) if course.width == 1 && course.growth == [0, 0] => {
                    course.by_value = true
                }
                Err(Halt::ByValue) => return self.decline(READS_OTHERS),
                // The item may be looked for in the sequence as it was before it was sorted.
                Err(Halt::Stop(Stop::Declined(_)))
                    if course.by_value
                        && matches!(course.drawn[..], [Drawn::Item(_)])
                        && let Some(inner) = inside(&course.base) =>
                {
                    course.base = inner.clone();
                }
                // Or the indices may be for the sequence once it is sorted.
                Err(Halt::Stop(Stop::Declined(_)))
                    if matches!(sources, [Source::Range(_)])
                        && course.source == Segment::Whole(0, 0)
                        && let Some(sorted) = sorted_copy(&state) =>
                {
                    (course.source, course.base) = (sorted.clone(), sorted.clone());
                    (course.by_value, course.growth, course.reach) = (false, [0, 0], None);
                }
                followed => {
                    return Ok(self.require_unchanged(&state, sources, vec![followed?])?.remove(0));
                }
            }
        }
    }

    fn course(&mut self, state: &State, sources: &[Source]) -> Option<Course> {
        let (mut drawn, mut source, mut width) = (Vec::new(), None, 1);
        let is_alone = sources.len() == 1;
        for stream in sources {
            let (bounds, is_backwards) = match stream {
                Source::Count(first) => {
                    drawn.push(Drawn::Index(self.offset(first)?.as_constant()?));
                    continue;
                }
                Source::Range(bounds) => (&bounds[..], false),
                Source::Reversed(Abstract::Range(bounds)) => (&bounds[..], true),
                Source::Each(_) | Source::Reversed(_) => {
                    let (own, front, back) = match self.drawn(state, stream)?.as_slice() {
                        &[Segment::Whole(front, back)] => (Segment::Whole(0, 0), front, back),
                        [only] if is_all(only) => (only.clone(), 0, 0),
                        _ => return None,
                    };
                    (*source.get_or_insert(own.clone()) == own).then_some(())?;
                    drawn.push(Drawn::Item(front));
                    width = width.max(front + back + 1);
                    continue;
                }
            };
            // These are read as they stand, whatever is assumed of the length.
            let offset = |bound: &Abstract| match bound {
                Abstract::Offset(offset) => Some(*offset),
                _ => self.offset(bound),
            };
            let (from, to) = (offset(&bounds[0])?, offset(&bounds[1])?);
            let (first, end) = match offset(&bounds[2])?.as_constant()? {
                1 if is_alone || !is_backwards => (from, to),
                -1 if is_alone => (to.plus(1, Offset::of(1)), from.plus(1, Offset::of(1))),
                _ => return None,
            };
            let spare = Offset::WHOLE.plus(-1, end).plus(1, first);
            drawn.push(Drawn::Index(first.as_constant()?));
            width = width.max(usize::try_from(spare.as_constant()?).ok()?.checked_add(1)?);
        }
        let source = source.unwrap_or(Segment::Whole(0, 0));
        let (mut base, mut layer) = (&source, Some(&source));
        while let Some(outer) = layer {
            layer = inside(outer);
            if let Segment::Arranged(Arrangement::Distinct, inner) = outer {
                base = &inner[0];
            }
        }
        let (base, by_value) = (base.clone(), *base != source);
        // An index into a set, or one that stops at another length, means nothing in the base.
        let has_range = sources.iter().any(|it| matches!(it, Source::Range(_)));
        let is_followed = (is_alone || !by_value && (!has_range || source == Segment::Whole(0, 0)))
            && width + 2 * MOST_GROWTH <= WIDEST;
        is_followed.then_some(Course {
            drawn,
            width,
            source,
            base,
            by_value,
            growth: [0, 0],
            reach: None,
        })
    }

    fn follow_rounds(&mut self, state: State, course: &Course, body: Body<'_, 'a>) -> Read<State> {
        let (span, jumps, first_object) = (self.span, self.jumps.len(), self.number());
        let [most_back, most_ahead] = course.growth;
        let (mut head, mut seen_sets) = (state.clone(), Vec::new());
        loop {
            let (mut nodes, before) = (Vec::new(), head.clone());
            let mut has_changed = false;
            let sides = (0..=most_back)
                .rev()
                .flat_map(|back| (0..=most_ahead).rev().map(move |ahead| (back, ahead)));
            for (back, ahead) in sides {
                let width = back + course.width + ahead;
                let extent =
                    Extent { width, at_start: back < most_back, at_end: ahead < most_ahead };
                let (base, by_value, mut test) = (&course.base, course.by_value, None);
                for is_repeat in [false, true] {
                    if is_repeat && test.is_none() {
                        break;
                    }
                    let round = Round {
                        extent,
                        base: base.clone(),
                        by_value,
                        is_repeat,
                        test,
                        first_object,
                        holders: Vec::new(),
                    };
                    let start = opened(before.at(self.inner_block(state.cursor)?), &round);
                    self.round = Some(round);
                    self.residual.all_rounds.push(start.cursor);
                    let ends = body(self, start.clone(), values(course, extent, back))?;
                    self.require_all_rounds(jumps)?;
                    (self.span, test) = (span, self.round.as_ref().and_then(|round| round.test));
                    let label = self.label();
                    let mut forgetful = ends
                        .iter()
                        .filter(|end| !is_repeat && test.is_some_and(|it| it.forgets(end)));
                    let forgets = forgetful.clone().next().is_some();
                    if forgetful.any(|end| end.has_moved) {
                        return self
                            .decline("this loop skips repeats, but does not always note its item");
                    }
                    for mut end in ends {
                        // The round of a repeat is never run, so nothing can be required there.
                        if !is_repeat {
                            self.require_restored(&start, &mut end);
                        }
                        self.emit(end.cursor, StmtKind::Break(label));
                        has_changed |=
                            self.allow_repeats(&mut head, (&start, &mut end), &mut seen_sets);
                        has_changed |= self.widen(&mut head, (&start, &end), None)?;
                    }
                    if !is_repeat {
                        let (source, reach) = (course.source.clone(), course.reach.unwrap_or(span));
                        let block = start.cursor;
                        nodes.push(Node::Round(residual::Round {
                            extent,
                            label,
                            block,
                            source,
                            test,
                            forgets,
                            span: reach,
                        }));
                    }
                }
            }
            if !has_changed {
                nodes.into_iter().for_each(|node| self.residual.push(state.cursor, node));
                head.forget_repeats(&seen_sets);
                return Ok(head);
            }
        }
    }

    /// A round may put an item back in a list by another name, as in `cells[i] = "+"`. The residual
    /// program fails unless it is the same.
    fn require_restored(&mut self, start: &State, end: &mut State) {
        for (id, object) in &mut end.objects {
            let (Some(Object::List(_, before)), Object::List(_, after)) =
                (start.objects.get(id), object)
            else {
                continue;
            };
            for (before, after) in before.iter().zip(after) {
                if let Segment::One(Abstract::Local(item @ Local::Item(_))) = before
                    && let Segment::One(Abstract::Local(other)) = after
                    && item != other
                {
                    let is_same = Operation::Compare(CompareOp::Eq)
                        .on([*item, *other].map(|it| self.expr(it)), self.span);
                    self.residual.push(end.cursor, Node::Require(is_same));
                    *other = *item;
                }
            }
        }
    }
}

fn values(course: &Course, extent: Extent, back: usize) -> Vec<Abstract> {
    let left = if extent.at_start { Offset::default() } else { Offset::of_side(Side::Left) };
    let value = |drawn: &Drawn| match *drawn {
        Drawn::Item(place) => Local::Item(back + place).into(),
        Drawn::Index(first) if course.by_value => Abstract::RoundIndex(first),
        Drawn::Index(first) => left.plus(1, Offset::of(back as i128 + first)).into(),
    };
    course.drawn.iter().map(value).collect()
}

/// The state with `LEFT + window + RIGHT` wherever it had the round's sequence.
fn opened(mut state: State, round: &Round) -> State {
    state.has_moved = false;
    let (old, new) = (&round.base, &round.extent.segments());
    state.slots.iter_mut().for_each(|slot| slot.value.replace(old, new));
    for object in state.objects.values_mut() {
        if let Object::List(_, segments) = object {
            replace(segments, old, new);
        }
    }
    state
}

fn sorted_copy(state: &State) -> Option<&Segment> {
    state.slots.iter().find_map(|slot| match (&slot.value, state.object(&slot.value)) {
        (Abstract::Items(_, items), _) | (_, Some(Object::List(_, items))) => match &items[..] {
            [only @ Segment::Arranged(Arrangement::Sorted { .. }, inner)]
                if inner[..] == [Segment::Whole(0, 0)] =>
            {
                Some(only)
            }
            _ => None,
        },
        _ => None,
    })
}

fn inside(segment: &Segment) -> Option<&Segment> {
    match segment {
        Segment::Arranged(_, inner) if inner.len() == 1 => inner.first(),
        _ => None,
    }
}

/// Whether it is the field, arranged in some way.
fn is_all(segment: &Segment) -> bool {
    *segment == Segment::Whole(0, 0) || inside(segment).is_some_and(is_all)
}
