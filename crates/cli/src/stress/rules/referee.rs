//! The exact answers under one choice of constants, by search or from a proof.

use winnable_api::question::assignments;
use winnable_api::solve::Problem;
use winnable_api::table::{Region, Session, kind_to_prove};
use winnable_core::{Error, Outcome, Result, Score, ValueKind};
use winnable_rules::Datum;

use super::Answers;
use super::template::{Template, write_plainly};

/// A session, with a row selected. Its terms are those of [`terms`].
pub(super) struct Referee<'a> {
    pub session: &'a mut Session,
    pub row: &'a [Datum],
    pub answers: &'a Answers,
}

/// The pieces of `--input`, and then any `--expect`. Other answers are no expressions, since a
/// field may hide any name.
pub(super) fn terms(template: Option<&Template>, answers: &Answers) -> Vec<(&'static str, String)> {
    let pieces = template.iter().flat_map(|template| &template.expressions);
    let mut terms: Vec<_> = pieces.map(|text| ("--input", text.clone())).collect();
    if let Answers::Expression(text) = answers {
        terms.push(("--expect", text.clone()));
    }
    terms
}

impl Referee<'_> {
    pub fn keeps(self) -> Result<bool> {
        self.session.keeps(self.row)
    }

    pub fn terms(mut self, count: usize) -> Result<Vec<Datum>> {
        (0..count).map(|index| self.term(index)).collect()
    }

    pub fn outcome(&mut self) -> Result<Outcome> {
        let facts = self.session.learn(self.row, self.kind())?;
        Ok(facts.outcome.expect("every kind of value has an outcome"))
    }

    pub fn answer(mut self) -> Result<(String, Outcome)> {
        let (outcome, mut text) = (self.outcome()?, String::new());
        let facts = self.session.facts();
        match (self.answers, outcome) {
            (Answers::Expression(_), _) => {
                write_plainly(&self.term(self.session.terms.len() - 1)?, &mut text)
            }
            (Answers::Words(words), Outcome::Win) => text.push_str(&words[0]),
            (Answers::Words(words), Outcome::Loss) => text.push_str(&words[1]),
            (Answers::Words(words), Outcome::Draw) => {
                text.push_str(words.get(2).ok_or_else(|| {
                    Error::input("this game has draws, and --answers has no word for one")
                        .with_help("give three words: WIN,LOSS,DRAW")
                })?)
            }
            (Answers::Grundy, _) => {
                text = facts.grundy.expect("that is what was asked").to_string()
            }
            (Answers::Usual, _) => match facts.score {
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

    /// Looks for a proof that takes in this row.
    pub fn prove(self) -> Result<()> {
        let kind = self.kind();
        let (planner, position) = self.session.locate(self.row)?;
        planner.prove_around(kind, position)
    }

    /// The fields that a winning move leads to, from a row that is known to be won.
    pub fn after_winning_move(self) -> Result<Option<Vec<Datum>>> {
        let (planner, position) = self.session.locate(self.row)?;
        let step = planner.best_move(std::slice::from_ref(position))?;
        Ok(step.into_iter().flat_map(|step| step.choice.parts).map(|part| part.fields).max())
    }

    /// What `solve` says of the row.
    pub fn reason(self, region: &Region) -> Result<String> {
        let question = region.question.clone().grundy(self.kind() == ValueKind::Grundy);
        let (planner, position) = self.session.locate(self.row)?;
        let problem = Problem {
            sum: vec![position.clone()],
            rules: planner.rules().clone(),
            mover: position.turn,
            described: assignments(region.reading.names.iter().zip(self.row)),
        };
        Ok(problem.solve(planner, &question, region.budget)?.to_string())
    }

    fn term(&mut self, index: usize) -> Result<Datum> {
        Ok(self.session.term(index, self.row)?.expect("the session has the term"))
    }

    fn kind(&self) -> ValueKind {
        let Session { planner, filter, terms, .. } = &*self.session;
        match matches!(self.answers, Answers::Grundy) {
            false if planner.rules().form.scoring => ValueKind::Score,
            grundy => kind_to_prove(grundy, filter.iter().chain(terms)),
        }
    }
}
