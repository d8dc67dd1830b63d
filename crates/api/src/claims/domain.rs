//! What one field ranges over in a statement, and how much of that a table takes.

use winnable_proof::Bound;
use winnable_rules::{Datum, Type};

use super::sequences::{Items, Sequences};
use crate::question::{Reading, Setting};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Domain {
    Fixed(Datum),
    /// Every int from `lowest` up. An upper end gives the length of the table, and no bound.
    Ints {
        lowest: i64,
        len: Option<u64>,
        /// Whether a table needs only 0 and 1.
        is_flag: bool,
    },
    Sequences(Sequences),
}

impl Domain {
    /// A tuple or a string is then to be refined by [`super::probe`].
    pub fn new(name: &str, given: Option<&Setting>, reading: &Reading) -> Self {
        match (given, reading.type_of(name)) {
            (Some(Setting::Fixed(value)), _) => Self::Fixed(value.clone()),
            (Some(Setting::Range(range)), _) => {
                let len = range.end().abs_diff(*range.start()).saturating_add(1);
                Self::Ints { lowest: *range.start(), len: Some(len), is_flag: false }
            }
            (None, Type::Collection(..)) => Self::Sequences(Sequences::new(Items::From(0))),
            (None, Type::Str(text)) => {
                Self::Sequences(Sequences::new(Items::Letters(text.alphabet.clone())))
            }
            (None, _) => Self::ints_from(0),
        }
    }

    pub fn ints_from(lowest: i64) -> Self {
        Self::Ints { lowest, len: None, is_flag: false }
    }

    pub fn sequences(&self) -> Option<&Sequences> {
        if let Self::Sequences(sequences) = self { Some(sequences) } else { None }
    }

    /// A proof for tuples takes in every order and length. `None` for strings and signed items.
    pub fn bound(&self) -> Option<Bound> {
        match self {
            Self::Fixed(value) => Some(Bound::Exactly(value.clone())),
            Self::Ints { lowest, .. } => Some(Bound::AtLeast(*lowest)),
            Self::Sequences(Sequences { items: Items::From(least), .. }) => {
                Some(Bound::AnyLength { least: (*least).try_into().ok()? })
            }
            Self::Sequences(_) => None,
        }
    }

    /// Whether a table of it can hold values like this one.
    pub fn contains(&self, value: &Datum) -> bool {
        match self {
            Self::Fixed(fixed) => fixed == value,
            Self::Ints { is_flag: true, .. } => matches!(value.as_int(), Some(0 | 1)),
            Self::Ints { lowest, .. } => value.as_big().is_some_and(|int| int >= (*lowest).into()),
            Self::Sequences(sequences) => sequences.contains(value),
        }
    }

    pub fn given_len(&self) -> Option<u64> {
        match self {
            Self::Fixed(_) => Some(1),
            Self::Ints { len, .. } => *len,
            Self::Sequences(_) => None,
        }
    }

    /// How many values a table takes that would like about `wanted`.
    pub fn len(&self, wanted: u64) -> u64 {
        match self {
            Self::Fixed(_) => 1,
            Self::Ints { is_flag: true, .. } => wanted.min(2),
            Self::Ints { lowest, .. } => wanted.min(i64::MAX.abs_diff(*lowest).saturating_add(1)),
            Self::Sequences(sequences) => sequences.count(wanted),
        }
    }

    /// The first `len` values as a value or a range, if they can be.
    pub fn setting(&self, len: u64) -> Option<Setting> {
        match self {
            Self::Fixed(value) => Some(Setting::Fixed(value.clone())),
            Self::Ints { lowest, .. } => {
                Some(Setting::Range(*lowest..=lowest.saturating_add_unsigned(len - 1)))
            }
            Self::Sequences(_) => None,
        }
    }

    pub fn values(&self, len: u64) -> Vec<Datum> {
        match self {
            Self::Fixed(value) => vec![value.clone()],
            Self::Ints { lowest, .. } => {
                (*lowest..=i64::MAX).take(len as usize).map(Datum::Int).collect()
            }
            Self::Sequences(sequences) => sequences.smallest(len),
        }
    }

    /// The first `len` values, in words.
    pub fn described(&self, name: &str, len: u64) -> String {
        match self {
            Self::Sequences(sequences) => sequences.described(name, len),
            _ => crate::question::assignments(self.setting(len).map(|setting| (name, setting))),
        }
    }
}
