//! Chooses how to carry out an operation: in the interpreter if its operands are constants, else
//! by a formula, else once for each value of an operand that has few.

use winnable_core::Attempt;
use winnable_rules::Machine;
use winnable_rules::ir::{BinaryOp, Builtin, CompareOp, PythonMethod, UnaryOp};
use winnable_rules::runtime::{Tag, Value};

use super::value::MOST_PARTS;
use super::{Case, Symbolic, Translator, checked, untranslatable};
use crate::linear::Linear;
use crate::logic::Formula;

/// An int with at most this many values, of either sign, can be taken one value at a time.
const FEW: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    InPlace(BinaryOp),
    Compare(CompareOp),
    Builtin(Builtin),
    Method(PythonMethod),
}

impl Operation {
    pub(super) fn run(self, machine: &mut Machine, operands: &[Value]) -> Attempt<Value> {
        checked(match self {
            Self::Unary(op) => machine.unary(op, operands[0]),
            Self::Binary(op) => machine.binary(op, operands[0], operands[1]),
            Self::InPlace(op) => machine.in_place(op, operands[0], operands[1]),
            Self::Compare(op) => machine.compare(op, operands[0], operands[1]).map(Value::bool),
            Self::Builtin(builtin) => machine.builtin(builtin, operands),
            Self::Method(method) => machine.method(method, operands),
        })
    }

    /// Whether it may change its first operand.
    fn mutates(self) -> bool {
        use {Builtin::*, PythonMethod::*};
        matches!(
            self,
            Self::InPlace(_)
                | Self::Builtin(SetItem | SetSlice | DeleteItem | DeleteSlice | Sort)
                | Self::Method(Append | Extend | Insert | Pop | Remove | Reverse | Clear | Add)
                | Self::Method(Discard | Update | IntersectionUpdate | DifferenceUpdate)
                | Self::Method(SymmetricDifferenceUpdate | SetDefault | PopItem)
                | Self::Method(AppendLeft | ExtendLeft | PopLeft | Rotate | MoveToEnd | Subtract)
        )
    }

    /// Whether its value may be, or may hold, this operand itself and not just its contents.
    fn keeps(self, operand: usize) -> bool {
        match self {
            Self::Builtin(Builtin::Min | Builtin::Max | Builtin::NewDict) => true,
            Self::Method(PythonMethod::Get) => operand > 0,
            _ => false,
        }
    }

    /// Whether a container that it gives is a new one.
    fn creates(self) -> bool {
        use Builtin::{Index, Max, Min};
        !matches!(self, Self::Builtin(Index | Min | Max) | Self::Method(PythonMethod::Get))
    }

    fn describe(self) -> String {
        match self {
            Self::Binary(
                op @ (BinaryOp::FloorDiv | BinaryOp::Mod | BinaryOp::Shl | BinaryOp::Shr),
            ) => {
                format!("`{}` by an amount that depends on the position", op.symbol())
            }
            Self::Binary(op) | Self::InPlace(op) => format!("`{}` on these values", op.symbol()),
            Self::Method(method) => {
                format!("`{}` on a value that depends on the position", method.name())
            }
            Self::Builtin(Builtin::Isqrt) => "`isqrt` of anything but five times a square".into(),
            _ => "this operation on a value that depends on the position".into(),
        }
    }
}

