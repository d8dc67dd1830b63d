//! The order of the `yield`s decides neither the answer nor whether there is one.

use std::ops::ControlFlow;

use winnable_core::{Budget, Outcome, ValueKind};
use winnable_planner::{Backend, Planner};
use winnable_rules::{Choice, LoadedRules, MoveLister, Position};

use crate::{at, lattices, load, rounds, small_budget};

fn planner(source: &str, backend: Backend) -> Planner {
    let budget = small_budget();
    Planner::new(&load(source, &budget).unwrap(), backend, &budget)
}

fn choices(rules: &LoadedRules, position: &Position) -> Option<Vec<String>> {
    let (mut lister, mut all) = (MoveLister::new(rules, &Budget::default()).unwrap(), Vec::new());
    let add = |choice: Choice| {
        all.push(format!("{choice:?}"));
        Ok(ControlFlow::Continue(()))
    };
    lister.moves(position, 0, add).ok()?;
    all.sort();
    Some(all)
}

#[test]
fn a_win_is_found_behind_a_move_that_runs_away() {
    for runaway in ["n + 1", "2 * n", "n * n", "-abs(n) - 1"] {
        let source =
            format!("def moves(n):\n if n not in (0, 1):\n  yield {runaway}\n  yield n // 7");
        for backend in [Backend::Interpreter, Backend::Auto] {
            let mut planner = planner(&source, backend);
            assert_eq!(
                planner.evaluate(ValueKind::Outcome, &at(&[9])).unwrap().outcome,
                Outcome::Win
            );
            assert_eq!(planner.best_move(&[at(&[9])]).unwrap().unwrap().choice.parts, [at(&[1])]);
            assert_eq!(planner.evaluate(ValueKind::Plies, &at(&[9])).unwrap().plies, Some(1));
        }
    }
}

#[test]
fn a_win_is_found_at_the_far_end_of_a_range() {
    let euclid = "def moves(a, b):\n if a < b:\n  a, b = b, a\n if b:\n  for k in range(1, a // b + 1):\n   yield named(k, (a - k * b, b))";
    let (mut planner, opening) = (planner(euclid, Backend::Auto), [at(&[(1 << 60) + 1, 2])]);
    let best = planner.best_move(&opening).unwrap().unwrap().choice;
    assert_eq!((best.name.unwrap().as_int(), best.parts), (Some((1 << 59) - 1), vec![at(&[3, 2])]));
}

#[test]
fn reversed_ranges_give_the_same_moves() {
    let mut reversed = 0;
    for seed in 0..rounds(300) {
        let (source, ranges) = lattices::random(seed);
        let rules = load(&source, &Budget::default()).unwrap();
        let Some(other) = rules.with_ranges_reversed() else { continue };
        for size in [3, 14] {
            let position = at(&vec![size; ranges.len()]);
            assert_eq!(choices(&other, &position), choices(&rules, &position), "{source}");
        }
        reversed += 1;
    }
    assert!(reversed > rounds(60), "{reversed}");
}

#[test]
fn a_loop_whose_rounds_affect_one_another_is_not_reversed() {
    for body in [
        "left = n\n for k in range(n):\n  left = left - k\n  yield left",
        "for k in range(n):\n  if k == 3:\n   break\n  yield k",
        "for k in range(n):\n  if k == 3:\n   return\n  yield k",
        "k = 0\n for k in range(n):\n  yield k\n yield 2 * k",
        "x = 0\n for k in range(n):\n  if k % 3 == 1:\n   x = k\n  yield x",
        "seen = []\n for k in range(n):\n  seen.append(k)\n  yield len(seen) * k",
        "rest = iter((1, 5, 2))\n for k in range(n):\n  if k in rest:\n   yield k",
        "for k in range(n):\n  yield k\n  n = k",
        "x = 0\n for j in (1, 2):\n  yield x\n  for k in range(n):\n   x = k\n   yield k",
    ] {
        let rules = load(&format!("def moves(n):\n {body}"), &Budget::default()).unwrap();
        if let Some(other) = rules.with_ranges_reversed() {
            assert_eq!(choices(&other, &at(&[9])), choices(&rules, &at(&[9])), "{body}");
        }
    }
}
