//! The statement that a question makes: which positions a claim speaks of.

use std::ops::RangeInclusive;
use std::rc::Rc;

use winnable_core::{Attempt, Budget, Error, Player, Result, Stop};
use winnable_planner::{Planner, Proofs};
use winnable_proof::{Bound, Statement};
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Expression, Lifted, LoadedRules, Type};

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
    /// If what it lists are tuples, all the tuples, which a proof may take in instead.
    pub unlisted: Option<Domain>,
    filter: Option<Expression>,
    /// The constants that have a range.
    pub ranged: Vec<(String, RangeInclusive<i64>)>,
    /// The rules and the filter with those as fields, if there are any.
    lifted: Option<Attempt<(Lifted, Option<Expression>)>>,
}

/// A claim, and the rules that it was compiled into.
pub(super) struct Claim {
    rules: LoadedRules,
    expression: Expression,
    lifted: Option<Attempt<(LoadedRules, Expression)>>,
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
        let is_tuple = |name| matches!(reading.type_of(name), Type::Collection(..));
        let unlisted = match (reading.names, reading.settings()) {
            ([name], Ok([None])) if is_listed && is_tuple(name) => {
                domains(&reading, &rules, budget)?.pop()
            }
            _ => None,
        };
        let domains = (!is_listed).then(|| domains(&reading, &rules, budget)).transpose()?;
        let filter = question.filter.as_deref();
        let filter = filter.map(|text| compile(&mut rules, "--where", text, reading.names, budget));
        let filter = filter.transpose()?;
        let ranged = |(name, given): &(String, Setting)| match given {
            Setting::Range(range) => Some((name.clone(), range.clone())),
            Setting::Fixed(_) => None,
        };
        let ranged: Vec<_> = reading.constants.iter().filter_map(ranged).collect();
        let lifted = (!ranged.is_empty()).then(|| {
            let mut lifted =
                rules.lift(&Vec::from_iter(ranged.iter().map(|(name, _)| name.clone())))?;
            let filter = filter.as_ref().map(|filter| lifted.adopt(filter)).transpose()?;
            Ok((lifted, filter))
        });
        Ok(Self {
            reading,
            question,
            rules,
            columns: layout.columns,
            domains,
            unlisted,
            filter,
            ranged,
            lifted,
        })
    }

    /// Speaks of every position, whatever `positions()` lists.
    pub fn ignore_positions(&mut self, budget: &Budget) -> Result<()> {
        if self.domains.is_none() {
            self.domains = Some(domains(&self.reading, &self.rules, budget)?);
        }
        Ok(())
    }

    pub fn compile(&self, claim: &str, budget: &Budget) -> Result<Claim> {
        let mut rules = self.rules.clone();
        let expression = compile(&mut rules, CLAIM, claim, self.reading.names, budget)?;
        if expression.facts.contains(&Fact::Grundy) {
            rules.require_normal_play("a Grundy value")?;
        }
        let lifted = self.lifted.clone().map(|lifted| {
            let mut lifted = lifted?.0;
            let expression = compile(&mut lifted.rules, CLAIM, claim, self.reading.names, budget)?;
            let expression = lifted.adopt(&expression)?;
            Ok((lifted.rules, expression))
        });
        Ok(Claim { rules, expression, lifted })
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
        let (rules, filter, hint) = self.lifted(claim)?;
        let prove = |statement| {
            Planner::prove(&rules, &statement, goal, hint.as_ref(), budget).map(Rc::new)
        };
        self.statements(filter)?.into_iter().map(prove).collect::<Attempt<_>>().map(Proofs)
    }

    /// The rules, the filter and a claim, with a last field for each constant that has a range.
    fn lifted(
        &self,
        claim: Option<&Claim>,
    ) -> Attempt<(LoadedRules, Option<Expression>, Option<Expression>)> {
        let Some(lifted) = &self.lifted else {
            let rules = claim.map_or(&self.rules, |claim| &claim.rules);
            return Ok((
                rules.clone(),
                self.filter.clone(),
                claim.map(|claim| claim.expression.clone()),
            ));
        };
        let (rules, filter) = lifted.clone()?;
        Ok(match claim.and_then(|claim| claim.lifted.clone()).transpose()? {
            Some((rules, claim)) => (rules, filter, Some(claim)),
            None => (rules.rules, filter, None),
        })
    }

    /// The least row at which a claim is false, by the proofs of [`Scope::prove`].
    pub fn counterexample(
        &self,
        proofs: &Proofs,
        claim: &Claim,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        let (rules, expression) = claim
            .lifted
            .clone()
            .unwrap_or_else(|| Ok((claim.rules.clone(), claim.expression.clone())))?;
        let mut rows = Vec::new();
        for (proved, turn) in proofs.0.iter().zip(self.turns()) {
            let found = proved.proof.counterexample(&rules, &expression, budget)?;
            if let Some(row) = found.as_ref().filter(|row| !self.is_meant(row)) {
                let row = assignments(self.columns.iter().zip(row));
                return Err(Stop::declined(format!(
                    "the claim fails at {row}, which may not be meant"
                )));
            }
            rows.extend(found.map(|mut row| {
                row.resize(self.columns.len(), Datum::Int(turn as i64));
                row
            }));
        }
        Ok(rows.into_iter().min_by(|one, other| self.rank(one).cmp(&self.rank(other))))
    }

    /// A proof for tuples takes in more than `positions()` lists, or than the sorted ones.
    fn is_meant(&self, row: &[Datum]) -> bool {
        let holds = |(domain, value): (&Domain, _)| {
            domain.sequences().is_none_or(|all| all.contains(value))
        };
        self.domains.as_ref().is_some_and(|domains| domains.iter().zip(row).all(holds))
    }

    /// What a proof is to take in.
    fn stated(&self) -> Option<&[Domain]> {
        self.domains.as_deref().or(self.unlisted.as_ref().map(std::slice::from_ref))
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

    /// Rows are ordered by the sum of their fields and constants, and then in order.
    pub fn rank<'r>(&self, row: &'r [Datum]) -> (i128, &'r [Datum]) {
        (row.iter().take(self.reading.names.len() + self.ranged.len()).map(sum).sum(), row)
    }

    /// The statement in words, for one that can be proved.
    pub fn described(&self) -> String {
        let bound = |(name, domain): (&String, &Domain)| match domain {
            Domain::Ints { lowest, .. } => format!("{name} >= {lowest}"),
            Domain::Sequences(Sequences { items: Items::From(least), .. }) => {
                format!("{name} of 1 or more ints >= {least}")
            }
            fixed => fixed.described(name, 1),
        };
        let others = self.reading.constants_and_turn().map(|(name, given)| match given {
            Setting::Range(range) if name != "turn" => format!("{name} >= {}", range.start()),
            _ => assignments([(name, given)]),
        });
        self.with_filter(
            self.columns
                .iter()
                .zip(self.stated().into_iter().flatten())
                .map(bound)
                .chain(others)
                .collect(),
        )
    }

    /// Adds the constants, `turn` and the filter to what is said of the fields.
    pub fn with_the_rest(&self, fields: impl Iterator<Item = String>) -> String {
        let others = self.reading.constants_and_turn().map(|pair| assignments([pair]));
        self.with_filter(fields.chain(others).collect())
    }

    fn with_filter(&self, all: Vec<String>) -> String {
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

    fn statements(&self, filter: Option<Expression>) -> Attempt<Vec<Statement>> {
        let domains = self.stated().ok_or_else(|| {
            Stop::declined(
                "a proof needs ranges of ints, and these positions come from `positions()`",
            )
        })?;
        let bound = |(name, domain): (&String, &Domain)| {
            domain.bound().ok_or_else(|| {
                Stop::declined(format!(
                    "a proof needs ints, or a tuple of ints from 0 up, and `{name}` is neither"
                ))
            })
        };
        let mut bounds: Vec<_> =
            self.columns.iter().zip(domains).map(bound).collect::<Attempt<_>>()?;
        bounds.extend(self.ranged.iter().map(|(_, range)| Bound::AtLeast(*range.start())));
        let over_inputs = self.reading.uses_start;
        let statement =
            |turn| Statement { over_inputs, bounds: bounds.clone(), turn, filter: filter.clone() };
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
