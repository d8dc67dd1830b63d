//! A game as automata: for each kind of position, where it ends, where it fails, and its moves.

mod divisibility;
mod edge;
mod mode;
mod moves;
mod opening;
mod reach;

use std::rc::Rc;

use winnable_core::{Attempt, Outcome, Refusal, Stop};
use winnable_rules::LoadedRules;

use edge::as_tracks;
pub(crate) use edge::{Choice, Edge, Role, Split};
pub(crate) use mode::{Mode, Placed, place};
pub(crate) use moves::uncancelled;
pub(crate) use opening::Opening;
pub(crate) use reach::Closure;

use crate::Statement;
use crate::automaton::{Automaton, Space};
use crate::logic::Formula;
use crate::translate::{Translator, Yield};

const MOST_MODES: usize = 200;

/// Small ints make no more modes than this.
const MOST_SMALL_MODES: usize = 48;

/// For each mode, a set of its points. A mode past the end, or with `None`, has none.
pub(crate) type Positions = Vec<Option<Automaton>>;

/// Adds points of one mode to a set of positions.
pub(crate) fn include(
    space: Space,
    positions: &mut Positions,
    mode: usize,
    points: Automaton,
) -> Attempt<()> {
    if !points.is_empty() {
        positions.resize(positions.len().max(mode + 1), None);
        positions[mode] = Some(
            positions[mode].as_ref().map_or(Ok(points.clone()), |old| space.or(old, &points))?,
        );
    }
    Ok(())
}

/// The rules at the positions of one mode.
#[derive(Default)]
pub(crate) struct ModeRules {
    pub endings: Vec<(Automaton, Outcome)>,
    pub obstacles: Vec<(Automaton, Refusal)>,
    /// They take in every position that a move leads to.
    pub edges: Vec<Edge>,
    pub splits: Vec<Split>,
    pub choices: Vec<Choice>,
}

/// The modes are translated as play comes to them.
pub(crate) struct TranslatedGame<'a> {
    translator: Translator<'a>,
    pub modes: Vec<Mode>,
    plays: Vec<Option<Rc<ModeRules>>>,
    /// The positions of the statement.
    pub openings: Positions,
    /// A small slot that turned out to have too many values, so that the game was declined.
    pub crowded_slot: Option<usize>,
    /// Whether moves by divisors are bounded from both sides. Only a judge that heeds each edge's
    /// [`Role`] may ask for that.
    pub may_estimate: bool,
}

impl<'a> TranslatedGame<'a> {
    pub fn new(rules: &'a LoadedRules, statement: &Statement, space: Space<'a>) -> Attempt<Self> {
        if rules.form.scoring {
            return Err(Stop::declined("the prover does not handle scoring games"));
        }
        let mut translator = Translator::new(rules, space)?;
        let opening = Opening::new(&mut translator, statement)?;
        let mut game = Self {
            translator,
            modes: Vec::new(),
            plays: Vec::new(),
            openings: Vec::new(),
            crowded_slot: None,
            may_estimate: false,
        };
        for placed in opening.positions {
            let edge = game.edge(0, &[], false, placed)?;
            include(
                space,
                &mut game.openings,
                edge.to,
                as_tracks(space, &edge.relation, &edge.targets)?,
            )?;
        }
        Ok(game)
    }

    /// Lets each small int that the statement fixes, but for these, stay part of the mode as it
    /// changes. Call it before any mode is played.
    pub fn keep_small_ints(&mut self, crowded: &[usize]) {
        let Some(first) = self.modes.iter().find(|mode| !mode.tracks().is_empty()) else { return };
        let is_small = |slot: &usize| self.modes.iter().all(|mode| mode.small_int(*slot).is_some());
        let slots = (0..first.width()).filter(|slot| !crowded.contains(slot)).filter(is_small);
        self.translator.small_slots = slots.collect();
    }

    /// A base in which more of the rules could be read.
    pub fn wanted_base(&self) -> Option<i128> {
        self.translator.wanted_base
    }

    pub fn small_slots(&self) -> &[usize] {
        &self.translator.small_slots
    }

    pub fn rules(&self) -> &'a LoadedRules {
        self.translator.rules
    }

    pub fn space(&self) -> Space<'a> {
        self.translator.space
    }

    pub fn play(&mut self, mode: usize) -> Attempt<Rc<ModeRules>> {
        if let Some(play) = &self.plays[mode] {
            return Ok(Rc::clone(play));
        }
        let play = Rc::new(self.translate(mode)?);
        self.plays[mode] = Some(Rc::clone(&play));
        Ok(play)
    }

    /// The positions that one move leads to from these.
    pub fn successors(&mut self, positions: &Positions) -> Attempt<Positions> {
        let (space, mut successors) = (self.space(), Positions::new());
        for (mode, points) in positions.iter().enumerate() {
            let Some(points) = points else { continue };
            for edge in &self.play(mode)?.edges {
                include(space, &mut successors, edge.to, edge.image(space, points)?)?;
            }
        }
        Ok(successors)
    }

    fn number(&mut self, mode: Mode) -> Attempt<usize> {
        if let Some(known) = self.modes.iter().position(|other| *other == mode) {
            return Ok(known);
        }
        let values = |slot: &&usize| {
            let ints = self.modes.iter().map(|mode| mode.small_int(**slot));
            ints.collect::<hashbrown::HashSet<_>>().len()
        };
        let fullest = || {
            self.small_slots()
                .iter()
                .max_by_key(values)
                .filter(|_| self.modes.len() >= MOST_SMALL_MODES)
        };
        let outgrown = self.small_slots().iter().find(|&&slot| mode.small_int(slot).is_none());
        self.crowded_slot = self.crowded_slot.or(outgrown.or_else(fullest).copied());
        if self.modes.len() == MOST_MODES || self.crowded_slot.is_some() {
            return Err(Stop::declined(
                "the positions take too many forms for the prover, which needs fields of ints",
            ));
        }
        self.modes.push(mode);
        self.plays.push(None);
        Ok(self.modes.len() - 1)
    }
}

/// Where a `yield` of one position leads from a mode.
pub(crate) fn destinations(
    translator: &mut Translator,
    mode: &Mode,
    yielded: &Yield,
) -> Attempt<Vec<Placed>> {
    if yielded.parts.len() != 1 {
        return Err(Stop::declined("this kind of proof cannot follow a `split`"));
    }
    Ok(sums(translator, mode, yielded)?.into_iter().flat_map(|(_, parts)| parts).collect())
}

/// Where any `yield` leads from a mode: each choice of modes for its parts, under its guard.
pub(crate) fn sums(
    translator: &mut Translator,
    mode: &Mode,
    yielded: &Yield,
) -> Attempt<Vec<(Formula, Vec<Placed>)>> {
    let turn = if yielded.again { mode.turn } else { mode.turn.other() };
    let mut sums = vec![(yielded.guard.clone(), Vec::new())];
    for fields in &yielded.parts {
        for (guard, parts) in std::mem::take(&mut sums) {
            for placed in place(translator, &guard, turn, fields, Some(mode))? {
                translator.space.work.spend(20 * parts.len())?;
                sums.push((placed.guard.clone(), [&parts[..], &[placed]].concat()));
            }
        }
    }
    Ok(sums)
}
