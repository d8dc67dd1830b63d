//! The state of a run, which branches and merges.

use winnable_core::Attempt;
use winnable_rules::ir::Label;

use super::value::require_few_cases;
use super::{Case, Symbolic, Translator};
use crate::logic::{Formula, require_shallow};

#[derive(Clone)]
pub(super) struct Path {
    /// When control is here, given that the running function was called.
    pub condition: Formula,
    /// The variables of every running function.
    pub variables: Vec<Symbolic>,
    /// What each list, set and iterator holds.
    pub objects: Vec<Symbolic>,
}

/// Where a path is going, in the activation with this number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Break(usize, Label),
    Continue(usize, Label),
    /// The end of a function, or of a loop whose items have run out.
    End(usize),
}

#[derive(Clone)]
pub(super) struct Exit {
    pub target: Target,
    pub path: Path,
    pub value: Symbolic,
}

/// How things stood before a construct that paths may jump to the end of.
pub(super) struct JoinPoint {
    condition: Formula,
    variables: usize,
    exits: usize,
}

impl Default for Path {
    fn default() -> Self {
        Self { condition: true.into(), variables: Vec::new(), objects: Vec::new() }
    }
}

impl Path {
    pub fn end(&mut self) {
        self.condition = false.into();
    }

    pub fn has_ended(&self) -> bool {
        self.condition.is_false()
    }

    pub fn slots(&self) -> impl Iterator<Item = &Symbolic> {
        self.variables.iter().chain(&self.objects)
    }
}

/// Merges slot by slot. Two branches may have made different objects with one index, but only a
/// branch's own values refer to its own.
fn merge_slots(
    branches: &[(Formula, Path, Symbolic)],
    slots: fn(&Path) -> &[Symbolic],
) -> Vec<Symbolic> {
    let count = branches.iter().map(|branch| slots(&branch.1).len()).max().unwrap_or(0);
    let merged = |index: usize| {
        let values =
            branches.iter().filter_map(|(guard, path, _)| Some((guard, slots(path).get(index)?)));
        Symbolic::merge(&values.collect::<Vec<_>>())
    };
    (0..count).map(merged).collect()
}

impl Translator<'_> {
    /// Runs each branch under its guard, and merges the paths and their values. The guards
    /// exclude one another, and cover every position that meets no obstacle.
    pub(super) fn fork<T>(
        &mut self,
        branches: impl IntoIterator<Item = (Formula, T)>,
        mut run: impl FnMut(&mut Self, T) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        let mut branches: Vec<_> =
            branches.into_iter().filter(|branch| !branch.0.is_false()).collect();
        if self.path.has_ended() {
            return Ok(Symbolic::of([]));
        }
        if branches.len() == 1 {
            return run(self, branches.remove(0).1);
        }
        let (before, span) = (self.path.clone(), self.span);
        let (mut survivors, mut all_went_on) = (Vec::new(), true);
        for (guard, branch) in branches {
            self.space.work.spend(100 + 4 * before.slots().count())?;
            let condition = before.condition.and(&guard);
            (self.path, self.span) =
                (Path { condition: condition.clone(), ..before.clone() }, span);
            let result = run(self, branch);
            let value = self.absorb(result)?;
            all_went_on &= self.path.condition == condition;
            if let Some(value) = value.filter(|_| !self.path.has_ended()) {
                survivors.push((guard, self.path.clone(), value));
            }
        }
        self.span = span;
        let condition = all_went_on.then(|| before.condition.clone());
        self.path = before;
        self.join(&survivors, condition)
    }

    /// Like [`Self::fork`], but without the branches that no position takes.
    pub(super) fn fork_possible<T>(
        &mut self,
        branches: impl IntoIterator<Item = (Formula, T)>,
        run: impl FnMut(&mut Self, T) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        let mut possible = Vec::new();
        for (guard, branch) in branches {
            if guard.as_constant().map_or_else(|| self.is_possible(&guard), Ok)? {
                possible.push((guard, branch));
            }
        }
        self.fork(possible, run)
    }

    pub(super) fn branch(
        &mut self,
        condition: &Formula,
        run: impl FnMut(&mut Self, bool) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        self.fork([(condition.clone(), true), (condition.negated(), false)], run)
    }

    /// Runs once for each way of taking one case from every value.
    pub(super) fn each_case(
        &mut self,
        values: &[Symbolic],
        chosen: &[Case],
        run: &mut dyn FnMut(&mut Self, &[Case]) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        let mut chosen = chosen.to_vec();
        chosen.extend(values[chosen.len()..].iter().map_while(Symbolic::only).cloned());
        let Some(value) = values.get(chosen.len()) else { return run(self, &chosen) };
        let rest =
            |this: &mut Self, case| this.each_case(values, &[&chosen[..], &[case]].concat(), run);
        // Values with several cases are often tied to each other, as in `x * x`.
        if values[..chosen.len()].iter().any(|earlier| earlier.only().is_none()) {
            self.fork_possible(value.cases().to_vec(), rest)
        } else {
            self.fork(value.cases().to_vec(), rest)
        }
    }

    fn join(
        &mut self,
        branches: &[(Formula, Path, Symbolic)],
        condition: Option<Formula>,
    ) -> Attempt<Symbolic> {
        if branches.is_empty() {
            self.path.end();
            return Ok(Symbolic::of([]));
        }
        let any = || Formula::any(branches.iter().map(|branch| branch.1.condition.clone()));
        self.path = Path {
            condition: condition.unwrap_or_else(any),
            variables: merge_slots(branches, |path| &path.variables),
            objects: merge_slots(branches, |path| &path.objects),
        };
        let values: Vec<_> = branches.iter().map(|(guard, _, value)| (guard, value)).collect();
        let value = Symbolic::merge(&values);
        for slot in self.path.slots().chain([&value]) {
            require_few_cases(slot.cases().len())?;
            slot.cases().iter().try_for_each(|(guard, _)| require_shallow(guard))?;
        }
        require_shallow(&self.path.condition)?;
        Ok(value)
    }

    /// Sends the path to a target, to be taken up by [`Self::join_at`].
    pub(super) fn jump(&mut self, target: Target, value: Symbolic) {
        if !self.path.has_ended() {
            self.trace.exits.push(Exit { target, path: self.path.clone(), value });
            self.path.end();
        }
    }

    pub(super) fn join_point(&self) -> JoinPoint {
        let (variables, exits) = (self.path.variables.len(), self.trace.exits.len());
        JoinPoint { condition: self.path.condition.clone(), variables, exits }
    }

    /// Merges the path with those that have jumped to `target`, and gives the value they bring.
    pub(super) fn join_at(&mut self, join_point: JoinPoint, target: Target) -> Attempt<Symbolic> {
        self.jump(target, Symbolic::none());
        let arrivals =
            self.trace.exits.extract_if(join_point.exits.., |exit| exit.target == target);
        let mut branches: Vec<_> =
            arrivals.map(|e| (e.path.condition.clone(), e.path, e.value)).collect();
        branches.iter_mut().for_each(|branch| branch.1.variables.truncate(join_point.variables));
        self.path.variables.truncate(join_point.variables);
        // If no path has gone further out, then all that came in are here, but for obstacles.
        let all_are_here = self.trace.exits.len() == join_point.exits;
        self.join(&branches, all_are_here.then_some(join_point.condition))
    }

    /// A new list, set or iterator.
    pub(super) fn allocate(&mut self, contents: Symbolic) -> Symbolic {
        self.path.objects.push(contents);
        Case::Object(self.path.objects.len() - 1).into()
    }
}
