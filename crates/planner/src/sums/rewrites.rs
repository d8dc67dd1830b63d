//! Every move of a word over a few letters, as a table of what may replace what.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use winnable_core::{Attempt, Budget, Stop};
use winnable_rules::{Datum, LoadedRules, MoveLister, Window};

use super::alone;

/// An index into the letters, or one of the ends.
pub(super) type Letter = u8;
pub(super) const START: Letter = 254;
pub(super) const END: Letter = 255;

pub(super) const MOST_LETTERS: usize = 64;

/// How many letters the moves may bring in, and how many windows may be tried.
const MOST_NEW_LETTERS: usize = 4;
const MOST_WINDOWS: usize = 1 << 14;
const MOST_STEPS: u64 = 1 << 25;

/// Wherever the first stands, the second may take its place. Both have the same ends.
pub(super) type Rewrite = (Vec<Letter>, Vec<Letter>);

pub(super) fn too_many_letters(window: &Window) -> Stop {
    Stop::declined(
        "this depends on an item's neighbours or its index, and the items take many values",
    )
    .at(window.place.clone())
}

/// The moves of one window, each with its label.
pub(super) fn window_moves(
    lister: &mut MoveLister,
    window: Vec<Datum>,
    mut visit: impl FnMut(Datum, Vec<Datum>) -> ControlFlow<()>,
) -> winnable_core::Result<()> {
    lister.moves(&alone(&Datum::Tuple(window)), 0, |mut choice| {
        let (Some(label), Datum::Tuple(new)) = (choice.name, choice.parts[0].fields.remove(0))
        else {
            unreachable!("a window's game yields named tuples");
        };
        Ok(visit(label, new))
    })
}

/// Tries every window, and adds the letters that the moves write.
pub(super) fn tabulate(
    games: &[(Window, LoadedRules)],
    letters: &mut Vec<Datum>,
    budget: &Budget,
) -> Attempt<BTreeSet<Rewrite>> {
    let most = MOST_LETTERS.min(letters.len() + MOST_NEW_LETTERS);
    let wide =
        games.iter().map(|game| &game.0).find(|it| !it.is_one_item()).expect("some window is wide");
    let table = budget.attempt_within(MOST_STEPS, || {
        loop {
            let (known, mut rewrites) = (letters.len(), BTreeSet::new());
            for (window, rules) in games {
                let count =
                    known.checked_pow(window.width as u32).filter(|&count| count <= MOST_WINDOWS);
                let mut lister = MoveLister::new(rules, budget)?;
                for number in 0..count.ok_or_else(|| too_many_letters(wide))? {
                    let digit = |place| (number / known.pow(place as u32) % known) as Letter;
                    let old: Vec<_> = (0..window.width).map(digit).collect();
                    let items =
                        old.iter().map(|&letter| letters[letter as usize].clone()).collect();
                    window_moves(&mut lister, items, |_, new| {
                        let new = new.into_iter().map(|item| numbered(letters, item, most));
                        let Some(new) = new.collect::<Option<Vec<_>>>() else {
                            return ControlFlow::Break(());
                        };
                        rewrites.insert((with_ends(window, &old), with_ends(window, &new)));
                        ControlFlow::Continue(())
                    })?;
                    if letters.len() > most {
                        return Err(too_many_letters(wide));
                    }
                }
            }
            if letters.len() == known {
                return Ok(trimmed(rewrites, known));
            }
        }
    });
    table?.ok_or_else(|| too_many_letters(wide))
}

/// `None` once there are too many letters.
pub(super) fn numbered(letters: &mut Vec<Datum>, item: Datum, most: usize) -> Option<Letter> {
    let index = letters.iter().position(|letter| *letter == item).unwrap_or_else(|| {
        letters.push(item);
        letters.len() - 1
    });
    (letters.len() <= most).then_some(index as Letter)
}

fn with_ends(window: &Window, word: &[Letter]) -> Vec<Letter> {
    let (start, end) = (window.at_start.then_some(START), window.at_end.then_some(END));
    start.into_iter().chain(word.iter().copied()).chain(end).collect()
}

/// The same moves, without the neighbours that make no difference.
fn trimmed(mut rewrites: BTreeSet<Rewrite>, letters: usize) -> BTreeSet<Rewrite> {
    loop {
        let mut neighbours = BTreeMap::<(Rewrite, usize), usize>::new();
        for shorter in rewrites.iter().flat_map(shortened) {
            *neighbours.entry(shorter).or_default() += 1;
        }
        // It holds beside each letter, and at the end of the word.
        let count = rewrites.len();
        rewrites.extend(neighbours.into_iter().filter(|it| it.1 > letters).map(|it| it.0.0));
        if rewrites.len() == count {
            let is_needed = |it: &&Rewrite| shortened(it).all(|it| !rewrites.contains(&it.0));
            return rewrites.iter().filter(is_needed).cloned().collect();
        }
    }
}

/// Without its first letter and without its last, where that is unchanged, each with that side's number.
fn shortened((old, new): &Rewrite) -> impl Iterator<Item = (Rewrite, usize)> {
    let cuts = [old.split_first().zip(new.split_first()), old.split_last().zip(new.split_last())];
    cuts.into_iter().enumerate().filter_map(|(side, cut)| {
        let ((read, old), (written, new)) = cut?;
        (read == written && old.iter().any(|&letter| letter < START))
            .then(|| ((old.to_vec(), new.to_vec()), side))
    })
}
