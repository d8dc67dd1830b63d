//! `guess`, `check`, and `solve` at sizes that need a proof.

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::run::{Run, winnable};

/// Runs a command on an example, or on the text of a rules file.
pub(crate) fn run(command: &str, rules: &str, arguments: &[&str]) -> Run {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, rules).unwrap();
    let example = format!("examples/{rules}.py");
    let path = if rules.contains("def ") { file.path().to_str().unwrap() } else { &example };
    winnable(&[&[command, path], arguments].concat())
}

#[track_caller]
pub(crate) fn json(command: &str, rules: &str, arguments: &[&str]) -> Value {
    let run = run(command, rules, &[arguments, &["--json"]].concat());
    let answer: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    assert_eq!(run.status, i32::from(answer["status"] == "refuted"), "{run:?}");
    answer
}

#[track_caller]
pub(crate) fn check(rules: &str, claim: &str, arguments: &[&str]) -> Value {
    json("check", rules, &[&["--claim", claim], arguments].concat())
}

/// The claim of `guess`, which must be short and have this status for `check` too.
#[track_caller]
pub(crate) fn claim(status: &str, rules: &str, arguments: &[&str]) -> String {
    let guess = json("guess", rules, arguments);
    assert_eq!(guess["status"], status, "{guess}");
    let claim = guess["claim"].as_str().unwrap_or_else(|| panic!("{guess}"));
    let bounds: Vec<_> = arguments.iter().copied().filter(|&word| word != "--grundy").collect();
    assert_eq!(check(rules, claim, &bounds)["status"], status, "{claim}");
    assert!(claim.len() <= 140, "{claim}");
    claim.into()
}

const TAKE_ONE: &str = "def moves(n):\n    if n > 0: yield n - 1\n";

#[test]
fn formulas_are_proved() {
    assert_eq!(claim("proved", "nim", &[]), "loses == ((a ^ b ^ c) == 0)");
    assert_eq!(claim("proved", "subtraction", &[]), "loses == (n % 7 in (0, 2))");
    assert!(claim("proved", "wythoff", &[]).contains("isqrt(5 * "));
    claim("proved", "add_or_multiply", &[]);
    claim("proved", "misere_nim", &[]);
    claim("proved", "subtraction", &["TAKE=1,100"]);
    claim("proved", "subtraction", &["TAKE=2,4,7", "--grundy"]);
    claim("proved", "kayles", &["--grundy"]);
}

#[test]
fn a_period_is_the_least_one() {
    let period = |rules, arguments: &[&str]| {
        let guess = json("guess", rules, arguments);
        [guess["period"].clone(), guess["preperiod"].clone()]
    };
    assert_eq!(period("kayles", &["--grundy"]), [12, 71]);
    assert_eq!(period("subtraction", &["TAKE=1,100"]), [101, 0]);
}

#[test]
fn a_range_for_a_constant_has_no_upper_end() {
    let bash = "K = 3\ndef moves(n):\n    yield from range(max(n - K, 0), n)";
    assert_eq!(claim("proved", bash, &["K=1..9"]), "loses == (n % (K + 1) == 0)");
}

#[test]
fn formulas_are_proved_for_every_length() {
    assert_eq!(claim("proved", "nim_heaps", &[]), "loses == (xor(heaps) == 0)");
    let stairs = "\
def moves(s):
    for i in range(1, len(s)):
        for k in range(1, s[i] + 1):
            yield s[:i - 1] + (s[i - 1] + k, s[i] - k) + s[i + 1:]";
    assert_eq!(claim("proved", stairs, &["--grundy"]), "grundy == xor(s[1::2])");
    let take = "\
K = 3
def moves(a):
    for i, h in enumerate(a):
        for k in range(1, min(h, K) + 1):
            yield a[:i] + (h - k,) + a[i + 1:]";
    let every = check(take, "grundy == xor(h % (K + 1) for h in a)", &["K=1..5"]);
    assert_eq!(every["region"], "a of 1 or more ints >= 0, K >= 1");
    let late = check(take, "loses == (xor(h % 4 for h in a if h != 1001) == 0)", &[]);
    assert_eq!(late["counterexample"], json!({"a": [1001]}));
}

