//! Functions: one instance for each kind of arguments, translated where it is first called.

use std::rc::Rc;

use winnable_core::Result;
use winnable_rules::syntax::{Collection, Def, Passing, Stmt};

use super::builtin::Arguments;
use super::code::{Code, Level, Storage};
use super::frame::{Effects, Frame, Local, indented};
use super::iterate::Arg;
use super::names::Global;
use super::resolve::Meaning;
use super::scope::{Scope, address};
use super::types::{Slot, Type};
use super::{GLUE, Translator};
use crate::outline::claim;
use crate::template::{comment, words};

/// A program with more would be past its limit in size.
const MAX_INSTANCES: usize = 2000;

/// Whose values of the constants a function reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum World {
    /// The file's own.
    Main,
    /// Those of the present question.
    Rules,
}

#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub def: &'a Def,
    /// The instance that it is nested in.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Waiting,
    Open,
    /// Open, and called from inside.
    Recursive,
    Written,
}

pub(super) struct Instance<'a> {
    pub def: Option<&'a Def>,
    pub body: Vec<&'a Stmt>,
    pub scope: Rc<Scope<'a>>,
    pub parent: Option<usize>,
    pub world: World,
    pub yields: bool,
    /// Whether it is `moves`, as the solver calls it.
    pub is_moves: bool,
    pub captures: Vec<(usize, usize)>,
    pub effects: Effects,
    progress: Progress,
}

impl<'a> Instance<'a> {
    pub fn outside(body: Vec<&'a Stmt>, scope: Rc<Scope<'a>>, world: World) -> Self {
        Self {
            def: None,
            body,
            scope,
            parent: None,
            world,
            yields: false,
            is_moves: false,
            captures: Vec::new(),
            effects: Effects::default(),
            progress: Progress::Waiting,
        }
    }

    pub fn forget_text(&mut self) {
        self.progress = Progress::Waiting;
    }
}

pub(super) fn definition(signature: &str, body: Vec<String>) -> String {
    format!("\n{signature} {{\n{}}}\n", indented(body).map(|line| line + "\n").collect::<String>())
}

