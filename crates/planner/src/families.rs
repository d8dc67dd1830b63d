//! Proofs for every value of some constants, shared by the planners of each choice of them.

use std::cell::RefCell;
use std::rc::Rc;

use winnable_core::{
    Advance, Attempt, Budget, Evaluation, Goal, Method, Player, Refusal, Result, Stop, ValueKind,
};
use winnable_proof::Bound;
use winnable_rules::{Datum, Kind, LoadedRules, Machine, ParsedRules, Position};

use crate::conditions::{Conditions, Rung, SMALL, are_ints};
use crate::proofs::{Proofs, Proved, SharedProofs};
use crate::proving::{Prover, SmallPlan};
use crate::subject::Subject;
use crate::with_constants::WithConstants;

/// Each takes a track of every automaton.
const MOST_CONSTANTS: usize = 4;
const MOST_FAMILIES: usize = 16;
/// About what it costs to load the rules and to start on a question.
const STEPS_FOR_A_CHOICE: u64 = 1 << 15;
/// Many choices of constants must have taken this many steps, before one proof is tried for all.
const FIRST_ALLOWANCE: u64 = 1 << 24;
const PROVERS_HAD_A_TURN: u64 = 1 << 20;

/// Cloning shares them.
#[derive(Clone, Default)]
pub struct Families(Rc<RefCell<Shared>>);

#[derive(Default)]
struct Shared {
    all: Vec<Family>,
    /// How many planners have asked, and the steps that had been taken when the first did.
    planners: u64,
    first_step: u64,
    /// The steps that have gone into proofs ahead of any search, and the last allowance for that.
    spent: u64,
    allowance: u64,
    /// How many planners in a row have worked for long on their first position, and used no proof.
    searched: u64,
}

/// The games that differ only in some int constants.
struct Family {
    example: LoadedRules,
    names: Vec<String>,
    /// With the constants as its last fields.
    lifted: Attempt<LoadedRules>,
    proofs: Proofs,
    attempts: Vec<Attempted>,
    /// Runs the lifted `start`.
    machine: Option<Machine>,
}

struct Attempted {
    of: (ValueKind, Player, Rung),
    prover: Result<Prover, Refusal>,
}

/// The constants that a proof is to leave open.
fn open_constants(rules: &LoadedRules) -> Vec<(String, i64)> {
    let mut all = rules.int_constants();
    all.retain(|it| (it.is_given || it.value.unsigned_abs() > SMALL) && rules.depends_on(&it.name));
    if all.len() > MOST_CONSTANTS {
        all.retain(|it| it.value.unsigned_abs() > SMALL);
    }
    all.into_iter().map(|it| (it.name, it.value)).collect()
}

/// The values of the open constants, if the rules are over ints and it is worth leaving them open:
/// one is large, or a field serves as one.
pub(crate) fn large_constants(rules: &LoadedRules) -> Option<Vec<i64>> {
    let parsed = &rules.parsed;
    if rules.form.scoring || parsed.fields.iter().any(|field| parsed.kind(field) != Kind::Unknown) {
        return None;
    }
    let values: Vec<_> = open_constants(rules).into_iter().map(|it| it.1).collect();
    (values.iter().any(|it| it.unsigned_abs() > SMALL) || !rules.kept_fields().is_empty())
        .then_some(values)
}

/// The constants, and the fields that serve as such, are ordered as in the file if that is needed.
pub(crate) fn prove_for_constants(
    rules: &LoadedRules,
    names: &[String],
    (kind, turn): (ValueKind, Player),
    plan: SmallPlan,
    budget: &Budget,
) -> Attempt<(LoadedRules, Rc<Proved>)> {
    let mut family = Family::new(rules, names.to_vec());
    let (lifted, kept) = (family.lifted.clone()?, rules.kept_fields());
    let field = |(index, name): (usize, &String)| match rules.parsed.kind(name) {
        Kind::Unknown => {
            Datum::Int(if kept.contains(&index) { SMALL as i64 + index as i64 } else { 0 })
        }
        _ => Datum::None,
    };
    let constants = family.constants(rules).expect("they were lifted").into_iter();
    let constants =
        constants.map(|it| Datum::Int(it.as_int().unwrap_or(0).saturating_add(SMALL as i64)));
    let example = Position {
        turn,
        fields: rules.parsed.fields.iter().enumerate().map(field).chain(constants).collect(),
    };
    family.prove(
        kind,
        &example,
        Conditions::new(&lifted, &example)?.rungs(true, false),
        plan,
        budget,
    )
}

