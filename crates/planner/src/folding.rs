//! Proofs for a tuple of every length, as a method for a position and for a whole statement.

use std::rc::Rc;

use winnable_core::{
    Advance, Attempt, Budget, Evaluation, FULL_SHARE, Goal, Method, Player, Refusal, Result, Role,
    Situation, Stop, ValueKind,
};
use winnable_proof::{Bound, FoldSearch, Proof, Statement, SumProof};
use winnable_rules::{Datum, Expression, Kind, LoadedRules, Position};

use crate::entry::Entry;
use crate::proofs::{Proved, SharedProofs};
use crate::proving::{self, SmallPlan};
use crate::searcher::Searcher;
use crate::subject::{Backend, Subject};

/// Most proofs take fewer steps than this.
const USUAL_STEPS: u64 = 1 << 27;

pub(crate) fn entry(proofs: &SharedProofs, plan: SmallPlan) -> Entry {
    let proofs = Rc::clone(proofs);
    Entry {
        name: "a proof for every length",
        role: Role::Shortcut,
        start: Box::new(move |_, budget| {
            let (proofs, budget) = (Rc::clone(&proofs), budget.clone());
            Box::new(Folding { proofs, plan, attempt: None, budget })
        }),
        share: Box::new(share),
    }
}

fn suits(rules: &LoadedRules) -> bool {
    let (parsed, form) = (&rules.parsed, rules.form);
    let is_one_tuple = matches!(&parsed.fields[..], [only] if parsed.kind(only) == Kind::Sequence);
    is_one_tuple && !(form.sided || form.scoring || form.again || form.splits)
}

/// Looks for a proof that takes in the position, and says whether there is one.
pub(crate) fn prove_around(
    (rules, proofs): (&LoadedRules, &SharedProofs),
    (kind, position): (ValueKind, &Position),
    plan: SmallPlan,
    budget: &Budget,
) -> Result<bool> {
    let mut folding =
        Folding { proofs: Rc::clone(proofs), plan, attempt: None, budget: budget.clone() };
    match suits(rules).then(|| folding.cover(rules, kind, position)) {
        Some(Err(Stop::Limit(limit))) => Err(limit),
        value => Ok(matches!(value, Some(Ok(_)))),
    }
}

fn share(game: &Subject, at: &Situation) -> u64 {
    // The positions that can be reached number about 2 to this power.
    let bits = || {
        at.goal
            .position
            .iter()
            .take(1 << 10)
            .map(|it| (it.unsigned_abs() | 1).ilog2() + u32::from(*it != 0))
            .sum::<u32>()
    };
    match at.since_failure {
        _ if !suits(game.rules())
            || !matches!(at.goal.kind, ValueKind::Outcome | ValueKind::Grundy) =>
        {
            0
        }
        Some(steps) => u64::from(steps < 1 << 32) * FULL_SHARE,
        None if at.own > USUAL_STEPS => FULL_SHARE / 8,
        None if at.goal.position.len() > 1 << 10 || bits() > 32 => 4 * FULL_SHARE,
        None if at.searched > 1 << 22 => FULL_SHARE / 2,
        None => 0,
    }
}

fn search(
    (rules, statement): (&LoadedRules, &Statement),
    (goal, hint): (ValueKind, Option<&Expression>),
    plan: SmallPlan,
    budget: &Budget,
) -> FoldSearch {
    let solver = Box::new(Searcher::new(rules, Backend::Auto, plan(), budget));
    FoldSearch::new((rules, statement), goal, hint, solver, budget)
}

fn proved(proof: impl Proof + 'static) -> Proved {
    Proved { method: proof.method(), proof: Box::new(proof), repetition: None }
}

