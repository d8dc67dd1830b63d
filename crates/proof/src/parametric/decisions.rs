//! Proposes the rules of one piece, as a decision list (Rivest 1987): each rule covers as many of the
//! samples that are left as it can get right.

use std::cmp::Reverse;

use winnable_core::{Attempt, Stop, ValueKind};

use super::conjunction::{Atoms, Bits, Conjunction};
use super::fit::linear_atoms;
use super::formula::{Atom, Form, Leaf, Literal, Piece, Rule};
use super::layout::Layout;
use super::samples::Row;
use crate::automaton::Relation;
use crate::work::Work;

/// How many conditions the rules of a piece may have, and how many if it could be cut in two instead.
const MOST_LITERALS: usize = 36;
const FEW_LITERALS: usize = 10;
/// Grundy values up to this one are taken one at a time.
const FEW_VALUES: i128 = 6;

/// Gives a piece the rules and the divisor that explain the rows. Or else returns a condition on
/// the order of two parameters, by which it should first be cut in two.
pub(super) fn rules(
    layout: &Layout,
    piece: &mut Piece,
    rows: &[Row],
    goal: ValueKind,
    work: &Work,
) -> Attempt<Option<Literal>> {
    let Layout { cells, ref parameters, ref heaps, .. } = *layout;
    let is_other = |cell: &usize| {
        !parameters.contains(cell) && heaps.iter().all(|heap| heap.limit != Some(*cell))
    };
    let others: Vec<_> = (0..cells).filter(is_other).collect();
    let points: Vec<_> = rows.iter().map(|row| &row.0[..]).collect();
    let mut atoms = linear_atoms(cells, parameters, &others, &points, work)?;

    let largest = rows.iter().map(|row| row.1).max().unwrap_or(0);
    let constant =
        |value| (Leaf { form: Form::constant(cells, value as i64), is_quotient: false }, None);
    let mut leaves: Vec<(Leaf, Option<usize>)> =
        (0..=largest.min(FEW_VALUES)).map(constant).collect();
    let has_many_values = goal == ValueKind::Grundy && largest > FEW_VALUES;
    let mut dividends = Form::all(cells, &[&parameters[..], &[heaps[0].cell]].concat(), -1..=1, 2);
    dividends.retain(|form| form.factors[heaps[0].cell] == 1);
    let near = |form: &Form| [0, -1, 1].map(|by| form.offset(by));
    let dividends: Vec<_> = dividends.iter().flat_map(near).collect();
    let mut divisors: Vec<_> = Form::all(cells, parameters, 0..=1, 1)[1..]
        .iter()
        .flat_map(|it| [it.clone(), it.offset(1)])
        .collect();
    divisors.retain(|divisor| points.iter().all(|point| divisor.at(point) > 0));
    if has_many_values {
        let forms = Form::all(cells, &[&parameters[..], &others].concat(), -1..=1, 3);
        leaves.extend(
            forms[1..].iter().flat_map(near).map(|form| (Leaf { form, is_quotient: false }, None)),
        );
    }
    // The divisor of each atom that has one.
    let mut divisor_of = vec![None; atoms.all.len()];
    for (index, divisor) in divisors.iter().enumerate() {
        for form in &dividends {
            work.spend(8 * rows.len())?;
            let odd = Literal { atom: Atom::Odd(form.clone()), holds: true };
            atoms
                .add(odd.atom.clone(), Bits::of(&points, |point| odd.at(point, divisor.at(point))));
            divisor_of.resize(atoms.all.len(), Some(index));
            leaves.extend(
                (goal == ValueKind::Grundy && largest > 2)
                    .then(|| (Leaf { form: form.clone(), is_quotient: true }, Some(index))),
            );
        }
    }
    work.spend(8 * rows.len() * leaves.len())?;
    let is_right = |(leaf, divisor): &(Leaf, Option<usize>)| {
        Bits::of(rows, |(point, value)| {
            leaf.at(point, divisor.map_or(1, |index| divisors[index].at(point))) == *value
        })
    };
    let right: Vec<_> = leaves.iter().map(is_right).collect();

    let orders = Form::all(cells, parameters, -1..=1, 2).into_iter();
    let orders = orders.filter(|form| form.size() == 2 && form.factors.iter().sum::<i64>() == 0);
    let cuts = |form: &Form| {
        [-1, 1].iter().all(|&sign| points.iter().any(|it| form.at(it).signum() == sign))
    };
    let cut = orders
        .into_iter()
        .find(cuts)
        .map(|form| Literal { atom: Atom::Is(form, Relation::NotNegative), holds: true });

    // Quotients are harder to prove, so they must leave hardly any conditions, or halve them.
    let list =
        Decisions { atoms: &atoms, divisor_of: &divisor_of, leaves: &leaves, right: &right, work };
    let (all, most) =
        (Bits::of(rows, |_| true), if cut.is_some() { FEW_LITERALS } else { MOST_LITERALS });
    let mut found = list.fit(all.clone(), 1, true)?;
    if found.is_none() {
        let plain = list.fit(all.clone(), most, false)?;
        let most = plain.as_ref().map_or(most, |(rules, _)| literals(rules) / 2);
        found = if most > 1 { list.fit(all, most, true)?.or(plain) } else { plain };
    }
    let Some((rules, divisor)) = found else {
        return cut
            .map(Some)
            .ok_or_else(|| Stop::declined("no short formula over the constants gives the values"));
    };
    piece.rules = rules;
    piece.divisor = divisor.map_or(Form::constant(cells, 1), |index| divisors[index].clone());
    Ok(None)
}

