//! Fills a dense table in the order of its indices, with no recursion.
//!
//! A sweep also visits positions that play never reaches. So where it meets an error, a long loop,
//! or a move to a position that is out of bounds or not yet solved, it reports nothing and leaves
//! that position unknown. The search solves any such position that is needed.

use std::cell::RefCell;
use std::rc::Rc;

use winnable_core::{Budget, Result, ValueKind};
use winnable_rules::Codec;
use winnable_rules::LoadedRules;

use super::lines::Plan;
use super::store::{Bailout, State};
use super::table::Reader;
use super::valuation::{Mode, Valuation};
use super::walk::walk;
use crate::code::{Executable, Graph};
use crate::specialise::specialise;

/// The steps that one position may take.
const PATIENCE: u64 = 1 << 28;

/// A sweep stops once it has left more positions unknown than this, and than it has solved.
const MISSES_FORGIVEN: u64 = 1 << 10;

/// The positions between two reports of progress.
const STRETCH: u64 = 1 << 16;

/// A sweep that has not been turned into machine code yet.
pub struct Draft {
    graph: Graph,
    pub plan: Plan,
}

impl Draft {
    pub fn new(
        rules: &LoadedRules,
        codec: &Codec,
        table: &Reader,
        with_lines: bool,
        state: &mut State,
    ) -> Result<Self, String> {
        // A ring holds indices of 32 bits.
        let with_lines = with_lines && table.layout.sizes[0] < u32::MAX.into() && !codec.form.again;
        let with_lines = with_lines && table.coding.kind != ValueKind::Score;
        let plan = Rc::new(RefCell::new(Plan::default()));
        let (graph, _) = specialise(rules, &mut state.context, |to, stretch| {
            plan.take();
            walk(to, &table.layout, stretch, |to, place| {
                let (mode, key) =
                    (Mode::Sweep { lines: with_lines.then(|| plan.clone()) }, place.key[0]);
                let code = Valuation::build(to, codec, table, mode, place);
                let address = table.place(to, &[key]).expect("the table is dense");
                to.code.store(table.coding.width(), address, 0, code);
                plan.borrow().record(to, key, code);
            });
            to.code.ret(1);
        })?;
        Ok(Self { graph, plan: plan.take() })
    }
}

pub struct Sweep {
    code: Executable,
    pub has_lines: bool,
    pub next: u64,
    misses: u64,
}

/// How a sweep ended.
pub enum Ending {
    Done,
    /// It stopped at a position that it could not solve.
    GaveUp,
    /// The state says why. The sweep can go on after a limit.
    Failed,
}

impl Sweep {
    /// The table must be dense. The error says why there is no sweep.
    pub fn new(
        rules: &LoadedRules,
        codec: &Codec,
        with_lines: bool,
        state: &mut State,
        budget: &Budget,
    ) -> Result<Self, String> {
        let table = Reader::new(&state.own.table);
        let Draft { graph, plan } = Draft::new(rules, codec, &table, with_lines, state)?;
        if plan.provide(&mut state.own, budget).is_err() {
            return Self::new(rules, codec, false, state, budget);
        }
        // Rings are filled by the sweep itself, so only without them can it skip what is known.
        let is_known = |&index: &u64| state.own.table.code_at(index as usize) != 0;
        let known = (0..table.layout.sizes[0]).take_while(is_known);
        let next = if plan.has_rings() { 0 } else { known.count() as u64 };
        Ok(Self { code: Executable::new(graph)?, has_lines: plan.has_lines(), next, misses: 0 })
    }

    /// One that writes to a ring, and takes no lines.
    pub fn round_ring(
        rules: &LoadedRules,
        codec: &Codec,
        ring: &Reader,
        state: &mut State,
    ) -> Result<Self, String> {
        let code = Executable::new(Draft::new(rules, codec, ring, false, state)?.graph)?;
        Ok(Self { code, has_lines: false, next: 0, misses: 0 })
    }

    /// The positions solved.
    pub fn solved(&self) -> u64 {
        self.next - self.misses
    }

    /// Goes on up to the index `end`, and tells `miss` of each that it leaves unknown.
    pub fn run(&mut self, state: &mut State, end: u64, mut miss: impl FnMut(u64)) -> Ending {
        while self.next < end {
            let stop = end.min(self.next + STRETCH);
            let context = &mut state.context;
            context.machine.reset();
            context.start_counting(0, PATIENCE);
            context.visited = self.next;
            if state.run(&self.code, [self.next as i64, stop as i64]) != 0 {
                self.next = stop;
                continue;
            }
            self.next = state.context.place;
            if state.own.bailout != Bailout::None || state.context.limit.is_some() {
                return Ending::Failed;
            }
            let hopeless = self.misses > MISSES_FORGIVEN.max(self.solved());
            if self.has_lines || hopeless || state.context.spent > PATIENCE {
                return Ending::GaveUp;
            }
            miss(self.next);
            (self.next, self.misses) = (self.next + 1, self.misses + 1);
        }
        Ending::Done
    }
}
