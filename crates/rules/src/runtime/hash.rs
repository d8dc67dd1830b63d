//! Hashes, which are those of 64-bit CPython for numbers and for tuples and frozensets of them,
//! since they decide a set's order. CPython's hashes of strings and `None` change from run to run.

use num_traits::Float;
use winnable_core::{Error, Result};

use super::compare::Walk;
use super::{Heap, Run, Tag, Value};

/// A number's hash is its value modulo this prime, with its sign.
const MODULUS: u64 = (1 << 61) - 1;

/// The primes of xxHash, of which a tuple's hash takes one lane.
const PRIMES: [u64; 3] = [11400714785074694791, 14029467366897019727, 2870177450012600261];

impl Heap {
    /// Equal values have equal hashes. A list, a set or a dict has none.
    #[inline]
    pub(crate) fn hash(&self, value: Value) -> Result<u64> {
        self.hash_within(value, &mut Walk::default())
    }

    #[inline]
    pub(super) fn hash_within(&self, value: Value, walk: &mut Walk) -> Result<u64> {
        match value.as_int() {
            Some(int) if (int as u64) < MODULUS => Ok(int as u64),
            _ => self.hash_other(value, walk),
        }
    }

    fn hash_other(&self, value: Value, walk: &mut Walk) -> Result<u64> {
        Ok(match value.tag {
            Tag::Int => signed(value.word.unsigned_abs() % MODULUS, value.word < 0),
            Tag::Big => {
                let is_negative = self.saturated(value).word < 0;
                let size = match self.double_word(value) {
                    Some(int) => (int.unsigned_abs() % u128::from(MODULUS)) as u64,
                    None => (self.big(value).magnitude() % MODULUS).iter_u64_digits().sum(),
                };
                signed(size, is_negative)
            }
            Tag::Float => of_float(f64::from_bits(value.word as u64)),
            Tag::None | Tag::Verdict | Tag::Iterator => PRIMES[0].wrapping_add(value.word as u64),
            Tag::Str
            | Tag::Bytes
            | Tag::Tuple
            | Tag::Split
            | Tag::Gain
            | Tag::Again
            | Tag::Named => self.hash_items(self.cells_of(value), walk)?,
            Tag::FrozenSet => {
                walk.inside(self, self.contents(value).len, |_| Ok(self.hash_members(value)))?
            }
            Tag::Range => self.progression(value).len() as u64,
            _ => {
                let message =
                    format!("{} cannot be in a set, or be a dict's key", value.type_name());
                let help = match value.tag {
                    Tag::Set => "make it a `frozenset(…)`",
                    _ => "make it a tuple, with `tuple(…)`",
                };
                return Err(Error::input(message).with_help(help));
            }
        })
    }

    fn hash_items(&self, cells: Run, walk: &mut Walk) -> Result<u64> {
        let mixed = walk.inside(self, cells.len, |walk| {
            self.items(cells).try_fold(PRIMES[2], |mixed, item| {
                let lane = self.hash_within(item, walk)?.wrapping_mul(PRIMES[1]);
                Ok(mixed.wrapping_add(lane).rotate_left(31).wrapping_mul(PRIMES[0]))
            })
        })?;
        let hash = mixed.wrapping_add(cells.len as u64 ^ PRIMES[2] ^ 3527539);
        Ok(if hash == u64::MAX { 1546275796 } else { hash })
    }

    fn hash_members(&self, set: Value) -> u64 {
        let shuffled = |hash: u64| (hash ^ 89869747 ^ (hash << 16)).wrapping_mul(3644798167);
        let all = self.keys(set).fold(0, |all, (slot, _)| all ^ shuffled(self.hash_at(set, slot)));
        let all = all ^ (self.size(set) as u64 + 1).wrapping_mul(1927868237);
        let hash = (all ^ (all >> 11) ^ (all >> 25)).wrapping_mul(69069).wrapping_add(907133923);
        if hash == u64::MAX { 590923713 } else { hash }
    }
}

/// No hash is -1.
fn signed(size: u64, is_negative: bool) -> u64 {
    match size {
        1 if is_negative => 2u64.wrapping_neg(),
        _ if is_negative => size.wrapping_neg(),
        _ => size,
    }
}

/// The powers of two repeat every 61, modulo the prime.
fn of_float(float: f64) -> u64 {
    let (mantissa, exponent, _) = float.integer_decode();
    let size = (u128::from(mantissa) << exponent.rem_euclid(61)) % u128::from(MODULUS);
    signed(if float.is_infinite() { 314159 } else { size as u64 }, float < 0.0)
}
