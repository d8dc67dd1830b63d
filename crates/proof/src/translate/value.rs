//! Values that depend on the position.

use std::rc::Rc;

use winnable_core::{Attempt, Stop};
use winnable_rules::ir::{Builtin, FunctionId};
use winnable_rules::runtime::{Tag, Value};

use super::bits::BitStatistic;
use super::copies::Copies;
use super::golden::Squares;
use super::logarithm::Logarithm;
use super::operation::Operation;
use super::polynomial::Polynomial;
use super::scan::Long;
use super::untranslatable;
use crate::linear::Linear;
use crate::logic::Formula;

/// The most cases that one value may have.
const MOST_CASES: usize = 2000;

/// How deep the parts of a value may nest. Comparing one recurses as deep, and so does dropping it.
pub(super) const DEEPEST_VALUE: u32 = 64;

/// The most parts that a value may have, if one that it holds twice counts twice.
pub(super) const MOST_PARTS: u32 = 1 << 21;

pub(super) fn too_nested() -> Stop {
    untranslatable("a value that is so large or nested so deep")
}

pub(super) fn require_few_cases(cases: usize) -> Attempt<()> {
    if cases > MOST_CASES { Err(untranslatable("a value with so many cases")) } else { Ok(()) }
}

/// One of several cases, whose guards exclude one another. They cover every position that gets
/// this far without meeting an obstacle.
#[derive(Clone, PartialEq)]
pub(crate) struct Symbolic {
    extent: Extent,
    cases: Rc<[(Formula, Case)]>,
}

/// What it takes to walk through a value, without going into objects or the machine's heap.
#[derive(Clone, Copy, Default, PartialEq)]
struct Extent {
    depth: u32,
    parts: u32,
}

