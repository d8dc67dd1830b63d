//! What a finished proof answers.

use winnable_core::{Budget, Outcome, Player};
use winnable_rules::Datum;

use super::*;
use crate::PeriodSearch;

const WYTHOFF_LOSES: &str = "loses == (min(a, b) == (abs(a - b) + isqrt(5 * (a - b) ** 2)) // 2)";

fn first_winning_move(rules: &LoadedRules, fields: &[Datum]) -> (Option<Datum>, Vec<Datum>) {
    let budget = Budget::default();
    let statements = [Statement::with_small_ints_fixed, Statement::around];
    let subjects =
        statements.map(|of| Subject { rules: rules.clone(), statement: of(Player::First, fields) });
    let proof = subjects.iter().find_map(|subject| subject.prove(ValueKind::Outcome).ok()).unwrap();
    assert_eq!(proof.value(Player::First, fields).unwrap().outcome, Some(Outcome::Win));
    let mut found =
        proof.winning_moves(rules, Player::First, fields, 0, 1, &budget).unwrap().moves.remove(0);
    (found.name, found.parts.remove(0))
}

#[test]
fn known_formulas_are_proved() {
    let formula = "wins == (odd == 1 if odd + even == 1 else (odd + even) % 2 == 0 and even < 2)";
    assert_eq!(Subject::new(ADD_OR_MULTIPLY).filtered("odd + even > 0").check(formula), Ok(None));
    assert_eq!(Subject::new(NIM).check("loses == (a ^ b ^ c == 0)"), Ok(None));
    assert_eq!(Subject::new(NIM).check("grundy == a ^ b ^ c"), Ok(None));
    assert_eq!(Subject::new(SUBTRACTION).check("grundy == (0, 1, 0, 1, 2, 3, 2)[n % 7]"), Ok(None));
    assert_eq!(Subject::new(WYTHOFF).check(WYTHOFF_LOSES), Ok(None));
    let is_fibonacci = "loses == (abs(isqrt(5 * stones ** 2 + 4) ** 2 - 5 * stones ** 2) == 4)";
    assert_eq!(Subject::new(FIBONACCI_NIM).check(is_fibonacci), Ok(None));
}

#[test]
fn the_least_counterexample_is_found_however_large() {
    let mut game = Subject::new(ADD_OR_MULTIPLY).filtered("odd + even > 1");
    assert_eq!(game.check("wins == ((odd + even) % 2 == 0)"), Ok(Some(ints(&[0, 2]))));
    let late = "loses == (n % 7 in (0, 2) or n == 10**12 + 2)";
    assert_eq!(Subject::new(SUBTRACTION).check(late), Ok(Some(ints(&[1_000_000_000_002]))));
    let far = Subject::new(WYTHOFF).check("wins or a < 165580140 or b < a");
    assert_eq!(far, Ok(Some(ints(&[165_580_140, 267_914_295]))));
    let mut below_zero = Subject::new(SUBTRACTION).bounded(vec![Bound::AtLeast(-5)]);
    assert_eq!(below_zero.check("loses == (n % 7 in (0, 2))"), Ok(Some(ints(&[-4]))));
    assert_eq!(
        Subject::new(SUBTRACTION).filtered("loses and n > 100").check("n % 7 == 2"),
        Ok(Some(ints(&[105])))
    );
}

#[test]
fn a_claim_that_can_fail_or_is_not_automatic_is_declined() {
    for claim in ["loses or 1 // (n - 10**9) < 5", "wins or n * n != 10**18", "(True,)[n > 10**6]"]
    {
        assert!(
            matches!(Subject::new(SUBTRACTION).check(claim), Err(Stop::Declined(_))),
            "{claim}"
        );
    }
}

#[test]
fn a_claim_serves_where_the_pattern_is_too_long_to_learn() {
    let mut game = Subject::new(
        "def moves(n):\n    yield from range(10**15, n)\n    if n == 3:\n        yield 0\n",
    );
    let claim = game.compile("wins == (n > 10**15)");
    let proof = game.prove_with(ValueKind::Outcome, Some(&claim), &Budget::default()).unwrap();
    assert_eq!(game.counterexample(&proof, "wins == (n > 10**15)"), Ok(Some(ints(&[3]))));
}

