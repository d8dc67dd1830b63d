//! Decides whether a piece of a formula gives the true values. It trusts nothing that guesses.
//!
//! Play ends, so only the true values are everywhere what the rules make of the values after each
//! move. That is decided on automata, for all parameters at once, in two steps.
//!
//! 1. The *cone* has the positions whose heaps hold at most a few periods. Outside it, taking a
//!    period off a heap must change neither the ending nor the moves, which stay past the
//!    preperiod. So the formula fits a position if it fits the lower one, and by induction it is
//!    enough that it fits the cone. There, each remainder by the period is piecewise linear.
//! 2. A quotient by a parameter has no automaton. A value `v` is therefore written as the multiple
//!    `v * m` of the divisor, and a parity is told from one even multiple near the heap. Each
//!    condition is decided for *every* number in the place of such a multiple, but for the small
//!    ones that plainly are none; and where a parity is unknown, for both. The truth is among these.

use winnable_core::{Attempt, Outcome, Stop, ValueKind};

use super::formula::{Atom, Heap, Piece, is_in_last};
use super::layout::Layout;
use super::reading::{Reading, has_value, worth};
use crate::automaton::{Automaton, Space};
use crate::game::Edge;
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};

/// The most periods that a move may span.
const MOST_PERIODS: i128 = 4;

pub(super) enum Verdict {
    /// No move spans more than this many periods, unless the period is a constant.
    Proved(i128),
    /// The formula does not fit the position with these cells, or cannot be shown to.
    Unfit(Vec<i128>),
}

pub(super) struct Judge<'a> {
    layout: &'a Layout,
    /// The last is to be judged.
    pieces: &'a [Piece],
    piece: &'a Piece,
    space: Space<'a>,
    logic: Logic,
    anchor: Var,
}

/// A test of a scaled value.
type Test<'t> = &'t dyn Fn(&Linear) -> Formula;

/// Where the value passes `needs`, the position is finished or a move is as `offers` asks. Where
/// it passes `forbids`, neither is so.
struct Demand<'t> {
    needs: Test<'t>,
    forbids: Test<'t>,
    offers: &'t dyn Fn(&Linear, &Edge) -> Formula,
    finished: &'t [Automaton],
}

impl<'a> Judge<'a> {
    pub fn new(layout: &'a Layout, pieces: &'a [Piece], space: Space<'a>) -> Self {
        let (mut logic, piece) = (Logic::default(), pieces.last().expect("there is a piece"));
        let conditions =
            pieces.iter().flat_map(|piece| &piece.conditions).map(|literal| match &literal.atom {
                Atom::Is(form, _) => form,
                Atom::Odd(_) => unreachable!("a piece is chosen without a divisor"),
            });
        for form in conditions.chain([&piece.preperiod, &piece.period, &piece.divisor]) {
            let mut used = (0..layout.cells).filter(|&cell| form.factors[cell] != 0);
            assert!(used.all(|cell| layout.parameters.contains(&cell)), "no move may change these");
        }
        Self { layout, pieces, piece, space, anchor: logic.variable(), logic }
    }

    pub fn judge(&mut self, goal: ValueKind) -> Attempt<Verdict> {
        let regions = 0..self.layout.closed.regions.len();
        for region in regions.clone() {
            let cells = self.layout.cells_in(region);
            let sizes = [&self.piece.period, &self.piece.divisor]
                .map(|form| form.of(&cells).at_most(&0.into()));
            let senseless =
                self.logic.automaton(self.space, &self.own(region).and(&Formula::any(sizes)))?;
            if let Some(cells) = self.least(region, &senseless)? {
                return Ok(Verdict::Unfit(cells));
            }
        }
        let mut periods = 1;
        while self.piece.period.as_constant().is_none() && !self.repeats_beyond(periods)? {
            periods += 1;
            if periods > MOST_PERIODS {
                return Err(Stop::declined(
                    "the moves of large heaps do not repeat with the period of small ones",
                ));
            }
        }
        for region in regions {
            if let Some(cells) = self.misfit(region, periods, goal)? {
                return Ok(Verdict::Unfit(cells));
            }
        }
        Ok(Verdict::Proved(periods))
    }

    /// The piece's positions in a region.
    fn own(&self, region: usize) -> Formula {
        let points = Formula::member(self.layout.closed.regions[region].points.clone());
        points.and(&is_in_last(self.pieces, &self.layout.cells_in(region)))
    }

