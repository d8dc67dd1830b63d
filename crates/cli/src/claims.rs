//! `winnable guess` and `winnable check`.

use clap::Args;

use winnable_api::{Certainty, Question, Result};

use super::Status;
use super::common::Common;
use super::question::QuestionArgs;

#[derive(Args)]
#[command(
    after_help = "A range's lower end, a fixed value and --where bound the statement. An upper
end only sizes the table, and a field with no range starts at 0.

Examples:
  winnable guess wythoff.py
  winnable guess subtraction.py TAKE=2,4,7 --grundy
  winnable guess euclid.py a=1..50 b=1..50 --where 'a <= b'"
)]
pub(super) struct Guess {
    #[command(flatten)]
    statement: Statement,
    /// Look for a formula for the Grundy value
    #[arg(long)]
    grundy: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(
    after_help = "A range's lower end, a fixed value and --where bound the statement. An upper
end only sizes the table, and a field with no range starts at 0. A counterexample
gives exit status 1.

Examples:
  winnable check nim.py --claim 'loses == (a ^ b ^ c == 0)'
  winnable check subtraction.py TAKE=1,100 --claim 'grundy == n % 2'"
)]
pub(super) struct Check {
    #[command(flatten)]
    statement: Statement,
    /// A Python expression over the fields and `wins`, `loses`, `draws`, `grundy` or `score`
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    claim: String,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Statement {
    #[command(flatten)]
    question: QuestionArgs,
    /// Speak only of the positions where this is true
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    filter: Option<String>,
}

impl Statement {
    fn question(&self) -> Question {
        self.filter.iter().fold(self.question.question(), |question, text| question.filter(text))
    }
}

pub(super) fn guess(Guess { statement, grundy, common }: Guess) -> Result<Status> {
    let limits = common.limits().started();
    let rules = statement.question.load(&limits)?;
    common.print(&rules.guess(&statement.question().grundy(grundy), &limits)?)?;
    Ok(Status::Answered)
}

pub(super) fn check(Check { statement, claim, common }: Check) -> Result<Status> {
    let limits = common.limits().started();
    let rules = statement.question.load(&limits)?;
    let check = rules.check(&claim, &statement.question(), &limits)?;
    common.print(&check)?;
    Ok(if check.status() == Certainty::Refuted { Status::Counterexample } else { Status::Answered })
}
