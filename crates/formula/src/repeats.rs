//! Periods that a table shows, and the formula that spells one out with its exceptions.

use std::rc::Rc;

use hashbrown::HashMap;
use winnable_core::{Budget, Repetition, Result};

use crate::operator::Binary;
use crate::samples::{Cell, Kind, Samples};
use crate::term::{Cost, Priced, Term, cost_of_listing};

/// The first part of a table may hold exceptions. The rest must repeat this many times.
const REPEATS: usize = 3;
const LONGEST_OF_ITEMS: i64 = 6;
const LONGEST_ALONG_AN_AXIS: i64 = 200;

/// The labels in order, if the table is one run of consecutive values of one int.
pub(crate) fn sequence(samples: &Samples) -> Option<(i64, &[i64])> {
    let [name] = &samples.names[..] else { return None };
    let run = (name.lowest..i64::MAX)
        .zip(&samples.rows)
        .take_while(|(n, row)| row[0] == Cell::Int(*n))
        .count();
    (name.kind == Kind::Int && 2 * run > samples.len())
        .then(|| (name.lowest, &samples.labels[..run]))
}

/// The least period of all but the first quarter of the table's sequence.
pub(crate) fn period(samples: &Samples, budget: &Budget) -> Result<Option<Repetition>> {
    let labels = sequence(samples).unwrap_or_default().1;
    let convinces = |Repetition { period, preperiod }| {
        preperiod <= labels.len() / 4 && preperiod + REPEATS * period <= labels.len()
    };
    Repetition::least(labels, labels.len() / REPEATS, convinces, budget)
}

/// The periods along the int names, given that of the sequence if the table is one.
pub(crate) fn periods(samples: &Samples, period: Option<usize>) -> Vec<i64> {
    let mut periods: Vec<i64> = match sequence(samples) {
        Some(_) => period.map(|period| period as i64).into_iter().collect(),
        None => {
            let labels =
                samples.rows.iter().map(|row| &**row).zip(samples.labels.iter().copied()).collect();
            let names = samples.names_of(Kind::Int).into_iter();
            names.filter_map(|name| period_along(samples, &labels, name)).collect()
        }
    };
    periods.retain(|&period| period > 1);
    periods.sort_unstable();
    periods.dedup();
    periods
}

fn period_along(samples: &Samples, labels: &HashMap<&[Cell], i64>, name: usize) -> Option<i64> {
    let lowest = samples.names[name].lowest;
    let extent =
        samples.rows.iter().filter_map(|row| row[name].int()).max()?.checked_sub(lowest)?;
    let repeats = |&period: &i64| {
        let mut earlier = Vec::new();
        samples.rows.iter().zip(&samples.labels).rev().all(|(row, label)| {
            let back = row[name].int().map_or(lowest, |value| value.saturating_sub(period));
            row[..].clone_into(&mut earlier);
            earlier[name] = Cell::Int(back);
            back < lowest + extent / 4
                || labels.get(&earlier[..]).is_none_or(|found| found == label)
        })
    };
    (1..=(extent / REPEATS as i64).min(LONGEST_ALONG_AN_AXIS)).find(repeats)
}

/// The least modulus such that only the remainders of a tuple's items matter.
pub(crate) fn period_of_items(samples: &Samples, name: usize) -> Option<i64> {
    (2..=LONGEST_OF_ITEMS).find(|&modulus| {
        let mut labels = HashMap::new();
        let agree = samples.rows.iter().zip(&samples.labels).all(|(row, &label)| {
            let mut reduced = row.clone();
            reduced[name] =
                Cell::Items(row[name].items().iter().map(|it| it.rem_euclid(modulus)).collect());
            *labels.entry(reduced).or_insert(label) == label
        });
        agree && 2 * labels.len() < samples.len()
    })
}

/// The formula of a sequence that repeats, if it has no exception past `small`.
pub(crate) fn spelt_out(samples: &Samples, period: usize, small: i64) -> Option<Priced> {
    let (first, labels) = sequence(samples)?;
    let residue = |n: i64| n.rem_euclid(period as i64) as usize;
    let mut pattern = vec![0; period];
    for (n, &label) in (first..i64::MAX).zip(labels) {
        pattern[residue(n)] = label;
    }
    let heaps = (first..i64::MAX).zip(labels.iter().copied());
    let exceptions: Vec<_> = heaps.filter(|&(n, label)| label != pattern[residue(n)]).collect();
    if exceptions.last().is_some_and(|&(n, _)| n - first > small) {
        return None;
    }
    Some(if samples.truths { truth(&pattern, &exceptions) } else { number(&pattern, &exceptions) })
}

fn truth(pattern: &[i64], exceptions: &[(i64, i64)]) -> Priced {
    let n = Term::Name(0);
    let rarer = i64::from(2 * pattern.iter().sum::<i64>() <= pattern.len() as i64);
    let residues: Vec<i64> =
        (0..).zip(pattern).filter(|(_, label)| **label == rarer).map(|r| r.0).collect();
    let listed = n.with(Binary::Mod, pattern.len() as i64).among(&residues);
    let mut formula =
        if rarer == 1 { listed } else { listed.negated() }.at(4 + cost_of_listing(&residues));
    for label in [0, 1] {
        let heaps: Vec<i64> = exceptions.iter().filter(|e| e.1 == label).map(|e| e.0).collect();
        if !heaps.is_empty() {
            let cost = formula.cost + 4 + cost_of_listing(&heaps);
            formula = n.among(&heaps).choose(Term::Truth(label == 1), formula.term).at(cost);
        }
    }
    // Readers know this form best, so it wins against tricks that are a little shorter.
    formula.term.at(formula.cost * 3 / 5)
}

fn number(pattern: &[i64], exceptions: &[(i64, i64)]) -> Priced {
    let n = Term::Name(0);
    let rule = match *pattern {
        [only] => Term::Int(only),
        _ => Term::Table(n.with(Binary::Mod, pattern.len() as i64).into(), pattern.into()),
    };
    let cost = 6 + pattern.len() as Cost;
    if exceptions.is_empty() {
        return rule.at(cost);
    }
    Term::Except(Rc::new([n, rule]), exceptions.into()).at(cost + 4 + 4 * exceptions.len() as Cost)
}
