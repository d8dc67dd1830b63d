use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use winnable::{Limits, Question, Rules};

use crate::run::{Scratch, json_of, root, winnable, words};

const FAILS_AT_3: &str = "def moves(n):\n    if n:\n        yield n - 1 + 0 // (n - 3)\n";

fn positions(command: &str) -> Vec<Value> {
    let answer = json_of(command);
    answer["rows"].as_array().unwrap().iter().map(|row| row["position"].clone()).collect()
}

#[test]
fn two_ranges_make_a_grid() {
    let grid = "\
a\\b | 0 1 2
----+------
  0 | L . .
  1 | . . L

For the mover, L loses and . wins.
";
    assert_eq!(words("table examples/wythoff.py 0..1 0..2").answer(), grid);
}

#[test]
fn the_last_range_varies_fastest() {
    let rows = positions("table examples/wythoff.py b=0..1 a=5..6");
    assert_eq!(rows[..2], [json!({"a": 5, "b": 0}), json!({"a": 6, "b": 0})]);
}

#[test]
fn a_constant_and_turn_may_vary_in_any_place() {
    let scratch = Scratch::new();
    let source =
        "K = 1\nSPAN = K + 1\ndef moves(n):\n    yield from range(max(n - SPAN + 1, 0), n)\n";
    let rules = scratch.file("rules.py", source);
    for ranges in ["K=1..3 n=0..9 turn=0..1", "n=0..9 turn=0..1 K=1..3", "turn=0..1 K=1..3 n=0..9"]
    {
        let answer = json_of(&format!("table {rules} {ranges} --grundy"));
        let rows = answer["rows"].as_array().unwrap();
        assert_eq!(rows.len(), 60);
        for row in rows {
            let [n, k] = ["n", "K"].map(|name| row["position"][name].as_u64().unwrap());
            assert_eq!(row["grundy"], n % (k + 1));
        }
        let count = words(&format!("table {rules} {ranges} --where turn*loses*K>1 --count"));
        assert_eq!(count.answer(), "7\n");
    }
}

#[test]
fn positions_stand_in_for_missing_ranges() {
    assert_eq!(positions("table examples/nim_heaps.py")[0], json!({"heaps": [1]}));
    assert!(words("table examples/wythoff.py a=0..3").failure(2).contains("b=0..20"));
}

#[test]
fn a_sum_does_not_wrap() {
    let run = words("table examples/subtraction.py n=1..4 --sum 2**62");
    assert_eq!(run.answer(), format!("{}\n", 1u128 << 64));
}

#[test]
fn a_table_that_is_cut_short_cannot_pass_for_a_whole_one() {
    let scratch = Scratch::new();
    let table = format!("table {} n=0..5", scratch.file("rules.py", FAILS_AT_3));
    for format in ["--csv", "--json", "--where True"] {
        let run = words(&format!("{table} {format}"));
        assert_eq!(run.status, 2);
        assert!(run.stdout.lines().last().unwrap().contains("INCOMPLETE"), "{run:?}");
        assert!(run.stderr.contains("rows printed: 3"), "{run:?}");
    }
    for format in ["--grundy", "--sum wins"] {
        assert!(words(&format!("{table} {format}")).failure(2).contains("n=3"));
    }
}

#[test]
fn an_empty_table_is_still_well_formed() {
    let table = "table examples/subtraction.py n=0..5 --where False";
    assert_eq!(json_of(table), json!({"rows": []}));
    assert_eq!(words(&format!("{table} --csv")).answer(), "n,outcome\n");
    assert_eq!(json_of(&format!("{table} --count")), json!({"count": 0}));
}

#[test]
fn csv_keeps_tuples_and_text_in_one_cell_each() {
    let scratch = Scratch::new();
    let rules = scratch.file(
        "rules.py",
        "def positions():\n    yield '=1', (1, 2)\ndef moves(s, t):\n    yield from ()\n",
    );
    assert_eq!(
        winnable(&["table", &rules, "--csv"]).answer(),
        "s,t,outcome\n'=1,\"(1, 2)\",loss\n"
    );
}

#[test]
fn rows_stream_until_the_reader_has_had_enough() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_winnable"))
        .args(["table", "examples/subtraction.py", "n=0..10**18", "--csv"])
        .current_dir(root())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut start = [0; 17];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(&start, b"n,outcome\n0,loss\n");
}

#[test]
fn bad_ranges_are_refused_before_any_work() {
    assert!(words("table examples/subtraction.py n=0..10**18").failure(3).contains("--csv"));
    assert!(words("table examples/subtraction.py n=5..1").failure(2).contains("empty"));
    assert!(words("table examples/subtraction.py n=1..").failure(2).contains("both ends"));
    assert!(
        words("table examples/nim.py 0..9 0..9 0..9 --plot a.svg")
            .failure(2)
            .contains("two ranges")
    );
}

#[test]
fn pictures_have_labelled_axes() {
    let scratch = Scratch::new();
    let (svg, png) = (scratch.file("a.svg", ""), scratch.file("a.png", ""));
    words(&format!("table examples/wythoff.py a=0..20 b=0..20 --plot {svg}")).answer();
    let text = fs::read_to_string(svg).unwrap();
    assert!([">a<", ">b<", ">20<", ">loss<"].iter().all(|label| text.contains(label)));
    words(&format!("table examples/kayles.py n=0..50 --grundy --plot {png}")).answer();
    assert!(fs::read(png).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_library_gives_what_the_command_prints() {
    let rules = Rules::load(root().join("examples/wythoff.py")).unwrap();
    let (question, limits) =
        (Question::new().range("a", 0..=5).set("b", 3).grundy(true), Limits::default());
    let command = "table examples/wythoff.py a=0..5 b=3 --grundy";
    for (question, flags) in [(question.clone(), ""), (question.filter("wins"), " --where wins")] {
        let (table, command) =
            (rules.table(&question, &limits).unwrap(), format!("{command}{flags}"));
        assert_eq!(format!("{table}\n"), words(&command).answer());
        assert_eq!(serde_json::to_value(&table).unwrap(), json_of(&command));
        assert_eq!(rules.count(&question, &limits).unwrap(), table.rows().len() as u64);
    }
}

#[test]
fn a_total_over_a_huge_box_is_exact() {
    let all = "table examples/wythoff.py a=0..10**18 b=-5..10**18 --count --json";
    let rows = (10_u128.pow(18) + 1) * (10_u128.pow(18) + 6);
    assert_eq!(words(all).answer().trim(), format!("{{\"count\":{rows}}}"));

    // The losses are 7k and 7k + 2, here for k below m. They add up to 7m(m - 1) + 2m.
    let m = 10_u128.pow(17);
    let sum = words("table examples/subtraction.py n=0..7*10**17-1 --where loses --sum n*10**18");
    assert_eq!(sum.answer().trim(), format!("{}{}", 7 * m * (m - 1) + 2 * m, "0".repeat(18)));

    let rules = Rules::load(root().join("examples/wythoff.py")).unwrap();
    let question = Question::new().range("a", 0..=1 << 40).range("b", 0..=1 << 40);
    let overflow = rules.count(&question, &Limits::default()).unwrap_err();
    assert!(overflow.to_string().contains("does not fit in 64 bits"), "{overflow}");
}

#[test]
fn a_filter_that_fails_far_into_a_box_is_an_error() {
    let far = words("table examples/subtraction.py n=0..10**18 --where (1,)[n>10**17] --count");
    assert!(far.failure(2).contains("in the row n=100000000000000001"));
}
