//! The same rules, with an index in place of each scan of a large constant.
//!
//! In `for a, b in EDGES: if a == v: …`, a round does nothing unless the *key* `v` equals something
//! in its row. Each row is run once to find what, as [`idle_round`] says, so the spelling
//! does not matter. The loop then takes only the rows that a dict lists for the key, in their
//! order, and runs its whole body on each. A row that is not idle, such as one that raises an
//! error, is listed for every key. A key that is not hashable gets every row.
//!
//! Skipping a round is safe if nothing later reads what it assigns. The index costs one scan.

mod idle_round;
mod keys;

use std::sync::Arc;

use hashbrown::HashSet;
use winnable_core::{Budget, Result};

use self::idle_round::Round;
use self::keys::{each_var, find_keys, may_fail};
use crate::game::flow::{Vars, carried, written};
use crate::ir::{
    BinaryOp, Block, Builtin, CompareOp, Expr, ExprKind, Function, FunctionId, Label, PythonMethod,
    Span, Stmt, StmtKind, Stream, Var,
};
use crate::runtime::{DictKind, Tag, Value};
use crate::{LoadedRules, Machine};

/// Shorter scans are quicker as they are, and native code unrolls them.
const FEWEST_ROWS: usize = 65;
const MOST_ROWS: usize = 1 << 22;

/// The most rows that may have to be listed for every key.
const MOST_BUSY_ROWS: usize = 8;

/// The rows from which the key that tells most of them apart is chosen, and the keys tried.
const SAMPLE: usize = 128;
const MOST_KEYS: usize = 8;

const STEPS_FOR_A_ROW: u64 = 48;

impl LoadedRules {
    /// The result gives the same moves in the same order, and the same errors.
    pub fn with_scans_indexed(&self, budget: &Budget) -> Result<Self> {
        let (mut machine, mut rules) = (Machine::new(self, budget)?, self.clone());
        let mut pending = vec![self.moves.function];
        pending.extend(self.result.map(|result| result.function));
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let function = self.program.function(id);
            let mut indexer = Indexer::new(&mut machine, self, function, budget);
            let mut body = function.body.clone();
            indexer.block(&mut body)?;
            pending.extend(indexer.callees);
            if indexer.variables > function.variables.len() {
                let mut indexed = Function { body, ..function.clone() };
                indexed.variables.resize(indexer.variables, String::new());
                Arc::make_mut(&mut rules.program).functions[id.0] = Arc::new(indexed);
            }
        }
        if !Arc::ptr_eq(&rules.program, &self.program) {
            rules.heap = Arc::new(machine.into_constants().0);
        }
        Ok(rules)
    }
}

/// What one of a loop's streams gives in each round.
#[derive(Clone, Copy)]
enum Column {
    Items(Value),
    Ints { first: i64, step: i64 },
}

/// A loop over constants.
struct Scan<'a> {
    label: Label,
    columns: Vec<(Var, Column)>,
    rows: usize,
    body: &'a [Stmt],
}

struct Indexer<'a> {
    machine: &'a mut Machine,
    globals: &'a [Value],
    /// The values of the variables that only ever name a constant.
    constants: Vec<Option<Value>>,
    carried: Vars,
    /// How many the function has, with those added here.
    variables: usize,
    callees: Vec<FunctionId>,
    budget: &'a Budget,
}

impl<'a> Indexer<'a> {
    fn new(
        machine: &'a mut Machine,
        rules: &'a LoadedRules,
        function: &Function,
        budget: &'a Budget,
    ) -> Self {
        let (globals, variables) = (&rules.globals[..], function.variables.len());
        let (mut once, mut again): (Vars, _) =
            ((0..function.parameters).map(Var).collect(), Vars::new());
        for statement in &function.body {
            again.extend(
                written(std::slice::from_ref(statement))
                    .into_iter()
                    .filter(|&var| !once.insert(var)),
            );
        }
        let mut round = Round::new(machine, globals, vec![None; variables]);
        for statement in &function.body {
            if let StmtKind::Assign(var, value) = &statement.kind
                && !again.contains(var)
                && written(std::slice::from_ref(statement)).len() == 1
            {
                let is_global = matches!(value.kind, ExprKind::Global(_));
                round.vars[var.0] = round.value(value).filter(|it| is_global || it.tag == Tag::Int);
            }
        }
        let (constants, carried) = (round.vars, carried(&function.body));
        Self { machine, globals, constants, carried, variables, callees: Vec::new(), budget }
    }

