//! Bounds from both sides on moves that divide by an int that varies.
//!
//! That `d` divides `n` has no automaton, but much of what follows from it has one in base 2. The
//! factors share out the twos of `n`. The factors of a power of two are such powers, and `d` divides
//! `n - d` too. Conversely, `n` and each power of two up to its lowest bit do divide it.
//!
//! A move is *possible* if it exists for some values of the unknowns that these facts allow, and
//! *sure* if it exists for all of them. Besides, a power of two that divides `n` has a cofactor that
//! does so too, though only its bounds are known: that is a [`Choice`](super::Choice). So values that
//! depend on the twos of an int can be proved, and none that depend on its other primes.

use winnable_core::Attempt;

use crate::automaton::{Automaton, Space};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};

/// What is known of the division of one track.
pub(super) struct Divisibility {
    pub dividend: Var,
    pub divisor: Var,
    pub quotient: Var,
    pub remainder: Var,
    pub root: Var,
    /// It holds of the true unknowns for each divisor. For a divisor of 0, the results count as 0.
    possible: Automaton,
    /// It holds of each pair of positive factors, and that with the root.
    pairs: Automaton,
    pairs_with_root: Automaton,
    /// The pairs in which the divisor is a power of two, and is sure to divide.
    pub sure_pairs: Automaton,
}

/// Writes the facts as formulas.
struct Facts<'l, 's> {
    space: Space<'s>,
    logic: &'l mut Logic,
    dividend: Var,
}

impl Facts<'_, '_> {
    fn is_power(&mut self, form: &Linear) -> Attempt<Formula> {
        let powers = self.space.power(Var::SPARE, 1)?;
        self.logic.member(self.space, &powers, std::slice::from_ref(form))
    }

    /// `var` has the lowest 1 of either it or the dividend. With `both`, the dividend has it too.
    fn has_lowest_bit(&self, var: Var, both: bool) -> Attempt<Formula> {
        let step = |last, letter| Some(if letter == 0 { last } else { letter });
        let accept = |last| last == 3 || (last == 1 && !both);
        Ok(Formula::member(self.space.build(&[var, self.dividend], 0, step, accept)?))
    }

    /// What holds of `factor` if its product with `cofactor` is the dividend, and that is positive.
    fn of_factor(&mut self, factor: Var, cofactor: Var) -> Attempt<Formula> {
        let [n, a, b] = [self.dividend, factor, cofactor].map(Linear::from);
        let is_odd = b.offset(1).is(crate::automaton::Relation::MultipleOf(2));
        let divides_a_power = self.is_power(&n)?.or(&self.is_power(&n.minus(&a))?);
        Ok(Formula::all([
            Linear::from(1).at_most(&a),
            a.equals(&n).or(&a.times(2).at_most(&n)),
            alike(&a.equals(&1.into()), &b.equals(&n)),
            alike(&a.equals(&2.into()), &b.times(2).equals(&n)),
            self.has_lowest_bit(factor, false)?,
            alike(&self.has_lowest_bit(factor, true)?, &is_odd),
            divides_a_power.negated().or(&self.is_power(&a)?),
            self.is_power(&a)?.and(&self.is_power(&b)?).negated().or(&self.is_power(&n)?),
        ]))
    }
}

fn alike(a: &Formula, b: &Formula) -> Formula {
    a.and(b).or(&a.or(b).negated())
}

