//! Totals from a proof, against going through the rows.

use fastrand::Rng;
use winnable_rules::{BigInt, Evaluated, Machine};

use super::translation::seeds;
use super::*;
use crate::{Column, Rows, Total};

const FILTERS: [&str; 6] = [
    "loses",
    "wins and a < b",
    "loses or a % 3 == 1",
    "a + b > 40",
    "wins == (a % 2 == 0)",
    "True",
];
const TERMS: [&str; 8] = [
    "1",
    "a - 3 * b + 7",
    "max(a, b) // 3",
    "a * b - b**3",
    "wins",
    "(a % 5) * (b // 2)",
    "a if loses else -b",
    "(5 * a) // 2 * a",
];

fn rows(subject: &mut Subject, ranges: &[(i64, i64)], filter: &str, term: &str) -> Rows {
    Rows {
        over_inputs: subject.statement.over_inputs,
        columns: ranges.iter().map(|&(low, high)| Column::Range(low..=high)).collect(),
        turn: Player::First,
        filter: Some(subject.compile(filter)),
        term: Some(subject.compile(term)),
    }
}

#[test]
fn totals_are_those_of_the_rows() {
    let nim =
        "def moves(a, b):\n for k in range(a):\n  yield k, b\n for k in range(b):\n  yield a, k\n";
    let budget = Budget::default();
    for (source, least) in [(nim, -20), (WYTHOFF, 0)] {
        let mut subject = Subject::new(source).bounded(vec![Bound::AtLeast(least); 2]);
        let proof = subject.prove(ValueKind::Outcome).unwrap();
        for seed in seeds(16) {
            let rng = &mut Rng::with_seed(seed);
            let ranges =
                [(); 2].map(|()| rng.i64(least..30)).map(|low| (low, low + rng.i64(0..70)));
            let (filter, term) =
                (FILTERS[rng.usize(..FILTERS.len())], TERMS[seed as usize % TERMS.len()]);
            let rows = rows(&mut subject, &ranges, filter, term);
            let (mut machine, mut expected) =
                (Machine::new(&subject.rules, &budget).unwrap(), BigInt::ZERO);
            let [(a, last_a), (b, last_b)] = ranges;
            for row in (a..=last_a).flat_map(|a| (b..=last_b).map(move |b| ints(&[a, b]))) {
                let facts = proof.value(Player::First, &row).unwrap();
                let [kept, term] = [&rows.filter, &rows.term].map(|asked| {
                    match asked.as_ref().unwrap().evaluate(&mut machine, Player::First, &row, facts)
                    {
                        Ok(Evaluated::Value(value)) => value.as_int().unwrap(),
                        _ => panic!("no value at {row:?}"),
                    }
                });
                expected += kept * term;
            }
            let total = proof.total(&subject.rules, &rows, &budget);
            assert_eq!(total, Ok(Total::Sum(expected)), "{ranges:?} {filter} {term}");
        }
    }
}

#[test]
fn rows_of_inputs_are_counted() {
    let mut subject = Subject::new(
        "def start(n):\n return n, 2 * n, 3 * n\ndef moves(a, b, c):\n for k in range(a):\n  yield k, b, c\n \
         for k in range(b):\n  yield a, k, c\n for k in range(c):\n  yield a, b, k\n",
    );
    let (proof, rows) = (
        subject.prove(ValueKind::Outcome).unwrap(),
        rows(&mut subject, &[(1, 1 << 30)], "loses", "1"),
    );
    // Project Euler 301.
    assert_eq!(
        proof.total(&subject.rules, &rows, &Budget::default()),
        Ok(Total::Sum(2_178_309.into()))
    );
}

#[test]
fn the_first_row_that_can_fail_is_found() {
    let mut subject = Subject::new(SUBTRACTION);
    let proof = subject.prove(ValueKind::Outcome).unwrap();
    let mut total = |last, filter, term| {
        let rows = rows(&mut subject, &[(0, last)], filter, term);
        proof.total(&subject.rules, &rows, &Budget::default()).unwrap()
    };
    let fails_late = "(1, 1)[2 * (n > 7 * 10**15)]";
    assert_eq!(total(i64::MAX, fails_late, "1"), Total::FailsAt(ints(&[7_000_000_000_000_001])));
    assert_eq!(
        total(i64::MAX, "loses", fails_late),
        Total::FailsAt(ints(&[7_000_000_000_000_002]))
    );
    assert_eq!(total(699, "loses", fails_late), Total::Sum(200.into()));
    assert_eq!(total(699, "loses", "None if n > 300 else 1"), Total::FailsAt(ints(&[301])));
}
