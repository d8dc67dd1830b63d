//! Changes to lists and sets.

use winnable_core::Attempt;
use winnable_rules::ir::{BinaryOp, Builtin, CompareOp, PythonMethod};
use winnable_rules::runtime::{Tag, Value};

use super::comparison::{is_hashable, tag};
use super::operation::Operation;
use super::{Case, Symbolic, Translator, fault, untranslatable};

impl Translator<'_> {
    pub(super) fn mutate(
        &mut self,
        operation: Operation,
        operands: &[Symbolic],
    ) -> Attempt<Symbolic> {
        self.each_case(operands, &[], &mut |this, cases| match (operation, &cases[0]) {
            (_, &Case::Object(object)) => {
                let mut operands: Vec<Symbolic> =
                    cases.iter().cloned().map(Symbolic::from).collect();
                if matches!(
                    operation,
                    Operation::InPlace(BinaryOp::Add) | Operation::Method(PythonMethod::Extend)
                ) {
                    operands[1] = this.extension(object, &cases[1])?;
                }
                operands[0] = this.path.objects[object].clone();
                this.each_case(&operands, &[], &mut |this, cases| {
                    this.change(object, operation, cases)
                })
            }
            (Operation::InPlace(op), left)
                if !matches!(tag(left), Some(Tag::List | Tag::Deque | Tag::Set | Tag::Dict)) =>
            {
                this.apply(Operation::Binary(op), &[left.clone().into(), cases[1].clone().into()])
            }
            _ => Err(untranslatable("a change to this container")),
        })
    }

    /// The items that a list is extended by. An iterator could see it grow item by item, so the
    /// list is out of reach while they are read.
    fn extension(&mut self, list: usize, iterable: &Case) -> Attempt<Symbolic> {
        let contents = self.path.objects[list].clone();
        if *iterable != Case::Object(list) {
            self.path.objects[list] = Case::Lost.into();
        }
        let items = self.apply(Operation::Builtin(Builtin::ToTuple), &[iterable.clone().into()]);
        self.path.objects[list] = contents;
        items
    }

    /// Changes an object, whose contents are the first operand.
    fn change(
        &mut self,
        object: usize,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Symbolic> {
        let (value, contents) = match (operation, operands) {
            (_, &[Case::Appended(list), ..]) => {
                self.grow_list(list, operation, operands)?;
                (Symbolic::none(), Case::Appended(list).into())
            }
            (Operation::Method(PythonMethod::Append), [Case::Copies(copies), item])
                if let Some(longer) = copies.appending(item.clone().into()) =>
            {
                (Symbolic::none(), longer.into())
            }
            (Operation::Method(PythonMethod::Add), [Case::Items(Tag::Set, members), new])
                if is_hashable(new)
                    || matches!(self.lower(new)?, Some(v) if self.collection(Tag::Set, &[v]).is_ok()) =>
            {
                let is_there = self.is_among(new, members)?;
                let longer =
                    Case::Items(Tag::Set, [&members[..], &[new.clone().into()]].concat().into());
                (
                    Symbolic::none(),
                    Symbolic::choose(&is_there, &operands[0].clone().into(), &longer.into()),
                )
            }
            (
                Operation::Method(PythonMethod::Remove),
                [Case::Items(Tag::List, items), unwanted],
            ) => {
                let index = self.find(items, &unwanted.clone().into())?;
                return self.fork(index.cases().to_vec(), |this, index| {
                    this.change(
                        object,
                        Operation::Builtin(Builtin::DeleteItem),
                        &[operands[0].clone(), index],
                    )
                });
            }
            (
                Operation::Builtin(Builtin::Sort),
                [Case::Shuffled(items), Case::Known(Value::NONE), rest @ ..],
            ) => {
                let operands =
                    [&[Case::Items(Tag::List, items.clone()), Case::Known(Value::NONE)], rest]
                        .concat();
                return self.change(object, operation, &operands);
            }
            (Operation::Builtin(Builtin::Sort), [Case::Items(Tag::List, items), keys, reverse]) => {
                let reverse =
                    reverse.as_constant().ok_or_else(|| untranslatable("this `reverse`"))? != 0;
                let sort =
                    &mut |this: &mut Self, keys: &[Symbolic]| this.sorted(items, keys, reverse);
                let has_keys = *keys != Case::Known(Value::NONE);
                (
                    Symbolic::none(),
                    if has_keys {
                        self.with_items(&keys.clone().into(), sort)?
                    } else {
                        sort(self, items)?
                    },
                )
            }
            _ => match self.rearrange(operation, operands)? {
                Some((value, contents)) => (value, contents.into()),
                None => {
                    return self.by_values(operation, operands, &mut |this, operands| {
                        this.change(object, operation, operands)
                    });
                }
            },
        };
        self.path.objects[object] = contents;
        Ok(if matches!(operation, Operation::InPlace(_)) {
            Case::Object(object).into()
        } else {
            value
        })
    }

    /// Insertion sort, which is stable as Python's is.
    fn sorted(
        &mut self,
        items: &[Symbolic],
        keys: &[Symbolic],
        reverse: bool,
    ) -> Attempt<Symbolic> {
        if keys.len() != items.len() {
            return Err(fault("this list changed while it was being sorted"));
        }
        let (mut items, mut keys) = (items.to_vec(), keys.to_vec());
        for at in (1..items.len()).flat_map(|last| (1..=last).rev()) {
            self.space.work.spend(1000)?;
            let op = if reverse { CompareOp::Gt } else { CompareOp::Lt };
            let swaps = self.holds(op, &keys[at], &keys[at - 1])?;
            for row in [&mut items, &mut keys] {
                let (a, b) = (&row[at - 1], &row[at]);
                (row[at - 1], row[at]) =
                    (Symbolic::choose(&swaps, b, a), Symbolic::choose(&swaps, a, b));
            }
        }
        Ok(Case::Items(Tag::List, items.into()).into())
    }
}
