//! What compiled code runs with: the arena's addresses, the limits, and calls to the [`Machine`].
//!
//! A helper is an `extern "C"` function of the context and of words. It returns 0 to fail.
#![allow(unsafe_code, reason = "this is the boundary at which machine code is called")]

use std::mem::{MaybeUninit, transmute};

use winnable_core::{Budget, Error, Result};
use winnable_rules::Mark;
use winnable_rules::ir::{BinaryOp, Builtin, CompareOp, FunctionId, PythonMethod, Span};
use winnable_rules::runtime::Value;
use winnable_rules::{Cursor, LoadedRules, Machine};

use super::code::Executable;

/// How many calls may be inlined into one another.
pub const DEEPEST_INLINING: usize = 8;

/// The cycles between checks of the limits. Compiled code counts in these, of about a nanosecond.
const FUEL: i64 = 1 << 16;
const CYCLES_IN_A_STEP: u64 = 4;

/// What specialising and compiling the rules once is counted as.
pub const COMPILING_STEPS: u64 = 1 << 19;

/// What [`advance`] returns.
pub const ITEM: i64 = 1;
const END: i64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Truth,
    Binary(BinaryOp),
    InPlace(BinaryOp),
    Compare(CompareOp),
    Builtin(Builtin),
    Method(PythonMethod),
    Call(FunctionId),
    /// Gives a tuple of the targets' values.
    Unpack(usize, Option<usize>),
    /// Gives the position, then the points and whether the mover moves again.
    Unwrap,
}

impl Request {
    pub fn perform(self, machine: &mut Machine, operands: &[Value]) -> Result<Value> {
        match self {
            Self::Truth => Ok(Value::bool(machine.heap.truth(operands[0]))),
            Self::Binary(op) => machine.binary(op, operands[0], operands[1]),
            Self::InPlace(op) => machine.in_place(op, operands[0], operands[1]),
            Self::Compare(op) => machine.compare(op, operands[0], operands[1]).map(Value::bool),
            Self::Builtin(builtin) => machine.builtin(builtin, operands),
            Self::Method(method) => machine.method(method, operands),
            Self::Call(function) => machine.call(function, operands),
            Self::Unpack(count, star) => machine.unpack(operands[0], count, star).map(Value::tuple),
            Self::Unwrap => Ok(machine.unwrap_move(operands[0], Span::default())?.to),
        }
    }
}

/// Compiled code reads and writes the words that come first.
#[repr(C)]
pub struct Context {
    pub fuel: i64,
    /// The addresses of the heap's two arrays, its top and its size.
    pub words: usize,
    pub tags: usize,
    pub top: usize,
    pub capacity: usize,
    /// How many of the machine's iterators are in use.
    pub iterators: usize,
    pub first_operand: usize,
    /// Positions worked on, for the display of progress.
    pub visited: u64,
    /// Where a walk over a box has come to. `spent` starts again when this changes.
    pub place: u64,
    last_place: u64,
    /// The steps taken, and how many may be before the code is made to fail.
    pub spent: u64,
    allowance: u64,
    /// The limit that made the code fail, if one did.
    pub limit: Option<Error>,
    pub machine: Machine,
    pub operands: Vec<Value>,
    pub budget: Budget,
    /// Each with its number of operands.
    requests: Vec<(Request, usize)>,
}

/// A [`Context`], followed by what one kind of compiled code needs besides.
#[repr(C)]
pub struct Extended<T> {
    pub context: Context,
    pub own: T,
}

impl Context {
    pub fn new(rules: &LoadedRules, budget: &Budget) -> Result<Self> {
        let mut machine = Machine::new(rules, budget)?;
        // The machine does not see inlined calls. Starting deeper than they can be makes it stop
        // a recursion no later than the interpreter would, which then has the last word.
        machine.start_at_depth(DEEPEST_INLINING + 2);
        Ok(Self {
            fuel: FUEL,
            words: 0,
            tags: 0,
            top: 0,
            capacity: 0,
            iterators: 0,
            first_operand: 0,
            visited: 0,
            place: 0,
            last_place: 0,
            spent: 0,
            allowance: u64::MAX,
            limit: None,
            machine,
            operands: vec![Value::NONE; 4],
            budget: budget.clone(),
            requests: Vec::new(),
        })
    }

    pub fn start_counting(&mut self, spent: u64, allowance: u64) {
        (self.spent, self.allowance, self.last_place) = (spent, allowance, self.place);
    }

