use winnable_core::{Attempt, Budget, Repetition, Source, Stop, ValueKind};
use winnable_rules::ParsedRules;

use super::PeriodSearch;
use crate::tests::solver;

fn period(source: &str, goal: ValueKind) -> Attempt<(usize, usize)> {
    let budget = Budget::default();
    let rules = ParsedRules::parse(Source::new("rules.py", source))?.load(&[], &budget)?;
    let Repetition { period, preperiod } =
        PeriodSearch::new(&rules, goal, solver(&rules, &budget), &budget).run()?.least;
    Ok((period, preperiod))
}

fn subtraction(takes: &[usize]) -> String {
    format!("def moves(n):\n    for k in {takes:?}:\n        if k <= n:\n            yield n - k\n")
}

const KAYLES: &str = "\
def moves(n):
    for hit in (1, 2):
        for left in range(n - hit + 1):
            yield split(left, n - hit - left)
";

/// Straight from the definitions, on a table far longer than any period here.
fn naive(takes: &[usize], goal: ValueKind, misere: bool) -> (usize, usize) {
    let mut values: Vec<usize> = Vec::new();
    for n in 0..3000 {
        let options: Vec<_> = takes.iter().filter(|&&k| k <= n).map(|k| values[n - k]).collect();
        values.push(match goal {
            ValueKind::Grundy => (0..).find(|value| !options.contains(value)).unwrap(),
            _ => (options.contains(&0) || misere && options.is_empty()).into(),
        });
    }
    let differs = |n: usize, period: usize| values[n] != values[n + period];
    let period = (1..).find(|&period| !(1000..2000).any(|n| differs(n, period))).unwrap();
    (period, (0..1000).rfind(|&n| differs(n, period)).map_or(0, |n| n + 1))
}

#[test]
fn subtraction_games_get_their_least_periods() {
    let mut rng = fastrand::Rng::with_seed(5);
    let random = |_| (0..rng.usize(1..5)).map(|_| rng.usize(1..25)).collect();
    for takes in [vec![1, 100], vec![2, 4, 7]].into_iter().chain((0..15).map(random)) {
        for (goal, misere) in
            [(ValueKind::Grundy, false), (ValueKind::Outcome, false), (ValueKind::Outcome, true)]
        {
            let source = subtraction(&takes) + if misere { "MISERE = True" } else { "" };
            assert_eq!(period(&source, goal), Ok(naive(&takes, goal, misere)), "{source}");
        }
    }
}

#[test]
fn splitting_games_get_their_known_periods() {
    assert_eq!(period(KAYLES, ValueKind::Grundy), Ok((12, 71)));
    assert_eq!(period(KAYLES, ValueKind::Outcome), Ok((1, 1)));
    assert_eq!(period(&KAYLES.replace("(1, 2)", "(2,)"), ValueKind::Grundy), Ok((34, 53)));
}

#[test]
fn a_change_of_the_rules_is_waited_for() {
    let source = subtraction(&[1]) + "    if n == 5000:\n        yield n - 2\n";
    assert_eq!(period(&source, ValueKind::Outcome), Ok((2, 5000)));
}

#[test]
fn an_early_pattern_proves_nothing() {
    let endings = [
        "if n == 10**9: yield n - 2",
        "if n >= 10**9: yield n - 2",
        "if n % 10**4 == 9998: yield n - 2",
        "if n * n == 10**18: yield n - 2",
        "if n.bit_count() == 30: yield n - 2",
        "if n >= 10**7: yield n - 10**7",
        "if n >= 10**9: yield 0",
        "if n == 10**9: yield n",
        "assert n != 10**9",
    ];
    for (start, ending) in [&subtraction(&[1]), KAYLES].iter().flat_map(|s| endings.map(|e| (s, e)))
    {
        let Err(Stop::Declined(refusal)) =
            period(&format!("{start}    {ending}"), ValueKind::Grundy)
        else {
            panic!("{ending} was not declined");
        };
        assert_eq!(refusal.place.map(|place| place.line()), Some(5), "{ending}");
    }
    let one_split_less = KAYLES.replace("yield", "if left != 10**9: yield");
    let in_three = format!("{KAYLES}    if n > 9: yield split(1, 1, n - 3)");
    for source in [one_split_less.replace("!=", "<"), in_three] {
        assert!(matches!(period(&source, ValueKind::Grundy), Err(Stop::Declined(_))), "{source}");
    }
}
