//! Rows with tuples or strings in them, where the rules list no `positions()`.

use winnable_api::question::Setting;
use winnable_api::table::Region;
use winnable_api::{Items, Sequences};
use winnable_core::{Outcome, Result};
use winnable_rules::Datum;

use super::ranks;
use super::referee::Referees;
use crate::stress::drawn::{Choose, Source};

pub(crate) struct SequenceRows<'a> {
    referees: Referees<'a>,
    columns: Vec<Column>,
}

pub(crate) enum Column {
    Given(Setting),
    Made(Sequences),
}

/// What each column of a row is drawn from. `None` unless some field is a tuple or a string with
/// no value, and all the others have values or ranges.
pub(crate) fn columns(region: &Region) -> Result<Option<Vec<Column>>> {
    let Region { reading, layout, budget, .. } = region;
    if !layout.listed {
        return Ok(None);
    }
    let rules = reading.parsed.load(&region.constants(&layout.first), budget)?;
    if rules.positions.is_some() {
        return Ok(None);
    }
    let made = winnable_api::sequences_of(reading, &rules, budget)?;
    let fields = reading.settings()?.iter().zip(made);
    let fields =
        fields.map(|(given, made)| given.clone().map(Column::Given).or(made.map(Column::Made)));
    let ranged = reading.constants_and_turn().filter(|(_, it)| matches!(it, Setting::Range(_)));
    Ok(fields.chain(ranged.map(|(_, given)| Some(Column::Given(given.clone())))).collect())
}

impl<'a> SequenceRows<'a> {
    pub fn new(mut referees: Referees<'a>, columns: Vec<Column>) -> Self {
        referees.region.listing = Some(&[]);
        Self { referees, columns }
    }
}

impl Column {
    fn draw(&self, size: u64, choose: Choose) -> Result<Datum> {
        match self {
            Self::Given(Setting::Fixed(value)) => Ok(value.clone()),
            // An int costs no more for being large, so it grows faster than a length.
            Self::Given(Setting::Range(range)) => {
                let top = range.end().abs_diff(*range.start());
                let top = top.min(size.max(size.saturating_pow(3) / 1000)).min(1 << 62);
                Ok(Datum::Int(ranks::value(range, choose(top + 1)?)))
            }
            Self::Made(sequences) => {
                let (shortest, longest) = sequences.lengths.clone().into_inner();
                let length = shortest + choose(size.min((longest - shortest) as u64 + 1))? as usize;
                let kinds = match &sequences.items {
                    Items::Letters(letters) => letters.len() as u64,
                    _ => size + 1,
                };
                let ranks: Result<Vec<_>> = (0..length).map(|_| choose(kinds)).collect();
                Ok(sequences.spelt(&ranks?, kinds))
            }
        }
    }
}

impl Source for SequenceRows<'_> {
    type Made = Vec<Datum>;

    fn make(&mut self, size: u64, choose: Choose) -> Result<Option<(String, Vec<Datum>)>> {
        let row: Result<Vec<_>> = self.columns.iter().map(|it| it.draw(size, choose)).collect();
        let row = row?;
        self.referees.region.budget.charge(row.iter().map(Datum::bytes).sum::<usize>() as u64);
        if !self.referees.keeps(&row)? {
            return Ok(None);
        }
        Ok(Some((self.referees.input(&row)?, row)))
    }

    fn answer(&mut self, _: &str, row: &Vec<Datum>) -> Result<(String, Outcome)> {
        self.referees.ask(row, |referee, _| referee.answer())
    }

    fn winning_move(&mut self, row: &Vec<Datum>) -> Result<Option<[Vec<Datum>; 2]>> {
        let fields = self.referees.region.reading.names.len();
        self.referees.ask(row, |mut referee, _| match referee.outcome()? {
            Outcome::Win => {
                Ok(referee.after_winning_move()?.map(|after| [row[..fields].to_vec(), after]))
            }
            _ => Ok(None),
        })
    }

    /// A proof for one length would serve no other.
    fn prove(&mut self, _: &Vec<Datum>) -> Result<()> {
        Ok(())
    }

    fn reason(&mut self, row: &Vec<Datum>) -> Result<String> {
        self.referees.ask(row, |referee, region| referee.reason(region))
    }

    fn advice(&self, output: &str) -> Option<String> {
        self.referees.advice(output)
    }
}
