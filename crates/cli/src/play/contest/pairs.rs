//! Remove Pairs.

use winnable_api::judge::{self, Question, Verdict};
use winnable_api::{Limits, Result};
use winnable_core::{Error, Player};

use super::{Cards, Wording, spaced};

/// The cards that are left: each one's number in the deal, and its front and back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pairs(Vec<(usize, (i64, i64))>);

impl Pairs {
    pub fn new(faces: &[i64]) -> Result<Self> {
        let (cards, []) = faces.as_chunks() else {
            let error = Error::input("the last card has a front but no back");
            return Err(error.with_help("give each card as FRONT,BACK").into());
        };
        Ok(Self((1..).zip(cards.iter().map(|&[front, back]| (front, back))).collect()))
    }
}

impl Cards for Pairs {
    /// Two places among the cards that are left, the earlier first.
    type Move = (usize, usize);

    fn show(&self) -> String {
        let card = |(number, (front, back)): &(_, _)| format!("{number}:({front},{back})");
        format!("cards {}", spaced(self.0.iter().map(card)))
    }

    fn moves(&self) -> impl Iterator<Item = Self::Move> {
        let pairs = (0..self.0.len()).flat_map(|a| (a + 1..self.0.len()).map(move |b| (a, b)));
        pairs.filter(|&(a, b)| {
            let ((_, a), (_, b)) = (self.0[a], self.0[b]);
            a.0 == b.0 || a.1 == b.1
        })
    }

    fn wording(&self, (a, b): Self::Move) -> Wording {
        let (a, b) = (self.0[a].0, self.0[b].0);
        let other_spellings = vec![format!("{a} {b}"), format!("{b} {a}"), format!("{a} and {b}")];
        Wording { shown: judge::Move::Remove(a, b).to_string(), name: None, other_spellings }
    }

    fn after(&self, (a, b): Self::Move) -> Self {
        Self([&self.0[..a], &self.0[a + 1..b], &self.0[b + 1..]].concat())
    }

    fn judge(&self, _: Player, question: &Question, limits: &Limits) -> Result<Verdict> {
        let cards: Vec<_> = self.0.iter().map(|&(_, faces)| faces).collect();
        judge::solve(judge::Deal::RemovePairs { cards: &cards }, question, limits)
    }

    fn is(&self, (a, b): Self::Move, named: judge::Move) -> bool {
        [judge::Move::Remove(a + 1, b + 1), judge::Move::Remove(b + 1, a + 1)].contains(&named)
    }

    fn is_worth_timing(&self) -> bool {
        self.0.len() <= 20
    }
}
