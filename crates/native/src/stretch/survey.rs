//! The moves of a stretch of positions along one axis, as forms in the cell that varies.

use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::SmallVec;
use winnable_core::{Budget, Meter, Outcome, Result};
use winnable_rules::{Codec, LoadedRules};

use super::trace::{Nodes, Trace, Tracer};
use crate::code::{Atom, Interval, Linear};
use crate::context::Context;
use crate::specialise::{Line, Sink, Specialiser, Step, specialise};

/// The rules are specialised to the first of these that holds the stretch. The narrower it is, the
/// fewer checks for overflow keep a loop from being taken as a line.
const REACHES: [Interval; 4] = [
    Interval::new(0, 1 << 31),
    Interval::new(0, 1 << 50),
    Interval::new(0, (1 << 61) - 2),
    Interval::ALL,
];

const MOST_KEPT: usize = 128;
const STEPS_TO_SPECIALISE: u64 = 1 << 15;

/// What the specialised rules return: 0 for a failure, this after the moves, or else this plus 2
/// plus the sign of the outcome.
const MOVED: i64 = 1;

/// The positions that differ only in one cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Track {
    pub axis: usize,
    /// With 0 for that cell.
    cells: SmallVec<[i64; 4]>,
}

impl Track {
    pub fn through(position: &[i64], axis: usize) -> Self {
        let mut cells = SmallVec::from_slice(position);
        cells[axis] = 0;
        Self { axis, cells }
    }

    pub fn at(&self, n: i64) -> SmallVec<[i64; 4]> {
        let mut cells = self.cells.clone();
        cells[self.axis] = n;
        cells
    }
}

/// Every position of a track from `low` to `high`, of which there is at least one.
pub struct Target {
    pub track: Track,
    pub low: Linear,
    pub high: Linear,
}

/// What holds for every position of a stretch.
pub struct Survey {
    pub nodes: Nodes,
    /// Set if there is no move, by `result` or otherwise.
    pub ending: Option<Outcome>,
    /// One target stands for a move to each of its positions. Several are the parts of a split, and
    /// are one position each.
    pub moves: Vec<Vec<Target>>,
}

pub struct Surveyor {
    rules: LoadedRules,
    codec: Codec,
    context: Context,
    tracers: HashMap<(Track, usize), Option<Tracer>>,
    pub meter: Meter,
}

/// The narrowest of [`REACHES`] that holds a stretch, with its number.
pub fn reach(stretch: Interval) -> (usize, Interval) {
    let mut reaches = REACHES.into_iter().enumerate();
    reaches.find(|reach| stretch.within(reach.1)).expect("the last holds every word")
}

impl Surveyor {
    pub fn new(rules: &LoadedRules, codec: &Codec, budget: &Budget) -> Result<Self> {
        let (context, meter) = (Context::new(rules, budget)?, budget.meter());
        Ok(Self {
            rules: rules.clone(),
            codec: codec.clone(),
            context,
            tracers: HashMap::new(),
            meter,
        })
    }

    /// `None` if the positions may not all move alike, or if one may need the interpreter.
    pub fn survey(&mut self, track: &Track, stretch: Interval) -> Result<Option<Survey>> {
        let (number, reach) = reach(stretch);
        let key = (track.clone(), number);
        if !self.tracers.contains_key(&key) {
            if self.tracers.len() >= MOST_KEPT {
                self.tracers.clear();
            }
            let tracer = self.specialise(track, reach);
            self.tracers.insert(key.clone(), tracer);
            self.meter.tick(STEPS_TO_SPECIALISE)?;
        }
        let Some(Some(tracer)) = self.tracers.get_mut(&key) else { return Ok(None) };
        Ok(tracer.trace(stretch, &mut self.meter)?.and_then(|trace| self.read(trace, track.axis)))
    }

    fn specialise(&mut self, track: &Track, reach: Interval) -> Option<Tracer> {
        let codec = &self.codec;
        let built = specialise(&self.rules, &mut self.context, |to, [n, _]| {
            to.is_only_read = true;
            let mut cells: Vec<Atom> = track.cells.iter().copied().map(Atom::Const).collect();
            cells[track.axis] = to.code.opaque(n, reach);
            let position = to.fields(codec, &cells);
            let finish = |to: &mut Specialiser, sign| {
                let returned = to.code.add(sign, MOVED + 2);
                to.code.ret(returned);
            };
            to.play(position, finish, Rc::new(Noter(codec.clone())));
            to.code.ret(MOVED);
        });
        let (graph, notes) = built.ok()?;
        Some(Tracer::new(graph, notes.into_iter().map(|note| note.parts).collect()))
    }

    fn read(&self, Trace { nodes, returned, notes }: Trace, axis: usize) -> Option<Survey> {
        let ending = match returned - MOVED {
            0 => notes.is_empty().then(|| self.codec.form.stuck()),
            1 => Some(Outcome::Loss),
            2 => Some(Outcome::Draw),
            3 => Some(Outcome::Win),
            _ => return None,
        };
        let single = |form: &Linear| nodes.bounds(form)?.single();
        let targets = |note: &Vec<Vec<Linear>>| {
            let (parts, line) = note.split_at(note.len().checked_sub(1)?);
            let (last, steps) = line[0].split_first()?;
            let (is_one_move, mut targets) = (single(last) == Some(0), Vec::new());
            (is_one_move || parts.len() == 1).then_some(())?;
            for part in parts {
                let (mut cells, mut ends) =
                    (SmallVec::new(), [part[axis].clone(), part[axis].clone()]);
                for (cell, first) in part.iter().enumerate() {
                    match (cell == axis, if is_one_move { 0 } else { steps[cell].constant }) {
                        (true, 0) => {}
                        (true, step @ (1 | -1)) => {
                            ends[usize::from(step > 0)] = first.plus(step, last)?
                        }
                        (false, 0) => {}
                        _ => return None,
                    }
                    cells.push(if cell == axis { 0 } else { single(first)? });
                }
                let [low, high] = ends;
                targets.push(Target { track: Track { axis, cells }, low, high });
            }
            Some(targets)
        };
        let moves = notes.iter().map(targets).collect::<Option<_>>()?;
        Some(Survey { nodes, ending, moves })
    }
}

/// Notes the cells of each part of a move, and then the last round of its line and each cell's step.
struct Noter(Codec);

impl Sink for Noter {
    fn take(&self, to: &mut Specialiser, step: Step) {
        let Some(parts) = to.parts(&step.to) else { return to.code.fail() };
        let mut parts: Vec<_> =
            parts.iter().map(|part| to.cells(&self.0, Atom::ZERO, part)).collect();
        parts.extend((!to.probing).then(|| vec![Atom::ZERO]));
        to.note(parts);
    }

    fn takes_lines(&self) -> bool {
        true
    }

    fn take_line(&self, to: &mut Specialiser, line: &Line) {
        let firsts = line.parts.iter().map(|part| part.iter().map(|cell| cell.first).collect());
        let steps = line.parts.iter().flatten().map(|cell| Atom::Const(cell.step));
        to.note(firsts.chain([[line.last].into_iter().chain(steps).collect()]).collect());
    }
}
