//! Statements.

use winnable_core::{Exception, Result};
use winnable_rules::syntax::{Expr, ExprKind, Node, RAISED, Stmt, StmtKind};

use super::Translator;
use super::code::Code;
use super::frame::{OpenStatement, indented};
use super::iterate::Arg;
use super::scope::{address, constant_truth};
use super::types::Type;
use crate::outline::names::free_names;
use crate::template::comment;

impl<'a> Translator<'a> {
    /// Returns false if it is sure not to reach its end.
    pub(super) fn block(&mut self, statements: impl IntoIterator<Item = &'a Stmt>) -> bool {
        let scope = self.instances[self.frame.instance].scope.clone();
        for statement in statements.into_iter().filter(|it| scope.reachable.contains(&address(*it)))
        {
            for &index in scope.hoisted.get(&address(statement)).into_iter().flatten() {
                self.declare_variable(index, None);
            }
            let outer = self.enter(statement.span, address(statement));
            let frame = &self.frame;
            let depths = (frame.bindings.len(), frame.loops.len());
            self.frame.statements.push(OpenStatement {
                span: statement.span,
                is_for: matches!(statement.kind, StmtKind::For { .. }),
                calls: self.calls_functions(statement),
                depth: frame.nest.len(),
                effects: frame.effects,
                ahead: Vec::new(),
            });
            let (mut lines, goes_on) = self.aside(|this| this.statement(statement));
            let open = self.frame.statements.pop().expect("it was pushed");
            self.frame.bindings.truncate(depths.0);
            self.frame.loops.truncate(depths.1);
            (self.at, self.site) = outer;
            self.add_comments(statement, &mut lines);
            self.frame.lines.extend(open.ahead.into_iter().chain(lines));
            if self.noting(goes_on) == Some(false) {
                return false;
            }
        }
        true
    }

    fn calls_functions(&self, statement: &Stmt) -> bool {
        let is_nested = |name: &String| {
            let mut scopes = self.instances.iter().map(|it| &it.scope);
            scopes.any(|scope| scope.functions.iter().any(|def| def.name.text == *name))
        };
        self.outline.is_in_library(statement.span)
            || free_names(Node::Stmt(statement)).iter().any(|name| {
                self.outline.top.is_function(name)
                    || is_nested(name)
                    || self.imports.changes_lists(name)
            })
    }

    fn add_comments(&self, statement: &Stmt, lines: &mut Vec<String>) {
        if lines.is_empty() || !self.is_last_pass || self.outline.is_in_library(statement.span) {
            return;
        }
        let mut comments = self.outline.comments_above(statement.span);
        let end = match &statement.kind {
            StmtKind::If(head, ..)
            | StmtKind::While { condition: head, .. }
            | StmtKind::For { iterable: head, .. } => head.span.end,
            _ => statement.span.end,
        };
        comments.extend(self.outline.comment_after(end));
        lines.splice(..0, comment("//", &comments.join("\n")).lines().map(String::from));
    }

    fn inner(&mut self, block: &'a [Stmt]) -> Result<(Vec<String>, bool)> {
        self.scoped(|this| Ok(this.block(block)))
    }

    /// A test. If it cannot be translated yet, what depends on it still can.
    pub(super) fn lenient_condition(&mut self, condition: &'a Expr) -> Code {
        let bindings = self.frame.bindings.len();
        let test = self.condition(condition);
        self.frame.bindings.truncate(bindings);
        self.noting(test).unwrap_or(Code::new("unknown", Type::Bool))
    }