    fn edges_from(&self, region: usize) -> impl Iterator<Item = &'a Edge> + use<'a> {
        self.layout.closed.edges.iter().filter(move |edge| edge.from == region)
    }

    fn least(&self, region: usize, set: &Automaton) -> Attempt<Option<Vec<i128>>> {
        let tracks = self.layout.closed.regions[region].mode.tracks();
        let Some(point) = self.space.shortest(&self.space.widen(set, &tracks)?)? else {
            return Ok(None);
        };
        let cell = |form: &Linear| form.at(&tracks, &point).expect("the tracks come first");
        Ok(Some(self.layout.cells_in(region).iter().map(cell).collect()))
    }

    /// Step 1, for a cone whose heaps hold at most this many periods.
    fn repeats_beyond(&mut self, periods: i128) -> Attempt<bool> {
        for region in 0..self.layout.closed.regions.len() {
            for &heap in &self.layout.heaps {
                for failure in self.failures_to_repeat(region, heap, periods)? {
                    if self.logic.is_satisfiable(self.space, &failure)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn failures_to_repeat(
        &mut self,
        region: usize,
        heap: Heap,
        periods: i128,
    ) -> Attempt<Vec<Formula>> {
        let (cells, height) = (self.layout.cells_in(region), heap.height(self.layout.cells));
        let (period, preperiod) = (self.piece.period.of(&cells), self.piece.preperiod.of(&cells));
        let end = preperiod.plus(&period.times(periods + 1));
        let outside = self.own(region).and(&end.at_most(&height.of(&cells)));
        let Some(axis) = cells[heap.axis()].as_var() else { return Ok(vec![outside]) };
        let (space, back) = (self.space, period.times(-1));
        // Whether a point is in a set, after some of its tracks have been moved.
        let mut moved = |set: &Automaton, shifts: &[(Var, &Linear)]| {
            let form = |&var: &Var| match shifts.iter().find(|shift| shift.0 == var) {
                Some((_, by)) => by.plus(&var.into()),
                None => var.into(),
            };
            self.logic.member(space, set, &set.vars().iter().map(form).collect::<Vec<_>>())
        };
        let mut failures = Vec::new();
        for edge in self.layout.closed.edges.iter().filter(|edge| edge.from == region) {
            let ([_, after], moves) =
                (self.layout.cells_around(edge), Formula::member(edge.relation.clone()));
            let from_lower = moved(&edge.relation, &[(axis, &back)])?;
            let Some(target) = after[heap.axis()].as_var() else {
                failures.push(moves.or(&from_lower));
                continue;
            };
            // A track that two cells share could not be moved for one of them.
            if target != axis && (edge.targets.contains(&axis) || edge.sources.contains(&target)) {
                failures.push(moves.or(&from_lower));
                continue;
            }
            let to_higher = if target == axis {
                moves.clone()
            } else {
                moved(&edge.relation, &[(target, &period)])?
            };
            failures.extend([
                moves.and(&height.of(&after).less_than(&preperiod.plus(&period))),
                moves.and(&moved(&edge.relation, &[(axis, &back), (target, &back)])?.negated()),
                from_lower.and(&to_higher.negated()),
            ]);
        }
        let own = &self.layout.closed.regions[region];
        for set in own.finished.iter().chain([&own.points]) {
            let (here, lower) = (Formula::member(set.clone()), moved(set, &[(axis, &back)])?);
            failures.extend([here.and(&lower.negated()), lower.and(&here.negated())]);
        }
        Ok(failures.iter().map(|failure| outside.and(failure)).collect())
    }

    fn reading(&mut self, cells: &[Linear], periods: i128) -> Reading<'a> {
        let heaps = self.layout.heaps.iter().map(|&heap| (heap, 0..=periods));
        Reading::new(self.piece, heaps, cells, &self.anchor.into(), &mut self.logic)
    }

    /// Step 2. The cells of a position in the cone that the formula may not fit.
    fn misfit(
        &mut self,
        region: usize,
        periods: i128,
        goal: ValueKind,
    ) -> Attempt<Option<Vec<i128>>> {
        let reading = self.reading(&self.layout.cells_in(region), periods);
        let (anchor, double) = (Linear::from(self.anchor), reading.divisor.times(2));
        let is_anchored = |at: &[Linear]| {
            let height = &at[self.layout.heaps[0].cell];
            let is_below = anchor.at_most(height).or(&anchor.equals(&0.into()));
            Formula::all([
                is_below,
                height.less_than(&anchor.plus(&double)),
                may_be_multiple(&anchor, &double, 1),
            ])
        };
        let cone = reading.cases.iter().map(|(guard, at)| match self.piece.has_parity() {
            true => guard.and(&is_anchored(at)),
            false => guard.clone(),
        });
        let cone = self.own(region).and(&Formula::any(cone));
        if goal == ValueKind::Grundy {
            let negative = cone.and(&reading.may_pass(|value| value.less_than(&0.into())));
            let negative = self.logic.automaton(self.space, &negative)?;
            if !negative.is_empty() {
                return self.least(region, &negative);
            }
            let (value, unit) = (Linear::from(Var::VALUE), reading.unit());
            let constants = self.piece.rules.iter().filter_map(|rule| rule.leaf.form.as_constant());
            let known =
                if self.piece.has_quotient() { constants.max().unwrap_or(0).into() } else { 0 };
            let demand = Demand {
                needs: &|own| value.plus(&unit).at_most(own),
                forbids: &|own| has_value(own, &value, &unit),
                offers: &|next, _| has_value(next, &value, &unit),
                finished: &[],
            };
            return self.unmet(
                region,
                (&cone.and(&may_be_multiple(&value, &unit, known)), periods),
                &reading,
                &demand,
            );
        }
        let outcomes = self
            .piece
            .rules
            .iter()
            .map(|rule| rule.leaf.form.as_constant().filter(|it| (0..=2).contains(it)));
        let outcomes = outcomes.collect::<Option<Vec<_>>>().filter(|_| !self.piece.has_quotient());
        let has_draws =
            outcomes.expect("each leaf is an outcome").contains(&(Outcome::Draw as i64))
                || self
                    .layout
                    .closed
                    .regions
                    .iter()
                    .any(|it| !it.finished[Outcome::Draw as usize].is_empty());
        for least in [Outcome::Win, Outcome::Draw].into_iter().take(1 + usize::from(has_draws)) {
            let bar = Linear::from(least as i64);
            let demand = Demand {
                needs: &|own| bar.at_most(own),
                forbids: &|own| own.less_than(&bar),
                offers: &|next, edge| bar.at_most(&worth(next, edge.again)),
                finished: &self.layout.closed.regions[region].finished[least as usize..],
            };
            if let found @ Some(_) = self.unmet(region, (&cone, periods), &reading, &demand)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn unmet(
        &mut self,
        region: usize,
        (cone, periods): (&Formula, i128),
        reading: &Reading,
        demand: &Demand,
    ) -> Attempt<Option<Vec<i128>>> {
        let space = self.space;
        let forbidden =
            self.logic.automaton(space, &cone.and(&reading.may_pass(demand.forbids)))?;
        let mut needy = self.logic.automaton(space, &cone.and(&reading.may_pass(demand.needs)))?;
        let mut wrong = Vec::new();
        for finished in demand.finished {
            wrong.push(space.and(&forbidden, finished)?);
            needy = space.minus(&needy, finished)?;
        }
        for edge in self.edges_from(region) {
            let next = self.reading(&self.layout.cells_around(edge)[1], periods);
            let offers = |value: &Linear| (demand.offers)(value, edge);
            let may_offer = self.logic.automaton(space, &next.may_pass(offers))?;
            wrong.push(space.and(&space.and(&forbidden, &edge.relation)?, &may_offer)?);
            let moves = space.and(&needy, &edge.relation)?;
            let helpful = match self.piece.has_parity() {
                true => space.minus(
                    &moves,
                    &self.logic.automaton(space, &next.may_pass(|it| offers(it).negated()))?,
                )?,
                false => space.and(&moves, &may_offer)?,
            };
            let kept = [&edge.sources[..], &[Var::VALUE, self.anchor]].concat();
            let kept: Vec<_> =
                helpful.vars().iter().copied().filter(|var| kept.contains(var)).collect();
            needy = space.minus(&needy, &space.project(&helpful, &kept)?)?;
        }
        wrong.push(needy);
        wrong.iter().find(|set| !set.is_empty()).map_or(Ok(None), |set| self.least(region, set))
    }
}

/// True of every multiple of a positive `unit`, and of no other number up to `known + 1` units.
fn may_be_multiple(number: &Linear, unit: &Linear, known: i128) -> Formula {
    let small = (0..=known).map(|times| number.equals(&unit.times(times)));
    if unit.as_constant() == Some(1) {
        return true.into();
    }
    Formula::any(small).or(&unit.times(known + 1).at_most(number))
}
