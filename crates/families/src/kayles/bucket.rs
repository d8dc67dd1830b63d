//! The entries of the table that share one place, packed tightly and read without a lock.
//!
//! An entry holds one member of its class, in as many bits as the board has vertices. So it takes
//! 12 bytes on a board of up to 47 vertices, however dense, and 16 on one of up to 78.
//!
//! ```text
//! bucket:  version | 15 tags | 15 entries | unused, up to a whole cache line      (32-bit words)
//! entry:   member, from the low bit of the first word ... known | worth: 4 bits
//! ```
//!
//! A writer makes the version odd while it works, and a reader that sees the version change reads
//! again.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, fence};

use super::known::Known;
use super::set::Set;

pub(super) const SLOTS: usize = 15;
pub(super) const LINE_WORDS: usize = SLOTS + 1;
const WORTH_BITS: u32 = 4;
pub(super) const MOST_WORTH: u8 = (1 << WORTH_BITS) - 1;

#[derive(Clone, Copy)]
pub(super) struct Entry<const W: usize> {
    /// Some bits of the class's hash, or 0 in an empty slot.
    pub tag: u32,
    pub member: Set<W>,
    pub known: Known,
    /// Entries of more worth are kept longer. It is 0 in an empty slot.
    pub worth: u8,
}

impl<const W: usize> Entry<W> {
    pub const VACANT: Self = Self { tag: 0, member: Set::EMPTY, known: Known::NOTHING, worth: 0 };
}

/// The size of the entries for one board.
#[derive(Clone, Copy)]
pub(super) struct BucketLayout {
    entry_words: usize,
    /// The bit of an entry's last word at which its `known` starts.
    known_start: u32,
}

impl BucketLayout {
    pub fn new(vertices: usize) -> Self {
        // No value exceeds the length of the longest game.
        let bits = Known::bits_up_to(vertices) + WORTH_BITS;
        Self { entry_words: (vertices + bits as usize).div_ceil(32), known_start: 32 - bits }
    }

    #[inline]
    pub fn bucket_words(self) -> usize {
        LINE_WORDS * (1 + self.entry_words)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bucket<'a, const W: usize> {
    version: &'a AtomicU32,
    tags: &'a [AtomicU32; SLOTS],
    entries: &'a [AtomicU32],
    layout: BucketLayout,
}

impl<'a, const W: usize> Bucket<'a, W> {
    /// The bucket at the start of `words`.
    #[inline]
    pub fn new(words: &'a [AtomicU32], layout: BucketLayout) -> Self {
        let (tags, entries) = words[1..].split_first_chunk().expect("a bucket has tags");
        Self { version: &words[0], tags, entries, layout }
    }

    #[inline]
    pub fn prefetch(self) {
        prefetch_index::prefetch_index(self.tags, 0);
        prefetch_index::prefetch_index(self.entries, 0);
        prefetch_index::prefetch_index(self.entries, LINE_WORDS);
    }

    #[inline]
    pub fn tag(self, slot: usize) -> u32 {
        self.tags[slot].load(Relaxed)
    }

    /// The slots that have this tag.
    #[inline]
    pub fn tagged(self, tag: u32) -> Set<1> {
        Set([(0..SLOTS).rev().fold(0, |slots, slot| 2 * slots + u64::from(self.tag(slot) == tag))])
    }

    /// Without the lock, it may belong to another entry than the tag that was just read.
    #[inline]
    pub fn known(self, slot: usize) -> Known {
        Known::from_bits(
            self.last_word(slot) << WORTH_BITS >> WORTH_BITS >> self.layout.known_start,
        )
    }

    #[inline]
    pub fn worth(self, slot: usize) -> u8 {
        (self.last_word(slot) >> (32 - WORTH_BITS)) as u8
    }

