//! How the cells of a position, each within known bounds, make a key.
//!
//! Each cell is a digit in a mixed radix. A dense table is indexed by that one number. For a hashed
//! table the digits fill whole bits, in as many words as it takes, with the value's code on top:
//!
//! ```text
//! | digit | digit | digit |    …    | code | digit | digit |
//!         first word                      last word
//! ```

use crate::native::code::{Atom, Builder, Interval, Linear, Op};

pub const MOST_WORDS: usize = 8;

/// The bits of a word that are used, which keeps every word from being negative.
const WORD_BITS: u32 = 63;

pub type Key = [i64; MOST_WORDS];

/// One cell, as a digit of the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub cell: usize,
    pub range: Interval,
    /// Whether the digit counts down from the top of the range.
    pub descending: bool,
    pub radix: i64,
    word: usize,
    stride: i64,
}

impl Axis {
    pub fn new(cell: usize, range: Interval, descending: bool) -> Self {
        Self { cell, range, descending, radix: range.count() as i64, word: 0, stride: 0 }
    }

    /// The cell whose digit is 0.
    pub fn origin(&self) -> i64 {
        if self.descending { self.range.hi } else { self.range.lo }
    }

    /// How the key changes when the cell grows by one.
    pub fn slope(&self) -> i64 {
        if self.descending { -self.stride } else { self.stride }
    }

    pub fn digit(&self, code: &mut Builder, cell: Atom) -> Atom {
        if self.descending { code.sub(self.range.hi, cell) } else { code.sub(cell, self.range.lo) }
    }

    pub fn cell(&self, code: &mut Builder, digit: Atom) -> Atom {
        let digit = code.bounded(digit, Interval::new(0, self.range.hi - self.range.lo));
        code.op(if self.descending { Op::Sub } else { Op::Add }, self.origin(), digit)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The least significant first.
    pub axes: Vec<Axis>,
    /// For each word, how many values it may take.
    pub sizes: Vec<u64>,
}

impl Layout {
    /// `None` if there are too many positions to number.
    pub fn dense(axes: &[Axis]) -> Option<Self> {
        let (mut axes, mut size) = (axes.to_vec(), 1i64);
        for axis in &mut axes {
            axis.stride = size;
            size = size.checked_mul(axis.radix)?;
        }
        Some(Self { axes, sizes: vec![size as u64] })
    }

    /// `None` if the key would be too long.
    pub fn packed(axes: &[Axis], code_bits: u32) -> Option<Self> {
        let (mut axes, mut bits) = (axes.to_vec(), vec![0]);
        for axis in &mut axes {
            axis.radix = (axis.radix as u64).next_power_of_two() as i64;
            let more = axis.radix.checked_ilog2()?;
            if bits[bits.len() - 1] + more >= WORD_BITS {
                bits.push(0);
            }
            axis.word = bits.len() - 1;
            axis.stride = 1 << bits[axis.word];
            bits[axis.word] += more;
        }
        if bits[bits.len() - 1] + code_bits > WORD_BITS {
            bits.push(0);
        }
        let sizes = bits.iter().map(|bits| 1 << bits).collect();
        (bits.len() <= MOST_WORDS).then_some(Self { axes, sizes })
    }

    pub fn words(&self) -> usize {
        self.sizes.len()
    }

    /// `None` if the position is out of bounds.
    #[inline]
    pub fn key(&self, cells: &[i64]) -> Option<Key> {
        let mut key = Key::default();
        for axis in &self.axes {
            let cell = Some(cells[axis.cell]).filter(|&cell| axis.range.contains(cell))?;
            key[axis.word] += (cell - axis.origin()) * axis.slope();
        }
        Some(key)
    }

    pub fn decode(&self, key: &[i64], cells: &mut [i64]) {
        for axis in &self.axes {
            let digit = key[axis.word] / axis.stride % axis.radix;
            cells[axis.cell] = axis.origin() + if axis.descending { -digit } else { digit };
        }
    }

    pub fn build_digit(&self, code: &mut Builder, key: &[Atom], axis: &Axis) -> Atom {
        let size = self.sizes[axis.word] as i64;
        let mut digit = code.bounded(key[axis.word], Interval::new(0, size - 1));
        digit = match axis.stride.count_ones() {
            1 => code.op(Op::Shr, digit, i64::from(axis.stride.ilog2())),
            _ => code.op(Op::UnsignedQuotient, digit, axis.stride),
        };
        match axis.radix {
            radix if radix * axis.stride >= size => digit,
            radix if radix.count_ones() == 1 => code.op(Op::And, digit, radix - 1),
            radix => code.op(Op::UnsignedRemainder, digit, radix),
        }
    }

    pub fn build_cells(&self, code: &mut Builder, key: &[Atom]) -> Vec<Atom> {
        let mut cells = vec![Atom::ZERO; self.axes.len()];
        for axis in &self.axes {
            let digit = self.build_digit(code, key, axis);
            cells[axis.cell] = axis.cell(code, digit);
        }
        cells
    }

    /// The key of cells that are within bounds. Where few differ from those of a position whose
    /// key is at hand, it is built from that.
    pub fn build_key(&self, code: &mut Builder, cells: &[Atom], near: &Place) -> Vec<Atom> {
        let word = |word: usize| {
            let axes = || self.axes.iter().filter(move |axis| axis.word == word);
            let form = |start: Atom, origin: &dyn Fn(&Axis) -> Atom| {
                axes().try_fold(code.known.linear(start), |sum, axis| {
                    sum.plus(axis.slope(), &code.known.difference(cells[axis.cell], origin(axis))?)
                })
            };
            let direct = form(Atom::ZERO, &|axis| axis.origin().into());
            let relative = form(near.key[word], &|axis| near.cells[axis.cell]);
            let best: Option<Linear> =
                [relative, direct].into_iter().flatten().min_by_key(|form| form.terms.len());
            let key = match best {
                Some(form) => code.evaluate(&form),
                None => axes().fold(Atom::ZERO, |sum, axis| {
                    let digit = axis.digit(code, cells[axis.cell]);
                    let term = code.mul(digit, axis.stride);
                    code.add(sum, term)
                }),
            };
            code.bounded(key, Interval::new(0, self.sizes[word] as i64 - 1))
        };
        (0..self.words()).map(word).collect()
    }
}

/// The position being solved, in registers.
#[derive(Clone)]
pub struct Place {
    pub cells: Vec<Atom>,
    pub key: Vec<Atom>,
}
