//! The values found so far, in a dense array or an open-addressed table that compiled code reads.

use std::mem::offset_of;

use winnable_core::{Budget, Result, ValueKind, Zeroed};

use super::layout::{Key, Layout};
use super::store::TABLE;
use crate::native::code::{Atom, Interval, Op, Width};
use crate::native::specialise::Specialiser;

const WHAT: &str = "the table of positions";
const FIRST_SLOTS: u64 = 1 << 10;

/// 2^64 over the golden ratio.
const MULTIPLIER: i64 = 0x9E37_79B9_7F4A_7C15_u64 as i64;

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
    /// For compiled code: where the slots are, and how to reduce a hash to the number of one.
    address: usize,
    shift: u64,
    mask: u64,
    pub layout: Layout,
    pub coding: Coding,
    pub is_dense: bool,
    /// The keys in a hashed table.
    len: u64,
    memory: Zeroed,
}

impl Table {
    pub fn dense(layout: Layout, coding: Coding, budget: &Budget) -> Result<Self> {
        // Any code can then be read as part of a whole word.
        const PADDING: u64 = 8;
        let count = layout.sizes[0].saturating_add(PADDING);
        let mut memory = Zeroed::new(count, coding.width().bytes(), budget, WHAT)?;
        let address = memory.items_mut::<u8>().as_mut_ptr() as usize;
        Ok(Self { address, shift: 0, mask: 0, layout, coding, is_dense: true, len: 0, memory })
    }

    /// With room for `keys` keys.
    pub fn hashed(layout: Layout, coding: Coding, keys: u64, budget: &Budget) -> Result<Self> {
        let slots = (2 * keys + 2).next_power_of_two().max(FIRST_SLOTS);
        let mut memory = Zeroed::new(slots, 8 * layout.words(), budget, WHAT)?;
        let address = memory.items_mut::<u8>().as_mut_ptr() as usize;
        let (shift, mask) = (u64::from(64 - slots.ilog2()), slots - 1);
        Ok(Self { address, shift, mask, layout, coding, is_dense: false, len: 0, memory })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&self) -> u64 {
        self.memory.items::<u8>().len() as u64
    }

    /// A dense table's codes. `T` must have their width.
    pub fn codes<T: bytemuck::Pod>(&self) -> &[T] {
        &self.memory.items()[..self.layout.sizes[0] as usize]
    }

    #[inline]
    pub fn code_at(&self, index: usize) -> i64 {
        match self.coding.width() {
            Width::U8 => self.memory.items::<u8>()[index].into(),
            Width::U16 => self.memory.items::<u16>()[index].into(),
            Width::U32 => self.memory.items::<u32>()[index].into(),
            Width::U64 => self.memory.items::<i64>()[index],
        }
    }

    fn key_bits(&self) -> u32 {
        self.layout.sizes[self.layout.words() - 1].ilog2()
    }

    /// A hashed table's slot: the key's words but the last, the last, and the code.
    #[inline]
    fn slot(&self, slot: u64) -> (&[i64], i64, i64) {
        let words = self.layout.words();
        let stored = &self.memory.items::<i64>()[slot as usize * words..][..words];
        let (last, key_bits) = (stored[words - 1], self.key_bits());
        (&stored[..words - 1], last & ((1 << key_bits) - 1), last >> key_bits)
    }

