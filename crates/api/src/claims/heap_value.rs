//! A formula for the Grundy value of one heap, in case a position is a sum of heaps.
//!
//! A heap is an item of a tuple, a run of one letter, or the first of several ints. A misère game
//! is asked in normal play, as those values often decide it too.

use std::ops::ControlFlow;

use winnable_core::{Allowance, Budget, Result, ValueKind};
use winnable_formula::{Guess, Samples, Vocabulary, Wanted};
use winnable_rules::Datum;

use super::domain::Domain;
use super::scope::Scope;
use super::sequences::{Items, extent, tuple_of};
use crate::Question;
use crate::limits::SECOND;
use crate::question::Setting;
use crate::table::Region;

const HEAPS: [i64; 5] = [24, 48, 100, 200, 400];
/// How many values each int beside the heap takes, and how many rows there may be in all.
const VALUES_BESIDE: u64 = 8;
const MOST_ROWS: usize = 8000;
const FOR_THE_TABLE: Allowance = Allowance::at_most(SECOND / 5, 0.1);
const FOR_THE_FORMULA: Allowance = Allowance::at_most(SECOND / 3, 0.1);

/// `row` is a typical one. Any error gives `None`, as the rules may not be meant for one heap.
pub(super) fn heap_value(
    scope: &Scope,
    row: &[Datum],
    vocabulary: &Vocabulary,
    budget: &Budget,
) -> Option<Guess> {
    let fields = &row[..scope.reading.names.len()];
    let mut columns = scope.varying();
    let varying: Vec<_> = columns.iter().copied().filter(|&column| column < fields.len()).collect();
    let is_int = |column: &usize| fields[*column].as_int().is_some();
    let (ints, sequences): (Vec<usize>, Vec<usize>) = varying.iter().copied().partition(is_int);
    let mut beside = vec![fields.to_vec()];
    let heap = match (&sequences[..], &ints[..]) {
        ([], [heap, others @ ..]) if !others.is_empty() && !scope.reading.uses_start => {
            others.iter().for_each(|&other| beside[0][other] = Datum::Int(0));
            columns.retain(|column| !others.contains(column));
            *heap
        }
        ([heap], [] | [_] | [_, _]) => {
            for &column in &ints {
                let domain = &scope.domains.as_ref()?[column];
                let values = domain.values(domain.len(VALUES_BESIDE));
                beside = beside.iter().flat_map(|row| each(row, column, values.clone())).collect();
            }
            *heap
        }
        _ => return None,
    };
    let name =
        |&column: &usize| if column == heap { "" } else { &scope.columns[column] }.to_owned();
    let names: Vec<_> = columns.iter().map(name).collect();
    let own = columns.iter().filter(|&&column| column < fields.len()).count();
    let fit = |letter| {
        let rows = solved(scope, (heap, letter), &beside, budget);
        let mut samples = Samples::new(&names, false, budget).in_context(own, vocabulary);
        for (row, grundy) in &rows {
            samples.push(columns.iter().map(|&column| &row[column]), *grundy).ok()?;
        }
        rows.iter().find(|(_, grundy)| *grundy != 0)?;
        let search = || winnable_formula::search(&samples, Wanted::default(), budget);
        budget.within(FOR_THE_FORMULA, search).ok()??
    };
    match scope.domains.as_ref().and_then(|domains| domains[heap].sequences()).map(|it| &it.items) {
        Some(Items::Letters(letters)) => {
            letters.iter().take(3).find_map(|&letter| fit(Some(letter)))
        }
        _ => fit(None),
    }
}

/// The largest table that is quickly solved, small rows first, with each heap's size in its column.
fn solved(
    scope: &Scope,
    (column, letter): (usize, Option<char>),
    beside: &[Vec<Datum>],
    budget: &Budget,
) -> Vec<(Vec<Datum>, i64)> {
    let mut reading = scope.reading.with(vec![None; scope.reading.names.len()]);
    reading.constants.retain(|(name, _)| name != "MISERE");
    if scope.rules.form.misere {
        reading.constants.push(("MISERE".into(), Setting::Fixed(Datum::Bool(false))));
    }
    // A filter on the constants keeps the rules meaningful, but one on the heaps would empty the table.
    let is_of_fields = |filter: &&str| {
        let mut words = filter.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| reading.names.iter().any(|name| name == word))
    };
    let filter = scope.question.filter.as_deref().filter(|filter| !is_of_fields(filter));
    let question = filter.into_iter().fold(Question::new(), Question::filter);
    let lowest = match scope.domains.as_ref().map(|domains| &domains[column]) {
        Some(Domain::Sequences(sequences)) if let Items::From(lowest) = sequences.items => lowest,
        _ => letter.is_some().into(),
    };
    let heap = |size: i64| match (letter, &beside[0][column]) {
        (Some(letter), _) => Datum::Str(letter.to_string().repeat(size as usize)),
        (_, Datum::Tuple(_)) => tuple_of(&[size]),
        _ => Datum::Int(size),
    };
    let table = |heaps: i64| -> Result<_> {
        let rows = beside.iter().flat_map(|row| each(row, column, (lowest..heaps).map(heap)));
        let (rows, mut solved) = (Vec::from_iter(rows), Vec::new());
        let mut region = Region::of(reading.clone(), &question, budget)?;
        region.ignore_order();
        region.listing = Some(&rows);
        region.walk(|session, _, row| {
            let grundy = session.learn(row, ValueKind::Grundy)?.grundy.unwrap_or_default();
            let mut row = row.to_vec();
            row[column] = Datum::Int(match &row[column] {
                Datum::Tuple(items) => extent(&items[0]),
                other => extent(other),
            } as i64);
            solved.push((row, grundy as i64));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(solved)
    };
    let mut largest = Vec::new();
    let _ = budget.within(FOR_THE_TABLE, || {
        for heaps in HEAPS {
            if 2 * largest.len() <= MOST_ROWS {
                largest = table(heaps)?;
            }
        }
        Ok(())
    });
    largest.sort_by_cached_key(|(row, _)| row.iter().map(extent).fold(0, u64::saturating_add));
    largest
}

/// The row with each of the values in one column.
fn each(row: &[Datum], column: usize, values: impl IntoIterator<Item = Datum>) -> Vec<Vec<Datum>> {
    let with = |value| [&row[..column], &[value], &row[column + 1..]].concat();
    values.into_iter().map(with).collect()
}
