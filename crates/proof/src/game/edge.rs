//! Moves, as relations between the points of modes.

use winnable_core::Attempt;

use crate::automaton::{Automaton, Space};
use crate::linear::Var;

/// What the pairs of an edge are to the moves of the rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Exact,
    /// Each pair is a move. There may be others, which a [`Role::Possible`] edge takes in.
    Sure,
    /// The pairs take in some moves, but need not all be moves.
    Possible,
    /// The target is one part of a [`Split`].
    Part,
}

/// Some moves from one mode to another.
#[derive(Clone)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub again: bool,
    pub role: Role,
    /// The tracks of `from`.
    pub sources: Vec<Var>,
    /// The variable that holds each track of `to`: a source, if the move leaves it as it is.
    pub targets: Vec<Var>,
    /// Over the sources and the targets.
    pub relation: Automaton,
}

/// Some moves to a sum of positions, without the equal parts that cancel.
#[derive(Clone)]
pub(crate) struct Split {
    pub from: usize,
    pub sources: Vec<Var>,
    /// The mode of each part, and the variables that hold its tracks. Parts share only sources.
    pub parts: Vec<(usize, Vec<Var>)>,
    pub relation: Automaton,
}

/// Moves that are sure to exist, though it is not known which. At a point, take any divisor that the
/// domain allows. Then for one of the cofactors that it allows, the edges are all moves.
#[derive(Clone)]
pub(crate) struct Choice {
    pub from: usize,
    pub divisor: Var,
    pub cofactor: Var,
    pub domain: Automaton,
    /// The divisor and the cofactor are among their sources.
    pub edges: Vec<Edge>,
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

impl Split {
    /// Each point with the Grundy value after each of its moves, which is the xor of those of the
    /// parts. With two parts or more the numeration must be binary.
    pub fn values<'g>(
        &self,
        space: Space,
        graph_of: impl Fn(usize) -> &'g Automaton,
    ) -> Attempt<Automaton> {
        let (earlier, own) = (Var::SPARE, Var::unreserved(0));
        let mut sums = space.and(&self.relation, &space.number(Var::VALUE, 0)?)?;
        for (mode, targets) in &self.parts {
            let graph = space.rename(graph_of(*mode), &[&targets[..], &[own]].concat())?;
            let xor = space.bitwise([earlier, own, Var::VALUE], |a, b| a ^ b)?;
            let adds = space.exists(&space.and(&graph, &xor)?, own)?;
            let renamed = |&var: &Var| if var == Var::VALUE { earlier } else { var };
            let is_kept = |var: &Var| self.sources.contains(var) || !targets.contains(var);
            let kept: Vec<Var> = sums.vars().iter().copied().filter(is_kept).collect();
            sums = space.rename(&sums, &sums.vars().iter().map(renamed).collect::<Vec<_>>())?;
            sums = space.project(&space.and(&sums, &adds)?, &kept)?;
        }
        Ok(sums)
    }
}

impl Choice {
    /// The points that are sure of a move into the set that `wanted` gives for an edge.
    pub fn preimage(
        &self,
        space: Space,
        wanted: impl Fn(&Edge) -> Attempt<Automaton>,
    ) -> Attempt<Automaton> {
        let mut reaching = space.constant(&[], false)?;
        for edge in &self.edges {
            reaching = space.or(&reaching, &edge.preimage(space, &wanted(edge)?)?)?;
        }
        let doubtful = space.exists(&space.minus(&self.domain, &reaching)?, self.cofactor)?;
        let allowed = space.exists(&self.domain, self.cofactor)?;
        space.exists(&space.minus(&allowed, &doubtful)?, self.divisor)
    }
}

/// The values that `vars` take in a set, as tracks in that order.
pub(super) fn as_tracks(space: Space, set: &Automaton, vars: &[Var]) -> Attempt<Automaton> {
    let set = space.project(set, vars)?;
    let track = |var| Var::track(vars.iter().take_while(|&other| other != var).count());
    space.rename(&set, &set.vars().iter().map(track).collect::<Vec<_>>())
}
