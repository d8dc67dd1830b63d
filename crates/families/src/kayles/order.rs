//! Which option to try first.
//!
//! One option with the wanted value ends the query. So the options are tried from the cheapest
//! to check to the dearest: small positions first, and those about to fall apart. Options that
//! [`MoveHistory`] favours get a bonus, and so do central moves, which make neighbouring searches
//! meet in the same positions.
//!
//! The table is read here by hash alone, without matching: a wrong entry can only spoil the order.
//! The weights are in units of about one edge, and were fitted on grids of 35 to 44 cells.

use super::board::{Board, Move};
use super::known::Known;
use super::move_history::{Features, MoveHistory};
use super::options::Part;
use super::set::Set;
use super::table::TranspositionTable;
use crate::cpu::vectorised;

/// For each of a vertex's first three neighbours, and for any other.
const DEGREE_WEIGHTS: [f32; 4] = [1.0, 1.7, 1.0, 0.3];
/// For the parts beside the largest, whose values serve many positions.
const SMALLER_PART_WEIGHT: f32 = 0.2;
/// For each lesser value that must be ruled out.
const VALUE_WEIGHT: f32 = 0.5;
/// For a position that has been searched before.
const FAMILIAR_BONUS: f32 = 4.0;
/// A symmetric position has half as many different options.
const SYMMETRY_BONUS: f32 = 8.0;
const REMOTENESS_WEIGHT: f32 = 7.0;
const FRAGILITY_WEIGHT: f32 = 2.5;
const SUCCESS_WEIGHT: f32 = 32.0;
const PROMISE_WEIGHT: f32 = 7.0;

/// What the table suggests about whether a sum has the wanted value.
pub(super) enum Prospect {
    Yes,
    No,
    /// It takes a search, which is cheaper the lower this rank.
    Unknown(f32, Features),
}

/// Reads the hints on a sum's parts, whose values must add up to `wanted`. A smaller part with no
/// hint is guessed to have the parity of its longest possible game.
#[inline]
pub(super) fn prospect<const W: usize>(
    table: &TranspositionTable<W>,
    parts: &[Part<W>],
    mut wanted: u32,
) -> Prospect {
    let mut largest: Option<(&Part<W>, Known)> = None;
    let mut smaller = 0.0;
    for part in parts {
        let known = table.hint(part.hash);
        if let Some(value) = known.value() {
            wanted ^= value;
        } else if let Some((previous, _)) = largest.replace((part, known)) {
            smaller += SMALLER_PART_WEIGHT * size(previous);
            wanted ^= u32::from(previous.shape.vertices()) / 2 % 2;
        }
    }
    match largest {
        None if wanted == 0 => Prospect::Yes,
        None => Prospect::No,
        Some((_, known)) if smaller == 0.0 && !known.allows(wanted) => Prospect::No,
        Some((part, known)) => {
            let lesser_values = VALUE_WEIGHT * wanted.saturating_sub(known.least()) as f32;
            let bonus = if known == Known::NOTHING { 0.0 } else { FAMILIAR_BONUS }
                + if part.looks_symmetric { SYMMETRY_BONUS } else { 0.0 };
            let features = Features::of(part, known, wanted, smaller > 0.0);
            Prospect::Unknown(size(part) + smaller + lesser_values - bonus, features)
        }
    }
}

fn size<const W: usize>(part: &Part<W>) -> f32 {
    let counts = part.shape.degrees.into_iter().map(f32::from);
    counts.zip(DEGREE_WEIGHTS).map(|(count, weight)| count * weight).sum()
}

/// The dearer terms of a rank, for a move and the largest part that it leaves.
#[inline]
pub(super) fn adjustment<const W: usize>(
    board: &Board<W>,
    history: &MoveHistory,
    (played, features): (Move, Features),
    left: Set<W>,
) -> f32 {
    let fragility = vectorised(
        #[inline(always)]
        || fragility(board, left),
    );
    REMOTENESS_WEIGHT * board.remoteness(played)
        - FRAGILITY_WEIGHT * fragility
        - SUCCESS_WEIGHT * history.success(played)
        - PROMISE_WEIGHT * history.promise(features)
}

/// How close a position is to falling apart. The first k vertices are one side of a cut, which
/// counts for more the larger its smaller side and the fewer its edges.
#[inline(always)]
fn fragility<const W: usize>(board: &Board<W>, set: Set<W>) -> f32 {
    const BY_EDGES: [u32; 9] = [0, 700, 250, 170, 120, 60, 36, 20, 0];
    let (vertices, mut side, mut cut, mut best) = (set.len(), Set::EMPTY, 0, 0);
    for (size, v) in (1..).zip(set) {
        let neighbours = board.neighbours(v) & set;
        cut = cut + neighbours.len() - 2 * (neighbours & side).len();
        side = side.with(v);
        best = best.max(u32::min(size, vertices - size) * BY_EDGES[cut.min(8) as usize]);
    }
    best as f32 / 1000.0
}
