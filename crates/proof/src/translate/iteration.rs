//! `for` loops and generators.
//!
//! A generator is run in place, and each `yield` runs the body of the loop that reads it. So
//! things happen in the same order as in Python, and a `break` leaves both.

use std::rc::Rc;

use winnable_core::Attempt;
use winnable_rules::ir::{Builtin, Label, PythonMethod, Stmt, Stream, Var};
use winnable_rules::runtime::Tag;

use super::comparison::tag;
use super::operation::Operation;
use super::path::Target;
use super::statement::Frame;
use super::summary::Loop;
use super::{Case, Symbolic, Translator, fault, untranslatable};
use crate::linear::Linear;

/// What takes the items of an iterable.
pub(super) enum Sink<'a> {
    /// They are the moves of the game.
    Moves,
    /// The body of a `for`.
    Body { frame: Frame<'a>, var: Var, label: Label, body: &'a [Stmt] },
    /// They are appended to this list.
    List(Symbolic),
    /// The first ends the activation with this number, as its value.
    First(usize),
}

type OnItems<'f, 'a> = &'f mut dyn FnMut(&mut Translator<'a>, &[Symbolic]) -> Attempt<Symbolic>;

impl<'a> Translator<'a> {
    pub(super) fn deliver(&mut self, sink: &Sink<'a>, value: Symbolic) -> Attempt<()> {
        match sink {
            _ if self.path.has_ended() => {}
            Sink::Moves => self.append_move(None, &true.into(), value),
            Sink::Body { frame, var, label, body } => {
                self.assign(frame, *var, value);
                self.round(frame, *label, body)?;
            }
            Sink::List(list) => {
                drop(self.apply(Operation::Method(PythonMethod::Append), &[list.clone(), value])?)
            }
            Sink::First(activation) => self.jump(Target::End(*activation), value),
        }
        Ok(())
    }

    pub(super) fn for_loop(
        &mut self,
        frame: &Frame<'a>,
        label: Label,
        streams: &'a [(Var, Stream)],
        body: &'a [Stmt],
    ) -> Attempt<()> {
        let span = self.span;
        let sources = streams
            .iter()
            .map(|(_, stream)| self.open(frame, stream, streams.len() == 1))
            .collect::<Attempt<Vec<_>>>()?;
        self.span = span;
        let sink = |var| Rc::new(Sink::Body { frame: frame.clone(), var, label, body });
        self.each_case(&sources, &[], &mut |this, sources| {
            match (streams, sources) {
                ([(var, Stream::Count(_))], [first]) => {
                    let start =
                        first.as_linear().ok_or_else(|| fault("a count must start from an int"))?;
                    this.repeat(
                        &Loop::Range { start, stop: None, step: 1, sink: &sink(*var) },
                        span,
                    )?;
                }
                ([(var, Stream::Reversed(_))], &[Case::Object(list)]) => {
                    this.iterate_backwards(list, &sink(*var))?
                }
                ([(var, _)], [source]) => this.iterate(source, &sink(*var))?,
                _ if this.scan.is_some()
                    && this.zip_long((frame, label), streams, sources, body)? => {}
                _ => this.zip(frame, label, streams, sources, body)?,
            }
            Ok(Symbolic::none())
        })?;
        Ok(())
    }

    /// An iterable with the stream's items; for a count, the first of them; and for a reversed list
    /// that is the loop's only stream, the list as it is.
    fn open(&mut self, frame: &Frame<'a>, stream: &'a Stream, is_only: bool) -> Attempt<Symbolic> {
        match stream {
            Stream::Range(parts) => {
                let parts = parts
                    .iter()
                    .map(|part| self.evaluate(frame, part))
                    .collect::<Attempt<Vec<_>>>()?;
                self.apply(Operation::Builtin(Builtin::Range), &parts)
            }
            Stream::Count(iterable) | Stream::Each(iterable) => self.evaluate(frame, iterable),
            Stream::Reversed(sequence) => {
                let sequence = self.evaluate(frame, sequence)?;
                self.fork(sequence.cases().to_vec(), |this, case| match case {
                    Case::Object(_) if is_only => Ok(case.into()),
                    _ => this.reversed(case),
                })
            }
        }
    }