#[test]
fn huge_positions_get_winning_moves_with_labels() {
    let fibonacci = 7_540_113_804_746_346_429;
    let rules = Subject::new(FIBONACCI_NIM).rules;
    assert_eq!(first_winning_move(&rules, &ints(&[fibonacci + 17, 4])).0, Some(Datum::Int(1)));
    assert_eq!(
        first_winning_move(&rules, &ints(&[fibonacci + 89, 1000])),
        (Some(Datum::Int(89)), ints(&[fibonacci, 178]))
    );

    let nim = "def moves(heaps):
    for i, h in enumerate(heaps):
        for left in range(h):
            rest = filter(lambda x: x > 0, heaps[:i] + (left,) + heaps[i + 1:])
            yield named(f'{h} to {left}', tuple(sorted(rest)))";
    let (name, after) =
        first_winning_move(&Subject::new(nim).rules, &[Datum::Tuple(ints(&[5, 10_000, i64::MAX]))]);
    assert_eq!(name, Some(Datum::Str(format!("{} to {}", i64::MAX, 5 ^ 10_000))));
    assert_eq!(after, [Datum::Tuple(ints(&[5, 10_000, 5 ^ 10_000]))]);
}

#[test]
fn a_small_field_may_be_a_parameter() {
    let rules = Subject::new(
        "def moves(n, k):\n    for take in range(1, min(n, k) + 1):\n        yield n - take, k\n",
    )
    .rules;
    assert_eq!(
        first_winning_move(&rules, &ints(&[1_000_000_000_000_000_007, 99])).1,
        ints(&[1_000_000_000_000_000_000, 99])
    );
}

#[test]
fn a_periodic_sequence_decides_claims_and_finds_splits() {
    let mut game = Subject::new(
        "def moves(n):\n    for left in range(n):\n        yield split(left, n - 1 - left)\n",
    );
    let budget = Budget::default();
    let period =
        PeriodSearch::new(&game.rules, ValueKind::Grundy, solver(&game.rules, &budget), &budget)
            .run()
            .unwrap();
    let proof = AutomaticProof::periodic(&game.rules, &game.statement, &period, &budget).unwrap();
    assert_eq!(game.counterexample(&proof, "grundy == n % 2"), Ok(None));
    assert_eq!(
        game.counterexample(&proof, "wins or n < 10**12"),
        Ok(Some(ints(&[1_000_000_000_000])))
    );
    let found =
        proof.winning_moves(&game.rules, Player::First, &ints(&[i64::MAX]), 0, 1, &budget).unwrap();
    assert_eq!(
        (&found.moves[0].parts[..], found.complete),
        (&[ints(&[0]), ints(&[i64::MAX - 1])][..], false)
    );
    let exactly = |heap| Bound::Exactly(Datum::Int(heap));
    for (bound, is_covered) in
        [(Bound::AtLeast(-1), false), (exactly(-1), false), (exactly(0), true)]
    {
        game = game.bounded(vec![bound]);
        assert_eq!(
            AutomaticProof::periodic(&game.rules, &game.statement, &period, &budget).is_ok(),
            is_covered
        );
    }
}

#[test]
fn a_search_for_a_proof_goes_on_after_a_pause() {
    let (game, budget) = (Subject::new(WYTHOFF), Budget::default());
    let (subject, solver) = ((&game.rules, &game.statement), solver(&game.rules, &budget));
    let mut search = ProofSearch::new(subject, ValueKind::Outcome, None, solver, &budget);
    let mut turns = (16..)
        .map(|bits| budget.attempt_within(1 << bits, || AutomaticProof::by_induction(&mut search)));
    assert!(turns.next().unwrap().unwrap().is_none());
    let proof = turns.find_map(Result::unwrap).unwrap();
    assert_eq!(proof.value(Player::First, &ints(&[8, 13])).unwrap().outcome, Some(Outcome::Loss));
}
