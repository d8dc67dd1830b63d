//! Looks for a proof: each learner in each numeration, on an allowance that keeps growing.

use std::rc::Rc;

use winnable_rules::{Expression, Rules};

use crate::automaton::{Numeration, Space};
use crate::claim::guess_from_claim;
use crate::game::{Closure, TranslatedGame};
use crate::kernel::{ClosedGame, Judgement, Proved, Values, describe, may_not_end};
use crate::learn::{Grids, LabelTable, Learner, NEAR, Rays, Trees, resume};
use crate::work::Work;
use crate::{Attempt, Goal, Statement, Stop};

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

/// The search for a proof of one statement.
pub(crate) struct ProofSearch<'a> {
    rules: &'a Rules,
    statement: &'a Statement,
    goal: Goal,
    hint: Option<&'a Expression>,
    work: &'a Work,
    /// For each numeration, the game or the reason that there is none, once that is known.
    closed_games: [Option<Attempt<Rc<ClosedGame>>>; NUMERATIONS.len()],
    table: Option<LabelTable<'a>>,
    /// Why more work would be in vain.
    dead_end: Option<Stop>,
}

/// Gives the searches their rounds in turn. Returns the index of the first to succeed.
pub(crate) fn run(searches: &mut [ProofSearch]) -> Attempt<(usize, Found)> {
    for round in 0..ROUNDS {
        for (index, search) in searches.iter_mut().enumerate() {
            if let Some(found) = search.round(round)? {
                return Ok((index, found));
            }
        }
    }
    Err(searches.last_mut().expect("there is a search").reason())
}

impl<'a> ProofSearch<'a> {
    pub fn new(
        rules: &'a Rules,
        statement: &'a Statement,
        goal: Goal,
        hint: Option<&'a Expression>,
        work: &'a Work,
    ) -> Self {
        Self {
            rules,
            statement,
            goal,
            hint,
            work,
            closed_games: Default::default(),
            table: None,
            dead_end: None,
        }
    }

    fn reason(&mut self) -> Stop {
        let unlearnt = || Stop::declined("no automaton of a workable size describes the values");
        match (self.dead_end.take(), &self.table, &self.closed_games[0]) {
            (Some(stop), ..) => stop,
            (_, Some(table), _) if !table.closed.ends => may_not_end(),
            (_, Some(_), _) => unlearnt(),
            (_, _, Some(Err(stop))) => stop.clone(),
            _ => Stop::declined("the automata for these rules grow too large"),
        }
    }

    fn round(&mut self, round: u32) -> Attempt<Option<Found>> {
        for (index, (numeration, lag)) in NUMERATIONS.into_iter().enumerate() {
            let Some(round) = round.checked_sub(lag).filter(|_| self.dead_end.is_none()) else {
                continue;
            };
            let (space, allowance) =
                (Space { numeration, work: self.work }, FIRST_ALLOWANCE << (2 * round));
            if self.closed_games[index].is_none() {
                self.closed_games[index] =
                    self.work.within(2 * allowance, || self.prepare(space)).transpose();
            }
            match self.closed_games[index].clone() {
                Some(Ok(closed)) => {
                    if let Some(values) = self.try_learners(space, &closed, allowance)? {
                        return Ok(Some(Found { closed, values, numeration }));
                    }
                }
                Some(Err(limit @ Stop::Limit(_))) => return Err(limit),
                // Another numeration may translate more, but it cannot mend the rules.
                Some(Err(Stop::Declined(refusal))) if refusal.is_fault => {
                    self.dead_end = Some(Stop::Declined(refusal))
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// The game on the roughest set of positions where the rules never fail and play ends.
    fn prepare(&mut self, space: Space<'a>) -> Attempt<Rc<ClosedGame>> {
        let mut game = TranslatedGame::new(self.rules, self.statement, space)?;
        let mut best: Option<Attempt<ClosedGame>> = None;
        for closure in Closure::ALL {
            let mut attempt = || {
                closure
                    .guess(&mut game)
                    .and_then(|positions| ClosedGame::new(&mut game, &positions))
            };
            let closed = match closure {
                Closure::Ranges => Some(attempt()),
                _ => self.work.within(FIRST_ALLOWANCE * 8, attempt).transpose(),
            };
            best = match (best, closed) {
                (_, Some(Err(stop))) if self.work.is_spent() || matches!(stop, Stop::Limit(_)) => {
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
        if !closed.ends && self.goal == Goal::Grundy {
            return Err(may_not_end());
        }
        if self.table.is_none() {
            self.table = Some(LabelTable::new(self.rules, space, Rc::clone(&closed), self.goal)?);
        }
        Ok(closed)
    }

    fn try_learners(
        &mut self,
        space: Space,
        closed: &Rc<ClosedGame>,
        allowance: u64,
    ) -> Attempt<Option<Proved>> {
        let work = self.work;
        if let Some(hint) = self.hint {
            let from_claim = || {
                repair(
                    space,
                    closed,
                    guess_from_claim(self.rules, self.statement, space, closed, hint, self.goal)?,
                )
            };
            if let Some(proved) = tolerate(work.within(allowance / 2, from_claim))? {
                return Ok(Some(proved));
            }
        }
        let table = self.table.as_ref().expect("the first game made the table");
        if !closed.regions.iter().map(|region| &region.mode).eq(table
            .closed
            .regions
            .iter()
            .map(|region| &region.mode))
        {
            return Ok(None);
        }
        let mut learners: Vec<Box<dyn Learner>> = Vec::new();
        if Rc::ptr_eq(closed, &table.closed) {
            // These guess the same sets in any numeration, so the first will do.
            learners.extend([Box::new(Grids::new(table)) as _, Box::new(Rays::new()) as _]);
        }
        learners.push(Box::new(Trees::default()));
        for mut learner in learners {
            if self.table.as_ref().is_some_and(|table| table.is_boundless) {
                self.dead_end = Some(may_not_end());
            }
            if self.dead_end.is_none()
                && let Some(proved) =
                    tolerate(work.within(allowance, || self.learn(space, closed, &mut *learner)))?
            {
                return Ok(Some(proved));
            }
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
                let from_there = || resume(self.rules, space, closed, self.goal, guess, heap);
                if let Some(proved) = tolerate(self.work.within(8 * FIRST_ALLOWANCE, from_there))? {
                    return Ok(Some(proved));
                }
            }
            if point.iter().any(|&int| int > LARGEST_SOLVED) {
                let repaired = repair(space, closed, better)?;
                let position = describe(self.rules, &closed.regions[region].mode, &point);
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
