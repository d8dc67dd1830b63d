//! The `match` statement, as the `if`s and assignments that it stands for.

use ruff_python_ast::{self as ast, Pattern};
use winnable_core::Result;

use super::Converter;
use crate::ir::{CompareOp, Span};
use crate::syntax::{Clause, Collection, Expr, ExprKind, Name, Stmt, StmtKind};

/// The built-in types that a sequence pattern matches.
const SEQUENCES: [&str; 4] = ["%tuple", "%list", "%range", "%deque"];

/// What a pattern asks of its subject. As in CPython, no name is bound until all the tests hold.
#[derive(Default)]
struct Matcher {
    tests: Vec<Expr>,
    captures: Vec<(Name, Expr)>,
}

impl Converter<'_> {
    pub(super) fn match_statement(&mut self, statement: &ast::StmtMatch) -> Result<Vec<StmtKind>> {
        let value = self.expr(&statement.subject)?;
        let subject = Expr::name(&format!("subject%{}", value.span.start), value.span);
        let cases = self.cases(&subject, &statement.cases)?.into_iter().map(|case| case.kind);
        Ok([StmtKind::Assign(vec![subject], value)].into_iter().chain(cases).collect())
    }

    fn cases(&mut self, subject: &Expr, cases: &[ast::MatchCase]) -> Result<Vec<Stmt>> {
        let Some((case, later)) = cases.split_first() else { return Ok(Vec::new()) };
        self.nested(&case.pattern, 1, |this| {
            let (mut matcher, span) = (Matcher::default(), this.span(&case.pattern));
            this.pattern(&case.pattern, subject, &mut matcher)?;
            let Matcher { mut tests, mut captures } = matcher;
            if let Some(guard) = &case.guard {
                tests.extend(captures.drain(..).map(|(name, value)| binding(name, value)));
                tests.push(this.expr(guard)?);
            } else if case.pattern.is_irrefutable() && !later.is_empty() {
                return Err(this
                    .error(&case.pattern, "this matches anything, so no later case is reached")
                    .with_help("to compare with a variable `k`, write `case x if x == k`"));
            }
            let assign = |(name, value): (Name, Expr)| Stmt {
                kind: StmtKind::Assign(vec![Expr::name(&name.text, name.span)], value),
                span,
            };
            let body = captures.into_iter().map(assign).chain(this.block(&case.body)?).collect();
            if tests.is_empty() {
                return Ok(body);
            }
            let kind = StmtKind::If(all(tests, span), body, this.cases(subject, later)?);
            Ok(vec![Stmt { kind, span }])
        })
    }

    /// `subject` may be evaluated any number of times.
    fn pattern(&mut self, pattern: &Pattern, subject: &Expr, into: &mut Matcher) -> Result<()> {
        let span = self.span(pattern);
        self.nested(pattern, 1, |this| match pattern {
            Pattern::MatchValue(it) => {
                into.tests.push(compare(subject, CompareOp::Eq, this.expr(&it.value)?, span));
                Ok(())
            }
            Pattern::MatchSingleton(it) => {
                let kind = match it.value {
                    ast::Singleton::None => ExprKind::None,
                    truth => ExprKind::Bool(truth == ast::Singleton::True),
                };
                into.tests.push(compare(subject, CompareOp::Is, Expr { kind, span }, span));
                Ok(())
            }
            Pattern::MatchAs(it) => {
                it.pattern.iter().try_for_each(|inner| this.pattern(inner, subject, into))?;
                it.name.iter().try_for_each(|name| this.capture(name, subject.clone(), into))
            }
            Pattern::MatchSequence(it) => this.sequence(&it.patterns, subject, span, into),
            Pattern::MatchMapping(it) => this.mapping(it, subject, into),
            Pattern::MatchOr(it) => this.alternatives(it, subject, into),
            Pattern::MatchClass(it) => {
                let ast::PatternArguments { patterns, keywords, .. } = &it.arguments;
                if patterns.len() > 1 || !keywords.is_empty() {
                    let help = "write a built-in type around at most one pattern, as in `int(n)`";
                    return Err(this.refusal(pattern, "attributes in a pattern", help));
                }
                into.tests.push(call("%isinstance", [subject.clone(), this.expr(&it.cls)?], span));
                patterns.iter().try_for_each(|inner| this.pattern(inner, subject, into))
            }
            Pattern::MatchStar(_) => {
                Err(this.error(pattern, "a sequence pattern has at most one `*`"))
            }
        })
    }

    fn capture(&self, name: &ast::Identifier, value: Expr, into: &mut Matcher) -> Result<()> {
        if name.len() > 1 && name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
        {
            return Err(self
                .error(name, format!("in a pattern, `{name}` matches anything and is assigned"))
                .with_help(format!("to compare with a constant, write `case x if x == {name}`")));
        }
        self.add_capture(self.name(name), value, name, into)
    }

    fn add_capture(
        &self,
        name: Name,
        value: Expr,
        at: &impl ruff_text_size::Ranged,
        into: &mut Matcher,
    ) -> Result<()> {
        if into.captures.iter().any(|(other, _)| other.text == name.text) {
            return Err(self
                .error(at, format!("this pattern assigns `{}` twice", name.text))
                .with_help("use two names, and compare them in a guard: `case (a, b) if a == b`"));
        }
        into.captures.push((name, value));
        Ok(())
    }

    fn sequence(
        &mut self,
        parts: &[Pattern],
        subject: &Expr,
        span: Span,
        into: &mut Matcher,
    ) -> Result<()> {
        let expr = |kind| Expr { kind, span };
        let (count, star) = (parts.len() as i64, parts.iter().position(Pattern::is_match_star));
        let types = SEQUENCES.map(|name| Expr::name(name, span));
        let types = expr(ExprKind::Display(Collection::Tuple, types.into()));
        into.tests.push(call("%isinstance", [subject.clone(), types], span));
        let (op, least) =
            if star.is_some() { (CompareOp::Ge, count - 1) } else { (CompareOp::Eq, count) };
        let len = call("%len", [subject.clone()], span);
        into.tests.push(compare(&len, op, expr(ExprKind::Int(least)), span));
        for (index, part) in parts.iter().enumerate() {
            let (from_start, from_end) = (index as i64, index as i64 - count);
            match part {
                Pattern::MatchStar(rest) if star == Some(index) => {
                    let stop =
                        if from_end == -1 { ExprKind::None } else { ExprKind::Int(from_end + 1) };
                    let [start, stop, step] =
                        [ExprKind::Int(from_start), stop, ExprKind::None].map(expr);
                    let items =
                        expr(ExprKind::Slice(Box::new([subject.clone(), start, stop, step])));
                    if let Some(name) = &rest.name {
                        self.capture(name, call("%list", [items], span), into)?;
                    }
                }
                _ => {
                    let place =
                        if star.is_some_and(|star| star < index) { from_end } else { from_start };
                    let item =
                        ExprKind::Index(Box::new([subject.clone(), expr(ExprKind::Int(place))]));
                    self.pattern(part, &expr(item), into)?;
                }
            }
        }
        Ok(())
    }

    fn mapping(
        &mut self,
        mapping: &ast::PatternMatchMapping,
        subject: &Expr,
        into: &mut Matcher,
    ) -> Result<()> {
        let (span, keys) = (self.span(mapping), self.exprs(&mapping.keys)?);
        let expr = |kind| Expr { kind, span };
        let entry = |key: &Expr| expr(ExprKind::Index(Box::new([subject.clone(), key.clone()])));
        into.tests.push(call("%isinstance", [subject.clone(), Expr::name("%dict", span)], span));
        for (key, part) in keys.iter().zip(&mapping.patterns) {
            into.tests.push(compare(key, CompareOp::In, subject.clone(), span));
            self.pattern(part, &entry(key), into)?;
        }
        let Some(rest) = &mapping.rest else { return Ok(()) };
        let key = Expr::name(&format!("key%{}", span.start), span);
        let is_left =
            compare(&key, CompareOp::NotIn, expr(ExprKind::Display(Collection::Tuple, keys)), span);
        let item = expr(ExprKind::Display(Collection::Tuple, vec![key.clone(), entry(&key)]));
        let clause = Clause { target: key, iterable: subject.clone(), conditions: vec![is_left] };
        let left = ExprKind::Comprehension(Collection::Dict, Box::new(item), vec![clause]);
        self.capture(rest, expr(left), into)
    }

    /// Each alternative keeps what it captures in hidden variables, which they all share.
    fn alternatives(
        &mut self,
        or: &ast::PatternMatchOr,
        subject: &Expr,
        into: &mut Matcher,
    ) -> Result<()> {
        let span = self.span(or);
        let hidden = |name: &Name| Name { text: format!("{}%{}", name.text, span.start), span };
        let (mut tests, mut shared) = (Vec::new(), None::<Vec<Name>>);
        for alternative in &or.patterns {
            let mut matcher = Matcher::default();
            self.pattern(alternative, subject, &mut matcher)?;
            matcher.captures.sort_by(|(a, _), (b, _)| a.text.cmp(&b.text));
            let names = matcher.captures.iter().map(|(name, _)| name);
            let first = shared.get_or_insert_with(|| names.clone().cloned().collect());
            if !first.iter().map(|name| &name.text).eq(names.map(|name| &name.text)) {
                return Err(self.error(alternative, "the alternatives must assign the same names"));
            }
            let kept =
                matcher.captures.into_iter().map(|(name, value)| binding(hidden(&name), value));
            tests.push(all(matcher.tests.into_iter().chain(kept).collect(), span));
        }
        into.tests.push(Expr { kind: ExprKind::Or(tests), span });
        shared.into_iter().flatten().try_for_each(|name| {
            let value = Expr::name(&hidden(&name).text, span);
            self.add_capture(name, value, or, into)
        })
    }
}

fn all(tests: Vec<Expr>, span: Span) -> Expr {
    Expr { kind: if tests.is_empty() { ExprKind::Bool(true) } else { ExprKind::And(tests) }, span }
}

fn compare(left: &Expr, op: CompareOp, right: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Compare(Box::new(left.clone()), vec![(op, right)]), span }
}

fn call<const N: usize>(built_in: &str, arguments: [Expr; N], span: Span) -> Expr {
    Expr::call(Expr::name(built_in, span), arguments.into(), span)
}

/// A test that assigns and always holds: `(name := value, True)[1]`.
fn binding(name: Name, value: Expr) -> Expr {
    let span = name.span;
    let expr = |kind| Expr { kind, span };
    let both = [ExprKind::Walrus(name, Box::new(value)), ExprKind::Bool(true)].map(expr);
    let parts = [ExprKind::Display(Collection::Tuple, both.into()), ExprKind::Int(1)].map(expr);
    expr(ExprKind::Index(Box::new(parts)))
}
