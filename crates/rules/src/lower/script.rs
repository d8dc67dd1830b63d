//! What only `main`, `generate` and their helpers may call: input, output, `random`, and `wins`
//! with its kin.
//!
//! There is one input and one output, so a file is no value: its name is resolved here.

use winnable_core::{Error, Result};

use super::builder::{builtin, choice, compare, constant, read};
use super::library::{Known, Module};
use super::{Lowerer, Meaning};
use crate::ir::{Asked, Builtin, CompareOp, Expr, Query, ScriptOp, Span};
use crate::runtime::Value;
use crate::syntax::{self, Call, ExprKind as Syntax, Parameter, Passing};

/// What it takes to lower a script along with the rules.
#[derive(Debug, Default)]
pub(crate) struct Scripting {
    /// The top-level functions that belong to it.
    pub functions: Vec<String>,
    /// The names that they declare `global`.
    pub globals: Vec<String>,
    /// The names that a position is given by. There are two lists if `start` may be undefined.
    pub signatures: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    File(File),
    Read(File, ScriptOp),
    ReadLines(File),
    Write(File),
    WriteLines(File),
    Flush,
    Input,
    Print,
    Open,
    Exit,
    Bytes,
    Ask(Asked),
    /// Defined in `library.py`.
    Random(&'static str),
    RandomBelow,
    /// `stress` owns the seed, so this does nothing.
    Seed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum File {
    Input { is_binary: bool },
    Output { is_binary: bool },
    Errors,
}

const BUILT_INS: [(&str, Action); 11] = [
    ("input", Action::Input),
    ("print", Action::Print),
    ("open", Action::Open),
    ("exit", Action::Exit),
    ("quit", Action::Exit),
    ("wins", Action::Ask(Asked::Wins)),
    ("loses", Action::Ask(Asked::Loses)),
    ("draws", Action::Ask(Asked::Draws)),
    ("grundy", Action::Ask(Asked::Grundy)),
    ("score", Action::Ask(Asked::Score)),
    ("winning_moves", Action::Ask(Asked::WinningMoves)),
];

pub(crate) fn script_names() -> impl Iterator<Item = &'static str> {
    BUILT_INS.into_iter().map(|(name, _)| name)
}

pub(super) fn built_in(name: &str) -> Option<Meaning> {
    let found = BUILT_INS.iter().find(|(known, _)| *known == name);
    found.map(|&(_, action)| Meaning::Known(Known::Script(action)))
}

/// Whether a dotted path, such as `sys.stdin.read`, leads to something that only scripts may use.
pub(crate) fn is_for_scripts(path: &str) -> bool {
    let (module, member) = path.split_once('.').unwrap_or((path, ""));
    let meaning = || Module::named(module).and_then(|module| module.member(member));
    module == "random" || matches!(meaning(), Ok(Meaning::Known(Known::Script(_))))
}

pub(crate) fn members_of(module: &str) -> impl Iterator<Item = &'static str> {
    Module::named(module).into_iter().flat_map(Module::members).map(|(name, _)| name)
}

/// The member of `sys` that a call of `open` gives, if it opens standard input.
pub(crate) fn opened(call: &Call) -> Option<&'static str> {
    let mode = call.arguments.get(1).or(call.keyword("mode")).map(|mode| &mode.kind);
    let is_input = match &call.arguments.first()?.kind {
        Syntax::Str(path) => path == "/dev/stdin",
        file => matches!(file, Syntax::Int(0)),
    };
    match mode {
        _ if !is_input => None,
        Some(Syntax::Str(mode)) if mode == "rb" => Some("stdin.buffer"),
        Some(Syntax::Str(mode)) if mode == "r" || mode == "rt" => Some("stdin"),
        _ => mode.is_none().then_some("stdin"),
    }
}

