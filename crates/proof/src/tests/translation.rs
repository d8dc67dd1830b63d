//! The translation against the interpreter, on random rules.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;

use super::*;
use crate::automaton::{Numeration, Space};
use crate::game::TranslatedGame;
use crate::work::Work;

const SMALL: [i64; 12] = [-13, -8, -3, -2, -1, 0, 1, 2, 3, 5, 8, 14];
const HUGE: [i64; 6] = [-(1 << 57), -1_000_000_000_007, -1, 987_654_321, 1 << 40, (1 << 57) - 1];

/// `E` is an int, `C` a condition, `K` a small constant, and `S` a statement, with `>` to indent.
const INTS: &[&str] = &[
    "(E + E)",
    "(E - E)",
    "(K * E)",
    "(E // K)",
    "(E % K)",
    "(-E)",
    "(~E)",
    "abs(E)",
    "min(E, E)",
    "max(E, E, K)",
    "(E & E)",
    "(E | E)",
    "(E ^ E)",
    "(E >> 2)",
    "(E << 1)",
    "(E if C else E)",
    "(E and E)",
    "(E or E)",
    "(E + (C))",
    "(4, -1, 7)[E % 4]",
    "sorted((E, E))[1]",
    "(E % 3 * E)",
    "{0: 5, 2: K}.get(E, E)",
    "sum(x for x in (E, E) if x > K)",
    "divmod(E, K)[1]",
    "len({E, E})",
    "sorted({E, E})[-1]",
    "list(set((8, 0, K)))[0]",
    "round(E)",
    "(E % 3 == 2.0)",
    "((E).bit_length() % 3)",
    "(bin(E).count('1') & 1)",
    "(E, E).count(E)",
    "[E, E][C]",
    "next((x for x in (E, E) if x % 2), K)",
    "(1 << (E).bit_length() - 1)",
];
const CONDITIONS: &[&str] = &[
    "E < E",
    "E >= E",
    "E == E",
    "E != K",
    "not E",
    "(C and C)",
    "(C or C)",
    "E in (1, -2, 8)",
    "(E, E) <= (E, K)",
    "E in range(K, E, 3)",
    "K < E <= E",
    "(E, K) != (E, E)",
    "(E).bit_count() > 2",
    "(E).bit_length() == 3",
    "E not in {E, 3}",
];
const STATEMENTS: &[&str] = &[
    "yield E, E",
    "yield E, b",
    "c = E",
    "c += K",
    "assert C",
    "if C:\n>S\nS",
    "if C:\n>S\nelse:\n>S",
    "if C:\n>return",
    "for k in range(E):\n>S",
    "for k in range(E, E, K):\n>yield k, c",
    "for k in range(a, b):\n>if C:\n>>break\n>c += 2\n>S",
    "for k in reversed(range(E)):\n>if C:\n>>continue\n>yield k, c",
    "while c < b:\n>yield c, a\n>c += 3",
    "k = 1\nwhile k <= E:\n>yield k, c\n>k *= 2",
    "c = any(C for k in range(E))",
    "for k in range(E):\n>if k % 3 == a % 4:\n>>c = k\n>>break\nelse:\n>c = K",
    "for k in (E, E):\n>S",
    "for k in {E, E, 8}:\n>S",
    "for k in {a, b}:\n>if C:\n>>yield k, c",
    "for k in {8, 0, 3}:\n>c = 2 * c + k",
    "for k in range(E):\n>out = [(j, k) for j in range(k)]\n>if C:\n>>break\nelse:\n>out = []\nyield from out",
    "yield from [(k, c) for k in range(E) if C] + [(a, E)]",
    "out = [(a, c)]\nfor k in range(E):\n>if C:\n>>break\n>out.append((k, b))\n>for j in range(k):\n>>out += [(j, k)]\nif C:\n>yield from out",
    "out = []\nfor k in range(E):\n>out.append((k, b))\n>if C:\n>>yield from out",
    "for k in reversed(sorted([a, b])):\n>c = 2 * c + k",
    "for k in evens(E):\n>if k > b:\n>>break\n>S",
    "c = first_multiple(E)",
    "row = [a, b]\nif C:\n>row.append(c)\nrow[0] = E\nc = row.pop() - row[0]",
];
const HELPERS: &str = "
from itertools import *
digits = [3, 1, 2]
places = {3: 0, 1: 1, 2: 2}
def evens(end):
    yield from range(0, end, 2)
def first_multiple(n):
    while n % 3:
        n += 1
    return n
