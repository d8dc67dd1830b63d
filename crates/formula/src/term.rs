//! The tree of a formula: how it is built, negated and evaluated.

use std::rc::Rc;

use crate::bands::Band;
use crate::fold::Fold;
use crate::operator::{Binary, Unary};
use crate::samples::{Cell, Name};
use crate::vocabulary::{Constant, Gives, Helper, Takes};

/// Truths are 0 and 1, as in Python. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Int(i64),
    Truth(bool),
    /// An int, by its place in a row.
    Name(usize),
    /// The item that the nearest [`Fold`] is at.
    Item,
    /// The length of a tuple or a string.
    Length(usize),
    /// An item of a tuple or a string, at an index that may be negative.
    Element(usize, i64),
    Unary(Unary, Rc<Term>),
    Binary(Binary, Rc<[Term; 2]>),
    /// The condition, the value if it holds, and the value if not.
    If(Rc<[Term; 3]>),
    /// `key in values`, or `not in` if the flag is false.
    Among(Rc<Term>, Rc<[i64]>, bool),
    /// `values[index]`.
    Table(Rc<Term>, Rc<[i64]>),
    /// `exceptions.get(key, rule)`, with the key and then the rule.
    Except(Rc<[Term; 2]>, Rc<[(i64, i64)]>),
    Fold(Rc<Fold>),
    Within(Rc<Term>, Band),
    Constant(Rc<Constant>),
    /// A sequence is passed as its [`Term::Name`].
    Call(Rc<Helper>, Rc<[Term]>),
}

/// How much a reader has to take in: about 1 for an operator and 2 for a name or a digit.
pub(crate) type Cost = u32;

#[derive(Clone, Debug)]
pub(crate) struct Priced {
    pub term: Term,
    pub cost: Cost,
}

pub(crate) fn cost_of_int(int: i64) -> Cost {
    match int.unsigned_abs() {
        0 | 1 => 1,
        size => 2 + size.ilog10().min(3),
    }
}

pub(crate) fn cost_of_listing(values: &[i64]) -> Cost {
    values.iter().map(|&value| cost_of_int(value) + 1).sum()
}

impl From<i64> for Term {
    fn from(int: i64) -> Self {
        Self::Int(int)
    }
}

impl Term {
    pub fn at(self, cost: Cost) -> Priced {
        Priced { term: self, cost }
    }

    pub fn then(&self, op: Unary) -> Self {
        Self::Unary(op, Rc::new(self.clone()))
    }

    pub fn with(&self, op: Binary, right: impl Into<Self>) -> Self {
        Self::Binary(op, Rc::new([self.clone(), right.into()]))
    }

    pub fn plus(&self, offset: i64) -> Self {
        match offset {
            0 => self.clone(),
            1.. => self.with(Binary::Add, offset),
            _ => self.with(Binary::Sub, offset.saturating_neg()),
        }
    }

    /// Whether this is one of `values`, in the plainest spelling.
    pub fn among(&self, values: &[i64]) -> Self {
        match *values {
            [] => Self::Truth(false),
            [0] if self.is_truth() => self.negated(),
            [1] if self.is_truth() => self.clone(),
            [only] => self.with(Binary::Eq, only),
            _ => Self::Among(Rc::new(self.clone()), values.into(), true),
        }
    }

    /// `yes if self else no`, with `and` and `or` where they do. The condition still comes first,
    /// so it guards both sides.
    pub fn choose(&self, yes: Self, no: Self) -> Self {
        match (yes, no) {
            (Self::Truth(true), Self::Truth(false)) => self.clone(),
            (Self::Truth(false), Self::Truth(true)) => self.negated(),
            (yes, no) if yes == no => yes,
            (Self::Truth(true), no) => self.with(Binary::Or, no),
            (Self::Truth(false), no) => self.negated().with(Binary::And, no),
            (yes, Self::Truth(false)) => self.with(Binary::And, yes),
            (yes, Self::Truth(true)) => self.negated().with(Binary::Or, yes),
            (yes, no) if yes.is_truth() && yes == no.negated() => self.with(Binary::Eq, yes),
            (yes, no) if self.negations() > self.negated().negations() => {
                Self::If(Rc::new([self.negated(), no, yes]))
            }
            (yes, no) => Self::If(Rc::new([self.clone(), yes, no])),
        }
    }

