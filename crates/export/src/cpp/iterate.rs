//! Loops. Whatever can be looped over is written as C++ loops around one copy of the consumer's
//! code, which always comes last in the innermost of them.

use winnable_core::{Error, Result};
use winnable_rules::syntax::{Clause, Collection, Expr, ExprKind, Node};

use super::Translator;
use super::builtin::Arguments;
use super::code::{Code, Level, Storage};
use super::frame::Effects;
use super::function::Callee;
use super::itertools::is_lazy_function;
use super::resolve::Meaning;
use super::scope::{Placement, address};
use super::types::{Kind, Type};

/// An argument: source, or a value that is already worked out.
#[derive(Clone)]
pub(super) enum Arg<'a> {
    Expr(&'a Expr),
    Code(Code),
}

pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Translator<'a>, Code) -> Result<()>;

/// It is given an index, and the item that each of some sequences has there.
type VisitPlace<'v, 'a> = &'v mut dyn FnMut(&mut Translator<'a>, Code, Vec<Code>) -> Result<()>;

/// The target that the items go to, which may lend the loop's variable its name.
pub(super) type Hint<'a> = Option<&'a Expr>;

impl<'a> Arg<'a> {
    pub fn all(exprs: &'a [Expr]) -> Vec<Self> {
        exprs.iter().map(Self::Expr).collect()
    }

    pub fn is_starred(&self) -> bool {
        matches!(self, Self::Expr(expr) if expr.is_starred())
    }

    pub fn unstarred(&self) -> Self {
        match self {
            Self::Expr(Expr { kind: ExprKind::Starred(inner), .. }) => Self::Expr(inner),
            other => other.clone(),
        }
    }

    pub fn kind(&self) -> Option<&'a ExprKind> {
        if let Self::Expr(expr) = self { Some(&expr.kind) } else { None }
    }
}

