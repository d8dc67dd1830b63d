//! The pieces that formulas are made of, and what each costs.
//!
//! Shapes are applied to every cheap term. Seeds are whole terms that the theory of games makes
//! likely, such as the xor of all heaps, so they cost less than their size.

use std::collections::BTreeSet;

use crate::fold::{Fold, List, Slice, Total};
use crate::operator::Binary::{self, *};
use crate::operator::Unary::*;
use crate::samples::{Kind, Samples};
use crate::term::{Cost, Priced, Term};

pub(crate) const NAME: Cost = 2;
/// Subsets and linear forms are tried for at most this many names.
const MOST_COMBINED: usize = 6;

/// Functions of name 0.
pub(crate) fn unary_shapes() -> Vec<Priced> {
    let x = Term::Name(0);
    let mut shapes = item_shapes();
    shapes.extend([
        x.then(Abs).at(3),
        odd_part(&x).at(6),
        x.with(BitAnd, x.plus(-1)).at(4),
        x.with(BitAnd, x.plus(1)).at(4),
        x.then(Golden).at(7),
        x.with(Mul, x.clone()).at(5),
        x.with(Xor, 1).at(4),
        x.with(Xor, x.with(Div, 2)).at(5),
    ]);
    shapes.extend((2..=3).map(|factor| Term::Int(factor).with(Mul, x.clone()).at(factor as Cost)));
    shapes
}

/// Functions of name 0 that could be the Grundy value of one heap, and that never fail.
fn item_shapes() -> Vec<Priced> {
    let x = Term::Name(0);
    let triangular_root =
        Term::Int(8).with(Mul, x.clone()).plus(1).then(Isqrt).plus(-1).with(Div, 2);
    let mut shapes = vec![
        x.with(Mod, 2).at(2),
        x.plus(1).at(2),
        x.plus(-1).at(2),
        x.plus(2).at(3),
        x.plus(-2).at(3),
        x.with(Div, 2).at(3),
        x.with(Div, 3).at(4),
        low_bit(&x).at(5),
        low_bit(&x).then(BitLength).at(5),
        x.then(BitLength).at(5),
        x.then(BitCount).at(5),
        x.then(Isqrt).at(5),
        triangular_root.at(5),
    ];
    shapes.extend((3..=6).map(|modulus| x.with(Mod, modulus).at(if modulus < 5 { 3 } else { 4 })));
    shapes
}

/// Functions of names 0 and 1, each with whether their order matters. The rarer ones are dear, or
/// they would give tricks such as `n * (n % 3) <= 1` in the place of a plain `or`.
pub(crate) fn binary_shapes() -> Vec<(Priced, bool)> {
    let (x, y) = (Term::Name(0), Term::Name(1));
    let plain = |op: Binary, cost, ordered| (x.with(op, y.clone()).at(cost), ordered);
    vec![
        plain(Add, 1, false),
        plain(Sub, 1, true),
        plain(Xor, 3, false),
        plain(Min, 3, false),
        plain(Max, 3, false),
        plain(Mod, 5, true),
        plain(Div, 5, true),
        plain(Mul, 6, false),
        plain(BitAnd, 5, false),
        plain(BitOr, 5, false),
        plain(Gcd, 6, false),
    ]
}

fn low_bit(x: &Term) -> Term {
    x.with(BitAnd, x.then(Negate))
}

fn odd_part(x: &Term) -> Term {
    x.with(Div, low_bit(x))
}

/// The xth number with an odd count of set bits: a coin's value in Mock Turtles.
fn odious(x: &Term) -> Term {
    Term::Int(2).with(Mul, x.clone()).plus(1).with(Sub, x.then(BitCount).with(Mod, 2))
}

/// The smaller heap of a losing pair that is `distance` apart, in Wythoff's game where what is
/// taken from the two heaps may differ by less than `t`.
fn wythoff_partner(distance: &Term, t: i64) -> Term {
    let k = distance.with(Div, t);
    let root = Term::Int(t * t + 4).with(Mul, k.clone()).with(Mul, k.clone()).then(Isqrt);
    root.with(Sub, distance.clone()).with(Div, 2).with(Add, k)
}

/// `periods` are those seen in the table, and `heap_values` are likely values of one heap.
pub(crate) fn seeds(samples: &Samples, periods: &[i64], heap_values: &[Priced]) -> Vec<Priced> {
    let ints = samples.names_of(Kind::Int);
    let mut bodies = vec![Term::Name(0).at(0)];
    bodies.extend(heap_values.iter().cloned());
    bodies.extend(periods.iter().map(|&period| Term::Name(0).with(Mod, period).at(2)));
    bodies.extend(item_shapes());
    bodies.extend((7..=12).map(|modulus| Term::Name(0).with(Mod, modulus).at(5)));
    bodies.push(odious(&Term::Name(0)).at(7));
    let mut seeds = Seeds { all: Vec::new(), bodies };
    seeds.of_groups(&ints);
    if ints.len() <= MOST_COMBINED {
        seeds.of_pairs(&ints);
        seeds.of_linear_forms(&ints, periods);
    }
    for &name in &ints {
        seeds.of_int(name, ints.len());
    }
    for kind in [Kind::Tuple, Kind::Text] {
        for name in samples.names_of(kind) {
            seeds.of_sequence(name, &least_items(samples, name));
            if kind == Kind::Tuple {
                seeds.of_tuple(name);
            }
        }
    }
    seeds.all
}

fn least_items(samples: &Samples, name: usize) -> Vec<i64> {
    let items = samples.rows.iter().flat_map(|row| row[name].items()).copied();
    items.collect::<BTreeSet<_>>().into_iter().take(4).collect()
}

