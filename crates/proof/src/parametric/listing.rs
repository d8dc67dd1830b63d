//! A proof as Python in the rules language.

use std::fmt::Write;

use winnable_core::{Attempt, Outcome, Stop, ValueKind};

use super::ParametricProof;
use super::formula::{Atom, Form, Literal};
use crate::automaton::{Relation, Space};
use crate::logic::{Formula, Logic};
use crate::{Listing, Naming};

impl ParametricProof {
    pub(super) fn source(
        &self,
        Naming { prefix, fields }: Naming,
        space: Space,
    ) -> Attempt<Listing> {
        let names: Vec<_> =
            fields.iter().cloned().chain(["turn".into()]).take(self.layout.cells).collect();
        let parameters = [&names[fields.len()..], fields].concat().join(", ");
        let regions =
            self.layout.closed.regions.iter().enumerate().filter(|(_, it)| !it.points.is_empty());
        let covers = regions
            .map(|(region, _)| self.conditions(region, &names, space))
            .collect::<Attempt<Vec<_>>>()?;
        let mut source = format!(
            "def {prefix}_covers({parameters}):\n    return {}\n\ndef {prefix}_value({parameters}):\n",
            covers.join(" or ")
        );
        let mut leaves =
            self.pieces.iter().flat_map(|piece| &piece.rules).map(|rule| &rule.leaf.form);
        let words = match leaves.any(|leaf| leaf.constant == Outcome::Draw as i64) {
            true => ["LOSS", "DRAW", "WIN"],
            false => ["False", "", "True"],
        };
        let constant = |value: i64| match self.goal {
            ValueKind::Grundy => value.to_string(),
            _ => words[value as usize].into(),
        };
        for piece in &self.pieces {
            let indent = if piece.conditions.is_empty() { "    " } else { "        " };
            if !piece.conditions.is_empty() {
                let _ = writeln!(source, "    if {}:", piece.condition(&names));
            }
            for &heap in &self.layout.heaps {
                let _ = writeln!(
                    source,
                    "{indent}{} = {}",
                    names[heap.cell],
                    piece.reduced(heap, &names)
                );
            }
            let _ = writeln!(source, "{indent}return {}", piece.choice(&names, constant));
        }
        Ok(Listing { source, kind: self.goal })
    }

    /// A region, as bounds on its cells and on their differences.
    fn conditions(&self, region: usize, names: &[String], space: Space) -> Attempt<String> {
        let (cells, points) =
            (self.layout.cells_in(region), &self.layout.closed.regions[region].points);
        let all: Vec<_> = (0..cells.len()).collect();
        let least = space.shortest(points)?.expect("the region has a position");
        let (mut logic, mut described) = (Logic::default(), space.constant(points.vars(), true)?);
        let (mode, mut conditions) = (&self.layout.closed.regions[region].mode, Vec::new());
        for form in Form::all(cells.len(), &all, -1..=1, 2).into_iter().skip(1) {
            let value = form.of(&cells);
            if value.terms().is_empty()
                || (form.size() == 2 && form.factors.iter().sum::<i64>() != 0)
            {
                continue;
            }
            let sample = value.at(points.vars(), &least).unwrap_or(0) as i64;
            for bound in (sample - 4..=sample).rev() {
                let literal = Literal {
                    atom: Atom::Is(form.offset(-bound), Relation::NotNegative),
                    holds: true,
                };
                let holds = value.offset((-bound).into()).is(Relation::NotNegative);
                if logic
                    .is_satisfiable(space, &Formula::member(points.clone()).and(&holds.negated()))?
                {
                    continue;
                }
                let narrower = space.and(&described, &logic.automaton(space, &holds)?)?;
                if std::mem::replace(&mut described, narrower) != described {
                    conditions.push(literal.python(names, &form));
                }
                break;
            }
        }
        if described != *points {
            return Err(Stop::declined(
                "the positions that the proof takes in have no short description",
            ));
        }
        let fields = self.fields.len();
        let turn = (names.len() > fields).then(|| format!("turn == {}", mode.turn as u8));
        let mut signs = mode.pattern(&names[..fields]).0;
        signs.retain(|sign| {
            let name = sign.strip_suffix(">= 0");
            !name.is_some_and(|name| {
                conditions.iter().any(|it| {
                    it.strip_prefix(name)
                        .and_then(|it| it.strip_prefix(">= "))
                        .is_some_and(|it| it.parse::<u64>().is_ok())
                })
            })
        });
        Ok(turn.into_iter().chain(signs).chain(conditions).collect::<Vec<_>>().join(" and "))
    }
}
