//! Every command asks one planner, whose work depends on neither the load nor the back end.

use crate::run::{Scratch, json_of, winnable, winnable_with_input, words};

const QUESTIONS: [&[&str]; 6] = [
    &["check", "examples/grundys_game.py", "--claim", "grundy < 128"],
    &["check", "examples/chomp.py", "--claim", "wins or height * width != 6"],
    &["guess", "examples/subtraction.py", "--grundy"],
    &["solve", "examples/subtraction.py", "n=10**6 + 3", "--moves", "--json"],
    &["solve", "examples/wythoff.py", "a=10**9", "b=10**9 + 7", "--json"],
    &["table", "examples/wythoff.py", "a=0..99", "b=0..99", "--where", "loses", "--csv"],
];

#[test]
fn the_back_end_changes_no_output() {
    for question in QUESTIONS {
        let [usual, others @ ..] = ["auto", "interpreter", "native"].map(|backend| {
            let run = winnable(&[question, &["--backend", backend]].concat());
            (run.status, run.stdout, run.stderr)
        });
        assert!(usual.0 < 2, "{usual:?}");
        assert_eq!(others, [usual.clone(), usual], "{question:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_process_that_is_held_up_prints_the_same() {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use rustix::process::{Pid, Signal, kill_process};

    let explained = ["solve", "examples/nim.py", "300", "200", "100", "--explain"];
    for question in [QUESTIONS[0], &explained] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_winnable"));
        command.args(question).current_dir(crate::run::root()).stdout(Stdio::piped());
        let child = command.spawn().unwrap();
        // To a process that reads the clock, this is a machine that is many times slower.
        for _ in 0..20 {
            for (signal, milliseconds) in [(Signal::STOP, 100), (Signal::CONT, 3)] {
                kill_process(Pid::from_child(&child), signal).unwrap();
                std::thread::sleep(Duration::from_millis(milliseconds));
            }
        }
        let held_up = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(held_up, winnable(question).stdout);
    }
}

#[test]
fn every_command_reaches_the_same_positions() {
    for (rules, values) in [
        ("subtraction", "n=1000000000"),
        ("subtraction", "n=1000000000000000000"),
        ("wythoff", "a=1 b=1000000000"),
    ] {
        let question = format!("examples/{rules}.py {values} --memory-limit 1G");
        let solved = json_of(&format!("solve {question}"));
        assert_eq!(json_of(&format!("table {question}"))["rows"][0]["outcome"], solved["outcome"]);
        let play = format!("play {question} --side second");
        let played = winnable_with_input(&play.split(' ').collect::<Vec<_>>(), "quit\n");
        assert!(played.answer().contains("The machine moves"), "{played:?}");
    }
}

#[test]
fn a_limit_says_what_was_tried_and_blames_the_rules_only_on_evidence() {
    let scratch = Scratch::new();
    let limit = |rules: &str| {
        let rules = scratch.file("rules.py", rules);
        words(&format!("solve {rules} 10**12 --memory-limit 20M")).failure(3).to_owned()
    };
    let sound = limit("def moves(n):\n    if isqrt(n):\n        yield n - 1 - (n % 3 == 2)\n");
    assert!(sound.contains("tried search, which stopped"), "{sound}");
    assert!(
        sound.contains("tried a proof by a period, which declined") && sound.contains("line 2"),
        "{sound}"
    );
    assert!(
        sound.contains("raise --memory-limit") && !sound.contains("lacks the condition"),
        "{sound}"
    );
    let unguarded = limit("def moves(n):\n    yield n - 10**11\n");
    assert!(unguarded.contains("lacks the condition"), "{unguarded}");
}

#[test]
fn a_guess_names_its_fact_in_full_where_a_field_hides_it() {
    let scratch = Scratch::new();
    let rules = scratch
        .file("rules.py", "def moves(loses):\n    yield from range(max(loses - 2, 0), loses)\n");
    assert_eq!(json_of(&format!("guess {rules}"))["claim"], "winnable.loses == (loses % 3 == 0)");
}

#[test]
fn a_statement_with_no_position_is_refused() {
    for filter in ["n < 0", "wins and loses", "n % 2 == 0 and n % 4 == 1"] {
        for command in [&["guess"][..], &["check", "--claim", "wins"]] {
            let run =
                winnable(&[command, &["examples/subtraction.py", "--where", filter]].concat());
            assert!(run.failure(2).contains("there is no position"), "{run:?}");
        }
    }
}