fn literals(rules: &[Rule]) -> usize {
    rules.iter().map(|rule| rule.conditions.len()).sum()
}

struct Decisions<'a> {
    atoms: &'a Atoms,
    divisor_of: &'a [Option<usize>],
    leaves: &'a [(Leaf, Option<usize>)],
    /// The rows whose value each leaf gives.
    right: &'a [Bits],
    work: &'a Work,
}

impl Decisions<'_> {
    /// Rules with at most `most` conditions, and the one divisor that they use.
    fn fit(
        &self,
        mut left: Bits,
        most: usize,
        may_divide: bool,
    ) -> Attempt<Option<(Vec<Rule>, Option<usize>)>> {
        let (mut rules, mut divisor) = (Vec::<Rule>::new(), None);
        while literals(&rules) <= most {
            let agree = |one: Option<usize>, other: Option<usize>| {
                one.zip(other).is_none_or(|(a, b)| a == b)
            };
            // A quotient can be compared with a constant, but with no other linear form.
            let mixes = |leaf: &Leaf| {
                let differs =
                    |other: &Leaf| other.form.size() > 0 && other.is_quotient != leaf.is_quotient;
                leaf.form.size() > 0 && rules.iter().any(|rule| differs(&rule.leaf))
            };
            let is_usable = |&index: &usize| {
                let (leaf, own) = &self.leaves[index];
                agree(divisor, *own) && !mixes(leaf) && (may_divide || own.is_none())
            };
            let mut likeliest: Vec<_> = (0..self.leaves.len()).filter(is_usable).collect();
            likeliest.sort_by_cached_key(|&index| Reverse(left.common(&self.right[index])));
            let mut found: Option<(usize, Conjunction)> = None;
            for index in likeliest.into_iter().take(5) {
                let may_add = |literals: &[(usize, bool)], atom: usize| {
                    let own = self.divisor_of[atom];
                    own.is_none()
                        || may_divide
                            && agree(own, divisor.or(self.leaves[index].1))
                            && literals.iter().all(|literal| agree(own, self.divisor_of[literal.0]))
                };
                let sides = (
                    left.narrowed(&self.right[index], true),
                    left.narrowed(&self.right[index], false),
                );
                let to_beat = found.as_ref().map_or(0, |(_, best)| best.covered.count());
                found = self
                    .atoms
                    .best(sides, to_beat, may_add, self.work)?
                    .map(|best| (index, best))
                    .or(found);
            }
            let Some((index, best)) = found else { break };
            let mut used = best.literals.iter().filter_map(|literal| self.divisor_of[literal.0]);
            divisor = divisor.or(self.leaves[index].1).or(used.next());
            rules.push(Rule {
                conditions: self.atoms.literals(&best),
                leaf: self.leaves[index].0.clone(),
            });
            left = left.narrowed(&best.covered, false);
            if best.literals.is_empty() {
                return Ok(Some((rules, divisor)));
            }
        }
        Ok(None)
    }
}
