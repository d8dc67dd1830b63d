//! Loops: which kind each is, and those that stay loops in the residual program.

use winnable_core::Stop;

use super::reader::{Halt, Read, Reader, UNFOLLOWED};
use super::residual::Node;
use super::sequences::{LONGEST_CONSTANT, reversed};
use super::state::{Carried, State, states};
use super::statements::{Frame, Target};
use super::value::{Abstract, Object, ObjectId, Segment, has_others, singly};
use crate::ir::{ExprKind, Label, PythonMethod, Stmt, StmtKind, Stream, Var};
use crate::runtime::Tag;

/// Runs one round of a loop, with a value from each stream.
pub(super) type Body<'b, 'a> =
    &'b dyn Fn(&mut Reader<'a>, State, Vec<Abstract>) -> Read<Vec<State>>;

/// A stream, evaluated.
#[derive(Clone)]
pub(super) enum Source {
    Range([Abstract; 3]),
    Count(Abstract),
    Each(Abstract),
    Reversed(Abstract),
}

impl<'a> Reader<'a> {
    pub(super) fn while_loop(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        label: Label,
        block: &'a [Stmt],
    ) -> Read<Vec<State>> {
        if let Some(end) = self.counting_loop(frame, &state, (label, block))? {
            return Ok(vec![end]);
        }
        self.local_loop(state, None, &|this, state, _| {
            this.until(frame, Target::Continue(label), state, |this, state| {
                this.execute(frame, state, block)
            })
        })
    }

    pub(super) fn for_loop(
        &mut self,
        frame: Frame<'_, 'a>,
        state: State,
        statement: &'a Stmt,
    ) -> Read<Vec<State>> {
        let StmtKind::For(label, streams, block) = &statement.kind else { unreachable!() };
        let body: Body<'_, 'a> = &|this, mut state, values| {
            for ((var, _), value) in streams.iter().zip(values) {
                this.assign(frame, &mut state, *var, value)?;
            }
            this.until(frame, Target::Continue(*label), state, |this, state| {
                this.execute(frame, state, block)
            })
        };
        let mut ends = Vec::new();
        for (mut state, operands) in self.evaluate_all(frame, state, statement.operands())? {
            self.span = statement.span;
            let mut operands = operands.into_iter();
            let mut next = || operands.next().expect("each stream has its operands");
            let mut source = |(_, stream): &(Var, Stream)| match stream {
                Stream::Range(_) => Source::Range([next(), next(), next()]),
                Stream::Count(_) => Source::Count(next()),
                Stream::Each(_) => Source::Each(next()),
                Stream::Reversed(_) => Source::Reversed(next()),
            };
            let sources: Vec<_> = streams.iter().map(|it| opened(&mut state, source(it))).collect();
            match (&sources[..], copied_into(block, streams[0].0)) {
                ([Source::Each(items @ Abstract::Local(_))], Some(list))
                    if let list = state.slots[frame.base + list.0].value.clone()
                        && matches!(state.object(&list), Some(Object::List(..))) =>
                {
                    let extend = super::value::Operation::Method(PythonMethod::Extend);
                    state.slots[frame.base + streams[0].0.0].value = Abstract::Lost;
                    ends.extend(states(self.operate(
                        state,
                        extend,
                        vec![list, items.clone()],
                        0,
                    )?));
                }
                _ => ends.extend(self.iterate(state, &sources, body)?),
            }
        }
        Ok(ends)
    }

