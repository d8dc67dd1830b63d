//! Ruff's statements as ours.

use ruff_python_ast as ast;
use ruff_text_size::{Ranged, TextRange, TextSize};
use winnable_core::Result;

use super::hoist::{keep_cache_locally, with_defaults_hoisted};
use super::{Converter, Dialect};
use crate::syntax::{Def, Expr, ExprKind, Name, RAISED, Stmt, StmtKind};

impl Converter<'_> {
    pub(super) fn block(&mut self, statements: &[ast::Stmt]) -> Result<Vec<Stmt>> {
        let mut block = Vec::new();
        for statement in statements {
            let kinds = match self.nested(statement, 1, |this| this.statement(statement)) {
                Err(error) if self.in_function && !error.is_limit() => {
                    vec![StmtKind::Refused(error)]
                }
                kinds => kinds?,
            };
            block.extend(kinds.into_iter().map(|kind| Stmt { kind, span: self.span(statement) }));
        }
        Ok(block)
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Result<Vec<StmtKind>> {
        use ast::Stmt as Py;
        let kind = match statement {
            Py::FunctionDef(def) if !def.is_async => return self.def(def),
            Py::Assign(assign) => return self.assign(&assign.targets, &assign.value),
            Py::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                return self.assign(std::slice::from_ref(target), value);
            }
            Py::AnnAssign(it) if is_value(&it.annotation) => {
                return Err(self
                    .error(it, "this line does nothing")
                    .with_help("to assign, write `=` for `:`"));
            }
            Py::AnnAssign(_) | Py::Pass(_) => return Ok(Vec::new()),
            Py::AugAssign(assign) => StmtKind::AugAssign(
                self.expr(&assign.target)?,
                self.operator(assign.op, assign)?,
                self.expr(&assign.value)?,
            ),
            Py::Delete(delete) => {
                return delete
                    .targets
                    .iter()
                    .map(|target| self.expr(target).map(StmtKind::Delete))
                    .collect();
            }
            Py::Expr(ast::StmtExpr { value, .. }) => match &**value {
                ast::Expr::StringLiteral(_) | ast::Expr::EllipsisLiteral(_) => {
                    return Ok(Vec::new());
                }
                ast::Expr::Yield(ast::ExprYield { value: Some(value), .. }) => {
                    StmtKind::Yield(self.expr(value)?)
                }
                ast::Expr::Yield(_) => {
                    StmtKind::Yield(Expr { kind: ExprKind::None, span: self.span(statement) })
                }
                ast::Expr::YieldFrom(from) => StmtKind::YieldFrom(self.expr(&from.value)?),
                value => StmtKind::Eval(self.expr(value)?),
            },
            // A rules file is never the main program, so it may keep its author's own experiments.
            Py::If(test) if is_main_guard(&test.test) && test.elif_else_clauses.is_empty() => {
                return Ok(Vec::new());
            }
            Py::If(test) => StmtKind::If(
                self.expr(&test.test)?,
                self.block(&test.body)?,
                self.otherwise(&test.elif_else_clauses)?,
            ),
            Py::While(it) => StmtKind::While {
                condition: self.expr(&it.test)?,
                body: self.block(&it.body)?,
                otherwise: self.block(&it.orelse)?,
            },
            Py::For(it) if !it.is_async => StmtKind::For {
                target: self.expr(&it.target)?,
                iterable: self.iterable(&it.iter)?,
                body: self.block(&it.body)?,
                otherwise: self.block(&it.orelse)?,
            },
            Py::Match(it) => return self.match_statement(it),
            Py::Break(_) => StmtKind::Break,
            Py::Continue(_) => StmtKind::Continue,
            Py::Return(it) => StmtKind::Return(self.optional(it.value.as_deref())?),
            Py::Assert(it) => StmtKind::Assert {
                condition: self.expr(&it.test)?,
                heading: "assertion failed".into(),
                message: self.optional(it.msg.as_deref())?,
            },
            Py::Raise(raise) => self.raise(raise)?,
            Py::Import(import) => {
                return Ok(import
                    .names
                    .iter()
                    .map(|alias| self.import(&alias.name, None, alias))
                    .collect());
            }
            Py::ImportFrom(ast::StmtImportFrom {
                module: Some(module), names, level: 0, ..
            }) => {
                return Ok(names
                    .iter()
                    .map(|alias| self.import(module, Some(&alias.name), alias))
                    .collect());
            }
            Py::Nonlocal(it) => {
                return Ok(it
                    .names
                    .iter()
                    .map(|name| StmtKind::Nonlocal(self.name(name)))
                    .collect());
            }
            other => {
                let (what, way_out) = unsupported(other);
                let text = self.source.text()[other.range()].lines().next().unwrap_or("");
                let first_line = TextRange::at(other.start(), TextSize::of(text));
                let refusal = self.refusal(&first_line, what, way_out);
                let Some(kinds) = self.script_statement(other)? else { return Err(refusal) };
                return Ok([StmtKind::OnlyInScript(refusal)].into_iter().chain(kinds).collect());
            }
        };
        Ok(vec![kind])
    }

    fn otherwise(&mut self, clauses: &[ast::ElifElseClause]) -> Result<Vec<Stmt>> {
        let Some((clause, later)) = clauses.split_first() else { return Ok(Vec::new()) };
        let Some(test) = &clause.test else { return self.block(&clause.body) };
        self.nested(test, 1, |this| {
            let kind =
                StmtKind::If(this.expr(test)?, this.block(&clause.body)?, this.otherwise(later)?);
            Ok(vec![Stmt { kind, span: this.span(clause) }])
        })
    }

    fn assign(&mut self, targets: &[ast::Expr], value: &ast::Expr) -> Result<Vec<StmtKind>> {
        let (targets, value) = (self.exprs(targets)?, self.expr(value)?);
        match (&targets[..], value.kind) {
            ([Expr { kind: ExprKind::Name(text), span }], ExprKind::Lambda(parameters, body)) => {
                let body = vec![Stmt { span: body.span, kind: StmtKind::Return(Some(*body)) }];
                Ok(with_defaults_hoisted(Def {
                    name: Name { text: text.clone(), span: *span },
                    parameters,
                    body,
                    cached: false,
                }))
            }
            (_, kind) => Ok(vec![StmtKind::Assign(targets, Expr { kind, ..value })]),
        }
    }

    fn def(&mut self, def: &ast::StmtFunctionDef) -> Result<Vec<StmtKind>> {
        if let Some(other) =
            def.decorator_list.iter().find(|decorator| !is_cache(&decorator.expression))
        {
            return Err(self.refusal(
                other,
                "this decorator",
                "only `functools.cache` and `lru_cache` are known",
            ));
        }
        let (name, parameters) = (self.name(&def.name), self.parameters(&def.parameters)?);
        let is_nested = std::mem::replace(&mut self.in_function, true);
        let body = self.block(&def.body)?;
        self.in_function = is_nested;
        let mut converted = Def { name, parameters, body, cached: !def.decorator_list.is_empty() };
        if let Some(decorator) = def.decorator_list.first().filter(|_| converted.is_generator()) {
            return Err(self.refusal(
                decorator,
                "a cache on a generator",
                "remove it: Winnable remembers every position by itself",
            ));
        }
        // The library's defaults are all constant, and some are functions.
        if self.dialect != Dialect::Python {
            return Ok(vec![StmtKind::Def(Box::new(converted))]);
        }
        let cache = (is_nested && converted.cached).then(|| keep_cache_locally(&mut converted));
        Ok(cache.into_iter().chain(with_defaults_hoisted(converted)).collect())
    }

    fn raise(&mut self, raise: &ast::StmtRaise) -> Result<StmtKind> {
        let (class, message) = match raise.exc.as_deref() {
            Some(ast::Expr::Call(call)) => (call.func.as_name_expr(), call.arguments.args.first()),
            exception => (exception.and_then(ast::Expr::as_name_expr), None),
        };
        let heading =
            format!("{RAISED}{}", class.map_or("an exception", |class| class.id.as_str()));
        let condition = Expr { kind: ExprKind::Bool(false), span: self.span(raise) };
        Ok(StmtKind::Assert { condition, heading, message: self.optional(message)? })
    }

    fn import(
        &self,
        module: &ast::Identifier,
        member: Option<&ast::Identifier>,
        alias: &ast::Alias,
    ) -> StmtKind {
        let alias = self.name(alias.asname.as_ref().unwrap_or(&alias.name));
        StmtKind::Import {
            module: self.name(module),
            member: member.map(|member| self.name(member)),
            alias,
        }
    }
}

