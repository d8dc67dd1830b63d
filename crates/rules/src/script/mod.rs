//! `main` and `generate`: compiled along with the rules, and run against the world outside.

mod console;
mod constants;

use std::io::{Read, Write};

use foldhash::HashMap;
use smallvec::SmallVec;
use winnable_core::{Budget, Error, Exception, Player, Result};

use crate::ir::{Asked, Builtin, FunctionId, FunctionKind, Query, ScriptOp};
use crate::runtime::{Tag, Value};
use crate::syntax::Name;
use crate::{Datum, LoadedRules, Machine, ParsedRules};
use console::Console;
pub use constants::Constants;

/// How many choices of constants are known by the places of their values.
const MOST_RECENT: usize = 1 << 12;

/// `main` or `generate`, compiled.
#[derive(Clone)]
pub struct Script {
    /// The rules with the file's own constants. The program has the script's functions too.
    pub rules: LoadedRules,
    /// `generate` takes the size, and `main` nothing.
    pub function: FunctionId,
    /// The top-level variables that the rules read. The script may change any other.
    pub frozen: Vec<usize>,
    /// Something that Python allows, but that the author is unlikely to mean.
    pub warning: Option<Error>,
}

/// Answers the questions of a script.
pub trait Oracle {
    /// Is asked once for many questions. An equal choice from earlier is the quickest to compare.
    fn choose(&mut self, constants: Constants) -> Constants;

    /// The values are the inputs of `start`, or else the fields.
    fn ask(
        &mut self,
        asked: Asked,
        constants: &Constants,
        turn: Player,
        values: &[Datum],
    ) -> Result<Datum>;
}

/// All that a script can reach.
pub struct World<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    /// Gives an int below its argument.
    pub random: &'a mut dyn FnMut(u64) -> Result<u64>,
    pub oracle: &'a mut dyn Oracle,
}

impl ParsedRules {
    /// Compiles `main` or `generate`, and runs the top level.
    pub fn script(&self, name: &str, budget: &Budget) -> Result<Script> {
        let (whole, read) = self.with_script(name)?;
        let rules = whole.load(&[], budget)?;
        let span = whole.defs(name).last().map(|def| def.name.span).unwrap_or_default();
        let function = rules.namespace.function(name);
        let function = function.ok_or_else(|| {
            self.error(span, format!("`{name}` is not a function once the top level has run"))
        })?;
        let (wanted, form) = if name == "main" { (0, "main()") } else { (1, "generate(size)") };
        let found = rules.program.function(function);
        if found.kind == FunctionKind::Generator {
            return Err(self.error(span, format!("`{name}` must `print`, not `yield`")));
        } else if found.parameters != wanted {
            return Err(self.error(span, format!("Winnable calls this as `{form}`")));
        }
        let frozen = read.iter().filter_map(|name| rules.namespace.global(name)).collect();
        let passes_none = rules.program.queries.iter().all(|query| query.constants.is_empty());
        let hidden = whole.hidden_constant(&read).filter(|_| passes_none);
        let warning = hidden.map(|Name { text, span }| {
            self.error(span, format!("the rules see the top-level `{text}`, and not this one"))
                .with_help(format!("pass it: `wins(…, {text}={text})`"))
        });
        let rules = LoadedRules { parsed: self.clone().into(), ..rules };
        Ok(Script { rules, function, frozen, warning })
    }
}

impl Script {
    /// What was printed before an error is written out too.
    pub fn run(&self, arguments: &[i64], world: World, budget: &Budget) -> Result<()> {
        let World { input, output, errors, random, oracle } = world;
        let mut machine = Machine::for_script(&self.rules, &self.frozen, budget)?;
        let mut running = Running {
            console: Console::new(input, output, errors, budget),
            random,
            oracle,
            queries: &self.rules.program.queries,
            recent: HashMap::default(),
            epoch: 0,
            values: Vec::new(),
        };
        if let Some(warning) = &self.warning {
            running.console.warn(&format!("warning: {warning}\n"))?;
        }
        let arguments = Vec::from_iter(arguments.iter().copied().map(Value::int));
        let ended = RUNNING.set(&mut running, || machine.call(self.function, &arguments));
        let flushed = running.console.flush();
        match ended {
            Err(exit) if exit.exception() == Some(Exception::Exit) && exit.message().is_empty() => {
                flushed
            }
            ended => ended.map_err(|error| running.console.uncaught(error)).and(flushed),
        }
    }
}

