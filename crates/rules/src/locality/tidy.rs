//! Makes residual code look as if it were written by hand, which is what the other methods are best at.

use foldhash::{HashMap, HashSet};

use crate::ir::{
    Block, Expr, ExprKind, Function, FunctionKind, Label, Span, Stmt, StmtKind, Stream, Var,
};
use crate::runtime::Value;

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break(Label),
    Continue(Label),
    /// With `None`.
    Return,
}

/// Without needless jumps, labels and copies.
pub(super) fn tidied(block: Block) -> Block {
    let mut block = straightened(block, &[Jump::Return], &[]);
    loop {
        let mut read = HashSet::default();
        each_variable(&mut block, &mut |var, is_assigned| {
            read.extend((!is_assigned).then_some(*var))
        });
        if !drop_unread(&mut block, &read) {
            return block;
        }
    }
}

/// A function of the first variable, with only the variables that it uses.
pub(super) fn function(name: &str, kind: FunctionKind, body: Block, span: Span) -> Function {
    let (mut body, mut numbers) = (tidied(body), HashMap::from_iter([(Var(0), Var(0))]));
    each_variable(&mut body, &mut |var, _| {
        let next = Var(numbers.len());
        *var = *numbers.entry(*var).or_insert(next);
    });
    let variables = vec![String::new(); numbers.len()];
    Function { name: name.into(), span, kind, parameters: 1, variables, body }
}

/// `tail` has the jumps that do the same as reaching the block's end. Each of `renamed` is a label
/// with that of an inner loop, leaving which comes to the same.
fn straightened(mut block: Block, tail: &[Jump], renamed: &[(Label, Label)]) -> Block {
    let jump = |statement: &Stmt| match &statement.kind {
        StmtKind::Break(label) => Some(Jump::Break(*label)),
        StmtKind::Continue(label) => Some(Jump::Continue(*label)),
        StmtKind::Return(Expr { kind: ExprKind::Const(Value::NONE), .. }) => Some(Jump::Return),
        _ => None,
    };
    block.pop_if(|last| jump(last).is_some_and(|jump| tail.contains(&jump)));
    let (mut straight, count) = (Vec::new(), block.len());
    for (index, Stmt { kind, span }) in block.into_iter().enumerate() {
        let tail = if index + 1 == count { tail } else { &[] };
        let round = |label, body| {
            let exits = tail.iter().filter_map(|jump| match jump {
                Jump::Break(outer) => Some((*outer, label)),
                _ => None,
            });
            straightened(
                body,
                &[Jump::Continue(label)],
                &exits.chain(renamed.iter().copied()).collect::<Vec<_>>(),
            )
        };
        let kind = match kind {
            StmtKind::If(condition, yes, no) => StmtKind::If(
                condition,
                straightened(yes, tail, renamed),
                straightened(no, tail, renamed),
            ),
            StmtKind::Loop(label, body) => StmtKind::Loop(label, round(label, body)),
            StmtKind::For(label, streams, body) => {
                StmtKind::For(label, streams, round(label, body))
            }
            StmtKind::Labelled(label, body) => {
                let body = straightened(body, &[tail, &[Jump::Break(label)]].concat(), renamed);
                if !leaves(&body, label) {
                    straight.extend(body);
                    continue;
                }
                StmtKind::Labelled(label, body)
            }
            StmtKind::Break(label) => {
                StmtKind::Break(renamed.iter().find(|it| it.0 == label).map_or(label, |it| it.1))
            }
            other => other,
        };
        straight.push(Stmt { kind, span });
    }
    straight
}

fn leaves(block: &[Stmt], label: Label) -> bool {
    block.iter().any(|statement| {
        matches!(statement.kind, StmtKind::Break(target) if target == label)
            || statement.blocks().any(|inner| leaves(inner, label))
    })
}

/// Says whether it dropped any.
fn drop_unread(block: &mut Block, read: &HashSet<Var>) -> bool {
    fn cannot_fail(expr: &Expr) -> bool {
        matches!(
            expr.kind,
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Global(_) | ExprKind::Tuple(_)
        ) && expr.operands().iter().all(cannot_fail)
    }
    let count = block.len();
    block.retain(|it| !matches!(&it.kind, StmtKind::Assign(var, value) if !read.contains(var) && cannot_fail(value)));
    let mut has_dropped = block.len() < count;
    for statement in block {
        blocks_mut(statement).for_each(|inner| has_dropped |= drop_unread(inner, read));
    }
    has_dropped
}

pub(super) fn blocks_mut(statement: &mut Stmt) -> impl Iterator<Item = &mut Block> {
    let blocks = match &mut statement.kind {
        StmtKind::If(_, yes, no) => [Some(yes), Some(no)],
        StmtKind::Loop(_, body) | StmtKind::For(_, _, body) | StmtKind::Labelled(_, body) => {
            [Some(body), None]
        }
        _ => [None, None],
    };
    blocks.into_iter().flatten()
}

/// Visits them in the order of the text, saying which are being assigned.
pub(super) fn each_variable(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Var, bool)) {
    fn in_expr(expr: &mut Expr, visit: &mut dyn FnMut(&mut Var, bool)) {
        if let ExprKind::Var(var) | ExprKind::MaybeUnbound(var) = &mut expr.kind {
            visit(var, false);
        }
        expr.operands_mut().iter_mut().for_each(|operand| in_expr(operand, visit));
    }
    for statement in block {
        match &mut statement.kind {
            StmtKind::Assign(var, value) => {
                in_expr(value, visit);
                visit(var, true);
            }
            StmtKind::Unpack { targets, value, .. } => {
                in_expr(value, visit);
                targets.iter_mut().for_each(|var| visit(var, true));
            }
            StmtKind::For(_, streams, _) => {
                for (var, stream) in streams {
                    match stream {
                        Stream::Range(bounds) => {
                            bounds.iter_mut().for_each(|it| in_expr(it, visit))
                        }
                        Stream::Count(from) | Stream::Each(from) | Stream::Reversed(from) => {
                            in_expr(from, visit)
                        }
                    }
                    visit(var, true);
                }
            }
            StmtKind::SetGlobal(_, value)
            | StmtKind::Eval(value)
            | StmtKind::If(value, ..)
            | StmtKind::Return(value)
            | StmtKind::Yield(value)
            | StmtKind::Fail(value) => in_expr(value, visit),
            StmtKind::Loop(..)
            | StmtKind::Labelled(..)
            | StmtKind::Break(_)
            | StmtKind::Continue(_) => {}
            StmtKind::Try(..) => unreachable!("only a script has one"),
        }
        blocks_mut(statement).for_each(|inner| each_variable(inner, visit));
    }
}
