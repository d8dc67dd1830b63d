//! Loops whose number of rounds depends on the position.
//!
//! The body is run once, for a round `j` that is a new variable. Each value is supposed to stay the
//! same, to grow by a constant, or else to be lost. If the body takes the values supposed for round
//! `j` to those for the next, then by induction they are right; if not, less is supposed and it is
//! run again. The loop ends at the least round from which some path leaves it, and the body is run
//! once more, for that round, to see how. A loop that cannot be summed up so is unrolled.

use winnable_core::{Attempt, Refusal};
use winnable_rules::ir::{Label, Span, Stmt};
use winnable_rules::runtime::Tag;

use super::comparison::is_before;
use super::iteration::Sink;
use super::logarithm::{Logarithm, stride};
use super::path::{Path, Target};
use super::statement::Frame;
use super::{Case, Obstacle, Symbolic, Trace, Translator, untranslatable};
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// A range of constants with no more rounds than this is unrolled at once.
const SHORT: i128 = 8;

const MOST_UNROLLED: i64 = 4096;

/// How many of the unrolled rounds may depend on the position.
const MOST_UNCERTAIN: i64 = 100;

pub(super) enum Loop<'l, 'a> {
    Range { start: Linear, stop: Option<Linear>, step: i64, sink: &'l Sink<'a> },
    While { frame: &'l Frame<'a>, label: Label, body: &'a [Stmt] },
}

impl Loop<'_, '_> {
    /// Whether its rounds may go by the powers of a base, with its item as their exponent.
    fn may_scale(&self) -> bool {
        let is_small =
            |end: &Linear| end.as_constant().is_some_and(|end| end <= MOST_UNROLLED.into());
        match self {
            Self::Range { start, stop, step, .. } => {
                *step == 1
                    && matches!(start.as_constant(), Some(0..=SHORT))
                    && stop.iter().all(is_small)
            }
            Self::While { .. } => true,
        }
    }

    /// Whether there is an item for this round.
    fn has_round(&self, round: &Linear) -> Formula {
        match self {
            Self::Range { start, stop: Some(stop), step, .. } => {
                is_before(&start.plus(&round.times((*step).into())), stop, *step)
            }
            _ => true.into(),
        }
    }
}

/// How a value is supposed to change from round to round.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Same,
    Adds(i128),
    /// It starts as this constant, and is multiplied by the loop's ratio.
    Scales(i128),
    /// It is a list that is only appended to, and so is kept in the trace under this number.
    Grows(usize),
    Lost,
}

/// What is supposed of a loop.
struct LoopHypothesis {
    entry: Path,
    trends: Vec<Trend>,
    /// If a value is multiplied by this each time, rounds go by its powers and not by 0, 1, 2.
    ratio: Option<i128>,
}

impl LoopHypothesis {
    fn at(&self, round: &Linear) -> Path {
        let supposed = |(value, trend): (&Symbolic, &Trend)| match *trend {
            Trend::Same => Some(value.clone()),
            Trend::Adds(step) if self.ratio.is_none() => {
                value.map_ints(|first| first.plus(&round.times(step)))
            }
            Trend::Adds(1) => {
                let counter = Logarithm { base: self.ratio?, power: round.clone() };
                value
                    .map_ints(Linear::clone)?
                    .only()?
                    .as_constant()
                    .and_then(|first| counter.plus(first))
                    .map(Symbolic::from)
            }
            Trend::Scales(first) => Some(round.times(first).into()),
            Trend::Grows(list) => Some(Case::Appended(list).into()),
            _ => None,
        };
        let slots = self.entry.slots().zip(&self.trends).map(supposed);
        let mut variables: Vec<_> =
            slots.map(|value| value.unwrap_or_else(|| Case::Lost.into())).collect();
        let objects = variables.split_off(self.entry.variables.len());
        Path { condition: self.entry.condition.clone(), variables, objects }
    }

