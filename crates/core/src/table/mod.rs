//! A map from positions to codes, which takes the cheapest form that its contents allow.
//!
//! It keeps a box around the positions seen so far. While they fill a fair share of the box, it
//! is a dense array. While a position's number in the box fits a word, it is an open-addressed
//! table of such words. Otherwise it holds whole positions. No hash ever stands in for a key.
//!
//! Outgrowing the box means a rebuild. The box grows faster when rebuilds have cost several
//! times the table's size, and is given up soon after, so a write takes amortised constant time.

mod dense;
mod grid;
mod packed;
mod whole;
mod zeroed;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dense::Dense;
pub(crate) use grid::{Grid, OUTSIDE};
use packed::Packed;
use whole::Whole;
pub use zeroed::Zeroed;

use crate::{Activity, Budget, Form, Result};

const WHAT: &str = "the table of positions";

/// A dense array may cost this many bytes for each entry, about twice what hashing would.
const DENSE_BYTES: u64 = 64;

/// How many positions are fetched from memory at once.
const BATCH: usize = 64;

/// Up to here a table is small: any rebuild is cheap, and so is any waste.
const SMALL: u64 = 1 << 12;

/// A position that is not in the table has the code 0.
pub struct Table {
    grid: Grid,
    store: Store,
    len: u64,
    /// Has every bit that any code has had.
    code_bits: u64,
    /// The entries moved so far because the box was outgrown.
    moved: u64,
    /// Differs between tables: copying in the order of the same hash would pile keys up.
    seed: u64,
    budget: Budget,
}

enum Store {
    Empty,
    Dense(Dense),
    Packed(Packed),
    Whole(Whole),
}

impl Table {
    pub fn new(form: &Form, budget: &Budget) -> Self {
        let (grid, budget) = (Grid::empty(form.width.is_none()), budget.clone());
        static TABLES: AtomicU64 = AtomicU64::new(0);
        let seed = TABLES.fetch_add(1, Relaxed).wrapping_mul(0xd6e8_feb8_6659_fd93);
        Self { grid, store: Store::Empty, len: 0, code_bits: 0, moved: 0, seed, budget }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The form that it has taken, in words.
    pub fn kind(&self) -> &'static str {
        match self.store {
            Store::Empty | Store::Dense(_) => "a dense array",
            Store::Packed(_) => "a hash table of packed positions",
            Store::Whole(_) => "a hash table of whole positions",
        }
    }

    pub(crate) fn activity(&self) -> Activity {
        let remark = format!("values in {}", self.kind());
        Activity { positions: self.len, remark, ..Activity::default() }
    }

    #[inline]
    pub fn get(&mut self, position: &[i64]) -> u64 {
        match &mut self.store {
            Store::Empty => 0,
            Store::Dense(dense) => dense.get(self.grid.number(position)),
            Store::Packed(packed) => packed.get(self.grid.number(position)),
            Store::Whole(whole) => whole.get(position),
        }
    }

    /// Replaces `codes` with those of the positions that the moves in `words` lead to. Asking for
    /// many at once hides cache misses.
    #[inline]
    pub fn get_each(&mut self, form: &Form, words: &[i64], codes: &mut Vec<u64>) {
        codes.clear();
        match (&mut self.store, form.width) {
            (Store::Whole(whole), _) => return whole.get_each(&mut form.positions(words), codes),
            (_, Some(width)) if !form.splits => {
                self.grid.number_each(words, form.header() + width, codes);
            }
            _ => codes.extend(form.positions(words).map(|position| self.grid.number(position))),
        }
        match &self.store {
            Store::Dense(dense) => dense.get_each(codes),
            Store::Packed(packed) => packed.get_each(codes),
            _ => codes.fill(0),
        }
    }

    /// On failure the table is as it was. Setting a position that is present to 0 cannot fail.
    #[inline]
    pub fn set(&mut self, position: &[i64], code: u64) -> Result<()> {
        self.code_bits |= code;
        let old = loop {
            let old = match &mut self.store {
                Store::Whole(whole) => Some(whole.replace(position, code, &self.budget)?),
                store => store.replace(self.grid.number(position), code),
            };
            match old {
                Some(old) => break old,
                None => self.budget.clone().unpaused(|| self.make_room(position))?,
            }
        };
        self.len = self.len + u64::from(code != 0) - u64::from(old != 0);
        Ok(())
    }

    /// Sets each position of `other` to the code that `recode` makes of its code there, not 0.
    pub fn merge(&mut self, other: &Self, recode: impl Fn(u64) -> u64) -> Result<()> {
        let mut meter = self.budget.meter();
        if !self.is_empty() || matches!(other.store, Store::Whole(_)) {
            return other
                .for_each(|position, code| meter.tick(4).and(self.set(position, recode(code))));
        }
        other.store.for_each_number(|_, code| {
            self.code_bits |= recode(code);
            meter.tick(1)
        })?;
        let mut store = self.store_for(other.len, other.grid.volume())?;
        other.store.for_each_number(|number, code| {
            store.replace(number, recode(code)).expect("the new store has room for the entries");
            meter.tick(1)
        })?;
        (self.grid, self.store, self.len) = (other.grid.clone(), store, other.len);
        Ok(())
    }

