//! Fields of every shape, through the solver.

use winnable_core::{Budget, Outcome, Player, Result, Score, Source, ValueKind};
use winnable_planner::{Backend, Planner};
use winnable_rules::{Position, constant_expression};

fn load(text: &str) -> Planner {
    let budget = Budget::default();
    Planner::new(&crate::load(text, &budget).unwrap(), Backend::Auto, &budget)
}

fn outcome(planner: &mut Planner, position: &Position) -> Result<Outcome> {
    Ok(planner.evaluate(ValueKind::Outcome, position)?.outcome)
}

fn at(fields: &[&str]) -> Position {
    let value = |text: &&str| constant_expression(Source::new("value", text), &Budget::default());
    Position {
        turn: Player::First,
        fields: fields.iter().map(|text| value(text).unwrap()).collect(),
    }
}

#[test]
fn every_change_of_shape_keeps_the_value() {
    let values = [
        "0",
        "True",
        "1",
        "''",
        "'ab'",
        "'abc'",
        "()",
        "(1, 2)",
        "(1, 'a')",
        "('a', 1)",
        "(True, 2)",
        "((), (1,))",
        "((1, 2), (3, 4))",
        "('a', (2, False), 3)",
        "((((((1,),),),),),)",
        "-2**62 * 2",
        "None",
        "(None, 2)",
        "2**63",
        "-3**99",
        "(2**64, 1)",
        "frozenset()",
        "frozenset({1, 2})",
        "frozenset({(1, None)})",
    ];
    for (first, second) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let mut solver = load(&format!(
            "STAGES = ({second}, {first}, {second}, {first})\n\
             def moves(n, x):\n    \
                 assert repr(x) == repr(STAGES[n])\n    \
                 if n:\n        yield n - 1, STAGES[n - 1]\n"
        ));
        assert_eq!(
            solver.evaluate(ValueKind::Plies, &at(&["3", first])).unwrap().plies,
            Some(3),
            "{first} and {second}"
        );
        assert_eq!(outcome(&mut solver, &at(&["2", second])), Ok(Outcome::Loss));
    }
}

#[test]
fn a_bool_and_its_int_are_one_position_unless_the_rules_can_tell() {
    let mut solver = load("def moves(x):\n    yield True\n");
    assert_eq!(outcome(&mut solver, &at(&["1"])), Ok(Outcome::Draw));
    assert_eq!(solver.report().trials.last().unwrap().activity.positions, 1);
    let mut solver = load("def moves(x):\n    if x is not True:\n        yield True\n");
    assert_eq!(outcome(&mut solver, &at(&["1"])), Ok(Outcome::Win));
    let mut solver =
        load("F = (('%s',),)\ndef moves(x):\n    if F[0][0] % x == '1':\n        yield True\n");
    assert_eq!(outcome(&mut solver, &at(&["1"])), Ok(Outcome::Win));
}

#[test]
fn equal_frozensets_are_one_position() {
    for member in ["8 * k", "(k, 'a')", "frozenset(range(k))"] {
        let mut solver = load(&format!(
            "ALL = [{member} for k in range(4)]\ndef moves(s):\n    \
             for x in ALL:\n        if x not in s:\n            yield split(s | {{x}}, s | {{x}})\n"
        ));
        assert_eq!(
            solver.evaluate(ValueKind::Grundy, &at(&["frozenset()"])).unwrap().grundy,
            Some(1)
        );
        assert_eq!(solver.report().trials.last().unwrap().activity.positions, 16, "{member}");
    }
}

#[test]
fn moves_may_not_depend_on_the_order_of_a_frozenset() {
    let ask = |body: &str, set: &str| {
        outcome(&mut load(&format!("def moves(s):\n    {body}\n")), &at(&[set]))
    };
    let (first, each) = ("if s: yield s - {next(iter(s))}", "for x in s: yield s - {x}");
    assert!(ask(first, "frozenset({1, 9, 17})").unwrap_err().message().contains("order of a set"));
    assert_eq!(ask(first, "frozenset({1, 2, 7})"), Ok(Outcome::Win));
    assert_eq!(ask(each, "frozenset({1, 9, 17})"), Ok(Outcome::Win));
}

#[test]
fn what_cannot_be_a_field_is_refused_at_its_yield() {
    for (value, way_out) in [("[n]", "tuple(…)"), ("(1, {n})", "frozenset"), ("n / 2", "`//`")] {
        let error = outcome(&mut load(&format!("def moves(n):\n    yield {value}\n")), &at(&["4"]))
            .unwrap_err();
        assert_eq!(error.line(), Some(2));
        assert!(error.help().unwrap().contains(way_out), "{error}");
        assert_eq!(error.notes().last().unwrap(), "in the position n=4");
    }
    let error = outcome(&mut load("def moves(t):\n    yield (t,)\n"), &at(&["0"])).unwrap_err();
    assert!(error.message().contains("nests more than"), "{error}");
}

#[test]
fn best_play_in_a_splitting_game_takes_the_last_move() {
    let mut kayles = load(
        "def moves(n):\n    for hit in (1, 2):\n        for left in range(n - hit + 1):\n            \
         yield named(hit, split(left, n - hit - left))\n",
    );
    assert_eq!(kayles.evaluate(ValueKind::Grundy, &at(&["11"])).unwrap().grundy, Some(6));
    let line = kayles.line(&[at(&["11"]), at(&["4"])], 99).unwrap();
    let hits = line.iter().map(|step| step.choice.name.as_ref().unwrap().as_int().unwrap());
    assert_eq!((hits.sum::<i64>(), line.len() % 2), (15, 1));
}

#[test]
fn a_best_move_is_worth_the_score() {
    let mut solver = load(
        "A = (10, 80, 90, 30)\ndef moves(lo, hi):\n    if lo < hi:\n        \
         yield gain(A[lo], (lo + 1, hi))\n        yield gain(A[hi - 1], (lo, hi - 1))\n",
    );
    let best = solver.best_move(&[at(&["0", "4"])]).unwrap().unwrap();
    assert_eq!(solver.worth(&best.choice).unwrap().score, Some(Score::Points(10)));
}
