//! What a caller asks of a game on a graph.

use std::fmt::Display;

use winnable_core::{Error, Result};

#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Game {
    Geography,
    ArcKayles,
    NodeKayles,
}

/// Where play starts, and what to find besides the outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Question {
    pub(super) start: Option<String>,
    pub(super) grundy: bool,
    pub(super) moves: bool,
}

impl Question {
    /// A question with no options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with the token on this vertex, as `--from` does. A cell is written `row,column`.
    /// Only in geography.
    pub fn start(self, vertex: impl Display) -> Self {
        Self { start: Some(vertex.to_string()), ..self }
    }

    /// Asks for the Grundy value. Not in geography.
    pub fn grundy(self, grundy: bool) -> Self {
        Self { grundy, ..self }
    }

    /// Asks for every winning move, which geography always gives.
    pub fn moves(self, moves: bool) -> Self {
        Self { moves, ..self }
    }

    /// Refuses an option that the game does not have.
    #[doc(hidden)]
    pub fn check(&self, game: Game) -> Result<()> {
        match game == Game::Geography {
            true if self.grundy => Err(Error::input("--grundy is not available in geography")
                .note("a matching says who wins and how, but gives no Grundy value")
                .with_help("on a small graph, write the game as a rules file")),
            false if self.start.is_some() => Err(Error::input("--from is only for geography")),
            _ => Ok(()),
        }
    }
}
