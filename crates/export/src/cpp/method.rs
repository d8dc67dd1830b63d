//! The methods of containers, tuples and ints.

use winnable_core::Result;
use winnable_rules::ir::{BinaryOp, CompareOp};
use winnable_rules::syntax::ExprKind;

use super::Translator;
use super::builtin::Arguments;
use super::code::{Code, Storage};
use super::iterate::Arg;
use super::types::{Kind, Type};

impl<'a> Translator<'a> {
    pub(super) fn method(
        &mut self,
        receiver: &Arg<'a>,
        name: &str,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        if let (Some(ExprKind::Str(template)), "format") = (receiver.kind(), name) {
            return self.format_method(template, arguments);
        }
        let before = self.frame.effects;
        let receiver = self.argument(receiver).and_then(|it| self.unwrapped(it))?;
        let has_arguments = !arguments.positional.is_empty() || !arguments.keywords.is_empty();
        let is_literal = |it: &Arg| matches!(it, Arg::Expr(expr) if expr.is_literal() || expr.as_name().is_some());
        let is_light = arguments.positional.iter().all(is_literal) && self.frame.effects == before;
        let is_settled = !has_arguments || is_light || self.is_steady(&receiver);
        let receiver = if is_settled { receiver } else { self.pin(receiver, "items")? };
        match receiver.ty {
            Type::Char | Type::Str | Type::Text | Type::Bytes => {
                self.string_method(receiver, name, arguments)
            }
            _ if receiver.ty.is_int()
                && matches!(name, "bit_length" | "bit_count")
                && !has_arguments =>
            {
                Ok(Code::new(format!("{name}({})", receiver.text), Type::Int))
            }
            Type::Float if name == "is_integer" => {
                let float = self.pin(receiver, "number")?;
                Ok(Code::new(
                    format!("(floor({0}) == {0} && fabs({0}) != HUGE_VAL)", float.text),
                    Type::Bool,
                ))
            }
            _ => self.container_method(receiver, name, arguments),
        }
    }

    /// Whether it stands for the same object however late in the statement it is evaluated.
    fn is_steady(&self, code: &Code) -> bool {
        matches!(code.storage, Storage::Fixed | Storage::Constant) && code.is_simple
    }

    fn call_statement(&mut self, text: String) -> Result<Code> {
        self.line(text + ";");
        Ok(Code::none())
    }

    pub(super) fn container_method(
        &mut self,
        receiver: Code,
        name: &str,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        let kind = if let Type::Container(kind, _) = receiver.ty { Some(kind) } else { None };
        let is_row = matches!(kind, Some(Kind::List | Kind::Deque));
        let given = &arguments.positional[..];
        let is_plain = arguments.keywords.is_empty() && !given.iter().any(Arg::is_starred);
        match (name, kind, given) {
            ("sort", Some(Kind::List), []) => {
                let list = self.pin(receiver, "items")?;
                let items = self.sorted(&Arg::Code(list.clone()), arguments)?;
                self.change(&list)?;
                return self.call_statement(format!("{} = {}", list.text, items.text));
            }
            ("extend", _, [source]) | ("update", Some(_), [source])
                if is_plain && is_row == (name == "extend") =>
            {
                let container = self.pin(receiver, "items")?;
                self.change(&container)?;
                return self.fill(&container, source).map(|()| Code::none());
            }
            ("copy", Some(Kind::List), []) => {
                return self
                    .sequence(&Arg::Code(receiver))
                    .and_then(|it| self.container_of(Kind::List, it));
            }
            ("copy", Some(Kind::DefaultDict), []) => {
                let copy = self.filled(Kind::DefaultDict, Some(&Arg::Code(receiver.clone())))?;
                return self.hold(&copy.ty, &self.types.item(&receiver.ty)).map(|_| copy);
            }
            ("copy", Some(kind), []) => return self.filled(kind, Some(&Arg::Code(receiver))),
            ("most_common", Some(Kind::Counter), _) => {
                let function =
                    self.library_function("counter.most_common").expect("the library has it");
                let mut arguments = arguments.clone();
                arguments.positional.insert(0, Arg::Code(receiver));
                return self.call_function(function, &arguments);
            }
            _ => {}
        }
        let values = self.plain_values(arguments)?;
        let unknown = self.refusal(&format!("this call of `{name}` on {}", receiver.ty.name()));
        let done = match kind {
            Some(_) if name == "clear" && values.is_empty() => {
                self.change(&receiver)?;
                Some(self.call_statement(receiver.member("clear()"))?)
            }
            Some(kind) if kind.is_dict() => self.dict_method(receiver, name, values)?,
            _ if receiver.ty.is_set() => self.set_method(receiver, name, values)?,
            _ if is_row || receiver.ty.is_tuple() || receiver.ty == Type::Range => {
                self.row_method(receiver, name, values)?
            }
            _ => None,
        };
        done.ok_or(unknown)
    }

