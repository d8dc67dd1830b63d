//! What in a rules file stands in the way of a question, and where.

use winnable_core::{Error, Result};

use crate::LoadedRules;
use crate::syntax::{self, Node};

impl LoadedRules {
    /// Fails unless this is impartial normal play, naming what stands in the way of `wanted`.
    pub fn require_normal_play(&self, wanted: &str) -> Result<()> {
        let form = self.form;
        let obstacles = [
            (
                form.misere,
                "MISERE",
                "in misère play, the values of the parts do not give the value of a sum",
            ),
            (form.scoring, "gain", "a scoring game is decided by points, not by the last move"),
            (form.again, "again", "with `again`, the players do not simply alternate"),
            (self.takes_turn(), "turn", "with `turn`, the players have different moves or goals"),
            (
                self.result.is_some(),
                "result",
                "with `result`, a game can end before the moves run out",
            ),
            (form.endless.is_some(), "ENDLESS", "with `ENDLESS`, the players have different goals"),
        ];
        let Some((_, name, why)) = obstacles.into_iter().find(|&(present, ..)| present) else {
            return Ok(());
        };
        let error = Error::input(format!(
            "{wanted} needs impartial normal play, but these rules use `{name}`"
        ))
        .note(why);
        Err(if form.splits { error } else { self.at_name(error, name) })
    }

    /// Points at the first place where the file mentions `name`, if it does.
    pub(crate) fn at_name(&self, error: Error, name: &str) -> Error {
        let mut first = None;
        Node::walk_all(&self.parsed.module, &mut |node| {
            first = first.or(match node {
                Node::Expr(expr) => (expr.as_name() == Some(name)).then_some(expr.span),
                Node::Stmt(syntax::Stmt { kind: syntax::StmtKind::Def(def), .. }) => {
                    let names = [&def.name]
                        .into_iter()
                        .chain(def.parameters.iter().map(|parameter| &parameter.name));
                    names.filter(|found| found.text == name).map(|found| found.span).next()
                }
                Node::Stmt(_) => None,
            });
            first.is_none()
        });
        first.into_iter().fold(error, |error, span| error.at(self.program.place(span)))
    }
}
