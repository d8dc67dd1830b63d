//! A script's input and output, in large blocks.
//!
//! Output is written out before any read that could wait, so a dialogue needs no `flush`, and
//! before any long search, so that Ctrl-C loses none.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use winnable_core::{Budget, Error, ErrorKind, Exception, Reservation, Result, text};

use crate::runtime::{Heap, MAX_ITEMS, Tag, Value, oversize};

const BLOCK: usize = 1 << 16;
const LONG_WORK: u64 = 1 << 24;
const INPUT: &str = "the input";

pub(super) struct Console<'a> {
    input: &'a mut dyn Read,
    output: &'a mut dyn Write,
    errors: &'a mut dyn Write,
    /// The bytes that have come in, of which those from `next` to `filled` are unread.
    incoming: Vec<u8>,
    next: usize,
    filled: usize,
    has_ended: bool,
    lines_read: usize,
    outgoing: Vec<u8>,
    memory: Reservation,
    budget: &'a Budget,
}

impl<'a> Console<'a> {
    pub fn new(
        input: &'a mut dyn Read,
        output: &'a mut dyn Write,
        errors: &'a mut dyn Write,
        budget: &'a Budget,
    ) -> Self {
        Self {
            input,
            output,
            errors,
            incoming: Vec::new(),
            next: 0,
            filled: 0,
            has_ended: false,
            lines_read: 0,
            outgoing: Vec::new(),
            memory: budget.reservation(INPUT),
            budget,
        }
    }

    /// With its end. It is empty only after the last.
    pub fn line(&mut self) -> Result<Cow<'_, str>> {
        self.begin()?;
        let mut len = 0;
        loop {
            let unseen = &self.incoming[self.next + len..self.filled];
            match unseen.iter().position(|&byte| byte == b'\n') {
                Some(end) => return self.take(len + end + 1),
                None if self.has_ended => return self.take(len + unseen.len()),
                None => len += unseen.len(),
            }
            self.fill()?;
        }
    }

    pub fn rest(&mut self) -> Result<Cow<'_, str>> {
        self.begin()?;
        self.fill_to_end()?;
        self.take(self.filled - self.next)
    }

    /// The error for a read past the last line.
    pub fn ended(&self) -> Error {
        let message = match self.lines_read {
            0 => "the input is empty".into(),
            last => format!("the input ends after line {last}"),
        };
        Error::input(message).of_class(Exception::EndOfFile)
    }

    /// An error that nothing caught, under Python's name for it, and with how far the input was read.
    pub fn uncaught(&self, error: Error) -> Error {
        let (Some(class), Some(place)) = (error.exception(), error.place()) else { return error };
        let named =
            Error::input(format!("{}: {}", class.name(), error.message())).at(place.clone());
        match self.lines_read {
            last @ 1.. if class != Exception::EndOfFile => {
                named.note(format!("the input had been read to the end of line {last}"))
            }
            _ => named,
        }
    }

    /// PowerShell's `>` writes UTF-16, which is decoded as a whole.
    #[inline]
    fn begin(&mut self) -> Result<()> {
        if self.incoming.is_empty() && !self.has_ended {
            self.fill()?;
            if matches!(self.incoming[..self.filled], [0xff | 0xfe, ..]) {
                self.fill_to_end()?;
                self.incoming = text::decode(INPUT, &self.incoming[..self.filled])?.text().into();
                self.filled = self.incoming.len();
            }
        }
        Ok(())
    }

    fn take(&mut self, len: usize) -> Result<Cow<'_, str>> {
        let mut bytes = &self.incoming[self.next..self.next + len];
        if self.lines_read == 0 {
            bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        }
        self.next += len;
        self.lines_read += bytes.split_inclusive(|&byte| byte == b'\n').count();
        Ok(match str::from_utf8(bytes) {
            Ok(text) if bytes.contains(&b'\r') => text.replace("\r\n", "\n").into(),
            Ok(text) => text.into(),
            Err(_) => text::decode(INPUT, bytes)?.text().replace("\r\n", "\n").into(),
        })
    }

    fn fill_to_end(&mut self) -> Result<()> {
        while !self.has_ended {
            self.fill()?;
        }
        Ok(())
    }

    fn fill(&mut self) -> Result<()> {
        self.flush()?;
        self.budget.check()?;
        if self.next > 0 {
            self.incoming.copy_within(self.next..self.filled, 0);
            (self.filled, self.next) = (self.filled - self.next, 0);
        }
        if self.filled > MAX_ITEMS {
            return Err(oversize(format!(
                "this reads more than {MAX_ITEMS} bytes, which is the limit"
            )));
        } else if self.filled == self.incoming.len() {
            let size = BLOCK.max(2 * self.filled).min(MAX_ITEMS + 1);
            self.memory.resize(size as u64)?;
            self.incoming.resize(size, 0);
        }
        match self.input.read(&mut self.incoming[self.filled..]) {
            Ok(count) => (self.filled, self.has_ended) = (self.filled + count, count == 0),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => {
                let unreadable = |cause| Error::input(format!("cannot read {INPUT}: {cause}"));
                return Err(cause.downcast().unwrap_or_else(unreadable));
            }
        }
        Ok(())
    }

    pub fn write(&mut self, heap: &Heap, value: Value) -> Result<()> {
        let is_ascii = |code: &i64| *code < 0x80;
        match value.tag {
            Tag::Int => write!(self.outgoing, "{}", value.word).map_err(unwritable)?,
            Tag::Str if heap.words(value.run()).iter().all(is_ascii) => {
                heap.spend(value.run().len / 4);
                self.outgoing.extend(heap.words(value.run()).iter().map(|&code| code as u8))
            }
            _ => self.outgoing.extend(heap.str(value)?.as_bytes()),
        }
        if self.outgoing.len() >= BLOCK { self.flush() } else { Ok(()) }
    }

    pub fn warn(&mut self, text: &str) -> Result<()> {
        self.flush()?;
        self.errors.write_all(text.as_bytes()).map_err(unwritable)
    }

    /// Does work that can go on after a pause. If it is long, the output need not wait for it.
    #[inline]
    pub fn before_long<T>(&mut self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        if !self.outgoing.is_empty()
            && let Some(done) = self.budget.within(LONG_WORK, &mut work)?
        {
            return Ok(done);
        }
        self.flush().and_then(|()| work())
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.outgoing.is_empty() {
            return Ok(());
        }
        let written = self.output.write_all(&self.outgoing).and_then(|()| self.output.flush());
        self.outgoing.clear();
        written.map_err(unwritable)
    }
}

fn unwritable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::new(ErrorKind::Interrupted, "the output was closed"),
        _ => cause
            .downcast()
            .unwrap_or_else(|cause| Error::input(format!("cannot write the output: {cause}"))),
    }
}
