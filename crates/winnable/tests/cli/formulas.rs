//! What the tables of `guess` and `check` hold, and how their formulas read.

use serde_json::json;

use crate::claims::{check, json, run};

#[test]
fn formulas_read_as_an_editorial_would_write_them() {
    for case in include_str!("formulas.txt").split("\n\n") {
        let (claim, rules) = case.split_once('\n').unwrap();
        assert_eq!(json("guess", rules, &[])["claim"], claim[2..], "{rules}");
    }
}

#[test]
fn formulas_use_constants_that_have_a_range() {
    let rules = "L, R = 1, 2\ndef moves(n):\n    yield from range(max(n - R, 0), n - L + 1)";
    let guess = json("guess", rules, &["L=1..5", "R=1..5", "--where", "L <= R", "--grundy"]);
    assert_eq!(guess["claim"], "grundy == n % (L + R) // L");
}

#[test]
fn items_that_are_points_may_be_negative() {
    let rules = "\
def moves(stones):
    for x in range(2, len(stones) + 1):
        yield gain(sum(stones[:x]), (sum(stones[:x]), *stones[x:]))";
    let refuted = check(rules, "len(stones) < 2 or score == sum(stones)", &[]);
    let stones = refuted["counterexample"]["stones"].as_array().unwrap();
    assert!(stones.iter().any(|stone| stone.as_i64() < Some(0)), "{refuted}");
}

#[test]
fn lengths_pass_the_numbers_in_the_rules() {
    let rules = "\
from itertools import combinations
def moves(heaps):
    for count in range(1, 9):
        for chosen in combinations([i for i, h in enumerate(heaps) if h], count):
            yield tuple(sorted(h - (i in chosen) for i, h in enumerate(heaps)))";
    let refuted = check(rules, "loses == all(h % 2 == 0 for h in heaps)", &[]);
    assert!(refuted["counterexample"]["heaps"].as_array().unwrap().len() >= 9, "{refuted}");
}

#[test]
fn strings_hold_a_letter_that_the_rules_do_not_name() {
    let rules = "def moves(s):\n    if s[:1] == 'X': yield s[1:]";
    let refuted = check(rules, "loses == (len(s) % 2 == 0)", &[]);
    assert_eq!(refuted["counterexample"], json!({"s": "."}));
    assert!(
        run("check", rules, &["--claim", "loses == (len(s) % 2 == 0)"]).stdout.contains("--where")
    );
}

#[test]
fn claims_have_helpers_of_number_theory() {
    let claim = "n > 300 or prod(prime_factors(n)) == n == sum(zeckendorf(n)) \
        and all(map(lambda p: is_prime(p), prime_factors(n))) \
        and divisors(n) == [d for d in range(1, n + 1) if n % d == 0] \
        and is_fibonacci(n) == (len(zeckendorf(n)) == 1)";
    let rules = "def moves(n):\n    if n * n < 0: yield n";
    assert_eq!(check(rules, claim, &["n=1..300"])["status"], "checked");
}
