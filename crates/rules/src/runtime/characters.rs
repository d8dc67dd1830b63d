//! Python's classes of characters.
//!
//! Rust's letters and numbers include Python's, but are wider. So a character that is neither in
//! Rust is neither in Python, those of the common scripts are listed, and the rest are refused.

use winnable_core::{Error, Result};

use crate::operations::PythonMethod;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    /// A letter that may stand for a number too.
    Ideograph,
    Decimal(u8),
    /// A digit that is no part of a decimal number, such as `²`.
    Digit,
    Other,
}

fn class(c: char) -> Result<Class> {
    let decimal = |zero: char| Class::Decimal((c as u32 - zero as u32) as u8);
    Ok(match c {
        '0'..='9' => decimal('0'),
        '０'..='９' => decimal('０'),
        '٠'..='٩' => decimal('٠'),
        '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨' => Class::Digit,
        _ if !c.is_alphanumeric() => Class::Other,
        '一'..='\u{9fff}' => Class::Ideograph,
        // Latin, Greek, Cyrillic, kana, Hangul and full-width Latin.
        '\0'..='\u{2c1}' | 'Ά'..='ԯ' | 'ぁ'..='ヿ' | '가'..='힣' | 'Ａ'..='ｚ'
            if c.is_alphabetic() =>
        {
            Class::Letter
        }
        _ => return Err(unknown(c)),
    })
}

fn unknown(c: char) -> Error {
    Error::input(format!("rules cannot tell what kind of character {c:?} is"))
        .with_help("list the characters that you mean, and test with `in`")
}

pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// The text of a number in lower case, with ASCII for its digits.
pub(super) fn ascii_number(text: &str) -> Result<String> {
    let ascii = |c: char| match class(c)? {
        Class::Decimal(digit) => Ok(char::from(b'0' + digit)),
        _ => Ok(c.to_ascii_lowercase()),
    };
    text.chars().map(ascii).collect()
}

/// `isdigit` and its kin.
pub(super) fn is_all(method: PythonMethod, text: &str) -> Result<bool> {
    let has = |test: fn(char) -> bool| text.chars().any(test);
    // A title-case letter, such as `ǅ`, is of neither case.
    let has_title = || has(|c| !c.is_ascii() && !c.is_uppercase() && !c.to_lowercase().eq([c]));
    match method {
        PythonMethod::IsAscii => return Ok(text.is_ascii()),
        PythonMethod::IsSpace => return Ok(!text.is_empty() && text.chars().all(is_space)),
        PythonMethod::IsUpper => {
            return Ok(has(char::is_uppercase) && !has(char::is_lowercase) && !has_title());
        }
        PythonMethod::IsLower => {
            return Ok(has(char::is_lowercase) && !has(char::is_uppercase) && !has_title());
        }
        _ => {}
    }
    for c in text.chars() {
        let fits = match (method, class(c)?) {
            (PythonMethod::IsNumeric, Class::Ideograph) => return Err(unknown(c)),
            (PythonMethod::IsAlnum, class) => class != Class::Other,
            (PythonMethod::IsAlpha, class) => matches!(class, Class::Letter | Class::Ideograph),
            (PythonMethod::IsDecimal, class) => matches!(class, Class::Decimal(_)),
            (_, class) => matches!(class, Class::Decimal(_) | Class::Digit),
        };
        if !fits {
            return Ok(false);
        }
    }
    Ok(!text.is_empty())
}

pub(super) fn swap_case(text: &str) -> String {
    // The whole is lowered at once, since a sigma's form depends on its place in the word.
    let lowered = text.to_lowercase();
    let mut lowered = lowered.chars();
    let swap = |c: char| {
        let lower: String = lowered.by_ref().take(c.to_lowercase().count()).collect();
        match c {
            _ if c.is_uppercase() => lower,
            _ if c.is_lowercase() => c.to_uppercase().collect(),
            _ => c.into(),
        }
    };
    text.chars().map(swap).collect()
}
