//! Fits the solver's text to one game.

use std::collections::BTreeSet;

use winnable_core::Result;

use super::builtin::Arguments;
use super::code::{Code, Storage};
use super::frame::{declaration, indented};
use super::function::{World, definition};
use super::names::Global;
use super::types::{Slot, Type};
use super::{SOLVER, Translator, names_in};
use crate::Shortcut;
use crate::template::{fill, section};

/// A box of more dimensions is seldom full enough for an array.
const MAX_DENSE_WIDTH: usize = 8;

/// The text for some of the solver's `$name`s.
pub(super) type Glue = Vec<(&'static str, String)>;

type Writer<'a> = fn(&mut Translator<'a>) -> Result<()>;

impl<'a> Translator<'a> {
    /// Translates the rules, and returns the code by which the solver calls them.
    pub(super) fn glue(&mut self) -> Glue {
        let parts: [(&str, &str, Writer<'a>); 6] = [
            ("misere", "misere", Self::misere),
            ("endless", "endless_matters", Self::endless),
            ("ended", "ends", Self::ended),
            ("moves", "expands", Self::moves),
            ("known_grundy", "knows_grundy", Self::known_grundy),
            ("known_outcome", "knows_outcome", Self::known_outcome),
        ];
        let (mut glue, mut title) = (Glue::new(), Some(section("//", "The formula")));
        for (name, _, write) in
            parts.into_iter().filter(|it| self.outline.needs(it.1) == Some(true))
        {
            self.functions.extend(title.take_if(|_| name.starts_with("known_")));
            let lines = self.in_glue(write);
            glue.push((
                name,
                indented(self.noting(lines).unwrap_or_default()).collect::<Vec<_>>().join("\n"),
            ));
        }
        glue
    }

    fn setting(&mut self, name: &str) -> Result<Code> {
        match self.global(name)? {
            super::resolve::Meaning::Variable(instance, index) => self.variable(instance, index, 0),
            _ => Err(self.refusal(&format!("this `{name}`"))),
        }
    }

    fn misere(&mut self) -> Result<()> {
        let test = self.setting("MISERE").and_then(|it| self.truth(it))?;
        self.line(format!("return {};", self.as_bool(test).text));
        Ok(())
    }

    fn endless(&mut self) -> Result<()> {
        let verdict = self.setting("ENDLESS").and_then(|it| self.convert(it, &Type::Verdict))?;
        self.line(format!("return {};", verdict.text));
        Ok(())
    }

    fn position(&self) -> Result<Code> {
        let text = if self.outline.game.sided { "get<0>(state)" } else { "state" };
        Ok(Code {
            is_simple: true,
            ..self.loaded(text.into(), &self.position_type(), Storage::Fixed)?
        })
    }

    /// The arguments of a function of the position in `state`.
    fn fields_for(&mut self, function: &str) -> Result<Vec<Code>> {
        let def = self.outline.def(function);
        self.at = def.map_or(self.at, |def| def.name.span);
        let (position, count) = (self.position()?, self.outline.rules.fields.len());
        let mut fields = if count == 1 { vec![position] } else { self.parts(position, count)? };
        if self.outline.takes_turn(function) {
            let turn = Code { is_simple: true, ..Code::new("get<1>(state)", Type::Int) };
            fields.insert(0, if self.outline.game.sided { turn } else { Code::int(0) });
        }
        Ok(fields)
    }

    fn of_position(&mut self, function: &str) -> Result<Code> {
        let (fields, callee) = (self.fields_for(function)?, self.entry(function)?);
        self.call_in(World::Rules, callee, &Arguments::of(fields))
    }

    fn moves(&mut self) -> Result<()> {
        let (fields, callee) = (self.fields_for("moves")?, self.entry("moves")?);
        let (_, name, texts) = self.prepare_call(World::Rules, callee, fields, true)?;
        self.line(format!("return {name}({}, visit);", texts.join(", ")));
        Ok(())
    }

    fn for_mover(&mut self, verdict: Code) -> Result<String> {
        let verdict = self.convert(verdict, &Type::Verdict)?.text;
        Ok(if self.outline.game.sided { format!("for_mover({verdict}, state)") } else { verdict })
    }

    fn ended(&mut self) -> Result<()> {
        let mut result = self.of_position("result")?;
        if result.ty == Type::None {
            self.line("return value = 0, false;");
            return Ok(());
        } else if let Type::Optional(_) = result.ty {
            result = self.spill(result, "verdict")?;
            self.line(format!("if (!{}) return false;", result.member("has_value")));
        }
        let value = match self.outline.game.scoring {
            true => self.points(result).map(|it| self.exact(&it).member("v"))?,
            false => self.for_mover(result)?,
        };
        self.frame.lines.extend([format!("value = {value};"), "return true;".into()]);
        Ok(())
    }

    /// Returns whether some position may be left.
    fn try_shortcuts(
        &mut self,
        shortcuts: &[Shortcut],
        value: fn(&mut Self, Code) -> Result<String>,
    ) -> Result<bool> {
        for shortcut in shortcuts {
            let answer = |this: &mut Self| {
                let value = this.of_position(&shortcut.value).and_then(|it| value(this, it));
                let value = this.noting(value).unwrap_or_default();
                this.line(format!("return value = {value}, true;"));
                Ok(())
            };
            let Some(covers) = &shortcut.covers else { return answer(self).map(|()| false) };
            let test = self.of_position(covers).and_then(|it| self.truth(it))?;
            self.when(&test, answer)?;
        }
        Ok(true)
    }

    fn known_grundy(&mut self) -> Result<()> {
        let value = |this: &mut Self, value| this.int(value).map(|it| this.exact(&it).member("v"));
        let is_partial = self.try_shortcuts(&self.outline.knowledge.grundy, value)?;
        self.frame.lines.extend(is_partial.then(|| "return false;".into()));
        Ok(())
    }

    fn known_outcome(&mut self) -> Result<()> {
        let value = |this: &mut Self, value: Code| match this.unwrapped(value)? {
            verdict @ Code { ty: Type::Verdict, .. } => this.for_mover(verdict),
            wins => Ok(format!("{} ? WIN : LOSS", this.truth(wins)?.text)),
        };
        if self.try_shortcuts(&self.outline.knowledge.outcome, value)? {
            self.line(match self.outline.knowledge.grundy.is_empty() {
                true => "return false;",
                false => "return known_grundy(state, value) && (value = value ? WIN : LOSS, true);",
            });
        }
        Ok(())
    }

    /// The ints of a position, if it has nothing else and always as many.
    fn coordinates(&self, value: Code, all: &mut Vec<String>) -> Option<()> {
        match &value.ty {
            Type::Tuple(items) => (0..items.len())
                .try_for_each(|it| self.coordinates(self.part(&value, it).ok()?, all)),
            ty => ty.is_int().then(|| all.push(value.text)),
        }
    }

    fn position_from_point(&self, ty: &Type, next: &mut std::ops::RangeFrom<usize>) -> String {
        let Type::Tuple(items) = ty else {
            let test = if *ty == Type::Bool { " != 0" } else { "" };
            return format!("point[{}]{test}", next.next().expect("it has no end"));
        };
        let parts: Vec<_> = items.iter().map(|it| self.position_from_point(it, next)).collect();
        let (open, close) = if self.types.is_array(items) { ("{{", "}}") } else { ("(", ")") };
        format!("{}{open}{}{close}", self.types.spell(ty), parts.join(", "))
    }

    fn keeps_tables(&self) -> bool {
        let count = self.outline.given.len();
        count > 0 && (0..count).all(|index| self.types.get(Slot::Given(index)).is_int())
    }

    /// The types that the rules need, and the solver. `code` has the rules, and then `main`.
    pub(super) fn solver(&mut self, glue: &Glue, code: &[&str; 2]) -> [String; 2] {
        let [in_rules, in_main] = code.map(names_in);
        if self.outline.questions.is_empty() {
            return Default::default();
        }
        let (game, ty, mut point) = (&self.outline.game, self.position_type(), Vec::new());
        let is_dense =
            self.position().ok().and_then(|it| self.coordinates(it, &mut point)).is_some();
        let mut state = self.position_from_point(&ty, &mut (0..));
        if game.sided {
            state = format!("State({state}, point[{}])", point.len());
            point.push("get<1>(state)".into());
        }
        let used: BTreeSet<_> = in_rules.union(&in_main).map(String::as_str).collect();
        let holds = |part: &str| {
            self.outline.needs(part).unwrap_or_else(|| match part {
                "rich" => self.moves_are_rich(),
                "dense" => is_dense && point.len() <= MAX_DENSE_WIDTH,
                "keeps" => self.keeps_tables(),
                "knows" => !self.outline.shortcuts.is_empty(),
                "reenters" => in_rules.iter().any(|it| crate::outline::asked(it).is_some()),
                name => used.contains(name),
            })
        };
        let either = |part: &str, a: &str, b: &str| if holds(part) { a } else { b }.to_owned();
        let to = either("rich", "move.to", "move");
        let settled =
            [(holds("knows_outcome") && !game.scoring, "is_known"), (holds("ends"), "is_over")];
        let settled: Vec<_> =
            settled.iter().filter(|it| it.0).map(|it| format!("{}(state, value)", it.1)).collect();
        let never = "(void)state, (void)value, false";
        let (label, shown) = (self.types.spell(&self.types.get(Slot::Label)), self.shown_type());
        let target = if game.splits { "vector<Position>" } else { "Position" };
        let identity = either("labels", &format!("tuple<Maybe<{label}>, {target}>"), target);
        let show = match shown {
            _ if game.labels && label == self.types.spell(&ty) && !game.splits => {
                format!("found.push_back(move.label.has_value ? move.label.held : {to});")
            }
            _ if game.labels => "if (!move.label.has_value) fail(\"a winning move has no label; export to Python\");\n        \
                found.push_back(move.label.held);".into(),
            Type::Move => "found.push_back(move);".into(),
            _ => format!("found.push_back({});", if game.splits { "target" } else { &to }),
        };
        let mut values = vec![
            ("position", self.types.spell(&ty)),
            ("after", either("sided", "after(state, move)", &to)),
            ("passes", either("repeats", "!move.is_again", "1")),
            ("reply", either("repeats", "move.is_again ? reply : -reply", "-reply")),
            (
                "stuck",
                if game.scoring {
                    "0".into()
                } else {
                    either("misere", "(is_misere() ? WIN : LOSS)", "LOSS")
                },
            ),
            (
                "arc",
                if game.scoring {
                    "move.points".into()
                } else {
                    either("repeats", "move.is_again", "false")
                },
            ),
            ("is_settled", if settled.is_empty() { never.into() } else { settled.join(" || ") }),
            ("is_outcome_known", either("knows_outcome", "known_outcome(state, value)", never)),
            ("is_grundy_known", either("knows_grundy", "known_grundy(state, value)", never)),
            ("key", either("labels", "make_tuple(move.label, target)", "target")),
            ("shown", self.types.spell(&shown)),
            ("show", format!("        {show}")),
            ("width", point.len().to_string()),
            ("point", point.join(", ")),
            ("identity", identity),
            ("label", label),
            ("state", state),
            ("to", to),
        ];
        values.extend(glue.iter().cloned());
        ["types", "solver"].map(|section| {
            let is_section = |part: &str| matches!(part, "types" | "solver");
            fill(
                &SOLVER.select(|part| if is_section(part) { part == section } else { holds(part) }),
                &values,
            )
        })
    }

    /// `set_constants`, with the top-level statements that depend on them.
    pub(super) fn constants_setter(&mut self, derive: Vec<String>) -> String {
        if self.outline.given.is_empty() {
            return String::new();
        }
        let mut text = String::from("\nInt constants_version;\n");
        let (mut parameters, mut tests, mut body, mut names) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, (name, _)) in self.outline.given.iter().enumerate() {
            let (ty, given) = (self.types.get(Slot::Given(index)), self.given_name(index));
            let new = self.names.global(Global::Extra("new", index), &format!("new_{name}"));
            text += &(declaration(&self.types.spell(&ty), &given, &ty, None) + "\n");
            parameters.push(format!("{} {new}", self.parameter_type(&ty)));
            tests.push(format!("{new} == {given}"));
            body.push(format!("{given} = {new};"));
            names.push(given);
        }
        body.insert(
            0,
            format!("if (constants_version && {}) return constants_version;", tests.join(" && ")),
        );
        let action = if self.keeps_tables() {
            format!("switch_to({{{}}})", names.join(", "))
        } else {
            "forget()".into()
        };
        for kind in ["outcome", "grundy", "score"] {
            let is_searched = self.outline.needs(&format!("searches_{kind}")) == Some(true);
            body.extend(is_searched.then(|| format!("{kind}_search.{action};")));
        }
        body.extend(self.cache_resets.drain(..).chain(derive));
        body.push("return constants_version = constants_version + 1;".into());
        text + &definition(&format!("Int set_constants({})", parameters.join(", ")), body)
    }
}
