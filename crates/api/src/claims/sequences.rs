//! The tuples or strings that a field ranges over: all the small ones, or random ones of any size.

use std::ops::RangeInclusive;

use fastrand::Rng;
use winnable_rules::Datum;

/// A table takes at most this many of each length, at each level.
const OF_EACH_LENGTH: [u64; 8] = [9, 27, 81, 256, 729, 2187, 4096, 8192];
/// With fewer different items, a long tuple would show little.
const FEWEST_ITEMS: u64 = 3;
const LONGEST_LISTED: usize = 16;

/// A set of tuples of ints, or of strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequences {
    /// What they are made of.
    pub items: Items,
    /// How the items follow one another.
    pub order: Order,
    /// It starts at 1 or more, and ends at `usize::MAX` unless the rules need one length.
    pub lengths: RangeInclusive<usize>,
}

/// What a tuple or a string is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Items {
    /// The ints from this one up.
    From(i64),
    /// The ints of either sign.
    Signed,
    /// These characters, of which there is at least one.
    Letters(Vec<char>),
}

/// How each item stands to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// In any way.
    Any,
    /// It is no less.
    Rising,
    /// It is greater.
    StrictlyRising,
    /// It is no greater.
    Falling,
}

impl Order {
    pub(super) fn holds(self, items: &[i64]) -> bool {
        items.is_sorted_by(|before, after| match self {
            Self::Any => true,
            Self::Rising => before <= after,
            Self::StrictlyRising => before < after,
            Self::Falling => before >= after,
        })
    }

    /// Sorts the items, and moves equal ones apart if it must.
    pub(super) fn impose(self, items: &mut [i64]) {
        match self {
            Self::Any => {}
            Self::Rising => items.sort_unstable(),
            Self::Falling => items.sort_unstable_by(|one, other| other.cmp(one)),
            Self::StrictlyRising => {
                items.sort_unstable();
                items.iter_mut().zip(0..).for_each(|(item, i)| *item = item.saturating_add(i));
            }
        }
    }
}

impl Sequences {
    pub(super) fn new(items: Items) -> Self {
        Self { items, order: Order::Any, lengths: 1..=usize::MAX }
    }

    /// All the short ones with small items, about `wanted` or 12,000 of them, the shortest first.
    pub fn smallest(&self, wanted: u64) -> Vec<Datum> {
        let mut all = Vec::new();
        for (length, kinds) in self.level(wanted) {
            let mut ranks = vec![0; length];
            loop {
                all.push(self.spelt(&ranks, kinds));
                let Some(last) = ranks.iter().rposition(|&rank| rank + 1 < kinds) else { break };
                ranks[last] += 1;
                let restart = if self.order == Order::Any { 0 } else { ranks[last] };
                ranks[last + 1..].fill(restart);
            }
        }
        all
    }

    /// One of this length, or of the nearest that there is. Its items are drawn from the `kinds`
    /// ints nearest to zero, or from all the letters.
    pub fn random(&self, length: usize, kinds: u64, rng: &mut Rng) -> Datum {
        let length = length.clamp(*self.lengths.start(), *self.lengths.end());
        let kinds = match &self.items {
            Items::Letters(letters) => letters.len() as u64,
            _ => kinds.clamp(1, 1 << 62),
        };
        self.spelt(&Vec::from_iter((0..length).map(|_| rng.u64(0..kinds))), kinds)
    }

    /// Whether a value is one of them.
    pub fn contains(&self, value: &Datum) -> bool {
        match (&self.items, value) {
            (Items::Letters(letters), Datum::Str(text)) => {
                self.lengths.contains(&text.chars().count())
                    && text.chars().all(|letter| letters.contains(&letter))
            }
            (Items::Letters(_), _) => false,
            (items, value) => ints_of(value).is_some_and(|ints| {
                self.lengths.contains(&ints.len())
                    && self.order.holds(&ints)
                    && !matches!(items, Items::From(low) if ints.iter().any(|int| int < low))
            }),
        }
    }

    /// The one whose items have these ranks among `kinds` of them.
    pub fn spelt(&self, ranks: &[u64], kinds: u64) -> Datum {
        let lowest = match &self.items {
            Items::Letters(letters) => {
                return Datum::Str(ranks.iter().map(|&rank| letters[rank as usize]).collect());
            }
            Items::From(lowest) => *lowest,
            Items::Signed => -((kinds / 2) as i64),
        };
        let mut items: Vec<_> = ranks.iter().map(|&rank| lowest + rank as i64).collect();
        self.order.impose(&mut items);
        tuple_of(&items)
    }

    /// How many [`Sequences::smallest`] gives.
    pub(super) fn count(&self, wanted: u64) -> u64 {
        self.total(&self.level(wanted))
    }

    /// The greatest length among them, and the size that items reach in pairs.
    pub(super) fn reach(&self, wanted: u64) -> (usize, u64) {
        let level = self.level(wanted);
        let (longest, (length, kinds)) = (level[level.len() - 1].0, level[0]);
        (longest, self.largest(length, kinds))
    }

