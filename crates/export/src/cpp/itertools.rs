//! The library's lazy functions, as loops.

use winnable_core::Result;
use winnable_rules::ir::BinaryOp;
use winnable_rules::syntax::ExprKind;

use super::Translator;
use super::builtin::Arguments;
use super::code::{Code, Level, Storage};
use super::iterate::{Arg, Hint, Visit, part_of};
use super::types::Type;

/// Selections of up to this many items are written as nested loops.
const MAX_NESTED: i64 = 4;

pub(super) fn is_lazy_function(path: &str) -> bool {
    const ITERTOOLS: &str = "accumulate chain chain.from_iterable combinations count dropwhile \
        combinations_with_replacement filterfalse islice permutations product repeat starmap takewhile";
    matches!(path, "range" | "enumerate" | "zip" | "map" | "filter" | "reversed")
        || path
            .strip_prefix("itertools.")
            .is_some_and(|it| ITERTOOLS.split_whitespace().any(|own| own == it))
}

impl<'a> Translator<'a> {
    pub(super) fn range_bounds(&mut self, arguments: &Arguments<'a>) -> Result<[Code; 3]> {
        let bounds = self.plain_values(arguments)?;
        let bounds = bounds.into_iter().map(|it| self.int(it)).collect::<Result<Vec<_>>>()?;
        match &bounds[..] {
            [to] => Ok([Code::int(0), to.clone(), Code::int(1)]),
            [from, to] => Ok([from.clone(), to.clone(), Code::int(1)]),
            _ => bounds.try_into().map_err(|_| self.refusal("this number of arguments")),
        }
    }

    /// Counts from `from` for as long as `from comparison to` holds.
    fn count(
        &mut self,
        [from, to, step]: [Code; 3],
        comparison: &str,
        name: &str,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        self.repeat(|this| {
            let counter = this.counter(name);
            let (mut head, mut end) =
                (format!("{} = {}", counter.text, from.text), to.within(Level::Sum));
            if !to.is_simple || to.storage == Storage::Volatile {
                end = this.name("end");
                head += &format!(", {end} = {}", to.text);
            }
            let test = if comparison.is_empty() {
                String::new()
            } else {
                format!("{} {comparison} {end}", counter.text)
            };
            let next = match step.int.and_then(i64::checked_neg) {
                Some(down) if down > 0 => format!("-= {down}"),
                _ => format!("+= {}", step.text),
            };
            let header = format!("for (Int {head}; {test}; {} {next})", counter.text);
            visit(this, counter).map(|()| header)
        })
    }