impl File {
    pub fn member(self, name: &str) -> Result<Meaning> {
        Ok(Meaning::Known(Known::Script(match (self, name) {
            (Self::Input { .. }, "buffer") => Action::File(Self::Input { is_binary: true }),
            (Self::Output { .. }, "buffer") => Action::File(Self::Output { is_binary: true }),
            (Self::Input { .. }, "read") => Action::Read(self, ScriptOp::ReadAll),
            (Self::Input { .. }, "readline") => Action::Read(self, ScriptOp::ReadLine),
            (Self::Input { .. }, "readlines") => Action::ReadLines(self),
            (Self::Output { .. } | Self::Errors, "write") => Action::Write(self),
            (Self::Output { .. } | Self::Errors, "writelines") => Action::WriteLines(self),
            (_, "flush" | "close") => Action::Flush,
            _ => {
                return Err(Error::input(format!("this file has no `{name}` here")).with_help(
                    "read with `read`, `readline`, `readlines` or a loop, and write with `write`",
                ));
            }
        })))
    }
}

fn op(op: ScriptOp, arguments: impl Into<Vec<Expr>>, span: Span) -> Expr {
    builtin(Builtin::Script(op), arguments, span)
}

impl Lowerer<'_> {
    pub(super) fn require_script(&self, action: Action, span: Span) -> Result<()> {
        let help = match action {
            _ if self.in_script => return Ok(()),
            Action::Bytes => {
                return Err(self
                    .error(span, "rules cannot use this kind of string")
                    .with_help("use a plain string"));
            }
            Action::Random(_) | Action::Seed => {
                "moves must depend on the position alone: only `generate` and `main` use `random`"
            }
            Action::Ask(_) => super::library::NO_QUESTIONS,
            Action::File(File::Input { .. }) | Action::Read(..) | Action::ReadLines(_) => {
                super::library::NO_INPUT
            }
            _ => "only `main` and `generate` print or exit, with the helpers that they alone call",
        };
        Err(self.unusable(help, span))
    }

    /// A call of `open` names a file too.
    pub(super) fn meaning_or_file(&self, expr: &syntax::Expr) -> Result<Option<Meaning>> {
        match &expr.kind {
            Syntax::Call(call) if self.is_open(&call.callee) => {
                self.opened(call, expr.span).map(Some)
            }
            _ => self.meaning(expr),
        }
    }

    fn file(&self, expr: &syntax::Expr) -> Result<Option<File>> {
        Ok(match self.meaning(expr)? {
            Some(Meaning::Known(Known::Script(Action::File(file)))) => Some(file),
            _ => None,
        })
    }

    fn is_open(&self, callee: &syntax::Expr) -> bool {
        callee.as_name().is_some_and(|name| name == "open" && self.lookup(name) == built_in(name))
    }

    fn opened(&self, call: &Call, span: Span) -> Result<Meaning> {
        let file = opened(call).ok_or_else(|| {
            self.error(span, "only standard input can be opened")
                .with_help("write `open(0)`, and give the file with `<`")
        })?;
        Module::named("sys")?.member(file)
    }

    /// The input as a value is an iterator over its lines.
    pub(super) fn file_value(&mut self, file: File, span: Span) -> Result<Expr> {
        let File::Input { is_binary } = file else {
            return Err(self
                .error(span, "this file cannot be used as a value")
                .with_help("call its `write`, or give it to `print` as `file=`"));
        };
        let name = if is_binary { "binary_lines" } else { "lines" };
        let callee = syntax::Expr::name(name, span);
        let call = Call { callee, arguments: Vec::new(), keywords: Vec::new() };
        self.block_expr(span, |this| this.python_call(name, &call, span))
    }

    pub(super) fn script_call(
        &mut self,
        action: Action,
        name: &str,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        self.require_script(action, call.callee.span)?;
        let counts = match action {
            Action::Print => return self.print(call, span),
            Action::Ask(asked) => return self.ask(asked, name, call, span),
            Action::Random(name) => return self.python_call(name, call, span),
            Action::File(_) => return Err(self.error(call.callee.span, "this is not a function")),
            Action::Open => {
                let is_binary = self.opened(call, span).map(|_| opened(call) != Some("stdin"))?;
                return self.file_value(File::Input { is_binary }, span);
            }
            Action::Read(..) | Action::ReadLines(_) | Action::Flush => 0..=0,
            Action::Input | Action::Exit | Action::Seed => 0..=1,
            Action::Write(_) | Action::WriteLines(_) | Action::Bytes | Action::RandomBelow => 1..=1,
        };
        self.check_arguments(name, call, counts, &[], span)?;
        let none = constant(Value::NONE, span);
        if let Action::WriteLines(file) = action {
            self.each_value(&call.arguments[0], &mut |this, line, _| {
                this.emit_eval(written(file, line));
                Ok(())
            })?;
            return Ok(none);
        }
        let mut arguments = self.exprs(&call.arguments)?;
        Ok(match action {
            Action::Read(File::Input { is_binary: true }, how) => {
                op(ScriptOp::Encode, [op(how, [], span)], span)
            }
            Action::Read(_, how) => op(how, [], span),
            Action::ReadLines(file) => {
                builtin(Builtin::ToList, [self.file_value(file, span)?], span)
            }
            Action::Write(file) => written(file, arguments.remove(0)),
            Action::Flush => op(ScriptOp::Flush, [], span),
            Action::Input => {
                arguments
                    .into_iter()
                    .for_each(|it| self.emit_eval(op(ScriptOp::Write, [it], span)));
                op(ScriptOp::Input, [], span)
            }
            Action::Exit => op(ScriptOp::Exit, [arguments.pop().unwrap_or(none)], span),
            Action::Bytes => op(ScriptOp::Encode, arguments, span),
            Action::RandomBelow => op(ScriptOp::RandomBelow, arguments, span),
            _ => {
                arguments.into_iter().for_each(|seed| self.emit_eval(seed));
                none
            }
        })
    }

    /// `encode`, `decode` and `__next__`. `None` for any other method.
    pub(super) fn script_method(
        &mut self,
        receiver: &syntax::Expr,
        name: &str,
        call: &Call,
        span: Span,
    ) -> Result<Option<Expr>> {
        let (operation, most) = match name {
            _ if !self.in_script => return Ok(None),
            "encode" => (Builtin::Script(ScriptOp::Encode), 1),
            "decode" => (Builtin::Script(ScriptOp::Decode), 1),
            "__next__" => (Builtin::Next, 0),
            _ => return Ok(None),
        };
        self.check_arguments(name, call, 0..=most, &[], span)?;
        let is_utf8 = |encoding: &syntax::Expr| matches!(&encoding.kind, Syntax::Str(it) if ["utf-8", "utf8", "ascii"].contains(&&*it.to_lowercase()));
        if let Some(other) = call.arguments.iter().find(|encoding| !is_utf8(encoding)) {
            return Err(self.error(other.span, "text is always in UTF-8").with_help("remove this"));
        }
        Ok(Some(builtin(operation, [self.expr(receiver)?], span)))
    }

    /// Everything is evaluated before anything is written.
    fn print(&mut self, call: &Call, span: Span) -> Result<Expr> {
        self.check_arguments(
            "print",
            call,
            0..=usize::MAX,
            &["sep", "end", "file", "flush"],
            span,
        )?;
        let write = match call.keyword("file").map(|file| (self.file(file), file.span)) {
            None | Some((Ok(Some(File::Output { is_binary: false })), _)) => ScriptOp::Write,
            Some((Ok(Some(File::Errors)), _)) => ScriptOp::WriteError,
            Some((other, span)) => {
                return other.and(Err(self.error(span, "`file` is `sys.stdout` or `sys.stderr`")));
            }
        };
        let items = match call.has_star() {
            true => vec![self.tuple_of(&call.spread(span)).map(|all| self.settled(all))?],
            false => self.all_settled(&call.arguments)?,
        };
        let (mut separator, mut end) = (self.string(" ", span)?, self.string("\n", span)?);
        let mut flush = None;
        for (keyword, value) in &call.keywords {
            match keyword.text.as_str() {
                "sep" => separator = self.or_else(value, separator)?,
                "end" => end = self.or_else(value, end)?,
                "flush" => flush = Some(self.expr(value).map(|flush| self.settled(flush))?),
                _ => {}
            }
        }
        if call.has_star() {
            let gap = self.string("", span).map(|nothing| self.temporary(nothing))?;
            let item = self.variable("");
            let stream = crate::ir::Stream::Each(items[0].clone());
            self.emit_for(vec![(item, stream)], span, |this, _| {
                [gap, item]
                    .into_iter()
                    .for_each(|it| this.emit_eval(op(write, [read(it, span)], span)));
                this.set(gap, separator);
                Ok(())
            })?;
        } else {
            for (index, item) in items.into_iter().enumerate() {
                for piece in (index > 0).then(|| separator.clone()).into_iter().chain([item]) {
                    self.emit_eval(op(write, [piece], span));
                }
            }
        }
        self.emit_eval(op(write, [end], span));
        if let Some(flush) = flush {
            self.emit_if(flush, |this| {
                this.emit_eval(op(ScriptOp::Flush, [], span));
                Ok(())
            })?;
        }
        Ok(constant(Value::NONE, span))
    }

    /// A value, evaluated now, or `usual` if it is `None`.
    fn or_else(&mut self, value: &syntax::Expr, usual: Expr) -> Result<Expr> {
        let (given, span) = (self.expr(value).map(|given| self.settled(given))?, value.span);
        let is_none = compare(CompareOp::Is, given.clone(), constant(Value::NONE, span), span);
        Ok(match value.kind {
            Syntax::Str(_) => given,
            Syntax::None => usual,
            _ => self.settled(choice(is_none, usual, given, span)),
        })
    }

    fn ask(&mut self, asked: Asked, name: &str, call: &Call, span: Span) -> Result<Expr> {
        let signatures = &self.constants.scripting.expect("this is a script").signatures;
        let given = call.arguments.len();
        let names = signatures.iter().find(|names| names.len() == given).unwrap_or(&signatures[0]);
        let mut constants = Vec::new();
        for (keyword, _) in &call.keywords {
            let mut known = self.constants.all.iter().map(|constant| constant.name.as_str());
            if keyword.text == "turn" || names.iter().skip(given).any(|it| *it == keyword.text) {
                continue;
            } else if !known.clone().any(|known| known == keyword.text) {
                let error = self
                    .error(keyword.span, format!("the rules have no constant `{}`", keyword.text))
                    .with_help("give it a value at top level, which this then replaces");
                return Err(error.suggest(&keyword.text, &mut known));
            }
            constants.push(keyword.text.clone());
        }
        constants.sort_unstable();
        // A field may have the name of a constant.
        let field = |name: &String| match constants.contains(name) {
            true => Parameter::plain(&format!("{name}%"), span),
            false => Parameter::plain(name, span),
        };
        let keyword = |name: &str| Parameter {
            passing: Passing::KeywordOnly,
            default: Some(syntax::Expr { kind: Syntax::Int(0), span }),
            ..Parameter::plain(name, span)
        };
        let keywords = ["turn"].into_iter().chain(constants.iter().map(String::as_str));
        let parameters: Vec<_> = names.iter().map(field).chain(keywords.map(keyword)).collect();
        let arguments = self.arguments(name, &parameters, call, span).map_err(|error| {
            match error.place() == Some(&self.program.place(span)) {
                true => {
                    error.note(format!("a position is given as `{name}({})`", names.join(", ")))
                }
                false => error,
            }
        })?;
        self.program.queries.push(Query { asked, constants });
        Ok(op(ScriptOp::Ask(self.program.queries.len() as u32 - 1), arguments, span))
    }
}

fn written(file: File, text: Expr) -> Expr {
    let span = text.span;
    match file {
        File::Errors => op(ScriptOp::WriteError, [text], span),
        File::Output { is_binary: true } => {
            op(ScriptOp::Write, [op(ScriptOp::Decode, [text], span)], span)
        }
        _ => op(ScriptOp::Write, [text], span),
    }
}
