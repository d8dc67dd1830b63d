//! Nothing false is proved.

use std::collections::BTreeSet;

use fastrand::Rng;
use winnable_core::{Limits, Outcome};
use winnable_rules::{Evaluated, Facts, Machine, Position};

use super::translation::seeds;
use super::*;
use crate::automaton::{Numeration, Space};
use crate::game::{Closure, TranslatedGame};
use crate::kernel::{ClosedGame, Judgement, Values};
use crate::work::Work;

/// Games of two fields, each with a true claim.
const ORIGINALS: [(&str, &str); 4] = [
    (
        "def result(a, b):\n if a + b == 1:\n  return FIRST_WINS if a else SECOND_WINS\ndef moves(a, b):\n \
         if a >= 2:\n  yield a - 2, b + 1\n if a >= 2 or a and b:\n  yield a - 1, b\n if b >= 2 or a and b:\n  yield a, b - 1",
        "wins == (a == 1 if a + b == 1 else a + b > 0 and (a + b) % 2 == 0 and b < 2)",
    ),
    (
        "def moves(a, b):\n for k in range(1, 4):\n  if a >= k:\n   yield a - k, b\n  if b >= k:\n   yield a, b - k",
        "loses == (a % 4 == b % 4)",
    ),
    (
        "MISERE = True\ndef moves(a, b):\n for k in range(0, a):\n  yield k, b\n for k in range(0, b):\n  yield a, k",
        "loses == (a == b and a >= 2 or a + b == 1)",
    ),
    (
        "def result(a, b):\n if a == 3 and b == 0:\n  return DRAW\ndef moves(a, b):\n if a >= 2:\n  yield a - 2, b\n \
         if b >= 1:\n  yield again((a, b - 1))",
        "b > 0 or draws == (a >= 3 and a % 2 == 1)",
    ),
];

/// Any of a row's words may stand for another.
const ALIKE: [&[&str]; 6] = [
    &["0", "1", "2", "3", "4"],
    &["a", "b"],
    &["+", "-"],
    &["==", ">=", ">", "<", "!="],
    &["and", "or"],
    &["True", "False"],
];

/// Changes one word, outside the headers of functions.
pub(super) fn mutate(text: &str, rng: &mut Rng) -> String {
    let is_header =
        |at: usize| text[..at].rsplit('\n').next().is_some_and(|line| line.starts_with("def"));
    let is_apart = |next: Option<char>| next.is_none_or(|next| " \n(),:".contains(next));
    let mut spots = Vec::new();
    for (row, word) in ALIKE.into_iter().flat_map(|row| row.iter().map(move |&word| (row, word))) {
        let is_word = |at: usize| {
            is_apart(text[..at].chars().last()) && is_apart(text[at + word.len()..].chars().next())
        };
        let places =
            text.match_indices(word).map(|(at, _)| at).filter(|&at| is_word(at) && !is_header(at));
        spots.extend(places.map(|at| (at..at + word.len(), row)));
    }
    let (range, row) = spots.swap_remove(rng.usize(..spots.len()));
    [&text[..range.start], row[rng.usize(..row.len())], &text[range.end..]].concat()
}

/// The first position with a sum below 60, by sum and then in order, where a claim fails.
/// An error if a mutant's play goes on through ever more positions.
fn first_failure(
    rules: &LoadedRules,
    claim: &Expression,
) -> winnable_core::Result<Option<Vec<Datum>>> {
    let budget = Budget::new(Limits { memory: Some(8 << 20), ..Limits::default() }, None);
    let mut solver = Searcher::new(rules, Backend::Interpreter, plan::exhaustive(), &budget);
    let mut machine = Machine::new(rules, &budget)?;
    for fields in (0..60).flat_map(|sum| (0..=sum).map(move |a| ints(&[a, sum - a]))) {
        let outcome = solver
            .evaluate(
                ValueKind::Outcome,
                &Position { turn: Player::First, fields: fields.clone() },
            )?
            .outcome;
        let facts = Facts { outcome: Some(outcome), ..Facts::default() };
        let truth = claim.evaluate(&mut machine, Player::First, &fields, facts)?;
        if !matches!(truth, Evaluated::Value(truth) if truth.is_truthy()) {
            return Ok(Some(fields));
        }
    }
    Ok(None)
}

fn is_shown_to_end(subject: &Subject) -> bool {
    let work = Work::new(&Budget::default());
    let space = Space { numeration: Numeration::BINARY, work: &work };
    let mut game = TranslatedGame::new(&subject.rules, &subject.statement, space).unwrap();
    let positions = Closure::Ranges.guess(&mut game).unwrap();
    work.within(1 << 21, || ClosedGame::new(&mut game, &positions))
        .unwrap()
        .is_some_and(|closed| closed.ends)
}

