//! The points of a box of ranges, from small to large.
//!
//! Within a range, a value's rank is its place in the order 0, 1, -1, 2, -2, … So rank 0 is the
//! simplest value, and the size of a point is the sum of its ranks.

use std::ops::{ControlFlow, RangeInclusive};

use fastrand::Rng;

pub(super) fn value(range: &RangeInclusive<i64>, rank: u64) -> i64 {
    let (low, high, rank) =
        (i128::from(*range.start()), i128::from(*range.end()), i128::from(rank));
    let on_both_sides = 2 * high.min(-low);
    (match () {
        () if rank <= on_both_sides && rank % 2 == 1 => (rank + 1) / 2,
        () if rank <= on_both_sides => -rank / 2,
        () if high > -low => low + rank,
        () => high - rank,
    }) as i64
}

pub(super) fn rank(range: &RangeInclusive<i64>, value: i64) -> Option<u64> {
    let (low, high, at) = (i128::from(*range.start()), i128::from(*range.end()), i128::from(value));
    let rank = match () {
        () if at.abs() <= high.min(-low) => 2 * at.abs() - i128::from(at > 0),
        () if high > -low => at - low,
        () => high - at,
    };
    range.contains(&value).then_some(rank as u64)
}

pub(super) fn size(point: &[u64]) -> u128 {
    point.iter().copied().map(u128::from).sum()
}

/// Visits the points with ranks up to `tops` by their size, and then in order.
pub(super) fn by_size<B>(
    tops: &[u64],
    visit: &mut impl FnMut(&[u64]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    (0..=size(tops)).try_for_each(|total| with_size(tops, total, &mut Vec::new(), visit))
}

fn with_size<B>(
    tops: &[u64],
    total: u128,
    point: &mut Vec<u64>,
    visit: &mut impl FnMut(&[u64]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let [top, rest @ ..] = tops else { return visit(point) };
    for rank in total.saturating_sub(size(rest))..=total.min(u128::from(*top)) {
        point.push(rank as u64);
        with_size(rest, total - rank, point, visit)?;
        point.pop();
    }
    ControlFlow::Continue(())
}

/// The tops of the part of a box whose ranks have at most `bits` bits.
pub(super) fn within(tops: &[u64], bits: u32) -> Vec<u64> {
    tops.iter()
        .map(|&top| top.min(u64::MAX.unbounded_shr(u64::BITS.saturating_sub(bits))))
        .collect()
}

pub(super) fn bits(tops: &[u64]) -> u32 {
    tops.iter().map(|top| u64::BITS - top.leading_zeros()).max().unwrap_or(0)
}

/// Mostly uniform, but often tiny, at the top, or beside another rank, where special cases hide.
pub(super) fn random(tops: &[u64], rng: &mut Rng) -> Vec<u64> {
    let mut point: Vec<u64> = Vec::new();
    for &top in tops {
        let rank = match (rng.u8(..12), point.last()) {
            (0 | 1, Some(_)) => rng.u64(..3),
            (2, Some(&previous)) => previous.saturating_add_signed(rng.i64(-1..=1)),
            (3, _) if tops.len() > 1 => rng.u64(..3),
            (4, _) => top.saturating_sub(rng.u64(..3)),
            (5, _) => rng.u64(..=top) >> rng.u32(..bits(&[top]).max(1)),
            _ => rng.u64(..=top),
        };
        point.push(rank.min(top));
    }
    point
}

/// Up to `most` corners of a box and neighbours of its top, which comes first.
pub(super) fn extremes(tops: &[u64], most: usize) -> Vec<Vec<u64>> {
    let changed = |change: fn(u64) -> u64| {
        (0..tops.len()).map(move |axis| {
            let mut point = tops.to_vec();
            point[axis] = change(point[axis]);
            point
        })
    };
    let alone = (0..tops.len())
        .map(|axis| (0..).zip(tops).map(|(at, &top)| top * u64::from(at == axis)).collect());
    let others = changed(|_| 0).chain(changed(|top| top.saturating_sub(1))).chain(alone);
    [tops.to_vec()].into_iter().chain(others).take(most).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_order_every_range_by_distance_from_zero() {
        for range in (-4..=4).flat_map(|low| (low..=4).map(move |high| low..=high)) {
            let mut values: Vec<i64> = range.clone().collect();
            values.sort_by_key(|value| (value.abs(), *value < 0));
            for (place, expected) in (0..).zip(values) {
                assert_eq!((value(&range, place), rank(&range, expected)), (expected, Some(place)));
            }
            assert_eq!(rank(&range, 5), None);
        }
        assert_eq!(value(&(i64::MIN..=i64::MAX), u64::MAX), i64::MIN);
    }

    #[test]
    fn a_box_is_visited_once_by_size() {
        let mut points = Vec::new();
        let _ = by_size(&[1, 0, 2], &mut |point| {
            points.push(point.to_vec());
            ControlFlow::<()>::Continue(())
        });
        assert_eq!(points, [[0, 0, 0], [0, 0, 1], [1, 0, 0], [0, 0, 2], [1, 0, 1], [1, 0, 2]]);
    }
}
