//! The positions of one connected graph with Grundy value 0, then 1, and so on.
//!
//! Plane `g` holds the positions that are in no earlier plane and have no move into plane `g`.
//! Tiles are solved in layers, by the total of their outer digits. A layer needs only the two
//! before it, so threads share out its tiles and older layers are freed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use winnable_core::{Budget, Reservation, Result};

use super::kernel::{Block, Instructions, Kernel, strike};
use super::layout::Layout;

/// Less work than this does not pay for a thread.
const BLOCKS_PER_THREAD: usize = 1 << 13;

pub(super) struct Planes<'a, const W: usize> {
    layout: &'a Layout,
    kernel: Kernel<'a, W>,
    budget: &'a Budget,
    layers: Vec<Vec<usize>>,
    /// The latest plane. Only the tiles of its last three layers are kept.
    plane: Vec<Vec<Block<W>>>,
    /// The positions in no plane yet. Empty if only the first plane is wanted.
    undecided: Vec<Vec<Block<W>>>,
    _memory: Reservation,
}

/// The memory that the planes of `layout` take.
pub(super) fn bytes(layout: &Layout, several: bool) -> u64 {
    const BOOKKEEPING_PER_TILE: u64 = 80;
    let (sizes, tiles) = (layout.layer_sizes(), layout.tiles as u64);
    let live = sizes.windows(3).map(|layers| layers.iter().sum()).max().unwrap_or(tiles);
    let kept = live + if several { tiles } else { 0 };
    (kept * (layout.bits_per_tile() / 8)).saturating_add(tiles.saturating_mul(BOOKKEEPING_PER_TILE))
}

impl<'a, const W: usize> Planes<'a, W> {
    /// Unless `several` is set, [`Self::advance`] may be called only once.
    pub fn new(
        layout: &'a Layout,
        several: bool,
        instructions: Instructions,
        budget: &'a Budget,
    ) -> Result<Self> {
        let memory = budget.reserve(bytes(layout, several), "the table of subsets")?;
        let mut meter = budget.meter();
        let mut layers = vec![Vec::new(); layout.layer_sizes().len()];
        let mut undecided = Vec::new();
        for tile in 0..layout.tiles {
            meter.tick(layout.blocks_per_tile as u64)?;
            let total: usize = layout.outer_digits().iter().map(|digit| digit.count_at(tile)).sum();
            layers[total].push(tile);
            undecided.extend(several.then(|| vec![[u64::MAX; W]; layout.blocks_per_tile]));
        }
        let (kernel, plane) = (Kernel::new(layout, instructions), vec![Vec::new(); layout.tiles]);
        Ok(Self { layout, kernel, budget, layers, plane, undecided, _memory: memory })
    }

    /// Computes the next plane.
    pub fn advance(&mut self) -> Result<()> {
        self.plane.fill(Vec::new());
        let done = AtomicU64::new(0);
        for (total, layer) in self.layers.iter().enumerate() {
            for &tile in total.checked_sub(3).map_or(&[][..], |old| &self.layers[old]) {
                self.plane[tile] = Vec::new();
            }
            // Allocating on one thread lets each layer reuse the memory of an old one.
            let room = || Vec::with_capacity(self.layout.blocks_per_tile);
            let mut tiles: Vec<_> = layer.iter().map(|&index| (index, room())).collect();
            self.solve_layer(&mut tiles, &done)?;
            for (index, tile) in tiles {
                if let Some(undecided) = self.undecided.get_mut(index) {
                    strike(undecided, &tile);
                }
                self.plane[index] = tile;
            }
        }
        Ok(())
    }

    /// Whether the latest plane holds the graph less `removed`, which is nothing or one move.
    pub fn holds_without(&self, removed: &[u32]) -> bool {
        let (tile, bit) = self.layout.locate(removed);
        self.plane[tile].as_flattened()[bit / 64] >> (bit % 64) & 1 == 1
    }

    fn solve_layer(&self, tiles: &mut [(usize, Vec<Block<W>>)], done: &AtomicU64) -> Result<()> {
        let useful =
            (tiles.len() * self.layout.blocks_per_tile / BLOCKS_PER_THREAD).min(tiles.len());
        let helpers = if useful < 2 { 0 } else { useful.min(self.budget.threads()) - 1 };
        let queue = std::sync::Mutex::new(tiles.iter_mut());
        let next = || queue.lock().expect("no thread panics with the lock").next();
        let work = || {
            while let Some((index, tile)) = next() {
                match self.undecided.get(*index) {
                    Some(undecided) => tile.extend_from_slice(undecided),
                    None => tile.resize(self.layout.blocks_per_tile, [u64::MAX; W]),
                }
                self.kernel.solve(*index, tile, &self.plane);
                self.budget.charge(self.layout.steps_per_tile());
                let (per_tile, tiles) = (self.layout.bits_per_tile(), self.layout.tiles as u64);
                let solved = done.fetch_add(1, Relaxed) + 1;
                self.budget.progress("positions", solved * per_tile, Some(tiles * per_tile))?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (0..helpers).filter_map(spawn).collect();
            let results =
                helpers.into_iter().map(|helper| helper.join().expect("no thread panics"));
            results.fold(work(), Result::and)
        })
    }
}
