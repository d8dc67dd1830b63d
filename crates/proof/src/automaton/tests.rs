use winnable_core::Budget;

use super::{Numeration, Relation, Space};
use crate::linear::{Linear, Var};
use crate::work::Work;

const NUMERATIONS: [Numeration; 4] =
    [Numeration::BINARY, Numeration::FIBONACCI, Numeration::Base(3), Numeration::Metallic(2)];

fn in_each_numeration(test: impl Fn(Space, &mut fastrand::Rng)) {
    let work = Work::new(&Budget::default());
    for numeration in NUMERATIONS {
        test(Space { numeration, work: &work }, &mut fastrand::Rng::with_seed(1));
    }
}

fn form(factors: [i64; 2], constant: i64) -> Linear {
    let term = |track: usize| Linear::from(Var::track(track)).times(factors[track].into());
    term(0).plus(&term(1)).plus(&constant.into())
}

fn square(side: u64) -> impl Iterator<Item = [u64; 2]> {
    (0..side * side).map(move |cell| [cell % side, cell / side])
}

#[test]
fn words_spell_their_points() {
    in_each_numeration(|Space { numeration, .. }, rng| {
        for point in square(20).chain([[u64::MAX, 0], [rng.u64(..), rng.u64(..)]]) {
            assert_eq!(numeration.point(&numeration.word(&point), 2).as_deref(), Some(&point[..]));
        }
    });
    assert_eq!(Numeration::FIBONACCI.word(&[12]), [1, 0, 1, 0, 1]);
    assert_eq!(Numeration::FIBONACCI.point(&[1, 1], 1), None);
}

#[test]
fn linear_conditions_agree_with_arithmetic() {
    in_each_numeration(|space, rng| {
        for _ in 0..40 {
            let factors = [(); 2].map(|()| rng.i64(1..5) * [1, -1][rng.usize(..2)]);
            let centre = [(); 2].map(|()| rng.u64(..) >> [62, 59, 6][rng.usize(..3)]);
            let form =
                form(factors, -factors[0] * centre[0] as i64 - factors[1] * centre[1] as i64);
            let near =
                square(9).map(|step| [0, 1].map(|i| (centre[i] + step[i]).saturating_sub(4)));
            let points: Vec<_> = square(25).chain(near).collect();
            for relation in
                [Relation::Zero, Relation::NotNegative, Relation::MultipleOf(rng.i128(2..8))]
            {
                let set = space.linear(&form, relation).unwrap();
                for point in &points {
                    let value = form.at(set.vars(), point).unwrap();
                    assert_eq!(
                        set.contains(point),
                        relation.holds(value),
                        "{form:?} {relation:?} {point:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn a_witness_may_be_longer_than_the_rest() {
    in_each_numeration(|space, _| {
        let far_above = space.linear(&form([-7, 1], -1_000_000), Relation::Zero).unwrap();
        let everything = space.constant(&[Var::track(0)], true).unwrap();
        assert!(space.exists(&far_above, Var::track(1)).unwrap() == everything);
        let values = space.exists(&far_above, Var::track(0)).unwrap();
        let (first, is_all) = space.members(&values, 3).unwrap();
        assert_eq!(
            (first.into_iter().flatten().collect(), is_all),
            (vec![1_000_000, 1_000_007, 1_000_014], false)
        );
    });
}

#[test]
fn the_least_member_is_least_by_sum_and_then_in_order() {
    in_each_numeration(|space, rng| {
        for _ in 0..20 {
            let mut condition = |relation| {
                let form = form([rng.i64(1..4), rng.i64(1..4)], -rng.i64(0..30));
                space.linear(&form, relation).unwrap()
            };
            let (large, excluded) =
                (condition(Relation::NotNegative), condition(Relation::MultipleOf(2)));
            let set = space.minus(&large, &excluded).unwrap();
            let is_member = |point: &[u64; 2]| large.contains(point) && !excluded.contains(point);
            let expected = square(40).filter(is_member).min_by_key(|&[a, b]| (a + b, a));
            assert_eq!(
                space.least(&set, set.vars()).unwrap().as_deref(),
                expected.as_ref().map(|p| &p[..])
            );
        }
    });
}