    /// Supposes less of each value that a round did not leave as expected. False if none.
    fn revise(
        &mut self,
        round: &Linear,
        after: &Path,
        may_scale: impl Fn(i128) -> bool,
        mut new_list: impl FnMut() -> usize,
    ) -> bool {
        let expected =
            self.at(&self.ratio.map_or_else(|| round.offset(1), |ratio| round.times(ratio)));
        let found = after.variables[..expected.variables.len()].iter().chain(&after.objects);
        let mut is_revised = false;
        for (slot, ((first, expected), found)) in
            self.entry.slots().zip(expected.slots()).zip(found).enumerate()
        {
            if expected == found || expected.only() == Some(&Case::Lost) {
                continue;
            }
            is_revised = true;
            let int = |value: &Symbolic| value.cases().first()?.1.as_linear();
            let change = int(first)
                .zip(int(found))
                .map(|(first, found)| (first.as_constant(), found.minus(&first)));
            self.trends[slot] = match (self.trends[slot], change) {
                (Trend::Same, _) if is_list(first) => Trend::Grows(new_list()),
                (Trend::Same, Some((_, change))) => change
                    .as_constant()
                    .filter(|_| change.is_modest())
                    .map_or(Trend::Lost, Trend::Adds),
                (Trend::Adds(step), Some((Some(start @ 1..), _)))
                    if matches!(first.only(), Some(Case::Known(_)))
                        && first.map_ints(Linear::clone).is_some()
                        && step % start == 0
                        && may_scale(step / start + 1)
                        && *self.ratio.get_or_insert(step / start + 1) == step / start + 1 =>
                {
                    Trend::Scales(start)
                }
                _ => Trend::Lost,
            };
        }
        is_revised
    }
}

/// Whether it is what a list of a known length holds.
fn is_list(contents: &Symbolic) -> bool {
    contents.cases().iter().all(|(_, case)| matches!(case, Case::Items(Tag::List, _)))
}

/// The lengths of a trace at some moment.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    yields: usize,
    obstacles: usize,
    exits: usize,
}

impl Trace {
    pub(super) fn mark(&self) -> Mark {
        Mark { yields: self.yields.len(), obstacles: self.obstacles.len(), exits: self.exits.len() }
    }

    pub(super) fn cut(&mut self, mark: Mark) -> Self {
        Self {
            yields: self.yields.split_off(mark.yields),
            obstacles: self.obstacles.split_off(mark.obstacles),
            exits: self.exits.split_off(mark.exits),
        }
    }

    fn append(&mut self, later: Self) {
        self.yields.extend(later.yields);
        self.obstacles.extend(later.obstacles);
        self.exits.extend(later.exits);
    }
}

impl<'a> Translator<'a> {
    pub(super) fn repeat(&mut self, looping: &Loop<'_, 'a>, span: Span) -> Attempt<()> {
        let (join_point, end) = (self.join_point(), Target::End(self.activation()));
        let is_short = looping.has_round(&Linear::default().offset(SHORT)).is_false();
        let is_constant = looping.has_round(&0.into()).as_constant().is_some();
        let (entry, mark) = (self.path.clone(), self.trace.mark());
        let result = if is_short && is_constant {
            self.unroll(looping, end)
        } else {
            self.sum_up_or_unroll(looping, end, span)
        };
        if result.is_err() {
            self.trace.cut(mark);
            (self.path, self.span) = (entry, span);
        }
        result?;
        self.join_at(join_point, end).map(drop)
    }

