//! Division by an int that varies, and the square root that bounds a loop over divisors.
//!
//! Neither has an automaton. So each result is an *unknown*: a free variable, about which the
//! formulas say nothing. They are exact where every unknown has its true value. An unknown of a
//! loop's round means nothing once that round is quantified, so no loop's end may depend on one.

use std::cmp::Ordering::{Equal, Greater, Less};

use winnable_core::{Attempt, Player, Stop};
use winnable_rules::ir::{BinaryOp, Builtin};

use super::entry::Reading;
use super::operation::Operation;
use super::{Case, Ground, Symbolic, Translator, Yield, fault, untranslatable};
use crate::automaton::Numeration;
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// A track of the position, divided by an int that is positive wherever the rules do divide.
#[derive(Clone)]
pub(crate) struct Division {
    pub dividend: Var,
    pub divisor: Linear,
    pub quotient: Var,
    pub remainder: Var,
    /// `isqrt` of the dividend.
    pub root: Var,
}

#[derive(Default)]
pub(super) struct Unknowns {
    are_allowed: bool,
    /// Whether the last reading had a use for one, and whether it took a remainder.
    are_wanted: bool,
    has_remainder: bool,
    pub divisions: Vec<Division>,
    /// A track, and its root.
    roots: Vec<(Var, Var)>,
}

impl Division {
    /// `var` is the divisor where that is positive, and else 0.
    pub fn divisor_is(&self, var: Var) -> Formula {
        let (zero, var) = (Linear::default(), Linear::from(var));
        self.divisor.equals(&var).or(&self.divisor.at_most(&zero).and(&var.equals(&zero)))
    }
}

fn as_track(case: &Case) -> Option<Var> {
    case.as_linear()?.as_var().filter(|var| var.is_track())
}

