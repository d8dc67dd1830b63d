//! The names that rules may use without defining them, and the way out for those they may not.

use std::ops::RangeInclusive;

use winnable_core::{Error, Result};

use super::Meaning;
use super::script::{self, Action, File};
use crate::Verdict;
use crate::ir::{BinaryOp, Builtin, CompareOp, RealFunction, UnaryOp};
use crate::runtime::Value;
use crate::syntax::{BYTES, ONLY_READ};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Known {
    Verdict(Verdict),
    Literal(Value),
    Text(&'static str),
    /// One operation, on from this many to that many arguments.
    Plain(Builtin, usize, usize),
    Operator(BinaryOp),
    Unary(UnaryOp),
    Comparison(CompareOp),
    /// An operation on two arguments, and the function of `library.py` for more.
    Bisect(Builtin, &'static str),
    /// A class of dict, by the operation that makes an empty one.
    Mapping(Builtin),
    /// The parser puts it around a set literal that is looped over.
    OnlyRead,
    /// `bin`, `oct` or `hex`, as its format.
    Radix(&'static str),
    Selections(Builtin),
    /// Defined in `library.py`.
    Python(&'static str),
    /// Only a script may use it.
    Script(Action),
    All,
    Any,
    Bool,
    Chain,
    CmpToKey,
    Count,
    Deque,
    Dict,
    DivMod,
    Enumerate,
    Filter,
    Float,
    Format,
    FrozenSet,
    Gcd,
    Hypot,
    Int,
    IsInstance,
    ItemGetter,
    Lcm,
    List,
    Map,
    Max,
    Min,
    Next,
    Partial,
    Perm,
    Pow,
    Prod,
    Product,
    Range,
    Reduce,
    Reversed,

    Round,
    Set,
    Sorted,
    Split,
    Str,
    Sum,
    Tuple,
    Xor,
    Zip,
}

impl Known {
    pub fn is_class(self) -> bool {
        use Known::*;
        matches!(
            self,
            Int | Float | Str | Tuple | List | Set | FrozenSet | Dict | Deque | Mapping(_)
        )
    }

    /// How many positional arguments it takes, and which keywords.
    pub fn arguments(self) -> (RangeInclusive<usize>, &'static [&'static str]) {
        use Known::*;
        const ANY: usize = usize::MAX;
        match self {
            Plain(_, least, most) => (least..=most, &[]),
            Radix(_) | Unary(_) | OnlyRead | All | Any | Reversed | Xor => (1..=1, &[]),
            Operator(_) | Comparison(_) | Bisect(..) | DivMod | Filter | IsInstance => (2..=2, &[]),
            Bool | Dict | Float | FrozenSet | List | Set | Str | Tuple => (0..=1, &[]),
            Format | Next | Perm => (1..=2, &[]),
            Reduce => (2..=3, &[]),
            Pow => (2..=3, &["mod"]),
            Round => (1..=2, &["ndigits"]),
            Deque => (0..=2, &["iterable", "maxlen"]),
            Range => (1..=3, &[]),
            Map => (2..=ANY, &[]),
            Verdict(_) | Literal(_) | Text(_) | Gcd | Hypot | Lcm | Split | ItemGetter
            | Partial | CmpToKey => (0..=ANY, &[]),
            Zip => (0..=ANY, &["strict"]),
            Int => (0..=2, &["base"]),
            Enumerate | Prod | Sum => (1..=2, &["start"]),
            Max | Min => (1..=ANY, &["key", "default"]),
            Product => (0..=ANY, &["repeat"]),
            Selections(_) => (1..=2, &["r"]),
            Sorted => (1..=1, &["key", "reverse"]),
            // Their own signatures are checked when they are called.
            Python(_) | Script(_) | Mapping(_) | Chain | Count => (0..=ANY, &["start", "step"]),
        }
    }
}

type Names = &'static [(&'static str, Known)];

const WINNABLE: Names = &[
    ("WIN", Known::Verdict(Verdict::Win)),
    ("LOSS", Known::Verdict(Verdict::Loss)),
    ("DRAW", Known::Verdict(Verdict::Draw)),
    ("FIRST_WINS", Known::Verdict(Verdict::FirstWins)),
    ("SECOND_WINS", Known::Verdict(Verdict::SecondWins)),
    ("again", Known::Plain(Builtin::Again, 1, 1)),
    ("gain", Known::Plain(Builtin::Gain, 2, 2)),
    ("gcd", Known::Gcd),
    ("isqrt", Known::Plain(Builtin::Isqrt, 1, 1)),
    ("named", Known::Plain(Builtin::Named, 2, 2)),
    ("split", Known::Split),
    ("xor", Known::Xor),
];

const BUILT_INS: Names = &[
    ("abs", Known::Plain(Builtin::Abs, 1, 1)),
    ("all", Known::All),
    ("any", Known::Any),
    ("bin", Known::Radix("#b")),
    ("bool", Known::Bool),
    ("chr", Known::Plain(Builtin::Chr, 1, 1)),
    ("dict", Known::Dict),
    ("divmod", Known::DivMod),
    ("enumerate", Known::Enumerate),
    ("filter", Known::Filter),
    ("float", Known::Float),
    ("format", Known::Format),
    ("frozenset", Known::FrozenSet),
    ("hex", Known::Radix("#x")),
    ("int", Known::Int),
    ("isinstance", Known::IsInstance),
    ("iter", Known::Plain(Builtin::Iter, 1, 1)),
    ("len", Known::Plain(Builtin::Len, 1, 1)),
    ("list", Known::List),
    ("map", Known::Map),
    ("max", Known::Max),
    ("min", Known::Min),
    ("next", Known::Next),
    ("oct", Known::Radix("#o")),
    ("ord", Known::Plain(Builtin::Ord, 1, 1)),
    ("pow", Known::Pow),
    ("range", Known::Range),
    ("repr", Known::Plain(Builtin::Repr, 1, 1)),
    ("reversed", Known::Reversed),
    ("round", Known::Round),
    ("set", Known::Set),
    ("sorted", Known::Sorted),
    ("str", Known::Str),
    ("sum", Known::Sum),
    ("tuple", Known::Tuple),
    ("zip", Known::Zip),
];

const fn real(function: RealFunction, least: usize, most: usize) -> Known {
    Known::Plain(Builtin::Real(function), least, most)
}

const MATH: Names = &[
    ("acos", real(RealFunction::Acos, 1, 1)),
    ("asin", real(RealFunction::Asin, 1, 1)),
    ("atan", real(RealFunction::Atan, 1, 1)),
    ("atan2", real(RealFunction::Atan2, 2, 2)),
    ("ceil", Known::Plain(Builtin::Ceil, 1, 1)),
    ("comb", Known::Plain(Builtin::Comb, 2, 2)),
    ("copysign", real(RealFunction::CopySign, 2, 2)),
    ("cos", real(RealFunction::Cos, 1, 1)),
    ("dist", Known::Python("dist")),
    ("e", Known::Literal(Value::float(std::f64::consts::E))),
    ("exp", real(RealFunction::Exp, 1, 1)),
    ("fabs", real(RealFunction::Fabs, 1, 1)),
    ("factorial", Known::Plain(Builtin::Factorial, 1, 1)),
    ("floor", Known::Plain(Builtin::Floor, 1, 1)),
    ("fmod", real(RealFunction::Fmod, 2, 2)),
    ("gcd", Known::Gcd),
    ("hypot", Known::Hypot),
    ("inf", Known::Literal(Value::float(f64::INFINITY))),
    ("isclose", Known::Python("isclose")),
    ("isfinite", Known::Python("isfinite")),
    ("isinf", Known::Python("isinf")),
    ("isqrt", Known::Plain(Builtin::Isqrt, 1, 1)),
    ("lcm", Known::Lcm),
    ("log", real(RealFunction::Log, 1, 2)),
    ("log10", real(RealFunction::Log10, 1, 1)),
    ("log2", real(RealFunction::Log2, 1, 1)),
    ("perm", Known::Perm),
    ("pi", Known::Literal(Value::float(std::f64::consts::PI))),
    ("pow", real(RealFunction::Pow, 2, 2)),
    ("prod", Known::Prod),
    ("sin", real(RealFunction::Sin, 1, 1)),
    ("sqrt", real(RealFunction::Sqrt, 1, 1)),
    ("tan", real(RealFunction::Tan, 1, 1)),
    ("tau", Known::Literal(Value::float(std::f64::consts::TAU))),
    ("trunc", Known::Plain(Builtin::ToInt, 1, 1)),
];

const ITERTOOLS: Names = &[
    ("accumulate", Known::Python("accumulate")),
    ("chain", Known::Chain),
    ("combinations", Known::Selections(Builtin::Combinations)),
    ("combinations_with_replacement", Known::Selections(Builtin::CombinationsWithReplacement)),
    ("compress", Known::Python("compress")),
    ("count", Known::Count),
    ("cycle", Known::Python("cycle")),
    ("dropwhile", Known::Python("dropwhile")),
    ("filterfalse", Known::Python("filterfalse")),
    ("groupby", Known::Python("groupby")),
    ("islice", Known::Python("islice")),
    ("pairwise", Known::Python("pairwise")),
    ("permutations", Known::Selections(Builtin::Permutations)),
    ("product", Known::Product),
    ("repeat", Known::Python("repeat")),
    ("starmap", Known::Python("starmap")),
    ("takewhile", Known::Python("takewhile")),
    ("zip_longest", Known::Python("zip_longest")),
];

const OPERATOR: Names = &[
    ("add", Known::Operator(BinaryOp::Add)),
    ("and_", Known::Operator(BinaryOp::BitAnd)),
    ("eq", Known::Comparison(CompareOp::Eq)),
    ("floordiv", Known::Operator(BinaryOp::FloorDiv)),
    ("ge", Known::Comparison(CompareOp::Ge)),
    ("getitem", Known::Plain(Builtin::Index, 2, 2)),
    ("gt", Known::Comparison(CompareOp::Gt)),
    ("invert", Known::Unary(UnaryOp::Invert)),
    ("itemgetter", Known::ItemGetter),
    ("le", Known::Comparison(CompareOp::Le)),
    ("lshift", Known::Operator(BinaryOp::Shl)),
    ("lt", Known::Comparison(CompareOp::Lt)),
    ("mod", Known::Operator(BinaryOp::Mod)),
    ("mul", Known::Operator(BinaryOp::Mul)),
    ("ne", Known::Comparison(CompareOp::Ne)),
    ("neg", Known::Unary(UnaryOp::Negate)),
    ("not_", Known::Unary(UnaryOp::Not)),
    ("or_", Known::Operator(BinaryOp::BitOr)),
    ("pow", Known::Operator(BinaryOp::Pow)),
    ("rshift", Known::Operator(BinaryOp::Shr)),
    ("sub", Known::Operator(BinaryOp::Sub)),
    ("truediv", Known::Operator(BinaryOp::Div)),
    ("xor", Known::Operator(BinaryOp::BitXor)),
];

const FUNCTOOLS: Names =
    &[("cmp_to_key", Known::CmpToKey), ("partial", Known::Partial), ("reduce", Known::Reduce)];

const BISECT: Names = &[
    ("bisect", Known::Bisect(Builtin::BisectRight, "bisect_right")),
    ("bisect_left", Known::Bisect(Builtin::BisectLeft, "bisect_left")),
    ("bisect_right", Known::Bisect(Builtin::BisectRight, "bisect_right")),
    ("insort", Known::Python("insort_right")),
    ("insort_left", Known::Python("insort_left")),
    ("insort_right", Known::Python("insort_right")),
];

const COLLECTIONS: Names = &[
    ("Counter", Known::Mapping(Builtin::NewCounter)),
    ("OrderedDict", Known::Mapping(Builtin::NewOrderedDict)),
    ("defaultdict", Known::Mapping(Builtin::NewDefaultDict)),
    ("deque", Known::Deque),
];

const HEAPQ: Names = &[
    ("heapify", Known::Python("heapify")),
    ("heappop", Known::Python("heappop")),
    ("heappush", Known::Python("heappush")),
    ("heappushpop", Known::Python("heappushpop")),
    ("heapreplace", Known::Python("heapreplace")),
    ("merge", Known::Python("merge")),
    ("nlargest", Known::Python("nlargest")),
    ("nsmallest", Known::Python("nsmallest")),
];

const STRING: Names = &[
    ("ascii_letters", Known::Text("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")),
    ("ascii_lowercase", Known::Text("abcdefghijklmnopqrstuvwxyz")),
    ("ascii_uppercase", Known::Text("ABCDEFGHIJKLMNOPQRSTUVWXYZ")),
    ("digits", Known::Text("0123456789")),
    ("hexdigits", Known::Text("0123456789abcdefABCDEF")),
    ("octdigits", Known::Text("01234567")),
    ("punctuation", Known::Text("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")),
    ("whitespace", Known::Text(" \t\n\r\x0b\x0c")),
];

const COPY: Names = &[
    ("copy", Known::Plain(Builtin::ShallowCopy, 1, 1)),
    ("deepcopy", Known::Plain(Builtin::DeepCopy, 1, 1)),
];

const RANDOM: Names = &[
    ("choice", Known::Script(Action::Random("choice"))),
    ("choices", Known::Script(Action::Random("choices"))),
    ("getrandbits", Known::Script(Action::Random("getrandbits"))),
    ("randint", Known::Script(Action::Random("randint"))),
    ("random", Known::Script(Action::Random("random"))),
    ("randrange", Known::Script(Action::Random("randrange"))),
    ("sample", Known::Script(Action::Random("sample"))),
    ("shuffle", Known::Script(Action::Random("shuffle"))),
    ("uniform", Known::Script(Action::Random("uniform"))),
    ("seed", Known::Script(Action::Seed)),
];

const SYS: Names = &[
    ("exit", Known::Script(Action::Exit)),
    ("stdin", Known::Script(Action::File(File::Input { is_binary: false }))),
    ("stdout", Known::Script(Action::File(File::Output { is_binary: false }))),
    ("stderr", Known::Script(Action::File(File::Errors))),
    ("maxsize", Known::Literal(Value::int(i64::MAX))),
    ("setrecursionlimit", Known::Plain(Builtin::SetRecursionLimit, 1, 1)),
];

const MODULES: &[Module] = &[
    Module { name: "winnable", members: WINNABLE },
    Module { name: "math", members: MATH },
    Module { name: "itertools", members: ITERTOOLS },
    Module { name: "functools", members: FUNCTOOLS },
    Module { name: "bisect", members: BISECT },
    Module { name: "collections", members: COLLECTIONS },
    Module { name: "heapq", members: HEAPQ },
    Module { name: "operator", members: OPERATOR },
    Module { name: "string", members: STRING },
    Module { name: "copy", members: COPY },
    Module { name: "sys", members: SYS },
    Module { name: "random", members: RANDOM },
];

/// Whether a member's name says what it is, with no module before it.
fn stands_alone(module: &Module, member: &str) -> bool {
    !matches!(module.name, "operator" | "string" | "random")
        && !matches!(member, "e" | "copy" | "merge" | "exit")
}

/// Modules whose names serve only in annotations, which are not evaluated.
const ANNOTATION_MODULES: [&str; 3] = ["typing", "collections.abc", "__future__"];

pub(super) const NO_INPUT: &str = "rules cannot read: read in `def main():` and pass values to \
    `wins(…)`, or give them on the command line, with `NAME=@file` for long ones";

pub(super) const NO_QUESTIONS: &str =
    "only `main` and `generate` ask about positions, with the helpers that they alone call";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Module {
    name: &'static str,
    members: Names,
}

impl Module {
    pub fn named(name: &str) -> Result<Self> {
        let for_annotations = ANNOTATION_MODULES.map(|name| Self { name, members: &[] });
        MODULES
            .iter()
            .chain(&for_annotations)
            .copied()
            .find(|module| module.name == name)
            .ok_or_else(|| {
                let help = format!(
                    "the modules are {}",
                    MODULES.iter().map(|module| module.name).collect::<Vec<_>>().join(", ")
                );
                Error::input(format!("rules cannot import `{name}`")).with_help(help)
            })
    }

    pub fn members(self) -> impl Iterator<Item = (&'static str, Meaning)> {
        self.members.iter().map(|&(name, known)| (name, Meaning::Known(known)))
    }

    pub fn member(self, name: &str) -> Result<Meaning> {
        if let Some((_, meaning)) = self.members().find(|&(member, _)| member == name) {
            return Ok(meaning);
        }
        if let Some((file, member)) = name.rsplit_once('.')
            && let Meaning::Known(Known::Script(Action::File(file))) = self.member(file)?
        {
            return file.member(member);
        }
        match (self.name, name) {
            ("winnable", _) if let Some(meaning) = script::built_in(name) => Ok(meaning),
            (module, _) if ANNOTATION_MODULES.contains(&module) => {
                Ok(Meaning::Unusable("it serves only in annotations"))
            }
            ("functools", "cache" | "lru_cache") => {
                Ok(Meaning::Unusable("put it above a `def`, as a decorator"))
            }
            ("collections", "namedtuple") => {
                Ok(Meaning::Unusable("use a plain tuple, and unpack it"))
            }
            ("sys", "argv") => Ok(Meaning::Unusable(NO_INPUT)),
            _ => {
                let error =
                    Error::input(format!("rules cannot import `{name}` from `{}`", self.name));
                Err(error.suggest(name, self.members.iter().map(|&(member, _)| member)))
            }
        }
    }
}

/// A name with `%` before it is the built-in, whatever the user has called by that name.
pub(super) fn built_in(name: &str) -> Option<Meaning> {
    match name {
        ONLY_READ => return Some(Meaning::Known(Known::OnlyRead)),
        BYTES => return Some(Meaning::Known(Known::Script(Action::Bytes))),
        "%deque" => return Some(Meaning::Known(Known::Deque)),
        _ => {}
    }
    let name = name.strip_prefix('%').unwrap_or(name);
    BUILT_INS
        .iter()
        .chain(WINNABLE)
        .find(|&&(known, _)| known == name)
        .map(|&(_, known)| Meaning::Known(known))
}

pub(super) fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_INS.iter().chain(WINNABLE).map(|&(name, _)| name)
}

