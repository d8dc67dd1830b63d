//! Compiled search as a method, with an engine for each kind of value.

use std::ops::RangeInclusive;

use winnable_core::{
    Activity, Advance, Attempt, Budget, ErrorKind, Evaluation, Goal, Method, Outcome, Refusal,
    Result, Score, Stop, ValueKind, View,
};
use winnable_rules::Codec;
use winnable_rules::LoadedRules;

use super::{CompiledEngine, Strategy};

pub struct CompiledSearch {
    rules: LoadedRules,
    codec: Codec,
    strategy: Strategy,
    /// Once an engine has declined, its table is freed for the methods that take over.
    engines: [Option<Result<CompiledEngine, Refusal>>; 3],
    latest: ValueKind,
    budget: Budget,
}

impl CompiledSearch {
    pub fn new(rules: &LoadedRules, codec: &Codec, strategy: Strategy, budget: &Budget) -> Self {
        let (rules, codec, budget) = (rules.clone(), codec.clone(), budget.clone());
        Self {
            rules,
            codec,
            strategy,
            engines: Default::default(),
            latest: ValueKind::Outcome,
            budget,
        }
    }

    fn engine(&self, kind: ValueKind) -> Option<&CompiledEngine> {
        self.engines.get(kind as usize)?.as_ref()?.as_ref().ok()
    }

    #[inline]
    fn look_up(&self, goal: &Goal) -> Option<Evaluation> {
        let known = |kind| Some(evaluation(kind, self.engine(kind)?.known(goal.position)?));
        let implied = || (goal.kind == ValueKind::Outcome).then(|| known(ValueKind::Grundy))?;
        known(goal.kind).or_else(implied)
    }

    fn solve(&mut self, goal: &Goal) -> Attempt<Evaluation> {
        let uncounted = || Stop::declined("it does not count plies");
        let engine = match self.engines.get_mut(goal.kind as usize).ok_or_else(uncounted)? {
            Some(engine) => engine,
            none => {
                let game = (&self.rules, &self.codec);
                none.insert(Ok(CompiledEngine::new(game, self.strategy, goal, &self.budget)?))
            }
        };
        self.latest = goal.kind;
        let value = engine.as_mut().map_err(|refusal| refusal.clone())?.value(goal.position)?;
        Ok(evaluation(goal.kind, value))
    }
}

#[inline]
pub(super) fn evaluation(kind: ValueKind, value: i64) -> Evaluation {
    match (kind, value) {
        (ValueKind::Grundy, _) => Evaluation::of_grundy(value as u64),
        (ValueKind::Score, _) => Score::Points(value).into(),
        (_, 0) => Outcome::Draw.into(),
        _ => Outcome::win_if(value > 0).into(),
    }
}

impl<G> Method<G> for CompiledSearch {
    fn advance(&mut self, _: &mut G, goal: &Goal) -> Result<Advance> {
        let refusal = match self.look_up(goal).map_or_else(|| self.solve(goal), Ok) {
            Err(Stop::Declined(refusal)) => refusal,
            // The general tables may be smaller.
            Err(Stop::Limit(limit)) if limit.kind() == ErrorKind::MemoryLimit => {
                Refusal::new("it ran out of memory")
            }
            other => return Advance::of(other),
        };
        if let Some(engine) = self.engines.get_mut(goal.kind as usize) {
            *engine = Some(Err(refusal.clone()));
        }
        Ok(Advance::Declined(refusal))
    }

    fn known(&mut self, _: &mut G, goal: &Goal) -> Option<Evaluation> {
        self.look_up(goal)
    }

    fn activity(&self) -> Activity {
        self.engine(self.latest).map(CompiledEngine::activity).unwrap_or_default()
    }

    fn view(&self, kind: ValueKind, region: &[RangeInclusive<i64>]) -> Option<View> {
        self.engine(kind)?.view(region)
    }
}
