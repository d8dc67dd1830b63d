//! Whole terms that the theory of games makes likely, such as the xor of all heaps. They cost less
//! than their size.
//!
//! A body is a term in [`Term::Item`] that could be the Grundy value of one heap. The same bodies
//! serve for one int, for several, and for every fold over a tuple or a string.

mod ints;
mod sequences;

use crate::grammar::{item_shapes, odious};
use crate::operator::Binary::*;
use crate::samples::{Kind, Samples};
use crate::term::{Cost, Priced, Term};
use crate::vocabulary::{Constant, Takes};

/// At most this many names or constants serve as moduli and divisors together.
const MOST_PARAMETERS: usize = 3;
/// What a constant's name costs more than that of a field, so that a small one stays a digit.
const NAMED: Cost = 2;

/// `periods` are those seen in the table, and `heap_values` are bodies fitted to single heaps.
pub(crate) fn seeds(samples: &Samples, periods: &[i64], heap_values: &[Priced]) -> Vec<Priced> {
    let x = Term::Item;
    let mut bodies = vec![x.clone().at(0)];
    bodies.extend(heap_values.iter().cloned());
    bodies.extend(periods.iter().map(|&period| x.with(Mod, period).at(2)));
    let own = samples.vocabulary.helpers.iter().filter(|helper| helper.takes == Takes::Ints(1));
    bodies.extend(own.map(|helper| Term::Call(helper.clone(), [x.clone()].into()).at(2)));
    let applied = |shape: Priced| shape.term.applied_to(&[Term::Item]).at(shape.cost);
    bodies.extend(item_shapes().into_iter().map(applied));
    bodies.extend((7..=12).map(|modulus| x.with(Mod, modulus).at(5)));
    bodies.push(odious(&x).at(7));
    let mut seeds = Seeds { all: Vec::new(), samples, bodies, heap_values };
    seeds.of_ints(periods);
    for kind in [Kind::Tuple, Kind::Text] {
        samples.names_of(kind).into_iter().for_each(|name| seeds.of_sequence(name));
    }
    seeds.all
}

struct Seeds<'a> {
    all: Vec<Priced>,
    samples: &'a Samples,
    /// The first is the item itself.
    bodies: Vec<Priced>,
    heap_values: &'a [Priced],
}

/// A name or a constant that a heap may be measured by.
struct Parameter {
    term: Term,
    lowest: i64,
    cost: Cost,
}

impl Seeds<'_> {
    fn add(&mut self, term: Term, cost: Cost) {
        self.all.push(term.at(cost));
    }

    fn constants(&self) -> impl Iterator<Item = &Constant> + use<'_> {
        self.samples.vocabulary.constants.iter().take(MOST_PARAMETERS)
    }

    /// These names, and then the constants.
    fn parameters(&self, names: impl Iterator<Item = usize>, cost: Cost) -> Vec<Parameter> {
        let name = |name: usize| {
            let known = &self.samples.names[name];
            let cost = if known.is_parameter { 0 } else { cost };
            Parameter { term: Term::Name(name), lowest: known.lowest, cost }
        };
        let constant = |constant: &Constant| Parameter {
            term: Term::Constant(constant.clone().into()),
            lowest: constant.value,
            cost: NAMED,
        };
        names.map(name).chain(self.constants().map(constant)).collect()
    }

    /// Whether a number is below a constant, or at it.
    fn against_constants(&mut self, number: &Term, cost: Cost) {
        for constant in self.constants().cloned().collect::<Vec<_>>() {
            for op in [Lt, Le, Eq] {
                self.add(number.with(op, Term::Constant(constant.clone().into())), cost + 1);
            }
        }
    }
}

/// The bodies `x % m // d`, for short linear forms of the parameters. Unless `may_fail`, a form
/// must be positive on every row.
fn periodic_bodies(parameters: &[Parameter], may_fail: bool) -> Vec<Priced> {
    let (x, mut bodies) = (Term::Item, Vec::new());
    let mut add = |body: Term, least_divisor: i64, cost: Cost| {
        bodies.extend((may_fail || least_divisor > 0).then(|| body.at(cost)));
    };
    for (index, &Parameter { term: ref p, lowest, cost }) in parameters.iter().enumerate() {
        let (next, twice) = (p.plus(1), Term::Int(2).with(Mul, p.clone()));
        let (residue, above) = (x.with(Mod, next.clone()), lowest.saturating_add(1));
        add(residue.clone(), above, cost + 3);
        add(x.with(Mod, p.clone()), lowest, cost + 4);
        add(x.with(Div, p.clone()), lowest, cost + 4);
        add(x.with(Div, next.clone()), above, cost + 5);
        add(residue.with(Mod, 2), above, cost + 5);
        add(residue.with(Mod, 3), above, cost + 5);
        add(x.with(Div, p.clone()).with(Mod, 2), lowest, cost + 6);
        add(x.plus(-1).with(Mod, next), above, cost + 6);
        add(x.plus(-1).with(Div, p.clone()), lowest, cost + 7);
        add(x.with(Mod, p.plus(2)), above, cost + 7);
        add(x.with(Mod, p.plus(-1)), lowest.saturating_sub(1), cost + 8);
        add(x.with(Mod, twice.clone()), lowest, cost + 7);
        add(x.with(Mod, twice.plus(1)), above, cost + 8);
        if parameters.len() > 2 * MOST_PARAMETERS {
            continue;
        }
        for other in &parameters[index + 1..] {
            let (sum, cost) = (p.with(Add, other.term.clone()), cost.max(other.cost));
            let (residue, lowest) = (x.with(Mod, sum.clone()), lowest.min(other.lowest));
            add(residue.clone(), lowest, cost + 4);
            add(residue.with(Div, p.clone()), lowest, cost + 5);
            add(residue.with(Div, other.term.clone()), lowest, cost + 6);
            add(x.plus(-1).with(Mod, sum.clone()), lowest, cost + 7);
            add(x.with(Div, sum.clone()), lowest, cost + 7);
            add(x.with(Mod, sum.plus(1)), lowest, cost + 8);
        }
    }
    bodies
}
