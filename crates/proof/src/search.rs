//! Looks for a proof: each learner in each numeration, on an allowance that keeps growing.

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Stop, ValueKind};
use winnable_rules::{Expression, LoadedRules, Solver};

use crate::Statement;
use crate::automaton::{Numeration, Space};
use crate::claim::guess_from_claim;
use crate::game::{Closure, TranslatedGame};
use crate::kernel::{
    ClosedGame, Judgement, Notation, Proved, Region, Values, describe, may_not_end,
};
use crate::learn::{Grid, Grids, LabelTable, Learner, NEAR, Rays, Slopes, Trees, resume};
use crate::linear::Var;
use crate::work::{Work, Workspace};

/// The steps that a learner gets in the first round, a few milliseconds' worth.
const FIRST_ALLOWANCE: u64 = 1 << 22;

/// Each round allows four times the work of the last.
const ROUNDS: u32 = 5;

/// Most splitting games have no pattern, and those that do show it in small positions.
const ROUNDS_WITH_SPLITS: u32 = 3;

/// Each numeration, and how many rounds it lags behind the first, as it is less often the one.
const NUMERATIONS: [(Numeration, u32); 8] = [
    (Numeration::BINARY, 0),
    (Numeration::FIBONACCI, 0),
    (Numeration::Base(3), 1),
    (Numeration::Metallic(2), 1),
    (Numeration::Base(10), 3),
    (Numeration::Base(5), 0),
    (Numeration::Base(6), 0),
    (Numeration::Base(7), 0),
];

/// These are tried only for rules that multiply by them.
const RARE_BASES: std::ops::RangeInclusive<u8> = 5..=7;

/// A guess that is first wrong beyond this is beyond the reach of any table.
const LARGEST_SOLVED: u64 = 1 << 22;

/// How often a guess that cannot be learnt better is replaced by what the rules make of it.
const MOST_REPAIRS: usize = 12;

/// An int that grows by half in each move passes 64 bits within this many.
const MOST_MULTIPLICATIONS: usize = 112;

pub(crate) struct Found {
    pub closed: Rc<ClosedGame>,
    pub values: Proved,
    pub numeration: Numeration,
}

/// The tries that each numeration gets in a round, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Translation,
    Claim,
    Bounds,
    /// Works back from the end of a game that multiplies.
    Unwinding,
    Slopes,
    Grids,
    Rays,
    Trees,
    /// Trees, for Grundy values in [`Notation::Place`].
    Places,
}

/// The search for a proof of one statement. A pause costs only the try that it cuts short.
pub struct ProofSearch {
    pub(crate) workspace: Rc<Workspace>,
    tries_done: usize,
    /// A rough set of positions is easier to learn values on. But if a filter is one that no move
    /// leaves, then the values may be regular only inside it, so that has a search of its own.
    enclosures: Vec<Enclosure>,
}

/// The search on one set of positions that play cannot leave.
struct Enclosure {
    workspace: Rc<Workspace>,
    hint: Option<Expression>,
    is_statement: bool,
    only_unwinds: bool,
    wanted_base: Option<i128>,
    /// The slots whose small ints turned out to have too many values for modes.
    crowded_slots: Vec<usize>,
    /// For each numeration, the game or the reason that there is none, once that is known.
    closed_games: [Option<Attempt<Rc<ClosedGame>>>; NUMERATIONS.len()],
    table: Option<LabelTable>,
    /// Why more work would be in vain.
    dead_end: Option<Stop>,
}

impl ProofSearch {
    /// The goal is outcomes or Grundy values. A `hint` is a claim that may serve as the candidate.
    pub fn new(
        (rules, statement): (&LoadedRules, &Statement),
        goal: ValueKind,
        hint: Option<&Expression>,
        solver: Box<dyn Solver>,
        budget: &Budget,
    ) -> Self {
        // A splitting game needs Grundy values even for its outcomes.
        let goal = if rules.form.splits { ValueKind::Grundy } else { goal };
        let is_filtered = statement.filter.as_ref().is_some_and(|filter| filter.facts.is_empty());
        let (rules, statement, work) = (rules.clone(), statement.clone(), Work::new(budget));
        let workspace = Rc::new(Workspace { rules, statement, goal, work, solver: solver.into() });
        let enclosure = |is_statement| Enclosure {
            workspace: Rc::clone(&workspace),
            hint: hint.cloned(),
            is_statement,
            only_unwinds: false,
            wanted_base: None,
            crowded_slots: Vec::new(),
            closed_games: Default::default(),
            table: None,
            dead_end: None,
        };
        let enclosures =
            [false].into_iter().chain(is_filtered.then_some(true)).map(enclosure).collect();
        Self { workspace, tries_done: 0, enclosures }
    }

