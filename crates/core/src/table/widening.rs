//! Guesses a larger box for the positions, once one has been outgrown.

use std::ops::RangeInclusive;

use super::Layout;

/// Ranges shorter than this look like the squares of a board, or like heaps.
const SHORT: u64 = 16;

impl Layout {
    /// A box that also holds `position`, with room to spare so that it is seldom outgrown.
    /// A `bold` one has far more, and supposes that cells with short ranges are alike.
    pub(super) fn widened(&self, position: &[i64], bold: bool) -> Option<Self> {
        let mut ranges = self.ranges();
        for (range, &cell) in ranges.iter_mut().zip(position) {
            *range = stretched(range, cell, bold);
        }
        ranges.extend(position.iter().skip(self.axes.len()).map(|&cell| cell..=cell));
        if bold {
            share_short_ranges(&mut ranges[usize::from(self.variable)..]);
        }
        Self::of_box(&ranges, self.variable)
    }
}

fn stretched(range: &RangeInclusive<i64>, cell: i64, bold: bool) -> RangeInclusive<i64> {
    let (low, high) = (*range.start(), *range.end());
    let size = high.abs_diff(low).saturating_add(1);
    let step = match (bold, size < SHORT) {
        (false, true) => 1,
        (false, false) | (true, true) => size,
        (true, false) => size.saturating_mul(15),
    };
    if cell < low {
        // Most fields never go below zero.
        let floor = if cell >= 0 { 0 } else { i64::MIN };
        cell.min(low.saturating_sub_unsigned(step).max(floor))..=high
    } else if cell > high {
        low..=cell.max(high.saturating_add_unsigned(step))
    } else {
        low..=high
    }
}

fn share_short_ranges(ranges: &mut [RangeInclusive<i64>]) {
    let is_short = |range: &RangeInclusive<i64>| range.end().abs_diff(*range.start()) < SHORT;
    let short = ranges.iter().filter(|range| is_short(range)).cloned();
    let hull = short.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()));
    if let Some(hull) = hull.filter(is_short) {
        ranges.iter_mut().filter(|range| is_short(range)).for_each(|range| *range = hull.clone());
    }
}
