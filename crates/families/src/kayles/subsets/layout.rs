//! Where each position of one connected graph has its bit in the table.
//!
//! ```text
//! position = tile             block in the tile    bit in the block
//!            [outer digits]   [inner digits]       [low vertices]     (+ one implied vertex)
//! ```
//!
//! A digit counts the vertices left of one class of twins. A low vertex has one bit of the index.
//! Moves remove two vertices, so the last low vertex needs none: parity tells whether it is there.

use crate::Graph;

/// More classes of twins than this could never fit in memory.
const MAX_CLASSES: usize = 56;

/// How many vertices remain of a class of twins.
pub(super) struct Digit {
    /// The count in the whole graph.
    pub most: usize,
    /// In blocks for an inner digit, in tiles for an outer one.
    pub stride: usize,
    /// Whether two of the twins make a move.
    pub pairs: bool,
    pub low_neighbours: Vec<usize>,
    /// Adjacent digits that come before this one.
    pub lesser_neighbours: Vec<usize>,
}

impl Digit {
    pub fn count_at(&self, index: usize) -> usize {
        index / self.stride % (self.most + 1)
    }
}

pub(super) struct Layout {
    /// Low vertices `0..index_bits` have a bit of the index, and the next one is implied.
    pub index_bits: usize,
    pub low_edges: Vec<(usize, usize)>,
    /// Least significant first. The first `inner` are inner.
    pub digits: Vec<Digit>,
    pub inner: usize,
    pub blocks_per_tile: usize,
    pub tiles: usize,
    /// What each vertex adds to the index of a position's bit, sorted by vertex.
    weights: Vec<(u32, u64)>,
}

impl Layout {
    /// `None` if the table would be astronomical. A tile has at most `tile_limit` blocks.
    pub fn new(
        graph: &Graph,
        component: &[u32],
        index_bits: usize,
        tile_limit: usize,
    ) -> Option<Self> {
        let mut classes = twin_classes(graph, component)?;
        let low = take_low_vertices(graph, &mut classes, index_bits + 1);
        classes.retain(|class| !class.is_empty());
        let bits = |size: u64, class: &Vec<u32>| size.checked_mul(class.len() as u64 + 1);
        usize::try_from(classes.iter().try_fold(1 << index_bits, bits)?).ok()?;

        classes.sort_by_key(|class| std::cmp::Reverse(class.len()));
        let mut blocks_per_tile = 1;
        let (mut classes, outer): (Vec<_>, Vec<_>) = classes.into_iter().partition(|class| {
            let fits = blocks_per_tile * (class.len() + 1) <= tile_limit;
            blocks_per_tile *= if fits { class.len() + 1 } else { 1 };
            fits
        });
        let inner = classes.len();
        classes.extend(outer);

        let low_weight = |bit: usize| if bit < index_bits { 1 << bit } else { 0 };
        let mut weights: Vec<_> =
            low.iter().zip(0..).map(|(&v, bit)| (v, low_weight(bit))).collect();
        let (mut digits, mut blocks) = (Vec::new(), 1);
        for (at, class) in classes.iter().enumerate() {
            let touches = |v: u32| adjacent(graph, class[0], v);
            digits.push(Digit {
                most: class.len(),
                stride: if at < inner { blocks } else { blocks / blocks_per_tile },
                pairs: class.get(1).is_some_and(|&twin| touches(twin)),
                low_neighbours: (0..low.len()).filter(|&bit| touches(low[bit])).collect(),
                lesser_neighbours: (0..at).filter(|&other| touches(classes[other][0])).collect(),
            });
            weights.extend(class.iter().map(|&v| (v, (blocks as u64) << index_bits)));
            blocks *= class.len() + 1;
        }
        weights.sort_unstable();
        let low_pairs = (0..low.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let low_edges = low_pairs.filter(|&(a, b)| adjacent(graph, low[a], low[b])).collect();
        let tiles = blocks / blocks_per_tile;
        Some(Self { index_bits, low_edges, digits, inner, blocks_per_tile, tiles, weights })
    }

    pub fn outer_digits(&self) -> &[Digit] {
        &self.digits[self.inner..]
    }

    /// Roughly the work of solving a tile.
    pub fn steps_per_tile(&self) -> u64 {
        self.blocks_per_tile as u64 * 25 / 2
    }

    pub fn bits_per_tile(&self) -> u64 {
        (self.blocks_per_tile as u64) << self.index_bits
    }

    /// The tile, and the bit in it, of the position that lacks just the vertices `removed`.
    pub fn locate(&self, removed: &[u32]) -> (usize, usize) {
        let weight = |&v: &u32| self.weights[self.weights.partition_point(|&(w, _)| w < v)].1;
        let whole = self.bits_per_tile() * self.tiles as u64 - 1;
        let index = whole - removed.iter().map(weight).sum::<u64>();
        ((index / self.bits_per_tile()) as usize, (index % self.bits_per_tile()) as usize)
    }

    /// The number of tiles with each total of their outer digits.
    pub fn layer_sizes(&self) -> Vec<u64> {
        self.outer_digits().iter().fold(vec![1], |sizes, digit| {
            let sum = |total: usize| {
                sizes[total.saturating_sub(digit.most)..sizes.len().min(total + 1)].iter().sum()
            };
            (0..sizes.len() + digit.most).map(sum).collect()
        })
    }
}

fn adjacent(graph: &Graph, a: u32, b: u32) -> bool {
    graph.neighbours(a).binary_search(&b).is_ok()
}

/// Twins have the same neighbours but for each other, so only their number matters.
fn twin_classes(graph: &Graph, component: &[u32]) -> Option<Vec<Vec<u32>>> {
    let others = |v: u32, twin: u32| graph.neighbours(v).iter().filter(move |&&w| w != twin);
    let twins = |a, b| graph.degree(a) == graph.degree(b) && others(a, b).eq(others(b, a));
    let mut classes: Vec<Vec<u32>> = Vec::new();
    for &v in component {
        match classes.iter().position(|class| twins(class[0], v)) {
            Some(class) => classes[class].push(v),
            None if classes.len() == MAX_CLASSES => return None,
            None => classes.push(vec![v]),
        }
    }
    Some(classes)
}

/// Small classes give up their vertices first, which shrinks the table most. Then edges between
/// low vertices are avoided, since they are the only moves inside a block and must be iterated.
fn take_low_vertices(graph: &Graph, classes: &mut [Vec<u32>], wanted: usize) -> Vec<u32> {
    let mut low: Vec<u32> = Vec::with_capacity(wanted);
    while low.len() < wanted {
        let best = classes.iter_mut().filter(|class| !class.is_empty()).min_by_key(|class| {
            let low_edges = low.iter().filter(|&&v| adjacent(graph, class[0], v)).count();
            (class.len(), low_edges, graph.degree(class[0]))
        });
        let Some(class) = best else { break };
        low.extend(class.pop());
    }
    low
}
