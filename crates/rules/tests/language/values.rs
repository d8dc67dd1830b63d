//! Where values are stricter than Python's, and the limits on them.

use winnable_core::{Budget, Error, ErrorKind, Limits, Obstacle};
use winnable_rules::Datum;

use crate::{each_move, load};

fn failure(source: &str, megabytes: u64) -> Error {
    let budget = Budget::new(Limits { memory: Some(megabytes << 20), ..Limits::default() }, None);
    let ran = load(source, &budget)
        .and_then(|rules| each_move(&rules, &[Datum::Int(5)], &budget, |_, _| {}));
    ran.err().unwrap_or_else(|| panic!("this ran:\n{source}"))
}

#[test]
fn what_would_depend_on_earlier_positions_is_refused_at_its_line() {
    const START: &str = "from collections import defaultdict; from functools import cache
NEXT = defaultdict(list)
@cache
def row(n): return ([n], {n})
@cache
def items(n): return iter([n])
def moves(n):";
    for (line, says) in [
        ("row(n)[0].append(1)", "`@cache`"),
        ("row(n), row(n)[1].add(1)", "`@cache`"),
        ("row([n])", "tuple(…)"),
        ("items(n)", "returns a generator"),
        ("NEXT[n].append(1)", "`defaultdict` keeps"),
        ("NEXT[n], n in NEXT", "`.get(key, default)`"),
        ("len(NEXT), NEXT[n]", "`.get(key, default)`"),
        ("NEXT[n], list(NEXT.values())", "`.get(key, default)`"),
    ] {
        let error = failure(&format!("{START}\n    x = {line}\n    yield 0\n"), 200);
        assert_eq!((error.kind(), error.line()), (ErrorKind::Input, Some(8)), "{error}");
        assert!(error.to_string().contains(says), "{error}");
    }
}

#[test]
fn an_int_past_the_limit_is_refused_before_it_is_made() {
    for value in [
        "1 << 14000",
        "1 << 10**30",
        "3 ** 10**18",
        "3 ** 9000",
        "math.factorial(10**9)",
        "math.comb(10**30, 10**20)",
        "int('1' * 10**6)",
        "(2**13999 - 1) * 4",
    ] {
        let error = failure(&format!("import math\ndef moves(n):\n    yield {value}\n"), 200);
        assert_eq!(
            (error.line(), error.obstacle()),
            (Some(3), Some(Obstacle::Oversize)),
            "{error}"
        );
        assert!(error.message().contains("14000 bits"), "{error}");
    }
}

#[test]
fn what_rules_cannot_hold_or_tell_is_refused() {
    for (line, says) in [
        ("yield float('inf') - float('inf')", "not a real number"),
        ("yield (-n) ** 0.5", "not a real number"),
        ("yield range(n / 5)", "use `//`"),
        ("yield gain(n / 2, 0)", "whole number"),
        ("yield gain(2**63, 0)", "within 64 bits"),
        ("yield '\\u0f2a'.isdigit()", "cannot tell"),
        ("from collections import namedtuple; namedtuple('P', 'x y')", "plain tuple"),
    ] {
        let error = failure(&format!("def moves(n):\n    {line}\n    yield 0\n"), 200);
        assert_eq!(error.line(), Some(2), "{error}");
        assert!(error.to_string().contains(says), "{error}");
    }
}

#[test]
fn a_part_that_is_held_many_times_counts_towards_the_limits() {
    let doubled = |last: &str| {
        format!("def moves(n):\n t = (0,)\n for _ in range(60):\n  t = (t, t)\n yield {last}")
    };
    for last in ["t", "repr(t)"] {
        assert_eq!(failure(&doubled(last), 4).kind(), ErrorKind::MemoryLimit, "{last}");
    }
    let budget = Budget::default();
    let rules = load(&doubled("t in {t}"), &budget).unwrap();
    let ran = budget.within(1 << 20, || each_move(&rules, &[Datum::Int(0)], &budget, |_, _| {}));
    assert_eq!(ran, Ok(None));
}

#[test]
fn the_top_level_frees_what_it_no_longer_uses() {
    let source = "def grown(t):\n for i in range(4000):\n  t += (i * i,)\n return t\n\
                  SQUARES = grown(())\ndef moves(n):\n yield SQUARES[3999]";
    let budget = Budget::new(Limits { memory: Some(30 << 20), ..Limits::default() }, None);
    let mut moves = Vec::new();
    each_move(&load(source, &budget).unwrap(), &[Datum::Int(0)], &budget, |_, to| moves.push(to))
        .unwrap();
    assert_eq!(moves, [Datum::Int(3999 * 3999)]);
}

#[test]
fn a_long_list_is_not_collected_at_every_append() {
    let source = "E = [(i, i + 1) for i in range(400_000)]\ndef moves(n):\n    yield len(E)";
    let budget = winnable_core::Budget::default();
    assert!(budget.within(1 << 26, || crate::load(source, &budget)).unwrap().is_some());
}
