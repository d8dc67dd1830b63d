//! Numbers the positions in a box, one range for each cell, in mixed radix.
//!
//! The last cell varies fastest. Where the width varies, a missing cell counts as the low end of
//! its range; the length is the first cell, so different positions still get different numbers.

use std::ops::RangeInclusive;

/// The number of every position that is not in the box. No box is this large.
pub(crate) const OUTSIDE: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Axis {
    low: i64,
    /// The high end minus the low end.
    span: u64,
    stride: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    axes: Vec<Axis>,
    volume: u64,
    variable: bool,
}

impl Grid {
    /// Ranges shorter than this look like the squares of a board, or like heaps.
    const SHORT: u64 = 16;

    /// `None` if the numbers would not fit 63 bits.
    pub fn new(ranges: &[RangeInclusive<i64>], variable: bool) -> Option<Self> {
        let mut volume = 1u64;
        let mut axes = Vec::with_capacity(ranges.len());
        for range in ranges.iter().rev() {
            let span = range.end().abs_diff(*range.start());
            axes.push(Axis { low: *range.start(), span, stride: volume });
            volume = volume.checked_mul(span.checked_add(1)?).filter(|&v| v < 1 << 63)?;
        }
        axes.reverse();
        Some(Self { axes, volume, variable })
    }

    /// A box that holds no position.
    pub fn empty(variable: bool) -> Self {
        Self { axes: Vec::new(), volume: 0, variable }
    }

    pub fn volume(&self) -> u64 {
        self.volume
    }

    /// How a position's number changes with each cell.
    pub fn strides(&self) -> impl Iterator<Item = u64> {
        self.axes.iter().map(|axis| axis.stride)
    }

    pub fn ranges(&self) -> Vec<RangeInclusive<i64>> {
        self.axes.iter().map(|axis| axis.low..=axis.low.wrapping_add_unsigned(axis.span)).collect()
    }

    #[inline]
    pub fn number(&self, position: &[i64]) -> u64 {
        if position.len() > self.axes.len() { OUTSIDE } else { number(&self.axes, position) }
    }

    /// Appends the number of the position at the end of each `stride` words. The width is fixed.
    pub fn number_each(&self, words: &[i64], stride: usize, numbers: &mut Vec<u64>) {
        macro_rules! unrolled_for {
            ($($width:literal)*) => {
                match self.axes.len() {
                    0 => numbers.extend(words.chunks_exact(stride).map(|_| OUTSIDE)),
                    $($width => self.number_unrolled::<$width>(words, stride, numbers),)*
                    width => {
                        let records = words.chunks_exact(stride);
                        numbers.extend(records.map(|record| self.number(&record[stride - width..])));
                    }
                }
            };
        }
        unrolled_for!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    }

    #[inline(never)]
    fn number_unrolled<const WIDTH: usize>(
        &self,
        mut words: &[i64],
        stride: usize,
        numbers: &mut Vec<u64>,
    ) {
        let axes: &[Axis; WIDTH] = self.axes.first_chunk().expect("there is an axis for each cell");
        while let Some((record, rest)) = words.split_at_checked(stride)
            && let Some(position) = record.last_chunk::<WIDTH>()
        {
            numbers.push(number(axes, position));
            words = rest;
        }
    }

    /// The position that has this number.
    pub fn decode(&self, mut number: u64, position: &mut Vec<i64>) {
        position.clear();
        for axis in &self.axes {
            position.push(axis.low.wrapping_add_unsigned(number / axis.stride));
            number %= axis.stride;
        }
        if self.variable {
            position.truncate(1 + position[0] as usize);
        }
    }

    /// Steps a position of fixed width to the one with the next number.
    #[inline]
    pub fn step(&self, position: &mut [i64]) {
        for (cell, axis) in position.iter_mut().zip(&self.axes).rev() {
            if cell.abs_diff(axis.low) < axis.span {
                *cell += 1;
                return;
            }
            *cell = axis.low;
        }
    }

    /// What to add to a number here to get its number in `wider`, if that is always the same.
    pub fn offset_in(&self, wider: &Self) -> Option<u64> {
        let ((old, rest), (new, wider_rest)) =
            (self.axes.split_first()?, wider.axes.split_first()?);
        (rest == wider_rest).then(|| old.low.abs_diff(new.low) * new.stride)
    }

    /// A box that also holds `position`, with room to spare so that it is seldom outgrown.
    /// A `bold` one has far more, and supposes that cells with short ranges are alike.
    pub fn widened(&self, position: &[i64], bold: bool) -> Option<Self> {
        let mut ranges = self.ranges();
        for (range, &cell) in ranges.iter_mut().zip(position) {
            *range = stretched(range, cell, bold);
        }
        ranges.extend(position.iter().skip(self.axes.len()).map(|&cell| cell..=cell));
        if bold {
            share_short_ranges(&mut ranges[usize::from(self.variable)..]);
        }
        Self::new(&ranges, self.variable)
    }
}

#[inline(always)]
fn number(axes: &[Axis], position: &[i64]) -> u64 {
    let mut number = 0;
    for (axis, cell) in axes.iter().zip(position) {
        let offset = cell.wrapping_sub(axis.low) as u64;
        if offset > axis.span {
            return OUTSIDE;
        }
        number += offset * axis.stride;
    }
    number
}

fn stretched(range: &RangeInclusive<i64>, cell: i64, bold: bool) -> RangeInclusive<i64> {
    let (low, high) = (*range.start(), *range.end());
    let size = high.abs_diff(low).saturating_add(1);
    let step = match (bold, size < Grid::SHORT) {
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
    let is_short = |range: &RangeInclusive<i64>| range.end().abs_diff(*range.start()) < Grid::SHORT;
    let short = ranges.iter().filter(|range| is_short(range)).cloned();
    let hull = short.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()));
    if let Some(hull) = hull.filter(is_short) {
        ranges.iter_mut().filter(|range| is_short(range)).for_each(|range| *range = hull.clone());
    }
}
