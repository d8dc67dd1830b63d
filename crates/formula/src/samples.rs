//! Solved positions, in the form that the search reads.

use winnable_core::{Budget, Reservation, Result};
use winnable_rules::Datum;

use crate::vocabulary::Vocabulary;

/// One value of a row. A string is its code points.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Int(i64),
    Items(Box<[i64]>),
}

impl Cell {
    pub fn int(&self) -> Option<i64> {
        match self {
            Self::Int(int) => Some(*int),
            Self::Items(_) => None,
        }
    }

    /// An int counts as one item.
    pub fn items(&self) -> &[i64] {
        match self {
            Self::Int(int) => std::slice::from_ref(int),
            Self::Items(items) => items,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Tuple,
    Text,
    /// Nested or of mixed types, so that no formula mentions it.
    Other,
}

/// A name that a formula may use, and what its values have been like.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub kind: Kind,
    /// The least int or item.
    pub lowest: i64,
    pub may_be_empty: bool,
    /// Whether it is a constant of the rules, and no part of the position.
    pub is_parameter: bool,
    /// Whether a string of it fits a C++ `std::string`, a character to a byte.
    pub ascii: bool,
}

/// Rows of values, each with the number that a formula must give there. Small rows come first.
pub struct Samples {
    pub(crate) names: Vec<Name>,
    pub(crate) rows: Vec<Box<[Cell]>>,
    pub(crate) labels: Vec<i64>,
    /// Whether the labels are truths, as opposed to numbers.
    pub(crate) truths: bool,
    pub(crate) vocabulary: Vocabulary,
    memory: Reservation,
}

impl Samples {
    pub fn new(names: &[String], truths: bool, budget: &Budget) -> Self {
        let name = |text: &String| Name {
            text: text.clone(),
            kind: Kind::Other,
            lowest: i64::MAX,
            may_be_empty: false,
            is_parameter: false,
            ascii: true,
        };
        Self {
            names: names.iter().map(name).collect(),
            rows: Vec::new(),
            labels: Vec::new(),
            truths,
            vocabulary: Vocabulary::default(),
            memory: budget.reservation("the table that formulas are tested on"),
        }
    }

    /// Says that the names from `fields` on are constants, and what else the rules file defines.
    #[must_use]
    pub fn in_context(mut self, fields: usize, vocabulary: &Vocabulary) -> Self {
        self.names.iter_mut().skip(fields).for_each(|name| name.is_parameter = true);
        Self { vocabulary: vocabulary.clone(), ..self }
    }

    pub fn push<'a>(
        &mut self,
        values: impl IntoIterator<Item = &'a Datum>,
        label: i64,
    ) -> Result<()> {
        let first = self.rows.is_empty();
        let cell = |(name, value): (&mut Name, &Datum)| {
            let (kind, cell) = read(value).unwrap_or((Kind::Other, Cell::Int(0)));
            name.kind = if first || kind == name.kind { kind } else { Kind::Other };
            name.lowest = cell.items().iter().copied().fold(name.lowest, i64::min);
            name.ascii &= cell.items().iter().all(|&code| code < 128);
            name.may_be_empty |= cell.items().is_empty();
            cell
        };
        let row: Box<[Cell]> = self.names.iter_mut().zip(values).map(cell).collect();
        let bytes = row.iter().map(|cell| size_of::<Cell>() + size_of_val(cell.items()));
        self.memory.resize(self.memory.bytes() + bytes.sum::<usize>() as u64)?;
        self.memory.make_room(&mut self.rows, 1)?;
        self.memory.make_room(&mut self.labels, 1)?;
        self.rows.push(row);
        self.labels.push(label);
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn names_of(&self, kind: Kind) -> Vec<usize> {
        (0..self.names.len()).filter(|&name| self.names[name].kind == kind).collect()
    }

    /// The largest number in a row, where lengths count and characters do not.
    pub(crate) fn size(&self, row: usize) -> i64 {
        let size = |(name, cell): (&Name, &Cell)| {
            let numbers = if name.kind == Kind::Text { &[] } else { cell.items() };
            numbers.iter().map(|n| n.saturating_abs()).fold(cell.items().len() as i64, i64::max)
        };
        self.names.iter().zip(&self.rows[row]).map(size).max().unwrap_or(0)
    }
}

fn read(value: &Datum) -> Option<(Kind, Cell)> {
    Some(match value {
        Datum::Str(text) => {
            (Kind::Text, Cell::Items(text.chars().map(|c| u32::from(c).into()).collect()))
        }
        Datum::Tuple(items) => {
            (Kind::Tuple, Cell::Items(items.iter().map(Datum::as_int).collect::<Option<_>>()?))
        }
        other => (Kind::Int, Cell::Int(other.as_int()?)),
    })
}
