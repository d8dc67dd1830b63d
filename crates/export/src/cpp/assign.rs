//! Assignment to names, items, slices and patterns, and `del`.

use winnable_core::Result;
use winnable_rules::ir::BinaryOp;
use winnable_rules::syntax::{Expr, ExprKind, Node};

use super::code::{Code, Level, Storage};
use super::frame::{Effects, Local, declaration};
use super::iterate::Arg;
use super::resolve::Meaning;
use super::scope::{Placement, address};
use super::types::{Kind, Slot, Type};
use super::{FOR_RULES, Translator};
use crate::outline::names::free_names;

impl<'a> Translator<'a> {
    pub(super) fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) -> Result<()> {
        let read = free_names(Node::Expr(value));
        let names: Vec<_> = targets.iter().flat_map(Expr::target_names).collect();
        // Whether assigning one target could change what the others get.
        let interferes = self.frame.statements.last().is_some_and(|open| open.calls)
            || names.iter().any(|name| read.contains(&name.text))
            || !targets.iter().all(crate::outline::names::binds_only_names);
        let is_plain = |items: &[Expr]| !items.iter().any(Expr::is_starred);
        match (targets, &value.kind) {
            ([target], _) if self.is_replaced(target) => {
                return self.replace_constant(target, Arg::Expr(value));
            }
            (
                [Expr { kind: ExprKind::Display(_, targets), .. }],
                ExprKind::Display(kind, values),
            ) if targets.len() == values.len()
                && is_plain(targets)
                && is_plain(values)
                && *kind != winnable_rules::syntax::Collection::Set =>
            {
                let mut codes = self.operands(&Arg::all(values))?;
                for code in codes
                    .iter_mut()
                    .skip(1)
                    .filter(|it| interferes && it.storage != Storage::Constant)
                {
                    *code = self.spill(code.clone(), "later")?;
                }
                return targets
                    .iter()
                    .zip(codes)
                    .try_for_each(|(target, code)| self.assign(target, code));
            }
            ([target @ Expr { kind: ExprKind::Display(..), .. }], _) => {
                let mut code = match self.is_lazy(value) {
                    true => self.sequence(&Arg::Expr(value))?,
                    false => self.expr(value)?,
                };
                if interferes && !(code.is_new() && code.parts.is_none()) {
                    code = self.spill(code, "row")?;
                }
                return self.assign(target, code);
            }
            ([target], ExprKind::Attribute(object, method)) if self.known(value).is_none() => {
                let (instance, object) = (self.frame.instance, self.expr(object)?);
                let scope = &self.instances[instance].scope;
                let index = scope
                    .at
                    .get(&address(target))
                    .filter(|&&it| scope.variables[it].definitions == 1);
                let index = *index.ok_or_else(|| self.refusal("a function as a value"))?;
                self.methods.insert((instance, index), &method.text);
                return self.assign(target, object);
            }
            ([target], _) => {
                self.frame.hint = target
                    .as_name()
                    .filter(|_| self.declares(target))
                    .map(|name| (address(value), name));
                let code = self.expr(value);
                self.frame.hint = None;
                return self.assign(target, code?);
            }
            _ => {}
        }
        let mut code = self.expr(value)?;
        if code.storage != Storage::Constant || !code.is_simple {
            code = Code { storage: Storage::Steady, ..self.spill(code, "both")? };
        }
        targets.iter().try_for_each(|target| self.assign(target, code.clone()))
    }

    fn is_replaced(&self, target: &Expr) -> bool {
        self.frame.instance == FOR_RULES
            && target.as_name().is_some()
            && self.sites.contains(&target.span)
    }

    /// Whether assigning to this name declares its variable.
    pub(super) fn declares(&self, target: &Expr) -> bool {
        let scope = &self.instances[self.frame.instance].scope;
        scope
            .at
            .get(&address(target))
            .is_some_and(|&index| self.is_undeclared(self.frame.instance, index))
    }

    fn is_undeclared(&self, instance: usize, index: usize) -> bool {
        self.instances[instance].scope.variables[index].placement == Placement::AtDefinition
            && !self.frame.locals.contains_key(&(instance, index))
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Code) -> Result<()> {
        let outer = self.enter(target.span, address(target));
        let done = match &target.kind {
            ExprKind::Name(_) if self.is_replaced(target) => {
                self.replace_constant(target, Arg::Code(value))
            }
            ExprKind::Name(name) => self.assign_name(name, target, value),
            ExprKind::Display(_, targets) => self.unpack(targets, value, Self::assign),
            ExprKind::Index(parts) => self.assign_item(parts, value),
            ExprKind::Slice(parts) => self.assign_slice(parts, Some(value)),
            _ => Err(self.refusal("an assignment to this")),
        };
        (self.at, self.site) = outer;
        done
    }

    /// Gives a variable of a comprehension its value.
    pub(super) fn bind(&mut self, target: &'a Expr, value: Code) -> Result<()> {
        match &target.kind {
            ExprKind::Name(name) => self.bind_name(name, value),
            ExprKind::Display(_, targets) => self.unpack(targets, value, Self::bind),
            _ => Err(self.refusal("this target in a comprehension")),
        }
    }

    pub(super) fn bind_name(&mut self, name: &'a str, value: Code) -> Result<()> {
        let mut value = match value.is_item || value.is_simple && value.is_new() {
            true => value,
            false if value.ty.is_small() => self.spill(value, name)?,
            false => self.pin(value, name)?,
        };
        if value.storage == Storage::Temporary {
            value.storage = Storage::Fixed;
        }
        self.frame.bindings.push((name, Code { is_item: false, is_own: false, ..value }));
        Ok(())
    }

    fn unpack(
        &mut self,
        targets: &'a [Expr],
        value: Code,
        assign: fn(&mut Self, &'a Expr, Code) -> Result<()>,
    ) -> Result<()> {
        let Some(star) = targets.iter().position(Expr::is_starred) else {
            let parts = self.parts(value, targets.len())?;
            return targets
                .iter()
                .zip(parts)
                .try_for_each(|(target, part)| assign(self, target, part));
        };
        let row = self.sequence(&Arg::Code(value)).and_then(|row| self.pin(row, "row"))?;
        let (count, after) = (targets.len() - 1, targets.len() - 1 - star);
        self.line(format!(
            "if (len({}) < {count}) fail(\"ValueError: too few values to unpack\");",
            row.text
        ));
        for (index, target) in targets.iter().enumerate() {
            if let ExprKind::Starred(rest) = &target.kind {
                let end = if after == 0 { String::new() } else { format!(", -{after}") };
                let items = Code::new(format!("sliced({}, {star}{end})", row.text), row.ty.clone());
                let list = self.container_of(Kind::List, items)?;
                assign(self, rest, list)?;
            } else {
                let place =
                    if index < star { index as i64 } else { index as i64 - targets.len() as i64 };
                let part = self.index(row.clone(), Code::int(place))?;
                assign(self, target, part)?;
            }
        }
        Ok(())
    }

    /// `node` is the name, or its `:=`.
    pub(super) fn assign_name(&mut self, name: &str, node: &Expr, value: Code) -> Result<()> {
        let own = self.frame.instance;
        let (instance, index) = match self.instances[own].scope.at.get(&address(node)) {
            Some(&index) => (own, index),
            None => match self.meaning_from(self.instances[own].parent, name, node.span)? {
                Meaning::Variable(instance, index) => (instance, index),
                _ => return Err(self.refusal("this assignment")),
            },
        };
        let variable = self.instances[instance].scope.variables[index].clone();
        if !variable.is_read {
            self.discard(value);
            return Ok(());
        }
        let ty = self.grow(Slot::Variable(instance, index), &value.ty)?;
        let stale_from = value.stale_from;
        if let Type::Known(_) = ty {
            return Ok(());
        } else if stale_from.is_some_and(|from| from < variable.reach || variable.definitions > 1) {
            return Err(self.stale_iterator());
        }
        let value = self.convert(value, &ty)?;
        let (is_single, is_unchanged) =
            (variable.definitions == 1, self.types.deep_changes(&ty).is_empty());
        let is_undeclared = self.is_undeclared(instance, index);
        if is_undeclared {
            let is_same = self.types.spell(&value.ty) == self.types.spell(&ty) && !value.is_loose;
            let is_temporary =
                value.storage == Storage::Temporary && self.is_named_for(&value, name);
            if is_same && value.is_simple && (is_temporary || value.is_item && is_single) {
                self.frame.locals.insert(
                    (instance, index),
                    Local { name: value.name(), flag: None, stale_from },
                );
                return Ok(());
            } else if is_single
                && is_unchanged
                && value.storage == Storage::Fixed
                && !ty.is_small()
                && is_same
            {
                let name = self.watched_name(name, 1);
                self.line(format!("const {}& {name} = {};", self.types.spell(&ty), value.text));
                self.frame.locals.insert((instance, index), Local { name, flag: None, stale_from });
                return Ok(());
            }
        }
        let is_constant = value.storage == Storage::Constant
            && is_single
            && is_unchanged
            && variable.placement == Placement::Global
            && !variable.may_lack_value
            && instance == own
            && self.frame.scopes.len() == 1
            && !self.declared_global.contains(name);
        let text = self.stored(value, &ty)?;
        if is_constant {
            self.globals.insert((instance, index), Some(text));
        } else if is_undeclared {
            self.declare_variable(index, Some(&text));
            self.frame.locals.entry((instance, index)).and_modify(|it| it.stale_from = stale_from);
        } else {
            let Local { name, flag, .. } = self.local(instance, index)?;
            self.line(format!("{name} = {text};"));
            self.frame.lines.extend(flag.map(|flag| format!("{flag} = true;")));
            if instance != own || matches!(node.kind, ExprKind::Walrus(..)) {
                self.effect(Effects::ACTS, instance != own);
            }
        }
        Ok(())
    }

    /// Whether a temporary was declared in this scope to become this variable.
    fn is_named_for(&self, value: &Code, name: &str) -> bool {
        let is_it = |it: &super::frame::Declared| it.name == value.name();
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        stem(&value.name()) == stem(&self.names.local(name, |_| false))
            && self.frame.scopes.last().is_some_and(|scope| scope.iter().any(is_it))
    }

    /// Declares a variable of the present function, or takes over one of its name and type.
    pub(super) fn declare_variable(&mut self, index: usize, value: Option<&str>) {
        let instance = self.frame.instance;
        let variable = self.instances[instance].scope.variables[index].clone();
        let ty = self.types.get(Slot::Variable(instance, index));
        if !variable.is_read || matches!(ty, Type::Known(_)) {
            return;
        }
        let spelled = self.types.spell(&ty);
        let kind = (!variable.is_captured && !variable.is_checked)
            .then(|| (variable.name.clone(), spelled.clone()));
        let mut declared = self.frame.scopes.iter().flatten();
        let earlier =
            declared.rfind(|it| kind.is_some() && it.reusable == kind).map(|it| it.name.clone());
        let name = match earlier {
            Some(name) => {
                self.frame.lines.extend(value.map(|value| format!("{name} = {value};")));
                name
            }
            None => {
                let name = self.watched_name(&variable.name, 1);
                self.last_declared().reusable = kind;
                self.line(declaration(&spelled, &name, &ty, value));
                name
            }
        };
        let flag = variable.is_checked.then(|| self.name(&format!("has_{name}")));
        self.frame.lines.extend(flag.as_ref().map(|flag| format!("bool {flag} = false;")));
        self.frame.locals.insert((instance, index), Local { name, flag, stale_from: None });
    }

    fn assign_item(&mut self, [base, index]: &'a [Expr; 2], value: Code) -> Result<()> {
        let before = self.frame.effects;
        let (lines, place) = self.aside(|this| this.operands(&[Arg::Expr(base), Arg::Expr(index)]));
        // The value comes first, and a call in it may move the container's items.
        let must_wait = !value.is_simple && self.statement_has_acted(before)
            || self.frame.effects > before && value.storage != Storage::Constant;
        let value = if must_wait { self.spill(value, "item")? } else { value };
        self.frame.lines.extend(lines);
        let [base, index] = <[Code; 2]>::try_from(place?).expect("two operands");
        self.store_item(base, index, value)
    }

    fn statement_has_acted(&self, effects: usize) -> bool {
        self.frame.statements.last().is_some_and(|open| open.effects < effects)
    }

    pub(super) fn store_item(&mut self, base: Code, index: Code, value: Code) -> Result<()> {
        self.require_keepable(&value)?;
        let base = self.unwrapped(base)?;
        match base.ty {
            Type::Container(Kind::List | Kind::Deque, _) => {
                self.change(&base)?;
                let (ty, index) = (self.hold(&base.ty, &value.ty)?, self.int(index)?);
                let value = self.stored(value, &ty)?;
                self.line(format!("at({}, {}) = {value};", base.text, index.text));
            }
            _ if base.ty.is_dict() => {
                self.change(&base)?;
                self.put(&base, index, value)?;
            }
            _ => {
                return Err(
                    self.refusal(&format!("an assignment to an item of {}", base.ty.name()))
                );
            }
        }
        Ok(())
    }

    pub(super) fn put(&mut self, dict: &Code, key: Code, value: Code) -> Result<()> {
        self.require_keepable(&value)?;
        self.hold(&dict.ty, &Type::Tuple(vec![key.ty.clone(), value.ty.clone()]))?;
        let (key_type, value_type) = self.types.entry(&dict.ty);
        let (key, value) = (self.stored(key, &key_type)?, self.stored(value, &value_type)?);
        self.line(format!("{};", dict.member(&format!("put({key}, {value})"))));
        Ok(())
    }

    /// With no value, it deletes the slice.
    fn assign_slice(&mut self, parts: &'a [Expr; 4], value: Option<Code>) -> Result<()> {
        let value = value
            .map(|it| self.sequence(&Arg::Code(it)).and_then(|it| self.spill(it, "items")))
            .transpose()?;
        let [list, from, to, step] =
            <[Code; 4]>::try_from(self.operands(&Arg::all(parts))?).expect("four operands");
        if !list.ty.is_list() || step.ty != Type::None && value.is_none() {
            return Err(self.refusal("a change to this slice"));
        }
        self.change(&list)?;
        let items = match value {
            Some(value) => self.items_for(&list.ty, value)?.text,
            None => "{}".into(),
        };
        if step.ty != Type::None && step.int != Some(1) {
            let places = self.stepped_bounds(from, to, step)?;
            self.line(format!("assign_stepped({}, {places}, {items});", list.text));
            return Ok(());
        }
        let (from, to) = (self.bound(from, "0")?, self.bound(to, "END")?);
        self.line(format!("splice({}, {from}, {to}, {items});", list.text));
        Ok(())
    }

    pub(super) fn delete(&mut self, target: &'a Expr) -> Result<()> {
        match &target.kind {
            ExprKind::Slice(parts) => self.assign_slice(parts, None),
            ExprKind::Display(_, targets) => targets.iter().try_for_each(|it| self.delete(it)),
            ExprKind::Index(parts) => {
                let [base, index] = self.pair(&Arg::all(&parts[..]))?;
                let mut arguments = vec![index];
                arguments.extend(
                    matches!(base.ty, Type::Container(Kind::Counter, _)).then(|| Code::int(0)),
                );
                let removed =
                    self.container_method(base, "pop", &super::builtin::Arguments::of(arguments))?;
                self.discard(removed);
                Ok(())
            }
            _ => Err(self.refusal("`del` of a name")),
        }
    }

    pub(super) fn augment(
        &mut self,
        target: &'a Expr,
        op: BinaryOp,
        operand: &'a Expr,
    ) -> Result<()> {
        let place = match &target.kind {
            ExprKind::Index(parts) => {
                let [base, index] = self.pair(&Arg::all(&parts[..]))?;
                let base = self.unwrapped(base)?;
                Some((
                    self.pin(base, "items")?,
                    if index.is_simple { index } else { self.spill(index, "place")? },
                ))
            }
            _ => None,
        };
        let mut before = self.frame.effects;
        let [old, operand] =
            <[Code; 2]>::try_from(self.in_order(2, |this, index| match (&place, index) {
                (Some((base, index)), 0) => this.index(base.clone(), index.clone()),
                (None, 0) => this.expr(target),
                _ => {
                    before = this.frame.effects;
                    if this.is_lazy(operand) {
                        this.sequence(&Arg::Expr(operand))
                    } else {
                        this.expr(operand)
                    }
                }
            })?)
            .expect("two operands");
        if let Type::Container(kind, _) = old.ty {
            return self.update_container(kind, old, op, operand);
        }
        use BinaryOp::*;
        let is_in_place = old.storage != Storage::Temporary
            && self.frame.effects == before
            && !old.text.contains("value()")
            && place.as_ref().is_none_or(|(base, _)| {
                matches!(base.ty, Type::Container(Kind::List | Kind::Deque, _))
            })
            && match op {
                Add if matches!(old.ty, Type::Str) => matches!(operand.ty, Type::Char | Type::Str),
                Add | Sub | Mul | BitXor | BitOr | BitAnd => {
                    old.ty == Type::Int && operand.ty.is_int()
                }
                _ => false,
            };
        if is_in_place {
            match &place {
                Some((base, _)) => self.change(base)?,
                None if !old.is_own => self.effect(Effects::ACTS, true),
                None => {}
            }
            self.line(format!("{} {}= {};", old.within(Level::Unary), op.symbol(), operand.text));
            return Ok(());
        }
        let new = self.binary(op, old, operand)?;
        match place {
            Some((base, index)) => {
                let new = if self.frame.effects > before { self.spill(new, "item")? } else { new };
                self.store_item(base, index, new)
            }
            None => self.assign(target, new),
        }
    }
}
