//! Calls, and the library's functions that give a value at once.

use winnable_core::Result;
use winnable_rules::ir::BinaryOp;
use winnable_rules::syntax::{Call, Collection, Expr, ExprKind, Passing};

use super::Translator;
use super::code::{Code, Level, Storage};
use super::expression::float_constant;
use super::iterate::Arg;
use super::operator::widest;
use super::resolve::Meaning;
use super::scope::address;
use super::types::{Kind, Type};
use crate::outline::asked;

#[derive(Clone, Default)]
pub(super) struct Arguments<'a> {
    pub positional: Vec<Arg<'a>>,
    pub keywords: Vec<(&'a str, Arg<'a>)>,
}

impl<'a> Arguments<'a> {
    pub fn of(values: Vec<Code>) -> Self {
        Self { positional: values.into_iter().map(Arg::Code).collect(), keywords: Vec::new() }
    }

    pub fn of_call(call: &'a Call) -> Self {
        let keywords =
            call.keywords.iter().map(|(name, value)| (name.text.as_str(), Arg::Expr(value)));
        Self { positional: Arg::all(&call.arguments), keywords: keywords.collect() }
    }

    pub fn keyword(&self, name: &str) -> Option<&Arg<'a>> {
        self.keywords.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// A keyword such as `key`, for which `None` is the same as none.
    pub fn function(&self, name: &str) -> Option<&Arg<'a>> {
        self.keyword(name).filter(|it| !matches!(it.kind(), Some(ExprKind::None)))
    }
}

fn operator(path: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    const NAMES: [(&str, BinaryOp); 11] = [
        ("add", Add),
        ("sub", Sub),
        ("mul", Mul),
        ("floordiv", FloorDiv),
        ("mod", Mod),
        ("pow", Pow),
        ("lshift", Shl),
        ("rshift", Shr),
        ("and_", BitAnd),
        ("or_", BitOr),
        ("xor", BitXor),
    ];
    let name = path
        .strip_prefix("operator.")
        .or(path.strip_prefix("int.__").and_then(|it| it.strip_suffix("__")))?;
    NAMES.iter().find(|it| it.0.trim_end_matches('_') == name.trim_end_matches('_')).map(|it| it.1)
}

impl<'a> Translator<'a> {
    pub(super) fn call(&mut self, callee: &'a Expr, arguments: &Arguments<'a>) -> Result<Code> {
        if let Some(path) = self.known(callee) {
            return self.call_library(&path, arguments);
        }
        match &callee.kind {
            ExprKind::Name(name) => match self.meaning(name, callee)? {
                Meaning::Function(function) if !function.def.is_generator() => {
                    self.call_function(function, arguments)
                }
                Meaning::Variable(instance, index) => {
                    let object = Arg::Code(self.variable(instance, index, address(callee))?);
                    let method = self.methods.get(&(instance, index)).copied();
                    match method.ok_or_else(|| self.refusal("a function as a value"))? {
                        "__next__" => self.next(&object, None),
                        method => self.method(&object, method, arguments),
                    }
                }
                _ => Err(self.refusal("a function as a value")),
            },
            ExprKind::Attribute(receiver, name) => {
                self.method(&Arg::Expr(receiver), &name.text, arguments)
            }
            ExprKind::Lambda(parameters, body)
                if parameters.iter().all(|it| it.passing == Passing::Positional) =>
            {
                let values = self.plain_values(arguments)?;
                if values.len() != parameters.len() {
                    return Err(self.refusal("a lambda with a default"));
                }
                let outer = self.frame.bindings.len();
                for (parameter, value) in parameters.iter().zip(values) {
                    self.bind_name(&parameter.name.text, value)?;
                }
                let value = self.expr(body);
                self.frame.bindings.truncate(outer);
                value
            }
            ExprKind::Call(getter)
                if self.called(callee).as_deref() == Some("operator.itemgetter") =>
            {
                let [row] = &self.plain_values(arguments)?[..] else {
                    return Err(self.refusal("this call"));
                };
                let row = self.pin(row.clone(), "row")?;
                let item = |index| self.expr(index).and_then(|it| self.index(row.clone(), it));
                let mut items = getter.arguments.iter().map(item).collect::<Result<Vec<_>>>()?;
                if items.len() == 1 { Ok(items.remove(0)) } else { self.tuple(items) }
            }
            _ => Err(self.refusal("a function as a value")),
        }
    }

