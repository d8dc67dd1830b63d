//! The cheapest formula without cases that is right on some rows.
//!
//! It makes one pass over the bank for each kind of formula. Nearly every term fails within a few
//! rows, and pairs that must be equal meet through a hash of their values, so a pass is linear.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::bank::{Bank, UNDEFINED};
use crate::grammar::NAME;
use crate::operator::{Binary, Unary};
use crate::rows::Rows;
use crate::term::{Cost, Priced, Term, cost_of_int, cost_of_listing};

/// The cheapest terms are compared with all others by `<`.
const BASIC_TERMS: usize = 10;
const BASIC_COST: Cost = 4;
/// What it costs to use a term in a way that fits by chance, and explains nothing.
const TRICK: Cost = 20;
const HASHED_ROWS: usize = 16;
const MOST_LISTED: usize = 12;
const LONGEST_TABLE: i64 = 40;

/// The rows that are being fitted.
pub(crate) struct Fit<'a> {
    pub bank: &'a Bank,
    pub labels: &'a [i64],
    pub truths: bool,
    /// The largest constant that an unbounded term may be compared with. A larger one would only
    /// record where the table happens to end.
    pub small: i64,
}

/// The best so far, and the cost to beat.
struct Best {
    found: Option<Priced>,
    bound: Cost,
}

impl Best {
    fn offer(&mut self, cost: Cost, term: impl FnOnce() -> Term) {
        if cost < self.bound {
            *self = Self { found: Some(term().at(cost)), bound: cost };
        }
    }
}