/// With these small constants, a play that ends is short and stays near its start.
#[test]
fn play_is_shown_to_end_only_if_it_does() {
    let (mut ending, mut endless) = (0, 0);
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let mut step = || ([(); 2].map(|()| rng.i64(-2..=1)), [(); 3].map(|()| rng.i64(-1..=1)));
        let steps = [step(), step()];
        let lines = steps.map(|([da, db], [p, q, r])| {
            format!(" if {p} * a + {q} * b + {r} >= 0:\n  yield a + {da}, b + {db}\n")
        });
        let subject = Subject::new(&format!("def moves(a, b):\n{}", lines.concat()))
            .bounded(vec![Bound::AtLeast(-3); 2]);
        let mut reached: BTreeSet<[i64; 2]> =
            (-3..4).flat_map(|a| (-3..4).map(move |b| [a, b])).collect();
        for _ in 0..150 {
            let after = |[a, b]: [i64; 2]| {
                let allowed =
                    steps.into_iter().filter(move |(_, [p, q, r])| p * a + q * b + r >= 0);
                allowed.map(move |([da, db], _)| [a + da, b + db])
            };
            reached = reached.into_iter().flat_map(after).take(100).collect();
        }
        let ends = is_shown_to_end(&subject);
        assert!(!ends || reached.is_empty(), "{}", lines.concat());
        *if ends { &mut ending } else { &mut endless } += 1;
    }
    assert!(ending >= 5 && endless >= 5, "{ending} end, {endless} may not");
}

#[test]
fn mutants_are_proved_or_refuted_just_as_the_solver_says() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let (source, claim) = ORIGINALS[seed as usize % ORIGINALS.len()];
        let (source, text) = if rng.bool() {
            (mutate(source, rng), claim.into())
        } else {
            (source.into(), mutate(claim, rng))
        };
        let mut subject = Subject::new(&source);
        let (claim, budget) = (subject.compile(&text), Budget::default());
        let decided = budget.attempt_within(1 << 25, || {
            let proof = subject.prove_with(ValueKind::Outcome, Some(&claim), &budget)?;
            proof.counterexample(&subject.rules, &claim, &budget)
        });
        match decided.and_then(|found| found.ok_or(Stop::declined("it takes long"))) {
            Ok(found) => {
                let Ok(expected) = first_failure(&subject.rules, &claim) else {
                    assert!(!is_shown_to_end(&subject), "{source}");
                    continue;
                };
                assert_eq!(found, expected, "{text}\n{source}");
                *if found.is_none() { &mut proved } else { &mut refuted } += 1;
            }
            Err(Stop::Declined(refusal)) => {
                assert!(!refusal.reason.contains("bug"), "{text}\n{source}")
            }
            Err(Stop::Limit(_)) => {}
        }
    }
    assert!(proved >= 5 && refuted >= 15, "{proved} proved, {refuted} refuted");
}

#[test]
fn the_kernel_sees_a_single_wrong_value_anywhere() {
    let (subject, work) = (Subject::new(SUBTRACTION), Work::new(&Budget::default()));
    let space = Space { numeration: Numeration::BINARY, work: &work };
    let mut game = TranslatedGame::new(&subject.rules, &subject.statement, space).unwrap();
    let positions = Closure::Ranges.guess(&mut game).unwrap();
    let closed = ClosedGame::new(&mut game, &positions).unwrap();
    let heap = game.modes[0].tracks()[0];
    let truth = space.residues(&heap.into(), 7, |residue| residue == 0 || residue == 2).unwrap();
    let judge =
        |losses| closed.judge(space, &[Values::without_draws(space, losses).unwrap()]).unwrap();
    assert!(matches!(judge(truth.clone()), Judgement::Proved(_)));
    for wrong in [0, 1, 1_000_000_000, u64::MAX - 5] {
        let losses = space.differ(&truth, &space.number(heap, wrong.into()).unwrap()).unwrap();
        assert!(matches!(judge(losses), Judgement::Wrong { point, .. } if point[0] == wrong));
    }
    let only_large =
        space.minus(&positions[0].clone().unwrap(), &space.number(heap, 5).unwrap()).unwrap();
    assert!(ClosedGame::new(&mut game, &vec![Some(only_large)]).is_err());
}

#[test]
fn rules_that_change_late_are_not_taken_for_their_early_pattern() {
    let changes = [
        "n == 10**9 + 2",
        "n > 10**9",
        "n * n == 10**18 + 2 * 10**9 + 1",
        "n.bit_count() == 40",
        "n.bit_length() > 50",
    ];
    for change in changes {
        let source =
            format!("def moves(n):\n if n:\n  yield n - 1\n if {change}:\n  yield n - 2\n");
        assert_ne!(Subject::new(&source).check("wins == (n % 2 == 1)"), Ok(None), "{change}");
    }
}

