//! A C++ expression, with what must be known to use it rightly.

use super::types::Type;

/// How loosely an expression binds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Atom,
    Unary,
    Product,
    Sum,
    /// All are bracketed inside one another.
    Bits,
    Comparison,
    And,
    Or,
    Choice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Storage {
    /// A new value that depends on nothing.
    Constant,
    /// A new value.
    #[default]
    Fresh,
    /// A new value in a variable that the translation made up.
    Temporary,
    /// A place that keeps its value for as long as it is in scope.
    Fixed,
    /// A place that keeps its value throughout the present statement.
    Steady,
    /// A place that may change or vanish.
    Volatile,
}

/// It must be evaluated after the lines written for it, and before any other effect.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    /// For a shared container, the container itself.
    pub text: String,
    pub ty: Type,
    pub level: Level,
    pub storage: Storage,
    /// The `Shared` that holds it.
    pub handle: Option<String>,
    /// Whether it may be evaluated any number of times, at no cost.
    pub is_simple: bool,
    /// Whether its C++ type only converts to that of `ty`, as `1` does to `Int`.
    pub is_loose: bool,
    /// Whether it is a number that stands for a bool, which serves only where C++ tests it.
    pub is_number_test: bool,
    /// Whether it is the variable of a loop that the translation wrote.
    pub is_item: bool,
    /// Whether it is a variable that only this function sees.
    pub is_own: bool,
    /// Whether it is a top-level variable, or inside one.
    pub is_global: bool,
    /// The same int, with its products in 128 bits.
    pub wide: Option<(String, Level)>,
    /// The items of a tuple that is written out.
    pub parts: Option<Vec<Code>>,
    pub int: Option<i64>,
    pub string: Option<String>,
    /// For an iterator whose items were all made at once: where something that they read changes.
    pub stale_from: Option<u32>,
}

impl Code {
    pub fn new(text: impl Into<String>, ty: Type) -> Self {
        Self { text: text.into(), ty, ..Self::default() }
    }

    pub fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub fn constant(text: impl Into<String>, ty: Type) -> Self {
        Self { storage: Storage::Constant, is_simple: true, ..Self::new(text, ty) }
    }

    pub fn none() -> Self {
        Self::constant("None", Type::None)
    }

    pub fn bool(truth: bool) -> Self {
        Self { int: Some(truth.into()), ..Self::constant(truth.to_string(), Type::Bool) }
    }

    pub fn int(int: i64) -> Self {
        let text = if int == i64::MIN { format!("({} - 1)", int + 1) } else { int.to_string() };
        let level = if int < 0 { Level::Unary } else { Level::Atom };
        Self { int: Some(int), is_loose: true, level, ..Self::constant(text, Type::Int) }
    }

    /// A string literal, as a `string` even if it has one character.
    pub fn string(string: &str) -> Self {
        let ty = if string.is_ascii() { Type::Str } else { Type::Text };
        let literal = format!("\"{}\"", escaped(string, b'"'));
        let is_loose = !string.contains('\0');
        let text = if is_loose { literal } else { format!("string({literal}, {})", string.len()) };
        Self { string: Some(string.into()), is_loose, ..Self::constant(text, ty) }
    }

    pub fn char(string: &str) -> Self {
        let text = format!("'{}'", escaped(string, b'\''));
        Self { string: Some(string.into()), ..Self::constant(text, Type::Char) }
    }

    /// The variable that holds it.
    pub fn name(&self) -> String {
        self.handle.clone().unwrap_or_else(|| self.text.clone())
    }

    pub fn is_new(&self) -> bool {
        matches!(self.storage, Storage::Constant | Storage::Fresh | Storage::Temporary)
    }

    /// Its text, bracketed if it binds more loosely than `level`.
    pub fn within(&self, level: Level) -> String {
        bracketed(&self.text, self.level, level)
    }

    /// One of its C++ members, with the arguments.
    pub fn member(&self, member: &str) -> String {
        match &self.handle {
            Some(handle) => format!("{handle}->{member}"),
            None => format!("{}.{member}", self.within(Level::Atom)),
        }
    }

    pub fn negated(&self) -> Self {
        match (self.int, self.text.strip_prefix('!')) {
            (Some(int), _) => Self::bool(int == 0),
            (_, Some(rest)) if self.level == Level::Unary && rest.ends_with("empty()") => {
                Self::new(rest, Type::Bool).at(Level::Unary)
            }
            _ => Self::new(format!("!{}", self.within(Level::Unary)), Type::Bool).at(Level::Unary),
        }
    }
}

pub(super) fn bracketed(text: &str, own: Level, level: Level) -> String {
    if own > level { format!("({text})") } else { text.into() }
}

/// Only ASCII, with no trigraph.
fn escaped(string: &str, quote: u8) -> String {
    let mut text = String::new();
    for byte in string.bytes() {
        match byte {
            b'\n' => text += "\\n",
            b'\t' => text += "\\t",
            b'?' if text.ends_with('?') => text += "\\?",
            _ if byte == quote || byte == b'\\' => text.extend(['\\', byte.into()]),
            b' '..=b'~' => text.push(byte.into()),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text
}