impl Fit<'_> {
    /// Uses the first `terms` terms, and costs less than `bound`.
    pub fn direct(&self, rows: &Rows, terms: usize, bound: Cost) -> Option<Priced> {
        let rows: Vec<usize> = rows.iter().collect();
        let first = self.labels[*rows.first()?];
        let mut best = Best { found: None, bound };
        if rows.iter().all(|&row| self.labels[row] == first) {
            let constant = if self.truths { Term::Truth(first != 0) } else { Term::Int(first) };
            best.offer(if self.truths { 0 } else { cost_of_int(first) }, || constant);
        } else if self.truths {
            let (yes, no): (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| self.labels[row] != 0);
            self.truth(&yes, &no, terms, &mut best);
        } else {
            self.number(&rows, terms, &mut best);
        }
        best.found
    }

    pub fn allows(&self, term: &Term, constant: i64) -> bool {
        constant != UNDEFINED && (constant.abs() <= self.small || term.modulus().is_some())
    }

    fn truth(&self, yes: &[usize], no: &[usize], terms: usize, best: &mut Best) {
        for (index, Priced { term, cost }) in self.bank.terms.iter().enumerate().take(terms) {
            if cost + 2 >= best.bound {
                break;
            }
            let values = self.bank.values(index);
            for (inside, outside, holds) in [(yes, no, true), (no, yes, false)] {
                if let Some(set) = self.listing(term, values, inside, outside) {
                    // A table has few large counts, so a list of them may only be the start of a rule.
                    let is_trick =
                        set.len() > 2 && term.modulus().is_none() && term.any(&Term::is_count);
                    let cost = cost + cost_of_listing(&set) + TRICK * Cost::from(is_trick);
                    let cost = cost + Cost::from(term.is_truth() && holds == (set == [0]));
                    best.offer(cost, || holding(term.among(&set), holds));
                }
            }
            if let Some((cut, holds)) = cut(yes, no, |row| Some(values[row]).filter(is_defined))
                && self.allows(term, cut)
                && !term.is_truth()
            {
                best.offer(cost + 1 + cost_of_int(cut), || holding(at_most(term, cut), holds));
            }
        }
        self.equality(yes, no, true, terms, best);
        self.equality(no, yes, false, terms, best);
        self.inequality(yes, no, terms / 4, best);
    }

    /// The few values that a term takes `inside`, if it takes none of them `outside`.
    fn listing(
        &self,
        term: &Term,
        values: &[i64],
        inside: &[usize],
        outside: &[usize],
    ) -> Option<Vec<i64>> {
        let (mut set, mut others) = (SmallVec::<[i64; MOST_LISTED]>::new(), outside.iter());
        for &row in inside {
            if !set.contains(&values[row]) {
                if set.len() == MOST_LISTED || !self.allows(term, values[row]) {
                    return None;
                }
                set.push(values[row]);
            }
            // A look at the other side ends most failures early.
            if others.next().is_some_and(|&other| set.contains(&values[other])) {
                return None;
            }
        }
        let apart =
            outside.iter().all(|&row| is_defined(&values[row]) && !set.contains(&values[row]));
        set.sort_unstable();
        apart.then(|| set.to_vec())
    }

    /// Two terms that are equal on all of `same` and on none of `different`.
    fn equality(
        &self,
        same: &[usize],
        different: &[usize],
        holds: bool,
        terms: usize,
        best: &mut Best,
    ) {
        let terms = self.bank.cheaper_than(best.bound.saturating_sub(NAME + 1), terms);
        let mut groups: HashMap<u64, SmallVec<[u32; 4]>> = HashMap::with_capacity(terms);
        for right in 0..terms {
            let ys = self.bank.values(right);
            let group = groups.entry(fingerprint(same, |row| ys[row])).or_default();
            for &left in group.iter() {
                let xs = self.bank.values(left as usize);
                let equal =
                    |row: usize| is_defined(&xs[row].min(ys[row])).then(|| xs[row] == ys[row]);
                if different.iter().all(|&row| equal(row) == Some(false))
                    && same.iter().all(|&row| equal(row) == Some(true))
                {
                    let (x, y) = (&self.bank.terms[left as usize], &self.bank.terms[right]);
                    let test = || holding(x.term.with(Binary::Eq, y.term.clone()), holds);
                    // Two involved terms are often equal by chance, so they cost extra.
                    let extra = 2 * x.cost.saturating_sub(BASIC_COST) + mismatch(&x.term, &y.term);
                    best.offer(x.cost + y.cost + 1 + extra, test);
                }
            }
            if group.len() < group.inline_size() {
                group.push(right as u32);
            }
        }
    }

    /// A basic term that is at most another term, give or take a constant.
    fn inequality(&self, yes: &[usize], no: &[usize], terms: usize, best: &mut Best) {
        for (left, x) in self.bank.terms.iter().enumerate().take(BASIC_TERMS) {
            let xs = self.bank.values(left);
            for right in
                left + 1..self.bank.cheaper_than(best.bound.saturating_sub(x.cost + 1), terms)
            {
                let (y, ys) = (&self.bank.terms[right], self.bank.values(right));
                let gap = |row: usize| {
                    xs[row].checked_sub(ys[row]).filter(|_| is_defined(&xs[row].min(ys[row])))
                };
                let Some((cut, holds)) =
                    cut(yes, no, gap).filter(|(cut, _)| cut.abs() <= self.small)
                else {
                    continue;
                };
                let (op, offset) = if cut < 0 { (Binary::Lt, cut + 1) } else { (Binary::Le, cut) };
                let cost =
                    x.cost + y.cost + 1 + if offset == 0 { 0 } else { 1 + cost_of_int(offset) };
                let cost = cost + mismatch(&x.term, &y.term);
                best.offer(cost, || holding(x.term.with(op, y.term.plus(offset)), holds));
            }
        }
    }

    fn number(&self, rows: &[usize], terms: usize, best: &mut Best) {
        for (index, Priced { term, cost }) in self.bank.terms.iter().enumerate().take(terms) {
            if *cost >= best.bound {
                break;
            }
            let values = self.bank.values(index);
            let constant = |op: Binary| {
                let gap = |&row: &usize| {
                    op.apply(self.labels[row], Some(values[row]).filter(is_defined)?)
                };
                gap(&rows[0]).filter(|&first| rows.iter().all(|row| gap(row) == Some(first)))
            };
            if let Some(offset) = constant(Binary::Sub) {
                best.offer(cost + if offset == 0 { 0 } else { 1 + cost_of_int(offset) }, || {
                    term.plus(offset)
                });
            } else if let Some(total) = constant(Binary::Add) {
                best.offer(cost + 1 + cost_of_int(total), || match total {
                    0 => term.then(Unary::Negate),
                    _ => Term::Int(total).with(Binary::Sub, term.clone()),
                });
            } else if let Some(table) = self.table(term, values, rows) {
                best.offer(cost + 2 + table.len() as Cost, || {
                    Term::Table(term.clone().into(), table.into())
                });
            }
        }
        for (op, inverse) in
            [(Binary::Add, Binary::Sub), (Binary::Sub, Binary::Add), (Binary::Xor, Binary::Xor)]
        {
            self.combination(rows, op, inverse, terms, best);
        }
    }

    /// The label for each value of a remainder, if the remainder decides it.
    fn table(&self, term: &Term, values: &[i64], rows: &[usize]) -> Option<Vec<i64>> {
        let mut table = vec![None; term.modulus().filter(|&m| m <= LONGEST_TABLE)? as usize];
        for &row in rows {
            let entry = table.get_mut(usize::try_from(values[row]).ok()?)?;
            if *entry.get_or_insert(self.labels[row]) != self.labels[row] {
                return None;
            }
        }
        table.into_iter().collect()
    }

    /// Two terms that `op` turns into the label.
    fn combination(
        &self,
        rows: &[usize],
        op: Binary,
        inverse: Binary,
        terms: usize,
        best: &mut Best,
    ) {
        let terms = self.bank.cheaper_than(best.bound.saturating_sub(NAME + 1), terms);
        let print = |term: usize| fingerprint(rows, |row| self.bank.values(term)[row]);
        let cheapest: HashMap<u64, usize> =
            (0..terms).rev().map(|term| (print(term), term)).collect();
        for right in 0..terms {
            let ys = self.bank.values(right);
            let wanted = |row: usize| inverse.apply(self.labels[row], ys[row]).unwrap_or(UNDEFINED);
            if let Some(&left) = cheapest.get(&fingerprint(rows, wanted))
                && let xs = self.bank.values(left)
                && rows
                    .iter()
                    .all(|&row| is_defined(&xs[row].min(ys[row])) && xs[row] == wanted(row))
            {
                let (x, y) = (&self.bank.terms[left], &self.bank.terms[right]);
                best.offer(x.cost + y.cost + 1, || x.term.with(op, y.term.clone()));
            }
        }
    }
}