#[test]
fn a_loop_over_powers_stops_where_its_range_does() {
    let takes = "for i in range(2, 32):\n  if n == 4 ** i:\n   yield 0";
    let mut game = Subject::new(&format!("def moves(n):\n {takes}\n"));
    let powers = Datum::Tuple((2..32).map(|exponent| Datum::Int(4i64.pow(exponent))).collect());
    assert_eq!(game.check(&format!("wins == (n in {powers})")), Ok(None));
}

#[test]
fn a_constant_list_is_reversed_where_no_table_would_show_it() {
    let source = "TAKE = [1, 2]
def moves(n):
    if n > 10**9:
        for k in reversed(TAKE):
            yield n - k
            break
    elif n:
        yield n - 1";
    let found = Subject::new(source).check("wins == (n % 2 == 1)");
    assert_eq!(found, Ok(Some(ints(&[1_000_000_001]))));
}

#[test]
fn a_list_is_not_taken_to_stand_still_while_a_generator_extends_it() {
    for extend in ["heaps += new", "heaps.extend(new)"] {
        let source = format!(
            "def moves(n):
    heaps = []
    new = (heap for heap in (n, 10**9) if heap not in heaps)
    {extend}
    if n and len(heaps) == 2:
        yield 0"
        );
        assert!(Subject::new(&source).refusal().contains("line 3: the prover cannot follow"));
    }
}

#[test]
fn a_cached_call_is_not_taken_to_change_its_argument_each_time() {
    let source = "from functools import cache
@cache
def grow(row):
    row.append(0)
def moves(n):
    row = [n]
    grow([10**9])
    grow(row)
    if n and len(row) == 2:
        yield 0";
    assert!(Subject::new(source).refusal().contains("a list that `@cache` shares"));
}

#[test]
fn a_late_change_gives_its_own_pattern() {
    let source = "def moves(n):\n if n:\n  yield n - 1\n if 10**9 <= n < 10**15:\n  yield n - 2\n";
    let mut game = Subject::new(source);
    assert_eq!(game.check("wins == (n % 2 == 1)"), Ok(Some(ints(&[1_000_000_000]))));
    let claim = "grundy == (n % 2 if n < 10**9 else (n + 1) % 3 if n < 10**15 else n % 2)";
    assert_eq!(game.check(claim), Ok(None));
}

#[test]
fn a_rule_that_can_fail_where_play_goes_prevents_the_proof() {
    let far = Subject::new("def moves(n):\n assert n != 10**15\n if n:\n  yield n - 1\n");
    assert!(far.refusal().contains("line 2: the rules can fail here"));
    assert!(far.refusal().ends_with("(at n=1000000000000000)"));
    assert!(far.filtered("n < 10**6").prove(ValueKind::Outcome).is_ok());

    let negative = Subject::new("def moves(n):\n assert n != -1\n if n > 0:\n  yield n - 2\n")
        .filtered("n > 50");
    assert!(negative.refusal().ends_with("(at n=-1)"));
    let endless = Subject::new("def moves(n):\n while n != 0:\n  n -= 2\n if n:\n  yield 0\n");
    assert!(
        endless
            .refusal()
            .ends_with("line 2: the rules can fail here: this loop never ends (at n=1)")
    );
}

#[test]
fn values_that_fit_are_not_enough_if_play_never_ends() {
    // "Odd wins" fits every move of these games, though every position is a draw.
    for source in [
        "def moves(n):\n yield n + 1\n",
        "def moves(n):\n yield n - 1\n",
        "def moves(n):\n yield n ^ 1\n",
    ] {
        let mut subject = Subject::new(source);
        let claim = subject.compile("wins == (n % 2 == 1) and not draws");
        let proof = subject.prove_with(ValueKind::Outcome, Some(&claim), &Budget::default());
        let outcome = proof.map(|proof| proof.value(Player::First, &ints(&[1])).unwrap().outcome);
        assert!(matches!(outcome, Ok(Some(Outcome::Draw)) | Err(Stop::Declined(_))), "{source}");
    }
}

#[test]
fn an_automaton_that_grows_out_of_hand_ends_at_the_memory_limit() {
    let subject = Subject::new("def moves(n):\n if n % 1000003 and n % 999983:\n  yield 0\n");
    let budget = Budget::new(Limits { memory: Some(4 << 20), ..Limits::default() }, None);
    let Err(Stop::Limit(error)) = subject.prove_with(ValueKind::Outcome, None, &budget) else {
        panic!("no limit was reached");
    };
    assert!(error.notes()[0].starts_with("an automaton would have grown"), "{error}");
}
