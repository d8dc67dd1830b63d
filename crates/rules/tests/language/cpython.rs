//! Winnable and CPython give the same moves, and then the same error if there is one.

use std::io::Write;
use std::process::{Command, Stdio};

use winnable_core::ErrorKind;
use winnable_rules::Datum;

use crate::{each_move, load, programs, rounds, small_budget};

/// The moves as text, the line of the error after them, and the items in all the values built.
type Answer = (Vec<String>, Option<usize>, u64);

/// A program that builds fewer items than this has no excuse for reaching the memory limit.
const MANY_ITEMS: u64 = 1 << 22;

type Case = (String, Vec<Vec<Datum>>);

fn cpython(cases: &[Case]) -> Vec<Answer> {
    let written = |positions: &[Vec<Datum>]| {
        positions.iter().map(|fields| Datum::Tuple(fields.clone()).to_string()).collect::<Vec<_>>()
    };
    let request: Vec<_> =
        cases.iter().map(|(source, positions)| (source, written(positions))).collect();
    let mut command = Command::new("python3");
    command.args(["-W", "ignore", "-X", "utf8", "-c", include_str!("oracle.py")]);
    let mut oracle = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need python3");
    oracle.stdin.take().unwrap().write_all(&serde_json::to_vec(&request).unwrap()).unwrap();
    let output = oracle.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Returns how many moves and errors were compared.
fn compare(cases: &[Case]) -> (usize, usize) {
    let (mut answers, mut counts) = (cpython(cases).into_iter(), (0, 0));
    let mut faults = Vec::new();
    for (source, positions) in cases {
        let budget = small_budget(60.0);
        let rules = load(source, &budget);
        for position in positions {
            let mut moves = Vec::new();
            let ended = rules.clone().and_then(|rules| {
                each_move(&rules, position, &budget, |label, to| {
                    moves.push(format!("{label} {to}"))
                })
            });
            let (expected_moves, expected_line, built) = answers.next().unwrap();
            let line = ended
                .as_ref()
                .err()
                .map(|error| error.place().expect("every error has a place").line());
            let agrees = match ended.as_ref().map_err(|error| error.kind()) {
                Ok(()) | Err(ErrorKind::Input) => {
                    (&moves, line) == (&expected_moves, expected_line)
                }
                // A few programs double a tuple until it passes the limit, which CPython lacks.
                Err(ErrorKind::MemoryLimit) => {
                    built >= MANY_ITEMS && expected_moves.starts_with(&moves)
                }
                Err(_) => false,
            };
            if !agrees {
                let same = moves
                    .iter()
                    .zip(&expected_moves)
                    .take_while(|(ours, theirs)| ours == theirs)
                    .count();
                let (ours, theirs, error) = (
                    moves.get(same),
                    expected_moves.get(same),
                    ended.err().map(|error| error.to_string()),
                );
                faults.push(format!("FAULT at {position:?}: {ours:?} then {error:?}, but CPython has {theirs:?} then line {expected_line:?}\n{source}"));
            }
            counts = (counts.0 + moves.len(), counts.1 + usize::from(line.is_some()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    counts
}

#[test]
fn random_programs_agree() {
    compare_random(programs::random, 300);
}

#[test]
fn random_uses_of_the_library_agree() {
    compare_random(programs::of_the_library, 150);
}

fn compare_random(program: fn(u64) -> String, count: u64) {
    let (mut moves, mut errors, batches) = (0, 0, rounds(1));
    for batch in 0..batches {
        let seeds = batch * count..(batch + 1) * count;
        let counts = compare(
            &seeds.map(|seed| (program(seed), programs::positions(seed))).collect::<Vec<_>>(),
        );
        (moves, errors) = (moves + counts.0, errors + counts.1);
    }
    println!("{} programs: {moves} moves and {errors} errors agree", batches * count);
    assert!(moves > 2 * errors && errors > 50, "the programs must try both");
}

/// What random programs seldom or never do. Each is the whole of a file, with `n` from 0 to 5.
#[test]
fn written_programs_agree() {
    let sources =
        [include_str!("written.txt"), include_str!("statements.txt"), include_str!("library.txt")];
    let sources = sources.into_iter().flat_map(|file| file.split("\n---\n"));
    let positions: Vec<_> = (0..6).map(|n| vec![Datum::Int(n)]).collect();
    let (moves, _) =
        compare(&sources.map(|source| (source.to_owned(), positions.clone())).collect::<Vec<_>>());
    assert!(moves > 100);
}

#[test]
fn a_program_too_large_for_the_memory_limit_agrees_as_far_as_it_gets() {
    let source = "def moves(s):\n for _ in range(26):\n  s += s\n  yield named(len(s), 0)";
    let (moves, errors) = compare(&[(source.into(), vec![vec![Datum::Str("a".into())]])]);
    assert!((20..26).contains(&moves) && errors == 1, "{moves} moves");
}