    /// The slot that holds the key, or else the empty one in which it belongs.
    #[inline]
    fn probe(&self, key: &Key) -> (u64, i64) {
        let words = &key[..self.layout.words()];
        let mix = |hash: i64, &word: &i64| (hash >> 32 ^ hash ^ word).wrapping_mul(MULTIPLIER);
        let mut slot = words.iter().fold(0, mix) as u64 >> self.shift;
        loop {
            let (first, last, code) = self.slot(slot);
            let is_match =
                last == words[first.len()] && first.iter().zip(words).all(|(a, b)| a == b);
            if code == 0 || is_match {
                return (slot, code);
            }
            slot = (slot + 1) & self.mask;
        }
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<i64> {
        let code = if self.is_dense { self.code_at(key[0] as usize) } else { self.probe(key).1 };
        (code != 0).then(|| code - self.coding.bias())
    }

    /// A hashed table must have room.
    #[inline]
    fn put(&mut self, key: &Key, code: i64) {
        if self.is_dense {
            let (bytes, at) = (self.coding.width().bytes(), key[0] as usize);
            let place = &mut self.memory.items_mut::<u8>()[at * bytes..][..bytes];
            return place.copy_from_slice(&code.to_le_bytes()[..bytes]);
        }
        let (words, (slot, old), key_bits) =
            (self.layout.words(), self.probe(key), self.key_bits());
        let stored = &mut self.memory.items_mut::<i64>()[slot as usize * words..][..words];
        stored.iter_mut().zip(key).for_each(|(stored, &word)| *stored = word);
        stored[words - 1] |= code << key_bits;
        self.len += u64::from(old == 0);
    }

    pub fn insert(&mut self, key: &Key, code: i64, budget: &Budget) -> Result<()> {
        if 2 * self.len > self.mask {
            let mut larger = Self::hashed(self.layout.clone(), self.coding, self.len, budget)?;
            budget.unpaused(|| self.copy_to(&mut larger, budget))?;
            *self = larger;
        }
        self.put(key, code);
        Ok(())
    }

    /// How many values it holds, of at most `visited`.
    pub fn len(&self, visited: u64) -> u64 {
        if self.is_dense { visited.min(self.layout.sizes[0]) } else { self.len }
    }

    /// The other table must have room, and its bounds and coding must be no narrower.
    pub fn copy_to(&self, other: &mut Self, budget: &Budget) -> Result<()> {
        let (same, mut meter) = (self.layout == other.layout, budget.meter());
        let mut cells = vec![0; self.layout.axes.len()];
        for at in 0..if self.is_dense { self.layout.sizes[0] } else { self.mask + 1 } {
            meter.tick(1)?;
            let (first, last, code) = match self.is_dense {
                true => (&[][..], at as i64, self.code_at(at as usize)),
                false => self.slot(at),
            };
            if code == 0 {
                continue;
            }
            let mut key = Key::default();
            key.iter_mut().zip(first).for_each(|(word, &stored)| *word = stored);
            key[first.len()] = last;
            if !same {
                self.layout.decode(&key, &mut cells);
                key = other.layout.key(&cells).expect("bounds only grow");
            }
            other.put(&key, code - self.coding.bias() + other.coding.bias());
        }
        Ok(())
    }
}

/// What compiled code needs in order to read a [`Table`].
#[derive(Clone)]
pub struct Reader {
    pub layout: Layout,
    pub coding: Coding,
    /// A dense table's, which never moves.
    pub address: Option<i64>,
    key_bits: i64,
}

impl Reader {
    pub fn new(table: &Table) -> Self {
        let (layout, coding, key_bits) =
            (table.layout.clone(), table.coding, table.key_bits().into());
        let address = table.is_dense.then_some(table.address as i64);
        Self { layout, coding, address, key_bits }
    }

    /// For code that is only to be looked at, over a dense table that has not been made.
    pub fn planned(layout: Layout, coding: Coding) -> Self {
        Self { layout, coding, address: Some(0), key_bits: 0 }
    }

    /// The address of a code in a dense table.
    pub fn place(&self, to: &mut Specialiser, key: &[Atom]) -> Option<Atom> {
        Some(to.code.item(self.address?, key[0], self.coding.width()))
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
            to.code.mul(folded, MULTIPLIER)
        });
        let shift = to.read(TABLE + offset_of!(Table, shift));
        let first = to.code.op(Op::UnsignedShr, hash, shift);
        let (probe, slot) = to.code.block(&[Interval::NATURAL]);
        to.code.enter(probe, &[first]);
        let (code, differs) = self.compare(to, slot[0], key);
        to.when(differs, |to| {
            to.when(code, |to| {
                let mask = to.read(TABLE + offset_of!(Table, mask));
                let next = to.code.add(slot[0], 1);
                let next = to.code.op(Op::And, next, mask);
                to.code.jump(probe, &[next]);
            });
        });
        to.code.bounded(code, codes)
    }

    /// A slot's code, and an atom that is zero if the slot holds the key.
    fn compare(&self, to: &mut Specialiser, slot: Atom, key: &[Atom]) -> (Atom, Atom) {
        let slots = to.read(TABLE + offset_of!(Table, address));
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
