//! Division by an amount that varies, in a claim.
//!
//! No automaton gives such a quotient. Where it is small, each value is a case. Where it follows
//! from an earlier one, it is written in terms of that. Else it and its remainder are new variables,
//! of which only some true things are known. The formulas are then exact when those variables have
//! their true values, so whatever holds for all their values is true.

use winnable_core::{Attempt, Player};
use winnable_rules::Expression;
use winnable_rules::ir::BinaryOp;

use super::operation::Operation;
use super::{Case, Ground, Symbolic, Translator, fault, untranslatable};
use crate::automaton::{Automaton, Relation};
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// A quotient of at most this size is taken one value at a time.
const SMALL: i128 = 5;
/// Two divisors are related if one is at most this many times the other.
const LARGEST_RATIO: i128 = 3;
const LARGEST_MODULUS: i128 = 16;

#[derive(Default)]
pub(super) struct Quotients {
    named: Vec<Division>,
    /// The constants that something has been divided by.
    moduli: Vec<i128>,
}

/// Where `guard` holds, the dividend is not negative and the divisor is positive.
#[derive(Clone)]
struct Division {
    guard: Formula,
    dividend: Linear,
    divisor: Linear,
    quotient: Var,
    remainder: Var,
}

/// The value that is wanted, from a quotient and a remainder.
type Wanted<'w> = &'w dyn Fn(Linear, Linear) -> Linear;

