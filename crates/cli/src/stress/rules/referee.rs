//! The text of a row and its exact answer, by search or from a proof.

use winnable_api::question::{Setting, assignments};
use winnable_api::solve::Problem;
use winnable_api::table::{Choices, Region, Session, kind_to_prove};
use winnable_core::{Error, Outcome, Result, Score, ValueKind};
use winnable_planner::{Backend, Pool};
use winnable_rules::Datum;

use super::template::{self, Template, write_plainly};

/// What the program is to print.
pub(crate) enum Answers {
    /// The score in a scoring game, and otherwise `win`, `loss` or `draw`.
    Usual,
    /// For a win, a loss and perhaps a draw.
    Words(Vec<String>),
    Grundy,
    Expression(String),
}

/// One for each choice of constants.
pub(crate) struct Referees<'a> {
    pub(super) region: Region<'a>,
    pub(super) template: Option<Template>,
    answers: Answers,
    pool: Pool<Session>,
    choices: Choices,
}

impl<'a> Referees<'a> {
    pub fn new(mut region: Region<'a>, template: Option<&str>, answers: Answers) -> Result<Self> {
        region.layout.axes.sort_by_key(|axis| axis.column);
        let template = template.map(|text| checked_template(&region, text)).transpose()?;
        check_answers(&region, &answers)?;
        region.terms = terms(template.as_ref(), &answers);
        // How large the inputs get is decided in steps, which must not depend on the back end.
        region.backend = Backend::Auto;
        Ok(Self { pool: region.pool(), choices: Choices::default(), region, template, answers })
    }

    pub(super) fn ask<T>(
        &mut self,
        row: &[Datum],
        question: impl FnOnce(Referee, &Region) -> Result<T>,
    ) -> Result<T> {
        let Self { region, pool, choices, answers, .. } = self;
        let constants = choices.of(region, row, pool);
        let session = region.session(pool, constants, || None)?;
        session.set_turn(region.mover(row));
        session.select();
        let answer = question(Referee { session, row, answers }, region);
        answer.map_err(|error| error.note(format!("for the input {}", self.described(row))))
    }

    pub(super) fn described(&self, row: &[Datum]) -> String {
        assignments(self.region.layout.columns.iter().zip(row))
    }

    pub(super) fn keeps(&mut self, row: &[Datum]) -> Result<bool> {
        self.region.budget.check()?;
        Ok(self.region.question.filter.is_none() || self.ask(row, |referee, _| referee.keeps())?)
    }

    pub(super) fn input(&mut self, row: &[Datum]) -> Result<String> {
        let Some(template) = &self.template else { return Ok(template::one_line(row)) };
        let count = template.expressions.len();
        let values = self.ask(row, |referee, _| referee.terms(count))?;
        Ok(self.template.iter().map(|template| template.fill(&values)).collect())
    }

    pub(super) fn advice(&self, output: &str) -> Option<String> {
        let word = output.split_whitespace().next()?;
        let is_ours = ["win", "loss", "draw"].contains(&word);
        let has_own_words = !is_ours && word.chars().all(char::is_alphabetic);
        (matches!(self.answers, Answers::Usual) && has_own_words)
            .then(|| "If the program has its own words, name them with --answers.".into())
    }
}

/// A template that hides a varying field from the program would make any program fail.
fn checked_template(Region { reading, .. }: &Region, text: &str) -> Result<Template> {
    let template = Template::parse(text)?;
    let fields = reading.names.iter().zip(reading.settings()?);
    let mut varying = fields.filter(|(_, given)| !matches!(given, Some(Setting::Fixed(_))));
    match varying.find(|(name, _)| !template.mentions(name)) {
        Some((name, _)) => {
            Err(Error::input(format!("`{name}` varies, but --input does not show it"))
                .with_help(format!("put {{{name}}} in the template")))
        }
        None => Ok(template),
    }
}

/// In an expression a field hides the value of the same name, which `--expect` is sure to mean.
fn check_answers(region: &Region, answers: &Answers) -> Result<()> {
    const VALUES: [&str; 5] = ["wins", "loses", "draws", "grundy", "score"];
    let Answers::Expression(code) = answers else { return Ok(()) };
    let is_field = |name: &&str| region.reading.names.iter().any(|field| field == name);
    let mentioned = VALUES.into_iter().filter(|name| template::mentions(code, name));
    match mentioned.partition::<Vec<_>, _>(is_field) {
        (hidden, plain) if plain.is_empty() && !hidden.is_empty() => Err(Error::input(format!(
            "`{}` in --expect is both a field and a value of the position",
            hidden[0]
        ))
        .with_help("give the field another name in the rules")),
        _ => Ok(()),
    }
}

/// A session, with a row selected. Its terms are those of [`terms`].
pub(super) struct Referee<'a> {
    pub session: &'a mut Session,
    pub row: &'a [Datum],
    pub answers: &'a Answers,
}

/// The pieces of `--input`, and then any `--expect`. Other answers are no expressions, since a
/// field may hide any name.
fn terms(template: Option<&Template>, answers: &Answers) -> Vec<(&'static str, String)> {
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
        let (planner, sum) = self.session.locate(self.row)?;
        let kind = if sum.len() == 1 { kind } else { ValueKind::Grundy };
        sum.iter().try_for_each(|position| planner.prove_around(kind, position))
    }

    /// The fields that a winning move leads to, from a row that is known to be won.
    pub fn after_winning_move(self) -> Result<Option<Vec<Datum>>> {
        let (planner, sum) = self.session.locate(self.row)?;
        let step = planner.best_move(sum)?;
        Ok(step.into_iter().flat_map(|step| step.choice.parts).map(|part| part.fields).max())
    }

    /// What `solve` says of the row.
    pub fn reason(self, region: &Region) -> Result<String> {
        let question = region.question.clone().grundy(self.kind() == ValueKind::Grundy);
        let mover = self.session.turn();
        let (planner, sum) = self.session.locate(self.row)?;
        let problem = Problem {
            sum: sum.to_vec(),
            rules: planner.rules().clone(),
            mover,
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
