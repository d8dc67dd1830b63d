//! A rules file as Python 3.8: its own text with a few edits, between a prelude and a solver.

mod matching;
mod solver;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use winnable_core::{Error, Result};
use winnable_rules::ir::{BinaryOp, Span};
use winnable_rules::syntax::{self, Expr, ExprKind, Node, Stmt, StmtKind};

use crate::outline::{Line, Outline, asked, claim, is_built_in};
use crate::template::{Template, comment, pieces, section, words};
use crate::{Program, cpp};

const PRELUDE: Template = Template { text: include_str!("prelude.template"), mark: "#@" };
const SOLVER: Template = Template { text: include_str!("solver.template"), mark: "#@" };

/// The built-ins that the prelude and the solver use, besides those of the rules language.
const OTHER_BUILT_INS: [&str; 6] =
    ["globals", "hasattr", "object", "type", "Exception", "ValueError"];

struct Writer<'a> {
    outline: &'a Outline<'a>,
    /// Every word of the file and its shortcuts.
    words: BTreeSet<&'a str>,
    /// Replacements of ranges of the source, which do not overlap.
    edits: Vec<(Range<u32>, String)>,
    /// The built-ins that the file hides, and that our own text needs.
    hidden: RefCell<BTreeSet<String>>,
    /// What the prelude must supply.
    supplies: BTreeSet<&'static str>,
    /// The questions that shortcuts ask.
    inner_questions: BTreeSet<&'a str>,
    /// How many questions are told when their constants cannot have changed.
    steady_questions: usize,
}

pub(crate) fn program<'a>(outline: &'a Outline<'a>) -> Result<Program> {
    let end = outline.library[0].span.start as usize;
    let mut writer = Writer {
        outline,
        words: words(&outline.source.text()[..end]).collect(),
        edits: Vec::new(),
        hidden: RefCell::default(),
        supplies: BTreeSet::new(),
        inner_questions: BTreeSet::new(),
        steady_questions: 0,
    };
    writer.edit()?;
    let own = writer.own_text();
    let solver = writer.solver();
    let prelude = writer.prelude(&own);
    let docstring = outline.docstring().map(|text| format!("\n\n{text}")).unwrap_or_default();
    let heading = comment("#", &(outline.heading() + &docstring));
    let [support, rules] =
        ["Support code", "The rules, input and output"].map(|it| section("#", it));
    let source = format!("{heading}{support}{prelude}\n{rules}\n{}\n{solver}", own.trim());
    Ok(Program { source: source.replace("\r\n", "\n"), searches: outline.solvers.searches() })
}

