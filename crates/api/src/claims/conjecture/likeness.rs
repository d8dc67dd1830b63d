//! The positions that are like one that was asked about, and small enough for a table.

use winnable_core::{Budget, Player, Result};
use winnable_rules::Datum;

use super::Asked;
use crate::claims::domain::Domain;
use crate::claims::probe::refine;
use crate::claims::sequences::{Items, Order, Sequences, extent, ints_of};
use crate::question::Setting;
use crate::{Question, Rules, Value};

/// A value up to this size can stay as it is in a table. Lengths pass only a smaller constant.
const SMALL: u64 = 16;
const SMALL_BESIDE_A_SEQUENCE: u64 = 6;
const MOST_RANGED: usize = 3;
const MOST_LETTERS: usize = 64;

/// How much of the position that was asked a table keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nearness {
    /// Its small values, and the order of its large ones. Such a formula is the easier to find.
    Close,
    /// Only its types and the order of its constants. Such a formula serves more questions.
    Loose,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Likeness {
    pub domains: Vec<Domain>,
    /// The constants that were given, and the others that have a range.
    constants: Vec<(String, Setting)>,
    /// The file's own values of those others.
    defaults: Vec<(String, Datum)>,
    /// Pairs of columns, of which the first holds no more than the second.
    order: Vec<(usize, usize)>,
    uses_start: bool,
    turn: Player,
    grundy: bool,
}

impl Likeness {
    /// `None` if no table can be like the position.
    pub fn new(
        rules: &Rules,
        asked: &Asked,
        nearness: Nearness,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let columns = 0..asked.parts[0].len();
        let values = |column| Vec::from_iter(asked.parts.iter().map(|part| &part[column]));
        let domains = columns.map(|column| domain(&values(column), nearness)).collect();
        let Some(domains) = domains else { return Ok(None) };
        let (constants, defaults, order) = Default::default();
        let Asked { uses_start, turn, grundy, .. } = *asked;
        let mut like = Self { domains, constants, defaults, order, uses_start, turn, grundy };
        like.range_constants(rules, asked, nearness, budget)?;
        let is_fixed = |domain: &Domain| matches!(domain, Domain::Fixed(_));
        let ranged = like.ranged().count();
        if ranged > MOST_RANGED || ranged == 0 && like.domains.iter().all(is_fixed) {
            return Ok(None);
        }
        let loaded = rules.parsed.load(&like.first_constants(), budget)?;
        let plain = like.domains.clone();
        refine(&mut like.domains, &loaded, uses_start, budget)?;
        for (column, domain) in like.domains.iter_mut().enumerate() {
            if let Domain::Sequences(refined) = domain
                && let Some(Sequences { items: Items::Letters(own), .. }) =
                    plain[column].sequences()
                && own.len() > 1
            {
                refined.items = Items::Letters(own.clone());
            }
            values(column).into_iter().for_each(|value| widen(domain, value));
        }
        like.keep_order(asked, nearness);
        Ok(asked.parts.iter().all(|part| like.row(asked, part).is_some()).then_some(like))
    }

    /// Its `domains` are to replace those that the question leaves open.
    pub fn question(&self, rules: &Rules) -> Question {
        let names = if self.uses_start { rules.inputs() } else { rules.fields() };
        let mut question = Question::new().position(!self.uses_start).grundy(self.grundy);
        for (name, domain) in names.iter().zip(&self.domains) {
            if let Domain::Fixed(value) = domain {
                question = question.set(name, Value::from_datum(value));
            }
        }
        for (name, setting) in &self.constants {
            question = match setting {
                Setting::Fixed(value) => question.set(name, Value::from_datum(value)),
                Setting::Range(range) => question.range(name, range.clone()),
            };
        }
        if self.turn == Player::Second {
            question = question.set("turn", 1);
        }
        let columns: Vec<_> = names.iter().chain(self.ranged()).collect();
        let order =
            self.order.iter().map(|&(low, high)| format!("{} <= {}", columns[low], columns[high]));
        let order = order.collect::<Vec<_>>().join(" and ");
        if order.is_empty() { question } else { question.filter(&order) }
    }

    /// The values of a part and of the constants that have a range, if they are like the table's.
    pub fn row(&self, asked: &Asked, part: &[Datum]) -> Option<Vec<Datum>> {
        let is_known = |name: &String| self.constants.iter().any(|(known, _)| known == name);
        let is_alike = (asked.uses_start, asked.turn) == (self.uses_start, self.turn)
            && (self.grundy || !asked.grundy)
            && asked.constants.iter().all(|(name, _)| is_known(name))
            && self.domains.iter().zip(part).all(|(domain, value)| domain.contains(value));
        let mut row = is_alike.then(|| part.to_vec())?;
        for (name, setting) in &self.constants {
            let (_, value) =
                asked.constants.iter().chain(&self.defaults).find(|it| it.0 == *name)?;
            match setting {
                Setting::Fixed(fixed) if fixed == value => {}
                Setting::Range(range) if Domain::ints_from(*range.start()).contains(value) => {
                    row.push(value.clone());
                }
                _ => return None,
            }
        }
        self.order.iter().all(|&(low, high)| row[low].as_big() <= row[high].as_big()).then_some(row)
    }

    fn ranged(&self) -> impl Iterator<Item = &String> {
        let ranged = self.constants.iter().filter(|(_, it)| matches!(it, Setting::Range(_)));
        ranged.map(|(name, _)| name)
    }

