//! Shows that play ends, by a lexicographic rank that is found one measure at a time.
//!
//! If no move raises a measure that is bounded below, an endless play lowers it only finitely
//! often. So the moves that lower it can be struck out, and play ends if none is left at last.
//! Where a player chooses, it is enough that some move does not raise the measure: the player keeps
//! to those, and takes one that lowers it wherever there is one.

use winnable_core::Attempt;

use super::Region;
use super::measure::{Arrow, Descent, Measure};
use crate::automaton::{Automaton, Space};
use crate::game::{Positions, include};

/// How many measures may be used, most of them to peel a finite graph.
const MOST_ROUNDS: usize = 400;

pub(super) fn comes_to_an_end(
    space: Space,
    regions: &[Region],
    arrows: Vec<Arrow>,
) -> Attempt<bool> {
    let mut pending = vec![arrows];
    for _ in 0..MOST_ROUNDS {
        let Some(mut arrows) = pending.pop() else { return Ok(true) };
        arrows.retain(|arrow| !arrow.edge.relation.is_empty());
        let component = components(&arrows);
        let stays = |arrow: &Arrow| component[arrow.nodes[0]] == component[arrow.nodes[1]];
        if !arrows.iter().all(stays) {
            // Play never comes back to a component, so their order is a measure.
            let leaving = |arrow: &Arrow| {
                if stays(arrow) {
                    space.constant(&[], false)
                } else {
                    Ok(arrow.edge.relation.clone())
                }
            };
            let Some(fewer) = strike_where(space, &arrows, leaving)? else { return Ok(false) };
            pending.push(fewer);
        } else if let Some(first) = arrows.first().map(|arrow| component[arrow.nodes[0]]) {
            let (one, others): (Vec<_>, Vec<_>) =
                arrows.into_iter().partition(|arrow| component[arrow.nodes[0]] == first);
            let Some(fewer) = strike_some(space, regions, &one)? else { return Ok(false) };
            pending.extend([others, fewer].into_iter().filter(|arrows| !arrows.is_empty()));
        }
    }
    Ok(false)
}

/// For each node, the least node that it reaches and that reaches it.
fn components(arrows: &[Arrow]) -> Vec<usize> {
    let count = arrows.iter().flat_map(|arrow| arrow.nodes).max().map_or(0, |last| last + 1);
    let reached_from = |node: usize| {
        let (mut reached, mut pending) = (vec![false; count], vec![node]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.extend(
                    arrows
                        .iter()
                        .filter(|arrow| arrow.nodes[0] == node)
                        .map(|arrow| arrow.nodes[1]),
                );
            }
        }
        reached
    };
    let reaches: Vec<_> = (0..count).map(reached_from).collect();
    (0..count).map(|a| (0..a).find(|&b| reaches[a][b] && reaches[b][a]).unwrap_or(a)).collect()
}

fn strike_some(space: Space, regions: &[Region], arrows: &[Arrow]) -> Attempt<Option<Vec<Arrow>>> {
    for measure in Measure::plausible(space, regions, arrows)? {
        let descents = arrows.iter().map(|arrow| measure.descent(space, regions, &arrow.edge));
        if let Some(descents) = descents.collect::<Attempt<Option<Vec<_>>>>()?
            && let Some(fewer) = strike(space, arrows, &descents)?
        {
            return Ok(Some(fewer));
        }
    }
    // The last resort is the measure that is 1 where a move is left, and 0 elsewhere.
    let live = sources(space, arrows, arrows.iter().map(|arrow| &arrow.edge.relation))?;
    strike_where(space, arrows, |Arrow { edge, nodes, .. }| match live.get(nodes[1]) {
        Some(Some(live)) => space.minus(&edge.relation, &edge.ending_in(space, live)?),
        _ => Ok(edge.relation.clone()),
    })
}

/// For a measure that no move raises.
fn strike_where(
    space: Space,
    arrows: &[Arrow],
    lower: impl Fn(&Arrow) -> Attempt<Automaton>,
) -> Attempt<Option<Vec<Arrow>>> {
    let descent = |arrow: &Arrow| {
        Ok(Descent { lower: lower(arrow)?, no_higher: arrow.edge.relation.clone() })
    };
    strike(space, arrows, &arrows.iter().map(descent).collect::<Attempt<Vec<_>>>()?)
}

/// The moves that are left. `None` if the measure does not hold, or strikes out nothing.
fn strike(space: Space, arrows: &[Arrow], descents: &[Descent]) -> Attempt<Option<Vec<Arrow>>> {
    let pairs = || arrows.iter().zip(descents);
    let rises = |(arrow, descent): (&Arrow, &Descent)| descent.no_higher != arrow.edge.relation;
    if descents.iter().all(|descent| descent.lower.is_empty())
        || pairs().any(|pair| !pair.0.is_chosen && rises(pair))
    {
        return Ok(None);
    }
    if pairs().any(rises) {
        let before = sources(space, arrows, arrows.iter().map(|arrow| &arrow.edge.relation))?;
        if sources(space, arrows, descents.iter().map(|descent| &descent.no_higher))? != before {
            return Ok(None);
        }
    }
    let has_choices = arrows.iter().any(|arrow| arrow.is_chosen);
    let settled = if has_choices {
        sources(space, arrows, descents.iter().map(|descent| &descent.lower))?
    } else {
        Vec::new()
    };
    let left = |(arrow, descent): (&Arrow, &Descent)| {
        let struck =
            settled.get(arrow.nodes[0]).and_then(Option::as_ref).filter(|_| arrow.is_chosen);
        let relation = space.minus(&descent.no_higher, struck.unwrap_or(&descent.lower))?;
        Ok(Arrow { edge: arrow.edge.with(relation), ..*arrow })
    };
    pairs().map(left).collect::<Attempt<_>>().map(Some)
}

/// For each node, the points from which some of these moves start.
fn sources<'m>(
    space: Space,
    arrows: &[Arrow],
    moves: impl Iterator<Item = &'m Automaton>,
) -> Attempt<Positions> {
    let mut sources = Positions::new();
    for (arrow, moves) in arrows.iter().zip(moves) {
        include(space, &mut sources, arrow.nodes[0], space.project(moves, &arrow.edge.sources)?)?;
    }
    Ok(sources)
}
