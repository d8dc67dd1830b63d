//! Sums of parts against search, and the rules that must be declined.

use std::collections::HashSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use winnable_core::{Budget, Outcome, Player, Source, Stop, ValueKind};
use winnable_planner::{Backend, Planner, Searcher, plan};
use winnable_rules::{Choice, Datum, LoadedRules, MoveLister, ParsedRules, Position, Solver};

struct Case {
    /// What its positions are made of.
    kind: &'static str,
    name: &'static str,
    source: &'static str,
}

fn cases() -> impl Iterator<Item = Case> {
    include_str!("sums.txt").split("\n=== ").skip(1).map(|case| {
        let (heading, source) = case.split_once('\n').unwrap();
        let (kind, name) = heading.split_once(": ").unwrap();
        Case { kind, name, source }
    })
}

fn load(source: &str) -> winnable_core::Result<LoadedRules> {
    ParsedRules::parse(Source::new("rules.py", source))?.load(&[], &Budget::default())
}

impl Case {
    fn declined_line(&self) -> Option<usize> {
        self.source
            .lines()
            .position(|line| line.trim_end().ends_with("# no"))
            .map(|index| index + 1)
    }

    fn position(&self, rng: &mut Rng) -> Position {
        let ints = |rng: &mut Rng, count, most| {
            Datum::Tuple((0..count).map(|_| Datum::Int(rng.i64(0..=most))).collect())
        };
        let (few, many) = (rng.usize(0..=3), rng.usize(0..=9));
        let fields = match self.kind {
            "heaps" => vec![ints(rng, few, 6)],
            "pairs" => vec![Datum::Tuple((0..few.min(2)).map(|_| ints(rng, 2, 3)).collect())],
            "limit" => vec![Datum::Int(rng.i64(1..4)), ints(rng, few, 6)],
            "bits" => vec![ints(rng, many, 1)],
            letters => {
                let letters = letters.chars().chain(letters.chars().take(1)).collect::<Vec<_>>();
                vec![Datum::Str((0..many).map(|_| letters[rng.usize(..letters.len())]).collect())]
            }
        };
        Position { turn: Player::First, fields }
    }
}