    /// A range or a tuple, and never a list, which the loop would read backwards once more.
    fn reversed(&mut self, sequence: Case) -> Attempt<Symbolic> {
        if let Some((start, stop, step @ (1 | -1))) = self.range(&sequence) {
            let back = i128::from(-step);
            return Ok(Case::Range(stop.offset(back), start.offset(back), -step).into());
        }
        if let Some(long) = sequence.as_sequence() {
            return Ok(long.reversed().into());
        }
        match (&sequence, tag(&sequence)) {
            (_, Some(Tag::Set | Tag::FrozenSet)) => Err(fault("a set has no order to reverse")),
            (Case::Known(_), Some(Tag::Range)) => {
                let operands =
                    [sequence.into(), Symbolic::none(), Symbolic::none(), Linear::from(-1).into()];
                self.apply(Operation::Builtin(Builtin::Slice), &operands)
            }
            (Case::Items(..) | Case::Known(_), _) => {
                Ok(Case::tuple(self.items(&sequence)?.into_iter().rev()).into())
            }
            _ => Err(untranslatable("`reversed` of this value")),
        }
    }

    /// The start, stop and step of a range.
    pub(super) fn range(&self, case: &Case) -> Option<(Linear, Linear, i64)> {
        match case {
            Case::Range(start, stop, step) => Some((start.clone(), stop.clone(), *step)),
            Case::Known(range) if range.tag == Tag::Range => {
                let cell = |index| self.machine.heap.get(range.word as usize + index).word;
                Some((cell(0).into(), cell(1).into(), cell(2)))
            }
            _ => None,
        }
    }

    pub(super) fn iterate(&mut self, iterable: &Case, sink: &Rc<Sink<'a>>) -> Attempt<()> {
        if self.scan.is_some() && self.iterate_long(iterable, sink)? {
            return Ok(());
        }
        if let Some((start, stop, step)) = self.range(iterable) {
            return self.repeat(&Loop::Range { start, stop: Some(stop), step, sink }, self.span);
        }
        if let Case::Copies(copies) = iterable {
            return self.deliver_copies(copies, sink);
        }
        let Case::Object(object) = *iterable else {
            return self.items(iterable)?.into_iter().try_for_each(|item| self.deliver(sink, item));
        };
        self.fork(self.path.objects[object].cases().to_vec(), |this, contents| {
            let is_iterator = matches!(
                contents,
                Case::Call(..) | Case::Unread(_) | Case::Items(Tag::Iterator, _)
            );
            this.path.objects[object] =
                if is_iterator { Case::Lost } else { contents.clone() }.into();
            if let Case::Appended(_) = contents {
                return this.deliver_appended(&contents, sink).map(|()| Symbolic::none());
            }
            if let Case::Copies(copies) = &contents {
                return this.deliver_copies(copies, sink).map(|()| Symbolic::none());
            }
            if let Case::Unread(iterable) = &contents {
                return this
                    .descend(|this| this.iterate(iterable, sink))
                    .map(|()| Symbolic::none());
            }
            if let Case::Call(function, arguments) = &contents {
                return this
                    .inline(*function, arguments, Some(Rc::clone(sink)))
                    .map(|_| Symbolic::none());
            }
            if let Case::Items(Tag::Set, members) = &contents
                && this.ordered_members(members)?.is_none()
            {
                let members: Vec<_> = members.iter().map(|it| (true.into(), &[][..], it)).collect();
                this.deliver_in_any_order(&members, sink)?;
                return this.require_unchanged(object, &contents).map(|()| Symbolic::none());
            }
            for item in this.items(&contents)? {
                this.deliver(sink, item)?;
                if !is_iterator {
                    this.require_unchanged(object, &contents)?;
                }
            }
            Ok(Symbolic::none())
        })?;
        Ok(())
    }

    fn iterate_backwards(&mut self, list: usize, sink: &Sink<'a>) -> Attempt<()> {
        self.fork(self.path.objects[list].cases().to_vec(), |this, contents| {
            this.path.objects[list] = contents.clone().into();
            let items = this
                .sequence(&contents)
                .ok_or_else(|| untranslatable("`reversed` of this value"))?;
            for item in items.into_iter().rev() {
                this.deliver(sink, item)?;
                this.require_unchanged(list, &contents)?;
            }
            Ok(Symbolic::none())
        })?;
        Ok(())
    }

    fn require_unchanged(&self, object: usize, contents: &Case) -> Attempt<()> {
        if self.path.has_ended() || self.path.objects[object].only() == Some(contents) {
            return Ok(());
        }
        Err(untranslatable("a list that changes while a loop reads it"))
    }

