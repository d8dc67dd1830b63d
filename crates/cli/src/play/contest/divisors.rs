//! Divisor cards.

use winnable_api::judge::{self, Question, Verdict};
use winnable_api::{Limits, Result};
use winnable_core::Player;

use super::deal::Deal;
use super::{Cards, Wording, spaced};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Divisors {
    cards: Vec<u64>,
    /// The values that may be taken now. Like the cards, they are in increasing order.
    allowed: Vec<u64>,
}

impl Divisors {
    pub fn new(Deal { numbers, openings }: Deal) -> Self {
        let sorted = |values: &[i64]| {
            let mut values: Vec<_> = values.iter().map(|value| value.unsigned_abs()).collect();
            values.sort_unstable();
            values
        };
        let mut allowed = sorted(openings.as_ref().unwrap_or(&numbers));
        allowed.dedup();
        Self { cards: sorted(&numbers), allowed }
    }
}

impl Cards for Divisors {
    type Move = u64;

    fn show(&self) -> String {
        format!("cards {}", spaced(&self.cards))
    }

    fn moves(&self) -> impl Iterator<Item = u64> {
        self.allowed.iter().copied()
    }

    fn wording(&self, card: u64) -> Wording {
        let shown = judge::Move::Take(card).to_string();
        Wording { shown, name: Some(card.to_string()), other_spellings: Vec::new() }
    }

    fn after(&self, taken: u64) -> Self {
        let mut cards = self.cards.clone();
        cards.remove(cards.partition_point(|&card| card < taken));
        let follows = |card: &u64| card.is_multiple_of(taken) || taken.is_multiple_of(*card);
        let mut allowed: Vec<_> = cards.iter().copied().filter(follows).collect();
        allowed.dedup();
        Self { cards, allowed }
    }

    fn judge(&self, _: Player, question: &Question, limits: &Limits) -> Result<Verdict> {
        let deal = judge::Deal::DivisorCards { cards: &self.cards, openings: &self.allowed };
        judge::solve(deal, question, limits)
    }

    fn is(&self, card: u64, named: judge::Move) -> bool {
        named == judge::Move::Take(card)
    }

    fn is_worth_timing(&self) -> bool {
        self.cards.len() <= 30
    }
}
