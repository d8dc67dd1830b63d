//! The provers, as methods for a position and as the way to prove a whole statement.

use std::rc::Rc;

use winnable_core::{
    Advance, Attempt, Budget, Evaluation, Goal, Method, Player, Refusal, Result, Stop, ValueKind,
};
use winnable_proof::{
    AutomaticProof, Bound, ParametricSearch, PeriodSearch, Proof, ProofSearch, Statement,
};
use winnable_rules::{Datum, Expression, Kind, LoadedRules, Position};

use crate::entry::Entry;
use crate::proofs::{Proved, SharedProofs};
use crate::searcher::Searcher;
use crate::subject::{Backend, Subject};

/// The methods that give a prover the values of small positions.
pub(crate) type SmallPlan = fn() -> Vec<Entry>;

/// In bytes. The translation takes many times a position's memory, before it can decline.
const LARGEST_POSITION: usize = 1 << 17;
const TOO_LONG: &str = "the position is too long";

/// A search for a proof. After a pause, calling it again goes on.
pub(crate) type Prover = Box<dyn FnMut() -> Attempt<Proved>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Technique {
    Period,
    Automata,
    /// The small ints of a position may be parameters of the game, which make it linear.
    AutomataWithParameters,
    /// Its periods are linear in the fields that no move changes.
    Formula,
    /// A large int may be the goal of a game in which a small one is multiplied.
    AutomataWithGoal,
}

impl Technique {
    pub const ALL: [Self; 4] =
        [Self::Period, Self::Automata, Self::AutomataWithParameters, Self::AutomataWithGoal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Period => "a proof by a period",
            Self::Automata => "a proof by automata",
            Self::AutomataWithParameters => "a proof by automata with the small ints fixed",
            Self::Formula => "a proof for every value of the constants",
            Self::AutomataWithGoal => "a proof by automata with the large ints fixed",
        }
    }

    pub fn suits(self, rules: &LoadedRules) -> bool {
        let parsed = &rules.parsed;
        let is_one_int = matches!(&parsed.fields[..], [only] if parsed.kind(only) == Kind::Unknown);
        let is_one_heap = is_one_int && !rules.form.sided && !rules.form.scoring;
        match self {
            Self::Period => is_one_heap,
            Self::Automata => true,
            Self::AutomataWithParameters => !is_one_int,
            Self::Formula => !rules.form.scoring && !rules.kept_fields().is_empty(),
            Self::AutomataWithGoal => parsed.fields.len() == 2 && !rules.kept_fields().is_empty(),
        }
    }

    /// A statement that takes in the position.
    fn statement(self, Position { turn, fields }: &Position) -> Attempt<Statement> {
        fn varies(bound: &Bound) -> bool {
            match bound {
                Bound::Tuple(items) => items.iter().any(varies),
                bound => matches!(bound, Bound::AtLeast(_)),
            }
        }
        if fields.iter().map(Datum::bytes).sum::<usize>() > LARGEST_POSITION {
            return Err(Stop::declined(TOO_LONG));
        }
        let statement = match (self, &fields[..]) {
            (Self::Period, [Datum::Int(0..)]) | (Self::Automata, _) => {
                Statement::around(*turn, fields)
            }
            (Self::Period, _) => {
                return Err(Stop::declined("the position is no heap of 0 or more"));
            }
            (Self::AutomataWithGoal, _) => Statement::with_large_ints_fixed(*turn, fields),
            _ => Statement::with_small_ints_fixed(*turn, fields),
        };
        if !statement.bounds.iter().any(varies) {
            return Err(Stop::declined("the position has no large int"));
        }
        Ok(statement)
    }

    pub fn prover(
        self,
        (rules, statement): (&LoadedRules, &Statement),
        (goal, hint): (ValueKind, Option<&Expression>),
        plan: SmallPlan,
        budget: &Budget,
    ) -> Prover {
        if self == Self::Formula {
            // Its samples are too few to be worth compiling for.
            let solver = Box::new(Searcher::new(rules, Backend::Interpreter, plan(), budget));
            let mut search = ParametricSearch::new((rules, statement), goal, solver, budget);
            return Box::new(move || {
                let proof = Box::new(search.run()?);
                Ok(Proved { method: proof.method(), proof, repetition: None })
            });
        }
        // The back end is always the same, so that the steps of a proof are too.
        let solver = Box::new(Searcher::new(rules, Backend::Auto, plan(), budget));
        if self != Self::Period {
            let mut search = ProofSearch::new((rules, statement), goal, hint, solver, budget);
            if self == Self::AutomataWithGoal {
                search = search.only_for_multiplying();
            }
            return Box::new(move || {
                let proof = Box::new(AutomaticProof::by_induction(&mut search)?);
                Ok(Proved { method: proof.method(), proof, repetition: None })
            });
        }
        let mut search = PeriodSearch::new(rules, goal, solver, budget);
        let (rules, statement, budget) = (rules.clone(), statement.clone(), budget.clone());
        Box::new(move || {
            let period = search.run()?;
            let proof = Box::new(AutomaticProof::periodic(&rules, &statement, &period, &budget)?);
            Ok(Proved { proof, method: period.method().into(), repetition: Some(period.least) })
        })
    }
}

