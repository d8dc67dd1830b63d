//! Moves as users see them, with their labels. The interpreter always lists these.

use std::ops::ControlFlow;

use winnable_core::{Budget, Error, Meter, Player, Result};

use super::codec::{import_fields, parts_of};
use super::shape::check_field;
use super::{Choice, Position};
use crate::{LoadedRules, Machine, Move};

/// What making one [`Choice`] costs.
const STEPS_FOR_A_CHOICE: u64 = 48;

pub struct MoveLister {
    rules: LoadedRules,
    machine: Machine,
    meter: Meter,
}

impl MoveLister {
    pub fn new(rules: &LoadedRules, budget: &Budget) -> Result<Self> {
        Ok(Self {
            rules: rules.clone(),
            machine: Machine::new(rules, budget)?,
            meter: budget.meter(),
        })
    }

    pub fn move_at(&mut self, position: &Position, index: u64) -> Result<Option<Choice>> {
        let mut found = None;
        self.moves(position, index, |choice| {
            found = Some(choice);
            Ok(ControlFlow::Break(()))
        })?;
        Ok(found)
    }

    /// Lists the moves after the first `skip`, only as far as `visit` lets it. A finished game has none.
    pub fn moves(
        &mut self,
        position: &Position,
        mut skip: u64,
        mut visit: impl FnMut(Choice) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let Self { rules, machine, meter } = self;
        let arose = |error: Error| {
            error.note(format!(
                "in the position {}",
                rules.describe(position.turn, &position.fields)
            ))
        };
        let fields = import_fields(rules, machine, position)?;
        if machine.result(position.turn, &fields).map_err(arose)?.is_some() {
            return Ok(());
        }
        // An error in `visit` is no fault of the `yield`, so it is kept from the machine.
        let mut visited = Ok(ControlFlow::Continue(()));
        let listed = machine.moves(position.turn, &fields, |machine, made| {
            if skip > 0 {
                skip -= 1;
            } else {
                meter.tick(STEPS_FOR_A_CHOICE)?;
                visited = visit(choice(rules, machine, position.turn, made)?);
            }
            Ok(*visited.as_ref().unwrap_or(&ControlFlow::Break(())))
        });
        listed.map_err(arose)?;
        visited.map(drop)
    }
}

fn choice(rules: &LoadedRules, machine: &mut Machine, mover: Player, made: Move) -> Result<Choice> {
    let turn = if rules.form.sided && !made.again { mover.other() } else { mover };
    let mut parts = Vec::new();
    for part in parts_of(&mut machine.heap, made.to)?.cells() {
        let (run, heap) = (machine.fields(machine.heap.get(part))?, &machine.heap);
        let field = |(name, value): (&String, _)| {
            check_field(heap, name, value).and_then(|()| heap.export(value))
        };
        let fields = rules.parsed.fields.iter().zip(heap.items(run)).map(field);
        parts.push(Position { turn, fields: fields.collect::<Result<_>>()? });
    }
    let name = made.name.map(|name| machine.heap.export(name)).transpose()?;
    Ok(Choice { name, parts, points: made.points, again: made.again })
}
