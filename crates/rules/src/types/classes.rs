//! Classes of values that are taken to be of one type, and what has been seen of each.
//!
//! It is unification in a union-find forest, except that nothing ever fails to unify: a class
//! gathers signs, and where they disagree its type is unknown.

use std::collections::BTreeSet;
use std::mem::take;

use super::{Container, Text, Type};

pub(super) type Signs = u16;

pub(super) const NUMBER: Signs = 1;
pub(super) const BOOL: Signs = 1 << 1;
pub(super) const VERDICT: Signs = 1 << 2;
pub(super) const STRING: Signs = 1 << 3;
pub(super) const TUPLE: Signs = 1 << 4;
pub(super) const LIST: Signs = 1 << 5;
pub(super) const SET: Signs = 1 << 6;
pub(super) const FROZEN_SET: Signs = 1 << 7;
pub(super) const DICT: Signs = 1 << 8;
/// Iterated, indexed or measured. Of a string, this says that it is more than a character.
pub(super) const SEQUENCE: Signs = 1 << 9;
/// Given to `int`, as a digit would be.
pub(super) const DIGIT: Signs = 1 << 10;
/// Used as a condition.
pub(super) const TESTED: Signs = 1 << 11;
pub(super) const NONE: Signs = 1 << 12;
pub(super) const CONTAINER: Signs = TUPLE | LIST | SET | FROZEN_SET | DICT;

/// A class may hold itself, as a tree's does, so a type is spelt out only this far down.
const DEEPEST: usize = 6;

/// An alphabet is for trying every short string, which a larger one would not allow.
const MOST_CHARACTERS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Class(u32);

#[derive(Default)]
struct Seen {
    merged_into: Option<Class>,
    signs: Signs,
    /// What iterating gives: of a dict, the keys.
    item: Option<Class>,
    /// A dict's values.
    value: Option<Class>,
    /// The items one by one, while only literal indices and unpacking have reached them.
    parts: Vec<Class>,
    characters: BTreeSet<char>,
}

#[derive(Default)]
pub(super) struct Classes(Vec<Seen>);

