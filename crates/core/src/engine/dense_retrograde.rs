//! Outcomes of a whole box of positions at once, in a game with cycles that stays in the box.
//!
//! A position's number in the box serves as its node, so nothing is hashed, and threads can list
//! the moves of separate stretches. Rounds over the open positions then apply the rules of
//! retrograde analysis forwards, dropping what gets decided; that reads memory in order. If they
//! go on for too long, the moves that are left are reversed and finished in linear time.
//!
//! Play may never reach some positions of the box. So an error, a long wait or a lack of memory
//! here is no answer: the analysis declines, and the general one takes over.

use std::hint::select_unpredictable;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::graph::{Link, Sources};
use super::retrograde::force;
use super::values::{Timed, outcome_of};
use super::window;
use crate::table::{Layout, Zeroed};
use crate::{
    Activity, Advance, Attempt, Budget, Evaluation, Expansion, Game, Goal, Method, Moves, Outcome,
    Refusal, Reservation, Result, Stop, ValueKind, View,
};

const WHAT: &str = "the moves of a table's positions";

/// A thread's share is at least this many positions.
const LEAST_SHARE: u64 = if cfg!(test) { 4 } else { 1 << 15 };

/// The steps that listing the moves may take, for each position and for any number of them.
const STEPS_FOR_A_POSITION: u64 = 1 << 12;
const LEAST_STEPS: u64 = 1 << 27;

/// What a position is counted as, which must not depend on the threads.
const USUAL_STEPS: u64 = 32;

/// A position's state is its [`Outcome`], plus one. Until the end, a draw means that it is open.
const LOSS: u8 = state(Outcome::Loss);
const OPEN: u8 = state(Outcome::Draw);
const WIN: u8 = state(Outcome::Win);

const fn state(outcome: Outcome) -> u8 {
    outcome as u8 + 1
}

fn outcome_in(state: u8) -> Outcome {
    outcome_of(u64::from(state) - 1)
}

pub struct DenseRetrograde {
    analysis: Option<Result<Region, Refusal>>,
    budget: Budget,
}

impl DenseRetrograde {
    pub fn new(budget: &Budget) -> Self {
        Self { analysis: None, budget: budget.clone() }
    }

    fn region(&self) -> Option<&Region> {
        self.analysis.as_ref()?.as_ref().ok()
    }

    fn solve(&mut self, game: &mut dyn Game, goal: &Goal) -> Attempt<Evaluation> {
        let Some(ranges) = goal.region.filter(|_| goal.kind == ValueKind::Outcome) else {
            return Err(Stop::declined("it finds only the outcomes of a box of positions"));
        };
        let analysis = match &mut self.analysis {
            Some(analysis) => analysis,
            none => none.insert(match Region::analyse(game, ranges, &self.budget) {
                Ok(region) => Ok(region),
                Err(Stop::Declined(refusal)) => Err(refusal),
                Err(Stop::Limit(limit)) => {
                    self.budget.unpaused(|| self.budget.check())?;
                    Err(Refusal::new(limit.message()))
                }
            }),
        };
        let outcome = analysis.as_ref().map_err(Refusal::clone)?.outcome(goal.position);
        Ok(outcome.ok_or_else(|| Stop::declined("the position is outside the box"))?.into())
    }
}

impl<G: Game> Method<G> for DenseRetrograde {
    fn advance(&mut self, game: &mut G, goal: &Goal) -> Result<Advance> {
        Advance::of(self.solve(game, goal))
    }

    fn known(&mut self, _: &mut G, goal: &Goal) -> Option<Evaluation> {
        let outcome = self.region()?.outcome(goal.position);
        outcome.filter(|_| goal.kind == ValueKind::Outcome).map(Evaluation::from)
    }

    fn activity(&self) -> Activity {
        let positions = self.region().map_or(0, Region::len);
        Activity { positions, remark: "values in a dense array".into(), ..Activity::default() }
    }

    fn view(&self, kind: ValueKind, region: &[RangeInclusive<i64>]) -> Option<View> {
        let Region { layout, states, .. } = self.region()?;
        (kind == ValueKind::Outcome && layout.ranges() == region).then_some(())?;
        let slopes: Vec<i64> = layout.axes.iter().map(|axis| axis.slope).collect();
        let corner =
            region.iter().zip(&slopes).map(|(range, slope)| slope.wrapping_mul(*range.start()));
        let origin = corner.fold(states.as_ptr() as i64, i64::wrapping_sub);
        Some(View { origin, slopes, mask: 3, bias: OPEN.into() })
    }
}

struct Region {
    layout: Layout,
    /// With a word to spare, for a [`View`].
    states: Vec<AtomicU8>,
    _reservation: Reservation,
}

/// One thread's positions that may be open, each as its node, its number of moves, and their [`Link`]s.
struct Share {
    words: Zeroed,
    len: usize,
    /// The words of the positions that were still open in the last round.
    open: usize,
}

