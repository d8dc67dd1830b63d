//! Sets of the rows that are being fitted, by their places in that list.

use std::array::from_fn;

const WORDS: usize = 8;
/// The most rows that are fitted at once. The rest of the table only tests.
pub(crate) const MOST_ROWS: usize = 64 * WORDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rows([u64; WORDS]);

impl Rows {
    /// The places below `count` that pass a test.
    pub fn passing(count: usize, test: impl Fn(usize) -> bool) -> Self {
        let mut words = [0; WORDS];
        for row in 0..count {
            words[row / 64] |= u64::from(test(row)) << (row % 64);
        }
        Self(words)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(mine, theirs)| mine & theirs != 0)
    }

    pub fn is_empty(&self) -> bool {
        !self.meets(self)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }
}