    pub(super) fn each_from_library(
        &mut self,
        path: &str,
        arguments: &Arguments<'a>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let name = path.strip_prefix("itertools.").unwrap_or(path);
        let keywords: &[&str] = match name {
            "enumerate" => &["iterable", "start"],
            "count" => &["start", "step"],
            "permutations" | "combinations" | "combinations_with_replacement" => &["iterable", "r"],
            _ => &[],
        };
        let given = if keywords.is_empty() {
            arguments.positional.clone()
        } else {
            self.named(arguments, keywords)?.into_iter().flatten().collect()
        };
        let allowed = match name {
            "product" => "repeat",
            "accumulate" => "initial",
            _ => "",
        };
        let is_odd = keywords.is_empty() && arguments.keywords.iter().any(|it| it.0 != allowed);
        if is_odd || name != "range" && given.iter().any(Arg::is_starred) && name != "zip" {
            return Err(self.refusal(&format!("this call of `{name}`")));
        }
        match (name, &given[..]) {
            ("range", _) => {
                let bounds = self.range_bounds(arguments)?;
                match bounds[2].int.filter(|step| *step != 0) {
                    Some(step) => self.count(
                        bounds,
                        if step > 0 { "<" } else { ">" },
                        self.item_name(hint, "i"),
                        visit,
                    ),
                    None => {
                        let text = format!("Range({})", bounds.map(|it| it.text).join(", "));
                        self.each(&Arg::Code(Code::new(text, Type::Range)), hint, visit)
                    }
                }
            }
            ("count", _) if given.len() == 2 || arguments.keyword("step").is_none() => {
                let mut bounds = self.operands(&given)?.into_iter();
                let from = self.int(bounds.next().unwrap_or(Code::int(0)))?;
                let step = self
                    .int(bounds.next().unwrap_or(Code::int(1)))
                    .and_then(|it| self.pin(it, "step"))?;
                self.count([from, Code::int(0), step], "", self.item_name(hint, "i"), visit)
            }
            ("enumerate", [source, start @ ..]) => {
                self.enumerate(source, start.first(), hint, visit)
            }
            ("zip", [rows]) if rows.is_starred() => self.columns(&rows.unstarred(), visit),
            ("zip", [_, ..]) => self
                .zip(&given, &mut |this, items| this.tuple(items).and_then(|it| visit(this, it))),
            ("map", [function, source]) => self.each(source, None, &mut |this, item| {
                this.apply(function, vec![item]).and_then(|it| visit(this, it))
            }),
            ("map", [function, sources @ ..]) => self.zip(sources, &mut |this, items| {
                this.apply(function, items).and_then(|it| visit(this, it))
            }),
            ("starmap", [function, source]) => self.each(source, None, &mut |this, item| {
                let count = match (&item.ty, function.kind()) {
                    (Type::Tuple(items), _) => items.len(),
                    (_, Some(ExprKind::Lambda(parameters, _))) => parameters.len(),
                    _ => return Err(this.refusal("`starmap` over tuples of unknown length")),
                };
                let items = this.parts(item, count)?;
                this.apply(function, items).and_then(|it| visit(this, it))
            }),
            ("filter" | "filterfalse" | "takewhile" | "dropwhile", [function, source]) => {
                self.filter(name, function, source, hint, visit)
            }
            ("reversed", [source]) => self.reversed(source, hint, visit),
            ("repeat", [_, times @ ..]) if times.len() < 2 => {
                let mut values = self.operands(&given)?;
                let value =
                    Code { storage: Storage::Steady, ..self.spill(values.remove(0), "item")? };
                let (to, comparison) = match values.pop() {
                    Some(times) => (self.int(times)?, "<"),
                    None => (Code::int(0), ""),
                };
                self.count([Code::int(0), to, Code::int(1)], comparison, "i", &mut |this, _| {
                    visit(this, value.clone())
                })
            }
            ("chain", _) => {
                let sources = self.operands(&given)?;
                let sources = self.gather(|this, visit| {
                    sources.into_iter().try_for_each(|it| this.each(&Arg::Code(it), None, visit))
                })?;
                self.each(&Arg::Code(sources), hint, visit)
            }
            ("chain.from_iterable", [rows]) => {
                self.each(rows, None, &mut |this, row| this.each(&Arg::Code(row), hint, visit))
            }
            ("islice", [source, bounds @ ..]) if matches!(bounds.len(), 1 | 2) => {
                self.islice(source, bounds, hint, visit)
            }
            ("accumulate", [source, function @ ..]) if function.len() < 2 => {
                let initial =
                    arguments.keyword("initial").map(|it| self.argument(it)).transpose()?;
                let all = self.gather(|this, visit| {
                    let initial = initial.map(|it| this.pin(it, "initial")).transpose()?;
                    initial.clone().map_or(Ok(()), |it| visit(this, it))?;
                    let step = &mut |this: &mut Self, total, item| match function.first() {
                        Some(function) => this.apply(function, vec![total, item]),
                        None => this.binary(BinaryOp::Add, total, item),
                    };
                    this.fold(initial, source, step, Some(visit)).map(drop)
                })?;
                self.each(&Arg::Code(all), hint, visit)
            }
            ("product", _) => self.product(&given, arguments.keyword("repeat"), hint, visit),
            ("permutations", [source]) => self.selections(name, source, None, hint, visit),
            ("permutations" | "combinations" | "combinations_with_replacement", [source, size]) => {
                self.selections(name, source, Some(size), hint, visit)
            }
            _ => Err(self.refusal(&format!("this call of `{name}`"))),
        }
    }

