//! Paths and cycles of any length, in constant time.
//!
//! Arc Kayles on a path of n vertices is the octal game 0.07 on a heap of n. Node Kayles on it is
//! 0.137, which is 0.07 on a heap of n + 1. Every move on a cycle leaves the same path. The values
//! of 0.07 have period 34 from heap 53 (Guy and Smith), as a test proves again.

use super::Variant;

const PREPERIOD: usize = 53;
const PERIOD: usize = 34;

const DAWSON: [u8; PREPERIOD + PERIOD] = {
    let mut values = [0; PREPERIOD + PERIOD];
    let mut heap = 2;
    while heap < values.len() {
        let (mut options, mut left) = (0u32, 0);
        while left <= heap - 2 {
            options |= 1 << (values[left] ^ values[heap - 2 - left]);
            left += 1;
        }
        values[heap] = options.trailing_ones() as u8;
        heap += 1;
    }
    values
};

#[inline]
fn dawson(heap: usize) -> u32 {
    let early = if heap < DAWSON.len() { heap } else { PREPERIOD + (heap - PREPERIOD) % PERIOD };
    DAWSON[early].into()
}

#[inline]
pub(super) fn path(variant: Variant, vertices: usize) -> u32 {
    dawson(vertices + usize::from(variant == Variant::Node))
}

/// The value of the path that any move on a cycle leaves, which is the same under both rules.
#[inline]
pub(super) fn opened_cycle(vertices: usize) -> u32 {
    dawson(vertices - 2)
}

/// The value of a connected graph with no degree above 2.
#[inline]
pub(super) fn value(variant: Variant, vertices: usize, edges: usize) -> u32 {
    if edges < vertices { path(variant, vertices) } else { u32::from(opened_cycle(vertices) == 0) }
}
