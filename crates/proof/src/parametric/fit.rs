//! Proposes the pieces of a formula and their periods, as a decision list that is built greedily.

use std::cmp::Reverse;

use winnable_core::{Attempt, Stop};

use super::conjunction::{Atoms, Bits, Conjunction};
use super::formula::{Atom, Form, Piece};
use super::layout::Layout;
use super::samples::Slice;
use crate::automaton::Relation;
use crate::work::Work;

const MOST_PIECES: usize = 8;
const LARGEST_MODULUS: i128 = 6;
const MOST_DIRECTIONS: usize = 64;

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
pub(super) fn linear_atoms(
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
