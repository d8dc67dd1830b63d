//! Cuts 32 positions at once into a main component and the rest.
//!
//! The positions are subsets of one small set, such as the options of one position. They are
//! stored by vertex, with a bit for each position that holds it. So a sweep over that set's
//! vertices serves them all, and has no branches.
//!
//! In Arc Kayles it first drops each vertex whose neighbours all have some other leaf. A move that
//! uses such a vertex isolates that leaf, so it is the same as the move that uses the leaf; and a
//! leaf stays for as long as its neighbour does.

use super::Variant;
use super::adjacency::{Adjacency, Row};
use super::board::BATCH;
use super::set::Set;

/// A position in two halves with no edge between them.
#[derive(Clone, Copy)]
pub(super) struct Cut<const W: usize> {
    /// Connected, and usually the largest component.
    pub main: Set<W>,
    pub rest: Set<W>,
}

/// Each list has, for each vertex, the positions in which it has some property.
pub(super) struct Splitter<const W: usize> {
    variant: Variant,
    present: Vec<u32>,
    /// Has one neighbour, and is the first leaf of that neighbour.
    leaf: Vec<u32>,
    /// Has more neighbours, and none is a leaf.
    bare: Vec<u32>,
    reached: Vec<u32>,
}

impl<const W: usize> Splitter<W> {
    pub fn new(variant: Variant) -> Self {
        let flags = || vec![0; Set::<W>::END + 1];
        Self { variant, present: flags(), leaf: flags(), bare: flags(), reached: flags() }
    }

    /// Takes subsets of the listed set.
    #[inline(always)]
    pub fn split(
        &mut self,
        adjacency: &Adjacency<W>,
        positions: &[Set<W>; BATCH],
    ) -> [Cut<W>; BATCH] {
        let words = (0..W).filter(|&word| W == 1 || adjacency.set.0[word] != 0);
        for word in words.clone() {
            let (flags, mut bits) = (&mut self.present[64 * word..][..64], [0; BATCH]);
            for (bits, position) in bits.iter_mut().zip(positions) {
                *bits = position.0[word];
            }
            transpose(&mut bits);
            for v in 0..32 {
                (flags[v], flags[v + 32]) = (bits[v] as u32, (bits[v] >> 32) as u32);
            }
            self.reached[64 * word..][..64].fill(0);
        }
        if self.variant == Variant::Arc {
            self.drop_covered(adjacency);
        }
        self.flood(adjacency);
        let mut cuts = [Cut { main: Set::EMPTY, rest: Set::EMPTY }; BATCH];
        for word in words {
            let (all, main) = (by_position(&self.present, word), by_position(&self.reached, word));
            for lane in 0..BATCH {
                cuts[lane].main.0[word] = main[lane];
                cuts[lane].rest.0[word] = all[lane] & !main[lane];
            }
        }
        cuts
    }

    /// Keeps one leaf of each vertex that has any, and the vertices with a neighbour that has none.
    #[inline(always)]
    fn drop_covered(&mut self, adjacency: &Adjacency<W>) {
        let end = Set::<W>::END;
        let (present, leaf, bare) =
            (&mut self.present[..=end], &mut self.leaf[..=end], &mut self.bare[..=end]);
        for row in &adjacency.rows {
            let count = |(one, two), u: usize| (one | present[u], two | one & present[u]);
            let (v, (one, two)) = (row.vertex(), adjacency.fold(row, (0u32, 0u32), count));
            (leaf[v], bare[v]) = (present[v] & one & !two, present[v] & two);
        }
        for row in &adjacency.rows {
            let (v, here) = (row.vertex(), present[row.vertex()]);
            let has_leaf = adjacency.fold(row, 0, |seen, u| {
                leaf[u] &= !seen;
                seen | leaf[u] & here
            });
            (present[v], bare[v]) = (has_leaf, bare[v] & !has_leaf);
        }
        for row in &adjacency.rows {
            let v = row.vertex();
            present[v] |= leaf[v] | bare[v] & adjacency.fold(row, 0, |any, u| any | bare[u]);
        }
    }

    /// Finds the component of a vertex near the middle. Numbers follow distance, so one sweep
    /// outward finds most of it.
    #[inline(always)]
    fn flood(&mut self, adjacency: &Adjacency<W>) {
        let end = Set::<W>::END;
        let (present, reached) = (&self.present[..=end], &mut self.reached[..=end]);
        let (lower, upper) = adjacency.rows.split_at(adjacency.rows.len() / 2);
        let mut seeded = 0;
        for row in upper.iter().chain(lower.iter().rev()) {
            let v = row.vertex();
            reached[v] = present[v] & adjacency.fold(row, !seeded, |any, u| any | reached[u]);
            seeded |= present[v];
        }
        while spread(adjacency, adjacency.rows.iter(), present, reached)
            && spread(adjacency, adjacency.rows.iter().rev(), present, reached)
        {}
    }
}

