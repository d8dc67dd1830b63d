//! What consumes a loop: building containers, sums, searches, extremes and sorts.

use winnable_core::Result;
use winnable_rules::ir::{BinaryOp, CompareOp};
use winnable_rules::syntax::{Clause, Collection, Expr, ExprKind};

use super::Translator;
use super::builtin::Arguments;
use super::code::{Code, Level, Storage};
use super::iterate::{Arg, Visit};
use super::types::{Kind, Type};

type Step<'s, 'a> = &'s mut dyn FnMut(&mut Translator<'a>, Code, Code) -> Result<Code>;

impl<'a> Translator<'a> {
    /// A tuple of all that `write` hands to its visitor.
    pub(super) fn gather(
        &mut self,
        write: impl FnOnce(&mut Self, Visit<'_, 'a>) -> Result<()>,
    ) -> Result<Code> {
        let (slot, name) = (self.slot(10), self.hinted("items"));
        let items = self.declare(name, &Type::sequence(self.types.get(slot)), None);
        write(self, &mut |this, item| {
            let ty = this.grow(slot, &item.ty)?;
            this.types.alias(&ty);
            this.add(&Code { ty: Type::sequence(ty), ..items.clone() }, item)
        })?;
        Ok(Code { ty: Type::sequence(self.types.get(slot)), ..items })
    }

    pub(super) fn new_container(&mut self, kind: Kind) -> Code {
        let (ty, name) = (self.container(kind, 0), self.hinted("items"));
        self.declare(name, &ty, None)
    }

    /// Adds an item to a sequence, a list, a deque or a set.
    pub(super) fn add(&mut self, container: &Code, item: Code) -> Result<()> {
        self.require_keepable(&item)?;
        let ty = self.hold(&container.ty, &item.ty)?;
        let (method, item) =
            (if container.ty.is_set() { "add" } else { "push_back" }, self.stored(item, &ty)?);
        self.line(format!("{};", container.member(&format!("{method}({item})"))));
        Ok(())
    }

    /// A tuple or frozenset whose items the container can take as they are.
    pub(super) fn items_for(&mut self, container: &Type, items: Code) -> Result<Code> {
        let item = Box::new(self.hold(container, &self.types.item(&items.ty))?);
        let ty = if items.ty.is_set() { Type::FrozenSet(item) } else { Type::Sequence(item) };
        self.convert(items, &ty)
    }

    /// A new list with the items of a tuple, or a new set with those of a frozenset.
    pub(super) fn container_of(&mut self, kind: Kind, items: Code) -> Result<Code> {
        let ty = self.container(kind, 1);
        let items = self.items_for(&ty, items)?;
        if items.storage == Storage::Temporary && !self.types.is_shared(&ty) {
            return Ok(Code { ty, parts: None, ..items });
        } else if items.is_new() {
            return Ok(Code::new(items.text, ty).at(items.level));
        }
        Ok(Code::new(format!("{}({})", self.types.spell_plain(&ty), items.text), ty))
    }

