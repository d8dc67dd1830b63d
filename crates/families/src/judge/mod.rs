//! The three contest problems, and readers for their judges' formats.

pub mod add_or_multiply;
mod divisibility;
pub mod divisor_cards;
mod numbers;
pub mod read;
pub mod remove_pairs;
