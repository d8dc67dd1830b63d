//! The part that decides whether a guess is a proof. It trusts nothing that guesses.
//!
//! 1. [`ClosedGame::new`]: the set of positions holds the statement's, no move leaves it, and the rules
//!    meet no obstacle in it.
//! 2. [`ClosedGame::judge`]: each position's value is what the rules make of the values after its moves.
//! 3. Play ends, so by induction only the true values satisfy 2. Or, where it need not end, each
//!    player who does better than an endless play would can keep that value and make it end.
//!    With a `split`, each part counts as a move: play in a sum ends if play in each part does.

mod measure;
mod recurrence;
mod termination;
mod values;

use winnable_core::{Attempt, Form, Outcome, Player, Stop};
use winnable_rules::LoadedRules;

use crate::automaton::{Automaton, Point, Relation, Space};
use crate::game::{Choice, Edge, Mode, Positions, Role, Split, TranslatedGame};
use crate::linear::Linear;
use crate::translate::met_at;
use measure::Arrow;
use recurrence::Moves;
use termination::comes_to_an_end;
pub(crate) use values::{Notation, Values};

/// A game on a set of positions that play cannot leave.
pub(crate) struct ClosedGame {
    pub form: Form,
    pub regions: Vec<Region>,
    /// Only the moves from the set.
    pub edges: Vec<Edge>,
    pub splits: Vec<Split>,
    pub choices: Vec<Choice>,
    /// Those of the translator, which settle the modes that a move leads to.
    pub small_slots: Vec<usize>,
    /// Whether every play was shown to end.
    pub ends: bool,
}

/// The positions of one mode.
#[derive(Clone)]
pub(crate) struct Region {
    pub mode: Mode,
    pub points: Automaton,
    /// The points where the game is over, indexed by their outcome.
    pub finished: [Automaton; 3],
}

/// The true values of each region. Only the kernel makes these.
pub(crate) struct Proved(Vec<Values>);

pub(crate) enum Judgement {
    Proved(Proved),
    /// The guess is wrong at this point, or one move after it. `better` is what the rules make of it.
    Wrong {
        region: usize,
        point: Point,
        better: Vec<Values>,
    },
}

impl Proved {
    pub fn into_values(self) -> Vec<Values> {
        self.0
    }
}

impl ClosedGame {
    pub fn new(game: &mut TranslatedGame, positions: &Positions) -> Attempt<Self> {
        let space = game.space();
        for needed in [game.successors(positions)?, game.openings.clone()] {
            for (mode, needed) in needed.iter().enumerate() {
                let is_held = match (needed, positions.get(mode).and_then(Option::as_ref)) {
                    (Some(needed), Some(held)) => space.minus(needed, held)?.is_empty(),
                    (needed, _) => needed.is_none(),
                };
                if !is_held {
                    return Err(Stop::declined(
                        "the prover cannot tell which positions play reaches",
                    ));
                }
            }
        }
        let mut closed = Self {
            form: game.rules().form,
            regions: Vec::new(),
            edges: Vec::new(),
            splits: Vec::new(),
            choices: Vec::new(),
            small_slots: game.small_slots().to_vec(),
            ends: false,
        };
        for index in 0..game.modes.len() {
            closed.add_region(game, index, positions.get(index).and_then(Option::as_ref))?;
        }
        let arrows = closed
            .edges
            .iter()
            .filter(|edge| edge.role != Role::Sure)
            .map(|edge| Arrow::forced(edge.clone(), [edge.from, edge.to]))
            .collect();
        closed.ends = comes_to_an_end(space, &closed.regions, arrows)?;
        Ok(closed)
    }

    fn add_region(
        &mut self,
        game: &mut TranslatedGame,
        index: usize,
        points: Option<&Automaton>,
    ) -> Attempt<()> {
        let (space, mode) = (game.space(), game.modes[index].clone());
        let none = space.constant(&mode.tracks(), false)?;
        let mut finished = [none.clone(), none.clone(), none.clone()];
        if let Some(points) = points {
            let play = game.play(index)?;
            for (blocked, refusal) in &play.obstacles {
                if let Some(point) = space.shortest(&space.and(blocked, points)?)? {
                    return Err(met_at(refusal, &describe(game.rules(), &mode, &point)));
                }
            }
            let mut stuck = points.clone();
            for edge in &play.edges {
                let edge = edge.with(space.and(&edge.relation, points)?);
                stuck = space.minus(&stuck, &space.project(&edge.relation, &edge.sources)?)?;
                self.edges.extend(Some(edge).filter(|edge| !edge.relation.is_empty()));
            }
            for split in &play.splits {
                let split =
                    Split { relation: space.and(&split.relation, points)?, ..split.clone() };
                stuck = space.minus(&stuck, &space.project(&split.relation, &split.sources)?)?;
                self.splits.push(split);
            }
            for choice in &play.choices {
                let domain = space.and(&choice.domain, points)?;
                self.choices.push(Choice { domain, ..choice.clone() });
            }
            for (ended, outcome) in &play.endings {
                stuck = space.minus(&stuck, ended)?;
                finished[*outcome as usize] =
                    space.or(&finished[*outcome as usize], &space.and(ended, points)?)?;
            }
            let when_stuck = &mut finished[Outcome::win_if(self.form.misere) as usize];
            *when_stuck = space.or(when_stuck, &stuck)?;
        }
        self.regions.push(Region { mode, points: points.cloned().unwrap_or(none), finished });
        Ok(())
    }

