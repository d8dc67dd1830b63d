//! Picks out the moves of a sum, where they are too many to go through. Only those that are wanted
//! are built, as each is as long as the position.

use foldhash::{HashMap, HashSet};
use winnable_core::{Attempt, Budget, Error, Outcome, Refusal, Result, Stop};
use winnable_rules::{Assembler, Choice, Datum, Position, Repeats};

use super::decomposition::{Cut, length};
use super::{PartGame, alone};
use crate::moves::Wanted;
use crate::planner::Planner;

/// The moves of a longer position are never gone through.
const LONGEST_LISTED: usize = 1 << 12;

impl Planner {
    /// The winning moves by this method alone, in the order of the parts.
    pub fn winning_moves_as_sum(&mut self, position: &Position) -> Attempt<Vec<Choice>> {
        self.pick_by_parts(position, Wanted::Outcome(Outcome::Win), usize::MAX)
    }

    fn pick_by_parts(
        &mut self,
        position: &Position,
        wanted: Wanted,
        most: usize,
    ) -> Attempt<Vec<Choice>> {
        if self.is_sum_of_fields(position) {
            return self.sums.fields.pick(&self.searcher, position, (wanted, most));
        }
        let budget = self.searcher.budget.clone();
        self.part_game(position)?.pick(position, wanted, most, &budget)
    }

    /// Those moves of a part in this planner's game that do what is wanted of a sum of `parts`
    /// parts, whose value is `total`.
    pub(super) fn part_choices(
        &mut self,
        part: &Position,
        (wanted, total): (Wanted, u64),
        (most, parts): (usize, usize),
    ) -> Result<Vec<Choice>> {
        let own = self.grundy(part)?;
        let target = match wanted {
            Wanted::Outcome(Outcome::Win) => own ^ total,
            Wanted::Outcome(_) => return Ok(Vec::from_iter(self.move_at(part, 0)?)),
            Wanted::Grundy(target) => own ^ total ^ target,
        };
        let wanted = Wanted::Grundy(target);
        if most == 1 {
            // A move to each lesser value exists, and some part has one that will do.
            let best = (target < own).then(|| self.best_choice(part, wanted));
            return Ok(Vec::from_iter(best.transpose()?.flatten()));
        }
        let steps = (STEPS_FOR_ALL_PARTS / parts as u64).clamp(1 << 12, STEPS_FOR_A_PART);
        match self.all_choices(part, wanted, steps) {
            Err(error) if !error.is_limit() => self.all_choices(part, wanted, STEPS_FOR_A_PART),
            choices => choices,
        }
    }

    /// At most `most` moves of a position that has just been solved as a sum. They are in the order
    /// of the rules if going through them takes no more than `steps`.
    pub(crate) fn summed_choices(
        &mut self,
        position: &Position,
        wanted: Wanted,
        (most, steps): (usize, u64),
    ) -> Result<Vec<Choice>> {
        let budget = self.searcher.budget.clone();
        let is_short =
            position.fields.iter().filter_map(length).all(|items| items <= LONGEST_LISTED);
        let listed =
            is_short.then(|| budget.within(steps, || self.go_through(position, wanted, most)));
        let choices = match listed.transpose()?.flatten() {
            Some(choices) => Ok(choices),
            None => self.pick_by_parts(position, wanted, most),
        };
        match choices {
            Ok(choices) => Ok(choices),
            Err(Stop::Limit(limit)) => Err(limit),
            Err(Stop::Declined(Refusal { reason, place, .. })) => {
                Err(place.into_iter().fold(Error::input(reason), Error::at))
            }
        }
    }
}

impl PartGame {
    fn pick(
        &mut self,
        position: &Position,
        wanted: Wanted,
        most: usize,
        budget: &Budget,
    ) -> Attempt<Vec<Choice>> {
        let total = self.value(position)?;
        let (locality, fields) = (&self.decomposition.locality, &self.decomposition.fields);
        let (mut assembler, field) =
            (Assembler::new(locality, fields, budget)?, &position.fields[locality.field]);
        let word = if let Cut::Runs(runs) = &self.decomposition.cut {
            runs.spelling(field)
        } else {
            Vec::new()
        };
        let parts = self.decomposition.parts(position);
        let (mut labels, mut found) = (HashMap::<&Datum, Vec<Datum>>::default(), Vec::new());
        // The places come first, so that a list that cannot fit is refused before it is built.
        let (mut memory, bytes) =
            (budget.reservation("the list of winning moves"), 3 * field.bytes() as u64);
        for (index, (start, part)) in parts.iter().enumerate() {
            let is_first = !labels.contains_key(&**part);
            if is_first {
                labels.insert(part, self.labels(part, total, wanted, (most, parts.len()))?);
            }
            for label in &labels[&**part] {
                match &self.decomposition.cut {
                    Cut::Runs(runs) => {
                        found.extend(runs.window_moves((&word, *start), label, budget)?)
                    }
                    Cut::Items => {
                        let is_new = match assembler.repeats(label) {
                            Repeats::Each => true,
                            Repeats::FirstOfRun => is_first || parts[index - 1].1 != *part,
                            Repeats::First => is_first,
                        };
                        found.extend(is_new.then(|| (*start, label.clone())));
                    }
                }
                found.truncate(most);
                memory.resize(bytes.saturating_mul(found.len() as u64))?;
            }
            if found.len() == most {
                break;
            }
        }
        let (mut choices, mut seen) = (Vec::new(), HashSet::default());
        for (place, label) in found {
            self.meter.tick(bytes / 16)?;
            let choice = assembler.assemble(position, place, &label)?;
            choices.extend((most == 1 || seen.insert(choice.clone())).then_some(choice));
        }
        Ok(choices)
    }

    /// Those of the part's moves that do what is wanted of the sum, whose value is `total`.
    fn labels(
        &mut self,
        part: &Datum,
        total: u64,
        wanted: Wanted,
        (most, parts): (usize, usize),
    ) -> Attempt<Vec<Datum>> {
        let planner = self.planner.as_mut().map_err(|refusal| refusal.clone())?;
        let choices = planner.part_choices(&alone(part), (wanted, total), (most, parts))?;
        Ok(choices
            .into_iter()
            .map(|choice| choice.name.expect("a part's moves are named"))
            .collect())
    }
}

/// How long the moves of a proved part are gone through, and about how long those of all parts are.
const STEPS_FOR_A_PART: u64 = 1 << 18;
const STEPS_FOR_ALL_PARTS: u64 = 1 << 22;
