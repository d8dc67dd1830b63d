//! The moves that rewrite a few neighbouring items, as automata, and that play by them ends.

use std::rc::Rc;

use winnable_core::{Attempt, Player, Stop};
use winnable_rules::{Datum, LoadedRules, Locality, Sequence};

use super::coordinates::Coordinates;
use super::summary::{at_least, meets, set_of};
use crate::automaton::{Automaton, Space};
use crate::kernel::may_not_end;
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::{Ground, Translator, Yield};

const WIDEST: usize = 5;

pub(super) struct Windows {
    pub locality: Rc<Locality>,
    /// The rules of each of its windows.
    pub games: Vec<LoadedRules>,
    pub coordinates: Coordinates,
    pub frames: Vec<Frame>,
    pub groups: Vec<Group>,
}

/// The coordinates that a window of items touches. For gaps, that is also the one after it, if any.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub window: usize,
    pub width: usize,
    pub at_start: bool,
    pub at_end: bool,
}

/// The moves of one frame that are put down to one of its coordinates.
pub(super) struct Group {
    pub frame: usize,
    /// Its place in the frame.
    pub centre: usize,
    pub rewrites: Vec<Rewrite>,
}

pub(super) struct Rewrite {
    /// Over the frame's tracks and the outputs.
    pub relation: Automaton,
    /// The variable that holds each new coordinate: a track, if the move leaves it as it is.
    pub outputs: Vec<Var>,
}

/// The items that a move of a window gives.
pub(super) fn new_items(yielded: &Yield) -> Attempt<Vec<Linear>> {
    let int = |item: &Ground| match item {
        Ground::Int(form) => Some(form.clone()),
        Ground::Fixed(Datum::Int(int)) => Some((*int).into()),
        _ => None,
    };
    let items = match yielded.parts.concat().as_slice() {
        [Ground::Tuple(items)] if items.len() <= WIDEST => items.iter().map(int).collect(),
        _ => None,
    };
    items.ok_or_else(|| Stop::declined("a move gives items that are not a few ints"))
}

pub(super) fn tracks(count: usize) -> Vec<Linear> {
    Var::tracks(count).into_iter().map(Linear::from).collect()
}

pub(super) fn fields(items: &[Linear]) -> [Ground; 1] {
    [Ground::Tuple(items.iter().cloned().map(Ground::Int).collect())]
}

impl Frame {
    /// Whether it may start at this index of a tuple.
    pub fn fits(self, start: usize, length: usize) -> bool {
        let end = start + self.width;
        end <= length && (!self.at_start || start == 0) && (!self.at_end || end == length)
    }
}

impl Rewrite {
    /// The places whose coordinates it may change, if it keeps their number.
    pub fn changed(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.outputs.len()).filter(|&place| self.outputs[place] != Var::track(place))
    }
}

impl Windows {
    pub fn read(rules: &LoadedRules, coordinates: Coordinates, space: Space) -> Attempt<Self> {
        let budget = space.work.budget();
        let locality = Rc::new(rules.locality(0, Sequence::Tuple, budget)?);
        let (mut games, mut frames) = (Vec::new(), Vec::new());
        for (window, own) in locality.windows.iter().enumerate() {
            if own.width > WIDEST {
                let reason = "a move reaches too many items for a proof of every length";
                return Err(Stop::declined(reason).at(own.place.clone()));
            }
            games.push(locality.window_game(window, &[], budget)?);
            let frame =
                Frame { window, width: own.width, at_start: own.at_start, at_end: own.at_end };
            match coordinates {
                Coordinates::Items { .. } => frames.push(frame),
                _ if !own.keeps_order || own.new_items != Some(own.width) => {
                    return Err(Stop::declined("a move rearranges the items"));
                }
                Coordinates::Gaps { .. } => {
                    frames.push(Frame { at_end: true, ..frame });
                    frames.extend((!own.at_end).then_some(Frame { width: own.width + 1, ..frame }));
                }
            }
        }
        let mut windows = Self { locality, games, coordinates, frames, groups: Vec::new() };
        let mut rewrites = Vec::new();
        for (index, &frame) in windows.frames.iter().enumerate() {
            rewrites.extend(windows.translate(frame, space)?.into_iter().map(|it| (index, it)));
        }
        for from_last in [true, false] {
            let centre = |(frame, rewrite): &_| windows.centre(space, *frame, rewrite, from_last);
            let centres = rewrites.iter().map(centre).collect::<Attempt<Option<Vec<_>>>>()?;
            if let Some(centres) = centres {
                for ((frame, rewrite), centre) in rewrites.into_iter().zip(centres) {
                    windows.add(space, frame, centre, rewrite)?;
                }
                return Ok(windows);
            }
        }
        Err(may_not_end())
    }