    fn statement(&mut self, statement: &'a Stmt) -> Result<bool> {
        match &statement.kind {
            StmtKind::Def(def) if self.instances[self.frame.instance].def.is_none() => {
                self.entry(&def.name.text)?;
            }
            StmtKind::Def(_)
            | StmtKind::Import { .. }
            | StmtKind::Nonlocal(_)
            | StmtKind::Global(_)
            | StmtKind::OnlyInScript(_) => {}
            StmtKind::Refused(error) => return Err(error.clone()),
            StmtKind::Assign(targets, value) => self.assignment(targets, value)?,
            StmtKind::AugAssign(target, op, value) => self.augment(target, *op, value)?,
            StmtKind::Delete(target) => self.delete(target)?,
            StmtKind::Eval(value) => self.expr(value).map(|value| self.discard(value))?,
            StmtKind::If(condition, then, otherwise) => {
                let test = self.lenient_condition(condition);
                if let Some(known) = test.int {
                    return Ok(self.block(if known != 0 { then } else { otherwise }));
                }
                let (then, otherwise) = (self.inner(then)?, self.inner(otherwise)?);
                self.branches(&test, then.0, otherwise.0);
                return Ok(then.1 || otherwise.1);
            }
            StmtKind::While { body, otherwise, .. } | StmtKind::For { body, otherwise, .. } => {
                self.with_exit(otherwise.is_empty(), |this, exit| {
                    this.frame.loops.push(exit);
                    let written = this.loop_statement(statement, body);
                    this.frame.loops.pop();
                    this.noting(written);
                    if !otherwise.is_empty() {
                        let (lines, _) = this.inner(otherwise)?;
                        this.braces("", lines);
                    }
                    Ok(())
                })?;
            }
            StmtKind::Break | StmtKind::Continue => {
                let exit = *self
                    .frame
                    .loops
                    .last()
                    .ok_or_else(|| self.refusal("a jump outside a loop"))?;
                if matches!(statement.kind, StmtKind::Break) {
                    self.leave(exit)
                } else {
                    self.next_round()
                }
                return Ok(false);
            }
            StmtKind::Return(value) => {
                return self.return_statement(value.as_ref()).map(|()| false);
            }
            StmtKind::Yield(value) => self.expr(value).and_then(|it| self.yield_value(it))?,
            StmtKind::YieldFrom(values) => {
                self.each(&Arg::Expr(values), None, &mut |this, value| this.yield_value(value))?;
            }
            StmtKind::Assert { condition, heading, message } => {
                let class = heading.strip_prefix(RAISED).unwrap_or("AssertionError");
                let line = self
                    .outline
                    .source
                    .place(self.at.start as usize..self.at.start as usize)
                    .line();
                let cause = match message.as_ref().map(|it| &it.kind) {
                    Some(ExprKind::Str(text)) => format!("{class}: {text}"),
                    _ => format!("{class}: at line {line} of the rules"),
                };
                let failure = format!("fail({});", Code::string(&cause.replace('\0', " ")).text);
                let test = self.condition(condition)?.negated();
                match test.int {
                    Some(0) => {}
                    Some(_) => self.line(failure),
                    None => self.branches(&test, vec![failure], Vec::new()),
                }
                return Ok(test.int != Some(1));
            }
            StmtKind::Try(body, classes, handler) => self.try_statement(body, classes, handler)?,
        }
        Ok(true)
    }

    fn return_statement(&mut self, value: Option<&'a Expr>) -> Result<()> {
        let instance = &self.instances[self.frame.instance];
        if !instance.yields {
            let value = value.map_or(Ok(Code::none()), |value| self.expr(value))?;
            return self.return_value(value);
        } else if let Some(moves) =
            value.filter(|_| instance.def.is_some_and(|def| !def.is_generator()))
        {
            self.each(&Arg::Expr(moves), None, &mut |this, value| this.yield_value(value))?;
        }
        self.give_back(Some("false".into()));
        Ok(())
    }

    fn loop_statement(&mut self, statement: &'a Stmt, body: &'a [Stmt]) -> Result<()> {
        match &statement.kind {
            StmtKind::For { target, iterable, .. } => {
                self.each(&Arg::Expr(iterable), Some(target), &mut |this, item| {
                    this.assign(target, item)?;
                    this.block(body);
                    Ok(())
                })
            }
            StmtKind::While { condition, .. } => self.repeat(|this| {
                let mut test = this.lenient_condition(condition);
                if !this.frame.lines.is_empty() && constant_truth(condition).is_none() {
                    this.branches(&test.negated(), vec!["break;".into()], Vec::new());
                    test = Code::bool(true);
                }
                this.block(body);
                Ok(format!("while ({})", test.text))
            }),
            _ => unreachable!("only loops come here"),
        }
    }

    fn try_statement(
        &mut self,
        body: &'a [Stmt],
        classes: &[Exception],
        handler: &'a [Stmt],
    ) -> Result<()> {
        let (body, ()) = self.scoped(|this| {
            let guard = this.name("catching");
            this.line(format!("Catching {guard}(true);"));
            this.block(body);
            Ok(())
        })?;
        let (handler, name) = self.scoped(|this| {
            let name = this.name("raised");
            let tests: Vec<_> =
                classes.iter().map(|it| format!("!{name}.is(\"{}\")", it.name())).collect();
            let catches_errors =
                Exception::ALL.iter().all(|it| classes.contains(it) || *it == Exception::Exit);
            match () {
                _ if classes.contains(&Exception::Exit) && catches_errors => {}
                _ if catches_errors => this.line(format!("if ({name}.is(\"SystemExit\")) throw;")),
                _ if tests.is_empty() => this.line("throw;"),
                _ => this.line(format!("if ({}) throw;", tests.join(" && "))),
            }
            this.block(handler);
            Ok(name)
        })?;
        self.line("try {");
        self.frame.lines.extend(indented(body));
        let is_named = handler.iter().any(|line| line.contains(&format!("{name}.is(")));
        self.line(format!(
            "}} catch (Raised{}) {{",
            if is_named { format!(" {name}") } else { String::new() }
        ));
        self.frame.lines.extend(indented(handler));
        self.line("}");
        Ok(())
    }
}