impl Region {
    fn analyse(
        game: &mut dyn Game,
        ranges: &[RangeInclusive<i64>],
        budget: &Budget,
    ) -> Attempt<Self> {
        let layout = Layout::of_box(ranges, false).filter(|layout| layout.volume() < Link::NODES);
        let layout = layout.ok_or_else(|| Stop::declined("the box is too large"))?;
        if game.form().endless.is_some() {
            return Err(Stop::declined("endless play has a winner"));
        }
        budget.charge(layout.volume() * USUAL_STEPS);
        Self::solve(game, layout, &budget.apart())
    }

    fn len(&self) -> u64 {
        self.layout.volume()
    }

    #[inline]
    fn outcome(&self, position: &[i64]) -> Option<Outcome> {
        let node = Some(self.layout.number(position)).filter(|&node| node < self.len())?;
        Some(outcome_in(self.states[node as usize].load(Relaxed)))
    }

    fn solve(game: &mut dyn Game, layout: Layout, budget: &Budget) -> Attempt<Self> {
        let _reservation = budget.reserve(layout.volume(), "the table of positions")?;
        let states = (0..layout.volume() + 8).map(|_| AtomicU8::new(OPEN)).collect();
        let region = Self { layout, states, _reservation };
        let mut shares = region.list_all(game, budget)?;
        let size = |shares: &[Share]| shares.iter().map(|share| share.open).sum::<usize>();
        // This many full rounds cost about as much as the reversal would.
        let mut allowance = 32 * size(&shares);
        loop {
            let before = size(&shares);
            region.round(&mut shares, budget)?;
            if size(&shares) == before {
                return Ok(region);
            }
            allowance = allowance.saturating_sub(before.max(1 << 10));
            if allowance == 0 {
                return region.finish(&shares, budget).map(|()| region);
            }
        }
    }

    fn list_all(&self, game: &mut dyn Game, budget: &Budget) -> Attempt<Vec<Share>> {
        let count = (budget.threads() as u64).min(self.len() / LEAST_SHARE).max(1);
        let fork = |index: u64| {
            let budget = budget.apart();
            let mut game = game.fork(&budget)?;
            let nodes = self.len() * index / count..self.len() * (index + 1) / count;
            let steps = LEAST_STEPS + STEPS_FOR_A_POSITION * (nodes.end - nodes.start);
            Some(move || {
                let share =
                    budget.attempt_within(steps, || self.list(&mut *game, nodes, &budget))?;
                share.ok_or_else(|| Stop::declined("some of the box takes long to expand"))
            })
        };
        let jobs: Option<Vec<_>> = (0..count).map(fork).collect();
        let mut jobs = jobs.ok_or_else(|| Stop::declined("the game cannot be copied"))?.into_iter();
        std::thread::scope(|scope| {
            let own = jobs.next();
            let workers: Vec<_> = jobs.map(|job| scope.spawn(job)).collect();
            let own = own.map(|job| job());
            own.into_iter().chain(workers.into_iter().map(join)).collect()
        })
    }

    fn list(&self, game: &mut dyn Game, nodes: Range<u64>, budget: &Budget) -> Attempt<Share> {
        let (form, mut meter) = (game.form(), budget.meter());
        let (mut moves, mut position, mut numbers) = (Moves::new(budget), Vec::new(), Vec::new());
        let words = Zeroed::new((nodes.end - nodes.start) * 6, 4, budget, WHAT)?;
        let mut share = Share { words, len: 0, open: 0 };
        self.layout.decode(&[nodes.start as i64], &mut position);
        for node in nodes.clone() {
            moves.truncate(0);
            match window::fill(game, &position, &mut moves, 0, window::WIDE)? {
                Expansion::Over(outcome) => self.set(node as usize, state(outcome)),
                Expansion::Complete if moves.words().is_empty() => {
                    self.set(node as usize, state(form.stuck()));
                }
                Expansion::Complete => {
                    let stride = form.header() + position.len();
                    numbers.clear();
                    self.layout.number_each(moves.words(), stride, &mut numbers);
                    let entry = share.append(2 + numbers.len(), budget)?;
                    (entry[0], entry[1]) = (node as u32, numbers.len() as u32);
                    for (index, (link, &number)) in entry[2..].iter_mut().zip(&numbers).enumerate()
                    {
                        if number >= self.len() {
                            return Err(Stop::declined("a move leaves the box"));
                        }
                        *link = Link::new(
                            number as usize,
                            form.again && moves.words()[index * stride] != 0,
                        )
                        .0;
                    }
                }
                _ => return Err(Stop::declined("a position's moves could not all be listed")),
            }
            if meter.due(moves.words().len() as u64 + 4) {
                budget.progress("positions", node - nodes.start, Some(nodes.end - nodes.start))?;
            }
            self.layout.step(&mut position);
        }
        Ok(share)
    }

