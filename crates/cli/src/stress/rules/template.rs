//! `--input`: the text of an input, with an expression in each pair of braces.

use winnable_core::{Error, Result, Source};
use winnable_rules::Datum;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Template {
    /// The text before each expression, and after the last.
    texts: Vec<String>,
    pub expressions: Vec<String>,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self> {
        const ESCAPES: [(&str, char); 5] =
            [("\\n", '\n'), ("\\t", '\t'), ("\\\\", '\\'), ("{{", '{'), ("}}", '}')];
        let (mut texts, mut expressions, mut text) = (Vec::new(), Vec::new(), String::new());
        let mut rest = source;
        while let Some(next) = rest.chars().next() {
            let length = if let Some((code, plain)) =
                ESCAPES.iter().find(|(code, _)| rest.starts_with(code))
            {
                text.push(*plain);
                code.len()
            } else if next == '{' || next == '}' {
                let at = source.len() - rest.len();
                let end = closing_brace(rest).filter(|&end| end > 1).ok_or_else(|| {
                    Error::input("this brace does not enclose an expression")
                        .at(Source::new("--input", source).place(at..at + 1))
                        .with_help("write {n} for a value, and {{ or }} for a brace")
                })?;
                texts.push(std::mem::take(&mut text));
                expressions.push(rest[1..end].into());
                end + 1
            } else {
                text.push(next);
                next.len_utf8()
            };
            rest = &rest[length..];
        }
        texts.push(text);
        Ok(Self { texts, expressions })
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.expressions.iter().any(|code| mentions(code, name))
    }

    /// The text with a value for each expression, and a newline at its end.
    pub fn fill(&self, values: &[Datum]) -> String {
        let mut input = self.texts[0].clone();
        for (value, text) in values.iter().zip(&self.texts[1..]) {
            write_plainly(value, &mut input);
            input.push_str(text);
        }
        // An empty list on the last line still has its line.
        if !self.texts.last().is_some_and(|text| text.ends_with('\n')) {
            input.push('\n');
        }
        input
    }
}

/// The input when there is no template.
pub(super) fn one_line(values: &[Datum]) -> String {
    let mut input = String::new();
    for (index, value) in values.iter().enumerate() {
        input.extend((index > 0).then_some(' '));
        write_plainly(value, &mut input);
    }
    input + "\n"
}

pub(super) fn mentions(code: &str, name: &str) -> bool {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth <= 0
    });
    end.filter(|_| depth == 0)
}

/// As judges write values: numbers apart by spaces, and a line for each row or string of a tuple.
pub(super) fn write_plainly(value: &Datum, out: &mut String) {
    match value {
        Datum::Tuple(items) | Datum::List(items) | Datum::Set(items) | Datum::FrozenSet(items) => {
            let numbers = items.iter().any(|item| item.as_int().is_some());
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(if numbers { ' ' } else { '\n' }));
                write_plainly(item, out);
            }
        }
        Datum::Str(text) => out.push_str(text),
        Datum::Bool(truth) => out.push(if *truth { '1' } else { '0' }),
        other => out.push_str(&other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_written_as_judges_write_them() {
        let template = Template::parse(r"{{{len({1})}}}\t{rows}\n{s}").unwrap();
        assert_eq!(template.expressions, ["len({1})", "rows", "s"]);
        let row = Datum::Tuple(vec![Datum::Int(-1), Datum::Bool(true)]);
        let values = [Datum::Int(1), Datum::Tuple(vec![row.clone(), row]), Datum::Str("ab".into())];
        assert_eq!(template.fill(&values), "{1}\t-1 1\n-1 1\nab\n");
    }

    #[test]
    fn a_stray_brace_is_refused() {
        for source in ["{n", "n}", "{}", "{n}}"] {
            assert!(Template::parse(source).is_err(), "{source}");
        }
    }
}
