//! Goes on from a heap, however large, where the pattern of the smaller ones breaks.
//!
//! The guess stands in for the table below that heap, so the heaps just above it can be solved,
//! and a new pattern read off them.

use std::rc::Rc;

use winnable_core::Attempt;

use super::grid::Grid;
use super::table::{LabelTable, label_of};
use crate::automaton::{Automaton, Space};
use crate::kernel::{ClosedGame, Judgement, Proved, Values};
use crate::linear::{Linear, Var};
use crate::logic::Logic;
use crate::value_automata::ModeValues;
use crate::work::Workspace;

const MOST_GUESSES: usize = 24;

const FIRST_HEAPS: usize = 64;

/// A break no further than this past the last one is taken for part of the same pattern.
pub(crate) const NEAR: u64 = 1 << 12;

/// For a game of one int, whose guess is right below `from`.
pub(crate) fn resume(
    shared: &Rc<Workspace>,
    space: Space,
    closed: &Rc<ClosedGame>,
    mut below: Vec<Values>,
    mut from: u64,
) -> Attempt<Option<Proved>> {
    let is_plain = !closed.is_estimated() && below.iter().all(|values| values.places.is_none());
    if !closed.ends
        || !is_plain
        || closed.regions.iter().any(|region| region.points.vars().len() != 1)
    {
        return Ok(None);
    }
    let mut heaps = FIRST_HEAPS;
    for _ in 0..MOST_GUESSES {
        let mut table = LabelTable::new(shared, space, Rc::clone(closed))?;
        let by_mode = ModeValues::of_each(closed, below.clone());
        table.assume(move |region, point| {
            let facts = (point[0] < from).then(|| by_mode[region].facts(point))?;
            facts.grundy.map_or(facts.outcome.map(label_of), |grundy| grundy.try_into().ok())
        });
        let mut guess = Vec::new();
        for (region, below) in below.iter().enumerate() {
            let grid = loop {
                let labels =
                    (0..heaps as u64).map(|past| table.label(region, &[from.saturating_add(past)]));
                match Grid::fit(&labels.collect::<Attempt<Vec<_>>>()?, &[heaps]) {
                    Ok(grid) => break grid,
                    Err(_) => heaps *= 2,
                }
            };
            guess.push(splice(space, below, from, &grid.values(space, shared.goal)?)?);
        }
        match closed.judge(space, &guess)? {
            Judgement::Proved(proved) => return Ok(Some(proved)),
            Judgement::Wrong { point, .. } => match point[0].checked_sub(from) {
                None => break,
                Some(past @ ..=NEAR) => heaps = 2 * heaps.max(past as usize),
                Some(_) => (below, from, heaps) = (guess, point[0], FIRST_HEAPS),
            },
        }
    }
    Ok(None)
}

/// The values of `below` up to a heap, and from there on those of `above`, which start at 0.
fn splice(space: Space, below: &Values, from: u64, above: &Values) -> Attempt<Values> {
    let past = Linear::from(Var::track(0)).offset(-i128::from(from));
    let mut logic = Logic::default();
    let mut join = |below: &Automaton, above: &Automaton| {
        let moved = &[past.clone(), Var::VALUE.into()][..above.vars().len()];
        let (is_above, early) = (
            logic.member(space, above, moved)?,
            logic.automaton(space, &past.less_than(&0.into()))?,
        );
        space.or(&space.and(below, &early)?, &logic.automaton(space, &is_above)?)
    };
    match below.grundy.as_ref().zip(above.grundy.as_ref()) {
        Some((below, above)) => Values::of_grundy(space, join(below, above)?),
        None => Ok(Values::of_outcomes(
            join(&below.losses, &above.losses)?,
            join(&below.draws, &above.draws)?,
        )),
    }
}
