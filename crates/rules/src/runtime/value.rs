//! A value while rules run: a tag and one word, which may point into the [`super::Heap`].

use winnable_core::{Error, Exception, Result};

use crate::Verdict;

/// A value's type, and so the meaning of its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Tag {
    /// The word is the int.
    Int,
    /// The word is 0 or 1.
    Bool,
    /// The word is 0.
    None,
    /// The word is a [`Verdict`].
    Verdict,
    /// An int that does not fit in a word. The word is a [`Run`] of words.
    Big,
    /// The word is the float's bits. It is never a NaN.
    Float,
    /// The word is a [`Run`] of code points.
    Str,
    /// The word is a [`Run`] of items.
    Tuple,
    /// The word is the index of a header: the [`Run`] of items, then the capacity.
    List,
    /// The word is the index of a header that starts with the [`Run`] of slots.
    Set,
    FrozenSet,
    /// The word is the index of a header that starts with the [`Run`] of keys.
    Dict,
    /// Live views of a dict, whose header the word is.
    Keys,
    Values,
    Items,
    /// The word is the index of three cells: start, stop and step.
    Range,
    /// The same, where one of the three is a `Big`.
    LongRange,
    /// The word is the index of a header that starts as a list's does.
    Deque,
    /// The word numbers one of the [`crate::Machine`]'s iterators.
    Iterator,
    /// The word is the index of two cells: the points and the move.
    Gain,
    /// The word is the index of one cell: the move.
    Again,
    /// The word is the index of two cells: the label and the move.
    Named,
    /// The word is a [`Run`] of positions.
    Split,
    /// What a variable holds before its first assignment, and a hole in a set or a dict.
    Unbound,
    /// Only in a script. The word is a [`Run`] of ints.
    Bytes,
}

/// Comparing two of these compares their words. Python's `==` is [`super::Heap::equal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Value {
    pub word: i64,
    pub tag: Tag,
}

impl Value {
    pub const NONE: Self = Self { tag: Tag::None, word: 0 };
    pub const UNBOUND: Self = Self { tag: Tag::Unbound, word: 0 };

    pub const fn int(word: i64) -> Self {
        Self { tag: Tag::Int, word }
    }

    pub const fn bool(truth: bool) -> Self {
        Self { tag: Tag::Bool, word: truth as i64 }
    }

    pub const fn float(float: f64) -> Self {
        Self { tag: Tag::Float, word: float.to_bits() as i64 }
    }

    pub const fn verdict(verdict: Verdict) -> Self {
        Self { tag: Tag::Verdict, word: verdict as i64 }
    }

    pub fn tuple(run: Run) -> Self {
        Self { tag: Tag::Tuple, word: run.word() }
    }

    pub fn str(run: Run) -> Self {
        Self { tag: Tag::Str, word: run.word() }
    }

    pub(crate) fn as_float(self) -> Option<f64> {
        (self.tag == Tag::Float).then_some(f64::from_bits(self.word as u64))
    }

    /// Whether it is an int of any size.
    #[inline]
    pub(crate) fn is_int(self) -> bool {
        matches!(self.tag, Tag::Int | Tag::Bool | Tag::Big)
    }

    #[inline]
    pub(crate) fn is_number(self) -> bool {
        self.is_int() || self.tag == Tag::Float
    }

    #[inline]
    pub(crate) fn is_set(self) -> bool {
        matches!(self.tag, Tag::Set | Tag::FrozenSet)
    }

    /// The number, with a bool as an int, or an error that says what `needs` one.
    pub(crate) fn number_for(self, needs: &str) -> Result<Self> {
        match self.tag {
            Tag::Bool => Ok(Self::int(self.word)),
            _ if self.is_number() => Ok(self),
            _ => Err(self.unfit(needs, "a number")),
        }
    }

    /// The int, if this is one that fits in a word. As in Python, a bool is.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        matches!(self.tag, Tag::Int | Tag::Bool).then_some(self.word)
    }

    /// The int, or an error that says what `needs` one.
    #[inline]
    pub(crate) fn int_for(self, needs: &str) -> Result<i64> {
        self.as_int().ok_or_else(|| self.unfit(needs, "an int"))
    }

    /// The error for an operand of the wrong type.
    #[cold]
    pub(crate) fn unfit(self, needs: &str, wanted: &str) -> Error {
        let error = |wanted, given| Error::input(format!("{needs} needs {wanted}, not {given}"));
        match (self.tag, wanted) {
            (Tag::Big, "an int") => error("an int within 64 bits", "a larger one"),
            (Tag::Float, "an int") => {
                error(wanted, "a float").with_help("use `//` for `/`, or convert with `int(…)`")
            }
            _ => error(wanted, self.type_name()),
        }
    }

    /// The error for taking an item from a container that has none.
    #[cold]
    pub(crate) fn nothing_to_pop(self) -> Error {
        Error::input(format!("cannot pop from {} that is empty", self.type_name()))
            .of_class(if self.tag == Tag::Deque { Exception::Index } else { Exception::Key })
    }

    /// The cells of a string, a tuple or a split.
    #[inline]
    pub fn run(self) -> Run {
        Run::from_word(self.word)
    }

    /// The type, as a message names it.
    pub(crate) fn type_name(self) -> &'static str {
        match self.tag {
            Tag::Int | Tag::Big => "an int",
            Tag::Float => "a float",
            Tag::Deque => "a deque",
            Tag::LongRange => "a range past 64 bits",
            Tag::Bool => "a bool",
            Tag::None => "`None`",
            Tag::Verdict => "a verdict",
            Tag::Str => "a string",
            Tag::Bytes => "a bytes object",
            Tag::Tuple => "a tuple",
            Tag::List => "a list",
            Tag::Set => "a set",
            Tag::FrozenSet => "a frozenset",
            Tag::Dict => "a dict",
            Tag::Keys | Tag::Values | Tag::Items => "a view of a dict",
            Tag::Range => "a range",
            Tag::Iterator => "a generator",
            Tag::Gain | Tag::Again | Tag::Named | Tag::Split => "a move",
            Tag::Unbound => "nothing",
        }
    }
}

/// Consecutive cells of the heap. A slice of a tuple or a string is another run, with no copy.
///
/// ```text
///  63        32 31         0
/// |    len     |   start    |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub start: usize,
    pub len: usize,
}

impl Run {
    #[inline]
    pub(crate) fn from_word(word: i64) -> Self {
        Self { start: word as u32 as usize, len: (word >> 32) as usize }
    }

    #[inline]
    pub fn word(self) -> i64 {
        self.start as i64 | (self.len as i64) << 32
    }

    /// Shows `visit` these cells as a tuple, which it may move.
    pub(crate) fn visit(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        let mut tuple = Value::tuple(*self);
        visit(&mut tuple);
        *self = tuple.run();
    }

    /// The cells from `from` up to `to`, counted within this run.
    #[inline]
    pub fn part(self, from: usize, to: usize) -> Self {
        Self { start: self.start + from, len: to - from }
    }

    #[inline]
    pub fn cells(self) -> std::ops::Range<usize> {
        self.start..self.start + self.len
    }
}