/// One sweep of a flood. Returns whether it reached more.
#[inline(always)]
fn spread<'a, const W: usize>(
    adjacency: &Adjacency<W>,
    rows: impl Iterator<Item = &'a Row>,
    present: &[u32],
    reached: &mut [u32],
) -> bool {
    let mut changed = 0;
    for row in rows {
        let (v, before) = (row.vertex(), reached[row.vertex()]);
        reached[v] = present[v] & adjacency.fold(row, before, |any, u| any | reached[u]);
        changed |= reached[v] ^ before;
    }
    changed != 0
}

/// One word of each position's set.
#[inline(always)]
fn by_position(flags: &[u32], word: usize) -> [u64; BATCH] {
    let (flags, mut bits) = (&flags[64 * word..][..64], [0; BATCH]);
    for v in 0..32 {
        bits[v] = u64::from(flags[v]) | u64::from(flags[v + 32]) << 32;
    }
    transpose(&mut bits);
    bits
}

/// Transposes two 32 by 32 matrices of bits, which stand side by side, by swapping ever smaller
/// blocks.
#[inline(always)]
fn transpose(rows: &mut [u64; 32]) {
    swap_blocks::<16>(rows);
    swap_blocks::<8>(rows);
    swap_blocks::<4>(rows);
    swap_blocks::<2>(rows);
    swap_blocks::<1>(rows);
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(rows: &mut [u64; 32]) {
    let low_columns = u64::MAX / ((1 << SIZE) + 1);
    for pair in 0..16 {
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        let differing = (rows[upper] >> SIZE ^ rows[upper + SIZE]) & low_columns;
        rows[upper] ^= differing << SIZE;
        rows[upper + SIZE] ^= differing;
    }
}

#[cfg(test)]
mod tests {
    use super::super::board::Board;
    use super::*;
    use crate::Graph;

    /// What the module's rule keeps, vertex by vertex.
    fn uncovered<const W: usize>(board: &Board<W>, set: Set<W>) -> Set<W> {
        let around = |v: usize| board.neighbours(v) & set;
        let first_leaf = |v: usize| around(v).into_iter().find(|&u| around(u).len() == 1);
        let is_needed = |v: usize, by: usize| first_leaf(by).is_none_or(|leaf| leaf == v);
        let is_kept =
            |&v: &usize| first_leaf(v).is_some() || around(v).into_iter().any(|u| is_needed(v, u));
        set.into_iter().filter(is_kept).collect()
    }

    fn check_cuts<const W: usize>(variant: Variant, rng: &mut fastrand::Rng) {
        let vertices = rng.u32(2..=64 * W as u32);
        let graph = Graph::random(vertices, rng.f64() * 7.0 / f64::from(vertices), rng);
        let row = |v| graph.neighbours(v).iter().map(|&u| u as usize).collect();
        let board = Board::<W>::new(variant, graph.vertices().map(row).collect(), 1);
        let (mut adjacency, mut splitter) = (Adjacency::new(), Splitter::new(variant));
        for _ in 0..3 {
            let from = rng.usize(..board.vertices);
            let mut most_of = |set: Set<W>| set.into_iter().filter(|_| rng.u8(..8) > 0).collect();
            let whole: Set<W> = most_of((from..board.vertices).collect());
            let positions: [Set<W>; BATCH] = std::array::from_fn(|_| most_of(whole));
            adjacency.load(&board, whole);
            let cuts = splitter.split(&adjacency, &positions);
            for (Cut { main, rest }, position) in cuts.into_iter().zip(positions) {
                let kept =
                    if variant == Variant::Arc { uncovered(&board, position) } else { position };
                assert_eq!((main | rest, main & rest), (kept, Set::EMPTY));
                assert_eq!(main, main.first().map_or(kept, |v| board.component(kept, v)));
            }
        }
    }

    #[test]
    fn cuts_agree_with_one_position_at_a_time() {
        let mut rng = fastrand::Rng::with_seed(1);
        for variant in [Variant::Arc, Variant::Node].repeat(50) {
            check_cuts::<1>(variant, &mut rng);
            check_cuts::<4>(variant, &mut rng);
        }
    }
}
