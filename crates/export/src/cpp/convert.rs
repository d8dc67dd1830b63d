//! Loading and storing values, keeping their order of evaluation, and changing their C++ types.

use winnable_core::{Error, Result};

use super::Translator;
use super::code::{Code, Level, Storage, bracketed};
use super::frame::{Effects, closes_at_end};
use super::iterate::Arg;
use super::types::{Clash, Kind, Slot, Type};
use crate::template::is_word;

impl<'a> Translator<'a> {
    pub(super) fn clash(&self, clash: Clash) -> Error {
        match clash {
            Clash::Kinds(a, b) => self
                .outline
                .error(self.at, format!("C++ needs one type here, but this may be {a} or {b}")),
            Clash::TooDeep => self.refusal("data that nests without a bound"),
        }
        .with_help("keep each variable, item and result to one type, or use `--lang python`")
    }

    pub(super) fn join(&mut self, a: &Type, b: &Type) -> Result<Type> {
        self.types.join(a, b).map_err(|clash| self.clash(clash))
    }

    pub(super) fn grow(&mut self, slot: Slot, ty: &Type) -> Result<Type> {
        self.types.grow(slot, ty).map_err(|clash| self.clash(clash))
    }

    pub(super) fn hold(&mut self, container: &Type, item: &Type) -> Result<Type> {
        let item = self.types.hold(container, item).map_err(|clash| self.clash(clash))?;
        let key = match container {
            _ if container.is_dict() => self.types.entry(container).0,
            _ if container.is_set() => item.clone(),
            _ => Type::Unknown,
        };
        self.require_hashable(&key).map(|()| item)
    }

    pub(super) fn require_hashable(&self, ty: &Type) -> Result<()> {
        match ty.is_hashable() {
            true => Ok(()),
            false => {
                Err(self.refusal("a float, a list or mixed types in a position, a set or a key"))
            }
        }
    }

    /// A type of the present expression's own.
    pub(super) fn slot(&self, which: usize) -> Slot {
        Slot::Temporary((self.frame.instance, self.site, which))
    }

    /// The type of the containers that the present expression makes.
    pub(super) fn container(&mut self, kind: Kind, which: usize) -> Type {
        self.types.container(kind, (self.frame.instance, self.site, which * 8 + kind as usize))
    }

    /// The value in a C++ place or expression of this type.
    pub(super) fn held(&self, text: String, level: Level, ty: &Type, storage: Storage) -> Code {
        let code = Code { storage, level, ..Code::new(text, ty.clone()) };
        if !self.types.is_shared(ty) {
            return code;
        }
        let handle = code.within(Level::Atom);
        Code { text: format!("*{handle}"), level: Level::Unary, handle: Some(handle), ..code }
    }

    /// The same, once its type is known. What never gets a type is taken for an int.
    pub(super) fn loaded(&self, text: String, ty: &Type, storage: Storage) -> Result<Code> {
        Ok(self.held(text, Level::Atom, &self.settled(ty)?, storage))
    }

    pub(super) fn settled(&self, ty: &Type) -> Result<Type> {
        match ty {
            Type::Unknown if self.assumes_ints => Ok(Type::Int),
            Type::Unknown => Err(self.pending()),
            ty => Ok(ty.clone()),
        }
    }

    /// Something inside another value.
    pub(super) fn element(&self, whole: &Code, text: String, ty: &Type) -> Result<Code> {
        let storage = match whole.storage {
            Storage::Constant | Storage::Fresh => Storage::Volatile,
            _ if self.may_change(&whole.ty) => Storage::Volatile,
            Storage::Fixed if self.types.changes(&whole.ty).is_empty() => Storage::Fixed,
            Storage::Volatile => Storage::Volatile,
            _ => Storage::Steady,
        };
        Ok(Code { is_global: whole.is_global, ..self.loaded(text, ty, storage)? })
    }

    /// Whether such a container may change while the present statement runs.
    pub(super) fn may_change(&self, ty: &Type) -> bool {
        let Some(open) = self.frame.statements.last() else { return false };
        let runs_others = open.calls || self.instances[self.frame.instance].yields;
        self.types.changes(ty).iter().any(|&place| {
            (open.span.start..open.span.end).contains(&place)
                || runs_others && self.is_in_function(place)
        })
    }

