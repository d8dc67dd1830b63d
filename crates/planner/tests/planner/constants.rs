//! Proofs for every value of the constants, against search under each value.

use std::ops::ControlFlow;

use winnable_core::{Attempt, Budget, Outcome, Player, Source, ValueKind};
use winnable_planner::{Backend, Planner, Pool, Proofs, Proved, Searcher, plan};
use winnable_proof::{Bound, Naming, ParametricSearch, Statement};
use winnable_rules::{
    Choice, Constants, Datum, Evaluated, Facts, LoadedRules, Machine, MoveLister, Position, Solver,
};

use super::{at, load, rounds};

struct Game {
    source: String,
    kind: ValueKind,
    names: Vec<String>,
}

fn games() -> Vec<Game> {
    let game = |text: &str| {
        let (heading, source) = text.split_once('\n').unwrap();
        let mut words = heading.split_once(": ").unwrap().1.split_whitespace();
        let kind =
            if words.next() == Some("grundy") { ValueKind::Grundy } else { ValueKind::Outcome };
        Game { source: source.into(), kind, names: words.map(String::from).collect() }
    };
    include_str!("constants.txt").split("\n== ").skip(1).map(game).collect()
}

fn with(
    rules: &LoadedRules,
    names: &[String],
    values: &[i64],
) -> winnable_core::Result<LoadedRules> {
    let constants: Vec<_> = names.iter().cloned().zip(at(values).fields).collect();
    rules.parsed.load(&constants, &Budget::default())
}

fn searcher(rules: &LoadedRules) -> Searcher {
    Searcher::new(rules, Backend::Interpreter, plan::exhaustive(), &Budget::default())
}

