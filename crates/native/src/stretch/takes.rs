//! Grundy values where a move takes from 1 to `f(n)` counters, and `f` rises by 0 or 1 from `f(0) = 0`.
//!
//! The heaps from `n - f(n)` to `n` then have the values from 0 to `f(n)`, once each. For where `f`
//! rises the range only grows, so `g(n) = f(n)`; elsewhere it loses its lowest heap, whose value is
//! the one missing, so `g(n) = g(n - f(n) - 1)`. All such steps within one value of `f` are one jump.
//! For `f(n) = n // k` that takes about the square root of `n` jumps at worst. This generalises the
//! editorial solution of AtCoder's ARC 091 F, "Strange Nim".

use hashbrown::HashMap;
use winnable_core::{Attempt, Budget, Meter, Outcome, Reservation, Result, Stop};

use super::survey::{Survey, Surveyor, Track, reach};
use super::trace::{N, rise_of};
use crate::code::{Atom, Interval, Linear, Op, Reg};

const MOST_PIECES: usize = 256;
const STEPS_FOR_A_JUMP: u64 = 32;

/// `f` on a stretch of heaps, which ends at `last`.
struct Piece {
    last: i64,
    nodes: Vec<(Reg, Op, [Linear; 2])>,
    most: Linear,
}

pub struct Takes {
    pieces: Vec<Piece>,
    /// The value of each node of a piece.
    words: Vec<i64>,
    known: HashMap<i64, u64>,
    /// The heap that was last asked, and the smaller one of equal value that the work has come to.
    paused: (i64, i64),
    memory: Reservation,
}

impl Takes {
    pub fn new(budget: &Budget) -> Self {
        let memory = budget.reservation("the values of the heaps");
        Self { pieces: Vec::new(), words: vec![0], known: HashMap::new(), paused: (0, 0), memory }
    }

    pub fn known(&self, heap: i64) -> Option<u64> {
        self.known.get(&heap).copied()
    }

    /// Whether the conditions have been shown up to this heap.
    pub fn covers(&self, heap: i64) -> bool {
        self.pieces.last().is_some_and(|piece| piece.last >= heap)
    }

    /// The heap must not be negative. After a pause it goes on.
    pub fn value(&mut self, surveyor: &mut Surveyor, track: &Track, heap: i64) -> Attempt<u64> {
        while !self.covers(heap) {
            self.add_piece(surveyor, track)?;
        }
        if self.paused.0 != heap {
            self.paused = (heap, heap);
        }
        let value = loop {
            surveyor.meter.tick(STEPS_FOR_A_JUMP)?;
            let n = self.paused.1;
            let most = self.most(n);
            let n =
                if most == 0 { break 0 } else { self.jump(n, -(most + 1), n / (most + 1), most) };
            if self.most(n - 1) < most {
                break most as u64;
            }
            self.paused.1 = n - most - 1;
        };
        self.memory.resize(self.memory.bytes() + 3 * size_of::<(i64, u64)>() as u64)?;
        self.known.insert(heap, value);
        Ok(value)
    }

    /// The one move to this value from a heap whose own value has been found, if there is one.
    pub fn move_to(&mut self, heap: i64, value: u64, meter: &mut Meter) -> Result<Option<i64>> {
        let (most, value) = (self.most(heap), value.try_into().unwrap_or(i64::MAX));
        if value > most {
            return Ok(None);
        }
        // The value first appears where `f` rises to it, and comes back whenever it leaves the range.
        let (mut n, lowest) = (first_where(0, heap, |n| self.most(n) >= value), heap - most);
        while n < lowest {
            meter.tick(STEPS_FOR_A_JUMP)?;
            let most = self.most(n);
            n = self.jump(n, most + 1, (heap - n) / (most + 1), most);
            if n < lowest {
                let gone = n;
                n = first_where(n + most + 1, heap, |n| n - self.most(n) > gone);
            }
        }
        Ok((n < heap).then_some(n))
    }

    /// Takes as many of `steps` steps from `n` as leave `f` at `most`.
    fn jump(&mut self, n: i64, step: i64, steps: i64, most: i64) -> i64 {
        n + step * (first_where(1, steps + 1, |taken| self.most(n + taken * step) != most) - 1)
    }

