//! What the reader knows of a value.

use winnable_core::Result;

use crate::Machine;
use crate::ir::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, FunctionId, PythonMethod, Span, UnaryOp, Var,
};
use crate::runtime::{Tag, Value};

/// Two computed values with the same symbol are equal.
pub(super) type Symbol = usize;

/// Numbers a list, a set or an iterator.
pub(super) type ObjectId = usize;

/// A value that depends only on the window, the constants and the other fields. The residual program
/// works it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Local {
    Const(Value),
    Global(usize),
    Field(usize),
    /// The item at this place in the window.
    Item(usize),
    Computed(Var, Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

/// An int: `left * len(LEFT) + right * len(RIGHT) + whole * len(field) + constant`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Offset {
    pub left: i128,
    pub right: i128,
    pub whole: i128,
    pub constant: i128,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Abstract {
    Unset,
    /// It may come from another round of a loop, so nothing may read it.
    Lost,
    Local(Local),
    Offset(Offset),
    /// The index of the item of this side that a sweep is at.
    Elsewhere(Side),
    /// The loop's index plus a constant, where the window is the first item of the same value.
    RoundIndex(i128),
    /// An earlier item, or else this constant.
    Previous(Value, usize),
    /// A tuple, a string, or a list or set that nothing changes.
    Items(Tag, Vec<Segment>),
    Object(ObjectId),
    Range(Vec<Abstract>),
    /// Stands for each move in an [`Object::Moves`].
    EachMove(ObjectId),
    /// `named(…)`, or something made from the index that only a label may use.
    Deferred(Operation, Vec<Abstract>),
}

/// Consecutive items of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Segment {
    One(Abstract),
    /// The items of a tuple.
    Many(Local),
    Side(Side),
    /// The field without this many items at its start and at its end.
    Whole(usize, usize),
    Arranged(Arrangement, Vec<Segment>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrangement {
    Sorted {
        reverse: bool,
    },
    Reversed,
    Distinct,
    /// By the filter of this number.
    Filtered(usize),
}

/// The address of the expression that makes a list or a set.
pub(super) type Origin = usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Object {
    List(Origin, Vec<Segment>),
    /// It holds nothing but items of earlier rounds, and perhaps this round's.
    Set {
        origin: Origin,
        has_item: bool,
    },
    /// What is added to it counts as yielded, so it must be yielded in the end.
    Moves,
    /// The moves so far, kept so that none is made twice.
    Made,
    Iterator(Abstract),
    Generator(FunctionId, Vec<Abstract>),
    /// It is used up, or another round of a loop may have changed it.
    Lost,
}

/// What an expression does with its operands, once it has evaluated them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    InPlace(BinaryOp),
    Compare(CompareOp),
    Tuple,
    Call(FunctionId),
    Builtin(Builtin),
    Method(PythonMethod),
}

impl Local {
    /// The same for any two that are known to be equal.
    pub fn identity(self) -> Self {
        if let Self::Computed(_, symbol) = self { Self::Computed(Var(0), symbol) } else { self }
    }
}

impl From<Local> for Abstract {
    fn from(local: Local) -> Self {
        Self::Local(local)
    }
}

impl From<Value> for Abstract {
    fn from(value: Value) -> Self {
        Self::Local(Local::Const(value))
    }
}

impl From<Offset> for Abstract {
    fn from(offset: Offset) -> Self {
        let constant = offset.as_constant().and_then(|int| i64::try_from(int).ok());
        constant.map_or(Self::Offset(offset), |int| Value::int(int).into())
    }
}

impl Offset {
    pub const WHOLE: Self = Self { left: 0, right: 0, whole: 1, constant: 0 };

    pub fn of(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn of_side(side: Side) -> Self {
        match side {
            Side::Left => Self { left: 1, ..Self::default() },
            Side::Right => Self { right: 1, ..Self::default() },
        }
    }

    pub fn plus(self, times: i128, other: Self) -> Self {
        let add = |a: i128, b: i128| a.saturating_add(b.saturating_mul(times));
        Self {
            left: add(self.left, other.left),
            right: add(self.right, other.right),
            whole: add(self.whole, other.whole),
            constant: add(self.constant, other.constant),
        }
    }

    pub fn as_constant(self) -> Option<i128> {
        (self == Self::of(self.constant)).then_some(self.constant)
    }

    pub fn is_never_negative(self) -> bool {
        [self.left, self.right, self.whole, self.constant].iter().all(|&part| part >= 0)
    }
}

impl Abstract {
    /// Puts `new` in the place of each `old`, however deep.
    pub fn replace(&mut self, old: &Segment, new: &[Segment]) {
        match self {
            Self::Items(_, segments) => replace(segments, old, new),
            Self::Deferred(_, operands) => operands.iter_mut().for_each(|it| it.replace(old, new)),
            _ => {}
        }
    }

    /// Whether it is a position, or a named one, that holds items outside the window.
    pub fn is_move(&self) -> bool {
        match self {
            Self::Items(_, segments) => has_others(segments) || holds_moves(segments),
            Self::Deferred(operation, _) => *operation == Operation::Builtin(Builtin::Named),
            other => matches!(other, Self::EachMove(_)),
        }
    }
}

pub(super) fn replace(segments: &mut Vec<Segment>, old: &Segment, new: &[Segment]) {
    for mut segment in std::mem::take(segments) {
        if segment == *old {
            segments.extend_from_slice(new);
            continue;
        }
        match &mut segment {
            Segment::One(value) => value.replace(old, new),
            Segment::Arranged(_, inner) => replace(inner, old, new),
            _ => {}
        }
        segments.push(segment);
    }
}

/// Whether some of these items are outside the window.
pub(super) fn has_others(segments: &[Segment]) -> bool {
    !segments.iter().all(|segment| matches!(segment, Segment::One(_) | Segment::Many(_)))
}

pub(super) fn holds_moves(segments: &[Segment]) -> bool {
    segments.iter().any(|segment| matches!(segment, Segment::One(value) if value.is_move()))
}

/// The items, if each is known apart.
pub(super) fn singly(segments: &[Segment]) -> Option<Vec<Abstract>> {
    let one = |segment: &Segment| match segment {
        Segment::One(value) => Some(value.clone()),
        _ => None,
    };
    segments.iter().map(one).collect()
}

impl Operation {
    pub fn of(expr: &Expr) -> Option<Self> {
        Some(match expr.kind {
            ExprKind::Unary(op, _) => Self::Unary(op),
            ExprKind::Binary(op, _) => Self::Binary(op),
            ExprKind::InPlace(op, _) => Self::InPlace(op),
            ExprKind::Compare(op, _) => Self::Compare(op),
            ExprKind::Tuple(_) => Self::Tuple,
            ExprKind::Call(function, _) => Self::Call(function),
            ExprKind::Builtin(builtin, _) => Self::Builtin(builtin),
            ExprKind::Method(method, _) => Self::Method(method),
            _ => return None,
        })
    }

    pub fn on(self, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
        let mut operands = operands.into();
        let both = |operands: Vec<Expr>| operands.try_into().expect("there are two operands");
        let kind = match self {
            Self::Unary(op) => ExprKind::Unary(op, Box::new(operands.remove(0))),
            Self::Binary(op) => ExprKind::Binary(op, both(operands)),
            Self::InPlace(op) => ExprKind::InPlace(op, both(operands)),
            Self::Compare(op) => ExprKind::Compare(op, both(operands)),
            Self::Tuple => ExprKind::Tuple(operands),
            Self::Call(function) => ExprKind::Call(function, operands),
            Self::Builtin(builtin) => ExprKind::Builtin(builtin, operands),
            Self::Method(method) => ExprKind::Method(method, operands),
        };
        Expr { kind, span }
    }

    pub fn run(self, machine: &mut Machine, operands: &[Value]) -> Result<Value> {
        match self {
            Self::Unary(op) => machine.unary(op, operands[0]),
            Self::Binary(op) | Self::InPlace(op) => machine.binary(op, operands[0], operands[1]),
            Self::Compare(op) => machine.compare(op, operands[0], operands[1]).map(Value::bool),
            Self::Tuple => machine.heap.new_tuple(operands),
            Self::Call(function) => machine.call(function, operands),
            Self::Builtin(builtin) => machine.builtin(builtin, operands),
            Self::Method(method) => machine.method(method, operands),
        }
    }
}