    fn row_method(&mut self, row: Code, name: &str, values: Vec<Code>) -> Result<Option<Code>> {
        let item = self.types.item(&row.ty);
        match (name, &values[..]) {
            ("count", [value]) => {
                return self.with_item("count_of", row, value.clone(), "", Type::Int).map(Some);
            }
            ("index", [value, from @ ..]) if from.len() < 2 => {
                let from = from.first().map(|it| self.int(it.clone())).transpose()?;
                let from = from.map(|it| format!(", {}", it.text)).unwrap_or_default();
                return self.with_item("index_of", row, value.clone(), &from, Type::Int).map(Some);
            }
            _ if !matches!(row.ty, Type::Container(..)) => return Ok(None),
            _ => self.change(&row)?,
        }
        let is_deque = !row.ty.is_list();
        let stored = |this: &mut Self, value: &Code| {
            this.require_keepable(value)?;
            let ty = this.hold(&row.ty, &value.ty)?;
            this.stored(value.clone(), &ty)
        };
        let text = match (name, &values[..]) {
            ("pop" | "popleft", []) => {
                let place = if name == "pop" { "" } else { ", 0" };
                return self
                    .loaded(format!("pop({}{place})", row.text), &item, Storage::Fresh)
                    .map(Some);
            }
            ("pop", [place]) => {
                let text = format!("pop({}, {})", row.text, self.int(place.clone())?.text);
                return self.loaded(text, &item, Storage::Fresh).map(Some);
            }
            ("append", [value]) => row.member(&format!("push_back({})", stored(self, value)?)),
            ("appendleft", [value]) if is_deque => {
                row.member(&format!("push_front({})", stored(self, value)?))
            }
            ("insert", [place, value]) => {
                format!(
                    "insert_at({}, {}, {})",
                    row.text,
                    self.int(place.clone())?.text,
                    stored(self, value)?
                )
            }
            ("remove", [value]) => {
                let row = self.pin(row.clone(), "items")?;
                let place =
                    self.with_item("index_of", row.clone(), value.clone(), "", Type::Int)?;
                format!("pop({}, {})", row.text, place.text)
            }
            ("reverse", []) => {
                let row = self.pin(row.clone(), "items")?;
                format!("reverse({}, {})", row.member("begin()"), row.member("end()"))
            }
            ("rotate", [] | [_]) if is_deque => {
                format!(
                    "rotate_right({}, {})",
                    row.text,
                    self.int(values.first().cloned().unwrap_or(Code::int(1)))?.text
                )
            }
            _ => return Ok(None),
        };
        self.call_statement(text).map(Some)
    }

    fn set_method(&mut self, set: Code, name: &str, values: Vec<Code>) -> Result<Option<Code>> {
        let is_changeable = matches!(set.ty, Type::Container(..));
        let op = match name.trim_end_matches("_update") {
            "union" => Some(BinaryOp::BitOr),
            "intersection" | "isdisjoint" => Some(BinaryOp::BitAnd),
            "difference" => Some(BinaryOp::Sub),
            "symmetric_difference" => Some(BinaryOp::BitXor),
            _ => None,
        };
        Ok(Some(match (name, &values[..], op) {
            ("add" | "discard" | "remove", [member], _) if is_changeable => {
                self.change(&set)?;
                let member = self.key_for(&set.ty, member.clone())?;
                self.call_statement(set.member(&format!("{name}({member})")))?
            }
            ("pop", [], _) if is_changeable => {
                self.change(&set)?;
                self.loaded(set.member("pop()"), &self.types.item(&set.ty), Storage::Fresh)?
            }
            ("issubset" | "issuperset" | "isdisjoint", [other], _) => {
                let other = self.filled(Kind::Set, Some(&Arg::Code(other.clone())))?;
                match op {
                    Some(op) => {
                        self.set_operation(op, set, other).and_then(|it| self.truth(it))?.negated()
                    }
                    None => self.compare(
                        if name == "issubset" { CompareOp::Le } else { CompareOp::Ge },
                        set,
                        other,
                    )?,
                }
            }
            ("union", [other], _) if !other.ty.is_set() => {
                let all = self.filled(Kind::Set, Some(&Arg::Code(set)))?;
                self.fill(&all, &Arg::Code(other.clone()))?;
                let frozen = Type::FrozenSet(Box::new(self.types.item(&all.ty)));
                if is_changeable { all } else { self.viewed(all, frozen) }
            }
            (_, [other], Some(op))
                if other.ty.is_set() && name.ends_with("_update") && is_changeable =>
            {
                self.update_container(Kind::Set, set, op, other.clone()).map(|()| Code::none())?
            }
            (_, [other], Some(op)) if other.ty.is_set() => {
                self.set_operation(op, set, other.clone())?
            }
            _ => return Ok(None),
        }))
    }

