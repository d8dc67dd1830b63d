//! Loops over divisors, shortened and as they are written.

use std::ops::ControlFlow;
use std::sync::Arc;

use winnable_core::{Budget, Result};
use winnable_rules::{Choice, LoadedRules, MoveLister};

use crate::{at, load};

/// Each body, and whether its loop can be shortened.
const BODIES: [(&str, bool); 9] = [
    ("for d in range(1, n):\n  if n % d == 0:\n   yield d", true),
    ("for d in range(3, n + 9):\n  if n % d:\n   continue\n  yield d", true),
    ("for d in range(2, n // 2):\n  if not n % d and d != 6:\n   yield d", true),
    ("for d in range(n // 9 - 3, 90):\n  if n % d == 0:\n   yield d", true),
    (
        "d = r = 0\n for d in range(1, 70):\n  r = n % d\n  if r == 0:\n   yield d\n   if d > 30:\n    break\n yield 100 * d + r",
        true,
    ),
    ("for d in range(2, 99):\n  if n % d == 0:\n   n //= d\n   yield n", false),
    ("for d in range(1, n):\n  if n % d == 0:\n   yield d\n  yield -d", false),
    ("for d in range(1, n):\n  if n % d == 1:\n   yield d", false),
    ("for d in range(1, n):\n  if n % d and d > 5:\n   continue\n  yield d", false),
];

fn listed(rules: &LoadedRules, n: i64) -> Result<Vec<Choice>> {
    let mut all = Vec::new();
    MoveLister::new(rules, &Budget::default())?.moves(&at(&[n]), 0, |choice| {
        all.push(choice);
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(all)
}

#[test]
fn a_shortened_loop_gives_the_same_moves_in_the_same_order() {
    for (body, is_shortened) in BODIES {
        let rules = load(&format!("def moves(n):\n {body}\n"), &Budget::default()).unwrap();
        let shortened = rules.clone().with_divisor_loops_shortened();
        assert_eq!(!Arc::ptr_eq(&rules.program, &shortened.program), is_shortened, "{body}");
        for n in -40..400 {
            assert_eq!(listed(&shortened, n), listed(&rules, n), "at {n} in\n{body}");
        }
    }
}
