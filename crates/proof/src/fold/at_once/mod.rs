//! Moves that change many items at once, each by a choice of its own.
//!
//! A move is a choice for each item such that some folds over the items and their choices meet a
//! guard. No item grows and one must change, so play ends. A candidate is judged on a joint summary:
//! its own totals, those of the guard, and its own again over the new items.

mod countdown;
mod subsets;

use winnable_core::{Attempt, Stop};
use winnable_rules::{Datum, LoadedRules};

use super::candidate::Candidate;
use super::function::Function;
use super::reading::Reader;
use super::summary::too_large;
use super::summary::{
    Fold, Summary, TERM, at_least, choice, item, meets, renamed, set_of, total, trimmed, without,
};
use crate::automaton::{Automaton, Space};
use crate::kernel::may_not_end;
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::monoid::Monoid;
use crate::translate::{LongYield, Order};
use crate::winning::{WinningMove, WinningMoves};

pub(super) struct AtOnce {
    /// The items and choices that the guard does not rule out by themselves.
    pub allowed: Automaton,
    summary: Summary,
    guard: Automaton,
    pub next: Members,
    label: Option<Members>,
}

/// A tuple that is made from the items and their choices.
pub(super) struct Members {
    /// The term is one more than the item's member, or 0 if it has none.
    pub graph: Automaton,
    order: Order,
}

impl Members {
    fn read(reader: &mut Reader, sequence: &crate::translate::Sequence) -> Attempt<Self> {
        let (space, vars) = (reader.translator.space, reader.vars);
        let term = Linear::from(vars.term);
        let is_none = term.equals(&0.into());
        let is_member = sequence.member.is_int(&term.offset(-1)).and(&is_none.negated());
        let graph =
            sequence.has_member.and(&is_member).or(&sequence.has_member.negated().and(&is_none));
        let graph = reader.translator.logic.automaton(space, &graph)?;
        let graph = trimmed(space, &graph)?;
        let is_own = graph.vars().iter().all(|var| vars.all().contains(var));
        let is_ordered = !matches!(sequence.order, Order::Unknown);
        match is_own.then(|| reader.by_class(&graph)).transpose()?.as_deref() {
            Some([graph]) if is_ordered => Ok(Self { graph: graph.clone(), order: sequence.order }),
            _ => Err(Stop::declined("a new item depends on more than one item and its choice")),
        }
    }

    /// Each item has taken the option with the given number.
    fn of(&self, functions: &[Function], items: &[u64], taken: &[usize]) -> Option<Datum> {
        let mut members = Vec::with_capacity(items.len());
        for (&item, &option) in items.iter().zip(taken) {
            if let Some(member) = functions[option].at(&[item])?.checked_sub(1) {
                members.push(i64::try_from(member).ok()?);
            }
        }
        if matches!(self.order, Order::Ascending | Order::Descending) {
            members.sort_unstable();
        }
        if matches!(self.order, Order::Backwards | Order::Descending) {
            members.reverse();
        }
        Some(Datum::Tuple(members.into_iter().map(Datum::Int).collect()))
    }
}

/// A candidate and the moves, over the same totals.
struct Joint<'a> {
    space: Space<'a>,
    game: &'a AtOnce,
    candidate: &'a Candidate,
    /// It begins with the candidate's folds.
    summary: Summary,
    guard: Automaton,
    /// Where the new items are a loss.
    arrives: Automaton,
    /// Each of the candidate's folds, over the new items.
    after: Summary,
}

/// How to win.
pub(super) struct Strategy {
    /// Sets of items and choices.
    options: Vec<Automaton>,
    /// Without it, there is one option, and every item takes it.
    subsets: Option<subsets::Subsets>,
}

fn wrong() -> Stop {
    Stop::declined("no formula was found for these moves on many items")
}

impl AtOnce {
    /// For items from `least` up.
    pub fn read(rules: &LoadedRules, least: u8, space: Space) -> Attempt<Self> {
        let mut reader = Reader::new(rules, space)?;
        let moves = reader.translator.scan_moves(&true.into())?;
        let obstacles = reader.obstacles()?;
        obstacles.refusal.map_or(Ok(()), Err)?;
        let [LongYield { guard, next, name }] = &moves[..] else {
            return Err(Stop::declined("the moves on many items are of more than one kind"));
        };
        let (mut summary, [mut guard]) = reader.gather([guard])?;
        if summary.period() > 1 {
            return Err(Stop::declined("a move on many items depends on their places"));
        }
        let mut allowed = space.widen(&at_least(space, least, &[item()])?, &[item(), choice()])?;
        for fold in 0..summary.folds.len() {
            let zero = space.number(total(fold), 0)?;
            let can_cancel =
                matches!(summary.folds[fold].monoid, Monoid::Xor | Monoid::Cycle { from: 0, .. });
            if !can_cancel && space.minus(&guard, &zero)?.is_empty() {
                allowed = space
                    .and(&allowed, &space.fix(&summary.folds[fold].terms[0], &[TERM], &[0])?)?;
                guard = space.exists(&guard, total(fold))?;
            }
        }
        let needed: Vec<_> =
            (0..summary.folds.len()).filter(|&it| guard.vars().contains(&total(it))).collect();
        let pairs: Vec<_> =
            (0..).zip(&needed).map(|(new, &old)| (total(old), total(new))).collect();
        summary.folds = needed.iter().map(|&old| summary.folds[old].clone()).collect();
        let guard = renamed(space, &guard, &pairs)?;
        let next = Members::read(&mut reader, next)?;
        let label = name.as_ref().and_then(|name| name.only()?.as_sequence());
        let label = match label.map(|label| Members::read(&mut reader, label)) {
            Some(Err(limit @ Stop::Limit(_))) => return Err(limit),
            label => label.and_then(Result::ok),
        };
        let game = Self { allowed, summary, guard, next, label };
        game.require_an_end(least, space)?;
        Ok(game)
    }