impl Translator<'_> {
    pub(super) fn apply(
        &mut self,
        operation: Operation,
        operands: &[Symbolic],
    ) -> Attempt<Symbolic> {
        if self.path.has_ended() {
            return Ok(Symbolic::of([]));
        }
        if self.scan.is_some()
            && let Some(value) = self.on_long(operation, operands)?
        {
            return Ok(value);
        }
        if let Some(value) = self.construct(operation, operands)? {
            return Ok(value);
        }
        if operation.mutates() {
            return self.mutate(operation, operands);
        }
        self.each_case(operands, &[], &mut |this, cases| {
            let open = |(index, case): (usize, &Case)| match case {
                Case::Object(object) if !operation.keeps(index) => {
                    this.path.objects[*object].clone()
                }
                _ => case.clone().into(),
            };
            let contents: Vec<Symbolic> = cases.iter().enumerate().map(open).collect();
            this.each_case(&contents, &[], &mut |this, cases| this.compute(operation, cases))
        })
    }

    fn compute(&mut self, operation: Operation, operands: &[Case]) -> Attempt<Symbolic> {
        if let Some(copies) = self.repeat_items(operation, operands)? {
            return Ok(copies);
        }
        let values =
            operands.iter().map(|case| self.lower(case)).collect::<Attempt<Option<Vec<_>>>>()?;
        if let Some(values) = values {
            let value = operation.run(&mut self.machine, &values)?;
            return Ok(match value.tag {
                // A set stays as it is, since its order depends on how it was built.
                Tag::List if operation.creates() && !self.is_frozen(value) => {
                    let items = self.machine.heap.items(self.machine.heap.contents(value));
                    let contents = Case::Items(value.tag, items.map(Symbolic::from).collect());
                    self.allocate(contents.into())
                }
                _ => value.into(),
            });
        }
        let rules = [
            Self::on_quotients,
            Self::join_appended,
            Self::on_polynomials,
            Self::arithmetic,
            Self::on_divisors,
            Self::on_squares,
            Self::on_bits,
            Self::on_logarithms,
            Self::comparison,
            Self::on_container,
            Self::text,
        ];
        for rule in rules {
            if let Some(value) = rule(self, operation, operands)? {
                return Ok(value);
            }
        }
        self.by_values(operation, operands, &mut |this, operands| this.compute(operation, operands))
    }

    /// Tries again for each value of the last operand that has few.
    pub(super) fn by_values(
        &mut self,
        operation: Operation,
        operands: &[Case],
        again: &mut dyn FnMut(&mut Self, &[Case]) -> Attempt<Symbolic>,
    ) -> Attempt<Symbolic> {
        self.note_large_power(operation, operands)?;
        for (index, operand) in operands.iter().enumerate().rev() {
            if let Some(cases) = self.narrow(operand)? {
                return self.fork(cases, |this, case| {
                    let mut operands = operands.to_vec();
                    operands[index] = case;
                    again(this, &operands)
                });
            }
        }
        Err(untranslatable(&match operands {
            _ if operands.contains(&Case::Lost) => "a list that a loop changes".into(),
            _ => operation.describe(),
        }))
    }

    /// Cases that are each nearer to being a constant, if there are few.
    pub(super) fn narrow(&mut self, case: &Case) -> Attempt<Option<Vec<(Formula, Case)>>> {
        let (tag, items) = match case {
            Case::Int(form) => return self.few_values(form, FEW),
            Case::BitStatistic(statistic) => return self.few_counts(statistic),
            Case::Items(tag, items) => (*tag, items),
            _ => return Ok(None),
        };
        for (index, item) in items.iter().enumerate() {
            let cases = item
                .only()
                .map_or_else(|| Ok(Some(item.cases().to_vec())), |only| self.narrow(only))?;
            let replaced = |(guard, case)| (guard, Case::replacing(tag, items, index, case));
            if let Some(cases) = cases {
                return Ok(Some(cases.into_iter().map(replaced).collect()));
            }
        }
        Ok(None)
    }

    fn few_values(&mut self, form: &Linear, most: usize) -> Attempt<Option<Vec<(Formula, Case)>>> {
        let size = self.logic.variable();
        let mut cases = Vec::new();
        for (unsigned, flip) in [(form.clone(), 0), (form.inverted(), -1)] {
            let taken = self.here().and(&unsigned.equals(&size.into()));
            let sizes = self.logic.solutions(self.space, &taken, &[size])?;
            let (sizes, true) = self.space.members(&sizes, most)? else { return Ok(None) };
            for size in sizes {
                let Ok(value) = i64::try_from(size[0]).map(|size| size ^ flip) else {
                    return Ok(None);
                };
                cases.push((form.equals(&value.into()), Case::Known(Value::int(value))));
            }
        }
        Ok(Some(cases))
    }

    /// The pieces of an f-string, which are only ever shown.
    fn text(&mut self, operation: Operation, operands: &[Case]) -> Attempt<Option<Symbolic>> {
        let is_text = |value: &Symbolic| value.cases().iter().all(|(_, case)| case.is_text());
        let cannot_fail = match (operation, operands) {
            (Operation::Builtin(Builtin::ToStr | Builtin::Repr), [value]) => is_plain(value),
            (Operation::Builtin(Builtin::Format), [value, Case::Known(format)]) => {
                let format = (format.tag == Tag::Str).then(|| self.machine.heap.text(*format));
                match format.as_deref() {
                    Some("") => is_plain(value),
                    Some("b" | "#b") => matches!(value, Case::Int(_)),
                    _ => false,
                }
            }
            (Operation::Binary(BinaryOp::Add), [left, right]) => left.is_text() && right.is_text(),
            (
                Operation::Method(PythonMethod::Join),
                [glue, Case::Items(Tag::Tuple | Tag::List, items)],
            ) => glue.is_text() && items.iter().all(is_text),
            _ => false,
        };
        // A string that has few values may be used for more than show.
        if !cannot_fail
            || matches!(&operands[0], Case::Int(form) if self.few_values(form, 10)?.is_some())
        {
            return Ok(None);
        }
        Ok(Some(Case::Text(operation, operands.into()).into()))
    }

    /// The value in the machine's heap, if it is a constant. A list is a copy.
    pub(super) fn lower(&mut self, case: &Case) -> Attempt<Option<Value>> {
        let (tag, items) = match case {
            Case::Known(value) => {
                return Ok(Some(*value).filter(|value| value.tag != Tag::Iterator));
            }
            Case::Items(tag @ (Tag::Tuple | Tag::List | Tag::Set), items) => (*tag, items),
            _ => return Ok(None),
        };
        self.lower_items(items)?.map(|items| self.collection(tag, &items)).transpose()
    }

    pub(super) fn lower_items(&mut self, items: &[Symbolic]) -> Attempt<Option<Vec<Value>>> {
        items.iter().map(|item| item.only().map_or(Ok(None), |case| self.lower(case))).collect()
    }

    pub(super) fn collection(&mut self, tag: Tag, items: &[Value]) -> Attempt<Value> {
        checked(match tag {
            Tag::List => self.machine.builtin(Builtin::NewList, items),
            Tag::Set => self.machine.builtin(Builtin::NewSet, items),
            _ => self.machine.heap.new_tuple(items),
        })
    }

    /// Whether it is sure that nothing can change the value or any part of it.
    pub(super) fn is_frozen(&self, value: Value) -> bool {
        let (mut pending, mut parts) = (vec![value], 0);
        while let Some(value) = pending.pop() {
            match value.tag {
                Tag::Int | Tag::Bool | Tag::None | Tag::Verdict | Tag::Str => {}
                Tag::Big | Tag::Float | Tag::Range | Tag::FrozenSet => {}
                Tag::Tuple if value.run().start < self.constants => {}
                Tag::Tuple if parts + value.run().len <= MOST_PARTS as usize => {
                    parts += value.run().len;
                    pending.extend(self.machine.heap.items(value.run()));
                }
                Tag::List | Tag::Set | Tag::Dict | Tag::Keys | Tag::Values | Tag::Items
                    if (value.word as usize) < self.constants => {}
                _ => return false,
            }
        }
        true
    }
}

/// Whether it is made of ints, strings and tuples alone.
fn is_plain(case: &Case) -> bool {
    match case {
        Case::Int(_) | Case::Text(..) => true,
        Case::Known(value) => matches!(value.tag, Tag::Int | Tag::Bool | Tag::Str),
        Case::Items(Tag::Tuple, items) => {
            items.iter().flat_map(Symbolic::cases).all(|(_, case)| is_plain(case))
        }
        _ => false,
    }
}
