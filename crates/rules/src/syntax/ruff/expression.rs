//! Ruff's expressions as ours.

use num_integer::Integer;
use ruff_python_ast as ast;
use ruff_text_size::Ranged;
use winnable_core::Result;

use super::{Converter, Dialect};
use crate::ir::{BinaryOp, CompareOp, UnaryOp};
use crate::runtime::int::{MAX_INT_BITS, too_many_bits};
use crate::syntax::{
    BYTES, Call, Clause, Collection, Conversion, Expr, ExprKind, Name, ONLY_READ, Parameter,
    Passing,
};
use crate::{BigInt, Datum, Float};

impl Converter<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        Ok(Expr { kind: self.nested(expr, 1, |this| this.expr_kind(expr))?, span: self.span(expr) })
    }

    pub(super) fn exprs(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn optional(&mut self, expr: Option<&ast::Expr>) -> Result<Option<Expr>> {
        expr.map(|expr| self.expr(expr)).transpose()
    }

    /// What a `for` loops over.
    pub(super) fn iterable(&mut self, iterable: &ast::Expr) -> Result<Expr> {
        let (converted, span) = (self.expr(iterable)?, self.span(iterable));
        Ok(if iterable.is_set_expr() {
            Expr::call(Expr::name(ONLY_READ, span), vec![converted], span)
        } else {
            converted
        })
    }

    fn boxed(&mut self, expr: &ast::Expr) -> Result<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    pub(super) fn name(&self, identifier: &ast::Identifier) -> Name {
        Name { text: identifier.to_string(), span: self.span(identifier) }
    }

    fn expr_kind(&mut self, expr: &ast::Expr) -> Result<ExprKind> {
        use ast::Expr as Py;
        Ok(match expr {
            Py::NoneLiteral(_) => ExprKind::None,
            Py::BooleanLiteral(it) => ExprKind::Bool(it.value),
            Py::NumberLiteral(it) => self.number(it, false)?,
            Py::StringLiteral(it) => ExprKind::Str(it.value.to_str().into()),
            Py::Name(it) => ExprKind::Name(it.id.to_string()),
            Py::FString(it) => self.f_string(it)?,
            Py::UnaryOp(it) => self.unary(it)?,
            Py::BinOp(it) => self.binary(it)?,
            Py::Compare(it) => self.nested(it, it.ops.len() - 1, |this| this.compare(it))?,
            Py::BoolOp(it) if it.op == ast::BoolOp::And => ExprKind::And(self.exprs(&it.values)?),
            Py::BoolOp(it) => ExprKind::Or(self.exprs(&it.values)?),
            Py::If(it) => ExprKind::If(Box::new([
                self.expr(&it.test)?,
                self.expr(&it.body)?,
                self.expr(&it.orelse)?,
            ])),
            Py::Tuple(it) => ExprKind::Display(Collection::Tuple, self.exprs(&it.elts)?),
            Py::List(it) => ExprKind::Display(Collection::List, self.exprs(&it.elts)?),
            Py::Set(it) => ExprKind::Display(Collection::Set, self.exprs(&it.elts)?),
            Py::Dict(it) => {
                let entries = it
                    .items
                    .iter()
                    .map(|item| Ok((self.optional(item.key.as_ref())?, self.expr(&item.value)?)));
                ExprKind::Dict(entries.collect::<Result<_>>()?)
            }
            Py::ListComp(it) => {
                self.comprehension(Collection::List, None, &it.elt, &it.generators)?
            }
            Py::SetComp(it) => {
                self.comprehension(Collection::Set, None, &it.elt, &it.generators)?
            }
            Py::Generator(it) => {
                self.comprehension(Collection::Generator, None, &it.elt, &it.generators)?
            }
            Py::DictComp(it) if it.key.is_some() => {
                self.comprehension(Collection::Dict, it.key.as_deref(), &it.value, &it.generators)?
            }
            Py::Starred(it) => ExprKind::Starred(self.boxed(&it.value)?),
            Py::Lambda(it) => {
                let parameters = it
                    .parameters
                    .as_ref()
                    .map(|parameters| self.parameters(parameters))
                    .transpose()?;
                ExprKind::Lambda(parameters.unwrap_or_default(), self.boxed(&it.body)?)
            }
            Py::Call(it) => self.call(it)?,
            Py::Attribute(it) => ExprKind::Attribute(self.boxed(&it.value)?, self.name(&it.attr)),
            Py::Subscript(it) => self.subscript(it)?,
            Py::Named(it) => match self.expr(&it.target)? {
                Expr { kind: ExprKind::Name(text), span } => {
                    ExprKind::Walrus(Name { text, span }, self.boxed(&it.value)?)
                }
                _ => return Err(self.error(it, "`:=` assigns to a name")),
            },
            Py::Yield(_) | Py::YieldFrom(_) => {
                return Err(self.refusal(
                    expr,
                    "the value of a `yield`",
                    "put the `yield` on a line of its own",
                ));
            }
            Py::BytesLiteral(it) if it.value.bytes().all(|byte| byte.is_ascii()) => {
                let (text, span) =
                    (String::from_iter(it.value.bytes().map(char::from)), self.span(it));
                Expr::call(Expr::name(BYTES, span), vec![self.text(it, &text)], span).kind
            }
            Py::BytesLiteral(_) | Py::TString(_) => {
                return Err(self.refusal(expr, "this kind of string", "use a plain string"));
            }
            Py::Slice(_) => {
                return Err(self.refusal(
                    expr,
                    "a slice inside a tuple",
                    "index in two steps: `a[i][j:k]`",
                ));
            }
            _ => return Err(self.error(expr, "rules cannot use this kind of expression")),
        })
    }

    fn number(&self, number: &ast::ExprNumberLiteral, negated: bool) -> Result<ExprKind> {
        let text = &self.source.text()[number.range()];
        let size = match &number.value {
            ast::Number::Int(int) => int.as_u64().map(BigInt::from).or_else(|| long_int(text)),
            ast::Number::Float(float) => {
                match exact_int(text).filter(|_| self.dialect == Dialect::CommandLine) {
                    None => {
                        return Ok(ExprKind::Number(Datum::Float(Float(if negated {
                            -float
                        } else {
                            *float
                        }))));
                    }
                    whole => whole,
                }
            }
            ast::Number::Complex { .. } => {
                return Err(self.refusal(number, "complex numbers", "use a tuple of two ints"));
            }
        };
        let Some(size) = size.filter(|size| size.bits() <= MAX_INT_BITS) else {
            return Err(self.error(number, too_many_bits().message()));
        };
        Ok(match Datum::from(if negated { -size } else { size }) {
            Datum::Int(int) => ExprKind::Int(int),
            long => ExprKind::Number(long),
        })
    }

    fn unary(&mut self, unary: &ast::ExprUnaryOp) -> Result<ExprKind> {
        let op = match (unary.op, &*unary.operand) {
            (ast::UnaryOp::USub, ast::Expr::NumberLiteral(number)) => {
                return self.number(number, true);
            }
            (ast::UnaryOp::USub, _) => UnaryOp::Negate,
            (ast::UnaryOp::UAdd, _) => UnaryOp::Plus,
            (ast::UnaryOp::Invert, _) => UnaryOp::Invert,
            (ast::UnaryOp::Not, _) => UnaryOp::Not,
        };
        Ok(ExprKind::Unary(op, self.boxed(&unary.operand)?))
    }

    fn binary(&mut self, binary: &ast::ExprBinOp) -> Result<ExprKind> {
        let op = self.operator(binary.op, binary)?;
        Ok(ExprKind::Binary(op, Box::new([self.expr(&binary.left)?, self.expr(&binary.right)?])))
    }

    pub(super) fn operator(&self, op: ast::Operator, node: &impl Ranged) -> Result<BinaryOp> {
        use ast::Operator as Py;
        Ok(match op {
            Py::Add => BinaryOp::Add,
            Py::Sub => BinaryOp::Sub,
            Py::Mult => BinaryOp::Mul,
            Py::FloorDiv => BinaryOp::FloorDiv,
            Py::Mod => BinaryOp::Mod,
            Py::Pow => BinaryOp::Pow,
            Py::LShift => BinaryOp::Shl,
            Py::RShift => BinaryOp::Shr,
            Py::BitAnd => BinaryOp::BitAnd,
            Py::BitOr => BinaryOp::BitOr,
            Py::BitXor => BinaryOp::BitXor,
            Py::Div => BinaryOp::Div,
            Py::MatMult => return Err(self.refusal(node, "`@`", "use `*`")),
        })
    }

    fn compare(&mut self, compare: &ast::ExprCompare) -> Result<ExprKind> {
        use ast::CmpOp as Py;
        let rest = compare.ops.iter().zip(&compare.comparators).map(|(op, operand)| {
            let op = match op {
                Py::Eq => CompareOp::Eq,
                Py::NotEq => CompareOp::Ne,
                Py::Lt => CompareOp::Lt,
                Py::LtE => CompareOp::Le,
                Py::Gt => CompareOp::Gt,
                Py::GtE => CompareOp::Ge,
                Py::In => CompareOp::In,
                Py::NotIn => CompareOp::NotIn,
                Py::Is => CompareOp::Is,
                Py::IsNot => CompareOp::IsNot,
            };
            Ok((op, self.expr(operand)?))
        });
        let rest = rest.collect::<Result<_>>()?;
        Ok(ExprKind::Compare(self.boxed(&compare.left)?, rest))
    }

    fn comprehension(
        &mut self,
        kind: Collection,
        key: Option<&ast::Expr>,
        item: &ast::Expr,
        clauses: &[ast::Comprehension],
    ) -> Result<ExprKind> {
        let levels = clauses.iter().map(|clause| 1 + clause.ifs.len()).sum();
        self.nested(item, levels, |this| {
            let clauses = clauses.iter().map(|clause| {
                if clause.is_async {
                    return Err(this.refusal(clause, "`async`", "remove it"));
                }
                Ok(Clause {
                    target: this.expr(&clause.target)?,
                    iterable: this.iterable(&clause.iter)?,
                    conditions: this.exprs(&clause.ifs)?,
                })
            });
            let clauses = clauses.collect::<Result<_>>()?;
            let item = match (this.optional(key)?, this.expr(item)?) {
                (Some(key), value) => Expr {
                    span: key.span,
                    kind: ExprKind::Display(Collection::Tuple, vec![key, value]),
                },
                (None, item) => item,
            };
            Ok(ExprKind::Comprehension(kind, Box::new(item), clauses))
        })
    }

    fn call(&mut self, call: &ast::ExprCall) -> Result<ExprKind> {
        let (callee, arguments) = (self.expr(&call.func)?, self.exprs(&call.arguments.args)?);
        let keywords = call.arguments.keywords.iter().map(|keyword| match &keyword.arg {
            Some(name) => Ok((self.name(name), self.expr(&keyword.value)?)),
            None => Err(self.refusal(keyword, "`**` in a call", "name each argument")),
        });
        Ok(ExprKind::Call(Box::new(Call {
            callee,
            arguments,
            keywords: keywords.collect::<Result<_>>()?,
        })))
    }

    fn subscript(&mut self, subscript: &ast::ExprSubscript) -> Result<ExprKind> {
        let value = self.expr(&subscript.value)?;
        let ast::Expr::Slice(slice) = &*subscript.slice else {
            return Ok(ExprKind::Index(Box::new([value, self.expr(&subscript.slice)?])));
        };
        let absent = Expr { kind: ExprKind::None, span: self.span(slice) };
        let mut bound = |bound: &Option<Box<ast::Expr>>| {
            self.optional(bound.as_deref()).map(|bound| bound.unwrap_or(absent.clone()))
        };
        Ok(ExprKind::Slice(Box::new([
            value,
            bound(&slice.lower)?,
            bound(&slice.upper)?,
            bound(&slice.step)?,
        ])))
    }

    pub(super) fn parameters(&mut self, declared: &ast::Parameters) -> Result<Vec<Parameter>> {
        if let Some(keywords) = &declared.kwarg {
            return Err(self.refusal(&**keywords, "`**` parameters", "name each parameter"));
        }
        let positional = declared
            .posonlyargs
            .iter()
            .chain(&declared.args)
            .map(|it| (&it.parameter, it.default.as_deref(), Passing::Positional));
        let rest = declared.vararg.iter().map(|rest| (&**rest, None, Passing::Rest));
        let keyword_only = declared
            .kwonlyargs
            .iter()
            .map(|it| (&it.parameter, it.default.as_deref(), Passing::KeywordOnly));
        let parameters =
            positional.chain(rest).chain(keyword_only).map(|(parameter, default, passing)| {
                let is_str = parameter
                    .annotation
                    .as_ref()
                    .is_some_and(|annotation| &self.source.text()[annotation.range()] == "str");
                Ok(Parameter {
                    name: self.name(&parameter.name),
                    passing,
                    default: self.optional(default)?,
                    is_str,
                })
            });
        parameters.collect()
    }

    fn f_string(&mut self, string: &ast::ExprFString) -> Result<ExprKind> {
        let mut pieces = Vec::new();
        for part in &string.value {
            match part {
                ast::FStringPart::Literal(literal) => {
                    pieces.push(self.text(literal, &literal.value))
                }
                ast::FStringPart::FString(part) => pieces.extend(self.pieces(&part.elements)?),
            }
        }
        Ok(ExprKind::Joined(pieces))
    }

    fn pieces(&mut self, elements: &ast::InterpolatedStringElements) -> Result<Vec<Expr>> {
        let mut pieces = Vec::new();
        for element in elements {
            let field = match element {
                ast::InterpolatedStringElement::Interpolation(field) => field,
                ast::InterpolatedStringElement::Literal(literal) => {
                    pieces.push(self.text(literal, &literal.value));
                    continue;
                }
            };
            let conversion = match field.conversion {
                ast::ConversionFlag::Ascii => return Err(self.refusal(field, "`!a`", "use `!r`")),
                ast::ConversionFlag::Str => Some(Conversion::Str),
                ast::ConversionFlag::Repr => Some(Conversion::Repr),
                ast::ConversionFlag::None => (field.debug_text.is_some()
                    && field.format_spec.is_none())
                .then_some(Conversion::Repr),
            };
            pieces.extend(field.debug_text.as_ref().map(|debug| self.text(field, debug.as_str())));
            let specification = field.format_spec.as_ref().map(|it| {
                let pieces = self.nested(field, 1, |this| this.pieces(&it.elements))?;
                Ok(Box::new(Expr { kind: ExprKind::Joined(pieces), span: self.span(field) }))
            });
            let specification = specification.transpose()?;
            let kind = ExprKind::Formatted {
                value: self.boxed(&field.expression)?,
                conversion,
                specification,
            };
            pieces.push(Expr { kind, span: self.span(field) });
        }
        Ok(pieces)
    }

    fn text(&self, node: &impl Ranged, text: &str) -> Expr {
        Expr { kind: ExprKind::Str(text.into()), span: self.span(node) }
    }
}

/// The value of an int literal, unless it is far too long.
fn long_int(literal: &str) -> Option<BigInt> {
    let literal = literal.replace('_', "").to_ascii_lowercase();
    let prefixed = |(prefix, radix)| Some((literal.strip_prefix(prefix)?, radix));
    let (digits, radix) =
        [("0b", 2), ("0o", 8), ("0x", 16)].into_iter().find_map(prefixed).unwrap_or((&literal, 10));
    (digits.len() as u64 <= 2 * MAX_INT_BITS)
        .then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
}

/// The value of a float literal such as `2.5e9`, if it is whole. A huge one is just past the limit.
fn exact_int(literal: &str) -> Option<BigInt> {
    let literal = literal.replace('_', "").to_ascii_lowercase();
    let (mantissa, exponent) = literal.split_once('e').unwrap_or((&literal, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = long_int(&format!("{whole}{fraction}"))?;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let scale = BigInt::from(10).pow(exponent.unsigned_abs().min(MAX_INT_BITS) as u32);
    if exponent >= 0 {
        Some(digits * scale)
    } else {
        digits.is_multiple_of(&scale).then(|| digits / scale)
    }
}
