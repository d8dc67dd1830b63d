//! Proofs for tuples of every length, against search.

use std::collections::HashSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use winnable_core::{Attempt, Budget, Outcome, Player, ValueKind};
use winnable_rules::{Datum, Evaluated, Expression, Machine, MoveLister, Position};

use super::{Subject, ints, solver};
use crate::{Bound, FoldProof, FoldSearch, Proof};

const MISERE_NIM: &str = "MISERE = True\ndef moves(a):\n    for i, h in enumerate(a):\n        \
    for left in range(h):\n            yield a[:i] + (left,) + a[i + 1:]";
const STAIRS: &str = "def moves(a):\n    for i in range(len(a) - 1):\n        \
    for k in range(1, a[i] + 1):\n            yield a[:i] + (a[i] - k, a[i + 1] + k) + a[i + 2:]";

impl Subject {
    fn any_length(source: &str, least: u8) -> Self {
        Self::new(source).bounded(vec![Bound::AnyLength { least }])
    }

    fn by_folds(&self, goal: ValueKind, hint: Option<&Expression>) -> Attempt<FoldProof> {
        let budget = Budget::default();
        let solver = solver(&self.rules, &budget);
        FoldSearch::new((&self.rules, &self.statement), goal, hint, solver, &budget).run()
    }

    /// Compares the outcome and the winning moves with search, on tuples that the prover did not try.
    fn compare(&self, proof: &FoldProof, tuples: usize, what: &str) {
        let (budget, mut rng) = (Budget::default(), Rng::with_seed(1));
        let (mut solver, mut lister) =
            (solver(&self.rules, &budget), MoveLister::new(&self.rules, &budget).unwrap());
        let mut outcome =
            |position: &Position| solver.evaluate(ValueKind::Outcome, position).unwrap().outcome;
        let mut covered = 0;
        for (length, largest) in
            [(1, 20), (2, 9), (3, 5), (4, 3), (5, 2)].into_iter().cycle().take(tuples)
        {
            let items: Vec<_> = (0..length).map(|_| rng.i64(0..=largest)).collect();
            let position =
                Position { turn: Player::First, fields: vec![Datum::Tuple(ints(&items))] };
            let Some(facts) = proof.value(Player::First, &position.fields) else { continue };
            covered += 1;
            assert_eq!(facts.outcome, Some(outcome(&position)), "{items:?} in\n{what}");
            let mut winning = HashSet::new();
            let listed = lister.moves(&position, 0, |choice| {
                if outcome(&choice.parts[0]) == Outcome::Loss {
                    winning.insert((choice.name, choice.parts[0].fields.clone()));
                }
                Ok(ControlFlow::Continue(()))
            });
            listed.unwrap();
            let pick = |most| {
                proof.winning_moves(&self.rules, Player::First, &position.fields, 0, most, &budget)
            };
            let picked = pick(1000).or_else(|_| pick(1)).unwrap();
            let found: HashSet<_> =
                picked.moves.into_iter().map(|it| (it.name, it.parts.concat())).collect();
            assert!(
                found.is_subset(&winning) && found.is_empty() == winning.is_empty(),
                "{items:?} in\n{what}"
            );
            assert!(!picked.complete || found == winning, "{items:?} in\n{what}");
        }
        assert!(covered > tuples / 5, "{what}");
    }
}

#[test]
fn games_are_proved_and_their_doubles_are_not() {
    for case in include_str!("folds.txt").split("\n\n") {
        let game = Subject::any_length(case, 1);
        match game.by_folds(ValueKind::Outcome, None) {
            Ok(proof) if case.starts_with("# proved") => game.compare(&proof, 40, case),
            Err(_) if case.starts_with("# declined") => {}
            other => panic!("{:?}\n{case}", other.map(|proof| proof.method())),
        }
    }
}

