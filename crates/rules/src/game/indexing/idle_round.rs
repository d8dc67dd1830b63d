//! Runs one round of a loop over constants, supposing that a key equals nothing in the row.
//!
//! If the round then only assigns variables, it is *idle* for every key but those that the key was
//! compared with. Whatever could fail or have an effect, for any position, ends the attempt.

use super::keys::is_same;
use crate::Machine;
use crate::game::flow::Vars;
use crate::ir::{Builtin, CompareOp, Expr, ExprKind, Label, PythonMethod, Stmt, StmtKind, UnaryOp};
use crate::runtime::{DictKind, Tag, Value};

/// The most items of a row that `in` may compare the key with.
const MOST_MEMBERS: usize = 1 << 10;

/// What an expression that cannot fail comes to.
#[derive(Clone, Copy)]
enum Known {
    Value(Value),
    Truth(bool),
    Nothing,
}

pub(super) struct Round<'a> {
    pub machine: &'a mut Machine,
    pub globals: &'a [Value],
    /// The value of each variable that is known.
    pub vars: Vec<Option<Value>>,
    pub key: Option<&'a Expr>,
    /// What the key was compared with, all of it hashable.
    pub compared: Vec<Value>,
    pub assigned: Vars,
    /// Whether a way has been taken that depends on the position, and whether the key came first.
    has_guessed: bool,
    pub meets_key: bool,
}

impl<'a> Round<'a> {
    pub fn new(machine: &'a mut Machine, globals: &'a [Value], vars: Vec<Option<Value>>) -> Self {
        let (compared, assigned) = Default::default();
        let (has_guessed, meets_key) = (false, false);
        Self { machine, globals, vars, key: None, compared, assigned, has_guessed, meets_key }
    }

    pub fn is_idle(&mut self, body: &[Stmt], label: Label) -> bool {
        (self.has_guessed, self.meets_key) = (false, false);
        self.compared.clear();
        self.run(body, Some(label)).is_some()
    }

    /// Whether control may reach the end of the block, rather than the next round.
    fn run(&mut self, block: &[Stmt], own: Option<Label>) -> Option<bool> {
        for statement in block {
            match &statement.kind {
                StmtKind::Assign(var, value) => {
                    let known = self.evaluate(value)?;
                    self.vars[var.0] = if let Known::Value(it) = known { Some(it) } else { None };
                    self.assigned.insert(*var);
                }
                StmtKind::Unpack { targets, star, value } => {
                    let value = self.value(value)?;
                    let cells = self.machine.unpack(value, targets.len(), *star).ok()?;
                    for (var, value) in targets.iter().zip(self.machine.heap.items(cells)) {
                        self.vars[var.0] = Some(value);
                        self.assigned.insert(*var);
                    }
                }
                StmtKind::If(test, yes, no) => {
                    let goes_on = match self.truth(test)? {
                        Some(holds) => self.run(if holds { yes } else { no }, own)?,
                        None => self.run_both([yes, no], own)?,
                    };
                    if !goes_on {
                        return Some(false);
                    }
                }
                StmtKind::Continue(label) if Some(*label) == own => return Some(false),
                _ => return None,
            }
        }
        Some(true)
    }

    fn run_both(&mut self, [yes, no]: [&[Stmt]; 2], own: Option<Label>) -> Option<bool> {
        self.has_guessed = true;
        let before = self.vars.clone();
        let first = self.run(yes, own)?;
        let after = std::mem::replace(&mut self.vars, before);
        let second = self.run(no, own)?;
        self.keep_common(&after);
        Some(first || second)
    }

    fn keep_common(&mut self, others: &[Option<Value>]) {
        for (var, other) in self.vars.iter_mut().zip(others) {
            var.take_if(|value| Some(*value) != *other);
        }
    }

    /// The value of an expression that depends on nothing unknown. Reading it changes nothing.
    pub fn value(&mut self, expr: &Expr) -> Option<Value> {
        let Known::Value(value) = self.evaluate(expr)? else { return None };
        let is_steady = !matches!(value.tag, Tag::Iterator | Tag::Unbound)
            && self.machine.heap.dict_kind(value) != DictKind::Default;
        is_steady.then_some(value)
    }

    fn values(&mut self, exprs: &[Expr]) -> Option<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn truth(&mut self, expr: &Expr) -> Option<Option<bool>> {
        self.evaluate(expr).map(|known| self.truth_of(known))
    }

