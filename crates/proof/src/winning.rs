//! The winning moves of a position of any size, with their labels.
//!
//! With the position pinned, a `yield` is a formula in its loop variables. The rounds that win are
//! the members of an automaton, so none of the others is ever visited.

use std::ops::{ControlFlow, RangeInclusive};

use winnable_core::{Attempt, Budget, Outcome, Stop};
use winnable_rules::{Datum, LoadedRules, Position};

use crate::automaton::{Numeration, Space};
use crate::factors::divisors;
use crate::game::{Mode, Placed, destinations, sums, uncancelled};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};
use crate::period::Periodic;
use crate::translate::{Division, Ground, Repetition, Translator, Yield};
use crate::value_automata::{ModeValues, ValueAutomata};
use crate::work::Work;

/// A move that rests on a division is found if the divisor is a true one, or is at most this.
const SMALL_DIVISORS: u64 = 64;

/// The most copies of its parts that a move may be shown with.
const MOST_COPIES: i64 = 1 << 16;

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

/// At most `most` of a position's moves to one position in any of these boxes, which have a range
/// for each of its ints.
pub fn moves_into(
    rules: &LoadedRules,
    Position { turn, fields }: &Position,
    boxes: &[Vec<RangeInclusive<i64>>],
    most: usize,
    budget: &Budget,
) -> Attempt<WinningMoves> {
    let (work, mode, shape) =
        (Work::new(budget), Mode::only(*turn, fields), Mode::naturals(fields));
    let space = Space { numeration: Numeration::BINARY, work: &work };
    let mut translator = Translator::new(rules, space)?;
    let reading = translator.read_rules(*turn, &mode.fields(&[]))?;
    for obstacle in reading.obstacles {
        if translator.logic.is_satisfiable(space, &obstacle.guard)? {
            return Err(obstacle.refusal.into());
        }
    }
    let found = WinningMoves { moves: Vec::new(), complete: true };
    let mut search = MoveSearch { translator, mode: &mode, point: &[], target: 0, most, found };
    for yielded in reading.moves {
        let ints = if let [only] = &yielded.parts[..] { shape.ints_of(only) } else { None };
        let ints =
            ints.ok_or_else(|| Stop::declined("a move changes the shape of the position"))?;
        let within = |(int, range): (&Linear, &RangeInclusive<i64>)| {
            Linear::from(*range.start()).at_most(int).and(&int.at_most(&(*range.end()).into()))
        };
        let boxes = boxes.iter().map(|ranges| Formula::all(ints.iter().zip(ranges).map(within)));
        let guard = yielded.guard.and(&Formula::any(boxes));
        search.collect(&Yield { guard, ..yielded }, most.saturating_add(1), |_| true)?;
    }
    Ok(search.found)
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
        for yielded in self.yields()? {
            let division = self.translator.division_of(&yielded)?;
            let guard = self.wins(automata, &yielded, division.is_some())?;
            match division {
                Some(division) => self.collect_divisors(Yield { guard, ..yielded }, &division)?,
                None => {
                    self.collect(&Yield { guard, ..yielded }, self.most.saturating_add(1), |_| {
                        true
                    })?
                }
            }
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

    /// The rounds of a `yield` that lead to the target. With unknowns, some are no moves, and those
    /// may lead outside the proof.
    fn wins(
        &mut self,
        automata: &ValueAutomata,
        yielded: &Yield,
        has_unknowns: bool,
    ) -> Attempt<Formula> {
        let (space, mut wins) = (self.translator.space, Vec::new());
        for (guard, parts) in sums(&mut self.translator, self.mode, yielded)? {
            let logic = &mut self.translator.logic;
            let parts = match &parts[..] {
                [only] if has_unknowns => match automata.0.iter().find(|it| it.mode == only.mode) {
                    Some(values) => vec![(values, only.point.clone())],
                    None => continue,
                },
                _ => {
                    let cover = |part: &Placed| automata.cover(space, logic, part);
                    uncancelled(&parts).into_iter().map(cover).collect::<Attempt<_>>()?
                }
            };
            wins.push(guard.and(&match (&parts[..], self.target) {
                ([(values, point)], 0) => {
                    values.has_outcome(space, logic, point, Outcome::win_if(yielded.again))?
                }
                ([(values, point)], target) => values.has_value(space, logic, point, target)?,
                (parts, target) => add_up_to(space, logic, parts, target)?,
            }));
        }
        Ok(Formula::any(wins))
    }

    /// `wins` tells where a `yield` leads to the target.
    pub fn by_formula(
        mut self,
        wins: impl Fn(&mut Logic, &Yield) -> Attempt<Formula>,
    ) -> Attempt<WinningMoves> {
        for yielded in self.yields()? {
            let guard = yielded.guard.and(&wins(&mut self.translator.logic, &yielded)?);
            self.collect(&Yield { guard, ..yielded }, self.most.saturating_add(1), |_| true)?;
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
        let (turn, fields) = (self.mode.turn, self.mode.fields(&tracks));
        let mut reading = self.translator.read_rules(turn, &fields)?;
        let blocked = Formula::any(reading.obstacles.iter().map(|obstacle| obstacle.guard.clone()));
        if self.translator.logic.is_satisfiable(space, &here.and(&blocked))? {
            let divided = self.translator.read_divisions(turn, &fields)?;
            reading =
                divided.ok_or_else(|| Stop::declined("the prover cannot follow these moves"))?;
        }
        let mut possible = Vec::new();
        for yielded in reading.moves {
            let guard = here.and(&yielded.guard);
            if self.translator.logic.is_satisfiable(space, &guard)? {
                possible.push(Yield { guard, ..yielded });
            }
        }
        Ok(possible)
    }

    /// Tries each divisor of the position's int, and each small int, with the true unknowns.
    fn collect_divisors(&mut self, mut yielded: Yield, division: &Division) -> Attempt<()> {
        let (space, logic) = (self.translator.space, &mut self.translator.logic);
        let track = self.mode.tracks().iter().take_while(|&&var| var != division.dividend).count();
        let int = self.point[track];
        // They are in increasing order, as the tracks of a set are.
        let vars = [division.quotient, division.remainder, logic.variable()];
        let root = pinned(space, &[division.root], &[int.isqrt()])?;
        let guard = Formula::all([yielded.guard.clone(), root, division.divisor_is(vars[2])]);
        let winning = logic.solutions(space, &guard, &vars)?;

        let [_, remainder, divisor] = vars.map(Linear::from);
        let is_inexact = Linear::default().less_than(&remainder).or(&(int == 0).into());
        let is_large = Linear::from(SMALL_DIVISORS as i64).less_than(&divisor);
        let is_left_out = Formula::all([Formula::member(winning.clone()), is_inexact, is_large]);
        self.found.complete &= !logic.is_satisfiable(space, &is_left_out)?;

        yielded.rounds.extend([division.quotient, division.remainder, division.root]);
        let mut large = divisors(int.max(1));
        large.retain(|&divisor| divisor > SMALL_DIVISORS);
        large.sort_unstable();
        for divisor in (0..=SMALL_DIVISORS).chain(large) {
            space.work.spend(400)?;
            let [quotient, remainder] =
                [u64::checked_div, u64::checked_rem].map(|op| op(int, divisor).unwrap_or(0));
            let point = [quotient, remainder, divisor];
            if !winning.contains(&point) {
                continue;
            } else if self.found.moves.len() == self.most {
                self.found.complete = false;
                break;
            }
            let guard = guard.and(&pinned(space, &vars, &point)?);
            self.collect(&Yield { guard, ..yielded.clone() }, self.most.saturating_add(1), |_| {
                true
            })?;
        }
        Ok(())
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

    /// `None` if an int exceeds 64 bits, or the parts are too many.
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
        let parts = yielded.parts.iter().map(|fields| fields.iter().map(&mut value).collect());
        let parts = parts.collect::<Attempt<Option<Vec<Vec<Datum>>>>>()?;
        let (Some(parts), Some(Repetition { start, end, each, count })) =
            (&parts, &yielded.repetition)
        else {
            return Ok(parts);
        };
        let count = value(&Ground::Int(count.clone()))?.and_then(|count| count.as_int());
        Ok(count.filter(|&count| count <= MOST_COPIES).map(|count| {
            let copies =
                std::iter::repeat_n(&parts[*start..start + each], count as usize).flatten();
            parts[..*start].iter().chain(copies).chain(&parts[*end..]).cloned().collect()
        }))
    }
}

/// Where the Grundy values at these points have `target` as their xor.
fn add_up_to(
    space: Space,
    logic: &mut Logic,
    parts: &[(&ModeValues, Vec<Linear>)],
    target: u64,
) -> Attempt<Formula> {
    let mut left = logic.variable();
    let mut adds_up = Linear::from(left).equals(&0.into());
    for (values, point) in parts {
        let [own, sum] = [(); 2].map(|()| logic.variable());
        let xor = Formula::member(space.bitwise([left, own, sum], |a, b| a ^ b)?);
        let step = values.has_grundy(space, logic, point, own.into())?.and(&xor).for_some(own);
        (adds_up, left) = (adds_up.and(&step).for_some(left), sum);
    }
    Ok(adds_up.and(&pinned(space, &[left], &[target])?).for_some(left))
}

fn pinned(space: Space, vars: &[Var], point: &[u64]) -> Attempt<Formula> {
    let equations = vars
        .iter()
        .zip(point)
        .map(|(&var, &int)| space.number(var, int.into()).map(Formula::member));
    Ok(Formula::all(equations.collect::<Attempt<Vec<_>>>()?))
}
