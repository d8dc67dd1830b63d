//! The positions that a proof speaks of.

use winnable_core::Player;
use winnable_rules::{Datum, Expression};

/// In a position to be solved, an int up to this size may be a parameter of the game.
const LARGEST_PARAMETER: u64 = 1 << 12;

/// Rules that make no sense for the smallest ints are taken to do so from here on.
const SENSIBLE: i64 = 16;

/// What one field, or one input of `start`, ranges over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Every int from this one up.
    AtLeast(i64),
    /// This value alone, of any type that a field may have.
    Exactly(Datum),
    /// Every tuple of this length whose items are within these bounds.
    Tuple(Vec<Bound>),
    /// Every tuple of ints from `least` up, but the empty one.
    AnyLength { least: u8 },
}

/// A set of opening positions, usually infinite.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Whether the bounds, the filter and claims are over the inputs of `start`, not the fields.
    pub over_inputs: bool,
    /// One for each field or input.
    pub bounds: Vec<Bound>,
    pub turn: Player,
    /// `--where`. It may mention the position's value.
    pub filter: Option<Expression>,
}

impl Statement {
    /// Every position of the same form as this one.
    pub fn around(turn: Player, fields: &[Datum]) -> Self {
        Self::with_bounds(turn, fields, &|int| Bound::AtLeast(int.min(0)))
    }

    /// The positions that differ from this one only in its large ints.
    pub fn with_small_ints_fixed(turn: Player, fields: &[Datum]) -> Self {
        Self::with_bounds(turn, fields, &|int| match int.unsigned_abs() <= LARGEST_PARAMETER {
            true => Bound::Exactly(Datum::Int(int)),
            false => Bound::AtLeast(int.min(SENSIBLE)),
        })
    }

    /// The positions that differ from this one only in its small ints, which stay positive if they are.
    pub fn with_large_ints_fixed(turn: Player, fields: &[Datum]) -> Self {
        Self::with_bounds(turn, fields, &|int| match int.unsigned_abs() <= LARGEST_PARAMETER {
            true => Bound::AtLeast(int.min(1)),
            false => Bound::Exactly(Datum::Int(int)),
        })
    }

    fn with_bounds(turn: Player, fields: &[Datum], bound: &dyn Fn(i64) -> Bound) -> Self {
        let bounds = fields.iter().map(|field| around(field, bound)).collect();
        Self { over_inputs: false, bounds, turn, filter: None }
    }
}

/// The values of the same form as a field, with a bound for each of its ints.
fn around(field: &Datum, bound: &dyn Fn(i64) -> Bound) -> Bound {
    match field {
        Datum::Int(int) => bound(*int),
        Datum::Tuple(items) => Bound::Tuple(items.iter().map(|item| around(item, bound)).collect()),
        _ => Bound::Exactly(field.clone()),
    }
}
