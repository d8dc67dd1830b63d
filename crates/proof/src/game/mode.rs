//! The finitely many kinds of position in a game.
//!
//! A position is a mode and a point. The mode holds the turn, the lengths of tuples, whatever is
//! not an int or never changes, and the sign of each other int. The point holds those ints, with
//! `~x` for a negative `x`, so that automata need only read ints from 0 up.

use winnable_core::{Attempt, Player, Stop};
use winnable_rules::Datum;

use crate::automaton::{Point, Relation};
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::{Ground, Translator};

/// The largest size of an int that may stay part of the mode as it changes.
const LARGEST_SMALL: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    /// Always the first player, unless the game is sided.
    pub turn: Player,
    /// The fields, and the items of those that are tuples, as they are written.
    slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Slot {
    /// A tuple of this many items, which follow.
    Tuple(usize),
    Fixed(Datum),
    Natural,
    Negative,
}

/// Some positions of one mode.
#[derive(Clone)]
pub(crate) struct Placed {
    pub guard: Formula,
    pub mode: Mode,
    pub point: Vec<Linear>,
}

impl Placed {
    /// Whether it plainly is the same position as another, where both guards hold.
    pub fn is_at(&self, other: &Self) -> bool {
        self.mode == other.mode && self.point == other.point
    }
}

impl Mode {
    /// A single int from 0 up.
    pub fn heap() -> Self {
        Self { turn: Player::First, slots: vec![Slot::Natural] }
    }

    /// How many slots it has.
    pub fn width(&self) -> usize {
        self.slots.len()
    }

    /// The int that is fixed in a slot, if it is small.
    pub fn small_int(&self, slot: usize) -> Option<i64> {
        match self.slots.get(slot)? {
            &Slot::Fixed(Datum::Int(int)) if int.unsigned_abs() <= LARGEST_SMALL as u64 => {
                Some(int)
            }
            _ => None,
        }
    }

    /// One position, with no track.
    pub fn only(turn: Player, fields: &[Datum]) -> Self {
        Self { turn, slots: fields.iter().cloned().map(Slot::Fixed).collect() }
    }

    /// The positions that have ints from 0 up wherever this one has ints.
    pub fn naturals(fields: &[Datum]) -> Self {
        let (mut pending, mut slots): (Vec<&Datum>, _) =
            (fields.iter().rev().collect(), Vec::new());
        while let Some(datum) = pending.pop() {
            slots.push(match datum {
                Datum::Int(_) => Slot::Natural,
                Datum::Tuple(items) => {
                    pending.extend(items.iter().rev());
                    Slot::Tuple(items.len())
                }
                other => Slot::Fixed(other.clone()),
            });
        }
        Self { turn: Player::First, slots }
    }

    /// The forms that other fields have in the places of the tracks. `None` unless they are laid
    /// out alike, with an int for each track and nothing else.
    pub fn ints_of(&self, fields: &[Ground]) -> Option<Vec<Linear>> {
        let (written, mut ints) = (written(fields), Vec::new());
        (written.len() == self.slots.len()).then_some(())?;
        for pair in self.slots.iter().zip(written) {
            match pair {
                (Slot::Tuple(length), Ground::Tuple(items)) if items.len() == *length => {}
                (Slot::Natural, Ground::Int(form)) => ints.push(form),
                (Slot::Natural, Ground::Fixed(Datum::Int(int))) => ints.push(int.into()),
                _ => return None,
            }
        }
        Some(ints)
    }

    pub fn tracks(&self) -> Vec<Var> {
        Var::tracks(
            self.slots.iter().filter(|slot| matches!(slot, Slot::Natural | Slot::Negative)).count(),
        )
    }

    /// The fields, when the point is in these variables.
    pub fn fields(&self, vars: &[Var]) -> Vec<Ground> {
        let mut vars = vars.iter().map(|&var| Linear::from(var));
        // A tuple's length, and the items that it has so far; below them all, the fields.
        let mut open = vec![(usize::MAX, Vec::new())];
        for slot in &self.slots {
            let mut track = || vars.next().expect("there is a variable for each track");
            let value = match slot {
                Slot::Tuple(length) => {
                    open.push((*length, Vec::new()));
                    None
                }
                Slot::Fixed(datum) => Some(Ground::Fixed(datum.clone())),
                Slot::Natural => Some(Ground::Int(track())),
                Slot::Negative => Some(Ground::Int(track().inverted())),
            };
            let mut values = Vec::from_iter(value);
            while let Some((length, items)) = open.last_mut() {
                items.append(&mut values);
                if items.len() < *length {
                    break;
                }
                values.extend(open.pop().map(|(_, items)| Ground::Tuple(items)));
            }
        }
        open.swap_remove(0).1
    }

    /// The ints and bools among the fields, when the point is in these variables.
    pub fn ints(&self, vars: &[Var]) -> Vec<Linear> {
        let int = |leaf| match leaf {
            Ground::Int(form) => Some(form),
            Ground::Fixed(datum) => datum.as_int().map(Linear::from),
            Ground::Tuple(_) => None,
        };
        written(&self.fields(vars)).into_iter().filter_map(int).collect()
    }

    /// The fields of a position. `None` if an int exceeds 64 bits.
    pub fn position(&self, point: &[u64]) -> Option<Vec<Datum>> {
        let tracks = self.tracks();
        self.fields(&tracks).iter().map(|field| field.at(&tracks, point)).collect()
    }