    /// Those of [`Sequences::smallest`], in words.
    pub(super) fn described(&self, name: &str, wanted: u64) -> String {
        let level = self.level(wanted);
        let lengths = match (level[0].0, level[level.len() - 1].0) {
            (shortest, longest) if shortest == longest => shortest.to_string(),
            (shortest, longest) => format!("{shortest} to {longest}"),
        };
        let range = match &self.items {
            Items::Letters(letters) => {
                let letters = Datum::Str(letters.iter().collect());
                return format!("{name} of {lengths} characters from {letters}");
            }
            Items::From(lowest) => format!("from {lowest} to"),
            Items::Signed => "of either sign and of size up to".into(),
        };
        let order = match self.order {
            Order::Any => "",
            Order::Rising => " in rising order",
            Order::StrictlyRising => " in strictly rising order",
            Order::Falling => " in falling order",
        };
        let largest = level.iter().map(|&(length, kinds)| self.largest(length, kinds).to_string());
        let largest = largest.collect::<Vec<_>>().join("/");
        format!("{name} of {lengths} ints{order}, each {range} {largest} by length")
    }

    fn largest(&self, length: usize, kinds: u64) -> u64 {
        let spread = if self.order == Order::StrictlyRising { length as u64 - 1 } else { 0 };
        match self.items {
            Items::From(lowest) => lowest.unsigned_abs() + kinds - 1 + spread,
            Items::Signed => kinds / 2 + spread,
            Items::Letters(_) => 0,
        }
    }

    /// Each length with its number of different items, in the largest table within `wanted`. Short
    /// tuples get large items and long ones small items, so that a formula can rely on neither limit.
    fn level(&self, wanted: u64) -> Vec<(usize, u64)> {
        let (shortest, longest) = (*self.lengths.start(), *self.lengths.end());
        let level = |most: u64| {
            let most = if shortest == longest { 4 * most } else { most };
            let kinds = |length: usize| {
                let fits = |&kinds: &u64| self.of_length(length.max(2), kinds) <= most;
                let (fewest, step, many) = match &self.items {
                    Items::Letters(letters) => (letters.len() as u64, 1, 1),
                    Items::From(_) => (FEWEST_ITEMS, 1, usize::MAX),
                    Items::Signed => (FEWEST_ITEMS, 2, usize::MAX),
                };
                let kinds = (fewest..).step_by(step).take(many).take_while(fits).last();
                kinds.or((length == shortest).then_some(fewest)).map(|kinds| (length, kinds))
            };
            (shortest..=longest.min(LONGEST_LISTED)).map_while(kinds).collect::<Vec<_>>()
        };
        let mut levels = OF_EACH_LENGTH.into_iter().map(level);
        let fitting = levels.rfind(|level| self.total(level) <= wanted);
        fitting.unwrap_or_else(|| level(OF_EACH_LENGTH[0]))
    }

    fn total(&self, level: &[(usize, u64)]) -> u64 {
        level.iter().map(|&(length, kinds)| self.of_length(length, kinds)).sum()
    }

    fn of_length(&self, length: usize, kinds: u64) -> u64 {
        match self.order {
            Order::Any => kinds.saturating_pow(length as u32),
            _ => (0..length as u64).fold(1, |ways, i| ways.saturating_mul(kinds + i) / (i + 1)),
        }
    }
}

pub(super) fn tuple_of(items: &[i64]) -> Datum {
    Datum::Tuple(items.iter().copied().map(Datum::Int).collect())
}

pub(super) fn ints_of(value: &Datum) -> Option<Vec<i64>> {
    let Datum::Tuple(items) = value else { return None };
    items.iter().map(Datum::as_int).collect()
}

pub(super) fn length(value: &Datum) -> u64 {
    match value {
        Datum::Tuple(items) => items.len() as u64,
        Datum::Str(text) => text.chars().count() as u64,
        _ => 0,
    }
}

/// That of an int, or of the largest item.
pub(super) fn size(value: &Datum) -> u64 {
    match value {
        Datum::Tuple(items) => items.iter().map(size).max().unwrap_or(0),
        Datum::Big(_) => u64::MAX,
        other => other.as_int().map_or(0, i64::unsigned_abs),
    }
}

/// The larger of the length and the size.
pub(super) fn extent(value: &Datum) -> u64 {
    length(value).max(size(value))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_table_has_as_many_members_as_it_says() {
        let orders = [Order::Any, Order::Rising, Order::StrictlyRising, Order::Falling];
        let tuples = [Items::From(1), Items::Signed].into_iter().flat_map(|items| {
            orders.map(|order| Sequences { order, ..Sequences::new(items.clone()) })
        });
        let others = [
            Sequences::new(Items::Letters(vec!['a', 'b'])),
            Sequences { lengths: 3..=3, ..Sequences::new(Items::From(0)) },
        ];
        let mut rng = Rng::with_seed(0);
        for sequences in tuples.chain(others) {
            for count in [0, 100, 5000].map(|wanted| sequences.count(wanted)) {
                let members = BTreeSet::from_iter(sequences.smallest(count));
                assert_eq!(members.len() as u64, count, "{sequences:?}");
                assert!(members.iter().all(|member| sequences.contains(member)));
            }
            assert!(sequences.contains(&sequences.random(50, 1000, &mut rng)));
        }
    }
}
