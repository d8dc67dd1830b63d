//! Sums of int fields against search, and the rules that only look like them.

use std::collections::HashSet;
use std::ops::ControlFlow;

use winnable_core::{Budget, Outcome, ValueKind};
use winnable_planner::{Backend, Planner, Searcher, plan};
use winnable_rules::{MoveLister, Solver};

use crate::{at, load};

const HEAD: &str = "S = [1, 3, 4]
def halves(n):
    if n:
        yield n // 2
        yield n - 1
def moves(a, b):
";

/// Each is a body of `moves`, with `;` for a new line.
const SUMS: &[&str] = &[
    "for s in S:; if s <= a: yield a - s, b; if s <= b: yield a, b - s",
    "for i in range(a): yield i, b;for i in range(max(0, b - 2), b): yield a, i",
    "for s in S:; if s > a: break; yield a - s, b;for s in [2, 3]:; if s > b: continue; yield a, b - s",
    "k = 1;while k <= a:; yield a - k, b; k *= 2;k = 1;while k <= b:; yield a, b - k; k *= 3",
    "for x in halves(a): yield x, b;for x in [b - s for s in S if s <= b]: yield a, x",
    "for s in (1, 2):; t = 2 * s - 1; if 0 < t <= a: yield named((1, t), (a - t, b)); if b >= s: yield named(s, (a, b - s))",
    "if a: yield a - 1, b",
];

const LOOK_ALIKES: &[&str] = &[
    "if a: yield a - 1, b;elif b: yield a, b - 1",
    "if a and b: yield a - 1, b - 1;if a: yield a - 1, b",
    "if a: yield a - 1, b;if b: yield b - 1, a",
    "if a: yield a - 1, b;if b > a: yield a, b - 1",
    "if a == 0: return;yield a - 1, b;if b: yield a, b - 1",
    "for s in S:; if s > a: break; yield a - s, b; if s <= b: yield a, b - s",
    "for s in S:; if s <= b: yield a, b - s; if s > a: break; yield a - s, b",
    "k = 1;if a: k = 2;if b >= k: yield a, b - k",
    "k = 1;for s in S:; if b >= k: yield a, b - k; k = a + 1",
    "k = 1;for s in S:; k = a + 1; if s == 3: break; k = 1;if b >= k: yield a, b - k",
    "s = 1;for s in range(1, a): pass;if b >= s: yield a, b - s",
    "t = [1];if a: t.append(2);for s in t:; if s <= b: yield a, b - s",
    "t = S + S;u = t;if a: u *= 0;if len(t) and b: yield a, b - 1",
    "t = halves(4);if a:; for s in t: break;for s in t:; if s <= b: yield a, b - s",
    "a -= b;if a > 0: yield a - 1, b",
    "if a: yield named(1 // b, (a - 1, b))",
];

fn source(body: &str) -> String {
    format!("{HEAD}    {}\n", body.replace(';', "\n    "))
}

#[test]
fn sums_of_fields_have_the_values_and_moves_that_search_gives() {
    let budget = Budget::default();
    for body in SUMS {
        let rules = load(&source(body), &budget).unwrap();
        let mut searcher = Searcher::new(&rules, Backend::Interpreter, plan::exhaustive(), &budget);
        let mut planner = Planner::new(&rules, Backend::Interpreter, &budget);
        let mut lister = MoveLister::new(&rules, &budget).unwrap();
        for position in (0..144).map(|index| at(&[index / 12, index % 12])) {
            let expected = searcher.evaluate(ValueKind::Grundy, &position).unwrap();
            assert_eq!(
                planner.evaluate_as_sum(&position).expect(body).grundy,
                expected.grundy,
                "{body}"
            );
            let mut winning = HashSet::new();
            let listed = lister.moves(&position, 0, |choice| {
                let next = searcher.evaluate(ValueKind::Outcome, &choice.parts[0])?;
                winning.extend((next.outcome == Outcome::Loss).then_some(choice));
                Ok(ControlFlow::Continue(()))
            });
            listed.unwrap();
            let picked = planner.winning_moves_as_sum(&position).unwrap();
            assert_eq!(HashSet::from_iter(picked), winning, "{body}");
        }
    }
}

#[test]
fn fields_that_affect_each_other_are_no_sum() {
    let budget = Budget::default();
    for body in LOOK_ALIKES {
        let rules = load(&source(body), &budget).expect(body);
        let mut planner = Planner::new(&rules, Backend::Interpreter, &budget);
        assert!(planner.evaluate_as_sum(&at(&[5, 6])).is_err(), "{body}");
    }
}

#[test]
fn large_fields_are_solved_one_by_one() {
    let body = "for k in range(1, 99):; if k * k <= a: yield a - k * k, b; if k * k <= b: yield a, b - k * k";
    let budget = Budget::default();
    let mut planner = Planner::new(&load(&source(body), &budget).unwrap(), Backend::Auto, &budget);
    let position = [at(&[9000, 9001])];
    let step = budget.within(1 << 28, || planner.best_move(&position)).unwrap().unwrap().unwrap();
    assert_eq!(planner.summed(), Some(false));
    let after = planner.evaluate(ValueKind::Outcome, &step.choice.parts[0]).unwrap();
    assert_eq!(after.outcome, Outcome::Loss);
}