    /// A value that `each_place` can go through.
    fn indexable(&mut self, code: Code) -> Result<Code> {
        let code = self.unwrapped(code)?;
        let end = self.frame.statements.last().map_or(0, |open| open.span.end);
        let code = match &code.ty {
            Type::Iterator(_) if code.stale_from.is_some_and(|from| from < end) => {
                return Err(self.stale_iterator());
            }
            Type::Iterator(_) | Type::Range | Type::Sequence(_) | Type::Bytes => code,
            Type::Tuple(items) if self.types.is_array(items) => code,
            ty if ty.is_list() => code,
            ty if ty.is_string() => self.string(code, true).map(|it| self.exact(&it))?,
            _ => self.sequence(&Arg::Code(code))?,
        };
        self.pin(code, "items")
    }

    fn enumerate(
        &mut self,
        source: &Arg<'a>,
        start: Option<&Arg<'a>>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let name = self.item_name(part_of(hint, 0), "i");
        let mut source = source.clone();
        if !self.is_lazy_argument(&source) {
            let code = self.argument(&source)?;
            if start.is_none() && !matches!(code.ty, Type::Known(_)) {
                let code = self.indexable(code)?;
                return self.each_place(&[code], name, &mut |this, place, mut items| {
                    this.tuple(vec![place, items.remove(0)]).and_then(|it| visit(this, it))
                });
            }
            source = Arg::Code(self.pin(code, "items")?);
        }
        let start = start.map_or(Ok(Code::int(0)), |it| self.argument(it))?;
        let before = self.binary(BinaryOp::Sub, start, Code::int(1))?;
        let counter = self.counter(name);
        self.line(format!("Int {} = {};", counter.text, before.text));
        self.each(&source, part_of(hint, 1), &mut |this, item| {
            let item = if item.is_simple { item } else { this.spill(item, "item")? };
            this.line(format!("{} += 1;", counter.text));
            this.tuple(vec![counter.clone(), item]).and_then(|it| visit(this, it))
        })
    }