    fn truth_of(&self, known: Known) -> Option<bool> {
        match known {
            Known::Value(value) => Some(self.machine.heap.truth(value)),
            Known::Truth(truth) => Some(truth),
            Known::Nothing => None,
        }
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Known> {
        use Builtin::{Abs, Index, Len, Max, Min, Ord, Range, Slice, ToInt, ToTuple};
        use PythonMethod::{Items, Keys, Values};
        let operands = expr.operands();
        let value = match &expr.kind {
            ExprKind::Const(value) => *value,
            ExprKind::Global(index) => {
                Some(self.globals[*index]).filter(|it| it.tag != Tag::Unbound)?
            }
            ExprKind::Var(var) => {
                return Some(self.vars[var.0].map_or(Known::Nothing, Known::Value));
            }
            ExprKind::Unary(UnaryOp::Not, operand) => match self.truth(operand)? {
                Some(truth) => Value::bool(!truth),
                None => return Some(Known::Nothing),
            },
            ExprKind::And(both) => return self.short_circuit(both, false),
            ExprKind::Or(both) => return self.short_circuit(both, true),
            ExprKind::Compare(op, both) => return self.compare(*op, both),
            ExprKind::If(parts) => {
                let holds = self.truth(&parts[0])??;
                return self.evaluate(&parts[if holds { 1 } else { 2 }]);
            }
            ExprKind::Block(block, value) => {
                return self.run(block, None).and_then(|_| self.evaluate(value));
            }
            ExprKind::Tuple(items) => {
                let mut values = Vec::new();
                for item in items {
                    values.push(if let Known::Value(it) = self.evaluate(item)? {
                        Some(it)
                    } else {
                        None
                    });
                }
                let Some(values) = values.into_iter().collect::<Option<Vec<_>>>() else {
                    return Some(Known::Nothing);
                };
                self.machine.heap.new_tuple(&values).ok()?
            }
            ExprKind::Unary(op, operand) => {
                self.value(operand).and_then(|a| self.machine.unary(*op, a).ok())?
            }
            ExprKind::Binary(op, both) | ExprKind::InPlace(op, both) => {
                let (a, b) = (self.value(&both[0])?, self.value(&both[1])?);
                // Arithmetic on words alone is sure to be quick, and changes nothing in place.
                let is_quick = a.as_int().and(b.as_int()).is_some();
                is_quick.then(|| self.machine.binary(*op, a, b).ok())??
            }
            ExprKind::Builtin(
                builtin @ (Abs | Index | Len | Max | Min | Ord | Range | Slice | ToInt | ToTuple),
                _,
            ) => {
                let arguments = self.values(operands)?;
                (*builtin != ToTuple || arguments[0].tag != Tag::Range).then_some(())?;
                self.machine.builtin(*builtin, &arguments).ok()?
            }
            ExprKind::Method(method @ (Items | Keys | Values), _) => self
                .values(operands)
                .and_then(|arguments| self.machine.method(*method, &arguments).ok())?,
            _ => return None,
        };
        Some(Known::Value(value))
    }

    /// The first operand if its truth is `decisive`, and otherwise the second.
    fn short_circuit(&mut self, [first, second]: &[Expr; 2], decisive: bool) -> Option<Known> {
        let known = self.evaluate(first)?;
        match self.truth_of(known) {
            Some(truth) if truth == decisive => Some(known),
            Some(_) => self.evaluate(second),
            None => {
                self.has_guessed = true;
                let before = self.vars.clone();
                let truth = self.truth(second)?.filter(|&truth| truth == decisive);
                self.keep_common(&before);
                Some(truth.map_or(Known::Nothing, Known::Truth))
            }
        }
    }

    fn compare(&mut self, op: CompareOp, [a, b]: &[Expr; 2]) -> Option<Known> {
        use CompareOp::{Eq, In, Is, IsNot, Ne, NotIn};
        let [left, right] = [a, b].map(|side| self.key.is_some_and(|key| is_same(key, side)));
        let first = self.compared.len();
        match op {
            Eq | Ne if left || right => {
                let other = self.value(if left { b } else { a })?;
                self.compared.push(other);
            }
            In | NotIn if left => {
                let row = self.value(b)?;
                let heap = &self.machine.heap;
                let members = match row.tag {
                    Tag::Tuple => row.run(),
                    Tag::List | Tag::Set | Tag::FrozenSet => heap.contents(row),
                    _ => return None,
                };
                (members.len <= MOST_MEMBERS).then_some(())?;
                self.compared.extend(heap.items(members).filter(|it| it.tag != Tag::Unbound));
            }
            Eq | Ne | Is | IsNot => {
                let (Known::Value(a), Known::Value(b)) = (self.evaluate(a)?, self.evaluate(b)?)
                else {
                    return Some(Known::Nothing);
                };
                return Some(Known::Value(Value::bool(self.machine.compare(op, a, b).ok()?)));
            }
            _ => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                return Some(Known::Value(Value::bool(self.machine.compare(op, a, b).ok()?)));
            }
        }
        self.meets_key |= !self.has_guessed;
        let is_hashable = |&value: &Value| self.machine.heap.hash(value).is_ok();
        self.compared[first..].iter().all(is_hashable).then_some(())?;
        Some(Known::Value(Value::bool(matches!(op, Ne | NotIn))))
    }
}
