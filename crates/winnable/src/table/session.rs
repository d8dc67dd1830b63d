//! The rules loaded with one choice of constants, and what has been solved under them.

use std::ops::RangeInclusive;
use std::rc::Rc;

use winnable_core::text::normalize;
use winnable_core::{Budget, Error, Player, Result, Source};
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Evaluated, Expression, Facts, Machine, Position, Rules, Solver};

use super::region::Region;
use crate::oracle::{Oracle, is_huge};
use crate::proofs::{Proofs, goal};
use crate::solve::Answer;

pub(crate) struct Session {
    pub rules: Rules,
    pub solver: Solver,
    pub filter: Option<Expression>,
    pub term: Option<Expression>,
    current: Current,
}

/// The selected row. Its position and facts are worked out only when something needs them.
struct Current {
    machine: Machine,
    uses_start: bool,
    names: usize,
    position: Position,
    located: bool,
    facts: Facts,
    proofs: Rc<Proofs>,
    /// For each turn, the box of positions that the solver has not been told to expect yet.
    unannounced: [Option<Vec<RangeInclusive<i64>>>; 2],
}

impl Session {
    /// A generous guess at what one holds beyond its tables.
    pub const BYTES: u64 = 256 << 10;

    pub fn open(region: &Region, row: &[Datum]) -> Result<Self> {
        let Region { reading, question, budget, .. } = region;
        let mut rules = reading.outline.load(&region.constants(row), budget)?;
        if region.layout.listed && region.listing.is_none() && rules.positions.is_none() {
            return Err(region.no_range());
        }
        if question.grundy {
            rules.require_normal_play("a Grundy value")?;
        }
        let mut compile = |(flag, text)| compile(&mut rules, flag, text, reading.names, budget);
        let filter =
            question.filter.as_deref().map(|text| compile(("--where", text))).transpose()?;
        let term = region.term.map(compile).transpose()?;
        let current = Current {
            machine: Machine::new(&rules, budget)?,
            uses_start: reading.uses_start,
            names: reading.names.len(),
            position: Position { turn: region.mover(row), fields: Vec::new() },
            located: false,
            facts: Facts::default(),
            proofs: region.proofs.clone().unwrap_or_default(),
            unannounced: [region.int_ranges(), region.int_ranges()],
        };
        let solver = Solver::new(&rules, question.backend.internal(), budget)?;
        let mut session = Self { rules, solver, filter, term, current };
        if region.proofs.is_none() {
            session.look_for_proof(region, row)?;
        }
        Ok(session)
    }

    pub fn turn(&self) -> Player {
        self.current.position.turn
    }

    pub fn set_turn(&mut self, turn: Player) {
        self.current.position.turn = turn;
    }

    pub fn has_proof(&self) -> bool {
        !self.current.proofs.0.is_empty()
    }

    pub fn work(&self) -> u64 {
        self.solver.report().positions
    }

    pub fn start(&mut self, inputs: &[Datum]) -> Result<Vec<Datum>> {
        self.current.machine.start(inputs)
    }

    /// Adds where play from the selected row was heading to a limit's error.
    pub fn traced(&self, error: Error) -> Error {
        let position = std::slice::from_ref(&self.current.position);
        crate::runaway::traced(error, &self.rules, position)
    }

    /// Moves on to a row, and says whether the filter keeps it.
    pub fn select(&mut self, row: &[Datum]) -> Result<bool> {
        (self.current.located, self.current.facts) = (false, Facts::default());
        match &self.filter {
            Some(filter) => Ok(self.current.evaluate(filter, row, &mut self.solver)?.is_truthy()),
            None => Ok(true),
        }
    }

    /// What the selected row adds to the total: its term, or 1 in a count.
    pub fn term(&mut self, row: &[Datum]) -> Result<i64> {
        let Some(term) = &self.term else { return Ok(1) };
        let value = self.current.evaluate(term, row, &mut self.solver)?;
        value.as_int().ok_or_else(|| Error::input(format!("--sum adds ints, but got {value}")))
    }

    /// Whether the term is true of the selected row.
    pub fn holds(&mut self, row: &[Datum]) -> Result<bool> {
        let Some(term) = &self.term else { return Ok(true) };
        Ok(self.current.evaluate(term, row, &mut self.solver)?.is_truthy())
    }