    /// Adds what `update` or `extend` would.
    pub(super) fn fill(&mut self, container: &Code, source: &Arg<'a>) -> Result<()> {
        let Type::Container(kind, _) = container.ty else {
            unreachable!("only containers are filled")
        };
        let mut source = source.clone();
        if !self.is_lazy_argument(&source) {
            let code = self.argument(&source).and_then(|it| self.unwrapped(it))?;
            if code.ty.is_dict() && kind.is_dict() {
                let other = self.pin(code, "entries")?;
                return self.each(&Arg::Code(other.clone()), None, &mut |this, key| {
                    let value = other.member(&format!("at({})", key.text));
                    let value =
                        this.loaded(value, &this.types.entry(&other.ty).1, Storage::Volatile)?;
                    if kind == Kind::Counter {
                        this.tally(container, key, value)
                    } else {
                        this.put(container, key, value)
                    }
                });
            } else if code.ty.is_set() && kind == Kind::Set {
                let other =
                    self.viewed(code.clone(), Type::FrozenSet(Box::new(self.types.item(&code.ty))));
                let other = self.items_for(&container.ty, other)?;
                self.line(format!("{};", container.member(&format!("update({})", other.text))));
                return Ok(());
            } else if kind == Kind::Set && matches!(code.ty, Type::Container(Kind::Dict, _)) {
                let other = self.pin(code, "entries")?;
                self.line(format!(
                    "{};",
                    container.member(&format!("expect({})", other.member("size()")))
                ));
                source = Arg::Code(other);
            } else if matches!(kind, Kind::List | Kind::Deque) {
                let items = self
                    .sequence(&Arg::Code(code))
                    .and_then(|it| self.items_for(&container.ty, it))?;
                self.line(format!("extend({}, {});", container.text, items.text));
                return Ok(());
            } else {
                source = Arg::Code(code);
            }
        }
        self.each(&source, None, &mut |this, item| match kind {
            Kind::Counter => this.tally(container, item, Code::int(1)),
            Kind::Dict | Kind::DefaultDict => {
                let [key, value] = <[Code; 2]>::try_from(this.parts(item, 2)?).expect("two parts");
                this.put(container, key, value)
            }
            _ => this.add(container, item),
        })
    }

    fn tally(&mut self, counter: &Code, key: Code, times: Code) -> Result<()> {
        self.hold(&counter.ty, &Type::Tuple(vec![Type::Unknown, Type::Int]))?;
        let (key, times) = (self.key_for(&counter.ty, key)?, self.int(times)?);
        self.line(format!("{} += {};", counter.member(&format!("setdefault({key})")), times.text));
        Ok(())
    }

    pub(super) fn comprehension(
        &mut self,
        kind: Collection,
        item: &'a Expr,
        clauses: &'a [Clause],
    ) -> Result<Code> {
        let container = self.new_container(match kind {
            Collection::Set => Kind::Set,
            Collection::Dict => Kind::Dict,
            _ => Kind::List,
        });
        self.clauses(clauses, &mut |this| match &item.kind {
            ExprKind::Display(_, entry) if kind == Collection::Dict => {
                let [key, value] = this.pair(&Arg::all(entry))?;
                this.put(&container, key, value)
            }
            _ => this.expr(item).and_then(|item| this.add(&container, item)),
        })?;
        Ok(container)
    }

    /// Whether some item passes the test, or if `!is_any` whether all do.
    pub(super) fn search(
        &mut self,
        source: &Arg<'a>,
        is_any: bool,
        mut test: impl FnMut(&mut Self, Code) -> Result<Code>,
    ) -> Result<Code> {
        self.searching(is_any, |this, judge| {
            this.each(source, None, &mut |this, item| {
                test(this, item).and_then(|it| judge(this, it))
            })
        })
    }

    fn searching(
        &mut self,
        is_any: bool,
        write: impl FnOnce(&mut Self, Visit<'_, 'a>) -> Result<()>,
    ) -> Result<Code> {
        let name = self.hinted(if is_any { "found" } else { "all_hold" });
        let result = self.declare(name, &Type::Bool, Some(&(!is_any).to_string()));
        let written = self.with_exit(true, |this, exit| {
            write(this, &mut |this, test| {
                this.when(&if is_any { test } else { test.negated() }, |this| {
                    this.line(format!("{} = {is_any};", result.text));
                    this.leave(exit);
                    Ok(())
                })
            })
        });
        self.noting(written);
        Ok(result)
    }

    pub(super) fn any_or_all(&mut self, is_any: bool, source: &Arg<'a>) -> Result<Code> {
        let Some(ExprKind::Comprehension(Collection::Generator, item, clauses)) = source.kind()
        else {
            return self.search(source, is_any, Self::truth);
        };
        self.searching(is_any, |this, judge| {
            this.clauses(clauses, &mut |this| this.condition(item).and_then(|it| judge(this, it)))
        })
    }

