//! A `match` statement as the `if`s that the parser has made of it, for Python 3.8.

use winnable_core::Result;
use winnable_rules::ir::CompareOp;
use winnable_rules::syntax::{Collection, Expr, ExprKind, Node, ONLY_READ, Stmt, StmtKind};

use super::Writer;

fn has_hidden_names(node: Node) -> bool {
    let mut found = false;
    node.walk(&mut |node| {
        let is_hidden = |name: &str| name.contains('%') && name != ONLY_READ && name != "%bytes";
        found |= matches!(node, Node::Expr(expr) if expr.as_name().is_some_and(is_hidden));
        !found
    });
    found
}

impl Writer<'_> {
    /// The lines of statements, each with `indent` before it.
    pub(super) fn unparsed(&self, block: &[Stmt], indent: &str) -> Result<String> {
        let (mut text, inner) = (String::new(), format!("{indent}    "));
        for (index, statement) in block.iter().enumerate() {
            let (head, body, otherwise) = match &statement.kind {
                StmtKind::If(test, body, otherwise) => {
                    (format!("if {}", self.expr(test)?), body, otherwise)
                }
                StmtKind::While { condition, body, otherwise } => {
                    (format!("while {}", self.expr(condition)?), body, otherwise)
                }
                StmtKind::For { target, iterable, body, otherwise } => (
                    format!("for {} in {}", self.expr(target)?, self.expr(iterable)?),
                    body,
                    otherwise,
                ),
                StmtKind::Def(_) | StmtKind::Try(..) | StmtKind::OnlyInScript(_) => {
                    return Err(self.too_new(statement.span, "this, inside a `match`,"));
                }
                StmtKind::Assign(targets, value) if has_hidden_names(Node::Stmt(statement)) => {
                    text +=
                        &format!("{indent}{} = {}\n", self.expr(&targets[0])?, self.expr(value)?);
                    continue;
                }
                _ if index > 0 && block[index - 1].span == statement.span => continue,
                _ => {
                    text += &format!("{indent}{}\n", self.edited(statement.span));
                    continue;
                }
            };
            text += &format!("{indent}{head}:\n{}", self.unparsed(body, &inner)?);
            if !otherwise.is_empty() {
                text += &format!("{indent}else:\n{}", self.unparsed(otherwise, &inner)?);
            }
        }
        Ok(if text.is_empty() { format!("{indent}pass\n") } else { text })
    }

    fn hidden(&self, name: &str) -> String {
        match name.strip_prefix('%') {
            Some("deque") => self.private("_deque"),
            Some(built_in) => self.built_in(built_in),
            None if name.contains('%') => self.private(&format!("_{}", name.replace('%', "_"))),
            None => name.into(),
        }
    }

    fn expr(&self, expr: &Expr) -> Result<String> {
        let all = |exprs: &[Expr], gap: &str| {
            Ok::<_, winnable_core::Error>(
                exprs.iter().map(|it| self.expr(it)).collect::<Result<Vec<_>>>()?.join(gap),
            )
        };
        Ok(match &expr.kind {
            ExprKind::None => "None".into(),
            ExprKind::Bool(truth) => if *truth { "True" } else { "False" }.into(),
            ExprKind::Int(int) => int.to_string(),
            ExprKind::Name(name) => self.hidden(name),
            _ if !has_hidden_names(Node::Expr(expr)) => format!("({})", self.edited(expr.span)),
            ExprKind::And(operands) => all(operands, " and ")?,
            ExprKind::Or(operands) => format!("({})", all(operands, " or ")?),
            ExprKind::Compare(left, rest) => {
                let symbol = match rest[0].0 {
                    CompareOp::Eq => "==",
                    CompareOp::Ge => ">=",
                    CompareOp::Is => "is",
                    _ => "in",
                };
                format!("{} {symbol} {}", self.expr(left)?, self.expr(&rest[0].1)?)
            }
            ExprKind::Call(call) => {
                format!("{}({})", self.expr(&call.callee)?, all(&call.arguments, ", ")?)
            }
            ExprKind::Display(Collection::Tuple, items) => format!("({},)", all(items, ", ")?),
            ExprKind::Index(parts) => {
                format!("{}[{}]", self.expr(&parts[0])?, self.expr(&parts[1])?)
            }
            ExprKind::Slice(parts) => {
                format!("{}[{}]", self.expr(&parts[0])?, all(&parts[1..], ":")?)
            }
            ExprKind::Walrus(name, value) => {
                format!("({} := {})", self.hidden(&name.text), self.expr(value)?)
            }
            _ => return Err(self.too_new(expr.span, "this pattern")),
        })
    }
}
