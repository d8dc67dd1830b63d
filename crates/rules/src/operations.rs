//! Python's operators and methods, which the IR names and the runtime carries out.

use std::cmp::Ordering;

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
    /// `/`.
    Div,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "//", "%", "**", "<<", ">>", "&", "|", "^", "/"][self as usize]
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

/// A function of `math` that gives a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RealFunction {
    Sqrt,
    Exp,
    /// With a base or without.
    Log,
    Log2,
    Log10,
    Fabs,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    CopySign,
    Fmod,
    Pow,
    /// Of the sides as one tuple.
    Hypot,
}

macro_rules! methods {
    ($($variant:ident $name:literal $arguments:expr,)*) => {
        /// A method of a built-in type. What it does depends on the receiver, as in Python.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum PythonMethod {
            $($variant,)*
        }

        impl PythonMethod {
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
    IsInteger "is_integer" 0..=0,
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
    AppendLeft "appendleft" 1..=1,
    ExtendLeft "extendleft" 1..=1,
    PopLeft "popleft" 0..=0,
    Rotate "rotate" 0..=1,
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
    PopItem "popitem" 0..=1,
    MoveToEnd "move_to_end" 1..=2,
    Subtract "subtract" 0..=1,
    Keys "keys" 0..=0,
    Values "values" 0..=0,
    Items "items" 0..=0,
    Join "join" 1..=1,
    Split "split" 0..=2,
    RightSplit "rsplit" 0..=2,
    SplitLines "splitlines" 0..=1,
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
    IsDecimal "isdecimal" 0..=0,
    IsNumeric "isnumeric" 0..=0,
    IsAscii "isascii" 0..=0,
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
    // The positional fields may follow the dict, for a `format` with keywords.
    FormatMap "format_map" 1..=usize::MAX,
}