    fn first_constants(&self) -> Vec<(String, Datum)> {
        let first = |(name, setting): &(String, Setting)| match setting {
            Setting::Fixed(value) => (name.clone(), value.clone()),
            Setting::Range(range) => (name.clone(), Datum::Int(*range.start())),
        };
        self.constants.iter().map(first).collect()
    }

    /// One at a time, as a large constant may only follow from another.
    fn range_constants(
        &mut self,
        rules: &Rules,
        asked: &Asked,
        nearness: Nearness,
        budget: &Budget,
    ) -> Result<()> {
        let has_sequence = self.domains.iter().any(|domain| domain.sequences().is_some());
        let small = if has_sequence { SMALL_BESIDE_A_SEQUENCE } else { SMALL };
        let exceeds = |value: &Datum, most: u64| {
            !matches!(value, Datum::Bool(_)) && value.as_big().is_some_and(|int| int > most.into())
        };
        let stays = if nearness == Nearness::Close { small } else { 0 };
        let setting = |(name, value): &(String, Datum)| match exceeds(value, stays) {
            true => (name.clone(), Setting::Range(1..=1)),
            false => (name.clone(), Setting::Fixed(value.clone())),
        };
        self.constants = asked.constants.iter().map(setting).collect();
        while self.ranged().count() <= MOST_RANGED {
            let mentioned = rules.parsed.load(&self.first_constants(), budget)?.mentions();
            let Some((name, _)) = mentioned.constants.into_iter().find(|(name, value)| {
                exceeds(value, small)
                    && rules.parsed.constants.contains(name)
                    && self.constants.iter().all(|(known, _)| known != name)
            }) else {
                break;
            };
            let actual = rules.parsed.load(&asked.constants, budget)?.mentions().constants;
            self.defaults.extend(actual.into_iter().find(|(known, _)| *known == name));
            self.constants.push((name, Setting::Range(1..=1)));
        }
        let is_open = self.domains.iter().any(|domain| !matches!(domain, Domain::Fixed(_)));
        let largest = asked.parts.iter().flatten().map(extent).max().unwrap_or(0);
        let mut values = asked.constants.iter().chain(&self.defaults);
        let is_goal = !has_sequence && values.any(|(_, value)| exceeds(value, largest));
        let end = match self.ranged().count() {
            1 if !is_open => 2000,
            2 if !is_open => 48,
            1 if is_goal => 160,
            1 if has_sequence => 12,
            1 => 24,
            2 => 9,
            _ => 6,
        };
        for (_, setting) in &mut self.constants {
            if let Setting::Range(range) = setting {
                *range = 1..=end;
            }
        }
        Ok(())
    }

    fn keep_order(&mut self, asked: &Asked, nearness: Nearness) {
        let part = &asked.parts[0];
        let Some(row) = self.row(asked, part) else { return };
        let is_kept = |&column: &usize| match self.domains.get(column) {
            Some(domain) => {
                let is_alone = nearness == Nearness::Close && asked.parts.len() == 1;
                is_alone && part.len() <= MOST_RANGED && matches!(domain, Domain::Ints { .. })
            }
            None => true,
        };
        let mut columns: Vec<_> = (0..row.len()).filter(is_kept).collect();
        columns.sort_by_key(|&column| row[column].as_big());
        self.order = columns.windows(2).map(|pair| (pair[0], pair[1])).collect();
    }
}

/// What a field with these values ranges over, before the rules have had their say.
fn domain(values: &[&Datum], nearness: Nearness) -> Option<Domain> {
    let first = values[0];
    let is_small = extent(first) <= SMALL && first.bytes() <= 6 * size_of::<Datum>();
    let fixed = (is_small && values.iter().all(|value| *value == first)).then(|| first.clone());
    let fixed = fixed.map(Domain::Fixed);
    let open = match first {
        Datum::Int(0..) | Datum::Big(_) => Some(Domain::ints_from(0)),
        Datum::Str(text) if text.len() > 1 => {
            let mut letters: Vec<char> = text.chars().collect();
            letters.sort_unstable();
            letters.dedup();
            (letters.len() <= MOST_LETTERS)
                .then(|| Domain::Sequences(Sequences::new(Items::Letters(letters))))
        }
        Datum::Tuple(items) if !items.is_empty() && ints_of(first).is_some() => {
            Some(Domain::Sequences(Sequences::new(Items::From(0))))
        }
        _ => None,
    };
    let open = open.map(|domain| match domain {
        Domain::Ints { .. } if values.iter().all(|value| value.is_truthy()) => Domain::ints_from(1),
        other => other,
    });
    if nearness == Nearness::Close { fixed.or(open) } else { open.or(fixed) }
}

/// Lets a domain take in the letters, the signs and the order of a value, and no more signs.
fn widen(domain: &mut Domain, value: &Datum) {
    let Domain::Sequences(sequences) = domain else { return };
    match (&mut sequences.items, value, ints_of(value)) {
        (Items::Letters(letters), Datum::Str(text), _) => {
            for letter in text.chars() {
                if letters.len() < MOST_LETTERS && !letters.contains(&letter) {
                    letters.push(letter);
                }
            }
        }
        (items, _, Some(ints)) => {
            *items = match (&*items, ints.iter().copied().min().unwrap_or(0)) {
                (_, ..0) => Items::Signed,
                (Items::From(0), _) | (_, 0) => Items::From(0),
                _ => Items::From(1),
            };
            if !sequences.order.holds(&ints) {
                sequences.order = Order::Any;
            }
        }
        _ => {}
    }
}
