//! First-order formulas, which share their parts.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::automaton::{Automaton, Relation};
use crate::linear::{Linear, Var};

/// A condition on variables. Cloning is cheap. Equal formulas mean the same, but not conversely.
#[derive(Clone)]
pub(crate) struct Formula(Rc<(Node, usize)>);

pub(super) enum Node {
    Constant(bool),
    Linear(Linear, Relation),
    Member(Automaton),
    Not(Formula),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Exists(Var, Formula),
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Self {
        Self::new(Node::Constant(truth))
    }
}

impl Formula {
    fn new(node: Node) -> Self {
        let below = match &node {
            Node::Not(part) | Node::Exists(_, part) => part.depth(),
            Node::All(parts) | Node::Any(parts) => {
                parts.iter().map(Self::depth).fold(0, usize::max)
            }
            _ => 0,
        };
        Self(Rc::new((node, below + 1)))
    }

    pub(super) fn node(&self) -> &Node {
        &self.0.0
    }

    pub fn depth(&self) -> usize {
        self.0.1
    }

    fn linear(form: Linear, relation: Relation) -> Self {
        Self::new(Node::Linear(form, relation))
    }

    /// The automaton's variables are a member of its set.
    pub fn member(set: Automaton) -> Self {
        if set.is_empty() { false.into() } else { Self::new(Node::Member(set)) }
    }

    /// Its truth, if that shows without any reasoning.
    pub fn as_constant(&self) -> Option<bool> {
        match self.node() {
            Node::Constant(truth) => Some(*truth),
            _ => None,
        }
    }

    pub fn is_false(&self) -> bool {
        self.as_constant() == Some(false)
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::connect(parts, true, Node::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::connect(parts, false, Node::Any)
    }

    fn connect(
        parts: impl IntoIterator<Item = Self>,
        neutral: bool,
        node: fn(Vec<Self>) -> Node,
    ) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().collect();
        parts.retain(|part| part.as_constant() != Some(neutral));
        parts.dedup();
        match &parts[..] {
            [] => neutral.into(),
            [only] => only.clone(),
            [a, b] if a.is_negation_of(b) || b.is_negation_of(a) => (!neutral).into(),
            _ if parts.iter().any(|part| part.as_constant().is_some()) => (!neutral).into(),
            _ => Self::new(node(parts)),
        }
    }

    fn is_negation_of(&self, other: &Self) -> bool {
        matches!(self.node(), Node::Not(negated) if negated == other)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::all([self.clone(), other.clone()])
    }

    pub fn or(&self, other: &Self) -> Self {
        Self::any([self.clone(), other.clone()])
    }

    pub fn negated(&self) -> Self {
        match self.node() {
            Node::Constant(truth) => (!truth).into(),
            Node::Not(negated) => negated.clone(),
            _ => Self::new(Node::Not(self.clone())),
        }
    }

    /// It holds for some value of `var`, which is not a defined variable.
    pub fn for_some(&self, var: Var) -> Self {
        match self.node() {
            Node::Constant(_) => self.clone(),
            _ => Self::new(Node::Exists(var, self.clone())),
        }
    }
}

impl Linear {
    pub fn equals(&self, other: &Self) -> Formula {
        self.minus(other).is(Relation::Zero)
    }

    pub fn at_most(&self, other: &Self) -> Formula {
        other.minus(self).is(Relation::NotNegative)
    }

    pub fn less_than(&self, other: &Self) -> Formula {
        self.offset(1).at_most(other)
    }

    /// The statement, in lowest terms, and as a constant if the signs alone settle it.
    pub fn is(&self, relation: Relation) -> Formula {
        let form = match relation {
            Relation::MultipleOf(modulus) => self.map(|number| number.rem_euclid(modulus)),
            _ => self.clone(),
        };
        if let Some(constant) = form.as_constant() {
            return relation.holds(constant).into();
        }
        let all = |sign| form.terms().iter().all(|term| term.1.signum() == sign);
        let divisor = form.common_factor();
        match relation {
            Relation::MultipleOf(_) => Formula::linear(form, relation),
            _ if all(-1) && form.constant() < 0 => false.into(),
            _ if all(1) && form.constant() > 0 => relation.holds(1).into(),
            Relation::NotNegative if all(1) && form.constant() == 0 => true.into(),
            Relation::Zero if form.constant() % divisor != 0 => false.into(),
            _ => Formula::linear(form.map(|number| number.div_euclid(divisor)), relation),
        }
    }
}

/// Atoms are compared by their content and the rest by identity, so that comparing is quick.
impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        match (self.node(), other.node()) {
            (Node::Constant(a), Node::Constant(b)) => a == b,
            (Node::Linear(a, r), Node::Linear(b, s)) => a == b && r == s,
            (Node::Not(a), Node::Not(b)) => a == b,
            _ => Rc::ptr_eq(&self.0, &other.0),
        }
    }
}

impl Eq for Formula {}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.node() {
            Node::Constant(truth) => truth.hash(state),
            Node::Linear(form, relation) => (form, relation).hash(state),
            Node::Not(negated) => (true, negated).hash(state),
            _ => Rc::as_ptr(&self.0).hash(state),
        }
    }
}
