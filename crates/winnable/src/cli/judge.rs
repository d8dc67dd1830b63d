//! `winnable judge`: a contest problem in its judge's format.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use winnable_core::text;

use super::Status;
use super::common::Common;
use crate::Result;
use crate::judge::{Game, Question, solve_text};

const FORMATS: &str = "\
Input:
  divisor-cards    a line of cards, then a line of the values allowed for the first move
  remove-pairs     N, then N lines with a card's front and back
  add-or-multiply  n, then n numbers

Example:
  printf '2 3 6\\n3 6\\n' | winnable judge divisor-cards --explain";

#[derive(clap::Args)]
#[command(after_help = FORMATS)]
pub(super) struct Args {
    /// The game to solve
    #[arg(value_parser = game_parser())]
    game: Game,
    /// The judge's input [default: standard input]
    file: Option<PathBuf>,
    /// Also print the method and every winning first move
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    common: Common,
}

fn game_parser() -> impl TypedValueParser<Value = Game> {
    PossibleValuesParser::new(Game::ALL.iter().map(|game| game.name())).try_map(|name| name.parse())
}

pub(super) fn run(Args { game, file, explain, common }: Args) -> Result<Status> {
    let question = Question::new().explain(explain);
    let verdict = match file.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            let name = path.display().to_string();
            solve_text(game, &name, text::open(&path)?, &question, &common.limits())
        }
        None if io::stdin().is_terminal() => {
            let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            eprintln!("Type the input, then press {end}.");
            // The clock must not run while a person types.
            let typed = text::read("standard input", io::stdin().lock(), u64::MAX)?;
            solve_text(game, typed.name(), typed.text().as_bytes(), &question, &common.limits())
        }
        None => solve_text(game, "standard input", io::stdin().lock(), &question, &common.limits()),
    }?;
    common.print(&verdict)?;
    Ok(Status::Answered)
}