    fn dict_method(
        &mut self,
        dict: Code,
        name: &str,
        mut values: Vec<Code>,
    ) -> Result<Option<Code>> {
        if !matches!((name, values.len()), ("get" | "pop" | "setdefault", 1 | 2)) {
            return Ok(None);
        }
        let key = values.remove(0);
        if name != "get" {
            self.change(&dict)?;
        }
        if name == "setdefault" {
            let value = values.pop().unwrap_or(Code::none());
            self.hold(&dict.ty, &Type::Tuple(vec![Type::Unknown, value.ty.clone()]))?;
            let (key, ty) = (self.key_for(&dict.ty, key)?, self.types.entry(&dict.ty).1);
            let text = dict.member(&format!("setdefault({key}, {})", self.stored(value, &ty)?));
            return self.loaded(text, &ty, Storage::Volatile).map(Some);
        }
        let ty = self.types.entry(&dict.ty).1;
        let default = values.pop().or((name == "get").then(Code::none));
        let is_alike = |it: &Code| name == "get" && self.types.canonical(&it.ty) == ty;
        if default.as_ref().is_none_or(is_alike) {
            let mut text = self.key_for(&dict.ty, key)?;
            if let Some(default) = default {
                text += &format!(", {}", self.stored(default, &ty)?);
            }
            return self
                .loaded(dict.member(&format!("{name}({text})")), &ty, Storage::Fresh)
                .map(Some);
        }
        let (dict, key) = (self.pin(dict, "entries")?, self.pin(key, "key")?);
        let (key, default) =
            (self.key_for(&dict.ty, key)?, self.pin(default.expect("it has one"), "otherwise")?);
        let found = dict.member(&format!("{}({key})", if name == "get" { "at" } else { "pop" }));
        let test = Code::new(dict.member(&format!("has({key})")), Type::Bool);
        let then = &mut |this: &mut Self| this.loaded(found.clone(), &ty, Storage::Volatile);
        self.choice(test, then, &mut |_| Ok(default.clone())).map(Some)
    }

    /// `+=` and the like, which change a container in place.
    pub(super) fn update_container(
        &mut self,
        kind: Kind,
        container: Code,
        op: BinaryOp,
        operand: Code,
    ) -> Result<()> {
        let container = self.pin(container, "items")?;
        self.change(&container)?;
        let line = match (kind, op) {
            (Kind::List | Kind::Deque, BinaryOp::Add)
            | (Kind::Set | Kind::Dict, BinaryOp::BitOr) => {
                return self.fill(&container, &Arg::Code(operand));
            }
            (Kind::List, BinaryOp::Mul) => {
                format!("{0} = repeated({0}, {1});", container.text, self.int(operand)?.text)
            }
            (Kind::Set, BinaryOp::Sub | BinaryOp::BitAnd | BinaryOp::BitXor)
                if operand.ty.is_set() =>
            {
                let other = self.viewed(
                    operand.clone(),
                    Type::FrozenSet(Box::new(self.types.item(&operand.ty))),
                );
                let (set, other) = (&container.text, self.items_for(&container.ty, other)?.text);
                match op {
                    BinaryOp::Sub => format!("subtract({set}, {other});"),
                    BinaryOp::BitXor => format!("toggle({set}, {other});"),
                    _ => format!("{set} = common({set}, {other});"),
                }
            }
            _ => {
                return Err(self.refusal(&format!(
                    "`{}=` on {}",
                    op.symbol(),
                    container.ty.name()
                )));
            }
        };
        self.line(line);
        Ok(())
    }
}
