//! The divisors of a 64-bit int, by Pollard's rho method and the Miller-Rabin test.

use num_integer::gcd;

/// No composite below 2^64 passes the test for all of these (Sorenson and Webster).
const WITNESSES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

/// In no particular order. The int must be positive.
pub(crate) fn divisors(int: u64) -> Vec<u64> {
    let (mut primes, mut pending) = (Vec::new(), vec![int]);
    while let Some(int) = pending.pop() {
        match proper_factor(int) {
            Some(factor) => pending.extend([factor, int / factor]),
            None => primes.extend((int > 1).then_some(int)),
        }
    }
    primes.sort_unstable();
    let mut divisors = vec![1];
    for equal in primes.chunk_by(|a, b| a == b) {
        for index in 0..divisors.len() * equal.len() {
            divisors.push(divisors[index] * equal[0]);
        }
    }
    divisors
}

fn proper_factor(int: u64) -> Option<u64> {
    if let Some(prime) = WITNESSES.into_iter().find(|&prime| int.is_multiple_of(prime)) {
        return (prime < int).then_some(prime);
    } else if int == 1 || WITNESSES.into_iter().all(|witness| passes(int, witness)) {
        return None;
    }
    (1..).find_map(|offset: u128| {
        let step = |x: u64| ((u128::from(x) * u128::from(x) + offset) % u128::from(int)) as u64;
        let (mut slow, mut fast) = (step(2), step(step(2)));
        while gcd(slow.abs_diff(fast), int) == 1 {
            (slow, fast) = (step(slow), step(step(fast)));
        }
        Some(gcd(slow.abs_diff(fast), int)).filter(|&factor| factor < int)
    })
}

/// Whether an odd int is a strong probable prime to a base.
fn passes(int: u64, base: u64) -> bool {
    let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(int)) as u64;
    let twos = (int - 1).trailing_zeros();
    let bits = (twos..u64::BITS).rev().map(|place| (int - 1) >> place & 1);
    let power =
        bits.fold(1, |power, bit| times(times(power, power), if bit == 1 { base } else { 1 }));
    let squares = std::iter::successors(Some(power), |&power| Some(times(power, power)));
    power == 1 || squares.take(twos as usize).any(|square| square == int - 1)
}

#[test]
fn divisors_are_those_that_trial_finds() {
    let sorted = |int| {
        let mut divisors = divisors(int);
        divisors.sort_unstable();
        divisors
    };
    for int in 1..4000 {
        assert!(sorted(int).into_iter().eq((1..=int).filter(|d| int % d == 0)), "{int}");
    }
    let (p, q) = (998_244_353, 1_000_000_007);
    assert_eq!(sorted(p * q), [1, p, q, p * q]);
    assert_eq!(sorted(q * q), [1, q, q * q]);
    assert_eq!(sorted((1 << 61) - 1).len(), 2);
    assert_eq!(sorted(897_612_484_786_617_600).len(), 103_680);
}