    /// Combines the items with `step`, showing `visit` each total.
    pub(super) fn fold(
        &mut self,
        start: Option<Code>,
        source: &Arg<'a>,
        step: Step<'_, 'a>,
        mut visit: Option<Visit<'_, 'a>>,
    ) -> Result<Code> {
        let (slot, name) = (self.slot(12), self.hinted("total"));
        let ty = self.grow(slot, &start.as_ref().map(|it| it.ty.clone()).unwrap_or_default())?;
        let first = start.map(|it| self.stored(it, &ty)).transpose()?;
        let total = self.declare(name, &ty, first.as_deref());
        let is_empty = first.is_none().then(|| self.declare("is_first", &Type::Bool, Some("true")));
        let must_have_items = visit.is_none();
        let written = self.each(source, None, &mut |this, item| {
            let old = Code { storage: Storage::Steady, ..total.clone() };
            let set = |this: &mut Self, value: Code| {
                let ty = this.grow(slot, &value.ty)?;
                let (text, name) = (this.stored(value, &ty)?, total.name());
                let sum = text.strip_prefix(&name).filter(|_| ty == Type::Int);
                let operand = sum.and_then(|it| it.strip_prefix(" + ").or(it.strip_prefix(" ^ ")));
                match operand {
                    Some(operand) if super::frame::is_one_operand(operand) => {
                        this.line(format!("{name} {}= {operand};", &text[name.len() + 1..][..1]))
                    }
                    _ => this.line(format!("{name} = {text};")),
                }
                Ok(())
            };
            match &is_empty {
                None => step(this, old.clone(), item).and_then(|it| set(this, it))?,
                Some(is_first) => {
                    let item = Code { storage: Storage::Steady, ..this.pin(item, "item")? };
                    let (then, ()) = this.scoped(|this| set(this, item.clone()))?;
                    let old = Code { ty: this.types.get(slot), ..old.clone() };
                    let (otherwise, ()) =
                        this.scoped(|this| step(this, old, item).and_then(|it| set(this, it)))?;
                    this.branches(is_first, then, otherwise);
                    this.line(format!("{} = false;", is_first.text));
                }
            }
            visit
                .as_mut()
                .map_or(Ok(()), |visit| visit(this, Code { ty: this.types.get(slot), ..old }))
        });
        self.noting(written);
        if let Some(is_empty) = is_empty.filter(|_| must_have_items) {
            self.line(format!("if ({}) fail(\"TypeError: nothing to reduce\");", is_empty.text));
        }
        Ok(Code { ty: self.settled(&self.types.get(slot))?, ..total })
    }

    /// `sum`, `xor` or `prod`.
    pub(super) fn total(
        &mut self,
        op: BinaryOp,
        source: &Arg<'a>,
        start: Option<Code>,
    ) -> Result<Code> {
        let mut source = source.clone();
        if !self.is_lazy_argument(&source) && start.is_none() && op != BinaryOp::Mul {
            let items = self.argument(&source).and_then(|it| self.unwrapped(it))?;
            if self.is_plain_container(&items.ty) && self.types.item(&items.ty).is_int() {
                let function = if op == BinaryOp::Add { "sum_of" } else { "xor_of" };
                return Ok(Code::new(format!("{function}({})", items.text), Type::Int));
            }
            source = Arg::Code(self.pin(items, "items")?);
        }
        let start = start.unwrap_or(Code::int((op == BinaryOp::Mul).into()));
        self.fold(Some(start), &source, &mut |this, total, item| this.binary(op, total, item), None)
    }

    /// Whether a range-based `for` gives its items, all of one type.
    fn is_plain_container(&self, ty: &Type) -> bool {
        match ty {
            Type::Tuple(items) => items.iter().all(|it| *it == items[0]),
            Type::Container(kind, _) => !kind.is_dict(),
            _ => matches!(ty, Type::Sequence(_) | Type::FrozenSet(_)),
        }
    }