/// Each mutant differs only beyond the tuples on which candidates are first tried.
#[test]
fn no_mutant_keeps_a_false_proof() {
    let (mut rng, mut proved, mut declined) = (Rng::with_seed(0), 0, 0);
    for round in 0..24 {
        let (source, moved) = if round % 2 == 0 { (MISERE_NIM, "h - left") } else { (STAIRS, "k") };
        let (size, take) = (rng.u32(17..20), rng.u32(1..4));
        let condition = match rng.u32(0..5) {
            0 => format!("a[i] != {size} or {moved} != {take}"),
            1 => format!("a[i] < {size} or {moved} <= {take}"),
            2 => format!("{moved} <= {take}"),
            3 => format!("{moved} % {} != 0", take + 1),
            _ => format!("a[i] != {size}"),
        };
        let source = source.replace("yield", &format!("if {condition}: yield"));
        let game = Subject::any_length(&source, 0);
        let Ok(proof) = game.by_folds(ValueKind::Outcome, None) else {
            declined += 1;
            continue;
        };
        proved += 1;
        let mut solver = solver(&game.rules, &Budget::default());
        let tuples = (0..24).flat_map(|a| (0..24).map(move |b| [a, b]));
        for [a, b] in tuples {
            let items = if round % 2 == 0 { vec![a, b] } else { vec![a, 0, b, 0] };
            if round % 2 == 0 || (16..21).contains(&a) && b < 4 {
                let position =
                    Position { turn: Player::First, fields: vec![Datum::Tuple(ints(&items))] };
                let outcome = solver.evaluate(ValueKind::Outcome, &position).unwrap().outcome;
                assert_eq!(
                    proof.value(Player::First, &position.fields).unwrap().outcome,
                    Some(outcome),
                    "{source}"
                );
            }
        }
    }
    assert!(proved >= 5 && declined >= 3, "{proved} and {declined}");
}

#[test]
fn claims_are_decided() {
    let cases: [(&str, &str, &[i64]); 16] = [
        (MISERE_NIM, "loses == (xor(a) == (max(a) <= 1))", &[]),
        (MISERE_NIM, "wins == (sum(a) % 2 == 0 if all(h <= 1 for h in a) else xor(a) != 0)", &[]),
        (
            MISERE_NIM,
            "loses == (a.count(1) % 2 == 1 if a.count(0) + a.count(1) == len(a) else not xor(a))",
            &[],
        ),
        (MISERE_NIM, "loses == (xor(a) == int(len([h for h in a if h > 1]) == 0))", &[]),
        (MISERE_NIM, "loses == (xor(a) == 0)", &[0]),
        (MISERE_NIM, "wins or max(a) < 1000", &[1000, 1000]),
        (MISERE_NIM, "wins or len(a) < 9 or min(a) < 2", &[2, 2, 2, 2, 2, 2, 2, 2, 2, 2]),
        (MISERE_NIM, "wins or sum(h - 1 for h in a) % 2 == len(a) % 2 or 1 in a", &[]),
        (STAIRS, "loses == (xor(a[-2::-2]) == 0)", &[]),
        (STAIRS, "loses == (xor(a[len(a) % 2::2]) == 0)", &[]),
        (STAIRS, "loses == (xor(h for i, h in enumerate(reversed(a)) if i & 1) == 0)", &[]),
        (STAIRS, "grundy == xor(a[i] for i in range(len(a) - 2, -1, -2))", &[]),
        (STAIRS, "grundy == xor(h for i, h in enumerate(a, 1) if (len(a) - i) % 2)", &[]),
        (STAIRS, "loses == (xor(a[1::2]) == 0)", &[0, 1]),
        (STAIRS, "grundy == xor(h for h in a[-2::-2] if h < 64)", &[64, 0]),
        (STAIRS, "loses == (not any(a[-2::-2]))", &[1, 0, 1, 0]),
    ];
    for (source, claim, least) in cases {
        let mut game = Subject::any_length(source, 0);
        let goal = if claim.contains("grundy") { ValueKind::Grundy } else { ValueKind::Outcome };
        let (proof, compiled) = (game.by_folds(goal, None).unwrap(), game.compile(claim));
        let found = proof.counterexample(&game.rules, &compiled, &Budget::default());
        let Ok(found) = found else { panic!("{claim}: {found:?}") };
        assert_eq!(found.is_none(), least.is_empty(), "{claim}: {found:?}");
        assert!(
            least.len() > 5 || found.is_none_or(|it| it == [Datum::Tuple(ints(least))]),
            "{claim}"
        );
    }
}

