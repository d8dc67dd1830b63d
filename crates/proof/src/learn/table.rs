//! Solves small positions on demand, for the learners to learn from.
//!
//! Most positions win, and the losses found so far are kept in a trie. So one short walk of an edge
//! against the trie settles most positions, and only a loss has all its moves listed.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use winnable_core::{Attempt, Outcome, Reservation, ValueKind};
use winnable_rules::Position;

use super::moves::{Trie, Walker, too_far};
use crate::automaton::{Numeration, Point, Space};
use crate::game::{Edge, Role};
use crate::kernel::{ClosedGame, may_not_end};
use crate::work::Workspace;

/// A Grundy value, or one of these three.
pub(crate) type Label = u32;
pub(super) const LOSS: Label = 0;
/// Also the label of whatever is outside the closed game, which no proof looks at.
pub(super) const WIN: Label = 1;
pub(super) const DRAW: Label = 2;

/// Where play may not end, a position is solved only if it leads to at most this many new ones.
const LARGEST_CLOSURE: usize = 30_000;

/// Every bit length is less than this.
pub(super) const SIZES: usize = 65;

/// How many solved positions of one bit length are kept in order, to test guesses on.
const MOST_OF_A_SIZE: usize = 20_000;

/// A region, in the low 8 bits, and above it an equal share of the rest for each int.
type Key = u128;

/// What is left of a split whose parts all cancel. It is in no region, and its value is 0.
const NOTHING: Key = 0xff;

/// The label of a region's point, where that is to be taken without solving.
type Assumption = Box<dyn Fn(usize, &[u64]) -> Option<Label>>;

pub(crate) struct LabelTable {
    shared: Rc<Workspace>,
    pub closed: Rc<ClosedGame>,
    pub goal: ValueKind,
    numeration: Numeration,
    /// For each region, its edges and its known losses.
    walkers: Vec<Vec<Walker>>,
    losses: Vec<Trie>,
    /// One for each split of the game.
    split_walkers: Vec<Walker>,
    labels: HashMap<Key, Label>,
    /// Some of the labels, by the bit length of the largest int.
    by_size: Vec<Vec<(Key, Label)>>,
    /// Whether play was found to go on through ever more positions.
    pub is_boundless: bool,
    assumption: Assumption,
    reservation: Reservation,
}

/// A position whose moves are being tried.
struct Frame {
    key: Key,
    /// Each target, and whether the same player moves there. For Grundy values, where that never
    /// is so, the flag says that the next target is another part of the same move.
    moves: Vec<(Key, bool)>,
    tried: usize,
}

fn key(region: usize, point: &[u64]) -> Attempt<Key> {
    let bits = share(point.len());
    let pack = |key: Key, &int: &u64| (int >> bits == 0).then_some(key << bits | Key::from(int));
    Ok(point.iter().rev().try_fold(0, pack).ok_or_else(too_far)? << 8 | region as Key)
}

fn share(tracks: usize) -> usize {
    120 / tracks.max(2)
}

pub(super) fn label_of(outcome: Outcome) -> Label {
    [LOSS, DRAW, WIN][outcome as usize]
}

impl LabelTable {
    pub fn new(shared: &Rc<Workspace>, space: Space, closed: Rc<ClosedGame>) -> Attempt<Self> {
        let mut walkers: Vec<Vec<Walker>> = closed.regions.iter().map(|_| Vec::new()).collect();
        for edge in closed.edges.iter().filter(|it| matches!(it.role, Role::Exact | Role::Possible))
        {
            walkers[edge.from].push(Walker::new(space, edge)?);
        }
        let mut split_walkers = Vec::new();
        for split in &closed.splits {
            let (from, sources, relation) =
                (split.from, split.sources.clone(), split.relation.clone());
            let targets = split.parts.iter().flat_map(|(_, targets)| targets).copied().collect();
            let all_parts =
                Edge { from, to: from, again: false, role: Role::Part, sources, targets, relation };
            split_walkers.push(Walker::new(space, &all_parts)?);
        }
        let losses =
            closed.regions.iter().map(|region| Trie::new(region.points.row(0).len())).collect();
        let reservation =
            space.work.budget().reservation("the positions that the prover learns from");
        Ok(Self {
            shared: Rc::clone(shared),
            closed,
            goal: shared.goal,
            numeration: space.numeration,
            walkers,
            losses,
            split_walkers,
            labels: HashMap::from([(NOTHING, 0)]),
            by_size: vec![Vec::new(); SIZES],
            is_boundless: false,
            assumption: Box::new(|_, _| None),
            reservation,
        })
    }

    pub fn assume(&mut self, label: impl Fn(usize, &[u64]) -> Option<Label> + 'static) {
        self.assumption = Box::new(label);
    }