#[test]
fn draws_and_scores_have_formulas() {
    let drawn =
        "def result(n):\n    if n == 1: return DRAW\ndef moves(n):\n    if n > 1: yield n - 2";
    assert_eq!(claim("proved", drawn, &[]).matches(" and ").count(), 1);
    let scored = "def moves(n):\n    if n > 0: yield gain(1, n - 1)";
    assert_eq!(claim("checked", scored, &[]), "score == n % 2");
}

#[test]
fn grundys_game_gets_none() {
    for arguments in [&["--grundy"][..], &["n=0..20"]] {
        let guess = json("guess", "grundys_game", arguments);
        assert_eq!((&guess["status"], &guess["claim"]), (&json!("none"), &Value::Null));
    }
}

#[test]
fn a_search_for_a_formula_says_if_it_was_cut_short() {
    let guess = |rules, arguments: &[&str]| {
        let guess = json("guess", rules, arguments);
        json!([guess["status"], guess["claim"].is_string(), guess["cut_short"]])
    };
    assert_eq!(guess("subtraction", &[]), json!(["proved", true, false]));
    assert_eq!(guess("add_or_multiply", &["--memory-limit", "1M"]), json!(["proved", false, true]));
}

#[test]
fn the_counterexample_is_the_least() {
    let least =
        |rules, claim, arguments: &[&str]| check(rules, claim, arguments)["counterexample"].clone();
    let far = "loses == (n % 7 in (0, 2) or n == 10**12 + 2)";
    assert_eq!(least("subtraction", far, &[]), json!({"n": 1_000_000_000_002i64}));
    assert_eq!(least("subtraction", "grundy == n % 2", &["TAKE=1,100"]), json!({"n": 100}));
    let (parity, filter) = ("wins == ((odd + even) % 2 == 0)", ["--where", "odd + even > 1"]);
    assert_eq!(least("add_or_multiply", parity, &filter), json!({"odd": 0, "even": 2}));
    // The table has (3, 3), but (0, 5) comes before it.
    let corner = "a * b != 9 and b * b != 25";
    assert_eq!(least("wythoff", corner, &["a=0..3", "b=0..3"]), json!({"a": 0, "b": 5}));
    // Too many positions have a smaller sum than the table's (100, 0, 0, 0) to try them all.
    let four = "def moves(a, b, c, d):\n    if a: yield a - 1, b, c, d";
    let ranges = ["a=0..200", "b=0..0", "c=0..0", "d=0..0"];
    assert_eq!(
        least(four, "a < 100 and b < 90", &ranges),
        json!({"a": 0, "b": 90, "c": 0, "d": 0})
    );
    assert_eq!(least("nim_heaps", "wins", &[]), json!({"heaps": [1, 1]}));
}

#[test]
fn lower_ends_bound_the_statement_and_upper_ends_do_not() {
    assert_eq!(check("kayles", "wins", &["n=1..5"])["status"], "proved");
    assert_eq!(check("kayles", "wins", &["--where", "n > 0"])["status"], "proved");
    assert_eq!(check("kayles", "wins", &[])["counterexample"], json!({"n": 0}));
    assert_eq!(check("kayles", "n < 99", &["n=1..5"])["counterexample"], json!({"n": 99}));
}

#[test]
fn a_claim_without_a_proof_gets_its_region_and_the_line() {
    let rules = format!("{TAKE_ONE}    if n * n == 10**18: yield n - 2");
    let checked = check(&rules, "loses == (n % 2 == 0)", &["n=0..500"]);
    assert_eq!(checked["status"], "checked");
    assert_eq!(checked["region"], "n=0..500 (501 positions)");
    assert!(checked["reason"].as_str().unwrap().contains("line 3"), "{checked}");
    // A guess that is only checked never answers.
    run("solve", &rules, &["n=10**18", "--time-limit", "0.3"]).failure(3);
}

