//! `format`, and the small language of its specifications.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use winnable_core::{Error, Reservation, Result};

use super::heap::too_large;
use super::{Heap, MAX_ITEMS, Tag, Value};
use crate::float::{Float, with_long_exponent};

/// The most digits that may be asked of a float. None has so many.
const MAX_PRECISION: usize = 10_000;

impl Heap {
    /// `format(value, specification)`.
    pub(crate) fn format(&self, value: Value, specification: &str) -> Result<String> {
        if specification.is_empty() {
            return self.str(value);
        }
        let formatted =
            Specification::parse(specification).map(|parsed| self.format_by(value, &parsed));
        formatted.transpose()?.flatten().ok_or_else(|| {
            Error::input(format!("{specification:?} is no format for {}", value.type_name()))
        })
    }

    /// `None` if the specification is not for such a value.
    pub(super) fn format_by(
        &self,
        value: Value,
        specification: &Specification,
    ) -> Result<Option<String>> {
        let _text = self.room_for(specification)?;
        let as_float = specification.kind.is_some_and(|kind| "eEfFgG%".contains(kind));
        Ok(match value.tag {
            Tag::Str => specification.text(&self.text(value)),
            _ if value.is_int() && !as_float => specification.int(&self.big(value), 0),
            _ if value.is_number() => specification.float(self.float_for(value, "a format")?),
            _ => None,
        })
    }

    pub(super) fn room_for(&self, specification: &Specification) -> Result<Option<Reservation>> {
        if specification.width > MAX_ITEMS {
            return Err(too_large());
        }
        self.reserve(8 * specification.width, "formatted text")
    }
}

