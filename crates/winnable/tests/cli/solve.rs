use serde_json::json;

use crate::run::{Scratch, json_of, winnable, words};

/// The position as the answer restates it.
fn understood(arguments: &[&str]) -> String {
    let run = winnable(&[&["solve"], arguments].concat());
    let verdict = run.answer().lines().next().unwrap();
    let (_, position) = verdict.split_once(" at ").unwrap();
    position.trim_end_matches(": the game is over.").trim_end_matches('.').into()
}

#[test]
fn a_win_comes_with_a_move() {
    let answer = json_of("solve examples/nim.py 1 2 4");
    assert_eq!(answer["outcome"], "win");
    assert_eq!(answer["best_move"], json!({"name": null, "to": [{"a": 1, "b": 2, "c": 3}]}));
}

#[test]
fn a_loss_says_whether_there_are_moves() {
    assert!(words("solve examples/nim.py 1 2 3").answer().ends_with("Every move loses.\n"));
    assert!(words("solve examples/nim.py 0 0 0").answer().ends_with("the game is over.\n"));
}

#[test]
fn winning_moves_of_a_sum_name_their_part() {
    let answer = json_of("solve examples/subtraction.py TAKE=1,2,3 1 + 3 --moves");
    assert_eq!(answer["grundy"], 2);
    assert_eq!(answer["winning_moves"], json!([{"name": 2, "to": [{"n": 1}], "part": 1}]));
}

#[test]
fn a_sum_needs_normal_play_and_whole_parts() {
    assert!(words("solve examples/misere_nim.py 1 1 1 + 2 2 2").failure(2).contains("normal play"));
    assert!(words("solve examples/kayles.py 5 +").failure(2).contains("part 2"));
}

#[test]
fn a_scoring_game_has_a_best_move_even_when_it_is_lost() {
    let answer = json_of("solve examples/coin_row.py COINS=10,100,11");
    assert_eq!((&answer["outcome"], &answer["score"]), (&json!("loss"), &json!(-79)));
    assert!(answer["best_move"]["points"].is_i64());
}

#[test]
fn an_explanation_follows_best_play_to_the_end() {
    let run = words("solve examples/subtraction.py TAKE=1,2 n=4 --explain");
    let line: Vec<_> =
        run.answer().lines().skip_while(|line| !line.contains("best play")).collect();
    assert_eq!((line.len(), line[1].trim()), (4, "1. first:  1, to n=3"));
    assert!(line[3].ends_with("to n=0"));
}

#[test]
fn ints_are_read_in_every_form() {
    let scratch = Scratch::new();
    let rules = scratch.file("rules.py", "def moves(a, b):\n    yield from ()\n");
    let file = format!("@{}", scratch.file("b.txt", "\u{feff}1000\r\n"));
    let forms: [&[&str]; 8] = [
        &["-5", "1000"],
        &["b=10**3", "-5"],
        &["-10//2", "1e3"],
        &["ａ＝－５", "１０００"],
        &["a=-5,", "b=1_000"],
        &["-5,1000"],
        &["-5", &file],
        &["--", "-5", "1000"],
    ];
    for form in forms {
        assert_eq!(understood(&[&[rules.as_str()], form].concat()), "a=-5, b=1000");
    }
}

#[test]
fn tuples_are_read_in_every_form() {
    let scratch = Scratch::new();
    let files = ["1 2 3\n", "1\r\n2\r\n\r\n3", "1e0, 2.0; 3", "[1, 2, 3]\n", "# heaps\n１，２，３"];
    let files = files
        .iter()
        .zip('a'..)
        .map(|(text, name)| format!("@{}", scratch.file(&name.to_string(), text)));
    let typed = ["1,2,3", "(1,2,3)", "heaps=[1, 2, 3]", "1 2 3", "１，２，３", "list(range(1,4))"];
    for form in files.chain(typed.map(String::from)) {
        assert_eq!(understood(&["examples/nim_heaps.py", &form]), "heaps=(1, 2, 3)", "{form}");
    }
    assert_eq!(understood(&["examples/nim_heaps.py", "1", "2", "3"]), "heaps=(1, 2, 3)");
    assert_eq!(understood(&["examples/nim_heaps.py", "5"]), "heaps=(5,)");
}

