//! Truth, equality, order and membership.

use winnable_core::Attempt;
use winnable_rules::ir::{Builtin, CompareOp};
use winnable_rules::runtime::{Tag, Value};

use super::operation::Operation;
use super::{Case, Symbolic, Translator, checked, untranslatable};
use crate::automaton::Relation;
use crate::linear::Linear;
use crate::logic::{Formula, require_shallow};

impl Translator<'_> {
    pub(super) fn truth(&mut self, value: &Symbolic) -> Attempt<Formula> {
        let mut truthy = Vec::new();
        for (guard, case) in value.cases() {
            truthy.push(guard.and(&match case {
                Case::Known(value) => self.machine.heap.truth(*value).into(),
                Case::Int(form) => form.is(Relation::Zero).negated(),
                Case::BitStatistic(_) => {
                    self.holds(CompareOp::Ne, &case.clone().into(), &Value::int(0).into())?
                }
                Case::Range(start, stop, step) => is_before(start, stop, *step),
                Case::Items(tag, items) => (*tag == Tag::Iterator || !items.is_empty()).into(),
                Case::Object(object) => self.truth(&self.path.objects[*object].clone())?,
                Case::Long(long) => self.truth_of_long(long)?,
                _ => return Err(untranslatable("the truth of this value")),
            }));
        }
        Ok(Formula::any(truthy))
    }

    /// Where `a op b` holds.
    pub(super) fn holds(&mut self, op: CompareOp, a: &Symbolic, b: &Symbolic) -> Attempt<Formula> {
        let value =
            self.descend(|this| this.apply(Operation::Compare(op), &[a.clone(), b.clone()]))?;
        self.truth(&value)
    }

    pub(super) fn comparison(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use CompareOp::*;
        let formula = match (operation, operands) {
            (Operation::Compare(op @ (Eq | Ne)), [a, b]) => {
                self.equal(a, b)?.map(|f| if op == Eq { f } else { f.negated() })
            }
            (Operation::Compare(op @ (Lt | Le)), [a, b]) => self.precedes(a, b, op == Le)?,
            (Operation::Compare(op @ (Gt | Ge)), [a, b]) => self.precedes(b, a, op == Ge)?,
            (Operation::Compare(op @ (In | NotIn)), [a, b]) => {
                self.is_in(a, b)?.map(|f| if op == In { f } else { f.negated() })
            }
            // One side is `None`, a bool or a verdict, and those are always constants.
            (Operation::Compare(op @ (Is | IsNot)), [a, b]) => {
                tag(a).and(tag(b)).map(|_| (op == IsNot).into())
            }
            (Operation::Builtin(Builtin::HasTag), [value, Case::Known(mask)]) => {
                let tag = match value {
                    Case::Wrapper(Builtin::Again, _) => Some(Tag::Again),
                    Case::Wrapper(Builtin::Named, _) => Some(Tag::Named),
                    _ => tag(value),
                };
                tag.map(|tag| (mask.word >> tag as u8 & 1 == 1).into())
            }
            (Operation::Builtin(Builtin::ToBool), [value]) => {
                Some(self.truth(&value.clone().into())?)
            }
            (Operation::Builtin(extreme @ (Builtin::Min | Builtin::Max)), [a, b]) => {
                let (low, high) = if extreme == Builtin::Min { (b, a) } else { (a, b) };
                let Some(takes_second) = self.precedes(low, high, false)? else { return Ok(None) };
                return Ok(Some(Symbolic::choose(
                    &takes_second,
                    &b.clone().into(),
                    &a.clone().into(),
                )));
            }
            _ => None,
        };
        Ok(formula.map(Symbolic::from))
    }

    fn equal(&mut self, a: &Case, b: &Case) -> Attempt<Option<Formula>> {
        if let (Some(a), Some(b)) = (a.as_linear(), b.as_linear()) {
            return Ok(Some(a.equals(&b)));
        }
        let is_scalar = |tag| matches!(tag, Tag::None | Tag::Verdict | Tag::Str);
        let is_sequence = |tag| matches!(tag, Tag::Tuple | Tag::List);
        match (tag(a), tag(b)) {
            (Some(x), Some(y))
                if x != y && [x, y].into_iter().any(|t| is_scalar(t) || is_sequence(t)) =>
            {
                Ok(Some(false.into()))
            }
            _ => match self.sequences(a, b) {
                Some((a, b)) if a.len() != b.len() => Ok(Some(false.into())),
                Some((a, b)) => {
                    let pairs = a.iter().zip(&b).map(|(a, b)| self.holds(CompareOp::Eq, a, b));
                    Ok(Some(Formula::all(pairs.collect::<Attempt<Vec<_>>>()?)))
                }
                None => Ok(None),
            },
        }
    }

    fn precedes(&mut self, a: &Case, b: &Case, or_equals: bool) -> Attempt<Option<Formula>> {
        if let (Some(a), Some(b)) = (a.as_linear(), b.as_linear()) {
            return Ok(Some(if or_equals { a.at_most(&b) } else { a.less_than(&b) }));
        }
        let Some((a, b)) = self.sequences(a, b) else { return Ok(None) };
        let mut precedes = Formula::from(a.len() < b.len() + usize::from(or_equals));
        for (a, b) in a.iter().zip(&b).rev() {
            let is_tied = self.holds(CompareOp::Eq, a, b)?;
            precedes = self.holds(CompareOp::Lt, a, b)?.or(&is_tied.and(&precedes));
            require_shallow(&precedes)?;
        }
        Ok(Some(precedes))
    }

    /// The items of two tuples, or of two lists.
    fn sequences(&self, a: &Case, b: &Case) -> Option<(Vec<Symbolic>, Vec<Symbolic>)> {
        (tag(a) == tag(b)).then(|| self.sequence(a).zip(self.sequence(b)))?
    }

    pub(super) fn is_in(&mut self, item: &Case, container: &Case) -> Attempt<Option<Formula>> {
        if let Some((start, stop, step)) = self.range(container) {
            return Ok(item.as_linear().map(|item| {
                let is_in_step =
                    item.minus(&start).is(Relation::MultipleOf(i128::from(step).abs()));
                Formula::all([
                    is_before(&item, &start, step).negated(),
                    is_before(&item, &stop, step),
                    is_in_step,
                ])
            }));
        }
        let members = match (container, tag(container)) {
            (_, Some(Tag::Set | Tag::FrozenSet | Tag::Dict | Tag::Keys)) if !is_hashable(item) => {
                return Ok(None);
            }
            (Case::Items(Tag::Iterator, _), _) => return Ok(None),
            (Case::Items(_, members), _) => members.to_vec(),
            (
                Case::Known(known),
                Some(
                    Tag::Tuple
                    | Tag::List
                    | Tag::Set
                    | Tag::FrozenSet
                    | Tag::Dict
                    | Tag::Keys
                    | Tag::Values,
                ),
            ) => self.known_items(*known)?.into_iter().map(Symbolic::from).collect(),
            _ => return Ok(None),
        };
        self.is_among(item, &members).map(Some)
    }

    pub(super) fn is_among(&mut self, item: &Case, members: &[Symbolic]) -> Attempt<Formula> {
        let constants: Option<Vec<i64>> =
            members.iter().map(|member| member.only()?.as_constant()).collect();
        if let (Case::Int(form), Some(constants)) = (item, constants) {
            return self.logic.among(self.space, form, &constants);
        }
        let matches =
            members.iter().map(|member| self.holds(CompareOp::Eq, &item.clone().into(), member));
        Ok(Formula::any(matches.collect::<Attempt<Vec<_>>>()?))
    }

    pub(super) fn known_items(&mut self, iterable: Value) -> Attempt<Vec<Value>> {
        const MOST_ITEMS: usize = 1 << 20;
        let (mut cursor, mut items) = (checked(self.machine.open(iterable))?, Vec::new());
        while let Some(item) = checked(self.machine.next(&mut cursor))? {
            if items.len() == MOST_ITEMS {
                return Err(untranslatable("so many items"));
            }
            self.space.work.spend(8)?;
            items.push(item);
        }
        Ok(items)
    }
}