impl<'a> Translator<'a> {
    /// The lines of some code between the solver and the rules.
    pub(super) fn in_glue(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<String>> {
        self.instances[GLUE].world = if self.in_main { World::Main } else { World::Rules };
        let outer =
            std::mem::replace(&mut self.frame, Frame { instance: GLUE, ..Frame::default() });
        let lines = self.scoped(|this| {
            for taken in ["state", "value", "visit"] {
                this.name(taken);
            }
            write(this)
        });
        self.frame = outer;
        Ok(lines?.0)
    }

    pub(super) fn call_function(
        &mut self,
        callee: Callee<'a>,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        let world = self.instances[self.frame.instance].world;
        self.call_in(world, callee, arguments)
    }

    pub(super) fn call_in(
        &mut self,
        world: World,
        callee: Callee<'a>,
        arguments: &Arguments<'a>,
    ) -> Result<Code> {
        let values = self.bind_arguments(callee, arguments)?;
        let stale_from = values.iter().filter_map(|value| value.stale_from).min();
        let (instance, name, texts) = self.prepare_call(world, callee, values, false)?;
        self.effect(self.instances[instance].effects, true);
        let (text, ty) =
            (format!("{name}({})", texts.join(", ")), self.types.get(Slot::Result(instance)));
        if let Type::None | Type::Known(_) = ty {
            self.line(format!("{text};"));
            return Ok(Code::constant("None", ty));
        } else if ty == Type::Unknown && self.assumes_ints {
            self.grow(Slot::Result(instance), &Type::Int)?;
        }
        let stale_from = stale_from.filter(|_| matches!(ty, Type::Iterator(_)));
        Ok(Code { stale_from, ..self.loaded(text, &ty, Storage::Fresh)? })
    }

    /// Loops over what a generator yields.
    pub(super) fn each_yielded(
        &mut self,
        callee: Callee<'a>,
        arguments: &Arguments<'a>,
        name: &str,
        visit: super::iterate::Visit<'_, 'a>,
    ) -> Result<()> {
        let values = self.bind_arguments(callee, arguments)?;
        let end = self.frame.statements.last().map_or(0, |open| open.span.end);
        if values.iter().any(|value| value.stale_from.is_some_and(|from| from < end)) {
            return Err(self.stale_iterator());
        }
        let world = self.instances[self.frame.instance].world;
        let (instance, function, texts) = self.prepare_call(world, callee, values, false)?;
        let ty = self.settled(&self.types.get(Slot::Result(instance)))?;
        self.callback(|this| {
            this.effect(this.instances[instance].effects, true);
            let item = this.loop_item(name, &ty, Storage::Fixed);
            let parameter = format!("{} {}", this.parameter_type(&ty), item.name());
            visit(this, item)?;
            let texts: String = texts.iter().map(|text| format!("{text}, ")).collect();
            Ok(format!("{function}({texts}[&]({parameter})"))
        })
    }

    /// The value of each parameter.
    fn bind_arguments(
        &mut self,
        callee: Callee<'a>,
        arguments: &Arguments<'a>,
    ) -> Result<Vec<Code>> {
        let (name, parameters) = (&callee.def.name.text, &callee.def.parameters);
        let mistake = |this: &Self| {
            this.outline.error(this.at, format!("these arguments do not fit `{name}`"))
        };
        let plain = parameters.iter().take_while(|it| it.passing == Passing::Positional).count();
        let has_rest = parameters.iter().any(|it| it.passing == Passing::Rest);
        let (positional, rest) = arguments.positional.split_at(match has_rest {
            true => plain.min(arguments.positional.len()),
            false => arguments.positional.len(),
        });
        if has_rest && positional.iter().any(Arg::is_starred) {
            return Err(self.refusal("a `*` that fills named parameters and `*` too"));
        }
        let given = positional.len() + usize::from(has_rest);
        let mut values =
            self.in_order(given + arguments.keywords.len(), |this, index| match index {
                _ if index >= given => this.argument(&arguments.keywords[index - given].1),
                _ if index == positional.len() => this.display(Collection::Tuple, rest),
                _ => this.argument(&positional[index].unstarred()),
            })?;
        let mut slots: Vec<Option<Code>> = vec![None; parameters.len()];
        for ((keyword, _), value) in arguments.keywords.iter().zip(values.split_off(given)) {
            let index = parameters.iter().position(|it| it.name.text == *keyword);
            slots[index.ok_or_else(|| mistake(self))?] = Some(value);
        }
        if has_rest {
            slots[plain] = values.pop();
        }
        let open = slots[..plain].iter().take_while(|slot| slot.is_none()).count();
        let has_defaults = parameters[..open].iter().any(|it| it.default.is_some());
        let values = self.spread(positional, values, (!has_defaults).then_some(open))?;
        if values.len() > open {
            return Err(mistake(self));
        }
        slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = Some(value));
        let filled = slots.into_iter().zip(parameters).map(|(slot, parameter)| {
            let default = parameter.default.as_ref();
            match (slot, default, default.and_then(|it| it.as_name())) {
                (Some(value), ..) => Ok(value),
                (_, Some(default), Some(hidden)) => {
                    match self.meaning_from(callee.parent, hidden, default.span)? {
                        Meaning::Variable(instance, index) => self.variable(instance, index, 0),
                        _ => Err(self.pending()),
                    }
                }
                (_, Some(default), None) => self.expr(default),
                _ => Err(mistake(self)),
            }
        });
        filled.collect()
    }

