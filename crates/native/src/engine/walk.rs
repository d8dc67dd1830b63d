//! A compiled loop over a stretch of the positions in a box, in the order of their indices.

use std::mem::offset_of;

use winnable_core::Layout;

use super::layout::{AxisCode, LayoutCode, Place};
use crate::code::{Atom, Interval, Op};
use crate::context::Context;
use crate::specialise::Specialiser;

/// The most positions between two payments of fuel.
const LONGEST_RUN: i64 = 1 << 14;

/// Builds `visit` for each index from `first` up to `end`, which is at most the layout's size. The
/// context's `place` is the index being visited. The cells are worked out once for each run along
/// the innermost axis.
pub fn walk(
    to: &mut Specialiser,
    layout: &Layout,
    [first, end]: [Atom; 2],
    visit: impl FnOnce(&mut Specialiser, Place),
) {
    let (size, inner) = (layout.sizes[0] as i64, layout.axes[layout.innermost]);
    let (outer, start) = to.code.block(&[Interval::new(0, size)]);
    to.code.enter(outer, &[first]);
    let more = to.code.op(Op::Lt, start[0], end);
    to.when(more, |to| {
        let mut cells = layout.build_cells(&mut to.code, &start);
        let from = layout.build_digit(&mut to.code, &start, &inner);
        let row = to.code.sub(start[0], from);
        let row = to.code.opaque(row, Interval::new(0, size - inner.radix));
        let limits = [to.code.sub(end, row), to.code.add(from, LONGEST_RUN)];
        let stop = limits.into_iter().fold(inner.radix.into(), |a, b| to.code.op(Op::Min, a, b));
        let (len, after) = (to.code.sub(stop, from), to.code.add(row, stop));
        to.write(offset_of!(Context, place), start[0]);
        to.charge(len);
        let (run, digit) = to.code.block(&[Interval::new(0, inner.radix - 1)]);
        to.code.enter(run, &[from]);
        cells[inner.cell] = inner.cell(&mut to.code, digit[0]);
        let (index, mark) = (to.code.add(row, digit[0]), to.mark());
        to.write(offset_of!(Context, place), index);
        visit(to, Place { cells, key: vec![index] });
        to.release(mark);
        let next = to.code.add(digit[0], 1);
        let more = to.code.op(Op::Lt, next, stop);
        to.when(more, |to| to.code.jump(run, &[next]));
        to.code.jump(outer, &[after]);
    });
}
