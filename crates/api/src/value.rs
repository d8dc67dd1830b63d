//! The values that callers give to rules and get back from them.

use std::fmt;

use serde::{Serialize, Serializer};
use winnable_rules::{BigInt, Datum, Float};

/// A field, an input, a constant or the name of a move. It prints as Python would write it.
///
/// ```
/// # use winnable_api as winnable;
/// use winnable::Value;
///
/// assert_eq!(Value::from([(1, "a"), (2, "b")]).to_string(), "((1, 'a'), (2, 'b'))");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Value {
    /// `None`.
    None,
    /// `True` or `False`.
    Bool(bool),
    /// An int within 64 bits.
    Int(i64),
    /// A larger int. `Value::from` chooses between the two.
    BigInt(BigInt),
    /// A float, which a field may not hold.
    Float(Float),
    /// A string.
    Str(String),
    /// A tuple. Given for a constant that the file writes as a list, it becomes a list.
    Tuple(Vec<Value>),
    /// A set. In a field it is a frozenset.
    Set(Vec<Value>),
    /// A dict, which only a constant may hold.
    Dict(Vec<(Value, Value)>),
}

impl Value {
    pub(crate) fn from_datum(datum: &Datum) -> Self {
        let all = |items: &[Datum]| items.iter().map(Self::from_datum).collect();
        match datum {
            Datum::None => Self::None,
            Datum::Bool(truth) => Self::Bool(*truth),
            Datum::Int(int) => Self::Int(*int),
            Datum::Big(int) => Self::BigInt(BigInt::clone(int)),
            Datum::Float(float) => Self::Float(*float),
            Datum::Str(text) => Self::Str(text.clone()),
            Datum::Tuple(items) | Datum::List(items) => Self::Tuple(all(items)),
            Datum::Set(items) | Datum::FrozenSet(items) => Self::Set(all(items)),
            Datum::Dict(entries) => Self::Dict(
                entries.iter().map(|(k, v)| (Self::from_datum(k), Self::from_datum(v))).collect(),
            ),
            Datum::Verdict(verdict) => Self::Str(verdict.name().into()),
        }
    }

    pub(crate) fn to_datum(&self) -> Datum {
        let all = |items: &[Self]| items.iter().map(Self::to_datum).collect();
        match self {
            Self::None => Datum::None,
            Self::Bool(truth) => Datum::Bool(*truth),
            Self::Int(int) => Datum::Int(*int),
            Self::BigInt(int) => int.clone().into(),
            Self::Float(float) => Datum::Float(*float),
            Self::Str(text) => Datum::Str(text.clone()),
            Self::Tuple(items) => Datum::Tuple(all(items)),
            Self::Set(items) => Datum::Set(items.iter().map(|it| it.to_datum().frozen()).collect()),
            Self::Dict(entries) => Datum::Dict(
                entries.iter().map(|(k, v)| (k.to_datum().frozen(), v.to_datum())).collect(),
            ),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_datum().fmt(f)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_datum().serialize(serializer)
    }
}

macro_rules! from_scalars {
    ($($scalar:ty => $variant:ident),*) => {$(
        impl From<$scalar> for Value {
            fn from(scalar: $scalar) -> Self {
                Self::$variant(scalar.into())
            }
        }
    )*};
}

from_scalars!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, &str => Str, String => Str);

impl From<BigInt> for Value {
    fn from(int: BigInt) -> Self {
        i64::try_from(&int).map_or(Self::BigInt(int), Self::Int)
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Float(Float(float))
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::Tuple(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<A: Into<Self>, B: Into<Self>> From<(A, B)> for Value {
    fn from((a, b): (A, B)) -> Self {
        Self::Tuple(vec![a.into(), b.into()])
    }
}

impl<A: Into<Self>, B: Into<Self>, C: Into<Self>> From<(A, B, C)> for Value {
    fn from((a, b, c): (A, B, C)) -> Self {
        Self::Tuple(vec![a.into(), b.into(), c.into()])
    }
}

/// Values with their names, which serialize as one object.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub names: &'a [String],
    pub values: &'a [Datum],
}

impl<'a> Named<'a> {
    /// As callers get a position.
    pub fn pairs(self) -> Vec<(&'a str, Value)> {
        self.names
            .iter()
            .map(String::as_str)
            .zip(self.values.iter().map(Value::from_datum))
            .collect()
    }
}

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.names.iter().zip(self.values))
    }
}
