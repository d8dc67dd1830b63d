//! Runs specialised rules once for a whole stretch of positions, in which one cell `n` varies.
//!
//! Each register holds a linear form over *nodes*: `n` itself, and whatever is not linear, such as
//! a quotient. A node has bounds that hold throughout the stretch. The run gives up at any test that
//! those bounds do not settle. So if it ends, every position of the stretch takes the same path, fails
//! no check, and has the moves that were noted.

use winnable_core::{Meter, Result};

use crate::code::{Atom, BlockId, Exit, Graph, Inst, Interval, Linear, Op, Reg};

/// The node that is the varying cell.
pub const N: Reg = Reg(0);

const MOST_INSTRUCTIONS: usize = 1 << 14;
const MOST_NODES: usize = 1 << 9;
const STEPS_FOR_AN_INSTRUCTION: u64 = 8;

#[derive(Clone)]
pub struct Node {
    pub range: Interval,
    pub definition: Option<(Op, [Linear; 2])>,
}

/// What is known of the values in one stretch.
#[derive(Clone)]
pub struct Nodes {
    pub all: Vec<Node>,
    /// Each is a dividend less its divisor times its quotient.
    remainders: Vec<(Linear, Interval)>,
}

pub struct Trace {
    pub nodes: Nodes,
    pub returned: i64,
    /// The forms of the atoms of each note that was passed.
    pub notes: Vec<Vec<Vec<Linear>>>,
}

pub fn constant(word: i64) -> Linear {
    Atom::Const(word).into()
}

impl Nodes {
    /// `None` if it may not fit a word.
    pub fn bounds(&self, form: &Linear) -> Option<Interval> {
        let known = self.remainders.iter().find(|remainder| remainder.0 == *form);
        known
            .map(|remainder| remainder.1)
            .or_else(|| Interval::fitting(form.bounds(|reg| self.all[reg.0 as usize].range)))
    }

    fn range(&self, form: &Linear) -> Interval {
        self.bounds(form).unwrap_or(Interval::ALL)
    }

    fn truth(&self, form: &Linear) -> Option<bool> {
        let range = self.range(form);
        (!range.contains(0) || range.single().is_some()).then(|| !range.contains(0))
    }

    fn node(&mut self, range: Interval, definition: Option<(Op, [Linear; 2])>) -> Linear {
        if let Some(word) = range.single() {
            return constant(word);
        }
        let same =
            self.all.iter().position(|it| definition.is_some() && it.definition == definition);
        let index = same.unwrap_or(self.all.len());
        self.all.extend(same.is_none().then_some(Node { range, definition }));
        Atom::Reg(Reg(index as u32)).into()
    }

    /// A sum, difference or product. `None` if it may overflow.
    fn exact(&mut self, op: Op, a: &Linear, b: &Linear) -> Option<Linear> {
        let (x, y) = (self.range(a), self.range(b));
        let form = match (op, x.single(), y.single()) {
            (Op::Add, ..) => a.plus(1, b),
            (Op::Sub, ..) => a.plus(-1, b),
            (_, Some(factor), _) => b.times(factor),
            (_, _, Some(factor)) => a.times(factor),
            _ => None,
        };
        form.filter(|form| self.bounds(form).is_some()).or_else(|| {
            let range = Interval::fitting(Interval::exact(op, x, y))?;
            Some(self.node(range, Some((op, [a.clone(), b.clone()]))))
        })
    }