/// Folds decide more claims than a proof of one item does, but that reaches more games.
pub(crate) fn prove(
    (rules, statement): (&LoadedRules, &Statement),
    (goal, hint): (ValueKind, Option<&Expression>),
    plan: SmallPlan,
    budget: &Budget,
) -> Attempt<Proved> {
    let by_folds = || search((rules, statement), (goal, hint), plan, budget).run().map(proved);
    let (mut game, of_item) = match SumProof::item_game(rules, statement, budget) {
        Err(Stop::Declined(_)) if statement.bounds.len() == 1 => return by_folds(),
        item => item?,
    };
    let item_hint = hint.and_then(|hint| SumProof::item_claim(&mut game, hint));
    let by_item = || -> Attempt<Proved> {
        let item = proving::prove(
            (&game, &of_item),
            (ValueKind::Grundy, item_hint.as_ref()),
            plan,
            budget,
        )?;
        let method = format!("the Sprague-Grundy theorem, and for one item {}", item.method);
        Ok(Proved { method, ..proved(SumProof::new(statement, item.proof)) })
    };
    let Some(hint) = hint.filter(|_| item_hint.is_some() && statement.filter.is_none()) else {
        return unless_declined(by_folds(), by_item);
    };
    let sum = by_item();
    match sum
        .as_ref()
        .map_err(Stop::clone)
        .and_then(|sum| sum.proof.counterexample(rules, hint, budget))
    {
        Ok(_) => sum,
        Err(Stop::Declined(_)) => unless_declined(by_folds(), || sum),
        Err(limit) => Err(limit),
    }
}

fn unless_declined(
    first: Attempt<Proved>,
    other: impl FnOnce() -> Attempt<Proved>,
) -> Attempt<Proved> {
    if matches!(first, Err(Stop::Declined(_))) { other() } else { first }
}

/// The kind of value, the least item up to 1, and whether the items are sorted, and strictly so.
type Form = (ValueKind, u8, [bool; 2]);

struct Folding {
    proofs: SharedProofs,
    plan: SmallPlan,
    attempt: Option<(Form, Result<FoldSearch, Refusal>)>,
    budget: Budget,
}

impl Folding {
    fn cover(
        &mut self,
        rules: &LoadedRules,
        kind: ValueKind,
        position: &Position,
    ) -> Attempt<Evaluation> {
        let known = |proofs: &SharedProofs| Some(proofs.borrow().covering(kind, position)?.1);
        if let Some(value) = known(&self.proofs) {
            return Ok(value);
        }
        let items = if let [Datum::Tuple(items)] = &position.fields[..] { &items[..] } else { &[] };
        let least = items.iter().map(Datum::as_int).min().flatten();
        let least = least.and_then(|least| u8::try_from(least.min(1)).ok());
        let least =
            least.ok_or_else(|| Stop::declined("the position is no tuple of ints from 0 up"))?;
        let form = (kind, least, [items.is_sorted(), items.is_sorted_by(|a, b| a < b)]);
        self.attempt.take_if(|attempt| attempt.0 != form);
        let (_, attempt) = self.attempt.get_or_insert_with(|| {
            let bounds = vec![Bound::AnyLength { least }];
            let statement =
                Statement { over_inputs: false, bounds, turn: Player::First, filter: None };
            (
                form,
                Ok(search((rules, &statement), (kind, None), self.plan, &self.budget)
                    .for_tuple(items)),
            )
        });
        let refusal = match attempt.as_mut().map_err(|refusal| refusal.clone())?.run() {
            Ok(proof) => {
                self.proofs.borrow_mut().0.push(Rc::new(proved(proof)));
                Refusal::new("the proof leaves out this position")
            }
            Err(Stop::Declined(refusal)) => refusal,
            Err(limit) => return Err(limit),
        };
        *attempt = Err(refusal.clone());
        known(&self.proofs).ok_or(refusal.into())
    }
}

impl Method<Subject> for Folding {
    fn advance(&mut self, game: &mut Subject, goal: &Goal) -> Result<Advance> {
        let mut position = Position { turn: Player::First, fields: Vec::new() };
        game.interpreted.decode(goal.position, &mut position)?;
        Advance::of(self.cover(game.rules(), goal.kind, &position))
    }

    fn known(&mut self, game: &mut Subject, goal: &Goal) -> Option<Evaluation> {
        let mut position = Position { turn: Player::First, fields: Vec::new() };
        self.proofs.borrow().of_goal(game, goal, &mut position)
    }
}
