//! The solutions under test are `sh` and `awk` scripts.
#![cfg(unix)]

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::run::{Run, Scratch, winnable};

const WINNABLE: &str = env!("CARGO_BIN_EXE_winnable");
/// Right for `subtraction.py`, with `$1` for the heap.
const SUBTRACTION: &str = r#"($1 % 7 == 0 || $1 % 7 == 2 ? "loss" : "win")"#;

fn stress(arguments: &str, command: &[&str]) -> Run {
    let arguments: Vec<_> = arguments.split(' ').collect();
    winnable(&[&["stress", "--json"], &arguments[..], &["--"], command].concat())
}

#[track_caller]
fn report(run: Run, status: i32) -> Value {
    assert_eq!(run.status, status, "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

fn failure(arguments: &str, command: &[&str]) -> Value {
    report(stress(arguments, command), 1)
}

#[test]
fn the_judge_itself_passes() {
    for game in ["divisor-cards", "remove-pairs", "add-or-multiply"] {
        let passed = report(stress(&format!("{game} --cases 60"), &[WINNABLE, "judge", game]), 0);
        assert_eq!((&passed["status"], &passed["cases"]), (&"passed".into(), &60.into()));
    }
}

#[test]
fn the_smallest_wrong_input_is_reported_with_the_reason() {
    let parity = r#"NR == 1 { n = $1 } NR == 2 { print (n == 1 ? $1 % 2 : n % 2 == 0) ? "NiuNiu" : "NiuMei" }"#;
    let failed = failure("add-or-multiply", &["awk", parity]);
    assert_eq!(
        [&failed["input"], &failed["expected"], &failed["got"]],
        ["2\n2 2\n", "NiuMei", "NiuNiu"]
    );
    assert_eq!(failed["reason"], "Every move of the first player loses.");
}

#[test]
fn greedy_remove_pairs_is_caught_with_four_cards() {
    let greedy = r#"NR > 1 { a[NR] = $1; b[NR] = $2 }
        END { for (i = 2; i <= NR; i++) for (j = i + 1; j <= NR; j++)
                  if (!gone[i] && !gone[j] && (a[i] == a[j] || b[i] == b[j])) { gone[i] = gone[j] = 1; n++ }
              print n % 2 ? "Takahashi" : "Aoki" }"#;
    assert!(
        failure("remove-pairs", &["awk", greedy])["input"].as_str().unwrap().starts_with("4\n")
    );
}

#[test]
fn a_failure_on_large_values_is_shrunk_the_same_way_on_any_threads() {
    let script = format!(
        r#"deck=$(cat); echo "$deck" | grep -q '[0-9]\{{4\}}' && exit 3; echo "$deck" | {WINNABLE} judge remove-pairs"#
    );
    let [one, many] = [1, 4].map(|threads| {
        failure(&format!("remove-pairs --cases 20 --threads {threads}"), &["sh", "-c", &script])
    });
    assert_eq!(one, many);
    assert!(["1\n1 1000\n", "1\n1000 1\n"].contains(&one["input"].as_str().unwrap()), "{one}");
}

#[test]
fn each_way_of_failing_is_named() {
    for (script, kind, note) in [
        ("echo oops >&2; exit 7", "crash", "oops"),
        ("echo NiuNiu; kill -9 $$", "crash", "signal"),
        ("true", "no_output", ""),
        ("yes", "flood", "too much"),
        ("echo NIUNIU", "wrong_answer", "letter case"),
    ] {
        let failed = failure("add-or-multiply", &["sh", "-c", script]);
        assert_eq!([&failed["kind"], &failed["input"]], [kind, "1\n1\n"]);
        assert!(failed["notes"].to_string().contains(note), "{failed}");
    }
    assert!(stress("remove-pairs", &["./no such program"]).failure(2).contains("cannot start"));
}

#[test]
fn a_template_may_start_like_a_flag() {
    let failed = failure("examples/subtraction.py n=1 --input -{n}", &["false"]);
    assert_eq!(failed["input"], "-1\n");
}

#[test]
fn a_program_that_reads_nothing_does_not_block_us() {
    let arguments = "examples/subtraction.py n=1 --input {'x'*500000}";
    assert_eq!(report(stress(arguments, &["echo", "win"]), 0)["cases"], 1);
}

/// Waits for the script to note the id of its child, then checks that the child goes away.
fn assert_no_child_is_left(flags: &[&str], end: impl Fn(Pid), status: i32) {
    let scratch = Scratch::new();
    let noted = scratch.file("pid", "");
    let mut child = Command::new(WINNABLE)
        .args(["stress", "remove-pairs", "--cases", "1"].iter().chain(flags))
        .args(["--", "sh", "-c", &format!("sleep 60 & echo $! > {noted}; wait")])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let eventually = |done: &dyn Fn() -> bool| {
        (0..1000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            done()
        })
    };
    let sleeper = || fs::read_to_string(&noted).unwrap();
    assert!(eventually(&|| sleeper().ends_with('\n')));
    end(Pid::from_child(&child));
    assert_eq!(child.wait().unwrap().code(), Some(status));
    let state = || {
        Command::new("ps").args(["-o", "stat=", "-p", sleeper().trim()]).output().unwrap().stdout
    };
    assert!(eventually(&|| matches!(state().trim_ascii(), [] | [b'Z', ..])));
}

#[test]
fn no_child_outlives_a_time_out_or_a_signal() {
    assert_no_child_is_left(&["--case-timeout", "1"], |_| {}, 1);
    assert_no_child_is_left(
        &["--case-timeout", "60"],
        |us| kill_process(us, Signal::TERM).unwrap(),
        130,
    );
}

#[test]
fn small_ranges_are_tried_whole() {
    let passed = report(
        stress("examples/subtraction.py n=0..29", &["awk", &format!("{{ print {SUBTRACTION} }}")]),
        0,
    );
    assert_eq!(passed["cases"], 30);
}

#[test]
fn huge_positions_come_from_a_proof_and_are_shrunk() {
    let script = format!(r#"{{ print ($1 >= 2^32 ? "overflow" : {SUBTRACTION}) }}"#);
    let failed = failure("examples/subtraction.py n=0..1e12 --cases 40", &["awk", &script]);
    assert_eq!(failed["input"], format!("{}\n", 1u64 << 32));
}

#[test]
fn a_score_or_a_grundy_value_can_be_the_answer() {
    let failed = failure(r"examples/coin_row.py --input {len(COINS)}\n{COINS}", &["echo", "0"]);
    assert_eq!([&failed["input"], &failed["expected"]], ["4\n10 80 90 30\n", "10"]);
    let failed = failure("examples/kayles.py n=0..9 --grundy", &["cat"]);
    assert_eq!([&failed["input"], &failed["expected"]], ["4\n", "1"]);
}

#[test]
fn listed_positions_go_through_the_template() {
    let arguments = r"examples/nim_heaps.py --input {len(heaps)}\n{heaps} --answers Alice,Bob";
    let failed = failure(arguments, &["awk", r#"NR == 1 { print $1 % 2 ? "Alice" : "Bob" }"#]);
    assert_eq!([&failed["input"], &failed["expected"]], ["2\n1 2\n", "Alice"]);
}

#[test]
fn state_that_leaks_between_the_cases_of_a_batch_is_found() {
    let leaky =
        format!(r#"NR > 1 {{ if ({SUBTRACTION} == "win") won = 1; print won ? "win" : "loss" }}"#);
    let failed = failure("examples/subtraction.py n=0..50 --batch 10", &["awk", &leaky]);
    assert_eq!([&failed["input"], &failed["expected"]], ["2\n1\n0\n", "win\nloss"]);
}

#[test]
fn questions_that_no_program_could_pass_are_refused() {
    for (arguments, cause) in [
        ("examples/wythoff.py 0..5 0..5 --input {a}", "does not show"),
        ("examples/subtraction.py 0..5 --input {n", "brace"),
        ("examples/subtraction.py 0..5 --where False", "no input"),
        ("examples/tic_tac_toe.py ......... --answers X,O", "draws"),
        ("remove-pairs n=1..5", "judge"),
        ("remove-pair", "`remove-pairs`"),
    ] {
        assert!(stress(arguments, &["true"]).failure(2).contains(cause), "{arguments}");
    }
}

#[test]
fn saved_tests_are_balanced_and_overwrite_nothing_unasked() {
    let scratch = Scratch::new();
    let folder = scratch.file("notes.txt", "").replace("notes.txt", "");
    let save = format!("examples/wythoff.py a=0..60 b=0..60 --cases 20 --save {folder}");
    assert_eq!(report(stress(&save, &[]), 0)["saved"], 20);
    let read = |number: usize, ending| {
        fs::read_to_string(format!("{folder}{number:02}.{ending}")).unwrap()
    };
    assert_eq!((1..=20).filter(|&number| read(number, "out") == "loss\n").count(), 10);
    assert_eq!([read(1, "in"), read(20, "in")], ["0 0\n", "60 60\n"]);
    assert!(stress(&save, &[]).failure(2).contains("--overwrite"));
    assert_eq!(report(stress(&format!("{save} --overwrite"), &["echo", "win"]), 1)["saved"], 21);
}

#[test]
fn overwriting_removes_the_earlier_tests_and_nothing_else() {
    let scratch = Scratch::new();
    let own = ["1.in", "001.txt", "77.in", "77.out", "sample.in"];
    let folder = own.map(|name| scratch.file(name, "mine"))[0].replace("1.in", "");
    for cases in [101, 12, 2] {
        let save = format!("examples/subtraction.py 0..200 --cases {cases} --save {folder}");
        let saved = report(stress(&format!("{save} --overwrite"), &[]), 0);
        assert_eq!(saved["notes"][1], "Left 3 other numbered files there.");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2 * cases + own.len());
    }
    assert!(own.iter().all(|name| fs::read(format!("{folder}{name}")).unwrap() == b"mine"));
}

#[test]
fn a_field_is_never_taken_for_the_answer() {
    let scratch = Scratch::new();
    for (field, yielded, flag, right) in [
        ("score", "gain(k, score - k)", "", r#"substr("0121", $1 % 4 + 1, 1)"#),
        ("grundy", "grundy - k", " --grundy", "$1 % 3"),
        ("wins", "wins - k", "", r#"($1 % 3 ? "win" : "loss")"#),
        ("loses", "loses - k", " --answers 1,0", "($1 % 3 ? 1 : 0)"),
    ] {
        let rules = format!(
            "def moves({field}):\n  for k in (1, 2):\n    if k <= {field}: yield {yielded}\n"
        );
        let question = format!("{} 0..5", scratch.file("rules.py", &rules));
        let run = stress(&format!("{question}{flag}"), &["awk", &format!("{{ print {right} }}")]);
        assert_eq!(report(run, 0)["cases"], 6);
        let hidden = stress(&format!("{question} --expect -{field}"), &["true"]);
        assert!(hidden.failure(2).contains("both a field"));
    }
    let rules = scratch.file("rules.py", "def moves(grundy):\n  if grundy: yield 0\n");
    let table = winnable(&["table", &rules, "2..2", "--grundy", "--csv"]);
    assert_eq!(table.answer(), "position.grundy,outcome,grundy\n2,win,1\n");
}

#[test]
fn the_input_is_a_file() {
    let run =
        stress("examples/subtraction.py n=1", &["sh", "-c", "test -f /dev/stdin && echo win"]);
    assert_eq!(report(run, 0)["status"], "passed");
}

#[test]
fn a_range_that_is_not_reached_is_incomplete() {
    let arguments = "examples/subtraction.py n=0..1e12 --cases 4 --where isqrt(n)<5";
    let run = stress(arguments, &["awk", &format!("{{ print {SUBTRACTION} }}")]);
    assert_eq!(report(run, 3)["status"], "incomplete");
}

#[test]
fn ignored_signals_change_nothing() {
    let script = r#"trap '' HUP CHLD
        exec "$0" stress add-or-multiply --cases 1 -- sh -c 'kill -HUP $PPID; sleep 0.1; echo NiuNiu'"#;
    let run = Command::new("bash").args(["-c", script, WINNABLE]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&run.stdout), "Passed on 1 input.\n", "{run:?}");
}

const NIM: &str = "def moves(heaps):
    for i, h in enumerate(heaps):
        for left in range(h):
            yield heaps[:i] + (left,) + heaps[i + 1:]
";

const EUCLID: &str = "def moves(a, b):
    if a and b:
        for left in range(max(a, b) % min(a, b), max(a, b), min(a, b)):
            yield left, min(a, b)
";

fn failure_of(source: &str, flags: &str, awk: &str) -> Value {
    let scratch = Scratch::new();
    failure(&format!("{} {flags}", scratch.file("rules.py", source)), &["awk", awk])
}

#[test]
fn a_generated_failure_is_shrunk_and_stays_valid() {
    let source = "from random import randint, shuffle
def moves(n):
    yield from range(n)
def main():
    for _ in range(int(input())):
        edges = [input().split() for _ in range(int(input()) - 1)]
        print(grundy(sum('1' in edge for edge in edges)))
def generate(size):
    tests = randint(1, 4)
    print(tests)
    for _ in range(tests):
        n = randint(2, 3 * size - 2)
        print(n)
        for child in range(2, n + 1):
            print(randint(1, child - 1), child)
";
    let capped = "NR > 1 && NF == 1 { if (NR > 2) print d; d = 0 } NF == 2 && $1 == 1 && d < 3 { d++ } END { print d }";
    let failed = failure_of(source, "--size 8", capped);
    assert_eq!([&failed["input"], &failed["expected"]], ["1\n5\n1 2\n1 3\n1 4\n1 5\n", "4"]);
}

#[test]
fn generated_inputs_include_lost_positions_of_every_size() {
    let wins_if_large = r#"{ a = $1 < $2 ? $1 : $2; d = $1 + $2 - 2 * a
        print (a > 1000 || a != int(d * (1 + sqrt(5)) / 2)) ? 1 : 0 }"#;
    let failed = failure("examples/wythoff.py --cases 400", &["awk", wins_if_large]);
    assert_eq!(failed["expected"], "0");
    assert!(failed["notes"].to_string().contains("--size"), "{failed}");
}

#[test]
fn a_rounded_golden_ratio_is_caught_where_the_outcome_changes() {
    let rounded = r#"{ a = $1 < $2 ? $1 : $2; b = $1 + $2 - a; print (a == b || b > 1.618 * a) ? "win" : "loss" }"#;
    let scripts = "from random import randint
def main():
    print('win' if wins(*map(int, input().split())) else 'loss')
def generate(size):
    print(randint(1, size), randint(1, size))
";
    let source = format!("{EUCLID}{scripts}");
    for flags in ["a=1..30000 b=1..30000 --cases 800", "--size 30000 --cases 800"] {
        assert_eq!(failure_of(&source, flags, rounded)["expected"], "loss");
    }
}

#[test]
fn tuples_and_strings_are_made_without_being_listed() {
    let parity =
        r#"{ s = 0; for (i = 1; i <= NF; i++) s += $i > 0; print s % 2 ? "win" : "loss" }"#;
    assert_eq!(failure_of(NIM, "--size 4", parity)["input"], "1 2\n");
    let flips = "def moves(s):
    for i in range(len(s) - 1):
        if s[i:i + 2] == '++':
            yield s[:i] + '--' + s[i + 2:]
";
    let any_pair = r#"{ print index($0, "++") ? "win" : "loss" }"#;
    assert_eq!(failure_of(flips, "--size 7", any_pair)["input"].as_str().unwrap().len(), 6);
}

#[test]
fn what_is_missing_for_a_real_test_is_named() {
    let scratch = Scratch::new();
    let rules = scratch.file("rules.py", &format!("{NIM}def main():\n    print(input())\n"));
    assert!(stress(&rules, &["true"]).failure(2).contains("def generate(size):"));
    let source =
        format!("{NIM}def main():\n    int(input())\ndef generate(size):\n    print('a b')\n");
    let unreadable = stress(&scratch.file("rules.py", &source), &["true"]);
    assert!(unreadable.failure(2).contains("`generate` made this input:"));
    let alone = report(stress(r"examples/coin_row.py --input {COINS}", &["echo", "10"]), 3);
    assert!(alone["notes"][0].as_str().unwrap().starts_with("`COINS` is a constant"), "{alone}");
}