/// What it costs extra to compare a remainder with a number of another sort, as in
/// `n % 3 < 2 * n.bit_count()`, which packs several cases into a riddle.
pub(crate) fn mismatch(one: &Term, other: &Term) -> Cost {
    let is_unlike = |residue: &Term, other: &Term| {
        let is_plain = other.is_truth() || matches!(other, Term::Name(_));
        residue.modulus().is_some() && other.modulus().is_none() && !is_plain
    };
    let is_scaled =
        |term: &Term| matches!(term, Term::Binary(Binary::Mul, sides) if sides[1].is_count());
    let scales_a_count = one.is_count() && is_scaled(other) || other.is_count() && is_scaled(one);
    TRICK * Cost::from(is_unlike(one, other) || is_unlike(other, one))
        + 3 * Cost::from(scales_a_count)
}

pub(crate) fn is_defined(value: &i64) -> bool {
    *value != UNDEFINED
}

/// `term <= cut`, spelt with the constant that is nearer to zero.
pub(crate) fn at_most(term: &Term, cut: i64) -> Term {
    if cut < 0 { term.with(Binary::Lt, cut + 1) } else { term.with(Binary::Le, cut) }
}

fn holding(test: Term, holds: bool) -> Term {
    if holds { test } else { test.negated() }
}

fn fingerprint(rows: &[usize], value: impl Fn(usize) -> i64) -> u64 {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix =
        |hash: u64, &row: &usize| (hash.rotate_left(23) ^ value(row) as u64).wrapping_mul(MIXER);
    rows.iter().take(HASHED_ROWS).fold(0, mix)
}

/// The constant nearest to zero that has the values of one side at or below it and those of the
/// other above it, and whether `yes` is the lower side.
fn cut(yes: &[usize], no: &[usize], value: impl Fn(usize) -> Option<i64>) -> Option<(i64, bool)> {
    let (mut least, mut most) = ([i64::MAX; 2], [i64::MIN; 2]);
    for place in 0..yes.len().max(no.len()) {
        for (side, rows) in [yes, no].into_iter().enumerate() {
            if let Some(&row) = rows.get(place) {
                let value = value(row)?;
                (least[side], most[side]) = (least[side].min(value), most[side].max(value));
            }
        }
        if most[0] >= least[1] && most[1] >= least[0] {
            return None;
        }
    }
    let lower = usize::from(most[0] >= least[1]);
    Some((0.clamp(most[lower], least[1 - lower] - 1), lower == 0))
}
