//! The values found so far, as codes in the slots of a table, and the code that reads them.

use std::mem::offset_of;

use winnable_core::{Budget, Key, Layout, Result, Slots, ValueKind};

use super::store::TABLE;
use crate::code::{Atom, Interval, Op, Width};
use crate::specialise::Specialiser;

/// A value is kept as the code `value + bias`, and 0 means unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coding {
    pub kind: ValueKind,
    pub bits: u32,
}

impl Coding {
    fn sizes(kind: ValueKind) -> &'static [u32] {
        match kind {
            ValueKind::Outcome | ValueKind::Plies => &[2],
            ValueKind::Grundy => &[6, 8, 12, 16, 20, 24],
            ValueKind::Score => &[8, 16, 32, 62],
        }
    }

    /// The narrowest with at least this many bits.
    pub fn at_least(kind: ValueKind, bits: u32) -> Option<Self> {
        Some(Self { kind, bits: *Self::sizes(kind).iter().find(|&&size| size >= bits)? })
    }

    pub fn bias(self) -> i64 {
        if self.kind == ValueKind::Grundy { 1 } else { 1 << (self.bits - 1) }
    }

    /// The codes of values.
    pub fn codes(self) -> Interval {
        Interval::new(1, (1 << self.bits) - 1)
    }

    /// How many sets of values to keep as arrays of stamps, unless a set fits one word as bits.
    pub fn stamped_sets(self) -> Option<usize> {
        const ALL_ENTRIES: usize = 1 << 17;
        let needed = self.kind == ValueKind::Grundy && self.bits > u64::BITS.ilog2();
        needed.then(|| (ALL_ENTRIES >> self.bits).max(2))
    }

    pub fn width(self) -> Width {
        Width::holding(self.bits)
    }
}

pub struct Table {
    pub slots: Slots,
    pub layout: Layout,
    pub coding: Coding,
}

impl Table {
    pub fn dense(layout: Layout, coding: Coding, budget: &Budget) -> Result<Self> {
        Ok(Self { slots: Slots::dense(&layout, coding.bits, budget)?, layout, coding })
    }

    /// With room for `keys` keys.
    pub fn hashed(layout: Layout, coding: Coding, keys: u64, budget: &Budget) -> Result<Self> {
        Ok(Self { slots: Slots::hashed(&layout, coding.bits, keys, 0, budget)?, layout, coding })
    }

    /// A dense table's codes. `T` must have their width.
    pub fn codes<T: bytemuck::Pod>(&self) -> &[T] {
        &self.slots.entries()[..self.layout.volume() as usize]
    }

    #[inline]
    pub fn code_at(&self, index: usize) -> i64 {
        self.slots.get_number(index as u64) as i64
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<i64> {
        let code = self.slots.get(key) as i64;
        (code != 0).then(|| code - self.coding.bias())
    }

    pub fn insert(&mut self, key: &Key, code: i64, budget: &Budget) -> Result<()> {
        while self.slots.replace(key, code as u64).is_none() {
            let mut larger = Self::hashed(self.layout.clone(), self.coding, self.len(0), budget)?;
            self.copy_to(&mut larger, budget)?;
            *self = larger;
        }
        Ok(())
    }

    /// How many values it holds, of at most `visited`.
    pub fn len(&self, visited: u64) -> u64 {
        self.slots.keys().unwrap_or(visited.min(self.layout.volume()))
    }

    /// The other table's bounds and coding must be no narrower.
    pub fn copy_to(&self, other: &mut Self, budget: &Budget) -> Result<()> {
        let (same, mut cells) = (self.layout == other.layout, Vec::new());
        let copy = |key: &Key, code: u64| {
            let code = code as i64 - self.coding.bias() + other.coding.bias();
            if same {
                return other.insert(key, code, budget);
            }
            self.layout.decode(key, &mut cells);
            other.insert(&other.layout.key(&cells).expect("bounds only grow"), code, budget)
        };
        budget.unpaused(|| self.slots.for_each(budget, copy))
    }
}

/// What compiled code needs in order to read a [`Table`].
#[derive(Clone)]
pub struct Reader {
    pub layout: Layout,
    pub coding: Coding,
    /// A dense table's, which never moves.
    pub address: Option<i64>,
    /// The length of a dense table that holds only the latest codes, which is a power of two.
    pub ring: Option<i64>,
    key_bits: i64,
}

impl Reader {
    pub fn new(table: &Table) -> Self {
        let (layout, coding, key_bits) =
            (table.layout.clone(), table.coding, table.slots.key_bits.into());
        let address = table.slots.is_dense().then_some(table.slots.address as i64);
        Self { layout, coding, address, ring: None, key_bits }
    }

    /// For code that is only to be looked at, over a dense table that has not been made.
    pub fn planned(layout: Layout, coding: Coding) -> Self {
        Self { layout, coding, address: Some(0), ring: None, key_bits: 0 }
    }

    pub fn ring(layout: Layout, coding: Coding, address: i64, len: i64) -> Self {
        Self { layout, coding, address: Some(address), ring: Some(len), key_bits: 0 }
    }

    /// The address of a code in a dense table.
    pub fn place(&self, to: &mut Specialiser, key: &[Atom]) -> Option<Atom> {
        let index = self.ring.map_or(key[0], |len| to.code.op(Op::And, key[0], len - 1));
        Some(to.code.item(self.address?, index, self.coding.width()))
    }

    /// The code for a key, or 0.
    pub fn code(&self, to: &mut Specialiser, key: &[Atom]) -> Atom {
        let codes = Interval::new(0, self.coding.codes().hi);
        if let Some(place) = self.place(to, key) {
            return to.code.load_within(codes, self.coding.width(), place, 0);
        }
        let hash = key.iter().fold(Atom::ZERO, |hash, &word| {
            let high = to.code.op(Op::Shr, hash, 32);
            let folded = [hash, word].into_iter().fold(high, |all, x| to.code.op(Op::Xor, all, x));
            to.code.mul(folded, Slots::MULTIPLIER)
        });
        let shift = to.read(TABLE + offset_of!(Table, slots.shift));
        let first = to.code.op(Op::UnsignedShr, hash, shift);
        let (probe, slot) = to.code.block(&[Interval::NATURAL]);
        to.code.enter(probe, &[first]);
        let (code, differs) = self.compare(to, slot[0], key);
        to.when(differs, |to| {
            to.when(code, |to| {
                let mask = to.read(TABLE + offset_of!(Table, slots.mask));
                let next = to.code.add(slot[0], 1);
                let next = to.code.op(Op::And, next, mask);
                to.code.jump(probe, &[next]);
            });
        });
        to.code.bounded(code, codes)
    }

    /// A slot's code, and an atom that is zero if the slot holds the key.
    fn compare(&self, to: &mut Specialiser, slot: Atom, key: &[Atom]) -> (Atom, Atom) {
        let slots = to.read(TABLE + offset_of!(Table, slots.address));
        let offset = to.code.mul(slot, 8 * key.len() as i64);
        let address = to.code.add(slots, offset);
        let (mut code, mut differs) = (Atom::ZERO, Atom::ZERO);
        for (index, &word) in key.iter().enumerate() {
            let mut stored = to.code.load_within(Interval::NATURAL, Width::U64, address, 8 * index);
            if index + 1 == key.len() {
                code = to.code.op(Op::UnsignedShr, stored, self.key_bits);
                stored = to.code.op(Op::And, stored, (1 << self.key_bits) - 1);
            }
            let difference = to.code.op(Op::Xor, stored, word);
            differs = to.code.op(Op::Or, differs, difference);
        }
        (code, differs)
    }
}
