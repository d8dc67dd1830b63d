//! Looks through many splits for any of 128 consecutive values at once.
//!
//! A split's value, xor the window's start, is narrowed to a byte that saturates outside the window.
//! Two byte shuffles then look it up in the set of values that are still wanted:
//!
//! ```text
//! byte:  | outside | column: 3 bits | row: 4 bits |        wanted = rows[row] >> column & 1
//! ```

pub(super) const WIDTH: usize = 128;

/// Values from `start`, a multiple of [`WIDTH`]. Bit `i` of `wanted` stands for `start + i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub start: u16,
    pub wanted: u128,
}

impl Window {
    /// Strikes out each value that is the xor of two items at the same index, and stops once none is
    /// wanted. Returns roughly how many pairs it read. Every value is below `bound`.
    #[inline(always)]
    pub fn strike(&mut self, a: &[u16], b: &[u16], bound: usize) -> usize {
        // Narrowing takes its input as signed.
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new().filter(|_| bound <= 1 << 15) {
            return crate::cpu::vectorised(
                #[inline(always)]
                || self.strike_with_avx2(simd, a, b),
            );
        }
        let _ = bound;
        self.strike_one_by_one(a, b)
    }

    fn strike_one_by_one(&mut self, a: &[u16], b: &[u16]) -> usize {
        let finished = a.iter().zip(b).position(|(a, b)| {
            self.wanted &= !1u128.checked_shl((a ^ b ^ self.start).into()).unwrap_or(0);
            self.wanted == 0
        });
        finished.unwrap_or(a.len())
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn strike_with_avx2(&mut self, simd: pulp::x86::V3, a: &[u16], b: &[u16]) -> usize {
        use bytemuck::cast;

        type Block = [[u16; 16]; 4];
        const BLOCK: usize = 64;

        let Some(last) = a.len().checked_sub(BLOCK) else { return self.strike_one_by_one(a, b) };
        let (avx, avx2) = (simd.avx, simd.avx2);
        let (start, nibble) = (avx._mm256_set1_epi16(self.start as i16), avx._mm256_set1_epi8(15));
        let columns = avx._mm256_set1_epi64x(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
        let (zero, ones) = (avx._mm256_setzero_si256(), i64::from_le_bytes([1; 8]));
        let (mut rows, low_then_high) = (zero, avx._mm256_set_epi64x(ones, 0, ones, 0));
        for (column, bits) in cast::<_, [u16; 8]>(self.wanted).into_iter().enumerate() {
            let halves =
                avx2._mm256_shuffle_epi8(avx._mm256_set1_epi16(bits as i16), low_then_high);
            let is_set = avx2._mm256_cmpeq_epi8(avx2._mm256_and_si256(halves, columns), columns);
            let bit = avx2._mm256_and_si256(is_set, avx._mm256_set1_epi8((1u8 << column) as i8));
            rows = avx2._mm256_or_si256(rows, bit);
        }
        let row_numbers = cast::<[[u8; 16]; 2], _>([std::array::from_fn(|row| row as u8); 2]);
        // A closure might be compiled apart, without AVX2.
        macro_rules! column_of {
            ($bytes:expr) => {{
                let numbers = avx2._mm256_and_si256(avx2._mm256_srli_epi16::<4>($bytes), nibble);
                avx2._mm256_shuffle_epi8(columns, numbers)
            }};
        }

        // The last block overlaps the one before it, which does no harm.
        let (whole_a, whole_b) = (a.as_chunks::<BLOCK>().0, b.as_chunks::<BLOCK>().0);
        let tail = a[last..].first_chunk().zip(b[last..].first_chunk());
        for (index, (a, b)) in whole_a.iter().zip(whole_b).chain(tail).enumerate() {
            let (a, b): (&Block, &Block) = (bytemuck::cast_ref(a), bytemuck::cast_ref(b));
            macro_rules! look_up {
                ($part:literal) => {{
                    let first = avx2._mm256_xor_si256(cast(a[$part]), cast(b[$part]));
                    let second = avx2._mm256_xor_si256(cast(a[$part + 1]), cast(b[$part + 1]));
                    let bytes = avx2._mm256_packus_epi16(
                        avx2._mm256_xor_si256(first, start),
                        avx2._mm256_xor_si256(second, start),
                    );
                    let row = avx2._mm256_shuffle_epi8(rows, bytes);
                    (bytes, avx2._mm256_and_si256(row, column_of!(bytes)))
                }};
            }
            let ((low, low_hits), (high, high_hits)) = (look_up!(0), look_up!(2));
            let any = avx2._mm256_or_si256(low_hits, high_hits);
            if avx._mm256_testz_si256(any, any) == 1 {
                continue;
            }
            let mut lanes = !cast::<_, u64>([
                avx2._mm256_movemask_epi8(avx2._mm256_cmpeq_epi8(low_hits, zero)),
                avx2._mm256_movemask_epi8(avx2._mm256_cmpeq_epi8(high_hits, zero)),
            ]);
            let found: [u8; BLOCK] = cast([low, high]);
            while lanes != 0 {
                let offset = found[lanes.trailing_zeros() as usize];
                let all = avx._mm256_set1_epi8(offset as i8);
                let row = avx2._mm256_cmpeq_epi8(row_numbers, avx2._mm256_and_si256(all, nibble));
                rows = avx2._mm256_andnot_si256(avx2._mm256_and_si256(row, column_of!(all)), rows);
                self.wanted &= !(1 << (offset & 127));
                lanes &= lanes - 1;
            }
            if self.wanted == 0 {
                return index * BLOCK;
            }
        }
        a.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_strike_what_the_plain_loop_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let (len, bound) = (rng.usize(..400), 1usize << rng.u32(5..=16));
            let start = (rng.usize(..bound) / WIDTH * WIDTH) as u16;
            let a: Vec<u16> = (0..len).map(|_| rng.usize(..bound) as u16).collect();
            let near = |&a: &u16| a ^ start ^ (rng.usize(..bound) >> rng.u32(..10)) as u16;
            let b: Vec<u16> = a.iter().map(near).collect();
            let mut fast = Window { start, wanted: rng.u128(..) & rng.u128(..) >> rng.u32(..128) };
            let mut plain = fast;
            fast.strike(&a, &b, bound);
            plain.strike_one_by_one(&a, &b);
            assert_eq!(fast, plain);
        }
    }
}
