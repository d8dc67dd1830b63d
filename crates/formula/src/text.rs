//! What Python and C++ spell alike: infix operators and their brackets.
//!
//! The two languages rank `&`, `^` and `|` on opposite sides of `==`, so those are always
//! bracketed against other operators. Then one ranking serves both, and readers need not know it.

use std::fmt::{self, Display};

use crate::operator::Binary;

/// How tightly a piece of text holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    If,
    Or,
    And,
    Not,
    Compare,
    BitOr,
    Xor,
    BitAnd,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub text: String,
    pub rank: Rank,
}

impl Text {
    pub fn new(rank: Rank, text: impl Into<String>) -> Self {
        Self { text: text.into(), rank }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Rank::Atom, text)
    }

    pub fn int(int: i64) -> Self {
        Self::new(if int < 0 { Rank::Prefix } else { Rank::Atom }, int.to_string())
    }

    /// In brackets, unless it holds together as tightly as `needed`.
    pub fn at(&self, needed: Rank) -> String {
        if self.rank >= needed { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn infix(&self, symbol: &str, rank: Rank, right: &Self) -> Self {
        let needed = match rank {
            Rank::Or | Rank::And => Rank::Not,
            Rank::Compare => Rank::Sum,
            Rank::Sum => Rank::Product,
            _ => Rank::Prefix,
        };
        let side = |side: &Self, chains: bool| {
            if chains && side.rank == rank { side.text.clone() } else { side.at(needed) }
        };
        let associative = !matches!(rank, Rank::Compare | Rank::Sum | Rank::Product);
        let (left, right) = (side(self, rank != Rank::Compare), side(right, associative));
        Self::new(rank, format!("{left} {symbol} {right}"))
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The spelling of an operator that is the same in both languages.
pub(crate) fn shared_symbol(op: Binary) -> Option<(&'static str, Rank)> {
    Some(match op {
        Binary::Add => ("+", Rank::Sum),
        Binary::Sub => ("-", Rank::Sum),
        Binary::Mul => ("*", Rank::Product),
        Binary::Mod => ("%", Rank::Product),
        Binary::Xor => ("^", Rank::Xor),
        Binary::BitAnd => ("&", Rank::BitAnd),
        Binary::BitOr => ("|", Rank::BitOr),
        Binary::Eq => ("==", Rank::Compare),
        Binary::Ne => ("!=", Rank::Compare),
        Binary::Lt => ("<", Rank::Compare),
        Binary::Le => ("<=", Rank::Compare),
        Binary::Gt => (">", Rank::Compare),
        Binary::Ge => (">=", Rank::Compare),
        _ => return None,
    })
}

/// Items between commas. A long list goes without spaces, so that it fits a line.
pub(crate) fn listed(items: impl Iterator<Item: Display>) -> String {
    const LONGEST_SPACED: usize = 40;
    let list = items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if list.len() <= LONGEST_SPACED { list } else { list.replace(' ', "") }
}

/// `wanted`, lengthened until it is not `taken`.
pub(crate) fn fresh(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    while taken(&name) {
        name.push('_');
    }
    name
}
