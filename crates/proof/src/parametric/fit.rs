//! Fits a formula to samples: first its pieces and their periods, then the rules of each.
//! Both are decision lists, built greedily. Nothing here is trusted.

use std::cmp::Reverse;

use winnable_core::{Attempt, Stop, ValueKind};

use super::conjunction::{Atoms, Bits, Conjunction};
use super::formula::{Atom, Form, Leaf, Literal, Piece, Rule};
use super::layout::Layout;
use super::samples::{Row, Slice};
use crate::automaton::Relation;
use crate::work::Work;

const MOST_PIECES: usize = 8;
/// How many conditions the rules of a piece may have, and how many if it could be cut in two instead.
const MOST_LITERALS: usize = 36;
const FEW_LITERALS: usize = 10;
const LARGEST_MODULUS: i128 = 6;
const MOST_DIRECTIONS: usize = 64;
/// Grundy values up to this one are taken one at a time.
const FEW_VALUES: i128 = 6;

pub(super) fn no_period() -> Stop {
    Stop::declined("the values show no period that is linear in the constants")
}

/// Pieces without their rules.
pub(super) fn pieces(layout: &Layout, slices: &[Slice], work: &Work) -> Attempt<Vec<Piece>> {
    let (cells, parameters) = (layout.cells, &layout.parameters[..]);
    let points: Vec<_> = slices.iter().map(|slice| &slice.cells[..]).collect();
    let atoms = linear_atoms(cells, parameters, &[], &points, work)?;
    let slopes = Form::all(cells, parameters, -1..=8, if parameters.len() == 1 { 8 } else { 5 });
    let mut periods: Vec<_> = (1..=24).map(|constant| Form::constant(cells, constant)).collect();
    periods.extend(
        slopes[1..]
            .iter()
            .flat_map(|slope| [0, 1, -1, 2, -2, 3, 4, 5, 6].map(|by| slope.offset(by))),
    );
    work.spend(4 * periods.len() * slices.len())?;
    let exact: Vec<_> = periods
        .iter()
        .map(|it| Bits::of(slices, |slice| it.at(&slice.cells) == slice.period))
        .collect();

    let (mut left, mut pieces) = (Bits::of(slices, |_| true), Vec::new());
    while left.count() > 0 {
        let mut likeliest: Vec<_> = (0..periods.len()).collect();
        likeliest.sort_by_cached_key(|&index| Reverse(left.common(&exact[index])));
        let mut found = None;
        for period in likeliest.into_iter().take(3).map(|index| &periods[index]) {
            let fits = Bits::of(slices, |slice| {
                let length = period.at(&slice.cells);
                length > 0 && length % slice.period == 0
            });
            let sides = (left.narrowed(&fits, true), left.narrowed(&fits, false));
            // A less likely period must do much better.
            let to_beat =
                found.as_ref().map_or(0, |(_, best): &(_, Conjunction)| 2 * best.covered.count());
            found =
                atoms.best(sides, to_beat, |_, _| true, work)?.map(|best| (period, best)).or(found);
        }
        let (period, best) = found.filter(|_| pieces.len() < MOST_PIECES).ok_or_else(no_period)?;
        let own = slices.iter().enumerate().filter(|(index, _)| best.covered.contains(*index));
        pieces.push(Piece {
            conditions: atoms.literals(&best),
            preperiod: preperiod(&slopes, &own.map(|(_, slice)| slice).collect::<Vec<_>>()),
            period: period.clone(),
            divisor: Form::constant(cells, 1),
            rules: Vec::new(),
        });
        left = left.narrowed(&best.covered, false);
    }
    Ok(pieces)
}

/// The form that is least on the whole, of those that reach every slice's preperiod.
fn preperiod(slopes: &[Form], slices: &[&Slice]) -> Form {
    let raised = |slope: &Form| {
        let short = slices.iter().map(|slice| slice.preperiod - slope.at(&slice.cells)).max();
        slope.offset(short.unwrap_or(0) as i64)
    };
    let total = |form: &Form| slices.iter().map(|slice| form.at(&slice.cells)).sum::<i128>();
    slopes.iter().map(raised).min_by_key(total).expect("there is the slope 0")
}