    fn round(&mut self) -> Round<'_> {
        let mut vars = self.constants.clone();
        vars.resize(self.variables, None);
        Round::new(self.machine, self.globals, vars)
    }

    fn variable(&mut self) -> Var {
        self.variables += 1;
        Var(self.variables - 1)
    }

    fn block(&mut self, block: &mut Block) -> Result<()> {
        for statement in block {
            self.index_loop(statement)?;
            match &mut statement.kind {
                StmtKind::Assign(_, value)
                | StmtKind::Unpack { value, .. }
                | StmtKind::Eval(value)
                | StmtKind::Return(value)
                | StmtKind::Yield(value) => self.expr(value)?,
                StmtKind::If(test, yes, no) => {
                    self.expr(test)?;
                    self.block(yes)?;
                    self.block(no)?;
                }
                StmtKind::Loop(_, body) | StmtKind::Labelled(_, body) => self.block(body)?,
                StmtKind::For(_, streams, body) => {
                    for (_, stream) in streams {
                        if let Stream::Each(items) | Stream::Reversed(items) = stream {
                            self.expr(items)?;
                        }
                    }
                    self.block(body)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn expr(&mut self, expr: &mut Expr) -> Result<()> {
        match &mut expr.kind {
            ExprKind::Call(function, _) => self.callees.push(*function),
            ExprKind::Block(block, _) => self.block(block)?,
            _ => {}
        }
        expr.operands_mut().iter_mut().try_for_each(|operand| self.expr(operand))?;
        self.index_membership(expr)
    }

    /// Turns `x in LIST` into `x in SET`, for each `x` that is hashable.
    fn index_membership(&mut self, expr: &mut Expr) -> Result<()> {
        let ExprKind::Compare(CompareOp::In | CompareOp::NotIn, both) = &mut expr.kind else {
            return Ok(());
        };
        let [item, container] = &mut **both;
        let is_named =
            matches!(container.kind, ExprKind::Const(_) | ExprKind::Global(_) | ExprKind::Var(_));
        let list = is_named.then(|| self.round().value(container)).flatten();
        let heap = &mut self.machine.heap;
        let members = list.filter(|list| list.tag != Tag::Str).and_then(|list| heap.sequence(list));
        let Some(members) = members.filter(|members| {
            members.len >= FEWEST_ROWS
                && heap.items(*members).all(|member| heap.hash(member).is_ok())
        }) else {
            return Ok(());
        };
        let (set, var, at) =
            (heap.new_set(Tag::FrozenSet, members)?, self.variable(), At(item.span));
        let kept = vec![at.assign(var, item.clone())];
        *item = at.expr(ExprKind::Block(kept, Box::new(at.read(var))));
        *container = at.if_hashable(vec![at.read(var)], at.constant(set), container.clone());
        Ok(())
    }

    fn index_loop(&mut self, statement: &mut Stmt) -> Result<()> {
        let StmtKind::For(label, streams, body) = &statement.kind else { return Ok(()) };
        let (changing, mut keys) = (written(std::slice::from_ref(statement)), Vec::new());
        find_keys(body, &changing, &mut keys);
        if keys.is_empty() || streams.iter().any(|(var, _)| self.carried.contains(var)) {
            return Ok(());
        }
        let mark = self.machine.mark();
        let scan = self.scan(*label, streams, body);
        let best = scan.as_ref().and_then(|scan| {
            let scores = keys
                .iter()
                .take(MOST_KEYS)
                .filter_map(|&key| Some((self.variety(scan, key)?, key)));
            scores.max_by_key(|&(variety, _)| variety)
        });
        let index = scan.as_ref().zip(best).map(|(scan, (_, key))| self.build(scan, key));
        let (Some(scan), Some((_, key)), Some([dict, busy, all])) =
            (scan, best, index.transpose()?.flatten())
        else {
            self.machine.release(mark);
            return Ok(());
        };
        let (at, row, found) = (At(statement.span), self.variable(), self.variable());
        let mut read = vec![at.read(found)];
        each_var(key, &mut |var| read.push(at.read(var)));
        let arguments = vec![at.constant(dict), at.read(found), at.constant(busy)];
        let listed = at.expr(ExprKind::Method(PythonMethod::Get, arguments));
        let rows = at.if_hashable(read, listed, at.constant(all));
        let rows = at.expr(ExprKind::Block(vec![at.assign(found, key.clone())], Box::new(rows)));
        let items = scan.columns.iter().map(|&(var, column)| at.assign(var, at.item(column, row)));
        let body = items.chain(body.iter().cloned()).collect();
        statement.kind = StmtKind::For(*label, vec![(row, Stream::Each(rows))], body);
        Ok(())
    }

    fn scan<'s>(
        &mut self,
        label: Label,
        streams: &[(Var, Stream)],
        body: &'s [Stmt],
    ) -> Option<Scan<'s>> {
        let (mut columns, mut rows) = (Vec::new(), i128::MAX);
        for (var, stream) in streams {
            let (column, len) = self.column(stream)?;
            columns.push((*var, column));
            rows = rows.min(len);
        }
        let rows =
            usize::try_from(rows).ok().filter(|rows| (FEWEST_ROWS..=MOST_ROWS).contains(rows))?;
        Some(Scan { label, columns, rows, body })
    }

    /// With its length.
    fn column(&mut self, stream: &Stream) -> Option<(Column, i128)> {
        let mut round = self.round();
        let mut int = |expr| round.value(expr)?.as_int().filter(|int| int.unsigned_abs() < 1 << 40);
        let items = match stream {
            Stream::Count(first) => {
                return Some((Column::Ints { first: int(first)?, step: 1 }, i128::MAX));
            }
            Stream::Range(bounds) => {
                let (first, stop, step) = (int(&bounds[0])?, int(&bounds[1])?, int(&bounds[2])?);
                let len = (stop - first + step - step.signum()).checked_div(step)?;
                return Some((Column::Ints { first, step }, len.into()));
            }
            Stream::Each(items) | Stream::Reversed(items) => round.value(items)?,
        };
        let len = self.machine.heap.length(items).filter(|&len| len <= MOST_ROWS as i128)?;
        let items = match (stream, items.tag) {
            (Stream::Reversed(_), Tag::Tuple | Tag::List | Tag::Str) => self
                .machine
                .builtin(Builtin::Slice, &[items, Value::NONE, Value::NONE, Value::int(-1)]),
            (Stream::Reversed(_), _) => return None,
            (_, Tag::Tuple | Tag::List | Tag::Str) => Ok(items),
            _ => self.machine.builtin(Builtin::ToTuple, &[items]),
        };
        Some((Column::Items(items.ok()?), len))
    }

    /// How many values a sample of the rows compare the key with. `None` if it will not do.
    fn variety(&mut self, scan: &Scan, key: &Expr) -> Option<usize> {
        let (mark, mut hashes, mut busy) = (self.machine.mark(), HashSet::new(), 0);
        let mut round = self.round();
        round.key = Some(key);
        let start = round.vars.clone();
        for row in (0..scan.rows).step_by(scan.rows.div_ceil(SAMPLE)) {
            busy += usize::from(!scan.is_idle(row, &start, &mut round));
            // The key is evaluated ahead of the loop, so any error in it must be the first round's.
            if busy > MOST_BUSY_ROWS || (row == 0 && !round.meets_key && may_fail(key)) {
                hashes.clear();
                break;
            }
            hashes.extend(round.compared.iter().map(|&value| round.machine.heap.hash(value).ok()));
        }
        self.machine.release(mark);
        Some(hashes.len()).filter(|&variety| variety > 1)
    }

    /// A dict of the rows for each key, the rows for any other key, and all the rows.
    fn build(&mut self, scan: &Scan, key: &Expr) -> Result<Option<[Value; 3]>> {
        let (mut memory, mut meter) =
            (self.budget.reservation("the index of a constant"), self.budget.meter());
        let mut round = self.round();
        round.key = Some(key);
        let (start, dict) = (round.vars.clone(), round.machine.heap.new_dict(DictKind::Plain)?);
        // Each row with the number of an entry that lists it.
        let (mut listed, mut busy) = (Vec::new(), Vec::new());
        for row in 0..scan.rows {
            meter.tick(STEPS_FOR_A_ROW)?;
            if !scan.is_idle(row, &start, &mut round) {
                busy.push(row as i64);
                if busy.len() > MOST_BUSY_ROWS {
                    return Ok(None);
                }
                continue;
            }
            let heap = &mut round.machine.heap;
            memory.make_room(&mut listed, round.compared.len())?;
            for &value in &round.compared {
                heap.put(dict, value, Value::NONE)?;
                listed.push((heap.entry(dict, value)?, row as i64));
            }
        }
        let assigned = round.assigned;
        if !assigned.is_disjoint(&self.carried) {
            return Ok(None);
        }
        listed.sort_unstable();
        listed.dedup();
        let heap = &mut self.machine.heap;
        for entry in listed.chunk_by(|a, b| a.0 == b.0) {
            let mut rows: Vec<i64> =
                entry.iter().map(|&(_, row)| row).chain(busy.iter().copied()).collect();
            rows.sort();
            let rows = Value::tuple(heap.store_words(&rows)?);
            heap.set(heap.dict_values(dict).start + entry[0].0, rows);
        }
        let all: Vec<i64> = (0..scan.rows as i64).collect();
        Ok(Some([
            dict,
            Value::tuple(heap.store_words(&busy)?),
            Value::tuple(heap.store_words(&all)?),
        ]))
    }
}

impl Scan<'_> {
    fn is_idle(&self, row: usize, start: &[Option<Value>], round: &mut Round) -> bool {
        round.vars.copy_from_slice(start);
        for &(var, column) in &self.columns {
            round.vars[var.0] = match column {
                Column::Items(items) => {
                    round.machine.heap.index(items, Value::int(row as i64)).ok()
                }
                Column::Ints { first, step } => Some(Value::int(first + row as i64 * step)),
            };
        }
        round.is_idle(self.body, self.label)
    }
}

