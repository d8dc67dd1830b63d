//! What one field ranges over in a statement, and how much of that a table takes.

use winnable_proof::Bound;
use winnable_rules::{Datum, Type};

use crate::question::{Reading, Setting};

/// A table of tuples or strings takes at most this many of each length, at each level.
const OF_EACH_LENGTH: [u64; 8] = [9, 27, 81, 256, 729, 2187, 4096, 8192];
/// With fewer different items, a long tuple would show little.
const FEWEST_ITEMS: u64 = 3;
const LONGEST: u32 = 16;

#[derive(Clone, Debug)]
pub(super) enum Domain {
    Fixed(Datum),
    /// Every int from `lowest` up. An upper end gives the length of the table, and no bound.
    Ints {
        lowest: i64,
        len: Option<u64>,
    },
    /// Every tuple of ints from 0 up, but the empty one.
    Tuples,
    /// Every string of these characters, but the empty one.
    Strings(Vec<char>),
}

impl Domain {
    /// `None` for a string whose characters the rules do not show.
    pub fn new(name: &str, given: Option<&Setting>, reading: &Reading) -> Option<Self> {
        Some(match (given, reading.type_of(name)) {
            (Some(Setting::Fixed(value)), _) => Self::Fixed(value.clone()),
            (Some(Setting::Range(range)), _) => {
                let len = range.end().abs_diff(*range.start()).saturating_add(1);
                Self::Ints { lowest: *range.start(), len: Some(len) }
            }
            (None, Type::Collection(..)) => Self::Tuples,
            (None, Type::Str(text)) => {
                Self::Strings(Some(text.alphabet.clone()).filter(|all| !all.is_empty())?)
            }
            (None, _) => Self::Ints { lowest: 0, len: None },
        })
    }

    /// `None` where the length varies, which no proof takes in.
    pub fn bound(&self) -> Option<Bound> {
        match self {
            Self::Fixed(value) => Some(Bound::Exactly(value.clone())),
            Self::Ints { lowest, .. } => Some(Bound::AtLeast(*lowest)),
            _ => None,
        }
    }

    pub fn given_len(&self) -> Option<u64> {
        match self {
            Self::Fixed(_) => Some(1),
            Self::Ints { len, .. } => *len,
            _ => None,
        }
    }

    /// How many values a table takes that would like about `wanted`.
    pub fn len(&self, wanted: u64) -> u64 {
        match self {
            Self::Fixed(_) => 1,
            Self::Ints { lowest, .. } => wanted.min(i64::MAX.abs_diff(*lowest).saturating_add(1)),
            _ => count(&self.level(wanted)),
        }
    }

    /// The first `len` values as a value or a range, if they can be.
    pub fn setting(&self, len: u64) -> Option<Setting> {
        match self {
            Self::Fixed(value) => Some(Setting::Fixed(value.clone())),
            Self::Ints { lowest, .. } => {
                Some(Setting::Range(*lowest..=lowest.saturating_add_unsigned(len - 1)))
            }
            _ => None,
        }
    }

    pub fn values(&self, len: u64) -> Vec<Datum> {
        let words = || {
            (1..).zip(self.level(len)).flat_map(|(length, letters): (u32, u64)| {
                let letter = move |word: u64, place| word / letters.pow(place) % letters;
                let spelt = move |word| (0..length).rev().map(move |place| letter(word, place));
                (0..letters.pow(length)).map(spelt)
            })
        };
        match self {
            Self::Fixed(value) => vec![value.clone()],
            Self::Ints { lowest, .. } => {
                (*lowest..=i64::MAX).take(len as usize).map(Datum::Int).collect()
            }
            Self::Tuples => words()
                .map(|word| Datum::Tuple(word.map(|i| Datum::Int(i as i64)).collect()))
                .collect(),
            Self::Strings(alphabet) => words()
                .map(|word| Datum::Str(word.map(|i| alphabet[i as usize]).collect()))
                .collect(),
        }
    }

    /// The first `len` values, in words.
    pub fn described(&self, name: &str, len: u64) -> String {
        match (self, self.setting(len)) {
            (_, Some(setting)) => crate::question::assignments([(name, setting)]),
            (Self::Strings(alphabet), _) => {
                let alphabet = Datum::Str(alphabet.iter().collect());
                format!("{name} of 1 to {} characters from {alphabet}", self.level(len).len())
            }
            _ => {
                let largest: Vec<_> =
                    self.level(len).iter().map(|letters| (letters - 1).to_string()).collect();
                format!(
                    "{name} of 1 to {} ints, each from 0 to {} by length",
                    largest.len(),
                    largest.join("/")
                )
            }
        }
    }

    /// The number of letters at each length, in the largest table within `wanted`. Short tuples get
    /// large items and long ones small items, so that a formula can rely on neither limit.
    fn level(&self, wanted: u64) -> Vec<u64> {
        let level = |most: u64| {
            let fits = move |letters: u64, length| letters.saturating_pow(length) <= most;
            let letters = |length: u32| match self {
                Self::Strings(alphabet) => {
                    Some(alphabet.len() as u64).filter(|&all| length == 1 || fits(all, length))
                }
                _ => (FEWEST_ITEMS..).take_while(|&items| fits(items, length.max(2))).last(),
            };
            (1..=LONGEST).map_while(letters).collect::<Vec<_>>()
        };
        let fitting = OF_EACH_LENGTH.into_iter().map(level).rfind(|level| count(level) <= wanted);
        fitting.unwrap_or_else(|| level(OF_EACH_LENGTH[0]))
    }
}

fn count(level: &[u64]) -> u64 {
    (1..).zip(level).map(|(length, letters)| letters.pow(length)).sum()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_alphabet_is_what_the_field_meets() {
        let rules =
            "def moves(s):\n    if s[0] == '#':  # 'y'\n        yield named('z', '..' + s[3:])";
        let (rules, budget) = (crate::Rules::parse(rules).unwrap(), Default::default());
        let reading = crate::Question::new().read(&rules.parsed, &budget).unwrap();
        let domain = Domain::new("s", None, &reading);
        assert!(matches!(domain, Some(Domain::Strings(all)) if all == ['#', '.']));
    }

    #[test]
    fn a_table_has_as_many_values_as_it_says() {
        for domain in [Domain::Tuples, Domain::Strings(vec!['a', 'b'])] {
            for len in [0, 100, 5000].map(|wanted| domain.len(wanted)) {
                assert_eq!(BTreeSet::from_iter(domain.values(len)).len() as u64, len);
            }
        }
    }
}