    /// `min` or `max`.
    pub(super) fn extreme(&mut self, function: &str, arguments: &Arguments<'a>) -> Result<Code> {
        let (key, default) = (arguments.function("key"), arguments.keyword("default"));
        if arguments.keywords.iter().any(|it| it.0 != "key" && it.0 != "default") {
            return Err(self.refusal("this keyword"));
        }
        let mut source = match &arguments.positional[..] {
            [source] if !source.is_starred() => source.clone(),
            all if key.is_some() || all.iter().any(Arg::is_starred) => {
                Arg::Code(self.display(Collection::Tuple, all)?)
            }
            all => return self.extreme_of(function, all),
        };
        if !self.is_lazy_argument(&source) {
            let items = self.argument(&source).and_then(|it| self.unwrapped(it))?;
            let item = self.types.item(&items.ty);
            if key.is_none() && default.is_none() && self.is_plain_container(&items.ty) {
                self.require_comparable(&item, true)?;
                return self.loaded(
                    format!("{function}_of({})", items.text),
                    &item,
                    Storage::Fresh,
                );
            }
            source = Arg::Code(self.pin(items, "items")?);
        }
        let default = default
            .map(|it| self.argument(it).and_then(|it| self.pin(it, "otherwise")))
            .transpose()?;
        let (item_slot, key_slot) = (self.slot(13), self.slot(14));
        let best = self.declare("best", &self.types.get(item_slot), None);
        let best_key = key.map(|_| self.declare("best_key", &self.types.get(key_slot), None));
        let found = self.declare("found", &Type::Bool, Some("false"));
        let written = self.each(&source, None, &mut |this, item| {
            let item = Code { storage: Storage::Steady, ..this.pin(item, "item")? };
            let mut updates = vec![(best.clone(), item_slot, item.clone())];
            if let (Some(key), Some(best_key)) = (key, &best_key) {
                let value = this.apply(key, vec![item]).and_then(|it| this.pin(it, "key"))?;
                updates.push((best_key.clone(), key_slot, value));
            }
            for (variable, slot, value) in &mut updates {
                variable.ty = this.grow(*slot, &value.ty)?;
            }
            let (old, _, new) = updates[updates.len() - 1].clone();
            let op = if function == "min" { CompareOp::Lt } else { CompareOp::Gt };
            let test =
                this.short_circuit(false, found.negated(), |this| this.compare(op, new, old))?;
            this.when(&test, |this| {
                for (variable, _, value) in updates {
                    let text = this.stored(value, &variable.ty)?;
                    this.line(format!("{} = {text};", variable.name()));
                }
                this.line(format!("{} = true;", found.text));
                Ok(())
            })
        });
        self.noting(written);
        let best = &mut |this: &mut Self| {
            Ok(Code { ty: this.settled(&this.types.get(item_slot))?, ..best.clone() })
        };
        let Some(default) = default else {
            self.line(format!(
                "if (!{}) fail(\"ValueError: {function}() of nothing\");",
                found.text
            ));
            return best(self);
        };
        self.choice(found, best, &mut |_| Ok(default.clone()))
    }

