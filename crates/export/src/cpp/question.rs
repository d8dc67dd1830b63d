//! Positions and moves, the questions of `main`, and the constants that they pass.

use winnable_core::Result;
use winnable_rules::syntax::{Expr, Node};

use super::builtin::Arguments;
use super::code::{Code, Level, Storage};
use super::frame::{Declared, Effects};
use super::function::World;
use super::iterate::Arg;
use super::names::Global;
use super::types::{Kind, Slot, Type};
use super::{PENDING, Translator};
use crate::outline::names::free_names;

impl<'a> Translator<'a> {
    pub(super) fn position_type(&self) -> Type {
        let mut fields: Vec<_> = (0..self.outline.rules.fields.len())
            .map(|it| self.types.get(Slot::Field(it)))
            .collect();
        if fields.len() == 1 { fields.remove(0) } else { Type::Tuple(fields) }
    }

    /// Whether a move has more to it than the position that it leads to.
    pub(super) fn moves_are_rich(&self) -> bool {
        ["splits", "scoring", "repeats", "labels"]
            .iter()
            .any(|it| self.outline.needs(it) == Some(true))
    }

    fn position_of(&mut self, mut fields: Vec<Code>) -> Result<Code> {
        for (index, field) in fields.iter().enumerate() {
            let ty = self.grow(Slot::Field(index), &field.ty)?;
            self.require_hashable(&ty)?;
        }
        let ty = self.position_type();
        if fields.len() == 1 {
            return self.convert(fields.remove(0), &ty);
        }
        let position = self.written_out(fields, &ty)?;
        Ok(Code { text: position.text.replacen(&self.types.spell(&ty), "Position", 1), ..position })
    }

    fn as_position(&mut self, value: Code) -> Result<Code> {
        let (count, ty) = (self.outline.rules.fields.len(), self.position_type());
        if count == 1 {
            return self.position_of(vec![value]);
        } else if value.parts.is_none() && self.types.canonical(&value.ty) == ty {
            return Ok(value);
        }
        let value = self.unwrapped(value)?;
        if !value.ty.is_tuple() {
            return Err(self.outline.error(
                self.at,
                format!("a position is a tuple of {count} fields, but this is {}", value.ty.name()),
            ));
        }
        self.parts(value, count).and_then(|fields| self.position_of(fields))
    }

    pub(super) fn as_move(&mut self, value: Code) -> Result<Code> {
        let value =
            if self.types.item(&value.ty) == Type::Move { self.unwrapped(value)? } else { value };
        if value.ty == Type::Move {
            return Ok(value);
        }
        self.types.grew |= !std::mem::replace(&mut self.has_plain_moves, true);
        let position = self.as_position(value)?;
        let position = if self.types.get(Slot::Field(0)) == Type::Int {
            position
        } else {
            self.exact(&position)
        };
        Ok(match self.moves_are_rich() {
            true => Code::new(format!("Move({})", position.text), Type::Move),
            false => Code {
                is_loose: position.is_loose,
                ..Code::new(position.text, Type::Move).at(position.level)
            },
        })
    }

    /// A call of `split`, `gain`, `again` or `named`.
    pub(super) fn wrapped_move(&mut self, name: &str, arguments: &Arguments<'a>) -> Result<Code> {
        let given = &arguments.positional[..];
        let text = match (name, given) {
            _ if !arguments.keywords.is_empty() => return Err(self.refusal("a keyword here")),
            ("split", [a, b]) if !a.is_starred() && !b.is_starred() => {
                let [a, b] = self.pair(given)?;
                format!("split({}, {})", self.as_position(a)?.text, self.as_position(b)?.text)
            }
            ("split", _) => {
                let may_have_one = given.len() == 1 || given.iter().any(Arg::is_starred);
                self.types.grew |=
                    may_have_one && !std::mem::replace(&mut self.has_plain_moves, true);
                let parts = self.watched_name("parts", 1);
                self.line(format!("vector<Position> {parts};"));
                self.each_argument(given, &mut |this, part| {
                    let part = this.as_position(part)?;
                    this.line(format!("{parts}.push_back({});", part.text));
                    Ok(())
                })?;
                format!("split({parts})")
            }
            ("again", [to]) => {
                format!("again({})", self.argument(to).and_then(|it| self.as_move(it))?.text)
            }
            ("gain", [_, _]) => {
                let [points, to] = self.pair(given)?;
                format!("gain({}, {})", self.points(points)?.text, self.as_move(to)?.text)
            }
            ("named", [_, to]) if self.outline.needs("labels") != Some(true) => {
                return self.argument(to).and_then(|it| self.as_move(it));
            }
            ("named", [_, _]) => {
                let [label, to] = self.pair(given)?;
                let ty = self.grow(Slot::Label, &label.ty)?;
                self.require_hashable(&ty)?;
                let label = self.convert(label, &ty).map(|it| self.exact(&it))?;
                format!("named({}, {})", label.text, self.as_move(to)?.text)
            }
            _ => return Err(self.refusal(&format!("this call of `{name}`"))),
        };
        Ok(Code::new(text, Type::Move))
    }

