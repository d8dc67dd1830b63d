//! Random and extreme decks, up to the judges' limits.

use fastrand::Rng;

use winnable_api::judge::Game;

use super::Card;

const LARGEST_VALUE: u32 = 1_000_000_000;
const MOST_PAIRS: u32 = 18;
const MOST_NUMBERS: usize = 1_000_000;
/// The highest divisor card. The judge states no count, so this is also the most cards.
const HUNDRED: u32 = 100;

/// A deck that is larger the nearer `stage` is to 1.
pub(super) fn random(game: Game, stage: f64, rng: &mut Rng) -> Vec<Card> {
    let between = |least: f64, most: f64| (least * ((most + 1.0) / least).powf(stage)) as u32;
    match game {
        Game::DivisorCards => divisor_cards(between(3.0, HUNDRED.into()), rng),
        Game::RemovePairs => remove_pairs(between(4.0, MOST_PAIRS.into()), rng),
        Game::AddOrMultiply => {
            // Longer lists find nothing new but slowness, which the extremes are for.
            let count = between(1.0, 2000.0) as usize + rng.usize(..2);
            // The first player can win only with at most one even number.
            let even = if rng.u8(..4) == 0 { rng.usize(..=count) } else { rng.usize(..5) / 2 };
            let largest = if rng.bool() { 10 } else { LARGEST_VALUE };
            numbers(count, even, largest, rng)
        }
    }
}

/// Up to `most` decks at the limits, the most telling first.
pub(super) fn extremes(game: Game, most: usize, rng: &mut Rng) -> Vec<Vec<Card>> {
    let cards = |count, card: fn(u32) -> Card| (1..=count).map(card).collect::<Vec<_>>();
    let decks = match game {
        Game::DivisorCards => vec![
            cards(HUNDRED, |value| [value, 1]),
            cards(HUNDRED, |value| [value, 1 - value % 2]),
            cards(HUNDRED, |_| [1, 1]),
            cards(HUNDRED - 1, |_| [HUNDRED, 1]),
            cards(HUNDRED, |value| [value.div_ceil(2), 1]),
            cards(HUNDRED, |value| [HUNDRED + 1 - value, 1]),
            cards(1, |_| [HUNDRED, 1]),
        ],
        Game::RemovePairs => vec![
            cards(MOST_PAIRS, |_| [LARGEST_VALUE; 2]),
            cards(MOST_PAIRS, |card| [LARGEST_VALUE + 1 - card, card]),
            cards(MOST_PAIRS, |card| [card.div_ceil(2), card / 2 + 1]),
            cards(MOST_PAIRS, |card| [card % 3 + 1, card.div_ceil(3)]),
            cards(MOST_PAIRS - 1, |card| [LARGEST_VALUE, card]),
            cards(1, |_| [LARGEST_VALUE; 2]),
        ],
        Game::AddOrMultiply => {
            let shapes = [(0, 1), (0, 2), (1, 0), (0, MOST_NUMBERS)].into_iter().take(most);
            let longest =
                shapes.map(|(fewer, even)| numbers(MOST_NUMBERS - fewer, even, LARGEST_VALUE, rng));
            let single = [LARGEST_VALUE, LARGEST_VALUE - 1].map(|number| vec![[number, 0]]);
            longest.chain(single).collect()
        }
    };
    decks.into_iter().take(most).collect()
}

fn divisor_cards(count: u32, rng: &mut Rng) -> Vec<Card> {
    let is_smooth = |value: &u32| 8640_u32.is_multiple_of(*value);
    let values: Vec<u32> = match rng.u8(..4) {
        0 => (1..=HUNDRED).collect(),
        1 => (2..=HUNDRED).filter(is_smooth).collect(),
        2 => (2..=HUNDRED.min(2 * count)).collect(),
        _ => (1..=count).collect(),
    };
    // With many openings, nearly every deck is a win.
    let rarity = if rng.bool() { 2 } else { count };
    let card =
        |index| [values[rng.usize(..values.len())], (index == 0 || rng.u32(..rarity) == 0).into()];
    (0..count).map(card).collect()
}

/// With few labels, so that cards match. The labels themselves may be large.
fn remove_pairs(count: u32, rng: &mut Rng) -> Vec<Card> {
    let (large, kinds) = (rng.bool(), [rng.u32(2..=count), rng.u32(2..=count)]);
    let labels: Vec<u32> =
        (1..=count).map(|small| if large { rng.u32(1..=LARGEST_VALUE) } else { small }).collect();
    (0..count).map(|_| kinds.map(|kinds| labels[rng.u32(..kinds) as usize])).collect()
}

fn numbers(count: usize, even: usize, largest: u32, rng: &mut Rng) -> Vec<Card> {
    let number = |index| [2 * rng.u32(1..=largest / 2) - u32::from(index >= even), 0];
    let mut deck: Vec<Card> = (0..count).map(number).collect();
    rng.shuffle(&mut deck);
    deck
}