    fn extreme_of(&mut self, function: &str, arguments: &[Arg<'a>]) -> Result<Code> {
        let values = self.operands(arguments)?;
        let values = values.into_iter().map(|it| self.unwrapped(it)).collect::<Result<Vec<_>>>()?;
        let ty = values.iter().try_fold(Type::Unknown, |all, it| self.join(&all, &it.ty))?;
        self.require_comparable(&ty, true)?;
        let mut texts = Vec::new();
        for value in values {
            let value = self.convert(value, &ty).map(|it| self.exact(&it))?;
            texts.push(self.stored(value, &ty)?);
        }
        let text = texts.into_iter().reduce(|a, b| format!("{function}({a}, {b})"));
        let storage = if ty.is_small() { Storage::Fresh } else { Storage::Volatile };
        Ok(self.held(text.ok_or_else(|| self.refusal("this call"))?, Level::Atom, &ty, storage))
    }

    /// The items in order, as a tuple.
    pub(super) fn sorted(&mut self, source: &Arg<'a>, arguments: &Arguments<'a>) -> Result<Code> {
        if arguments.keywords.iter().any(|it| it.0 != "key" && it.0 != "reverse") {
            return Err(self.refusal("this keyword"));
        }
        self.frame.hint = None;
        let mut items = self.sequence(source)?;
        let key = arguments.function("key");
        let is_plain = key.is_none()
            && arguments
                .keyword("reverse")
                .is_none_or(|it| matches!(it.kind(), Some(ExprKind::Bool(_))));
        if !is_plain {
            items = self.pin(items, "items")?;
        }
        let descends =
            arguments.keyword("reverse").map_or(Ok(Code::bool(false)), |it| self.argument(it))?;
        let descends = self.truth(descends).map(|it| self.as_bool(it))?;
        let keys = match key {
            Some(key) => self.gather(|this, add| {
                this.each(&Arg::Code(items.clone()), None, &mut |this, item| {
                    this.apply(key, vec![item]).and_then(|it| add(this, it))
                })
            })?,
            None => items.clone(),
        };
        self.require_comparable(&self.types.item(&keys.ty), true)?;
        let text = match descends.int {
            Some(0) if is_plain => format!("sorted({})", items.text),
            Some(_) if is_plain => format!("reversed(sorted({}))", items.text),
            _ => format!("sorted_by({}, {}, {})", items.text, keys.text, descends.text),
        };
        Ok(Code::new(text, items.ty))
    }

    pub(super) fn next(&mut self, source: &Arg<'a>, default: Option<&Arg<'a>>) -> Result<Code> {
        if !self.is_lazy_argument(source) {
            let iterator = self.argument(source).and_then(|it| self.pin(it, "items"))?;
            let default = default.map(|it| self.argument(it)).transpose()?;
            return match (&iterator.ty, default) {
                (Type::Known(path), None) if path.starts_with("sys.stdin") => {
                    let line = self
                        .read(&format!("{path}.readline"))
                        .and_then(|it| self.spill(it, "line"))?;
                    self.line(format!(
                        "if ({}) fail(\"StopIteration: the input ends too soon\");",
                        line.member("empty()")
                    ));
                    Ok(line)
                }
                (Type::Iterator(_), None) => self.next_of(&iterator),
                (Type::Iterator(_), Some(default)) => {
                    let default = self.pin(default, "otherwise")?;
                    let test = Code::new(iterator.member("has_next()"), Type::Bool);
                    self.choice(test, &mut |this| this.next_of(&iterator), &mut |_| {
                        Ok(default.clone())
                    })
                }
                (ty, _) => Err(self.refusal(&format!("`next` of {}", ty.name()))),
            };
        }
        let (slot, name) = (self.slot(15), self.hinted("first"));
        let default = default.map(|it| self.argument(it)).transpose()?;
        let ty = self.grow(slot, &default.as_ref().map(|it| it.ty.clone()).unwrap_or_default())?;
        let default = default.map(|it| self.stored(it, &ty)).transpose()?;
        let first = self.declare(name, &ty, default.as_deref());
        self.with_exit(default.is_some(), |this, exit| {
            let written = this.each(source, None, &mut |this, item| {
                let ty = this.grow(slot, &item.ty)?;
                let text = this.stored(item, &ty)?;
                this.line(format!("{} = {text};", first.name()));
                this.leave(exit);
                Ok(())
            });
            this.noting(written);
            this.frame.lines.extend(
                default.is_none().then(|| "fail(\"StopIteration: `next` finds no item\");".into()),
            );
            Ok(())
        })?;
        Ok(Code { ty: self.settled(&self.types.get(slot))?, ..first })
    }
}
