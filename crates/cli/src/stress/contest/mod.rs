//! The inputs of the contest problems, within their judges' formats and limits.

mod large;
mod small;

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use winnable_api::Limits;
use winnable_api::judge::{self, Deal, Game, Question, Verdict};
use winnable_core::{Budget, Outcome, Player, Reservation, Result};

use super::Subject;
use super::shrink::stretches;

/// In Remove Pairs, a front and a back. In divisor cards, a value and 1 if it is an opening, else
/// 0. In add-or-multiply, a number and 0.
type Card = [u32; 2];

pub(crate) struct ContestInputs {
    game: Game,
    memory: Reservation,
}

pub(crate) enum Edit {
    Remove(Range<usize>),
    /// The least values that leave the game the same.
    Relabel,
    Sort,
    /// Lowers one side of one card, and with `everywhere` each equal value on that side.
    Lower {
        card: usize,
        side: usize,
        by: u32,
        everywhere: bool,
    },
}

impl ContestInputs {
    pub fn new(game: Game, budget: &Budget) -> Self {
        Self { game, memory: budget.reservation("the list of inputs") }
    }

    fn solve(&self, deck: &[Card], question: &Question) -> Result<Verdict> {
        let values = deck.iter().map(|card| card[0]);
        // Within the judges' limits, no deck takes long.
        let solve = |deal: Deal| judge::solve(deal, question, &Limits::default().threads(1));
        let verdict = match self.game {
            Game::DivisorCards => solve(Deal::DivisorCards {
                cards: &values.map(u64::from).collect::<Vec<_>>(),
                openings: &openings(deck).map(u64::from).collect::<Vec<_>>(),
            }),
            Game::RemovePairs => {
                let cards = deck.iter().map(|&[front, back]| (front.into(), back.into()));
                solve(Deal::RemovePairs { cards: &cards.collect::<Vec<_>>() })
            }
            Game::AddOrMultiply => solve(Deal::AddOrMultiply {
                numbers: &values.map(i64::from).collect::<Vec<_>>(),
                mover: Player::First,
            }),
        };
        verdict.map_err(|error| error.0)
    }

    fn relabel(&self, deck: &mut [Card]) {
        match self.game {
            Game::DivisorCards => {}
            Game::AddOrMultiply => deck.iter_mut().for_each(|card| card[0] = 2 - card[0] % 2),
            Game::RemovePairs => {
                for side in 0..2 {
                    let values: BTreeSet<u32> = deck.iter().map(|card| card[side]).collect();
                    deck.iter_mut()
                        .for_each(|card| card[side] = values.range(..=card[side]).count() as u32);
                }
            }
        }
    }

    fn is_valid(&self, deck: &[Card]) -> bool {
        deck.iter().all(|card| card[0] > 0)
            && match self.game {
                Game::DivisorCards => openings(deck).next().is_some(),
                Game::RemovePairs => deck.iter().all(|card| card[1] > 0),
                Game::AddOrMultiply => true,
            }
    }
}

impl Subject for ContestInputs {
    type Case = Vec<Card>;
    type Edit = Edit;

    fn small(&mut self, count: usize) -> Result<(Vec<Vec<Card>>, bool)> {
        Ok((small::decks(self.game).take(count.div_ceil(2)).collect(), false))
    }

    fn large(&mut self, count: usize, rng: &mut Rng) -> Result<Vec<Vec<Card>>> {
        let extremes = large::extremes(self.game, count.div_ceil(3), rng);
        let random = count - extremes.len();
        let random =
            (0..random).map(|index| large::random(self.game, index as f64 / random as f64, rng));
        let mut decks = Vec::new();
        for deck in random.chain(extremes.into_iter().rev()) {
            self.memory.resize(self.memory.bytes() + size_of_val(&deck[..]) as u64 + 64)?;
            decks.push(deck);
        }
        decks.sort_by_key(Vec::len);
        Ok(decks)
    }

