//! `--count` and `--sum`, which keep no rows.

use std::ops::ControlFlow;

use winnable_core::{Error, Result};
use winnable_planner::Report;
use winnable_rules::Datum;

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

    #[doc(hidden)]
    pub fn total(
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
                let rows = (session.turn(), &ranges[..]);
                if let Some(sum) = session.planner.total(rows, filter, term)? {
                    total = added(total, Some(sum))?;
                    return Ok(ControlFlow::Continue(()));
                }
            }
            let mut add = |session: &mut Session, _, row: &[Datum]| {
                let term = session.term(0, row)?.unwrap_or(Datum::Int(1));
                let not_int = || Error::input(format!("--sum adds ints, but got {term}"));
                let term = match term.as_int() {
                    Some(int) => Some(int.into()),
                    None => term.as_big().ok_or_else(not_int)?.try_into().ok(),
                };
                total = added(total, term)?;
                Ok(ControlFlow::Continue(()))
            };
            region.walk_slice(session, row, axes, &mut index, &mut add)
        })?;
        Ok((total, last.planner.report()))
    }
}

fn added(total: i128, term: Option<i128>) -> Result<i128> {
    term.and_then(|term| total.checked_add(term)).ok_or_else(|| {
        Error::input("overflow: this sum does not fit in 128 bits")
            .with_help("reduce each term with `%`")
    })
}