/// Builds IR that points at this text.
#[derive(Clone, Copy)]
struct At(Span);

impl At {
    fn expr(self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.0 }
    }

    fn read(self, var: Var) -> Expr {
        self.expr(ExprKind::Var(var))
    }

    fn constant(self, value: Value) -> Expr {
        self.expr(ExprKind::Const(value))
    }

    fn assign(self, var: Var, value: Expr) -> Stmt {
        Stmt { kind: StmtKind::Assign(var, value), span: self.0 }
    }

    fn if_hashable(self, values: Vec<Expr>, yes: Expr, no: Expr) -> Expr {
        let all = self.expr(ExprKind::Tuple(values));
        let test = self.expr(ExprKind::Builtin(Builtin::IsHashable, vec![all]));
        self.expr(ExprKind::If(Box::new([test, yes, no])))
    }

    fn item(self, column: Column, row: Var) -> Expr {
        let with =
            |op, a, b| self.expr(ExprKind::Binary(op, Box::new([a, self.constant(Value::int(b))])));
        match column {
            Column::Items(items) => self.expr(ExprKind::Builtin(
                Builtin::Index,
                vec![self.constant(items), self.read(row)],
            )),
            Column::Ints { first, step } => {
                with(BinaryOp::Add, with(BinaryOp::Mul, self.read(row), step), first)
            }
        }
    }
}