// A machine may move between threads and outlive any borrow, so it cannot hold the world itself.
scoped_tls_hkt::scoped_thread_local!(static mut RUNNING: for<'a> &'a mut (dyn Perform + 'a));

trait Perform {
    fn perform(
        &mut self,
        machine: &mut Machine,
        op: ScriptOp,
        arguments: &[Value],
    ) -> Result<Value>;
}

pub(crate) fn perform(machine: &mut Machine, op: ScriptOp, arguments: &[Value]) -> Result<Value> {
    RUNNING.with(|running| running.perform(machine, op, arguments))
}

struct Running<'a> {
    console: Console<'a>,
    random: &'a mut dyn FnMut(u64) -> Result<u64>,
    oracle: &'a mut dyn Oracle,
    queries: &'a [Query],
    /// By the query and its constants' words, which stand for their values during one epoch.
    recent: HashMap<(u32, SmallVec<[Value; 4]>), Constants>,
    epoch: u64,
    values: Vec<Datum>,
}

impl Perform for Running<'_> {
    fn perform(
        &mut self,
        machine: &mut Machine,
        op: ScriptOp,
        arguments: &[Value],
    ) -> Result<Value> {
        let heap = &mut machine.heap;
        match op {
            ScriptOp::Input => match self.console.line()? {
                line if line.is_empty() => Err(self.console.ended()),
                line => heap.new_str(line.strip_suffix('\n').unwrap_or(&line)),
            },
            ScriptOp::ReadLine => heap.new_str(&self.console.line()?),
            ScriptOp::ReadAll => heap.new_str(&self.console.rest()?),
            ScriptOp::Write => self.console.write(heap, arguments[0]).map(|()| Value::NONE),
            ScriptOp::WriteError => {
                self.console.warn(&heap.str(arguments[0])?).map(|()| Value::NONE)
            }
            ScriptOp::Flush => self.console.flush().map(|()| Value::NONE),
            ScriptOp::Exit => {
                let message = match arguments[0] {
                    status if status == Value::NONE || status.as_int() == Some(0) => String::new(),
                    status => format!("the program exited with {}", heap.brief(status)),
                };
                Err(Error::input(message).of_class(Exception::Exit))
            }
            ScriptOp::Raise(class) => {
                let message = match arguments[0] {
                    Value::NONE => "the program raised it".into(),
                    message => heap.str(message)?,
                };
                Err(Error::input(message).of_class(class))
            }
            ScriptOp::Encode => heap.encode(arguments[0]),
            ScriptOp::Decode => heap.decode(arguments[0]),
            ScriptOp::RandomBelow => {
                let bound = arguments[0].int_for("`random`")?;
                (self.random)(bound as u64).map(|drawn| Value::int(drawn as i64))
            }
            ScriptOp::Ask(query) => {
                // A fault in the rules is no fault of the input, for `except` to pass over.
                let answer = self.ask(machine, query, arguments).map_err(|it| it.of_class(None))?;
                machine.heap.import(&answer)
            }
        }
    }
}

impl Running<'_> {
    fn ask(&mut self, machine: &mut Machine, query: u32, arguments: &[Value]) -> Result<Datum> {
        let Query { asked, constants: names } = &self.queries[query as usize];
        let (values, given) = arguments.split_at(arguments.len() - names.len());
        let (&turn, values) = values.split_last().expect("there is always a turn");
        let turn = match turn.as_int() {
            Some(0) => Player::First,
            Some(1) => Player::Second,
            _ => {
                return Err(Error::input(format!(
                    "`turn` is 0 or 1, not {}",
                    machine.heap.brief(turn)
                )));
            }
        };
        self.values.clear();
        for &value in values {
            self.values.push(exported(machine, value)?);
        }
        let epoch = machine.heap.epoch();
        if std::mem::replace(&mut self.epoch, epoch) != epoch || self.recent.len() >= MOST_RECENT {
            self.recent.clear();
        }
        let key = (query, SmallVec::from_slice(given));
        if let Some(constants) = self.recent.get(&key) {
            return self
                .console
                .before_long(|| self.oracle.ask(*asked, constants, turn, &self.values));
        }
        let each =
            names.iter().zip(given).map(|(name, &it)| Ok((name.clone(), exported(machine, it)?)));
        let constants = self.oracle.choose(Constants::new(each.collect::<Result<_>>()?));
        // An iterator is used up by now.
        if given.iter().all(|value| value.tag != Tag::Iterator) {
            machine.heap.watch(given);
            self.recent.insert(key, constants.clone());
        }
        self.console.before_long(|| self.oracle.ask(*asked, &constants, turn, &self.values))
    }
}

#[inline]
fn exported(machine: &mut Machine, value: Value) -> Result<Datum> {
    let whole = match value.tag {
        Tag::Int => return Ok(Datum::Int(value.word)),
        Tag::Range | Tag::Iterator => machine.builtin(Builtin::ToTuple, &[value])?,
        _ => value,
    };
    machine.heap.export(whole).map(Datum::frozen)
}
