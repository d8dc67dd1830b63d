//! What the rules make of a guess: each position's value, from the guessed values after its moves.
//!
//! More moves never lower an outcome or a mex. So where the moves are only bounded, the true result
//! lies between that of the sure moves and that of the possible ones.

use winnable_core::{Attempt, Outcome};

use super::{ClosedGame, Notation, Region, Values};
use crate::automaton::{Automaton, Relation, Space};
use crate::game::{Edge, Role};
use crate::linear::{Linear, Var};

/// One of the two bounds on the moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moves {
    Sure,
    Possible,
}

impl ClosedGame {
    /// The values of each region. Those of the guess must all be of one kind.
    pub(super) fn follow(
        &self,
        space: Space,
        guess: &[Values],
        moves: Moves,
    ) -> Attempt<Vec<Values>> {
        let follow = |(region, values): (usize, &Values)| match values.notation() {
            Some(notation) => self.least_excluded(space, (region, moves), guess, notation),
            None => self.best_outcomes(space, (region, moves), guess),
        };
        guess.iter().enumerate().map(follow).collect()
    }

    /// Sets that make up the points with a move, other than a split, into what `wanted` gives.
    fn preimages(
        &self,
        space: Space,
        (region, moves): (usize, Moves),
        wanted: impl Fn(&Edge) -> Attempt<Automaton>,
    ) -> Attempt<Vec<Automaton>> {
        let bound = if moves == Moves::Sure { Role::Sure } else { Role::Possible };
        let counts =
            |edge: &&Edge| edge.from == region && [Role::Exact, bound].contains(&edge.role);
        let by_edge = self.edges.iter().filter(counts);
        let choices =
            self.choices.iter().filter(|choice| choice.from == region && moves == Moves::Sure);
        by_edge
            .map(|edge| edge.preimage(space, &wanted(edge)?))
            .chain(choices.map(|choice| choice.preimage(space, &wanted)))
            .collect()
    }

    fn best_outcomes(&self, space: Space, at: (usize, Moves), guess: &[Values]) -> Attempt<Values> {
        let Region { points, finished: [losses, draws, wins], .. } = &self.regions[at.0];
        let join = |first: &Automaton, sets: Vec<Automaton>| {
            sets.iter().try_fold(first.clone(), |all, set| space.or(&all, set))
        };
        let good = |edge: &Edge| match edge.again {
            true => guess[edge.to].at_least(space, &self.regions[edge.to].points, Outcome::Win),
            false => Ok(guess[edge.to].losses.clone()),
        };
        let mut wins = join(wins, self.preimages(space, at, good)?)?;
        if self.form.misere && self.is_estimated() && at.1 == Moves::Possible {
            // To have no move is a win here, so whoever is not sure of one may have won.
            let anywhere = |edge: &Edge| Ok(self.regions[edge.to].points.clone());
            let moving = self.preimages(space, (at.0, Moves::Sure), anywhere)?;
            wins = space
                .or(&wins, &space.minus(points, &join(&space.or(losses, draws)?, moving)?)?)?;
        }
        let draws =
            join(draws, self.preimages(space, at, |edge| Ok(guess[edge.to].draws.clone()))?)?;
        let others = space.minus(points, &wins)?;
        Ok(Values::of_outcomes(space.minus(&others, &draws)?, space.and(&others, &draws)?))
    }

    fn least_excluded(
        &self,
        space: Space,
        at: (usize, Moves),
        guess: &[Values],
        notation: Notation,
    ) -> Attempt<Values> {
        let points = &self.regions[at.0].points;
        let graph =
            |region: usize| guess[region].graph().expect("every region has Grundy values").0;
        let mut excluded = match notation {
            Notation::Number => space.widen(points, &[Var::VALUE])?,
            Notation::Place => space.and(points, &space.power(Var::VALUE, 1)?)?,
        };
        for reached in self.preimages(space, at, |edge| Ok(graph(edge.to).clone()))? {
            excluded = space.minus(&excluded, &reached)?;
        }
        for split in self.splits.iter().filter(|split| split.from == at.0) {
            excluded = space.minus(&excluded, &split.values(space, graph)?)?;
        }
        let other = space.rename(&excluded, &[points.vars(), &[Var::SPARE]].concat())?;
        let gap = Linear::from(Var::VALUE).minus(&Var::SPARE.into()).offset(-1);
        let lower = space.and(&other, &space.linear(&gap, Relation::NotNegative)?)?;
        let least = space.minus(&excluded, &space.exists(&lower, Var::SPARE)?)?;
        Values::of_graph(space, least, notation)
    }
}
