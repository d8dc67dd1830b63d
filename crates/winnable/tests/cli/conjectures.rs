//! `--conjecture`, and the offer of it at a limit.

use winnable::{Limits, Question, Rules};

use crate::claims::{json, run};

/// Take a letter that has a different neighbour, with that neighbour. Search is exponential.
const PAIRS: &str = "\
def moves(s):
    for i in range(len(s) - 1):
        if s[i] != s[i + 1]:
            yield s[:i] + s[i + 2:]
def main():
    for word in input().split():
        print(int(wins(word * 1001)))";

/// Every move is needed for a score, and no proof gives one.
const SCORED: &str = "def moves(n):\n    if n > 0: yield gain(1, n - 1)";

#[test]
fn a_conjecture_says_that_it_is_one() {
    let solution = json("solve", SCORED, &["10**18 + 1", "--conjecture"]);
    assert_eq!((&solution["method"], &solution["score"]), (&"conjecture".into(), &1.into()));
    assert_eq!(solution["conjecture"], "score == n % 2");
    assert!(solution["region"].as_str().unwrap().starts_with("n=1.."), "{solution}");
}

#[test]
fn an_exact_answer_comes_first() {
    let solution = json("solve", SCORED, &["1001", "--conjecture"]);
    assert_eq!(solution["method"], "search");
    assert!(solution.get("conjecture").is_none());
}

#[test]
fn a_limit_offers_the_formula_and_stays_a_limit() {
    let message = run("solve", SCORED, &["10**18", "--memory-limit", "16M"]).failure(3).to_owned();
    assert!(message.contains("score == n % 2") && message.contains("--conjecture"), "{message}");
}

#[test]
fn large_constants_get_a_range() {
    let rules = "N = 10**15\ndef moves(n):\n    if n < N: yield gain(1, n + 1)";
    let solution =
        json("solve", rules, &["0", "N=10**15 + 1", "--conjecture", "--memory-limit", "64M"]);
    assert_eq!(
        (&solution["conjecture"], &solution["score"]),
        (&"score == N % 2".into(), &1.into())
    );
}

#[test]
fn a_table_that_does_not_pass_a_number_in_the_rules_answers_nothing() {
    let rules = format!("{SCORED}\n    if n == 10**9: yield gain(5, 0)");
    let arguments = ["10**9 + 1", "--conjecture", "--memory-limit", "16M"];
    assert!(run("solve", &rules, &arguments).failure(3).contains("no formula"));
}

#[test]
fn a_formula_is_kept_for_positions_like_the_first() {
    let (rules, mut output) = (Rules::parse(PAIRS).unwrap(), Vec::new());
    let (question, input) = (Question::new().conjecture(true), "aabab abbab aab".as_bytes());
    let run =
        rules.run(&question, input, &mut output, &Limits::default().memory(64 << 20)).unwrap();
    assert_eq!((&output[..], run.conjectured()), (&b"0\n0\n1\n"[..], 3));
    assert_eq!(run.to_string().matches("only checked").count(), 1, "{run}");
}
