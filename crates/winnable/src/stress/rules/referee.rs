//! The exact answers under one choice of constants, by search or from a proof.

use winnable_core::{Budget, Error, Outcome, Player, Result, Score};
use winnable_proof::{Goal, Stop};
use winnable_rules::{Datum, Evaluated, Expression, Facts, Machine, Position, Rules};

use super::Answers;
use super::template::{Template, write_plainly};
use crate::oracle::Oracle;
use crate::proofs::goal;
use crate::question::assignments;
use crate::solve::Problem;
use crate::table::{Region, compile};

/// The values of a row's fields or inputs, and whose turn it is.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    pub turn: Player,
    pub values: &'a [Datum],
}

pub(super) struct Referee {
    filter: Option<Expression>,
    pieces: Vec<Expression>,
    /// That of `--expect`. Other answers are no expressions, since a field may hide any name.
    answer: Option<Expression>,
    game: Game,
}

struct Game {
    rules: Rules,
    machine: Machine,
    oracle: Oracle,
    goal: Goal,
    uses_start: bool,
    /// Solving stops when this is spent.
    patience: Budget,
}

impl Referee {
    pub fn new(
        region: &Region,
        row: &[Datum],
        template: Option<&Template>,
        answers: &Answers,
    ) -> Result<Self> {
        let Region { reading, question, budget, .. } = region;
        let mut rules = reading.outline.load(&region.constants(row), budget)?;
        let answer = match answers {
            Answers::Expression(text) => Some(text.as_str()),
            Answers::Grundy => rules.require_normal_play("a Grundy value").map(|_| None)?,
            Answers::Usual | Answers::Words(_) => None,
        };
        let mut compile = |flag, text: &str| compile(&mut rules, flag, text, reading.names, budget);
        let filter = question.filter.as_deref().map(|text| compile("--where", text)).transpose()?;
        let answer = answer.map(|text| compile("--expect", text)).transpose()?;
        let pieces = template.iter().flat_map(|template| &template.expressions);
        let pieces = pieces.map(|text| compile("--input", text)).collect::<Result<Vec<_>>>()?;
        let game = Game {
            machine: Machine::new(&rules, budget)?,
            oracle: Oracle::new(&rules, question.backend.internal(), budget)?,
            goal: goal(
                matches!(answers, Answers::Grundy),
                filter.iter().chain(&answer).chain(&pieces),
            ),
            uses_start: reading.uses_start,
            patience: (*budget).clone(),
            rules,
        };
        Ok(Self { filter, pieces, answer, game })
    }

    pub fn set_patience(&mut self, patience: &Budget) {
        self.game.patience = patience.clone();
    }

    pub fn keeps(&mut self, opening: Opening) -> Result<bool> {
        let Some(filter) = &self.filter else { return Ok(true) };
        Ok(self.game.evaluate(filter, opening)?.is_truthy())
    }

    pub fn input(&mut self, opening: Opening, template: &Template) -> Result<String> {
        let values = self.pieces.iter().map(|piece| self.game.evaluate(piece, opening));
        Ok(template.fill(&values.collect::<Result<Vec<_>>>()?))
    }

    pub fn outcome(&mut self, opening: Opening) -> Result<Outcome> {
        Ok(self.game.facts(opening)?.outcome.expect("every way of solving finds the outcome"))
    }

    pub fn answer(&mut self, opening: Opening, answers: &Answers) -> Result<(String, Outcome)> {
        let (facts, mut text) = (self.game.facts(opening)?, String::new());
        let outcome = facts.outcome.expect("every way of solving finds the outcome");
        match (&self.answer, answers, outcome) {
            (Some(code), ..) => write_plainly(&self.game.evaluate(code, opening)?, &mut text),
            (_, Answers::Words(words), Outcome::Win) => text.push_str(&words[0]),
            (_, Answers::Words(words), Outcome::Loss) => text.push_str(&words[1]),
            (_, Answers::Words(words), Outcome::Draw) => {
                text.push_str(words.get(2).ok_or_else(|| {
                    Error::input("this game has draws, and --answers has no word for one")
                        .with_help("give three words: WIN,LOSS,DRAW")
                })?)
            }
            (_, Answers::Grundy, _) => text = facts.grundy.expect("it is the goal").to_string(),
            _ => match facts.score {
                None => text = outcome.to_string(),
                Some(Score::Points(points)) => text = points.to_string(),
                Some(endless) => {
                    let message = format!("the score is {endless}, as play never ends");
                    return Err(
                        Error::input(message).with_help("--answers gives words for its sign")
                    );
                }
            },
        }
        Ok((text, outcome))
    }

    /// Looks for a proof that takes in this opening, until the patience is spent.
    pub fn prove(&mut self, opening: Opening) -> Result<()> {
        let game = &mut self.game;
        let position = game.position(opening)?;
        game.oracle.prove(&[position], game.goal, &game.patience).map(drop)
    }

    /// The fields that a winning move leads to, from an opening that is known to be won.
    pub fn after_winning_move(&mut self, opening: Opening) -> Result<Option<Vec<Datum>>> {
        let sum = [self.game.position(opening)?];
        let Game { oracle, rules, goal, patience, .. } = &mut self.game;
        let step = if oracle.proofs.facts(&sum, *goal).is_some() {
            match oracle.proofs.winning_steps(rules, &sum, 1, patience) {
                Ok((steps, _)) => steps.into_iter().next(),
                Err(Stop::Declined(_)) => None,
                Err(Stop::Limit(limit)) => return Err(limit),
            }
        } else {
            oracle.solver.best_move(&sum)?
        };
        let parts = step.into_iter().flat_map(|step| step.choice.parts);
        Ok(parts.map(|part| part.fields).max())
    }

    /// What `solve` says of the opening.
    pub fn reason(&mut self, opening: Opening, region: &Region) -> Result<String> {
        let problem = Problem {
            sum: vec![self.game.position(opening)?],
            rules: self.game.rules.clone(),
            mover: opening.turn,
            described: assignments(region.reading.names.iter().zip(opening.values)),
        };
        let question = region.question.clone().grundy(self.game.goal == Goal::Grundy);
        self.game.oracle.solver.set_budget(region.budget);
        Ok(problem.solve_with(&mut self.game.oracle, &question, region.budget)?.to_string())
    }
}

impl Game {
    fn position(&mut self, Opening { turn, values }: Opening) -> Result<Position> {
        let fields = if self.uses_start { self.machine.start(values)? } else { values.to_vec() };
        Ok(Position { turn, fields })
    }

    fn facts(&mut self, opening: Opening) -> Result<Facts> {
        let position = self.position(opening)?;
        self.oracle.facts(&position, self.goal, &self.patience)
    }

    fn evaluate(&mut self, code: &Expression, opening: Opening) -> Result<Datum> {
        let Opening { turn, values } = opening;
        if let Evaluated::Value(value) =
            code.evaluate(&mut self.machine, turn, values, Facts::default())?
        {
            return Ok(value);
        }
        let facts = self.facts(opening)?;
        match code.evaluate(&mut self.machine, turn, values, facts)? {
            Evaluated::Value(value) => Ok(value),
            Evaluated::Needs(_) => Err(Error::input("only a scoring game has a `score`")),
        }
    }
}