    fn require_an_end(&self, least: u8, space: Space) -> Attempt<()> {
        let (old, new) = (Linear::from(item()), Linear::from(TERM).offset(-1));
        let is_new = |test: Formula| {
            space.exists(&space.and(&self.next.graph, &set_of(space, &test)?)?, TERM)
        };
        let is_within = new.equals(&(-1).into()).or(&Linear::from(i64::from(least)).at_most(&new));
        if !space.minus(&self.allowed, &is_new(is_within.and(&new.at_most(&old)))?)?.is_empty() {
            return Err(Stop::declined(format!("an item may grow, or fall below {least}")));
        }
        let idle =
            self.summary.reach(space, &space.and(&self.allowed, &is_new(new.equals(&old))?)?)?;
        if meets(space, &idle, &self.guard)? { Err(may_not_end()) } else { Ok(()) }
    }

    pub fn judge(&self, space: Space, candidate: &Candidate) -> Attempt<Strategy> {
        if candidate.summary.period() > 1 {
            return Err(wrong());
        }
        if meets(space, &self.allowed, &space.fix(&self.next.graph, &[TERM], &[0])?)? {
            candidate.require_right_when_empty(space)?;
            if meets(space, &self.summary.zero(space)?, &self.guard)? {
                return Err(may_not_end());
            }
        }
        let new_item = set_of(space, &Linear::from(Var::SPARE).offset(1).equals(&TERM.into()))?;
        let new_item = space.exists(&space.and(&self.next.graph, &new_item)?, TERM)?;
        let dropped = space.and(&self.next.graph, &space.number(TERM, 0)?)?;
        let mut after = Summary::default();
        for fold in &candidate.summary.folds {
            let term =
                space.and(&new_item, &renamed(space, &fold.terms[0], &[(item(), Var::SPARE)])?)?;
            let term = space.or(&space.exists(&term, Var::SPARE)?, &dropped)?;
            after.folds.push(Fold::new(space, fold.monoid, vec![term])?);
        }
        let mut summary = candidate.summary.clone();
        let [guard] = summary.absorb(space, &self.summary, [&self.guard])?;
        let [arrives] = summary.absorb(space, &after, [&candidate.goal])?;
        let joint = Joint { space, game: self, candidate, summary, guard, arrives, after };
        match joint.by_subsets()? {
            Some(strategy) => Ok(strategy),
            None => joint.by_countdown(),
        }
    }

    /// The position must be a win that `result` has not ended.
    pub fn winning_moves(
        &self,
        space: Space,
        strategy: &Strategy,
        items: &[u64],
        most: usize,
    ) -> Attempt<WinningMoves> {
        let (mut nexts, mut labels, mut is_unique) = (Vec::new(), Vec::new(), Vec::new());
        for option in &strategy.options {
            let lesser = set_of(space, &Linear::from(Var::SPARE).less_than(&choice().into()))?;
            let lesser = space.and(&renamed(space, option, &[(choice(), Var::SPARE)])?, &lesser)?;
            let least = space.minus(option, &without(space, &lesser, &[Var::SPARE])?)?;
            let function = |members: &Members| {
                Function::new(space, &space.and(&least, &members.graph)?, &[item()], TERM)
            };
            nexts.push(function(&self.next)?);
            labels.extend(self.label.as_ref().map(function).transpose()?);
            is_unique.push(space.minus(option, &least)?.is_empty());
        }
        let mut memory =
            space.work.budget().reserve(32 * items.len() as u64, "the list of winning moves")?;
        let mut found = WinningMoves { moves: Vec::new(), complete: strategy.subsets.is_some() };
        let mut seen = hashbrown::HashSet::new();
        let mut visit = |taken: &[usize]| -> Attempt<bool> {
            space.work.spend(8 * items.len())?;
            let next = self.next.of(&nexts, items, taken).ok_or_else(too_large)?;
            let name = self.label.as_ref().and_then(|label| label.of(&labels, items, taken));
            memory.resize(memory.bytes() + 4 * next.bytes() as u64)?;
            if seen.insert((name.clone(), next.clone())) {
                found.moves.push(WinningMove { name, parts: vec![vec![next]], again: false });
            }
            found.complete &= taken.iter().all(|&option| is_unique[option]);
            Ok(found.complete && found.moves.len() < most)
        };
        match &strategy.subsets {
            Some(subsets) => subsets.each_winning(items, &mut visit)?,
            None => drop(visit(&vec![0; items.len()])?),
        }
        if !found.complete && found.moves.len() < most {
            return Err(Stop::declined("the proof gives only one of them"));
        }
        found.complete &= found.moves.len() < most;
        Ok(found)
    }
}