struct Seeds {
    all: Vec<Priced>,
    /// What is tried on every heap at once.
    bodies: Vec<Priced>,
}

impl Seeds {
    fn add(&mut self, term: Term, cost: Cost) {
        self.all.push(term.at(cost));
    }

    fn of_int(&mut self, name: usize, ints: usize) {
        let x = Term::Name(name);
        self.of_groups(&[name]);
        for (offset, cost) in [(0, 0), (1, 2), (-1, 2)] {
            self.add(x.plus(offset).then(IsFibonacci), 7 + cost);
            self.add(x.plus(offset).then(IsPrime), 7 + cost);
        }
        self.add(x.then(Golden), 5);
        self.add(odd_part(&x.plus(1)), 8);
        self.add(x.then(PrimeFactors), 7);
        self.add(x.then(Divisors), 8);
        self.add(x.with(Div, 2).then(IsPrime), 9);
        self.add(odd_part(&x).then(PrimeFactors), 10);
        if ints <= 2 {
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
    fn of_groups(&mut self, ints: &[usize]) {
        let joined = |names: &[usize], op, body: &Term| {
            let parts = names.iter().map(|&name| body.applied_to(&[Term::Name(name)]));
            parts.reduce(|all, part| all.with(op, part))
        };
        let (base, same) = (if ints.len() == 1 { NAME } else { NAME + 2 }, Term::Name(0));
        for body in &self.bodies {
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
                self.add(x.with(Mod, y.clone()), 6);
                self.add(x.with(Div, y.clone()), 6);
                self.add(x.with(Mod, y.plus(1)), 5 + apart);
                self.add(x.with(Div, y.plus(1)), 7 + apart);
                self.add(x.with(Mod, y.plus(1)).with(Mod, 2), 7 + apart);
                self.add(x.with(Mod, y.plus(1)).with(Mod, 3), 7 + apart);
                self.add(x.with(ZeckendorfAbove, y.clone()), 12);
                for &third in ints.iter().filter(|&&third| third > second && third != first) {
                    self.add(x.with(Mod, y.with(Add, Term::Name(third))), 7);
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

    fn of_sequence(&mut self, name: usize, items: &[i64]) {
        let whole = List::Slice(name, Slice::Whole);
        self.add(Term::Length(name), 3);
        for &item in items {
            let is_item = Term::Item.with(Eq, item);
            let count = |list: &List| Fold::term(Total::Sum, list, is_item.clone());
            self.add(count(&whole), 5);
            self.add(count(&List::Slice(name, Slice::Forwards(0))), 8);
            self.add(count(&List::Slice(name, Slice::Forwards(1))), 8);
            for end in [0, -1] {
                self.add(Term::Element(name, end).with(Eq, item), 6);
            }
            self.of_indices(&List::Places(name, item), 8);
        }
        self.add(Fold::term(Total::Distinct, &whole, Term::Item), 7);
        self.add(Fold::term(Total::Sum, &List::Mismatches(name), Term::Item), 8);
    }

    fn of_tuple(&mut self, name: usize) {
        let whole = List::Slice(name, Slice::Whole);
        self.of_list(&whole, 3);
        self.of_heaps(&whole, 6);
        let total = |total| Fold::term(total, &whole, Term::Item);
        self.add(total(Total::Max), 4);
        self.add(total(Total::Min), 4);
        self.of_totals(&total(Total::Sum), &total(Total::Max), total(Total::Min));
        for (index, cost) in [(0, 4), (-1, 4), (1, 5), (2, 6), (-2, 6)] {
            self.add(Term::Element(name, index), cost);
        }
        for skipped in [1, 0] {
            self.of_list(&List::Slice(name, Slice::Forwards(skipped)), 6);
            self.of_list(&List::Slice(name, Slice::Backwards(skipped)), 7);
        }
        for floor in [0, -1] {
            self.of_list(&List::Gaps(name, floor), 9);
        }
        self.of_indices(&List::OddPlaces(name), 8);
        let more_than_one = Term::Item.with(Gt, 1);
        self.add(Fold::term(Total::Sum, &whole, more_than_one.clone()), 7);
        self.add(Fold::term(Total::Before, &whole, more_than_one), 7);
    }

    /// The other heaps against the largest, and how many pairs can be taken from different heaps.
    fn of_totals(&mut self, sum: &Term, max: &Term, min: Term) {
        let others = sum.with(Sub, max.clone());
        self.add(sum.with(Div, 2).with(Min, others.clone()).with(Mod, 2), 14);
        self.add(others.with(Sub, min), 9);
        self.add(others, 7);
    }

    /// How many of the heaps are extreme, and whether their digits balance.
    fn of_heaps(&mut self, list: &List, cost: Cost) {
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

    /// As in coin-turning games, whose coins may be counted from 0 or from 1.
    fn of_indices(&mut self, list: &List, cost: Cost) {
        self.of_list(list, cost);
        for body in &self.bodies[1..] {
            let from_one = body.term.applied_to(&[Term::Item.plus(1)]);
            self.all.push(Fold::term(Total::Xor, list, from_one).at(cost + body.cost + 1));
        }
    }

    fn of_list(&mut self, list: &List, cost: Cost) {
        for body in &self.bodies {
            for total in [Total::Xor, Total::Sum] {
                let fold = Fold::term(total, list, body.term.applied_to(&[Term::Item]));
                self.all.push(fold.at(cost + body.cost + Cost::from(body.cost > 0)));
            }
        }
        self.add(Fold::term(Total::Sum, list, Term::Item).with(Mod, 2), cost + 2);
    }
}
