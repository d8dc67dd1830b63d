//! The same rules, with each loop that looks for divisors cut down to a square root of its rounds.
//!
//! In `for d in range(a, b): if n % d == 0: …` a round does nothing unless `d` divides `n`. Those `d`
//! are some up to the root of `n`, and then `n` divided by those, from the root down. The loop takes
//! just these, in the same order, and its last round, which leaves the variables as they would be.

use std::sync::Arc;

use crate::LoadedRules;
use crate::ir::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, Function, Label, Span, Stmt, StmtKind, Stream,
    UnaryOp, Var,
};
use crate::runtime::{Tag, Value};

/// What a value is, in terms of the loop's counter and of a variable.
#[derive(Clone, Copy)]
enum Term {
    Counter,
    Outer(Var),
    /// It is true just where the counter does not divide the variable.
    Remainder(Var),
    Divides(Var),
}

impl LoadedRules {
    /// For running, not for reading.
    #[must_use]
    pub fn with_divisor_loops_shortened(mut self) -> Self {
        for index in 0..self.program.functions.len() {
            if has_divisor_loop(&self.program.functions[index].body) {
                let function = &mut Arc::make_mut(&mut self.program).functions[index];
                let Function { body, variables, .. } = Arc::make_mut(function);
                shorten(body, variables);
            }
        }
        self
    }
}

fn has_divisor_loop(block: &[Stmt]) -> bool {
    block
        .iter()
        .any(|statement| dividend(statement).is_some() || statement.blocks().any(has_divisor_loop))
}

/// The variable that the counter of a loop must divide, if a round is to do more than assign.
fn dividend(statement: &Stmt) -> Option<Var> {
    let StmtKind::For(label, streams, body) = &statement.kind else { return None };
    let [(counter, Stream::Range(bounds))] = &streams[..] else { return None };
    matches!(bounds[2].kind, ExprKind::Const(step) if step == Value::int(1)).then_some(())?;
    let mut terms = vec![(*counter, Term::Counter)];
    for (index, step) in body.iter().enumerate() {
        let is_idle = |block: &[Stmt]| match block {
            [] => index + 1 == body.len(),
            [only] => matches!(only.kind, StmtKind::Continue(target) if target == *label),
            _ => false,
        };
        match &step.kind {
            StmtKind::Assign(var, value) => terms.push((*var, term(value, &terms)?)),
            StmtKind::If(condition, yes, no) => {
                let (mut first, is_all) = (condition, |it: &Expr| std::ptr::eq(it, condition));
                while let ExprKind::And(both) = &first.kind {
                    first = &both[0];
                }
                let dividend = match term(first, &terms)? {
                    Term::Divides(dividend) if is_idle(no) => dividend,
                    Term::Remainder(dividend) if is_idle(yes) && is_all(first) => dividend,
                    _ => return None,
                };
                // The variables that a round reads before its test must be the same in each.
                let is_fixed = terms
                    .iter()
                    .all(|(_, term)| !matches!(term, Term::Outer(it) if *it != dividend));
                return (is_fixed && !assigns(statement, dividend)).then_some(dividend);
            }
            _ => return None,
        }
    }
    None
}

fn term(expr: &Expr, terms: &[(Var, Term)]) -> Option<Term> {
    let is_zero = |it: &Expr| matches!(it.kind, ExprKind::Const(value) if value == Value::int(0));
    let first = || term(&expr.operands()[0], terms);
    Some(match &expr.kind {
        ExprKind::Var(var) => {
            terms.iter().rfind(|it| it.0 == *var).map_or(Term::Outer(*var), |it| it.1)
        }
        ExprKind::Binary(BinaryOp::Mod, both) => match (first()?, term(&both[1], terms)?) {
            (Term::Outer(dividend), Term::Counter) => Term::Remainder(dividend),
            _ => return None,
        },
        ExprKind::Compare(CompareOp::Ne, both) if is_zero(&both[1]) => {
            first().filter(|it| matches!(it, Term::Remainder(_)))?
        }
        ExprKind::Compare(CompareOp::Eq, both) if !is_zero(&both[1]) => return None,
        ExprKind::Compare(CompareOp::Eq, _) | ExprKind::Unary(UnaryOp::Not, _) => match first()? {
            Term::Remainder(dividend) => Term::Divides(dividend),
            _ => return None,
        },
        _ => return None,
    })
}

fn assigns(statement: &Stmt, var: Var) -> bool {
    fn within(expr: &Expr, var: Var) -> bool {
        matches!(&expr.kind, ExprKind::Block(block, _) if block.iter().any(|it| assigns(it, var)))
            || expr.operands().iter().any(|operand| within(operand, var))
    }
    statement.targets().contains(&var)
        || statement.operands().any(|operand| within(operand, var))
        || statement.blocks().flatten().any(|inner| assigns(inner, var))
}

