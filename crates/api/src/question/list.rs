//! Lists of ints, as a judge's input, a spreadsheet or a program's `print` has them. They may be
//! long, so they are read here and not by the Python parser.

use winnable_core::text::normalize;
use winnable_core::{Budget, Error, Meter, Reservation, Result, Source};
use winnable_rules::{Datum, Type};

use crate::number::{self, is_grouped};

/// A first line of at most this many numbers may give the sizes of what follows.
const MOST_SIZES: usize = 4;

/// Deeper brackets are left to the Python parser, which has its own limit.
const DEEPEST: usize = 32;

const AS_IN_PYTHON: &str = "write the list as in Python, in brackets and with commas";

pub(super) enum Listed {
    /// Brackets showed its shape.
    Value(Datum),
    Rows(Rows),
    /// It holds numbers, but something else too.
    Faulty(Error),
    Other,
}

/// The numbers of all the lines that have any.
pub(super) struct Rows {
    pub numbers: Vec<Datum>,
    lengths: Vec<usize>,
    first_line: usize,
    /// The first line that has a comma, if all such lines could be one number each.
    grouped: Option<(usize, String)>,
}

struct Reader {
    meter: Meter,
    memory: Reservation,
}

/// Fails where it is surely a list, but could be read in two ways.
pub(super) fn read(source: &Source, budget: &Budget) -> Result<Listed> {
    let mut reader = Reader { meter: budget.meter(), memory: budget.reservation("the list") };
    if source.text().contains(['(', '[', '{']) {
        let text = normalize(source.text());
        let value = reader.bracketed(&mut &*text, None, 0)?;
        if value.is_some() {
            return Ok(value.map_or(Listed::Other, Listed::Value));
        } else if text.lines().any(|line| without_comment(line).contains(['(', '[', '{'])) {
            return Ok(Listed::Other);
        }
    }
    reader.rows(source)
}

impl Reader {
    fn push(&mut self, items: &mut Vec<Datum>, item: Datum) -> Result<()> {
        if let Datum::Big(_) = item {
            self.meter.tick(item.bytes() as u64)?;
            self.memory.resize(self.memory.bytes() + item.bytes() as u64)?;
        }
        self.meter.tick(8)?;
        self.memory.make_room(items, 1)?;
        items.push(item);
        Ok(())
    }

    fn rows(&mut self, source: &Source) -> Result<Listed> {
        let mut rows =
            Rows { numbers: Vec::new(), lengths: Vec::new(), first_line: 0, grouped: None };
        let (mut fault, mut all_grouped, mut is_data) = (None, true, false);
        for (number, typed) in (1..).zip(source.text().lines()) {
            let on_line = |error: Error| error.on_line(source.name(), number);
            let (line, before) = (normalize(typed), rows.numbers.len());
            let data = without_comment(&line).trim().trim_end_matches([',', ';', ' ', '\t']);
            let cells = data.split([',', ';']).filter(|_| !data.is_empty());
            let mut other = cells.clone().any(|cell| cell.trim().is_empty()).then_some("");
            for word in cells.flat_map(str::split_whitespace) {
                match int(word.trim_matches('"')) {
                    Some(int) => self.push(&mut rows.numbers, int)?,
                    None => other = self.meter.tick(8).map(|()| other.or(Some(word)))?,
                }
            }
            if let Some(word) = other {
                let is_heading = rows.numbers.is_empty();
                fault = fault.or_else(|| Some(on_line(no_int(word, is_heading))));
                is_data |= rows.numbers.len() > before + 1;
                rows.numbers.truncate(before);
            } else if rows.numbers.len() > before {
                refuse_marks(typed, data).map_err(on_line)?;
                if data.contains(',') {
                    all_grouped &= is_grouped(data, ',');
                    rows.grouped.get_or_insert_with(|| (number, format!("{data:.40}")));
                }
                rows.first_line = if before == 0 { number } else { rows.first_line };
                self.memory.make_room(&mut rows.lengths, 1)?;
                rows.lengths.push(rows.numbers.len() - before);
            }
        }
        Ok(match fault {
            _ if rows.lengths.is_empty() && !is_data => Listed::Other,
            Some(fault) => Listed::Faulty(fault),
            None => Listed::Rows(Rows { grouped: rows.grouped.filter(|_| all_grouped), ..rows }),
        })
    }

