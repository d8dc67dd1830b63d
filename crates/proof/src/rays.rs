//! Decides from the rules that the moves are those of a piece that slides towards a corner.
//!
//! The moves of one position suggest the rays. The automata then decide that every position has just
//! the moves along those rays that leave no int negative, or the same up to the order of its ints.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use winnable_core::{Attempt, Budget, Outcome, Player, Stop};
use winnable_rules::{Datum, LoadedRules, MoveLister, Position};

use crate::automaton::{Numeration, Space};
use crate::game::Mode;
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::Translator;
use crate::work::Work;

/// The sampled position's ints are twice this far apart, so a shorter move keeps their order.
const NEAR: i64 = 32;
const MOST_SAMPLED: usize = 1 << 12;
const MOST_RAYS: usize = 32;

/// The moves that subtract `offset + t * direction` for any `t >= 0`. Neither has a negative item.
/// With a direction of zeros it is one move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ray {
    pub offset: Vec<i64>,
    pub direction: Vec<i64>,
}

/// What has been decided, for positions whose ints are 0 or more.
#[derive(Clone, Debug)]
pub struct Rays {
    pub rays: Vec<Ray>,
    /// Whether the rules may reorder the ints. The rays are then the same in every order.
    pub reorders: bool,
    /// Whether it holds only for positions whose ints are in increasing order.
    pub needs_order: bool,
    /// Whether a player with no move wins.
    pub is_misere: bool,
}

/// Rays that give the moves of one position.
pub struct RayGuess {
    plain: Option<Vec<Ray>>,
    /// Those that give them up to the order of their ints.
    reordered: Option<Vec<Ray>>,
    mode: Mode,
}

impl Ray {
    /// Whether it takes any amount from this one int.
    pub fn is_axis(&self, axis: usize) -> bool {
        let mut items = self.direction.iter().enumerate();
        self.offset == self.direction && items.all(|(at, &item)| item == i64::from(at == axis))
    }

    /// What its moves subtract, while that is no more than `most`.
    fn steps(&self, most: &[i64]) -> impl Iterator<Item = Vec<i64>> {
        let next =
            |step: &Vec<i64>| Some(combine(step, 1, &self.direction)).filter(|next| next != step);
        std::iter::successors(Some(self.offset.clone()), next)
            .take_while(move |step| step.iter().zip(most).all(|(a, b)| a <= b))
    }
}

