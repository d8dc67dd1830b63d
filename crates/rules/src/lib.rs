//! Rules files: from Python source to one structured IR, and the ways of running it.
//!
//! This crate is internal to [Winnable](https://crates.io/crates/winnable), and any release may
//! change it. Use the `winnable` crate.

mod datum;
mod expression;
mod facts;
mod float;
mod interpreter;
pub mod ir;
mod loading;
mod lower;
pub mod native;
mod obstacles;
mod operations;
mod outline;
mod rules;
pub mod runtime;
mod solver;
mod syntax;
mod traversal;
mod types;

pub use datum::{Datum, Verdict};
pub use expression::{Evaluated, Expression, constant_expression};
pub use facts::Facts;
pub use float::Float;
pub use interpreter::{Cursor, Ending, MAX_CALL_DEPTH, Machine, Move};
pub use num_bigint::BigInt;
pub use outline::Outline;
pub use rules::{Entry, Rules};
pub use solver::{
    Choice, Codec, InterpretedGame, MoveLister, Position, Shape, Solver, Step, Worth,
};
pub use types::{Container, Kind, Text, Type, Types};