    /// `f(n)`.
    fn most(&mut self, n: i64) -> i64 {
        let (piece, words) =
            (&self.pieces[self.pieces.partition_point(|it| it.last < n)], &mut self.words);
        let at = |form: &Linear, words: &[i64]| {
            let terms =
                form.terms.iter().map(|&(reg, factor)| words[reg.0 as usize].wrapping_mul(factor));
            terms.fold(form.constant, i64::wrapping_add)
        };
        words[N.0 as usize] = n;
        for (reg, op, [a, b]) in &piece.nodes {
            words[reg.0 as usize] =
                op.apply(at(a, words), at(b, words)).expect("the trace ruled that out");
        }
        at(&piece.most, words)
    }

    /// Finds by bisection how far on from the last piece the conditions can be shown at once.
    fn add_piece(&mut self, surveyor: &mut Surveyor, track: &Track) -> Attempt<()> {
        let first = self.pieces.last().map_or(0, |piece| piece.last + 1);
        let unfit = || {
            Stop::declined(format!(
                "from {first} on, the moves do not take from 1 to a bound that rises by 0 or 1"
            ))
        };
        let (mut low, mut high, mut best) =
            (first, reach(Interval::only(first)).1.hi.min(i64::MAX - 1), None);
        let mut last = high;
        while low <= high && self.pieces.len() < MOST_PIECES {
            match surveyor
                .survey(track, Interval::new(first, last))?
                .and_then(|it| Piece::new(&it, track, last))
            {
                Some(piece) => (best, low) = (Some(piece), last + 1),
                None => high = last - 1,
            }
            last = low + (high - low) / 2;
        }
        let piece = best.ok_or_else(unfit)?;
        let nodes = piece.nodes.last().map_or(0, |node| node.0.0 as usize) + 1;
        self.words.resize(self.words.len().max(nodes), 0);
        self.pieces.push(piece);
        let allowed =
            if first == 0 { 0..=0 } else { self.most(first - 1)..=self.most(first - 1) + 1 };
        if !allowed.contains(&self.most(first)) {
            self.pieces.pop();
            return Err(unfit());
        }
        Ok(())
    }
}

impl Piece {
    fn new(Survey { nodes, ending, moves }: &Survey, track: &Track, last: i64) -> Option<Self> {
        if let Some(ending) = ending {
            return (*ending == Outcome::Loss).then(|| Self {
                last,
                nodes: Vec::new(),
                most: Linear::default(),
            });
        }
        let ([targets], n) = (&moves[..], Linear::from(Atom::Reg(N))) else { return None };
        let [target] = &targets[..] else { return None };
        let (least, most) = (n.plus(-1, &target.high)?, n.plus(-1, &target.low)?);
        let is_one_heap = nodes.all[N.0 as usize].range.single().is_some();
        let rises_gently = is_one_heap || rise_of(&most, &nodes.rises()).within(Interval::BIT);
        (target.track == *track && nodes.bounds(&least)?.single() == Some(1) && rises_gently)
            .then_some(())?;
        let (mut needed, mut kept) =
            (most.terms.iter().map(|term| term.0).collect::<Vec<_>>(), Vec::new());
        for (index, node) in nodes.all.iter().enumerate().skip(1).rev() {
            if needed.contains(&Reg(index as u32)) {
                let (op, operands) = node.definition.clone()?;
                needed.extend(operands.iter().flat_map(|form| &form.terms).map(|term| term.0));
                kept.insert(0, (Reg(index as u32), op, operands));
            }
        }
        Some(Self { last, nodes: kept, most })
    }
}

/// The least int from `low` on at which a monotone test holds, or `high`, which is never tested. It
/// takes time in the logarithm of the distance from `low`.
fn first_where(mut low: i64, high: i64, mut holds: impl FnMut(i64) -> bool) -> i64 {
    let mut span = 1;
    while span <= high - low && !holds(low + span - 1) {
        (low, span) = (low + span, span.saturating_mul(2));
    }
    let mut high = high.min(low.saturating_add(span - 1));
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
