//! Builds a move of the whole position from a move of one window, in time linear in its length.

use std::rc::Rc;

use winnable_core::{Budget, Error, Result};

use super::Locality;
use super::derived::Derivation;
use super::operations::EMPTY_TEXT;
use super::repeats::RepeatTest;
use super::residual::{Extent, Site};
use super::value::{Abstract, Arrangement, Local, Segment, Side};
use crate::ir::{Builtin, PythonMethod};
use crate::runtime::{Tag, Value};
use crate::{Choice, Datum, Machine, Position};

/// Which of some equal items give moves of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    Each,
    /// Those that differ from the item before them.
    FirstOfRun,
    First,
}

pub struct Assembler {
    locality: Rc<Locality>,
    derivation: Derivation,
    machine: Machine,
    /// For each site that the residual program has.
    sites: Vec<Option<(Extent, Repeats)>>,
}

/// The values that one move is made of.
#[derive(Default)]
struct Materials {
    whole: Vec<Value>,
    base: Vec<Value>,
    window: std::ops::Range<usize>,
    round: usize,
    computed: Vec<(Local, Value)>,
}

impl Site {
    fn visit(&self, visit: &mut dyn FnMut(&Abstract)) {
        self.label.iter().for_each(|label| visit_value(label, visit));
        visit_segments(&self.next, visit);
    }

    /// The values that only the residual program knows.
    pub fn computed(&self) -> Vec<Local> {
        let mut computed = Vec::new();
        self.visit(&mut |value| match value {
            Abstract::Local(local @ Local::Computed(..)) if !computed.contains(local) => {
                computed.push(*local)
            }
            _ => {}
        });
        computed
    }

    /// Whether equal items give the very same move.
    fn is_alike_for_equals(&self) -> bool {
        let is_sorted = matches!(self.next[..], [Segment::Arranged(Arrangement::Sorted { .. }, _)]);
        let mut shows_place = false;
        self.label.iter().for_each(|label| {
            visit_value(label, &mut |value| {
                shows_place |= value.is_move()
                    || matches!(value, Abstract::Offset(_) | Abstract::RoundIndex(_));
            });
        });
        (is_sorted || self.by_value) && !shows_place
    }
}

fn visit_value(value: &Abstract, visit: &mut dyn FnMut(&Abstract)) {
    visit(value);
    match value {
        Abstract::Items(_, segments) => visit_segments(segments, visit),
        Abstract::Deferred(_, operands) => operands.iter().for_each(|it| visit_value(it, visit)),
        _ => {}
    }
}

fn visit_segments(segments: &[Segment], visit: &mut dyn FnMut(&Abstract)) {
    for segment in segments {
        match segment {
            Segment::One(value) => visit_value(value, visit),
            Segment::Many(items) => visit(&(*items).into()),
            Segment::Arranged(_, inner) => visit_segments(inner, visit),
            Segment::Side(_) | Segment::Whole(..) => {}
        }
    }
}

impl Locality {
    /// Whether a filter takes every such item out of the position that any move leads to.
    pub fn always_drops(&self, item: &Datum, fields: &[Datum], budget: &Budget) -> Result<bool> {
        let derivation = self.derivation(fields, budget)?;
        let mut machine = Machine::new(&derivation.rules, budget)?;
        let item = machine.heap.import(item)?;
        'site: for site in self.residual.rounds().into_iter().flat_map(|(_, sites)| sites) {
            let mut next = &self.residual.sites[site].next;
            while let [Segment::Arranged(how, inner)] = &next[..] {
                if let Arrangement::Filtered(filter) = *how
                    && machine.call(derivation.filters[filter], &[item])? == Value::bool(false)
                {
                    continue 'site;
                }
                next = inner;
            }
            return Ok(false);
        }
        Ok(true)
    }
}

impl Assembler {
    /// For positions whose other fields are as in `fields`.
    pub fn new(locality: &Rc<Locality>, fields: &[Datum], budget: &Budget) -> Result<Self> {
        let (derivation, residual) = (locality.derivation(fields, budget)?, &locality.residual);
        let mut sites = vec![None; residual.sites.len()];
        for (round, own) in residual.rounds() {
            for index in own {
                let site = &residual.sites[index];
                let repeats = match round.test {
                    _ if site.is_alike_for_equals() || site.base != round.source => Repeats::First,
                    None => Repeats::Each,
                    Some(RepeatTest::Seen(_)) => Repeats::First,
                    Some(_) if site.base == Segment::Whole(0, 0) && !round.forgets => {
                        Repeats::FirstOfRun
                    }
                    Some(_) => Repeats::First,
                };
                sites[index] = Some((round.extent, repeats));
            }
        }
        let machine = Machine::new(&derivation.rules, budget)?;
        Ok(Self { locality: Rc::clone(locality), derivation, machine, sites })
    }

    /// Of the move that has this label in a window's game.
    pub fn repeats(&self, label: &Datum) -> Repeats {
        self.sites[read(label).0].expect("the label is of a site").1
    }

