//! `guess` and `check`: claims about every position of a statement, and how sure we are of them.

mod check;
mod claim_lints;
mod conjecture;
mod domain;
mod findings;
mod guess;
mod heap_value;
mod outliers;
mod probe;
mod scope;
mod sequences;
mod shortcuts;
mod solved;
mod test_tables;
mod vocabulary;

pub(crate) use conjecture::{Answered, Asked, Conjecture, Conjectures, Conjecturing};
pub use findings::{Certainty, Check, Guess};
pub use scope::sequences_of;
pub use sequences::{Items, Order, Sequences};
pub(crate) use shortcuts::Shortcuts;