    pub fn is_truth(&self) -> bool {
        match self {
            Self::Truth(_) | Self::Among(..) | Self::Within(..) => true,
            Self::Call(helper, _) => helper.gives == Gives::Truth,
            Self::Unary(op, _) => op.gives_truth(),
            Self::Binary(op, _) => op.gives_truth(),
            Self::If(parts) => parts[1].is_truth() && parts[2].is_truth(),
            Self::Fold(fold) => fold.gives_truth(),
            _ => false,
        }
    }

    /// Whether this is a number of items.
    pub fn is_count(&self) -> bool {
        matches!(self, Self::Length(_)) || matches!(self, Self::Fold(fold) if fold.is_count())
    }

    pub fn is_residue_of_count(&self) -> bool {
        self.modulus().is_some() && self.any(&Self::is_count)
    }

    /// Whether this or any term inside it passes a test, in the bodies of folds too.
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || self.children().iter().any(|child| child.any(test))
            || matches!(self, Self::Fold(fold) if fold.body.any(test))
    }

    /// Whether it uses the constant or the function of the rules file that has this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.any(&|term| match term {
            Self::Constant(constant) => constant.name == name,
            Self::Call(helper, _) => helper.name == name,
            _ => false,
        })
    }

    /// The opposite of a truth, with the `not` pushed as far in as it goes.
    pub fn negated(&self) -> Self {
        match self {
            Self::Truth(truth) => Self::Truth(!truth),
            Self::Unary(Unary::Not, inner) => (**inner).clone(),
            Self::Among(key, values, inside) => Self::Among(key.clone(), values.clone(), !inside),
            Self::If(parts) => parts[0].choose(parts[1].negated(), parts[2].negated()),
            Self::Binary(Binary::And, sides) => {
                sides[0].negated().with(Binary::Or, sides[1].negated())
            }
            Self::Binary(Binary::Or, sides) => {
                sides[0].negated().with(Binary::And, sides[1].negated())
            }
            Self::Binary(op, sides) if let Some(opposite) = op.opposite() => {
                Self::Binary(opposite, sides.clone())
            }
            _ => self.then(Unary::Not),
        }
    }

    /// How many times `not`, `!=` and `not in` occur.
    pub fn negations(&self) -> usize {
        let own = matches!(
            self,
            Self::Unary(Unary::Not, _) | Self::Binary(Binary::Ne, _) | Self::Among(_, _, false)
        );
        usize::from(own) + self.children().iter().map(Self::negations).sum::<usize>()
    }

    /// Whether a proof may decide this: it is linear but for bit operations, remainders by
    /// constants, and totals over a tuple.
    pub fn is_provable(&self, names: &[Name]) -> bool {
        let own = match self {
            Self::Unary(op, _) => {
                matches!(op, Unary::Not | Unary::Negate | Unary::Abs)
            }
            Self::Binary(Binary::Mul, sides) => matches!(sides[0], Self::Int(_)),
            Self::Binary(Binary::Div | Binary::Mod, sides) => {
                !sides[1].any(&|term| matches!(term, Self::Item | Self::Fold(_) | Self::Length(_)))
                    && !sides[1]
                        .any(&|term| matches!(term, Self::Name(name) if !names[*name].is_parameter))
            }
            Self::Binary(Binary::Gcd | Binary::ZeckendorfAbove, _) => false,
            Self::Binary(Binary::LeadingDigit | Binary::TrailingZeros | Binary::DigitSum, _) => {
                false
            }
            Self::Fold(fold) => fold.is_plain() && fold.body.is_provable(names),
            Self::Within(..) | Self::Call(..) => false,
            _ => true,
        };
        own && self.children().iter().all(|child| child.is_provable(names))
    }

    /// The constant that this is a remainder by.
    pub fn modulus(&self) -> Option<i64> {
        match self {
            Self::Binary(Binary::Mod, sides) if let Self::Int(modulus) = sides[1] => Some(modulus),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Unary(_, inner)
            | Self::Among(inner, ..)
            | Self::Table(inner, _)
            | Self::Within(inner, _) => std::slice::from_ref(inner),
            Self::Binary(_, sides) | Self::Except(sides, _) => &**sides,
            Self::If(parts) => &**parts,
            Self::Call(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// The same tree with `arguments[i]` for name `i`.
    pub fn applied_to(&self, arguments: &[Self]) -> Self {
        self.with_leaves(&|leaf| match leaf {
            Self::Name(name) => arguments[*name].clone(),
            other => other.clone(),
        })
    }

    /// The same tree with `item` for [`Term::Item`].
    pub fn at_item(&self, item: &Self) -> Self {
        self.with_leaves(&|leaf| if *leaf == Self::Item { item } else { leaf }.clone())
    }

    /// A fold counts as a leaf.
    fn with_leaves(&self, replace: &dyn Fn(&Self) -> Self) -> Self {
        let applied = |term: &Self| term.with_leaves(replace);
        match self {
            Self::Within(inner, band) => Self::Within(Rc::new(applied(inner)), *band),
            Self::Call(helper, arguments) => {
                Self::Call(helper.clone(), arguments.iter().map(applied).collect())
            }
            Self::Unary(op, inner) => applied(inner).then(*op),
            Self::Binary(op, sides) => Self::Binary(*op, Rc::new(sides.each_ref().map(applied))),
            Self::If(parts) => Self::If(Rc::new(parts.each_ref().map(applied))),
            Self::Among(key, values, inside) => {
                Self::Among(Rc::new(applied(key)), values.clone(), *inside)
            }
            Self::Table(index, values) => Self::Table(Rc::new(applied(index)), values.clone()),
            Self::Except(parts, exceptions) => {
                Self::Except(Rc::new(parts.each_ref().map(applied)), exceptions.clone())
            }
            _ => replace(self),
        }
    }

    /// The value at a row, or `None` where Python would fail.
    pub fn value(&self, row: &[Cell]) -> Option<i64> {
        self.value_with(row, 0)
    }

    pub fn value_with(&self, row: &[Cell], item: i64) -> Option<i64> {
        let value = |term: &Self| term.value_with(row, item);
        match self {
            Self::Int(int) => Some(*int),
            Self::Truth(truth) => Some((*truth).into()),
            Self::Name(name) => row[*name].int(),
            Self::Item => Some(item),
            Self::Length(name) => Some(row[*name].items().len() as i64),
            Self::Element(name, index) => {
                let items = row[*name].items();
                let place = if *index < 0 { items.len() as i64 + index } else { *index };
                items.get(usize::try_from(place).ok()?).copied()
            }
            Self::Unary(op, inner) => op.apply(value(inner)?),
            Self::Binary(op, sides) => match (op, value(&sides[0])?) {
                (Binary::And, 0) => Some(0),
                (Binary::Or, 1) => Some(1),
                (_, left) => op.apply(left, value(&sides[1])?),
            },
            Self::If(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }]),
            Self::Among(key, values, inside) => {
                Some((values.contains(&value(key)?) == *inside).into())
            }
            Self::Table(index, values) => values.get(usize::try_from(value(index)?).ok()?).copied(),
            Self::Except(parts, exceptions) => {
                let (key, rule) = (value(&parts[0])?, value(&parts[1])?);
                Some(exceptions.iter().find(|exception| exception.0 == key).map_or(rule, |e| e.1))
            }
            Self::Fold(fold) => fold.value(row),
            Self::Within(inner, band) => Some(band.contains(value(inner)?).into()),
            Self::Constant(constant) => Some(constant.value),
            Self::Call(helper, arguments) => match helper.takes {
                Takes::Sequence(name) => (helper.call)(row[name].items()),
                Takes::Ints(_) => {
                    (helper.call)(&arguments.iter().map(value).collect::<Option<Vec<_>>>()?)
                }
            },
        }
    }

    /// Every way to put one side of an `and`, an `or` or an `if` in the place of the whole.
    pub fn shortenings(&self) -> Vec<Self> {
        let mut shorter = match self {
            Self::Binary(Binary::And | Binary::Or, sides) => sides.to_vec(),
            Self::If(parts) => parts[1..].to_vec(),
            _ => return Vec::new(),
        };
        let rebuilt = |parts: &[Self]| match self {
            Self::Binary(op, _) => parts[0].with(*op, parts[1].clone()),
            _ => parts[0].choose(parts[1].clone(), parts[2].clone()),
        };
        for (place, child) in self.children().iter().enumerate() {
            for replacement in child.shortenings() {
                let mut parts = self.children().to_vec();
                parts[place] = replacement;
                shorter.push(rebuilt(&parts));
            }
        }
        shorter
    }
}