    pub(super) fn points(&mut self, points: Code) -> Result<Code> {
        let points = self.unwrapped(points)?;
        if !matches!(points.ty, Type::Float | Type::Number) {
            return self.int(points);
        }
        Ok(Code::new(
            format!("points_of({})", self.convert(points, &Type::Number)?.text),
            Type::Int,
        ))
    }

    /// What `winning_moves` lists. A move that may have one part or several can only be counted.
    pub(super) fn shown_type(&self) -> Type {
        match () {
            _ if self.outline.game.labels => self.types.get(Slot::Label),
            _ if !self.outline.game.splits => self.position_type(),
            _ if self.has_plain_moves => Type::Move,
            _ => Type::sequence(self.position_type()),
        }
    }

    /// A call of `wins` or the like.
    pub(super) fn ask(&mut self, name: &str, arguments: &Arguments<'a>) -> Result<Code> {
        let in_shortcut = self.outline.is_appended(self.at);
        if !self.in_main && !in_shortcut {
            return Err(self
                .outline
                .error(self.at, format!("only `main` and what it calls may use `{name}`")));
        }
        let inputs =
            if in_shortcut { &self.outline.rules.fields[..] } else { self.outline.inputs() };
        let (count, before) = (arguments.positional.len(), self.frame.effects);
        let is_constant = |name: &str| name != "turn" && !inputs.iter().any(|it| it == name);
        let keywords: Vec<_> = arguments.keywords.iter().filter(|it| !is_constant(it.0)).collect();
        let mut values = self.in_order(count + keywords.len(), |this, index| {
            let argument = if index < count {
                arguments.positional[index].unstarred()
            } else {
                keywords[index - count].1.clone()
            };
            if this.is_lazy_argument(&argument) {
                this.sequence(&argument)
            } else {
                this.argument(&argument)
            }
        })?;
        let sets_constants = !in_shortcut && !self.outline.given.is_empty();
        let is_plain = |it: &(&str, Arg)| matches!(it.1, Arg::Expr(expr) if expr.is_literal() || expr.as_name().is_some());
        if sets_constants
            && (self.frame.effects > before || !arguments.keywords.iter().all(is_plain))
        {
            values = values.into_iter().map(|it| self.pin(it, "field")).collect::<Result<_>>()?;
        }
        if sets_constants {
            self.set_constants(arguments)?;
        }
        let mut named: Vec<_> =
            keywords.iter().map(|it| it.0).zip(values.split_off(count)).collect();
        let turn = named.iter().position(|it| it.0 == "turn").map(|index| named.remove(index).1);
        let mut values =
            self.spread(&arguments.positional, values, inputs.len().checked_sub(named.len()))?;
        for input in inputs.iter().skip(values.len()) {
            values.extend(named.iter().find(|it| it.0 == input).map(|it| it.1.clone()));
        }
        if values.len() != inputs.len() {
            return Err(self.outline.error(
                self.at,
                format!("`{name}` needs a value for each of: {}", inputs.join(", ")),
            ));
        }
        let frozen = |(index, value)| self.reshaped(value, &Type::Unknown, index);
        let values = values.into_iter().enumerate().map(frozen).collect::<Result<Vec<_>>>()?;
        let position = if in_shortcut || self.outline.rules.inputs.is_none() {
            self.position_of(values)?
        } else {
            let start = self.entry("start")?;
            let opening = self.call_in(World::Rules, start, &Arguments::of(values))?;
            if self.outline.game.starts_split {
                return self.ask_of_sum(name, opening);
            }
            self.as_position(opening)?
        };
        let turn = turn.map(|it| self.int(it)).transpose()?.unwrap_or(Code::int(0));
        let state = match (self.outline.game.sided, turn.int) {
            (true, Some(0 | 1)) => format!("State({}, {})", self.exact(&position).text, turn.text),
            (true, _) => {
                format!("State({}, checked_turn({}))", self.exact(&position).text, turn.text)
            }
            (false, _) => {
                self.discard(turn);
                if position.ty == Type::Int { position.text } else { self.exact(&position).text }
            }
        };
        let text = format!("{name}({state})");
        Ok(match name {
            "score" if self.outline.needs("endless") == Some(true) => Code::new(text, Type::Number),
            "grundy" | "score" => Code::new(text, Type::Int),
            "winning_moves" => {
                self.container_of(Kind::List, Code::new(text, Type::sequence(self.shown_type())))?
            }
            _ => Code::new(text, Type::Bool),
        })
    }

