//! Arithmetic over the ints from 0 up, decided by turning each formula into an automaton.
//!
//! Whatever is not linear, such as a quotient, is a *defined* variable: it stands for the one
//! value that meets its definition. It is eliminated at each atom that mentions it, so it is free
//! in no automaton, and may depend on variables that are bound further out.

mod formula;

use hashbrown::{HashMap, HashSet};

pub(crate) use formula::Formula;
use formula::Node;

use winnable_core::{Attempt, Stop};

use crate::automaton::{Automaton, Relation, Space};
use crate::linear::{Linear, Var};

/// Deciding a formula recurses this deep at most.
const DEEPEST: usize = 600;

/// The variables in use, and the automata built so far.
#[derive(Default)]
pub(crate) struct Logic {
    variables: u32,
    /// For a defined variable, a free one and what must hold of it.
    definitions: HashMap<Var, (Var, Formula)>,
    divisions: HashMap<(Linear, i128, bool), Var>,
    automata: HashMap<Formula, Automaton>,
    depth: usize,
}

impl Logic {
    pub fn variable(&mut self) -> Var {
        self.variables += 1;
        Var::unreserved(self.variables - 1)
    }

    /// A variable for the value of `result` at which `condition` holds. There must be at most one.
    /// Where there is none, every atom that mentions the variable is false.
    pub fn define(&mut self, result: Var, condition: Formula) -> Var {
        let defined = self.variable();
        self.definitions.insert(defined, (result, condition));
        defined
    }

    /// A new variable that equals `form` wherever that is not negative.
    pub fn name(&mut self, form: &Linear) -> Var {
        let result = self.variable();
        self.define(result, form.equals(&result.into()))
    }

    /// `form // divisor` wherever `form` is not negative, for a positive divisor.
    pub fn quotient(&mut self, form: &Linear, divisor: i128) -> Var {
        self.division((form.clone(), divisor, true), |quotient| {
            let multiple = quotient.times(divisor);
            multiple.at_most(form).and(&form.less_than(&multiple.offset(divisor)))
        })
    }

    /// `form % modulus`, for a positive modulus.
    pub fn remainder(&mut self, form: &Linear, modulus: i128) -> Var {
        self.division((form.clone(), modulus, false), |remainder| {
            let small = remainder.less_than(&Linear::default().offset(modulus));
            small.and(&form.minus(remainder).is(Relation::MultipleOf(modulus)))
        })
    }

    fn division(
        &mut self,
        key: (Linear, i128, bool),
        condition: impl Fn(&Linear) -> Formula,
    ) -> Var {
        if let Some(&known) = self.divisions.get(&key) {
            return known;
        }
        let result = self.variable();
        let defined = self.define(result, condition(&result.into()));
        self.divisions.insert(key, defined);
        defined
    }

    /// The form is one of these values. A remainder costs only a state for each residue.
    pub fn among(&mut self, space: Space, form: &Linear, values: &[i64]) -> Attempt<Formula> {
        let is_form = |(key, var): &(&(_, _, bool), &Var)| !key.2 && form.as_var() == Some(**var);
        let Some(((dividend, modulus, _), _)) = self.divisions.iter().find(is_form) else {
            return Ok(Formula::any(values.iter().map(|&value| form.equals(&value.into()))));
        };
        let values: HashSet<i128> = values.iter().map(|&value| value.into()).collect();
        Ok(Formula::member(
            space.residues(dividend, *modulus, |residue| values.contains(&residue))?,
        ))
    }

    /// Distinct variables that equal the forms wherever those are not negative.
    pub fn names(&mut self, forms: &[Linear]) -> Vec<Var> {
        let mut vars = Vec::new();
        for form in forms {
            let own = form.as_var().filter(|var| !vars.contains(var));
            vars.push(own.unwrap_or_else(|| self.name(form)));
        }
        vars
    }

    /// The forms, one for each track, are not negative and are a member of the set.
    pub fn member(&mut self, space: Space, set: &Automaton, forms: &[Linear]) -> Attempt<Formula> {
        Ok(Formula::member(space.rename(set, &self.names(forms))?))
    }

    pub fn is_satisfiable(&mut self, space: Space, formula: &Formula) -> Attempt<bool> {
        Ok(!self.automaton(space, formula)?.is_empty())
    }

    /// The values of `vars` at which the formula holds for some values of its other variables.
    pub fn solutions(
        &mut self,
        space: Space,
        formula: &Formula,
        vars: &[Var],
    ) -> Attempt<Automaton> {
        space.project(&self.automaton(space, formula)?, vars)
    }

    /// The set where a formula holds, over some of its free variables: the rest do not matter.
    pub fn automaton(&mut self, space: Space, formula: &Formula) -> Attempt<Automaton> {
        if let Some(known) = self.automata.get(formula) {
            return Ok(known.clone());
        }
        if self.depth + formula.depth() > DEEPEST {
            return Err(too_deep());
        }
        self.depth += 1;
        let automaton = self.translate(space, formula);
        self.depth -= 1;
        self.automata.insert(formula.clone(), automaton.clone()?);
        automaton
    }

    fn translate(&mut self, space: Space, formula: &Formula) -> Attempt<Automaton> {
        match formula.node() {
            Node::Constant(truth) => space.constant(&[], *truth),
            Node::Linear(form, relation) => self.eliminate(space, space.linear(form, *relation)?),
            Node::Member(set) => self.eliminate(space, set.clone()),
            Node::Not(negated) => space.not(&self.automaton(space, negated)?),
            Node::Exists(var, body) => space.exists(&self.automaton(space, body)?, *var),
            Node::All(parts) => {
                let mut all = self.automaton(space, &parts[0])?;
                for part in &parts[1..] {
                    if !all.is_empty() {
                        all = space.and(&all, &self.automaton(space, part)?)?;
                    }
                }
                Ok(all)
            }
            Node::Any(parts) => self.union(space, parts),
        }
    }

    /// By halves, so that a long list costs little more than its result.
    fn union(&mut self, space: Space, parts: &[Formula]) -> Attempt<Automaton> {
        if let [only] = parts {
            return self.automaton(space, only);
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        space.or(&self.union(space, left)?, &self.union(space, right)?)
    }

    fn eliminate(&mut self, space: Space, mut atom: Automaton) -> Attempt<Automaton> {
        for var in atom.vars().to_vec() {
            let Some((result, condition)) = self.definitions.get(&var).cloned() else { continue };
            let graph = self.automaton(space, &condition)?;
            let renamed = |&other: &Var| if other == result { var } else { other };
            let graph =
                space.rename(&graph, &graph.vars().iter().map(renamed).collect::<Vec<_>>())?;
            atom = space.exists(&space.and(&atom, &graph)?, var)?;
        }
        Ok(atom)
    }
}

/// Fails if a formula is nested too deep to be decided. Dropping one recurses as deep, so a loop
/// that nests formulas must ask in each round.
pub(crate) fn require_shallow(formula: &Formula) -> Attempt<()> {
    if formula.depth() > DEEPEST { Err(too_deep()) } else { Ok(()) }
}

fn too_deep() -> Stop {
    Stop::declined("the conditions here are nested too deep for the prover")
}