    fn iterate(
        &mut self,
        mut state: State,
        sources: &[Source],
        body: Body<'_, 'a>,
    ) -> Read<Vec<State>> {
        if let [Source::Each(only)] = sources {
            if let Some(Object::Generator(id, arguments)) = state.use_up(only) {
                let sink = |this: &mut Self, state, item| body(this, state, vec![item]);
                return self.inline(state, id, arguments, Some(&sink)).map(states);
            } else if let (Abstract::Object(id), Some(Object::Moves)) = (only, state.object(only)) {
                return self.pass_on(state, *id, body).map(|end| vec![end]);
            }
        }
        let are_local =
            sources.iter().flat_map(Source::operands).all(|it| self.is_local(&state, it));
        if are_local && !self.is_worth_unrolling(&state, sources) {
            return self.local_loop(state, Some(sources), body);
        }
        // A copy or a filter treats all the items alike.
        if let [source] = sources
            && let Some(items) = self.drawn(&state, source).filter(|items| has_others(items))
        {
            let (jumps, span) = (self.jumps.len(), self.span);
            match self.sweep_alike(state.clone(), items, &|item| vec![item], body) {
                Err(Halt::Stop(Stop::Declined(_)) | Halt::Again(..)) => self.jumps.truncate(jumps),
                swept => return self.require_unchanged(&state, sources, vec![swept?]),
            }
            self.span = span;
        }
        if let ([source], None, false) = (sources, &self.round, state.has_searched)
            && self.drawn(&state, source).is_some_and(|items| items == [Segment::Whole(0, 0)])
        {
            let (jumps, span) = (self.jumps.len(), self.span);
            match self.search(state.clone(), body) {
                Err(Halt::Stop(Stop::Declined(_)) | Halt::Again(..)) => self.jumps.truncate(jumps),
                ends => return ends,
            }
            self.span = span;
        }
        if self.round.is_none() && !self.is_short(&state, sources) {
            return self.item_loop(state, sources, body).map(|end| vec![end]);
        }
        self.sweep(state, sources, body)
    }

    /// A loop over a list of moves, which may do nothing but pass each on.
    fn pass_on(&mut self, mut state: State, moves: ObjectId, body: Body<'_, 'a>) -> Read<State> {
        let (span, jumps, sites) = (self.span, self.jumps.len(), self.residual.sites.len());
        let aside = self.residual.block_apart();
        let ends = body(self, state.at(aside), vec![Abstract::EachMove(moves)])?;
        self.require_all_rounds(jumps)?;
        self.span = span;
        state.objects.insert(moves, Object::Lost);
        let is_idle = self.residual.sites.len() == sites && self.residual.is_empty(aside);
        match &ends[..] {
            [end] if is_idle && end.objects == state.objects => {
                let changed =
                    state.slots.iter_mut().zip(&end.slots).filter(|(a, b)| a.value != b.value);
                changed.for_each(|(slot, _)| slot.value = Abstract::Lost);
                Ok(state)
            }
            _ => self.decline("this loop does more than pass the moves on"),
        }
    }

    /// The items that a stream draws from a sequence, in order.
    pub(super) fn drawn(&mut self, state: &State, source: &Source) -> Option<Vec<Segment>> {
        match source {
            Source::Each(items) => Some(self.items_of(state, items)?.1),
            Source::Reversed(items) => {
                self.items_of(state, items).filter(|it| it.0 != Tag::Set).map(|it| reversed(it.1))
            }
            Source::Range(bounds) => {
                let [from, to, step] = bounds.each_ref().map(|it| self.known_value(it)?.as_int());
                let (from, to, step) = (from?, to?, step.filter(|&step| step != 0)?);
                let ints = std::iter::successors(Some(from), |int| int.checked_add(step));
                let ints = ints.take_while(|int| to.cmp(int) == step.cmp(&0));
                let one = |int| Segment::One(crate::runtime::Value::int(int).into());
                let items: Vec<_> = ints.take(LONGEST_CONSTANT + 1).map(one).collect();
                (items.len() <= LONGEST_CONSTANT).then_some(items)
            }
            Source::Count(_) => None,
        }
    }

    /// Whether the loop goes through a few values that are known apart.
    fn is_short(&mut self, state: &State, sources: &[Source]) -> bool {
        let mut drivers = sources.iter().filter(|source| !matches!(source, Source::Count(_)));
        matches!((drivers.next(), drivers.next()), (Some(only), None)
            if self.drawn(state, only).is_some_and(|items| singly(&items).is_some()))
    }

    fn is_worth_unrolling(&mut self, state: &State, sources: &[Source]) -> bool {
        let is_followed = |it: &Abstract| !matches!(it, Abstract::Local(_));
        (self.unrolls || sources.iter().flat_map(Source::operands).any(is_followed))
            && self.is_short(state, sources)
    }

