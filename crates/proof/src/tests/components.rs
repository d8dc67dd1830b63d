//! Splits, values that count digits, moves by divisors, small ints as modes, and closed filters.

use fastrand::Rng;
use winnable_core::{Limits, Outcome};
use winnable_rules::{MoveLister, Position};

use super::soundness::mutate;
use super::translation::seeds;
use super::*;

/// Each game is a comment with a true claim, perhaps after its `--where`, and then the rules.
const GAMES: &str = include_str!("components.txt");

#[test]
fn each_kind_of_game_is_proved() {
    let mut failures = Vec::new();
    for source in GAMES.split("\n\n\n") {
        let heading = source.lines().next().unwrap().trim_start_matches("# ");
        let (filter, claim) = heading.split_once(" => ").unwrap_or(("True", heading));
        let decided = Subject::new(source).filtered(filter).check(claim);
        failures.extend((decided != Ok(None)).then(|| format!("{source}\n{decided:?}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// The games of one heap, without their claims.
fn heap_games() -> Vec<&'static str> {
    let games = GAMES.split("\n\n\n").filter(|source| source.contains("def moves(n):"));
    games.map(|source| source.split_once('\n').unwrap().1).collect()
}

fn heap(size: i64) -> Position {
    Position { turn: Player::First, fields: ints(&[size]) }
}

/// The kernel is asked without the audit, which would hide a false proof.
#[test]
fn a_proved_mutant_has_the_values_that_search_finds() {
    let (games, mut proved) = (heap_games(), 0);
    for seed in seeds(60) {
        let source = mutate(games[seed as usize % games.len()], &mut Rng::with_seed(seed));
        // A mutant may use a name that it does not define.
        let parsed = ParsedRules::parse(Source::new("rules.py", &source));
        if parsed.and_then(|parsed| parsed.load(&[], &Budget::default())).is_err() {
            continue;
        }
        let Subject { rules, statement } = &Subject::new(&source);
        let budget = Budget::new(Limits { memory: Some(64 << 20), ..Limits::default() }, None);
        let is_impartial = rules.require_normal_play("").is_ok() && seed % 3 > 0;
        let goal = if is_impartial { ValueKind::Grundy } else { ValueKind::Outcome };
        let mut search =
            ProofSearch::new((rules, statement), goal, None, solver(rules, &budget), &budget);
        let Ok(Some(found)) = budget.attempt_within(1 << 24, || search.run()) else { continue };
        let modes =
            crate::value_automata::ModeValues::of_each(&found.closed, found.values.into_values());
        let (automata, mut solver) =
            (crate::value_automata::ValueAutomata(modes), solver(rules, &budget));
        for position in (0..150).map(heap) {
            let (values, point) = automata.locate(Player::First, &position.fields).unwrap();
            let (facts, solved) = (values.facts(&point), solver.evaluate(goal, &position).unwrap());
            assert_eq!(facts.outcome, Some(solved.outcome), "{position:?}\n{source}");
            assert!(!is_impartial || facts.grundy == solved.grundy, "{position:?}\n{source}");
        }
        proved += 1;
    }
    assert!(proved >= 10, "{proved} proved");
}

#[test]
fn the_moves_that_a_proof_picks_out_are_those_that_win() {
    let budget = Budget::default();
    for source in heap_games().into_iter().filter(|source| !source.contains("MISERE")) {
        let subject = Subject::new(source);
        let proof = subject.prove(ValueKind::Outcome).unwrap();
        let mut lister = MoveLister::new(&subject.rules, &budget).unwrap();
        for position in [6, 24, 31, 90].map(heap) {
            let value = |part: &Position| proof.value(Player::First, &part.fields).unwrap();
            let grundy = |part: &Position| {
                value(part).grundy.unwrap_or((value(part).outcome != Some(Outcome::Loss)).into())
            };
            let mut expected = Vec::new();
            let listed = lister.moves(&position, 0, |choice| {
                expected.push(choice.parts);
                Ok(std::ops::ControlFlow::Continue(()))
            });
            listed.unwrap();
            let wins =
                |parts: &&Vec<Position>| parts.iter().fold(0, |sum, part| sum ^ grundy(part)) == 0;
            let fields = |parts: &Vec<Position>| {
                parts.iter().map(|part| part.fields.clone()).collect::<Vec<_>>()
            };
            let expected: std::collections::BTreeSet<_> =
                expected.iter().filter(wins).map(fields).collect();
            let found = proof
                .winning_moves(&subject.rules, Player::First, &position.fields, 0, 10_000, &budget)
                .unwrap();
            assert!(found.complete, "{source}");
            assert_eq!(
                expected,
                found.moves.into_iter().map(|made| made.parts).collect(),
                "{position:?}\n{source}"
            );
        }
    }
}

#[test]
fn what_rests_on_odd_primes_is_not_proved() {
    let bodies = [
        // These agree with a game that can be proved, but for one divisor that no table reaches.
        "if n % d == 0 and d < n:\n   yield n - d\n  if n % d == 0 and d == 1000003 and n > d:\n   yield n - 2",
        "if n % d == 0 and d < n and (d > 1 or n < 10**9):\n   yield n - d - (d == 10007)",
        "if n % d == 0 and 1 < d < n:\n   yield d",
    ];
    for body in bodies {
        let subject =
            Subject::new(&format!("def moves(n):\n for d in range(1, n + 1):\n  {body}\n"));
        let budget = Budget::default();
        let proof = budget
            .attempt_within(1 << 25, || subject.prove_with(ValueKind::Outcome, None, &budget));
        assert!(!matches!(proof, Ok(Some(_))), "{body}");
    }
    let first =
        "def moves(n):\n for d in range(2, n):\n  if n % d == 0:\n   yield n - d\n   break\n";
    assert!(Subject::new(first).refusal().contains("the prover cannot follow"));
}

#[test]
fn a_part_that_is_no_smaller_prevents_the_proof_though_it_cancels() {
    let source =
        "def moves(n):\n if n:\n  yield n - 1\n if n == 10**9:\n  yield split(n, n, n - 1)\n";
    assert!(Subject::new(source).refusal().contains("cannot show that play ends"));
}