    /// Notes that a container is about to change.
    pub(super) fn change(&mut self, container: &Code) -> Result<()> {
        if container.is_global && self.has_set_up {
            return Err(self
                .outline
                .error(self.at, "a constant cannot change once the top level has run")
                .with_help("work on a copy, or pass the constant to the question by keyword"));
        }
        self.note_change(container);
        Ok(())
    }

    pub(super) fn note_change(&mut self, container: &Code) {
        let place = self.frame.statements.last().map_or(self.at, |it| it.span).start;
        self.types.change(&container.ty, place);
        let is_own = container.is_own || container.is_new();
        self.effect(Effects::ACTS, !is_own || self.types.is_shared(&container.ty));
    }

    /// Its text, with just the C++ type of its Python one.
    pub(super) fn exact(&self, code: &Code) -> Code {
        if !code.is_loose {
            return code.clone();
        }
        let text = format!("{}({})", self.types.spell(&code.ty), code.text);
        Code { text, level: Level::Atom, is_loose: false, ..code.clone() }
    }

    /// The text that initialises a variable of type `ty` with it.
    pub(super) fn stored(&mut self, code: Code, ty: &Type) -> Result<String> {
        let code = self.convert(code, ty)?;
        if !code.is_new() {
            self.types.alias(&code.ty);
        }
        Ok(match code.handle {
            Some(handle) => handle,
            None if self.types.is_shared(ty) => format!("{}({})", self.types.spell(ty), code.text),
            None => code.text,
        })
    }

    /// The same for a parameter that may be a reference.
    pub(super) fn passed(&mut self, code: Code, ty: &Type) -> Result<String> {
        let code = self.convert(code, ty)?;
        let is_copied = code.storage == Storage::Volatile && !ty.is_small();
        let text = self.stored(code, ty)?;
        Ok(if is_copied { format!("{}({text})", self.types.spell(ty)) } else { text })
    }

    /// Evaluates it now, into a variable.
    pub(super) fn spill(&mut self, code: Code, name: &str) -> Result<Code> {
        if matches!(code.ty, Type::Known(_)) {
            return Ok(code);
        }
        let (ty, is_global, stale_from) = (code.ty.clone(), code.is_global, code.stale_from);
        let text = self.stored(code, &ty)?;
        Ok(Code { is_global, stale_from, ..self.declare(name, &ty, Some(&text)) })
    }

    /// The same value, in a form that may be evaluated again and again in this statement.
    pub(super) fn pin(&mut self, code: Code, name: &str) -> Result<Code> {
        if code.is_simple && code.storage != Storage::Volatile {
            return Ok(code);
        }
        let is_place = matches!(code.storage, Storage::Fixed | Storage::Steady);
        if !is_place
            || code.is_loose
            || code.ty.is_small()
            || !self.types.changes(&code.ty).is_empty()
        {
            return self.spill(code, name);
        }
        let text = self.watched_name(name, 1);
        self.line(format!("const {}& {text} = {};", self.types.spell(&code.ty), code.text));
        Ok(Code { text, level: Level::Atom, is_simple: true, is_item: true, parts: None, ..code })
    }

    /// Evaluates it for its effects and errors alone.
    pub(super) fn discard(&mut self, code: Code) {
        // Brackets are written only where the item is known to be there.
        let item = code.text.strip_suffix(']').and_then(|it| it.split_once('['));
        let is_item = item.is_some_and(|(row, at)| row.chars().chain(at.chars()).all(is_word));
        if !code.is_simple && !is_item && code.storage != Storage::Constant {
            let is_call = code.level == Level::Atom && code.text.ends_with(')');
            let starts_with_type = code.text.starts_with(&self.types.spell(&code.ty));
            let cast = if is_call && !starts_with_type { "" } else { "(void)" };
            self.line(format!("{cast}{};", code.within(Level::Unary)));
        }
    }

    /// Evaluates operands from left to right, whatever order C++ would choose.
    pub(super) fn in_order(
        &mut self,
        count: usize,
        mut evaluate: impl FnMut(&mut Self, usize) -> Result<Code>,
    ) -> Result<Vec<Code>> {
        let mut all = Vec::new();
        for index in 0..count {
            let before = self.frame.effects;
            let (lines, code) = self.aside(|this| evaluate(this, index));
            all.push((lines, code?, self.frame.effects > before));
        }
        let is_steady = |code: &Code| {
            code.storage == Storage::Constant || code.is_simple && code.storage != Storage::Volatile
        };
        let last_effect = all.iter().rposition(|(.., acts)| *acts).unwrap_or(0);
        let last_open = all.iter().rposition(|(lines, it, _)| !lines.is_empty() || !is_steady(it));
        // What is done with a container comes after every operand's changes to it.
        let has_changing =
            count > 1 && all.iter().any(|it| !self.types.deep_changes(&it.1.ty).is_empty());
        let mut codes = Vec::new();
        for (index, (lines, code, acts)) in all.into_iter().enumerate() {
            self.frame.lines.extend(lines);
            let must_wait =
                index < last_effect || acts && (has_changing || Some(index) < last_open);
            codes.push(if must_wait && !is_steady(&code) {
                self.spill(code, "first")?
            } else {
                code
            });
        }
        Ok(codes)
    }

