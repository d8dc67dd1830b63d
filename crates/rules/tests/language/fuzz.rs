//! Damaged programs get an answer or an error with a place: never a panic or a hang.

use fastrand::Rng;
use winnable_core::Source;
use winnable_rules::{Datum, constant_expression};

use crate::{each_move, load, programs, rounds, small_budget};

const WORDS: &str = "* ** ( ) [ ] { } , : = := . - @ ' \" \\ \t \n 0 -1 1e3 10**18 None True WIN lambda: yield return for in if else not is def nonlocal del \
    import turn moves result n t w d z s zip range map sorted split gain again named min next iter key= *t é （ f'{n}' count cycle groupby product .sort .pop";

/// Deletes, repeats, swaps or inserts a few words.
fn damaged(source: &str, rng: &mut Rng) -> String {
    let mut words: Vec<&str> = source
        .split_inclusive(|c: char| !c.is_alphanumeric())
        .flat_map(|word| <[&str; 2]>::from(word.split_at(word.floor_char_boundary(word.len() - 1))))
        .filter(|word| !word.is_empty())
        .collect();
    let spare: Vec<&str> = WORDS.split(' ').collect();
    let is_name = |word: &str| word.starts_with(char::is_alphanumeric);
    for _ in 0..rng.usize(1..4) {
        let (at, other) =
            (rng.usize(words.len() / 2..words.len()), words[rng.usize(..words.len())]);
        let name = (at..words.len()).find(|&index| is_name(words[index])).unwrap_or(at);
        match rng.u8(..8) {
            0 => drop(words.remove(at)),
            1 => words.insert(at, spare[rng.usize(..spare.len())]),
            2 => words.insert(name, "*"),
            3 | 4 => words[name] = spare[rng.usize(spare.len() - 32..spare.len())],
            _ if is_name(other) => words[name] = other,
            _ => words[name] = ["n", "t", "w", "d", "s", "None", "z"][rng.usize(..7)],
        }
    }
    words.concat()
}

#[test]
fn damaged_programs_never_panic() {
    let written: Vec<_> = include_str!("written.txt").split("\n---\n").collect();
    let mut loaded = 0;
    for seed in 0..rounds(3000) {
        let mut rng = Rng::with_seed(seed);
        let whole = if seed % 3 == 0 {
            written[rng.usize(..written.len())].into()
        } else {
            programs::random(seed)
        };
        let (source, budget) = (damaged(&whole, &mut rng), small_budget(0.05));
        let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let rules = load(&source, &budget)?;
            loaded += 1;
            let mut position = programs::positions(seed).swap_remove(2);
            position.resize(rules.parsed.fields.len(), Datum::Int(1));
            rules.parsed.kind(&rules.parsed.fields[0]);
            // A move that cannot be shown is this test's own error, at the `yield`.
            each_move(&rules, &position, &budget, |_, _| {})
        }));
        if let Err(error) = ran.unwrap_or_else(|_| panic!("seed {seed}:\n{source}")) {
            let is_placed =
                error.is_limit() || error.place().is_some() || error.message().contains("rules.py");
            assert!(is_placed, "{error}\n{source}");
        }
    }
    println!("{} damaged programs, of which {loaded} loaded", rounds(3000));
    assert!(loaded > rounds(300));
}

#[test]
fn word_salad_as_a_value_never_panics() {
    let words: Vec<&str> = WORDS.split(' ').collect();
    let mut rng = Rng::with_seed(1);
    let mut salad = || {
        (0..rng.usize(..6)).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>().join(" ")
    };
    let values = (0..rounds(5000)).filter(|_| {
        constant_expression(Source::new("value", &salad()), &small_budget(0.05)).is_ok()
    });
    assert!(values.count() > 10);
}