    fn edits(&self, deck: &Vec<Card>) -> Vec<Edit> {
        const MOST_LOWERED: usize = 20;
        let mut edits = vec![Edit::Relabel];
        edits.extend(stretches(deck.len()).map(Edit::Remove));
        let places = (0..deck.len().min(MOST_LOWERED)).flat_map(|card| [(card, 0), (card, 1)]);
        for (card, side) in places {
            let value = deck[card][side];
            let shared = deck.iter().filter(|other| other[side] == value).count() > 1;
            let halvings = (0..u32::BITS).rev().map(|bits| 1 << bits).filter(|&by| by <= value);
            let steps = [1, 2, 3].map(|to| value.saturating_sub(to)).into_iter().chain(halvings);
            for by in steps {
                let lower = |everywhere| Edit::Lower { card, side, by, everywhere };
                edits.extend(shared.then(|| lower(true)).into_iter().chain([lower(false)]));
            }
        }
        edits.push(Edit::Sort);
        edits
    }

    fn apply(&mut self, deck: &Vec<Card>, edit: &Edit) -> Result<Option<Vec<Card>>> {
        let mut edited = deck.clone();
        match *edit {
            Edit::Remove(ref cards) => drop(edited.drain(cards.clone())),
            Edit::Relabel => self.relabel(&mut edited),
            Edit::Sort => edited.sort_unstable(),
            Edit::Lower { card, side, by, everywhere: false } => edited[card][side] -= by,
            Edit::Lower { card, side, by, everywhere: true } => {
                let equal = edited.iter_mut().filter(|other| other[side] == deck[card][side]);
                equal.for_each(|other| other[side] -= by);
            }
        }
        Ok((edited != *deck && self.is_valid(&edited)).then_some(edited))
    }

    fn input(&mut self, deck: &Vec<Card>) -> Result<String> {
        let (count, values) = (deck.len(), deck.iter().map(|card| card[0]));
        Ok(match self.game {
            Game::DivisorCards => line(values) + &line(openings(deck)),
            Game::RemovePairs => {
                format!("{count}\n{}", deck.iter().copied().map(line).collect::<String>())
            }
            Game::AddOrMultiply => format!("{count}\n{}", line(values)),
        })
    }

    fn answer(&mut self, deck: &Vec<Card>) -> Result<(String, Outcome)> {
        let verdict = self.solve(deck, &Question::new())?;
        Ok((verdict.answer().into(), verdict.outcome()))
    }

    fn reason(&mut self, deck: &Vec<Card>) -> Result<String> {
        let verdict = self.solve(deck, &Question::new().explain(true))?;
        let is_over = match self.game {
            Game::DivisorCards => false,
            Game::RemovePairs => (0..2)
                .all(|side| distinct(deck.iter().map(|card| card[side])).count() == deck.len()),
            Game::AddOrMultiply => deck.len() == 1,
        };
        Ok(match (verdict.winning_moves().and_then(<[_]>::first), verdict.outcome()) {
            (Some(winning), _) if self.game == Game::DivisorCards => {
                format!("The first player wins by the move `{winning}`, and by no smaller opening.")
            }
            (Some(winning), _) => format!("The first player wins by the move `{winning}`."),
            (None, Outcome::Loss) if !is_over => "Every move of the first player loses.".into(),
            (None, Outcome::Loss) => "There is no move, and the first player has lost.".into(),
            (None, _) => "There is no move, and the first player has won.".into(),
        })
    }
}

fn openings(deck: &[Card]) -> impl Iterator<Item = u32> {
    distinct(deck.iter().filter(|card| card[1] == 1).map(|card| card[0]))
}

fn distinct(values: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let mut seen = HashSet::new();
    values.filter(move |&value| seen.insert(value))
}

fn line(numbers: impl IntoIterator<Item = u32>) -> String {
    let mut line = String::new();
    for number in numbers {
        let _ = write!(line, "{number} ");
    }
    line.pop();
    line + "\n"
}