    pub(super) fn operands(&mut self, arguments: &[Arg<'a>]) -> Result<Vec<Code>> {
        self.in_order(arguments.len(), |this, index| this.argument(&arguments[index]))
    }

    /// What is not `None`. If it is, the program stops.
    pub(super) fn unwrapped(&mut self, code: Code) -> Result<Code> {
        let Type::Optional(held) = &code.ty else { return Ok(code) };
        let value = self.element(&code, self.exact(&code).member("value()"), held)?;
        let storage = if code.is_new() { Storage::Volatile } else { code.storage };
        Ok(Code { storage, is_own: code.is_own, ..value })
    }

    pub(super) fn int(&mut self, code: Code) -> Result<Code> {
        let code = self.unwrapped(code)?;
        match code.ty {
            Type::Number => Ok(Code::new(code.member("integer()"), Type::Int)),
            _ if code.ty.is_int() => self.convert(code, &Type::Int),
            _ => Err(self.refusal(&format!("{} where an int is needed", code.ty.name()))),
        }
    }

    /// As a `string`, which must be ASCII if its characters are counted.
    pub(super) fn string(&mut self, code: Code, counts: bool) -> Result<Code> {
        let code = self.unwrapped(code)?;
        match code.ty {
            Type::Char => self.convert(code, &Type::Str),
            Type::Str | Type::Bytes => Ok(code),
            Type::Text if !counts => Ok(code),
            _ => Err(self.refusal(&format!("this use of {}", code.ty.name()))),
        }
    }

    /// The items of a tuple that has `count` of them, or the program stops.
    pub(super) fn parts(&mut self, code: Code, count: usize) -> Result<Vec<Code>> {
        let code = self.unwrapped(code)?;
        if let Some(parts) = code.parts.clone().filter(|parts| parts.len() == count) {
            return Ok(parts);
        }
        let is_fixed = matches!(&code.ty, Type::Tuple(items) if items.len() == count);
        let code = if is_fixed { code } else { self.sequence(&Arg::Code(code))? };
        let code = self.pin(code, "row")?;
        if !is_fixed {
            self.line(format!("unpack({}, {count});", code.text));
        }
        (0..count).map(|index| self.part(&code, index)).collect()
    }

    /// An item that is known to be there.
    pub(super) fn part(&self, tuple: &Code, index: usize) -> Result<Code> {
        let indexed = format!("{}[{index}]", tuple.within(Level::Atom));
        let (text, ty) = match &tuple.ty {
            Type::Tuple(items) if self.types.is_array(items) => (indexed, items[index].clone()),
            Type::Tuple(items) => (format!("get<{index}>({})", tuple.text), items[index].clone()),
            other => return self.indexed(tuple, indexed, &self.types.item(other)),
        };
        Ok(Code { is_simple: tuple.is_simple, ..self.element(tuple, text, &ty)? })
    }

    /// An item of a `vector`, which for a bool is only a stand-in.
    pub(super) fn indexed(&self, whole: &Code, text: String, ty: &Type) -> Result<Code> {
        Ok(Code { is_loose: *ty == Type::Bool, ..self.element(whole, text, ty)? })
    }

    pub(super) fn tuple(&mut self, parts: Vec<Code>) -> Result<Code> {
        let ty = match parts.is_empty() {
            true => Type::sequence(Type::Unknown),
            false => Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect()),
        };
        self.written_out(parts, &ty)
    }

