//! Judges a candidate where each move rewrites a few neighbouring items.
//!
//! Call the positions that the candidate says are lost its *goal*; for Grundy values there is a goal
//! for each value. Two things are decided:
//!
//! 1. Whatever the totals of the other items, no move leads from the goal to the goal.
//! 2. Call an item *stuck at S* if, in some tuple whose totals are S, none of the moves that are put
//!    down to it reaches the goal. Then no S that must have such a move is the totals of a tuple of
//!    items that are all stuck at S.
//!
//! Both take in more contexts than can occur, never fewer. Play ends, so by induction the candidate
//! is right. This is Bouton's argument for Nim (1901), with automata to go through the cases.

use winnable_core::{Attempt, Stop};

use super::candidate::Candidate;
use super::summary::{
    Class, Summary, at_least, grand_total, item, meets, renamed, set_of, total, without,
};
use super::windows::{Frame, Group, Windows};
use crate::automaton::{Automaton, Space};
use crate::linear::{Linear, Var};

/// Whether some item so far may have a move.
fn is_live() -> Var {
    Var::SPARE
}

/// What is needed to find the moves to the goal.
pub(super) struct Strategy {
    pub goal: Automaton,
    /// For each remainder of the length, each group, and each remainder of the window's first index:
    /// the totals of the other items, and the window, where it has a move to the goal.
    pub good: Vec<Vec<Vec<Automaton>>>,
}

/// What one group says of the item at its centre.
struct Verdict {
    /// Over the item, the grand totals and the worth.
    stuck: Automaton,
    live: Automaton,
    dead: Automaton,
}

struct Judge<'a> {
    space: Space<'a>,
    windows: &'a Windows,
    summary: &'a Summary,
    /// The remainder of the length.
    length: usize,
    /// What an item may be.
    items: Automaton,
    /// For each group, and each remainder of the centre's index.
    verdicts: Vec<Vec<Verdict>>,
}

fn wrong(what: &str) -> Stop {
    Stop::declined(format!("no formula was found for every length: {what}"))
}

pub(super) fn judge(space: Space, windows: &Windows, candidate: &Candidate) -> Attempt<Strategy> {
    let Candidate { summary, goal, ended, .. } = candidate;
    let keeps_indices =
        windows.keeps_order() && windows.rewrites().all(|(it, width)| it.outputs.len() == width);
    if summary.period() > 1 && !keeps_indices {
        return Err(wrong("a move changes the indices of other items"));
    }
    // Items that have no move may be dropped, which only `result` could notice.
    let drops_matter = !windows.keeps_order() && (!ended.is_empty() || candidate.least > 0);
    if drops_matter || windows.rewrites().any(|(it, _)| it.outputs.is_empty()) {
        candidate.require_right_when_empty(space)?;
    }
    if drops_matter {
        let any = space.constant(&[item()], true)?;
        let mut dead = any.clone();
        for (rewrite, _) in windows.rewrites() {
            dead = space.minus(&dead, &space.project(&rewrite.relation, &[item()])?)?;
        }
        let changes =
            space.differ(goal, &summary.pull(space, goal, Class::default(), &[item()])?)?;
        let others = space.or(&summary.zero(space)?, &summary.reach(space, &any)?)?;
        if meets(space, &space.and(&changes, &dead)?, &others)? {
            return Err(wrong("it counts items that a move may drop"));
        }
    }
    let mut good = Vec::new();
    for length in 0..summary.period() {
        let items = at_least(space, candidate.least, &[item()])?;
        let mut judge = Judge { space, windows, summary, length, items, verdicts: Vec::new() };
        good.push(judge.forbid_moves_within_goal(candidate)?);
        judge.require_moves_to_goal(candidate)?;
    }
    Ok(Strategy { goal: goal.clone(), good })
}

