//! A loop over a sequence, as folds.
//!
//! Each value that a round changes is given a [`Role`]. A round from the values before the loop
//! proposes the term of each total. A round from unknown totals must then be found to combine each
//! with its term, which by induction makes it that fold, in whatever order the items come. A value
//! for which that fails is lost, and the rounds are run again.

use winnable_core::{Attempt, Stop};
use winnable_rules::runtime::Tag;

use super::super::path::{Exit, Path};
use super::super::{Case, Symbolic, Trace, Translator, Yielded, untranslatable};
use super::sequences::is_plain;
use super::{Long, Order, Sequence, entangled, nested};
use crate::linear::{Linear, Var};
use crate::logic::Formula;
use crate::monoid::Monoid;

type Body<'f, 'a> = &'f dyn Fn(&mut Translator<'a>) -> Attempt<()>;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Same,
    /// No round may read what an earlier one left in it.
    Scratch,
    /// It is its first value plus this variable.
    Gains(Var),
    /// It is its first value plus one variable, less the other.
    Drifts(Var, Var),
    /// A bool that differs from its first value where this variable is 1.
    Flag(Var),
    /// It is unassigned until the flag in this slot changes, and then it is the variable. So
    /// `max` and `reduce` start from the first item.
    Optional(Var, usize),
    /// A list that starts empty, and is kept in the trace under this number.
    Grows(usize),
    /// A list in which each round changes only its own item's member.
    Mapped,
}

/// What one round did.
struct Round {
    path: Path,
    trace: Trace,
}

impl Round {
    fn slot(&self, entry: &Path, slot: usize) -> &Symbolic {
        match slot.checked_sub(entry.variables.len()) {
            Some(object) => &self.path.objects[object],
            None => &self.path.variables[slot],
        }
    }
}

fn with_slots(entry: &Path, condition: Formula, slots: impl Iterator<Item = Symbolic>) -> Path {
    let mut variables: Vec<_> = slots.collect();
    let objects = variables.split_off(entry.variables.len());
    Path { condition, variables, objects }
}

fn lost() -> Symbolic {
    Case::Lost.into()
}

fn is_positive(form: impl Into<Linear>) -> Formula {
    form.into().equals(&0.into()).negated()
}

/// The value of a bool that was `first`, given where it has changed.
fn flag(first: &Symbolic, has_changed: Formula) -> Symbolic {
    if first.is_bool(true).is_false() { has_changed } else { has_changed.negated() }.into()
}

fn first_int(first: &Symbolic) -> Linear {
    first.only().and_then(Case::as_linear).unwrap_or_default()
}

/// The values before the first round, or else before any.
fn supposed(entry: &Path, roles: &[Role], is_first: bool) -> Path {
    let value = |(first, role): (&Symbolic, &Role)| match *role {
        Role::Scratch => lost(),
        Role::Grows(list) => Case::Appended(list).into(),
        _ if is_first => first.clone(),
        Role::Same | Role::Mapped => first.clone(),
        Role::Gains(var) => first_int(first).plus(&var.into()).into(),
        Role::Drifts(up, down) => first_int(first).plus(&up.into()).minus(&down.into()).into(),
        Role::Flag(var) => flag(first, is_positive(var)),
        Role::Optional(var, flag) => match roles[flag] {
            Role::Flag(is_set) => {
                Symbolic::choose(&is_positive(is_set), &Linear::from(var).into(), &lost())
            }
            _ => lost(),
        },
    };
    with_slots(entry, true.into(), entry.slots().zip(roles).map(value))
}

impl<'a> Translator<'a> {
    pub(super) fn fold_rounds(&mut self, items: &Sequence, body: Body<'_, 'a>) -> Attempt<()> {
        if self.scan().is_in_round {
            return Err(nested());
        }
        let (entry, span) = (self.path.clone(), self.span);
        let is_round = self.is_item().and(&items.has_member);
        let context = std::mem::replace(&mut self.context, is_round);
        self.scan().is_in_round = true;
        let summed = self.sum_rounds(&entry, items, body);
        self.scan().is_in_round = false;
        (self.context, self.path, self.span) = (context, entry.clone(), span);
        let (slots, exits) = summed?;
        let mut goes_on = entry.condition.clone();
        if let Some((leaves, exit)) = exits {
            let leaves = self.at_some_item(&leaves)?;
            self.path = Path { condition: goes_on.and(&leaves), ..exit.path };
            self.jump(exit.target, exit.value);
            goes_on = goes_on.and(&leaves.negated());
        }
        self.path = with_slots(&entry, goes_on, slots.into_iter());
        Ok(())
    }

