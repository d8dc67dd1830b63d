//! `winnable solve`.

use winnable_api::{Question, Result};

use super::Status;
use super::common::Common;
use super::question::QuestionArgs;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  winnable solve nim.py 3 5 7 --moves
  winnable solve subtraction.py TAKE=1,3,4 n=10**6
  winnable solve kayles.py 5 + 7 + 12")]
pub(super) struct Args {
    #[command(flatten)]
    question: QuestionArgs,
    #[command(flatten)]
    wanted: Wanted,
    /// Where no exact method answers soon, answer from a formula that is only checked
    #[arg(long)]
    conjecture: bool,
    #[command(flatten)]
    common: Common,
}

/// What to find besides the outcome.
#[derive(clap::Args)]
pub(super) struct Wanted {
    /// Find the Grundy value
    #[arg(long)]
    grundy: bool,
    /// List every winning move
    #[arg(long)]
    moves: bool,
    /// Count the moves left when the winner hurries and the loser delays
    #[arg(long)]
    plies: bool,
    /// Show how the answer was found
    #[arg(long)]
    explain: bool,
}

impl Wanted {
    pub fn add_to(&self, question: Question) -> Question {
        question.grundy(self.grundy).moves(self.moves).plies(self.plies).explain(self.explain)
    }
}

pub(super) fn run(Args { question, wanted, conjecture, common }: Args) -> Result<Status> {
    let limits = common.limits().started();
    let rules = question.load(&limits)?;
    let question = wanted.add_to(question.question()).conjecture(conjecture);
    common.print(&rules.solve(&question, &limits)?)?;
    Ok(Status::Answered)
}
