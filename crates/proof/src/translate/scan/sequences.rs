//! Operations on sequences, and the loops that run over them.

use winnable_core::Attempt;
use winnable_rules::ir::{
    Builtin, CompareOp, Expr, ExprKind, Label, PythonMethod, Stmt, Stream, Var,
};
use winnable_rules::runtime::{Tag, Value};

use super::super::comparison::is_before;
use super::super::iteration::Sink;
use super::super::operation::Operation;
use super::super::statement::Frame;
use super::super::{Case, Symbolic, Translator, untranslatable};
use super::{Long, Order, Sequence, nested};
use crate::automaton::Relation;
use crate::linear::Linear;
use crate::logic::Formula;
use crate::monoid::Monoid;

impl Order {
    fn reversed(self) -> Self {
        match self {
            Self::Forwards => Self::Backwards,
            Self::Backwards => Self::Forwards,
            Self::Ascending => Self::Descending,
            Self::Descending => Self::Ascending,
            Self::Unknown => Self::Unknown,
        }
    }
}

impl Sequence {
    pub(in crate::translate) fn reversed(&self) -> Self {
        Self { order: self.order.reversed(), ..self.clone() }
    }
}

/// Whether it may be a member of a sequence: nothing in it can change, or depends on other items.
pub(super) fn is_plain(value: &Symbolic) -> bool {
    value.cases().iter().all(|(_, case)| match case {
        Case::Known(value) => {
            matches!(value.tag, Tag::Int | Tag::Bool | Tag::Tuple | Tag::Range | Tag::None)
        }
        Case::Int(_) | Case::Range(..) => true,
        Case::Items(Tag::Tuple, parts) => parts.iter().all(is_plain),
        _ => false,
    })
}

impl<'a> Translator<'a> {
    fn may_be_long(&self, value: &Symbolic) -> bool {
        let is_long = |(_, case): &(Formula, Case)| matches!(case, Case::Long(_));
        value.cases().iter().any(|entry| match entry.1 {
            Case::Object(object) => self.path.objects[object].cases().iter().any(is_long),
            _ => is_long(entry),
        })
    }

    /// `None` for an operation that has nothing to do with the unknown length.
    pub(in crate::translate) fn on_long(
        &mut self,
        operation: Operation,
        operands: &[Symbolic],
    ) -> Attempt<Option<Symbolic>> {
        let only_holds = match operation {
            Operation::Builtin(Builtin::Named | Builtin::NewList) => true,
            Operation::Method(PythonMethod::Append) => !self.may_be_long(&operands[0]),
            _ => false,
        };
        if only_holds {
            return Ok(None);
        }
        if !operands.iter().any(|operand| self.may_be_long(operand)) {
            let cases: Option<Vec<_>> = operands.iter().map(|it| it.only().cloned()).collect();
            return cases.map_or(Ok(None), |cases| self.on_choices(operation, &cases));
        }
        let run = &mut |this: &mut Self, cases: &[Case]| {
            let open = |case: &Case| match case {
                Case::Object(object) => this.path.objects[*object].clone(),
                _ => case.clone().into(),
            };
            let contents: Vec<_> = cases.iter().map(open).collect();
            this.each_case(&contents, &[], &mut |this, contents| {
                if contents.iter().all(|case| case.as_long().is_none()) {
                    for (case, contents) in cases.iter().zip(contents) {
                        if let Case::Object(object) = *case {
                            this.path.objects[object] = contents.clone().into();
                        }
                    }
                    let operands: Vec<_> = cases.iter().cloned().map(Symbolic::from).collect();
                    return this.apply(operation, &operands);
                }
                match this.on_sequence(operation, &cases[0], contents)? {
                    Some(value) => Ok(value),
                    None => this
                        .on_choices(operation, contents)?
                        .ok_or_else(|| untranslatable("this operation on a tuple of any length")),
                }
            })
        };
        self.each_case(operands, &[], run).map(Some)
    }

