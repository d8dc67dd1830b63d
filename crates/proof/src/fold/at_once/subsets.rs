//! Judges a candidate whose joint summary is finite, by the subset construction.
//!
//! Choices that give the same terms are one option, and items with the same terms and options are of
//! one kind. A tuple leads to its own totals, and to the set of the joint totals of all its choices.
//! These states are finitely many, and each tells whether there is a move, and one to a loss.

use hashbrown::HashMap;
use winnable_core::{Attempt, Stop};

use super::super::function::Function;
use super::super::summary::too_large;
use super::super::summary::{Summary, TERM, Totals, at_least, has, item};
use super::{Joint, Strategy, wrong};
use crate::automaton::{Automaton, Space};
use crate::monoid::Monoid;

const MOST_PARTS: usize = 256;
const MOST_STATES: usize = 1 << 14;

pub(super) struct Subsets {
    summary: Summary,
    /// The terms of each option.
    options: Vec<Totals>,
    /// The options of each kind of item.
    kinds: Vec<Vec<usize>>,
    kind_of: Function,
    states: Vec<State>,
}

struct State {
    reached: Vec<Totals>,
    /// Those of them that are winning moves.
    winning: Vec<usize>,
    /// For each kind of item.
    next: Vec<usize>,
}

/// Splits a set by the value of each function. `None` if the parts are many.
fn partition(
    space: Space,
    set: &Automaton,
    functions: &[Automaton],
) -> Attempt<Option<Vec<(Automaton, Totals)>>> {
    let mut parts = vec![(set.clone(), Totals::new())];
    for function in functions {
        let mut finer = Vec::new();
        for (part, known) in &parts {
            let graph = space.and(part, function)?;
            let room = MOST_PARTS - finer.len();
            let (values, true) = space.members(&space.project(&graph, &[TERM])?, room)? else {
                return Ok(None);
            };
            for value in values {
                let known = known.iter().chain(&value).copied().collect();
                finer.push((space.fix(&graph, &[TERM], &value)?, known));
            }
        }
        parts = finer;
    }
    Ok(Some(parts))
}