fn is_main_guard(test: &ast::Expr) -> bool {
    let ast::Expr::Compare(compare) = test else { return false };
    let is_main = |expr: &ast::Expr| {
        expr.as_string_literal_expr().is_some_and(|text| text.value.to_str() == "__main__")
    };
    compare.left.as_name_expr().is_some_and(|name| name.id == "__name__")
        && *compare.ops == [ast::CmpOp::Eq]
        && compare.comparators.iter().all(is_main)
}

/// Whether an annotation is a value and no type, as in `MISERE: True`.
fn is_value(annotation: &ast::Expr) -> bool {
    annotation.is_boolean_literal_expr()
        || annotation.is_number_literal_expr()
        || annotation.as_name_expr().is_some_and(|name| name.id.ends_with("_WINS"))
}

fn is_cache(decorator: &ast::Expr) -> bool {
    let name = match decorator {
        ast::Expr::Call(call) => return is_cache(&call.func),
        ast::Expr::Name(name) => name.id.as_str(),
        ast::Expr::Attribute(attribute) => attribute.attr.as_str(),
        _ => "",
    };
    matches!(name, "cache" | "lru_cache")
}

fn unsupported(statement: &ast::Stmt) -> (&'static str, &'static str) {
    use ast::Stmt as Py;
    match statement {
        Py::ClassDef(_) => (
            "classes",
            "keep the position in the parameters of `moves`, as ints, strings and tuples",
        ),
        Py::Try(_) => ("`try`", "test first, with `if`"),
        Py::Global(_) => (
            "`global`",
            "a constant can be read without it; whatever changes belongs in the position",
        ),
        Py::With(_) => {
            ("`with`", "rules cannot open files: pass data as a constant, with `NAME=@file`")
        }
        Py::ImportFrom(_) => ("a relative import", "copy the helpers into this file"),
        Py::TypeAlias(_) => ("`type`", "remove it"),
        _ => ("`async`", "remove it"),
    }
}
