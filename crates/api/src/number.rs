//! Ints as people type them: `2500`, `2_500`, `2.5e3` or `25 * 10**2`, exactly and at any size.

use num_bigint::BigInt;

/// Keeps the arithmetic instant. It allows 10**100000.
const MAX_BITS: u64 = 350_000;
const MAX_OPERATORS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    NoInt,
    /// It has more than about 100,000 digits.
    TooLarge,
}

/// Sums and products of literals and their powers, with Python's precedence.
pub(crate) fn arithmetic(text: &str) -> Result<BigInt, Fault> {
    if text.contains('^') || text.matches(['+', '-', '*']).count() > MAX_OPERATORS {
        return Err(Fault::NoInt);
    }
    let plain = text.trim().replace("**", "^").replace('-', "+-");
    plain.strip_prefix('+').unwrap_or(&plain).split('+').map(product).sum()
}

fn product(term: &str) -> Result<BigInt, Fault> {
    term.split('*').try_fold(BigInt::from(1), |product, factor| {
        let (sign, factor) = factor.strip_prefix('-').map_or((1, factor), |factor| (-1, factor));
        let product: BigInt = match factor.split_once('^') {
            Some((base, exponent)) => power(literal(base)?, literal(exponent)?)?,
            None => literal(factor)?,
        } * product
            * sign;
        if product.bits() > MAX_BITS { Err(Fault::TooLarge) } else { Ok(product) }
    })
}

fn power(base: BigInt, exponent: BigInt) -> Result<BigInt, Fault> {
    let fits = |&exponent: &u32| base.bits().saturating_sub(1) * u64::from(exponent) <= MAX_BITS;
    u32::try_from(exponent).ok().filter(fits).map(|it| base.pow(it)).ok_or(Fault::TooLarge)
}

/// One number, perhaps with a sign, a point and an exponent, if it is whole.
pub(crate) fn literal(word: &str) -> Result<BigInt, Fault> {
    let word = word.trim();
    let (mantissa, exponent) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
    let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let unsigned = units.strip_prefix(['+', '-']).unwrap_or(units);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if !unsigned.split('_').all(|group| !group.is_empty() && is_digits(group))
        || !is_digits(decimals)
    {
        return Err(Fault::NoInt);
    } else if mantissa.len() as u64 > MAX_BITS / 3 {
        return Err(Fault::TooLarge);
    }
    let decimals = decimals.trim_end_matches('0');
    let exponent =
        exponent.parse::<u64>().ok().and_then(|it| it.checked_sub(decimals.len() as u64));
    let digits: BigInt = format!("{units}{decimals}").parse().map_err(|_| Fault::NoInt)?;
    Ok(digits * power(10.into(), exponent.ok_or(Fault::NoInt)?.into())?)
}

/// Whether it could be one number with this mark between its thousands, as `-12,500` could.
pub(crate) fn is_grouped(text: &str, mark: char) -> bool {
    let Some((first, rest)) = text.trim_start_matches(['+', '-']).split_once(mark) else {
        return false;
    };
    let has_digits = |group: &str, lengths: &[usize]| {
        lengths.contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    has_digits(first, &[1, 2, 3])
        && !first.starts_with('0')
        && rest.split(mark).all(|group| has_digits(group, &[3]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_has_the_meaning_that_python_gives_it() {
        for (text, int) in
            [("-2**2", -4), ("7 - 2*3**2 + 1", -10), ("1e3**2", 1_000_000), ("007", 7)]
        {
            assert_eq!(arithmetic(text), Ok(int.into()), "{text}");
        }
        for text in
            ["", "5^3", "2**3**2", "2**-1", "2*-3", "--1", "1 2", "1_", "1.5", "1e", ".", "e3"]
        {
            assert_eq!(arithmetic(text), Err(Fault::NoInt), "{text}");
        }
        assert_eq!(literal("-1.200000e+03"), Ok((-1200).into()));
        assert_eq!(literal("1e999999999"), Err(Fault::TooLarge));
    }
}