    fn ask_of_sum(&mut self, name: &str, opening: Code) -> Result<Code> {
        let total = format!("grundy_of_sum({})", self.as_move(opening)?.text);
        let test = |comparison| {
            Ok(Code::new(format!("{total} {comparison} 0"), Type::Bool).at(Level::Comparison))
        };
        match name {
            "grundy" => Ok(Code::new(total, Type::Int)),
            "wins" => test("!="),
            "loses" => test("=="),
            "draws" => test("<"),
            _ => Err(self.refusal(&format!("`{name}` of a `start` that returns a `split`"))),
        }
    }

    fn set_constants(&mut self, arguments: &Arguments<'a>) -> Result<()> {
        let given = &self.outline.given;
        let passed: Vec<_> =
            arguments.keywords.iter().filter(|it| given.iter().any(|own| own.0 == it.0)).collect();
        let (before, first_read) = (self.frame.effects, self.frame.reads.len());
        let (lines, is_large) = self.scoped(|this| {
            let values = this.in_order(passed.len(), |this, index| {
                let argument = &passed[index].1;
                if this.is_lazy_argument(argument) {
                    this.sequence(argument)
                } else {
                    this.argument(argument)
                }
            })?;
            let (mut texts, mut is_large) = (Vec::new(), false);
            for (index, (name, is_always)) in given.iter().enumerate() {
                let value =
                    match passed.iter().position(|it| it.0 == name).map(|it| values[it].clone()) {
                        Some(value)
                            if !is_always && matches!(value.ty, Type::None | Type::Optional(_)) =>
                        {
                            return Err(
                                this.refusal("`None` for a constant that some questions leave out")
                            );
                        }
                        Some(value) => this.reshaped(value, &Type::Unknown, 100 + index)?,
                        None => Code::none(),
                    };
                let ty = this.grow(Slot::Given(index), &value.ty)?;
                this.require_comparable(&ty, false)?;
                is_large |= !value.ty.is_small();
                texts.push(this.stored(value, &ty)?);
            }
            this.line(format!("set_constants({});", texts.join(", ")));
            Ok(is_large)
        })?;
        let is_bound = |(_, argument): &&(&str, Arg)| match argument {
            Arg::Expr(expr) => free_names(Node::Expr(expr))
                .iter()
                .any(|name| self.frame.bindings.iter().any(|it| it.0 == name)),
            Arg::Code(_) => true,
        };
        let is_pure = self.frame.effects == before && !passed.iter().any(is_bound);
        self.effect(Effects { sets_constants: true, ..Effects::default() }, true);
        let steady = self.steady_throughout(first_read).filter(|_| is_large && is_pure);
        if let Some((_, Arg::Expr(value))) = passed.first() {
            let within = steady.map(|statement| self.frame.statements[statement].span);
            self.steady.entry(value.span).or_insert(within).take_if(|it| Some(*it) != within);
        }
        match steady {
            Some(statement) => self.once_in(statement, lines),
            None if lines.len() == 1 => self.frame.lines.extend(lines),
            None => self.braces("", lines),
        }
        Ok(())
    }

    /// The outermost open statement with a loop around here, in which no variable read since then changes.
    fn steady_throughout(&self, first_read: usize) -> Option<usize> {
        self.frame.statements.iter().position(|open| {
            let elsewhere = if open.calls { open.span.start } else { u32::MAX };
            let mut changes = self.frame.reads[first_read..]
                .iter()
                .flat_map(|it| self.changes_of(*it, elsewhere));
            open.depth < self.frame.nest.len()
                && !changes.any(|it| (open.span.start..open.span.end).contains(&it))
        })
    }

    /// Large constants are compared once in a loop, unless another question sets others.
    fn once_in(&mut self, statement: usize, mut lines: Vec<String>) {
        let scopes = &self.frame.scopes;
        let name = self
            .names
            .local("version_set", |name| scopes.iter().flatten().any(|it| it.name == name));
        self.frame.scopes[0]
            .insert(0, Declared { name: name.clone(), reusable: None, mentions: 0 });
        self.frame.statements[statement].ahead.push(format!("Int {name} = -1;"));
        lines.last_mut().expect("the call is there").insert_str(0, &format!("{name} = "));
        self.braces(&format!("if ({name} != constants_version)"), lines);
    }