    /// A tuple, a sequence or a list of this type.
    pub(super) fn written_out(&mut self, parts: Vec<Code>, ty: &Type) -> Result<Code> {
        let (mut texts, mut converted) = (Vec::new(), Vec::new());
        let is_tuple = matches!(ty, Type::Tuple(items) if !self.types.is_array(items));
        for (index, part) in parts.into_iter().enumerate() {
            let item = if let Type::Tuple(items) = ty {
                items[index].clone()
            } else {
                self.types.item(ty)
            };
            self.types.alias(&item);
            self.require_keepable(&part)?;
            let part = self.convert(part, &item)?;
            let is_plain_array = matches!(&item, Type::Tuple(all) if all.iter().all(Type::is_int));
            let text = self.stored(part.clone(), &item)?;
            let braces = text.strip_prefix(&self.types.spell(&item));
            let short = braces.filter(|it| is_plain_array && !is_tuple && it.starts_with("{{"));
            texts.push(short.filter(|it| closes_at_end(it)).unwrap_or(&text).to_owned());
            converted.push(part);
        }
        let (spelled, texts) = (self.types.spell_plain(ty), texts.join(", "));
        let text = match ty {
            _ if is_tuple || converted.is_empty() => format!("{spelled}({texts})"),
            Type::Tuple(_) => format!("{spelled}{{{{{texts}}}}}"),
            _ => format!("{spelled}{{{texts}}}"),
        };
        let is_constant = converted.iter().all(|part| part.storage == Storage::Constant)
            && self.types.deep_changes(ty).is_empty();
        let storage = if is_constant { Storage::Constant } else { Storage::Fresh };
        Ok(Code { storage, parts: Some(converted), ..Code::new(text, ty.clone()) })
    }

    /// The same Python value, in the C++ type of `to`.
    pub(super) fn convert(&mut self, code: Code, to: &Type) -> Result<Code> {
        use Type::*;
        let (from, to) = (self.types.canonical(&code.ty), &self.types.canonical(to));
        if from == *to || *to == Unknown {
            return Ok(code);
        }
        let spelled = self.types.spell(to);
        let made = |text: String| Code::new(text, to.clone());
        let loose =
            |code: Code| Code { ty: to.clone(), is_loose: true, parts: Option::None, ..code };
        Ok(match (&from, to) {
            (Move, Optional(_)) | (None, Optional(_)) => loose(code),
            (_, Move) => self.as_move(code)?,
            (_, Printed) if !matches!(from, Optional(_)) => {
                if self.types.deep_changes(&from).iter().any(|&place| place >= self.at.end) {
                    return Err(self.clash(Clash::Kinds(from.name(), "something else")));
                }
                let text = self.text_of(code, false)?;
                Code { ty: Printed, string: Option::None, ..text }
            }
            _ if self.types.spell(&from) == spelled && !spelled.contains("Move") => {
                Code { ty: to.clone(), parts: Option::None, ..code }
            }
            (Optional(_), Optional(held)) => {
                let code = self.exact(&code);
                let (code, result) =
                    (self.pin(code, "maybe")?, self.declare("maybe", to, Option::None));
                self.when(&Code::new(code.member("has_value"), Bool), |this| {
                    let value = this.unwrapped(code.clone())?;
                    let value = this.convert(value, held).and_then(|it| this.stored(it, to))?;
                    this.line(format!("{} = {value};", result.text));
                    Ok(())
                })?;
                result
            }
            (_, Optional(held)) => {
                let code = self.convert(code, held).map(|it| self.exact(&it))?;
                let storage =
                    if code.storage == Storage::Constant { code.storage } else { Storage::Fresh };
                let level = if self.types.is_shared(held) { Level::Atom } else { code.level };
                loose(Code { storage, level, ..made(self.stored(code, held)?) })
            }
            (Optional(_), _) => self.unwrapped(code).and_then(|it| self.convert(it, to))?,
            (Bool, Int | BoolOrInt) => loose(self.exact(&code)),
            (Float, Number) => made(format!("Number({})", code.text)),
            (_, Number) if from.is_int() => {
                let code = self.convert(code, &Int)?;
                made(format!("Number({})", self.exact(&code).text))
            }
            (Char, Str | Text) => match &code.string {
                Some(string) => Code { ty: to.clone(), ..Code::string(string) },
                Option::None => made(format!("string(1, {})", code.text)),
            },
            (Sequence(item), Sequence(_)) | (FrozenSet(item), FrozenSet(_))
                if **item == Unknown =>
            {
                self.discard(code);
                Code { storage: Storage::Constant, ..made(format!("{spelled}()")) }
            }
            (Tuple(_) | Sequence(_), Tuple(items)) => {
                let parts = self.parts(code, items.len())?;
                self.written_out(parts, to)?
            }
            (Tuple(items), Sequence(item)) => {
                let is_alike =
                    items.iter().all(|it| self.types.spell(it) == self.types.spell(item));
                if is_alike && code.parts.is_none() {
                    return Ok(made(format!("to_vector({})", code.text)));
                }
                let parts = self.parts(code, items.len())?;
                self.written_out(parts, to)?
            }
            (Sequence(_), Sequence(item)) => {
                let result = self.declare("items", to, Option::None);
                self.each(&Arg::Code(code), Option::None, &mut |this, own| {
                    let own = this.stored(own, item)?;
                    this.line(format!("{}.push_back({own});", result.text));
                    Ok(())
                })?;
                result
            }
            (FrozenSet(own), FrozenSet(item)) => {
                let (lines, name) = self.scoped(|this| {
                    let name = this.name("item");
                    let own =
                        Code { is_simple: true, ..this.loaded(name.clone(), own, Storage::Fixed)? };
                    let text = this.stored(own, item)?;
                    this.line(format!("return {text};"));
                    Ok(name)
                })?;
                let (own, item) = (self.types.spell(own), self.types.spell(item));
                let change = format!("[](const {own}& {name}) -> {item} {{ {} }}", lines.join(" "));
                made(format!("recast<{item}>({}, {change})", code.text))
            }
            _ => return Err(self.clash(Clash::Kinds(from.name(), to.name()))),
        })
    }

