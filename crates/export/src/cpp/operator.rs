//! Arithmetic, operators on containers, and comparisons.

use winnable_core::Result;
use winnable_rules::ir::{BinaryOp, CompareOp, UnaryOp};
use winnable_rules::syntax::{Collection, Expr, ExprKind};

use super::Translator;
use super::code::{Code, Level, Storage, bracketed};
use super::iterate::Arg;
use super::types::{Kind, Type};

fn level_of(op: BinaryOp) -> Level {
    use BinaryOp::*;
    match op {
        Mul | FloorDiv | Mod | Div => Level::Product,
        Add | Sub => Level::Sum,
        _ => Level::Bits,
    }
}

/// `a op b`, with the brackets that C++ needs or that compilers ask for.
fn infix(a: (&str, Level), op: BinaryOp, b: (&str, Level)) -> (String, Level) {
    let symbol = if op == BinaryOp::FloorDiv { "/" } else { op.symbol() };
    let (left, right) = match level_of(op) {
        Level::Product => (Level::Product, Level::Unary),
        Level::Sum => (Level::Sum, Level::Product),
        _ => (Level::Unary, Level::Unary),
    };
    let side = |(text, own): (&str, Level), level| {
        bracketed(text, if text.starts_with('!') { Level::Choice } else { own }, level)
    };
    (format!("{} {symbol} {}", side(a, left), side(b, right)), level_of(op))
}

fn folded(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    use BinaryOp::*;
    match op {
        Add => a.checked_add(b),
        Sub => a.checked_sub(b),
        Mul => a.checked_mul(b),
        Pow => a.checked_pow(b.try_into().ok()?),
        Shl => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
        _ => None,
    }
}

fn is_look_up(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Index(parts) | ExprKind::Binary(_, parts) => parts.iter().all(is_look_up),
        _ => expr.is_literal() || expr.as_name().is_some(),
    }
}

/// Its text in 128 bits, or in 64 if it has no product.
pub(super) fn widest(code: &Code) -> (&str, Level) {
    code.wide.as_ref().map_or((&code.text, code.level), |(text, level)| (text, *level))
}