    /// Visits every position that is present, with its code, in no particular order.
    pub fn for_each(&self, mut visit: impl FnMut(&[i64], u64) -> Result<()>) -> Result<()> {
        if let Store::Whole(whole) = &self.store {
            return whole.for_each(visit);
        }
        let mut position = Vec::new();
        self.store.for_each_number(|number, code| {
            self.grid.decode(number, &mut position);
            visit(&position, code)
        })
    }

    #[cold]
    fn make_room(&mut self, position: &[i64]) -> Result<()> {
        if self.grid.number(position) != OUTSIDE {
            return self.rebuild(self.grid.clone());
        }
        if position.len() as u64 > SMALL {
            return self.give_up_numbering();
        }
        let rebuilds = self.moved / (self.len + SMALL);
        self.moved += self.len;
        let bold = (rebuilds >= 4).then(|| self.grid.widened(position, true)).flatten();
        match bold.or_else(|| self.grid.widened(position, false)) {
            Some(grid) if rebuilds < 24 => self.rebuild(grid),
            _ => self.give_up_numbering(),
        }
    }

    fn rebuild(&mut self, grid: Grid) -> Result<()> {
        let mut store = self.store_for(self.len, grid.volume())?;
        let (offset, mut position) = (self.grid.offset_in(&grid), Vec::new());
        let mut meter = self.budget.meter();
        self.store.for_each_number(|number, code| {
            let number = offset.map(|offset| number + offset).unwrap_or_else(|| {
                self.grid.decode(number, &mut position);
                grid.number(&position)
            });
            store.replace(number, code).expect("the new store has room for the old entries");
            meter.tick(1)
        })?;
        (self.grid, self.store) = (grid, store);
        Ok(())
    }

    fn store_for(&self, len: u64, volume: u64) -> Result<Store> {
        let dense_bytes = volume.saturating_mul(Dense::entry_size(self.code_bits) as u64);
        if dense_bytes <= len * DENSE_BYTES + SMALL {
            match Dense::new(volume, self.code_bits, &self.budget) {
                Err(_) if dense_bytes > len * DENSE_BYTES / 2 => {}
                dense => return dense.map(Store::Dense),
            }
        }
        Packed::new(len, volume, self.code_bits, self.seed, &self.budget).map(Store::Packed)
    }

    fn give_up_numbering(&mut self) -> Result<()> {
        let (mut whole, mut meter) = (Whole::new(&self.budget)?, self.budget.meter());
        self.for_each(|position, code| {
            whole.replace(position, code, &self.budget)?;
            meter.tick(position.len() as u64)
        })?;
        self.store = Store::Whole(whole);
        Ok(())
    }
}

impl Store {
    /// Returns the old code, or `None` if the table must be rebuilt first.
    #[inline]
    fn replace(&mut self, number: u64, code: u64) -> Option<u64> {
        match self {
            Self::Dense(dense) if number != OUTSIDE => dense.replace(number, code),
            Self::Packed(packed) if number != OUTSIDE => packed.replace(number, code),
            _ => None,
        }
    }

    fn for_each_number(&self, visit: impl FnMut(u64, u64) -> Result<()>) -> Result<()> {
        match self {
            Self::Dense(dense) => dense.for_each(visit),
            Self::Packed(packed) => packed.for_each(visit),
            Self::Empty | Self::Whole(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;

    fn random_cell(rng: &mut fastrand::Rng, bits: u32) -> i64 {
        rng.i64(..) >> (64 - rng.u32(1..=bits))
    }

    #[test]
    fn every_form_agrees_with_a_plain_map() {
        let (mut rng, mut kinds) = (fastrand::Rng::with_seed(1), HashSet::new());
        for _ in 0..300 {
            let width = rng.bool().then(|| rng.usize(1..6));
            let (bits, code_bits) = (1 << rng.u32(0..=6), rng.u32(1..=64));
            let form = Form { width, ..Form::default() };
            let mut table = Table::new(&form, &Budget::default());
            let (mut map, mut codes) = (HashMap::new(), Vec::new());
            for _ in 0..rng.usize(..600) {
                let len = width.unwrap_or_else(|| rng.usize(..5));
                let mut position = Vec::from_iter(width.is_none().then_some(len as i64));
                position.extend((0..len).map(|_| random_cell(&mut rng, bits)));
                table.get_each(&form, &position, &mut codes);
                assert_eq!(codes, [map.get(&position).copied().unwrap_or(0)]);
                assert_eq!(codes, [table.get(&position)]);
                let code = rng.u64(..) >> (64 - rng.u32(1..=code_bits));
                table.set(&position, code).unwrap();
                map.insert(position, code);
            }
            map.retain(|_, code| *code != 0);
            assert_eq!(table.len(), map.len() as u64);
            let check = |position: &[i64], code| {
                assert_eq!(map.remove(position), Some(code));
                Ok(())
            };
            table.for_each(check).unwrap();
            assert!(map.is_empty());
            kinds.insert(table.kind());
        }
        assert_eq!(kinds.len(), 3);
    }

    #[test]
    fn a_triangle_of_positions_ends_up_dense() {
        let mut table = Table::new(&Form { width: Some(2), ..Form::default() }, &Budget::default());
        for low in (0..300).rev() {
            (low..300).for_each(|high| table.set(&[low, high], 1).unwrap());
        }
        assert_eq!(table.kind(), "a dense array");
    }
}