impl Translator<'_> {
    /// From now on, follows division by amounts that vary. It forgets all earlier ones.
    pub fn name_quotients(&mut self) {
        self.quotients = Some(Quotients::default());
    }

    pub fn value_of_expression(
        &mut self,
        context: &Formula,
        expression: &Expression,
        turn: Player,
        values: &[Ground],
    ) -> Attempt<Symbolic> {
        let mut found = Symbolic::of([]);
        self.with_value(context, expression, turn, values, Vec::new(), |_, value| {
            found = value.clone();
            Ok(value)
        })?;
        Ok(found)
    }

    /// All the values of `vars` at which a formula holds with the true quotients, and perhaps more.
    pub fn under_true_quotients(&mut self, formula: &Formula, vars: &[Var]) -> Attempt<Automaton> {
        let Quotients { named, moduli } = self.quotients.take().unwrap_or_default();
        let mut set = self.logic.automaton(self.space, formula)?;
        // An earlier division mentions the variables of no later one.
        for Division { guard, dividend, divisor, quotient, remainder } in named.into_iter().rev() {
            let (multiple, times) = (dividend.minus(&remainder.into()), Linear::from(quotient));
            let is_read = set.vars().contains(&quotient);
            let count = |is: Formula| if is_read { is } else { true.into() };
            let exactly = |n: i64| {
                count(times.equals(&n.into())).and(&multiple.equals(&divisor.times(n.into())))
            };
            let is_large =
                count(Linear::from(3).at_most(&times)).and(&divisor.times(3).at_most(&multiple));
            let mut truths = vec![Linear::from(remainder).less_than(&divisor)];
            truths.extend(moduli.iter().map(|&modulus| {
                let divides = |form: &Linear| form.is(Relation::MultipleOf(modulus));
                divides(&divisor).negated().or(&divides(&multiple))
            }));
            truths.push(Formula::any((0..3).map(exactly)).or(&is_large));
            for truth in truths {
                if !set.is_empty() {
                    set = self.space.and(
                        &set,
                        &self.logic.automaton(self.space, &guard.negated().or(&truth))?,
                    )?;
                }
            }
            set = self.space.exists(&self.space.exists(&set, quotient)?, remainder)?;
        }
        self.space.project(&set, vars)
    }

    pub(super) fn on_quotients(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use BinaryOp::{BitAnd, FloorDiv, Mod};
        let (Some(quotients), Operation::Binary(op @ (FloorDiv | Mod | BitAnd)), [a, b]) =
            (&mut self.quotients, operation, operands)
        else {
            return Ok(None);
        };
        let Some((dividend, divisor)) = a.as_linear().zip(b.as_linear()) else { return Ok(None) };
        if let Some(modulus) = divisor.as_constant().map(|int| int.abs() + i128::from(op == BitAnd))
        {
            if (2..=LARGEST_MODULUS).contains(&modulus) && !quotients.moduli.contains(&modulus) {
                quotients.moduli.push(modulus);
            }
            return Ok(None);
        }
        // A new variable could not depend on the round of a loop.
        if op == BitAnd || self.open_loops > 0 {
            return Ok(None);
        }
        let zero = Linear::default();
        let signs = [
            (zero.less_than(&divisor), 1),
            (divisor.equals(&zero), 0),
            (divisor.less_than(&zero), -1),
        ];
        let wanted = |quotient, remainder| if op == Mod { remainder } else { quotient };
        let value = self.fork_possible(signs, |this, sign| match sign {
            1 => this.divide(&dividend, &divisor, 0, &wanted),
            0 => Err(fault("division by zero")),
            _ => Err(untranslatable("division by a negative amount that varies")),
        });
        value.map(Some)
    }

    fn named(&self) -> &[Division] {
        self.quotients.as_ref().map_or(&[], |quotients| &quotients.named)
    }

    /// Whether a condition can hold here, with each remainder less than its divisor.
    fn may_be(&mut self, condition: &Formula) -> Attempt<bool> {
        let bound = |it: &Division| {
            it.guard.negated().or(&Linear::from(it.remainder).less_than(&it.divisor))
        };
        self.is_possible(&condition.and(&Formula::all(self.named().iter().map(bound))))
    }

    /// The divisor is positive here. Only the named divisions from the index `from` on are used.
    fn divide(
        &mut self,
        dividend: &Linear,
        divisor: &Linear,
        from: usize,
        wanted: Wanted,
    ) -> Attempt<Symbolic> {
        if !dividend.is_modest() {
            return Err(untranslatable("constants past 64 bits"));
        }
        let is_below = |times: i128| dividend.less_than(&divisor.times(times));
        for most in [1, SMALL] {
            if !self.may_be(&is_below(most).negated())? && !self.may_be(&is_below(-most))? {
                let mut cases = Vec::new();
                for times in -most..most {
                    let guard = is_below(times).negated().and(&is_below(times + 1));
                    cases.extend(self.may_be(&guard)?.then_some((guard, times)));
                }
                return self.fork(cases, |_, times| {
                    Ok(wanted(
                        Linear::default().offset(times),
                        dividend.minus(&divisor.times(times)),
                    )
                    .into())
                });
            }
        }
        for index in from..self.named().len() {
            let known = self.named()[index].clone();
            let Some(factor) = factor_of(&known, dividend) else { continue };
            let Some((up, down)) = self.ratio(&known, divisor)? else { continue };
            let sides = [(known.guard.clone(), true), (known.guard.negated(), false)];
            return self.fork_possible(sides, |this, applies| {
                if !applies {
                    return this.divide(dividend, divisor, index + 1, wanted);
                }
                // The known quotient is `down * whole + spare`.
                let old = Linear::from(known.quotient);
                let whole =
                    if down == 1 { old.clone() } else { this.logic.quotient(&old, down).into() };
                let spares =
                    (0..down).map(|spare| (old.equals(&whole.times(down).offset(spare)), spare));
                this.fork(spares, |this, spare| {
                    let kept = known.divisor.times(spare).plus(&known.remainder.into());
                    let rest = dividend.plus(&kept.minus(&known.dividend).times(factor));
                    let taken = whole.times(factor * up);
                    this.divide(&rest, divisor, index + 1, &|quotient, remainder| {
                        wanted(quotient.plus(&taken), remainder)
                    })
                })
            });
        }
        self.by_sign(dividend, |this, size, is_negative| {
            let [quotient, remainder] = [(); 2].map(|()| this.logic.variable());
            let division = Division {
                guard: this.here(),
                dividend: size,
                divisor: divisor.clone(),
                quotient,
                remainder,
            };
            this.quotients.get_or_insert_default().named.push(division);
            let [quotient, remainder] = [quotient, remainder].map(Linear::from);
            Ok(match is_negative {
                true => wanted(quotient.inverted(), divisor.plus(&remainder.inverted())),
                false => wanted(quotient, remainder),
            }
            .into())
        })
    }

    /// Two numbers, one of them 1, such that `down` known divisors are `up` of these.
    fn ratio(&mut self, known: &Division, divisor: &Linear) -> Attempt<Option<(i128, i128)>> {
        for (up, down) in
            (1..=LARGEST_RATIO).map(|up| (up, 1)).chain((2..=LARGEST_RATIO).map(|down| (1, down)))
        {
            let differ = known.divisor.times(down).equals(&divisor.times(up)).negated();
            if !self.is_possible(&known.guard.and(&differ))? {
                return Ok(Some((up, down)));
            }
        }
        Ok(None)
    }
}

/// How many times a known dividend must be taken from this one, to rid it of a variable.
fn factor_of(known: &Division, dividend: &Linear) -> Option<i128> {
    let factor =
        |form: &Linear, var: Var| form.terms().iter().find(|term| term.0 == var).map(|term| term.1);
    let own =
        known.dividend.terms().iter().filter(|(var, _)| factor(&known.divisor, *var).is_none());
    own.filter_map(|&(var, own)| {
        factor(dividend, var).filter(|it| it % own == 0).map(|it| it / own)
    })
    .find(|it| it.abs() <= SMALL)
}