    fn translate(&self, frame: Frame, space: Space) -> Attempt<Vec<Rewrite>> {
        let (least, vars) = (self.coordinates.least(), Var::tracks(frame.width));
        let mut translator = Translator::new(&self.games[frame.window], space)?;
        let (before, mut floor) = (translator.logic.variable(), Linear::default());
        if let Coordinates::Gaps { first, .. } = self.coordinates {
            floor = Linear::from(before).times((!frame.at_start).into()).offset(first.into());
        }
        let items = self.coordinates.run(&floor, tracks(frame.width));
        let (own, next) = items.split_at(self.locality.windows[frame.window].width);
        let reading = translator.read_rules(Player::First, &fields(own))?;
        let within = Formula::member(at_least(space, least, &vars)?);
        for obstacle in reading.obstacles {
            if translator.logic.is_satisfiable(space, &obstacle.guard.and(&within))? {
                return Err(obstacle.refusal.into());
            }
        }
        // A 0 that a move always drops never becomes an item.
        let drops_zero = || self.locality.always_drops(&Datum::Int(0), &[], space.work.budget());
        let least = if least == 1 && drops_zero()? { 0 } else { least };
        let mut rewrites = Vec::new();
        for yielded in &reading.moves {
            let place = translator.place(yielded.span);
            let new = new_items(yielded).map_err(|stop| stop.at(place.clone()))?;
            let (mut moves, mut outputs) = (yielded.guard.and(&within), Vec::new());
            for (index, form) in
                self.coordinates.of_run(&floor, &[&new, next].concat()).iter().enumerate()
            {
                let is_less = moves.and(&form.less_than(&i64::from(least).into()));
                if translator.logic.is_satisfiable(space, &is_less)? {
                    return Err(Stop::declined(format!("an item may fall below {least}")).at(place));
                }
                let is_kept = vars.get(index).is_some_and(|&old| form.as_var() == Some(old));
                outputs.push(if is_kept { vars[index] } else { Var::next_track(index) });
                moves = moves.and(&form.equals(&outputs[index].into()));
            }
            let moves = yielded.rounds.iter().fold(moves, |moves, &round| moves.for_some(round));
            let moves = translator.logic.automaton(space, &moves)?;
            let relation = space.project(&moves, &[&vars[..], &outputs].concat())?;
            if !space.minus(&relation, &moves)?.is_empty() {
                return Err(Stop::declined("a move depends on more than the gaps").at(place));
            }
            rewrites.extend((!relation.is_empty()).then_some(Rewrite { relation, outputs }));
        }
        Ok(rewrites)
    }

    /// The coordinate that a move makes smaller, if that shows that play ends. Either every move puts
    /// smaller items in the place of one; or each shortens the tuple, or else makes the last coordinate
    /// that it changes smaller, or always the first.
    fn centre(
        &self,
        space: Space,
        frame: usize,
        rewrite: &Rewrite,
        from_last: bool,
    ) -> Attempt<Option<usize>> {
        let (width, outputs) = (self.frames[frame].width, &rewrite.outputs);
        let falls = |place: usize, new: &[Var]| {
            let rises = |&new: &Var| Linear::from(Var::track(place)).at_most(&new.into());
            let rises = set_of(space, &Formula::any(new.iter().map(rises)))?;
            Ok((!meets(space, &rewrite.relation, &rises)?).then_some(place))
        };
        if self.frames.iter().all(|frame| frame.width == 1) {
            return falls(0, outputs);
        }
        if outputs.len() != width {
            return Ok((outputs.len() < width).then_some(0));
        }
        let place =
            if from_last { rewrite.changed().next_back() } else { rewrite.changed().next() };
        place.map_or(Ok(None), |place| falls(place, &outputs[place..=place]))
    }

    fn add(&mut self, space: Space, frame: usize, centre: usize, rewrite: Rewrite) -> Attempt<()> {
        let is_own = |group: &&mut Group| (group.frame, group.centre) == (frame, centre);
        let Some(group) = self.groups.iter_mut().find(is_own) else {
            self.groups.push(Group { frame, centre, rewrites: vec![rewrite] });
            return Ok(());
        };
        match group.rewrites.iter_mut().find(|other| other.outputs == rewrite.outputs) {
            Some(other) => other.relation = space.or(&other.relation, &rewrite.relation)?,
            None => group.rewrites.push(rewrite),
        }
        Ok(())
    }

    /// How many coordinates at the start, and how many at the end, have other moves than the rest.
    pub fn margins(&self) -> (usize, usize) {
        self.groups.iter().fold((0, 0), |(head, tail), group| {
            let Frame { width, at_start, at_end, .. } = self.frames[group.frame];
            let (before, after) = (group.centre, width - 1 - group.centre);
            (head.max(before + usize::from(at_start)), tail.max(after + usize::from(at_end)))
        })
    }

    pub fn keeps_order(&self) -> bool {
        self.locality.windows.iter().all(|window| window.keeps_order)
    }

    /// Each move, and the width of its frame.
    pub fn rewrites(&self) -> impl Iterator<Item = (&Rewrite, usize)> {
        let groups = self.groups.iter();
        groups
            .flat_map(|group| group.rewrites.iter().map(|it| (it, self.frames[group.frame].width)))
    }
}
