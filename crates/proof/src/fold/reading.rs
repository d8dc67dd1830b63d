//! Turns what a scan says of its totals into a [`Summary`] and sets over that.
//!
//! A sum that the sets see only up to a cap or a remainder is cut down to that, so that closures
//! end.

use winnable_core::{Attempt, Outcome, Refusal, Stop};
use winnable_rules::LoadedRules;

use super::summary::{
    Fold, Summary, TERM, choice, item, meets, renamed, set_of, total, trimmed, without, worth,
};
use crate::automaton::{Automaton, Relation, Space};
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::monoid::Monoid;
use crate::translate::{ItemVars, Total, Translator};

const LONGEST_PERIOD: usize = 8;
const LARGEST_CYCLE: u64 = 1 << 11;

pub(super) struct Reader<'a> {
    pub translator: Translator<'a>,
    pub vars: ItemVars,
    /// It becomes [`worth`].
    pub worth: Var,
}

/// Where code fails or cannot be followed, and the first reason.
pub(super) struct Obstacles {
    pub guard: Formula,
    pub refusal: Option<Refusal>,
}

impl Obstacles {
    /// `set` is their guard, and `positions` is over the same totals.
    pub fn require_none(
        &self,
        space: Space,
        set: &Automaton,
        positions: &Automaton,
    ) -> Attempt<()> {
        match &self.refusal {
            Some(refusal) if meets(space, set, positions)? => Err(refusal.clone().into()),
            _ => Ok(()),
        }
    }
}

/// Where `result` ends the game.
pub(super) struct Endings {
    pub summary: Summary,
    pub wins: Automaton,
    pub losses: Automaton,
    pub faults: Automaton,
    pub obstacles: Obstacles,
}

