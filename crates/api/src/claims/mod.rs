//! `guess` and `check`: claims about every position of a statement, and how sure we are of them.

mod check;
mod claim_lints;
mod domain;
mod findings;
mod guess;
mod scope;
mod solved;
mod test_tables;

pub use findings::{Certainty, Check, Guess};
