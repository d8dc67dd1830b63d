//! Numbers vertices by their names, in order of first appearance.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use winnable_core::{Budget, Reservation, Result};

pub(super) struct Names {
    /// Vertex `v` is called `text[ends[v]..ends[v + 1]]`.
    text: Vec<u8>,
    ends: Vec<usize>,
    index: HashTable<u32>,
    hasher: RandomState,
    pub all_numbers: bool,
    memory: Reservation,
}

/// With each accent joined to its letter, since macOS writes them apart.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// The number that `name` spells in the usual way, so not `007` or `+7`.
pub(super) fn number(name: &str) -> Option<i64> {
    let usual = name == "0" || !name.trim_start_matches('-').starts_with(['0', '+']);
    name.parse().ok().filter(|_| usual)
}

/// The whole number that `name` spells as a float, as in `7.0` or `7.00e+00`.
pub(super) fn whole_decimal(name: &str) -> Option<i64> {
    const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
    let value = name.contains('.').then(|| name.parse::<f64>().ok())??;
    (value.fract() == 0.0 && value.abs() < LARGEST_EXACT).then_some(value as i64)
}

impl Names {
    pub fn new(budget: &Budget) -> Self {
        Self {
            text: Vec::new(),
            ends: vec![0],
            index: HashTable::new(),
            hasher: RandomState::default(),
            all_numbers: true,
            memory: budget.reservation("the list of labels"),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|v| self.name(v))
    }

    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    pub fn name(&self, v: u32) -> &str {
        str::from_utf8(bytes(&self.text, &self.ends, v)).expect("a name is text")
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let is_it = |&v: &u32| bytes(&self.text, &self.ends, v) == name.as_bytes();
        self.index.find(self.hasher.hash_one(name.as_bytes()), is_it).copied()
    }

    pub fn add(&mut self, name: &str) -> Result<u32> {
        /// A slot of the index, at its emptiest and while it moves.
        const INDEX_BYTES: u64 = 18;
        let v = self.len() as u32;
        if self.index.len() == self.index.capacity() {
            self.memory.resize(self.memory.bytes() + INDEX_BYTES * u64::from(v) / 2)?;
        }
        self.memory.make_room(&mut self.text, name.len())?;
        self.memory.make_room(&mut self.ends, 1)?;
        self.text.extend_from_slice(name.as_bytes());
        self.ends.push(self.text.len());
        self.all_numbers &= number(name).is_some();
        let hash = |&v: &u32| self.hasher.hash_one(bytes(&self.text, &self.ends, v));
        self.index.insert_unique(hash(&v), v, hash);
        Ok(v)
    }
}

fn bytes<'a>(text: &'a [u8], ends: &[usize], v: u32) -> &'a [u8] {
    &text[ends[v as usize]..ends[v as usize + 1]]
}
