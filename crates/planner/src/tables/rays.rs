//! Flags for rays, as a method and as the way to count or add up over a box.

use std::cell::Cell;
use std::rc::Rc;

use winnable_core::{
    Activity, Advance, Attempt, Budget, Evaluation, FULL_SHARE, Game, Goal, Method, Outcome,
    Player, Result, Stop, ValueKind,
};
use winnable_proof::{RayGuess, Rays};
use winnable_rules::{Datum, LoadedRules, Position};

use super::flags::{Losses, rows_along};
use super::{FAVOURED, Tables};
use crate::subject::Subject;

const LONGEST_SIDE: i64 = 1 << 30;
const MOST_ROWS: usize = 1 << 28;

#[derive(Default)]
pub(crate) struct RayTable {
    guess: Option<Attempt<RayGuess>>,
    rays: Option<Attempt<Rays>>,
    pub losses: Option<Losses>,
}

impl RayTable {
    /// Decides, once, for positions laid out as these fields are. It raises `share` as hope grows.
    pub fn decide(
        &mut self,
        rules: &LoadedRules,
        fields: &[Datum],
        share: &Cell<u64>,
        budget: &Budget,
    ) -> Attempt<&Rays> {
        let guess = settled(&mut self.guess, || RayGuess::new(rules, fields, budget))?;
        share.set(share.get().max(2 * FULL_SHARE));
        let rays = settled(&mut self.rays, || guess.decide(rules, budget));
        share.set(if matches!(rays, Err(Stop::Declined(_))) { 0 } else { share.get() });
        rays
    }

    /// The position that stands for this one, if what was decided holds for it.
    fn standing_for(&self, position: &[i64]) -> Option<Vec<i64>> {
        let Some(Ok(rays)) = &self.rays else { return None };
        let is_covered = position.len() == rays.rays[0].offset.len()
            && (!rays.needs_order || position.is_sorted());
        let mut position = is_covered.then(|| position.to_vec())?;
        if rays.reorders {
            position.sort_unstable();
        }
        Some(position)
    }

    fn known(&self, position: &[i64]) -> Option<Evaluation> {
        Some(Outcome::win_if(!self.losses.as_ref()?.is_loss(&self.standing_for(position)?)?).into())
    }

    /// Settles every position up to this corner, in a larger box if need be. The rays must have
    /// been decided.
    pub fn reach(&mut self, corner: &[i64], budget: &Budget) -> Attempt<&Losses> {
        let Some(Ok(rays)) = &self.rays else { unreachable!("the caller has them decided") };
        if self.losses.as_ref().is_none_or(|losses| losses.row_of(corner).is_none()) {
            let too_large =
                || Stop::declined("the position is negative, or has too many rows before it");
            corner
                .iter()
                .all(|int| (0..LONGEST_SIDE).contains(int))
                .then_some(())
                .ok_or_else(too_large)?;
            // Half as much again keeps the cost of a box that goes on growing in proportion.
            let side =
                |(cell, &int): (usize, &i64)| match self.losses.as_ref().map(|it| it.sides()[cell])
                {
                    Some(old) if (int as usize) < old => old,
                    old => (int as usize + 1).max(old.unwrap_or(0) * 3 / 2),
                };
            let sides: Vec<usize> = corner.iter().enumerate().map(side).collect();
            (rows_along(&rays.rays, &sides).1 <= MOST_ROWS).then_some(()).ok_or_else(too_large)?;
            self.losses = None;
            self.losses = Some(Losses::new(rays, sides, budget)?);
        }
        let losses = self.losses.as_mut().expect("it was just made");
        losses.extend(losses.row_of(corner).expect("the box holds the corner"))?;
        Ok(losses)
    }
}

/// What an attempt gave, unless it was cut short.
fn settled<T>(kept: &mut Option<Attempt<T>>, attempt: impl FnOnce() -> Attempt<T>) -> Attempt<&T> {
    let result = match kept {
        Some(result) => result,
        none => match attempt() {
            Err(limit @ Stop::Limit(_)) => return Err(limit),
            result => none.insert(result),
        },
    };
    result.as_ref().map_err(Stop::clone)
}

pub(crate) struct RayMethod {
    pub tables: Rc<Tables>,
    pub share: Rc<Cell<u64>>,
    pub budget: Budget,
}

impl RayMethod {
    fn solve(&mut self, game: &mut Subject, goal: &Goal) -> Attempt<Evaluation> {
        if let Some(known) = self.known(game, goal) {
            return Ok(known);
        }
        let mut position = Position { turn: Player::First, fields: Vec::new() };
        game.interpreted.decode(goal.position, &mut position)?;
        if super::ints(&position).as_deref() != Some(goal.position) {
            return Err(Stop::declined("positions are not a fixed number of ints"));
        }
        let mut table = self.tables.rays.borrow_mut();
        table.decide(game.rules(), &position.fields, &self.share, &self.budget)?;
        let unsorted =
            || Stop::declined("the rules move along rays only from positions that are in order");
        let corner = table.standing_for(goal.position).ok_or_else(unsorted)?;
        self.share.set(FAVOURED);
        let is_loss = table.reach(&corner, &self.budget)?.is_loss(&corner);
        Ok(Outcome::win_if(is_loss == Some(false)).into())
    }
}

/// Positions may be laid out otherwise from now on, or the memory is needed.
impl Drop for RayMethod {
    fn drop(&mut self) {
        self.tables.rays.take();
    }
}

impl Method<Subject> for RayMethod {
    fn advance(&mut self, game: &mut Subject, goal: &Goal) -> Result<Advance> {
        Advance::of(self.solve(game, goal))
    }

    fn known(&mut self, game: &mut Subject, goal: &Goal) -> Option<Evaluation> {
        game.form().width.filter(|_| goal.kind == ValueKind::Outcome)?;
        self.tables.rays.borrow().known(goal.position)
    }

    fn activity(&self) -> Activity {
        let positions = self.tables.rays.borrow().losses.as_ref().map_or(0, Losses::positions);
        Activity { positions, ..Activity::default() }
    }
}