    /// `None` where the processor might trap.
    fn op(&mut self, op: Op, a: &Linear, b: &Linear) -> Option<Linear> {
        let (x, y) = (self.range(a), self.range(b));
        if let (Some(x), Some(y)) = (x.single(), y.single()) {
            return op.apply(x, y).map(constant);
        }
        let gap = || {
            let exact = b.plus(-1, a).map(|gap| gap.bounds(|reg| self.all[reg.0 as usize].range));
            let (lo, hi) = Interval::exact(Op::Sub, y, x);
            exact.map_or((lo, hi), |(least, most)| (lo.max(least), hi.min(most)))
        };
        let bit = |holds: bool, fails: bool| Interval::new(holds.into(), (!fails).into());
        let divisor = y.single().filter(|&divisor| divisor > 0 && x.lo >= 0);
        let range = match (op, divisor) {
            (Op::Add | Op::Sub | Op::Mul, _) => match self.exact(op, a, b) {
                None => Interval::ALL,
                form => return form,
            },
            (Op::Or, _) if y == Interval::only(0) => return Some(a.clone()),
            (Op::Min | Op::Max, _) => match gap() {
                (0.., _) => return Some(if op == Op::Min { a } else { b }.clone()),
                (_, ..=0) => return Some(if op == Op::Min { b } else { a }.clone()),
                _ => Interval::of(op, x, y),
            },
            (Op::Below, _) if x.lo < 0 || y.lo < 0 => Interval::BIT,
            _ if op.is_comparison() => match (op, gap()) {
                (Op::Eq, (lo, hi)) => bit(lo == 0 && hi == 0, lo > 0 || hi < 0),
                (Op::Ne, (lo, hi)) => bit(lo > 0 || hi < 0, lo == 0 && hi == 0),
                (Op::Le, (lo, hi)) => bit(lo >= 0, hi < 0),
                (_, (lo, hi)) => bit(lo > 0, hi <= 0),
            },
            (Op::Quotient | Op::UnsignedQuotient, Some(divisor)) => {
                return Some(self.divide(a, divisor).0);
            }
            (Op::Remainder | Op::UnsignedRemainder, Some(divisor)) => {
                return self.divide(a, divisor).1;
            }
            (Op::Shr, _) => match y.single() {
                Some(places @ 0..62) if x.lo >= 0 => return Some(self.divide(a, 1 << places).0),
                Some(places @ 0..62) if x.hi < 0 => {
                    let inverted = |form: &Linear| constant(-1).plus(-1, form);
                    return inverted(&self.divide(&inverted(a)?, 1 << places).0);
                }
                _ => Interval::of(op, x, y),
            },
            _ if op.divides() && (y.contains(0) || y.contains(-1)) => return None,
            (Op::Root, _) if x.lo >= 0 => Interval::new(op.apply(x.lo, 0)?, op.apply(x.hi, 0)?),
            _ => Interval::of(op, x, y),
        };
        Some(self.node(range, Some((op, [a.clone(), b.clone()]))))
    }

    /// The quotient and remainder of a form that is not negative, by a positive divisor.
    fn divide(&mut self, form: &Linear, divisor: i64) -> (Linear, Option<Linear>) {
        if divisor == 1 {
            return (form.clone(), Some(constant(0)));
        }
        let range = Interval::of(Op::UnsignedQuotient, self.range(form), Interval::only(divisor));
        let quotient = self.node(range, Some((Op::Quotient, [form.clone(), constant(divisor)])));
        let remainder = form.plus(-divisor, &quotient);
        if let (Some(remainder), None) = (&remainder, range.single()) {
            self.remainders.push((remainder.clone(), Interval::new(0, divisor - 1)));
        }
        (quotient, remainder)
    }

    /// For each node, bounds on how much it grows when `n` grows by one within the stretch.
    pub fn rises(&self) -> Vec<Interval> {
        let mut rises = vec![Interval::only(1)];
        for node in &self.all[1..] {
            let rise =
                node.definition.as_ref().map(|(op, [a, b])| match (op, rise_of(a, &rises)) {
                    (Op::Quotient, rise)
                        if self.range(a).lo >= 0 && b.terms.is_empty() && b.constant > 0 =>
                    {
                        let ceiling = -(-i128::from(rise.hi)).div_euclid(b.constant.into());
                        Interval::clamped(rise.lo.div_euclid(b.constant).into(), ceiling)
                    }
                    (Op::Min | Op::Max, rise) => rise.hull(rise_of(b, &rises)),
                    (Op::Root, Interval::BIT | Interval { lo: 1, hi: 1 })
                        if self.range(a).lo >= 0 =>
                    {
                        Interval::BIT
                    }
                    (Op::LeadingZeros, Interval::BIT | Interval { lo: 1, hi: 1 })
                        if self.range(a).lo >= 0 =>
                    {
                        Interval::new(-1, 0)
                    }
                    _ => Interval::ALL,
                });
            rises.push(rise.unwrap_or(Interval::ALL));
        }
        rises
    }
}