/// Whatever is decided of a random claim must be what the interpreter finds.
#[test]
fn folds_mean_what_python_does() {
    let (mut game, mut rng) = (Subject::any_length(STAIRS, 0), Rng::with_seed(0));
    let (proof, budget, mut decided) =
        (game.by_folds(ValueKind::Outcome, None).unwrap(), Budget::default(), 0);
    let mut pick = |choices: &[&str]| choices[rng.usize(..choices.len())].to_owned();
    for _ in 0..50 {
        let items = pick(&[
            "a",
            "a[::-1]",
            "a[1::2]",
            "a[::3]",
            "a[-1::-2]",
            "a[-3::-2]",
            "a[1:]",
            "a[:-1]",
            "sorted(a)",
            "list(a)[::2]",
        ]);
        let term = pick(&["h", "h % 3", "h > 1", "h // 2", "h - 1", "1", "min(h, 2)"]);
        let test = pick(&["", "", " if h", " if h % 2 == 0"]);
        let fold = pick(&[
            "xor(@)",
            "sum(@) % 3",
            "max([@], default=0)",
            "min([@], default=7)",
            "any(@)",
            "all(@)",
            "len([@])",
        ]);
        let fold = fold.replace('@', &format!("{term} for h in {items}{test}"));
        let claim = game
            .compile(&format!("{fold} {} or wins", pick(&["== 0", "< 2", "!= 1", "!= 3", ">= 0"])));
        let Ok(found) = proof.counterexample(&game.rules, &claim, &budget) else { continue };
        decided += 1;
        let mut machine = Machine::new(&game.rules, &budget).unwrap();
        let mut holds = |fields: &[Datum]| {
            let facts = proof.value(Player::First, fields).unwrap();
            matches!(claim.evaluate(&mut machine, Player::First, fields, facts), Ok(Evaluated::Value(it)) if it.is_truthy())
        };
        let mut rng = Rng::with_seed(0);
        let mut tuple =
            || Datum::Tuple((0..rng.usize(1..10)).map(|_| Datum::Int(rng.i64(0..5))).collect());
        match found {
            Some(found) => assert!(!holds(&found), "{fold}"),
            None => assert!((0..500).all(|_| holds(&[tuple()])), "{fold}"),
        }
    }
    assert!(decided >= 20, "{decided}");
}

#[test]
fn a_slice_at_the_index_is_not_the_whole_tuple() {
    let mut game = Subject::any_length(STAIRS, 0);
    let proof = game.by_folds(ValueKind::Outcome, None).unwrap();
    for slice in ["a[i:i + 1]", "a[:i + 1]"] {
        let claim = format!("len(a) < 9 or all(len({slice}) == len(a) for i in range(len(a)))");
        let claim = game.compile(&claim);
        let found = proof.counterexample(&game.rules, &claim, &Budget::default());
        assert!(!matches!(found, Ok(None)), "{slice}");
    }
}

#[test]
fn equal_heaps_each_have_their_winning_move() {
    let source = MISERE_NIM
        .replace("yield a[:i] + (left,) + a[i + 1:]", "yield a[:i] + a[i + 1:] + (left,)");
    let game = Subject::any_length(&source, 0);
    let (proof, fields) =
        (game.by_folds(ValueKind::Outcome, None).unwrap(), [Datum::Tuple(ints(&[8, 1, 8, 1, 8]))]);
    let found = proof.winning_moves(&game.rules, Player::First, &fields, 0, 10, &Budget::default());
    assert_eq!(found.unwrap().moves.len(), 3);
}

#[test]
fn a_claim_serves_as_the_candidate() {
    let merges = "def moves(a):\n    for i in range(len(a) - 1):\n        yield a[:i] + (a[i] + a[i + 1],) + a[i + 2:]";
    let mut game = Subject::any_length(merges, 0);
    let hint = game.compile("wins == (len(a) % 2 == 0)");
    assert!(game.by_folds(ValueKind::Outcome, None).is_err());
    game.compare(&game.by_folds(ValueKind::Outcome, Some(&hint)).unwrap(), 20, merges);
}

#[test]
fn coins_on_a_strip_are_a_staircase_of_gaps() {
    for (before, least) in [("a[i - 1] + 1", 1), ("a[i - 1]", 0)] {
        let source = format!(
            "def moves(a):\n    for i, x in enumerate(a):\n        \
             for y in range({before} if i else {least}, x):\n            yield a[:i] + (y,) + a[i + 1:]"
        );
        let (game, budget) = (Subject::any_length(&source, 0), Budget::default());
        let (subject, solver) = ((&game.rules, &game.statement), solver(&game.rules, &budget));
        let search = FoldSearch::new(subject, ValueKind::Outcome, None, solver, &budget);
        game.compare(&search.for_tuple(&ints(&[1, 2])).run().unwrap(), 200, &source);
    }
}
