//! What the exporter is told, and what it tells.

use winnable_rules::Datum;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cpp,
    Python,
}

/// What a question needs to know of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    /// `wins`, `loses` or `draws`.
    Outcome,
    Grundy,
    Score,
    WinningMoves,
}

/// All that `main` asks.
#[derive(Clone, Debug)]
pub struct Questions {
    /// In the order of the text.
    pub calls: Vec<Question>,
    /// The type of each field of `moves`, over every position that a question can reach.
    pub fields: Vec<FieldType>,
    /// The type of each constant that some call passes.
    pub constants: Vec<(String, FieldType)>,
}

/// One call of `wins`, `grundy` or the like.
#[derive(Clone, Debug)]
pub struct Question {
    pub asked: Asked,
    pub line: usize,
    /// The fields, or the inputs of `start`, each with its value if that is a literal. Empty if
    /// the call has a `*`.
    pub arguments: Vec<Option<Datum>>,
    /// The constants passed by keyword, each with its value if that is a literal.
    pub constants: Vec<(String, Option<Datum>)>,
    /// Whether `turn=` is passed.
    pub passes_turn: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// Also what is sometimes an int and sometimes a bool.
    Int,
    Bool,
    Str,
    /// A tuple that always has these items.
    Tuple(Vec<FieldType>),
    /// A tuple of any length.
    Sequence(Box<FieldType>),
    /// Anything else, or not known.
    Other,
}

/// What is known of a game besides its rules.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    /// For the outcome, tried in order. Those for the Grundy value are tried after them.
    pub outcome: Vec<Shortcut>,
    /// For the Grundy value, tried in order.
    pub grundy: Vec<Shortcut>,
    /// Whether it is proved that no position repeats. Retrograde analysis is then left out.
    pub is_acyclic: bool,
}

/// A way to a position's value without search. Every question uses it, and so does the search, at
/// each position that it visits. It must hold for every value of the constants that `main` passes,
/// or else `covers` must test them.
#[derive(Clone, Debug, Default)]
pub struct Shortcut {
    /// What is known, in a line or a few. It is printed in the first comment and above the source.
    pub statement: String,
    /// False for a formula that is only checked.
    pub is_proved: bool,
    /// Top-level statements in the rules language, which are appended to the file: tables and
    /// functions, whose names must not occur in the file. They read the constants as globals.
    ///
    /// Here a built-in such as `xor` or `len` keeps its meaning even if the file shadows it.
    /// `grundy`, `wins`, `loses` and `draws` take fields (never the inputs of `start`) and `turn=`,
    /// and keep the constants of the question. In C++, products, powers and shifts have 128 bits
    /// until the end of their expression, and variables have 64.
    pub source: String,
    /// The function that says whether `value` applies. It takes the fields, after `turn` if its
    /// first parameter has that name. With `None` it always does, and search is left out.
    pub covers: Option<String>,
    /// The function that gives the value, with parameters as for `covers`. It returns the Grundy
    /// value; or for the outcome a bool, true if the mover wins and false if the mover loses, or
    /// else always what `result` may return, such as `DRAW`.
    pub value: String,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub source: String,
    /// Whether some question may be answered by search.
    pub searches: bool,
}