    /// The move of the position, as the rules yield it, for the move with this label of the window
    /// that starts at `place`.
    pub fn assemble(&mut self, position: &Position, place: usize, label: &Datum) -> Result<Choice> {
        let (locality, (index, values)) = (Rc::clone(&self.locality), read(label));
        let site = &locality.residual.sites[index];
        self.machine.reset();
        let whole = self.machine.heap.import(&position.fields[locality.field])?;
        let mut materials = Materials { whole: self.items(whole)?, ..Materials::default() };
        for (local, value) in site.computed().into_iter().zip(values) {
            materials.computed.push((local, self.machine.heap.import(value)?));
        }
        materials.base = self.segments(&materials, std::slice::from_ref(&site.base))?;
        let mut start = place;
        materials.round = place;
        if site.by_value || site.base != Segment::Whole(0, 0) {
            let earlier = self.places_of(materials.whole[place], &materials.whole[..place])?.len();
            let places = self.places_of(materials.whole[place], &materials.base)?;
            (start, materials.round) =
                (places[if site.by_value { 0 } else { earlier }], places[earlier]);
        }
        materials.window =
            start..start + self.sites[index].expect("the label is of a site").0.width;
        let at_site = |error: Error| error.at(locality.rules.program.place(site.span));
        let mut export = |value: &Abstract| {
            let value = self.value(&materials, value).map_err(at_site)?;
            self.machine.heap.export(value).map_err(at_site)
        };
        let name = site.label.as_ref().map(&mut export).transpose()?;
        let next = Abstract::Items(locality.sequence.tag(), site.next.clone());
        let field = |(index, field): (usize, &Datum)| match index == locality.field {
            true => export(&next),
            false => Ok(field.clone()),
        };
        let fields = position.fields.iter().enumerate().map(field).collect::<Result<_>>()?;
        Ok(Choice {
            name,
            parts: vec![Position { turn: position.turn, fields }],
            points: 0,
            again: false,
        })
    }

    fn places_of(&mut self, item: Value, items: &[Value]) -> Result<Vec<usize>> {
        let mut places = Vec::new();
        for (place, other) in items.iter().enumerate() {
            if self.machine.compare(crate::ir::CompareOp::Eq, item, *other)? {
                places.push(place);
            }
        }
        Ok(places)
    }

    fn items(&mut self, iterable: Value) -> Result<Vec<Value>> {
        let tuple = self.machine.builtin(Builtin::ToTuple, &[iterable])?;
        Ok(self.machine.heap.items(tuple.run()).collect())
    }

    fn value(&mut self, from: &Materials, value: &Abstract) -> Result<Value> {
        let int = |int: i128| {
            i64::try_from(int).map(Value::int).map_err(|_| Error::input("this index is too large"))
        };
        match value {
            Abstract::Local(local) => Ok(match *local {
                Local::Const(value) => value,
                Local::Global(index) => self.derivation.rules.globals[index],
                Local::Field(index) => self.derivation.fields[index],
                Local::Item(place) => from.base[from.window.start + place],
                Local::Computed(..) => {
                    from.computed.iter().find(|it| it.0 == *local).expect("it is in the label").1
                }
            }),
            Abstract::Offset(offset) => {
                let lengths =
                    [from.window.start, from.base.len() - from.window.end, from.whole.len()];
                let terms = [offset.left, offset.right, offset.whole].into_iter().zip(lengths);
                int(terms.fold(offset.constant, |sum, (times, length)| {
                    sum.saturating_add(times.saturating_mul(length as i128))
                }))
            }
            Abstract::RoundIndex(first) => int(from.round as i128 + first),
            Abstract::Items(tag, segments) => {
                let items = self.segments(from, segments)?;
                let tuple = self.machine.heap.new_tuple(&items)?;
                match tag {
                    Tag::Str => self.machine.method(PythonMethod::Join, &[EMPTY_TEXT, tuple]),
                    Tag::List => self.machine.builtin(Builtin::ToList, &[tuple]),
                    _ => Ok(tuple),
                }
            }
            Abstract::Deferred(operation, operands) => {
                let operands =
                    operands.iter().map(|it| self.value(from, it)).collect::<Result<Vec<_>>>()?;
                operation.run(&mut self.machine, &operands)
            }
            _ => unreachable!("the reader lets no other value into a move"),
        }
    }

    fn segments(&mut self, from: &Materials, segments: &[Segment]) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        for segment in segments {
            match segment {
                Segment::One(value) => items.push(self.value(from, value)?),
                Segment::Many(tuple) => {
                    let tuple = self.value(from, &(*tuple).into())?;
                    items.extend(self.items(tuple)?);
                }
                Segment::Side(Side::Left) => items.extend(&from.base[..from.window.start]),
                Segment::Side(Side::Right) => items.extend(&from.base[from.window.end..]),
                Segment::Whole(front, back) => {
                    items.extend(
                        from.whole.iter().take(from.whole.len().saturating_sub(*back)).skip(*front),
                    );
                }
                Segment::Arranged(how, inner) => {
                    let inner = self.segments(from, inner)?;
                    items.extend(self.arranged(*how, inner)?);
                }
            }
        }
        Ok(items)
    }

    fn arranged(&mut self, how: Arrangement, mut items: Vec<Value>) -> Result<Vec<Value>> {
        match how {
            Arrangement::Reversed => items.reverse(),
            Arrangement::Sorted { reverse } => {
                let list = self.machine.builtin(Builtin::NewList, &items)?;
                self.machine.builtin(Builtin::Sort, &[list, Value::NONE, Value::bool(reverse)])?;
                items = self.items(list)?;
            }
            Arrangement::Filtered(filter) => {
                for item in std::mem::take(&mut items) {
                    if self.machine.call(self.derivation.filters[filter], &[item])?
                        == Value::bool(true)
                    {
                        items.push(item);
                    }
                }
            }
            Arrangement::Distinct => unreachable!("the reader lets no set into a move"),
        }
        Ok(items)
    }
}

/// The site and its computed values.
fn read(label: &Datum) -> (usize, &[Datum]) {
    match label {
        Datum::Tuple(parts) if let [Datum::Int(site), values @ ..] = &parts[..] => {
            (*site as usize, values)
        }
        _ => unreachable!("the label is of a window's game"),
    }
}
