//! `winnable play`: a person against perfect play, in the terminal.

mod console;
mod contest;
mod menu;
mod rules;
mod session;

use std::hash::Hash;
use std::ops::ControlFlow;

use clap::{Arg, Args, ValueEnum};
use winnable_api::Result;
use winnable_core::Player;
use winnable_rules::Worth;

use super::Status;
use super::common::LimitArgs;
use super::question::QuestionArgs;

#[derive(Args)]
#[command(
    mut_args(mention_contest_problems),
    after_help = "Examples:
  winnable play nim.py 3 5 7
  winnable play divisor-cards 1 2 2 3 3 4 5 openings=3,4,5
  winnable play remove-pairs 1,9 2,5 4,9 1,4 2,5
  winnable play add-or-multiply 1 3 5 8 --side second"
)]
pub(super) struct Play {
    #[command(flatten)]
    question: QuestionArgs,
    /// The player that you are [default: ask]
    #[arg(long, value_enum)]
    side: Option<Side>,
    #[command(flatten)]
    limits: LimitArgs,
}

fn mention_contest_problems(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "rules" => argument.help("A rules file, or divisor-cards, remove-pairs or add-or-multiply"),
        "values" => {
            argument.help("The opening position, as for `solve`, or a contest problem's cards")
        }
        _ => argument,
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    First,
    Second,
}

/// A game as a session needs it.
trait Playable {
    type State: Clone + Eq + Hash;
    type Move;

    fn show(&self, state: &Self::State) -> String;
    fn mover(&self, state: &Self::State) -> Player;
    /// Lists the moves in order, only as far as `visit` lets it.
    fn moves(
        &mut self,
        state: &Self::State,
        visit: impl FnMut(&Self, Self::Move) -> ControlFlow<()>,
    ) -> Result<()>;
    fn wording(&self, state: &Self::State, made: &Self::Move) -> Wording;
    /// The next state, and the points that the mover gains.
    fn after(&self, state: &Self::State, made: &Self::Move) -> (Self::State, i64);
    /// For the mover.
    fn value(&mut self, state: &Self::State) -> Result<Worth>;
    /// `None` if the game is over.
    fn best_move(&mut self, state: &Self::State) -> Result<Option<Self::Move>>;
}

/// How a move is shown, and how it may be typed.
struct Wording {
    shown: String,
    name: Option<String>,
    /// These count only if no move has the typed text for its name.
    other_spellings: Vec<String>,
}

/// How long the machine looks for the quickest win or the slowest loss, before it settles for any.
const STEPS_FOR_PLIES: u64 = winnable_api::limits::SECOND;

pub(super) fn run(Play { question, side, limits }: Play) -> Result<Status> {
    let limits = limits.limits();
    let side = side.map(|side| match side {
        Side::First => Player::First,
        Side::Second => Player::Second,
    });
    match question.contest_problem()? {
        Some(game) => contest::play(game, &question.values, side, limits)?,
        None => {
            let (game, opening) = rules::RulesMatch::new(&question, &limits)?;
            session::play(game, opening, side)?;
        }
    }
    Ok(Status::Answered)
}
