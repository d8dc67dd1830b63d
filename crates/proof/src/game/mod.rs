//! A game as automata: for each kind of position, where it ends, where it fails, and its moves.

mod mode;
mod opening;
mod reach;

use std::rc::Rc;

use winnable_core::{Attempt, Outcome, Refusal, Stop};
use winnable_rules::LoadedRules;

pub(crate) use mode::{Mode, Placed, place};
pub(crate) use opening::Opening;
pub(crate) use reach::Closure;

use crate::Statement;
use crate::automaton::{Automaton, Space};
use crate::linear::Var;
use crate::logic::Formula;
use crate::translate::{Translator, Yield};

const MOST_MODES: usize = 200;

/// Moves of one form share an automaton until it has this many states.
const LARGEST_SHARED: usize = 3000;

/// For each mode, a set of its points. A mode past the end, or with `None`, has none.
pub(crate) type Positions = Vec<Option<Automaton>>;

/// Some moves from one mode to another.
#[derive(Clone)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub again: bool,
    /// The tracks of `from`.
    pub sources: Vec<Var>,
    /// The variable that holds each track of `to`: a source, if the move leaves it as it is.
    pub targets: Vec<Var>,
    /// Over the sources and the targets.
    pub relation: Automaton,
}

impl Edge {
    /// The moves into a set of points of `to`. Any other track of the set stays as it is.
    pub fn ending_in(&self, space: Space, set: &Automaton) -> Attempt<Automaton> {
        let vars = [&self.targets[..], &set.vars()[self.targets.len()..]].concat();
        space.and(&self.relation, &space.rename(set, &vars)?)
    }

    /// The points that have a move into a set.
    pub fn preimage(&self, space: Space, set: &Automaton) -> Attempt<Automaton> {
        let kept = [&self.sources[..], &set.vars()[self.targets.len()..]].concat();
        space.project(&self.ending_in(space, set)?, &kept)
    }

    /// The points that the moves from a set lead to.
    pub fn image(&self, space: Space, set: &Automaton) -> Attempt<Automaton> {
        as_tracks(space, &space.and(&self.relation, set)?, &self.targets)
    }

    pub fn with(&self, relation: Automaton) -> Self {
        Self { relation, ..self.clone() }
    }
}

/// The values that `vars` take in a set, as tracks in that order.
fn as_tracks(space: Space, set: &Automaton, vars: &[Var]) -> Attempt<Automaton> {
    let set = space.project(set, vars)?;
    let track = |var| Var::track(vars.iter().take_while(|&other| other != var).count());
    space.rename(&set, &set.vars().iter().map(track).collect::<Vec<_>>())
}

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
pub(crate) struct ModeRules {
    pub endings: Vec<(Automaton, Outcome)>,
    pub obstacles: Vec<(Automaton, Refusal)>,
    pub edges: Vec<Edge>,
}

/// The modes are translated as play comes to them.
pub(crate) struct TranslatedGame<'a> {
    translator: Translator<'a>,
    pub modes: Vec<Mode>,
    plays: Vec<Option<Rc<ModeRules>>>,
    /// The positions of the statement.
    pub openings: Positions,
}

impl<'a> TranslatedGame<'a> {
    pub fn new(rules: &'a LoadedRules, statement: &Statement, space: Space<'a>) -> Attempt<Self> {
        if rules.form.scoring {
            return Err(Stop::declined("the prover does not handle scoring games"));
        }
        let mut translator = Translator::new(rules, space)?;
        let opening = Opening::new(&mut translator, statement)?;
        let mut game =
            Self { translator, modes: Vec::new(), plays: Vec::new(), openings: Vec::new() };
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

    fn translate(&mut self, from: usize) -> Attempt<ModeRules> {
        let (space, mode) = (self.space(), self.modes[from].clone());
        let tracks = mode.tracks();
        let reading = self.translator.read_rules(mode.turn, &mode.fields(&tracks))?;
        let mut points =
            |formula: &Formula| self.translator.logic.solutions(space, formula, &tracks);
        let mut play = ModeRules { endings: Vec::new(), obstacles: Vec::new(), edges: Vec::new() };
        for (guard, outcome) in reading.endings {
            play.endings.push((points(&guard)?, outcome));
        }
        for obstacle in reading.obstacles {
            play.obstacles.push((points(&obstacle.guard)?, obstacle.refusal));
        }
        for yielded in &reading.moves {
            let place = self.translator.place(yielded.span);
            for placed in destinations(&mut self.translator, &mode, yielded)
                .map_err(|stop| stop.at(place.clone()))?
            {
                let edge = self
                    .edge(from, &tracks, yielded.again, placed)
                    .map_err(|stop| stop.at(place.clone()))?;
                let shares = |other: &&mut Edge| {
                    (other.to, other.again, &other.targets) == (edge.to, edge.again, &edge.targets)
                        && other.relation.states() < LARGEST_SHARED
                };
                match play.edges.iter_mut().find(shares) {
                    Some(other) => other.relation = space.or(&other.relation, &edge.relation)?,
                    None => play.edges.push(edge),
                }
            }
        }
        Ok(play)
    }

    fn edge(&mut self, from: usize, sources: &[Var], again: bool, placed: Placed) -> Attempt<Edge> {
        let space = self.space();
        let mut relation = self.translator.logic.automaton(space, &placed.guard)?;
        let mut targets = Vec::new();
        for (track, form) in placed.point.iter().enumerate() {
            let unchanged =
                form.as_var().filter(|var| sources.contains(var) && !targets.contains(var));
            let target = unchanged.unwrap_or(Var::next_track(track));
            targets.push(target);
            relation = space.and(
                &relation,
                &self.translator.logic.automaton(space, &form.equals(&target.into()))?,
            )?;
        }
        relation = space.project(&relation, &[sources, &targets].concat())?;
        Ok(Edge {
            from,
            to: self.number(placed.mode)?,
            again,
            sources: sources.to_vec(),
            targets,
            relation,
        })
    }

    fn number(&mut self, mode: Mode) -> Attempt<usize> {
        if let Some(known) = self.modes.iter().position(|other| *other == mode) {
            return Ok(known);
        }
        if self.modes.len() == MOST_MODES {
            return Err(Stop::declined(
                "the positions take too many forms for the prover, which needs fields of ints",
            ));
        }
        self.modes.push(mode);
        self.plays.push(None);
        Ok(self.modes.len() - 1)
    }
}

/// Where a `yield` leads from a mode.
pub(crate) fn destinations(
    translator: &mut Translator,
    mode: &Mode,
    yielded: &Yield,
) -> Attempt<Vec<Placed>> {
    let [fields] = &yielded.parts[..] else {
        return Err(Stop::declined("automata cannot follow a `split`"));
    };
    let turn = if yielded.again { mode.turn } else { mode.turn.other() };
    place(translator, &yielded.guard, turn, fields, Some(mode))
}