/// Whether a range with this step has yet to get from `at` to `stop`.
pub(super) fn is_before(at: &Linear, stop: &Linear, step: i64) -> Formula {
    if step > 0 { at.less_than(stop) } else { stop.less_than(at) }
}

/// The type, where the case shows it.
pub(super) fn tag(case: &Case) -> Option<Tag> {
    match case {
        Case::Known(value) => Some(value.tag),
        Case::Int(_)
        | Case::Squares(_)
        | Case::BitStatistic(_)
        | Case::Polynomial(_)
        | Case::Logarithm(_) => Some(Tag::Int),
        Case::Range(..) => Some(Tag::Range),
        Case::Items(tag, _) => Some(*tag),
        Case::Appended(_) => Some(Tag::List),
        Case::Text(..) => Some(Tag::Str),
        Case::Object(_)
        | Case::Call(..)
        | Case::Unread(_)
        | Case::Wrapper(..)
        | Case::Copies(_)
        | Case::Shuffled(_)
        | Case::Long(_)
        | Case::Lost => None,
    }
}

/// Whether it is sure to be fit for a set.
pub(super) fn is_hashable(case: &Case) -> bool {
    match case {
        Case::Items(Tag::Tuple, items) => {
            items.iter().flat_map(Symbolic::cases).all(|(_, case)| is_hashable(case))
        }
        _ => matches!(
            tag(case),
            Some(
                Tag::Int | Tag::Bool | Tag::Big | Tag::Float | Tag::Str | Tag::None | Tag::Verdict
            )
        ),
    }
}
