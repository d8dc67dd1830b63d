//! Proofs for a tuple of ints of every length.
//!
//! The value of a position is to be a function of its [`summary`]: a few commutative folds, such as
//! a xor or a count, of terms that depend on one item and on its index modulo a period. A candidate
//! is a Python expression, which is read into such folds. Nothing trusts a candidate: [`local`] judges
//! it for moves that rewrite a few neighbouring items, and [`at_once`] for moves on many items.

mod at_once;
mod candidate;
mod claim;
mod coordinates;
mod function;
mod local;
mod picker;
mod proof;
mod proposals;
mod reading;
mod search;
mod sum;
mod summary;
mod windows;

pub use proof::FoldProof;
pub use search::FoldSearch;
pub use sum::SumProof;
