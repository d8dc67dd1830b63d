//! The operators, for operands of every type.

use winnable_core::{Error, Result};

use super::Machine;
use crate::ir::{BinaryOp, CompareOp, UnaryOp};
use crate::runtime::{DictKind, Tag, Value, int};

impl Machine {
    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Result<Value> {
        match op {
            UnaryOp::Not => Ok(Value::bool(!self.heap.truth(a))),
            UnaryOp::Plus | UnaryOp::Negate if self.heap.is_dict_of(DictKind::Counter, a) => {
                let nothing = self.heap.new_dict(DictKind::Counter)?;
                self.binary(
                    if op == UnaryOp::Plus { BinaryOp::Add } else { BinaryOp::Sub },
                    nothing,
                    a,
                )
            }
            UnaryOp::Plus => a.number_for("`+`"),
            UnaryOp::Negate => self.heap.negate(a.number_for("`-`")?),
            UnaryOp::Invert if a.is_int() => self.heap.arithmetic(BinaryOp::Sub, Value::int(-1), a),
            UnaryOp::Invert => Err(a.unfit("`~`", "an int")),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        use BinaryOp::*;
        if let Some(word) = a.as_int().zip(b.as_int()).and_then(|(x, y)| int::checked(op, x, y)) {
            let stays_bool =
                a.tag == Tag::Bool && b.tag == Tag::Bool && matches!(op, BitAnd | BitOr | BitXor);
            return Ok(Value { tag: if stays_bool { Tag::Bool } else { Tag::Int }, word });
        }
        self.tick()?;
        let are_both = |kind| self.heap.is_dict_of(kind, a) && self.heap.is_dict_of(kind, b);
        match (op, self.heap.sequence(a), self.heap.sequence(b)) {
            _ if a.is_number() && b.is_number() => self.heap.arithmetic(op, a, b),
            (Add, Some(left), Some(right)) if a.tag == b.tag => {
                self.heap.concatenate(a, left, right)
            }
            (Mul, Some(cells), None) if b.as_int().is_some() => self.heap.repeat(a, cells, b.word),
            (Mul, None, Some(cells)) if a.as_int().is_some() => self.heap.repeat(b, cells, a.word),
            (Mod, ..) if a.tag == Tag::Str => self.heap.fill_percent(a, b),
            (Add | Sub | BitOr | BitAnd, ..) if are_both(DictKind::Counter) => {
                self.combine_counters(op, a, b, false)
            }
            (BitOr, ..) if a.tag == Tag::Dict && b.tag == Tag::Dict => self.merged_dicts(a, b),
            (BitOr | BitAnd | BitXor | Sub, ..) if a.is_set() && b.is_set() => {
                self.combine_sets(op, a, b)
            }
            (BitOr | BitAnd | BitXor | Sub, ..) if is_view(a) || is_view(b) => {
                self.combine_views(op, a, b)
            }
            (Add, ..) if a.tag == Tag::Deque && b.tag == Tag::Deque => {
                self.shallow_copy(a).and_then(|copy| self.in_place(op, copy, b))
            }
            _ => Err(mismatch(op, a, b)),
        }
    }

    pub fn in_place(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        use BinaryOp::*;
        match (a.tag, op) {
            (Tag::List, Add) if b.tag == Tag::Iterator => {
                self.drain(b, |this, item| this.heap.append(a, item))?
            }
            (Tag::List, Add) => self.items(b).and_then(|items| self.heap.extend(a, items))?,
            (Tag::List, Mul) => {
                let repeated = self.binary(op, a, b)?;
                self.heap.splice(a, 0, self.heap.contents(a).len, self.heap.contents(repeated))?;
            }
            (Tag::Deque, Add) => self.extend_deque(a, b, false)?,
            (Tag::Dict, Add | Sub | BitOr | BitAnd)
                if self.heap.dict_kind(a) == DictKind::Counter =>
            {
                _ = self.combine_counters(op, a, b, true)?
            }
            (Tag::Dict, BitOr) => self.update_dict(a, b)?,
            (Tag::Set, BitOr | BitAnd | BitXor | Sub) if b.is_set() => self.update_set(op, a, b)?,
            _ => return self.binary(op, a, b),
        }
        self.tick()?;
        Ok(a)
    }

    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Result<bool> {
        self.tick()?;
        match op {
            CompareOp::In | CompareOp::NotIn => Ok(self.contains(b, a)? == (op == CompareOp::In)),
            CompareOp::Is | CompareOp::IsNot => self.heap.relation(op, a, b),
            _ => {
                [a, b].into_iter().try_for_each(|operand| self.heap.note_survey(operand))?;
                self.heap.relation(op, a, b)
            }
        }
    }

    pub(super) fn contains(&mut self, container: Value, item: Value) -> Result<bool> {
        match self.heap.contains(container, item)? {
            Some(true) => Ok(true),
            Some(false) => self.heap.note_survey(container).map(|()| false),
            None if self.heap.length(container).is_none() && container.tag != Tag::Iterator => {
                Err(container.unfit("`in`", "a container on its right"))
            }
            None => self.any_member(container, |this, candidate| this.heap.equal(candidate, item)),
        }
    }
}

fn is_view(value: Value) -> bool {
    matches!(value.tag, Tag::Keys | Tag::Items)
}

#[cold]
fn mismatch(op: BinaryOp, a: Value, b: Value) -> Error {
    let error = Error::input(format!(
        "`{}` cannot combine {} and {}",
        op.symbol(),
        a.type_name(),
        b.type_name()
    ));
    match (op, a.tag, b.tag) {
        (BinaryOp::Add, Tag::Tuple, Tag::List) | (BinaryOp::Add, Tag::List, Tag::Tuple) => {
            error.with_help("make the list a tuple, with `tuple(…)`")
        }
        (BinaryOp::Add, Tag::Tuple, Tag::Int) | (BinaryOp::Add, Tag::Int, Tag::Tuple) => {
            error.with_help("a tuple of one item needs a comma: `(x,)`")
        }
        (BinaryOp::Add, Tag::Str, Tag::Int) | (BinaryOp::Add, Tag::Int, Tag::Str) => {
            error.with_help("convert with `str(…)` or `int(…)`")
        }
        (BinaryOp::Mul, _, Tag::Float) | (BinaryOp::Mul, Tag::Float, _) => {
            error.with_help("use `//` for `/`, or convert with `int(…)`")
        }
        _ => error,
    }
}