impl<'a> Translator<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Code) -> Result<Code> {
        let operand = self.unwrapped(operand)?;
        let is_real = matches!(operand.ty, Type::Float | Type::Number) && op != UnaryOp::Invert;
        let operand = if is_real { operand } else { self.int(operand)? };
        let sign = match op {
            UnaryOp::Plus => return Ok(operand),
            UnaryOp::Invert => '~',
            _ => '-',
        };
        if let Some(int) =
            operand.int.and_then(|it| if sign == '-' { it.checked_neg() } else { Some(!it) })
        {
            return Ok(Code::int(int));
        }
        let storage =
            if operand.storage == Storage::Constant { Storage::Constant } else { Storage::Fresh };
        let text = format!("{sign}{}", self.exact(&operand).within(Level::Atom));
        Ok(Code { storage, ..Code::new(text, operand.ty).at(Level::Unary) })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Code, b: Code) -> Result<Code> {
        use BinaryOp::*;
        let (a, b) = (self.unwrapped(a)?, self.unwrapped(b)?);
        let is_row = |ty: &Type| ty.is_tuple() || ty.is_list() || ty.is_string();
        match op {
            _ if a.ty.is_int() && b.ty.is_int() && op != Div => self.int_operation(op, a, b),
            _ if a.ty.is_number() && b.ty.is_number() => self.real_operation(op, a, b),
            Add if a.ty.is_string() && b.ty.is_string() => self.concatenated(vec![a, b]),
            Add if a.ty.is_tuple() && b.ty.is_tuple() || a.ty.is_list() && b.ty.is_list() => {
                self.concat(a, b)
            }
            Mul if a.ty.is_int() && is_row(&b.ty) => self.binary(op, b, a),
            Mul if is_row(&a.ty) => {
                let (is_list, times) = (a.ty.is_list(), self.int(b)?);
                let row = match a.ty.is_string() {
                    true => self.string(a, false).map(|it| self.exact(&it))?,
                    false => self.sequence(&Arg::Code(a))?,
                };
                let list = self.container(Kind::List, 1);
                let row = if is_list { self.items_for(&list, row)? } else { row };
                let all = Code::new(format!("repeated({}, {})", row.text, times.text), row.ty);
                if is_list { self.container_of(Kind::List, all) } else { Ok(all) }
            }
            BitOr | BitAnd | Sub | BitXor if a.ty.is_set() && b.ty.is_set() => {
                self.set_operation(op, a, b)
            }
            _ => Err(self.refusal(&format!(
                "`{}` of {} and {}",
                op.symbol(),
                a.ty.name(),
                b.ty.name()
            ))),
        }
    }

    fn int_operation(&mut self, op: BinaryOp, a: Code, b: Code) -> Result<Code> {
        use BinaryOp::*;
        let is_bitwise = matches!(op, BitAnd | BitOr | BitXor);
        if is_bitwise && a.ty == Type::Bool && b.ty == Type::Bool {
            let (text, _) =
                infix((&self.exact(&a).text, a.level), op, (&self.exact(&b).text, b.level));
            return Ok(Code::new(format!("bool({text})"), Type::Bool));
        } else if let Some(int) = a.int.zip(b.int).and_then(|(a, b)| folded(op, a, b)) {
            return Ok(Code::int(int));
        } else if a.int.is_some() && b.int >= Some(0) && matches!(op, Add | Sub | Mul | Pow | Shl) {
            return Err(self
                .refusal("an int past 64 bits")
                .with_help("use one below 2**63, or `--lang python`"));
        }
        let may_be_bool = is_bitwise && a.ty != Type::Int && b.ty != Type::Int;
        let ty = if may_be_bool { Type::BoolOrInt } else { Type::Int };
        let (mut a, b) = (self.int(a)?, self.int(b)?);
        let wide_left = match widest(&a) {
            (text, level) if a.wide.is_some() => (text.to_owned(), level),
            (text, _) => (format!("Wide({text})"), Level::Atom),
        };
        if a.is_loose && (b.is_loose || op == Pow) {
            a = self.exact(&a);
        }
        let right =
            if matches!(op, Shl | Shr | Pow) { (b.text.as_str(), b.level) } else { widest(&b) };
        let apply = |left: (&str, Level), right: (&str, Level)| match op {
            Pow => (format!("power({}, {})", left.0, right.0), Level::Atom),
            _ => infix(left, op, right),
        };
        // A small factor can pass 64 bits only if the other is near them, which then stops the program.
        let is_small = |code: &Code| code.int.is_some_and(|int| int.unsigned_abs() <= 4);
        let has_wide = a.wide.is_some() || b.wide.is_some() && !matches!(op, Shl | Shr | Pow);
        let is_wide = match op {
            Mul => has_wide || !is_small(&a) && !is_small(&b),
            Pow => true,
            Shl => has_wide || a.int != Some(1),
            BitOr | BitXor => false,
            _ => has_wide,
        };
        let left = if b.wide.is_some() && has_wide {
            widest(&a)
        } else {
            (wide_left.0.as_str(), wide_left.1)
        };
        let wide = is_wide.then(|| apply(left, right));
        let (text, level) = match &wide {
            Some((text, _)) if matches!(op, FloorDiv | Mod | Shr | BitAnd) => {
                (format!("narrow({text})"), Level::Atom)
            }
            _ => apply((&a.text, a.level), (&b.text, b.level)),
        };
        let wide = wide.filter(|_| op != Mod || b.wide.is_some());
        Ok(Code { wide, ..Code::new(text, ty).at(level) })
    }

    /// As a `double`. An int must be exact if `is_strict`, and is otherwise rounded.
    pub(super) fn float(&mut self, code: Code, is_strict: bool) -> Result<Code> {
        let code = self.unwrapped(code)?;
        let text = match code.ty {
            Type::Float => return Ok(code),
            Type::Number if !is_strict => code.member("x"),
            Type::Number => {
                let code = self.pin(code, "number")?;
                format!("({0}.is_float ? {0}.x : exact_float({0}.i))", code.within(Level::Atom))
            }
            _ => match self.int(code)? {
                Code { int: Some(int), .. } if int.unsigned_abs() < 1 << 53 => {
                    return Ok(super::expression::float_constant(int as f64));
                }
                int if is_strict => format!("exact_float({})", int.text),
                int => format!("double({})", self.exact(&int).member("v")),
            },
        };
        Ok(Code::new(text, Type::Float))
    }

    fn real_operation(&mut self, op: BinaryOp, a: Code, b: Code) -> Result<Code> {
        use BinaryOp::*;
        let has_float = a.ty == Type::Float || b.ty == Type::Float;
        match op {
            Add | Sub | Mul if !has_float => {
                let (a, b) = (self.convert(a, &Type::Number)?, self.convert(b, &Type::Number)?);
                let (text, level) = infix((&a.text, a.level), op, (&b.text, b.level));
                Ok(Code::new(text, Type::Number).at(level))
            }
            Add | Sub | Mul | Div | Pow if has_float || op == Div => {
                let (a, b) = (self.float(a, !has_float)?, self.float(b, !has_float)?);
                let text = match op {
                    Div => format!("quotient({}, {})", a.text, b.text),
                    Pow => format!("finite_float(pow({}, {}))", a.text, b.text),
                    _ => format!(
                        "checked_float({})",
                        infix((&a.text, a.level), op, (&b.text, b.level)).0
                    ),
                };
                Ok(Code::new(text, Type::Float))
            }
            _ if !has_float => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                self.int_operation(op, a, b)
            }
            _ => Err(self.refusal(&format!("`{}` of a float", op.symbol()))),
        }
    }

    fn concat(&mut self, a: Code, b: Code) -> Result<Code> {
        let is_list = a.ty.is_list();
        let (a, whole) = (self.sequence(&Arg::Code(a))?, self.sequence_type(&b.ty)?);
        let mut ty = self.join(&a.ty, &whole)?;
        if is_list {
            let list = self.container(Kind::List, 1);
            ty = Type::sequence(self.hold(&list, &self.types.item(&ty))?);
        }
        let a = self.convert(a, &ty)?;
        // An array is appended as it is.
        let b = match &b.ty {
            Type::Tuple(items) => {
                self.convert(b.clone(), &Type::Tuple(vec![self.types.item(&ty); items.len()]))?
            }
            _ => self.sequence(&Arg::Code(b)).and_then(|it| self.convert(it, &ty))?,
        };
        let earlier =
            a.text.strip_prefix("concat(").filter(|_| super::frame::closes_at_end(&a.text[6..]));
        let text = match earlier {
            Some(parts) => format!("concat({}, {})", &parts[..parts.len() - 1], b.text),
            None => format!("concat({}, {})", a.text, b.text),
        };
        if is_list {
            self.container_of(Kind::List, Code::new(text, ty))
        } else {
            Ok(Code::new(text, ty))
        }
    }

    /// Two sets as frozensets of one type.
    pub(super) fn alike_sets(&mut self, a: Code, b: Code) -> Result<[Code; 2]> {
        let item = self.join(&self.types.item(&a.ty), &self.types.item(&b.ty))?;
        let mut frozen = |set: Code| {
            let own = Type::FrozenSet(Box::new(self.types.item(&set.ty)));
            let set = self.viewed(set, own);
            self.convert(set, &Type::FrozenSet(Box::new(item.clone())))
        };
        Ok([frozen(a)?, frozen(b)?])
    }

    pub(super) fn set_operation(&mut self, op: BinaryOp, a: Code, b: Code) -> Result<Code> {
        let is_frozen = matches!(a.ty, Type::FrozenSet(_));
        let [a, b] = self.alike_sets(a, b)?;
        let function = match op {
            BinaryOp::BitOr => "united",
            BinaryOp::BitAnd => "common",
            BinaryOp::Sub => "without",
            _ => "toggled",
        };
        let set = Code::new(format!("{function}({}, {})", a.text, b.text), a.ty);
        if is_frozen { Ok(set) } else { self.container_of(Kind::Set, set) }
    }

    pub(super) fn comparisons(
        &mut self,
        first: &'a Expr,
        rest: &'a [(CompareOp, Expr)],
    ) -> Result<Code> {
        self.chain(Arg::Expr(first), rest)
    }

    fn chain(&mut self, left: Arg<'a>, rest: &'a [(CompareOp, Expr)]) -> Result<Code> {
        let ((op, right), later) = rest.split_first().expect("a comparison has an operator");
        if later.is_empty() && matches!(op, CompareOp::In | CompareOp::NotIn) {
            let test = self.membership(left, right)?;
            return Ok(if *op == CompareOp::In { test } else { test.negated() });
        }
        let before = self.frame.effects;
        let [left, mut right] = self.pair(&[left, Arg::Expr(right)])?;
        if later.is_empty() {
            return self.compare(*op, left, right);
        }
        // An item is cheap to look up twice.
        let is_plain = |(_, it): &(CompareOp, Expr)| is_look_up(it);
        if self.frame.effects > before || !rest.iter().all(is_plain) || !right.ty.is_small() {
            right = self.pin(right, "middle")?;
        }
        let test = self.compare(*op, left, right.clone())?;
        self.short_circuit(true, test, |this| this.chain(Arg::Code(right), later))
    }

    pub(super) fn compare(&mut self, op: CompareOp, a: Code, b: Code) -> Result<Code> {
        use CompareOp::*;
        let is_equality = matches!(op, Eq | Ne | Is | IsNot);
        let signed =
            |test: Code| if matches!(op, Ne | IsNot | NotIn) { test.negated() } else { test };
        if matches!(op, In | NotIn) {
            return self.has(b, a).map(signed);
        } else if is_equality && (a.ty == Type::None || b.ty == Type::None) {
            let other = if a.ty == Type::None { b } else { a };
            if let Type::Optional(_) = other.ty {
                let has_value = Code::new(self.exact(&other).member("has_value"), Type::Bool);
                return Ok(if matches!(op, Eq | Is) { has_value.negated() } else { has_value });
            }
            let is_none = other.ty == Type::None;
            self.discard(other);
            return Ok(signed(Code::bool(is_none)));
        }
        let inner =
            |ty: &Type| if let Type::Optional(held) = ty { (**held).clone() } else { ty.clone() };
        if matches!(op, Is | IsNot)
            && !(inner(&a.ty) == inner(&b.ty) && matches!(inner(&a.ty), Type::Bool | Type::Verdict))
        {
            return Err(self.refusal("`is` of these"));
        }
        let (a, b) = if is_equality { (a, b) } else { (self.unwrapped(a)?, self.unwrapped(b)?) };
        let symbol = ["==", "!=", "<", "<=", ">", ">=", "", "", "==", "!="][op as usize];
        let test = |a: (&str, Level), symbol: &str, b: (&str, Level)| {
            let side = |(text, level): (&str, Level)| {
                bracketed(
                    text,
                    if text.starts_with('!') { Level::Choice } else { level },
                    Level::Sum,
                )
            };
            Code::new(format!("{} {symbol} {}", side(a), side(b)), Type::Bool).at(Level::Comparison)
        };
        if let Some(truth) = a.int.zip(b.int).and_then(|(a, b)| op.holds(a.cmp(&b))) {
            return Ok(Code::bool(truth));
        } else if a.ty.is_int() && b.ty.is_int() {
            let is_mixed = (a.ty == Type::Bool) != (b.ty == Type::Bool);
            let (a, b) = (self.int(a)?, self.int(b)?);
            let a = if is_mixed && b.is_loose { self.exact(&a) } else { a };
            return Ok(test(widest(&a), symbol, widest(&b)));
        } else if a.ty.is_set() && b.ty.is_set() {
            let [a, b] = self.alike_sets(a, b)?;
            let (a, b) = if matches!(op, Gt | Ge) { (b, a) } else { (a, b) };
            if is_equality || matches!(op, Le | Ge) {
                return Ok(test(
                    (&a.text, a.level),
                    if is_equality { symbol } else { "<=" },
                    (&b.text, b.level),
                ));
            }
            let (a, b) = (self.pin(a, "part")?, self.pin(b, "whole")?);
            return Ok(Code::new(format!("{0} <= {1} && {0} != {1}", a.text, b.text), Type::Bool)
                .at(Level::And));
        }
        let (a, b) = match a.ty.is_list() && b.ty.is_list() {
            true => (self.sequence(&Arg::Code(a))?, self.sequence(&Arg::Code(b))?),
            false => (a, b),
        };
        let is_real = a.ty.is_number() && b.ty.is_number();
        let is_exact = |it: &Code| {
            it.ty == Type::Float || it.int.is_some_and(|int| int.unsigned_abs() < 1 << 53)
        };
        let (a, b) = if is_real && is_exact(&a) && is_exact(&b) {
            (self.float(a, true)?, self.float(b, true)?)
        } else {
            let ty = if is_real { Type::Number } else { self.join(&a.ty, &b.ty)? };
            self.require_comparable(&ty, !is_equality)?;
            let (a, b) = (self.convert(a, &ty)?, self.convert(b, &ty)?);
            (if b.is_loose || !ty.is_string() { self.exact(&a) } else { a }, b)
        };
        Ok(test((&a.text, a.level), symbol, (&b.text, b.level)))
    }

    /// Whether C++ compares such values as Python does.
    pub(super) fn require_comparable(&self, ty: &Type, is_ordered: bool) -> Result<()> {
        let inner = |ty: &Type| self.require_comparable(ty, is_ordered);
        match ty {
            Type::Tuple(items) => items.iter().try_for_each(inner),
            Type::Optional(_)
            | Type::Sequence(_)
            | Type::Container(Kind::List | Kind::Deque, _) => inner(&self.types.item(ty)),
            Type::FrozenSet(_) | Type::Container(Kind::Set | Kind::Dict | Kind::DefaultDict, _)
                if !is_ordered =>
            {
                inner(&self.types.item(ty))
            }
            Type::None | Type::Verdict if !is_ordered => Ok(()),
            _ if ty.is_number() || ty.is_string() || matches!(ty, Type::Bytes | Type::Unknown) => {
                Ok(())
            }
            _ => Err(self.refusal(&format!("a comparison of {}", ty.name()))),
        }
    }

    fn membership(&mut self, item: Arg<'a>, container: &'a Expr) -> Result<Code> {
        if let ExprKind::Display(Collection::Tuple | Collection::List | Collection::Set, options) =
            &container.kind
            && (1..=8).contains(&options.len())
            && options.iter().all(|it| it.is_literal() || it.as_name().is_some())
        {
            let item = self.argument(&item).and_then(|it| self.pin(it, "item"))?;
            return options.iter().try_fold(Code::bool(false), |test, option| {
                self.short_circuit(false, test, |this| {
                    this.expr(option)
                        .and_then(|option| this.compare(CompareOp::Eq, item.clone(), option))
                })
            });
        }
        let container = self.keyed(container);
        if self.is_lazy(container) && self.called(container).as_deref() != Some("range") {
            let item = self.argument(&item).and_then(|it| self.pin(it, "item"))?;
            return self.search(&Arg::Expr(container), true, |this, other| {
                this.compare(CompareOp::Eq, other, item.clone())
            });
        }
        let [item, container] = self.pair(&[item, Arg::Expr(container)])?;
        self.has(container, item)
    }

    fn has(&mut self, container: Code, item: Code) -> Result<Code> {
        let container = self.unwrapped(container)?;
        let text = match &container.ty {
            Type::Range => container.member(&format!("has({})", self.int(item)?.text)),
            Type::Container(Kind::Set, _)
            | Type::Container(Kind::Dict | Kind::DefaultDict | Kind::Counter, _) => {
                let key = self.key_for(&container.ty, item)?;
                container.member(&format!("has({key})"))
            }
            ty if ty.is_string() => {
                let (text, part) = (self.string(container, false)?, self.unwrapped(item)?);
                let part = if part.ty == Type::Char { part } else { self.string(part, false)? };
                let found = self.exact(&text).member(&format!("find({})", part.text));
                return Ok(
                    Code::new(format!("{found} != string::npos"), Type::Bool).at(Level::Comparison)
                );
            }
            Type::FrozenSet(own) => {
                let ty = self.join(own, &item.ty)?;
                let set = self.convert(container, &Type::FrozenSet(Box::new(ty.clone())))?;
                set.member(&format!("has({})", self.stored(item, &ty)?))
            }
            Type::Iterator(_) => {
                let item = self.pin(item, "item")?;
                return self.search(&Arg::Code(container), true, |this, other| {
                    this.compare(CompareOp::Eq, other, item.clone())
                });
            }
            _ => return self.with_item("contains", container, item, "", Type::Bool),
        };
        Ok(Code::new(text, Type::Bool))
    }

    /// `function(items, item, …)`, where the two are brought to one type.
    pub(super) fn with_item(
        &mut self,
        function: &str,
        items: Code,
        item: Code,
        more: &str,
        result: Type,
    ) -> Result<Code> {
        let own = self.sequence_type(&items.ty).map(|it| self.types.item(&it))?;
        let ty = self.join(&own, &item.ty)?;
        self.require_comparable(&ty, function == "bisect")?;
        let is_ready = self.types.spell(&own) == self.types.spell(&ty)
            && match &items.ty {
                Type::Tuple(all) => self.types.is_array(all),
                other => matches!(
                    other,
                    Type::Sequence(_) | Type::Container(Kind::List | Kind::Deque, _)
                ),
            };
        let items = match is_ready {
            true => items,
            false => self
                .sequence(&Arg::Code(items))
                .and_then(|it| self.convert(it, &Type::sequence(ty.clone())))?,
        };
        Ok(Code::new(
            format!("{function}({}, {}{more})", items.text, self.stored(item, &ty)?),
            result,
        ))
    }
}
