//! A guess at the form of a field, which fixes how it is laid out in an engine's cells.
//!
//! The guess is taken from the opening position, and widened when a move does not fit.

use winnable_core::{Error, Result};

use crate::runtime::{Heap, MAX_ITEMS, Tag, Value};

/// How deeply the tuples in a field may nest.
pub(super) const MAX_NESTING: usize = 100;

/// Fields lie one after another, after the position's length and turn if it has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One cell. A bool fits too if the rules cannot tell `True` from 1.
    Int,
    /// One cell, 0 or 1.
    Bool,
    /// The length unless it is fixed, then a cell for each code point.
    Str { len: Option<usize> },
    /// A tuple of like items: the length unless it is fixed, then the items.
    Sequence { item: Box<Shape>, len: Option<usize> },
    /// A tuple of unlike items, one after another.
    Record(Vec<Shape>),
    /// The value's [`Tag`], then the value as an `Int`, a `Bool`, or a `Str` or
    /// a `Sequence` of `Any` with its length.
    Any,
}

impl Shape {
    /// Tuples nested deeper than this are trees, whose form is not worth guessing.
    const DEEPEST: usize = 4;

    /// The narrowest shape of a value that [`check_field`] accepts.
    pub(super) fn of(heap: &Heap, value: Value, lenient: bool) -> Self {
        Self::at_depth(heap, value, lenient, 0)
    }

    fn at_depth(heap: &Heap, value: Value, lenient: bool, depth: usize) -> Self {
        const LONGEST_RECORD: usize = 16;
        let run = value.run();
        match value.tag {
            Tag::Int => Self::Int,
            Tag::Bool => Self::Bool,
            Tag::Str => Self::Str { len: Some(run.len) },
            _ if depth >= Self::DEEPEST => Self::Any,
            _ => {
                let items = || heap.items(run).map(|v| Self::at_depth(heap, v, lenient, depth + 1));
                match items().reduce(|a, b| a.join(&b, lenient)).unwrap_or(Self::Int) {
                    Self::Any if run.len <= LONGEST_RECORD => Self::Record(items().collect()),
                    item => Self::Sequence { item: Box::new(item), len: Some(run.len) },
                }
            }
        }
    }

    /// A shape that fits whatever either does. `lenient` lets a bool pass for an int.
    pub(super) fn join(&self, other: &Self, lenient: bool) -> Self {
        let same = |a: &Option<usize>, b: &Option<usize>| a.filter(|_| a == b);
        let sequence = |item, len| Self::Sequence { item: Box::new(item), len };
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Int | Self::Bool, Self::Int | Self::Bool) if lenient => Self::Int,
            (Self::Str { len: a }, Self::Str { len: b }) => Self::Str { len: same(a, b) },
            (Self::Sequence { len: Some(0), .. }, Self::Sequence { item, .. })
            | (Self::Sequence { item, .. }, Self::Sequence { len: Some(0), .. }) => {
                Self::Sequence { item: item.clone(), len: None }
            }
            (Self::Sequence { item: a, len: m }, Self::Sequence { item: b, len: n }) => {
                sequence(a.join(b, lenient), same(m, n))
            }
            (Self::Record(a), Self::Record(b)) if a.len() == b.len() => {
                Self::Record(a.iter().zip(b).map(|(a, b)| a.join(b, lenient)).collect())
            }
            (Self::Record(items), Self::Sequence { item, len })
            | (Self::Sequence { item, len }, Self::Record(items))
                if *len == Some(items.len()) =>
            {
                Self::Record(items.iter().map(|each| each.join(item, lenient)).collect())
            }
            (Self::Record(_) | Self::Sequence { .. }, Self::Record(_) | Self::Sequence { .. }) => {
                sequence(Self::Any, None)
            }
            _ => Self::Any,
        }
    }

    /// The cells that a value takes, if that is always the same.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Int | Self::Bool => Some(1),
            Self::Str { len } => *len,
            Self::Sequence { item, len } => item.width()?.checked_mul((*len)?),
            Self::Record(items) => items.iter().map(Self::width).sum(),
            Self::Any => None,
        }
    }
}

/// Fails unless `value` may be the field `name`.
pub(super) fn check_field(heap: &Heap, name: &str, value: Value) -> Result<()> {
    check(heap, name, value, 0, &mut 0)
}

fn check(heap: &Heap, name: &str, value: Value, depth: usize, items: &mut usize) -> Result<()> {
    match value.tag {
        Tag::Int | Tag::Bool => return Ok(()),
        Tag::Str | Tag::Tuple => *items += value.run().len,
        _ => return Err(not_a_field(name, value, depth)),
    }
    if *items > MAX_ITEMS {
        return Err(too_large());
    }
    if value.tag == Tag::Str {
        return Ok(());
    }
    if depth >= MAX_NESTING {
        let message = format!("`{name}` nests more than {MAX_NESTING} tuples, which is the limit");
        return Err(Error::input(message));
    }
    heap.items(value.run()).try_for_each(|item| check(heap, name, item, depth + 1, items))
}

pub(super) fn too_large() -> Error {
    Error::input(format!("this position holds more than {MAX_ITEMS} items, which is the limit"))
}

fn not_a_field(name: &str, value: Value, depth: usize) -> Error {
    let help = match value.tag {
        Tag::Set | Tag::FrozenSet => "make it a tuple, with `tuple(sorted(…))`",
        Tag::Dict => "make it a tuple, with `tuple(sorted(….items()))`",
        Tag::None => "stand for nothing with a value that is otherwise unused, such as -1 or `()`",
        Tag::Verdict => "to end the game, return the verdict from `result`",
        Tag::Gain | Tag::Again | Tag::Named | Tag::Split => {
            "`gain`, `again`, `named` and `split` go around the whole of what is yielded"
        }
        _ if depth > 0 => "make the inner ones tuples too, as in `tuple(tuple(row) for row in …)`",
        _ => "make it a tuple, with `tuple(…)`",
    };
    let verb = if depth == 0 { "be" } else { "hold" };
    Error::input(format!("the field `{name}` cannot {verb} {}", value.type_name()))
        .note("a field is an int, a bool, a string or a tuple of those")
        .with_help(help)
}
