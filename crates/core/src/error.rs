//! The one error type: bad input or a limit, with its place and the way out.

use std::fmt;

use crate::Place;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a question has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input, the rules or the question is at fault.
    Input,
    /// The time limit was reached.
    TimeLimit,
    /// The memory limit was reached.
    MemoryLimit,
    /// The user asked to stop.
    Interrupted,
    /// An allowance of steps is spent. [`crate::Budget::within`] catches this.
    #[doc(hidden)]
    Paused,
    /// A position needs a wider layout of cells. Whoever owns the game lays it out and asks again.
    #[doc(hidden)]
    Misfit,
}

/// What stopped one method, where that is no fault of the rules and another may get past it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Play came back to a position.
    Cycle,
    /// A value outgrew a stated limit, as one does where play runs away.
    Oversize,
}

/// The class that Python gives an error, where `main` may catch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exception {
    EndOfFile,
    Value,
    Index,
    Key,
    StopIteration,
    Exit,
}

impl Exception {
    pub const ALL: [Self; 6] =
        [Self::EndOfFile, Self::Value, Self::Index, Self::Key, Self::StopIteration, Self::Exit];

    pub fn name(self) -> &'static str {
        ["EOFError", "ValueError", "IndexError", "KeyError", "StopIteration", "SystemExit"]
            [self as usize]
    }
}

/// Boxed, so that a `Result` stays small in hot loops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    obstacle: Option<Obstacle>,
    exception: Option<Exception>,
    message: String,
    place: Option<Place>,
    line: Option<usize>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Error {
    /// Messages start in lower case and have no full stop, as rustc's do.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            kind,
            obstacle: None,
            exception: None,
            message,
            place: None,
            line: None,
            notes: Vec::new(),
            help: None,
        }))
    }

    #[cold]
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    #[must_use]
    pub fn caused_by(mut self, obstacle: Obstacle) -> Self {
        self.0.obstacle = Some(obstacle);
        self
    }

    #[must_use]
    pub fn of_class(mut self, exception: impl Into<Option<Exception>>) -> Self {
        self.0.exception = exception.into();
        self
    }

    /// Points at `place`, unless the error already has a nearer one.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// Names the line, in data that is streamed or whose lines are too long to show.
    #[must_use]
    pub fn on_line(mut self, input: &str, line: usize) -> Self {
        self.0.message.insert_str(0, &format!("{input}, line {line}: "));
        self.0.line = Some(line);
        self
    }

    /// Adds a fact, such as the position that caused the error.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Gives the way out.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the known name nearest to a mistyped one, if any is near.
    #[must_use]
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(typed, known) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        self.0.obstacle
    }

    pub fn exception(&self) -> Option<Exception> {
        self.0.exception
    }

    /// Whether the work was cut short, as opposed to being impossible.
    pub fn is_limit(&self) -> bool {
        self.0.kind != ErrorKind::Input
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    pub fn line(&self) -> Option<usize> {
        self.place().map(Place::line).or(self.0.line)
    }

    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{}:{}:{}: ", place.source.name(), place.line(), place.column())?;
        }
        f.write_str(self.message())?;
        for note in self.notes() {
            write!(f, "\nnote: {note}")?;
        }
        self.help().map_or(Ok(()), |help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}

/// The known name that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let typed = typed.to_lowercase();
    let allowed = typed.chars().count().div_ceil(3);
    known
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}