pub(super) const FORMULA_HELPERS: [&str; 5] =
    ["divisors", "is_fibonacci", "is_prime", "prime_factors", "zeckendorf"];

/// What an expression may use without importing it, and the helpers that formulas are written with.
pub(super) fn in_expressions() -> impl Iterator<Item = (&'static str, Meaning)> {
    importable().chain(FORMULA_HELPERS.map(|name| (name, Meaning::Known(Known::Python(name)))))
}

/// Each module, and each member that hides no built-in.
pub(super) fn importable() -> impl Iterator<Item = (&'static str, Meaning)> {
    let members = MODULES
        .iter()
        .flat_map(|module| module.members().filter(|(name, _)| stands_alone(module, name)));
    let modules = MODULES.iter().map(|&module| (module.name, Meaning::Module(module)));
    members.filter(|(name, _)| built_in(name).is_none()).chain(modules)
}

/// What to do about a name that is not defined.
pub(super) fn way_out(name: &str) -> Option<String> {
    let help = match name {
        "turn" => {
            "make `turn` the first parameter of `moves` or `result`, and pass it on to helpers"
        }
        "print" => {
            "rules cannot print: `--moves` and `--explain` show the moves, and `assert` takes a message"
        }
        "input" | "open" => NO_INPUT,
        "wins" | "loses" | "winning_moves" => NO_QUESTIONS,
        "type" => "use `isinstance`",
        "true" | "false" => "Python spells them `True` and `False`",
        _ => {
            let has = |module: &&Module| {
                module.name == name
                    || module.members.iter().any(|&(member, _)| {
                        member == name
                            && (stands_alone(module, name)
                                || name.contains('_')
                                || module.name == "random")
                    })
            };
            let module = MODULES.iter().find(has)?.name;
            return Some(if module == name {
                format!("add `import {name}`")
            } else {
                format!("add `from {module} import {name}`")
            });
        }
    };
    Some(help.into())
}