/// Comparisons and residues over the parameters and the other coordinates.
fn linear_atoms(
    cells: usize,
    parameters: &[usize],
    others: &[usize],
    points: &[&[i128]],
    work: &Work,
) -> Attempt<Atoms> {
    let used = [parameters, others].concat();
    let mut directions = Form::all(cells, &used, -6..=6, if used.len() <= 2 { 7 } else { 4 });
    // The first of the other coordinates, or else of the parameters, has a positive factor.
    directions.retain(|form| {
        let leading =
            others.iter().chain(parameters).map(|&cell| form.factors[cell]).find(|&it| it != 0);
        leading > Some(0)
            && others.iter().all(|&cell| form.factors[cell].abs() <= 1)
            && form.factors.iter().fold(0, |all, &factor| num_integer::gcd(all, factor)) == 1
    });
    let is_flag = |&cell: &usize| points.iter().all(|point| (0..=1).contains(&point[cell]));
    let flags: Vec<_> = others.iter().copied().filter(is_flag).collect();
    directions.retain(|form| form.size() <= 2 || flags.iter().all(|&cell| form.factors[cell] == 0));
    directions.truncate(MOST_DIRECTIONS);
    let mut candidates = Vec::new();
    for (index, direction) in directions.iter().enumerate() {
        let reach = if direction.size() == 1 {
            12
        } else if directions.len() < 24 {
            6
        } else {
            2
        };
        let cost = |extra: i64| 3 * direction.size() + extra;
        // A flag, such as `turn`, is no amount to compare others with.
        let is_mixed =
            direction.size() > 1 && flags.iter().any(|&cell| direction.factors[cell] != 0);
        for by in (-reach..=reach).filter(|_| !is_mixed) {
            candidates.push((cost(i64::abs(by)), index, by, Relation::NotNegative));
            candidates.push((cost(i64::abs(by) + 2), index, by, Relation::Zero));
        }
        for modulus in
            (2..=LARGEST_MODULUS).filter(|&it| direction.size() <= if it <= 3 { 3 } else { 2 })
        {
            let residues = 0..if modulus == 2 { 1 } else { modulus as i64 };
            candidates.extend(
                residues
                    .map(|by| (cost(modulus as i64), index, -by, Relation::MultipleOf(modulus))),
            );
        }
    }
    candidates.sort_by_key(|candidate| candidate.0);
    work.spend((candidates.len() / 2 + 2 * directions.len()) * points.len())?;
    let column = |direction: &Form| {
        points.iter().map(|point| direction.at(point) as i32).collect::<Vec<_>>()
    };
    let (columns, mut atoms): (Vec<_>, _) =
        (directions.iter().map(column).collect(), Atoms::default());
    for (_, index, by, relation) in candidates {
        let (column, zero) = (&columns[index], -by as i32);
        let holds = match relation {
            Relation::NotNegative => Bits::of(column, |&int| int >= zero),
            Relation::Zero => Bits::of(column, |&int| int == zero),
            Relation::MultipleOf(modulus) => {
                Bits::of(column, |&int| (int - zero) % modulus as i32 == 0)
            }
        };
        atoms.add(Atom::Is(directions[index].offset(by), relation), holds);
    }
    Ok(atoms)
}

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
                has_many_values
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

    // Quotients are harder to prove, so a parity must halve the number of conditions.
    let list =
        Decisions { atoms: &atoms, divisor_of: &divisor_of, leaves: &leaves, right: &right, work };
    let (all, most) =
        (Bits::of(rows, |_| true), if cut.is_some() { FEW_LITERALS } else { MOST_LITERALS });
    let plain = list.fit(all.clone(), most, false)?;
    let most = plain.as_ref().map_or(most, |(rules, _)| literals(rules) / 2);
    let with_parity = if most > 0 { list.fit(all, most, true)? } else { None };
    let Some((rules, divisor)) = with_parity.or(plain) else {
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
        has_parity: bool,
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
                agree(divisor, self.leaves[index].1) && !mixes(&self.leaves[index].0)
            };
            let mut likeliest: Vec<_> = (0..self.leaves.len()).filter(is_usable).collect();
            likeliest.sort_by_cached_key(|&index| Reverse(left.common(&self.right[index])));
            let mut found: Option<(usize, Conjunction)> = None;
            for index in likeliest.into_iter().take(5) {
                let may_add = |literals: &[(usize, bool)], atom: usize| {
                    let own = self.divisor_of[atom];
                    own.is_none()
                        || has_parity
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
