//! Seeds over a tuple or a string: folds of its items, index classes, gaps, runs or mirror pairs.

use std::collections::BTreeSet;

use super::{MOST_PARAMETERS, Seeds, periodic_bodies};
use crate::fold::{Fold, List, Slice, Source, Total, View};
use crate::operator::Binary::*;
use crate::operator::Unary::*;
use crate::repeats::period_of_items;
use crate::samples::Kind;
use crate::term::{Cost, Priced, Term};
use crate::vocabulary::Takes;

/// How many different items are counted and looked for.
const MOST_ITEMS: usize = 4;

impl Seeds<'_> {
    pub(super) fn of_sequence(&mut self, name: usize) {
        let samples = self.samples;
        let ints = samples.names_of(Kind::Int).into_iter().take(MOST_PARAMETERS);
        let periodic = periodic_bodies(&self.parameters(ints, 0), false);
        let items: BTreeSet<_> = samples.rows.iter().flat_map(|row| row[name].items()).collect();
        let mut items: Vec<i64> = items.into_iter().copied().collect();
        items.sort_by_key(|item| item.unsigned_abs());
        items.truncate(MOST_ITEMS);

        let whole = List::whole(name);
        self.of_count(Term::Length(name), 3, &periodic);
        self.add(Term::Length(name).with(Mod, 2), 3);
        for &item in &items {
            let is_item = Term::Item.with(Eq, item);
            let count = |list: &List| Fold::term(Total::Sum, list, is_item.clone());
            self.of_count(count(&whole), 5, &periodic);
            for skipped in [0, 1] {
                self.add(count(&List::Slice(View::Items.of(name), Slice::Forwards(skipped))), 8);
            }
            for end in [0, -1] {
                self.add(Term::Element(name, end).with(Eq, item), 6);
            }
            self.of_indices(&List::Places(name, item), 8);
        }
        self.add(Term::Element(name, 0).with(Eq, Term::Element(name, -1)), 7);
        self.add(Fold::term(Total::Distinct, &whole, Term::Item), 7);
        let counts = List::Slice(View::Counts.of(name), Slice::Whole);
        self.add(Fold::term(Total::Sum, &counts, Term::Item.with(Mod, 2)), 9);
        self.add(Fold::term(Total::Max, &counts, Term::Item), 9);
        self.add(Fold::term(Total::Xor, &counts, Term::Item), 10);
        self.of_runs(View::Runs(None).of(name), 10, &[]);
        for helper in
            samples.vocabulary.helpers.iter().filter(|it| it.takes == Takes::Sequence(name))
        {
            self.add(Term::Call(helper.clone(), [Term::Name(name)].into()), 4);
        }
        let is_text = samples.names[name].kind == Kind::Text;
        let mismatches = Fold::term(Total::Sum, &List::Mismatches(name), Term::Item);
        self.add(mismatches, if is_text { 5 } else { 8 });
        if is_text { self.of_text(name, &items, &periodic) } else { self.of_tuple(name, &periodic) }
    }

    /// Shapes take no remainder of a count but by 2, so the others are here, and dear.
    fn of_count(&mut self, count: Term, cost: Cost, periodic: &[Priced]) {
        for modulus in 3..=5 {
            self.add(count.with(Mod, modulus), cost + 4 + modulus as Cost);
        }
        for body in periodic.iter().filter(|body| body.cost <= 5) {
            self.add(body.term.at_item(&count), cost + body.cost + 2);
        }
        self.against_constants(&count, cost + 1);
        self.add(count, cost);
    }

    fn of_text(&mut self, name: usize, letters: &[i64], periodic: &[Priced]) {
        let whole = List::whole(name);
        let count = |letter: i64| Fold::term(Total::Sum, &whole, Term::Item.with(Eq, letter));
        for (index, &letter) in letters.iter().enumerate() {
            for &other in &letters[index + 1..] {
                self.of_rivals(&count(letter), &count(other), 8);
                for body in run_bodies() {
                    let runs =
                        |letter| List::Slice(View::Runs(Some(letter)).of(name), Slice::Whole);
                    let total = |letter| Fold::term(Total::Sum, &runs(letter), body.term.clone());
                    self.add(total(letter).with(Sub, total(other)), 12 + body.cost);
                }
            }
            self.add(Fold::term(Total::Before, &whole, Term::Item.with(Ne, letter)), 9);
            self.of_runs(View::Runs(Some(letter)).of(name), 7, periodic);
            for skipped in [0, 1] {
                let by_turns =
                    List::Slice(View::SortedRuns(letter).of(name), Slice::Backwards(skipped));
                self.add(Fold::term(Total::Sum, &by_turns, Term::Item), 11);
            }
        }
        for class in &self.samples.vocabulary.classes {
            let codes: Vec<i64> = class.chars().map(|letter| u32::from(letter).into()).collect();
            self.add(Fold::term(Total::Sum, &whole, Term::Item.among(&codes)), 3);
        }
    }

    /// How many items have each remainder.
    fn of_residues(&mut self, list: &List, modulus: i64, cost: Cost) {
        let count =
            |residue| Fold::term(Total::Sum, list, Term::Item.with(Mod, modulus).with(Eq, residue));
        for residue in 0..modulus {
            self.add(count(residue).with(Mod, 2), cost);
            self.add(count(residue), cost);
        }
        for residue in 1..=modulus / 2 {
            let opposite = if 2 * residue == modulus { 0 } else { modulus - residue };
            self.of_rivals(&count(residue), &count(opposite), cost + 1);
        }
    }

    /// Two counts that play uses up against each other.
    fn of_rivals(&mut self, one: &Term, other: &Term, cost: Cost) {
        let lead = one.with(Sub, other.clone());
        self.add(one.with(Min, other.clone()), cost);
        self.add(lead.then(Abs), cost + 1);
        self.add(lead, cost);
    }

    /// A run is often a heap.
    fn of_runs(&mut self, runs: Source, cost: Cost, periodic: &[Priced]) {
        let (list, x) = (List::Slice(runs, Slice::Whole), Term::Item);
        for body in run_bodies() {
            self.add(Fold::term(Total::Sum, &list, body.term), cost + body.cost);
        }
        self.add(Fold::term(Total::Max, &list, x.clone()), cost + 1);
        let own = [x.clone().at(1), x.with(Div, 2).at(4), x.with(Mod, 3).at(4)];
        for body in own.iter().chain(self.heap_values).chain(periodic) {
            self.add(Fold::term(Total::Xor, &list, body.term.clone()), cost + body.cost);
        }
    }

    fn of_tuple(&mut self, name: usize, periodic: &[Priced]) {
        let (items, sorted, x) = (View::Items.of(name), View::Sorted.of(name), Term::Item);
        let whole = List::whole(name);
        self.of_list(&whole, 3, periodic);
        self.of_heaps(&whole, 6);
        let total = |total| Fold::term(total, &whole, Term::Item);
        let (sum, length) = (total(Total::Sum), Term::Length(name));
        for extreme in [total(Total::Max), total(Total::Min)] {
            let place = Fold::term(Total::Before, &whole, x.with(Eq, extreme.clone()));
            self.add(place.with(Mod, 2), 10);
            self.against_constants(&extreme, 5);
            self.add(extreme, 4);
        }
        self.of_totals(&sum, &total(Total::Max), total(Total::Min));
        self.against_constants(&sum, 4);
        for body in periodic {
            self.add(body.term.at_item(&sum), body.cost + 5);
        }
        for (index, cost) in [(0, 4), (-1, 4), (1, 5), (2, 6), (-2, 6)] {
            self.add(Term::Element(name, index), cost);
        }
        for skipped in [1, 0] {
            self.of_list(&List::Slice(items, Slice::Forwards(skipped)), 6, periodic);
            self.of_list(&List::Slice(items, Slice::Backwards(skipped)), 7, &[]);
            for slice in [Slice::Backwards(skipped), Slice::Forwards(skipped)] {
                self.add(Fold::term(Total::Sum, &List::Slice(sorted, slice), x.clone()), 8);
            }
        }
        for floor in [0, -1] {
            self.of_list(&List::Gaps(items, floor), 9, periodic);
            for (body, cost) in [(x.clone(), 11), (x.plus(-1), 13)] {
                self.add(Fold::term(Total::Xor, &List::Gaps(sorted, floor), body), cost);
            }
        }
        self.of_indices(&List::OddPlaces(name), 8);
        self.add(Fold::term(Total::Sum, &whole, x.with(Gt, 1)), 7);
        self.add(Fold::term(Total::Before, &whole, x.with(Gt, 1)), 7);
        self.of_residues(&whole, 2, 7);
        self.of_residues(&whole, 3, 8);
        if let Some(period) = period_of_items(self.samples, name) {
            self.of_residues(&whole, period, 5);
        }
        for (body, cost) in [(x.then(PrimeFactors), 10), (x.then(DistinctPrimes), 12)] {
            self.add(Fold::term(Total::Xor, &whole, body.clone()), cost);
            self.add(Fold::term(Total::Sum, &whole, body).with(Mod, 2), cost + 1);
        }
        let residues = (3..=5).map(|modulus| x.with(Mod, modulus).at(3));
        for body in residues.chain(self.heap_values.iter().chain(periodic).cloned()) {
            let [largest, nim_sum] =
                [Total::Max, Total::Xor].map(|total| Fold::term(total, &whole, body.term.clone()));
            // The losing positions of a tame misère game.
            let tame = largest.with(Gt, 1).choose(nim_sum.with(Eq, 0), nim_sum.with(Eq, 1));
            self.add(tame, 12 + body.cost);
            self.add(largest, 4 + body.cost);
        }
        for first in [0, 1] {
            self.add(total(Total::Missing(first)).with(Mod, 2), 10);
            self.add(total(Total::Missing(first)), 8);
            self.add(total(Total::Missing(first)).with(Min, total(Total::Max)).with(Mod, 2), 12);
        }
        // The moves that are left when play ends in 0, 1, 2, ... or in all multiples of the gcd.
        let steps = length.with(Mul, length.plus(-1)).with(Div, 2);
        self.add(sum.with(Sub, steps).with(Mod, 2), 12);
        let multiples = total(Total::Max).with(Div, total(Total::Gcd));
        self.add(multiples.with(Sub, Fold::term(Total::Distinct, &whole, x)).with(Mod, 2), 14);
        self.add(total(Total::Gcd), 9);
    }

    /// As in coin-turning games, whose coins may be counted from 0 or from 1.
    pub(super) fn of_indices(&mut self, list: &List, cost: Cost) {
        let sum = Fold::term(Total::Sum, list, Term::Item);
        self.add(Fold::term(Total::Xor, list, Term::Item), cost);
        self.add(Fold::term(Total::Sum, list, Term::Item.with(Mod, 2)), cost + 3);
        self.add(sum.with(Mod, 2), cost + 2);
        self.add(sum, cost);
        for body in &self.bodies[1..] {
            self.all.push(Fold::term(Total::Xor, list, body.term.clone()).at(cost + body.cost + 1));
            let from_one = body.term.at_item(&Term::Item.plus(1));
            self.all.push(Fold::term(Total::Xor, list, from_one).at(cost + body.cost + 1));
        }
    }

    fn of_list(&mut self, list: &List, cost: Cost, periodic: &[Priced]) {
        for body in self.bodies.iter().chain(periodic) {
            for total in [Total::Xor, Total::Sum] {
                let fold = Fold::term(total, list, body.term.clone());
                self.all.push(fold.at(cost + body.cost + Cost::from(body.cost > 0)));
            }
        }
        self.add(Fold::term(Total::Sum, list, Term::Item).with(Mod, 2), cost + 2);
    }
}

/// How many moves a run may hold.
fn run_bodies() -> [Priced; 4] {
    let x = Term::Item;
    [Term::Int(1).at(1), x.with(Mod, 2).at(3), x.with(Div, 2).at(3), x.plus(-2).with(Max, 0).at(3)]
}
