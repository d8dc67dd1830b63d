//! Answers the calls of `wins` and its kin that a script makes.

use std::collections::HashSet;

use winnable_core::{Budget, Error, ErrorKind, Outcome, Player, Result, Score, ValueKind};
use winnable_rules::ir::Asked;
use winnable_rules::{Constants, Datum, Float, Machine, Oracle, ParsedRules, Position, Step};

use crate::{Backend, Planner, Pool, Proofs, Report};

/// What has been solved is kept from one question to the next, and from one script to the next.
pub struct Queries {
    pool: Pool<Asking>,
    asked: u64,
    budget: Budget,
}

struct Asking {
    planner: Planner,
    /// Runs `start`, if there is one.
    machine: Option<Machine>,
    sum: Vec<Position>,
}

impl Queries {
    pub fn new(parsed: &ParsedRules, backend: Backend, budget: &Budget) -> Self {
        Self {
            pool: Pool::new(parsed, backend, Proofs::default(), budget),
            asked: 0,
            budget: budget.clone(),
        }
    }

    /// How many questions have been asked, and how many times the rules were loaded for them.
    pub fn counts(&self) -> (u64, u64) {
        (self.asked, self.pool.opened())
    }

    /// Of the planner that was asked last.
    pub fn report(&self) -> Option<Report> {
        self.pool.latest().map(|(_, asking)| asking.planner.report())
    }

    /// Looks for a proof that takes in the position that was asked last, if it is made of ints and
    /// the constants have never changed.
    pub fn prove_around(&mut self) -> Result<()> {
        let is_steady = self.pool.opened() == 1;
        match self.pool.latest_mut() {
            Some(Asking { planner, sum, .. })
                if is_steady
                    && let [position] = &sum[..]
                    && position.fields.iter().all(|field| field.as_int().is_some()) =>
            {
                planner.prove_around(ValueKind::Outcome, position)
            }
            _ => Ok(()),
        }
    }

    /// The fields before and after a winning move, if the position that was asked last has one.
    pub fn winning_move(&mut self) -> Result<Option<[Vec<Datum>; 2]>> {
        let Some(Asking { planner, sum, .. }) = self.pool.latest_mut() else { return Ok(None) };
        let [position] = &sum[..] else { return Ok(None) };
        if planner.evaluate(ValueKind::Outcome, position)?.outcome != Outcome::Win {
            return Ok(None);
        }
        let step = planner.best_move(std::slice::from_ref(position))?;
        let after =
            step.into_iter().flat_map(|step| step.choice.parts).map(|part| part.fields).max();
        Ok(after.map(|after| [position.fields.clone(), after]))
    }

    fn answer(
        &mut self,
        asked: Asked,
        constants: &Constants,
        turn: Player,
        values: &[Datum],
    ) -> Result<Datum> {
        let known =
            |kind| self.pool.families.known((&self.pool.parsed, constants), kind, (turn, values));
        let is =
            |outcome| known(ValueKind::Outcome).map(|value| Datum::Bool(value.outcome == outcome));
        let known = match asked {
            Asked::Wins => is(Outcome::Win),
            Asked::Loses => is(Outcome::Loss),
            Asked::Draws => is(Outcome::Draw),
            Asked::Grundy => known(ValueKind::Grundy)
                .and_then(|value| Some(Datum::Int(value.grundy?.try_into().ok()?))),
            Asked::Score | Asked::WinningMoves => None,
        };
        if let Some(known) = known {
            return Ok(known);
        }
        let asking = self.pool.get(
            constants,
            |rules| rules.start.map(|_| Machine::new(rules, &self.budget)).transpose(),
            |planner, machine| {
                Ok(Asking { planner, machine, sum: vec![Position { turn, fields: Vec::new() }] })
            },
        )?;
        asking.locate(turn, values)?;
        asking.answer(asked)
    }
}

impl Oracle for Queries {
    fn choose(&mut self, constants: Constants) -> Constants {
        self.pool.choose(constants)
    }

    fn ask(
        &mut self,
        asked: Asked,
        constants: &Constants,
        turn: Player,
        values: &[Datum],
    ) -> Result<Datum> {
        let answer = match self.answer(asked, constants, turn, values) {
            Err(limit) if limit.kind() == ErrorKind::MemoryLimit && self.pool.kept() > 1 => {
                self.pool.clear();
                self.answer(asked, constants, turn, values)
            }
            answer => answer,
        };
        self.asked += u64::from(answer.is_ok());
        answer
    }
}

impl Asking {
    fn locate(&mut self, turn: Player, values: &[Datum]) -> Result<()> {
        let parsed = &self.planner.rules().parsed;
        let names =
            parsed.inputs.as_ref().filter(|_| self.machine.is_some()).unwrap_or(&parsed.fields);
        if names.len() != values.len() {
            let names = names.join(", ");
            return Err(Error::input(format!(
                "with these constants, a position is given by {names}"
            )));
        }
        match &mut self.machine {
            Some(machine) => self.sum = Position::opening(machine, turn, values)?,
            None => {
                self.sum[0].turn = turn;
                values.clone_into(&mut self.sum[0].fields);
            }
        }
        Ok(())
    }

    fn answer(&mut self, asked: Asked) -> Result<Datum> {
        let (planner, sum) = (&mut self.planner, &self.sum[..]);
        let mut is = |outcome| {
            Ok(Datum::Bool(planner.evaluate_sum(ValueKind::Outcome, sum)?.outcome == outcome))
        };
        match asked {
            Asked::Wins => is(Outcome::Win),
            Asked::Loses => is(Outcome::Loss),
            Asked::Draws => is(Outcome::Draw),
            Asked::Grundy => {
                let grundy = planner.evaluate_sum(ValueKind::Grundy, sum)?.grundy;
                Ok(Datum::Int(grundy.expect("that is what was asked") as i64))
            }
            Asked::Score => Ok(
                match planner
                    .evaluate_sum(ValueKind::Score, sum)?
                    .score
                    .expect("that is what was asked")
                {
                    Score::Points(points) => Datum::Int(points),
                    endless if endless.outcome() == Outcome::Win => {
                        Datum::Float(Float(f64::INFINITY))
                    }
                    _ => Datum::Float(Float(f64::NEG_INFINITY)),
                },
            ),
            Asked::WinningMoves => {
                let (moves, mut seen) = (planner.winning_moves(sum)?.into_iter(), HashSet::new());
                Ok(Datum::List(
                    moves.map(shown).filter(|it| seen.insert(it.clone())).map(|it| it.0).collect(),
                ))
            }
        }
    }
}

/// A move's label, or else where it leads; and where it leads. A `split` leads to a tuple of parts.
fn shown(Step { choice, .. }: Step) -> (Datum, Datum) {
    let packed =
        |mut all: Vec<Datum>| if all.len() == 1 { all.remove(0) } else { Datum::Tuple(all) };
    let to = packed(choice.parts.into_iter().map(|part| packed(part.fields)).collect());
    (choice.name.unwrap_or_else(|| to.clone()), to)
}