    /// Whether Python takes it for true, as something that C++ can test.
    pub(super) fn truth(&mut self, code: Code) -> Result<Code> {
        let test = |text: String, level| Code::new(text, Type::Bool).at(level);
        Ok(match &code.ty {
            _ if code.int.is_some() => Code::bool(code.int != Some(0)),
            Type::Bool => code,
            Type::Printed => return Err(self.refusal("a test of a value of mixed types")),
            Type::Int | Type::BoolOrInt | Type::Number if !code.is_loose => {
                Code { is_number_test: true, ..test(code.text, code.level) }
            }
            Type::Int | Type::BoolOrInt | Type::Float => {
                test(format!("{} != 0", code.within(Level::Sum)), Level::Comparison)
            }
            Type::Optional(_) => {
                let code = self.pin(self.exact(&code), "maybe")?;
                let has_value = test(code.member("has_value"), Level::Atom);
                self.short_circuit(true, has_value, |this| {
                    this.unwrapped(code).and_then(|it| this.truth(it))
                })?
            }
            Type::Tuple(_)
            | Type::Char
            | Type::Verdict
            | Type::Move
            | Type::Iterator(_)
            | Type::Known(_)
            | Type::None => {
                let truth = code.ty != Type::None;
                self.discard(code);
                Code::bool(truth)
            }
            _ => test(format!("!{}", self.exact(&code).member("empty()")), Level::Unary),
        })
    }

    /// A test as a C++ `bool`.
    pub(super) fn as_bool(&self, test: Code) -> Code {
        if test.is_number_test {
            Code::new(format!("bool({})", test.text), Type::Bool)
        } else {
            test
        }
    }

    /// `first and second`, or `first or second`, of two tests.
    pub(super) fn short_circuit(
        &mut self,
        is_and: bool,
        first: Code,
        second: impl FnOnce(&mut Self) -> Result<Code>,
    ) -> Result<Code> {
        if let Some(known) = first.int {
            return if (known != 0) == is_and { second(self) } else { Ok(first) };
        }
        let name = self.name("holds");
        let (mut lines, second) = self.scoped_value(second)?;
        if lines.is_empty() {
            self.frame.scopes.last_mut().expect("a function has a scope").pop();
            let (symbol, level) = if is_and { ("&&", Level::And) } else { ("||", Level::Or) };
            let side = |it: &Code| match it.level == level {
                true => it.text.clone(),
                false => bracketed(
                    &it.text,
                    if it.level == Level::Bits { Level::Choice } else { it.level },
                    Level::Comparison,
                ),
            };
            return Ok(Code::new(
                format!("{} {symbol} {}", side(&first), side(&second)),
                Type::Bool,
            )
            .at(level));
        }
        self.line(format!("bool {name} = {};", self.as_bool(first).text));
        lines.push(format!("{name} = {};", self.as_bool(second).text));
        let result =
            Code { is_simple: true, storage: Storage::Temporary, ..Code::new(name, Type::Bool) };
        self.branches(&if is_and { result.clone() } else { result.negated() }, lines, Vec::new());
        Ok(result)
    }
}
