//! The shapes that are applied to every cheap term, and what each costs.

use crate::operator::Binary::{self, *};
use crate::operator::Unary::*;
use crate::term::{Cost, Priced, Term};

pub(crate) const NAME: Cost = 2;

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
pub(crate) fn item_shapes() -> Vec<Priced> {
    let x = Term::Name(0);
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
        triangular_root(&x).at(5),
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

pub(crate) fn low_bit(x: &Term) -> Term {
    x.with(BitAnd, x.then(Negate))
}

pub(crate) fn odd_part(x: &Term) -> Term {
    x.with(Div, low_bit(x))
}

/// The xth number with an odd count of set bits: a coin's value in Mock Turtles.
pub(crate) fn odious(x: &Term) -> Term {
    Term::Int(2).with(Mul, x.clone()).plus(1).with(Sub, x.then(BitCount).with(Mod, 2))
}

/// How many of 1, 2, 3, ... can be taken from x in turn.
pub(crate) fn triangular_root(x: &Term) -> Term {
    Term::Int(8).with(Mul, x.clone()).plus(1).then(Isqrt).plus(-1).with(Div, 2)
}

/// Whether a shape is plain enough to be applied to a count. Counts are small, so their remainders
/// and bits fit anything by chance, and the result explains nothing.
pub(crate) fn suits_counts(shape: &Term) -> bool {
    let own = match shape {
        Term::Unary(op, _) => *op == Abs,
        Term::Binary(Mod | Div, sides) => sides[1] == Term::Int(2),
        Term::Binary(Mul, sides) => matches!(sides[0], Term::Int(_)),
        Term::Binary(op, _) => matches!(op, Add | Sub | Min | Max),
        _ => true,
    };
    own && shape.children().iter().all(suits_counts)
}