impl Judge<'_> {
    fn class(&self, index: usize) -> Class {
        Class { index, length: self.length }
    }

    /// The totals and the grand totals, fold by fold.
    fn pairs(&self) -> Vec<(Var, Var)> {
        (0..self.summary.folds.len()).map(|fold| (total(fold), grand_total(fold))).collect()
    }

    fn add_any(&self, set: &Automaton, class: Class) -> Attempt<Automaton> {
        self.summary.push_any(self.space, &self.space.and(set, &self.items)?, class)
    }

    /// The totals of the items around a frame that starts in this class, given those before such a class.
    fn contexts(&self, frame: Frame, before: &Automaton, first: Class) -> Attempt<Automaton> {
        let (space, summary, next) = (self.space, self.summary, first.after(frame.width));
        if (frame.at_start && first.index != 0)
            || (frame.at_end && next.index % summary.period() != self.length)
        {
            return space.constant(&[], false);
        }
        let before = if frame.at_start { summary.zero(space)? } else { before.clone() };
        if frame.at_end {
            return Ok(before);
        }
        let all = summary.closure(space, before, next, |set, class| self.add_any(set, class))?;
        Ok(all[self.length].clone())
    }

    fn forbid_moves_within_goal(&mut self, candidate: &Candidate) -> Attempt<Vec<Vec<Automaton>>> {
        let Self { space, windows, summary, .. } = *self;
        let add_any = |set: &Automaton, class| self.add_any(set, class);
        let before = summary.closure(space, summary.zero(space)?, self.class(0), add_any)?;
        let (playing, mut all) = (space.minus(&candidate.goal, &candidate.ended)?, Vec::new());
        for Group { frame, centre, rewrites } in &windows.groups {
            let tracks = Var::tracks(windows.frames[*frame].width);
            let (mut goods, mut verdicts) = (Vec::new(), Vec::new());
            for (first, before) in before.iter().enumerate() {
                let class = self.class(first);
                let others = &self.contexts(windows.frames[*frame], before, class)?;
                let [mut good, mut moves] =
                    [space.constant(&tracks, false)?, space.constant(&tracks, false)?];
                for rewrite in rewrites {
                    let arrives = summary.pull(space, &candidate.goal, class, &rewrite.outputs)?;
                    let new: Vec<_> =
                        rewrite.outputs.iter().copied().filter(|it| !tracks.contains(it)).collect();
                    good = space.or(
                        &good,
                        &without(space, &space.and(&rewrite.relation, &arrives)?, &new)?,
                    )?;
                    moves = space.or(&moves, &without(space, &rewrite.relation, &new)?)?;
                }
                let leaves = space.and(others, &summary.pull(space, &playing, class, &tracks)?)?;
                if meets(space, &leaves, &good)? {
                    return Err(wrong("a move keeps the value"));
                }
                let of_centre = |set: &Automaton| {
                    let neighbours: Vec<_> =
                        tracks.iter().copied().filter(|&it| it != tracks[*centre]).collect();
                    let pairs = [&self.pairs()[..], &[(tracks[*centre], item())]].concat();
                    let set = space.and(set, &at_least(space, candidate.least, &tracks)?)?;
                    renamed(space, &without(space, &set, &neighbours)?, &pairs)
                };
                let stuck = of_centre(&summary.push(
                    space,
                    &space.minus(others, &good)?,
                    class,
                    &tracks,
                )?)?;
                verdicts.push(Verdict {
                    stuck,
                    live: of_centre(&moves)?,
                    dead: of_centre(&space.not(&moves)?)?,
                });
                goods.push(good);
            }
            verdicts.rotate_right(centre % summary.period());
            self.verdicts.push(verdicts);
            all.push(goods);
        }
        Ok(all)
    }

    fn require_moves_to_goal(&self, candidate: &Candidate) -> Attempt<()> {
        let space = self.space;
        let zero = self.summary.zero(space)?;
        let owes = renamed(space, &candidate.owes_a_move, &self.pairs())?;
        let mut start = space.and(&zero, &owes)?;
        if candidate.is_misere {
            start = space.and(&start, &space.number(is_live(), 0)?)?;
        }
        let mut stuck = self.tuples(&start, &|set, verdict, class| {
            let add = |set: &Automaton| {
                self.summary.push_any(space, &space.and(set, &verdict.stuck)?, class)
            };
            if !candidate.is_misere {
                return add(set);
            }
            let live = add(&space.and(&space.exists(set, is_live())?, &verdict.live)?)?;
            let live = space.and(&live, &space.number(is_live(), 1)?)?;
            space.or(&live, &add(&space.and(set, &verdict.dead)?)?)
        })?;
        for (sum, whole) in self.pairs() {
            let agrees = set_of(space, &Linear::from(sum).equals(&whole.into()))?;
            stuck = space.exists(&space.and(&stuck, &agrees)?, sum)?;
        }
        if meets(space, &stuck, &space.number(is_live(), 1)?)? {
            return Err(wrong("a winning move may be missing"));
        }
        if candidate.is_misere {
            let over = self.tuples(&zero, &|set, verdict, class| {
                self.summary.push_any(space, &space.and(set, &verdict.dead)?, class)
            })?;
            if meets(space, &space.minus(&over, &candidate.ended)?, &candidate.goal)? {
                return Err(wrong("a position with no move is said to lose"));
            }
        }
        Ok(())
    }

    /// What all the groups say of the item at this index of a tuple, if it is of this class.
    fn verdict(&self, index: usize, length: usize, class: Class) -> Attempt<Verdict> {
        let space = self.space;
        let [all, none] = [self.items.clone(), space.constant(&[], false)?];
        let mut verdict = Verdict { stuck: all.clone(), live: none, dead: all };
        for (group, own) in self.windows.groups.iter().zip(&self.verdicts) {
            let start = index.checked_sub(group.centre);
            if start.is_some_and(|start| self.windows.frames[group.frame].fits(start, length)) {
                let own = &own[class.index % own.len()];
                verdict = Verdict {
                    stuck: space.and(&verdict.stuck, &own.stuck)?,
                    live: space.or(&verdict.live, &own.live)?,
                    dead: space.and(&verdict.dead, &own.dead)?,
                };
            }
        }
        Ok(verdict)
    }

    /// All that a set becomes by one step for each item of a tuple that is not empty.
    fn tuples(
        &self,
        start: &Automaton,
        step: &dyn Fn(&Automaton, &Verdict, Class) -> Attempt<Automaton>,
    ) -> Attempt<Automaton> {
        let (space, period) = (self.space, self.summary.period());
        let (head, tail) = self.windows.margins();
        let run = |set: &Automaton, indices: std::ops::Range<usize>, length, first: Class| {
            (0..).zip(indices).try_fold(set.clone(), |set, (offset, index)| {
                step(&set, &self.verdict(index, length, first.after(offset))?, first.after(offset))
            })
        };
        // The middle item of this length stands for one or more.
        let long = head + 1 + tail;
        let begun = run(start, 0..head + 1, long, self.class(0))?;
        let middle = |set: &Automaton, class| run(set, head..head + 1, long, class);
        let middles = self.summary.closure(space, begun, self.class(head + 1), middle)?;
        let first = (self.length + tail * (period - 1)) % period;
        let mut all = run(&middles[first], head + 1..long, long, self.class(first))?;
        for short in (1..long).filter(|short| short % period == self.length) {
            all = space.or(&all, &run(start, 0..short, short, self.class(0))?)?;
        }
        Ok(all)
    }
}
