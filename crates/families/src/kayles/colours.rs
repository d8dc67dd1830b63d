//! Colour refinement of 32 positions at once.
//!
//! In each round a vertex's colour is mixed with the sum of its neighbours' (Weisfeiler and
//! Leman). An isomorphism keeps colours, so their sum is a hash that isomorphic positions share.
//! The converse can fail: colours only suggest, and [`super::matcher`] decides.
//!
//! The positions are subsets of one small set, such as the options of one position. So one walk
//! over that set's adjacency lists serves them all, a position to each lane of a vector, with colour 0 for
//! an absent vertex. It costs O(radius * edges) vector operations.

use std::array::from_fn;

use super::adjacency::Adjacency;
use super::set::{GOLDEN, Set};

pub(super) const LANES: usize = 32;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Lanes([u16; LANES]);

impl Lanes {
    #[inline(always)]
    fn map(self, f: impl Fn(u16) -> u16) -> Self {
        self.zip(self, |a, _| f(a))
    }

    #[inline(always)]
    fn zip(mut self, other: Self, f: impl Fn(u16, u16) -> u16) -> Self {
        for lane in 0..LANES {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }
}

/// Each list has a row for each vertex, and one of zeros for [`Set::END`].
pub(super) struct Colours<const W: usize> {
    /// All ones where the vertex is present.
    present: Vec<Lanes>,
    colours: Vec<Lanes>,
    earlier: Vec<Lanes>,
    /// The last three of [`super::board::Component::degrees`].
    degrees: [Lanes; 3],
    /// The sums of the colours in the last three rounds.
    sums: [Lanes; 3],
    parities: Lanes,
}

impl<const W: usize> Colours<W> {
    pub fn new() -> Self {
        let rows = || vec![Lanes::default(); Set::<W>::END + 1];
        Self {
            present: rows(),
            colours: rows(),
            earlier: rows(),
            degrees: Default::default(),
            sums: Default::default(),
            parities: Lanes::default(),
        }
    }

    /// Colours up to [`LANES`] subsets of the listed set.
    #[inline(always)]
    pub fn refine(&mut self, radius: usize, adjacency: &Adjacency<W>, sets: &[Set<W>]) {
        self.load(adjacency, sets);
        self.colour_by_degree(adjacency);
        for _ in 1..radius {
            std::mem::swap(&mut self.colours, &mut self.earlier);
            let end = Set::<W>::END;
            let (present, earlier) = (&self.present[..=end], &self.earlier[..=end]);
            let colours = &mut self.colours[..=end];
            let (mut sum, mut parities) = (Lanes::default(), Lanes::default());
            for row in &adjacency.rows {
                let v = row.vertex();
                let own = earlier[v].map(|own| own.wrapping_mul(0x6A09));
                let around = adjacency.fold(
                    row,
                    own,
                    #[inline(always)]
                    |sum, u| sum.zip(earlier[u], u16::wrapping_add),
                );
                let colour = around.map(mix).zip(present[v], |a, b| a & b);
                colours[v] = colour;
                sum = sum.zip(colour, u16::wrapping_add);
                parities = parities.zip(colour, |a, b| a ^ b);
            }
            self.sums = [self.sums[1], self.sums[2], sum];
            self.parities = parities;
        }
    }

    #[inline(always)]
    fn load(&mut self, adjacency: &Adjacency<W>, sets: &[Set<W>]) {
        let (mut loaded, mut bits) = (usize::MAX, Lanes::default());
        for row in &adjacency.rows {
            let v = row.vertex();
            if loaded != v / 16 {
                loaded = v / 16;
                bits = Lanes(from_fn(|lane| sets.get(lane).map_or(0, |set| set.sixteen(loaded))));
            }
            self.present[v] = bits.map(|bits| if bits & 1 << (v % 16) == 0 { 0 } else { u16::MAX });
        }
    }

    #[inline(always)]
    fn colour_by_degree(&mut self, adjacency: &Adjacency<W>) {
        let end = Set::<W>::END;
        let (present, colours) = (&self.present[..=end], &mut self.colours[..=end]);
        let (mut sum, mut degrees) = (Lanes::default(), [Lanes::default(); 3]);
        for row in &adjacency.rows {
            let v = row.vertex();
            let count = adjacency.fold(
                row,
                Lanes::default(),
                #[inline(always)]
                |n, u| n.zip(present[u], u16::wrapping_sub),
            );
            let degree = count.zip(present[v], |a, b| a & b);
            let [two, three, more] = degrees;
            degrees = [
                two.zip(degree, |count, degree| count + u16::from(degree as i16 >= 2)),
                three.zip(degree, |count, degree| count + u16::from(degree as i16 >= 3)),
                more.zip(degree, |count, degree| count.saturating_add(degree.saturating_sub(3))),
            ];
            let colour = degree.map(|degree| mix(degree + 0x3C6F)).zip(present[v], |a, b| a & b);
            colours[v] = colour;
            sum = sum.zip(colour, u16::wrapping_add);
        }
        (self.sums[2], self.degrees) = (sum, degrees);
    }

    #[inline(always)]
    pub fn colour(&self, lane: usize, v: usize) -> u16 {
        self.colours[v].0[lane]
    }

    /// The last three of [`super::board::Component::degrees`].
    #[inline(always)]
    pub fn degrees(&self, lane: usize) -> [u16; 3] {
        [self.degrees[0].0[lane], self.degrees[1].0[lane], self.degrees[2].0[lane]]
    }

    #[inline(always)]
    pub fn hash(&self, lane: usize) -> u64 {
        let sums = self.sums.iter().fold(0, |all, sum| all << 16 | u64::from(sum.0[lane]));
        let mixed = sums.wrapping_mul(GOLDEN);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN);
        mixed ^ mixed >> 32
    }

    /// True if every colour occurs an even number of times, and seldom otherwise.
    #[inline(always)]
    pub fn may_pair_up(&self, lane: usize) -> bool {
        self.parities.0[lane] == 0
    }
}

#[inline(always)]
fn mix(x: u16) -> u16 {
    let x = x.wrapping_mul(0x88B5);
    x ^ x >> 7
}