impl Divisibility {
    pub fn new(space: Space, logic: &mut Logic, dividend: Var) -> Attempt<Self> {
        let [divisor, quotient, remainder, root] = [(); 4].map(|()| logic.variable());
        let [n, d, q, r, s] = [dividend, divisor, quotient, remainder, root].map(Linear::from);
        let is_zero = |form: &Linear| form.equals(&0.into());
        let mut facts = Facts { space, logic, dividend };
        let pairs = facts.of_factor(divisor, quotient)?.and(&facts.of_factor(quotient, divisor)?);
        let pairs = is_zero(&n).negated().and(&pairs);
        let is_sure = facts.is_power(&d)?.and(&facts.has_lowest_bit(divisor, false)?);
        let is_root = Formula::any([
            is_zero(&n).and(&is_zero(&s)),
            Formula::all([is_zero(&n).negated(), n.less_than(&4.into()), s.equals(&1.into())]),
            Linear::from(2).at_most(&s).and(&s.times(2).at_most(&n)),
        ]);
        let ordered = Formula::all([
            pairs.clone(),
            alike(&d.at_most(&s), &d.at_most(&q)),
            alike(&q.at_most(&s), &q.at_most(&d)),
        ]);
        let is_inexact = Formula::all([
            is_zero(&r).negated(),
            r.less_than(&d),
            r.at_most(&n),
            q.times(2).less_than(&n),
            alike(&is_zero(&q), &n.less_than(&d)),
            is_sure.or(&d.equals(&n)).or(&d.times(2).equals(&n)).negated(),
        ]);
        let is_trivial = Formula::all([is_zero(&n).or(&is_zero(&d)), is_zero(&q), is_zero(&r)]);
        let possible = Formula::any([is_trivial, is_inexact, ordered.and(&is_zero(&r))]);
        let mut set = |formula: &Formula| logic.automaton(space, formula);
        Ok(Self {
            dividend,
            divisor,
            quotient,
            remainder,
            root,
            possible: set(&possible.and(&is_root))?,
            pairs_with_root: set(&ordered.and(&is_root))?,
            sure_pairs: set(&pairs.and(&is_sure))?,
            pairs: set(&pairs)?,
        })
    }

    pub fn unknowns(&self) -> [Var; 4] {
        [self.divisor, self.quotient, self.remainder, self.root]
    }

    /// `moves` has a track for each of [`Self::unknowns`], and the result has none.
    pub fn possible_moves(&self, space: Space, moves: &Automaton) -> Attempt<Automaton> {
        without(space, &space.and(moves, &self.possible)?, &self.unknowns())
    }

    pub fn sure_moves(&self, space: Space, moves: &Automaton) -> Attempt<Automaton> {
        let doubtful = without(space, &space.minus(&self.possible, moves)?, &self.unknowns()[1..])?;
        space.exists(&space.not(&doubtful)?, self.divisor)
    }

    /// The moves that exist if the divisor and the quotient, in either order, are a pair of factors.
    pub fn moves_by_pair(&self, space: Space, moves: &Automaton) -> Attempt<Automaton> {
        let exact = space.fix(moves, &[self.remainder], &[0])?;
        let doubtful = space.exists(&space.minus(&self.pairs_with_root, &exact)?, self.root)?;
        let in_order = space.minus(&self.pairs, &doubtful)?;
        let swapped = |&var: &Var| match var {
            _ if var == self.divisor => self.quotient,
            _ if var == self.quotient => self.divisor,
            _ => var,
        };
        let vars: Vec<Var> = in_order.vars().iter().map(swapped).collect();
        space.or(&in_order, &space.rename(&in_order, &vars)?)
    }
}

fn without(space: Space, set: &Automaton, dropped: &[Var]) -> Attempt<Automaton> {
    let kept: Vec<Var> = set.vars().iter().copied().filter(|var| !dropped.contains(var)).collect();
    space.project(set, &kept)
}

#[cfg(test)]
mod tests {
    use winnable_core::Budget;

    use super::*;
    use crate::automaton::Numeration;
    use crate::work::Work;

    #[test]
    fn the_facts_hold_of_every_small_division() {
        let work = Work::new(&Budget::default());
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let facts = Divisibility::new(space, &mut Logic::default(), Var::track(0)).unwrap();
        for (n, d) in (0..700_u64).flat_map(|n| (0..n + 9).map(move |d| (n, d))) {
            let (q, r) = (n.checked_div(d).unwrap_or(0), n.checked_rem(d).unwrap_or(0));
            assert!(facts.possible.contains(&[n, d, q, r, n.isqrt()]), "{n} by {d}");
            if n > 0 && d * q == n {
                assert!(facts.pairs.contains(&[n, d, q]), "{n} by {d}");
                assert!(facts.pairs_with_root.contains(&[n, d, q, n.isqrt()]), "{n} by {d}");
            }
        }
        for pair in space.members(&facts.sure_pairs, 5000).unwrap().0 {
            assert!(pair[0] > 0 && pair[0] % pair[1] == 0, "{pair:?}");
        }
    }
}
