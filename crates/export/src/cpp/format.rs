//! Values as text: `str`, `repr`, f-strings, `%` and `format`.

use winnable_core::Result;
use winnable_rules::syntax::{Collection, Conversion, Expr, ExprKind};

use super::Translator;
use super::builtin::Arguments;
use super::code::{Code, Level};
use super::iterate::Arg;
use super::types::{Kind, Type};

/// Takes the digits at the start of `text`.
fn number(text: &mut &str) -> Option<u32> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    *text = rest;
    digits.parse().ok()
}

fn take(text: &mut &str, choices: &str) -> Option<char> {
    let first = text.chars().next().filter(|it| choices.contains(*it))?;
    *text = &text[1..];
    Some(first)
}

impl<'a> Translator<'a> {
    pub(super) fn concatenated(&mut self, pieces: Vec<Code>) -> Result<Code> {
        let mut merged = Vec::<Code>::new();
        for piece in pieces.into_iter().filter(|it| it.string.as_deref() != Some("")) {
            match (merged.last().and_then(|it| it.string.clone()), &piece.string) {
                (Some(before), Some(after)) => {
                    *merged.last_mut().expect("it has one") = Code::string(&(before + after))
                }
                _ => merged.push(piece),
            }
        }
        let ty = if merged.iter().any(|it| it.ty == Type::Text) { Type::Text } else { Type::Str };
        let is_string = |it: &Code| !it.is_loose && it.ty != Type::Char;
        // A sum may start with a literal, which C++ cannot add to another.
        let second = merged.get(1).filter(|it| it.level < Level::Sum);
        let needs_string = !merged.first().into_iter().chain(second).any(is_string);
        match &mut merged[..] {
            [] => return Ok(Code::string("")),
            [only] => return self.string(only.clone(), false),
            [first, ..] if needs_string => {
                *first = self.string(first.clone(), false).map(|it| self.exact(&it))?
            }
            _ => {}
        }
        let texts: Vec<_> = merged.iter().map(|it| it.within(Level::Sum)).collect();
        Ok(Code::new(texts.join(" + "), ty).at(Level::Sum))
    }

    /// `str(value)`, or `repr(value)`.
    pub(super) fn text_of(&mut self, value: Code, is_repr: bool) -> Result<Code> {
        let call = |function: &str| Ok(Code::new(format!("{function}({})", value.text), Type::Str));
        match &value.ty {
            Type::Char | Type::Str | Type::Text if !is_repr => self.string(value, false),
            Type::Char | Type::Str => {
                Ok(Code::new(format!("quoted_text({})", self.string(value, true)?.text), Type::Str))
            }
            Type::Int => {
                value.int.map_or_else(|| call("str"), |int| Ok(Code::string(&int.to_string())))
            }
            Type::Printed if !is_repr => Ok(Code { ty: Type::Text, ..value }),
            Type::Float => call("float_text"),
            Type::Number => call("number_text"),
            Type::None => {
                self.discard(value);
                Ok(Code::string("None"))
            }
            Type::Bool => {
                let text = format!("{} ? \"True\" : \"False\"", value.within(Level::Or));
                Ok(Code { is_loose: true, ..Code::new(text, Type::Str).at(Level::Choice) })
            }
            Type::Optional(held) => {
                let ty = if matches!(**held, Type::Text | Type::Printed) {
                    Type::Text
                } else {
                    Type::Str
                };
                let value = self.pin(self.exact(&value), "maybe")?;
                let text = self.declare("text", &ty, Some("\"None\""));
                self.when(&Code::new(value.member("has_value"), Type::Bool), |this| {
                    let shown = this.unwrapped(value).and_then(|it| this.text_of(it, is_repr))?;
                    this.line(format!("{} = {};", text.text, shown.text));
                    Ok(())
                })?;
                Ok(text)
            }
            Type::Tuple(items) => {
                let (count, mut pieces) = (items.len(), vec![Code::string("(")]);
                for (index, part) in self.parts(value, count)?.into_iter().enumerate() {
                    pieces.extend((index > 0).then(|| Code::string(", ")));
                    pieces.push(self.text_of(part, true)?);
                }
                pieces.push(Code::string(if count == 1 { ",)" } else { ")" }));
                self.concatenated(pieces)
            }
            Type::Sequence(_) | Type::Container(Kind::List | Kind::Set, _) => {
                let (ty, words) =
                    (value.ty.clone(), self.declare("words", &Type::sequence(Type::Str), None));
                self.each(&Arg::Code(value), None, &mut |this, item| {
                    this.text_of(item, true).and_then(|it| this.add(&words, it))
                })?;
                let inside = format!("joined(\", \", {})", words.text);
                let text = match ty {
                    Type::Sequence(_) => {
                        format!("\"(\" + {inside} + (len({}) == 1 ? \",)\" : \")\")", words.text)
                    }
                    _ if ty.is_list() => format!("\"[\" + {inside} + \"]\""),
                    _ => format!(
                        "({} ? \"set()\" : \"{{\" + {inside} + \"}}\")",
                        words.member("empty()")
                    ),
                };
                Ok(Code::new(text, Type::Str).at(Level::Sum))
            }
            Type::BoolOrInt => Err(self
                .refusal("printing what is sometimes a bool and sometimes an int")
                .with_help("write `int(…)` or `bool(…)` around it")),
            other => Err(self.refusal(&format!("printing {} in this way", other.name()))),
        }
    }