    /// Calls what is passed to a built-in as a function.
    pub(super) fn apply(&mut self, function: &Arg<'a>, values: Vec<Code>) -> Result<Code> {
        let Arg::Expr(function) = function else {
            return Err(self.refusal("a function as a value"));
        };
        let outer = self.enter(function.span, address(*function));
        let value = self.call(function, &Arguments::of(values));
        (self.at, self.site) = outer;
        value
    }

    /// The values of arguments that have no keywords.
    pub(super) fn plain_values(&mut self, arguments: &Arguments<'a>) -> Result<Vec<Code>> {
        if let Some((name, _)) = arguments.keywords.first() {
            return Err(self.refusal(&format!("the keyword `{name}` here")));
        }
        let plain: Vec<_> = arguments.positional.iter().map(Arg::unstarred).collect();
        let values = self.operands(&plain)?;
        self.spread(&arguments.positional, values, None)
    }

    /// The argument for each of these parameters.
    pub(super) fn named(
        &self,
        arguments: &Arguments<'a>,
        names: &[&str],
    ) -> Result<Vec<Option<Arg<'a>>>> {
        let later = names.get(arguments.positional.len()..).unwrap_or(&[]);
        if arguments.positional.len() > names.len()
            || arguments.keywords.iter().any(|it| !later.contains(&it.0))
        {
            return Err(self.refusal("a call with these arguments"));
        }
        let given = arguments
            .positional
            .iter()
            .map(Some)
            .chain(later.iter().map(|it| arguments.keyword(it)));
        Ok(given.map(Option::<&Arg>::cloned).collect())
    }

    fn call_library(&mut self, path: &str, arguments: &Arguments<'a>) -> Result<Code> {
        if asked(path).is_some() {
            return self.ask(path, arguments);
        } else if let Some(function) = self.library_function(path) {
            return self.call_function(function, arguments);
        } else if path.starts_with("sys.std") || matches!(path, "input" | "print" | "sys.exit") {
            return self.input_or_output(path, arguments);
        }
        let given = &arguments.positional[..];
        let is_plain = arguments.keywords.is_empty() && !given.iter().any(Arg::is_starred);
        match (path, given) {
            ("split" | "gain" | "again" | "named", _) => self.wrapped_move(path, arguments),
            ("min" | "max", _) => self.extreme(path, arguments),
            ("sorted", [source]) => {
                self.sorted(source, arguments).and_then(|it| self.container_of(Kind::List, it))
            }
            ("sum" | "math.prod", _) => {
                let [Some(source), start] = &self.named(arguments, &["", "start"])?[..] else {
                    return Err(self.refusal("this call"));
                };
                let start = start.as_ref().map(|it| self.argument(it)).transpose()?;
                self.total(if path == "sum" { BinaryOp::Add } else { BinaryOp::Mul }, source, start)
            }
            ("math.gcd" | "math.lcm", [source]) if source.is_starred() => {
                let step = &mut |this: &mut Self, a, b| this.on_values(path, vec![a, b]);
                self.fold(
                    Some(Code::int((path == "math.lcm").into())),
                    &source.unstarred(),
                    step,
                    None,
                )
            }
            ("bisect.bisect_left" | "bisect.bisect_right", _) => {
                let given = self.named(arguments, &["a", "x", "lo", "hi"])?;
                let has_gap = given[2].is_none() && given[3].is_some();
                let mut values = self.operands(&Vec::from_iter(given.into_iter().flatten()))?;
                let mut bounds = if has_gap { ", 0".to_owned() } else { String::new() };
                for bound in values.split_off(2.min(values.len())) {
                    bounds += &format!(", {}", self.int(bound)?.text);
                }
                let [items, item] = values.try_into().map_err(|_| self.refusal("this call"))?;
                let found = self.with_item("bisect", items, item, &bounds, Type::Int)?;
                Ok(Code {
                    text: found.text.replacen('(', &format!("({}, ", path.ends_with("right")), 1),
                    ..found
                })
            }
            _ if !is_plain => {
                self.plain_values(arguments).and_then(|values| self.on_values(path, values))
            }
            ("only_read", [set]) => {
                let mut set = self.argument(set)?;
                set.text = set.text.strip_suffix(".copy()").unwrap_or(&set.text).to_owned();
                Ok(set)
            }
            ("xor", [source]) => self.total(BinaryOp::BitXor, source, None),
            ("any" | "all", [source]) => self.any_or_all(path == "any", source),
            ("next", [source, default @ ..]) if default.len() < 2 => {
                self.next(source, default.first())
            }
            ("functools.reduce", [function, source, start @ ..]) if start.len() < 2 => {
                let start = start.first().map(|it| self.argument(it)).transpose()?;
                self.fold(start, source, &mut |this, a, b| this.apply(function, vec![a, b]), None)
            }
            ("len", [Arg::Expr(view)]) if self.view(view).is_some_and(|it| it.1 != "elements") => {
                let dict = self.view(view).expect("it is one").0;
                self.expr(dict).and_then(|it| self.length(it))
            }
            ("isinstance", [value, Arg::Expr(classes)]) => {
                self.argument(value).and_then(|it| self.is_instance(it, classes))
            }
            ("tuple", []) => self.tuple(Vec::new()),
            ("tuple", [source]) => self.sequence(source),
            ("list", []) => self.display(Collection::List, &[]),
            ("list", [source]) => {
                self.sequence(source).and_then(|it| self.container_of(Kind::List, it))
            }
            ("frozenset", []) => Ok(Code {
                storage: Storage::Constant,
                ..Code::new("Set<Int>()", Type::FrozenSet(Box::default()))
            }),
            ("frozenset", [source]) => {
                let source = if self.is_lazy_argument(source) {
                    source.clone()
                } else {
                    Arg::Code(self.argument(source)?)
                };
                match source {
                    Arg::Code(set @ Code { ty: Type::FrozenSet(_), .. }) => Ok(set),
                    source => {
                        let set = self.filled(Kind::Set, Some(&source))?;
                        Ok(self.viewed(
                            set.clone(),
                            Type::FrozenSet(Box::new(self.types.item(&set.ty))),
                        ))
                    }
                }
            }
            ("set", [] | [_]) => self.filled(Kind::Set, given.first()),
            ("dict" | "collections.OrderedDict", [] | [_]) => {
                self.filled(Kind::Dict, given.first())
            }
            ("collections.deque", [] | [_]) => self.filled(Kind::Deque, given.first()),
            ("collections.Counter", [] | [_]) => {
                let counter = self.filled(Kind::Counter, given.first())?;
                self.hold(&counter.ty, &Type::Tuple(vec![Type::Unknown, Type::Int]))
                    .map(|_| counter)
            }
            ("collections.defaultdict", [factory]) => self.default_dict(factory),
            ("dict.fromkeys", [keys, value @ ..]) if value.len() < 2 => {
                let value = value.first().map_or(Ok(Code::none()), |it| self.argument(it))?;
                let value = Code { storage: Storage::Steady, ..self.pin(value, "value")? };
                let dict = self.new_container(Kind::Dict);
                self.each(keys, None, &mut |this, key| this.put(&dict, key, value.clone()))
                    .map(|()| dict)
            }
            (_, [receiver, rest @ ..])
                if ["str.", "list.", "tuple.", "int.bit"].iter().any(|it| path.starts_with(it)) =>
            {
                let arguments = Arguments { positional: rest.to_vec(), keywords: Vec::new() };
                self.method(receiver, path.split_once('.').expect("it has a dot").1, &arguments)
            }
            _ => self.operands(given).and_then(|values| self.on_values(path, values)),
        }
    }

    pub(super) fn filled(&mut self, kind: Kind, source: Option<&Arg<'a>>) -> Result<Code> {
        let container = self.new_container(kind);
        source.map_or(Ok(()), |source| self.fill(&container, source)).map(|()| container)
    }

    /// Its missing values must be those that C++ starts with: zero, or empty.
    fn default_dict(&mut self, factory: &Arg<'a>) -> Result<Code> {
        let dict = self.new_container(Kind::DefaultDict);
        let (_, value) = self.aside(|this| this.apply(factory, Vec::new()));
        let value = value?;
        let is_built_in = matches!(factory, Arg::Expr(it) if self.known(it).is_some());
        if !is_built_in
            && value.int != Some(0)
            && value.parts.as_ref().is_none_or(|it| !it.is_empty())
        {
            return Err(self
                .refusal("a defaultdict of other than zero or empty values")
                .with_help("use `.get(key, default)`"));
        }
        self.hold(&dict.ty, &Type::Tuple(vec![Type::Unknown, value.ty])).map(|_| dict)
    }

    pub(super) fn length(&mut self, value: Code) -> Result<Code> {
        let value = self.unwrapped(value)?;
        let value = match &value.ty {
            Type::Tuple(items) => {
                let length = items.len() as i64;
                self.discard(value);
                return Ok(Code::int(length));
            }
            Type::Sequence(_) | Type::FrozenSet(_) | Type::Container(..) | Type::Range => value,
            _ => self.string(value, true).map(|it| self.exact(&it))?,
        };
        Ok(Code::new(format!("len({})", value.text), Type::Int))
    }

    fn is_instance(&mut self, value: Code, classes: &'a Expr) -> Result<Code> {
        let classes = match &classes.kind {
            ExprKind::Display(Collection::Tuple, all) => all.iter().collect(),
            _ => vec![classes],
        };
        let ty = if let Type::Optional(held) = &value.ty { &**held } else { &value.ty };
        let own: &[&str] = match ty {
            Type::None => &[],
            Type::Bool => &["bool", "int"],
            Type::Int => &["int"],
            Type::Float => &["float"],
            Type::Char | Type::Str | Type::Text => &["str"],
            Type::Tuple(_) | Type::Sequence(_) => &["tuple"],
            Type::FrozenSet(_) => &["frozenset"],
            Type::Range => &["range"],
            Type::Container(Kind::List, _) => &["list"],
            Type::Container(Kind::Set, _) => &["set"],
            Type::Container(Kind::Dict, _) => &["dict"],
            _ => return Err(self.refusal("`isinstance` of this")),
        };
        let is_one = classes
            .into_iter()
            .any(|it| self.known(it).is_some_and(|name| own.contains(&name.as_str())));
        if is_one && matches!(value.ty, Type::Optional(_)) {
            return Ok(Code::new(value.member("has_value"), Type::Bool));
        }
        self.discard(value);
        Ok(Code::bool(is_one))
    }

    /// A function whose arguments are all plain values.
    pub(super) fn on_values(&mut self, path: &str, values: Vec<Code>) -> Result<Code> {
        let name = path.strip_prefix("math.").unwrap_or(path);
        let of_ints = |this: &mut Self, function: &str, ty: Type| {
            let mut texts = Vec::new();
            for value in values.clone() {
                texts.push(this.int(value).map(|it| this.exact(&it).text)?);
            }
            Ok(Code::new(format!("{function}({})", texts.join(", ")), ty))
        };
        let is_real = values.first().is_some_and(|it| matches!(it.ty, Type::Float | Type::Number));
        match (name, &values[..]) {
            (_, [a, b]) if operator(path).is_some() || path == "pow" => {
                self.binary(operator(path).unwrap_or(BinaryOp::Pow), a.clone(), b.clone())
            }
            ("sys.setrecursionlimit", _) => Ok(Code::none()),
            ("int", []) => Ok(Code::int(0)),
            ("bool", []) => Ok(Code::bool(false)),
            ("float", []) => Ok(float_constant(0.0)),
            ("str", []) => Ok(Code::string("")),
            ("len", [value]) => self.length(value.clone()),
            ("bool", [value]) => self.truth(value.clone()).map(|it| self.as_bool(it)),
            ("bytes", [text]) => Ok(Code { ty: Type::Bytes, ..self.string(text.clone(), true)? }),
            ("str", [value]) => self.text_of(value.clone(), false),
            ("repr", [value]) => self.text_of(value.clone(), true),
            ("format", [value]) => self.formatted(value.clone(), ""),
            ("format", [value, Code { string: Some(specification), .. }]) => {
                self.formatted(value.clone(), specification)
            }
            ("int" | "round" | "floor" | "ceil" | "trunc", [value]) => {
                let value = self.unwrapped(value.clone())?;
                let text = match value.ty {
                    Type::Char | Type::Str | Type::Bytes if name == "int" => {
                        format!("to_int({})", self.string(value, true)?.text)
                    }
                    Type::Float | Type::Number => match (name, self.float(value, true)?.text) {
                        ("int" | "trunc", text) => format!("whole({text})"),
                        ("round", text) => format!("whole(nearbyint({text}))"),
                        (_, text) => format!("whole({name}({text}))"),
                    },
                    _ => return self.int(value),
                };
                Ok(Code::new(text, Type::Int))
            }
            ("int", [text, base]) => {
                let (text, base) = (self.string(text.clone(), true)?, self.int(base.clone())?);
                Ok(Code::new(format!("to_int({}, {})", text.text, base.text), Type::Int))
            }
            ("float", [value]) => match value.string.as_ref().and_then(|it| it.parse::<f64>().ok())
            {
                Some(float) if !float.is_nan() => Ok(float_constant(float)),
                _ if value.ty.is_number() => self.float(value.clone(), false),
                _ => Ok(Code::new(
                    format!("to_float({})", self.string(value.clone(), true)?.text),
                    Type::Float,
                )),
            },
            ("abs", [value]) if value.ty == Type::Number => {
                let value = self.pin(value.clone(), "number")?;
                let text = format!("{0} < Number() ? -{0} : {0}", value.within(Level::Atom));
                Ok(Code::new(text, Type::Number).at(Level::Choice))
            }
            ("abs", [_]) if !is_real => of_ints(self, "abs", Type::Int),
            (
                "abs" | "fabs" | "sqrt" | "exp" | "log" | "log2" | "log10" | "sin" | "cos" | "tan",
                [value],
            ) => {
                let value = self.float(value.clone(), false)?.text;
                let text = if name.ends_with("abs") {
                    format!("fabs({value})")
                } else {
                    format!("finite_float({name}({value}))")
                };
                Ok(Code::new(text, Type::Float))
            }
            ("log", [a, b]) => {
                let (a, b) = (
                    self.on_values(path, vec![a.clone()])?,
                    self.on_values(path, vec![b.clone()])?,
                );
                self.binary(BinaryOp::Div, a, b)
            }
            ("pow", [a, b]) => {
                self.float(a.clone(), false).and_then(|a| self.binary(BinaryOp::Pow, a, b.clone()))
            }
            ("pow", [_, _, _]) => of_ints(self, "power_mod", Type::Int),
            ("isqrt", [value]) => {
                let value = self.int(value.clone()).map(|it| self.exact(&it))?;
                Ok(Code::new(format!("isqrt({})", widest(&value).0), Type::Int))
            }
            ("gcd" | "lcm", [_, _]) => of_ints(self, name, Type::Int),
            ("gcd" | "lcm", [first, _, _, ..]) => {
                let rest = self.on_values(path, values[1..].to_vec())?;
                self.on_values(path, vec![first.clone(), rest])
            }
            ("divmod", [a, b]) => {
                let (a, b) = (self.pin(a.clone(), "dividend")?, self.pin(b.clone(), "divisor")?);
                let quotient = self.binary(BinaryOp::FloorDiv, a.clone(), b.clone())?;
                let rest = self.binary(BinaryOp::Mod, a, b)?;
                self.tuple(vec![quotient, rest])
            }
            ("chr", [_]) => of_ints(self, "to_char", Type::Char),
            ("ord", [value]) => {
                let text = match value.ty {
                    Type::Char => value.text.clone(),
                    _ => format!("only_char({})", self.string(value.clone(), true)?.text),
                };
                Ok(Code::new(format!("Int({text})"), Type::Int))
            }
            ("bin" | "oct" | "hex", [value]) => {
                let (base, prefix) = match name {
                    "bin" => (2, "0b"),
                    "oct" => (8, "0o"),
                    _ => (16, "0x"),
                };
                Ok(Code::new(
                    format!("in_base({}, {base}, \"{prefix}\")", self.int(value.clone())?.text),
                    Type::Str,
                ))
            }
            ("iter", [value @ Code { ty: Type::Iterator(_) | Type::Known(_), .. }]) => {
                Ok(value.clone())
            }
            ("iter", [value]) => {
                let stale_from = self
                    .types
                    .changes(&value.ty)
                    .iter()
                    .copied()
                    .filter(|&it| it >= self.at.end)
                    .min();
                let items = self.sequence(&Arg::Code(value.clone()))?;
                let ty = Type::Iterator(Box::new(self.types.item(&items.ty)));
                Ok(Code {
                    stale_from,
                    ..Code::new(format!("{}({})", self.types.spell(&ty), items.text), ty)
                })
            }
            ("copy.copy", [value @ Code { ty: Type::Container(..), .. }]) => {
                self.container_method(value.clone(), "copy", &Arguments::default())
            }
            ("copy.copy", [value]) => Ok(value.clone()),
            ("copy.deepcopy", [value]) => self.deep_copy(value.clone()),
            _ => Err(self.refusal(&format!("this call of `{path}`"))),
        }
    }

    /// Of a list of lists, whose rows must all be different objects.
    fn deep_copy(&mut self, value: Code) -> Result<Code> {
        let row = self.types.item(&value.ty);
        if !matches!(value.ty, Type::Container(..)) && !self.types.has_containers(&value.ty) {
            return Ok(value);
        } else if matches!(value.ty, Type::Container(..)) && !self.types.has_containers(&row) {
            return self.container_method(value, "copy", &Arguments::default());
        } else if !value.ty.is_list()
            || !row.is_list()
            || self.types.has_containers(&self.types.item(&row))
        {
            return Err(self.refusal("`deepcopy` of this"));
        }
        let rows = self.sequence(&Arg::Code(value))?;
        let text = if self.types.is_shared(&row) {
            format!("deep_copy({})", rows.text)
        } else {
            rows.text
        };
        self.container_of(
            Kind::List,
            Code { storage: Storage::Volatile, ..Code::new(text, rows.ty) },
        )
    }
}