impl Extent {
    fn total(extents: impl IntoIterator<Item = Self>) -> Self {
        extents.into_iter().fold(Self::default(), |total, next| Self {
            depth: total.depth.max(next.depth),
            parts: total.parts.saturating_add(next.parts),
        })
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Case {
    /// A value in the machine's heap. It is never changed there.
    Known(Value),
    /// Not a constant.
    Int(Linear),
    /// Ints that have no automaton themselves, though some uses of them do.
    Squares(Squares),
    BitStatistic(BitStatistic),
    Polynomial(Polynomial),
    Logarithm(Logarithm),
    /// A start, a stop and a step.
    Range(Linear, Linear, i64),
    /// A tuple, or what a list, a set or an iterator holds at one moment. A set was built by
    /// adding these in turn, which settles its order.
    Items(Tag, Rc<[Symbolic]>),
    /// A tuple, or what a list holds, when some items are repeated many times.
    Copies(Rc<Copies>),
    /// What a list holds when it was made from a set, and can only be sorted.
    Shuffled(Rc<[Symbolic]>),
    /// A list, a set or an iterator, by its index among the path's objects.
    Object(usize),
    /// What a list holds when its length is unknown: the entries of the trace with this number.
    Appended(usize),
    /// What an iterator holds when it is a generator that has not started.
    Call(FunctionId, Rc<[Symbolic]>),
    /// What an iterator holds when it has yet to read this iterable.
    Unread(Rc<Case>),
    /// `again`, `named` or `split`, and its arguments.
    Wrapper(Builtin, Rc<[Symbolic]>),
    /// A string that is put together when it is shown, by an operation that cannot fail.
    Text(Operation, Rc<[Case]>),
    /// A tuple of any length, or something that was made from all of its items.
    Long(Rc<Long>),
    /// Unassigned, used up, or changed by a loop in a way that was not followed.
    Lost,
}

impl Case {
    pub fn int(form: Linear) -> Self {
        match form.as_constant().map(i64::try_from) {
            Some(Ok(constant)) => Self::Known(Value::int(constant)),
            _ => Self::Int(form),
        }
    }

    pub fn tuple(items: impl IntoIterator<Item = Symbolic>) -> Self {
        Self::Items(Tag::Tuple, items.into_iter().collect())
    }

    /// The items, with another at `index`.
    pub fn replacing(tag: Tag, items: &[Symbolic], index: usize, item: Self) -> Self {
        let mut items = items.to_vec();
        items[index] = item.into();
        Self::Items(tag, items.into())
    }

    /// As in Python, a bool is an int.
    pub fn as_linear(&self) -> Option<Linear> {
        match self {
            Self::Int(form) => Some(form.clone()),
            _ => self.as_constant().map(Linear::from),
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        match self {
            Self::Known(value) => value.as_int(),
            _ => None,
        }
    }

    fn extent(&self) -> Extent {
        let inside = match self {
            Self::Items(_, parts)
            | Self::Shuffled(parts)
            | Self::Call(_, parts)
            | Self::Wrapper(_, parts) => Extent::total(parts.iter().map(|part| part.extent)),
            Self::Text(_, parts) => Extent::total(parts.iter().map(Self::extent)),
            Self::Copies(copies) => Extent::total(copies.items().map(|item| item.extent)),
            Self::Unread(iterable) => iterable.extent(),
            _ => Extent::default(),
        };
        Extent { depth: inside.depth + 1, parts: inside.parts.saturating_add(1) }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(..) | Self::Known(Value { tag: Tag::Str, .. }))
    }
}

impl From<Case> for Symbolic {
    fn from(case: Case) -> Self {
        Self::new(Rc::new([(true.into(), case)]))
    }
}

impl From<Value> for Symbolic {
    fn from(value: Value) -> Self {
        Case::Known(value).into()
    }
}

impl From<Linear> for Symbolic {
    fn from(form: Linear) -> Self {
        Case::int(form).into()
    }
}

impl From<Formula> for Symbolic {
    fn from(truth: Formula) -> Self {
        Self::choose(&truth, &Value::bool(true).into(), &Value::bool(false).into())
    }
}

impl Symbolic {
    fn new(cases: Rc<[(Formula, Case)]>) -> Self {
        Self { extent: Extent::total(cases.iter().map(|(_, case)| case.extent())), cases }
    }

    pub fn require_small(self) -> Attempt<Self> {
        let Extent { depth, parts } = self.extent;
        if depth > DEEPEST_VALUE || parts > MOST_PARTS { Err(too_nested()) } else { Ok(self) }
    }

    pub fn none() -> Self {
        Value::NONE.into()
    }

    pub fn cases(&self) -> &[(Formula, Case)] {
        &self.cases
    }

    pub fn only(&self) -> Option<&Case> {
        match self.cases() {
            [(_, case)] => Some(case),
            _ => None,
        }
    }

    /// Whether it may be a list, a set or an iterator, or have one among its parts.
    pub fn holds_object(&self) -> bool {
        self.cases().iter().any(|(_, case)| match case {
            Case::Items(_, parts) | Case::Wrapper(_, parts) => parts.iter().any(Self::holds_object),
            Case::Copies(copies) => copies.items().any(Self::holds_object),
            _ => matches!(case, Case::Object(_)),
        })
    }

    pub fn choose(condition: &Formula, then: &Self, otherwise: &Self) -> Self {
        Self::merge(&[(condition, then), (&condition.negated(), otherwise)])
    }

    /// Each value under its guard. The guards exclude one another.
    pub fn merge(branches: &[(&Formula, &Self)]) -> Self {
        if let [(_, first), rest @ ..] = branches
            && rest
                .iter()
                .all(|(_, other)| Rc::ptr_eq(&first.cases, &other.cases) || first == other)
        {
            return (*first).clone();
        }
        let cases = branches.iter().flat_map(|(outer, value)| {
            value.cases().iter().map(|(inner, case)| (outer.and(inner), case.clone()))
        });
        Self::of(cases)
    }

    pub fn of(cases: impl IntoIterator<Item = (Formula, Case)>) -> Self {
        let mut groups: Vec<(Vec<Formula>, Case)> = Vec::new();
        for (guard, case) in cases.into_iter().filter(|(guard, _)| !guard.is_false()) {
            // A value with too many will be refused, so it is not worth the quadratic time.
            let searched = if groups.len() > MOST_CASES { 0 } else { groups.len() };
            match groups[..searched].iter_mut().find(|group| group.1 == case) {
                Some(group) => group.0.push(guard),
                None => groups.push((vec![guard], case)),
            }
        }
        match &groups[..] {
            [(_, only)] => only.clone().into(),
            _ => Self::new(
                groups.into_iter().map(|(guards, case)| (Formula::any(guards), case)).collect(),
            ),
        }
    }

    /// The same guards, with each int changed. `None` if some case is not an int.
    pub fn map_ints(&self, change: impl Fn(&Linear) -> Linear) -> Option<Self> {
        let changed = |(guard, case): &(Formula, Case)| match case {
            Case::Known(value) if value.tag != Tag::Int => None,
            _ => Some((guard.clone(), Case::int(change(&case.as_linear()?)))),
        };
        self.cases().iter().map(changed).collect::<Option<_>>().map(Self::new)
    }
}