/// It is [`Interval::ALL`] if there may be no such bounds within a word.
pub fn rise_of(form: &Linear, rises: &[Interval]) -> Interval {
    let is_unknown = form.terms.iter().any(|term| rises[term.0.0 as usize].count() > 1 << 40);
    let (lo, hi) = form.bounds(|reg| rises[reg.0 as usize]);
    let rise = Interval::fitting((lo - i128::from(form.constant), hi - i128::from(form.constant)));
    rise.filter(|_| !is_unknown).unwrap_or(Interval::ALL)
}

/// A function of the context and `n` that only computes and notes, with room for its registers.
pub struct Tracer {
    graph: Graph,
    notes: Vec<Vec<Vec<Atom>>>,
    regs: Vec<Linear>,
    slots: Vec<Linear>,
}

impl Tracer {
    pub fn new(graph: Graph, notes: Vec<Vec<Vec<Atom>>>) -> Self {
        let [regs, slots] = [graph.regs, graph.slots].map(|count| vec![Linear::default(); count]);
        Self { graph, notes, regs, slots }
    }

    /// `None` if the positions may not all take one path to a return.
    pub fn trace(&mut self, stretch: Interval, meter: &mut Meter) -> Result<Option<Trace>> {
        let mut instructions = 0;
        let trace = self.run(stretch, &mut instructions);
        meter.tick(STEPS_FOR_AN_INSTRUCTION * instructions as u64)?;
        Ok(trace)
    }

    fn run(&mut self, stretch: Interval, instructions: &mut usize) -> Option<Trace> {
        let Self { graph, regs, slots, .. } = self;
        let all = vec![Node { range: stretch, definition: None }];
        let (mut nodes, mut notes) = (Nodes { all, remainders: Vec::new() }, Vec::new());
        let unknown = nodes.node(Interval::ALL, None);
        let (mut at, mut arguments) =
            (BlockId(0), vec![unknown.clone(), Atom::Reg(N).into(), unknown]);
        loop {
            let block = &graph.blocks[at.0];
            *instructions += 1 + block.insts.len();
            (*instructions <= MOST_INSTRUCTIONS && nodes.all.len() <= MOST_NODES).then_some(())?;
            for (reg, form) in block.params.iter().zip(arguments.drain(..)) {
                regs[reg.0 as usize] = form;
            }
            for inst in &block.insts {
                let read = |&atom: &Atom| form_of(atom, regs);
                let (reg, form) = match inst {
                    Inst::Op(reg, op, [a, b]) => (reg, nodes.op(*op, &read(a), &read(b))?),
                    Inst::Checked(reg, op, [a, b], _) => {
                        (reg, nodes.exact(*op, &read(a), &read(b))?)
                    }
                    Inst::Select(reg, [test, yes, no]) => match nodes.truth(&read(test)) {
                        Some(holds) => (reg, read(if holds { yes } else { no })),
                        None => (
                            reg,
                            nodes.node(nodes.range(&read(yes)).hull(nodes.range(&read(no))), None),
                        ),
                    },
                    Inst::Get(reg, slot) => (reg, slots[slot.0].clone()),
                    Inst::Load(reg, ..) | Inst::Address(reg, _) => {
                        (reg, nodes.node(Interval::ALL, None))
                    }
                    Inst::Put(slot, word) => {
                        slots[slot.0] = read(word);
                        continue;
                    }
                    Inst::Note(note) => {
                        let forms = |atoms: &Vec<Atom>| atoms.iter().map(read).collect();
                        notes.push(self.notes[*note].iter().map(forms).collect());
                        continue;
                    }
                    Inst::Guard(test, _) if nodes.truth(&read(test))? => continue,
                    Inst::Guard(..) | Inst::Store(..) | Inst::Call(..) => return None,
                };
                regs[reg.0 as usize] = form;
            }
            at = match &block.exit {
                Exit::Jump(to, atoms) => {
                    arguments.extend(atoms.iter().map(|&atom| form_of(atom, regs)));
                    *to
                }
                Exit::Branch(test, [yes, no]) => {
                    *if nodes.truth(&form_of(*test, regs))? { yes } else { no }
                }
                Exit::Return(word) => {
                    let returned = nodes.range(&form_of(*word, regs)).single()?;
                    return Some(Trace { nodes, returned, notes });
                }
                Exit::Open => return None,
            };
        }
    }
}

fn form_of(atom: Atom, regs: &[Linear]) -> Linear {
    match atom {
        Atom::Const(word) => constant(word),
        Atom::Reg(reg) => regs[reg.0 as usize].clone(),
    }
}