impl Shared {
    fn family_of(&mut self, rules: &LoadedRules) -> &mut Family {
        let known = self.all.iter().position(|it| it.example.differs_only_in(rules, &it.names));
        let index = known.unwrap_or_else(|| {
            if self.all.len() == MOST_FAMILIES {
                self.all.remove(0);
            }
            self.all.push(Family::new(
                rules,
                open_constants(rules).into_iter().map(|it| it.0).collect(),
            ));
            self.all.len() - 1
        });
        &mut self.all[index]
    }
}

impl Families {
    /// Gives a planner the proofs that take in its first position. If many planners have had to
    /// work alone, it first looks for such a proof, for as long as they took.
    pub(crate) fn consult(
        &self,
        (rules, proofs): (&LoadedRules, &SharedProofs),
        (kind, position): (ValueKind, &Position),
        plan: SmallPlan,
        budget: &Budget,
    ) -> Result<()> {
        if !are_ints(&position.fields) {
            return Ok(());
        }
        let shared = &mut *self.0.borrow_mut();
        if shared.planners == 0 {
            shared.first_step = budget.steps();
        }
        shared.planners += 1;
        let worked = (budget.steps() - shared.first_step).saturating_sub(shared.spent)
            + STEPS_FOR_A_CHOICE * shared.planners;
        let is_due = shared.planners > 2 && worked >= FIRST_ALLOWANCE.max(2 * shared.allowance);
        if !is_due && shared.all.iter().all(|family| family.proofs.0.is_empty()) {
            return Ok(());
        }
        let is_first = shared.allowance == 0;
        let (before, family) = (budget.steps(), shared.family_of(rules));
        if family.names.is_empty()
            || family.share(rules, kind, position, proofs).is_some()
            || !is_due
        {
            return Ok(());
        }
        let steps = if is_first { 4 * worked } else { worked / 4 };
        let proved = budget
            .attempt_within(steps, || family.cover((rules, proofs), kind, position, plan, budget));
        shared.spent += budget.steps() - before;
        match proved {
            Err(Stop::Limit(limit)) => return Err(limit),
            Ok(Some(_)) => {}
            _ => shared.allowance = worked,
        }
        Ok(())
    }

    /// Notes how a planner's first position was solved, and in how many steps.
    pub(crate) fn note_answer(&self, is_proved: bool, steps: u64) {
        let searched = &mut self.0.borrow_mut().searched;
        *searched = if is_proved { 0 } else { *searched + u64::from(steps >= PROVERS_HAD_A_TURN) };
    }

    /// Whether the provers have lately lost to search under other constants. Now and then they get
    /// another chance.
    pub(crate) fn does_search_suffice(&self) -> bool {
        let shared = self.0.borrow();
        shared.searched >= 2 && !shared.planners.is_multiple_of(16)
    }

    /// Whether a game derived from the rules, such as that of one item, has a proof.
    pub(crate) fn have_derived_proof(&self) -> bool {
        self.0.borrow().all.iter().any(|it| !it.proofs.0.is_empty() && !it.example.is_as_loaded())
    }

    /// A value that is proved already, without loading the rules. `values` are the inputs of
    /// `start` if there is one, and else the fields.
    pub fn known(
        &self,
        (parsed, constants): (&ParsedRules, &[(String, Datum)]),
        kind: ValueKind,
        (turn, values): (Player, &[Datum]),
    ) -> Option<Evaluation> {
        self.0.borrow_mut().all.iter_mut().find_map(
            |Family { example, names, proofs, machine, .. }| {
                proofs.0.first()?;
                let expected =
                    example.parsed.inputs.as_ref().unwrap_or(&example.parsed.fields).len();
                if values.len() != expected
                    || !example.is_as_loaded()
                    || !example.is_loaded_like(parsed, constants, names)
                {
                    return None;
                }
                let mut fields = values.to_vec();
                for name in &*names {
                    let given =
                        constants.iter().rfind(|(given, _)| given == name).map(|it| it.1.clone());
                    fields.push(
                        given.or_else(|| Some(Datum::Int(example.int_constant(name)?.value)))?,
                    );
                }
                if example.start.is_some() {
                    fields = machine.as_mut()?.start(&fields).ok()?;
                }
                Some(proofs.covering(kind, &Position { turn, fields })?.1)
            },
        )
    }
}

impl Family {
    fn new(rules: &LoadedRules, names: Vec<String>) -> Self {
        let lifted = match names.len() {
            0 => Ok(rules.clone()),
            1..=MOST_CONSTANTS => rules.lift(&names).map(|lifted| lifted.rules),
            _ => Err(Stop::declined(format!(
                "a proof can leave at most {MOST_CONSTANTS} constants open"
            ))),
        };
        Self {
            example: rules.clone(),
            names,
            lifted,
            proofs: Proofs::default(),
            attempts: Vec::new(),
            machine: None,
        }
    }

