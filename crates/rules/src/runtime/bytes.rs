//! The bytes that `sys.stdin.buffer` gives. They lie as a string does, and borrow its methods.

use smallvec::SmallVec;
use winnable_core::{Error, Exception, Result};

use super::{Heap, Run, Tag, Value};
use crate::operations::PythonMethod;

impl Heap {
    pub(crate) fn encode(&mut self, text: Value) -> Result<Value> {
        let cells = match text.tag {
            Tag::Str if self.is_ascii(text) => text.run(),
            Tag::Str => {
                self.store_words(&Vec::from_iter(self.text(text).bytes().map(i64::from)))?
            }
            _ => return Err(text.unfit("`encode`", "a string")),
        };
        Ok(Value { tag: Tag::Bytes, word: cells.word() })
    }

    pub(crate) fn decode(&mut self, bytes: Value) -> Result<Value> {
        let text = as_text(bytes, "`decode`")?;
        if self.is_ascii(text) {
            return Ok(text);
        }
        match String::from_utf8(self.words(text.run()).iter().map(|&byte| byte as u8).collect()) {
            Ok(text) => self.new_str(&text),
            Err(_) => Err(Error::input("these bytes are not UTF-8").of_class(Exception::Value)),
        }
    }

    fn is_ascii(&self, text: Value) -> bool {
        self.spend(text.run().len / 4);
        self.words(text.run()).iter().all(|&code| code < 0x80)
    }

    pub(crate) fn join_bytes(&mut self, separator: Value, pieces: Run) -> Result<Value> {
        let pieces = self.duplicate(pieces)?;
        for cell in pieces.cells() {
            self.set(cell, as_text(self.get(cell), "`join`")?);
        }
        self.join(separator.run(), pieces).map(as_bytes)
    }

    /// `None` if bytes have no such method.
    pub(crate) fn bytes_method(
        &mut self,
        method: PythonMethod,
        bytes: Value,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        use PythonMethod::*;
        let name = || format!("`{}`", method.name());
        let searches = matches!(method, Count | Find | RightFind | Index | RightIndex);
        // Strings have more spaces, line ends and letters.
        let is_plain = |byte: &i64| matches!(byte, 0x9 | 0xa | 0xd | 0x20..0x80);
        match method {
            Format | FormatMap | IsDecimal | IsNumeric => return Ok(None),
            StartsWith | EndsWith | Replace => {}
            _ if searches || self.words(bytes.run()).iter().all(is_plain) => {}
            _ => {
                return Err(Error::input(format!("{} needs bytes that are plain ASCII", name()))
                    .with_help("make them a string first, with `.decode()`"));
            }
        }
        let mut given = SmallVec::<[Value; 3]>::new();
        for &argument in arguments {
            given.push(match argument.tag {
                Tag::Int if searches && given.is_empty() => Value::str(self.store(&[argument])?),
                Tag::Str | Tag::Tuple => as_text(argument, &name())?,
                Tag::Bytes => Value::str(argument.run()),
                _ => argument,
            });
        }
        let found = self.string_method(method, Value::str(bytes.run()), &given)?;
        if let Some(pieces @ Value { tag: Tag::List | Tag::Tuple, .. }) = found {
            let cells = self.cells_of(pieces);
            self.tags[cells.cells()].fill(Tag::Bytes);
        }
        Ok(found.map(as_bytes))
    }

    pub(super) fn repr_of_bytes(&self, bytes: Value) -> String {
        let bytes = Vec::from_iter(self.words(bytes.run()).iter().map(|&byte| byte as u8));
        let quote = if bytes.contains(&b'\'') && !bytes.contains(&b'"') { '"' } else { '\'' };
        let written = bytes.into_iter().map(|byte| match char::from(byte) {
            other @ ('"' | '\'') if other != quote => other.to_string(),
            _ => byte.escape_ascii().to_string(),
        });
        format!("b{quote}{}{quote}", String::from_iter(written))
    }
}

fn as_text(bytes: Value, needs: &str) -> Result<Value> {
    match bytes.tag {
        Tag::Bytes => Ok(Value::str(bytes.run())),
        _ => Err(bytes.unfit(needs, "bytes")),
    }
}

fn as_bytes(value: Value) -> Value {
    if value.tag == Tag::Str { Value { tag: Tag::Bytes, ..value } } else { value }
}
