//! Cuts a line into fields, where no heading has fixed the separator.
//!
//! Commas, semicolons, tabs or bars separate them, so that a label may hold spaces. In a line with
//! none of those, spaces do. Nothing separates inside quotes or brackets.

use winnable_core::Result;

use super::file::{File, comment, shown};

pub(super) const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

/// Replaces `fields` by those of `line`.
pub(super) fn split<'a>(file: File, line: &'a str, fields: &mut Vec<&'a str>) -> Result<()> {
    if split_plain(line, fields) {
        return Ok(());
    }
    let (end, delimited) = scan(file, line, b",;\t|", fields)?;
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields.drain(..fields.iter().take_while(|field| field.is_empty()).count());
    if !delimited || (fields.len() == 1 && line[..end].trim_end().ends_with([',', ';'])) {
        let padding = |c: char| c == ' ' || DELIMITERS.contains(&c);
        scan(file, line[..end].trim_matches(padding), b" ", fields)?;
    }
    match fields[..] {
        [_, "-" | "--" | "<->", ..] if fields.len() > 2 => drop(fields.remove(1)),
        [_, "->" | "<-" | "→" | "=>", ..] => return Err(file.directed(line)),
        // A pair as a program prints it.
        [pair] if pair.starts_with(['(', '[']) && pair.ends_with([')', ']']) => {
            scan(file, &pair[1..pair.len() - 1], b", ", fields)?;
        }
        _ if fields.contains(&"") => return Err(file.error(line, "a field is empty")),
        _ => {}
    }
    fields.iter_mut().for_each(|field| *field = unquoted(field));
    Ok(())
}

/// The fields of a line that may be no edge, such as a title. There are none if it cannot be cut.
pub(super) fn of<'a>(file: File, line: &'a str) -> Vec<&'a str> {
    let mut fields = Vec::new();
    split(file, line, &mut fields).map_or(Vec::new(), |()| fields)
}

pub(super) fn unquoted(field: &str) -> &str {
    match field.as_bytes() {
        [b'"', .., b'"'] | [b'\'', .., b'\''] => &field[1..field.len() - 1],
        _ => field,
    }
}

/// A number in any usual spelling, even with a decimal comma.
pub(super) fn is_numeric(field: &str) -> bool {
    let parses = |text: &str| text.parse::<f64>().is_ok();
    field.starts_with(|c: char| !c.is_alphabetic())
        && (parses(field) || parses(&field.replace(',', ".")))
}

/// Whether `line[at..]`, which follows a space, is a comment and not more of a label as in `Room #1`.
pub(super) fn is_comment(file: File, line: &str, at: usize) -> Result<bool> {
    let (before, Some(after)) = (&line[..at], comment(&line[at..])) else { return Ok(false) };
    let gaps = |c: char| c == ' ' || DELIMITERS.contains(&c);
    let mut words = before.rsplit(gaps).filter(|word| !word.is_empty());
    let (last, has_two) = (words.next().unwrap_or(""), words.next().is_some());
    let is_spaced = after.is_empty() || after.starts_with([' ', '\t']);
    let is_digit = after.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let is_closed = is_numeric(last) || last.ends_with(['"', '\'', ')', ']', '}']);
    if has_two && (is_closed || !line.contains(DELIMITERS)) || is_spaced && !is_digit {
        Ok(true)
    } else if is_digit && !is_spaced {
        Ok(false)
    } else {
        Err(ambiguous_comment(file, &line[at..]))
    }
}

pub(super) fn ambiguous_comment(file: File, text: &str) -> winnable_core::Error {
    file.error(text, format!("{} could be a comment or belong to a label", shown(text)))
        .with_help("quote the label, or give the comment a line of its own that starts with `# `")
}

/// Cuts a line of plain words with one kind of separator between them, which nearly all lines are.
fn split_plain<'a>(line: &'a str, fields: &mut Vec<&'a str>) -> bool {
    fields.clear();
    let (mut start, mut separator) = (0, None);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => {}
            b' ' | b',' | b'\t' | b';' if at > start && *separator.get_or_insert(byte) == byte => {
                fields.push(&line[start..at]);
                start = at + 1;
            }
            _ => return false,
        }
    }
    fields.push(&line[start..]);
    start < line.len()
}

/// Collects the fields. Returns where a comment starts or else the line ends, and whether there was
/// a separator. Spaces and tabs may be repeated, so they leave no empty field.
fn scan<'a>(
    file: File,
    line: &'a str,
    separators: &[u8],
    fields: &mut Vec<&'a str>,
) -> Result<(usize, bool)> {
    fields.clear();
    let (mut start, mut end, mut depth, mut quoted) = (0, line.len(), 0usize, false);
    let (mut after_gap, mut last_separator) = (true, None);
    let is_blank = |separator: Option<u8>| matches!(separator, Some(b' ' | b'\t'));
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'"' if quoted || after_gap || line[..at].ends_with('"') => quoted = !quoted,
            _ if quoted => {}
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            b'#' | b'%' | b'/'
                if line[..at].ends_with([' ', '\t']) && is_comment(file, line, at)? =>
            {
                end = at;
                break;
            }
            // The decimal comma of a weight, as in `a;b;0,5`.
            b',' if fields.len() == 2
                && matches!(last_separator, Some(b';' | b'\t'))
                && line.find(',') == Some(at) => {}
            _ if separators.contains(&byte) => {
                let field = line[std::mem::replace(&mut start, at + 1)..at].trim_ascii();
                if !field.is_empty() || !(is_blank(Some(byte)) || is_blank(last_separator)) {
                    fields.push(field);
                }
                last_separator = Some(byte);
            }
            _ => {}
        }
        after_gap = b" ,;\t|([".contains(&byte);
    }
    if quoted || depth > 0 {
        return Err(file.error(line, "a quote or a bracket is not closed"));
    }
    fields.extend(Some(line[start..end].trim_ascii()).filter(|field| !field.is_empty()));
    Ok((end, last_separator.is_some()))
}

pub(super) fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}
