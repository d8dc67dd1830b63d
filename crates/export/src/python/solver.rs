//! Fits the solver's text to one game.

use std::ops::Range;

use winnable_rules::syntax::{ExprKind, Node, Stmt, StmtKind};

use super::{SOLVER, Writer};
use crate::Shortcut;
use crate::outline::names::{Names, bound_by};
use crate::template::{fill, section};

/// Each question's name, its answer for a state, and its answer for a sum with some Grundy value.
const QUESTIONS: [(&str, &str, &str); 6] = [
    ("wins", "lambda state: _outcome(state) == 1", "lambda total: total != 0"),
    ("loses", "lambda state: _outcome(state) == -1", "lambda total: total == 0"),
    ("draws", "lambda state: _outcome(state) == 0", "lambda total: False"),
    ("grundy", "_grundy", "lambda total: total"),
    ("score", "_score", "None"),
    ("winning_moves", "_winning_moves", "None"),
];

impl Writer<'_> {
    pub(super) fn solver(&self) -> String {
        let outline = self.outline;
        let holds = |part: &str| {
            outline.needs(part).unwrap_or_else(|| match part {
                "rich" => self.moves_are_rich(),
                "asks" => !outline.questions.is_empty(),
                "steady" => self.steady_questions > 0,
                "knows" => !outline.shortcuts.is_empty(),
                "restores" => outline.main_reads_constants(),
                "names_inputs" => {
                    outline.questions.iter().any(|it| it.arguments.len() < outline.inputs().len())
                }
                _ => false,
            })
        };
        let either = |part: &str, a: &str, b: &str| self.apart(if holds(part) { a } else { b });
        let after = match (holds("rich"), outline.game.sided) {
            (false, _) => "move",
            (true, false) => "move.parts[0]",
            (true, true) if outline.game.again => "(move.parts[0], state[1] ^ (not move.again))",
            (true, true) => "(move.parts[0], 1 - state[1])",
        };
        let listed = |names: Vec<&String>| {
            format!(
                "({})",
                names.iter().map(|it| format!("\"{it}\", ")).collect::<String>().trim_end()
            )
        };
        let globals = [("searches", ", _tables, _kept_room"), ("restores", ", _values")]
            .map(|(part, names)| either(part, names, ""));
        let is_single = outline.rules.fields.len() == 1;
        let values = [
            ("title", section("#", outline.solver_title()).trim().into()),
            ("last_parameter", either("steady", ", _last=None", "")),
            ("last_argument", either("steady", ", _last", "")),
            ("turn_note", either("sided", " and a turn", "")),
            ("moves", self.call("moves")),
            ("result", self.call("result")),
            ("known_grundy", self.shortcuts(&outline.knowledge.grundy, "return {}", "")),
            ("known_outcome", self.known_outcome()),
            ("known_parameter", either("knows", ", known=None", "")),
            ("known_grundy_argument", either("knows_grundy", ", _known_grundy", "")),
            ("known_outcome_argument", either("knows_outcome", ", _known_outcome", "")),
            ("after", after.into()),
            (
                "to",
                if holds("rich") {
                    "move.parts[0]".into()
                } else {
                    either("sided", "move[0]", "move")
                },
            ),
            ("reply", either("repeats", "reply if move.again else -reply", "-reply")),
            (
                "stuck",
                if outline.game.scoring {
                    "0".into()
                } else {
                    either("misere", "(1 if MISERE else -1)", "-1")
                },
            ),
            ("derive", self.derive()),
            ("varying", listed(self.varying_names().iter().collect())),
            ("inputs", listed(outline.inputs().iter().collect())),
            ("more_globals", globals.concat()),
            ("of_sum_parameter", either("starts_split", ", of_sum", "")),
            ("unpacked", if is_single { "position," } else { "position" }.into()),
            ("state", either("sided", "(position, int(turn))", "position")),
            ("questions", self.questions()),
        ];
        fill(&self.apart(&SOLVER.select(holds)), &values)
    }

    /// A call of one of the file's functions on `state`.
    fn call(&self, function: &str) -> String {
        let sided = self.outline.game.sided;
        let turn = if !self.outline.takes_turn(function) {
            ""
        } else if sided {
            "state[1], "
        } else {
            "0, "
        };
        let star = if self.outline.rules.fields.len() == 1 { "" } else { "*" };
        format!("{function}({turn}{star}{})", if sided { "state[0]" } else { "state" })
    }

    /// `answer` has a `{}` for the value, and `otherwise` follows unless one covers everything.
    fn shortcuts(&self, shortcuts: &[Shortcut], answer: &str, otherwise: &str) -> String {
        let mut text = String::new();
        for shortcut in shortcuts {
            let answer = self.apart(answer).replace("{}", &self.call(&shortcut.value));
            match &shortcut.covers {
                Some(covers) => {
                    text += &format!("    if {}:\n        {answer}\n", self.call(covers))
                }
                None => return format!("{text}    {answer}"),
            }
        }
        (text + &self.apart(otherwise)).trim_end().into()
    }

    fn known_outcome(&self) -> String {
        let knowledge = self.outline.knowledge;
        let by_grundy = "    value = _known_grundy(state)\n    return None if value is None else 1 if value else -1";
        let otherwise = if knowledge.grundy.is_empty() { "" } else { by_grundy };
        self.shortcuts(&knowledge.outcome, "return _for_mover({}, state)", otherwise)
    }

    fn questions(&self) -> String {
        let (outline, mut text) = (self.outline, String::new());
        for (name, answer, of_sum) in QUESTIONS {
            if outline.asked_names.contains(name) {
                let of_sum =
                    if outline.game.starts_split { format!(", {of_sum}") } else { String::new() };
                text += &format!("{name} = _question({answer}{of_sum})\n");
            }
            if self.inner_questions.contains(name) {
                let position = if outline.rules.fields.len() == 1 {
                    "_frozen(fields[0])"
                } else {
                    "_frozen(fields)"
                };
                let state = if outline.game.sided {
                    format!("({position}, turn)")
                } else {
                    position.into()
                };
                text += &format!("_{name}_at = lambda *fields, turn=0: ({answer})({state})\n");
            }
        }
        self.apart(text.trim_end())
    }

    /// The annotation of an assignment, which a `global` name cannot have.
    fn annotation(&self, statement: &Stmt) -> Option<Range<u32>> {
        let StmtKind::Assign(targets, value) = &statement.kind else { return None };
        let start = targets[0].span.end;
        let between = self.outline.source.text().get(start as usize..value.span.start as usize)?;
        between.trim_start().starts_with(':').then_some(start..start + between.rfind('=')? as u32)
    }

    /// With the functions whose defaults vary, since the whole `def` runs again.
    fn varying_names(&self) -> Names {
        let spans: Vec<_> =
            self.needed().filter(|it| it.is_varying).map(|it| it.statement.span).collect();
        let defs = self.needed().filter(|it| it.is_def() && spans.contains(&it.statement.span));
        let names =
            defs.flat_map(|it| bound_by(it.statement)).chain(self.outline.top.varying.clone());
        names.filter(|name| !name.contains('%')).collect()
    }

    /// The top-level statements that depend on the constants, as the body of a function.
    fn derive(&self) -> String {
        let (outline, sites) = (self.outline, self.outline.sites());
        let (given, shaped) = (self.private("_given"), self.private("_shaped"));
        let names = Vec::from_iter(self.varying_names());
        let (mut text, mut last) = (format!("    global {}", names.join(", ")), None);
        for line in self.needed().filter(|line| line.is_varying) {
            let span = line.statement.span;
            if last.replace(span) == Some(span) {
                continue;
            }
            let (mut edits, mut strings) = (Vec::new(), Vec::new());
            Node::Stmt(line.statement).walk(&mut |node| {
                match node {
                    Node::Stmt(statement) => {
                        edits.extend(self.annotation(statement).map(|range| (range, " ".into())));
                        for name in
                            statement.target_names().iter().filter(|it| sites.contains(&it.span))
                        {
                            let name = &name.text;
                            let more = format!("; {name} = {shaped}({given}[\"{name}\"], {name})");
                            let is_always = outline.given.iter().any(|it| it.0 == *name && it.1);
                            let more = if is_always {
                                more
                            } else {
                                format!("{more} if \"{name}\" in {given} else {name}")
                            };
                            edits.push((statement.span.end..statement.span.end, more));
                        }
                    }
                    Node::Expr(expr)
                        if matches!(expr.kind, ExprKind::Str(_) | ExprKind::Joined(_)) =>
                    {
                        strings.push(expr.span)
                    }
                    Node::Expr(_) => {}
                }
                true
            });
            // A line that starts inside a string keeps its place.
            let breaks =
                outline.text(span).match_indices('\n').map(|(at, _)| span.start + at as u32 + 1);
            let is_free = |at: &u32| {
                !strings.iter().any(|it| (it.start..it.end).contains(at))
                    && !self.edits.iter().any(|it| it.0.contains(at))
            };
            edits.extend(breaks.filter(is_free).map(|at| (at..at, "    ".into())));
            let is_rewritten = |it: &(Range<u32>, String)| {
                it.1.contains('\n') && it.0.start >= span.start && it.0.end <= span.end
            };
            let body = match self.edits.iter().any(is_rewritten) {
                true => {
                    edits.retain(|it| it.1 != "    ");
                    self.edited_with(span, &edits).replace('\n', "\n    ")
                }
                false => self.edited_with(span, &edits),
            };
            text += &format!("\n    {body}");
        }
        text
    }
}