#[test]
fn rules_that_change_late_are_not_judged_by_their_start() {
    let early = "loses == (n % 2 == 0)";
    let rules = format!("{TAKE_ONE}    if n == 10**9: yield n - 2");
    assert_eq!(check(&rules, early, &[])["counterexample"], json!({"n": 1_000_000_000}));
    assert_eq!(json("solve", &rules, &["n=10**18"])["outcome"], "win");
    assert_eq!(json("guess", &rules.replace("10**9", "5000"), &[])["preperiod"], 5000);
}

#[test]
fn huge_positions_are_solved_from_proofs() {
    let solve = |rules, arguments: &[&str]| {
        let solution = json("solve", rules, arguments);
        assert_eq!(solution["method"], "proof");
        solution
    };
    assert_eq!(solve("wythoff", &["485410196624968454", "785410196624968454"])["outcome"], "loss");
    assert_eq!(solve("fibonacci_nim", &["679891637638612258"])["outcome"], "loss");
    assert_eq!(solve("add_or_multiply", &["odd=999999999999", "even=1"])["outcome"], "win");
    assert_eq!(solve("kayles", &["10**18", "--grundy"])["grundy"], 1);
    // 10^18 is 1 modulo 7, where the Grundy values are 0, 1, 0, 1, 2, 3, 2.
    let moves = solve("subtraction", &["10**18 + 3", "--moves"]);
    assert_eq!(moves["winning_moves"].as_array().unwrap().len(), 1);
    assert_eq!(moves["best_move"]["name"], 4);
    let sum = solve("subtraction", &["10**18", "+", "10**18 + 4"]);
    assert_eq!((&sum["grundy"], &sum["best_move"]["name"]), (&json!(2), &json!(4)));
}

#[test]
fn a_proof_answers_after_search_ran_out_of_memory() {
    let solution = json("solve", "subtraction", &["10**9", "--memory-limit", "8M"]);
    assert_eq!((&solution["outcome"], &solution["method"]), (&json!("win"), &json!("proof")));
}

#[test]
fn a_table_of_huge_positions_comes_from_a_proof() {
    let range = "n=1000000000000000000..1000000000000000069";
    assert_eq!(json("table", "subtraction", &[range, "--where", "loses", "--count"])["count"], 20);
}

#[test]
fn a_table_proves_grundy_values_although_search_finds_the_winner() {
    let rules = "def moves(n):\n    if n > 1: yield 0\n    if n > 0: yield n - 1";
    let table =
        json("table", rules, &["10**18..10**18+1", "--sum", "grundy", "--time-limit", "60"]);
    assert_eq!(table["sum"], 3);
}

#[test]
fn a_huge_row_that_is_left_out_is_not_searched_to_the_end() {
    let rules = "def moves(n, m):\n    while n * m < 0: pass\n    return []";
    let rows = ["n=-1..1", "m=10**12", "--where", "n >= 0 and loses"];
    let table = json("table", rules, &[&rows[..], &["--count", "--time-limit", "60"]].concat());
    assert_eq!(table["count"], 2);
}

#[test]
fn rules_without_inputs_speak_of_their_opening() {
    assert_eq!(check("coin_row", "wins", &[])["region"], "the opening position (1 position)");
    assert!(run("check", "coin_row", &["--claim", "loses"]).stdout.contains("at the opening"));
}

#[test]
fn bad_questions_are_explained() {
    assert!(run("check", "nim", &["--claim", "looses"]).failure(2).contains("loses"));
    assert!(run("guess", "misere_nim", &["--grundy"]).failure(2).contains("normal play"));
    assert!(
        run("guess", "def moves(n):\n    yield from range(9 // n)", &[])
            .failure(2)
            .contains("n=1..20")
    );
}