impl Classes {
    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<Seen>()
    }

    pub fn fresh(&mut self, signs: Signs) -> Class {
        self.0.push(Seen { signs, ..Seen::default() });
        Class(self.0.len() as u32 - 1)
    }

    pub fn holding(&mut self, signs: Signs, item: Class) -> Class {
        let class = self.fresh(signs);
        self.seen(class).item = Some(item);
        class
    }

    pub fn record(&mut self, signs: Signs, parts: Vec<Class>) -> Class {
        let class = self.fresh(signs);
        self.seen(class).parts = parts;
        class
    }

    pub fn root(&mut self, mut class: Class) -> Class {
        while let Some(next) = self.0[class.0 as usize].merged_into {
            let after = self.0[next.0 as usize].merged_into.unwrap_or(next);
            self.0[class.0 as usize].merged_into = Some(after);
            class = after;
        }
        class
    }

    fn seen(&mut self, class: Class) -> &mut Seen {
        let root = self.root(class);
        &mut self.0[root.0 as usize]
    }

    pub fn has(&mut self, class: Class, signs: Signs) -> bool {
        self.seen(class).signs & signs != 0
    }

    pub fn mark(&mut self, class: Class, signs: Signs) -> Class {
        self.seen(class).signs |= signs;
        class
    }

    pub fn spell(&mut self, class: Class, characters: impl IntoIterator<Item = char>) {
        let known = &mut self.seen(class).characters;
        for character in characters {
            if known.len() < MOST_CHARACTERS {
                known.insert(character);
            }
        }
    }

    /// Notes that `text` is written with the characters of `piece`.
    pub fn spell_with(&mut self, text: Class, piece: Class) {
        let characters = self.seen(piece).characters.clone();
        self.spell(text, characters);
    }

    pub fn parts(&mut self, class: Class) -> &mut [Class] {
        &mut self.seen(class).parts
    }

    /// The class of any item. Parts that were kept apart become one.
    pub fn item(&mut self, class: Class) -> Class {
        if let Some(item) = self.seen(class).item {
            return item;
        }
        let item = self.fresh(0);
        let holder = self.holding(0, item);
        self.unify(class, holder);
        item
    }

    pub fn value(&mut self, dict: Class) -> Class {
        let value = self.seen(dict).value.unwrap_or_else(|| self.fresh(0));
        *self.seen(dict).value.insert(value)
    }

    pub fn unify(&mut self, a: Class, b: Class) -> Class {
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (self.root(a), self.root(b));
            if a == b {
                continue;
            }
            let gone = take(self.seen(b));
            self.0[b.0 as usize].merged_into = Some(a);
            self.spell(a, gone.characters);
            let kept = self.seen(a);
            kept.signs |= gone.signs;
            pending.extend(kept.item.zip(gone.item).into_iter().chain(kept.value.zip(gone.value)));
            (kept.item, kept.value) = (kept.item.or(gone.item), kept.value.or(gone.value));
            if kept.item.is_none() && kept.parts.is_empty() {
                kept.parts = gone.parts;
            } else if kept.item.is_none() && [0, kept.parts.len()].contains(&gone.parts.len()) {
                pending.extend(kept.parts.iter().copied().zip(gone.parts));
            } else {
                for part in take(&mut kept.parts).into_iter().chain(gone.parts) {
                    pending.push((*kept.item.get_or_insert(part), part));
                }
            }
        }
        a
    }

    /// The type that the signs so far show.
    pub fn describe(&mut self, class: Class) -> Type {
        self.describe_within(class, DEEPEST)
    }

    fn describe_within(&mut self, class: Class, depth: usize) -> Type {
        let Some(depth) = depth.checked_sub(1) else { return Type::Unknown };
        let &mut Seen { signs, item, value, .. } = self.seen(class);
        let has = |wanted: Signs| signs & wanted != 0;
        let is_character = |this: &mut Self, item| {
            this.has(item, STRING | DIGIT) && !this.has(item, NUMBER | CONTAINER | SEQUENCE)
        };
        if has(VERDICT) {
            Type::Verdict
        } else if has(NUMBER) {
            if has(STRING | CONTAINER | SEQUENCE) { Type::Unknown } else { Type::Number }
        } else if has(DICT) {
            let values = value.map(|value| self.describe_within(value, depth));
            Type::Dict(values.unwrap_or_default().into())
        } else if !has(CONTAINER) && (has(STRING) || item.is_some_and(|it| is_character(self, it)))
        {
            let mut characters = self.seen(class).characters.clone();
            characters
                .extend(item.map(|item| self.seen(item).characters.clone()).unwrap_or_default());
            let alphabet = characters.into_iter().collect();
            Type::Str(Text { alphabet, is_long: has(SEQUENCE), may_be_none: has(NONE) })
        } else if has(CONTAINER | SEQUENCE) {
            let containers = [
                (TUPLE, Container::Tuple),
                (FROZEN_SET, Container::FrozenSet),
                (LIST, Container::List),
                (SET, Container::Set),
            ];
            let container = containers.into_iter().find(|&(sign, _)| has(sign));
            let container = container.map_or(Container::Unknown, |(_, container)| container);
            Type::Collection(container, self.describe_items(class, depth).into())
        } else if has(BOOL | TESTED) {
            Type::Bool
        } else {
            Type::Unknown
        }
    }

    /// What the first few items have in common.
    fn describe_items(&mut self, class: Class, depth: usize) -> Type {
        let seen = self.seen(class);
        let items: Vec<_> = seen.item.iter().chain(&seen.parts).copied().take(3).collect();
        let types = items.into_iter().map(|item| self.describe_within(item, depth));
        let common = |a: Type, b: Type| {
            if std::mem::discriminant(&a) == std::mem::discriminant(&b) { a } else { Type::Unknown }
        };
        types.filter(|known| *known != Type::Unknown).reduce(common).unwrap_or_default()
    }
}