    /// With no sources, it is `while True`.
    fn local_loop(
        &mut self,
        state: State,
        sources: Option<&[Source]>,
        body: Body<'_, 'a>,
    ) -> Read<Vec<State>> {
        let (span, label, jumps) = (self.span, self.label(), self.jumps.len());
        let (mut streams, mut values) = (Vec::new(), Vec::new());
        for source in sources.unwrap_or_default() {
            let mut lift = |value| self.lift(&state, value).map(|local| self.expr(local));
            let stream = match source {
                Source::Range([a, b, c]) => Stream::Range(Box::new([lift(a)?, lift(b)?, lift(c)?])),
                Source::Count(from) => Stream::Count(lift(from)?),
                Source::Each(items) => Stream::Each(lift(items)?),
                Source::Reversed(items) => Stream::Reversed(lift(items)?),
            };
            let (var, value) = self.temporary();
            streams.push((var, stream));
            values.push(value.into());
        }
        let (mut head, mut carried) = (state.clone(), Carried::default());
        loop {
            let start = head.at(self.inner_block(state.cursor)?);
            let (ends, mut has_changed) = (body(self, start.clone(), values.clone())?, false);
            self.span = span;
            for end in &ends {
                has_changed |= self.widen(&mut head, (&start, end), Some(&mut carried))?;
            }
            if has_changed {
                self.jumps.truncate(jumps);
                continue;
            }
            self.hand_on(&state, &carried);
            for end in &ends {
                self.hand_on(end, &carried);
                self.emit(end.cursor, StmtKind::Continue(label));
            }
            let streams = sources.map(|_| streams);
            self.residual.push(state.cursor, Node::Loop(label, streams, start.cursor, span));
            return Ok(sources.map(|_| head).into_iter().collect());
        }
    }

    /// Puts the items that go from round to round in their variables, all at once.
    fn hand_on(&mut self, state: &State, carried: &Carried) {
        let mut copies = Vec::new();
        for (id, index, var) in &carried.cells {
            if let Some(Object::List(_, items)) = state.objects.get(id)
                && let Some(Segment::One(Abstract::Local(item))) = items.get(*index)
            {
                copies.push((*var, self.compute(state, self.expr(*item))));
            }
        }
        for (var, copy) in copies {
            self.emit(state.cursor, StmtKind::Assign(var, self.expr(copy)));
        }
    }

    /// Declines if a path has left the loop since there were this many jumps.
    pub(super) fn require_all_rounds(&mut self, jumps: usize) -> Read<()> {
        let Some(jump) = self.jumps.get(jumps) else { return Ok(()) };
        self.span = jump.span;
        self.decline("this ends the loop early, so one item can affect the moves of others")
    }

    /// Declines if a list that the loop draws from has changed.
    pub(super) fn require_unchanged(
        &self,
        start: &State,
        sources: &[Source],
        ends: Vec<State>,
    ) -> Read<Vec<State>> {
        let is_same = |it| ends.iter().all(|end| end.object(it) == start.object(it));
        if sources.iter().flat_map(Source::operands).all(is_same) {
            Ok(ends)
        } else {
            self.decline(UNFOLLOWED)
        }
    }
}

impl Source {
    fn operands(&self) -> &[Abstract] {
        match self {
            Self::Range(bounds) => bounds,
            Self::Count(only) | Self::Each(only) | Self::Reversed(only) => {
                std::slice::from_ref(only)
            }
        }
    }
}

/// Looks through an iterator over a sequence, and a range that is a value.
fn opened(state: &mut State, source: Source) -> Source {
    match source {
        Source::Each(items) if matches!(state.object(&items), Some(Object::Iterator(_))) => {
            let Some(Object::Iterator(items)) = state.use_up(&items) else { unreachable!() };
            opened(state, Source::Each(items))
        }
        Source::Each(Abstract::Range(bounds)) => {
            Source::Range(bounds.try_into().expect("a range has three bounds"))
        }
        other => other,
    }
}

/// The list, if a loop's body only appends its variable to one.
fn copied_into(body: &[Stmt], item: Var) -> Option<Var> {
    let [Stmt { kind: StmtKind::Eval(only), .. }] = body else { return None };
    let ExprKind::Method(PythonMethod::Append, operands) = &only.kind else { return None };
    match (&operands[0].kind, &operands[1].kind) {
        (ExprKind::Var(list), ExprKind::Var(appended)) if *appended == item => Some(*list),
        _ => None,
    }
}
