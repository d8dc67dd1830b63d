//! The function that is being written: its lines, its C++ scopes, and the jumps out of its loops.

use std::collections::HashMap;

use winnable_core::Result;
use winnable_rules::ir::Span;

use super::Translator;
use super::code::{Code, Level, Storage};
use super::types::{Slot, Type};
use crate::template::words;

#[derive(Default)]
pub(super) struct Frame<'a> {
    pub instance: usize,
    pub lines: Vec<String>,
    pub scopes: Vec<Vec<Declared>>,
    /// The C++ variable of each Python one, by its instance and index.
    pub locals: HashMap<(usize, usize), Local>,
    /// The variables of comprehensions and lambdas.
    pub bindings: Vec<(&'a str, Code)>,
    /// The C++ loops and callbacks around the present line.
    pub nest: Vec<Construct>,
    pub exits: Vec<Exit>,
    /// The exit of each open Python loop.
    pub loops: Vec<usize>,
    pub statements: Vec<OpenStatement>,
    /// How many effects have been written.
    pub effects: usize,
    /// The variables that have been read.
    pub reads: Vec<(usize, usize)>,
    /// While a lazy iterator is written as a loop: the depth outside it, and its effects.
    pub lazy: Option<(usize, Effects)>,
    /// The name for the next value that is built in a variable.
    pub hint: Option<(usize, &'a str)>,
    /// The address of the expression whose items alone matter.
    pub looped_over: usize,
    /// In a function with `@cache`: its table and its key.
    pub cached: Option<(String, String)>,
}

pub(super) struct Declared {
    pub name: String,
    /// The Python name and the C++ type, if another variable with those may take it over.
    pub reusable: Option<(String, String)>,
    /// How often it is written in the scope's lines if nothing uses it.
    pub mentions: usize,
}

#[derive(Clone, Default)]
pub(super) struct Local {
    pub name: String,
    /// The bool that says whether it has a value.
    pub flag: Option<String>,
    pub stale_from: Option<u32>,
}

pub(super) struct OpenStatement {
    pub span: Span,
    pub is_for: bool,
    pub calls: bool,
    pub depth: usize,
    /// How many effects came before it.
    pub effects: usize,
    /// Declarations to put before it.
    pub ahead: Vec<String>,
}

pub(super) enum Construct {
    Loop,
    /// The body of a loop over a generator, with the jumps that leave it.
    Callback {
        jumps: Vec<Jump>,
        which: String,
        answer: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Exit(usize),
    Return,
}

/// The end of some loops, which may be left from inside.
pub(super) struct Exit {
    depth: usize,
    /// Whether it comes straight after them, with no `else` between.
    is_next: bool,
    label: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Effects {
    /// A loop over the lines of the input.
    pub takes_lines: bool,
    /// Input, output, or a change that others can see.
    pub acts: bool,
    pub sets_constants: bool,
}

impl Effects {
    pub const ACTS: Self = Self { acts: true, takes_lines: false, sets_constants: false };

    pub fn and(self, other: Self) -> Self {
        Self {
            takes_lines: self.takes_lines || other.takes_lines,
            acts: self.acts || other.acts,
            sets_constants: self.sets_constants || other.sets_constants,
        }
    }
}

pub(super) fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}

impl<'a> Translator<'a> {
    pub(super) fn line(&mut self, line: impl Into<String>) {
        self.frame.lines.push(line.into());
    }

    /// Takes aside the lines that `write` adds.
    pub(super) fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<String>, T) {
        let outer = std::mem::take(&mut self.frame.lines);
        let value = write(self);
        (std::mem::replace(&mut self.frame.lines, outer), value)
    }

    /// The same, for the inside of a pair of braces.
    pub(super) fn scoped<T>(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<String>, T)> {
        self.frame.scopes.push(Vec::new());
        let (mut lines, value) = self.aside(write);
        for declared in self.frame.scopes.pop().expect("it was pushed") {
            let uses = lines.iter().flat_map(|line| words(line)).filter(|it| *it == declared.name);
            if self.is_last_pass && declared.mentions > 0 && uses.count() + 1 == declared.mentions {
                lines.push(format!("(void){};", declared.name));
            }
        }
        Ok((lines, value?))
    }

    /// The same, where the value's text is yet to be written at the end of the lines.
    pub(super) fn scoped_value(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<Code>,
    ) -> Result<(Vec<String>, Code)> {
        self.scoped(|this| {
            let value = write(this)?;
            let declared = this.frame.scopes.last_mut().expect("it is open");
            declared.retain(|it| !words(&value.text).any(|word| word == it.name));
            Ok(value)
        })
    }

    pub(super) fn braces(&mut self, header: &str, body: Vec<String>) {
        match &body[..] {
            [line]
                if (header.len() + line.len() < 90 || line == "return true;")
                    && is_plain(line)
                    && header.ends_with(')') =>
            {
                self.line(format!("{header} {line}"));
            }
            _ => {
                self.line(format!("{header} {{").trim_start());
                self.frame.lines.extend(indented(body));
                self.line("}");
            }
        }
    }

    pub(super) fn branches(&mut self, condition: &Code, then: Vec<String>, otherwise: Vec<String>) {
        if otherwise.is_empty() {
            return self.braces(&format!("if ({})", condition.text), then);
        } else if then.is_empty() {
            return self.braces(&format!("if ({})", condition.negated().text), otherwise);
        }
        self.line(format!("if ({}) {{", condition.text));
        self.frame.lines.extend(indented(then));
        let is_one_if = otherwise[0].starts_with("if (")
            && otherwise[1..].iter().all(|line| line.starts_with([' ', '}']));
        if is_one_if && otherwise.len() > 1 {
            self.line(format!("}} else {}", otherwise[0]));
            self.frame.lines.extend(otherwise.into_iter().skip(1));
        } else {
            self.line("} else {");
            self.frame.lines.extend(indented(otherwise));
            self.line("}");
        }
    }

    /// Writes `then` under a condition.
    pub(super) fn when(
        &mut self,
        condition: &Code,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (lines, ()) = self.scoped(then)?;
        self.branches(condition, lines, Vec::new());
        Ok(())
    }

    /// Writes a C++ loop. `write` declares the loop's variable, writes the body, and returns the header.
    pub(super) fn repeat(&mut self, write: impl FnOnce(&mut Self) -> Result<String>) -> Result<()> {
        self.frame.nest.push(Construct::Loop);
        let written = self.scoped(write);
        self.frame.nest.pop();
        let (body, header) = written?;
        self.braces(&header, body);
        Ok(())
    }

    /// Writes a call of a generator. `write` returns the call as far as the callback's parameters.
    pub(super) fn callback(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<()> {
        let (which, answer) = (self.name("leaving"), self.name("answer"));
        let (own_which, own_answer) = (which.clone(), answer.clone());
        self.frame.nest.push(Construct::Callback { jumps: Vec::new(), which, answer });
        let written = self.scoped(write);
        let Some(Construct::Callback { jumps, .. }) = self.frame.nest.pop() else { unreachable!() };
        let (body, header) = written?;
        let returned = self.returned_type();
        if !jumps.is_empty() {
            self.line(format!("int {own_which} = 0;"));
        }
        if let Some(spelled) = returned.as_ref().filter(|_| jumps.contains(&Jump::Return)) {
            self.line(format!("{spelled} {own_answer}{{}};"));
        }
        self.line(format!("{header} -> bool {{"));
        self.frame.lines.extend(indented(body));
        self.frame.lines.extend(["    return false;".into(), "});".into()]);
        for (index, jump) in jumps.into_iter().enumerate() {
            let (lines, ()) = self.aside(|this| match jump {
                Jump::Exit(exit) => this.leave(exit),
                Jump::Return => this.give_back(returned.as_ref().map(|_| own_answer.clone())),
            });
            self.braces(&format!("if ({own_which} == {})", index + 1), lines);
        }
        Ok(())
    }

    /// The C++ type that the function returns, unless that is `void`.
    pub(super) fn returned_type(&self) -> Option<String> {
        let instance = self.frame.instance;
        match self.types.get(Slot::Result(instance)) {
            _ if self.instances[instance].yields => Some("bool".into()),
            Type::None | Type::Unknown | Type::Known(_) => None,
            ty => Some(self.types.spell(&ty)),
        }
    }

    /// Runs `write`, whose loops may be left by the exit that it is given.
    pub(super) fn with_exit(
        &mut self,
        is_next: bool,
        write: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let exit = self.frame.exits.len();
        self.frame.exits.push(Exit { depth: self.frame.nest.len(), is_next, label: None });
        write(self, exit)?;
        if let Some(label) = self.frame.exits[exit].label.clone() {
            self.line(format!("{label}:;"));
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, exit: usize) {
        let Exit { depth, is_next, .. } = self.frame.exits[exit];
        match &self.frame.nest[depth..] {
            [Construct::Loop] if is_next => self.line("break;"),
            [Construct::Callback { .. }, loops @ ..] if is_next && !has_callback(loops) => {
                self.line("return true;");
            }
            inside if has_callback(inside) => self.leave_callback(Jump::Exit(exit), None),
            _ => {
                let labels = self.frame.exits.iter().filter(|it| it.label.is_some()).count();
                let number = if labels == 0 { String::new() } else { (labels + 1).to_string() };
                let label = self.frame.exits[exit].label.get_or_insert(format!("done{number}"));
                let line = format!("goto {label};");
                self.line(line);
            }
        }
    }

    pub(super) fn leave_if(&mut self, condition: &Code, exit: usize) -> Result<()> {
        self.when(condition, |this| {
            this.leave(exit);
            Ok(())
        })
    }

    pub(super) fn next_round(&mut self) {
        let is_loop = matches!(self.frame.nest.last(), Some(Construct::Loop));
        self.line(if is_loop { "continue;" } else { "return false;" });
    }

    pub(super) fn give_back(&mut self, value: Option<String>) {
        match value {
            _ if has_callback(&self.frame.nest) => self.leave_callback(Jump::Return, value),
            Some(value) => self.line(format!("return {value};")),
            None => self.line("return;"),
        }
    }

    fn leave_callback(&mut self, jump: Jump, value: Option<String>) {
        for construct in self.frame.nest.iter_mut().rev() {
            if let Construct::Callback { jumps, which, answer } = construct {
                if !jumps.contains(&jump) {
                    jumps.push(jump);
                }
                let number = jumps.iter().take_while(|it| **it != jump).count() + 1;
                self.frame.lines.extend(value.map(|value| format!("{answer} = {value};")));
                self.frame.lines.extend([format!("{which} = {number};"), "return true;".into()]);
                return;
            }
        }
    }

    /// A C++ name that hides no other, for the present scope.
    pub(super) fn name(&mut self, wanted: &str) -> String {
        let scopes = &self.frame.scopes;
        let name =
            self.names.local(wanted, |name| scopes.iter().flatten().any(|it| it.name == name));
        let declared = Declared { name: name.clone(), reusable: None, mentions: 0 };
        self.frame.scopes.last_mut().expect("a function has a scope").push(declared);
        name
    }

    /// The same, for a variable that is mentioned this often in the scope if nothing uses it.
    pub(super) fn watched_name(&mut self, wanted: &str, mentions: usize) -> String {
        let name = self.name(wanted);
        self.last_declared().mentions = mentions + 1;
        name
    }

    pub(super) fn last_declared(&mut self) -> &mut Declared {
        self.frame.scopes.last_mut().and_then(|it| it.last_mut()).expect("a name was just made")
    }

    /// The name of the variable that the present expression is assigned to, or else `otherwise`.
    pub(super) fn hinted(&mut self, otherwise: &'a str) -> &'a str {
        let site = self.site;
        self.frame.hint.take_if(|(at, _)| *at == site).map_or(otherwise, |(_, name)| name)
    }

    /// Declares a variable, with the text of its value or else empty.
    pub(super) fn declare(&mut self, wanted: &str, ty: &Type, value: Option<&str>) -> Code {
        let (name, spelled) = (self.watched_name(wanted, 1), self.types.spell(ty));
        self.line(declaration(&spelled, &name, ty, value));
        Code { is_simple: true, ..self.held(name, Level::Atom, ty, Storage::Temporary) }
    }

    /// Notes an effect, which others outside this function can see if `is_visible`.
    pub(super) fn effect(&mut self, effects: Effects, is_visible: bool) {
        if effects == Effects::default() {
            return;
        }
        self.frame.effects += 1;
        let depth = self.frame.nest.len();
        if let Some((_, lazy)) = self.frame.lazy.as_mut().filter(|(outside, _)| depth > *outside) {
            *lazy = lazy.and(effects);
        }
        let known = &mut self.instances[self.frame.instance].effects;
        if is_visible && known.and(effects) != *known {
            *known = known.and(effects);
            self.types.grew = true;
        }
    }
}

pub(super) fn declaration(spelled: &str, name: &str, ty: &Type, value: Option<&str>) -> String {
    let braces = value.and_then(|value| value.strip_prefix(spelled));
    let is_whole = |braces: &&str| braces.starts_with('{') && closes_at_end(braces);
    match (value, ty) {
        (Some(value), _) if braces != Some("()") => {
            format!("{spelled} {name} = {};", braces.filter(is_whole).unwrap_or(value))
        }
        (_, Type::Bool | Type::Char | Type::Float | Type::Verdict | Type::Tuple(_)) => {
            format!("{spelled} {name}{{}};")
        }
        _ => format!("{spelled} {name};"),
    }
}

/// Whether the bracket that opens the text closes only at its end.
pub(super) fn closes_at_end(text: &str) -> bool {
    let mut depth = 0;
    let pieces = crate::template::pieces(text, "//");
    let closed = pieces.iter().position(|(piece, _)| {
        depth += i32::from(matches!(*piece, "{" | "(")) - i32::from(matches!(*piece, "}" | ")"));
        depth == 0
    });
    closed == Some(pieces.len() - 1)
}

/// Whether the text has no operator outside brackets that binds more loosely than a product.
pub(super) fn is_one_operand(text: &str) -> bool {
    let mut depth = 0;
    crate::template::pieces(text, "//").iter().all(|(piece, _)| {
        depth += i32::from(matches!(*piece, "{" | "(")) - i32::from(matches!(*piece, "}" | ")"));
        depth > 0 || !matches!(*piece, "+" | "-" | "^" | "|" | "&" | "?")
    })
}

fn has_callback(nest: &[Construct]) -> bool {
    nest.iter().any(|it| matches!(it, Construct::Callback { .. }))
}

/// Whether a line is one statement that needs no braces around it.
fn is_plain(line: &str) -> bool {
    line.ends_with(';') && !["if ", "for ", "while ", "//"].iter().any(|it| line.starts_with(it))
}