    /// Adds a fact about the selected row to [`Session::facts`].
    pub fn learn(&mut self, row: &[Datum], fact: Fact) -> Result<()> {
        self.current.learn(row, fact, &mut self.solver)
    }

    /// What has been worked out about the selected row.
    pub fn facts(&self) -> Facts {
        self.current.facts
    }

    pub fn answer(&mut self, region: &Region, row: &[Datum]) -> Result<Answer> {
        self.current.locate(row)?;
        let grundy = region.question.grundy;
        if let Some(proved) = self.current.proved(grundy).and_then(|f| Answer::of(f, grundy)) {
            return Ok(proved);
        }
        let position = std::slice::from_ref(self.current.announce(&mut self.solver));
        Answer::find(&mut self.solver, &self.rules, position, region.question, region.budget)
    }

    /// Finds a proof for the rows if the first is too large to search.
    fn look_for_proof(&mut self, region: &Region, row: &[Datum]) -> Result<()> {
        let Region { question, budget, layout, .. } = region;
        let is_plain = !layout.listed && !question.moves && !question.plies;
        if !is_plain || self.current.locate(row).is_err() || !is_huge(&self.current.position) {
            return Ok(());
        }
        let goal = goal(question.grundy, self.filter.iter().chain(&self.term));
        let oracle = Oracle::new(&self.rules, question.backend.internal(), budget)?;
        if let Some(proofs) = oracle.into_proofs_of(&self.current.position, goal, budget) {
            self.current.proofs = Rc::new(proofs);
        }
        Ok(())
    }
}

/// Adds the expression given with a flag to the rules, as it was typed or else with plain signs.
pub(crate) fn compile(
    rules: &mut Rules,
    flag: &str,
    text: &str,
    names: &[String],
    budget: &Budget,
) -> Result<Expression> {
    let mut attempt = |text: &str| rules.compile(Source::new(flag, text), names, budget);
    attempt(text.trim()).or_else(|error| match text.is_ascii() {
        true => Err(error),
        false => attempt(normalize(text).trim()),
    })
}

impl Current {
    fn locate(&mut self, row: &[Datum]) -> Result<()> {
        if !self.located {
            let values = &row[..self.names];
            if self.uses_start {
                self.position.fields = self.machine.start(values)?;
            } else {
                values.clone_into(&mut self.position.fields);
            }
            self.located = true;
        }
        Ok(())
    }

    /// The located position, for a solver that is about to be asked.
    fn announce(&mut self, solver: &mut Solver) -> &Position {
        let turn = self.position.turn;
        if let Some(ranges) = self.unannounced[turn as usize].take() {
            solver.expect_region(&ranges);
        }
        &self.position
    }

    fn proved(&self, grundy: bool) -> Option<Facts> {
        Some(self.proofs.covering(&self.position, goal(grundy, []))?.1)
    }

    fn learn(&mut self, row: &[Datum], fact: Fact, solver: &mut Solver) -> Result<()> {
        self.locate(row)?;
        match (fact, self.proved(fact == Fact::Grundy)) {
            (Fact::Score | Fact::Plies, _) | (_, None) => {
                let position = self.announce(solver);
                match fact {
                    Fact::Grundy => self.facts.grundy = Some(solver.grundy(position)?),
                    Fact::Score => self.facts.score = Some(solver.score(position)?),
                    Fact::Plies => self.facts.plies = Some(solver.plies(position)?),
                    _ => self.facts.outcome = Some(solver.outcome(position)?),
                }
            }
            (Fact::Grundy, Some(proved)) => self.facts.grundy = proved.grundy,
            (_, Some(proved)) => self.facts.outcome = proved.outcome,
        }
        Ok(())
    }

    fn evaluate(&mut self, code: &Expression, row: &[Datum], solver: &mut Solver) -> Result<Datum> {
        loop {
            let (values, turn) = (&row[..self.names], self.position.turn);
            match code.evaluate(&mut self.machine, turn, values, self.facts)? {
                Evaluated::Value(value) => return Ok(value),
                Evaluated::Needs(fact) => self.learn(row, fact, solver)?,
            }
        }
    }
}