    /// The items up to `closing`, which have commas between them all, or else spaces.
    fn bracketed(
        &mut self,
        text: &mut &str,
        closing: Option<char>,
        depth: usize,
    ) -> Result<Option<Datum>> {
        let (mut items, mut commas, mut separator, mut enclosed) = (Vec::new(), None, None, None);
        loop {
            *text = text.trim_start();
            let next = text.chars().next();
            if next == closing {
                *text = &text[next.map_or(0, char::len_utf8)..];
                break;
            } else if !items.is_empty()
                && separator.is_none_or(|it| it != *commas.get_or_insert(it))
            {
                return Ok(None);
            }
            let item = match next.and_then(|next| "([{".find(next)) {
                Some(kind) if depth < DEEPEST => {
                    *text = &text[1..];
                    let item = self.bracketed(text, ")]}".chars().nth(kind), depth + 1)?;
                    enclosed = enclosed.or(item.as_ref().and_then(Datum::as_int));
                    item
                }
                _ => {
                    let ends = |c: char| c.is_whitespace() || ",)]}".contains(c);
                    let word;
                    (word, *text) = text.split_at(text.find(ends).unwrap_or(text.len()));
                    if separator == Some(true) && is_padded(word) {
                        return Err(thousands(&format!("…,{word}")));
                    }
                    int(word)
                }
            };
            let Some(item) = item else { return Ok(None) };
            self.push(&mut items, item)?;
            let after_comma = text.trim_start().strip_prefix(',');
            separator = after_comma
                .map(|_| true)
                .or(text.starts_with(char::is_whitespace).then_some(false));
            *text = after_comma.unwrap_or(text);
        }
        if let Some(int) = enclosed.filter(|_| items.len() > 1) {
            return Err(Error::input(format!(
                "`({int})` could be a negative number, or a tuple of one"
            ))
            .with_help(format!("write -{int}, {int} or ({int},)")));
        }
        Ok(match closing {
            Some(']') => Some(Datum::List(items)),
            Some('}') => (!items.is_empty()).then_some(Datum::Set(items)),
            _ if items.len() == 1 && separator != Some(true) => items.pop(),
            _ => Some(Datum::Tuple(items)),
        })
    }
}

/// A comment needs its space, so that a spreadsheet's `#N/A` is not taken for one.
fn without_comment(line: &str) -> &str {
    line.split("# ").next().unwrap_or("")
}

fn int(word: &str) -> Option<Datum> {
    word.parse().map(Datum::Int).or_else(|_| number::literal(word).map(Datum::from)).ok()
}

