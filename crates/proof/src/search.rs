//! Looks for a proof: each learner in each numeration, on an allowance that keeps growing.

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Stop, ValueKind};
use winnable_rules::{Expression, LoadedRules, Solver};

use crate::Statement;
use crate::automaton::{Numeration, Space};
use crate::claim::guess_from_claim;
use crate::game::{Closure, TranslatedGame};
use crate::kernel::{ClosedGame, Judgement, Proved, Values, describe, may_not_end};
use crate::learn::{Grids, LabelTable, Learner, NEAR, Rays, Trees, resume};
use crate::work::{Work, Workspace};

/// The steps that a learner gets in the first round, a few milliseconds' worth.
const FIRST_ALLOWANCE: u64 = 1 << 22;

/// Each round allows four times the work of the last.
const ROUNDS: u32 = 5;

/// Each numeration, and how many rounds it lags behind the first, as it is less often the one.
const NUMERATIONS: [(Numeration, u32); 5] = [
    (Numeration::BINARY, 0),
    (Numeration::FIBONACCI, 0),
    (Numeration::Base(3), 1),
    (Numeration::Metallic(2), 1),
    (Numeration::Base(10), 3),
];

/// A guess that is first wrong beyond this is beyond the reach of any table.
const LARGEST_SOLVED: u64 = 1 << 22;

/// How often a guess that cannot be learnt better is replaced by what the rules make of it.
const MOST_REPAIRS: usize = 12;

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
    Grids,
    Rays,
    Trees,
}

/// The search for a proof of one statement. A pause costs only the try that it cuts short.
pub struct ProofSearch {
    pub(crate) workspace: Rc<Workspace>,
    hint: Option<Expression>,
    tries_done: usize,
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
        let (rules, statement, work) = (rules.clone(), statement.clone(), Work::new(budget));
        Self {
            workspace: Rc::new(Workspace { rules, statement, goal, work, solver: solver.into() }),
            hint: hint.cloned(),
            tries_done: 0,
            closed_games: Default::default(),
            table: None,
            dead_end: None,
        }
    }

    pub(crate) fn run(&mut self) -> Attempt<Found> {
        use Stage::{Claim, Grids, Rays, Translation, Trees};
        let shared = Rc::clone(&self.workspace);
        if shared.goal == ValueKind::Grundy {
            shared.rules.require_normal_play("Grundy values")?;
        }
        let turns = (0..ROUNDS).flat_map(|round| {
            let numerations = NUMERATIONS.into_iter().enumerate();
            numerations.filter_map(move |(index, (_, lag))| Some((round.checked_sub(lag)?, index)))
        });
        let tries = turns
            .flat_map(|turn| [Translation, Claim, Grids, Rays, Trees].map(|stage| (turn, stage)));
        for ((round, index), stage) in tries.skip(self.tries_done) {
            if self.table.as_ref().is_some_and(|table| table.is_boundless) {
                self.dead_end = Some(may_not_end());
            }
            if self.dead_end.is_some() {
                break;
            }
            let numeration = NUMERATIONS[index].0;
            let (space, allowance) =
                (Space { numeration, work: &shared.work }, FIRST_ALLOWANCE << (2 * round));
            match (stage, self.closed_games[index].clone()) {
                (Translation, None) => self.translate(index, space, allowance)?,
                (_, Some(Ok(closed))) => {
                    if let Some(values) = self.guess(stage, space, &closed, allowance)? {
                        return Ok(Found { closed, values, numeration });
                    }
                }
                _ => {}
            }
            self.tries_done += 1;
        }
        Err(self.reason())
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

    /// The game on the roughest set of positions where the rules never fail and play ends.
    fn prepare(&mut self, space: Space) -> Attempt<Rc<ClosedGame>> {
        let shared = &self.workspace;
        let mut game = TranslatedGame::new(&shared.rules, &shared.statement, space)?;
        let mut best: Option<Attempt<ClosedGame>> = None;
        for closure in Closure::ALL {
            let mut attempt = || {
                closure
                    .guess(&mut game)
                    .and_then(|positions| ClosedGame::new(&mut game, &positions))
            };
            let closed = match closure {
                Closure::Ranges => Some(attempt()),
                _ => space.work.within(FIRST_ALLOWANCE * 8, attempt).transpose(),
            };
            best = match (best, closed) {
                (_, Some(Err(stop))) if space.work.is_spent() || matches!(stop, Stop::Limit(_)) => {
                    return Err(stop);
                }
                (_, Some(Ok(closed))) if closed.ends => Some(Ok(closed)),
                (Some(Err(_)), Some(Ok(closed))) => Some(Ok(closed)),
                (best, closed) => best.or(closed),
            };
            if matches!(&best, Some(Ok(closed)) if closed.ends) {
                break;
            }
        }
        let closed = Rc::new(best.expect("the first closure gave a result")?);
        if !closed.ends && shared.goal == ValueKind::Grundy {
            return Err(may_not_end());
        }
        if self.table.is_none() {
            self.table = Some(LabelTable::new(shared, space, Rc::clone(&closed))?);
        }
        Ok(closed)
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
        // Grids and rays are the same sets in any numeration, so the first will do.
        let is_first = Rc::ptr_eq(closed, &table.closed);
        let mut learner: Box<dyn Learner> = match (stage, &self.hint) {
            (Stage::Claim, Some(hint)) => {
                let Workspace { rules, statement, goal, .. } = &*self.workspace;
                let guess = || guess_from_claim(rules, statement, space, closed, hint, *goal);
                return tolerate(
                    space.work.within(allowance / 2, || repair(space, closed, guess()?)),
                );
            }
            (Stage::Grids, _) if is_first => Box::new(Grids::new(table)),
            (Stage::Rays, _) if is_first => Box::new(Rays::new()),
            (Stage::Trees, _) if modes(closed) == modes(&table.closed) => {
                Box::new(Trees::default())
            }
            _ => return Ok(None),
        };
        tolerate(space.work.within(allowance, || self.learn(space, closed, &mut *learner)))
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
                let repaired = repair(space, closed, better)?;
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

/// One learner's failure says nothing of the next's.
fn tolerate<T>(result: Attempt<Option<Option<T>>>) -> Attempt<Option<T>> {
    match result {
        Err(Stop::Declined(_)) => Ok(None),
        other => other.map(Option::flatten),
    }
}

/// Each repair makes a guess right one move further from where it was right.
fn repair(space: Space, closed: &ClosedGame, mut guess: Vec<Values>) -> Attempt<Option<Proved>> {
    for _ in 0..MOST_REPAIRS {
        match closed.judge(space, &guess)? {
            Judgement::Proved(proved) => return Ok(Some(proved)),
            Judgement::Wrong { better, .. } => guess = better,
        }
    }
    Ok(None)
}