impl RayGuess {
    /// For positions laid out as these fields are.
    pub fn new(rules: &LoadedRules, fields: &[Datum], budget: &Budget) -> Attempt<Self> {
        let (mode, form) = (Mode::naturals(fields), rules.form);
        let unfit =
            || Stop::declined("the moves are not those along a few rays, one of which is an axis");
        let ints = mode.tracks().len();
        if !(2..=4).contains(&ints) || form.sided || form.scoring || form.splits || form.again {
            return Err(Stop::declined(
                "it needs an impartial game of two to four ints, without scores",
            ));
        }
        let point: Vec<u64> = (1..=ints as u64).map(|at| 2 * NEAR as u64 * at).collect();
        let position =
            Position { turn: Player::First, fields: mode.position(&point).ok_or_else(unfit)? };
        let mut targets = Vec::new();
        MoveLister::new(rules, budget)?.moves(&position, 0, |choice| {
            targets.push(mode.point(Player::First, &choice.parts[0].fields));
            Ok(if targets.len() < MOST_SAMPLED {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        let signed = |point: &[u64]| point.iter().map(|&int| int as i64).collect::<Vec<_>>();
        let targets = targets.iter().map(|target| target.as_deref().map(signed));
        let (from, targets) =
            (signed(&point), targets.collect::<Option<Vec<_>>>().ok_or_else(unfit)?);
        let [plain, reordered] = [false, true].map(|reorders| fit(&from, &targets, reorders));
        (plain.is_some() || reordered.is_some())
            .then_some(Self { plain, reordered, mode })
            .ok_or_else(unfit)
    }

    pub fn decide(&self, rules: &LoadedRules, budget: &Budget) -> Attempt<Rays> {
        let mut refusal = None;
        for (rays, order) in [
            (&self.plain, (false, false)),
            (&self.reordered, (true, false)),
            (&self.reordered, (true, true)),
        ] {
            match rays.as_ref().map(|rays| self.decide_for(rules, rays, order, budget)) {
                Some(Err(declined @ Stop::Declined(_))) => _ = refusal.get_or_insert(declined),
                Some(decided) => return decided,
                None => {}
            }
        }
        Err(refusal.expect("there is a guess"))
    }

    fn decide_for(
        &self,
        rules: &LoadedRules,
        rays: &[Ray],
        (reorders, needs_order): (bool, bool),
        budget: &Budget,
    ) -> Attempt<Rays> {
        let (work, tracks) = (Work::new(budget), self.mode.tracks());
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let mut translator = Translator::new(rules, space)?;
        let reading = translator.read_rules(Player::First, &self.mode.fields(&tracks))?;
        let from: Vec<Linear> = tracks.iter().map(|&var| var.into()).collect();
        let to: Vec<Linear> = (0..tracks.len()).map(|at| Var::next_track(at).into()).collect();
        let (domain, round) =
            (if needs_order { is_sorted(&from) } else { true.into() }, translator.logic.variable());
        let mut can =
            |formula: &Formula| translator.logic.is_satisfiable(space, &domain.and(formula));
        let place = |span| rules.program.place(span);
        for obstacle in reading.obstacles {
            if can(&obstacle.guard)? {
                return Err(obstacle.refusal.into());
            }
        }
        let leads = |ints: &[Linear], reorders: bool| {
            let orders = if reorders { orders(ints) } else { vec![ints.to_vec()] };
            let is_target =
                |ints: Vec<Linear>| Formula::all(ints.iter().zip(&to).map(|(a, b)| a.equals(b)));
            Formula::any(orders.into_iter().map(is_target)).and(&if reorders {
                is_sorted(&to)
            } else {
                true.into()
            })
        };
        let slides = |ray: &Ray| {
            let moved = |at: usize| {
                from[at]
                    .offset((-ray.offset[at]).into())
                    .minus(&Linear::from(round).times(ray.direction[at].into()))
            };
            leads(&(0..from.len()).map(moved).collect::<Vec<_>>(), reorders).for_some(round)
        };
        let (modelled, mut written) = (Formula::any(rays.iter().map(slides)), Vec::new());
        for yielded in reading.moves {
            let stray = || Stop::declined("this move can leave the rays").at(place(yielded.span));
            let ints = self.mode.ints_of(&yielded.parts[0]).ok_or_else(stray)?;
            let is_unsorted = reorders && can(&yielded.guard.and(&is_sorted(&ints).negated()))?;
            let is_negative = Formula::any(ints.iter().map(|int| int.less_than(&0.into())));
            let made = yielded.guard.and(&leads(&ints, is_unsorted));
            let made = yielded.rounds.iter().fold(made, |made, &round| made.for_some(round));
            if (is_unsorted && needs_order)
                || can(&yielded.guard.and(&is_negative))?
                || can(&made.and(&modelled.negated()))?
            {
                return Err(stray());
            }
            written.push(made);
        }
        if can(&modelled.and(&Formula::any(written).negated()))? {
            return Err(Stop::declined("some moves along the rays are not allowed"));
        }

        // By now play can be over only where no ray has room.
        let has_room = |ray: &Ray| {
            Formula::all(
                from.iter().zip(&ray.offset).map(|(int, &by)| Linear::from(by).at_most(int)),
            )
        };
        let is_stuck = Formula::any(rays.iter().map(has_room)).negated();
        let ended = Formula::any(reading.endings.iter().map(|ending| ending.0.clone()));
        let mut outcomes = Vec::new();
        for (guard, outcome) in
            reading.endings.into_iter().chain([(ended.negated(), rules.form.stuck())])
        {
            outcomes.extend(can(&guard.and(&is_stuck))?.then_some(outcome));
        }
        outcomes.dedup();
        let [outcome @ (Outcome::Win | Outcome::Loss)] = outcomes[..] else {
            return Err(Stop::declined("play does not always end in the same way"));
        };
        Ok(Rays { rays: rays.to_vec(), reorders, needs_order, is_misere: outcome == Outcome::Win })
    }
}

/// Rays that give just these moves, found from the short ones.
fn fit(from: &[i64], targets: &[Vec<i64>], reorders: bool) -> Option<Vec<Ray>> {
    let tidied = |mut ints: Vec<i64>| {
        if reorders {
            ints.sort_unstable();
        }
        ints
    };
    let (targets, near): (BTreeSet<_>, _) =
        (targets.iter().cloned().map(tidied).collect(), vec![NEAR - 1; from.len()]);
    let is_within = |step: &[i64], most| {
        step.iter().all(|item| (0..most).contains(item)) && step.iter().any(|&item| item > 0)
    };
    let steps = targets.iter().map(|target| combine(from, -1, target));
    let steps: BTreeSet<_> = steps.filter(|step| is_within(step, NEAR)).collect();
    let (mut left, mut rays) = (steps.clone(), BTreeSet::new());
    while let Some(offset) = left.iter().min_by_key(|step| step.iter().sum::<i64>()).cloned() {
        let ray = |direction| Ray { offset: offset.clone(), direction };
        let directions = steps
            .iter()
            .map(|step| combine(step, -1, &offset))
            .filter(|it| is_within(it, NEAR / 3));
        let whole = directions.map(ray).filter(|ray| {
            ray.steps(&near).count() > 2 && ray.steps(&near).all(|step| steps.contains(&step))
        });
        let ray = whole
            .min_by_key(|ray| ray.direction.iter().sum::<i64>())
            .unwrap_or_else(|| ray(vec![0; from.len()]));
        let pairs: Vec<_> = ray.offset.iter().copied().zip(ray.direction.iter().copied()).collect();
        for pairs in if reorders { orders(&pairs) } else { vec![pairs] } {
            let (offset, direction) = pairs.into_iter().unzip();
            let ray = Ray { offset, direction };
            ray.steps(&near).for_each(|step| _ = left.remove(&step));
            rays.insert(ray);
        }
        (rays.len() <= MOST_RAYS).then_some(())?;
    }
    let reached: BTreeSet<_> = rays
        .iter()
        .flat_map(|ray| ray.steps(from))
        .map(|step| tidied(combine(from, -1, &step)))
        .collect();
    let has_axis = (0..from.len()).any(|axis| rays.iter().any(|ray| ray.is_axis(axis)));
    (has_axis && reached == targets).then(|| rays.into_iter().collect())
}

/// `a + factor * b`.
fn combine(a: &[i64], factor: i64, b: &[i64]) -> Vec<i64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// Every permutation.
fn orders<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let Some((last, rest)) = items.split_last() else { return vec![Vec::new()] };
    let inserted = |order: Vec<T>| {
        (0..=order.len())
            .map(move |at| [&order[..at], std::slice::from_ref(last), &order[at..]].concat())
    };
    orders(rest).into_iter().flat_map(inserted).collect()
}

fn is_sorted(ints: &[Linear]) -> Formula {
    Formula::all(ints.windows(2).map(|pair| pair[0].at_most(&pair[1])))
}
