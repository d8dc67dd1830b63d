//! Rules as a game: positions laid out in cells for the methods, and moves as users see them.

mod choices;
mod codec;
mod game;
mod inspection;
mod position;
mod reversal;
mod shape;

pub use choices::MoveLister;
pub use codec::Codec;
pub use game::{InterpretedGame, Writer};
pub use position::{Choice, Position, Solver, Step, Worth};
pub use shape::Shape;
