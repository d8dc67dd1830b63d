//! Runs the rules on every position at once, and so turns them into formulas.
//!
//! Each variable holds a [`Symbolic`] value, and the path holds the condition under which control
//! is here. Both sides of a branch are run, and then merged into guarded cases, as in Rosette.
//! Whatever does not depend on the position is left to the interpreter.
//!
//! An error, and anything that has no translation, ends the path and leaves an [`Obstacle`] with
//! the path's condition. The formulas are exact at every position where no obstacle's guard holds,
//! and mean nothing elsewhere. So the caller must show that play meets no obstacle.

mod appended_moves;
mod arithmetic;
mod bits;
mod comparison;
mod containers;
mod copies;
mod divisors;
mod entry;
mod expression;
mod golden;
mod iteration;
mod logarithm;
mod mutation;
mod operation;
mod path;
mod polynomial;
mod quotients;
mod rearrangement;
mod scan;
mod statement;
mod summary;
mod value;

use winnable_core::{Attempt, Place, Refusal, Stop};
use winnable_rules::ir::{Fact, Span};
use winnable_rules::{LoadedRules, Machine};

pub(crate) use bits::BitStatistic;
pub(crate) use copies::Repetition;
pub(crate) use divisors::Division;
pub(crate) use entry::{Ground, Reading, Yield};
use path::{Exit, Path};
pub(crate) use polynomial::Polynomial;
pub(crate) use scan::{ItemVars, LongYield, Order, Sequence, Total};
pub(crate) use value::Symbolic;
use value::{Case, DEEPEST_VALUE, too_nested};

use crate::automaton::Space;
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};

/// Each level of a statement or an expression takes some kilobytes of stack.
const DEEPEST_CODE: usize = 256;

/// Where the rules fail, or do something that has no translation.
#[derive(Clone)]
pub(crate) struct Obstacle {
    /// It is met where this holds for some values of the loop variables.
    pub guard: Formula,
    pub refusal: Refusal,
}

/// A `yield` of `moves`, before its value is taken apart.
#[derive(Clone)]
struct Yielded {
    guard: Formula,
    rounds: Vec<Var>,
    value: Symbolic,
    span: Span,
    /// The list that it was appended to, if it is not yet a move.
    list: Option<usize>,
}

/// What a run has produced so far.
#[derive(Clone, Default)]
struct Trace {
    yields: Vec<Yielded>,
    obstacles: Vec<Obstacle>,
    /// The paths that are on their way out of a loop or a function.
    exits: Vec<Exit>,
}

pub(crate) struct Translator<'a> {
    pub rules: &'a LoadedRules,
    pub space: Space<'a>,
    pub logic: Logic,
    /// The places in a position whose ints have so few values that each is part of a mode.
    pub small_slots: Vec<usize>,
    unknowns: divisors::Unknowns,
    /// The base and the exponent of the last power that had no translation.
    unmet_power: Option<(i128, Linear)>,
    /// A loop multiplies by this, which is no power of the numeration's base.
    pub wanted_base: Option<i128>,
    machine: Machine,
    /// The machine's cells below this one are the rules' constants.
    constants: usize,
    /// The condition under which the running function was called. The path's adds to it.
    context: Formula,
    path: Path,
    trace: Trace,
    facts: Vec<(Fact, Symbolic)>,
    /// `None` unless division by an amount that varies is followed.
    quotients: Option<quotients::Quotients>,
    /// What is being run, for an obstacle to point at.
    span: Span,
    /// Numbers the calls, the loops and the lists of appended moves as they start.
    activations: usize,
    call_depth: usize,
    /// How many statements and expressions are running, in all the calls together.
    code_depth: usize,
    /// How many containers or iterators a walk through a value is inside.
    value_depth: u32,
    /// How many loops are being summed up.
    open_loops: usize,
    statements: usize,
    /// Whether a product of two ints is a [`Polynomial`].
    expands_products: bool,
    /// Only while the position is a tuple of any length.
    scan: Option<scan::Scan>,
}

impl<'a> Translator<'a> {
    pub fn new(rules: &'a LoadedRules, space: Space<'a>) -> Attempt<Self> {
        let mut machine = Machine::new(rules, space.work.budget())?;
        Ok(Self {
            rules,
            space,
            logic: Logic::default(),
            small_slots: Vec::new(),
            unknowns: Default::default(),
            unmet_power: None,
            wanted_base: None,
            constants: machine.heap.allocate(0)?,
            machine,
            context: true.into(),
            path: Path::default(),
            trace: Trace::default(),
            facts: Vec::new(),
            quotients: None,
            span: Span::default(),
            activations: 0,
            call_depth: 0,
            code_depth: 0,
            value_depth: 0,
            open_loops: 0,
            statements: 0,
            expands_products: false,
            scan: None,
        })
    }

    pub fn place(&self, span: Span) -> Place {
        self.rules.program.place(span)
    }

    /// The whole condition under which control is here.
    fn here(&self) -> Formula {
        self.context.and(&self.path.condition)
    }

    fn is_possible(&mut self, condition: &Formula) -> Attempt<bool> {
        let formula = self.here().and(condition);
        self.logic.is_satisfiable(self.space, &formula)
    }

    /// Turns a refusal into an obstacle on the current path, which ends.
    fn absorb<T>(&mut self, result: Attempt<T>) -> Attempt<Option<T>> {
        match result {
            Err(Stop::Declined(mut refusal)) if !self.space.work.is_spent() => {
                refusal.place = Some(self.place(self.span));
                self.trace.obstacles.push(Obstacle { guard: self.here(), refusal });
                self.path.end();
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Runs a statement or an expression inside those that are running.
    fn nest<T>(&mut self, run: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        if self.code_depth == DEEPEST_CODE {
            return Err(untranslatable("code that is nested so deep"));
        }
        self.code_depth += 1;
        let result = run(self);
        self.code_depth -= 1;
        result
    }

    /// Goes one level into a value. A list may hold itself, and a constant may nest without bound.
    fn descend<T>(&mut self, visit: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        if self.value_depth == DEEPEST_VALUE {
            return Err(too_nested());
        }
        self.space.work.spend(8)?;
        self.value_depth += 1;
        let result = visit(self);
        self.value_depth -= 1;
        result
    }

    fn activation(&mut self) -> usize {
        self.activations += 1;
        self.activations
    }
}

/// The rules raise an error here.
fn fault(message: &str) -> Stop {
    Stop::Declined(Refusal::fault(message))
}

/// Passes on a result of the interpreter.
fn checked<T>(result: winnable_core::Result<T>) -> Attempt<T> {
    result
        .map_err(|error| if error.is_limit() { Stop::Limit(error) } else { fault(error.message()) })
}

fn untranslatable(what: &str) -> Stop {
    Stop::declined(format!("the prover cannot follow {what}"))
}

/// An obstacle's refusal, with a position where it is met if the fault is the rules' own.
pub(crate) fn met_at(refusal: &Refusal, position: &str) -> Stop {
    let mut refusal = refusal.clone();
    if refusal.is_fault {
        refusal.reason += &format!(" (at {position})");
    }
    Stop::Declined(refusal)
}