    fn position(&self, key: Key) -> (usize, Point) {
        let region = (key & 0xff) as usize;
        let tracks = self.closed.regions[region].points.vars().len();
        let bits = share(tracks);
        (
            region,
            (0..tracks)
                .map(|track| (key >> (8 + track * bits)) as u64 & ((1 << bits) - 1))
                .collect(),
        )
    }

    /// The solved positions whose largest int has this many bits: a region, a point and a label.
    pub fn solved(&self, bits: usize) -> impl Iterator<Item = (usize, Point, Label)> {
        self.by_size[bits].iter().map(|&(key, label)| {
            let (region, point) = self.position(key);
            (region, point, label)
        })
    }

    /// Whether the Grundy values so far grow, but only about as the number of digits does.
    pub fn grows_with_the_digits(&self) -> bool {
        let largest = self.by_size.iter().filter_map(|peers| peers.iter().map(|peer| peer.1).max());
        let largest: Vec<Label> = largest.collect();
        let (small, large) = largest.split_at(largest.len() / 2);
        let is_slow = largest.iter().enumerate().all(|(bits, &value)| value as usize <= bits + 4);
        self.goal == ValueKind::Grundy && is_slow && large.iter().max() > small.iter().max()
    }

    /// A position and those that one move leads to, if they are solved.
    pub fn around(&mut self, region: usize, point: &[u64]) -> Attempt<Vec<(usize, Point, Label)>> {
        let is_estimated = self.closed.is_estimated();
        let moves = self.moves(region, &self.numeration.word(point))?;
        let keys = moves.into_iter().map(|(key, _)| key).chain([key(region, point)?]);
        let keys: Vec<Key> = keys.filter(|&key| key != NOTHING).collect();
        for &key in keys.iter().filter(|_| is_estimated) {
            let (region, point) = self.position(key);
            self.label(region, &point)?;
        }
        let solved = |key| {
            let (region, point) = self.position(key);
            Some((region, point, *self.labels.get(&key)?))
        };
        Ok(keys.into_iter().filter_map(solved).collect())
    }

    pub fn label(&mut self, region: usize, point: &[u64]) -> Attempt<Label> {
        self.shared.work.spend(20)?;
        let key = key(region, point)?;
        if let Some(&label) = self.labels.get(&key) {
            return Ok(label);
        }
        if !self.closed.regions[region].points.contains(point) {
            return Ok(WIN);
        }
        if self.closed.is_estimated() {
            self.solve(key)?
        } else if self.closed.ends {
            self.search(key)?
        } else {
            self.ask_solver(key)?
        }
        Ok(self.labels[&key])
    }

    fn search(&mut self, root: Key) -> Attempt<()> {
        let mut held = self.shared.work.budget().reservation("the moves that the prover is trying");
        let bytes = |frame: &Frame| {
            (size_of::<Frame>() + frame.moves.capacity() * size_of::<(Key, bool)>()) as u64
        };
        let (mut stack, mut next) = (Vec::<Frame>::new(), Some(root));
        loop {
            if let Some(frame) = next.take().map(|key| self.open(key)).transpose()?.flatten() {
                held.resize(held.bytes() + bytes(&frame))?;
                stack.push(frame);
            }
            let Some(frame) = stack.last_mut() else { return Ok(()) };
            next = self.first_unsolved(frame)?;
            if next.is_none() {
                held.resize(held.bytes() - bytes(frame))?;
                self.record(frame.key, self.conclude(&frame.moves[..frame.tried]))?;
                stack.pop();
            }
        }
    }

    /// Labels a position at once, or else lists its moves.
    fn open(&mut self, key: Key) -> Attempt<Option<Frame>> {
        let (region, point) = self.position(key);
        let word = self.numeration.word(&point);
        self.shared.work.spend(40 + 4 * word.len())?;
        if let Some(label) = (self.assumption)(region, &point) {
            return self.record(key, label).map(|()| None);
        }
        let finished = &self.closed.regions[region].finished;
        let outcomes = [Outcome::Loss, Outcome::Draw, Outcome::Win];
        let mut known =
            outcomes.into_iter().find(|&outcome| finished[outcome as usize].accepts(&word));
        for walker in self.walkers[region]
            .iter()
            .filter(|walker| self.goal == ValueKind::Outcome && !walker.edge.again)
        {
            if known.is_none()
                && walker.reaches(&word, &self.losses[walker.edge.to], &self.shared.work)?
            {
                known = Some(Outcome::Win);
            }
        }
        match known {
            Some(outcome) => self.record(key, label_of(outcome)).map(|()| None),
            None => Ok(Some(Frame { key, moves: self.moves(region, &word)?, tried: 0 })),
        }
    }