    /// The values after the last round; and at which items a round leaves the loop, and how.
    #[expect(clippy::type_complexity)]
    fn sum_rounds(
        &mut self,
        entry: &Path,
        items: &Sequence,
        body: Body<'_, 'a>,
    ) -> Attempt<(Vec<Symbolic>, Option<(Formula, Exit)>)> {
        let mut roles = vec![Role::Same; entry.slots().count()];
        // The slots before this one have been tried as optional.
        let mut untried = 0;
        'attempt: loop {
            let newest = self.activation();
            let any = self.run_alone(entry, &roles, false, body)?;
            if self.assign_roles(entry, &any, &mut roles) {
                continue;
            }
            let first = self.run_alone(entry, &roles, true, body)?;
            if let Some(stop) = self.obstacle_in(&first)? {
                return Err(stop);
            }
            if let Some(stop) = self.obstacle_in(&any)? {
                for role in roles.iter_mut().filter(|role| matches!(role, Role::Optional(..))) {
                    *role = Role::Scratch;
                }
                let is_fit =
                    |&slot: &usize| roles[slot] == Role::Scratch && entry.variables[slot] == lost();
                let slot = (untried..entry.variables.len()).find(is_fit);
                let flag = roles.iter().position(|role| matches!(role, Role::Flag(_)));
                let (slot, flag) = slot.zip(flag).ok_or(stop)?;
                (roles[slot], untried) = (Role::Optional(self.logic.variable(), flag), slot + 1);
                continue;
            }
            let is_own = |list| list > newest || roles.contains(&Role::Grows(list));
            if !any.trace.yields.iter().all(|yielded| yielded.list.is_some_and(is_own)) {
                return Err(untranslatable("a loop that makes a move for each item"));
            }
            let mut slots = Vec::new();
            for (slot, before) in entry.slots().enumerate() {
                let value = match roles[slot] {
                    Role::Same => Some(before.clone()),
                    Role::Scratch => Some(lost()),
                    _ if any.path.has_ended() || first.path.has_ended() => None,
                    Role::Grows(list) => self.grown(list, items, &any)?,
                    Role::Mapped => self.mapped(before, any.slot(entry, slot), items),
                    _ => self.folded(entry, &roles, slot, [&first, &any])?,
                };
                let Some(value) = value else {
                    roles[slot] = match roles[slot] {
                        Role::Gains(up) => Role::Drifts(up, self.logic.variable()),
                        _ => Role::Scratch,
                    };
                    continue 'attempt;
                };
                slots.push(value);
            }
            return Ok((slots, self.only_exit(entry, &roles, any.trace.exits)?));
        }
    }

    fn run_alone(
        &mut self,
        entry: &Path,
        roles: &[Role],
        is_first: bool,
        body: Body<'_, 'a>,
    ) -> Attempt<Round> {
        self.path = supposed(entry, roles, is_first);
        let mark = self.trace.mark();
        let run = body(self).and_then(|()| self.draw_options(entry, roles));
        let run = self.absorb(run);
        let trace = self.trace.cut(mark);
        run.map(|_| Round { path: self.path.clone(), trace })
    }

    /// Where a list of the round's own is appended, keeps only which ints it holds.
    fn draw_options(&mut self, entry: &Path, roles: &[Role]) -> Attempt<()> {
        let mut lists = roles.iter().filter(|role| matches!(role, Role::Grows(_)));
        let (Some(&Role::Grows(list)), None) = (lists.next(), lists.next()) else { return Ok(()) };
        for index in 0..self.trace.yields.len() {
            let Yielded { value, list: into, .. } = self.trace.yields[index].clone();
            let is_new = |(_, case): &(Formula, Case)| match case {
                Case::Object(object) => *object >= entry.objects.len(),
                _ => is_plain(&case.clone().into()),
            };
            if into == Some(list) && !is_plain(&value) && value.cases().iter().all(is_new) {
                self.trace.yields[index].value = Long::Options(self.options_in(&value)?).into();
            }
        }
        Ok(())
    }

    fn obstacle_in(&mut self, round: &Round) -> Attempt<Option<Stop>> {
        for obstacle in &round.trace.obstacles {
            if self.logic.is_satisfiable(self.space, &obstacle.guard)? {
                return Ok(Some(Stop::Declined(obstacle.refusal.clone())));
            }
        }
        Ok(None)
    }

    /// Gives a role to each value that was thought to stay the same, and did not. False if none.
    fn assign_roles(&mut self, entry: &Path, round: &Round, roles: &mut [Role]) -> bool {
        let mut is_revised = false;
        for (slot, first) in entry.slots().enumerate().filter(|_| !round.path.has_ended()) {
            if roles[slot] != Role::Same || first == round.slot(entry, slot) {
                continue;
            }
            is_revised = true;
            let is_object = slot >= entry.variables.len();
            roles[slot] = match first.only() {
                Some(Case::Items(Tag::List, items)) if is_object && items.is_empty() => {
                    Role::Grows(self.activation())
                }
                Some(case) if is_object && case.as_sequence().is_some() => Role::Mapped,
                Some(Case::Known(value)) if value.tag == Tag::Bool => {
                    Role::Flag(self.logic.variable())
                }
                Some(case) if case.as_linear().is_some() => Role::Gains(self.logic.variable()),
                _ => Role::Scratch,
            };
        }
        is_revised
    }

    /// The value of a total after the loop, if it is a fold.
    fn folded(
        &mut self,
        entry: &Path,
        roles: &[Role],
        slot: usize,
        [first, any]: [&Round; 2],
    ) -> Attempt<Option<Symbolic>> {
        let before = &entry.variables[slot];
        let (proposed, next) = (first.slot(entry, slot), any.slot(entry, slot));
        let [total, combined] = [(); 2].map(|()| self.logic.variable());
        let term = self.scan().vars.term;
        let [old, added, new] = [total, term, combined].map(Linear::from);
        let is_flag = |first: &Symbolic, value: &Symbolic, changed: &Linear| {
            let was_set = !first.is_bool(true).is_false();
            let kept = value.is_bool(was_set).and(&changed.equals(&0.into()));
            kept.or(&value.is_bool(!was_set).and(&changed.equals(&1.into())))
        };
        let counts = self.context.and(&first.path.condition);
        let goes_on = self.context.and(&any.path.condition);
        let base = first_int(before);
        if let Role::Drifts(up, down) = roles[slot] {
            return self.drifted(&base, [up, down], [proposed, next], [&counts, &goes_on]);
        }
        use Monoid::{Max, Min, Or, Sum, Xor};
        for monoid in [Max, Xor, Sum, Min, Or] {
            let shift = i128::from(monoid == Min);
            // What the term is, how the total is tied to the value, and what the next value must be.
            let (graph, premise, conclusion, is_set) = match (roles[slot], monoid) {
                (Role::Gains(var), Max | Xor | Sum | Or) => {
                    let (graph, premise) =
                        (proposed.is_int(&base.plus(&added)), old.equals(&var.into()));
                    (graph, premise, next.is_int(&base.plus(&new)), None)
                }
                (Role::Flag(var), Max | Xor) => {
                    let premise = old.equals(&var.into()).and(&old.at_most(&1.into()));
                    (is_flag(before, proposed, &added), premise, is_flag(before, next, &new), None)
                }
                (Role::Optional(var, flag), _) => {
                    let Role::Flag(is_set) = roles[flag] else { break };
                    let was_set = !entry.variables[flag].is_bool(true).is_false();
                    let [sets, stays_set] =
                        [first, any].map(|it| it.slot(entry, flag).is_bool(!was_set));
                    let or_zero = |is_set: &Formula, tie: Formula, total: &Linear| {
                        is_set.and(&tie).or(&is_set.negated().and(&total.equals(&0.into())))
                    };
                    let is_value = |value: &Symbolic, total: &Linear| {
                        value
                            .is_int(&total.offset(-shift))
                            .and(&Linear::default().offset(shift).at_most(total))
                    };
                    let tie = old.equals(&Linear::from(var).offset(shift));
                    let premise = or_zero(&is_positive(is_set), tie, &old);
                    let conclusion = or_zero(&stays_set, is_value(next, &new), &new);
                    (
                        or_zero(&sets, is_value(proposed, &added), &added),
                        premise,
                        conclusion,
                        Some(flag),
                    )
                }
                _ => continue,
            };
            let Some(found) = self.term(&counts, &graph)? else { continue };
            let breaks = Formula::all([
                goes_on.clone(),
                premise,
                Formula::member(found.clone()),
                monoid.graph(self.space, [total, term, combined])?,
                conclusion.negated(),
            ]);
            if self.logic.is_satisfiable(self.space, &breaks)? {
                continue;
            }
            let total = self.total(monoid, found);
            return Ok(match (roles[slot], is_set) {
                (Role::Flag(_), _) => Some(flag(before, is_positive(total))),
                (_, None) => Some(base.plus(&total).into()),
                (_, Some(flag)) => self.folded(entry, roles, flag, [first, any])?.map(|value| {
                    let was_set = !entry.variables[flag].is_bool(true).is_false();
                    Symbolic::choose(
                        &value.is_bool(!was_set),
                        &total.offset(-shift).into(),
                        &lost(),
                    )
                }),
            });
        }
        Ok(None)
    }

    /// A sum of terms of either sign, as the difference of two sums.
    fn drifted(
        &mut self,
        base: &Linear,
        [up, down]: [Var; 2],
        [proposed, next]: [&Symbolic; 2],
        [counts, goes_on]: [&Formula; 2],
    ) -> Attempt<Option<Symbolic>> {
        let added = Linear::from(self.scan().vars.term);
        let (size, mut value) = (self.logic.variable(), base.clone());
        for sign in [1, -1] {
            let moves_by = |term: &Linear| proposed.is_int(&base.plus(&term.times(sign)));
            let opposes = moves_by(&Linear::from(size).times(-1)).for_some(size);
            let graph = moves_by(&added).or(&opposes.and(&added.equals(&0.into())));
            let Some(term) = self.term(counts, &graph)? else { return Ok(None) };
            let expected = base.plus(&up.into()).minus(&down.into()).plus(&added.times(sign));
            let breaks =
                Formula::all([goes_on.clone(), moves_by(&added), next.is_int(&expected).negated()]);
            if self.logic.is_satisfiable(self.space, &breaks)? {
                return Ok(None);
            }
            value = value.plus(&self.total(Monoid::Sum, term).times(sign));
        }
        Ok(Some(value.into()))
    }

    /// What a list holds, if each round appends at most once.
    fn grown(&mut self, list: usize, items: &Sequence, round: &Round) -> Attempt<Option<Symbolic>> {
        let (mut has_member, mut members) = (Formula::from(false), Vec::new());
        for appended in round.trace.yields.iter().filter(|entry| entry.list == Some(list)) {
            let is_options = appended.value.only().and_then(Case::as_long);
            if !appended.rounds.is_empty()
                || !(is_plain(&appended.value) || matches!(is_options, Some(Long::Options(_))))
                || self.logic.is_satisfiable(self.space, &has_member.and(&appended.guard))?
            {
                return Ok(None);
            }
            has_member = has_member.or(&appended.guard);
            members.push((&appended.guard, &appended.value));
        }
        let is_skipped = self.context.and(&round.path.condition).and(&has_member.negated());
        if !self.logic.is_satisfiable(self.space, &is_skipped)? {
            has_member = items.has_member.clone();
        }
        let member = Symbolic::merge(&members);
        let order = match items.order {
            Order::Ascending | Order::Descending if member != items.member => Order::Unknown,
            order => order,
        };
        // The list must still be the one that was appended to.
        let is_intact = round.path.objects.contains(&Case::Appended(list).into());
        Ok(is_intact.then(|| Sequence { tag: Tag::List, has_member, member, order }.into()))
    }

    fn mapped(
        &mut self,
        before: &Symbolic,
        after: &Symbolic,
        items: &Sequence,
    ) -> Option<Symbolic> {
        let before = before.only()?.as_sequence()?;
        let changed =
            after.cases().iter().map(|(guard, case)| Some((guard, &case.as_sequence()?.member)));
        let changed = Symbolic::merge(&changed.collect::<Option<Vec<_>>>()?);
        let member = Symbolic::choose(&items.has_member, &changed, &before.member);
        Some(Sequence { member, ..before.clone() }.into())
    }

    /// It is not known which item leaves the loop first, so all must leave the same constants.
    fn only_exit(
        &mut self,
        entry: &Path,
        roles: &[Role],
        exits: Vec<Exit>,
    ) -> Attempt<Option<(Formula, Exit)>> {
        let is_constant = |value: &Symbolic| matches!(value.only(), Some(Case::Known(known)) if matches!(known.tag, Tag::Int | Tag::Bool | Tag::None | Tag::Verdict));
        let mut only: Option<(Formula, Exit)> = None;
        for Exit { target, path, value } in exits {
            let leaves = self.context.and(&path.condition);
            let variables = (0..entry.variables.len()).map(|slot| path.variables.get(slot));
            let found = variables.chain(path.objects.iter().map(Some));
            let slots =
                entry.slots().zip(roles).zip(found).map(|((first, role), found)| match found {
                    Some(found)
                        if is_constant(found) || (*role == Role::Same && found == first) =>
                    {
                        found.clone()
                    }
                    _ => lost(),
                });
            let exit = Exit { target, path: with_slots(entry, true.into(), slots), value };
            let is_alike = |other: &Exit| {
                (other.target, &other.value) == (exit.target, &exit.value)
                    && other.path.slots().eq(exit.path.slots())
            };
            if !is_constant(&exit.value) || only.as_ref().is_some_and(|(_, other)| !is_alike(other))
            {
                return Err(entangled());
            }
            only = Some((only.map_or(leaves.clone(), |(others, _)| others.or(&leaves)), exit));
        }
        Ok(only)
    }
}
