//! The structured IR that the interpreter, the native back end and the prover all read.
//!
//! It is Python with the sugar gone. Names are resolved, and defaults, keywords and captured
//! variables have become plain arguments. Comprehensions, `sum`, `any`, `min`, `map`, `zip` and
//! their like have become loops. Every operation means what it does in CPython, for operands of
//! any type, except that an int outside 64 bits is an error. Operands are evaluated left to right.
//! Types are inferred over this tree by the readers that gain from them, so they never cause a
//! refusal.

use std::cmp::Ordering;
use std::sync::Arc;

use winnable_core::{Place, Source};

use crate::runtime::Value;

/// A range of bytes in one of [`Program::sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

/// An index into [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// A local variable: an index into [`Function::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub usize);

/// Names a loop or a block, uniquely within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The rules file, then each expression compiled against it.
    pub sources: Vec<Source>,
    pub functions: Vec<Arc<Function>>,
    /// The names of the top-level variables, which are constant once the rules are loaded.
    pub globals: Vec<String>,
}

impl Program {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    pub fn place(&self, span: Span) -> Place {
        self.sources[span.source as usize].place(span.start as usize..span.end as usize)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub kind: FunctionKind,
    /// The first this many variables are the parameters. Every call passes exactly these.
    pub parameters: usize,
    /// The name of each variable; empty for a temporary.
    pub variables: Vec<String>,
    /// Falling off the end returns `None`.
    pub body: Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FunctionKind {
    #[default]
    Plain,
    /// A call runs nothing, and returns an iterator over what the body yields.
    Generator,
    /// Plain, but marked `@cache` at top level: [`crate::Machine::call`] remembers its results.
    Cached,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Assign(Var, Expr),
    /// `a, b, c = value`. The target at `star`, if any, takes a list of what is left over.
    Unpack {
        targets: Vec<Var>,
        star: Option<usize>,
        value: Expr,
    },
    /// Only in top-level code.
    SetGlobal(usize, Expr),
    Eval(Expr),
    If(Expr, Block, Block),
    /// `while True`.
    Loop(Label, Block),
    /// Opens its streams in order. Then each round takes the next item of each, in order, and the
    /// loop ends at the first that has none. So two streams are a `zip` or an `enumerate`. The body
    /// may assign a stream's variable, which does not disturb the stream.
    For(Label, Vec<(Var, Stream)>, Block),
    /// Runs once. It is here so that a `Break` can leave it.
    Labelled(Label, Block),
    /// Leaves the enclosing loop or block with this label, however far out.
    Break(Label),
    Continue(Label),
    Return(Expr),
    /// In `moves`, the value is the next position, inside any of [`Builtin::Gain`] and its kin.
    Yield(Expr),
    /// Raises an error, whose message is this string: a failed `assert`, or `min` of nothing.
    Fail(Expr),
}

/// What a `For` draws from. Its expressions are evaluated once, before the loop.
#[derive(Clone, Debug)]
pub enum Stream {
    /// `range(start, stop, step)`. A step of 0 is an error, at the `For`.
    Range(Box<[Expr; 3]>),
    /// Counts up by one from an int, without end.
    Count(Expr),
    /// The items of any iterable value.
    Each(Expr),
    /// The items of a sequence, last first.
    Reversed(Expr),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A literal. A string's characters and a tuple's items are in the constant part of the heap.
    Const(Value),
    /// A variable that is sure to have been assigned.
    Var(Var),
    /// A variable that may not have been, which is then an error.
    MaybeUnbound(Var),
    /// An index into [`crate::Rules::globals`].
    Global(usize),
    /// Only in an [`crate::Expression`]: something that is known about the position.
    Fact(Fact),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// The right side of `+=` and its kin: `Binary`, unless it changes a list, set or dict in place.
    InPlace(BinaryOp, Box<[Expr; 2]>),
    Compare(CompareOp, Box<[Expr; 2]>),
    /// Python's `and`, whose value is one of the operands.
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    /// The condition, the value if it holds, and the value if not.
    If(Box<[Expr; 3]>),
    Tuple(Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// The receiver, then the arguments.
    Method(Method, Vec<Expr>),
    /// Runs the statements, then evaluates the expression. They never return, yield or break out.
    Block(Block, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Wins,
    Loses,
    Draws,
    Grundy,
    Score,
    Plies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Plus,
    Invert,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    FloorDiv,
    Mod,
    Pow,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "//", "%", "**", "<<", ">>", "&", "|", "^"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    /// One side is `None`, a bool or a verdict, so this compares tags and words.
    Is,
    IsNot,
}

impl CompareOp {
    /// Whether two operands in this order satisfy it, if their order settles that.
    #[inline]
    pub fn holds(self, order: Ordering) -> Option<bool> {
        match self {
            Self::Eq => Some(order.is_eq()),
            Self::Ne => Some(order.is_ne()),
            Self::Lt => Some(order.is_lt()),
            Self::Le => Some(order.is_le()),
            Self::Gt => Some(order.is_gt()),
            Self::Ge => Some(order.is_ge()),
            Self::In | Self::NotIn | Self::Is | Self::IsNot => None,
        }
    }
}

/// Operations that [`crate::Machine::builtin`] carries out on evaluated arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// `gain(points, to)`.
    Gain,
    /// `again(to)`.
    Again,
    /// `named(label, to)`.
    Named,
    /// `split(*parts)`, with the parts as one tuple.
    Split,

    Abs,
    /// Of exactly two values, and the first if they are equal.
    Min,
    Max,
    /// Of exactly two ints.
    Gcd,
    Lcm,
    Isqrt,
    Factorial,
    Comb,
    Perm,
    /// `pow(base, exponent, modulus)`.
    PowMod,

    Len,
    /// `container[index]`.
    Index,
    /// `(sequence, start, stop, step)`, with `None` for those left out.
    Slice,
    /// `(container, index, value)`.
    SetItem,
    /// `(list, start, stop, step, iterable)`.
    SetSlice,
    DeleteItem,
    /// `(list, start, stop, step)`.
    DeleteSlice,

    /// A new list of the arguments.
    NewList,
    NewSet,
    /// A new dict, from a key and its value in turn.
    NewDict,
    /// The items of a temporary list that is never used again, as a tuple, with no copy.
    Freeze,
    /// `tuple(iterable)`.
    ToTuple,
    ToList,
    ToSet,
    ToFrozenSet,
    ToDict,
    ToBool,
    /// `int(value)` or `int(text, base)`.
    ToInt,
    ToStr,
    Repr,
    /// `format(value, specification)`.
    Format,
    Ord,
    Chr,
    /// `range(start, stop, step)` as a value.
    Range,
    /// `(value, mask)`: whether the bit of the value's [`crate::runtime::Tag`] is set in the mask.
    HasTag,

    /// Sorts in place: `(list, keys, reverse)`, where `keys` is a list as long, or `None`.
    Sort,
    /// `(sequence, value)`.
    BisectLeft,
    BisectRight,

    Iter,
    /// `next(iterator)` or `next(iterator, default)`.
    Next,
    /// `zip(*iterables)`, with the iterables as one tuple.
    Zip,
    /// `(iterables, repeat)`.
    Product,
    /// `(iterable, size)`.
    Combinations,
    CombinationsWithReplacement,
    /// `(iterable, size or None)`.
    Permutations,
}

macro_rules! methods {
    ($($variant:ident $name:literal $arguments:expr,)*) => {
        /// A method of a built-in type. What it does depends on the receiver, as in Python.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Method {
            $($variant,)*
        }

        impl Method {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// How many arguments it takes, besides the receiver.
            pub fn arguments(self) -> std::ops::RangeInclusive<usize> {
                match self {
                    $(Self::$variant => $arguments,)*
                }
            }
        }
    };
}

methods! {
    BitLength "bit_length" 0..=0,
    BitCount "bit_count" 0..=0,
    Count "count" 1..=3,
    Index "index" 1..=3,
    Append "append" 1..=1,
    Extend "extend" 1..=1,
    Insert "insert" 2..=2,
    Pop "pop" 0..=2,
    Remove "remove" 1..=1,
    Reverse "reverse" 0..=0,
    Clear "clear" 0..=0,
    Copy "copy" 0..=0,
    Add "add" 1..=1,
    Discard "discard" 1..=1,
    Update "update" 0..=usize::MAX,
    Union "union" 0..=usize::MAX,
    Intersection "intersection" 0..=usize::MAX,
    Difference "difference" 0..=usize::MAX,
    SymmetricDifference "symmetric_difference" 1..=1,
    IntersectionUpdate "intersection_update" 0..=usize::MAX,
    DifferenceUpdate "difference_update" 0..=usize::MAX,
    SymmetricDifferenceUpdate "symmetric_difference_update" 1..=1,
    IsSubset "issubset" 1..=1,
    IsSuperset "issuperset" 1..=1,
    IsDisjoint "isdisjoint" 1..=1,
    Get "get" 1..=2,
    SetDefault "setdefault" 1..=2,
    PopItem "popitem" 0..=0,
    Keys "keys" 0..=0,
    Values "values" 0..=0,
    Items "items" 0..=0,
    Join "join" 1..=1,
    Split "split" 0..=2,
    RightSplit "rsplit" 0..=2,
    SplitLines "splitlines" 0..=0,
    Partition "partition" 1..=1,
    RightPartition "rpartition" 1..=1,
    Replace "replace" 2..=3,
    Find "find" 1..=3,
    RightFind "rfind" 1..=3,
    RightIndex "rindex" 1..=3,
    StartsWith "startswith" 1..=3,
    EndsWith "endswith" 1..=3,
    RemovePrefix "removeprefix" 1..=1,
    RemoveSuffix "removesuffix" 1..=1,
    Strip "strip" 0..=1,
    LeftStrip "lstrip" 0..=1,
    RightStrip "rstrip" 0..=1,
    Upper "upper" 0..=0,
    Lower "lower" 0..=0,
    SwapCase "swapcase" 0..=0,
    IsDigit "isdigit" 0..=0,
    IsAlpha "isalpha" 0..=0,
    IsAlnum "isalnum" 0..=0,
    IsSpace "isspace" 0..=0,
    IsUpper "isupper" 0..=0,
    IsLower "islower" 0..=0,
    ZeroFill "zfill" 1..=1,
    LeftJustify "ljust" 1..=2,
    RightJustify "rjust" 1..=2,
    Center "center" 1..=2,
    Format "format" 0..=usize::MAX,
}