/// The Grundy value and the winning moves, by search alone.
fn searched(
    rules: &LoadedRules,
    searcher: &mut Searcher,
    position: &Position,
) -> winnable_core::Result<(u64, HashSet<Choice>)> {
    let (grundy, mut winning) =
        (searcher.evaluate(ValueKind::Grundy, position)?.grundy, HashSet::new());
    MoveLister::new(rules, &Budget::default())?.moves(position, 0, |choice| {
        let is_lost =
            searcher.evaluate(ValueKind::Grundy, &choice.parts[0])?.outcome == Outcome::Loss;
        winning.extend(is_lost.then_some(choice));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok((grundy.unwrap(), winning))
}

#[test]
fn sums_have_the_values_and_moves_that_search_gives() {
    let (budget, mut rng, mut faults) = (Budget::default(), Rng::with_seed(1), Vec::new());
    for case in cases().filter(|case| case.declined_line().is_none()) {
        let rules = load(case.source).unwrap();
        let mut searcher = Searcher::new(&rules, Backend::Interpreter, plan::exhaustive(), &budget);
        let mut planner = Planner::new(&rules, Backend::Interpreter, &budget);
        faults.extend((0..40).find_map(|_| {
            let position = case.position(&mut rng);
            let summed = planner.evaluate_as_sum(&position).and_then(|value| {
                Ok((
                    value.grundy.unwrap(),
                    planner.winning_moves_as_sum(&position)?.into_iter().collect(),
                ))
            });
            let expected = searched(&rules, &mut searcher, &position).unwrap();
            let fault = match summed {
                Ok(summed) if summed == expected => return None,
                Err(Stop::Declined(refusal)) => refusal.to_string(),
                other => format!("{other:?}, not {expected:?}"),
            };
            Some(format!("{}, at {:?}: {fault}", case.name, position.fields))
        }));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn look_alikes_are_declined_at_their_line() {
    let (budget, mut faults) = (Budget::default(), Vec::new());
    for case in cases().filter(|case| case.declined_line().is_some()) {
        let heaps = Datum::Tuple([5, 3, 3, 2].map(Datum::Int).into());
        let fields = match case.kind {
            "heaps" => vec![heaps],
            "limit" => vec![Datum::Int(2), heaps],
            letters => vec![Datum::Str(letters.repeat(3))],
        };
        let mut planner = Planner::new(&load(case.source).unwrap(), Backend::Interpreter, &budget);
        match planner.evaluate_as_sum(&Position { turn: Player::First, fields }) {
            Err(Stop::Declined(refusal))
                if refusal.place.as_ref().map(|it| it.line()) == case.declined_line() => {}
            Err(Stop::Declined(refusal)) => faults.push(format!("{}: {refusal}", case.name)),
            other => faults.push(format!("{}: {other:?}", case.name)),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// One small slip in the text.
fn mutated(source: &str, rng: &mut Rng) -> String {
    const SLIPS: &[(&str, &[&str])] = &[
        ("i + 1", &["i", "i + 2", "i - 1"]),
        ("i - 1", &["i", "i + 1", "i - 2"]),
        ("[i]", &["[i - 1]", "[0]", "[-1]", "[i + 1]"]),
        (":i]", &[":i - 1]", ":i + 1]", ":]"]),
        ("==", &["!=", "<", ">="]),
        ("!=", &["==", "<"]),
        (" > ", &[" >= ", " < "]),
        (" < ", &[" <= ", " > "]),
        (" and ", &[" or "]),
        (" or ", &[" and "]),
        ("not ", &[""]),
        ("continue", &["break", "pass"]),
        ("sorted(", &["set(", "reversed(", "list("]),
        ("list(t)", &["sorted(t)", "list(t[1:])", "list(set(t))"]),
        ("len(t)", &["len(t) - 1", "2"]),
        (
            "enumerate(t)",
            &["enumerate(t[1:])", "enumerate(sorted(t))", "enumerate(t, 1)", "enumerate(set(t))"],
        ),
        ("0", &["1", "2"]),
        ("1", &["0", "2"]),
        ("2", &["1", "3"]),
        ("(h)", &["(i)", "(h - 1)"]),
        ("all(", &["any("]),
        ("any(", &["all("]),
        ("\n        ", &["\n    ", "\n        pass  # "]),
        ("\n            ", &["\n        ", "\n            pass  # "]),
    ];
    let places = SLIPS
        .iter()
        .flat_map(|(old, new)| source.match_indices(old).map(move |(at, _)| (at, old, new)));
    let places: Vec<_> = places.collect();
    let (at, old, new) = places[rng.usize(..places.len())];
    [&source[..at], new[rng.usize(..new.len())], &source[at + old.len()..]].concat()
}

#[test]
fn mutants_are_declined_or_solved_rightly() {
    const STEPS: u64 = 1 << 18;
    let (mut rng, mut solved) = (Rng::with_seed(2), 0);
    for case in cases() {
        for _ in 0..crate::rounds(6) {
            let (source, budget) = (mutated(case.source, &mut rng), Budget::default());
            let Ok(rules) = load(&source) else { continue };
            let mut searcher =
                Searcher::new(&rules, Backend::Interpreter, plan::exhaustive(), &budget);
            let mut planner = Planner::new(&rules, Backend::Interpreter, &budget);
            for _ in 0..10 {
                let position = case.position(&mut rng);
                let summed = budget
                    .attempt_within(16 * STEPS, || planner.decomposition(&position).map(drop));
                let summed = summed.and_then(|_| {
                    budget.attempt_within(STEPS, || planner.evaluate_as_sum(&position))
                });
                let Ok(Some(value)) = summed else { break };
                let Some(expected) =
                    budget.within(STEPS, || searched(&rules, &mut searcher, &position)).transpose()
                else {
                    break;
                };
                let moves = planner.winning_moves_as_sum(&position).map(HashSet::from_iter);
                let found = moves.map(|moves| (value.grundy.unwrap(), moves));
                assert_eq!(
                    found.ok(),
                    Some(expected.expect(&source)),
                    "{source}\nat {:?}",
                    position.fields
                );
                solved += 1;
            }
        }
    }
    assert!(solved > 500, "only {solved} positions were solved");
}
