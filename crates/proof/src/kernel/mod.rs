//! The part that decides whether a guess is a proof. It trusts nothing that guesses.
//!
//! 1. [`ClosedGame::new`]: the set of positions holds the statement's, no move leaves it, and the rules
//!    meet no obstacle in it.
//! 2. [`ClosedGame::judge`]: each position's value is what the rules make of the values after its moves.
//! 3. Play ends, so by induction only the true values satisfy 2. Or, where it need not end, each
//!    player who does better than an endless play would can keep that value and make it end.

mod measure;
mod termination;

use winnable_core::{Attempt, Form, Outcome, Player, Stop};
use winnable_rules::LoadedRules;

use crate::automaton::{Automaton, Point, Relation, Space};
use crate::game::{Edge, Mode, Positions, TranslatedGame};
use crate::linear::{Linear, Var};
use crate::translate::met_at;
use measure::Arrow;
use termination::comes_to_an_end;

/// A game on a set of positions that play cannot leave.
pub(crate) struct ClosedGame {
    pub form: Form,
    pub regions: Vec<Region>,
    /// Only the moves from the set.
    pub edges: Vec<Edge>,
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

/// What is said of a region's points. Those that neither lose nor draw win.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Values {
    pub losses: Automaton,
    pub draws: Automaton,
    /// Each point with its Grundy value, which is on the track [`Var::VALUE`].
    pub grundy: Option<Automaton>,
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

impl Values {
    pub fn of_grundy(space: Space, graph: Automaton) -> Attempt<Self> {
        let losses = space.fix(&graph, &[Var::VALUE], &[0])?;
        Ok(Self { grundy: Some(graph), ..Self::without_draws(space, losses)? })
    }

    pub fn without_draws(space: Space, losses: Automaton) -> Attempt<Self> {
        Ok(Self { draws: space.constant(losses.vars(), false)?, losses, grundy: None })
    }

    /// The points, among `points`, whose outcome is this one or better.
    pub fn at_least(
        &self,
        space: Space,
        points: &Automaton,
        outcome: Outcome,
    ) -> Attempt<Automaton> {
        match outcome {
            Outcome::Loss => Ok(points.clone()),
            Outcome::Draw => space.minus(points, &self.losses),
            Outcome::Win => space.minus(points, &space.or(&self.losses, &self.draws)?),
        }
    }

    fn within(&self, space: Space, points: &Automaton) -> Attempt<Self> {
        if let Some(graph) = &self.grundy {
            return Self::of_grundy(space, space.and(graph, points)?);
        }
        let losses = space.and(&self.losses, points)?;
        Ok(Self {
            draws: space.minus(&space.and(&self.draws, points)?, &losses)?,
            losses,
            grundy: None,
        })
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
        let mut closed =
            Self { form: game.rules().form, regions: Vec::new(), edges: Vec::new(), ends: false };
        for index in 0..game.modes.len() {
            closed.add_region(game, index, positions.get(index).and_then(Option::as_ref))?;
        }
        let arrows = closed
            .edges
            .iter()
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

    /// Decides whether a guess, with values for each region, is the truth.
    pub fn judge(&self, space: Space, guess: &[Values]) -> Attempt<Judgement> {
        assert_eq!(guess.len(), self.regions.len());
        let guess = guess
            .iter()
            .zip(&self.regions)
            .map(|(values, region)| values.within(space, &region.points));
        let guess = guess.collect::<Attempt<Vec<_>>>()?;
        let has_grundy = guess.iter().any(|values| values.grundy.is_some());
        let follow = if has_grundy { Self::least_excluded } else { Self::best_outcomes };
        let better = (0..guess.len())
            .map(|region| follow(self, space, region, &guess))
            .collect::<Attempt<Vec<_>>>()?;

        let mut faults = Vec::new();
        for (region, (said, due)) in guess.iter().zip(&better).enumerate() {
            let wrong = match said.grundy.as_ref().zip(due.grundy.as_ref()) {
                Some((said, due)) => {
                    space.project(&space.differ(said, due)?, self.regions[region].points.vars())?
                }
                None => space.or(
                    &space.differ(&said.losses, &due.losses)?,
                    &space.differ(&said.draws, &due.draws)?,
                )?,
            };
            faults.extend(space.shortest(&wrong)?.map(|point| (region, point)));
        }
        if let Some((region, point)) =
            faults.into_iter().min_by_key(|(_, point)| point.iter().max().copied())
        {
            return Ok(Judgement::Wrong { region, point, better });
        }
        if self.ends || (!has_grundy && self.gains_are_forced(space, &guess)?) {
            return Ok(Judgement::Proved(Proved(guess)));
        }
        Err(may_not_end())
    }

    /// The outcomes in a region, if those after each move are as guessed.
    fn best_outcomes(&self, space: Space, region: usize, guess: &[Values]) -> Attempt<Values> {
        let Region { points, finished: [_, draws, wins], .. } = &self.regions[region];
        let (mut wins, mut draws) = (wins.clone(), draws.clone());
        for edge in self.edges.iter().filter(|edge| edge.from == region) {
            let after = &guess[edge.to];
            let wanted = if edge.again {
                &after.at_least(space, &self.regions[edge.to].points, Outcome::Win)?
            } else {
                &after.losses
            };
            wins = space.or(&wins, &edge.preimage(space, wanted)?)?;
            draws = space.or(&draws, &edge.preimage(space, &after.draws)?)?;
        }
        let others = space.minus(points, &wins)?;
        Ok(Values {
            losses: space.minus(&others, &draws)?,
            draws: space.and(&others, &draws)?,
            grundy: None,
        })
    }

    /// The Grundy values in a region, if those after each move are as guessed.
    fn least_excluded(&self, space: Space, region: usize, guess: &[Values]) -> Attempt<Values> {
        let points = &self.regions[region].points;
        let mut excluded = space.widen(points, &[Var::VALUE])?;
        for edge in self.edges.iter().filter(|edge| edge.from == region) {
            let after = guess[edge.to].grundy.as_ref().expect("every region has Grundy values");
            excluded = space.minus(&excluded, &edge.preimage(space, after)?)?;
        }
        let other = space.rename(&excluded, &[points.vars(), &[Var::SPARE]].concat())?;
        let gap = Linear::from(Var::VALUE).minus(&Var::SPARE.into()).offset(-1);
        let lower = space.and(&other, &space.linear(&gap, Relation::NotNegative)?)?;
        Values::of_grundy(space, space.minus(&excluded, &space.exists(&lower, Var::SPARE)?)?)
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
