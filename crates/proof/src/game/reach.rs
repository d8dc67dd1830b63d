//! Guesses at a set that holds every position that play can reach from the statement.
//!
//! The exact set may be no automaton's, and a rough one is easier to learn values on. But a rough
//! one may take in positions where the rules fail or play is endless, though play never gets there.
//! Nothing here is trusted: the kernel checks that no move leaves the set.

use winnable_core::Attempt;

use super::{Positions, TranslatedGame, include};
use crate::automaton::{Automaton, Relation, Space};
use crate::linear::{Linear, Var};

/// The roughest set has no larger bound, which would hide from learners that see small positions.
const LARGEST_BOUND: u64 = 1024;

/// A bound that still moves after this many rounds is dropped.
const PATIENCE: usize = 4;

const MOST_ROUNDS: usize = 40;

/// The ways of guessing, roughest first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Closure {
    /// A range for each int.
    Ranges,
    /// Ranges, residues and orders, less the positions that no line of a few moves leads to.
    Narrowed,
    /// What play reaches, if a few moves reach all of it.
    Exact,
}

type Range = (u64, Option<u64>);

impl Closure {
    pub const ALL: [Self; 3] = [Self::Ranges, Self::Narrowed, Self::Exact];

    /// The statement's own positions, if no move leaves them.
    pub fn statement(game: &mut TranslatedGame) -> Attempt<Option<Positions>> {
        let openings = game.openings.clone();
        Ok((after_a_move(game, &openings)? == openings).then_some(openings))
    }

    pub fn guess(self, game: &mut TranslatedGame) -> Attempt<Positions> {
        let mut positions =
            if self == Self::Exact { game.openings.clone() } else { self.hull(game)? };
        let moves = match self {
            Self::Ranges => 0,
            Self::Narrowed => 2 * PATIENCE,
            Self::Exact => MOST_ROUNDS,
        };
        for _ in 0..moves {
            let next = after_a_move(game, &positions)?;
            if next == std::mem::replace(&mut positions, next.clone()) {
                break;
            }
        }
        Ok(positions)
    }

    fn hull(self, game: &mut TranslatedGame) -> Attempt<Positions> {
        let space = game.space();
        let (mut hull, mut reached) = (Positions::new(), game.openings.clone());
        // For each mode, its ranges and how often they have changed.
        let mut boxes: Vec<(Vec<Range>, usize)> = Vec::new();
        loop {
            let mut wider = hull.clone();
            boxes.resize(boxes.len().max(reached.len()), (Vec::new(), 0));
            for (mode, points) in reached.iter().enumerate() {
                let Some(points) = points else { continue };
                let (ranges, changes) = &mut boxes[mode];
                self.widen_ranges(space, ranges, changes, points)?;
                let mut rough = in_ranges(space, ranges)?;
                if self == Self::Narrowed {
                    let old = hull.get(mode).and_then(Option::as_ref).unwrap_or(points);
                    rough = with_regularities(space, rough, &space.or(points, old)?)?;
                }
                include(space, &mut wider, mode, rough)?;
            }
            if wider == hull {
                return Ok(hull);
            }
            reached = game.successors(&wider)?;
            hull = wider;
        }
    }

    fn widen_ranges(
        self,
        space: Space,
        ranges: &mut Vec<Range>,
        changes: &mut usize,
        points: &Automaton,
    ) -> Attempt<()> {
        let old = ranges.clone();
        ranges.clear();
        for (track, &var) in points.vars().iter().enumerate() {
            let values = space.project(points, &[var])?;
            let small = |set: &Automaton| -> Attempt<_> {
                Ok(space
                    .members(set, 1)?
                    .0
                    .pop()
                    .map(|point| point[0])
                    .filter(|&n| n <= LARGEST_BOUND || self == Self::Narrowed))
            };
            let (low, end) =
                (small(&values)?.unwrap_or(0), small(&space.ceilings(&values, &var.into())?)?);
            let (old_low, old_end) = old.get(track).copied().unwrap_or((low, end));
            let (low, end) = (low.min(old_low), end.zip(old_end).map(|(a, b)| a.max(b)));
            let is_patient = *changes < PATIENCE;
            ranges.push((
                if is_patient || low == old_low { low } else { 0 },
                end.filter(|_| is_patient || end == old_end),
            ));
        }
        *changes += usize::from(*ranges != old);
        Ok(())
    }
}

/// The statement's positions, and those that a move leads to from these.
fn after_a_move(game: &mut TranslatedGame, positions: &Positions) -> Attempt<Positions> {
    let mut next = game.successors(positions)?;
    for (mode, points) in game.openings.iter().enumerate() {
        points.clone().map_or(Ok(()), |points| include(game.space(), &mut next, mode, points))?;
    }
    Ok(next)
}

fn in_ranges(space: Space, ranges: &[Range]) -> Attempt<Automaton> {
    let mut set = space.constant(&Var::tracks(ranges.len()), true)?;
    for (track, &(low, end)) in ranges.iter().enumerate() {
        let int = Linear::from(Var::track(track));
        let below_end = end.map(|end| int.inverted().offset(end.into()));
        for slack in below_end.into_iter().chain([int.offset(-i128::from(low))]) {
            set = space.and(&set, &space.linear(&slack, Relation::NotNegative)?)?;
        }
    }
    Ok(set)
}

/// Narrows `rough` by each simple residue and order that holds throughout `points`.
fn with_regularities(space: Space, mut rough: Automaton, points: &Automaton) -> Attempt<Automaton> {
    let Some(member) = space.members(points, 1)?.0.pop() else { return Ok(rough) };
    let vars = points.vars();
    let mut conditions = Vec::new();
    let mut forms = vec![Linear::sum(vars)];
    for (index, &var) in vars.iter().enumerate() {
        forms.push(var.into());
        for &other in &vars[..index] {
            let difference = Linear::from(var).minus(&other.into());
            let orders = [
                difference.offset(-1),
                difference.inverted(),
                difference.times(-1),
                difference.clone(),
            ];
            conditions.extend(orders.map(|form| (form, Relation::NotNegative)));
            forms.push(difference);
        }
    }
    for form in forms {
        let change = form.offset(-form.at(vars, &member).unwrap_or(0));
        conditions
            .extend([2, 3, 4, 5].map(|modulus| (change.clone(), Relation::MultipleOf(modulus))));
    }
    for (form, relation) in conditions {
        let regular = space.linear(&form, relation)?;
        if space.minus(points, &regular)?.is_empty() {
            rough = space.and(&rough, &regular)?;
        }
    }
    Ok(rough)
}
