//! The numbers that open a contest problem, from the command line or from a judge's input.

use winnable_api::judge::{Game, Question, solve_text};
use winnable_api::{Limits, Result};
use winnable_core::{Error, text};

/// More numbers than a person would play with.
const MOST_NUMBERS: usize = 1000;

const LARGEST_FILE: u64 = 1 << 20;

pub(super) struct Deal {
    pub numbers: Vec<i64>,
    /// For divisor cards, the values that may be taken first. By default, any.
    pub openings: Option<Vec<i64>>,
}

impl Deal {
    pub fn read(game: Game, values: &[String], limits: &Limits) -> Result<Self> {
        let typed = values.join(" ");
        let deal = match typed.trim().strip_prefix('@') {
            Some(path) => Self::from_file(game, path, limits),
            None => Self::from_text(game, &text::normalize(&typed)),
        }?;
        match deal.numbers.len() {
            0 => {
                Err(Error::input(format!("{game} needs its cards")).with_help(example(game)).into())
            }
            1..=MOST_NUMBERS => Ok(deal),
            _ => Err(Error::input(format!("`play` takes at most {MOST_NUMBERS} numbers")).into()),
        }
    }

    fn from_text(game: Game, typed: &str) -> Result<Self> {
        let parts = typed.split_once("openings=").filter(|_| game == Game::DivisorCards);
        let (cards, openings) = parts.map_or((typed, None), |(cards, rest)| (cards, Some(rest)));
        let cards = cards.trim().trim_start_matches("cards=").trim_start_matches("numbers=");
        let openings = openings.map(|openings| numbers(game, openings)).transpose()?;
        Ok(Self { numbers: numbers(game, cards)?, openings })
    }

    fn from_file(game: Game, path: &str, limits: &Limits) -> Result<Self> {
        let file = text::read_file(path.as_ref(), LARGEST_FILE)?;
        let clean = text::normalize(file.text());
        let (first, rest) = clean.trim_start().split_once('\n').unwrap_or((&clean, ""));
        let deal = match game {
            Game::DivisorCards => numbers(game, first).and_then(|cards| {
                Ok(Self { numbers: cards, openings: Some(numbers(game, rest)?) })
            }),
            _ => numbers(game, &clean)
                .map(|all| Self { numbers: all.into_iter().skip(1).collect(), openings: None }),
        };
        if deal.as_ref().is_ok_and(|deal| deal.numbers.len() > MOST_NUMBERS) {
            return deal;
        }
        // The judge's own reader names the line of any fault.
        solve_text(game, path, file.text().as_bytes(), &Question::new(), limits).and(deal)
    }
}

fn numbers(game: Game, text: &str) -> Result<Vec<i64>> {
    let is_gap = |c: char| c.is_whitespace() || "()[],;".contains(c);
    let number = |word: &str| match word.parse::<i64>() {
        Ok(card) if card < 1 && game == Game::DivisorCards => {
            Err(Error::input(format!("a card must be at least 1, not {card}")).into())
        }
        Ok(number) => Ok(number),
        Err(_) => {
            let error =
                Error::input(format!("`{word}` is not a whole number of at most 18 digits"));
            Err(error.with_help(example(game)).into())
        }
    };
    text.split(is_gap).filter(|word| !word.is_empty()).map(number).collect()
}

fn example(game: Game) -> String {
    let values = match game {
        Game::DivisorCards => "1 2 2 3 3 4 5 openings=3,4,5",
        Game::RemovePairs => "1,9 2,5 4,9 1,4 2,5",
        Game::AddOrMultiply => "1 3 5 8",
    };
    format!("try `winnable play {game} {values}`, or `@FILE` for a judge's input")
}
