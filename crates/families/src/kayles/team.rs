//! Threads that search one board together.
//!
//! Every thread works on the whole job, and the first to finish answers. They share a table, and
//! spread out because each puts off a large position that another is searching, as in Weill's
//! ABDADA. That changes only the order of moves, so the answer never depends on the threads.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::thread;

use winnable_core::{Budget, Result};

use super::board::Board;
use super::options::{Options, Part};
use super::search::{SearchThread, Stop};
use super::table::TranspositionTable;

/// Smaller positions are solved before another thread could help.
pub(super) const WORTH_SHARING: u16 = 19;
/// Up to this many slots, the table grows for every position.
const SMALL_TABLE: u64 = 1 << 13;
const BUSY_SLOTS: usize = 1 << 10;

pub(super) struct Team<'a, const W: usize> {
    pub board: &'a Board<W>,
    pub table: TranspositionTable<W>,
    pub budget: &'a Budget,
    threads: usize,
    /// The hashes of the positions being searched. It is only advice, so slots may be overwritten.
    busy: Vec<AtomicU32>,
    finished: AtomicBool,
    searched: AtomicU64,
    /// The room that the findings so far deserve in the table.
    slots: AtomicU64,
}

impl<'a, const W: usize> Team<'a, W> {
    pub fn new(board: &'a Board<W>, budget: &'a Budget) -> Result<Self> {
        let large = board.vertices > WORTH_SHARING as usize + 6;
        let threads = if large { budget.threads() } else { 1 };
        let options = board.vertices * (board.edges + board.vertices) / 2;
        let stacks = (threads * options * Options::<W>::BYTES_EACH) as u64;
        // Small boards do not pay for looking the default limit up.
        let headroom =
            if stacks < 1 << 20 { stacks } else { stacks.min(budget.memory_limit() / 2) };
        Ok(Self {
            board,
            table: TranspositionTable::new(board.vertices, budget, headroom)?,
            budget,
            threads,
            busy: (0..if threads > 1 { BUSY_SLOTS } else { 0 })
                .map(|_| AtomicU32::new(0))
                .collect(),
            finished: AtomicBool::new(false),
            searched: AtomicU64::new(0),
            slots: AtomicU64::new(0),
        })
    }

    /// Runs `job` on every thread, and returns the first answer.
    pub fn run<T: Send>(
        &self,
        job: impl Fn(&mut SearchThread<W>) -> Result<T, Stop> + Sync,
    ) -> Result<T> {
        let (own, helpers) = (SearchThread::new(self)?, self.helpers()?);
        let work = |mut search: SearchThread<W>| {
            let result = job(&mut search);
            self.finished.store(true, Relaxed);
            result
        };
        let results: Vec<_> = thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let spawn = |search| thread::Builder::new().spawn_scoped(scope, || work(search)).ok();
            let helpers: Vec<_> = helpers.into_iter().map_while(spawn).collect();
            let joined = helpers.into_iter().map(thread::ScopedJoinHandle::join);
            let theirs = joined.map(|end| end.unwrap_or_else(|panic| resume_unwind(panic)));
            std::iter::once(work(own)).chain(theirs).collect()
        });
        let mut failure = None;
        for result in results {
            match result {
                Ok(answer) => return Ok(answer),
                Err(Stop::Failed(error)) => failure = Some(error),
                Err(Stop::Overtaken { .. }) => {}
            }
        }
        Err(failure.expect("the first thread to end was not overtaken"))
    }

    /// More searches, while the threads and an eighth of the memory last.
    fn helpers(&self) -> Result<Vec<SearchThread<'_, W>>> {
        if self.threads == 1 {
            return Ok(Vec::new());
        }
        let _kept_free = self.budget.reserve(self.budget.memory_left() / 8 * 7, "the table")?;
        Ok((1..self.threads).map_while(|_| SearchThread::new(self).ok()).collect())
    }

    pub fn is_finished(&self) -> bool {
        self.finished.load(Relaxed)
    }

    /// Counts more searched positions, grows the table for the `dear` ones, and checks the limits.
    pub fn report(&self, searched: u64, dear: u64) -> Result<()> {
        let has_room_for_all = self.slots.load(Relaxed) < SMALL_TABLE;
        let slots = if has_room_for_all { 2 * searched } else { dear };
        self.table.grow_to(self.slots.fetch_add(slots, Relaxed) + slots);
        let done = self.searched.fetch_add(searched, Relaxed) + searched;
        self.budget.progress("positions", done, None)
    }

    /// Whether other threads might be searching `part` too.
    #[inline]
    pub fn shares(&self, part: &Part<W>) -> bool {
        self.threads > 1 && part.shape.vertices() >= WORTH_SHARING
    }

    pub fn is_busy(&self, part: &Part<W>) -> bool {
        self.shares(part) && self.busy_slot(part).load(Relaxed) == part.hash as u32
    }

    pub fn set_busy(&self, part: &Part<W>, busy: bool) {
        self.busy_slot(part).store(if busy { part.hash as u32 } else { 0 }, Relaxed);
    }

    fn busy_slot(&self, part: &Part<W>) -> &AtomicU32 {
        &self.busy[(part.hash >> 32) as usize % BUSY_SLOTS]
    }
}
