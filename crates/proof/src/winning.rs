//! The winning moves of a position of any size, with their labels.
//!
//! With the position pinned, a `yield` is a formula in its loop variables. The rounds that win are
//! the members of an automaton, so none of the others is ever visited.

use std::ops::ControlFlow;

use winnable_core::{Attempt, Outcome};
use winnable_rules::Datum;

use crate::automaton::Space;
use crate::game::{Mode, Placed, destinations};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};
use crate::period::Periodic;
use crate::translate::{Ground, Translator, Yield};
use crate::value_automata::ValueAutomata;

/// A move that wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WinningMove {
    pub name: Option<Datum>,
    /// The fields of the next position, or of each part of a `split`.
    pub parts: Vec<Vec<Datum>>,
    pub again: bool,
}

/// Some or all of the winning moves of a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WinningMoves {
    pub moves: Vec<WinningMove>,
    pub complete: bool,
}

/// A search for the moves of one position that lead to a given Grundy value.
pub(crate) struct MoveSearch<'a> {
    pub translator: Translator<'a>,
    pub mode: &'a Mode,
    pub point: &'a [u64],
    pub target: u64,
    pub most: usize,
    pub found: WinningMoves,
}

impl MoveSearch<'_> {
    pub fn by_automata(mut self, automata: &ValueAutomata) -> Attempt<WinningMoves> {
        let space = self.translator.space;
        for yielded in self.yields()? {
            let mut wins = Vec::new();
            for placed in destinations(&mut self.translator, self.mode, &yielded)? {
                let logic = &mut self.translator.logic;
                let (mode_values, point) = automata.cover(space, logic, &placed)?;
                wins.push(placed.guard.and(&match self.target {
                    0 => mode_values.has_outcome(
                        space,
                        logic,
                        &point,
                        Outcome::win_if(yielded.again),
                    )?,
                    target => mode_values.has_grundy(
                        space,
                        logic,
                        &point,
                        Linear::default().offset(target.into()),
                    )?,
                }));
            }
            self.collect(
                &Yield { guard: Formula::any(wins), ..yielded },
                self.most.saturating_add(1),
                |_| true,
            )?;
        }
        Ok(self.found)
    }

    /// `may_win` holds wherever a move wins, and seldom elsewhere. Both are told if it is `again`.
    pub fn by_condition(
        mut self,
        may_win: impl Fn(&mut Logic, &Placed, bool) -> Formula,
        wins: impl Fn(&[Datum], bool) -> bool,
    ) -> Attempt<WinningMoves> {
        for yielded in self.yields()? {
            let (again, mut cases) = (yielded.again, Vec::new());
            for placed in destinations(&mut self.translator, self.mode, &yielded)? {
                cases.push(placed.guard.and(&may_win(&mut self.translator.logic, &placed, again)));
            }
            let (yielded, rounds) =
                (Yield { guard: Formula::any(cases), ..yielded }, self.most.saturating_add(1000));
            self.collect(&yielded, rounds, |parts| wins(&parts[0], again))?;
        }
        Ok(self.found)
    }

    /// The values of the parts repeat, so if any round wins then an early one does.
    pub fn by_period(mut self, sequence: &Periodic) -> Attempt<WinningMoves> {
        let target = self.target;
        let value = |part: &Vec<Datum>| sequence.value(part.first()?.as_int()?);
        let wins = |parts: &[Vec<Datum>]| {
            parts.iter().try_fold(0, |sum, part| Some(sum ^ value(part)?)) == Some(target)
        };
        for yielded in self.yields()? {
            self.collect(&yielded, 8 * sequence.values.len() + 1000, wins)?;
        }
        Ok(self.found)
    }

    /// Those that the position can take, each with the position in its guard.
    fn yields(&mut self) -> Attempt<Vec<Yield>> {
        let (space, tracks) = (self.translator.space, self.mode.tracks());
        let here = pinned(space, &tracks, self.point)?;
        let mut possible = Vec::new();
        for yielded in self.translator.read_rules(self.mode.turn, &self.mode.fields(&tracks))?.moves
        {
            let guard = here.and(&yielded.guard);
            if self.translator.logic.is_satisfiable(space, &guard)? {
                possible.push(Yield { guard, ..yielded });
            }
        }
        Ok(possible)
    }

    /// Tries the first `rounds` moves of a `yield`.
    fn collect(
        &mut self,
        yielded: &Yield,
        mut rounds: usize,
        wins: impl Fn(&[Vec<Datum>]) -> bool,
    ) -> Attempt<()> {
        let space = self.translator.space;
        let set = self.translator.logic.solutions(space, &yielded.guard, &yielded.rounds)?;
        let vars = [&self.mode.tracks(), set.vars()].concat();
        let end = space.each_member(&set, |round| {
            let point = [self.point, &round].concat();
            let Some(parts) = self.parts(yielded, &vars, &point)? else {
                self.found.complete = false;
                return Ok(ControlFlow::Break(()));
            };
            let is_winning = wins(&parts);
            if rounds == 0 || (is_winning && self.found.moves.len() == self.most) {
                return Ok(ControlFlow::Break(()));
            }
            rounds -= 1;
            if is_winning {
                let name = yielded
                    .name
                    .as_ref()
                    .map(|name| self.translator.label(name, &pinned(space, &vars, &point)?));
                self.found.moves.push(WinningMove {
                    name: name.transpose()?.flatten(),
                    parts,
                    again: yielded.again,
                });
            }
            Ok(ControlFlow::Continue(()))
        })?;
        self.found.complete &= end.is_continue();
        Ok(())
    }

    /// `None` if an int exceeds 64 bits.
    fn parts(
        &mut self,
        yielded: &Yield,
        vars: &[Var],
        point: &[u64],
    ) -> Attempt<Option<Vec<Vec<Datum>>>> {
        let mut value = |field: &Ground| match field.at(vars, point) {
            // It may hold a defined variable, such as a quotient.
            None => {
                let field = self.translator.symbolic(field)?;
                self.translator.label(&field, &pinned(self.translator.space, vars, point)?)
            }
            value => Ok(value),
        };
        yielded.parts.iter().map(|fields| fields.iter().map(&mut value).collect()).collect()
    }
}

fn pinned(space: Space, vars: &[Var], point: &[u64]) -> Attempt<Formula> {
    let equations = vars
        .iter()
        .zip(point)
        .map(|(&var, &int)| space.number(var, int.into()).map(Formula::member));
    Ok(Formula::all(equations.collect::<Attempt<Vec<_>>>()?))
}