    /// Replaces each starred argument by its items, so that there are `count` in all if that is known.
    pub(super) fn spread(
        &mut self,
        arguments: &[Arg<'a>],
        values: Vec<Code>,
        count: Option<usize>,
    ) -> Result<Vec<Code>> {
        let stars = arguments.iter().filter(|it| it.is_starred()).count();
        let mut all = Vec::new();
        for (argument, value) in arguments.iter().zip(values) {
            let length = match (&value.ty, count) {
                _ if !argument.is_starred() => {
                    all.push(value);
                    continue;
                }
                (Type::Tuple(items), _) => items.len(),
                (_, Some(count)) if stars == 1 && count >= arguments.len() => {
                    count + 1 - arguments.len()
                }
                _ => return Err(self.refusal("a `*` of unknown length here")),
            };
            all.extend(self.parts(value, length)?);
        }
        Ok(all)
    }

    /// Translates the function for these values, and returns its instance, name and arguments.
    pub(super) fn prepare_call(
        &mut self,
        world: World,
        callee: Callee<'a>,
        values: Vec<Code>,
        is_moves: bool,
    ) -> Result<(usize, String, Vec<String>)> {
        let instance = self.instance(world, callee, &values, is_moves)?;
        let mut texts = Vec::new();
        for (slot, value) in self.parameter_slots(instance).into_iter().zip(values) {
            let ty = self.grow(slot, &value.ty)?;
            texts.push(self.passed(value, &ty)?);
        }
        match self.instances[instance].progress {
            Progress::Waiting => self.write_function(instance),
            Progress::Open => {
                self.instances[instance].progress = Progress::Recursive;
                let prototype = self.signature(instance, None);
                self.functions.push(format!("\n{prototype};\n"));
            }
            Progress::Recursive | Progress::Written => {}
        }
        let captures = self.instances[instance].captures.clone();
        self.frame.reads.extend(&captures);
        let locals: Vec<_> =
            captures.into_iter().map(|(owner, index)| self.local(owner, index)).collect();
        for local in locals {
            texts.push(local?.name);
        }
        Ok((instance, self.function_name(instance), texts))
    }

    fn instance(
        &mut self,
        world: World,
        callee: Callee<'a>,
        values: &[Code],
        is_moves: bool,
    ) -> Result<usize> {
        let Callee { def, parent } = callee;
        let world = match parent {
            Some(parent) => self.instances[parent].world,
            None if self.outline.is_varying(&def.name.text) => world,
            None => World::Main,
        };
        let is_exact = self.outline.is_in_library(def.name.span);
        let fits = |index: &usize| {
            let it = &self.instances[*index];
            let takes = |(slot, value): (Slot, &Code)| match (self.types.get(slot), &value.ty) {
                (own, ty) if is_exact => own == self.types.canonical(ty),
                (own, ty) if own.is_number() && ty.is_number() => {
                    own == *ty || !(own.is_plain_number() && ty.is_plain_number())
                }
                (own, ty) => self.types.can_join(&own, ty),
            };
            it.def.is_some_and(|own| std::ptr::eq(own, def))
                && (it.parent, it.world, it.is_moves) == (parent, world, is_moves)
                && self.parameter_slots(*index).into_iter().zip(values).all(takes)
        };
        if let Some(index) = (0..self.instances.len()).find(fits) {
            return Ok(index);
        } else if self.instances.len() >= MAX_INSTANCES {
            return Err(self.refusal("a function that is called with ever new types"));
        }
        let scope =
            self.scopes.entry(address(def)).or_insert_with(|| Rc::new(Scope::of_function(def)));
        self.instances.push(Instance {
            def: Some(def),
            parent,
            yields: is_moves || def.is_generator(),
            is_moves,
            ..Instance::outside(def.body.iter().collect(), scope.clone(), world)
        });
        self.types.grew = true;
        Ok(self.instances.len() - 1)
    }

    fn parameter_slots(&self, instance: usize) -> Vec<Slot> {
        let Instance { def, scope, .. } = &self.instances[instance];
        let parameters = def.iter().flat_map(|def| &def.parameters);
        parameters.map(|it| Slot::Variable(instance, scope.at[&address(it)])).collect()
    }

    fn function_name(&mut self, instance: usize) -> String {
        let def = self.instances[instance].def.expect("only functions are called");
        self.names.global(Global::Function(instance), &def.name.text)
    }

    pub(super) fn parameter_type(&self, ty: &Type) -> String {
        let spelled = self.types.spell(ty);
        if ty.is_small() { spelled } else { format!("const {spelled}&") }
    }

    /// Its parameters: its own, and then the variables of outer functions.
    fn parameters(&self, instance: usize) -> Vec<(usize, usize)> {
        let own = self.parameter_slots(instance).into_iter().filter_map(|slot| match slot {
            Slot::Variable(instance, index) => Some((instance, index)),
            _ => None,
        });
        own.chain(self.instances[instance].captures.iter().copied()).collect()
    }

    /// With the name of each parameter and of `yield`, or else as a prototype.
    fn signature(&mut self, instance: usize, names: Option<&[String]>) -> String {
        let (name, result) = (self.function_name(instance), self.types.get(Slot::Result(instance)));
        let Instance { yields, is_moves, .. } = self.instances[instance];
        let spell = |(owner, index): (usize, usize)| {
            let ty = self.types.get(Slot::Variable(owner, index));
            let variable = &self.instances[owner].scope.variables[index];
            let is_changed = !self.types.changes(&ty).is_empty() && !self.types.is_shared(&ty);
            match () {
                _ if owner != instance => self.types.spell(&ty) + "&",
                _ if variable.definitions > 1 || variable.is_captured || is_changed => {
                    self.types.spell(&ty)
                }
                _ => self.parameter_type(&ty),
            }
        };
        let mut types: Vec<_> = self.parameters(instance).into_iter().map(spell).collect();
        let (head, visitor) = match result {
            _ if is_moves => ("template <class Visit> bool".into(), Some("Visit&".into())),
            _ if yields => (
                "bool".into(),
                Some(format!("const function<bool({})>&", self.parameter_type(&result))),
            ),
            Type::None | Type::Unknown | Type::Known(_) => ("void".into(), None),
            _ => (self.types.spell(&result), None),
        };
        types.extend(visitor);
        for (ty, name) in types.iter_mut().zip(names.unwrap_or(&[])).filter(|it| !it.1.is_empty()) {
            *ty += &format!(" {name}");
        }
        format!("{head} {name}({})", types.join(", "))
    }

    fn write_function(&mut self, instance: usize) {
        self.instances[instance].progress = Progress::Open;
        let def = self.instances[instance].def.expect("only functions are called");
        let outer = std::mem::replace(&mut self.frame, Frame { instance, ..Frame::default() });
        let (at, site) = self.enter(def.name.span, address(def));
        let written = self.scoped(|this| this.function_body(def));
        if let Some((body, mut names)) = self.noting(written) {
            let is_used =
                |name: &String| body.iter().flat_map(|line| words(line)).any(|it| it == name);
            names.iter_mut().filter(|name| !is_used(name)).for_each(String::clear);
            let mut text = definition(&self.signature(instance, Some(&names)), body);
            text.insert_str(1, &self.comment_of(def));
            if self.instances[instance].def.is_some_and(|def| def.cached) {
                let reset = self.instances[instance].world == World::Rules;
                text = self.cache_declaration(instance, reset) + &text;
            }
            self.functions.push(text);
        }
        (self.frame, self.at, self.site) = (outer, at, site);
        self.instances[instance].progress = Progress::Written;
    }

    fn comment_of(&self, def: &Def) -> String {
        let shortcut = self.outline.shortcuts.iter().find(|it| it.0.value == def.name.text);
        let line = self.outline.source.text()[..def.name.span.start as usize]
            .rfind('\n')
            .map_or(0, |it| it + 1);
        let span = winnable_rules::ir::Span { start: line as u32, ..def.name.span };
        let mut lines = self.outline.comments_above(span);
        let head = self.outline.text(span).len() + line;
        let colon = self.outline.source.text()[head..].lines().next().and_then(|it| it.find("):"));
        lines.extend(colon.and_then(|it| self.outline.comment_after((head + it) as u32)));
        match shortcut {
            Some((shortcut, _)) => comment("//", &claim(shortcut)),
            None if self.outline.is_in_library(span) => String::new(),
            None => comment("//", &lines.join("\n")),
        }
    }

    /// Returns the names of the parameters.
    fn function_body(&mut self, def: &'a Def) -> Result<Vec<String>> {
        let instance = self.frame.instance;
        let mut names = Vec::new();
        for (owner, index) in self.parameters(instance) {
            let name = self.name(&self.instances[owner].scope.variables[index].name.clone());
            self.frame
                .locals
                .insert((owner, index), Local { name: name.clone(), ..Local::default() });
            names.push(name);
        }
        if def.cached {
            let looked_up = self.look_up_cache(def);
            self.noting(looked_up);
        }
        let falls_through = self.block(&def.body) && self.instances[instance].scope.falls_through;
        if self.instances[instance].yields {
            self.frame.lines.extend(falls_through.then(|| "return false;".into()));
            names.push("yield".into());
        } else if falls_through && self.grow(Slot::Result(instance), &Type::None)? != Type::None {
            self.return_value(Code::none())?;
        }
        Ok(names)
    }

    fn cache_name(&mut self, instance: usize) -> String {
        let wanted = format!("{}_cache", self.function_name(instance));
        self.names.global(Global::Extra("cache", instance), &wanted)
    }

    fn cache_declaration(&mut self, instance: usize, depends_on_constants: bool) -> String {
        let slots = [Slot::Temporary((instance, 0, 0)), Slot::Result(instance)];
        let [key, value] = slots.map(|slot| self.types.spell(&self.types.get(slot)));
        let (spelled, name) = (format!("HashTable<{key}, {value}>"), self.cache_name(instance));
        self.cache_resets.extend(depends_on_constants.then(|| format!("{name} = {spelled}();")));
        format!("\n{spelled} {name};")
    }

    fn look_up_cache(&mut self, def: &'a Def) -> Result<()> {
        let instance = self.frame.instance;
        let own = self.parameters(instance).into_iter().take(def.parameters.len());
        let mut parts =
            own.map(|(owner, index)| self.variable(owner, index, 0)).collect::<Result<Vec<_>>>()?;
        let key = if parts.len() == 1 { parts.remove(0) } else { self.tuple(parts)? };
        self.require_hashable(&key.ty)?;
        self.grow(Slot::Temporary((instance, 0, 0)), &key.ty)?;
        let (key, cache) = (self.spill(key, "key")?, self.cache_name(instance));
        let (number, result) = (self.name("number"), self.types.get(Slot::Result(instance)));
        self.types.alias(&result);
        let value = if self.returned_type().is_some() {
            format!(" {cache}.entries[{number} - 1].second")
        } else {
            String::new()
        };
        self.line(format!("if (size_t {number} = {cache}.number_of({})) return{value};", key.text));
        self.frame.cached = Some((cache, key.text));
        Ok(())
    }

    pub(super) fn return_value(&mut self, mut value: Code) -> Result<()> {
        let ty = self.grow(Slot::Result(self.frame.instance), &value.ty)?;
        if value.is_own {
            value.storage = Storage::Temporary;
        }
        if let Some((cache, key)) = self.frame.cached.clone() {
            let text = self.stored(value, &ty)?;
            value = self.declare("answer", &ty, Some(&text));
            self.line(format!("{cache}.put({key}, {});", value.name()));
        }
        if self.returned_type().is_none() {
            self.give_back(None);
            return Ok(());
        }
        let text = self.stored(value, &ty)?;
        self.give_back(Some(text));
        Ok(())
    }

    pub(super) fn yield_value(&mut self, value: Code) -> Result<()> {
        let instance = self.frame.instance;
        let text = if self.instances[instance].is_moves {
            self.as_move(value)?.text
        } else {
            let ty = self.grow(Slot::Result(instance), &value.ty)?;
            self.types.alias(&ty);
            self.passed(value, &ty)?
        };
        self.when(&Code::new(format!("yield({text})"), Type::Bool).at(Level::Atom), |this| {
            this.give_back(Some("true".into()));
            Ok(())
        })
    }
}