    pub fn number(&mut self, request: Request, operands: usize) -> usize {
        let known = self.requests.iter().position(|&entry| entry == (request, operands));
        known.unwrap_or_else(|| {
            self.requests.push((request, operands));
            self.requests.len() - 1
        })
    }

    pub fn make_room(&mut self, operands: usize) {
        self.operands.resize(operands.max(self.operands.len()), Value::NONE);
    }

    /// Shows compiled code the machine's state.
    #[inline]
    fn publish(&mut self) {
        let heap = &mut self.machine.heap;
        (self.words, self.tags) =
            (heap.words.as_mut_ptr() as usize, heap.tags.as_mut_ptr() as usize);
        (self.top, self.capacity) = (heap.top, heap.words.len());
        self.iterators = self.machine.mark().iterators;
        self.first_operand = self.operands.as_mut_ptr() as usize;
    }

    /// Lets a helper use the machine and the operands.
    #[inline]
    pub fn with_machine<T>(
        &mut self,
        work: impl FnOnce(&mut Machine, &mut [Value]) -> Result<T>,
    ) -> Option<T> {
        self.machine.release(Mark { cells: self.top, iterators: self.iterators });
        let result = work(&mut self.machine, &mut self.operands);
        self.publish();
        self.keep_limit(result)
    }

    /// Drops an error in the rules, since the interpreter will meet it again.
    #[inline]
    pub fn keep_limit<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.limit = error.is_limit().then_some(error)).ok()
    }
}

/// The signature of all compiled code.
type Function<T> = extern "C" fn(&mut Extended<T>, i64, i64) -> i64;

impl<T> Extended<T> {
    /// The offset of a field of `own`, from the context's address.
    pub const fn offset(field: usize) -> usize {
        std::mem::offset_of!(Self, own) + field
    }

    /// Runs code that was specialised with this context, on what the machine holds now.
    #[inline]
    pub(super) fn run(&mut self, code: &Executable, [a, b]: [i64; 2]) -> i64 {
        self.context.publish();
        // SAFETY: this is the address of a function of three words in the C convention, which
        // lives as long as `code`. Only this module's siblings hold an `Executable`, each beside
        // the context and the tables that it was built for. It reads the constants through the
        // `Rules` that the context's machine keeps alive, and the arena through addresses that are
        // published again whenever it may move. Each index into those, or into a table, is checked
        // or is shown to be in range by the range analysis.
        let function = unsafe { transmute::<usize, Function<T>>(code.address()) };
        function(self, a, b)
    }
}

pub extern "C" fn poll(context: &mut Context) -> i64 {
    if std::mem::replace(&mut context.last_place, context.place) != context.place {
        context.spent = 0;
    }
    context.spent = context.spent.saturating_add(context.fuel.abs_diff(FUEL));
    context.budget.charge(context.fuel.abs_diff(FUEL) / CYCLES_IN_A_STEP);
    context.fuel = FUEL;
    let checked = match context.visited {
        0 => context.budget.check(),
        visited => context.budget.progress("positions", visited, None),
    };
    (context.keep_limit(checked).is_some() && context.spent <= context.allowance).into()
}

pub extern "C" fn grow(context: &mut Context, cells: usize) -> i64 {
    context.with_machine(|machine, _| machine.heap.grow(cells)).is_some().into()
}

pub extern "C" fn perform(context: &mut Context, number: usize) -> i64 {
    let (request, count) = context.requests[number];
    let done = context.with_machine(|machine, operands| {
        if request == Request::Unwrap {
            let made = machine.unwrap_move(operands[0], Span::default())?;
            (operands[1], operands[2]) = (Value::int(made.points), Value::bool(made.again));
        }
        operands[0] = request.perform(machine, &operands[..count])?;
        Ok(())
    });
    done.is_some().into()
}

pub extern "C" fn open(
    context: &mut Context,
    cursor: &mut MaybeUninit<Cursor>,
    reversed: i64,
) -> i64 {
    let opened = context.with_machine(|machine, operands| match reversed {
        0 => machine.open(operands[0]),
        _ => machine.open_reversed(operands[0]),
    });
    opened.map(|opened| cursor.write(opened)).is_some().into()
}

pub extern "C" fn advance(context: &mut Context, cursor: &mut Cursor) -> i64 {
    let status = context.with_machine(|machine, operands| {
        let Some(item) = machine.next(cursor)? else { return Ok(END) };
        operands[0] = item;
        Ok(ITEM)
    });
    status.unwrap_or(0)
}
