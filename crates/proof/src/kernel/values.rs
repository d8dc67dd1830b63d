//! What a guess or a proof says of the points of one region.

use winnable_core::{Attempt, Outcome};

use crate::automaton::{Automaton, Space};
use crate::linear::Var;

/// Those that neither lose nor draw win.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Values {
    pub losses: Automaton,
    pub draws: Automaton,
    /// Each point with its Grundy value, which is on the track [`Var::VALUE`].
    pub grundy: Option<Automaton>,
    /// In place of that, the same with the value in [`Notation::Place`].
    pub places: Option<Automaton>,
}

/// How a Grundy value is written. Either keeps the order of the values, which is all that a mex needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Number,
    /// A 1 and then that many zeros, which is `2 ** g` in base 2. A count of trailing zeros or of
    /// digits has an automaton only in this form.
    Place,
}

impl Values {
    pub fn of_grundy(space: Space, graph: Automaton) -> Attempt<Self> {
        Self::of_graph(space, graph, Notation::Number)
    }

    pub fn of_graph(space: Space, graph: Automaton, notation: Notation) -> Attempt<Self> {
        let zero = u64::from(notation == Notation::Place);
        let outcomes = Self::without_draws(space, space.fix(&graph, &[Var::VALUE], &[zero])?)?;
        Ok(match notation {
            Notation::Number => Self { grundy: Some(graph), ..outcomes },
            Notation::Place => Self { places: Some(graph), ..outcomes },
        })
    }

    pub fn of_outcomes(losses: Automaton, draws: Automaton) -> Self {
        Self { losses, draws, grundy: None, places: None }
    }

    pub fn without_draws(space: Space, losses: Automaton) -> Attempt<Self> {
        let draws = space.constant(losses.vars(), false)?;
        Ok(Self::of_outcomes(losses, draws))
    }

    /// The Grundy values, if there are any.
    pub fn graph(&self) -> Option<(&Automaton, Notation)> {
        let numbers = self.grundy.as_ref().map(|graph| (graph, Notation::Number));
        numbers.or(self.places.as_ref().map(|graph| (graph, Notation::Place)))
    }

    pub fn notation(&self) -> Option<Notation> {
        self.graph().map(|(_, notation)| notation)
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

    pub(super) fn within(&self, space: Space, points: &Automaton) -> Attempt<Self> {
        if let Some((graph, notation)) = self.graph() {
            return Self::of_graph(space, space.and(graph, points)?, notation);
        }
        let losses = space.and(&self.losses, points)?;
        let draws = space.minus(&space.and(&self.draws, points)?, &losses)?;
        Ok(Self::of_outcomes(losses, draws))
    }

    /// The points at which these and others of the same kind disagree.
    pub(super) fn differences(&self, space: Space, other: &Self) -> Attempt<Automaton> {
        match self.graph().zip(other.graph()) {
            Some(((own, _), (other, _))) => space.exists(&space.differ(own, other)?, Var::VALUE),
            None => space.or(
                &space.differ(&self.losses, &other.losses)?,
                &space.differ(&self.draws, &other.draws)?,
            ),
        }
    }
}