    /// Gives up at once on any game but one whose every move multiplies an int.
    #[must_use]
    pub fn only_for_multiplying(mut self) -> Self {
        self.enclosures.iter_mut().for_each(|enclosure| enclosure.only_unwinds = true);
        self
    }

    pub(crate) fn run(&mut self) -> Attempt<Found> {
        use Stage::{Bounds, Claim, Grids, Places, Rays, Slopes, Translation, Trees, Unwinding};
        let Workspace { rules, goal, .. } = &*self.workspace;
        if *goal == ValueKind::Grundy {
            rules.require_normal_play("Grundy values")?;
        }
        let turns =
            (0..if rules.form.splits { ROUNDS_WITH_SPLITS } else { ROUNDS }).flat_map(|round| {
                let numerations = NUMERATIONS.into_iter().enumerate();
                numerations
                    .filter_map(move |(index, (_, lag))| Some((round.checked_sub(lag)?, index)))
            });
        let enclosures = self.enclosures.len();
        let turns = turns.flat_map(|turn| (0..enclosures).map(move |enclosure| (turn, enclosure)));
        let stages = [Translation, Claim, Bounds, Unwinding, Slopes, Grids, Rays, Trees, Places];
        let tries = turns.flat_map(|turn| stages.map(|stage| (turn, stage)));
        for (((round, index), enclosure), stage) in tries.skip(self.tries_done) {
            let [rough, rest @ ..] = &mut self.enclosures[..] else { break };
            let found = match enclosure {
                0 => rough.advance(round, index, stage, None)?,
                _ => rest[0].advance(round, index, stage, Some(rough))?,
            };
            if let Some(found) = found {
                return Ok(found);
            }
            self.tries_done += 1;
        }
        Err(self.enclosures[0].reason())
    }
}

impl Enclosure {
    /// One try. There is no use in going on with the same positions as the `rough` search has.
    fn advance(
        &mut self,
        round: u32,
        index: usize,
        stage: Stage,
        rough: Option<&Self>,
    ) -> Attempt<Option<Found>> {
        if self.table.as_ref().is_some_and(|table| table.is_boundless) {
            self.dead_end = Some(may_not_end());
        }
        let (shared, numeration) = (Rc::clone(&self.workspace), NUMERATIONS[index].0);
        let (space, allowance) =
            (Space { numeration, work: &shared.work }, FIRST_ALLOWANCE << (2 * round));
        let is_unwanted = match numeration {
            Numeration::Base(base) if RARE_BASES.contains(&base) => {
                self.wanted_base != Some(base.into())
            }
            _ => self.only_unwinds && index > 0,
        };
        let has_same_points = |closed: &ClosedGame| match rough.map(|it| &it.closed_games[index]) {
            Some(Some(Ok(other))) => other
                .regions
                .iter()
                .map(|it| &it.points)
                .eq(closed.regions.iter().map(|it| &it.points)),
            _ => false,
        };
        match (stage, self.closed_games[index].clone()) {
            _ if self.dead_end.is_some() || is_unwanted => {}
            (Stage::Translation, None) => self.translate(index, space, allowance)?,
            (_, Some(Ok(closed))) if !has_same_points(&closed) => {
                let values = self.guess(stage, space, &closed, allowance)?;
                return Ok(values.map(|values| Found { closed, values, numeration }));
            }
            _ => {}
        }
        Ok(None)
    }

    fn reason(&self) -> Stop {
        let unlearnt = || Stop::declined("no automaton of a workable size describes the values");
        match (self.dead_end.clone(), &self.table, &self.closed_games[0]) {
            (Some(stop), ..) => stop,
            (_, Some(table), _) if !table.closed.ends => may_not_end(),
            (_, Some(_), _) => unlearnt(),
            (_, _, Some(Err(stop))) => stop.clone(),
            _ => Stop::declined("the automata for these rules grow too large"),
        }
    }

