//! Long positions of independent parts, and openings that are sums.

use serde_json::json;

use crate::run::{Scratch, winnable, winnable_with_input};

const NIM: &str = "crates/winnable/tests/games/nim_heaps.py";
const FLIP: &str = "crates/winnable/tests/games/lc294_flip_game.py";

const TAKE: &str = "def start(heaps):
    return split(*heaps)
def moves(n):
    for k in (1, 2):
        if k <= n:
            yield named(k, n - k)
";

#[test]
fn five_heaps_of_nim_are_solved_with_their_labels() {
    let answer = winnable(&["solve", NIM, "30,41,52,17,99", "--moves", "--json"]).json();
    let only = json!([{"name": "99 to 18", "to": [{"heaps": [17, 18, 30, 41, 52]}]}]);
    assert_eq!((&answer["winning_moves"], &answer["method"]), (&only, &json!("sum")));
}

#[test]
fn many_huge_heaps_get_a_move_that_wins() {
    let heaps = "tuple(range(10**18, 10**18 + 30001 * 7, 7))";
    let answer = winnable(&["solve", NIM, heaps, "--grundy", "--json"]).json();
    let total = (0..30001).fold(0, |all, index| all ^ (10u64.pow(18) + 7 * index));
    assert_eq!((&answer["grundy"], &answer["method"]), (&json!(total), &json!("proof")));
    let after = answer["best_move"]["to"][0]["heaps"].as_array().unwrap();
    assert_eq!(after.iter().fold(0, |all, heap| all ^ heap.as_u64().unwrap()), 0);
}

#[test]
fn a_long_string_is_cut_into_runs() {
    // Dawson's Kayles has the period 34 from 53 on, and 1 at 2.
    let grundy =
        |word| winnable(&["solve", FLIP, word, "--grundy", "--json"]).json()["grundy"].as_u64();
    assert_eq!(grundy("'+' * (60 + 34 * 3000) + '-++'"), grundy("'+' * 60").map(|value| value ^ 1));
    let explained = winnable(&["solve", FLIP, "'+' * 100", "--explain"]);
    assert!(explained.answer().contains("the runs of '+' in `s`"), "{}", explained.stdout);
}

#[test]
fn a_loop_over_divisors_gives_the_number_of_prime_factors() {
    let scratch = Scratch::new();
    let rules = "def moves(a):
    for i, x in enumerate(a):
        for d in range(1, x):
            if x % d == 0:
                yield named(d, a[:i] + (d,) + a[i + 1:])
";
    let rules = scratch.file("divide.py", rules);
    let answer =
        winnable(&["solve", &rules, "(2**14 * 3**6 * 101, 7**9)", "--grundy", "--json"]).json();
    assert_eq!(answer["grundy"], 21 ^ 9);
}

#[test]
fn start_may_return_a_split() {
    let scratch = Scratch::new();
    let rules = scratch.file("take.py", TAKE);
    let answer = winnable(&["solve", &rules, "tuple(range(100001))", "--json"]).json();
    assert_eq!(answer["grundy"], (0..100001).fold(0, |all, heap| all ^ (heap % 3)));
    let answer = winnable(&["solve", &rules, "()", "--json"]).json();
    assert_eq!((&answer["outcome"], &answer["grundy"]), (&json!("loss"), &json!(0)));
    let played = winnable_with_input(&["play", &rules, "4,2"], "");
    assert!(played.stdout.contains("n=4 + n=2"), "{}", played.stdout);
    winnable(&["solve", &rules, "4,2", "--plies"]).failure(2);

    let rules =
        scratch.file("pair.py", &TAKE.replace("heaps):", "a, b):").replace("*heaps", "a, b"));
    let count = winnable(&["table", &rules, "a=0..8", "b=0..8", "--where", "loses", "--count"]);
    assert_eq!(count.answer().trim(), "27");
}