impl Translator<'_> {
    /// Reads the rules once more, with unknowns, if that may get past an obstacle of the last reading.
    pub fn read_divisions(&mut self, turn: Player, fields: &[Ground]) -> Attempt<Option<Reading>> {
        if !self.unknowns.are_wanted || self.space.numeration != Numeration::BINARY {
            return Ok(None);
        }
        self.unknowns = Unknowns { are_allowed: true, ..Unknowns::default() };
        let reading = self.read_rules(turn, fields);
        (self.unknowns.are_allowed, self.unknowns.are_wanted) = (false, false);
        let reading = reading?;
        for (guard, _) in &reading.endings {
            if !self.unknowns_in(guard)?.is_empty() {
                return Ok(None);
            }
        }
        Ok(self.unknowns.has_remainder.then_some(reading))
    }

    /// The one division whose unknowns a move depends on, if there is any.
    pub fn division_of(&mut self, yielded: &Yield) -> Attempt<Option<Division>> {
        if self.unknowns.divisions.is_empty() {
            return Ok(None);
        }
        let mut used = self.unknowns_in(&yielded.guard)?;
        let mut pending: Vec<&Ground> = yielded.parts.iter().flatten().collect();
        while let Some(field) = pending.pop() {
            match field {
                Ground::Int(form) => used.extend(self.unknowns_in(&depends_on(form))?),
                Ground::Tuple(items) => pending.extend(items),
                Ground::Fixed(_) => {}
            }
        }
        if used.is_empty() {
            return Ok(None);
        }
        let is_used = |division: &&Division| {
            used.contains(&division.quotient) || used.contains(&division.remainder)
        };
        let division = self.unknowns.divisions.iter().find(is_used).cloned().ok_or_else(tangled)?;
        used.extend(self.unknowns_in(&depends_on(&division.divisor))?);
        let own = [division.quotient, division.remainder, division.root];
        if yielded.parts.len() != 1 || !used.iter().all(|var| own.contains(var)) {
            return Err(tangled());
        }
        Ok(Some(division))
    }

    fn unknowns_in(&mut self, formula: &Formula) -> Attempt<Vec<Var>> {
        let Unknowns { divisions, roots, .. } = &self.unknowns;
        let results = divisions.iter().flat_map(|one| [one.quotient, one.remainder]);
        let set = self.logic.automaton(self.space, formula)?;
        let all = results.chain(roots.iter().map(|pair| pair.1));
        Ok(all.filter(|var| set.vars().contains(var)).collect())
    }

    /// Fails if a condition depends on any but the first `known` divisions.
    pub(super) fn require_no_later_division(
        &mut self,
        known: usize,
        condition: &Formula,
    ) -> Attempt<()> {
        if self.unknowns.divisions.len() == known {
            return Ok(());
        }
        let used = self.unknowns_in(condition)?;
        let mut later = self.unknowns.divisions[known..].iter();
        match later.any(|one| used.contains(&one.quotient) || used.contains(&one.remainder)) {
            true => Err(untranslatable("a loop that stops at a divisor")),
            false => Ok(()),
        }
    }

    pub(super) fn on_divisors(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use BinaryOp::{FloorDiv, Mod};
        let (dividend, other) = match (operation, operands) {
            (Operation::Binary(FloorDiv | Mod), [dividend, divisor @ Case::Int(_)]) => {
                (dividend, divisor)
            }
            (Operation::Builtin(Builtin::Isqrt), [radicand]) => (radicand, radicand),
            (
                Operation::Compare(op),
                [square @ Case::Squares(_), dividend] | [dividend, square @ Case::Squares(_)],
            ) if op.holds(Equal).is_some() => (dividend, square),
            _ => return Ok(None),
        };
        let Some(dividend) = as_track(dividend) else { return Ok(None) };
        self.unknowns.are_wanted = true;
        if !self.unknowns.are_allowed || self.narrow(other)?.is_some() {
            return Ok(None);
        }
        match (operation, other) {
            (Operation::Binary(op), Case::Int(divisor)) => {
                self.unknowns.has_remainder |= op == Mod;
                let Division { quotient, remainder, .. } = self.division(dividend, divisor);
                let signs = [Less, Equal, Greater].map(|sign| (has_sign(divisor, sign), sign));
                let result = self.fork_possible(signs, |_, sign| match sign {
                    Less => Err(untranslatable("division by a negative int that varies")),
                    Equal => Err(fault("division by zero")),
                    Greater => {
                        Ok(Linear::from(if op == Mod { remainder } else { quotient }).into())
                    }
                });
                result.map(Some)
            }
            (Operation::Compare(op), Case::Squares(square)) => {
                let Some(base) = square.base() else { return Ok(None) };
                if self.is_possible(&base.less_than(&1.into()))? {
                    return Ok(None);
                }
                let is_first = operands[0] == *other;
                let holds = |order: std::cmp::Ordering| {
                    op.holds(if is_first { order } else { order.reverse() }) == Some(true)
                };
                Ok(Some(self.compare_square(&base, dividend, holds).into()))
            }
            _ => Ok(Some(Linear::from(self.root(dividend)).into())),
        }
    }

    /// Where the order of `base * base` and the track is one that `holds`, for a positive base.
    fn compare_square(
        &mut self,
        base: &Linear,
        track: Var,
        holds: impl Fn(std::cmp::Ordering) -> bool,
    ) -> Formula {
        let is_within = base.at_most(&self.root(track).into());
        let unless_equal = match (holds(Less), holds(Greater)) {
            (true, false) => is_within,
            (false, true) => is_within.negated(),
            (either, _) => either.into(),
        };
        if holds(Equal) == holds(Less) {
            return unless_equal;
        }
        let Division { quotient, remainder, .. } = self.division(track, base);
        let is_equal =
            Linear::from(remainder).equals(&0.into()).and(&base.equals(&quotient.into()));
        if holds(Equal) {
            unless_equal.or(&is_equal)
        } else {
            unless_equal.and(&is_equal.negated())
        }
    }

    fn division(&mut self, dividend: Var, divisor: &Linear) -> Division {
        let is_same = |other: &&Division| other.dividend == dividend && other.divisor == *divisor;
        if let Some(known) = self.unknowns.divisions.iter().find(is_same) {
            return known.clone();
        }
        let [quotient, remainder] = [(); 2].map(|()| self.logic.variable());
        let (divisor, root) = (divisor.clone(), self.root(dividend));
        let division = Division { dividend, divisor, quotient, remainder, root };
        self.unknowns.divisions.push(division.clone());
        division
    }

    fn root(&mut self, track: Var) -> Var {
        let known = self.unknowns.roots.iter().find(|pair| pair.0 == track).map(|pair| pair.1);
        known.unwrap_or_else(|| {
            let root = self.logic.variable();
            self.unknowns.roots.push((track, root));
            root
        })
    }
}

fn has_sign(form: &Linear, sign: std::cmp::Ordering) -> Formula {
    match sign {
        Less => form.less_than(&0.into()),
        Equal => form.equals(&0.into()),
        Greater => Linear::default().less_than(form),
    }
}

/// A formula that has each variable on which the form depends.
fn depends_on(form: &Linear) -> Formula {
    form.equals(&Linear::from(Var::SPARE).minus(&Var::VALUE.into()))
}

fn tangled() -> Stop {
    untranslatable("a move that rests on more than one division by an int that varies")
}
