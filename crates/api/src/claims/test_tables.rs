//! Walks ever larger tables of a statement, for as long as that stays cheap.
//!
//! Only whole tables count, so the region of a result can always be stated. Each has about twice
//! the rows of the last and is solved afresh, which at most doubles the work.

use std::ops::ControlFlow;

use winnable_core::{Allowance, Budget, Error, ErrorKind, Result};
use winnable_planner::{Backend, Proofs};
use winnable_rules::Datum;

use super::domain::Domain;
use super::scope::{CLAIM, Scope};
use super::sequences::extent;
use crate::limits::SECOND;
use crate::question::{Setting, assignments};
use crate::table::{Flow, Region, Session};

const FIRST_ROWS: f64 = 32.0;
/// How long a first table that the user did not size may take, when there is no time limit.
const LONGEST_WAIT: u64 = 15 * SECOND;
/// A table is not begun unless there are steps left for this many of the one before.
const GROWTH_IN_STEPS: u64 = 3;

/// How the ranges' upper ends size the tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    /// No table passes them.
    Within,
    /// Every table reaches them exactly.
    Exactly,
    /// They give the tables their proportions, and may be passed if the rules allow.
    Beyond,
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub ends: Ends,
    /// Tables grow to about this many rows, or until the steps are spent.
    pub rows: u64,
    pub steps: u64,
}

/// The last table that was walked to its end.
#[derive(Clone, Debug)]
pub(super) struct Covered {
    pub region: String,
    /// How many rows the filter kept.
    pub rows: u64,
    /// How many values of each field it has.
    pub size: Vec<u64>,
    /// In words, the positions beyond it that were looked at too.
    pub outliers: Vec<String>,
    /// The largest int or length in all of those.
    pub reach: u64,
    /// The error of the rules or of the claim that a larger table met.
    pub fault: Option<Error>,
}

/// What tables are walked with.
#[derive(Clone, Copy)]
pub(super) struct TestTables<'a> {
    pub scope: &'a Scope<'a>,
    pub claim: Option<&'a str>,
    /// They stand in for search.
    pub proofs: &'a Proofs,
}

/// One table.
pub(super) struct Stage<'a> {
    region: Region<'a>,
    /// Where `positions()` is cut off.
    most_rows: u64,
    kept: u64,
    reach: u64,
    cut: bool,
}

impl Stage<'_> {
    pub fn walk(&mut self, mut visit: impl FnMut(&mut Session, &[Datum]) -> Flow) -> Result<()> {
        let walked = self.region.walk(|session, index, row| {
            self.cut = index >= self.most_rows;
            self.kept += u64::from(!self.cut);
            self.reach = row.iter().map(extent).fold(self.reach, u64::max);
            if self.cut { Ok(ControlFlow::Break(())) } else { visit(session, row) }
        });
        walked.map(drop)
    }
}

