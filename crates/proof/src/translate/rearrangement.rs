//! Operations that only move items about.
//!
//! The interpreter runs them on tokens that stand for the items, so they have just its meaning and
//! its errors.

use winnable_core::Attempt;
use winnable_rules::ir::{BinaryOp, Builtin, PythonMethod};
use winnable_rules::runtime::{Tag, Value};

use super::comparison::tag;
use super::operation::Operation;
use super::{Case, Symbolic, Translator, untranslatable};

/// The longest list that may be made by moving items about.
const LONGEST: usize = 4096;

/// What an operand is to an operation that only moves items about.
#[derive(Clone, Copy)]
enum Role {
    Sequence,
    Sequences,
    Item,
    Constant,
}

fn roles(operation: Operation, operands: &[Case]) -> Option<&'static [Role]> {
    use {Builtin::*, PythonMethod::*, Role::*};
    Some(match operation {
        Operation::Binary(BinaryOp::Mul) if operands[0].as_linear().is_some() => {
            &[Constant, Sequence]
        }
        Operation::Binary(BinaryOp::Add)
        | Operation::InPlace(BinaryOp::Add)
        | Operation::Method(Extend) => &[Sequence, Sequence],
        Operation::Binary(BinaryOp::Mul) | Operation::InPlace(BinaryOp::Mul) => {
            &[Sequence, Constant]
        }
        Operation::Builtin(Builtin::Index | Slice | DeleteItem | DeleteSlice)
        | Operation::Builtin(Combinations | CombinationsWithReplacement | Permutations)
        | Operation::Method(Pop | Reverse | Clear | Copy) => {
            &[Sequence, Constant, Constant, Constant]
        }
        Operation::Builtin(Zip | Product) => &[Sequences, Constant],
        Operation::Builtin(SetSlice) => &[Sequence, Constant, Constant, Constant, Sequence],
        Operation::Builtin(SetItem) | Operation::Method(Insert) => &[Sequence, Constant, Item],
        Operation::Method(Append) => &[Sequence, Item],
        _ => return None,
    })
}

impl Translator<'_> {
    /// `zip`, `product`, `combinations` and their kin.
    pub(super) fn selections(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Symbolic> {
        let freeze = |this: &mut Self, pool: &Symbolic| {
            // `zip` would read a list as it is at each step, and an iterator only in part.
            let is_object = pool.cases().iter().any(|(_, case)| matches!(case, Case::Object(_)));
            if is_object && operation == Operation::Builtin(Builtin::Zip) {
                return Err(untranslatable("`zip` of a list, outside a `for`"));
            }
            this.with_items(pool, &mut |_, items| Ok(Case::tuple(items.to_vec()).into()))
        };
        let has_many = matches!(operation, Operation::Builtin(Builtin::Zip | Builtin::Product));
        let pools = self.sequence(&operands[0]).filter(|_| has_many);
        let pools = pools.unwrap_or_else(|| vec![operands[0].clone().into()]);
        let pools = pools.iter().map(|pool| freeze(self, pool)).collect::<Attempt<Vec<_>>>()?;
        self.each_case(&pools, &[], &mut |this, pools| {
            let mut operands = operands.to_vec();
            operands[0] = if has_many {
                Case::tuple(pools.iter().cloned().map(Symbolic::from))
            } else {
                pools[0].clone()
            };
            let selections = this.rearrange(operation, &operands)?;
            Ok(selections
                .ok_or_else(|| untranslatable("selections whose size depends on the position"))?
                .0)
        })
    }

    /// The value of an operation that only moves items about, and its first operand afterwards.
    pub(super) fn rearrange(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<(Symbolic, Case)>> {
        let Some(roles) = roles(operation, operands) else { return Ok(None) };
        let (mut items, mut tokens) = (Vec::new(), Vec::new());
        for (operand, &role) in operands.iter().zip(roles) {
            let Some(token) = self.tokenise(operand, role, &mut items)? else { return Ok(None) };
            tokens.push(token);
        }
        let result = operation.run(&mut self.machine, &tokens)?;
        let first = if tokens[0].tag == Tag::List {
            self.restore_items(tokens[0], &items)?
        } else {
            Case::Lost
        };
        Ok(Some((self.restore(result, &items)?, first)))
    }

    fn tokenise(
        &mut self,
        operand: &Case,
        role: Role,
        items: &mut Vec<Symbolic>,
    ) -> Attempt<Option<Value>> {
        let mut token = |item: Symbolic| {
            items.push(item);
            Some(Value::int(items.len() as i64 - 1))
        };
        let tokens: Option<Vec<Value>> = match (role, self.sequence(operand)) {
            (Role::Item, _) => return Ok(token(operand.clone().into())),
            (Role::Constant, _) => return self.lower(operand),
            (_, None) => return Ok(None),
            (Role::Sequence, Some(members)) => members.into_iter().map(token).collect(),
            (Role::Sequences, Some(members)) => {
                let inner = |member: &Symbolic| {
                    member.only().map_or(Ok(None), |m| self.tokenise(m, Role::Sequence, items))
                };
                members.iter().map(inner).collect::<Attempt<_>>()?
            }
        };
        tokens.zip(tag(operand)).map(|(tokens, tag)| self.collection(tag, &tokens)).transpose()
    }

    fn restore(&mut self, value: Value, items: &[Symbolic]) -> Attempt<Symbolic> {
        Ok(match value.tag {
            Tag::Int => items[value.word as usize].clone(),
            Tag::Tuple => self.restore_items(value, items)?.into(),
            Tag::List | Tag::Iterator => {
                let contents = self.restore_items(value, items)?;
                self.allocate(contents.into())
            }
            _ => value.into(),
        })
    }

    fn restore_items(&mut self, value: Value, items: &[Symbolic]) -> Attempt<Case> {
        let tokens = self.known_items(value)?;
        if tokens.len() > LONGEST {
            return Err(untranslatable("so many items"));
        }
        let restored = tokens.into_iter().map(|token| self.restore(token, items));
        Ok(Case::Items(value.tag, restored.collect::<Attempt<_>>()?))
    }
}
