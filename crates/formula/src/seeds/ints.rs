//! Seeds over the ints of a row.

use super::{Seeds, periodic_bodies};
use crate::bands::bands;
use crate::fold::{Fold, List, Total};
use crate::grammar::{NAME, low_bit, odd_part, triangular_root};
use crate::operator::Binary::*;
use crate::operator::Unary::*;
use crate::samples::Kind;
use crate::term::{Cost, Priced, Term};
use crate::vocabulary::Takes;

/// Subsets and linear forms are tried for at most this many names.
const MOST_COMBINED: usize = 6;

impl Seeds<'_> {
    pub(super) fn of_ints(&mut self, periods: &[i64]) {
        let ints = self.samples.names_of(Kind::Int);
        let (parameters, heaps): (Vec<usize>, Vec<usize>) =
            ints.iter().partition(|&&name| self.samples.names[name].is_parameter);
        self.of_groups(&ints, &[]);
        if heaps.len() > 1 {
            let periodic = periodic_bodies(&self.parameters(parameters.into_iter(), 0), true);
            self.of_groups(&heaps, &periodic);
        }
        if let [heaps @ .., _] = &heaps[..]
            && heaps.len() > 1
        {
            let others = ints.iter().copied().filter(|name| !heaps.contains(name));
            self.of_groups(heaps, &periodic_bodies(&self.parameters(others, 1), true));
        }
        if ints.len() <= MOST_COMBINED {
            self.of_pairs(&ints);
            self.of_linear_forms(&ints, periods);
        }
        for &name in &ints {
            self.of_int(name, &ints);
        }
        self.all.extend(bands(self.samples));
    }

    /// For games that square, or that take 1, 2, 3, ... in turn.
    fn of_roots(&mut self, x: &Term, cost: Cost) {
        let doubled = Term::Int(2).with(Mul, x.clone()).then(Isqrt);
        for (root, extra) in [(x.then(Isqrt), 0), (triangular_root(x), 0), (doubled, 2)] {
            self.add(root.with(Mod, 2), cost + extra + 2);
            self.add(root, cost + extra);
        }
    }

    fn of_int(&mut self, name: usize, ints: &[usize]) {
        let x = Term::Name(name);
        let others = ints.iter().copied().filter(|&it| it != name && ints.len() <= MOST_COMBINED);
        let parameters = self.parameters(others, if ints.len() == 2 { 0 } else { 1 });
        self.of_groups(&[name], &periodic_bodies(&parameters, true));
        self.against_constants(&x, NAME + 1);
        self.of_roots(&x, 8);
        for (offset, cost) in [(0, 0), (1, 2), (-1, 2)] {
            self.add(x.plus(offset).then(IsFibonacci), 7 + cost);
            self.add(x.plus(offset).then(IsPrime), 7 + cost);
        }
        self.add(x.then(Golden), 5);
        self.add(odd_part(&x.plus(1)), 8);
        self.add(x.then(PrimeFactors), 7);
        self.add(x.then(BitLength).with(Mod, 2), 7);
        self.add(x.then(Divisors), 8);
        self.add(x.then(DistinctPrimes), 9);
        self.add(low_bit(&x).then(BitLength).with(Mod, 2), 9);
        self.add(x.with(Div, 2).then(IsPrime), 9);
        self.add(odd_part(&x).then(PrimeFactors), 10);
        if ints.len() <= 2 {
            self.of_indices(&List::Bits(name), 8);
            self.of_digits(&x);
        }
    }

    /// For games that multiply or divide by constants.
    fn of_digits(&mut self, x: &Term) {
        for (near, cost) in [(x.clone(), 12), (x.plus(-1), 14), (x.plus(1), 14)] {
            for base in 3..=20 {
                self.add(near.with(LeadingDigit, base), cost);
            }
            for base in 3..=10 {
                self.add(near.with(TrailingZeros, base).with(Mod, 2), cost + 2);
                self.add(near.with(TrailingZeros, base), cost);
            }
        }
        for base in [3, 4, 10] {
            self.add(x.with(DigitSum, base).with(Mod, 2), 14);
            self.add(x.with(DigitSum, base), 12);
        }
    }

    /// The xor and the sum of all the names, of fewer, and of a function of each.
    fn of_groups(&mut self, ints: &[usize], periodic: &[Priced]) {
        let joined = |names: &[usize], op, body: &Term| {
            let parts = names.iter().map(|&name| body.at_item(&Term::Name(name)));
            parts.reduce(|all, part| all.with(op, part))
        };
        let (base, same) = (if ints.len() == 1 { NAME } else { NAME + 2 }, Term::Item);
        for body in self.bodies.iter().chain(periodic) {
            for op in [Xor, Add] {
                self.all.extend(joined(ints, op, &body.term).map(|all| all.at(base + body.cost)));
            }
        }
        for op in [Min, Max] {
            self.all.extend(joined(ints, op, &same).map(|all| all.at(base)));
        }
        if ints.len() < 3 {
            return;
        }
        let list = List::Names(ints.to_vec());
        self.of_heaps(&list, 9);
        if let [Some(sum), Some(max), Some(min)] = [Add, Max, Min].map(|op| joined(ints, op, &same))
        {
            self.of_totals(&sum, &max, min);
        }
        for subset in (0..1usize << ints.len().min(MOST_COMBINED)).filter(|s| s.count_ones() > 1) {
            let chosen = ints.iter().take(MOST_COMBINED).enumerate();
            let names: Vec<_> =
                chosen.filter(|(i, _)| subset >> i & 1 == 1).map(|c| *c.1).collect();
            for op in [Xor, Add] {
                self.all
                    .extend(joined(&names, op, &same).map(|all| all.at(3 + names.len() as Cost)));
            }
        }
    }

    fn of_pairs(&mut self, ints: &[usize]) {
        let apart = if ints.len() == 2 { 0 } else { 2 };
        for (&first, &second) in ints.iter().flat_map(|x| ints.iter().map(move |y| (x, y))) {
            let (x, y) = (Term::Name(first), Term::Name(second));
            if first < second {
                let distance = x.with(Sub, y.clone()).then(Abs);
                self.add(distance.then(Golden), 6 + apart);
                self.add(x.with(Min, y.clone()).then(Golden), 6 + apart);
                for t in 2..=4 {
                    self.add(wythoff_partner(&distance, t), 12 + apart);
                }
                let (less, more) = (x.with(Min, y.clone()), x.with(Max, y.clone()));
                self.add(more.with(Le, less.then(Golden)), 10 + apart);
                self.add(distance, 4 + apart);
                for offset in [0, -1] {
                    let either = x.plus(offset).with(BitOr, y.plus(offset));
                    self.add(low_bit(&either.plus(1)).then(BitLength), 14);
                }
                for op in [Min, Max, Mul, BitAnd, BitOr, Gcd] {
                    self.add(x.with(op, y.clone()), if matches!(op, Min | Max) { 6 } else { 7 });
                }
            }
            if first != second {
                self.add(x.with(ZeckendorfAbove, y.clone()), 12);
                let squares = x.with(Mul, x.clone()).with(Div, y.with(Mul, y.clone()));
                self.of_roots(&x.with(Div, y.clone()), 12 + apart);
                self.of_roots(&squares, 13 + apart);
                let helpers = self.samples.vocabulary.helpers.iter();
                for helper in helpers.filter(|helper| helper.takes == Takes::Ints(2)) {
                    self.add(Term::Call(helper.clone(), [x.clone(), y.clone()].into()), 5);
                }
            }
        }
    }

    /// Remainders of `x + 2 * y - z` and its kin.
    fn of_linear_forms(&mut self, ints: &[usize], periods: &[i64]) {
        let mut forms: Vec<Priced> = Vec::new();
        for &name in ints {
            let x = Term::Name(name);
            let times = |factor| Term::Int(factor).with(Mul, x.clone());
            let steps =
                [(Add, x.clone(), 2), (Sub, x.clone(), 2), (Add, times(2), 4), (Sub, times(2), 4)];
            let longer = |form: &Priced| {
                steps.clone().map(|(op, part, cost)| form.term.with(op, part).at(form.cost + cost))
            };
            forms.extend(forms.iter().flat_map(longer).filter(|f| f.cost <= 8).collect::<Vec<_>>());
            forms.push(x.at(NAME));
        }
        for form in forms.iter().filter(|form| form.cost > NAME) {
            let moduli = periods.iter().map(|&period| (period, 2));
            for (modulus, cost) in moduli.chain((2..=5).map(|modulus| (modulus, 4))) {
                self.add(form.term.with(Mod, modulus), form.cost + cost);
            }
        }
    }

    /// The other heaps against the largest, and how many pairs can be taken from different heaps.
    pub(super) fn of_totals(&mut self, sum: &Term, max: &Term, min: Term) {
        let others = sum.with(Sub, max.clone());
        self.add(sum.with(Div, 2).with(Min, others.clone()).with(Mod, 2), 14);
        self.add(others.with(Sub, min), 9);
        self.add(others, 7);
    }

    /// How many of the heaps are extreme, and whether their digits balance.
    pub(super) fn of_heaps(&mut self, list: &List, cost: Cost) {
        for total in [Total::Max, Total::Min] {
            let extreme = match list {
                List::Names(names) => {
                    let op = if total == Total::Max { Max } else { Min };
                    let rest = names[1..].iter().map(|&name| Term::Name(name));
                    rest.fold(Term::Name(names[0]), |all, name| all.with(op, name))
                }
                _ => Fold::term(total, list, Term::Item),
            };
            let count = Fold::term(Total::Sum, list, Term::Item.with(Eq, extreme));
            self.add(count.with(Mod, 2), cost + 2);
            self.add(count, cost);
        }
        for modulus in 3..=5 {
            self.add(Fold::term(Total::Balanced(modulus), list, Term::Item), 12);
        }
    }
}

/// The smaller heap of a losing pair that is `distance` apart, in Wythoff's game where what is
/// taken from the two heaps may differ by less than `t`.
fn wythoff_partner(distance: &Term, t: i64) -> Term {
    let k = distance.with(Div, t);
    let root = Term::Int(t * t + 4).with(Mul, k.clone()).with(Mul, k.clone()).then(Isqrt);
    root.with(Sub, distance.clone()).with(Div, 2).with(Add, k)
}