/// Like the `000` of `1,000`.
fn is_padded(word: &str) -> bool {
    word.len() == 3 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn no_int(word: &str, is_heading: bool) -> Error {
    let error = Error::input(format!("`{word:.40}` is not an int"));
    match word {
        "" => Error::input("a cell is empty"),
        _ if is_heading => {
            error.with_help("if this line is a title or a heading, delete it or start it with `# `")
        }
        _ => error,
    }
}

pub(super) fn thousands(text: &str) -> Error {
    Error::input(format!("`{text:.40}` could be one number with its thousands marked"))
        .with_help("write numbers without such marks, and put a space after each comma of a list")
}

/// Marks in a line of numbers that may be parts of a number, and digits that a spreadsheet dropped.
fn refuse_marks(typed: &str, data: &str) -> Result<()> {
    const SPACES_IN_NUMBERS: [char; 3] = ['\u{a0}', '\u{2009}', '\u{202f}'];
    let has_point = data.contains('.');
    if typed.is_ascii() && !has_point && !data.contains(',') {
        return Ok(());
    }
    let mut words = if typed.is_ascii() { "" } else { typed }.split([' ', '\t', ',', ';', '"']);
    if let Some(word) = words.find(|word| SPACES_IN_NUMBERS.iter().any(|&it| is_grouped(word, it)))
    {
        return Err(thousands(word));
    } else if let Some(cell) = data.split('"').skip(1).step_by(2).find(|it| is_grouped(it, ',')) {
        return Err(thousands(cell));
    }
    for word in data.split([' ', '\t', ';']).map(|word| word.trim_matches(',')) {
        let cells = word.split(',').map(|cell| cell.trim_matches('"'));
        let is_marked = word.contains(',') && word != data;
        if word.split(',').skip(1).any(is_padded) || is_marked && is_grouped(word, ',') {
            return Err(thousands(word));
        } else if is_marked && !data.contains(", ") {
            let message =
                format!("the comma in `{word:.40}` could mark decimals, a row or two items");
            return Err(Error::input(message).with_help(AS_IN_PYTHON));
        }
        for cell in cells.take_while(|_| has_point).filter(|cell| cell.contains('.')) {
            let exponent = cell.split_once("E+").and_then(|(_, it)| it.parse::<usize>().ok());
            if is_grouped(cell, '.') {
                return Err(thousands(cell));
            } else if exponent.is_some_and(|exponent| exponent > 10) {
                return Err(Error::input(format!(
                    "`{cell:.40}` may have been rounded by a spreadsheet"
                ))
                .with_help("save it with all its digits, or write it with a small `e`"));
            }
        }
    }
    Ok(())
}

impl Rows {
    /// One tuple of all the numbers, or a tuple for each line, as the type of an item shows. Where
    /// it does not, lines of equal length are kept apart.
    pub fn arranged(self, item: &Type, name: &str) -> Result<Datum> {
        let (first, rest) = (self.lengths[0], &self.lengths[1..]);
        let is_nested = match item {
            Type::Unknown => !rest.is_empty() && rest.iter().all(|&len| len == first) && first > 1,
            _ => matches!(item, Type::Collection(..)),
        };
        if let Some((line, text)) = self.grouped.as_ref().filter(|_| !is_nested && !rest.is_empty())
        {
            return Err(thousands(text).on_line(name, *line));
        } else if self.may_start_with_sizes(is_nested) {
            let doubt = match &self.numbers[..first] {
                [count] => format!("{count} could be an item, or the count of the rest"),
                _ => "this line could hold items, or sizes such as the count of the rest".into(),
            };
            let error = Error::input(doubt).on_line(name, self.first_line);
            return Err(error.with_help(format!("delete any sizes, or {AS_IN_PYTHON}")));
        } else if !is_nested {
            return Ok(Datum::Tuple(self.numbers));
        }
        let mut numbers = self.numbers.into_iter();
        let row = |&len: &usize| Datum::Tuple(numbers.by_ref().take(len).collect());
        Ok(Datum::Tuple(self.lengths.iter().map(row).collect()))
    }

    /// Whether the first line is short, and either counts what follows or differs in length from it.
    fn may_start_with_sizes(&self, is_nested: bool) -> bool {
        let (first, rest) = (self.lengths[0], &self.lengths[1..]);
        if first > MOST_SIZES || rest.is_empty() {
            return false;
        }
        let (sizes, items) = self.numbers.split_at(first);
        let is = |size: &Datum, count: usize| count > 1 && *size == Datum::Int(count as i64);
        let counts = |count| sizes.iter().any(|size| is(size, count));
        if !is_nested {
            // Only the last line of a list that was wrapped is shorter.
            let is_wrapped =
                rest.iter().rev().skip(1).all(|&len| len == first) && rest[rest.len() - 1] <= first;
            return !is_wrapped || counts(items.len()) || rest[0] > 1 && counts(rest.len());
        } else if rest.iter().any(|&len| len != first) {
            return rest.len() > 1 && rest.iter().all(|&len| len == rest[0])
                || counts(rest.len())
                || counts(items.len());
        }
        // `n m` above `m` edges has no vertex past `n`.
        is(&sizes[0], rest.len()) || counts(rest.len()) && items.iter().max() <= sizes.iter().max()
    }
}