    fn zip(
        &mut self,
        sources: &[Arg<'a>],
        visit: &mut dyn FnMut(&mut Self, Vec<Code>) -> Result<()>,
    ) -> Result<()> {
        let sources = self.operands(sources)?;
        let sources =
            sources.into_iter().map(|it| self.indexable(it)).collect::<Result<Vec<_>>>()?;
        self.each_place(&sources, "i", &mut |this, _, items| visit(this, items))
    }

    /// `zip(*rows)`.
    fn columns(&mut self, rows: &Arg<'a>, visit: Visit<'_, 'a>) -> Result<()> {
        let rows = self.sequence(rows).and_then(|it| self.pin(it, "rows"))?;
        if let Type::Iterator(_) = self.types.item(&rows.ty) {
            return Err(self.refusal("`zip` of a list of iterators"));
        }
        let width = self.declare(
            "width",
            &Type::Int,
            Some(&format!("{} ? 0 : END", rows.member("empty()"))),
        );
        self.each(&Arg::Code(rows.clone()), None, &mut |this, row| {
            let length = this.length(row)?;
            this.line(format!("{0} = min({0}, {1});", width.text, this.exact(&length).text));
            Ok(())
        })?;
        self.count([Code::int(0), width, Code::int(1)], "<", "i", &mut |this, place| {
            this.site += 1;
            let column = this.gather(|this, add| {
                this.each(&Arg::Code(rows.clone()), None, &mut |this, row| {
                    this.index(row, place.clone()).and_then(|it| add(this, it))
                })
            })?;
            visit(this, column)
        })
    }

    fn filter(
        &mut self,
        name: &str,
        function: &Arg<'a>,
        source: &Arg<'a>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let is_open =
            (name == "dropwhile").then(|| self.declare("has_begun", &Type::Bool, Some("false")));
        self.with_exit(true, |this, exit| {
            this.each(source, hint, &mut |this, item| {
                let item = this.pin(item, "item")?;
                let test = &mut |this: &mut Self| {
                    let is_plain = matches!(function.kind(), Some(ExprKind::None));
                    let value = if is_plain {
                        item.clone()
                    } else {
                        this.apply(function, vec![item.clone()])?
                    };
                    this.truth(value)
                };
                let test = match &is_open {
                    Some(is_open) => {
                        let test = this.short_circuit(false, is_open.clone(), |this| {
                            Ok(test(this)?.negated())
                        })?;
                        this.line(format!("{} = {};", is_open.text, test.text));
                        is_open.clone()
                    }
                    None if name == "filterfalse" => test(this)?.negated(),
                    None => test(this)?,
                };
                if name == "takewhile" {
                    this.leave_if(&test.negated(), exit)?;
                    return visit(this, item);
                }
                this.when(&test, |this| visit(this, item))
            })
        })
    }

    fn reversed(&mut self, source: &Arg<'a>, hint: Hint<'a>, visit: Visit<'_, 'a>) -> Result<()> {
        if let Arg::Expr(expr) = source
            && let ExprKind::Call(call) = &expr.kind
            && call.arguments.len() < 3
            && self.called(expr).as_deref() == Some("range")
        {
            let [from, to, _] = self.range_bounds(&Arguments::of_call(call))?;
            let (from, last) =
                (self.pin(from, "first")?, self.binary(BinaryOp::Sub, to, Code::int(1))?);
            return self.count([last, from, Code::int(-1)], ">=", self.item_name(hint, "i"), visit);
        }
        let is_view = matches!(source, Arg::Expr(expr) if self.view(expr).is_some());
        let items = if is_view { self.sequence(source)? } else { self.argument(source)? };
        let items = self.indexable(items)?;
        let last = self
            .length(items.clone())
            .and_then(|it| self.binary(BinaryOp::Sub, it, Code::int(1)))?;
        self.count([last, Code::int(0), Code::int(-1)], ">=", "i", &mut |this, place| {
            if this.may_change(&items.ty) {
                this.line(format!("if ({} >= len({})) break;", place.text, items.text));
            }
            this.index(items.clone(), place).and_then(|it| visit(this, it))
        })
    }

    /// It takes no item past the last that it gives.
    fn islice(
        &mut self,
        source: &Arg<'a>,
        bounds: &[Arg<'a>],
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let mut bounds = self.operands(bounds)?;
        let to = bounds
            .pop()
            .filter(|it| it.ty != Type::None)
            .unwrap_or(Code::constant("END", Type::Int));
        let from = bounds.pop().filter(|it| it.ty != Type::None).unwrap_or(Code::int(0));
        let from = self.int(from).and_then(|it| self.spill(it, "first"))?;
        let to = self.int(to).and_then(|it| self.spill(it, "last"))?;
        self.line(format!(
            "if ({} < 0 || {} < 0) fail(\"ValueError: a negative bound\");",
            from.text, to.text
        ));
        self.site += 1;
        let items = self.gather(|this, add| {
            let taken = this.declare("taken", &Type::Int, None);
            let wants_more =
                Code::new(format!("{} < max({}, {})", taken.text, from.text, to.text), Type::Bool)
                    .at(Level::Comparison);
            this.when(&wants_more, |this| {
                this.with_exit(true, |this, exit| {
                    this.each(source, None, &mut |this, item| {
                        let item = this.pin(item, "item")?;
                        let is_kept =
                            Code::new(format!("{} >= {}", taken.text, from.text), Type::Bool);
                        this.when(&is_kept, |this| add(this, item))?;
                        this.line(format!("{} += 1;", taken.text));
                        this.leave_if(&wants_more.negated(), exit)
                    })
                })
            })
        })?;
        self.each(&Arg::Code(items), hint, visit)
    }

    fn product(
        &mut self,
        sources: &[Arg<'a>],
        times: Option<&Arg<'a>>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let count = match (times.map(Arg::kind), sources) {
            (None, [_, ..]) => 1,
            (Some(Some(&ExprKind::Int(count @ 1..=MAX_NESTED))), [_, ..]) => count as usize,
            (Some(_), [source]) => return self.selections("product", source, times, hint, visit),
            _ => return Err(self.refusal("this call of `product`")),
        };
        let pools = self.in_order(sources.len(), |this, index| this.sequence(&sources[index]))?;
        let pools = pools.into_iter().map(|it| self.pin(it, "pool")).collect::<Result<Vec<_>>>()?;
        let pools: Vec<_> = std::iter::repeat_n(pools, count).flatten().collect();
        self.nested_pools(&pools, Vec::new(), hint, visit)
    }

    fn nested_pools(
        &mut self,
        pools: &[Code],
        chosen: Vec<Code>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let Some(pool) = pools.get(chosen.len()) else {
            return self.tuple(chosen).and_then(|it| visit(self, it));
        };
        self.each(&Arg::Code(pool.clone()), part_of(hint, chosen.len()), &mut |this, item| {
            this.nested_pools(pools, [&chosen[..], &[item]].concat(), hint, visit)
        })
    }

    fn selections(
        &mut self,
        name: &str,
        source: &Arg<'a>,
        size: Option<&Arg<'a>>,
        hint: Hint<'a>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let pool = self.sequence(source).and_then(|it| self.pin(it, "pool"))?;
        let size = match size {
            Some(size) => self.argument(size).and_then(|it| self.int(it))?,
            None => self.length(pool.clone())?,
        };
        let (is_ordered, repeats) = (name.starts_with('p'), !name.ends_with("ations"));
        if let Some(size @ 1..=MAX_NESTED) = size.int {
            return self.nested_places(
                &pool,
                size as usize,
                Vec::new(),
                (is_ordered, repeats),
                visit,
            );
        }
        let (choice, item) = (self.name("selection"), self.types.spell(&self.types.item(&pool.ty)));
        self.line(format!(
            "Selection<{item}> {choice}({}, {}, {is_ordered}, {repeats});",
            pool.text, size.text
        ));
        self.repeat(|this| {
            let row = this.declare(
                this.item_name(hint, "row"),
                &pool.ty,
                Some(&format!("{choice}.current()")),
            );
            visit(this, row).map(|()| format!("while ({choice}.next())"))
        })
    }

    fn nested_places(
        &mut self,
        pool: &Code,
        size: usize,
        places: Vec<Code>,
        kind: (bool, bool),
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let (is_ordered, repeats) = kind;
        if places.len() == size {
            let items =
                places.into_iter().map(|it| self.index(pool.clone(), it)).collect::<Result<_>>()?;
            return self.tuple(items).and_then(|it| visit(self, it));
        }
        let from = match places.last().filter(|_| !is_ordered) {
            Some(last) if repeats => last.clone(),
            Some(last) => self.binary(BinaryOp::Add, last.clone(), Code::int(1))?,
            None => Code::int(0),
        };
        let to = Code { is_simple: true, ..self.length(pool.clone())? };
        self.count([from, to, Code::int(1)], "<", "place", &mut |this, place| {
            for earlier in places.iter().filter(|_| is_ordered && !repeats) {
                this.line(format!("if ({} == {}) continue;", place.text, earlier.text));
            }
            this.nested_places(pool, size, [&places[..], &[place]].concat(), kind, visit)
        })
    }
}