";

fn expand(template: &str, depth: u32, rng: &mut Rng) -> String {
    let mut text = String::new();
    for symbol in template.chars() {
        let indent =
            text.rsplit('\n').next().unwrap_or("").chars().take_while(|&c| c == ' ').count();
        let mut pick = |options: &[&str]| {
            expand(options[rng.usize(..options.len())], depth.saturating_sub(1), rng)
        };
        text += &match symbol {
            '>' if text.trim_end_matches(' ').ends_with('\n') => " ".into(),
            'K' => pick(&["(-3)", "(-1)", "0", "1", "2", "2", "3", "5"]),
            'E' if depth == 0 => pick(&["a", "b", "a", "b", "c", "k", "K"]),
            'E' => pick(&[INTS, &["a", "b", "c", "k"]].concat()),
            'C' => pick(if depth == 0 { &CONDITIONS[..4] } else { CONDITIONS }),
            'S' => {
                let options = if depth == 0 { &STATEMENTS[..4] } else { STATEMENTS };
                pick(options).replace('\n', &format!("\n{}", " ".repeat(indent)))
            }
            _ => symbol.into(),
        };
    }
    text
}

/// The next positions.
fn interpreted(
    rules: &LoadedRules,
    fields: &[Datum],
) -> winnable_core::Result<BTreeSet<Vec<Datum>>> {
    let budget = Budget::default();
    let mut machine = winnable_rules::Machine::new(rules, &budget)?;
    let fields =
        fields.iter().map(|field| machine.heap.import(field)).collect::<Result<Vec<_>, _>>()?;
    let mut moves = BTreeSet::new();
    let listed = budget.within(1 << 24, || {
        machine.moves(Player::First, &fields, |machine, next| {
            let cells = machine.fields(next.to)?;
            moves.insert(
                machine
                    .heap
                    .items(cells)
                    .map(|field| machine.heap.export(field))
                    .collect::<Result<_, _>>()?,
            );
            Ok(ControlFlow::Continue(()))
        })
    })?;
    listed
        .map(|()| moves)
        .ok_or_else(|| winnable_core::Error::new(winnable_core::ErrorKind::Paused, "it takes long"))
}

/// The next positions, or `None` at an obstacle.
fn translated(
    game: &mut TranslatedGame,
    fields: &[Datum],
) -> Attempt<Option<BTreeSet<Vec<Datum>>>> {
    let space = game.space();
    let placed = |(index, mode): (usize, &crate::game::Mode)| {
        Some((index, mode.point(Player::First, fields)?))
    };
    let (mode, point) = game.modes.iter().enumerate().find_map(placed).unwrap();
    let play = game.play(mode)?;
    if play.obstacles.iter().any(|(blocked, _)| blocked.contains(&point)) {
        return Ok(None);
    }
    let mut here = space.constant(&[], true)?;
    for (&var, &int) in game.modes[mode].tracks().iter().zip(&point) {
        here = space.and(&here, &space.number(var, int.into())?)?;
    }
    let mut moves = BTreeSet::new();
    for edge in &play.edges {
        let targets = space.members(&edge.image(space, &here)?, 10_000)?.0;
        moves.extend(targets.iter().filter_map(|target| game.modes[edge.to].position(target)));
    }
    Ok(Some(moves))
}

/// Compares the moves at some pairs of values, and says at how many there was no obstacle.
fn compare(body: &str, numeration: Numeration, positions: &[[i64; 2]]) -> usize {
    let source = format!("def moves(a, b):\n c = k = 1\n {}\n{HELPERS}", body.replace('\n', "\n "));
    let subject = Subject::new(&source).bounded(vec![Bound::AtLeast(-1); 2]);
    let work = Work::new(&Budget::default());
    let mut game =
        TranslatedGame::new(&subject.rules, &subject.statement, Space { numeration, work: &work })
            .unwrap();
    let mut compared = 0;
    for fields in positions.iter().map(|position| ints(position)) {
        let Ok(Some(found)) = work.within(1 << 23, || translated(&mut game, &fields)) else {
            break;
        };
        match (found, interpreted(&subject.rules, &fields)) {
            (None, _) => {}
            (_, Err(error)) if error.is_limit() || error.obstacle().is_some() => {}
            // An automaton's members are listed only as far as 64 bits.
            (_, Ok(moves))
                if moves.iter().flatten().any(|field| matches!(field, Datum::Big(_))) => {}
            (Some(found), expected) => {
                assert_eq!(Ok(found), expected, "at {fields:?} in {numeration}:\n{source}");
                compared += 1;
            }
        }
    }
    compared
}

