//! The answer to a game on a graph.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use winnable_core::{Budget, Outcome};
use winnable_families::kayles::Answer;

use super::Graph;
use crate::{Result, Value};

/// Who wins a game on a graph, and what else was asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Solution {
    outcome: Outcome,
    method: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    grundy: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winning_moves: Option<Vec<Move>>,
    vertices: usize,
    edges: usize,
    #[serde(skip)]
    moves_are_starts: bool,
}

/// A move, by its labels: ints if every label of the graph is one, pairs of ints on a board, and
/// else strings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Move {
    /// In geography and Node Kayles.
    Vertex(Value),
    /// In Arc Kayles.
    Edge(Value, Value),
}

impl Solution {
    pub(super) fn new<M>(
        graph: &Graph,
        Answer { outcome, grundy, winning_moves, method }: Answer<M>,
        label: impl Fn(M) -> Move,
        budget: &Budget,
    ) -> Result<Self> {
        // Twice the size of a move leaves room for its labels.
        let bytes = winning_moves.as_ref().map_or(0, Vec::len) * 2 * size_of::<Move>();
        let _memory = budget.reserve(bytes as u64, "the list of winning moves")?;
        Ok(Self {
            outcome,
            method,
            grundy,
            winning_moves: winning_moves.map(|moves| moves.into_iter().map(label).collect()),
            vertices: graph.vertex_count(),
            edges: graph.edge_count(),
            moves_are_starts: false,
        })
    }

    pub(super) fn with_loops(self, loops: usize) -> Self {
        Self { edges: self.edges + loops, ..self }
    }

    pub(super) fn of_starts(self) -> Self {
        Self { moves_are_starts: true, ..self }
    }

    /// For the player to move.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// How the answer was found, in words that may change.
    pub fn method(&self) -> &str {
        self.method
    }

    /// The Grundy value, if it was asked for.
    pub fn grundy(&self) -> Option<u64> {
        self.grundy.map(u64::from)
    }

    /// Every winning move, in the order of the vertices, if they were asked for.
    pub fn winning_moves(&self) -> Option<&[Move]> {
        self.winning_moves.as_deref()
    }

    /// The number of vertices in the graph.
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// The number of edges in the graph. Loops count only in Arc Kayles.
    pub fn edges(&self) -> usize {
        self.edges
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Vertices: {}, edges: {}", self.vertices, self.edges)?;
        let player = if self.moves_are_starts { "who picks the start" } else { "to move" };
        let fate = if self.outcome == Outcome::Win { "wins" } else { "loses" };
        write!(f, "The player {player} {fate}.")?;
        if let Some(grundy) = self.grundy {
            write!(f, "\nGrundy value: {grundy}")?;
        }
        if let Some(moves) = self.winning_moves() {
            let noun = if self.moves_are_starts { "starts" } else { "moves" };
            match moves.len() {
                0 => write!(f, "\nWinning {noun}: none")?,
                count => write!(f, "\nWinning {noun}: {count}")?,
            }
            moves.iter().try_for_each(|winning| write!(f, "\n  {winning}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vertex(v) => write_label(f, v),
            Self::Edge(a, b) => {
                write_label(f, a)?;
                f.write_str("-")?;
                write_label(f, b)
            }
        }
    }
}

/// Quotes a name unless it is one plain word.
fn write_label(f: &mut fmt::Formatter<'_>, label: &Value) -> fmt::Result {
    let is_plain = |c: char| c.is_alphanumeric() || "_.".contains(c);
    match label {
        Value::Str(name) if !name.is_empty() && name.chars().all(is_plain) => f.write_str(name),
        _ => write!(f, "{label}"),
    }
}

impl Serialize for Move {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(1))?;
        match self {
            Self::Vertex(v) => object.serialize_entry("name", v)?,
            Self::Edge(a, b) => object.serialize_entry("name", &(a, b))?,
        }
        object.end()
    }
}