    /// A whole entry, whatever other threads do.
    #[inline]
    pub fn read(self, slot: usize) -> Entry<W> {
        loop {
            let version = self.version.load(Acquire);
            let entry = self.entry(slot);
            fence(Acquire);
            if version.is_multiple_of(2) && self.version.load(Relaxed) == version {
                return entry;
            }
            std::thread::yield_now();
        }
    }

    /// Call it with the lock.
    #[inline]
    pub fn entry(self, slot: usize) -> Entry<W> {
        let (mut member, words) = (Set::EMPTY, self.words(slot));
        for (half, word) in words.iter().enumerate().take(2 * W) {
            let bits = if half + 1 < words.len() { 32 } else { self.layout.known_start };
            let word = u64::from(word.load(Relaxed)) & ((1 << bits) - 1);
            member.0[half / 2] |= word << (half % 2 * 32);
        }
        Entry { tag: self.tag(slot), member, known: self.known(slot), worth: self.worth(slot) }
    }

    /// Call it with the lock.
    #[inline]
    pub fn write(self, slot: usize, entry: Entry<W>) {
        let known = entry.known.to_bits() << self.layout.known_start;
        let (findings, words) =
            (known | u32::from(entry.worth) << (32 - WORTH_BITS), self.words(slot));
        self.tags[slot].store(entry.tag, Relaxed);
        for (half, word) in words.iter().enumerate() {
            let member = entry.member.0.get(half / 2).map_or(0, |bits| bits >> (half % 2 * 32));
            word.store(member as u32 | if half + 1 < words.len() { 0 } else { findings }, Relaxed);
        }
    }

    #[inline]
    pub fn locked(self, change: impl FnOnce()) {
        let version = loop {
            match self.version.fetch_or(1, Acquire) {
                version if version.is_multiple_of(2) => break version,
                _ => std::thread::yield_now(),
            }
        };
        fence(Release);
        change();
        self.version.store(version.wrapping_add(2), Release);
    }

    #[inline]
    fn words(self, slot: usize) -> &'a [AtomicU32] {
        &self.entries[slot * self.layout.entry_words..][..self.layout.entry_words]
    }

    #[inline]
    fn last_word(self, slot: usize) -> u32 {
        self.entries[(slot + 1) * self.layout.entry_words - 1].load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_round_trips<const W: usize>(rng: &mut fastrand::Rng) {
        for vertices in 1..=64 * W {
            let layout = BucketLayout::new(vertices);
            let words: Vec<_> = (0..layout.bucket_words()).map(|_| AtomicU32::new(0)).collect();
            let bucket = Bucket::<W>::new(&words, layout);
            let entries: [_; SLOTS] = std::array::from_fn(|slot| {
                let value =
                    if slot % 2 == 0 { vertices as u16 } else { rng.u16(..vertices as u16) };
                let member = (0..vertices).filter(|_| slot == 0 || rng.bool()).collect();
                let known = if slot % 3 == 0 { Known::NOTHING } else { Known::exactly(value) };
                Entry { tag: rng.u32(..), member, known, worth: rng.u8(..=MOST_WORTH) }
            });
            entries.iter().enumerate().for_each(|(slot, &entry)| bucket.write(slot, entry));
            for (slot, entry) in entries.into_iter().enumerate() {
                let fields = |e: Entry<W>| (e.tag, e.member, e.known, e.worth);
                assert_eq!(fields(bucket.read(slot)), fields(entry), "{vertices} vertices");
            }
        }
    }

    #[test]
    fn entries_come_back_whole_on_every_size_of_board() {
        let mut rng = fastrand::Rng::with_seed(1);
        check_round_trips::<1>(&mut rng);
        check_round_trips::<2>(&mut rng);
        check_round_trips::<16>(&mut rng);
    }

    #[test]
    fn entries_have_the_stated_sizes() {
        let bytes = |vertices| 4 + 4 * BucketLayout::new(vertices).entry_words;
        assert_eq!([47, 48, 78, 79].map(bytes), [12, 16, 16, 20]);
    }
}