pub(super) fn part_of(hint: Hint<'_>, index: usize) -> Hint<'_> {
    if let ExprKind::Display(_, targets) = &hint?.kind { targets.get(index) } else { None }
}

fn has_lambda(expr: &Expr) -> bool {
    let mut found = false;
    Node::Expr(expr).walk(&mut |node| {
        found |= matches!(node, Node::Expr(Expr { kind: ExprKind::Lambda(..), .. }));
        !found
    });
    found
}

impl<'a> Translator<'a> {
    /// The dotted name of the library's function, if the expression is a call of one.
    pub(super) fn called(&mut self, expr: &Expr) -> Option<String> {
        if let ExprKind::Call(call) = &expr.kind { self.known(&call.callee) } else { None }
    }

    /// For `d.items()` and the like: the dict and the method.
    pub(super) fn view(&self, expr: &'a Expr) -> Option<(&'a Expr, &'a str)> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let ExprKind::Attribute(dict, name) = &call.callee.kind else { return None };
        let is_view = matches!(name.text.as_str(), "keys" | "values" | "items" | "elements");
        (is_view && call.arguments.is_empty()).then_some((&**dict, name.text.as_str()))
    }

    /// `d` for `d.keys()`.
    pub(super) fn keyed(&self, expr: &'a Expr) -> &'a Expr {
        self.view(expr).filter(|(_, name)| *name == "keys").map_or(expr, |(dict, _)| dict)
    }

    fn generator(&mut self, expr: &Expr) -> Option<Callee<'a>> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let callee = match (self.known(&call.callee), call.callee.as_name()) {
            (Some(path), _) => self.library_function(&path)?,
            (_, Some(name)) => match self.meaning(name, &call.callee).ok()? {
                Meaning::Function(callee) => callee,
                _ => return None,
            },
            _ => return None,
        };
        callee.def.is_generator().then_some(callee)
    }

    /// Whether it makes its items only as they are asked for.
    pub(super) fn is_lazy(&mut self, expr: &'a Expr) -> bool {
        matches!(expr.kind, ExprKind::Comprehension(Collection::Generator, ..))
            || self.view(expr).is_some()
            || self.generator(expr).is_some()
            || self.called(expr).is_some_and(|path| is_lazy_function(&path))
    }

    pub(super) fn is_lazy_argument(&mut self, argument: &Arg<'a>) -> bool {
        matches!(argument, Arg::Expr(expr) if self.is_lazy(expr))
    }

    pub(super) fn stale_iterator(&self) -> Error {
        self.outline
            .error(self.at, "C++ cannot keep this iterator, since what it reads may change")
            .with_help("make it a list, with `list(…)`, or use `--lang python`")
    }

    /// In a container, an iterator may outlive the values of the variables that it reads.
    pub(super) fn require_keepable(&self, item: &Code) -> Result<()> {
        item.stale_from.map_or(Ok(()), |_| Err(self.stale_iterator()))
    }

    /// An iterator that is kept. Its items are all made at once, where that cannot show.
    pub(super) fn lazy_value(&mut self, expr: &'a Expr) -> Result<Code> {
        let path = self.called(expr);
        if let (ExprKind::Call(call), Some("range")) = (&expr.kind, path.as_deref()) {
            let bounds = self.range_bounds(&Arguments::of_call(call))?.map(|it| it.text);
            return Ok(Code::new(format!("Range({})", bounds.join(", ")), Type::Range));
        } else if self.view(expr).is_some()
            || matches!(path.as_deref(), Some("itertools.count" | "itertools.cycle"))
        {
            return Err(self
                .refusal("this, as a value,")
                .with_help("loop over it, or use `--lang python`"));
        }
        let outer = self.frame.lazy.replace((self.frame.nest.len(), Effects::default()));
        let first_read = self.frame.reads.len();
        self.frame.hint = None;
        let items = self.sequence(&Arg::Expr(expr));
        let effects =
            std::mem::replace(&mut self.frame.lazy, outer).map(|it| it.1).unwrap_or_default();
        let items = items?;
        if effects.acts {
            return Err(self
                .refusal("an iterator that is kept, and that reads input or changes something,")
                .with_help("make it a list, with `list(…)`, or use `--lang python`"));
        }
        // Each group is emptied when the next one is made.
        if self.types.has_iterators(&self.types.item(&items.ty))
            && self.outline.rules.source.text().contains("groupby")
        {
            return Err(self
                .refusal("an iterator of groups that is kept")
                .with_help("loop over `groupby(…)` at once, or use `--lang python`"));
        }
        self.frame.lines.extend(effects.takes_lines.then(|| "input_is_taken = true;".into()));
        // Only a `map` of a named function reads no variable after it is made.
        let is_late = (path.as_deref() != Some("map") || has_lambda(expr)).then_some(u32::MAX - 1);
        let reads = self.frame.reads[first_read..].to_vec();
        let changes = reads.into_iter().flat_map(|read| self.changes_of(read, expr.span.end));
        let stale_from = changes.filter(|&place| place >= expr.span.end).min().or(is_late);
        let ty = Type::Iterator(Box::new(self.types.item(&items.ty)));
        Ok(Code {
            stale_from,
            ..Code::new(format!("{}({})", self.types.spell(&ty), items.text), ty)
        })
    }

    pub(super) fn each(
        &mut self,
        source: &Arg<'a>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let outside = (self.frame.bindings.clone(), self.at, self.site);
        // The consumer does not see the variables of the source's comprehensions.
        let visit: Visit = &mut |this, item| {
            let bindings = std::mem::replace(&mut this.frame.bindings, outside.0.clone());
            let inside = (
                std::mem::replace(&mut this.at, outside.1),
                std::mem::replace(&mut this.site, outside.2),
            );
            let done = visit(this, item);
            (this.frame.bindings, (this.at, this.site)) = (bindings, inside);
            done
        };
        let done = match source {
            Arg::Code(code) => self.each_in(code.clone(), hint, visit),
            Arg::Expr(expr) => {
                self.enter(expr.span, address(*expr));
                self.each_of(self.keyed(expr), hint, visit)
            }
        };
        (self.frame.bindings, self.at, self.site) = outside;
        done
    }

    fn each_of(&mut self, expr: &'a Expr, hint: Hint<'a>, visit: Visit<'_, 'a>) -> Result<()> {
        match &expr.kind {
            ExprKind::Comprehension(Collection::Generator, item, clauses) => self
                .clauses(clauses, &mut |this| this.expr(item).and_then(|item| visit(this, item))),
            ExprKind::Call(call) if self.is_lazy(expr) => {
                let arguments = Arguments::of_call(call);
                if let Some((dict, method)) = self.view(expr) {
                    let dict = self.expr(dict).and_then(|it| self.unwrapped(it))?;
                    self.each_in_view(dict, method, hint, visit)
                } else if let Some(callee) = self.generator(expr) {
                    let name = self.item_name(hint, "item");
                    self.each_yielded(callee, &arguments, name, visit)
                } else {
                    let path = self.called(expr).expect("it is lazy");
                    self.each_from_library(&path, &arguments, hint, visit)
                }
            }
            _ => {
                self.frame.looped_over = address(expr);
                self.expr(expr).and_then(|code| self.each_in(code, hint, visit))
            }
        }
    }

    fn each_in_view(
        &mut self,
        dict: Code,
        method: &str,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        if !dict.ty.is_dict() {
            return Err(self.refusal(&format!("`{method}` of {}", dict.ty.name())));
        } else if let Some(callee) = self.library_function(&format!("counter.{method}")) {
            return self.each_yielded(callee, &Arguments::of(vec![dict]), "item", visit);
        }
        let dict = self.pin(dict, "entries")?;
        self.each_in(dict.clone(), part_of(hint, 0), &mut |this, key| {
            let ty = this.types.entry(&dict.ty).1;
            let value = this.element(&dict, dict.member(&format!("at({})", key.text)), &ty)?;
            let item = if method == "items" { this.tuple(vec![key, value])? } else { value };
            visit(this, item)
        })
    }

    pub(super) fn clauses(
        &mut self,
        clauses: &'a [Clause],
        leaf: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((clause, later)) = clauses.split_first() else { return leaf(self) };
        self.each(&Arg::Expr(&clause.iterable), Some(&clause.target), &mut |this, item| {
            this.bind(&clause.target, item)?;
            let test = clause.conditions.iter().try_fold(Code::bool(true), |test, condition| {
                this.short_circuit(true, test, |this| Ok(this.lenient_condition(condition)))
            })?;
            match test.int {
                Some(1) => this.clauses(later, leaf),
                _ => this.when(&test, |this| this.clauses(later, leaf)),
            }
        })
    }

    /// Visits plain arguments, and the items of starred ones. The consumer is written for each.
    pub(super) fn each_argument(
        &mut self,
        arguments: &[Arg<'a>],
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        arguments.iter().try_for_each(|argument| match argument.is_starred() {
            true => self.each(&argument.unstarred(), None, visit),
            false => self.argument(argument).and_then(|value| visit(self, value)),
        })
    }

    /// The target's name, if the loop's variable can be the target's.
    pub(super) fn item_name(&self, hint: Hint<'a>, otherwise: &'a str) -> &'a str {
        let scope = &self.instances[self.frame.instance].scope;
        let is_free = |target: &&Expr| {
            let variable = scope.at.get(&address(*target)).map(|&index| &scope.variables[index]);
            variable.is_none_or(|it| it.placement == Placement::AtDefinition && it.definitions == 1)
        };
        let name = hint.filter(is_free).and_then(Expr::as_name);
        name.filter(|name| *name != "_").unwrap_or(otherwise)
    }

    pub(super) fn loop_item(&mut self, name: &str, ty: &Type, storage: Storage) -> Code {
        let name = self.watched_name(name, 0);
        Code { is_simple: true, is_item: true, ..self.held(name, Level::Atom, ty, storage) }
    }

    /// The variable of a counting loop.
    pub(super) fn counter(&mut self, name: &str) -> Code {
        let name = self.name(name);
        Code {
            is_simple: true,
            is_item: true,
            storage: Storage::Fixed,
            ..Code::new(name, Type::Int)
        }
    }

    fn each_in(&mut self, source: Code, hint: Hint<'a>, visit: Visit<'_, 'a>) -> Result<()> {
        let mut source = self.unwrapped(source)?;
        let name = self.item_name(hint, "item");
        let item = match &source.ty {
            Type::Known(path) if path.starts_with("sys.stdin") => {
                let ty = if path.ends_with("buffer") { Type::Bytes } else { Type::Str };
                return self.repeat(|this| {
                    this.effect(Effects { takes_lines: true, ..Effects::default() }, true);
                    let line = Code { ty, ..this.counter(this.item_name(hint, "line")) };
                    let header =
                        format!("for (string {0}; !({0} = read_line()).empty();)", line.text);
                    visit(this, line).map(|()| header)
                });
            }
            Type::Iterator(_) => {
                let end = self.frame.statements.last().map_or(0, |open| open.span.end);
                if source.stale_from.is_some_and(|from| from < end) {
                    return Err(self.stale_iterator());
                }
                let source = self.pin(source, "items")?;
                return self.repeat(|this| {
                    let item = this.next_of(&source).and_then(|it| this.spill(it, name))?;
                    visit(this, item).map(|()| format!("while ({})", source.member("has_next()")))
                });
            }
            Type::Container(Kind::List | Kind::Deque, _) if self.may_change(&source.ty) => {
                let source = self.pin(source, "items")?;
                return self.each_place(&[source], "i", &mut |this, _, mut items| {
                    let item = this.spill(items.remove(0), name)?;
                    visit(this, item)
                });
            }
            Type::Tuple(items) if !self.types.is_array(items) => {
                source = self.sequence(&Arg::Code(source))?;
                self.types.item(&source.ty)
            }
            Type::Tuple(_) | Type::Sequence(_) | Type::FrozenSet(_) | Type::Container(..) => {
                self.item_type(&source.ty)?
            }
            Type::Char | Type::Str | Type::Text => {
                source = self.string(source, true).map(|it| self.exact(&it))?;
                Type::Char
            }
            Type::Range | Type::Bytes => Type::Int,
            other => return Err(self.refusal(&format!("a loop over {}", other.name()))),
        };
        let (item, by_value) = (self.settled(&item)?, self.may_change(&source.ty));
        if !self.types.changes(&source.ty).is_empty() && !source.is_new() || source.handle.is_some()
        {
            source = self.pin(source, "items")?;
        } else if source.storage == Storage::Volatile {
            source.text = format!("{}({})", self.types.spell(&source.ty), source.text);
        }
        self.repeat(|this| {
            let spelled =
                if by_value { this.types.spell(&item) } else { this.parameter_type(&item) };
            let item =
                Code { is_global: source.is_global, ..this.loop_item(name, &item, Storage::Fixed) };
            let header = format!("for ({spelled} {} : {})", item.name(), source.text);
            visit(this, item).map(|()| header)
        })
    }

    /// Loops over the places that all of these pinned sequences have.
    pub(super) fn each_place(
        &mut self,
        sources: &[Code],
        name: &str,
        visit: VisitPlace<'_, 'a>,
    ) -> Result<()> {
        self.repeat(|this| {
            let place = this.counter(name);
            let (mut tests, mut items) = (Vec::new(), Vec::new());
            for source in sources {
                if let Type::Iterator(_) = source.ty {
                    this.line(format!("if (!{}) break;", source.member("has_next()")));
                    items.push(this.next_of(source).and_then(|it| this.spill(it, "item"))?);
                } else {
                    let test = format!("{} < len({})", place.text, source.text);
                    if items.iter().any(|it: &Code| it.storage == Storage::Temporary) {
                        this.line(format!("if (!({test})) break;"));
                    } else {
                        tests.push(test);
                    }
                    items.push(this.index(source.clone(), place.clone())?);
                }
            }
            let header =
                format!("for (Int {0} = 0; {1}; {0} += 1)", place.text, tests.join(" && "));
            visit(this, place, items).map(|()| header)
        })
    }

    pub(super) fn next_of(&mut self, iterator: &Code) -> Result<Code> {
        self.effect(Effects::ACTS, !iterator.is_own);
        self.loaded(iterator.member("next()"), &self.types.item(&iterator.ty), Storage::Fresh)
    }

    /// The type of what a loop over such a value gives.
    fn item_type(&mut self, ty: &Type) -> Result<Type> {
        Ok(match ty {
            Type::Tuple(items) => {
                items.iter().try_fold(Type::Unknown, |all, it| self.join(&all, it))?
            }
            Type::Char | Type::Str => Type::Char,
            Type::Range | Type::Bytes => Type::Int,
            _ if ty.is_dict() => self.types.entry(ty).0,
            Type::Sequence(_) | Type::FrozenSet(_) | Type::Iterator(_) | Type::Container(..) => {
                self.types.item(ty)
            }
            _ => return Err(self.refusal(&format!("a loop over {}", ty.name()))),
        })
    }

    pub(super) fn sequence_type(&mut self, ty: &Type) -> Result<Type> {
        self.item_type(ty).map(Type::sequence)
    }

    /// A container, read as the unchangeable type that C++ spells alike.
    pub(super) fn viewed(&self, code: Code, ty: Type) -> Code {
        let storage = match code.storage {
            Storage::Fresh if code.handle.is_some() => Storage::Volatile,
            _ if code.is_new() && code.handle.is_none()
                || self.types.changes(&code.ty).is_empty() =>
            {
                code.storage
            }
            Storage::Volatile => Storage::Volatile,
            _ if self.may_change(&code.ty) => Storage::Volatile,
            _ => Storage::Steady,
        };
        Code { ty, storage, handle: None, is_own: false, is_item: false, ..code }
    }

    /// All the items, as a tuple of any length.
    pub(super) fn sequence(&mut self, source: &Arg<'a>) -> Result<Code> {
        if let Arg::Expr(expr) = source
            && self.is_lazy(expr)
        {
            let name = self.hinted("items");
            let outer = self.enter(expr.span, address(*expr));
            self.frame.hint = Some((self.site, name));
            let items = match self.ints_of_words(expr) {
                Some(items) => items,
                None => self.gather(|this, visit| this.each(source, None, visit)),
            };
            (self.at, self.site) = outer;
            return items;
        }
        let code = self.argument(source).and_then(|it| self.unwrapped(it))?;
        if let Type::Known(_) = code.ty {
            return self.gather(|this, visit| this.each(&Arg::Code(code), None, visit));
        }
        let ty = self.sequence_type(&code.ty)?;
        match code.ty {
            Type::Tuple(_) | Type::Sequence(_) => self.convert(code, &ty),
            Type::Container(Kind::List, _) => Ok(self.viewed(code, ty)),
            Type::Iterator(_) | Type::Bytes => {
                let items = self.declare("items", &ty, None);
                self.each(&Arg::Code(code), None, &mut |this, item| this.add(&items, item))?;
                Ok(items)
            }
            _ => {
                let code = if code.ty.is_string() { self.string(code, true)? } else { code };
                Ok(Code::new(format!("to_vector({})", self.exact(&code).text), ty))
            }
        }
    }

    /// `map(int, text.split())`, which needs no list of words.
    fn ints_of_words(&mut self, expr: &'a Expr) -> Option<Result<Code>> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let [function, Expr { kind: ExprKind::Call(words), .. }] = &call.arguments[..] else {
            return None;
        };
        let ExprKind::Attribute(text, method) = &words.callee.kind else { return None };
        let is_it =
            method.text == "split" && words.arguments.is_empty() && words.keywords.is_empty();
        (is_it && self.called(expr)? == "map" && self.known(function)? == "int").then(|| {
            let text = self.expr(text).and_then(|it| self.string(it, true))?;
            Ok(Code::new(format!("ints_of({})", text.text), Type::sequence(Type::Int)))
        })
    }
}