    /// A state only ever goes from open to its true value, so the threads' timing can change how
    /// much one round decides, but not what is decided in the end.
    fn round(&self, shares: &mut [Share], budget: &Budget) -> Result<()> {
        std::thread::scope(|scope| {
            let (own, others) = shares.split_first_mut().expect("this thread has a share");
            let mut workers = Vec::new();
            for share in others {
                if share.len as u64 >= LEAST_SHARE {
                    workers.push(scope.spawn(|| self.thin(share, budget)));
                } else {
                    self.thin(share, budget)?;
                }
            }
            self.thin(own, budget).and(workers.into_iter().try_for_each(join))
        })
    }

    /// Decides what it can of a share. Rounds are bound by memory traffic, so decided positions
    /// are dropped only once they are many. Until then they are decided again, to no harm.
    fn thin(&self, share: &mut Share, budget: &Budget) -> Result<()> {
        let compacts = share.open < share.len / 4 * 3;
        let words = &mut share.words.items_mut::<u32>()[..share.len];
        let (mut at, mut open) = (0, 0);
        while at < words.len() {
            budget.check()?;
            let pause = words.len().min(at + (1 << 18));
            while at < pause {
                // The commonest lengths are unrolled.
                let (len, state) = match words[at + 1] {
                    2 => self.decide(words, at, 4, compacts.then_some(open)),
                    3 => self.decide(words, at, 5, compacts.then_some(open)),
                    4 => self.decide(words, at, 6, compacts.then_some(open)),
                    moves => self.decide(words, at, 2 + moves as usize, compacts.then_some(open)),
                };
                open += select_unpredictable(state == OPEN, len, 0);
                at += len;
            }
        }
        (share.len, share.open) = (if compacts { open } else { share.len }, open);
        Ok(())
    }

    /// Updates the state of the position whose `len` words are at `at`, and may copy them down.
    #[inline(always)]
    fn decide(&self, words: &mut [u32], at: usize, len: usize, to: Option<usize>) -> (usize, u8) {
        let (entry, states) = (&words[at..at + len], &self.states[..]);
        let worth = |&link: &u32| {
            let state = states[Link(link).node()].load(Relaxed);
            select_unpredictable(Link(link).again(), state, WIN + LOSS - state)
        };
        let best = entry[2..].iter().map(worth).fold(LOSS, u8::max);
        states[entry[0] as usize].store(best, Relaxed);
        if let Some(to) = to {
            words.copy_within(at..at + len, to);
        }
        (len, best)
    }

    fn finish(&self, shares: &[Share], budget: &Budget) -> Attempt<()> {
        let nodes = self.len() as usize;
        let entries = shares.iter().flat_map(Share::entries);
        let entries = entries.filter(|&(node, _)| self.states[node].load(Relaxed) == OPEN);
        if entries.clone().map(|(_, links)| links.len() as u64).sum::<u64>() > u32::MAX.into() {
            return Err(Stop::declined("too many moves are left to reverse"));
        }
        let mut degrees = Zeroed::new(self.len(), 4, budget, WHAT)?;
        let degrees = &mut degrees.items_mut::<u32>()[..nodes];
        entries.clone().for_each(|(node, links)| degrees[node] = links.len() as u32);
        let moves =
            entries.flat_map(|(node, links)| links.iter().map(move |&link| (node, Link(link))));
        let sources = Sources::new(nodes, moves, &[], budget)?;
        let states = (0..).zip(self.states.iter().map(|state| state.load(Relaxed)));
        let decided = states.filter(|&(_, state)| state != OPEN);
        let ends = decided.map(|(node, state)| (node, Timed::new(outcome_in(state), Some(0))));
        let forced = force(degrees, &sources, ends, budget)?;
        for (node, &value) in forced.items().iter().enumerate().filter(|&(_, &value)| value != 0) {
            self.set(node, state(Timed(value).outcome()));
        }
        Ok(())
    }

    #[inline]
    fn set(&self, node: usize, state: u8) {
        self.states[node].store(state, Relaxed);
    }
}

impl Share {
    #[inline]
    fn append(&mut self, words: usize, budget: &Budget) -> Result<&mut [u32]> {
        let (start, end) = (self.len, self.len + words);
        if end > self.words.items::<u32>().len() {
            let mut larger = Zeroed::new(end as u64 * 2, 4, budget, WHAT)?;
            larger.items_mut()[..start].copy_from_slice(&self.words.items::<u32>()[..start]);
            self.words = larger;
        }
        (self.len, self.open) = (end, end);
        Ok(&mut self.words.items_mut()[start..end])
    }

    fn entries(&self) -> impl Iterator<Item = (usize, &[u32])> + Clone {
        let mut rest = &self.words.items::<u32>()[..self.len];
        std::iter::from_fn(move || {
            let (&[node, moves], tail) = rest.split_first_chunk()?;
            let links;
            (links, rest) = tail.split_at(moves as usize);
            Some((node as usize, links))
        })
    }
}

fn join<T>(worker: std::thread::ScopedJoinHandle<T>) -> T {
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