impl Joint<'_> {
    /// `None` if the summary is not finite.
    pub(super) fn by_subsets(&self) -> Attempt<Option<Strategy>> {
        let Self { space, candidate, summary, .. } = self;
        let (space, own) = (*space, candidate.summary.folds.len());
        let mut terms: Vec<_> = summary.folds.iter().map(|fold| fold.terms[0].clone()).collect();
        if summary.folds.iter().any(|fold| fold.monoid == Monoid::Sum) {
            return Ok(None);
        }
        let Some(options) = partition(space, &self.game.allowed, &terms)? else { return Ok(None) };
        terms.truncate(own);
        for (option, _) in &options {
            let has_it = super::Fold::any(space, &space.project(option, &[item()])?)?;
            terms.extend(has_it.terms);
        }
        let Some(parts) = partition(
            space,
            &space.widen(&at_least(space, candidate.least, &[item()])?, &[item()])?,
            &terms,
        )?
        else {
            return Ok(None);
        };
        let mut kind_of = space.constant(&[], false)?;
        for (kind, (items, _)) in (0..).zip(&parts) {
            kind_of = space.or(&kind_of, &space.and(items, &space.number(TERM, kind)?)?)?;
        }
        let options_of =
            |values: &[u64]| (0..options.len()).filter(|it| values[own + it] == 1).collect();
        let mut subsets = Subsets {
            summary: summary.clone(),
            options: options.iter().map(|option| option.1.clone()).collect(),
            kinds: parts.iter().map(|part| options_of(&part.1)).collect(),
            kind_of: Function::new(space, &kind_of, &[item()], TERM)?,
            states: Vec::new(),
        };
        self.explore(&mut subsets, &parts.iter().map(|part| &part.1[..own]).collect::<Vec<_>>())?;
        let options = options.into_iter().map(|option| option.0).collect();
        Ok(Some(Strategy { options, subsets: Some(subsets) }))
    }

    /// `terms` are the candidate's, for each kind of item.
    fn explore(&self, subsets: &mut Subsets, terms: &[&[u64]]) -> Attempt<()> {
        let Self { space, candidate, summary, .. } = self;
        let zero = |summary: &Summary| Totals::from_elem(0, summary.folds.len());
        // The empty tuple is a state of its own, and is not judged here.
        let mut found = vec![(zero(&candidate.summary), vec![zero(summary)])];
        let (mut numbers, mut memory) =
            (HashMap::new(), space.work.budget().reservation("the sets of totals"));
        while let Some((own, reached)) = found.get(subsets.states.len()).cloned() {
            if found.len() > MOST_STATES {
                return Err(Stop::declined("the items add up to too many sets of totals"));
            }
            let moves: Vec<_> =
                (0..reached.len()).filter(|&it| has(&self.guard, &reached[it])).collect();
            let winning: Vec<_> =
                moves.iter().copied().filter(|&it| has(&self.arrives, &reached[it])).collect();
            let wins = !winning.is_empty() || (moves.is_empty() && candidate.is_misere);
            let is_judged = !subsets.states.is_empty() && !has(&candidate.ended, &own);
            if is_judged && wins == has(&candidate.goal, &own) {
                return Err(wrong());
            }
            let mut next = Vec::new();
            for (options, terms) in subsets.kinds.iter().zip(terms) {
                space.work.spend(16 * (1 + reached.len() * options.len()))?;
                let sums = reached.iter().flat_map(|totals| {
                    options.iter().map(|&option| summary.combine(totals, &subsets.options[option]))
                });
                let mut sums = sums.collect::<Option<Vec<_>>>().ok_or_else(too_large)?;
                sums.sort_unstable();
                sums.dedup();
                let own = candidate.summary.combine(&own, terms).ok_or_else(too_large)?;
                let (known, bytes) = (found.len(), 3 * size_of_val(&sums[..]) as u64);
                next.push(*numbers.entry((own, sums)).or_insert_with_key(|state| {
                    found.push(state.clone());
                    known
                }));
                memory.resize(memory.bytes() + if found.len() > known { bytes } else { 0 })?;
            }
            subsets.states.push(State { reached, winning, next });
        }
        Ok(())
    }
}

impl Subsets {
    /// Visits the option of each item, for each winning move, for as long as `visit` says so.
    pub fn each_winning(
        &self,
        items: &[u64],
        visit: &mut dyn FnMut(&[usize]) -> Attempt<bool>,
    ) -> Attempt<()> {
        let kinds = items.iter().map(|&item| self.kind_of.at(&[item]).map(|kind| kind as usize));
        let kinds = kinds.collect::<Option<Vec<_>>>().ok_or_else(too_large)?;
        let mut states = vec![&self.states[0]];
        kinds
            .iter()
            .for_each(|&kind| states.push(&self.states[states[states.len() - 1].next[kind]]));
        let (last, mut taken) = (states[items.len()], vec![0; items.len()]);
        // Back from the end: how many items are left, what they must add up to, and the next way to try.
        let mut stack: Vec<_> =
            last.winning.iter().map(|&it| (items.len(), &last.reached[it], 0)).collect();
        while let Some((left, wanted, untried)) = stack.pop() {
            let Some(index) = left.checked_sub(1) else {
                if visit(&taken)? {
                    continue;
                } else {
                    break;
                };
            };
            let (before, options) = (&states[index].reached, &self.kinds[kinds[index]]);
            let way = |way: usize| (&before[way / options.len()], options[way % options.len()]);
            let adds_up = |&it: &usize| {
                self.summary.combine(way(it).0, &self.options[way(it).1]).as_ref() == Some(wanted)
            };
            if let Some(found) = (untried..before.len() * options.len()).find(adds_up) {
                taken[index] = way(found).1;
                stack.extend([(left, wanted, found + 1), (index, way(found).0, 0)]);
            }
        }
        Ok(())
    }
}
