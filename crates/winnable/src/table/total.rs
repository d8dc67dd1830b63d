//! `--count` and `--sum`, which keep no rows.

use std::ops::ControlFlow;

use winnable_core::{Error, Result};
use winnable_planner::Report;
use winnable_rules::Datum;
use winnable_rules::native::Tally;

use super::region::Region;
use super::session::Session;
use crate::{Limits, Question, Rules};

impl Rules {
    /// Counts the rows that [`Rules::table`] would have.
    pub fn count(&self, question: &Question, limits: &Limits) -> crate::Result<u64> {
        let (count, _) = self.total(question, None, limits)?;
        Ok(u64::try_from(count).expect("rows are counted one by one"))
    }

    /// Adds up an expression over the rows that [`Rules::table`] would have.
    pub fn sum(&self, term: &str, question: &Question, limits: &Limits) -> crate::Result<i128> {
        Ok(self.total(question, Some(term), limits)?.0)
    }

    /// Fewer than 2^64 terms of 64 bits each cannot overflow the result.
    pub(crate) fn total(
        &self,
        question: &Question,
        term: Option<&str>,
        limits: &Limits,
    ) -> Result<(i128, Report)> {
        let budget = limits.start();
        let terms = Vec::from_iter(term.map(|text| ("--sum", text.to_owned())));
        let mut region = Region { terms, ..Region::new(self, question, &budget)? };
        region.ignore_order();
        let (mut total, mut index) = (0, 0);
        let last = region.slices(|session, row, axes| {
            if let Some(ranges) = region.int_ranges() {
                let (filter, term) = (session.filter.as_ref(), session.terms.first());
                let tally = Tally { turn: session.turn(), ranges: &ranges, filter, term };
                if let Some(sum) = session.planner.total(&tally)? {
                    total += sum;
                    return Ok(ControlFlow::Continue(()));
                }
            }
            let mut add = |session: &mut Session, _, row: &[Datum]| {
                let term = session.term(0, row)?.unwrap_or(Datum::Int(1));
                let not_int = || Error::input(format!("--sum adds ints, but got {term}"));
                total += i128::from(term.as_int().ok_or_else(not_int)?);
                Ok(ControlFlow::Continue(()))
            };
            region.walk_slice(session, row, axes, &mut index, &mut add)
        })?;
        Ok((total, last.planner.report()))
    }
}