    /// `receiver` is the first operand before it was opened.
    fn on_sequence(
        &mut self,
        operation: Operation,
        receiver: &Case,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use {Builtin::*, CompareOp::*, Operation as Op};
        if let (Op::Compare(op @ (In | NotIn)), [wanted, container]) = (operation, operands) {
            let Some(sequence) = container.as_sequence() else { return Ok(None) };
            let is_there = self.holds_member(sequence, wanted)?;
            return Ok(Some(if op == In { is_there } else { is_there.negated() }.into()));
        }
        let Some(sequence) = operands[0].as_sequence() else { return Ok(None) };
        let (vars, is_in_round) = (self.scan().vars, self.scan().is_in_round);
        let is_own = |index: &Case| {
            let place = sequence.place(vars).filter(|_| is_in_round);
            place.zip(index.as_linear()).is_some_and(|(place, index)| place == index)
        };
        let with_tag = |tag| Sequence { tag, ..sequence.clone() };
        Ok(Some(match (operation, receiver, &operands[1..]) {
            (Op::Builtin(Len), _, []) => self.length(sequence)?.into(),
            (Op::Builtin(ToBool), _, []) => self.at_some_item(&sequence.has_member)?.into(),
            (Op::Builtin(Freeze | ToTuple), _, []) => with_tag(Tag::Tuple).into(),
            (Op::Builtin(ToList), _, [])
            | (Op::Method(PythonMethod::Copy), Case::Object(_), []) => {
                self.allocate(with_tag(Tag::List).into())
            }
            (Op::Builtin(Iter), Case::Long(_), []) => {
                self.allocate(Case::Unread(receiver.clone().into()).into())
            }
            (Op::Builtin(Index), _, [index]) if is_own(index) => sequence.member.clone(),
            (Op::Builtin(SetItem), &Case::Object(list), [index, member])
                if is_own(index) && is_plain(&member.clone().into()) =>
            {
                let member = member.clone().into();
                self.path.objects[list] = Sequence { member, ..sequence.clone() }.into();
                Symbolic::none()
            }
            (Op::Builtin(Sort), &Case::Object(list), [Case::Known(Value::NONE), reverse])
                if !is_in_round && sequence.member.map_ints(Linear::clone).is_some() =>
            {
                let Some(reverse) = reverse.as_constant() else { return Ok(None) };
                let order = if reverse == 0 { Order::Ascending } else { Order::Descending };
                self.path.objects[list] = Sequence { order, ..sequence.clone() }.into();
                Symbolic::none()
            }
            (Op::Builtin(Slice), _, [start, stop, step]) => {
                // The round's item would be taken for each item of the slice.
                let varies = |end: &Case| end.as_linear().is_some() && end.as_constant().is_none();
                if is_in_round && (varies(start) || varies(stop)) {
                    return Err(nested());
                }
                let Some(slice) = self.slice_of(sequence, start, stop, step) else {
                    return Ok(None);
                };
                if slice.tag == Tag::List { self.allocate(slice.into()) } else { slice.into() }
            }
            (Op::Method(PythonMethod::Count), _, [wanted]) if wanted.as_linear().is_some() => {
                let is_equal = self.test_members(Eq, &sequence.member, &wanted.clone().into())?;
                self.tally(Monoid::Sum, &sequence.has_member.and(&is_equal))?.into()
            }
            (Op::Compare(op @ (Eq | Ne)), _, [other]) => {
                let Some(differs) = self.differs(sequence, other)? else { return Ok(None) };
                if op == Ne { differs } else { differs.negated() }.into()
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn length(&mut self, sequence: &Sequence) -> Attempt<Linear> {
        match sequence.is_full() {
            true => Ok(self.scan().vars.length.into()),
            false => self.tally(Monoid::Sum, &sequence.has_member),
        }
    }

    pub(in crate::translate) fn truth_of_long(&mut self, long: &Long) -> Attempt<Formula> {
        match long {
            Long::Sequence(sequence) => self.at_some_item(&sequence.has_member),
            Long::Mask => {
                let is_chosen = Linear::from(self.scan().vars.choice).equals(&1.into());
                self.at_some_item(&is_chosen)
            }
            Long::Bit | Long::Subsets => Ok(true.into()),
            _ => Err(untranslatable("the truth of this value")),
        }
    }

    /// `==` on ints. It is a condition on one item, so it must not touch the path.
    fn test_members(&mut self, op: CompareOp, a: &Symbolic, b: &Symbolic) -> Attempt<Formula> {
        let mut equal = Vec::new();
        for ((first, a), (second, b)) in
            a.cases().iter().flat_map(|a| b.cases().iter().map(move |b| (a, b)))
        {
            let (a, b) = (a.as_linear().zip(b.as_linear()))
                .ok_or_else(|| untranslatable("a comparison of items that are not ints"))?;
            equal.push(Formula::all([first.clone(), second.clone(), a.equals(&b)]));
        }
        let equal = Formula::any(equal);
        Ok(if op == CompareOp::Eq { equal } else { equal.negated() })
    }

    fn holds_member(&mut self, sequence: &Sequence, wanted: &Case) -> Attempt<Formula> {
        let wanted = Symbolic::from(wanted.clone());
        if !self.scan().is_in_round {
            let is_equal = self.test_members(CompareOp::Eq, &sequence.member, &wanted)?;
            return self.at_some_item(&sequence.has_member.and(&is_equal));
        }
        // Of a sequence of indices, only the item's own member can be its index.
        let index = Symbolic::from(Linear::from(self.scan().vars.index));
        match sequence.member == index && wanted == index {
            true => Ok(sequence.has_member.clone()),
            false => Err(nested()),
        }
    }

    fn differs(&mut self, sequence: &Sequence, other: &Case) -> Attempt<Option<Formula>> {
        let vars = self.scan().vars;
        let is_empty_tuple = super::super::comparison::tag(other) == Some(sequence.tag)
            && self.sequence(other).is_some_and(|items| items.is_empty());
        if is_empty_tuple {
            return self.at_some_item(&sequence.has_member).map(Some);
        }
        match other.as_sequence() {
            Some(other) if other.tag != sequence.tag => Ok(Some(true.into())),
            Some(other) if other.place(vars).is_some_and(|it| Some(it) == sequence.place(vars)) => {
                let differs = self.test_members(CompareOp::Ne, &sequence.member, &other.member)?;
                self.at_some_item(&differs).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn slice_of(
        &mut self,
        sequence: &Sequence,
        start: &Case,
        stop: &Case,
        step: &Case,
    ) -> Option<Sequence> {
        let none = Case::Known(Value::NONE);
        let step = if *step == none { 1 } else { step.as_constant().filter(|&it| it != 0)? };
        let ordered = if step > 0 { sequence.clone() } else { sequence.reversed() };
        if *start == none && *stop == none && step.unsigned_abs() == 1 {
            return Some(ordered);
        }
        let vars = self.scan().vars;
        let (place, length) = (sequence.place(vars)?, Linear::from(vars.length));
        let (first, last) = (Linear::default(), length.offset(-1));
        let (near, far) = if step > 0 { (first, last) } else { (last, first) };
        // A negative end counts from the back.
        let at_end = |end: &Case, test: &dyn Fn(&Linear) -> Formula| {
            let end = end.as_linear()?;
            let is_natural = end.is(Relation::NotNegative);
            Some(
                is_natural
                    .and(&test(&end))
                    .or(&is_natural.negated().and(&test(&end.plus(&length)))),
            )
        };
        let is_from = |start: &Linear| {
            let in_step = place.minus(start).is(Relation::MultipleOf(i128::from(step).abs()));
            is_before(&place, start, step).negated().and(&in_step)
        };
        let is_from_clamped = |start: &Linear| {
            let is_outside = is_before(start, &near, step);
            is_outside.and(&is_from(&near)).or(&is_outside.negated().and(&is_from(start)))
        };
        let is_started =
            if *start == none { is_from(&near) } else { at_end(start, &is_from_clamped)? };
        let is_unstopped = match *stop == none {
            true => is_before(&far, &place, step).negated(),
            false => at_end(stop, &|stop| is_before(&place, stop, step))?,
        };
        Some(Sequence { has_member: is_started.and(&is_unstopped), ..ordered })
    }

    /// A sequence, or a range that is written with the length and runs over indices.
    pub(super) fn as_items(&mut self, case: &Case) -> Attempt<Option<Sequence>> {
        let Case::Range(start, stop, step) = case else { return Ok(case.as_sequence().cloned()) };
        let vars = self.scan().vars;
        if !start.terms().iter().chain(stop.terms()).any(|term| term.0 == vars.length) {
            return Ok(None);
        }
        for first in [0, 1] {
            let (low, high) = (Linear::from(first), Linear::from(vars.length).offset(first.into()));
            let (near, far) =
                if *step > 0 { (low.clone(), high) } else { (high.offset(-1), low.offset(-1)) };
            let strays = is_before(start, &near, *step).or(&is_before(&far, stop, *step));
            if self.is_possible(&is_before(start, stop, *step).and(&strays))? {
                continue;
            }
            let member = low.plus(&vars.index.into());
            let has_member = match (start, stop, step.abs()) == (&near, &far, 1) {
                true => Some(true.into()),
                false => self.is_in(&Case::Int(member.clone()), case)?,
            };
            let order = if *step > 0 { Order::Forwards } else { Order::Backwards };
            let (tag, member) = (Tag::Tuple, member.into());
            return Ok(has_member.map(|has_member| Sequence { tag, has_member, member, order }));
        }
        Ok(None)
    }

    fn opened(&self, case: &Case) -> Case {
        match case {
            Case::Object(object) => self.path.objects[*object].only().unwrap_or(case).clone(),
            _ => case.clone(),
        }
    }

    /// Runs a loop over something long. False if this is not one.
    pub(in crate::translate) fn iterate_long(
        &mut self,
        iterable: &Case,
        sink: &Sink<'a>,
    ) -> Attempt<bool> {
        let contents = self.opened(iterable);
        if let Some(Long::Choices(choices)) = contents.as_long() {
            if let Case::Object(iterator) = *iterable {
                self.path.objects[iterator] = Case::Lost.into();
            }
            return self.choose(choices, sink).map(|()| true);
        }
        let is_ordinary_range = matches!(contents, Case::Range(..))
            && (self.scan().is_in_round
                || matches!(sink, Sink::Body { body, .. } if makes_combinations(body)));
        match if is_ordinary_range { None } else { self.as_items(&contents)? } {
            Some(items) => {
                self.fold_rounds(&items, &|this| this.deliver(sink, items.member.clone()))?;
                Ok(true)
            }
            None => Ok(false),
        }
    }

    /// Runs a `zip` or an `enumerate` of sequences that are in step. False if this is not one.
    pub(in crate::translate) fn zip_long(
        &mut self,
        (frame, label): (&Frame<'a>, Label),
        streams: &[(Var, Stream)],
        sources: &[Case],
        body: &'a [Stmt],
    ) -> Attempt<bool> {
        let (vars, mut columns) = (self.scan().vars, Vec::new());
        for source in sources {
            columns.push(self.as_items(&self.opened(source))?);
        }
        let Some(first) = columns.iter().flatten().next() else { return Ok(false) };
        let out_of_step = || untranslatable("a loop over sequences that are not in step");
        let place = first.place(vars).ok_or_else(out_of_step)?;
        let mut members = Vec::new();
        for (((var, stream), source), column) in streams.iter().zip(sources).zip(&columns) {
            members.push((
                *var,
                match (stream, column, source.as_linear()) {
                    (Stream::Count(_), _, Some(start)) => start.plus(&place).into(),
                    (Stream::Count(_), ..) => return Err(out_of_step()),
                    (_, Some(it), _) if it.place(vars).as_ref() == Some(&place) => {
                        it.member.clone()
                    }
                    _ => return Err(out_of_step()),
                },
            ));
        }
        self.fold_rounds(first, &|this| {
            members.iter().for_each(|(var, member)| this.assign(frame, *var, member.clone()));
            this.round(frame, label, body)
        })?;
        Ok(true)
    }
}

/// The loop around `combinations` runs over their sizes, and not over indices.
fn makes_combinations(block: &[Stmt]) -> bool {
    fn within(expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Builtin(Builtin::Combinations, _))
            || expr.operands().iter().any(within)
    }
    block.iter().any(|it| it.operands().any(within) || it.blocks().any(makes_combinations))
}
