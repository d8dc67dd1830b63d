//! Calls of the built-ins and of the library.

use std::ops::RangeInclusive;

use winnable_core::Result;

use super::builder::{binary, builtin, choice, compare, int};
use super::library::Known;
use super::{Lowerer, Meaning};
use crate::ir::{BinaryOp, Builtin, CompareOp, Expr, ExprKind, RealFunction, Span};
use crate::runtime::Tag;
use crate::syntax::{self, Call, Collection, ExprKind as Syntax};

impl Lowerer<'_> {
    pub(super) fn known_call(&mut self, known: Known, call: &Call, span: Span) -> Result<Expr> {
        let place = self.program.place(call.callee.span);
        let name = place.source.text()[place.bytes.clone()].to_owned();
        match known {
            Known::Dict if call.keywords.is_empty() => {}
            Known::Dict => return self.new_mapping(Builtin::NewDict, call, span),
            Known::Mapping(new) => return self.new_mapping(new, call, span),
            Known::Bisect(_, name)
                if call.arguments.len() != 2 || call.has_star() || !call.keywords.is_empty() =>
            {
                return self.python_call(name, call, span);
            }
            Known::Python(name) => return self.python_call(name, call, span),
            Known::Script(action) => return self.script_call(action, &name, call, span),
            Known::Plain(Builtin::Iter, ..) if call.arguments.len() == 2 && self.in_script => {
                return self.python_call("iter_until", call, span);
            }
            _ => {}
        }
        let (counts, keywords) = known.arguments();
        if call.has_star() && *counts.end() < usize::MAX {
            return self.starred_call(known, &name, counts, call, span);
        }
        self.check_arguments(&name, call, counts, keywords, span)?;
        let arguments = &call.arguments[..];
        match known {
            Known::Verdict(_) | Known::Literal(_) | Known::Text(_) => {
                Err(self.error(call.callee.span, "this is not a function"))
            }
            Known::ItemGetter | Known::Partial | Known::CmpToKey => {
                let help = match known {
                    Known::CmpToKey => "write it as the `key=` of `sorted` or `sort`",
                    _ => "write it as an argument of a built-in, or use a `lambda`",
                };
                Err(self.error(span, "a function cannot be used as a value").with_help(help))
            }
            Known::OnlyRead => self.only_read(&arguments[0]),
            Known::Bisect(op, _) => Ok(builtin(op, self.exprs(arguments)?, span)),
            Known::Unary(op) => {
                Ok(Expr { kind: ExprKind::Unary(op, Box::new(self.expr(&arguments[0])?)), span })
            }
            Known::Comparison(op) => {
                Ok(compare(op, self.expr(&arguments[0])?, self.expr(&arguments[1])?, span))
            }
            Known::Hypot => {
                let sides = self.display(Collection::Tuple, arguments, span)?;
                Ok(builtin(Builtin::Real(RealFunction::Hypot), [sides], span))
            }
            Known::Deque => self.new_deque(call, span),
            Known::Pow | Known::Round if !call.keywords.is_empty() => {
                let last = call.keywords.iter().map(|(_, value)| value.clone());
                let arguments = arguments.iter().cloned().chain(last).collect();
                self.known_call(
                    known,
                    &Call { callee: call.callee.clone(), arguments, keywords: Vec::new() },
                    span,
                )
            }
            Known::Plain(op, ..) => {
                self.uses.scoring |= op == Builtin::Gain;
                self.uses.again |= op == Builtin::Again;
                self.uses.named |= op == Builtin::Named;
                Ok(builtin(op, self.exprs(arguments)?, span))
            }
            Known::Operator(op) => {
                Ok(binary(op, self.expr(&arguments[0])?, self.expr(&arguments[1])?, span))
            }
            Known::Split => {
                self.uses.splits = true;
                Ok(builtin(
                    Builtin::Split,
                    [self.display(Collection::Tuple, arguments, span)?],
                    span,
                ))
            }
            Known::Pow if arguments.len() == 2 => {
                self.known_call(Known::Operator(BinaryOp::Pow), call, span)
            }
            Known::Pow => Ok(builtin(Builtin::PowMod, self.exprs(arguments)?, span)),
            Known::Perm if arguments.len() == 1 => {
                Ok(builtin(Builtin::Factorial, self.exprs(arguments)?, span))
            }
            Known::Perm => Ok(builtin(Builtin::Perm, self.exprs(arguments)?, span)),
            Known::DivMod => self.divmod(arguments, span),
            Known::Round => Ok(builtin(Builtin::Round, self.exprs(arguments)?, span)),
            Known::IsInstance => {
                let tags = self.tags_of(&arguments[1])?;
                Ok(builtin(Builtin::HasTag, [self.expr(&arguments[0])?, int(tags, span)], span))
            }
            Known::Radix(specification) => Ok(builtin(
                Builtin::Format,
                [self.expr(&arguments[0])?, self.string(specification, span)?],
                span,
            )),
            Known::Format if arguments.len() == 2 => {
                Ok(builtin(Builtin::Format, self.exprs(arguments)?, span))
            }
            Known::Format
            | Known::Int
            | Known::Float
            | Known::Bool
            | Known::Str
            | Known::Tuple
            | Known::List
            | Known::Set
            | Known::FrozenSet
            | Known::Dict => self.construct(known, call, span),
            Known::Sum
            | Known::Prod
            | Known::Xor
            | Known::Reduce
            | Known::Any
            | Known::All
            | Known::Sorted
            | Known::Next
            | Known::Gcd
            | Known::Lcm => self.reduction(known, call, span),
            Known::Min | Known::Max => self.extreme(known, &name, call, span),
            _ => self.iterator(known, call, span),
        }
    }

    /// A `*` call of a built-in that takes few arguments: one call for each number that there may be.
    fn starred_call(
        &mut self,
        known: Known,
        name: &str,
        counts: RangeInclusive<usize>,
        call: &Call,
        span: Span,
    ) -> Result<Expr> {
        let all =
            self.display(Collection::Tuple, &call.arguments, span).map(|all| self.settled(all))?;
        let mut dispatch =
            self.failure(&format!("`{name}` is given the wrong number of arguments"), span)?;
        for count in counts {
            let called = self.branch(|this| {
                this.block_expr(span, |this| {
                    this.scoped(|this| {
                        let arguments = this
                            .unpacked(all.clone(), count, None, span)
                            .into_iter()
                            .map(|part| this.hidden_variable(part))
                            .collect();
                        this.known_call(known, &Call { arguments, ..call.clone() }, span)
                    })
                })
            })?;
            let fits = compare(
                CompareOp::Eq,
                builtin(Builtin::Len, [all.clone()], span),
                int(count as i64, span),
                span,
            );
            dispatch = choice(fits, called.1, dispatch, span);
        }
        Ok(dispatch)
    }

    fn construct(&mut self, known: Known, call: &Call, span: Span) -> Result<Expr> {
        let empty = match known {
            Known::Int | Known::Float => Syntax::Int(0),
            Known::Bool => Syntax::Bool(false),
            Known::Str => Syntax::Str(String::new()),
            _ => Syntax::Display(Collection::Tuple, Vec::new()),
        };
        let empty = syntax::Expr { kind: empty, span };
        let value = call.arguments.first().unwrap_or(&empty);
        match known {
            Known::Int => {
                let base = call.arguments.get(1).or(call.keyword("base"));
                let arguments = [value].into_iter().chain(base).map(|argument| self.expr(argument));
                Ok(builtin(Builtin::ToInt, arguments.collect::<Result<Vec<_>>>()?, span))
            }
            Known::Float => Ok(builtin(Builtin::ToFloat, [self.expr(value)?], span)),
            Known::Bool => Ok(builtin(Builtin::ToBool, [self.expr(value)?], span)),
            Known::Str | Known::Format => Ok(builtin(Builtin::ToStr, [self.expr(value)?], span)),
            Known::FrozenSet => Ok(builtin(Builtin::ToFrozenSet, [self.gathered(value)?], span)),
            Known::Tuple => self.convert(Collection::Tuple, value, span),
            Known::Set => self.convert(Collection::Set, value, span),
            Known::Dict => self.convert(Collection::Dict, value, span),
            _ => self.convert(Collection::List, value, span),
        }
    }

    fn tags_of(&self, types: &syntax::Expr) -> Result<i64> {
        let tags: &[Tag] = match (&types.kind, self.meaning(types)?) {
            (Syntax::Display(Collection::Tuple, types), _) => {
                return types.iter().try_fold(0, |mask, each| Ok(mask | self.tags_of(each)?));
            }
            (_, Some(Meaning::Known(Known::Int))) => &[Tag::Int, Tag::Bool, Tag::Big],
            (_, Some(Meaning::Known(Known::Float))) => &[Tag::Float],
            (_, Some(Meaning::Known(Known::Deque))) => &[Tag::Deque],
            (Syntax::Binary(BinaryOp::BitOr, both), _) => {
                return Ok(self.tags_of(&both[0])? | self.tags_of(&both[1])?);
            }
            (_, Some(Meaning::Known(Known::Bool))) => &[Tag::Bool],
            (_, Some(Meaning::Known(Known::Str))) => &[Tag::Str],
            (_, Some(Meaning::Known(Known::Tuple))) => &[Tag::Tuple],
            (_, Some(Meaning::Known(Known::List))) => &[Tag::List],
            (_, Some(Meaning::Known(Known::Set))) => &[Tag::Set],
            (_, Some(Meaning::Known(Known::FrozenSet))) => &[Tag::FrozenSet],
            (_, Some(Meaning::Known(Known::Dict))) => &[Tag::Dict],
            (_, Some(Meaning::Known(Known::Range))) => &[Tag::Range, Tag::LongRange],
            _ => {
                return Err(
                    self.error(types.span, "`isinstance` needs the name of a built-in type here")
                );
            }
        };
        Ok(tags.iter().map(|&tag| 1 << tag as u8).sum())
    }

    fn divmod(&mut self, operands: &[syntax::Expr], span: Span) -> Result<Expr> {
        let operands = self.all_settled(operands)?;
        let parts = [BinaryOp::FloorDiv, BinaryOp::Mod]
            .map(|op| binary(op, operands[0].clone(), operands[1].clone(), span));
        self.tuple(parts.into(), span)
    }
}
