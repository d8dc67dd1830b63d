//! Best moves, each given as its index among a position's moves.
//!
//! Without cycles, any move that keeps the value will do, and the first is taken, whichever method
//! found the value. With cycles such moves might circle, so the move must also bring the end one
//! ply nearer.

use super::{Planned, Scheduler};
use crate::engine::{for_mover, window};
use crate::{Evaluation, Expansion, Game, Moves, Outcome, Record, Result, ValueKind, diagnostics};

/// The moves before a best one may take this many steps, or as many again as the value took.
const PATIENCE: u64 = 1 << 28;

impl<G: Game, P: Planned<G>> Scheduler<G, P> {
    /// `None` if the game is over. Following these finishes the game wherever a finite win
    /// exists. Once the plies are known, they also win soonest and lose latest.
    pub fn best_move(&mut self, position: &[i64]) -> Result<Option<u64>> {
        let counts_plies = !self.form.scoring && !self.form.splits;
        let value = self.evaluate(ValueKind::Outcome, position)?;
        if counts_plies && self.has_cycles && value.plies.is_none() {
            self.evaluate(ValueKind::Plies, position)?;
        }
        let timed = self.known(ValueKind::Plies, position).filter(|_| counts_plies);
        let (kind, (index, value)) = match (timed, self.known(ValueKind::Outcome, position)) {
            (Some(timed), _) => (ValueKind::Plies, timed),
            (_, Some(found)) if found.1.plies.is_some() => (ValueKind::Outcome, found),
            _ => return self.first_best_move(position, value),
        };
        self.find_move(position, |this, by| {
            let Some(next) = this.known_to(index, kind, by.to) else { return Ok(false) };
            Ok(keeps(value, &by, next)? && next.plies.map(|plies| plies + 1) == value.plies)
        })
    }

    fn first_best_move(&mut self, position: &[i64], value: Evaluation) -> Result<Option<u64>> {
        if value.outcome == Outcome::Loss && !self.form.scoring {
            return self.first_move(position);
        }
        if self.form.splits {
            return self.move_to_grundy(position, 0);
        }
        let first = |this: &mut Self| {
            this.find_move(position, |this, by| {
                keeps(value, &by, this.evaluate(ValueKind::Outcome, by.to)?)
            })
        };
        let budget = self.budget.clone();
        if let Some(found) = budget.within(PATIENCE.max(budget.steps()), || first(self))? {
            return Ok(found);
        }
        // The search passed over a move that runs away, as a later one was known to be best.
        let known = self.find_move(position, |this, by| {
            this.known(ValueKind::Outcome, by.to)
                .map_or(Ok(false), |(_, next)| keeps(value, &by, next))
        })?;
        known.map_or_else(|| first(self), |index| Ok(Some(index)))
    }

    fn grundy(&mut self, position: &[i64]) -> Result<u64> {
        Ok(self.evaluate(ValueKind::Grundy, position)?.grundy.expect("that is what was asked"))
    }

    fn first_move(&mut self, position: &[i64]) -> Result<Option<u64>> {
        self.find_move(position, |_, _| Ok(true))
    }

    /// The first move to a position, or to parts, with this Grundy value.
    pub fn move_to_grundy(&mut self, position: &[i64], wanted: u64) -> Result<Option<u64>> {
        let form = self.form;
        self.find_move(position, |this, by| {
            let add = |sum, part| this.grundy(part).map(|value| sum ^ value);
            Ok(form.parts(by.to).try_fold(0, add)? == wanted)
        })
    }

    /// The index of the first move that `accept` takes.
    fn find_move(
        &mut self,
        position: &[i64],
        mut accept: impl FnMut(&mut Self, Record) -> Result<bool>,
    ) -> Result<Option<u64>> {
        let (form, mut meter) = (self.form, self.budget.meter());
        let (mut moves, mut consumed, mut index) = (Moves::new(&self.budget), 0, 0);
        loop {
            let size = window::following(consumed, &self.budget).max(1);
            let expansion = window::fill(&mut self.game, position, &mut moves, consumed, size)
                .map_err(|error| diagnostics::at_position(error, &mut self.game, position))?;
            for record in form.records(moves.words()) {
                if accept(self, record)? {
                    return Ok(Some(index));
                }
                meter.tick(4)?;
                index += 1;
            }
            if expansion != Expansion::Stopped {
                return Ok(None);
            }
            consumed += moves.words().len() as u64;
            moves.truncate(0);
        }
    }
}

/// Whether a move to a position worth `next` gets all that its own position is worth.
fn keeps(value: Evaluation, by: &Record, next: Evaluation) -> Result<bool> {
    Ok(match next.score {
        Some(score) => Some(score.before(by.points, by.again)?) == value.score,
        None => for_mover(next.outcome, by.again) == value.outcome,
    })
}
