//! Tests of the prover as a whole.

mod claims;
mod components;
mod folds;
mod games;
mod listing;
mod soundness;
mod totals;
mod translation;

use winnable_core::{Attempt, Budget, Player, Source, Stop, ValueKind};
use winnable_planner::{Backend, Searcher, plan};
use winnable_rules::{Datum, Expression, LoadedRules, ParsedRules, Solver};

use crate::{AutomaticProof, Bound, Proof, ProofSearch, Statement};

const ADD_OR_MULTIPLY: &str = include_str!("../../../../examples/add_or_multiply.py");
const FIBONACCI_NIM: &str = include_str!("../../../../examples/fibonacci_nim.py");
const NIM: &str = include_str!("../../../../examples/nim.py");
const SUBTRACTION: &str = include_str!("../../../../examples/subtraction.py");
const WYTHOFF: &str = include_str!("../../../../examples/wythoff.py");

/// Rules, and a statement about them.
struct Subject {
    rules: LoadedRules,
    statement: Statement,
}

impl Subject {
    /// Every field, or input of `start`, from 0 up.
    fn new(source: &str) -> Self {
        let loaded = ParsedRules::parse(Source::new("rules.py", source))
            .and_then(|parsed| parsed.load(&[], &Budget::default()));
        let rules = loaded.unwrap_or_else(|error| panic!("{error}\n{source}"));
        let count = rules.parsed.inputs.as_ref().unwrap_or(&rules.parsed.fields).len();
        let bounds = vec![Bound::AtLeast(0); count];
        Self {
            statement: Statement {
                over_inputs: rules.start.is_some(),
                bounds,
                turn: Player::First,
                filter: None,
            },
            rules,
        }
    }

    fn bounded(mut self, bounds: Vec<Bound>) -> Self {
        self.statement.bounds = bounds;
        self
    }

    fn filtered(mut self, filter: &str) -> Self {
        self.statement.filter = Some(self.compile(filter));
        self
    }

    fn compile(&mut self, text: &str) -> Expression {
        let parsed = self.rules.parsed.clone();
        let names = parsed.inputs.as_ref().unwrap_or(&parsed.fields);
        self.rules.compile(Source::new("claim", text), names, &Budget::default()).unwrap()
    }

    fn prove(&self, goal: ValueKind) -> Attempt<AutomaticProof> {
        self.prove_with(goal, None, &Budget::default())
    }

    fn prove_with(
        &self,
        goal: ValueKind,
        hint: Option<&Expression>,
        budget: &Budget,
    ) -> Attempt<AutomaticProof> {
        let (subject, solver) = ((&self.rules, &self.statement), solver(&self.rules, budget));
        AutomaticProof::by_induction(&mut ProofSearch::new(subject, goal, hint, solver, budget))
    }

    fn counterexample(
        &mut self,
        proof: &AutomaticProof,
        claim: &str,
    ) -> Attempt<Option<Vec<Datum>>> {
        let claim = self.compile(claim);
        proof.counterexample(&self.rules, &claim, &Budget::default())
    }

    /// Proves the values, and then decides the claim.
    fn check(&mut self, claim: &str) -> Attempt<Option<Vec<Datum>>> {
        let proof = self.prove(if claim.contains("grundy") {
            ValueKind::Grundy
        } else {
            ValueKind::Outcome
        })?;
        self.counterexample(&proof, claim)
    }

    fn refusal(&self) -> String {
        match self.prove(ValueKind::Outcome) {
            Err(Stop::Declined(refusal)) => refusal.to_string(),
            other => panic!("not declined: {:?}", other.map(|proof| proof.method())),
        }
    }
}

pub(crate) fn solver(rules: &LoadedRules, budget: &Budget) -> Box<dyn Solver> {
    Box::new(Searcher::new(rules, Backend::Auto, plan::exhaustive(), budget))
}

fn ints(values: &[i64]) -> Vec<Datum> {
    values.iter().copied().map(Datum::Int).collect()
}