fn moves(rules: &LoadedRules, position: &Position) -> winnable_core::Result<Vec<Choice>> {
    let mut all = Vec::new();
    MoveLister::new(rules, &Budget::default())?.moves(position, 0, |choice| {
        all.push(choice);
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(all)
}

impl Game {
    fn prove(&self, steps: u64) -> Attempt<Option<(LoadedRules, std::rc::Rc<Proved>)>> {
        let budget = Budget::default();
        let rules = load(&self.source, &budget)?;
        let goal = (self.kind, Player::First);
        budget.attempt_within(steps, || {
            Planner::prove_for_constants(&rules, &self.names, goal, &budget)
        })
    }

    /// Under constants past those that the proof was fitted to. Returns how many positions it had.
    fn compare(
        &self,
        (lifted, proved): &(LoadedRules, std::rc::Rc<Proved>),
        with_moves: bool,
    ) -> usize {
        let (rules, mut rng) =
            (load(&self.source, &Budget::default()).unwrap(), fastrand::Rng::with_seed(7));
        let (fields, mut compared) = (rules.parsed.fields.len(), 0);
        for round in 0..12 {
            let most = if fields == 1 { 4 + 6 * round } else { 3 + round };
            let mut constants: Vec<_> = self.names.iter().map(|_| rng.i64(1..=most)).collect();
            if round % 2 == 0 {
                constants.sort_unstable();
            }
            let own = with(&rules, &self.names, &constants);
            let mut search = own.as_ref().map(searcher);
            for index in 0..40 {
                let ints: Vec<_> =
                    (0..fields).map(|_| rng.i64(0..most * (1 + index % 7))).collect();
                let turn =
                    if rules.form.sided && rng.bool() { Player::Second } else { Player::First };
                let position = Position { turn, ..at(&ints) };
                let long = at(&[&ints[..], &constants].concat()).fields;
                let Some(facts) = proved.proof.value(turn, &long) else { continue };
                let (search, context) =
                    (search.as_mut().unwrap(), format!("{long:?}\n{}", self.source));
                let value = search.evaluate(self.kind, &position).expect(&context);
                assert_eq!(facts.outcome, Some(value.outcome), "{context}");
                assert!(
                    self.kind != ValueKind::Grundy || facts.grundy == value.grundy,
                    "{context}"
                );
                compared += 1;
                if with_moves && index == 6 && round % 3 == 0 {
                    let mut wins = moves(own.as_ref().unwrap(), &position).unwrap();
                    wins.retain(|it| {
                        search.evaluate(ValueKind::Outcome, &it.parts[0]).unwrap().outcome
                            == Outcome::Loss
                    });
                    let found = proved
                        .proof
                        .winning_moves(lifted, turn, &long, 0, 999, &Budget::default())
                        .unwrap();
                    let mut wins: Vec<_> =
                        wins.iter().map(|it| (&it.name, &it.parts[0].fields[..])).collect();
                    let mut picked: Vec<_> =
                        found.moves.iter().map(|it| (&it.name, &it.parts[0][..fields])).collect();
                    wins.sort();
                    picked.sort();
                    assert!(found.complete && wins == picked, "{wins:?} {picked:?} {context}");
                }
            }
        }
        compared
    }
}

#[test]
fn games_are_proved_for_every_constant() {
    for game in games() {
        let proof = game
            .prove(u64::MAX)
            .unwrap_or_else(|stop| panic!("{stop:?}\n{}", game.source))
            .unwrap();
        assert!(game.compare(&proof, true) > 200, "{}", game.source);
        compare_listing(&proof.0, &proof.1);
    }
}

fn compare_listing(lifted: &LoadedRules, proved: &Proved) {
    let (budget, fields) = (Budget::default(), &lifted.parsed.fields);
    let listing = proved.proof.listing(Naming { prefix: "listed", fields }, &budget).unwrap();
    let mut rules = load(&format!("def moves(n): yield n\n{}", listing.source), &budget).unwrap();
    let arguments =
        format!("{}{}", if lifted.form.sided { "turn, " } else { "" }, fields.join(", "));
    let text = format!("listed_value({arguments}) if listed_covers({arguments}) else None");
    let expression = rules.compile(Source::new("value", &text), fields, &budget).unwrap();
    let (mut machine, mut rng) =
        (Machine::new(&rules, &budget).unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let int = |_| {
            let most = [9, 1 << 30, 1 << 58][rng.usize(..3)];
            Datum::Int(rng.i64(-2..most))
        };
        let position: Vec<_> = fields.iter().map(int).collect();
        let turn = if rng.bool() { Player::First } else { Player::Second };
        let expected =
            proved.proof.value(turn, &position).map_or(Datum::None, |facts| match listing.kind {
                ValueKind::Grundy => Datum::Int(facts.grundy.unwrap() as i64),
                _ => Datum::Bool(facts.outcome == Some(Outcome::Win)),
            });
        let listed = expression.evaluate(&mut machine, turn, &position, Facts::default());
        assert_eq!(listed, Ok(Evaluated::Value(expected)), "{position:?}\n{}", listing.source);
    }
}

fn mutated(text: &str, changes: &[(&str, &str)], rng: &mut fastrand::Rng) -> String {
    let places = changes
        .iter()
        .flat_map(|&(old, new)| text.match_indices(old).map(move |(at, _)| (at, old, new)));
    let places: Vec<_> = places.collect();
    let (at, old, new) = places[rng.usize(..places.len())];
    format!("{}{new}{}", &text[..at], &text[at + old.len()..])
}

/// Many of the changes show only past the positions that a formula is fitted to.
#[test]
fn no_mutated_game_gets_a_false_proof() {
    let changes = [
        ("<= n", "< n"),
        ("<= n", "<= n and n % 2 == 0"),
        ("<= n", "<= n != 150"),
        ("<= n", "<= n < 3 * 60"),
        ("+ 1", "+ 2"),
        ("(1,", "(2,"),
        (" K)", " K + (K > 40))"),
        (" K)", " min(K, 35))"),
        (" K + 1)", " K + 1 + (K % 37 == 0))"),
        ("R + 1", "R + 1 + (R > 30)"),
        ("n - ", "n - 1 - "),
        ("n - ", "n - (n > 200) - "),
        ("n >= ", "n > "),
        ("n >= ", "n != 160 and n >= "),
        ("return WIN", "return DRAW"),
        ("yield n - i", "yield again(n - i) if i == 1 else n - i"),
        (">= N", "> N + 1"),
        ("a - i, b", "b, a - i"),
        ("n - s, k", "n - s, k + (n == 50)"),
    ];
    let (mut rng, games, mut proved) = (fastrand::Rng::with_seed(3), games(), 0);
    for round in 0..rounds(42) as usize {
        let game = &games[round % games.len()];
        let source = mutated(&game.source, &changes, &mut rng);
        let game = Game { source, kind: game.kind, names: game.names.clone() };
        if let Ok(Some(proof)) = game.prove(1 << 25) {
            proved += usize::from(game.compare(&proof, false) > 0);
        }
    }
    assert!(proved >= 8, "{proved}");
}

/// Moves by divisors can only be bounded. Here the upper bound has a formula, which fails at 521.
#[test]
fn moves_by_divisors_are_not_taken_for_exact() {
    let source = "K = 3\ndef moves(n):\n    if 0 < n < 512:\n        yield n - 1\n    elif n > 0:\n        for d in range(3, n):\n            if n % d == 0:\n                yield n - 1";
    let budget = Budget::default();
    let rules = load(source, &budget).unwrap().lift(&["K".into()]).unwrap().rules;
    let bounds = vec![Bound::AtLeast(0), Bound::AtLeast(2)];
    let statement = Statement { over_inputs: false, bounds, turn: Player::First, filter: None };
    let solver = Box::new(searcher(&rules));
    let found =
        ParametricSearch::new((&rules, &statement), ValueKind::Outcome, solver, &budget).run();
    let Err(winnable_core::Stop::Declined(refusal)) = found else { panic!("it was not declined") };
    assert_eq!(refusal.place.map(|place| place.line()), Some(7));
}

/// Each verdict is compared with the least row, within a table, at which the claim is false.
#[test]
fn mutated_claims_get_their_least_counterexamples() {
    let claims = [
        (0, "wins == (n % 3 != 0 if K % 3 else n % (K + 1) % 3 != 0 or n % (K + 1) == K)"),
        (3, "grundy == n % (K + 1) + 0"),
        (3, "loses == (n % (2 * K + 2) in (0, K + 1))"),
        (4, "loses == ((n - 1) % (K + 1) == 0)"),
        (4, "loses == (n // (K + 1) != (n - 2) // (K + 1) and n % (K + 1) != 0)"),
        (6, "L > R or grundy == n % (L + R) // L + 0"),
        (6, "L != R or wins == (n // L % 2 == 1)"),
        (7, "A > B or loses == (n % (A + B) < B and n % (A + B) // A % 2 == 0)"),
    ];
    let changes = [
        ("+ 1", "+ 2"),
        ("+ 0", "+ (n == 23)"),
        ("+ 0", "+ (n // 3 // L == 4)"),
        ("!= 0", "!= 1"),
        ("n %", "(n + 1) %"),
        ("n %", "(n + (n > 17)) %"),
        ("n %", "2 * n %"),
        ("// L", "// R"),
        ("// A", "// B"),
        ("< B", "<= B"),
        ("n //", "(n - 1) //"),
    ];
    let (games, budget, mut rng) = (games(), Budget::default(), fastrand::Rng::with_seed(5));
    for (index, original) in claims {
        let Game { source, kind, names } = &games[index];
        let rules = load(source, &budget).unwrap();
        let mut lifted = rules.lift(names).unwrap();
        let bounds = [Bound::AtLeast(0)]
            .into_iter()
            .chain(names.iter().map(|_| Bound::AtLeast(3)))
            .collect();
        let statement = Statement { over_inputs: false, bounds, turn: Player::First, filter: None };
        let proved = Planner::prove(&lifted.rules, &statement, *kind, None, &budget).unwrap();
        let mut search = searcher(&lifted.rules);
        let mut rows = vec![Vec::new()];
        for range in std::iter::once(0..40).chain(names.iter().map(|_| 3..12)) {
            rows = rows
                .iter()
                .flat_map(|row| range.clone().map(move |int| [&row[..], &[int]].concat()))
                .collect();
        }
        let rank = |row: &Vec<i64>| (row.iter().sum::<i64>(), row.clone());
        rows.sort_by_key(rank);
        for round in 0..rounds(4) {
            let text =
                if round == 0 { original.into() } else { mutated(original, &changes, &mut rng) };
            let Ok(claim) =
                lifted.rules.compile(Source::new("claim", &text), &rules.parsed.fields, &budget)
            else {
                continue;
            };
            let claim = lifted.adopt(&claim).unwrap();
            let decide = || proved.proof.counterexample(&lifted.rules, &claim, &budget);
            let steps = if round == 0 { u64::MAX } else { 1 << 24 };
            let Some(verdict) = budget.attempt_within(steps, decide).transpose() else { continue };
            let mut machine = Machine::new(&lifted.rules, &budget).unwrap();
            let mut fails = |row: &Vec<i64>| {
                let value = search.evaluate(*kind, &at(row)).unwrap();
                let facts = Facts {
                    outcome: Some(value.outcome),
                    grundy: value.grundy,
                    ..Facts::default()
                };
                claim.evaluate(&mut machine, Player::First, &at(row).fields, facts)
                    == Ok(Evaluated::Value(Datum::Bool(false)))
            };
            let least = rows.iter().find(|row| fails(row));
            match verdict {
                Ok(None) => assert_eq!(least, None, "{text}"),
                Ok(Some(found)) => {
                    let found = found.iter().map(|it| it.as_int().unwrap()).collect();
                    assert!(round > 0 && fails(&found), "{text} {found:?}");
                    assert!(
                        least.is_none_or(|least| rank(&found) <= rank(least)),
                        "{text} {found:?}"
                    );
                }
                Err(stop) => assert!(round > 0, "{text} {stop:?}"),
            }
        }
    }
}

#[test]
fn what_the_top_level_derives_follows_the_constant() {
    let top_levels = [
        "K = 2\nTAKE = (1, K + 1)",
        "J, K = 5, 2\nK = min(K, 4)\nTAKE = range(K, J + 1)",
        "K = 2\nTAKE = [1]\nALIAS = TAKE\nALIAS.append(K)\nTAKE.append(9)",
        "J = 1\nK = 2\nTAKE = (K + J,)\nJ = J + 5\nTAKE += (J,)",
        "K = 2\nTAKE = []\nfor i in range(K):\n    TAKE.append(i * i + 1)",
        "K = 2\nif K > 3:\n    TAKE = (1,)\nelse:\n    TAKE = (2, K)",
        "K = 2\ndef twice(): return 2 * K\nTAKE = (twice(), 1)",
        "K = 2\nassert K != 5\nTAKE = (1,)",
    ];
    let names = ["K".to_owned()];
    for top_level in top_levels {
        let source = format!(
            "{top_level}\ndef moves(n):\n    for t in TAKE:\n        yield named(t, n - t)"
        );
        let rules = with(&load(&source, &Budget::default()).unwrap(), &names, &[3]).unwrap();
        let lifted = rules.lift(&names).unwrap_or_else(|stop| panic!("{stop:?}\n{source}")).rules;
        for constant in 1..8 {
            let mut expected =
                with(&rules, &names, &[constant]).and_then(|own| moves(&own, &at(&[20]))).ok();
            expected
                .iter_mut()
                .flatten()
                .for_each(|it| it.parts[0].fields.push(Datum::Int(constant)));
            assert_eq!(
                moves(&lifted, &at(&[20, constant])).ok(),
                expected,
                "K={constant}\n{source}"
            );
        }
    }
}

#[test]
fn what_cannot_follow_is_declined_with_its_line() {
    let cases = [
        (2, "K = 2\nMISERE = K > 3\ndef moves(n): yield n - K"),
        (
            3,
            "K = 2\nif K > 3:\n    def moves(n): yield n - 1\nelse:\n    def moves(n): yield n - 2",
        ),
        (4, "K = 2\nTAKE = [K]\ndef moves(n):\n    TAKE.append(1)\n    yield n - 1"),
        (
            4,
            "K = 2\nTAKE = []\ndef add(t): TAKE.append(t)\nadd(K)\ndef moves(n): yield n - TAKE[0]",
        ),
    ];
    for (line, source) in cases {
        let lifted = load(source, &Budget::default()).unwrap().lift(&["K".into()]);
        let Err(winnable_core::Stop::Declined(refusal)) = lifted else { panic!("{source}") };
        assert!(
            refusal.place.is_some_and(|place| (line..=line + 2).contains(&place.line())),
            "{source}"
        );
    }
}

#[test]
fn a_given_list_that_the_top_level_may_change_is_declined() {
    let source = "K = 3\nTAKE = [1]\nif K < 2:\n    TAKE.append(2)\ndef moves(n):\n    for t in TAKE:\n        yield n - t";
    let given = [("K".into(), Datum::Int(1)), ("TAKE".into(), Datum::List(vec![Datum::Int(1)]))];
    let budget = Budget::default();
    let rules = load(source, &budget).unwrap().parsed.load(&given, &budget).unwrap();
    assert!(rules.lift(&["K".into()]).is_err());
}

#[test]
fn a_pool_proves_once_for_all_its_constants() {
    let one_heap = "K = 3\ndef moves(n):\n    yield from range(max(n - K, 0), n)";
    let heaps = "K = 3\ndef moves(t):\n    for i, h in enumerate(t):\n        for left in range(max(h - K, 0), h):\n            yield t[:i] + (left,) + t[i + 1:]";
    let (heap, budget) = (10i64.pow(18), Budget::default());
    for (source, field) in
        [(one_heap, Datum::Int(heap)), (heaps, Datum::Tuple(at(&[0, heap]).fields))]
    {
        let parsed = load(source, &budget).unwrap().parsed;
        let mut pool = Pool::new(&parsed, Backend::Auto, Proofs::default(), &budget);
        let position = Position { turn: Player::First, fields: vec![field] };
        for most in (1..=100).chain([10i64.pow(9)]) {
            let (constants, before) =
                (Constants::new(vec![("K".into(), Datum::Int(most))]), budget.steps());
            let planner = pool.get(&constants, |_| Ok(()), |planner, ()| Ok(planner)).unwrap();
            let value = planner.evaluate(ValueKind::Grundy, &position).unwrap();
            assert_eq!(value.grundy, Some((heap % (most + 1)) as u64));
            assert!(most < 90 || budget.steps() - before < 1 << 16, "K={most}\n{source}");
        }
    }
}
