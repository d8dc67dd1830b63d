//! A proof that is printed as source gives the proof's values.

use winnable_core::Outcome;
use winnable_rules::{Evaluated, Facts, Machine, Verdict};

use super::*;
use crate::{Naming, PeriodSearch};

/// Returns how many of the positions the proof covers.
fn compare(source: &str, proof: &dyn Proof, fields: &[String]) -> usize {
    let budget = Budget::default();
    let listing = proof.listing(Naming { prefix: "listed", fields }, &budget).unwrap();
    let mut rules = Subject::new(&format!("{source}\n{}", listing.source)).rules;
    let arguments =
        format!("{}{}", if rules.form.sided { "turn, " } else { "" }, fields.join(", "));
    let text = format!("listed_value({arguments}) if listed_covers({arguments}) else None");
    let expression = rules.compile(Source::new("value", &text), fields, &budget).unwrap();
    let (mut machine, mut rng) =
        (Machine::new(&rules, &budget).unwrap(), fastrand::Rng::with_seed(1));
    let is_covered = |round: &u32| {
        let most = if round.is_multiple_of(4) { 1 << 58 } else { 12 };
        let position: Vec<_> = fields.iter().map(|_| Datum::Int(rng.i64(-1..most))).collect();
        let turn = if rng.bool() { Player::First } else { Player::Second };
        let listed = expression.evaluate(&mut machine, turn, &position, Facts::default()).unwrap();
        let expected = proof.value(turn, &position).map_or(Datum::None, |facts| {
            match (listing.kind, facts.outcome.unwrap(), &listed) {
                (ValueKind::Grundy, ..) => Datum::Int(facts.grundy.unwrap() as i64),
                (_, Outcome::Draw, _) => Datum::Verdict(Verdict::Draw),
                (_, outcome, Evaluated::Value(Datum::Verdict(_))) => {
                    Datum::Verdict(if outcome == Outcome::Win {
                        Verdict::Win
                    } else {
                        Verdict::Loss
                    })
                }
                (_, outcome, _) => Datum::Bool(outcome == Outcome::Win),
            }
        });
        assert_eq!(listed, Evaluated::Value(expected.clone()), "{position:?}\n{}", listing.source);
        expected != Datum::None
    };
    (0..400).filter(is_covered).count()
}

#[test]
fn automata_are_listed_with_their_values() {
    let draws = "def moves(n):\n    if n > 1: yield n - 2\n    if n == 1: yield 1";
    let twice = "def moves(n):\n    yield from range(-3, n)";
    let games = [
        (WYTHOFF, ValueKind::Outcome),
        (NIM, ValueKind::Grundy),
        (ADD_OR_MULTIPLY, ValueKind::Outcome),
        (FIBONACCI_NIM, ValueKind::Outcome),
        (draws, ValueKind::Outcome),
        (twice, ValueKind::Grundy),
    ];
    for (source, kind) in games {
        let game = Subject::new(source);
        let covered = compare(source, &game.prove(kind).unwrap(), &game.rules.parsed.fields);
        assert!(covered > 50, "{source}");
    }
}

#[test]
fn a_period_is_listed_with_its_values() {
    let (source, budget) = (include_str!("../../../../examples/kayles.py"), Budget::default());
    let Subject { rules, statement } = Subject::new(source);
    let period = PeriodSearch::new(&rules, ValueKind::Grundy, solver(&rules, &budget), &budget)
        .run()
        .unwrap();
    let proof = AutomaticProof::periodic(&rules, &statement, &period, &budget).unwrap();
    assert!(compare(source, &proof, &rules.parsed.fields) > 300);
}