    /// A loop whose order is unknown, over an item for each value of some loop variables at which
    /// a guard holds. Each round starts from the same values, of which any that a round changes is
    /// lost unless it only grows, and none may leave the loop. Then the order makes no difference.
    pub(super) fn deliver_in_any_order(
        &mut self,
        items: &[(Formula, &[Var], &Symbolic)],
        sink: &Sink<'a>,
    ) -> Attempt<()> {
        let (entry, mark) = (self.path.clone(), self.trace.mark());
        let mut hypothesis =
            LoopHypothesis { trends: vec![Trend::Same; entry.slots().count()], entry, ratio: None };
        'attempt: loop {
            let before = hypothesis.at(&Linear::default());
            for (guard, rounds, item) in items {
                self.path = Path { condition: before.condition.and(guard), ..before.clone() };
                let yields = self.trace.yields.len();
                let delivered = self.deliver(sink, (*item).clone());
                if delivered.is_err() || self.trace.exits.len() > mark.exits {
                    self.trace.cut(mark);
                    self.path = hypothesis.entry;
                    return delivered.and(Err(untranslatable("the order of these items")));
                }
                for yielded in &mut self.trace.yields[yields..] {
                    yielded.rounds.splice(..0, rounds.iter().copied());
                }
                let after = self.path.clone();
                let after = after.variables[..before.variables.len()].iter().chain(&after.objects);
                let mut is_revised = false;
                for (trend, (before, after)) in
                    hypothesis.trends.iter_mut().zip(before.slots().zip(after))
                {
                    if *trend != Trend::Lost && before != after {
                        *trend = if is_list(before) {
                            Trend::Grows(self.activation())
                        } else {
                            Trend::Lost
                        };
                        is_revised = true;
                    }
                }
                if is_revised {
                    self.trace.cut(mark);
                    continue 'attempt;
                }
            }
            self.start_growing_lists(&hypothesis)?;
            self.path = before;
            return Ok(());
        }
    }

    fn sum_up_or_unroll(&mut self, looping: &Loop<'_, 'a>, end: Target, span: Span) -> Attempt<()> {
        let (entry, mark) = (self.path.clone(), self.trace.mark());
        self.open_loops += 1;
        let may_stop_early = self.sum_up(looping, end, span);
        self.open_loops -= 1;
        let may_stop_early = may_stop_early?;
        let guards =
            self.trace.obstacles[mark.obstacles..].iter().map(|obstacle| obstacle.guard.clone());
        if !self.logic.is_satisfiable(self.space, &Formula::any(guards))? {
            return Ok(());
        }
        let (summary, after) = (self.trace.cut(mark), std::mem::replace(&mut self.path, entry));
        let is_bounded =
            may_stop_early || !self.is_possible(&looping.has_round(&MOST_UNROLLED.into()))?;
        let unrolled = is_bounded.then(|| self.unroll(looping, end));
        let is_unrolled =
            unrolled.map(|result| self.absorb(result)).transpose()?.flatten().is_some();
        if !is_unrolled || self.is_too_long() {
            self.trace.cut(mark);
            self.trace.append(summary);
            self.path = after;
        }
        Ok(())
    }

    fn run_round(
        &mut self,
        looping: &Loop<'_, 'a>,
        (round, ratio): (&Linear, Option<i128>),
        end: Target,
    ) -> Attempt<()> {
        match looping {
            Loop::While { frame, label, body } => self.round(frame, *label, body),
            Loop::Range { start, stop, step, sink } => {
                let (has_round, item) = match ratio {
                    Some(base) => self.power_round(base, round, start, stop.as_ref())?,
                    None => (
                        looping.has_round(round),
                        Case::int(start.plus(&round.times((*step).into()))),
                    ),
                };
                let condition = self.path.condition.clone();
                self.path.condition = condition.and(&has_round.negated());
                self.jump(end, Symbolic::none());
                self.path.condition = condition.and(&has_round);
                if matches!(&item, Case::Int(form) if !form.is_modest()) && !self.path.has_ended() {
                    return Err(untranslatable("a range with constants past 64 bits"));
                }
                let result = self.deliver(sink, item.into());
                self.absorb(result).map(drop)
            }
        }
    }

    fn unroll(&mut self, looping: &Loop<'_, 'a>, end: Target) -> Attempt<()> {
        let mut uncertain = 0;
        for round in 0..=MOST_UNROLLED {
            let before = self.path.condition.clone();
            self.run_round(looping, (&round.into(), None), end)?;
            uncertain += i64::from(self.path.condition != before);
            if self.path.has_ended()
                || (self.path.condition != before && !self.is_possible(&true.into())?)
            {
                self.path.end();
                return Ok(());
            }
            if uncertain > MOST_UNCERTAIN {
                break;
            }
        }
        Err(untranslatable("a loop with so many rounds"))
    }

    /// Sends every path that leaves the loop on its way. Says whether the body can leave it.
    fn sum_up(&mut self, looping: &Loop<'_, 'a>, end: Target, span: Span) -> Attempt<bool> {
        let (round, mark) = (self.logic.variable(), self.trace.mark());
        let divisions = self.unknowns.divisions.len();
        let hypothesis = self.settle(looping, round, end)?;
        let mut summary = self.trace.cut(mark);
        summary.yields.iter_mut().for_each(|yielded| yielded.rounds.insert(0, round));
        self.start_growing_lists(&hypothesis)?;
        let exits = std::mem::take(&mut summary.exits);
        let may_stop_early = exits.iter().any(|exit| exit.target != end);
        let is_plain = hypothesis
            .trends
            .iter()
            .all(|trend| matches!(trend, Trend::Same | Trend::Grows(_) | Trend::Lost));
        if is_plain && !may_stop_early && matches!(looping, Loop::Range { stop: Some(_), .. }) {
            self.trace.append(summary);
            self.path = hypothesis.at(&round.into());
            return Ok(false);
        }

        let leaves = Formula::any(exits.into_iter().map(|exit| exit.path.condition));
        self.require_no_later_division(divisions, &leaves)?;
        let last = self.least(&leaves, round);
        let is_run = last.less_than(&round.into()).negated();
        summary.yields.iter_mut().for_each(|yielded| yielded.guard = yielded.guard.and(&is_run));
        summary
            .obstacles
            .iter_mut()
            .for_each(|obstacle| obstacle.guard = obstacle.guard.and(&is_run));
        self.trace.append(summary);
        self.path = hypothesis.at(&last);
        let refusal =
            Refusal { place: Some(self.place(span)), ..Refusal::fault("this loop never ends") };
        let guard = self.here().and(&leaves.for_some(round).negated());
        self.trace.obstacles.push(Obstacle { guard, refusal });

        // What the last round yields is counted already, but for the lists that it makes itself.
        let (yields, newest) = (self.trace.yields.len(), self.activation());
        self.run_round(looping, (&last, hypothesis.ratio), end)?;
        let again = self.trace.yields.split_off(yields);
        self.trace.yields.extend(again.into_iter().filter(|entry| entry.list > Some(newest)));
        self.path.end();
        Ok(may_stop_early)
    }

    /// Gives each list that grows the items that it had before the loop.
    fn start_growing_lists(&mut self, hypothesis: &LoopHypothesis) -> Attempt<()> {
        self.path = hypothesis.entry.clone();
        for (first, trend) in hypothesis.entry.slots().zip(&hypothesis.trends) {
            if let Trend::Grows(list) = *trend {
                first
                    .cases()
                    .iter()
                    .try_for_each(|(guard, items)| self.append_all(items, guard, Some(list)))?;
            }
        }
        Ok(())
    }

    /// Runs a round until what is supposed of it holds, and leaves that run's trace.
    fn settle(
        &mut self,
        looping: &Loop<'_, 'a>,
        round: Var,
        end: Target,
    ) -> Attempt<LoopHypothesis> {
        let (entry, mark) = (self.path.clone(), self.trace.mark());
        let mut hypothesis =
            LoopHypothesis { trends: vec![Trend::Same; entry.slots().count()], entry, ratio: None };
        let numeration = self.space.numeration;
        let stride = |ratio: i128| stride(numeration, ratio).filter(|_| looping.may_scale());
        loop {
            self.path = hypothesis.at(&round.into());
            if let Some(stride) = hypothesis.ratio.and_then(stride) {
                self.path.condition =
                    self.path.condition.and(&Formula::member(self.space.power(round, stride)?));
            }
            self.run_round(looping, (&round.into(), hypothesis.ratio), end)?;
            let (after, unmet) = (self.path.clone(), std::cell::Cell::new(self.wanted_base));
            let may_scale = |ratio| {
                unmet.set(unmet.get().or(stride(ratio).is_none().then_some(ratio)));
                stride(ratio).is_some()
            };
            let counts = |(_, exponent): &mut (_, Linear)| exponent.terms() == [(round, 1)];
            let base = self.unmet_power.take_if(counts).map(|(base, _)| base);
            let is_revised = match base
                .filter(|&base| hypothesis.ratio.is_none() && may_scale(base))
            {
                Some(base) => hypothesis.ratio.replace(base).is_none(),
                None => {
                    !after.has_ended()
                        && hypothesis.revise(&round.into(), &after, may_scale, || self.activation())
                }
            };
            self.wanted_base = unmet.get();
            if !is_revised {
                return Ok(hypothesis);
            }
            self.trace.cut(mark);
        }
    }

    /// The least value of `round` at which a formula holds.
    fn least(&mut self, formula: &Formula, round: Var) -> Linear {
        let result = self.logic.variable();
        let (j, least) = (Linear::from(round), Linear::from(result));
        let holds = formula.and(&j.equals(&least)).for_some(round);
        let holds_sooner = formula.and(&j.less_than(&least)).for_some(round);
        self.logic.define(result, holds.and(&holds_sooner.negated())).into()
    }
}
