//! The statement that a question makes: which positions a claim speaks of.

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Error, Player, Result, Stop};
use winnable_planner::{Planner, Proofs};
use winnable_proof::Statement;
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Expression, LoadedRules, Type};

use super::domain::Domain;
use super::probe::refine;
use super::sequences::{Items, Sequences};
use crate::Question;
use crate::question::{Reading, Setting, assignments};
use crate::table::{Region, compile, kind_to_prove};

pub(super) const CLAIM: &str = "--claim";
/// What a statement speaks of when `start` takes no inputs.
pub(super) const ONLY_POSITION: &str = "the opening position";

pub(super) struct Scope<'a> {
    pub reading: Reading<'a>,
    pub question: &'a Question,
    /// Loaded with the first value of each constant that has a range.
    pub rules: LoadedRules,
    /// The names in a row: the fields or inputs, then any constants and `turn` that have a range.
    pub columns: Vec<String>,
    /// One for each field or input, or `None` if `positions()` lists them.
    pub domains: Option<Vec<Domain>>,
    filter: Option<Expression>,
}

/// A claim, and the rules that it was compiled into.
pub(super) struct Claim {
    rules: LoadedRules,
    expression: Expression,
}

impl<'a> Scope<'a> {
    pub fn new(
        rules: &'a crate::Rules,
        question: &'a Question,
        budget: &'a Budget,
    ) -> Result<Self> {
        let region = Region::new(rules, question, budget)?;
        let mut rules =
            region.reading.parsed.load(&region.constants(&region.layout.first), budget)?;
        let Region { reading, layout, .. } = region;
        if question.grundy {
            rules.require_normal_play("a Grundy value")?;
        }
        let is_listed = layout.listed && rules.positions.is_some();
        let domains = (!is_listed).then(|| domains(&reading, &rules, budget)).transpose()?;
        let filter = question.filter.as_deref();
        let filter = filter.map(|text| compile(&mut rules, "--where", text, reading.names, budget));
        let filter = filter.transpose()?;
        Ok(Self { reading, question, rules, columns: layout.columns, domains, filter })
    }

    pub fn compile(&self, claim: &str, budget: &Budget) -> Result<Claim> {
        let mut rules = self.rules.clone();
        let expression = compile(&mut rules, CLAIM, claim, self.reading.names, budget)?;
        if expression.facts.contains(&Fact::Grundy) {
            rules.require_normal_play("a Grundy value")?;
        }
        Ok(Claim { rules, expression })
    }

    /// Keeps each string to the letters that the rules name, if they name several. Says whether
    /// that changed anything.
    pub fn drop_unnamed_letters(&mut self) -> bool {
        let mut changed = false;
        for (domain, name) in self.domains.iter_mut().flatten().zip(self.reading.names) {
            if let Domain::Sequences(Sequences { items: Items::Letters(letters), .. }) = domain
                && let Type::Str(text) = self.reading.type_of(name)
                && (2..letters.len()).contains(&text.alphabet.len())
            {
                (*letters, changed) = (text.alphabet.clone(), true);
            }
        }
        changed
    }

    /// The columns that are not fixed.
    pub fn varying(&self) -> Vec<usize> {
        let settings = self.reading.settings().unwrap_or_default();
        let is_fixed =
            |column: usize| matches!(settings.get(column), Some(Some(Setting::Fixed(_))));
        (0..self.columns.len()).filter(|&column| !is_fixed(column)).collect()
    }

    /// A proof for each player that may be the one to move.
    pub fn prove(&self, claim: Option<&Claim>, budget: &Budget) -> Attempt<Proofs> {
        let hint = claim.map(|claim| &claim.expression);
        let goal = kind_to_prove(self.question.grundy, hint.into_iter().chain(&self.filter));
        let rules = claim.map_or(&self.rules, |claim| &claim.rules);
        let prove = |statement| Planner::prove(rules, &statement, goal, hint, budget).map(Rc::new);
        self.statements()?.into_iter().map(prove).collect::<Attempt<_>>().map(Proofs)
    }

    /// The least row at which a claim is false, by the proofs of [`Scope::prove`].
    pub fn counterexample(
        &self,
        proofs: &Proofs,
        claim: &Claim,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        let mut rows = Vec::new();
        for (proved, turn) in proofs.0.iter().zip(self.turns()) {
            let found = proved.proof.counterexample(&claim.rules, &claim.expression, budget)?;
            rows.extend(found.map(|mut row| {
                row.resize(self.columns.len(), Datum::Int(turn as i64));
                row
            }));
        }
        Ok(rows.into_iter().min_by(|one, other| self.rank(one).cmp(&self.rank(other))))
    }