fn shorten(block: &mut Vec<Stmt>, variables: &mut Vec<String>) {
    for mut statement in std::mem::take(block) {
        let dividend = dividend(&statement);
        match &mut statement.kind {
            StmtKind::If(_, yes, no) => {
                [yes, no].into_iter().for_each(|inner| shorten(inner, variables))
            }
            StmtKind::Loop(_, body) | StmtKind::For(_, _, body) | StmtKind::Labelled(_, body) => {
                shorten(body, variables);
            }
            _ => {}
        }
        match (dividend, statement.kind) {
            (Some(dividend), StmtKind::For(label, mut streams, body)) => {
                let Some((counter, Stream::Range(bounds))) = streams.pop() else { unreachable!() };
                let fresh = std::array::from_fn(|index| Var(variables.len() + index));
                variables.resize(variables.len() + fresh.len(), String::new());
                block.extend(Code(statement.span).divisor_loop(
                    (label, counter, *bounds, body),
                    dividend,
                    fresh,
                ));
            }
            (_, kind) => block.push(Stmt { kind, span: statement.span }),
        }
    }
}

/// Writes IR, all at one place in the source.
struct Code(Span);

impl Code {
    /// ```text
    /// root = isqrt(n) if all are ints and 1 <= first and 0 < n and 2 * isqrt(n) + 1 < stop - first else 0
    /// for step in range(1, 2 * root + 2) if root else range(first, stop):
    ///     d = step
    ///     if root:
    ///         if step > 2 * root:
    ///             d = stop - 1
    ///             if n % d == 0: continue
    ///         else:
    ///             if step > root: d = 2 * root + 1 - step
    ///             if n % d: continue
    ///             if step > root:
    ///                 d = n // d
    ///                 if d <= root: continue
    ///             if d < first or d >= stop: continue
    ///     counter = d
    /// ```
    fn divisor_loop(
        &self,
        (label, counter, [from, to, _], body): (Label, Var, [Expr; 3], Vec<Stmt>),
        n: Var,
        [first, stop, root, step, d]: [Var; 5],
    ) -> Vec<Stmt> {
        use BinaryOp::{Add, FloorDiv, Mod, Sub};
        use CompareOp::{Eq, Ge, Gt, Le, Lt};
        let expr = |kind| Expr { kind, span: self.0 };
        let (var, int) =
            (|var| expr(ExprKind::Var(var)), |int| expr(ExprKind::Const(Value::int(int))));
        let binary = |a, op, b| expr(ExprKind::Binary(op, Box::new([a, b])));
        let compare = |a, op, b| expr(ExprKind::Compare(op, Box::new([a, b])));
        let choice = |test, yes, no| expr(ExprKind::If(Box::new([test, yes, no])));
        let statement = |kind| Stmt { kind, span: self.0 };
        let set = |var, value| statement(StmtKind::Assign(var, value));
        let when = |test, then| statement(StmtKind::If(test, then, Vec::new()));
        let skip_if = |test| when(test, vec![statement(StmtKind::Continue(label))]);
        let is_int =
            |it| expr(ExprKind::Builtin(Builtin::HasTag, vec![var(it), int(1 << Tag::Int as u8)]));
        let isqrt = || expr(ExprKind::Builtin(Builtin::Isqrt, vec![var(n)]));
        let last_step = |root: Expr| binary(binary(root.clone(), Add, root), Add, int(1));

        let pays = [
            is_int(n),
            is_int(first),
            is_int(stop),
            compare(var(first), Gt, int(0)),
            compare(var(n), Gt, int(0)),
        ]
        .into_iter()
        .chain([compare(last_step(isqrt()), Lt, binary(var(stop), Sub, var(first)))])
        .reduce(|a, b| expr(ExprKind::And(Box::new([a, b]))))
        .expect("there are several");
        let is_upper = || compare(var(step), Gt, var(root));
        let last_round = vec![
            set(d, binary(var(stop), Sub, int(1))),
            skip_if(compare(binary(var(n), Mod, var(d)), Eq, int(0))),
        ];
        let divisor = vec![
            when(is_upper(), vec![set(d, binary(last_step(var(root)), Sub, var(step)))]),
            skip_if(binary(var(n), Mod, var(d))),
            when(
                is_upper(),
                vec![
                    set(d, binary(var(n), FloorDiv, var(d))),
                    skip_if(compare(var(d), Le, var(root))),
                ],
            ),
            skip_if(compare(var(d), Lt, var(first))),
            skip_if(compare(var(d), Ge, var(stop))),
        ];
        let is_last = compare(var(step), Eq, last_step(var(root)));
        let round = [
            set(d, var(step)),
            when(var(root), vec![statement(StmtKind::If(is_last, last_round, divisor))]),
            set(counter, var(d)),
        ];
        let bounds = [
            choice(var(root), int(1), var(first)),
            choice(var(root), binary(last_step(var(root)), Add, int(1)), var(stop)),
            int(1),
        ];
        let streams = vec![(step, Stream::Range(Box::new(bounds)))];
        vec![
            set(first, from),
            set(stop, to),
            set(root, choice(pays, isqrt(), int(0))),
            statement(StmtKind::For(label, streams, round.into_iter().chain(body).collect())),
        ]
    }
}
