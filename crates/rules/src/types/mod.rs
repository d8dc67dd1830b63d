//! The types of a rules file's fields, inputs and constants, as far as its code shows them.
//!
//! They settle how a typed value is read, and what a claim ranges over. Nothing that runs the rules
//! relies on them, and a value written as in Python is taken as it is.

mod classes;
mod inference;

use foldhash::HashMap;

pub(crate) use inference::{Entries, infer};

use crate::{Datum, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Type {
    #[default]
    Unknown,
    Bool,
    Number,
    Verdict,
    Str(Text),
    /// With the type of its items.
    Collection(Container, Box<Type>),
    /// With the type of its values.
    Dict(Box<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The characters of the literals that it meets.
    pub alphabet: Vec<char>,
    /// Whether it is known to be more than one character.
    pub is_long: bool,
    pub may_be_none: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// It is iterated, indexed or measured, and so may yet be a string.
    Unknown,
    Tuple,
    List,
    Set,
    FrozenSet,
}

/// A [`Type`], in as much as it decides which values a name can range over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Taken for an int.
    Unknown,
    Str,
    Sequence,
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub fields: Vec<Type>,
    pub inputs: Vec<Type>,
    pub constants: HashMap<String, Type>,
}

impl Type {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Str(_) => Kind::Str,
            Self::Collection(..) => Kind::Sequence,
            _ => Kind::Unknown,
        }
    }

    pub fn item(&self) -> &Self {
        if let Self::Collection(_, item) | Self::Dict(item) = self { item } else { &Self::Unknown }
    }

    /// A replacement for a constant of this type. One int stands for a collection of one.
    pub(crate) fn shape_constant(&self, value: Datum) -> Datum {
        match (self, value) {
            (Self::Collection(..), one @ (Datum::Int(_) | Datum::Big(_) | Datum::Bool(_))) => {
                self.shape(Datum::Tuple(vec![one]))
            }
            (_, value) => self.shape(value),
        }
    }

    /// The same items in this type's containers, and a verdict for its name.
    pub fn shape(&self, value: Datum) -> Datum {
        let shaped = |item| self.item().shape(item);
        match (self, value) {
            (Self::Verdict, Datum::Str(text)) => {
                let is_it = |verdict: &Verdict| verdict.name().eq_ignore_ascii_case(&text);
                Verdict::ALL.into_iter().find(is_it).map_or(Datum::Str(text), Datum::Verdict)
            }
            (Self::Dict(values), Datum::Dict(entries)) if **values != Self::Unknown => {
                Datum::Dict(entries.into_iter().map(|(key, value)| (key, shaped(value))).collect())
            }
            (_, Datum::Tuple(items) | Datum::List(items)) => {
                let items = items.into_iter().map(shaped).collect();
                match self {
                    Self::Collection(Container::List, _) => Datum::List(items),
                    Self::Collection(Container::Set, _) => Datum::Set(items),
                    Self::Collection(Container::FrozenSet, _) => Datum::FrozenSet(items),
                    _ => Datum::Tuple(items),
                }
            }
            (_, value) => value,
        }
    }
}