    /// The items of a value that holds them all.
    fn items(&mut self, case: &Case) -> Attempt<Vec<Symbolic>> {
        match case {
            Case::Items(Tag::Set, members) => self
                .ordered_members(members)?
                .ok_or_else(|| untranslatable("the order of this set")),
            Case::Items(_, items) => Ok(items.to_vec()),
            Case::Known(known) if known.tag != Tag::Iterator => {
                Ok(self.known_items(*known)?.into_iter().map(Symbolic::from).collect())
            }
            Case::Int(_) => Err(fault("an int is not iterable")),
            _ => Err(untranslatable("the items of this value")),
        }
    }

    /// A loop over several streams in step, none of which is a generator.
    fn zip(
        &mut self,
        frame: &Frame<'a>,
        label: Label,
        streams: &[(Var, Stream)],
        sources: &[Case],
        body: &'a [Stmt],
    ) -> Attempt<()> {
        let open = |source: &Case| match *source {
            Case::Object(object) => self.path.objects[object].clone(),
            _ => source.clone().into(),
        };
        self.each_case(
            &sources.iter().map(open).collect::<Vec<_>>(),
            &[],
            &mut |this, contents| {
                let mut columns = Vec::new();
                for (((_, stream), source), contents) in streams.iter().zip(sources).zip(contents) {
                    if let Case::Object(object) = *source {
                        if matches!(contents, Case::Items(Tag::Iterator, _)) {
                            return Err(untranslatable("an iterator in `zip` or `enumerate`"));
                        }
                        this.path.objects[object] = contents.clone().into();
                    }
                    columns.push(if matches!(stream, Stream::Count(_)) {
                        None
                    } else {
                        Some(this.items(contents)?)
                    });
                }
                let rows = columns
                    .iter()
                    .flatten()
                    .map(Vec::len)
                    .min()
                    .ok_or_else(|| untranslatable("an endless `zip`"))?;
                for row in 0..rows {
                    for (((var, _), column), first) in streams.iter().zip(&columns).zip(contents) {
                        let counted = || Some(first.as_linear()?.offset(row as i128).into());
                        let item = column.as_ref().map(|items| items[row].clone()).or_else(counted);
                        this.assign(
                            frame,
                            *var,
                            item.ok_or_else(|| fault("a count must start from an int"))?,
                        );
                    }
                    this.round(frame, label, body)?;
                    for (source, contents) in sources.iter().zip(contents) {
                        if let Case::Object(object) = *source {
                            this.require_unchanged(object, contents)?;
                        }
                    }
                }
                Ok(Symbolic::none())
            },
        )?;
        Ok(())
    }

    /// Runs on all the items of an iterable, once for each number of them that there may be.
    pub(super) fn with_items(
        &mut self,
        iterable: &Symbolic,
        run: OnItems<'_, 'a>,
    ) -> Attempt<Symbolic> {
        self.fork(iterable.cases().to_vec(), |this, case| {
            if matches!(case, Case::Items(..) | Case::Known(_)) {
                let items = this.items(&case)?;
                return run(this, &items);
            }
            let object = this.path.objects.len();
            let list = this.allocate(Case::Items(Tag::List, [].into()).into());
            this.iterate(&case, &Rc::new(Sink::List(list)))?;
            let contents =
                this.path.objects.get(object).map_or_else(Vec::new, |list| list.cases().to_vec());
            this.fork(contents, |this, contents| {
                let items = this.items(&contents)?;
                run(this, &items)
            })
        })
    }

    /// `next`. It leaves the iterator unfit for another use.
    pub(super) fn first_item(
        &mut self,
        iterator: &Symbolic,
        default: Option<&Symbolic>,
    ) -> Attempt<Symbolic> {
        let is_generator = |object: usize| {
            matches!(self.path.objects[object].only(), Some(Case::Call(..) | Case::Unread(_)))
        };
        let Some(iterator) =
            iterator.only().filter(|case| matches!(case, Case::Object(o) if is_generator(*o)))
        else {
            return Err(untranslatable("`next` of anything but a new generator"));
        };
        let (join_point, activation) = (self.join_point(), self.activation());
        let result = self.iterate(iterator, &Rc::new(Sink::First(activation))).and_then(|()| {
            self.jump(
                Target::End(activation),
                default.cloned().ok_or_else(|| fault("`next` found no item"))?,
            );
            Ok(())
        });
        self.absorb(result)?;
        self.join_at(join_point, Target::End(activation))
    }
}
