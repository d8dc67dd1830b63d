//! Values outside a run of the rules: what users give, and what they are shown.

use std::fmt::{self, Write};

use num_bigint::BigInt;
use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;
use winnable_core::{Outcome, Player};

use crate::float::Float;

/// What `result` may say of a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Win,
    Loss,
    Draw,
    FirstWins,
    SecondWins,
}

impl Verdict {
    /// In the order of their discriminants.
    pub const ALL: [Self; 5] =
        [Self::Win, Self::Loss, Self::Draw, Self::FirstWins, Self::SecondWins];

    pub fn name(self) -> &'static str {
        ["WIN", "LOSS", "DRAW", "FIRST_WINS", "SECOND_WINS"][self as usize]
    }

    pub(crate) fn for_mover(self, mover: Player) -> Outcome {
        match self {
            Self::Win => Outcome::Win,
            Self::Loss => Outcome::Loss,
            Self::Draw => Outcome::Draw,
            Self::FirstWins => Outcome::win_if(mover == Player::First),
            Self::SecondWins => Outcome::win_if(mover == Player::Second),
        }
    }
}

/// An owned Python value. `Display` is Python's `repr`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Datum {
    None,
    Bool(bool),
    Int(i64),
    /// An int that does not fit in `Int`. `Datum::from` chooses between the two.
    Big(Box<BigInt>),
    Float(Float),
    Str(String),
    Tuple(Vec<Datum>),
    List(Vec<Datum>),
    Set(Vec<Datum>),
    FrozenSet(Vec<Datum>),
    Dict(Vec<(Datum, Datum)>),
    Verdict(Verdict),
}

impl From<BigInt> for Datum {
    fn from(int: BigInt) -> Self {
        i64::try_from(&int).map_or_else(|_| Self::Big(Box::new(int)), Self::Int)
    }
}

impl Datum {
    /// The int, if this is one of any size.
    pub fn as_big(&self) -> Option<BigInt> {
        if let Self::Big(int) = self {
            Some(BigInt::clone(int))
        } else {
            self.as_int().map(Into::into)
        }
    }

    /// The int, if this is one within 64 bits. As in Python, a bool is.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Bool(truth) => Some(truth.into()),
            _ => None,
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(truth) => *truth,
            Self::Int(int) => *int != 0,
            Self::Str(text) => !text.is_empty(),
            Self::Tuple(items) | Self::List(items) | Self::Set(items) | Self::FrozenSet(items) => {
                !items.is_empty()
            }
            Self::Dict(entries) => !entries.is_empty(),
            Self::Float(float) => float.0 != 0.0,
            Self::Big(_) | Self::Verdict(_) => true,
        }
    }

    /// The same value with a tuple for each list and a frozenset for each set, as a field needs it.
    #[must_use]
    pub fn frozen(self) -> Self {
        match self {
            Self::Tuple(items) | Self::List(items) => {
                Self::Tuple(items.into_iter().map(Self::frozen).collect())
            }
            Self::Set(members) | Self::FrozenSet(members) => {
                let mut members: Vec<_> = members.into_iter().map(Self::frozen).collect();
                members.sort_unstable();
                members.dedup();
                Self::FrozenSet(members)
            }
            other => other,
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let owned = match self {
            Self::Big(int) => size_of::<BigInt>() + int.bits() as usize / 8,
            Self::Str(text) => text.len(),
            Self::Tuple(items) | Self::List(items) | Self::Set(items) | Self::FrozenSet(items) => {
                items.iter().map(Self::bytes).sum()
            }
            Self::Dict(entries) => {
                entries.iter().map(|(key, value)| key.bytes() + value.bytes()).sum()
            }
            _ => 0,
        };
        size_of::<Self>() + owned
    }

    /// Python's `str`: a string without its quotes, and anything else as it is written.
    pub fn to_text(&self) -> String {
        match self {
            Self::Str(text) => text.clone(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(truth) => f.write_str(if *truth { "True" } else { "False" }),
            Self::Int(int) => write!(f, "{int}"),
            Self::Big(int) => write!(f, "{int}"),
            Self::Float(float) => write!(f, "{float}"),
            Self::Str(text) => write_quoted(f, text),
            Self::Tuple(items) if items.len() == 1 => write_items(f, "(", items, ",)"),
            Self::Tuple(items) => write_items(f, "(", items, ")"),
            Self::List(items) => write_items(f, "[", items, "]"),
            Self::Set(items) if items.is_empty() => f.write_str("set()"),
            Self::Set(items) => write_items(f, "{", items, "}"),
            Self::FrozenSet(items) if items.is_empty() => f.write_str("frozenset()"),
            Self::FrozenSet(items) => write_items(f, "frozenset({", items, "})"),
            Self::Dict(entries) => write_items(
                f,
                "{",
                entries.iter().map(|(key, value)| format!("{key}: {value}")),
                "}",
            ),
            Self::Verdict(verdict) => f.write_str(verdict.name()),
        }
    }
}

fn write_items(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: fmt::Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    f.write_char(quote)?;
    for character in text.chars() {
        match character {
            '\n' => f.write_str("\\n")?,
            '\r' => f.write_str("\\r")?,
            '\t' => f.write_str("\\t")?,
            c if c == quote || c == '\\' => write!(f, "\\{c}")?,
            c if !is_printable(c) => match c as u32 {
                code @ ..=0xff => write!(f, "\\x{code:02x}")?,
                code @ ..=0xffff => write!(f, "\\u{code:04x}")?,
                code => write!(f, "\\U{code:08x}")?,
            },
            c => f.write_char(c)?,
        }
    }
    f.write_char(quote)
}

/// After a first character, Rust escapes the same classes of Unicode as Python does.
fn is_printable(c: char) -> bool {
    if c.is_ascii() { !c.is_control() } else { format!(" {c}").escape_debug().count() == 2 }
}

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            Self::Int(int) => serializer.serialize_i64(*int),
            // JSON's numbers have any size, and serde's do not.
            Self::Big(int) => RawValue::from_string(int.to_string())
                .map_err(ser::Error::custom)?
                .serialize(serializer),
            Self::Float(float) if float.0.is_finite() => serializer.serialize_f64(float.0),
            Self::Float(float) => serializer.collect_str(float),
            Self::Str(text) => serializer.serialize_str(text),
            Self::Tuple(items) | Self::List(items) | Self::Set(items) | Self::FrozenSet(items) => {
                serializer.collect_seq(items)
            }
            Self::Dict(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key.to_text(), value)))
            }
            Self::Verdict(verdict) => serializer.serialize_str(verdict.name()),
        }
    }
}
