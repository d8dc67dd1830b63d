//! Every small deck, by its number of cards, without those that differ only in their labels.

use std::collections::{BTreeSet, HashSet};

use winnable_api::judge::Game;

use super::{Card, distinct};

type Deck = Vec<Card>;

pub(super) fn decks(game: Game) -> impl Iterator<Item = Deck> {
    let (most_cards, of_size): (usize, fn(usize) -> Vec<Deck>) = match game {
        Game::DivisorCards => (5, divisor_cards),
        Game::RemovePairs => (7, remove_pairs),
        Game::AddOrMultiply => (24, add_or_multiply),
    };
    (1..=most_cards).flat_map(of_size)
}

/// Only the numbers of odd and of even cards matter.
fn add_or_multiply(cards: usize) -> Vec<Deck> {
    let deck = |even| (0..cards).map(|card| [1 + u32::from(card + even >= cards), 0]).collect();
    (0..=cards).map(deck).collect()
}

/// Greedy solutions depend on the order of the cards, so the smallest decks come in every order.
fn remove_pairs(cards: usize) -> Vec<Deck> {
    const IN_EVERY_ORDER: usize = 4;
    let mut decks = vec![Deck::new()];
    for _ in 0..cards {
        decks = decks.iter().flat_map(|deck| with_one_more(deck)).collect();
        if cards > IN_EVERY_ORDER {
            let mut seen = HashSet::new();
            decks.retain(|deck| seen.insert(shape(deck)));
        }
    }
    decks
}

/// Each side of the new card repeats a label, or takes the next unused one.
fn with_one_more(deck: &[Card]) -> impl Iterator<Item = Deck> {
    let [fronts, backs] =
        [0, 1].map(|side| deck.iter().map(|card| card[side]).max().unwrap_or(0) + 1);
    (1..=fronts)
        .flat_map(move |front| (1..=backs).map(move |back| [deck, &[[front, back]]].concat()))
}

/// Equal for two decks exactly when reordering and relabelling makes one the other.
///
/// Under one labelling of the fronts, each back is known by how often it meets each front, in 4
/// bits a front. The shape is the least sorted list of those, over all labellings.
fn shape(deck: &[Card]) -> Vec<u32> {
    fn least(deck: &[Card], labels: &mut [u32], fixed: usize) -> Vec<u32> {
        let fronts = labels.len();
        let choose = |next| {
            labels.swap(fixed, next);
            let shape = least(deck, labels, fixed + 1);
            labels.swap(fixed, next);
            shape
        };
        if let Some(shape) = (fixed..fronts).map(choose).min() {
            return shape;
        }
        let mut backs = vec![0; deck.len()];
        for &[front, back] in deck {
            backs[back as usize - 1] += 1 << (4 * labels[front as usize - 1]);
        }
        backs.sort_unstable();
        backs
    }
    let fronts = deck.iter().map(|card| card[0]).max().unwrap_or(0);
    least(deck, &mut (0..fronts).collect::<Vec<_>>(), 0)
}

/// One deck for each pattern of divisions among its sorted cards, with each choice of openings.
fn divisor_cards(cards: usize) -> Vec<Deck> {
    const HIGHEST: u32 = 20;
    let mut hands = vec![Vec::new()];
    for _ in 0..cards {
        let longer = |hand: &Vec<u32>| -> Vec<_> {
            (*hand.last().unwrap_or(&1)..=HIGHEST)
                .map(|value| [&hand[..], &[value]].concat())
                .collect()
        };
        hands = hands.iter().flat_map(longer).collect();
    }
    hands.sort_by_key(|hand| hand.last().copied());
    let mut seen = BTreeSet::new();
    let pattern = |hand: &[u32]| -> Vec<_> {
        hand.iter().flat_map(|a| hand.iter().map(move |b| a % b == 0)).collect()
    };
    hands.retain(|hand| seen.insert(pattern(hand)));
    hands.iter().flat_map(|hand| with_openings(hand)).collect()
}

fn with_openings(hand: &[u32]) -> impl Iterator<Item = Deck> {
    let values: Vec<u32> = distinct(hand.iter().copied()).collect();
    (1..1u32 << values.len()).map(move |chosen| {
        let card =
            |&value: &u32| [value, chosen >> values.partition_point(|&less| less < value) & 1];
        hand.iter().map(card).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decks_of_pairs_are_counted_as_set_partitions_and_bipartite_multigraphs_are() {
        let counts = [1, 2, 3, 4, 5, 6].map(|cards| remove_pairs(cards).len());
        assert_eq!(counts, [1, 2 * 2, 5 * 5, 15 * 15, 91, 298]);
    }

    #[test]
    fn two_divisor_cards_are_equal_or_divide_or_do_not() {
        let decks = divisor_cards(2);
        let hands: BTreeSet<_> = decks.iter().map(|deck| [deck[0][0], deck[1][0]]).collect();
        assert_eq!((decks.len(), hands), (1 + 3 + 3, [[1, 1], [1, 2], [2, 3]].into()));
    }
}