    fn moves(&self, region: usize, word: &[usize]) -> Attempt<Vec<(Key, bool)>> {
        let mut moves = Vec::new();
        let mut held = self.shared.work.budget().reservation("the moves that the prover is trying");
        for walker in &self.walkers[region] {
            walker.each_target(self.numeration, word, &self.shared.work, &mut |point| {
                held.make_room(&mut moves, 1)?;
                moves.push((key(walker.edge.to, &point)?, walker.edge.again));
                Ok(())
            })?;
        }
        let splits = self.closed.splits.iter().zip(&self.split_walkers);
        for (split, walker) in splits.filter(|(split, _)| split.from == region) {
            walker.each_target(self.numeration, word, &self.shared.work, &mut |points| {
                held.make_room(&mut moves, split.parts.len() + 1)?;
                let mut rest = &points[..];
                for (index, (mode, tracks)) in split.parts.iter().enumerate() {
                    let point = rest.split_off(..tracks.len()).expect("each part has its tracks");
                    moves.push((key(*mode, point)?, index + 1 < split.parts.len()));
                }
                moves.extend(split.parts.is_empty().then_some((NOTHING, false)));
                Ok(())
            })?;
        }
        Ok(moves)
    }

    /// Goes on through the moves, up to one that has no label yet, or past one that wins.
    fn first_unsolved(&self, frame: &mut Frame) -> Attempt<Option<Key>> {
        while let Some(&(target, again)) = frame.moves.get(frame.tried) {
            self.shared.work.spend(12)?;
            let Some(&label) = self.labels.get(&target) else { return Ok(Some(target)) };
            frame.tried += 1;
            if self.goal == ValueKind::Outcome && label == if again { WIN } else { LOSS } {
                break;
            }
        }
        Ok(None)
    }

    fn conclude(&self, tried: &[(Key, bool)]) -> Label {
        let mut labels = tried.iter().map(|(target, _)| self.labels[target]);
        if self.goal == ValueKind::Grundy {
            let mut seen = vec![false; tried.len() + 1];
            tried
                .split_inclusive(|(_, goes_on)| !goes_on)
                .map(|parts| parts.iter().fold(0, |sum, (part, _)| sum ^ self.labels[part]))
                .filter(|&label| label as usize <= tried.len())
                .for_each(|label| seen[label as usize] = true);
            return seen.iter().take_while(|&&seen| seen).count() as Label;
        }
        match tried.last() {
            Some(&(target, again)) if self.labels[&target] == if again { WIN } else { LOSS } => WIN,
            _ if labels.any(|label| label == DRAW) => DRAW,
            _ => LOSS,
        }
    }

    fn record(&mut self, key: Key, label: Label) -> Attempt<()> {
        let (region, point) = self.position(key);
        let peers = &mut self.by_size[point
            .iter()
            .max()
            .and_then(|int| int.checked_ilog2())
            .map_or(0, |log| log as usize + 1)];
        if peers.len() < MOST_OF_A_SIZE {
            peers.push((key, label));
        }
        if label == LOSS && self.goal == ValueKind::Outcome {
            self.losses[region].insert(&self.numeration.word(&point));
        }
        if self.labels.len() == self.labels.capacity() {
            // Growing doubles the buckets while the old ones are still held; a trie may double too.
            let buckets = 4 * (self.labels.capacity() + 8) * size_of::<(Key, Label)>();
            self.reservation.resize(
                (buckets + 4 * self.losses.iter().map(Trie::bytes).sum::<usize>()) as u64,
            )?;
        }
        self.labels.insert(key, label);
        Ok(())
    }

    /// The solver handles cycles, once it is known that play reaches only so many positions.
    fn ask_solver(&mut self, root: Key) -> Attempt<()> {
        let (mut reached, mut pending) = (HashSet::<Key>::from([root]), vec![root]);
        while let Some(key) = pending.pop() {
            let (region, point) = self.position(key);
            self.shared.work.spend(200)?;
            let moves = self.moves(region, &self.numeration.word(&point))?.into_iter();
            pending.extend(
                moves
                    .map(|(key, _)| key)
                    .filter(|key| !self.labels.contains_key(key) && reached.insert(*key)),
            );
            if reached.len() > LARGEST_CLOSURE {
                self.is_boundless = true;
                return Err(may_not_end());
            }
        }
        reached.into_iter().try_for_each(|key| self.solve(key))
    }

    /// Labels a position by the rules themselves.
    fn solve(&mut self, key: Key) -> Attempt<()> {
        let (region, point) = self.position(key);
        let mode = &self.closed.regions[region].mode;
        let position =
            Position { turn: mode.turn, fields: mode.position(&point).ok_or_else(too_far)? };
        let evaluate = || self.shared.solver.borrow_mut().evaluate(self.goal, &position);
        let solved = if self.closed.ends { self.shared.work.lend(evaluate)? } else { evaluate()? };
        let grundy = solved.grundy.filter(|_| self.goal == ValueKind::Grundy);
        self.record(
            key,
            grundy.map_or(Ok(label_of(solved.outcome)), Label::try_from).map_err(|_| too_far())?,
        )
    }
}
