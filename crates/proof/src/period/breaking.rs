//! Decides from the rules that all large heaps have the moves of a take-and-break game.
//!
//! The moves of two large heaps suggest which. The automata then decide that, from some heap on, the
//! rules give just those moves, in whatever order and however often.

use winnable_core::{Attempt, Breaking, Budget, Split, Stop};
use winnable_rules::LoadedRules;

use super::hypothesis::{Reader, at_least};
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// The heaps before the moves settle are searched, which takes quadratic time.
const LATEST_SETTLING: usize = 1 << 14;
const SAMPLE: usize = 1 << 16;
const MOST_KINDS: usize = 256;

/// The moves, and the heap from which they hold. They take heap 0 to have the value 0. Every move
/// of any heap leaves smaller heaps of 0 or more, and the rules cannot fail.
pub fn read_breaking(rules: &LoadedRules, budget: &Budget) -> Attempt<(Breaking, usize)> {
    let mut reader = Reader::new(rules, budget)?;
    let (heap, [taken, smaller, gap]) =
        (reader.rules.heap, [(); 3].map(|()| reader.rules.variable()));
    let [n, t, a] = [heap, taken, smaller].map(Linear::from);
    let (mut shrinks, mut splits, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..reader.rules.moves.len() {
        reader.require_descent(index)?;
        let step = &reader.rules.moves[index];
        let made = |leaves: Formula| {
            (reader.rules.for_some_round(index, step.guard.and(&leaves)), step.place.clone())
        };
        match &step.parts[..] {
            [x] => shrinks.push(made(x.plus(&t).equals(&n))),
            [x, y] => {
                let is_smaller = |x: &Linear, y| x.equals(&a).and(&x.at_most(y));
                let has_smaller = is_smaller(x, y).or(&is_smaller(y, x));
                splits.push(made(x.plus(y).plus(&t).equals(&n).and(&has_smaller)));
                // No amount taken describes parts that add up to more than the heap.
                others.push(made(n.less_than(&x.plus(y))));
            }
            _ => others.push(made(true.into())),
        }
    }
    let any = |moves: &[(Formula, _)]| Formula::any(moves.iter().map(|(made, _)| made.clone()));
    let is_sample = at_least(heap, SAMPLE).and(&at_least(heap, SAMPLE + 2).negated());
    let is = |taken: usize| t.equals(&(taken as i64).into());

    let (mut moves, mut modelled) = (Breaking::default(), [Vec::new(), Vec::new(), Vec::new()]);
    for count in values(&mut reader, &is_sample.and(&any(&shrinks)), taken, MOST_KINDS)? {
        moves.shrinks.push(count);
        modelled[0].push(is(count));
    }
    let sampled = is_sample.and(&any(&splits));
    let apart = a.times(2).plus(&t).plus(&gap.into()).equals(&n);
    for count in values(&mut reader, &sampled, taken, MOST_KINDS)? {
        let made = Formula::all([sampled.clone(), is(count), apart.clone()]);
        let (least, gap) =
            (values(&mut reader, &made, smaller, 1)?[0], values(&mut reader, &made, gap, 1)?[0]);
        let fits = a.times(2).offset((count + gap) as i128).at_most(&n);
        modelled[1].push(Formula::all([is(count), at_least(smaller, least), fits]));
        moves.shrinks.extend((least == 0).then_some(count));
        moves.splits.push(Split { taken: count, least: least.max(1), gap });
    }
    moves.shrinks.sort_unstable();
    moves.shrinks.dedup();

    let longest = moves.splits.iter().map(|split| split.taken + 2 * split.least + split.gap);
    let mut settled = longest.chain(moves.shrinks.iter().copied()).fold(0, usize::max) + 1;
    for (written, modelled) in [shrinks, splits, others].iter().zip(modelled) {
        let (made, modelled) = (any(written), Formula::any(modelled));
        let differs = made.and(&modelled.negated()).or(&modelled.and(&made.negated()));
        settled = settled.max(reader.bound(&differs, &[heap])?.unwrap_or(usize::MAX));
        if settled > LATEST_SETTLING {
            let unfit = Stop::declined(
                "large heaps do not all take the same few amounts, and leave one heap or any two of some least size and difference",
            );
            return Err(written
                .first()
                .into_iter()
                .fold(unfit, |unfit, (_, place)| unfit.at(place.clone())));
        }
    }
    Ok((moves, settled))
}

/// The least `most` values that a variable has where the formula holds.
fn values(reader: &mut Reader, formula: &Formula, var: Var, most: usize) -> Attempt<Vec<usize>> {
    let mut values: Vec<usize> = Vec::new();
    while values.len() < most {
        let next = values.last().map_or(0, |last| last + 1);
        // The bound is never trivial, so that the automaton has the variable.
        let is_next = at_least(var, next).and(&at_least(var, 2 * SAMPLE).negated());
        let Some(found) = reader.rules.least(&formula.and(&is_next), &[var])? else { break };
        values.push(found[0] as usize);
    }
    Ok(values)
}