    fn translate(&mut self, index: usize, space: Space, allowance: u64) -> Attempt<()> {
        let closed = space.work.within(2 * allowance, || self.prepare(space)).transpose();
        match &closed {
            Some(Err(limit @ Stop::Limit(_))) => return Err(limit.clone()),
            // Another numeration may translate more, but it cannot mend the rules.
            Some(Err(fault @ Stop::Declined(refusal))) if refusal.is_fault => {
                self.dead_end = Some(fault.clone());
            }
            _ => {}
        }
        self.closed_games[index] = closed;
        Ok(())
    }

    fn prepare(&mut self, space: Space) -> Attempt<Rc<ClosedGame>> {
        let shared = Rc::clone(&self.workspace);
        let closed = loop {
            let mut game = TranslatedGame::new(&shared.rules, &shared.statement, space)?;
            game.may_estimate = true;
            game.keep_small_ints(&self.crowded_slots);
            let closed = if self.is_statement {
                self.on_statement(&mut game)
            } else {
                on_roughest(&mut game)
            };
            self.wanted_base = self.wanted_base.or(game.wanted_base());
            match (closed, game.crowded_slot) {
                (Err(limit @ Stop::Limit(_)), _) => return Err(limit),
                (_, Some(slot)) => self.crowded_slots.push(slot),
                (closed, None) => break Rc::new(closed?),
            }
        };
        if !closed.ends && (shared.goal == ValueKind::Grundy || closed.is_estimated()) {
            return Err(may_not_end());
        }
        if self.only_unwinds && !closed.multiplies(space)? {
            return Err(Stop::declined("not every move multiplies an int"));
        }
        if self.table.is_none() {
            self.table = Some(LabelTable::new(&shared, space, Rc::clone(&closed))?);
        }
        Ok(closed)
    }

    fn on_statement(&mut self, game: &mut TranslatedGame) -> Attempt<ClosedGame> {
        let Some(positions) = Closure::statement(game)? else {
            return Err(self.dead_end.insert(Stop::declined("play leaves the statement")).clone());
        };
        ClosedGame::new(game, &positions)
    }

    fn guess(
        &mut self,
        stage: Stage,
        space: Space,
        closed: &Rc<ClosedGame>,
        allowance: u64,
    ) -> Attempt<Option<Proved>> {
        let table = self.table.as_ref().expect("the first game made the table");
        let modes = |game: &ClosedGame| {
            game.regions.iter().map(|region| region.mode.clone()).collect::<Vec<_>>()
        };
        // Grids, slopes and rays are the same sets in any numeration, so the first will do.
        let is_first = Rc::ptr_eq(closed, &table.closed);
        let is_alike = modes(closed) == modes(&table.closed);
        let mut learner: Box<dyn Learner> = match (stage, &self.hint) {
            (Stage::Claim, Some(hint)) => {
                let Workspace { rules, statement, goal, .. } = &*self.workspace;
                let guess = || guess_from_claim(rules, statement, space, closed, hint, *goal);
                return tolerate(
                    space
                        .work
                        .within(allowance / 2, || repair(space, closed, guess()?, MOST_REPAIRS)),
                );
            }
            (Stage::Bounds, _) if is_first && closed.is_estimated() => {
                return tolerate(
                    space.work.within(4 * allowance, || self.test_bounds(space, closed)),
                );
            }
            (Stage::Unwinding, _) if is_first => {
                return tolerate(
                    space.work.within(4 * allowance, || unwind(space, closed, table.goal)),
                );
            }
            _ if self.only_unwinds => return Ok(None),
            (Stage::Slopes, _) if is_first => Box::new(Slopes::new()),
            (Stage::Grids, _) if is_first => Box::new(Grids::new(table)),
            (Stage::Rays, _) if is_first => Box::new(Rays::new()),
            (Stage::Trees, _) if is_alike => Box::new(Trees::new(Notation::Number)),
            (Stage::Places, _)
                if is_alike && closed.splits.is_empty() && table.grows_with_the_digits() =>
            {
                Box::new(Trees::new(Notation::Place))
            }
            _ => return Ok(None),
        };
        tolerate(space.work.within(allowance, || self.learn(space, closed, &mut *learner)))
    }