/// A proof of a statement: by a period if there is one, as that says more. A `hint` is a claim that
/// may serve as the candidate.
pub(crate) fn prove(
    subject: (&LoadedRules, &Statement),
    goal: (ValueKind, Option<&Expression>),
    plan: SmallPlan,
    budget: &Budget,
) -> Attempt<Proved> {
    let mut attempt = Err(Stop::declined("no prover suits these rules"));
    for technique in [Technique::Period, Technique::Formula, Technique::Automata] {
        if technique.suits(subject.0) && matches!(attempt, Err(Stop::Declined(_))) {
            let next = technique.prover(subject, goal, plan, budget)();
            // That a splitting game has no period says more than that it has no automaton.
            let says_less = technique == Technique::Automata
                && subject.0.form.splits
                && Technique::Period.suits(subject.0);
            if !(says_less && matches!(next, Err(Stop::Declined(_)))) {
                attempt = next;
            }
        }
    }
    attempt
}

/// Proves a statement that takes in the goal.
pub(crate) struct Proving {
    technique: Technique,
    proofs: SharedProofs,
    plan: SmallPlan,
    attempt: Option<Attempted>,
    position: Position,
    budget: Budget,
}

struct Attempted {
    of: (ValueKind, Player, Vec<Bound>),
    prover: Result<Prover, Refusal>,
}

impl Proving {
    pub fn new(
        technique: Technique,
        proofs: &SharedProofs,
        plan: SmallPlan,
        budget: &Budget,
    ) -> Self {
        let position = Position { turn: Player::First, fields: Vec::new() };
        Self {
            technique,
            proofs: Rc::clone(proofs),
            plan,
            attempt: None,
            position,
            budget: budget.clone(),
        }
    }

    pub fn cover(
        &mut self,
        rules: &LoadedRules,
        kind: ValueKind,
        position: &Position,
    ) -> Attempt<Evaluation> {
        let known = |proofs: &SharedProofs| Some(proofs.borrow().covering(kind, position)?.1);
        if let Some(value) = known(&self.proofs) {
            return Ok(value);
        }
        let statement = self.technique.statement(position)?;
        let of = (kind, statement.turn, statement.bounds.clone());
        self.attempt.take_if(|attempt| attempt.of != of);
        let Attempted { prover, .. } = self.attempt.get_or_insert_with(|| {
            let prover =
                self.technique.prover((rules, &statement), (kind, None), self.plan, &self.budget);
            Attempted { of, prover: Ok(prover) }
        });
        let refusal = match prover.as_mut().map_err(|refusal| refusal.clone())?() {
            Ok(proved) => {
                self.proofs.borrow_mut().0.push(Rc::new(proved));
                Refusal::new("the proof leaves out this position")
            }
            Err(Stop::Declined(refusal)) => refusal,
            Err(limit) => return Err(limit),
        };
        *prover = Err(refusal.clone());
        known(&self.proofs).ok_or(refusal.into())
    }
}

impl Method<Subject> for Proving {
    fn advance(&mut self, game: &mut Subject, goal: &Goal) -> Result<Advance> {
        if size_of_val(goal.position) > LARGEST_POSITION {
            return Advance::of(Err(Stop::declined(TOO_LONG)));
        }
        let empty = Position { turn: Player::First, fields: Vec::new() };
        let mut position = std::mem::replace(&mut self.position, empty);
        game.interpreted.decode(goal.position, &mut position)?;
        let value = self.cover(game.rules(), goal.kind, &position);
        self.position = position;
        Advance::of(value)
    }

    fn known(&mut self, game: &mut Subject, goal: &Goal) -> Option<Evaluation> {
        self.proofs.borrow().of_goal(game, goal, &mut self.position)
    }
}
