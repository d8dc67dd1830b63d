//! The sparse space: a few heaps with rare values, among many with common ones.
//!
//! Fix a mask, and call a value odd if it has an odd number of the mask's bits. In many games
//! nearly every heap's value is odd. Two odd values xor to an even one, so every odd option that
//! comes from a split has one of the few even heaps in it, and those are quickly listed.
//!
//! Some games need the heap's own parity too: a heap is then rare when the parities of its value and
//! its size add up to a chosen bit. In general, a split into two common heaps, or two rare ones,
//! can only have a value whose parity is that of their total size if sizes count, and else even.
//! That holds for any choice, so a bad one costs only time.

use winnable_core::{Breaking, Budget, Error, Reservation, Result};

use super::window::WIDTH;

/// With more rare heaps than one in this many, listing them is slower than scanning all splits.
const RARITY: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Space {
    mask: usize,
    /// 1 if the heap's size counts, else 0.
    sized: usize,
    /// The sum of the parities in a rare heap.
    rare: usize,
}

impl Space {
    #[inline(always)]
    fn parity(self, heap: usize, value: usize) -> usize {
        ((value & self.mask).count_ones() as usize ^ heap & self.sized) & 1
    }
}

pub(super) struct Rare {
    space: Option<Space>,
    /// The rare heaps in increasing order, each less one and with its value. Empty if there is no space.
    pub heaps: Vec<(u32, u16)>,
    /// The values of the first window that have an odd number of the mask's bits.
    odd: u128,
    /// How many even heaps and odd heaps have each value.
    counts: Vec<[i64; 2]>,
    memory: Reservation,
}

impl Rare {
    pub fn new(budget: &Budget) -> Self {
        let memory = budget.reservation("the list of rare heaps");
        Self { space: None, heaps: Vec::new(), odd: 0, counts: vec![[0; 2]], memory }
    }

    /// The values of the window at `start` that a split of `total` tokens has only with a rare heap.
    #[inline(always)]
    pub fn covered(&self, total: usize, start: usize) -> u128 {
        self.space
            .map_or(0, |space| if space.parity(total, start) == 1 { !self.odd } else { self.odd })
    }

    /// Takes in the next heap.
    #[inline]
    pub fn note(&mut self, heap: usize, value: u16) -> Result<()> {
        if usize::from(value) >= self.counts.len() {
            self.counts.resize((usize::from(value) + 1).next_power_of_two(), [0; 2]);
        }
        self.counts[usize::from(value)][heap % 2] += 1;
        self.list_if_rare(heap, value)
    }

    /// Moves to the space with the fewest rare heaps, or to none.
    pub fn review(&mut self, moves: &Breaking, values: &[u16]) -> Result<()> {
        let best = self.sparsest(moves).filter(|&(_, lead)| {
            let rare = (values.len() - lead) / 2;
            rare * RARITY <= values.len()
        });
        let space = best.map(|(space, _)| space);
        if std::mem::replace(&mut self.space, space) == space {
            return Ok(());
        }
        let parities =
            (0..WIDTH).filter_map(|value| Some((space?.parity(0, value) as u128) << value));
        self.odd = parities.sum();
        self.heaps.clear();
        values.iter().enumerate().try_for_each(|(heap, &value)| self.list_if_rare(heap, value))
    }

    #[inline]
    fn list_if_rare(&mut self, heap: usize, value: u16) -> Result<()> {
        if heap > 0
            && self.space.is_some_and(|space| space.parity(heap, value.into()) == space.rare)
        {
            self.memory.make_room(&mut self.heaps, 1)?;
            let index = u32::try_from(heap - 1)
                .map_err(|_| Error::input(format!("heaps are computed up to {}", u32::MAX)))?;
            self.heaps.push((index, value));
        }
        Ok(())
    }

    /// The best space, and by how many its common heaps outnumber its rare ones. One Walsh-Hadamard
    /// transform of the counts gives that difference for every mask.
    fn sparsest(&self, moves: &Breaking) -> Option<(Space, usize)> {
        let mut sums = self.counts.clone();
        for half in (0..sums.len().ilog2()).map(|bit| 1 << bit) {
            for low in (0..sums.len()).filter(|index| index & half == 0) {
                let (a, b) = (sums[low], sums[low + half]);
                sums[low] = [a[0] + b[0], a[1] + b[1]];
                sums[low + half] = [a[0] - b[0], a[1] - b[1]];
            }
        }
        // Sizes help only if every split takes an even number of tokens, or every one an odd number.
        let taken = moves.splits.first()?.taken % 2;
        let sizes_help = moves.splits.iter().all(|split| split.taken % 2 == taken);
        let spaces = sums.iter().enumerate().flat_map(|(mask, [even, odd])| {
            let plain = (Space { mask, sized: 0, rare: 0 }, -(even + odd));
            let lead = if taken == 0 { odd - even } else { even - odd };
            let sized = (Space { mask, sized: 1, rare: taken }, lead);
            [Some(plain), sizes_help.then_some(sized)]
        });
        let (space, lead) = spaces.flatten().max_by_key(|&(_, lead)| lead)?;
        Some((space, lead.try_into().ok()?))
    }
}