/// `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`
#[derive(Clone, Copy, Default)]
pub(super) struct Specification {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub unsigned_zero: bool,
    pub alternate: bool,
    pub zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the digits at the start of the text, if there are any.
pub(super) fn take_number(text: &mut &str) -> Option<usize> {
    let digits;
    (digits, *text) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Takes the first character of the text, if it is one of these.
pub(super) fn take(text: &mut &str, choices: &str) -> Option<char> {
    let first = text.chars().next().filter(|&first| choices.contains(first))?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

impl Specification {
    fn parse(mut text: &str) -> Option<Self> {
        const ALIGNS: &str = "<>^=";
        let is_filled = text.chars().nth(1).is_some_and(|second| ALIGNS.contains(second));
        let fill = text.chars().next().filter(|_| is_filled);
        text = &text[fill.map_or(0, char::len_utf8)..];
        let text = &mut text;
        let parsed = Self {
            fill,
            align: take(text, ALIGNS),
            sign: take(text, "+- "),
            unsigned_zero: take(text, "z").is_some(),
            alternate: take(text, "#").is_some(),
            zeros: take(text, "0").is_some(),
            width: take_number(text).unwrap_or(0),
            grouping: take(text, ",_"),
            precision: match take(text, ".") {
                Some(_) => Some(take_number(text)?),
                None => None,
            },
            kind: take(text, "bcdeEfFgGnosxX%"),
        };
        (text.is_empty() && (parsed.kind != Some('n') || parsed.grouping.is_none()))
            .then_some(parsed)
    }

    pub fn text(&self, text: &str) -> Option<String> {
        let numeric = self.sign.or(self.grouping).is_some()
            || self.alternate
            || self.unsigned_zero
            || self.align == Some('=');
        let cut: String = text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        (!numeric && self.kind.is_none_or(|kind| kind == 's')).then(|| self.pad("", &cut, '<'))
    }

    /// With at least `least` digits.
    pub fn int(&self, int: &BigInt, least: usize) -> Option<String> {
        let (prefix, radix) = match self.kind.unwrap_or('d') {
            _ if self.precision.is_some() || self.unsigned_zero => return None,
            'd' | 'n' => ("", 10),
            _ if self.grouping == Some(',') => return None,
            'b' => ("0b", 2),
            'o' => ("0o", 8),
            'x' | 'X' => ("0x", 16),
            'c' if self.sign.or(self.grouping).is_none() && !self.alternate => {
                return Some(self.number(
                    false,
                    "",
                    ("", 3),
                    &char::from_u32(int.to_u32()?)?.to_string(),
                ));
            }
            _ => return None,
        };
        let (digits, prefix) =
            (int.magnitude().to_str_radix(radix), if self.alternate { prefix } else { "" });
        let digits = self.cased(&("0".repeat(least.saturating_sub(digits.len())) + &digits));
        Some(self.number(
            int.is_negative(),
            &self.cased(prefix),
            (&digits, if radix == 10 { 3 } else { 4 }),
            "",
        ))
    }

    fn float(&self, float: f64) -> Option<String> {
        let precision =
            Some(self.precision.unwrap_or(6)).filter(|&digits| digits <= MAX_PRECISION)?;
        let size = float.abs() * if self.kind == Some('%') { 100.0 } else { 1.0 };
        let mut text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            Some('b' | 'c' | 'd' | 'o' | 's' | 'x') => return None,
            _ if size.is_infinite() => "inf".into(),
            Some('f' | '%') => format!("{size:.precision$}"),
            Some('e') => with_long_exponent(format!("{size:.precision$e}")),
            None if self.precision.is_none() => Float(size).to_string(),
            _ => self.general(size, precision.max(1)),
        };
        if self.alternate && size.is_finite() && !text.contains('.') {
            text.insert(text.find('e').unwrap_or(text.len()), '.');
        }
        let is_negative =
            float.is_sign_negative() && !(self.unsigned_zero && text.parse() == Ok(0.0));
        let text = self.cased(&text) + if self.kind == Some('%') { "%" } else { "" };
        let (whole, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        Some(self.number(is_negative, "", (whole, 3), rest))
    }

    /// `g`: so many significant digits, with an exponent only where that is shorter.
    fn general(&self, size: f64, digits: usize) -> String {
        let scientific = format!("{size:.*e}", digits - 1);
        let (mantissa, exponent) = scientific.split_once('e').expect("it was asked for");
        let power: i64 = exponent.parse().expect("an exponent is an int");
        let trimmed = |text: &str| match text.contains('.') && !self.alternate {
            true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => text.to_owned(),
        };
        // With no type, one digit is kept for after the point.
        if !(-4..digits as i64 - i64::from(self.kind.is_none())).contains(&power) {
            return format!("{}e{power:+03}", trimmed(mantissa));
        }
        let fixed = trimmed(&format!("{size:.*}", (digits as i64 - 1 - power) as usize));
        if self.kind.is_none() && !fixed.contains('.') { fixed + ".0" } else { fixed }
    }

    fn cased(&self, text: &str) -> String {
        if self.kind.is_some_and(char::is_uppercase) { text.to_uppercase() } else { text.into() }
    }

    /// Signs, groups and pads the digits of a whole part, and what follows them.
    fn number(
        &self,
        is_negative: bool,
        prefix: &str,
        (whole, group): (&str, usize),
        rest: &str,
    ) -> String {
        let sign = if is_negative { Some('-') } else { self.sign.filter(|&sign| sign != '-') };
        let lead: String = sign.into_iter().chain(prefix.chars()).collect();
        let usual_align = if self.zeros && self.fill.is_none() { '=' } else { '>' };
        let Some(mark) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.pad(&lead, &format!("{whole}{rest}"), usual_align);
        };
        // Zeros that fill the width are grouped too.
        let has_zeros = self.filling() == '0' && self.align.unwrap_or(usual_align) == '=';
        let wanted = if has_zeros { self.width.saturating_sub(lead.len() + rest.len()) } else { 0 };
        let digits = wanted - wanted.saturating_sub(1) / (group + 1);
        let whole = "0".repeat(digits.saturating_sub(whole.len())) + whole;
        let groups: Vec<_> =
            whole.as_bytes().rchunks(group).rev().map(String::from_utf8_lossy).collect();
        self.pad(&lead, &(groups.join(&mark.to_string()) + rest), usual_align)
    }

    fn filling(&self) -> char {
        self.fill.unwrap_or(if self.zeros { '0' } else { ' ' })
    }

    fn pad(&self, lead: &str, body: &str, usual_align: char) -> String {
        let padding = self.width.saturating_sub(lead.len() + body.chars().count());
        let filling = |count: usize| self.filling().to_string().repeat(count);
        match self.align.unwrap_or(usual_align) {
            '<' => format!("{lead}{body}{}", filling(padding)),
            '>' => format!("{}{lead}{body}", filling(padding)),
            '^' => {
                format!("{}{lead}{body}{}", filling(padding / 2), filling(padding - padding / 2))
            }
            _ => format!("{lead}{}{body}", filling(padding)),
        }
    }
}