    pub(super) fn formatted_field(
        &mut self,
        value: &'a Expr,
        conversion: Option<Conversion>,
        specification: Option<&'a Expr>,
    ) -> Result<Code> {
        let mut value = self.expr(value)?;
        if let Some(conversion) = conversion {
            value = self.text_of(value, conversion == Conversion::Repr)?;
        }
        let specification = specification.map_or(Ok(Code::string("")), |it| self.expr(it))?.string;
        self.formatted(
            value,
            &specification.ok_or_else(|| self.refusal("a format that is not fixed"))?,
        )
    }

    /// `format(value, specification)`.
    pub(super) fn formatted(&mut self, value: Code, specification: &str) -> Result<Code> {
        if specification.is_empty() {
            return self.text_of(value, false);
        }
        let (value, mut rest) = (self.unwrapped(value)?, specification);
        let has_fill = rest.is_ascii() && rest.len() > 1 && "<>^=".contains(&rest[1..2]);
        let fill = has_fill.then(|| rest[..1].to_owned());
        rest = &rest[usize::from(has_fill)..];
        let (side, zero, width) =
            (take(&mut rest, "<>^="), take(&mut rest, "0"), number(&mut rest));
        let precision = take(&mut rest, ".").and_then(|_| number(&mut rest));
        let is_number = value.ty.is_number();
        let text = match (rest, precision) {
            ("" | "s", None) if value.ty.is_string() => self.string(value, true)?.text,
            ("" | "d", None) if value.ty.is_int() => format!("str({})", value.text),
            ("b" | "o" | "x", None) if value.ty.is_int() => {
                format!(
                    "in_base({}, {})",
                    value.text,
                    [("b", 2), ("o", 8), ("x", 16)]
                        .iter()
                        .find(|it| it.0 == rest)
                        .map_or(0, |it| it.1)
                )
            }
            ("f", None | Some(0..=100)) if is_number => {
                format!(
                    "fixed_point({}, {})",
                    self.float(value, false)?.text,
                    precision.unwrap_or(6)
                )
            }
            _ => return Err(self.refusal(&format!("the format `{specification}`"))),
        };
        let Some(width) = width else {
            return Ok(Code { is_loose: !is_number, ..Code::new(text, Type::Str) });
        };
        let side = side.unwrap_or(if !is_number {
            '<'
        } else if zero.is_some() {
            '='
        } else {
            '>'
        });
        let fill = Code::char(&fill.unwrap_or(if zero.is_some() { "0" } else { " " }.into())).text;
        Ok(Code::new(format!("padded({text}, {width}, '{side}', {fill})"), Type::Str))
    }

    /// `template % values`.
    pub(super) fn percent(&mut self, template: &str, values: &'a Expr) -> Result<Code> {
        let count = template.replace("%%", "").matches('%').count();
        let mut values = match &values.kind {
            ExprKind::Display(Collection::Tuple, all) => self.operands(&Arg::all(all))?,
            _ => match self.expr(values)? {
                tuple if tuple.ty.is_tuple() => self.parts(tuple, count)?,
                single => vec![single],
            },
        }
        .into_iter();
        let (mut pieces, mut rest) = (Vec::new(), template);
        while let Some((before, after)) = rest.split_once('%') {
            pieces.push(Code::string(before));
            rest = after;
            let (is_left, start) = (take(&mut rest, "-").is_some(), rest);
            let size = &start
                [..start.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(start.len())];
            rest = &rest[size.len()..];
            let kind = take(&mut rest, "%sdirfx").ok_or_else(|| self.refusal("this `%` format"))?;
            if kind == '%' {
                pieces.push(Code::string("%"));
                continue;
            }
            let value = values.next().ok_or_else(|| self.refusal("a `%` with too few values"))?;
            let size =
                if is_left || "sr".contains(kind) { size.trim_start_matches('0') } else { size };
            let side = if is_left {
                "<"
            } else if size.starts_with('0') || size.is_empty() {
                ""
            } else {
                ">"
            };
            let (value, kind) = match kind {
                's' | 'r' => (self.text_of(value, kind == 'r')?, String::new()),
                'd' | 'i' if value.ty.is_number() => {
                    (self.on_values("int", vec![value])?, "d".into())
                }
                _ => (value, kind.into()),
            };
            pieces.push(self.formatted(value, &format!("{side}{size}{kind}"))?);
        }
        if values.next().is_some() {
            return Err(self.refusal("a `%` with too many values"));
        }
        pieces.push(Code::string(rest));
        self.concatenated(pieces)
    }

    /// `template.format(…)`.
    pub(super) fn format_method(
        &mut self,
        template: &str,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        let values = self.plain_values(arguments)?;
        let values =
            values.into_iter().map(|it| self.pin(it, "value")).collect::<Result<Vec<_>>>()?;
        let (mut pieces, mut rest, mut next) = (Vec::new(), template, 0..);
        while let Some(place) = rest.find(['{', '}']) {
            let (brace, after) = rest[place..].split_at(1);
            pieces.push(Code::string(&rest[..place]));
            if let Some(after) = after.strip_prefix(brace) {
                pieces.push(Code::string(brace));
                rest = after;
                continue;
            }
            let field = after.split_once('}').filter(|_| brace == "{");
            let (field, after) = field.ok_or_else(|| self.refusal("this format"))?;
            let (name, specification) = field.split_once(':').unwrap_or((field, ""));
            let index: Option<usize> =
                if name.is_empty() { next.next() } else { name.parse().ok() };
            let value =
                index.and_then(|it| values.get(it)).ok_or_else(|| self.refusal("this format"))?;
            pieces.push(self.formatted(value.clone(), specification)?);
            rest = after;
        }
        pieces.push(Code::string(rest));
        self.concatenated(pieces)
    }
}
