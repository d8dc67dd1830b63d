//! Questions on which the wrong method could take nearly all the steps.

use winnable_core::{Budget, Outcome, Player, Source, ValueKind};
use winnable_planner::{Backend, Planner, Queries};
use winnable_rules::ir::Asked;
use winnable_rules::{Constants, Datum, Oracle, ParsedRules, Position};

use crate::{at, load};

fn within<T>(steps: u64, budget: &Budget, work: impl FnOnce() -> winnable_core::Result<T>) -> T {
    budget.within(steps, work).unwrap().expect("it needs too many steps")
}

#[test]
fn a_search_that_runs_away_gives_way_to_a_proof() {
    let source = "def moves(n):\n for d in range(2, n):\n  if n % d == 0: yield n - d";
    let (budget, position) = (Budget::default(), at(&[144_272_510]));
    let mut planner = Planner::new(&load(source, &budget).unwrap(), Backend::Auto, &budget);
    let value = within(1 << 26, &budget, || planner.evaluate(ValueKind::Outcome, &position));
    assert_eq!(value.outcome, Outcome::Win);
    assert!(planner.is_proved(ValueKind::Outcome, &position));
}

#[test]
fn provers_that_keep_losing_to_search_are_passed_over() {
    let source = "N = 9\ndef result(p):\n if p >= N: return LOSS\n\
                  def moves(p):\n for k in range(2, 10): yield p * k";
    let (parsed, budget) = (ParsedRules::parse(Source::new("rules.py", source)), Budget::default());
    let mut queries = Queries::new(&parsed.unwrap(), Backend::Auto, &budget);
    let mut pauses = 0;
    for goal in (0..10).map(|index| 3_000_000_000 + index) {
        let constants = Constants::new(vec![("N".into(), Datum::Int(goal))]);
        // A script pauses a long question once, to write out what it has printed.
        let mut ask = || queries.ask(Asked::Wins, &constants, Player::First, &[Datum::Int(1)]);
        let early = budget.within(1 << 24, &mut ask).unwrap();
        pauses += usize::from(early.is_none());
        assert_eq!(early.map_or_else(ask, Ok), Ok(Datum::Bool(true)));
    }
    assert!(pauses <= 2, "{pauses} questions were long");
    let trials = queries.report().unwrap().trials;
    assert!(trials.iter().all(|trial| !trial.name.contains("proof")), "{trials:?}");
}

#[test]
fn the_winning_moves_of_many_proved_heaps_are_picked_out() {
    let source = "def moves(t):\n for i, h in enumerate(t):\n  for x in range(h):\n   \
                  yield named((i, x), t[:i] + (x,) + t[i + 1:])";
    let heaps = Vec::from_iter((0..301).map(|index| (1 << 29) + index * index * 99));
    let total = heaps.iter().fold(0, |all, heap| all ^ heap);
    let label = |(index, heap): (i64, &i64)| {
        Some(Datum::Tuple(vec![Datum::Int(index), Datum::Int(heap ^ total)]))
    };
    let fields = vec![Datum::Tuple(heaps.iter().copied().map(Datum::Int).collect())];
    let (budget, sum) = (Budget::default(), [Position { turn: Player::First, fields }]);
    let mut planner = Planner::new(&load(source, &budget).unwrap(), Backend::Auto, &budget);
    let steps = within(5 << 25, &budget, || planner.winning_moves(&sum));
    let labels = Vec::from_iter(steps.into_iter().map(|step| step.choice.name));
    assert_eq!(labels, Vec::from_iter((0..).zip(&heaps).map(label)));
}