impl Endings {
    pub fn read(rules: &LoadedRules, space: Space) -> Attempt<Self> {
        let mut reader = Reader::new(rules, space)?;
        let endings = reader.translator.scan_result()?;
        let [wins, losses, draws] = [Outcome::Win, Outcome::Loss, Outcome::Draw].map(|outcome| {
            Formula::any(endings.iter().filter(|it| it.1 == outcome).map(|it| it.0.clone()))
        });
        if !draws.is_false() {
            return Err(Stop::declined("a proof for every length takes no draws"));
        }
        let obstacles = reader.obstacles()?;
        let (summary, [wins, losses, faults]) =
            reader.gather([&wins, &losses, &obstacles.guard])?;
        Ok(Self { summary, wins, losses, faults, obstacles })
    }
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a LoadedRules, space: Space<'a>) -> Attempt<Self> {
        let mut translator = Translator::new(rules, space)?;
        let (vars, worth) = (translator.begin_scan(), translator.logic.variable());
        Ok(Self { translator, vars, worth })
    }

    fn automaton(&mut self, formula: &Formula) -> Attempt<Automaton> {
        self.translator.logic.automaton(self.translator.space, formula)
    }

    /// Those of what was scanned since this was last asked. What cannot be followed is refused at once.
    pub fn obstacles(&mut self) -> Attempt<Obstacles> {
        let mut found = Obstacles { guard: false.into(), refusal: None };
        for obstacle in self.translator.take_obstacles() {
            let met = self.automaton(&obstacle.guard)?;
            if !met.is_empty() {
                if trimmed(self.translator.space, &met)?.vars().is_empty() {
                    return Err(obstacle.refusal.into());
                }
                found.guard = found.guard.or(&obstacle.guard);
                found.refusal = Some(obstacle.refusal);
            }
        }
        Ok(found)
    }

    /// The folds that the formulas need, and each formula as a set over those and [`worth`].
    pub fn gather<const N: usize>(
        &mut self,
        formulas: [&Formula; N],
    ) -> Attempt<(Summary, [Automaton; N])> {
        let space = self.translator.space;
        let mut sets = Vec::new();
        for formula in formulas {
            sets.push(trimmed(space, &self.automaton(formula)?)?);
        }
        let mut totals = self.translator.totals();
        let one = Linear::from(self.vars.term).equals(&1.into());
        let term = space.project(&self.automaton(&one)?, &self.vars.all())?;
        totals.push(Total { var: self.vars.length, monoid: Monoid::Sum, term });
        let is_used = |sets: &[Automaton], var| sets.iter().any(|set| set.vars().contains(&var));
        totals.retain(|it| is_used(&sets, it.var));
        self.take_differences(&mut totals, &mut sets)?;
        totals.retain(|it| is_used(&sets, it.var));

        let mut pairs: Vec<_> =
            (0..).zip(&totals).map(|(fold, it)| (it.var, total(fold))).collect();
        pairs.push((self.worth, worth()));
        if sets.iter().flat_map(Automaton::vars).any(|var| pairs.iter().all(|pair| pair.0 != *var))
        {
            return Err(Stop::declined("this depends on the items otherwise than by folds"));
        }
        let mut summary = Summary::default();
        for Total { var, mut monoid, term } in totals {
            let mut terms = self.by_class(&term)?;
            if monoid == Monoid::Sum
                && let Some(cycle) = self.cycle(&sets, var)?
            {
                monoid = cycle;
                let graph = set_of(space, &cycle.graph(space, [total(0), TERM, total(1)])?)?;
                let reduction = space.fix(&graph, &[total(0)], &[0])?;
                for term in &mut terms {
                    let reduced = space.exists(&space.and(term, &reduction)?, TERM)?;
                    *term = trimmed(space, &renamed(space, &reduced, &[(total(1), TERM)])?)?;
                }
            }
            summary.folds.push(Fold::new(space, monoid, terms)?);
        }
        let sets =
            sets.iter().map(|set| renamed(space, set, &pairs)).collect::<Attempt<Vec<_>>>()?;
        Ok((summary, std::array::from_fn(|index| sets[index].clone())))
    }

    /// The shortest cycle that the sets cannot tell from a sum.
    fn cycle(&mut self, sets: &[Automaton], sum: Var) -> Attempt<Option<Monoid>> {
        let space = self.translator.space;
        let [other, from, period] = [(); 3].map(|()| self.translator.logic.variable());
        let mut apart = space.constant(&[], false)?;
        for set in sets {
            let differ = space.differ(set, &renamed(space, set, &[(sum, other)])?)?;
            apart = space.or(&apart, &space.project(&differ, &[sum, other])?)?;
        }
        let is_next = Linear::from(sum).plus(&period.into()).equals(&other.into());
        let is_apart = Formula::member(apart).and(&is_next).for_some(other);
        let breaks = is_apart.and(&Linear::from(from).at_most(&sum.into())).for_some(sum);
        let is_small = Linear::sum(&[from, period]).at_most(&(LARGEST_CYCLE as i64).into());
        let is_period = Linear::from(0).less_than(&period.into());
        let cycles = self.automaton(&Formula::all([breaks.negated(), is_period, is_small]))?;
        let least = space.least(&cycles, &[from, period])?;
        Ok(least.map(|least| Monoid::Cycle { from: least[0], period: least[1] }))
    }

    /// Where one sum is compared with another whose terms are no larger, as in `count == len`, puts
    /// their difference in its place.
    fn take_differences(&mut self, totals: &mut [Total], sets: &mut [Automaton]) -> Attempt<()> {
        let (space, vars) = (self.translator.space, self.vars);
        let sums: Vec<_> =
            (0..totals.len()).filter(|&it| totals[it].monoid == Monoid::Sum).collect();
        for (&large, &small) in sums.iter().flat_map(|a| sums.iter().map(move |b| (a, b))) {
            let [whole, part] = [large, small].map(|it| totals[it].var);
            if large == small
                || self.cycle(sets, whole)?.is_some()
                || self.cycle(sets, part)?.is_some()
            {
                continue;
            }
            let [more, less, rest] = [(); 3].map(|()| self.translator.logic.variable());
            let term = |it: usize, var| {
                renamed(space, &totals[it].term, &[(vars.term, var)]).map(Formula::member)
            };
            let is_rest = Linear::sum(&[less, vars.term]).equals(&more.into());
            let is_rest = term(small, less)?.and(&is_rest).for_some(less).and(&term(large, more)?);
            let term = self.translator.logic.solutions(space, &is_rest, &vars.all())?;
            if !space.not(&space.exists(&term, vars.term)?)?.is_empty() {
                continue;
            }
            let adds_up = self.automaton(&Linear::sum(&[part, rest]).equals(&whole.into()))?;
            for set in &mut *sets {
                *set = trimmed(space, &space.exists(&space.and(set, &adds_up)?, whole)?)?;
            }
            totals[large] = Total { var: rest, monoid: Monoid::Sum, term };
        }
        Ok(())
    }

    /// A function of an item, as one term for each class of the shortest period that will do.
    pub fn by_class(&mut self, term: &Automaton) -> Attempt<Vec<Automaton>> {
        let (space, vars) = (self.translator.space, self.vars);
        let [index, length] = [vars.index, vars.length].map(Linear::from);
        let exists = index.less_than(&length);
        let pairs = [(vars.item, item()), (vars.choice, choice()), (vars.term, TERM)];
        'period: for period in 1..=LONGEST_PERIOD as i128 {
            let mut terms = Vec::new();
            for case in 0..period * period {
                let is =
                    |form: &Linear, rest: i128| form.offset(-rest).is(Relation::MultipleOf(period));
                let class = is(&length, case / period).and(&is(&index, case % period));
                let class = self.automaton(&class.and(&exists))?;
                let own = without(space, &space.and(term, &class)?, &[vars.index, vars.length])?;
                // Having no term at some places is a difference too.
                if !space.minus(&space.and(&own, &class)?, term)?.is_empty() {
                    continue 'period;
                }
                terms.push(trimmed(space, &renamed(space, &own, &pairs)?)?);
            }
            return Ok(terms);
        }
        Err(Stop::declined("an item counts by its place, and not only by a remainder of its index"))
    }
}