    pub(super) fn given_name(&mut self, index: usize) -> String {
        self.names.global(
            Global::Extra("given", index),
            &format!("given_{}", self.outline.given[index].0),
        )
    }

    /// Assigns a question's value to a constant, in place of the file's own.
    pub(super) fn replace_constant(&mut self, target: &'a Expr, own: Arg<'a>) -> Result<()> {
        let name = target.as_name().expect("a constant has a name");
        let index = self.outline.given.iter().position(|it| it.0 == name).expect("it is given");
        let functions = self.functions.len();
        let like = match self.scoped(|this| this.argument(&own)) {
            Err(error) if error.message() == PENDING && functions == self.functions.len() => {
                return Err(error);
            }
            like => like.map(|it| it.1.ty).unwrap_or_default(),
        };
        let text = self.given_name(index);
        let given = Code {
            is_simple: true,
            ..self.loaded(text, &self.types.get(Slot::Given(index)), Storage::Steady)?
        };
        let value = if self.outline.given[index].1 {
            self.reshaped(given, &like, 0)?
        } else if let Type::Optional(_) = given.ty {
            let test = Code::new(given.member("has_value"), Type::Bool);
            let then = &mut |this: &mut Self| {
                this.unwrapped(given.clone()).and_then(|it| this.reshaped(it, &like, 0))
            };
            self.choice(test, then, &mut |this| this.argument(&own))?
        } else {
            return Err(self.pending());
        };
        self.assign_name(name, target, value)
    }

    /// A copy with the containers that `like` has, and elsewhere with tuples for lists.
    fn reshaped(&mut self, value: Code, like: &Type, which: usize) -> Result<Code> {
        let outer = self.site;
        self.site = outer.wrapping_mul(1_000_003).wrapping_add(which + 1);
        let copy = self.reshaped_here(value, like);
        self.site = outer;
        copy
    }

    fn reshaped_here(&mut self, value: Code, like: &Type) -> Result<Code> {
        let inner = if like.is_dict() { self.types.entry(like).1 } else { self.types.item(like) };
        let is_row = value.ty.is_tuple() || value.ty == Type::Range;
        let wants_other = self.types.has_containers(like) || like.is_set() || inner.is_set();
        match (&value.ty, like) {
            (ty, _)
                if !self.types.has_containers(ty)
                    && *ty != Type::Range
                    && !(is_row && wants_other) =>
            {
                Ok(value)
            }
            (Type::Optional(_), _) => Err(self.refusal("a list that may be `None` here")),
            (Type::Container(kind, _), _) if kind.is_dict() => {
                let (copy, dict) = (self.new_container(*kind), self.pin(value.clone(), "entries")?);
                self.each(&Arg::Code(dict.clone()), None, &mut |this, key| {
                    let entry = this.loaded(
                        dict.member(&format!("at({})", key.text)),
                        &this.types.entry(&dict.ty).1,
                        Storage::Steady,
                    )?;
                    this.reshaped(entry, &inner, 0).and_then(|it| this.put(&copy, key, it))
                })?;
                Ok(copy)
            }
            (ty, _) if ty.is_set() => {
                let set =
                    self.viewed(value.clone(), Type::FrozenSet(Box::new(self.types.item(ty))));
                if let Type::Container(Kind::Set, _) = like {
                    self.container_of(Kind::Set, set)
                } else {
                    Ok(set)
                }
            }
            (Type::Tuple(items), _) if !like.is_list() && !like.is_set() => {
                let parts = self.parts(value.clone(), items.len())?.into_iter().enumerate();
                let parts = parts
                    .map(|(index, it)| self.reshaped(it, &inner, index))
                    .collect::<Result<_>>()?;
                self.tuple(parts)
            }
            _ => {
                let mut items = self.sequence(&Arg::Code(value))?;
                let item = self.types.item(&items.ty);
                if self.types.has_containers(&item)
                    || item.is_tuple() && (self.types.has_containers(&inner) || inner.is_set())
                {
                    items = self.gather(|this, add| {
                        this.each(&Arg::Code(items), None, &mut |this, it| {
                            this.reshaped(it, &inner, 0).and_then(|it| add(this, it))
                        })
                    })?;
                }
                match like {
                    Type::Container(Kind::List, _) => self.container_of(Kind::List, items),
                    Type::Container(Kind::Set, _) => {
                        self.filled(Kind::Set, Some(&Arg::Code(items)))
                    }
                    Type::FrozenSet(_) => Ok(Code::new(
                        format!("set_of({})", items.text),
                        Type::FrozenSet(Box::new(self.types.item(&items.ty))),
                    )),
                    _ => Ok(items),
                }
            }
        }
    }
}