impl<'a> Writer<'a> {
    fn needed(&self) -> impl Iterator<Item = &'a Line<'a>> + use<'a> {
        self.outline.top.statements.iter().filter(|line| line.is_needed)
    }

    fn too_new(&self, span: Span, what: &str) -> Error {
        self.outline
            .error(span, format!("{what} cannot be exported to Python 3.8"))
            .with_help("write it as Python 3.8 would have it, or use `--lang cpp`")
    }

    /// One of our own names, changed if the file has it too.
    fn private(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.words.contains(name.as_str()) {
            name.push('_');
        }
        name
    }

    fn built_in(&self, name: &str) -> String {
        if !self.outline.own_names.contains(name) {
            return name.into();
        }
        self.hidden.borrow_mut().insert(name.into());
        self.private(&format!("_own_{name}"))
    }

    /// Our own text, with names that the file's cannot clash with.
    fn apart(&self, text: &str) -> String {
        let piece = |(piece, is_name): (&str, bool)| match piece {
            _ if !is_name || piece == "_" || piece.starts_with("__") || asked(piece).is_some() => {
                piece.into()
            }
            _ if piece.starts_with('_') => self.private(piece),
            _ if is_built_in(piece)
                && piece.starts_with(char::is_lowercase)
                && !matches!(piece, "xor" | "gcd" | "isqrt")
                || OTHER_BUILT_INS.contains(&piece) =>
            {
                self.built_in(piece)
            }
            _ => piece.to_owned(),
        };
        pieces(text, "#").into_iter().map(piece).collect()
    }

    fn edit(&mut self) -> Result<()> {
        let outline = self.outline;
        let is_needed = |span: Span| {
            outline
                .top
                .statements
                .iter()
                .any(|it| it.is_needed && contains(it.statement.span, span))
        };
        if let Some((span, what)) =
            syntax::newer_than_3_8(outline.source).into_iter().find(|it| is_needed(it.0))
        {
            return Err(self.too_new(span, "this syntax").note(what));
        }
        outline.top.each_use(&mut |name, expr| {
            if outline.is_appended(expr.span) && is_built_in(name) {
                self.inner_questions.extend(asked(name).map(|_| name));
                let text = if asked(name).is_some() {
                    self.private(&format!("_{name}_at"))
                } else {
                    self.built_in(name)
                };
                self.edits.push((expr.span.start..expr.span.end, text));
            }
        });
        let (mut nodes, mut blocks) = (Vec::new(), Vec::<&[Stmt]>::new());
        for line in self.needed() {
            Node::Stmt(line.statement).walk(&mut |node| {
                nodes.push(node);
                true
            });
        }
        self.edits.extend(
            outline.indexes.iter().map(|it| (it.place.start..it.place.end, it.rows.clone())),
        );
        self.note_steady_questions(&nodes);
        for node in nodes {
            match node {
                Node::Expr(expr) => self.edit_expr(expr)?,
                Node::Stmt(Stmt { kind: StmtKind::Refused(error), .. }) => {
                    return Err(error.clone());
                }
                Node::Stmt(Stmt { kind: StmtKind::Def(def), .. }) => blocks.push(&def.body),
                Node::Stmt(statement) => blocks.extend(statement.blocks()),
            }
        }
        blocks.insert(0, outline.statements);
        for block in blocks {
            self.edit_matches(block)?;
        }
        Ok(())
    }

    /// Large constants are compared once in a loop that cannot change them. A new list before the
    /// loop remembers which constants the question set.
    fn note_steady_questions(&mut self, nodes: &[Node]) {
        // A `match` is rewritten as a whole.
        if self.words.contains("match") {
            return;
        }
        let (text, steady) = (self.outline.source.text(), cpp::steady_questions(self.outline));
        for node in nodes {
            let Node::Expr(Expr { kind: ExprKind::Call(call), span }) = node else { continue };
            let Some(&within) = call.keywords.iter().find_map(|it| steady.get(&it.1.span)) else {
                continue;
            };
            let indent = text[..within.start as usize].rsplit('\n').next().unwrap_or("");
            let is_clause =
                matches!(words(self.outline.text(within)).next(), Some("elif" | "except"));
            if contains(within, *span) && indent.trim().is_empty() && !is_clause {
                self.steady_questions += 1;
                let name = self.private(&format!("_steady{}", self.steady_questions));
                let (keyword, at) = (self.private("_last"), call.keywords[0].0.span.start);
                self.edits.push((within.start..within.start, format!("{name} = []\n{indent}")));
                self.edits.push((at..at, format!("{keyword}={name}, ")));
            }
        }
    }

    fn edit_expr(&mut self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Attribute(base, name)
                if name.text == "bit_count" && base.as_name() == Some("int") =>
            {
                self.edits.push((expr.span.start..expr.span.end, self.private("_bit_count")));
                self.supplies.insert("_bit_count");
            }
            ExprKind::Attribute(_, name)
                if matches!(name.text.as_str(), "removeprefix" | "removesuffix" | "total") =>
            {
                return Err(self.too_new(name.span, &format!("`{}`", name.text)));
            }
            ExprKind::Binary(BinaryOp::BitOr, parts)
                if parts.iter().any(|it| matches!(it.kind, ExprKind::Dict(_))) =>
            {
                return Err(self.too_new(expr.span, "`|` of dicts"));
            }
            ExprKind::Call(call) => {
                let (name, base) = match &call.callee.kind {
                    ExprKind::Attribute(base, name) => {
                        (name.text.as_str(), Some((base, name.span)))
                    }
                    _ => (call.callee.as_name().unwrap_or(""), None),
                };
                let is_new = |keyword: &str| match keyword {
                    "key" => name.starts_with("bisect") || name.starts_with("insort"),
                    _ => keyword == "strict" && name == "zip",
                };
                if let Some((keyword, _)) = call.keywords.iter().find(|it| is_new(&it.0.text)) {
                    return Err(self.too_new(keyword.span, &format!("this keyword of `{name}`")));
                } else if name == "gcd"
                    && (call.arguments.len() != 2 || call.arguments.iter().any(Expr::is_starred))
                {
                    self.supplies.insert("any_gcd");
                } else if let Some((_, span)) =
                    base.filter(|it| name == "bit_count" && it.0.as_name() != Some("int"))
                {
                    let dot = self.outline.source.text()[..span.start as usize]
                        .rfind('.')
                        .expect("a method has a dot");
                    self.edits
                        .push((expr.span.start..expr.span.start, self.private("_bit_count") + "("));
                    self.edits.push((dot as u32..expr.span.end, ")".into()));
                    self.supplies.insert("_bit_count");
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Rewrites each `match` of a block, unless it is inside one that is rewritten.
    fn edit_matches(&mut self, block: &[Stmt]) -> Result<()> {
        for (index, statement) in block.iter().enumerate() {
            let span = statement.span;
            let is_covered =
                |it: &(Range<u32>, String)| it.0.start <= span.start && span.end <= it.0.end;
            if statement.target_names().first().is_some_and(|it| it.text.starts_with("subject%"))
                && !self.edits.iter().any(is_covered)
            {
                let count = block[index..].iter().take_while(|it| it.span == span).count();
                let before = &self.outline.source.text()[..span.start as usize];
                let indent = &before[before.rfind('\n').map_or(0, |it| it + 1)..];
                let text = self.unparsed(&block[index..][..count], indent)?;
                self.supplies.extend(text.contains("_deque").then_some("_deque"));
                self.edits.retain(|it| it.0.start < span.start || it.0.start >= span.end);
                self.edits.push((span.start..span.end, text.trim().into()));
            }
        }
        Ok(())
    }

    fn edited(&self, span: Span) -> String {
        self.edited_with(span, &[])
    }

    fn edited_with(&self, span: Span, more: &[(Range<u32>, String)]) -> String {
        let is_inside =
            |it: &&(Range<u32>, String)| span.start <= it.0.start && it.0.end <= span.end;
        let mut edits: Vec<_> = self.edits.iter().chain(more).filter(is_inside).collect();
        edits.sort_by_key(|it| (it.0.start, it.0.end));
        let (mut text, mut start) = (String::new(), span.start);
        for (range, replacement) in edits {
            text = text
                + self.outline.text(Span { start, end: range.start.max(start), ..span })
                + replacement;
            start = range.end.max(start);
        }
        text + self.outline.text(Span { start, ..span })
    }

    /// The statements that are needed, with their comments.
    fn own_text(&self) -> String {
        let outline = self.outline;
        let is_import = |line: &&Line| matches!(line.statement.kind, StmtKind::Import { .. });
        let in_use: BTreeSet<_> = self
            .needed()
            .filter(|it| !is_import(it))
            .flat_map(|it| words(outline.text(it.statement.span)))
            .collect();
        let is_kept = |line: &&Line| match &line.statement.kind {
            StmtKind::Import { module, .. }
                if matches!(module.text.as_str(), "winnable" | "__future__" | "typing") =>
            {
                false
            }
            StmtKind::Import { alias, .. } => {
                alias.text == "*" || in_use.contains(alias.text.as_str())
            }
            _ => line.is_needed,
        };
        let (mut text, mut last, mut follows_def) = (String::new(), None::<Span>, false);
        let mut title = Some(section("#", "The formula").trim_start().to_owned());
        for line in outline.top.statements.iter().filter(is_kept) {
            let span = line.statement.span;
            if last.is_some_and(|last| last == span) {
                continue;
            }
            let (own, end) = (self.edited(span), last.map_or(0, |it| it.end));
            let shortcut = outline
                .shortcuts
                .iter()
                .find(|it| it.1.contains(&span.start) && !it.1.contains(&end.saturating_sub(1)));
            let is_def = own.starts_with("def ") || own.starts_with('@');
            let has_gap =
                outline.text(Span { start: end, end: span.start, ..span }).matches('\n').count()
                    > 1;
            text += if is_def || follows_def || shortcut.is_some() {
                "\n\n"
            } else if has_gap {
                "\n"
            } else {
                ""
            };
            if let Some((shortcut, _)) = shortcut {
                text.extend(title.take().map(|title| title + "\n"));
                text += &comment("#", &claim(shortcut));
            }
            text += &comment("#", &outline.comments_above(span).join("\n"));
            let after = outline
                .comment_after(span.end)
                .map(|it| format!("  {}", comment("#", it)))
                .filter(|it| it.ends_with('\n'));
            text = text + &own + &after.unwrap_or("\n".into());
            (last, follows_def) = (Some(span), is_def);
        }
        text
    }

    fn prelude(&self, own: &str) -> String {
        let (outline, own): (_, BTreeSet<_>) = (self.outline, words(own).collect());
        let holds = |part: &str| match part.split_once('.') {
            Some((module, member)) => own.contains(module) && own.contains(member),
            None if part == "rich" => self.moves_are_rich(),
            None if part == "has_guard" => own.contains("__name__"),
            None => {
                self.supplies.contains(part)
                    || outline.predefined.contains(part)
                    || outline.needs(part) == Some(true)
            }
        };
        let text = self.apart(&PRELUDE.select(holds));
        let alias = |name: &String| format!("{} = {name}\n", self.private(&format!("_own_{name}")));
        let hidden = self.hidden.borrow();
        let is_ours = |name: &&String| PRELUDE.conditions().any(|it| it == *name);
        let (future, rest) = text.split_at(text.find('\n').map_or(0, |it| it + 1));
        let before: String = hidden.iter().filter(|it| !is_ours(it)).map(alias).collect();
        let after: String = hidden.iter().filter(is_ours).map(alias).collect();
        format!("{future}{before}{rest}{}{after}", if after.is_empty() { "" } else { "\n\n" })
    }

    fn moves_are_rich(&self) -> bool {
        let game = &self.outline.game;
        game.splits || game.scoring || game.again || game.labels
    }
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
