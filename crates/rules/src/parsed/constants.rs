//! The top-level assignments that a question may replace.

use foldhash::HashMap;

use crate::lower::Constant;
use crate::syntax::{Expr, Node, Stmt, StmtKind};

/// Settings that a question may give even if the file does not.
pub(super) const SETTINGS: [&str; 2] = ["MISERE", "ENDLESS"];

/// Each name that is assigned at top level outside any loop, and the settings.
pub(super) fn constants(module: &[Stmt]) -> Vec<Constant> {
    let mut found = Found::default();
    found.block(module, &mut Vec::new());
    for name in SETTINGS {
        found.constant(name);
    }
    found.constants
}

#[derive(Default)]
struct Found {
    constants: Vec<Constant>,
    indices: HashMap<String, usize>,
}

impl Found {
    fn constant(&mut self, name: &str) -> &mut Constant {
        let index = *self.indices.entry(name.into()).or_insert(self.constants.len());
        if index == self.constants.len() {
            self.constants.push(Constant {
                name: name.into(),
                sites: Vec::new(),
                is_optional: true,
            });
        }
        &mut self.constants[index]
    }

    fn block<'a>(&mut self, block: &'a [Stmt], conditions: &mut Vec<&'a Expr>) {
        for statement in block {
            match &statement.kind {
                StmtKind::If(condition, then, otherwise) => {
                    conditions.push(condition);
                    self.block(then, conditions);
                    self.block(otherwise, conditions);
                    conditions.pop();
                }
                StmtKind::Assign(_, value) => {
                    for name in statement.target_names().iter().filter(|it| !it.text.contains('%'))
                    {
                        // `A = sorted(A)` and `if K > 9: K = 9` work on the given value, and stay.
                        let is_derived = self.indices.contains_key(&name.text)
                            && conditions.iter().chain([&value]).any(|it| mentions(it, &name.text));
                        let constant = self.constant(&name.text);
                        if !is_derived {
                            constant.is_optional &=
                                !(constant.sites.is_empty() && conditions.is_empty());
                            constant.sites.push(name.span);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn mentions(expr: &Expr, name: &str) -> bool {
    let mut found = false;
    Node::Expr(expr).walk(&mut |node| {
        found |= matches!(node, Node::Expr(expr) if expr.as_name() == Some(name));
        !found
    });
    found
}
