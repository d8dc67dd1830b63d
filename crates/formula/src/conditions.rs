//! The tests that a formula may split its cases on, each with the rows that pass it.

use hashbrown::HashSet;

use crate::direct::{Fit, at_most, is_defined, mismatch};
use crate::operator::Binary;
use crate::rows::Rows;
use crate::term::{Cost, Term, cost_of_int};

/// These cheapest terms are compared with many constants, and the others with a few.
const FAVOURED_TERMS: usize = 12;
const MANY_CONSTANTS: usize = 40;
const FEW_CONSTANTS: usize = 3;
/// A value this many times the one before it is far beyond the table.
const GAP: i64 = 4;

#[derive(Clone)]
pub(crate) struct Condition {
    pub test: Term,
    pub cost: Cost,
    pub rows: Rows,
}

/// Tests of the first `terms` terms, cheapest first. Each is followed by its opposite.
/// The value from which a sequence has `settled` into its period is one of the constants.
pub(crate) fn conditions(fit: &Fit, terms: usize, settled: Option<i64>) -> Vec<Condition> {
    let count = fit.labels.len();
    let total = |&term: &usize| fit.bank.values(term).iter().all(is_defined);
    let usable: Vec<usize> = (0..terms.min(fit.bank.terms.len())).filter(total).collect();
    let mut tests = Vec::new();
    let mut add = |test, cost, passes: &dyn Fn(usize) -> bool| {
        tests.push(Condition { test, cost, rows: Rows::passing(count, passes) });
    };
    for (rank, &index) in usable.iter().enumerate() {
        let (x, xs) = (&fit.bank.terms[index], fit.bank.values(index));
        let before = settled.map(|n| n - 1).filter(|&n| rank == 0 && fit.allows(&x.term, n));
        for constant in constants(fit, index, rank < FAVOURED_TERMS).into_iter().chain(before) {
            // An exception for the smallest heaps is the plainest thing in a formula.
            let is_plain = matches!(x.term, Term::Name(_));
            let cost = if is_plain { 1 } else { x.cost + 1 } + cost_of_int(constant);
            add(x.term.among(&[constant]), cost, &|row| xs[row] == constant);
            add(at_most(&x.term, constant), cost, &|row| xs[row] <= constant);
        }
        for &other in usable.iter().take(rank.min(FAVOURED_TERMS / 2)) {
            let (y, ys) = (&fit.bank.terms[other], fit.bank.values(other));
            let cost = x.cost + y.cost + 1 + mismatch(&x.term, &y.term);
            let test = |op| y.term.with(op, x.term.clone());
            add(test(Binary::Eq), cost, &|row| ys[row] == xs[row]);
            add(test(Binary::Lt), cost, &|row| ys[row] < xs[row]);
            add(test(Binary::Gt), cost, &|row| ys[row] > xs[row]);
        }
    }
    tests.sort_by_key(|test| test.cost);
    let all = Rows::passing(count, |_| true);
    let mut seen: HashSet<Rows> = [all, all.without(&all)].into_iter().collect();
    tests.retain(|test| seen.insert(test.rows) && seen.insert(all.without(&test.rows)));
    let with_opposite = |test: Condition| {
        let opposite =
            Condition { test: test.test.negated(), rows: all.without(&test.rows), ..test };
        [test, opposite]
    };
    tests.into_iter().flat_map(with_opposite).collect()
}

/// The values of a term that are nearest to zero, the last of a remainder, and those at which
/// rows far beyond the table begin: a proof sends them where the rules change.
fn constants(fit: &Fit, index: usize, favoured: bool) -> Vec<i64> {
    let term = &fit.bank.terms[index].term;
    let mut values = fit.bank.values(index).to_vec();
    values.retain(|&value| fit.allows(term, value));
    values.sort_unstable_by_key(|&value| (value.abs(), value));
    values.dedup();
    let after_gap = |pair: &[i64]| (pair[1] / GAP > pair[0].abs() + GAP).then(|| pair[1] - 1);
    let far: Vec<i64> = values.windows(2).filter(|_| favoured).filter_map(after_gap).collect();
    values.truncate(if favoured { MANY_CONSTANTS } else { FEW_CONSTANTS });
    values.extend(term.modulus().map(|modulus| modulus - 1));
    values.extend(far.into_iter().flat_map(|before| [before, before + 1]));
    values
}
