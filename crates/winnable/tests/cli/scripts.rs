//! `winnable run`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::run::{Run, Scratch, winnable, winnable_with_input};

const TAKE: &str = "K = 2\ndef moves(n):\n    yield from range(max(n - K, 0), n)\n";

fn run(source: &str, flags: &[&str], input: &str) -> Run {
    let scratch = Scratch::new();
    winnable_with_input(&[&["run", &scratch.file("rules.py", source)], flags].concat(), input)
}

#[test]
fn each_kind_of_question_is_answered() {
    let cases = [
        (
            TAKE,
            "wins(3), loses(3), draws(3), grundy(5), wins(3, K=3), wins(n=10**18)",
            "False True False 2 True True",
        ),
        (TAKE, "winning_moves(5), winning_moves(3), winning_moves(7, K=4)", "[3] [] [5]"),
        (
            "def moves(a, b):\n if a: yield named('a', (0, b))\n if b: yield a, 0\n if a and b: yield 0, 0\n",
            "winning_moves(1, 0), winning_moves(1, 1)",
            "['a'] [(0, 0)]",
        ),
        (
            "def moves(turn, n):\n if n > turn: yield 0\n",
            "wins(1), wins(1, turn=1), wins(2, turn=True)",
            "True False True",
        ),
        ("def moves(n):\n yield 1 - n\n", "draws(0), wins(0), loses(0)", "True False False"),
        (
            "A = (1,)\ndef start():\n return 0\ndef moves(i):\n if i < len(A): yield gain(A[i], i + 1)\n",
            "score(), score(A=[5, 7]), loses(A=range(2))",
            "1 -2 True",
        ),
        (
            "def start(s):\n return len(s)\ndef moves(n):\n if n: yield n - 1\n",
            "wins('abc'), wins([1, 2]), wins('', MISERE=True)",
            "True False True",
        ),
    ];
    for (rules, questions, answers) in cases {
        for backend in ["interpreter", "native"] {
            let ran = run(
                &format!("{rules}def main():\n print({questions})"),
                &["--backend", backend],
                "",
            );
            assert_eq!(ran.answer().trim_end(), answers);
        }
    }
}

#[test]
fn an_error_has_its_line_and_loses_no_output() {
    let source = format!("{TAKE}def main():\n    while True:\n        print(wins(int(input())))\n");
    for (input, cause, line) in [("1\n3\n", "EOFError", 6), ("1\n3\nx\n", "'x' is not an int", 6)] {
        let ran = run(&source, &[], input);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, "True\nFalse\n"));
        assert!(
            ran.stderr.contains(cause) && ran.stderr.contains(&format!("rules.py:{line}:")),
            "{ran:?}"
        );
    }
    assert!(run(TAKE, &[], "").failure(2).contains("add `def main():`"));
}

#[test]
fn a_constant_that_is_read_but_never_passed_gets_a_warning() {
    for (question, answer, warns) in
        [("wins(3)", "False\n", true), ("wins(3, K=K)", "True\n", false)]
    {
        let ran =
            run(&format!("{TAKE}def main():\n K = int(input())\n print({question})"), &[], "3");
        assert_eq!((ran.answer(), ran.stderr.contains("K=K")), (answer, warns));
    }
}

#[test]
fn no_except_takes_a_limit_for_an_answer() {
    let source = "def moves(n):\n while True: pass\n yield n\n\
        def main():\n print('first')\n try:\n  wins(0)\n except:\n  print('caught')";
    let ran = run(source, &["--time-limit", "0.3"], "");
    assert_eq!((ran.status, ran.stdout.as_str()), (3, "first\n"));
}

#[test]
fn a_dialogue_needs_no_flush() {
    let scratch = Scratch::new();
    let main = "def main():\n    while n := int(input()):\n        print(*winning_moves(n))\n";
    let rules = scratch.file("rules.py", &format!("{TAKE}{main}"));
    for flags in [&[][..], &["--time-limit", "600"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_winnable"));
        command.args(["run", &rules]).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut stdin = child.stdin.take().unwrap();
        for (heap, reply) in [(8, "6"), (4, "3")] {
            writeln!(stdin, "{heap}").unwrap();
            assert_eq!(replies.next().unwrap().unwrap(), reply);
        }
        writeln!(stdin, "0").unwrap();
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn many_questions_and_many_constants_fit_in_little_memory() {
    let main = "def main():
    won = 0
    for i in range(300000):
        a, b = map(int, f'{i} 3'.split())
        won += wins(a % 100, K=b)
    print(won, sum(wins(2, K=k) for k in range(1, 2000)))";
    let ran = run(&format!("{TAKE}{main}"), &["--memory-limit", "40M", "--explain"], "");
    assert_eq!(ran.answer(), "225000 1998\n");
    assert!(ran.stderr.starts_with("Questions asked: 301999."), "{ran:?}");
}

#[test]
fn constants_that_come_round_again_are_soon_all_kept() {
    let main = "def main():\n print(sum(wins(9, K=k) for _ in range(20) for k in range(1, 201)))";
    let ran = run(&format!("{TAKE}{main}"), &["--explain"], "");
    let loads =
        ran.stderr.split("loaded ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok());
    assert!((200..=400).contains(&loads.unwrap_or(0)), "{ran:?}");
    assert_eq!(ran.answer(), "3960\n");
}

#[test]
fn the_founding_games_print_what_the_judge_does() {
    for game in ["divisor-cards", "remove-pairs", "add-or-multiply"] {
        let (rules, scratch) = (format!("examples/{}.py", game.replace('-', "_")), Scratch::new());
        let sample = format!("examples/judge/{game}.in");
        assert_eq!(
            winnable(&["run", &rules, &sample]).answer(),
            winnable(&["judge", game, &sample]).answer()
        );
        let folder = scratch.file("notes.txt", "").replace("notes.txt", "");
        let (flags, judge) = (["--size", "12", "--cases", "60"], env!("CARGO_BIN_EXE_winnable"));
        let command =
            [&["stress", &rules, "--save", &folder], &flags[..], &["--", judge, "judge", game]];
        assert!(winnable(&command.concat()).answer().starts_with("Passed on 60 inputs."));
    }
}
