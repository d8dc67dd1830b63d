//! Text as people really save and type it.
//!
//! [`Decoder`] turns any common encoding, with any line ends, into UTF-8 with `\n`. [`normalize`]
//! undoes what input methods and word processors do to ASCII.

mod printable;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding};

use crate::{Error, Result, Source, format_bytes};
pub use printable::{Printable, printable};

/// Reads a whole file of at most `max_bytes`.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<Source> {
    read(&path.display().to_string(), open(path)?, max_bytes)
}

/// Opens a file, with an error that names it.
pub fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| unreadable(&path.display().to_string(), error))
}

/// Decodes bytes that are already in memory.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Source> {
    read(name, bytes, u64::MAX)
}

/// Reads all of `input`, and refuses it as soon as its text is longer than `max_bytes`.
pub fn read(name: &str, input: impl Read, max_bytes: u64) -> Result<Source> {
    let (mut decoder, mut text) = (Decoder::new(name, input), String::new());
    while let Some(chunk) = decoder.next_chunk()? {
        text.push_str(chunk);
        if text.len() as u64 > max_bytes {
            let limit = format_bytes(max_bytes);
            return Err(Error::input(format!("{name} is larger than the limit of {limit}")));
        }
    }
    Ok(Source::new(name, &text))
}

/// Replaces full-width forms, odd spaces, dashes and quotes by ASCII, and drops invisible marks.
pub fn normalize(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.chars().filter_map(normalize_char).collect() }
}

/// What [`normalize`] makes of one character.
pub fn normalize_char(c: char) -> Option<char> {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match c {
        _ if c.is_ascii() => Some(c),
        '！'..='～' => char::from_u32(c as u32 - FULL_WIDTH_OFFSET),
        '、' | '､' => Some(','),
        '。' => Some('.'),
        '\u{2010}'..='\u{2014}' | '\u{2212}' => Some('-'),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {
            None
        }
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    }
}

/// Decodes a stream piece by piece, in constant memory.
pub struct Decoder<R> {
    name: String,
    input: R,
    ended: bool,
    /// The bytes last read, of which the first `used` are decoded.
    bytes: Vec<u8>,
    used: usize,
    /// None while all is ASCII, which says nothing of the encoding.
    decoder: Option<encoding_rs::Decoder>,
    decoded: String,
    lines: Lines,
}

impl<R: Read> Decoder<R> {
    /// Not a multiple of the page size: some processors copy slowly between buffers that far apart.
    const CHUNK: usize = 60_000;
    /// The detector weighs a letter by its neighbours, so it sees this much of the ASCII before.
    const CONTEXT: usize = 64;

    /// `name` is what errors call the input.
    pub fn new(name: &str, input: R) -> Self {
        Self {
            name: name.into(),
            input,
            ended: false,
            bytes: Vec::with_capacity(Self::CHUNK),
            used: 0,
            decoder: None,
            decoded: String::new(),
            lines: Lines { tidied: String::new(), line: 1, after_return: false },
        }
    }

    /// The next piece of text, which may be empty and may end anywhere in a line.
    pub fn next_chunk(&mut self) -> Result<Option<&str>> {
        self.bytes.drain(..self.used);
        self.used = 0;
        // A terminal would wait for more if it were read again after its end.
        if !self.ended {
            let room = Self::CHUNK - self.bytes.len();
            let read = self.input.by_ref().take(room as u64).read_to_end(&mut self.bytes);
            self.ended = read.map_err(|error| unreadable(&self.name, error))? < room;
        } else if self.bytes.is_empty() {
            return Ok(None);
        }
        let ascii = match self.decoder {
            Some(_) => None,
            None if self.bytes.is_ascii() => Some(self.bytes.len()),
            None => Encoding::ascii_valid_up_to(&self.bytes)
                .checked_sub(Self::CONTEXT)
                .filter(|&length| length > 0),
        };
        self.used = ascii.unwrap_or(self.bytes.len());
        let (text, is_valid) = if ascii.is_some() {
            (str::from_utf8(&self.bytes[..self.used]).expect("it is ASCII"), true)
        } else {
            let decoder = self.decoder.get_or_insert_with(|| detect(&self.bytes, self.ended));
            let room = decoder.max_utf8_buffer_length_without_replacement(self.bytes.len());
            self.decoded.clear();
            self.decoded.reserve(room.expect("a chunk is small"));
            let (end, _) = decoder.decode_to_string_without_replacement(
                &self.bytes,
                &mut self.decoded,
                self.ended,
            );
            (self.decoded.as_str(), end == DecoderResult::InputEmpty)
        };
        match self.lines.tidy(text) {
            (Some(text), _) if is_valid => Ok(Some(text)),
            (_, line) => Err(Error::input("binary data, or text in more than one encoding")
                .on_line(&self.name, line)
                .with_help(
                    "save the file as plain text in UTF-8; UTF-16 needs its byte order mark",
                )),
        }
    }
}

