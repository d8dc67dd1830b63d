//! What is known of each class of isomorphic positions, shared by the threads.
//!
//! An entry is filed under a hash that its whole class shares. A hash only finds candidates: an
//! entry counts once its member has been matched with the position, vertex by vertex.
//!
//! A new entry in a full bucket replaces the one of least worth. Worth comes from the work that an
//! entry took, and from each later use.
//!
//! The table grows by splitting one bucket at a time (Litwin's linear hashing), and never moves or
//! frees one. So readers take no lock. A race with a split can lose an entry, but not falsify it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, OnceLock};

use winnable_core::{Budget, Reservation, Result};

use super::bucket::{Bucket, BucketLayout, Entry, LINE_WORDS, MOST_WORTH, SLOTS};
use super::known::Known;
use super::set::Set;

/// The buckets at the start, and those added in one step.
const STEP: usize = 16;
/// A tag holds the bits of a bucket's number that come after those of [`STEP`].
const MOST_BUCKETS: usize = 1 << 30;
/// What each use adds to an entry's worth, up to the second figure.
const WORTH_OF_A_USE: u8 = 2;
const WORTH_OF_MANY_USES: u8 = 8;

pub(super) struct TranspositionTable<const W: usize> {
    /// The first two have [`STEP`] buckets, and each later one twice as many as the last. Their
    /// pages take no memory until they are written.
    segments: [OnceLock<Box<[AtomicU32]>>; 28],
    buckets: AtomicUsize,
    layout: BucketLayout,
    memory: Mutex<Reservation>,
    /// The bytes that the table leaves for the searches' own stacks.
    headroom: u64,
}

/// Never 0, which is the tag of an empty slot.
fn tag(hash: u64) -> u32 {
    (hash / STEP as u64) as u32 | 1 << 31
}

impl<const W: usize> TranspositionTable<W> {
    pub fn new(vertices: usize, budget: &Budget, headroom: u64) -> Result<Self> {
        let layout = BucketLayout::new(vertices);
        let words = STEP * layout.bucket_words();
        let memory = budget.reserve(4 * words as u64, "the table of positions")?;
        let segments: [OnceLock<_>; _] = Default::default();
        segments[0].get_or_init(|| bytemuck::zeroed_slice_box(words + LINE_WORDS));
        Ok(Self { segments, buckets: STEP.into(), layout, memory: memory.into(), headroom })
    }

    /// Starts to fetch what is filed under this hash.
    #[inline]
    pub fn prefetch(&self, hash: u64) {
        self.bucket_of(hash).prefetch();
    }

    /// What is known of some position with this hash. It may be wrong for the one in hand.
    #[inline]
    pub fn hint(&self, hash: u64) -> Known {
        let bucket = self.bucket_of(hash);
        bucket.tagged(tag(hash)).first().map_or(Known::NOTHING, |slot| bucket.known(slot))
    }

    /// The first entry under this hash whose member `matches`. This counts as a use of it.
    #[inline]
    pub fn find(
        &self,
        hash: u64,
        mut matches: impl FnMut(Set<W>) -> bool,
    ) -> Option<(Set<W>, Known)> {
        let bucket = self.bucket_of(hash);
        let Entry { member, known, worth, .. } = (bucket.tagged(tag(hash)).into_iter())
            .map(|slot| bucket.read(slot))
            .find(|entry| entry.tag == tag(hash) && matches(entry.member))?;
        if worth < WORTH_OF_MANY_USES {
            self.record(hash, member, known, WORTH_OF_MANY_USES.min(worth + WORTH_OF_A_USE));
        }
        Some((member, known))
    }

    /// Adds to what is known of `member`.
    pub fn record(&self, hash: u64, member: Set<W>, known: Known, worth: u8) {
        let bucket = self.bucket_of(hash);
        let new = Entry { tag: tag(hash), member, known, worth: worth.clamp(1, MOST_WORTH) };
        bucket.locked(|| {
            let mut tagged = bucket.tagged(new.tag).into_iter().map(|at| (at, bucket.entry(at)));
            if let Some((slot, old)) = tagged.find(|(_, old)| old.member == member) {
                let (known, worth) = (old.known.and(known), old.worth.max(new.worth));
                return bucket.write(slot, Entry { known, worth, ..new });
            }
            // Ties go to a slot that depends on the hash, so that recent entries last a while.
            let turn = (hash >> 60) as usize;
            let loss = |slot: usize| usize::from(bucket.worth(slot)) << 4 | slot ^ turn;
            bucket.write(((0..SLOTS).map(loss).min().unwrap_or(turn) ^ turn) % 16, new);
        });
    }

    /// Grows to about this many slots, as far as memory allows.
    pub fn grow_to(&self, slots: u64) {
        let wanted = (slots / SLOTS as u64).min(MOST_BUCKETS as u64) as usize;
        let bytes = |buckets: usize| 4 * buckets as u64 * self.layout.bucket_words() as u64;
        let Ok(mut memory) = self.memory.try_lock() else { return };
        while let buckets = self.buckets.load(Relaxed)
            && buckets < wanted
            && self.allocate(buckets)
            && memory.resize(bytes(buckets + STEP) + self.headroom).is_ok()
            && memory.resize(bytes(buckets + STEP)).is_ok()
        {
            (buckets..buckets + STEP).for_each(|new| self.split_off(new));
            self.buckets.store(buckets + STEP, Release);
        }
    }

    /// Makes sure that a bucket's segment exists, unless the system refuses.
    fn allocate(&self, bucket: usize) -> bool {
        let segment = &self.segments[Self::place(bucket).0];
        let words = bucket.saturating_mul(self.layout.bucket_words()).saturating_add(LINE_WORDS);
        segment.get().is_some()
            || bytemuck::try_zeroed_slice_box(words).is_ok_and(|words| segment.set(words).is_ok())
    }

    /// Fills a new bucket from the one whose number lacks its top bit.
    fn split_off(&self, new: usize) {
        let top = 1 << new.ilog2();
        let (from, to) = (self.bucket(new - top), self.bucket(new));
        from.locked(|| {
            for slot in (0..SLOTS).filter(|&slot| from.tag(slot) as usize & (top / STEP) != 0) {
                to.write(slot, from.entry(slot));
                from.write(slot, Entry::VACANT);
            }
        });
    }

    /// The segment of a bucket, and its number there.
    #[inline]
    fn place(bucket: usize) -> (usize, usize) {
        let segment = (2 * (bucket / STEP) + 1).ilog2() as usize;
        (segment, bucket & ((STEP << segment.saturating_sub(1)) - 1))
    }

    #[inline]
    fn bucket_of(&self, hash: u64) -> Bucket<'_, W> {
        let buckets = self.buckets.load(Acquire);
        let top = 1 << buckets.ilog2();
        let bucket = hash as usize & (2 * top - 1);
        self.bucket(std::hint::select_unpredictable(bucket < buckets, bucket, bucket & !top))
    }

    #[inline]
    fn bucket(&self, bucket: usize) -> Bucket<'_, W> {
        let (segment, index) = Self::place(bucket);
        let segment = self.segments[segment].get().expect("a bucket in use has a segment");
        let first_line = segment.as_ptr().addr().wrapping_neg() / 4 % LINE_WORDS;
        Bucket::new(&segment[first_line + index * self.layout.bucket_words()..], self.layout)
    }
}