#[test]
fn a_field_that_is_used_as_a_string_takes_any_word() {
    let scratch = Scratch::new();
    let rules =
        scratch.file("rules.py", "def moves(s):\n    if s.startswith('?'):\n        yield ''\n");
    for word in ["110", "007", "1..1", "--++", "-+", "+", "X..X", "1,2", "()", "WIN", ""] {
        assert_eq!(understood(&[&rules, word]), format!("s='{word}'"));
        assert_eq!(understood(&[&rules, &format!("s={word}")]), format!("s='{word}'"));
    }
    assert_eq!(understood(&[&rules, "'+' * 3"]), "s='+++'");
}

#[test]
fn a_constant_takes_the_shape_that_the_file_gives_it() {
    let scratch = Scratch::new();
    let source = "A = [0]\nB = ((0, 0),)\ndef moves(n):\n    if n:\n        yield named(str(A + [9]) + str(B), 0)\n";
    let (rules, rows) = (scratch.file("rules.py", source), scratch.file("rows", "5 6\n3 4\n"));
    let answer =
        winnable(&["solve", &rules, "1", &format!("A=@{rows}"), &format!("B=@{rows}"), "--json"])
            .json();
    assert_eq!(answer["best_move"]["name"], "[5, 6, 3, 4, 9]((5, 6), (3, 4))");
}

#[test]
fn bad_values_are_refused_with_the_cause() {
    let scratch = Scratch::new();
    let counted = format!("nim_heaps.py @{}", scratch.file("counted", "3\n1 2 4\n"));
    let worded = format!("nim_heaps.py @{}", scratch.file("worded", "1 2\n3 four\n"));
    let holed = format!("nim_heaps.py @{}", scratch.file("holed", "1,2\n#N/A,4\n"));
    let gapped = format!("nim_heaps.py @{}", scratch.file("gapped", "1,2\n3,,4\n"));
    let empty = format!("nim_heaps.py @{}", scratch.file("nothing", "\n"));
    for (arguments, cause) in [
        (&holed[..], "line 2: `#N/A`"),
        (&gapped, "line 2: a cell is empty"),
        (&empty, "is empty"),
        ("subtraction.py", "no value is given for `n`"),
        ("subtraction.py 1 2", "1 value too many"),
        ("subtraction.py n=1 n=2", "given twice"),
        ("subtraction.py n=5 TAKES=1,2", "did you mean `TAKE`"),
        ("subtraction.py n=1..5", "needs one value"),
        ("subtraction.py n=10^18", "10**18"),
        ("subtraction.py n={1:2}", "cannot be part of a position"),
        ("subtraction.py n=@missing", "missing"),
        ("subtraction.py 1 turn=2", "`turn` cannot be 2"),
        ("fibonacci_nim.py n=5 limit=2", "--position"),
        ("nim_heaps.py 110", "a tuple or a string"),
        (&counted, "the count of the rest"),
        (&worded, "line 2: `four`"),
    ] {
        let run = words(&format!("solve examples/{arguments}"));
        assert!(run.failure(2).contains(cause), "{arguments}: {run:?}");
    }
}

#[test]
fn errors_stay_short_on_an_empty_file_and_on_a_very_long_line() {
    let scratch = Scratch::new();
    assert!(winnable(&["solve", &scratch.file("empty.py", "")]).failure(2).contains("moves"));
    let items = "1, ".repeat(20_000);
    for source in [
        format!("A = ({items}1 @ 2, {items})"),
        format!("A = ({items}) @ 2"),
        format!("A = ({}) @ 2", "1,\n".repeat(20_000)),
    ] {
        let rules = scratch.file("long.py", &format!("{source}\ndef moves(n):\n    yield n\n"));
        let run = winnable(&["solve", &rules, "1"]);
        assert!(
            run.failure(2).contains("long.py:1:") && run.stderr.len() < 2000,
            "{:.3000}",
            run.stderr
        );
    }
}