    /// In Python over these fields: the conditions for this mode, and then the ints of the point.
    pub fn pattern(&self, fields: &[String]) -> (Vec<String>, Vec<String>) {
        let mut pending: Vec<_> = fields.iter().rev().cloned().collect();
        let (mut conditions, mut point) = (Vec::new(), Vec::new());
        for slot in &self.slots {
            let value = pending.pop().expect("there is a value for each slot");
            conditions.push(match slot {
                Slot::Tuple(length) => {
                    pending.extend((0..*length).rev().map(|index| format!("{value}[{index}]")));
                    format!("len({value}) == {length}")
                }
                Slot::Fixed(datum) => format!("{value} == {datum}"),
                Slot::Natural => {
                    point.push(value.clone());
                    format!("{value} >= 0")
                }
                Slot::Negative => {
                    point.push(format!("~{value}"));
                    format!("{value} < 0")
                }
            });
        }
        (conditions, point)
    }

    /// The point of a position, if it is of this mode.
    pub fn point(&self, turn: Player, fields: &[Datum]) -> Option<Point> {
        let (mut pending, mut point): (Vec<&Datum>, _) =
            (fields.iter().rev().collect(), Point::new());
        for slot in &self.slots {
            match (slot, pending.pop()?) {
                (Slot::Tuple(length), Datum::Tuple(items)) if items.len() == *length => {
                    pending.extend(items.iter().rev())
                }
                (Slot::Fixed(fixed), datum) if fixed == datum => {}
                (Slot::Natural, &Datum::Int(int @ 0..)) => point.push(int as u64),
                (Slot::Negative, &Datum::Int(int @ ..0)) => point.push(!int as u64),
                _ => return None,
            }
        }
        (turn == self.turn && pending.is_empty()).then_some(point)
    }
}

/// The values in the order that they are written, each tuple ahead of its items.
fn written(values: &[Ground]) -> Vec<Ground> {
    let with_items = |value: &Ground| match value {
        Ground::Tuple(items) => [vec![value.clone()], written(items)].concat(),
        _ => vec![value.clone()],
    };
    values.iter().flat_map(with_items).collect()
}

/// Sorts the positions with these fields into modes. A constant int is part of the mode only if it
/// is so in the mode `before` the move, or there was no move, or its slot is one of the small ones:
/// else modes would have no end.
pub(crate) fn place(
    translator: &mut Translator,
    guard: &Formula,
    turn: Player,
    fields: &[Ground],
    before: Option<&Mode>,
) -> Attempt<Vec<Placed>> {
    let turn = if translator.rules.form.sided { turn } else { Player::First };
    let mut placed = vec![Placed {
        guard: guard.clone(),
        mode: Mode { turn, slots: Vec::new() },
        point: Vec::new(),
    }];
    for (index, value) in written(fields).into_iter().enumerate() {
        let is_small = translator.small_slots.contains(&index);
        let is_kept =
            |slot: &Slot| is_small || before.is_none_or(|mode| mode.slots.get(index) == Some(slot));
        let slot = match value {
            Ground::Tuple(items) => Ok(Slot::Tuple(items.len())),
            Ground::Fixed(Datum::Int(int)) if !is_kept(&Slot::Fixed(Datum::Int(int))) => {
                Err(int.into())
            }
            Ground::Fixed(datum) => Ok(Slot::Fixed(datum)),
            Ground::Int(form) => Err(form),
        };
        match slot {
            Ok(slot) => placed.iter_mut().for_each(|placed| placed.mode.slots.push(slot.clone())),
            Err(form) if is_small => placed = by_value(translator, placed, &form)?,
            Err(form) => placed = by_sign(translator, placed, &form)?,
        }
    }
    Ok(placed)
}

/// A mode for each value of the form, where it is sure to be small.
fn by_value(
    translator: &mut Translator,
    placed: Vec<Placed>,
    form: &Linear,
) -> Attempt<Vec<Placed>> {
    let (space, largest, mut split) = (translator.space, LARGEST_SMALL as i64, Vec::new());
    let is_large = form.less_than(&(-largest).into()).or(&Linear::from(largest).less_than(form));
    for placed in placed {
        if translator.logic.is_satisfiable(space, &placed.guard.and(&is_large))? {
            split.extend(by_sign(translator, vec![placed], form)?);
            continue;
        }
        for int in -largest..=largest {
            let mut case =
                Placed { guard: placed.guard.and(&form.equals(&int.into())), ..placed.clone() };
            case.mode.slots.push(Slot::Fixed(Datum::Int(int)));
            if translator.logic.is_satisfiable(space, &case.guard)? {
                split.push(case);
            }
        }
    }
    Ok(split)
}

fn by_sign(
    translator: &mut Translator,
    placed: Vec<Placed>,
    form: &Linear,
) -> Attempt<Vec<Placed>> {
    let mut split = Vec::new();
    for mut placed in placed {
        if placed.point.len() == Var::MOST_TRACKS {
            return Err(Stop::declined("a position has too many ints for automata"));
        }
        let negative = placed.guard.and(&form.inverted().is(Relation::NotNegative));
        if translator.logic.is_satisfiable(translator.space, &negative)? {
            let mut other = Placed { guard: negative, ..placed.clone() };
            other.mode.slots.push(Slot::Negative);
            other.point.push(form.inverted());
            split.push(other);
            placed.guard = placed.guard.and(&form.is(Relation::NotNegative));
        }
        if translator.logic.is_satisfiable(translator.space, &placed.guard)? {
            placed.mode.slots.push(Slot::Natural);
            placed.point.push(form.clone());
            split.push(placed);
        }
    }
    Ok(split)
}