impl TestTables<'_> {
    /// What `visit` made of the largest table, or of the one at which it broke off.
    pub fn run<T>(
        &self,
        plan: Plan,
        budget: &Budget,
        mut visit: impl FnMut(&mut Stage) -> Result<ControlFlow<T, T>>,
    ) -> Result<(T, Covered)> {
        let mut sizes = self.sizes(plan).into_iter();
        let (size, started) = (sizes.next().unwrap_or_default(), budget.steps());
        let backend = self.backend(plan);
        let first = budget.within(self.first_allowance(plan, budget), || {
            self.stage(&size, backend, budget, &mut visit)
        });
        let too_long = || {
            let message = "the first table takes too long";
            Error::new(ErrorKind::TimeLimit, message).note("a --time-limit lets it take longer")
        };
        let first = first.and_then(|first| first.ok_or_else(too_long));
        let (mut flow, mut covered) = first.map_err(|error| self.explained(error))?;
        let mut cost = budget.steps() - started;
        let grown = budget.within(Allowance::at_most(plan.steps.saturating_sub(cost), 0.3), || {
            while flow.is_continue()
                && budget.steps_left() > GROWTH_IN_STEPS * cost
                && let Some(size) = sizes.next()
            {
                let started = budget.steps();
                (flow, covered) = self.stage(&size, backend, budget, &mut visit)?;
                cost = budget.steps() - started;
            }
            Ok(())
        });
        match grown {
            Err(error) if !self.is_passable(&error) => return Err(self.explained(error)),
            Err(error) => covered.fault = (!error.is_limit()).then_some(error),
            Ok(_) => {}
        }
        let (ControlFlow::Continue(made) | ControlFlow::Break(made)) = flow;
        Ok((made, covered))
    }

    /// A table that is sized in steps must be the same whichever back end the user names.
    fn backend(&self, plan: Plan) -> Backend {
        if self.is_sized_by_user(plan) {
            self.scope.question.backend.internal()
        } else {
            Backend::Auto
        }
    }

    fn is_sized_by_user(&self, plan: Plan) -> bool {
        let is_given =
            |domains: &Vec<Domain>| domains.iter().all(|domain| domain.given_len().is_some());
        plan.ends == Ends::Exactly && self.scope.domains.as_ref().is_some_and(is_given)
    }

    /// A table of just these values of the fields, under each value of a constant with a range.
    pub fn stage_of<'s>(&'s self, rows: &'s [Vec<Datum>], budget: &'s Budget) -> Result<Stage<'s>> {
        let mut stage = self.stage_with(vec![None; self.scope.reading.names.len()], budget)?;
        stage.region.listing = Some(rows);
        Ok(stage)
    }

    /// The same, under the constants of one row, which may lie past the ends of their ranges.
    pub fn stage_beside<'s>(
        &'s self,
        row: &[Datum],
        rows: &'s [Vec<Datum>],
        budget: &'s Budget,
    ) -> Result<Stage<'s>> {
        let mut stage = self.stage_of(rows, budget)?;
        let (layout, first) = (&mut stage.region.layout, self.scope.reading.names.len());
        for axis in
            layout.axes.iter_mut().filter(|axis| axis.column < first + self.scope.ranged.len())
        {
            if let Some(&Datum::Int(int)) =
                row.get(axis.column).filter(|it| it.as_int() > Some(*axis.range.end()))
            {
                (axis.range, layout.first[axis.column]) = (int..=int, Datum::Int(int));
            }
        }
        Ok(stage)
    }

    fn stage_with<'s>(
        &'s self,
        settings: Vec<Option<Setting>>,
        budget: &'s Budget,
    ) -> Result<Stage<'s>> {
        let mut region =
            Region::of(self.scope.reading.with(settings), self.scope.question, budget)?;
        region.ignore_order();
        region.terms.extend(self.claim.map(|claim| (CLAIM, claim.to_owned())));
        region.backend = Backend::Auto;
        // With constants that have a range, the proofs are about other rules.
        if self.scope.ranged.is_empty() {
            region.proofs = self.proofs.clone();
        }
        Ok(Stage { region, most_rows: u64::MAX, kept: 0, reach: 0, cut: false })
    }

    /// Walks the table with `size` values of each field, or that many of `positions()`.
    fn stage<T>(
        &self,
        size: &[u64],
        backend: Backend,
        budget: &Budget,
        visit: &mut impl FnMut(&mut Stage) -> Result<ControlFlow<T, T>>,
    ) -> Result<(ControlFlow<T, T>, Covered)> {
        let scope = self.scope;
        let covered = |stage: &Stage, fields: Vec<String>| Covered {
            region: scope.with_the_rest(fields.into_iter()),
            rows: stage.kept,
            size: size.to_vec(),
            outliers: Vec::new(),
            reach: stage.reach,
            fault: None,
        };
        let Some(domains) = &scope.domains else {
            let settings = scope.reading.settings()?;
            let mut stage = self.stage_with(settings.to_vec(), budget)?;
            stage.most_rows = size[0];
            let (flow, source) = match visit(&mut stage)? {
                flow if stage.cut => (flow, format!("the first {} of positions()", size[0])),
                ControlFlow::Continue(all) | ControlFlow::Break(all) => {
                    (ControlFlow::Break(all), "positions()".into())
                }
            };
            let given = scope
                .columns
                .iter()
                .zip(settings)
                .filter_map(|(name, to)| Some((name, to.as_ref()?)));
            let fields = given.map(|pair| assignments([pair]));
            return Ok((flow, covered(&stage, [source].into_iter().chain(fields).collect())));
        };
        let sized = || domains.iter().zip(size.iter().copied());
        let settings: Vec<_> = sized().map(|(domain, len)| domain.setting(len)).collect();
        let (rows, _memory);
        let mut stage = if settings.iter().all(Option::is_some) {
            self.stage_with(settings, budget)?
        } else {
            let count = size.iter().copied().fold(domains.len() as u64, u64::saturating_mul);
            _memory = budget.reserve(count.saturating_mul(256), "the list of positions")?;
            rows = product(sized().map(|(domain, len)| domain.values(len)));
            self.stage_of(&rows, budget)?
        };
        stage.region.backend = backend;
        let flow = visit(&mut stage)?;
        let fields =
            sized().zip(&scope.columns).map(|((domain, len), name)| domain.described(name, len));
        Ok((flow, covered(&stage, fields.collect())))
    }

    /// The size of each table, the smallest first.
    fn sizes(&self, plan: Plan) -> Vec<Vec<u64>> {
        let Some(domains) = &self.scope.domains else {
            let counts = std::iter::successors(Some(FIRST_ROWS as u64), |count| Some(4 * count));
            return counts
                .take_while(|&count| count < plan.rows)
                .chain([plan.rows])
                .map(|count| vec![count])
                .collect();
        };
        let varying =
            domains.iter().filter(|domain| !matches!(domain, Domain::Fixed(_))).count().max(1)
                as f64;
        let rows = (plan.rows as f64 / self.choices_of_constants()).max(FIRST_ROWS);
        let full = |domain: &Domain| {
            domain.given_len().map_or(rows.powf(varying.recip()), |len| len as f64)
        };
        let len = |domain: &Domain, doublings: i32| {
            let scaled =
                (full(domain) * (f64::from(doublings) / varying).exp2()).round().max(2.0) as u64;
            domain.len(match (domain.given_len(), plan.ends) {
                (Some(given), Ends::Exactly) => given,
                (Some(given), ends) if ends == Ends::Within || doublings <= 0 => scaled.min(given),
                _ => scaled,
            })
        };
        let most_doublings = 64 * varying as i32;
        let mut sizes: Vec<Vec<u64>> = (-most_doublings..=most_doublings)
            .map(|doublings| domains.iter().map(|domain| len(domain, doublings)).collect())
            .collect();
        sizes.dedup();
        let count = |size: &Vec<u64>| size.iter().map(|&len| len as f64).product::<f64>();
        let first = sizes.partition_point(|size| count(size) <= FIRST_ROWS).saturating_sub(1);
        let own: Option<Vec<u64>> = domains.iter().map(Domain::given_len).collect();
        let first = sizes
            .iter()
            .position(|size| Some(size) == own.as_ref())
            .map_or(first, |own| own.min(first));
        sizes.truncate(sizes.partition_point(|size| count(size) <= 1.2 * rows).max(first + 1));
        sizes.split_off(first)
    }

    fn choices_of_constants(&self) -> f64 {
        let choices = self.scope.reading.constants.iter().map(|(_, given)| match given {
            Setting::Range(range) => range.end().abs_diff(*range.start()) as f64 + 1.0,
            Setting::Fixed(_) => 1.0,
        });
        choices.product()
    }

    /// There is no result without a first table, so it may take longer.
    fn first_allowance(&self, plan: Plan, budget: &Budget) -> Allowance {
        match plan.ends {
            Ends::Within => Allowance::at_most(plan.steps, 0.3),
            Ends::Exactly
                if !self.scope.reading.ranged.is_empty() || self.is_sized_by_user(plan) =>
            {
                u64::MAX.into()
            }
            _ => budget.time_left().map_or(LONGEST_WAIT, |_| u64::MAX).into(),
        }
    }

    /// Whether a smaller table may stand after this error in a larger one.
    fn is_passable(&self, error: &Error) -> bool {
        match error.kind() {
            ErrorKind::Interrupted => false,
            ErrorKind::Input => self.scope.domains.is_some(),
            _ => true,
        }
    }

    /// The rules may well fail only where the user never meant them to be asked.
    fn explained(&self, error: Error) -> Error {
        let named = self.scope.domains.iter().flatten().zip(&self.scope.columns);
        let open = named.filter(|(domain, _)| domain.given_len().is_none());
        let (ints, sequences): (Vec<_>, Vec<_>) =
            open.partition(|(domain, _)| domain.sequences().is_none());
        let ranges: Vec<_> = ints.iter().map(|(_, name)| format!("{name}=1..20")).collect();
        match sequences.first() {
            _ if error.help().is_some() => error,
            Some((_, name)) => error.with_help(format!(
                "every short `{name}` was tried: list those that can occur with `def positions()`"
            )),
            None if ranges.is_empty() => error,
            None => error.with_help(format!(
                "a field with no range starts at 0 and has no end: narrow it, as in {}, or add --where",
                ranges.join(" ")
            )),
        }
    }
}

/// Every row with one value from each list.
fn product(lists: impl Iterator<Item = Vec<Datum>>) -> Vec<Vec<Datum>> {
    lists.fold(vec![Vec::new()], |rows, values| {
        let longer = |row: &Vec<Datum>| {
            values
                .iter()
                .map(|value| [&row[..], std::slice::from_ref(value)].concat())
                .collect::<Vec<_>>()
        };
        rows.iter().flat_map(longer).collect()
    })
}
