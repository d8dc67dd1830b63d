//! Finds the moves of one long tuple that lead to the goal, from the totals around each frame.

use hashbrown::HashSet;
use winnable_core::{Attempt, Player, Stop};
use winnable_rules::{Assembler, Datum, Position, Repeats};

use super::function::holds;
use super::local::Strategy;
use super::summary::{Adder, Class, Totals, too_large, total, worth};
use super::windows::{Frame, Windows, fields, new_items, tracks};
use crate::automaton::Space;
use crate::game::place;
use crate::linear::{Linear, Var};
use crate::translate::Translator;
use crate::winning::{MoveSearch, WinningMove, WinningMoves};

pub(super) struct Picker<'a> {
    pub space: Space<'a>,
    pub windows: &'a Windows,
    pub strategy: &'a Strategy,
    pub adder: &'a Adder,
    pub tuple: &'a [Datum],
    pub coordinates: &'a [u64],
    pub target: u64,
    pub most: usize,
}

impl Picker<'_> {
    /// In time linear in the length, and that again for each move.
    pub fn moves(&self) -> Attempt<WinningMoves> {
        let Self { windows, adder, coordinates, .. } = *self;
        let (budget, summary) = (self.space.work.budget(), &adder.summary);
        let (length, folds, period) = (coordinates.len(), summary.folds.len(), summary.period());
        let mut memory =
            budget.reserve((8 * folds * (length + 1)) as u64, "the list of winning moves")?;
        // The totals from each index on.
        let mut after = vec![0; folds * (length + 1)];
        for index in (0..length).rev() {
            after.copy_within(folds * (index + 1)..folds * (index + 2), folds * index);
            adder
                .add(&mut after[folds * index..], Class { index, length }, coordinates[index])
                .ok_or_else(too_large)?;
        }
        let position =
            Position { turn: Player::First, fields: vec![Datum::Tuple(self.tuple.to_vec())] };
        let mut assembler = Assembler::new(&windows.locality, &position.fields, budget)?;
        let (mut before, mut meter) = (Totals::from_elem(0, folds), budget.meter());
        let (mut moves, mut made, mut tried) = (Vec::new(), HashSet::new(), HashSet::new());
        // The items whose moves an equal item would only repeat.
        let mut spent = HashSet::new();
        for start in 0..length {
            let class = Class { index: start, length };
            for (index, frame) in
                windows.frames.iter().enumerate().filter(|it| it.1.fits(start, length))
            {
                meter.tick(32)?;
                let (own, end) = (&coordinates[start..][..frame.width], start + frame.width);
                let others =
                    summary.combine(&before, &after[folds * end..]).ok_or_else(too_large)?;
                let value = |var| match (0..own.len()).find(|&it| Var::track(it) == var) {
                    Some(place) => own[place],
                    None => {
                        (0..folds).find(|&it| total(it) == var).map_or(self.target, |it| others[it])
                    }
                };
                let mut groups = windows.groups.iter().zip(&self.strategy.good[length % period]);
                let is_good = groups
                    .any(|(it, good)| it.frame == index && holds(&good[start % period], value));
                let is_tried = is_good && !tried.insert(own);
                if !is_good || spent.contains(own) {
                    continue;
                }
                let found = self.of_frame(*frame, class, &others)?;
                let mut is_spent = !windows.keeps_order();
                for label in found.moves.iter().map(|it| it.name.as_ref()) {
                    let label = label
                        .ok_or_else(|| Stop::declined("a move's label cannot be worked out"))?;
                    let repeats = assembler.repeats(label);
                    is_spent &= repeats == Repeats::First;
                    let is_repeat = match repeats {
                        Repeats::Each => false,
                        Repeats::FirstOfRun => coordinates[..start].ends_with(own),
                        Repeats::First => is_tried,
                    };
                    if is_repeat {
                        continue;
                    }
                    let choice = assembler.assemble(&position, start, label)?;
                    meter.tick(length as u64)?;
                    if self.most == 1 || made.insert(choice.clone()) {
                        memory.resize(memory.bytes() + 2 * choice.bytes() as u64)?;
                        let parts = choice.parts.into_iter().map(|part| part.fields).collect();
                        moves.push(WinningMove { name: choice.name, parts, again: false });
                    }
                    if moves.len() >= self.most {
                        return Ok(WinningMoves { moves, complete: false });
                    }
                }
                spent.extend(is_spent.then_some(own));
                if !found.complete {
                    return Ok(WinningMoves { moves, complete: false });
                }
            }
            adder.add(&mut before, class, coordinates[start]).ok_or_else(too_large)?;
        }
        Ok(WinningMoves { moves, complete: true })
    }

    /// The moves of one window, given the totals outside its frame.
    fn of_frame(&self, frame: Frame, class: Class, others: &[u64]) -> Attempt<WinningMoves> {
        let Self { space, windows, target, most, .. } = *self;
        let (summary, width) = (&self.adder.summary, windows.locality.windows[frame.window].width);
        let items: Vec<_> =
            self.tuple[class.index..][..frame.width].iter().filter_map(Datum::as_int).collect();
        let floor = Linear::from(items[0]).offset(-i128::from(self.coordinates[class.index]));
        let point: Vec<_> = items[..width].iter().map(|&item| item as u64).collect();
        let mut translator = Translator::new(&windows.games[frame.window], space)?;
        let placed =
            place(&mut translator, &true.into(), Player::First, &fields(&tracks(width)), None)?;
        let found = WinningMoves { moves: Vec::new(), complete: true };
        let search =
            MoveSearch { translator, mode: &placed[0].mode, point: &point, target, most, found };
        let goal = space.fix(&self.strategy.goal, &[worth()], &[target])?;
        search.by_formula(|logic, yielded| {
            let mut new = new_items(yielded)?;
            new.extend(items[width..].iter().copied().map(Linear::from));
            let outputs = Var::tracks(new.len());
            let arrives = space.fix(
                &summary.pull(space, &goal, class, &outputs)?,
                &summary.vars(),
                others,
            )?;
            logic.member(
                space,
                &space.widen(&arrives, &outputs)?,
                &windows.coordinates.of_run(&floor, &new),
            )
        })
    }
}