    fn constants(&self, rules: &LoadedRules) -> Option<Vec<Datum>> {
        self.names.iter().map(|name| Some(Datum::Int(rules.int_constant(name)?.value))).collect()
    }

    /// Adds the proof that takes in a position to those of its own rules.
    fn share(
        &self,
        rules: &LoadedRules,
        kind: ValueKind,
        position: &Position,
        own: &SharedProofs,
    ) -> Option<Evaluation> {
        self.proofs.0.first()?;
        let constants = self.constants(rules)?;
        let lifted =
            Position { turn: position.turn, fields: [&position.fields[..], &constants].concat() };
        let (proved, value) = self.proofs.covering(kind, &lifted)?;
        let method = match self.names.is_empty() {
            true => proved.method.clone(),
            false => format!("{}, for every {}", proved.method, self.names.join(" and ")),
        };
        let proof = WithConstants {
            proved: Rc::clone(proved),
            lifted: self.lifted.clone().ok()?,
            constants,
        };
        own.borrow_mut().0.push(Rc::new(Proved {
            proof: Box::new(proof),
            method,
            repetition: None,
        }));
        Some(value)
    }

    fn cover(
        &mut self,
        (rules, own): (&LoadedRules, &SharedProofs),
        kind: ValueKind,
        position: &Position,
        plan: SmallPlan,
        budget: &Budget,
    ) -> Attempt<Evaluation> {
        let outside = || Stop::declined("the proof leaves out this position");
        let fields = [position.fields.clone(), self.constants(rules).ok_or_else(outside)?].concat();
        let lifted = Position { turn: position.turn, fields };
        let conditions = Conditions::new(self.lifted.as_ref().map_err(Stop::clone)?, &lifted)?;
        self.prove(kind, &lifted, conditions.rungs(!self.names.is_empty(), true), plan, budget)?;
        self.share(rules, kind, position, own).ok_or_else(outside)
    }

    /// A proof that takes in a lifted position, from the first rung that gives one. After a pause,
    /// the same call goes on.
    fn prove(
        &mut self,
        kind: ValueKind,
        position: &Position,
        rungs: Vec<Rung>,
        plan: SmallPlan,
        budget: &Budget,
    ) -> Attempt<(LoadedRules, Rc<Proved>)> {
        let (rules, mut first_refusal) = (self.lifted.clone()?, None);
        for rung in rungs {
            if self.proofs.covering(kind, position).is_some() {
                break;
            }
            let of = (kind, position.turn, rung);
            if self.attempts.iter().all(|attempt| attempt.of != of) {
                // Those with a fixed constant could pile up without end.
                let is_kept = |rung: &Rung| {
                    !rung.bounds.iter().any(|it| matches!(it, Bound::Exactly(Datum::Int(_))))
                };
                self.attempts.retain(|attempt| attempt.prover.is_err() || is_kept(&attempt.of.2));
                let prover = Ok(of.2.prover(&rules, (kind, position.turn), plan, budget)?);
                self.attempts.push(Attempted { of: of.clone(), prover });
            }
            let attempt =
                self.attempts.iter_mut().find(|attempt| attempt.of == of).expect("it is there now");
            let refusal = match attempt
                .prover
                .as_mut()
                .map_err(|it| it.clone().into())
                .and_then(|prover| prover())
            {
                Ok(proved) => {
                    self.proofs.0.push(Rc::new(proved));
                    self.machine = rules.start.map(|_| Machine::new(&rules, budget)).transpose()?;
                    Refusal::new("the proof leaves out this position")
                }
                Err(Stop::Declined(refusal)) => refusal,
                Err(limit) => return Err(limit),
            };
            attempt.prover = Err(refusal.clone());
            first_refusal.get_or_insert(refusal);
        }
        match self.proofs.covering(kind, position) {
            Some((proved, _)) => Ok((rules, Rc::clone(proved))),
            None => Err(first_refusal.expect("there is a rung").into()),
        }
    }
}

/// Proves the goal's game for every value of its constants and of its unchanging fields.
pub(crate) struct FamilyProving {
    pub families: Families,
    pub proofs: SharedProofs,
    pub plan: SmallPlan,
    pub budget: Budget,
}

impl FamilyProving {
    pub fn cover(
        &self,
        rules: &LoadedRules,
        kind: ValueKind,
        position: &Position,
    ) -> Attempt<Evaluation> {
        if let Some((_, value)) = self.proofs.borrow().covering(kind, position) {
            return Ok(value);
        }
        let mut shared = self.families.0.borrow_mut();
        shared.family_of(rules).cover(
            (rules, &self.proofs),
            kind,
            position,
            self.plan,
            &self.budget,
        )
    }
}

impl Method<Subject> for FamilyProving {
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