/// A byte order mark, if there is one, overrules the guess.
fn detect(start: &[u8], is_whole: bool) -> encoding_rs::Decoder {
    /// A few characters fit many encodings, and then GBK is the likeliest among our users.
    const DOMAIN: &[u8] = b"cn";
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(start, is_whole);
    detector.guess(Some(DOMAIN), Utf8Detection::Allow).new_decoder()
}

/// Counts lines, and ends each with `\n`.
struct Lines {
    tidied: String,
    line: usize,
    after_return: bool,
}

impl Lines {
    /// The text, unless it has a character that no text holds, and the line that was reached.
    fn tidy<'a>(&'a mut self, text: &'a str) -> (Option<&'a str>, usize) {
        const DOS_END_OF_FILE: char = '\x1a';
        if !self.after_return
            && let Some(lines) = lines_if_tidy(text.as_bytes())
        {
            self.line += lines;
            return (Some(text), self.line);
        }
        self.tidied.clear();
        for c in text.chars() {
            match (std::mem::replace(&mut self.after_return, c == '\r'), c) {
                (true, '\n') | (_, DOS_END_OF_FILE) => {}
                (_, '\r' | '\n') => {
                    self.tidied.push('\n');
                    self.line += 1;
                }
                (_, '\0'..='\x08' | '\x0e'..='\x1f') => return (None, self.line),
                _ => self.tidied.push(c),
            }
        }
        (Some(&self.tidied), self.line)
    }
}

/// The number of line ends, unless there is a control character other than those and tabs.
/// Byte-wide sums with no early exit let the compiler use vectors.
fn lines_if_tidy(bytes: &[u8]) -> Option<usize> {
    let (mut lines, mut controls) = (0, 0);
    for block in bytes.chunks(224) {
        let mut newlines = 0u8;
        for &byte in block {
            newlines = newlines.wrapping_add(u8::from(byte == b'\n'));
            controls |= u8::from(byte < b' ') & u8::from(byte != b'\n') & u8::from(byte != b'\t');
        }
        lines += usize::from(newlines);
    }
    (controls == 0).then_some(lines)
}

/// A reader may pass on an error of ours, such as a limit.
fn unreadable(name: &str, error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| Error::input(format!("cannot read {name}: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encodings(text: &str) -> [Vec<u8>; 5] {
        let marked = format!("\u{feff}{text}");
        [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
            text.into(),
            encoding_rs::GB18030.encode(text).0.into(),
        ]
    }

    #[test]
    fn every_encoding_and_line_end_reads_alike_wherever_a_chunk_ends() {
        for shift in 59_990..60_002 {
            let clean = " ".repeat(shift) + &"1 石子２😀\n".repeat(5000);
            let end = ["\n", "\r\n", "\r"][shift % 3];
            for bytes in encodings(&clean.replace('\n', end)) {
                assert!(decode("input", &bytes).unwrap().text() == clean, "{shift}");
            }
        }
    }

    #[test]
    fn short_texts_in_older_encodings_are_read() {
        use encoding_rs::{GBK, WINDOWS_1251, WINDOWS_1252};
        for (encoding, text) in [
            (GBK, "张三,李四\n李四,王五\n"),
            (GBK, "甲,乙\n"),
            (GBK, "# 取石子\ndef moves(n):\n"),
            (GBK, "１，２\n"),
            (WINDOWS_1252, "Tromsø,Zürich\nSão Paulo,Málaga\n"),
            (WINDOWS_1251, "Москва,Казань\nКазань,Пермь\n"),
        ] {
            assert_eq!(decode("input", &encoding.encode(text).0).unwrap().text(), text);
        }
    }

    #[test]
    fn binary_data_is_refused_with_its_line() {
        let late = ["é\n".repeat(100_000).as_bytes(), b"\xe4\xb8"].concat();
        let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
        let cases: [(&[u8], usize); 4] =
            [(b"1 2\r\n3\x00", 2), (png, 3), (b"1\0 \x002\0", 1), (&late, 100_001)];
        for (bytes, line) in cases {
            let error = decode("input", bytes).unwrap_err();
            assert_eq!(error.line(), Some(line));
            assert!(error.message().contains("binary"), "{error}");
        }
    }

    #[test]
    fn an_endless_stream_is_refused_at_the_limit() {
        let error = read("input", io::repeat(b' '), 1 << 20).unwrap_err();
        assert_eq!(error.message(), "input is larger than the limit of 1 MiB");
    }

    #[test]
    fn typed_forms_become_ascii() {
        assert_eq!(normalize("１２，\u{3000}−３\u{a0}\u{200b}“é”\n"), "12, -3 \"é\"\n");
    }
}
