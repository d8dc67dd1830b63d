//! A finished proof, and the questions that it answers.

use winnable_core::{Attempt, Budget, Player, Stop};
use winnable_rules::{Datum, Expression, Facts, LoadedRules};

use crate::{Listing, Naming, Rows, Total, WinningMoves};

/// The value of every position of a statement, and of every position that play reaches from one.
pub trait Proof {
    /// The outcome, and the Grundy value if that was proved. `None` outside the proof.
    fn value(&self, turn: Player, fields: &[Datum]) -> Option<Facts>;

    /// The least counterexample to a claim, by its sum and then in order, or `None` if the claim
    /// holds throughout the statement. `rules` must be those that the claim was compiled into.
    fn counterexample(
        &self,
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>>;

    /// At most `most` moves from a position to one whose Grundy value is `target`. For 0, which
    /// needs no Grundy values, these are the winning moves; another target wins a sum of games.
    fn winning_moves(
        &self,
        rules: &LoadedRules,
        turn: Player,
        fields: &[Datum],
        target: u64,
        most: usize,
        budget: &Budget,
    ) -> Attempt<WinningMoves>;

    /// The values as source, for `export`.
    fn listing(&self, _naming: Naming, _budget: &Budget) -> Attempt<Listing> {
        Err(Stop::declined("this kind of proof cannot be printed"))
    }

    /// The total over a box of rows, whose expressions are compiled into `rules`.
    fn total(&self, _rules: &LoadedRules, _rows: &Rows, _budget: &Budget) -> Attempt<Total> {
        Err(Stop::declined("this kind of proof gives no totals"))
    }

    /// How it was proved, as in `induction on an automaton of 7 states in base 2`.
    fn method(&self) -> String;
}