    /// Fails if the proofs show that the filter keeps no position, as then any claim would hold.
    pub fn require_a_position(&self, proofs: &Proofs, budget: &Budget) -> Result<()> {
        if self.filter.is_some()
            && self.counterexample(proofs, &self.compile("False", budget)?, budget) == Ok(None)
        {
            let error = Error::input(format!("there is no position with {}", self.described()));
            return Err(error.with_help(
                "a field with no range starts at 0: give a lower end, or mend --where",
            ));
        }
        Ok(())
    }

    /// A predefined name as a claim must write it here.
    pub fn spelling(&self, name: &str) -> String {
        let is_hidden =
            self.rules.hides(name) || self.reading.names.iter().any(|field| field == name);
        if is_hidden { format!("winnable.{name}") } else { name.to_owned() }
    }

    /// Rows are ordered by the sum of their fields, and then in order.
    pub fn rank<'r>(&self, row: &'r [Datum]) -> (i128, &'r [Datum]) {
        (row[..self.reading.names.len()].iter().map(sum).sum(), row)
    }

    /// The statement in words, for one that can be proved.
    pub fn described(&self) -> String {
        let bound = |(name, domain): (&String, &Domain)| match domain {
            Domain::Ints { lowest, .. } => format!("{name} >= {lowest}"),
            fixed => fixed.described(name, 1),
        };
        self.with_the_rest(self.columns.iter().zip(self.domains.iter().flatten()).map(bound))
    }

    /// Adds the constants, `turn` and the filter to what is said of the fields.
    pub fn with_the_rest(&self, fields: impl Iterator<Item = String>) -> String {
        let others = self.reading.constants_and_turn().map(|pair| assignments([pair]));
        let all: Vec<_> = fields.chain(others).collect();
        let filter = self.question.filter.iter().map(|filter| format!(" where {}", filter.trim()));
        let all = if all.is_empty() { ONLY_POSITION.into() } else { all.join(", ") };
        all + &filter.collect::<String>()
    }

    fn turns(&self) -> Vec<Player> {
        let is_asked = |turn: &Player| match &self.reading.turn {
            Some(Setting::Range(range)) => range.contains(&(*turn as i64)),
            _ => self.reading.mover() == Ok(*turn),
        };
        [Player::First, Player::Second].into_iter().filter(is_asked).collect()
    }

    fn statements(&self) -> Attempt<Vec<Statement>> {
        let mut constants = self.reading.constants.iter();
        if let Some((name, _)) = constants.find(|(_, given)| matches!(given, Setting::Range(_))) {
            return Err(Stop::declined(format!(
                "a proof needs one value for the constant `{name}`"
            )));
        }
        let domains = self.domains.as_ref().ok_or_else(|| {
            Stop::declined(
                "a proof needs ranges of ints, and these positions come from `positions()`",
            )
        })?;
        let bound = |(name, domain): (&String, &Domain)| {
            domain.bound().ok_or_else(|| {
                Stop::declined(format!("a proof needs ints, and `{name}` is a sequence"))
            })
        };
        let bounds: Vec<_> = self.columns.iter().zip(domains).map(bound).collect::<Attempt<_>>()?;
        let over_inputs = self.reading.uses_start;
        let statement = |turn| Statement {
            over_inputs,
            bounds: bounds.clone(),
            turn,
            filter: self.filter.clone(),
        };
        Ok(self.turns().into_iter().map(statement).collect())
    }
}

fn domains(reading: &Reading, rules: &LoadedRules, budget: &Budget) -> Result<Vec<Domain>> {
    let given = reading.names.iter().zip(reading.settings()?);
    let mut domains: Vec<_> =
        given.map(|(name, given)| Domain::new(name, given.as_ref(), reading)).collect();
    refine(&mut domains, rules, reading.uses_start, budget)?;
    Ok(domains)
}

/// For each name of a question, the tuples or strings that the rules mean, if it is one of those
/// and was given no value.
pub fn sequences_of(
    reading: &Reading,
    rules: &LoadedRules,
    budget: &Budget,
) -> Result<Vec<Option<Sequences>>> {
    Ok(domains(reading, rules, budget)?.iter().map(|domain| domain.sequences().cloned()).collect())
}

/// An int, the sum of a tuple or the length of a string.
fn sum(value: &Datum) -> i128 {
    match value {
        Datum::Tuple(items) => items.iter().map(sum).sum(),
        Datum::Str(text) => text.chars().count() as i128,
        other => other.as_int().unwrap_or(0).into(),
    }
}