    /// No guess can be proved if even the true values of the small positions cannot.
    fn test_bounds(&mut self, space: Space, closed: &ClosedGame) -> Attempt<Option<Proved>> {
        let table = self.table.as_mut().expect("the first game made the table");
        let tracks = closed.regions.iter().map(|region| region.points.vars().len()).max();
        let side = 1 << (7 / tracks.unwrap_or(0).max(1));
        let corner = |region| Grid::corner(table, region, side)?.values(space, self.workspace.goal);
        let truth = (0..closed.regions.len()).map(corner).collect::<Attempt<Vec<_>>>()?;
        match closed.judge(space, &truth)? {
            Judgement::Proved(proved) => return Ok(Some(proved)),
            Judgement::Wrong { region, point, .. }
                if point.iter().all(|&int| int < side as u64) =>
            {
                let position =
                    describe(&self.workspace.rules, &closed.regions[region].mode, &point);
                self.dead_end = Some(Stop::declined(format!(
                    "the prover knows too little of divisors to find the value at {position}"
                )));
            }
            Judgement::Wrong { .. } => {}
        }
        Ok(None)
    }

    fn learn(
        &mut self,
        space: Space,
        closed: &Rc<ClosedGame>,
        learner: &mut dyn Learner,
    ) -> Attempt<Option<Proved>> {
        let table = self.table.as_mut().expect("the first game made the table");
        while let Some(guess) = learner.guess(space, table)? {
            let (region, point, better) = match closed.judge(space, &guess)? {
                Judgement::Proved(proved) => return Ok(Some(proved)),
                Judgement::Wrong { region, point, better } => (region, point, better),
            };
            if let [heap] = point[..]
                && heap > NEAR
            {
                let from_there = || resume(&self.workspace, space, closed, guess, heap);
                if let Some(proved) = tolerate(space.work.within(8 * FIRST_ALLOWANCE, from_there))?
                {
                    return Ok(Some(proved));
                }
            }
            if point.iter().any(|&int| int > LARGEST_SOLVED) {
                let repaired = repair(space, closed, better, MOST_REPAIRS)?;
                let position =
                    describe(&self.workspace.rules, &closed.regions[region].mode, &point);
                self.dead_end = Some(Stop::declined(format!(
                    "the pattern of the small positions breaks at {position}"
                )));
                return Ok(repaired);
            }
            table.label(region, &point)?;
            learner.refute(region, &point);
        }
        Ok(None)
    }
}

/// The game on the roughest set of positions where the rules never fail and play ends.
fn on_roughest(game: &mut TranslatedGame) -> Attempt<ClosedGame> {
    let work = game.space().work;
    let mut best: Option<Attempt<ClosedGame>> = None;
    for closure in Closure::ALL {
        let mut attempt =
            || closure.guess(game).and_then(|positions| ClosedGame::new(game, &positions));
        let closed = match closure {
            Closure::Ranges => Some(attempt()),
            _ => work.within(FIRST_ALLOWANCE * 8, attempt).transpose(),
        };
        best = match (best, closed) {
            (_, Some(Err(stop))) if work.is_spent() || matches!(stop, Stop::Limit(_)) => {
                return Err(stop);
            }
            (_, Some(Ok(closed))) if closed.ends => Some(Ok(closed)),
            (Some(Err(_)), Some(Ok(closed))) => Some(Ok(closed)),
            (best, closed) => best.or(closed),
        };
        if game.crowded_slot.is_some() || matches!(&best, Some(Ok(closed)) if closed.ends) {
            break;
        }
    }
    best.expect("the first closure gave a result")
}

/// One learner's failure says nothing of the next's.
fn tolerate<T>(result: Attempt<Option<Option<T>>>) -> Attempt<Option<T>> {
    match result {
        Err(Stop::Declined(_)) => Ok(None),
        other => other.map(Option::flatten),
    }
}

/// Where play is short, repairs make any guess right.
fn unwind(space: Space, closed: &ClosedGame, goal: ValueKind) -> Attempt<Option<Proved>> {
    if !closed.multiplies(space)? {
        return Ok(None);
    }
    let lost = |region: &Region| match goal {
        ValueKind::Grundy => {
            Values::of_grundy(space, space.and(&region.points, &space.number(Var::VALUE, 0)?)?)
        }
        _ => Values::without_draws(space, region.points.clone()),
    };
    repair(
        space,
        closed,
        closed.regions.iter().map(lost).collect::<Attempt<_>>()?,
        MOST_MULTIPLICATIONS,
    )
}

/// Each repair makes a guess right one move further from where it was right.
fn repair(
    space: Space,
    closed: &ClosedGame,
    mut guess: Vec<Values>,
    most: usize,
) -> Attempt<Option<Proved>> {
    for _ in 0..most {
        match closed.judge(space, &guess)? {
            Judgement::Proved(proved) => return Ok(Some(proved)),
            Judgement::Wrong { better, .. } => guess = better,
        }
    }
    Ok(None)
}