    /// Whether some moves are only bounded from both sides.
    pub fn is_estimated(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Whether the game has one int that varies, which every move raises by half or more.
    pub fn multiplies(&self, space: Space) -> Attempt<bool> {
        for edge in &self.edges {
            let ([source], [target]) = (&edge.sources[..], &edge.targets[..]) else {
                return Ok(false);
            };
            let gain = Linear::from(*target).times(2).minus(&Linear::from(*source).times(3));
            if !space
                .minus(&edge.relation, &space.linear(&gain, Relation::NotNegative)?)?
                .is_empty()
            {
                return Ok(false);
            }
        }
        Ok(self.ends && self.splits.is_empty())
    }

    /// Decides whether a guess, with values for each region, is the truth.
    pub fn judge(&self, space: Space, guess: &[Values]) -> Attempt<Judgement> {
        assert_eq!(guess.len(), self.regions.len());
        let notation = guess.first().and_then(Values::notation);
        assert!(guess.iter().all(|values| values.notation() == notation));
        if !self.splits.is_empty() && notation != Some(Notation::Number) {
            return Err(Stop::declined("a `split` needs Grundy values that can be added up"));
        }
        let guess = guess
            .iter()
            .zip(&self.regions)
            .map(|(values, region)| values.within(space, &region.points));
        let guess = guess.collect::<Attempt<Vec<_>>>()?;
        let better = self.follow(space, &guess, Moves::Possible)?;
        let least = self.is_estimated().then(|| self.follow(space, &guess, Moves::Sure));

        let mut faults = Vec::new();
        for due in least.transpose()?.iter().chain([&better]) {
            for (region, (said, due)) in guess.iter().zip(due).enumerate() {
                let wrong = space.shortest(&said.differences(space, due)?)?;
                faults.extend(wrong.map(|point| (region, point)));
            }
        }
        if let Some((region, point)) =
            faults.into_iter().min_by_key(|(_, point)| point.iter().max().copied())
        {
            return Ok(Judgement::Wrong { region, point, better });
        }
        let is_plain = notation.is_none() && self.edges.iter().all(|edge| edge.role == Role::Exact);
        if self.ends || (is_plain && self.gains_are_forced(space, &guess)?) {
            return Ok(Judgement::Proved(Proved(guess)));
        }
        Err(may_not_end())
    }

    /// Whether each player can force the game to end wherever it is worth more than endless play.
    fn gains_are_forced(&self, space: Space, values: &[Values]) -> Attempt<bool> {
        let goals = match self.form.endless {
            None if self.form.sided => {
                vec![(Player::First, Outcome::Win), (Player::Second, Outcome::Win)]
            }
            None => vec![(Player::First, Outcome::Win)],
            Some(winner) if self.form.sided => {
                vec![(winner.other(), Outcome::Win), (winner.other(), Outcome::Draw)]
            }
            Some(_) => return Ok(false),
        };
        for (player, goal) in goals {
            if !comes_to_an_end(
                space,
                &self.regions,
                self.moves_keeping(space, values, player, goal)?,
            )? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The moves that keep `goal` or better for a player. Node `2 * region` has that player to
    /// move, and node `2 * region + 1` the other.
    fn moves_keeping(
        &self,
        space: Space,
        values: &[Values],
        player: Player,
        goal: Outcome,
    ) -> Attempt<Vec<Arrow>> {
        let kept = |region: usize, is_mover: bool| {
            let (points, values) = (&self.regions[region].points, &values[region]);
            let spoils = if goal == Outcome::Win { Outcome::Draw } else { Outcome::Win };
            if is_mover {
                values.at_least(space, points, goal)
            } else {
                space.minus(points, &values.at_least(space, points, spoils)?)
            }
        };
        let mut arrows = Vec::new();
        for (edge, is_mover) in self.edges.iter().flat_map(|edge| [(edge, true), (edge, false)]) {
            if self.form.sided && is_mover != (self.regions[edge.from].mode.turn == player) {
                continue;
            }
            let moves_next = is_mover == edge.again;
            let moves = space.and(
                &edge.ending_in(space, &kept(edge.to, moves_next)?)?,
                &kept(edge.from, is_mover)?,
            )?;
            let nodes =
                [2 * edge.from + usize::from(!is_mover), 2 * edge.to + usize::from(!moves_next)];
            arrows.push(Arrow { edge: edge.with(moves), nodes, is_chosen: is_mover });
        }
        Ok(arrows)
    }
}

pub(crate) fn may_not_end() -> Stop {
    Stop::declined("the prover cannot show that play ends")
}

/// A position as messages show it.
pub(crate) fn describe(rules: &LoadedRules, mode: &Mode, point: &[u64]) -> String {
    mode.position(point).map_or_else(
        || "a position past 64 bits".into(),
        |fields| rules.describe(mode.turn, &fields),
    )
}
