//! Turns each `yield` of a mode into edges.

use winnable_core::{Attempt, Stop};

use super::divisibility::Divisibility;
use super::edge::{Choice, Edge, Role, Split};
use super::{ModeRules, Placed, TranslatedGame, destinations, sums};
use crate::automaton::{Automaton, Numeration};
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::translate::{Division, Reading, Yield};

/// Moves of one form share an automaton until it has this many states.
const LARGEST_SHARED: usize = 3000;

impl TranslatedGame<'_> {
    pub(super) fn translate(&mut self, from: usize) -> Attempt<ModeRules> {
        let mode = self.modes[from].clone();
        let fields = mode.fields(&mode.tracks());
        let exact = self.translator.read_rules(mode.turn, &fields)?;
        let exact = self.rules_of(from, exact)?;
        let is_read =
            exact.obstacles.iter().all(|(points, refusal)| refusal.is_fault || points.is_empty());
        if is_read || !self.may_estimate {
            return Ok(exact);
        }
        let mut estimate = || match self.translator.read_divisions(mode.turn, &fields)? {
            Some(reading) => self.rules_of(from, reading).map(Some),
            None => Ok(None),
        };
        match estimate() {
            Err(Stop::Declined(_)) if !self.space().work.is_spent() => Ok(exact),
            estimated => Ok(estimated?.unwrap_or(exact)),
        }
    }

    fn rules_of(&mut self, from: usize, reading: Reading) -> Attempt<ModeRules> {
        let (space, tracks) = (self.space(), self.modes[from].tracks());
        let mut points =
            |formula: &Formula| self.translator.logic.solutions(space, formula, &tracks);
        let mut play = ModeRules::default();
        for (guard, outcome) in reading.endings {
            play.endings.push((points(&guard)?, outcome));
        }
        for obstacle in reading.obstacles {
            play.obstacles.push((points(&obstacle.guard)?, obstacle.refusal));
        }
        let mut divided = Vec::new();
        for yielded in &reading.moves {
            let place = self.translator.place(yielded.span);
            let added = self.translator.division_of(yielded).and_then(|division| match division {
                Some(division) => {
                    self.add_estimates(&mut play, from, yielded, &division, &mut divided)
                }
                None => self.add_moves(&mut play, from, yielded),
            });
            added.map_err(|stop| stop.at(place))?;
        }
        Ok(play)
    }

    fn add_moves(&mut self, play: &mut ModeRules, from: usize, yielded: &Yield) -> Attempt<()> {
        let mode = self.modes[from].clone();
        let sources = mode.tracks();
        for (guard, parts) in sums(&mut self.translator, &mode, yielded)? {
            let left = uncancelled(&parts);
            for part in &parts {
                let role =
                    if left.len() == 1 && left[0].is_at(part) { Role::Exact } else { Role::Part };
                let part = Placed { guard: guard.clone(), ..part.clone() };
                let edge = self.edge(from, &sources, yielded.again, part)?;
                self.share(&mut play.edges, Edge { role, ..edge })?;
            }
            if left.len() == 1 {
                continue;
            } else if !left.is_empty() && self.space().numeration != Numeration::BINARY {
                return Err(Stop::declined("the values of a `split` add up only in base 2"));
            }
            let points: Vec<_> = left.iter().map(|part| &part.point[..]).collect();
            let (relation, targets) = self.relate(&sources, &guard, &points)?;
            let modes = left.iter().map(|part| self.number(part.mode.clone()));
            let parts = modes.collect::<Attempt<Vec<_>>>()?.into_iter().zip(targets).collect();
            play.splits.push(Split { from, sources: sources.clone(), parts, relation });
        }
        Ok(())
    }

    /// `divided` has the facts for each of the play's choices.
    fn add_estimates(
        &mut self,
        play: &mut ModeRules,
        from: usize,
        yielded: &Yield,
        division: &Division,
        divided: &mut Vec<Divisibility>,
    ) -> Attempt<()> {
        let (space, mode) = (self.space(), self.modes[from].clone());
        let index = divided.iter().take_while(|facts| facts.dividend != division.dividend).count();
        if index == divided.len() {
            let facts = Divisibility::new(space, &mut self.translator.logic, division.dividend)?;
            let (divisor, cofactor, domain) =
                (facts.divisor, facts.quotient, facts.sure_pairs.clone());
            play.choices.push(Choice { from, divisor, cofactor, domain, edges: Vec::new() });
            divided.push(facts);
        }
        let (facts, sources) = (&divided[index], mode.tracks());
        let own = [facts.divisor, division.quotient, division.remainder, division.root];
        let shared =
            |var: &Var| own.iter().position(|it| it == var).map_or(*var, |at| facts.unknowns()[at]);
        for placed in destinations(&mut self.translator, &mode, yielded)? {
            let guard = placed.guard.and(&division.divisor_is(facts.divisor));
            let (moves, mut targets) =
                self.relate(&[&sources[..], &own].concat(), &guard, &[&placed.point])?;
            let moves =
                space.rename(&moves, &moves.vars().iter().map(shared).collect::<Vec<_>>())?;
            let relation = facts.possible_moves(space, &moves)?;
            if relation.is_empty() {
                continue;
            }
            let (to, again, role) = (self.number(placed.mode)?, yielded.again, Role::Possible);
            let (sources, targets) = (sources.clone(), targets.remove(0));
            let edge = Edge { from, to, again, role, sources, targets, relation };
            let sure = Edge { role: Role::Sure, ..edge.with(facts.sure_moves(space, &moves)?) };
            let mut by_pair = sure.with(facts.moves_by_pair(space, &moves)?);
            by_pair.sources.extend([facts.divisor, facts.quotient]);
            self.share(&mut play.choices[index].edges, by_pair)?;
            self.share(&mut play.edges, sure)?;
            self.share(&mut play.edges, edge)?;
        }
        Ok(())
    }

    fn share(&self, edges: &mut Vec<Edge>, edge: Edge) -> Attempt<()> {
        let shares = |other: &&mut Edge| {
            (other.to, other.again, other.role) == (edge.to, edge.again, edge.role)
                && other.targets == edge.targets
                && other.relation.states() < LARGEST_SHARED
        };
        match edges.iter_mut().find(shares) {
            Some(other) => other.relation = self.space().or(&other.relation, &edge.relation)?,
            None => edges.push(edge),
        }
        Ok(())
    }

    pub(super) fn edge(
        &mut self,
        from: usize,
        sources: &[Var],
        again: bool,
        placed: Placed,
    ) -> Attempt<Edge> {
        let (relation, mut targets) = self.relate(sources, &placed.guard, &[&placed.point])?;
        let (to, sources, targets) =
            (self.number(placed.mode)?, sources.to_vec(), targets.remove(0));
        Ok(Edge { from, to, again, role: Role::Exact, sources, targets, relation })
    }

    /// How the variables that are `kept` relate to some points, and the variables of each point.
    fn relate(
        &mut self,
        kept: &[Var],
        guard: &Formula,
        points: &[&[Linear]],
    ) -> Attempt<(Automaton, Vec<Vec<Var>>)> {
        let (space, logic) = (self.space(), &mut self.translator.logic);
        if points.iter().map(|point| point.len()).sum::<usize>() > Var::MOST_TRACKS {
            return Err(Stop::declined("a `split` has too many ints for automata"));
        }
        let (mut relation, mut all) = (logic.automaton(space, guard)?, Vec::<Vec<Var>>::new());
        for point in points {
            let (first, mut targets) = (all.iter().map(Vec::len).sum::<usize>(), Vec::new());
            for (track, form) in point.iter().enumerate() {
                let is_source = |var: &Var| var.is_track() && kept.contains(var);
                let unchanged =
                    form.as_var().filter(|var| is_source(var) && !targets.contains(var));
                let target = unchanged.unwrap_or(Var::next_track(first + track));
                targets.push(target);
                relation =
                    space.and(&relation, &logic.automaton(space, &form.equals(&target.into()))?)?;
            }
            all.push(targets);
        }
        Ok((space.project(&relation, &[kept, &all.concat()].concat())?, all))
    }
}

/// The parts that are left when equal ones cancel in pairs.
pub(crate) fn uncancelled(parts: &[Placed]) -> Vec<&Placed> {
    let mut left: Vec<&Placed> = Vec::new();
    for part in parts {
        match left.iter().position(|other| other.is_at(part)) {
            Some(twin) => _ = left.remove(twin),
            None => left.push(part),
        }
    }
    left
}
