//! One word of a command line: a range, a constant expression, `@file` or a bare string.

use std::collections::HashMap;
use std::path::Path;

use winnable_core::text::{self, normalize, normalize_char};
use winnable_core::{Budget, Error, Result, Source};
use winnable_rules::{Container, Datum, Kind, Type, Verdict, constant_expression};

use super::list::{self, Listed};
use super::{Given, Item, Setting, typos};
use crate::number;

const LARGEST_FILE: u64 = 16 << 20;

/// Tells `+` and `name=text` from a value given by its place.
pub(super) fn split(word: &str) -> Item {
    if normalize(word).trim() == "+" {
        return Item::Plus;
    }
    let named = word.split_once(['=', '＝']).and_then(|(name, text)| {
        let name = normalize(name).trim().to_owned();
        (is_name(&name) && !text.starts_with('=')).then_some((Some(name), text))
    });
    let (name, text) = named.unwrap_or((None, word.trim_start()));
    Item::Given { name, given: Given::Text(text.into()) }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// The name that a word is read for.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub name: &'a str,
    pub expected: &'a Type,
    pub constant: bool,
    pub rules: &'a Source,
    pub budget: &'a Budget,
}

impl Target<'_> {
    pub fn read(&self, typed: &str) -> Result<Setting> {
        let plain = normalize(typed);
        let plain = plain.trim();
        if plain.len() > 1 && plain.starts_with('@') {
            let path = typed.split_once(['@', '＠']).map_or("", |(_, path)| path);
            let source = text::read_file(Path::new(path), LARGEST_FILE)?;
            return self.file(&source).map(Setting::Fixed);
        }
        let source = Source::new(&format!("<{}>", self.name), typed);
        if let Some(strings) = self.known_strings(&source)? {
            return Ok(Setting::Fixed(strings));
        }
        if self.expected.kind() != Kind::Str
            && let Some(range) = self.range(plain)?
        {
            return Ok(range);
        }
        self.value(&source, false).map(Setting::Fixed)
    }

    fn is_list(&self) -> bool {
        self.expected.kind() == Kind::Sequence
    }

    fn file(&self, source: &Source) -> Result<Datum> {
        let trimmed = source.text().trim();
        let _memory = self.budget.reserve(2 * trimmed.len() as u64, "the text of the file")?;
        if trimmed.is_empty() {
            return Err(Error::input(format!("{} is empty", source.name())));
        } else if let Some(strings) = self.known_strings(source)? {
            return Ok(strings);
        } else if self.expected.kind() == Kind::Str {
            return self.value(&Source::new(source.name(), trimmed), true);
        }
        self.refuse_digit_rows(source)?;
        self.value(source, true)
    }

    fn range(&self, text: &str) -> Result<Option<Setting>> {
        let Some((low, high)) = text.split_once("..").filter(|_| !text.contains(QUOTES)) else {
            return Ok(None);
        };
        match (self.end(low)?, self.end(high)?) {
            (Some(low), Some(high)) => Ok(Some(Setting::Range(low..=high))),
            (None, None) => Ok(None),
            _ if self.is_list() => Ok(None),
            _ => Err(Error::input(format!("`{text}` is not a range between two ints"))
                .with_help(format!("give both ends, as in {}=1..100", self.name))),
        }
    }

    fn end(&self, text: &str) -> Result<Option<i64>> {
        let source = Source::new(&format!("<{}>", self.name), text);
        match (Self { expected: &Type::Unknown, ..*self }).value(&source, false) {
            Ok(Datum::Int(int)) => Ok(Some(int)),
            Ok(Datum::Big(_)) => Err(Error::input(format!("a range cannot reach {text:.40}"))
                .note("its ends must fit in 64 bits")),
            Err(error) if error.is_limit() || looks_numeric(text) => Err(error),
            _ => Ok(None),
        }
    }

    fn value(&self, source: &Source, is_file: bool) -> Result<Datum> {
        let plain = normalize(source.text());
        let plain = plain.trim();
        match self.expected {
            Type::Str(text) if text.may_be_none && plain == "None" => return Ok(Datum::None),
            Type::Str(_) if !plain.contains(QUOTES) => return self.unquoted(source),
            Type::Str(_) => return self.python(source, plain, None),
            _ if self.is_list() && ["", "{}"].contains(&plain) => {
                return Ok(Datum::Tuple(Vec::new()));
            }
            _ if plain.is_empty() => {
                return Err(Error::input(format!("no value is given for `{}`", self.name)));
            }
            _ if is_name(plain) => return self.word(source, plain),
            _ if self.is_list() && !is_file && plain.bytes().all(|byte| byte.is_ascii_digit()) => {
                return self.digits(plain);
            }
            _ => {}
        }
        let may_be_python = *self.expected == Type::Number || plain.contains(['\'', '*']);
        let value = match list::read(source, self.budget)? {
            Listed::Rows(mut rows) if rows.numbers.len() == 1 && !self.is_list() => {
                rows.numbers.remove(0)
            }
            Listed::Rows(_) if matches!(self.expected, Type::Number | Type::Bool) => {
                return Err(self.several_numbers(plain));
            }
            Listed::Rows(rows) => rows.arranged(self.expected.item(), source.name())?,
            Listed::Value(value) => value,
            Listed::Faulty(error) if is_file && !may_be_python => return Err(error),
            Listed::Faulty(error) => self.python(source, plain, Some(error))?,
            Listed::Other => self.python(source, plain, None)?,
        };
        let is_one_item =
            self.is_list() && matches!(value, Datum::Int(_) | Datum::Big(_) | Datum::Float(_));
        Ok(if is_one_item { Datum::Tuple(vec![value]) } else { value })
    }

    /// Text that could be a Python name.
    fn word(&self, source: &Source, word: &str) -> Result<Datum> {
        let is_any = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
        let is_flag = matches!(self.expected, Type::Bool | Type::Number);
        let is_verdict = |verdict: &Verdict| match self.expected {
            Type::Verdict => is_any(&[verdict.name()]),
            _ => verdict.name() == word,
        };
        // As strings, all of these would be true.
        if is_any(&["true"]) || is_flag && is_any(&["yes", "on"]) {
            Ok(Datum::Bool(true))
        } else if is_any(&["false"]) || is_flag && is_any(&["no", "off"]) {
            Ok(Datum::Bool(false))
        } else if word == "None" {
            Ok(Datum::None)
        } else if let Some(verdict) = Verdict::ALL.into_iter().find(is_verdict) {
            Ok(Datum::Verdict(verdict))
        } else if *self.expected == Type::Number {
            self.python(source, word, None)
        } else {
            self.unquoted(source)
        }
    }

    /// An expression, or else a bare string. `fault` says why it is no list of ints.
    fn python(&self, source: &Source, plain: &str, fault: Option<Error>) -> Result<Datum> {
        if !plain.contains(QUOTES) {
            typos::refuse(plain, self.is_list())?;
        }
        if let Ok(int) = number::arithmetic(plain) {
            return Ok(int.into());
        }
        // The text as typed comes first, so that full-width characters inside quotes are kept.
        let evaluate = |text| constant_expression(Source::new(source.name(), text), self.budget);
        let value = match evaluate(source.text().trim()) {
            Err(error) if !error.is_limit() && !source.text().is_ascii() => evaluate(plain),
            value => value,
        };
        match (value, fault) {
            (Err(error), _) if error.is_limit() => Err(error),
            (Err(_), Some(fault)) => Err(fault),
            (Err(error), None) => match self.strings_in_brackets(source)? {
                Some(strings) => Ok(strings),
                None if self.is_meant_as_code(plain) => Err(error),
                None => self.unquoted(source),
            },
            (value, _) => value,
        }
    }

    /// Whether text that is no expression is more likely a faulty one than a bare string.
    fn is_meant_as_code(&self, text: &str) -> bool {
        let list = text.contains(',') || text.starts_with(['(', '[', '{']);
        let numbers = text.contains(|c: char| c.is_ascii_digit());
        text.starts_with(QUOTES)
            || match self.expected.kind() {
                Kind::Str => false,
                Kind::Sequence => list && numbers,
                Kind::Unknown => (list && numbers) || looks_numeric(text),
            }
    }

    fn several_numbers(&self, text: &str) -> Error {
        if number::is_grouped(text, ',') {
            return list::thousands(text);
        }
        let name = self.name;
        Error::input(format!("the rules use `{name}` as one number, but its value is one tuple of several"))
            .with_help(format!("for several values, give `table` a range such as {name}=1..3; for a tuple, write brackets"))
    }

    /// `heaps=5` is a tuple of one, and `s=0110` a string, but `s=110` could be either.
    fn digits(&self, digits: &str) -> Result<Datum> {
        let (name, is_padded) = (self.name, digits.len() > 1 && digits.starts_with('0'));
        match number::literal(digits) {
            Ok(int) if !is_padded && (digits.len() == 1 || self.constant) => {
                Ok(Datum::Tuple(vec![int.into()]))
            }
            _ if is_padded && self.may_be_string() => Ok(Datum::Str(digits.into())),
            _ => Err(Error::input(format!(
                "the rules use `{name}` as a sequence, and {digits:.40} could be a tuple or a string"
            ))
            .with_help(format!(
                "write {name}=[{digits:.40}] for one item, commas between several, or \"{name}='{digits:.40}'\""
            ))),
        }
    }

    /// Whether the rules could be using it as a string.
    pub fn may_be_string(&self) -> bool {
        match self.expected {
            Type::Collection(container, item) => {
                *container == Container::Unknown && **item != Type::Number
            }
            other => matches!(other, Type::Unknown | Type::Str(_)),
        }
    }

    /// A full-width character is taken for ASCII, unless the rules themselves mention it.
    pub fn bare(&self, text: &str) -> Datum {
        let rules = self.rules.text();
        let mut mentioned = HashMap::new();
        let read = |c: char| match normalize_char(c) {
            plain
                if plain != Some(c)
                    && !*mentioned.entry(c).or_insert_with(|| rules.contains(c)) =>
            {
                plain
            }
            _ => Some(c),
        };
        Datum::Str(text.chars().filter_map(read).collect())
    }
}

const QUOTES: [char; 2] = ['\'', '"'];

pub(super) fn looks_numeric(text: &str) -> bool {
    text.trim_start_matches([' ', '-', '+', '(']).starts_with(|c: char| c.is_ascii_digit())
}