/// `WINNABLE_SEEDS=100` makes the random tests a hundred times as long.
pub(super) fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("WINNABLE_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

fn random_pairs(values: &[i64], rng: &mut Rng) -> [[i64; 2]; 12] {
    [(); 12].map(|()| [(); 2].map(|()| values[rng.usize(..values.len())]))
}

fn compare_at_random(template: &str, depth: u32, values: &[i64], count: u64) {
    let (mut compared, mut asked) = (0, 0);
    for seed in seeds(count) {
        let rng = &mut Rng::with_seed(seed);
        let numeration = if seed % 8 == 7 { Numeration::FIBONACCI } else { Numeration::BINARY };
        let positions = random_pairs(values, rng);
        compared += compare(&expand(template, depth, rng), numeration, &positions);
        asked += positions.len();
    }
    assert!(2 * compared > asked, "only {compared} of {asked} positions were translated");
}

#[test]
fn expressions_mean_what_they_do_in_the_interpreter() {
    compare_at_random("yield E, C", 2, &[&SMALL[..], &HUGE].concat(), 120);
}

#[test]
fn loops_and_branches_mean_what_they_do_in_the_interpreter() {
    compare_at_random("S\nS\nyield c, 0", 1, &SMALL, 120);
}

/// Some of these, such as changing a list while a loop reads it, are rightly declined.
#[test]
fn aliases_generators_and_other_idioms_mean_what_they_do_in_the_interpreter() {
    let idioms: Vec<_> = include_str!("idioms.txt").trim_end().split("\n\n").collect();
    let is_translated = |idiom: &&&str| {
        let compared = seeds(3).map(|seed| {
            let rng = &mut Rng::with_seed(seed);
            let positions = random_pairs(&SMALL, rng);
            compare(&expand(idiom, (seed % 3 == 2).into(), rng), Numeration::BINARY, &positions)
        });
        compared.sum::<usize>() > 0
    };
    let translated = idioms.iter().filter(is_translated).count();
    assert!(6 * translated > 5 * idioms.len(), "only {translated} idioms were translated");
}

#[test]
fn iterables_give_their_items_in_the_order_of_the_interpreter() {
    let sequences = [
        "digits",
        "digits[1:]",
        "digits + [a]",
        "tuple(digits)",
        "(a, b, 5)",
        "[a, b, 5]",
        "(digits if a > b else [a, 5])",
        "((a, 5) if a > b else digits)",
        "[digits, (4, 5)][a % 2]",
        "places",
        "places.values()",
        "range(3)",
        "range(1, 8, 3)",
    ];
    // These have no fixed length, so they can be looped over but not copied.
    let ranges = ["reversed(range(a % 4))", "reversed(range(a % 4, -2, -1))"].map(String::from);
    let readers = [
        "@",
        "reversed(@)",
        "list(reversed(@))",
        "(i * x for i, x in enumerate(reversed(tuple(@))))",
        "(2 * x - y for x, y in zip(reversed(tuple(@)), digits))",
    ];
    let positions = [[0, 0], [3, 1], [2, 8], [-5, -13], [7, 14]];
    let read = |sequence| readers.map(|reader| reader.replace('@', sequence));
    for items in sequences.into_iter().flat_map(read).chain(ranges) {
        let body = format!("for k in {items}:\n c = 2 * c + k\nyield c, k");
        assert_eq!(compare(&body, Numeration::BINARY, &positions), positions.len(), "{body}");
    }
}

#[test]
fn the_square_root_of_five_is_exact() {
    let near = (-4..=24).flat_map(|a| [-5, 0, 1, 2, 3, 4, 5, 8].map(|b| [a, b]));
    let large = [[1_568_397_607, 701_408_733], [969_323_029, 433_494_437], [0, -987_654_321]];
    let positions: Vec<_> = near.chain(large).collect();
    let bodies = [
        "yield isqrt(5 * b * b), isqrt(5 * b ** 2 + 4)",
        "yield isqrt(5 * a * a - 4) if a else 0, 0",
        "yield a * a - 5 * b * b == 4, abs(5 * b * b - a ** 2) == 1",
        "yield a * a < 5 * b * b - 1, 5 * b * b + 1 >= a * a",
    ];
    for body in bodies {
        assert!(compare(body, Numeration::FIBONACCI, &positions) >= positions.len() - 2, "{body}");
    }
}
